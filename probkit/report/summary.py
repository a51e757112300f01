"""The report's first page, and its chapter on what is broken and what to decide."""

import itertools
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from probkit.balance.comparing import Shift
from probkit.balance.findings import Finding
from probkit.balance.prescription import Prescription, prescription_for
from probkit.balance.rulings import largest_shifts
from probkit.balance.sentences import number_in_words
from probkit.balance.side_effects import gauges_in
from probkit.balance.survey import Variant
from probkit.balance.target_gauges import Gauge, undecided
from probkit.balance.targets import targets_frame
from probkit.language import Words, capital
from probkit.report import defaults
from probkit.report.building import Report, ReportTable, report_table, value_in_words
from probkit.report.document import (
    Block,
    FindingBlock,
    Heading,
    Items,
    Link,
    Page,
    TableBlock,
    Text,
    Title,
    warning_list,
)
from probkit.report.grids import Grid
from probkit.report.parts import parts_of
from probkit.study.tables import Row
from probkit.tables.frames import About, about_table
from probkit.tables.phrases import cases_text

# How many the first page has room for.
_TOP_WARNINGS = 4
_TOP_BROKEN = 4
_TOP_FINDINGS = 5  # in all
_TOP_RULINGS = 2
_TOP_TARGETS = 4
_TOP_TABLES = 5
# Anchors. No finding's id has a space.
_FINDINGS = "all findings"
_RULINGS = "all rulings"
_TARGETS = "all targets"
_WARNINGS = "all warnings"


class Summary(NamedTuple):
    findings: dict[int, Finding]  # by their numbers
    sections: Sequence[Heading]  # to which they can link
    prescribed: Prescription | None
    rulings: list[tuple[Variant, Shift]]  # the readings that move a chance, largest first
    readings: int  # how many were tried
    targets: list[Gauge]  # those that are missed come first


def summary_of(report: Report, headings: Sequence[Heading]) -> Summary:
    findings = report.listing.findings
    shifts = largest_shifts(report.survey)
    return Summary(
        dict(enumerate(findings, 1)),
        headings,
        prescription_for(report.survey, findings),
        [(variant, move) for variant, move in shifts if move],
        len(shifts),
        sorted(gauges_in(report.survey), key=lambda gauge: gauge.standing["met"]),
    )


def _of_game(report: Report, game: str) -> str:
    """Which game is meant, where the report has several."""
    titles = {one.name: f"{one.title_in(report.words)}:" for one in report.survey.games}
    return titles.get(game, "") if len(titles) > 1 else ""


def first_page(report: Report, summary: Summary, title: str, warnings: Sequence[str]) -> Page:
    """What is broken, what to change, and what is worth a look."""
    words = report.words
    blocks: list[Block] = [Title(title, words("report.subtitle")), *warning_list(warnings[:_TOP_WARNINGS], words)]
    if len(warnings) > _TOP_WARNINGS:
        blocks.append(Link(words("report.all_warnings", count=len(warnings)), _WARNINGS))
    broken, looks = _on_first_page(summary)
    blocks += [Heading(words("verdict.broken"), 3), *(_in_brief(report, summary, number) for number in broken)]
    if not broken:
        blocks.append(Text(words(_without_faults(report))))
    blocks += _prescription(report, summary)
    blocks += _top_targets(report, summary)
    if looks:
        blocks += [Heading(words("verdict.look"), 3), *(_in_brief(report, summary, number) for number in looks)]
    more = len(summary.findings) - len(broken) - len(looks)
    if more:
        blocks.append(Link(words("report.more_findings" if more > 1 else "report.one_more", count=more), _FINDINGS))
    if summary.rulings:
        decisions = [_decision(report, *pair) for pair in _largest_of_each(summary.rulings)[:_TOP_RULINGS]]
        blocks += [Heading(words("report.decide"), 3), Items(decisions)]
    if not more:
        blocks += _overview(report)
    return Page([*blocks, Text(" ".join(report.listing.notes), "note")])


def _on_first_page(summary: Summary) -> tuple[list[int], list[int]]:
    """The numbers of the findings that it has room for: those that are broken, and those that are worth a look."""
    broken = [number for number, finding in summary.findings.items() if finding.broken][:_TOP_BROKEN]
    looks = [number for number, finding in summary.findings.items() if not finding.broken]
    return broken, looks[: _TOP_FINDINGS - len(broken)]


def _without_faults(report: Report) -> str:
    """The phrase for a study in which nothing was found broken. That is no all-clear unless all was checked."""
    if not report.listing.searched:
        return "searched.nothing"
    if report.survey.skipped:
        return "report.partly_checked"
    return "report.nothing_else" if any(one.broken for one in report.listing.aside) else "report.no_contradiction"


def _overview(report: Report) -> Iterator[Block]:
    """It stands on the first page if the findings leave room, and else after them."""
    words = report.words
    games = report.survey.games
    works = [(_of_game(report, game.name), line) for game in games for line in parts_of(game).what_works(report, game)]
    if works:
        yield from (Heading(words("report.works"), 3), Items(works))
    figures = [line for game in games if game.own for line in defaults.in_brief(report, game)]
    if figures:
        yield from (Heading(words("report.in_brief"), 3), Items(figures[:_TOP_TABLES]))


def _in_full(report: Report, summary: Summary, number: int) -> FindingBlock:
    """With a link to the section on its table."""
    words = report.words
    finding = summary.findings[number]
    showing = [one for one in summary.sections if one.anchor and f"{finding.id}.".startswith(f"{one.anchor}.")]
    section = max(showing, key=lambda one: len(one.anchor), default=None)
    link = Link(words("report.see", section=section.text), section.anchor) if section else None
    if finding.remedy:
        cure = f"{words('remedy.title')}:", finding.remedy.text
    else:
        cure = f"{words('remedy.none')}:", finding.tried
    headline = f"{_of_game(report, finding.game)} {finding.telling.headline}".strip()
    ids = ", ".join([finding.id, *finding.also])
    return FindingBlock(number, headline, capital(finding.telling.detail), cure, link, f"id: {ids}")


def _in_brief(report: Report, summary: Summary, number: int) -> FindingBlock:
    """With a link to its figures. What is broken gets no cure beside the prescription, which may take another."""
    words = report.words
    finding = summary.findings[number]
    block = replace(_in_full(report, summary, number), link=Link(words("report.see_figures"), f"finding {number}"))
    if summary.prescribed and finding in summary.prescribed.cured:
        block = replace(block, cure=("", ""))
    return replace(block, note="")


def _prescription(report: Report, summary: Summary) -> Iterator[Block]:
    prescribed = summary.prescribed
    if not prescribed:
        return
    words = report.words
    cured = [number for number, finding in summary.findings.items() if finding in prescribed.cured]
    left = [number for number, finding in summary.findings.items() if finding.broken and number not in cured]
    sentences = [words("report.cures" if len(cured) > 1 else "report.cures_one", numbers=words.join(cured))]
    if left:
        sentences.append(words("report.still_broken", numbers=words.join(left)))
    rules = " ".join(f"--rule {shlex.quote(change.text_in(report.study))}" for change in prescribed.changes)
    yield Heading(words("report.prescription"), 3)
    yield Items([("", advice) for advice in prescribed.advice])
    yield Text(" ".join([*sentences, prescribed.effects.text, words("report.try_all")]))
    yield Text(rules, "code")


def _top_targets(report: Report, summary: Summary) -> Iterator[Block]:
    if summary.targets:
        yield Heading(_targets_met(summary.targets, report.words).rstrip("."), 3)
        yield TableBlock(_target_grid(report, summary, summary.targets[:_TOP_TARGETS]))
    if len(summary.targets) > _TOP_TARGETS:
        yield Link(report.words("report.all_targets"), _TARGETS)


def _all_findings(report: Report, summary: Summary) -> Iterator[Block]:
    words = report.words
    findings = summary.findings.values()
    counts = {"broken": sum(one.broken for one in findings), "cured": sum(bool(one.remedy) for one in findings)}
    yield from report.section("findings", _FINDINGS, words("answer.findings", count=len(findings), **counts))
    for broken, numbers in itertools.groupby(summary.findings, lambda number: summary.findings[number].broken):
        yield Heading(words("verdict.broken" if broken else "verdict.look"), 3)
        for number in numbers:
            yield _in_full(report, summary, number)
            grid = _figures_grid(summary.findings[number], words)
            yield TableBlock(grid, words("caption.finding", number=number), anchor=f"finding {number}")
    cures = [words("report.try_cures")] if counts["cured"] else []
    yield Text(" ".join([*cures, words("report.set_aside")]), "note")


def _figures_grid(finding: Finding, words: Words) -> Grid:
    """The first column is left out where no case needs a name."""
    start = 0 if any(row[0] for row in finding.figures) else 1
    header = [words(f"report.{name}") for name in ("case", "measured", "this", "against")]
    return Grid(header[start:], [list(row[start:]) for row in finding.figures], [False, False, True, True][start:])


def _largest_of_each(rulings: Sequence[tuple[Variant, Shift]]) -> list[tuple[Variant, Shift]]:
    firsts: dict[tuple[str, str], tuple[Variant, Shift]] = {}
    for variant, move in rulings:
        firsts.setdefault((variant.game, variant.setting.name), (variant, move))
    return list(firsts.values())


def _ruling(report: Report, variant: Variant) -> dict[str, str]:
    """What the sentences on a ruling need."""
    game = report.study.game(variant.game)
    words = report.words
    name = variant.setting.name
    return {
        "label": game.label_of(name, words),
        "current": value_in_words(game, name, variant.current, words),
        "alternative": value_in_words(game, name, variant.value, words),
        "typed": variant.change.text_in(report.study),
    }


def _decision(report: Report, variant: Variant, move: Shift) -> tuple[str, str]:
    words = report.words
    ruling = _ruling(report, variant)
    return f"{ruling['label']}:", words("report.decision", shift=words.points(move.size), **ruling)


def _targets_met(gauges: Sequence[Gauge], words: Words) -> str:
    return words("answer.targets", met=sum(gauge.standing["met"] for gauge in gauges), count=len(gauges))


def _target_grid(report: Report, summary: Summary, gauges: Sequence[Gauge]) -> Grid:
    """Each target as it stands, and under any prescription."""
    words = report.words
    header = [words(f"report.{name}") for name in ("target", "wanted", "found")]
    header += [words("report.with_changes")] if summary.prescribed else []
    rows = []
    for gauge in gauges:
        results = [gauge.standing, *([gauge.result(summary.prescribed.changes)] if summary.prescribed else [])]
        table = _target_table(report, gauge.standing)
        wanted = " – ".join(table.figure(table.rows[0], end) for end in ("low", "high"))
        rows.append([gauge.target.name, wanted, *(_result_cell(report, one) if one else "–" for one in results)])
    return Grid(header, rows, [False, *[True] * (len(header) - 1)])


def _target_table(report: Report, result: Row) -> ReportTable:
    """One by one, so that only a simulated figure gets an interval."""
    return report_table(targets_frame([result], report.study), report.words)


def _result_cell(report: Report, result: Row) -> str:
    table = _target_table(report, result)
    verdict = "undecided" if undecided(result) else "met" if result["met"] else "missed"
    return f"{table.figure(table.rows[0], 'value')}: {report.words(f'report.{verdict}')}"


def all_warnings(report: Report, warnings: Sequence[str]) -> list[Block]:
    """Where the first page has no room for them."""
    if len(warnings) <= _TOP_WARNINGS:
        return []
    return [Heading(report.words("report.warnings"), 1, anchor=_WARNINGS), Items([("", text) for text in warnings])]


def chapter(report: Report, summary: Summary) -> list[Block]:
    """What the first page has no room for."""
    words = report.words
    blocks = list[Block]()
    if summary.findings:
        blocks += _all_findings(report, summary)
    if sum(map(len, _on_first_page(summary))) < len(summary.findings):
        blocks += _overview(report)
    tested = summary.targets
    if len(tested) > _TOP_TARGETS:
        blocks += report.section("targets", _TARGETS, _targets_met(tested, words))
        blocks += [TableBlock(_target_grid(report, summary, tested), words("caption.targets"))]
    if summary.rulings:
        blocks += _rulings(report, summary)
    return [Heading(words("report.balance"), 1), *blocks] if blocks else []


def _rulings(report: Report, summary: Summary) -> Iterator[Block]:
    words = report.words
    first, largest = summary.rulings[0]
    answer = words("answer.rulings", shift=words.points(largest.size), **_ruling(report, first))
    idle = summary.readings - len(summary.rulings)
    if idle:
        answer += " " + words("answer.idle_rulings", idle=idle, count=summary.readings)
    bars = [
        {"ruling": _ruling(report, variant)["label"], "shift": move.size}
        for variant, move in _largest_of_each(summary.rulings)
    ]
    about = About("rulings", ("ruling",), {"shift": "change"}, chart="rulings")
    charted = [ReportTable(about, bars, words)] if len(bars) > 1 else []
    yield from report.section("rulings", _RULINGS, answer, *charted)
    header = [
        *(words(f"report.{name}") for name in ("alternative", "measure")),
        *(words(f"column.{name}") for name in ("before", "after")),
    ]
    cells = [_ruling_cells(report, variant, move) for variant, move in summary.rulings]
    yield TableBlock(Grid(header, cells, [False, False, True, True]), words("caption.readings"))
    yield from report.skipped()


def _ruling_cells(report: Report, variant: Variant, move: Shift) -> list[str]:
    words = report.words
    about = replace(about_table(move.table, report.study), marks={})
    case = cases_text(about, about.keys, move.row, words)
    measure = capital(about.label(move.column, words)) + (f" ({case})" if case else "")
    reading = words("report.reading", **_ruling(report, variant))
    return [reading, measure, *(number_in_words(figure, "chance", words) for figure in (move.before, move.after))]
