"""The report's first page, and its chapter on what is broken and what to decide."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from probkit.balance.comparing import Shift, largest_shifts
from probkit.balance.survey import Variant
from probkit.balance.targets import measure, selections, targets_frame, undecided
from probkit.base.errors import LimitError
from probkit.engine.results.estimates import Estimate, Figure
from probkit.language import Words, capital
from probkit.report import defaults
from probkit.report.document import Block, Finding, Heading, Items, Link, Page, Tabulation, Text, Title
from probkit.report.grids import Grid, cell
from probkit.report.parts import parts_of
from probkit.report.study_tables import Material, found_in
from probkit.report.wording import reading_in_words
from probkit.study.tables import Row
from probkit.tables.frames import About, about_table, frame_of
from probkit.tables.phrases import cases_text

_TOP_FINDINGS, _TOP_RULINGS, _TOP_TARGETS, _TOP_TABLES = 4, 3, 4, 5
_FINDINGS, _RULINGS, _TARGETS = "all findings", "all rulings", "all targets"  # anchors. No finding's id has a space.


class Verdict(NamedTuple):
    findings: list[Finding]
    rulings: list[tuple[Variant, Shift]]  # the readings that move a chance, largest first
    readings: int  # how many were tried
    targets: list[Row]  # those that are missed come first


def verdict_of(material: Material, headings: Sequence[Heading]) -> Verdict:
    """Each finding links to one of the ``headings``."""
    findings = [_finding(material, place, row, headings) for place, row in enumerate(material.findings.rows, 1)]
    shifts = largest_shifts(material.survey)
    return Verdict(findings, [(variant, move) for variant, move in shifts if move], len(shifts), _tested(material))


def _finding(material: Material, place: int, row: Row, headings: Sequence[Heading]) -> Finding:
    words = material.words
    showing = [one for one in headings if one.anchor and f"{row['id']}.".startswith(f"{one.anchor}.")]
    section = max(showing, key=lambda one: len(one.anchor), default=None)
    link = Link(words("report.see", section=section.text), section.anchor) if section else None
    cure = (f"{words('remedy.title')}:", row["remedy"]) if row["cure"] else ("", words("report.no_cure"))
    headline = _of_game(material, row["game"]) + " " + row["headline"]
    return Finding(place, headline.strip(), row["detail"], cure, link, f"id: {row['id']}")


def _of_game(material: Material, game: str) -> str:
    """Which game is meant, where the report has several."""
    return f"{material.title_of(game)}:" if len(material.survey.games) > 1 else ""


def _tested(material: Material) -> list[Row]:
    study, rows = material.survey.study, []
    left_out = {game.name for game in study.known_games if game not in material.survey.games}
    for target, selection in selections(study) if study.targets else ():
        try:
            rows += measure(study, [(target, selection)]) if selection.table.game not in left_out else []
        except LimitError as error:
            material.survey.skip(target.name, error)
    return sorted(rows, key=lambda row: row["met"])


def first_page(material: Material, verdict: Verdict, title: str) -> Page:
    words = material.words
    blocks: list[Block] = [Title(title, words("report.subtitle")), *_top_findings(material, verdict.findings)]
    strengths = [
        (_of_game(material, game.name), line)
        for game in material.survey.games
        for line in parts_of(game).strengths(material, game)
    ]
    if strengths:
        blocks += [Heading(words("report.works"), 3), Items(strengths)]
    if figures := [line for game in material.survey.games if game.own for line in defaults.in_brief(material, game)]:
        blocks += [Heading(words("report.in_brief"), 3), Items(figures[:_TOP_TABLES])]
    if verdict.rulings:
        decisions = [_decision(material, *pair) for pair in _largest_of_each(verdict.rulings)[:_TOP_RULINGS]]
        blocks += [Heading(words("report.decide"), 3), Items(decisions)]
    if tested := verdict.targets:
        blocks += [Heading(_targets_met(tested, words).rstrip("."), 3)]
        blocks += [Tabulation(_target_grid(material, tested[:_TOP_TARGETS]))]
        blocks += [Link(words("report.all_targets"), _TARGETS)] if len(tested) > _TOP_TARGETS else []
    return Page([*blocks, *material.skipped()])


def _top_findings(material: Material, findings: Sequence[Finding]) -> Iterator[Block]:
    """A few findings are listed here alone, and so with their ids."""
    words, more = material.words, len(findings) - _TOP_FINDINGS
    yield Heading(words("report.broken"), 3)
    if more > 0:
        yield from (replace(finding, note="") for finding in findings[:_TOP_FINDINGS])
        yield Link(words("report.more_findings" if more > 1 else "report.one_more", count=more), _FINDINGS)
    elif findings:
        yield from findings
        yield _how_to_act(material)
    else:
        yield Text(words("report.nothing_else" if material.findings.about.notes else "report.nothing_broken"))
    yield from (Text(note, "note") for note in material.findings.about.notes)


def _how_to_act(material: Material) -> Text:
    cures = [material.words("report.try_cures")] if any(row["cure"] for row in material.findings.rows) else []
    return Text(" ".join([*cures, material.words("report.set_aside")]), "note")


def _largest_of_each(rulings: Sequence[tuple[Variant, Shift]]) -> list[tuple[Variant, Shift]]:
    firsts: dict[tuple[str, str], tuple[Variant, Shift]] = {}
    for variant, move in rulings:
        firsts.setdefault((variant.game, variant.setting.name), (variant, move))
    return list(firsts.values())


def _ruling(material: Material, variant: Variant) -> dict[str, str]:
    """What the sentences on a ruling need."""
    game, words, name = material.survey.study.game(variant.game), material.words, variant.setting.name
    return {
        "label": game.label_of(name, words),
        "current": reading_in_words(game, name, variant.current, words),
        "alternative": reading_in_words(game, name, variant.value, words),
        "typed": variant.change.text_in(material.survey.study),
    }


def _decision(material: Material, variant: Variant, move: Shift) -> tuple[str, str]:
    words, ruling = material.words, _ruling(material, variant)
    return f"{ruling['label']}:", words("report.decision", shift=words.points(move.size), **ruling)


def _targets_met(tested: Sequence[Row], words: Words) -> str:
    return words("answer.targets", met=sum(row["met"] for row in tested), count=len(tested))


def _target_grid(material: Material, tested: Sequence[Row]) -> Grid:
    words, rows = material.words, []
    for target in tested:  # one by one, so that only a simulated figure gets an interval
        found = found_in(targets_frame([target], material.survey.study), words)
        value, low, high = (cell(found.about, found.rows[0], column, words) for column in ("value", "low", "high"))
        result = "met" if target["met"] else "undecided" if undecided(target) else "missed"
        rows.append([target["name"], words(f"report.{result}"), value, f"{low} – {high}"])
    header = [words(f"report.{name}") for name in ("target", "result", "found", "wanted")]
    return Grid(header, rows, [False, False, True, True])


def chapter(material: Material, verdict: Verdict) -> list[Block]:
    """What the first page has no room for."""
    words, blocks = material.words, list[Block]()
    if len(verdict.findings) > _TOP_FINDINGS:
        cured = sum(bool(row["cure"]) for row in material.findings.rows)
        answer = words("answer.findings", count=len(verdict.findings), cured=cured)
        blocks += [*material.section("findings", _FINDINGS, answer), *verdict.findings]
        blocks += [_how_to_act(material)]
    if len(tested := verdict.targets) > _TOP_TARGETS:
        blocks += material.section("targets", _TARGETS, _targets_met(tested, words))
        blocks += [Tabulation(_target_grid(material, tested), words("caption.targets"))]
    if verdict.rulings:
        blocks += _rulings(material, verdict)
    return [Heading(words("report.balance"), 1), *blocks] if blocks else []


def _rulings(material: Material, verdict: Verdict) -> Iterator[Block]:
    words, (first, largest) = material.words, verdict.rulings[0]
    answer = words("answer.rulings", shift=words.points(largest.size), **_ruling(material, first))
    if idle := verdict.readings - len(verdict.rulings):
        answer += " " + words("answer.idle_rulings", idle=idle, count=verdict.readings)
    bars = [
        {"ruling": _ruling(material, variant)["label"], "shift": move.size}
        for variant, move in _largest_of_each(verdict.rulings)
    ]
    charted = found_in(frame_of(bars, About("rulings", ("ruling",), {"shift": "change"}, "rulings")), words)
    yield from material.section("rulings", _RULINGS, answer, *[charted] * (len(bars) > 1))
    header = [
        *(words(f"report.{name}") for name in ("alternative", "measure")),
        *(words(f"column.{name}") for name in ("before", "after")),
    ]
    cells = [_ruling_cells(material, variant, move) for variant, move in verdict.rulings]
    yield Tabulation(Grid(header, cells, [False, False, True, True]), words("caption.readings"))
    yield from material.skipped()


def _ruling_cells(material: Material, variant: Variant, move: Shift) -> list[str]:
    words, about = material.words, replace(about_table(move.table, material.survey.study), marks={})
    case = cases_text(about, about.keys, move.row, words)
    measure = capital(about.label(move.column, words)) + (f" ({case})" if case else "")
    reading = words("report.reading", **_ruling(material, variant))
    return [reading, measure, _chance(move.before, words), _chance(move.after, words)]


def _chance(figure: Figure, words: Words) -> str:
    """A simulated one is marked as approximate."""
    return ("≈" if isinstance(figure, Estimate) else "") + words.percent(float(figure))
