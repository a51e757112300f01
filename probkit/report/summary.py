"""The report's first page, and its chapter on what is broken and what to decide."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from probkit.balance.comparing import Shift, largest_shifts
from probkit.balance.measuring import measure, selections, undecided
from probkit.balance.survey import Variant
from probkit.balance.targets import targets_frame
from probkit.base.errors import LimitError
from probkit.engine.results.estimates import Estimate, Figure
from probkit.language import Words, capital
from probkit.report import defaults
from probkit.report.building import Report, ReportTable, report_table, value_in_words
from probkit.report.document import Block, Finding, Heading, Items, Link, Page, TableBlock, Text, Title, warning_list
from probkit.report.grids import Grid
from probkit.report.parts import parts_of
from probkit.study.tables import Row
from probkit.tables.frames import About, about_table
from probkit.tables.phrases import cases_text

# How many the first page has room for.
_TOP_WARNINGS = 4
_TOP_FINDINGS = 4
_TOP_RULINGS = 3
_TOP_TARGETS = 4
_TOP_TABLES = 5
# Anchors. No finding's id has a space.
_FINDINGS = "all findings"
_RULINGS = "all rulings"
_TARGETS = "all targets"
_WARNINGS = "all warnings"


class Summary(NamedTuple):
    findings: list[Finding]
    rulings: list[tuple[Variant, Shift]]  # the readings that move a chance, largest first
    readings: int  # how many were tried
    targets: list[Row]  # those that are missed come first


def summary_of(report: Report, headings: Sequence[Heading]) -> Summary:
    """Each finding links to one of the ``headings``."""
    findings = [_finding(report, place, row, headings) for place, row in enumerate(report.findings.rows, 1)]
    shifts = largest_shifts(report.survey)
    return Summary(findings, [(variant, move) for variant, move in shifts if move], len(shifts), tested_targets(report))


def _finding(report: Report, place: int, row: Row, headings: Sequence[Heading]) -> Finding:
    words = report.words
    showing = [one for one in headings if one.anchor and f"{row['id']}.".startswith(f"{one.anchor}.")]
    section = max(showing, key=lambda one: len(one.anchor), default=None)
    link = Link(words("report.see", section=section.text), section.anchor) if section else None
    cure = (f"{words('remedy.title')}:", row["remedy"]) if row["cure"] else ("", words("report.no_cure"))
    headline = _of_game(report, row["game"]) + " " + row["headline"]
    return Finding(place, headline.strip(), row["detail"], cure, link, f"id: {row['id']}")


def _of_game(report: Report, game: str) -> str:
    """Which game is meant, where the report has several."""
    return f"{report.study.game(game).title_in(report.words)}:" if len(report.survey.games) > 1 else ""


def tested_targets(report: Report) -> list[Row]:
    study = report.study
    rows = []
    left_out = {game.name for game in study.known_games if game not in report.survey.games}
    for target, selection in selections(study) if study.targets else ():
        try:
            rows += measure(study, [(target, selection)]) if selection.table.game not in left_out else []
        except LimitError as error:
            report.survey.skip(target.name, error)
    return sorted(rows, key=lambda row: row["met"])


def first_page(report: Report, summary: Summary, title: str, warnings: Sequence[str]) -> Page:
    words = report.words
    blocks: list[Block] = [Title(title, words("report.subtitle")), *warning_list(warnings[:_TOP_WARNINGS], words)]
    if len(warnings) > _TOP_WARNINGS:
        blocks.append(Link(words("report.all_warnings", count=len(warnings)), _WARNINGS))
    blocks += _top_findings(report, summary.findings)
    what_works = [
        (_of_game(report, game.name), line)
        for game in report.survey.games
        for line in parts_of(game).what_works(report, game)
    ]
    if what_works:
        blocks += [Heading(words("report.works"), 3), Items(what_works)]
    figures = [line for game in report.survey.games if game.own for line in defaults.in_brief(report, game)]
    if figures:
        blocks += [Heading(words("report.in_brief"), 3), Items(figures[:_TOP_TABLES])]
    if summary.rulings:
        decisions = [_decision(report, *pair) for pair in _largest_of_each(summary.rulings)[:_TOP_RULINGS]]
        blocks += [Heading(words("report.decide"), 3), Items(decisions)]
    tested = summary.targets
    if tested:
        blocks += [Heading(_targets_met(tested, words).rstrip("."), 3)]
        blocks += [TableBlock(_target_grid(report, tested[:_TOP_TARGETS]))]
        blocks += [Link(words("report.all_targets"), _TARGETS)] if len(tested) > _TOP_TARGETS else []
    return Page([*blocks, *report.skipped()])


def _top_findings(report: Report, findings: Sequence[Finding]) -> Iterator[Block]:
    """A few findings are listed here alone, and so with their ids."""
    words = report.words
    more = len(findings) - _TOP_FINDINGS
    yield Heading(words("report.broken"), 3)
    if more > 0:
        yield from (replace(finding, note="") for finding in findings[:_TOP_FINDINGS])
        yield Link(words("report.more_findings" if more > 1 else "report.one_more", count=more), _FINDINGS)
    elif findings:
        yield from findings
        yield _how_to_act(report)
    else:
        yield Text(words("report.nothing_else" if report.findings.about.notes else "report.nothing_broken"))
    yield from (Text(note, "note") for note in report.findings.about.notes)


def _how_to_act(report: Report) -> Text:
    cures = [report.words("report.try_cures")] if any(row["cure"] for row in report.findings.rows) else []
    return Text(" ".join([*cures, report.words("report.set_aside")]), "note")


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


def _targets_met(tested: Sequence[Row], words: Words) -> str:
    return words("answer.targets", met=sum(row["met"] for row in tested), count=len(tested))


def _target_grid(report: Report, tested: Sequence[Row]) -> Grid:
    words = report.words
    rows = []
    for target in tested:  # one by one, so that only a simulated figure gets an interval
        table = report_table(targets_frame([target], report.study), words)
        value, low, high = (table.figure(table.rows[0], column) for column in ("value", "low", "high"))
        result = "met" if target["met"] else "missed"
        if not target["met"] and undecided(target):
            result = "undecided"
        rows.append([target["name"], words(f"report.{result}"), value, f"{low} – {high}"])
    header = [words(f"report.{name}") for name in ("target", "result", "found", "wanted")]
    return Grid(header, rows, [False, False, True, True])


def all_warnings(report: Report, warnings: Sequence[str]) -> list[Block]:
    """Where the first page has no room for them."""
    if len(warnings) <= _TOP_WARNINGS:
        return []
    return [Heading(report.words("report.warnings"), 1, anchor=_WARNINGS), Items([("", text) for text in warnings])]


def chapter(report: Report, summary: Summary) -> list[Block]:
    """What the first page has no room for."""
    words = report.words
    blocks = list[Block]()
    if len(summary.findings) > _TOP_FINDINGS:
        cured = sum(bool(row["cure"]) for row in report.findings.rows)
        answer = words("answer.findings", count=len(summary.findings), cured=cured)
        blocks += [*report.section("findings", _FINDINGS, answer), *summary.findings]
        blocks += [_how_to_act(report)]
    tested = summary.targets
    if len(tested) > _TOP_TARGETS:
        blocks += report.section("targets", _TARGETS, _targets_met(tested, words))
        blocks += [TableBlock(_target_grid(report, tested), words("caption.targets"))]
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
    return [reading, measure, _chance(move.before, words), _chance(move.after, words)]


def _chance(figure: Figure, words: Words) -> str:
    """A simulated one is marked as approximate."""
    return ("≈" if isinstance(figure, Estimate) else "") + words.percent(float(figure))
