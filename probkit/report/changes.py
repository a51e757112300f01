"""The revision document: what differs between two drafts of a study, and what that does to the game."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from probkit.balance.comparing import Shift, hides_small_shifts, shifts_between
from probkit.balance.differences import Difference, differences, on_python_code
from probkit.balance.findings import Finding, Listing, listing_of, one_for_each_cause
from probkit.balance.sentences import first_few, number_in_words
from probkit.balance.side_effects import gauges_in
from probkit.balance.survey import Survey
from probkit.balance.target_gauges import results_of, undecided
from probkit.balance.targets import targets_frame
from probkit.base import VERSION, limits
from probkit.base.errors import InputError, gathered_warnings, located
from probkit.base.progress import tracked
from probkit.base.readers import keyword
from probkit.engine.results.estimates import Estimate
from probkit.language import Words, capital, read_language
from probkit.report.building import Report, ReportTable, report_table, value_in_words
from probkit.report.defaults import heading_of
from probkit.report.document import Block, Document, Heading, Items, TableBlock, Text, Title, numbered, warning_list
from probkit.report.grids import Grid
from probkit.report.own import write_both
from probkit.study.games import Declaration
from probkit.study.model import Study, games_in
from probkit.study.overrides import RuleChanges
from probkit.study.tables import Layout
from probkit.tables.frames import About, about_table, frame_of
from probkit.tables.phrases import cases_text
from probkit.tables.studies import StudyLike, study_of

_MOST_ON_PAPER = 300  # rows of one table
_MOST_LINES = 12  # of one row
_MOST_CHANCES = 10  # of one table
_MOST_MEANS = 6


class _Part(NamedTuple):
    """A chapter, and its line at the top of the document."""

    heading: str
    brief: str
    blocks: Sequence[Block]


def write_changes(
    old: StudyLike, new: StudyLike, rules: RuleChanges, game: str | None, lang: str, out: Path, paper: str
) -> tuple[Path, Path]:
    """Without a ``new`` study, the ``rules`` change the old one."""
    if new is None and not rules:
        raise InputError("there is nothing to compare with. Give the new study too, or a rule: --rule NAME=VALUE.")
    words = Words(read_language(lang), typeset=True)
    with gathered_warnings() as warnings:
        with located("against"):
            earlier = study_of(old)
        later = study_of(earlier if new is None else new, rules)
        names = _games_covered(earlier, later, game)
        before, after = (Report(Survey(one, _games_named(one, names), words), one) for one in (earlier, later))
        found = [one for one in differences(earlier, later) if one.game in ("", *names)]
        limits.REPORT_ROWS.check(len(found), "These studies differ in too much for one document. Choose a --game.")
        parts = [
            _differences(before, after, found),
            *_targets(before, after),
            _findings(before.survey, after.survey),
            _moves(before, after),
        ]
    title = later.title or words.join(one.title_in(words) for one in after.survey.games or before.survey.games)
    blocks: list[Block] = [Title(title, _subtitle(old, new, bool(rules), words))]
    blocks += [Items([(f"{part.heading}:", part.brief) for part in parts]), *warning_list(warnings, words)]
    for part in parts:
        blocks += [Heading(part.heading, 1), *part.blocks] if part.blocks else []
    blocks.append(Text(words("changes.made_with", version=VERSION), "note"))
    if words.lang != "en":
        blocks.append(Text(words("report.translated"), "note"))
    whole = Document(title, words, numbered(blocks, words))
    return write_both(replace(whole, blocks=list(_on_paper(whole.blocks, words))), lambda: whole, out, "changes", paper)


def _games_covered(earlier: Study, later: Study, game: str | None) -> list[str]:
    """The one game named; or those that either study speaks of."""
    if game is None:
        return list(dict.fromkeys(one.name for study in (later, earlier) for one in games_in(study)))
    return [keyword("game", *dict.fromkeys(one.name for one in (*later.known_games, *earlier.games)))(game)]


def _games_named(study: Study, names: Sequence[str]) -> tuple[Declaration, ...]:
    return tuple(game for game in study.known_games if game.name in names)


def _subtitle(old: StudyLike, new: StudyLike, is_proposal: bool, words: Words) -> str:
    what = words("changes.proposal" if is_proposal else "changes.revision")
    files = [Path(one).name for one in (old, new) if isinstance(one, str | Path)]
    if len(set(files)) < 2:
        return what
    return f"{what}: {' → '.join(files)}"


def _on_paper(blocks: Iterable[Block], words: Words) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, TableBlock) and len(block.grid.rows) > _MOST_ON_PAPER:
            yield replace(block, grid=replace(block.grid, rows=block.grid.rows[:_MOST_ON_PAPER]))
            yield Text(words("changes.cut", shown=_MOST_ON_PAPER, count=words.number(len(block.grid.rows), 0)), "note")
        else:
            yield block


def _before_and_after(words: Words) -> list[str]:
    return [words("column.before"), words("column.after")]


# Rules, fields and formulas


def _differences(before: Report, after: Report, found: Sequence[Difference]) -> _Part:
    words = after.words
    games = {game.name: game for game in (*before.survey.games, *after.survey.games)}
    header = [words("changes.what"), *_before_and_after(words)]
    blocks: list[Block] = []
    for name in dict.fromkeys(one.game for one in found):
        own = [one for one in found if one.game == name]
        rows = [row for one in own for row in _in_pieces(_cells(one, games.get(name), words))]
        caption = words("changes.in_game", game=games[name].title_in(words)) if name else words("changes.in_study")
        blocks.append(TableBlock(Grid(header, rows, [False] * 3), caption))
    names = list(dict.fromkeys(one.name for one in found))
    lines = [words("changes.differ", names=first_few(names, words))] if found else []
    lines += on_python_code(before.study, after.study, words)
    return _Part(words("changes.differences"), " ".join(lines) or words("differs.nothing"), blocks)


def _cells(difference: Difference, game: Declaration | None, words: Words) -> list[str]:
    """A built-in setting and its values go by their words."""
    name = difference.name
    values = [difference.before or "–", difference.after or "–"]
    if game is None or game.own or name not in game.settings:
        return [difference.place(words), *values]
    return [f"{game.label_of(name, words)} ({name})", *(value_in_words(game, name, value, words) for value in values)]


def _in_pieces(cells: Sequence[str]) -> Iterator[list[str]]:
    """A row cannot break across pages, so a tall one becomes several."""
    name, *sides = cells
    lines = [side.splitlines() for side in sides]
    for start in range(0, max(map(len, lines)), _MOST_LINES):
        yield [name, *("\n".join(own[start : start + _MOST_LINES]) for own in lines)]


# Targets


class _Tested(NamedTuple):
    result: str  # met, missed or undecided
    value: str
    wanted: str


def _targets(before: Report, after: Report) -> list[_Part]:
    """Each draft is held to its own targets."""
    words = after.words
    old = _tested(before)
    new = _tested(after)
    by_fate: dict[str, list[str]] = {fate: [] for fate in ("lost", "gained", "added", "removed", "same")}
    for name in new | old:
        by_fate[_fate(old.get(name), new.get(name))].append(name)
    rows = []
    for fate, names in by_fate.items():
        for name in names:
            sides = [side.get(name) for side in (old, new)]
            figures = [f"{one.value} ({words(f'report.{one.result}')})" if one else "–" for one in sides]
            wanted = " → ".join(dict.fromkeys(one.wanted for one in sides if one))
            rows.append([name, words(f"changes.target_{fate}"), *figures, wanted])
    if not rows:
        return []
    met = sum(one.result == "met" for one in new.values())
    lines = [words("changes.targets_met", met=met, count=len(new))] if new else []
    for fate in ("gained", "lost"):
        if by_fate[fate]:
            lines.append(words(f"changes.targets_{fate}", names=words.join(f"“{name}”" for name in by_fate[fate])))
    if not by_fate["gained"] and not by_fate["lost"]:
        lines.append(words("changes.targets_same"))
    header = [words("report.target"), words("report.result"), *_before_and_after(words), words("report.wanted")]
    table = TableBlock(Grid(header, rows, [False, False, True, True, True]), words("changes.each_target"))
    return [_Part(words("changes.targets"), " ".join(lines), [table])]


def _fate(old: _Tested | None, new: _Tested | None) -> str:
    if not old or not new:
        return "added" if new else "removed"
    if (old.result == "met") == (new.result == "met"):
        return "same"
    return "gained" if new.result == "met" else "lost"


def _tested(report: Report) -> dict[str, _Tested]:
    tested = {}
    for row in sorted(results_of(gauges_in(report.survey)), key=lambda row: row["met"]):
        table = report_table(targets_frame([row | {"value": float(row["value"])}], report.study), report.words)
        value, low, high = (table.figure(table.rows[0], column) for column in ("value", "low", "high"))
        result = "met" if row["met"] else "undecided" if undecided(row) else "missed"
        tested[row["name"]] = _Tested(
            result, f"≈{value}" if isinstance(row["value"], Estimate) else value, f"{low} – {high}"
        )
    return tested


# Findings


def _findings(before: Survey, after: Survey) -> _Part:
    """A finding is gone only if its table was searched again, and one that is called intended is not gone."""
    words = after.words
    earlier, later = (listing_of(survey, every=True, cures=False) for survey in (before, after))
    old = _each_once(earlier)
    new = _each_once(later)
    old_ids, new_ids = ({one.id for one in (*listing.findings, *listing.aside)} for listing in (earlier, later))
    gone = [one for one in old if one.id not in new_ids]
    unchecked = [one for one in gone if not _has_rows(after, one.table)]
    lists = {
        "new": [one for one in new if one.id not in old_ids],
        "gone": [one for one in gone if one not in unchecked],
        "unchecked": unchecked,
        "stay": [one for one in new if one.id in old_ids],
    }
    lists = {fate: one_for_each_cause(own, words) for fate, own in lists.items()}
    blocks: list[Block] = []
    for fate, own in lists.items():
        if own:
            items = [(f"{one.telling.headline}:", one.telling.detail) for one in own]
            blocks += [Heading(words(f"changes.findings_{fate}"), 2), Items(items)]
    if not blocks:  # the notes say what was searched, and what was not
        return _Part(words("changes.findings"), " ".join([words("changes.no_findings"), *later.notes]), [])
    brief = words("changes.findings_counted", **{fate: len(lists[fate]) for fate in ("new", "gone", "stay")})
    return _Part(words("changes.findings"), brief, [*blocks, *(Text(note, "note") for note in later.notes)])


def _each_once(listing: Listing) -> list[Finding]:
    """The most telling case of each finding."""
    firsts: dict[str, Finding] = {}
    for finding in listing.findings:
        if finding.cases[0].kind != "missed":  # targets have a chapter of their own
            firsts.setdefault(finding.id, finding)
    return list(firsts.values())


def _has_rows(survey: Survey, name: str) -> bool:
    return any(table.name == name and not survey.is_left_out(table) for table in survey.tables())


# Figures


def _moves(before: Report, after: Report) -> _Part:
    """A section for each table. Those whose chances move most come first."""
    words = after.words
    shifts = sorted(shifts_between(before.survey, after.survey), key=_rank)
    by_table: dict[str, list[Shift]] = {}
    for shift in shifts:
        by_table.setdefault(shift.table.name, []).append(shift)
    blocks = [block for own in tracked("Drawing the changes", by_table.values()) for block in _section(after, own)]
    earlier = {table.name: table.keys for table in before.survey.tables()}
    compared = [table for table in after.survey.tables() if earlier.get(table.name) == table.keys]
    steady = [table.name for table in compared if table.name not in by_table and not after.survey.is_left_out(table)]
    brief = words("changes.nothing_moves")
    if shifts:
        count = words.number(len(shifts), 0)
        brief = words("changes.moved", count=count, table=_title(after, shifts[0]), move=_in_words(after, shifts[0]))
        blocks += [Text(words("changes.steady", tables=words.join(steady)), "note")] if steady else []
    if hides_small_shifts(before.survey, after.survey):
        brief += " " + words("changes.simulated")
    return _Part(words("changes.moves"), brief, blocks)


def _weight(shift: Shift) -> float:
    """A chance moves by points, and a mean by a share of itself."""
    return shift.share if shift.kind == "mean" else shift.size


def _rank(shift: Shift) -> tuple[object, ...]:
    """Lowest first: chances, then other figures, then what only one side has."""
    return not shift.size, shift.kind != "chance", shift.column in shift.table.asides, -round(_weight(shift), 12)


def _title(report: Report, shift: Shift) -> str:
    table = shift.table
    if not table.own:
        return table.name
    several = len(report.survey.games) > 1
    return f"{table.game}: {heading_of(table)}" if several else heading_of(table)


def _figure(report: Report, shift: Shift) -> str:
    """Marks such as 8+ are left out, since they may be what has changed."""
    about = replace(about_table(shift.table, report.study), marks={})
    case = cases_text(about, about.keys, shift.row, report.words)
    return about.spoken(shift.column, report.words) + (f" ({case})" if case else "")


def _in_words(report: Report, shift: Shift) -> str:
    before, after = _numbers(shift, report.words)
    return report.words("changes.move", figure=_figure(report, shift), before=before, after=after)


def _numbers(shift: Shift, words: Words) -> list[str]:
    figures = (shift.before, shift.after)
    return ["–" if math.isnan(figure) else number_in_words(figure, shift.kind, words) for figure in figures]


def _change(shift: Shift, words: Words) -> str:
    change = float(shift.after) - float(shift.before)
    if math.isnan(change) or shift.kind == "mean":
        return words.number(change, sign=True)
    return words("report.short_points", value=words.number(100 * change, 1, sign=True))


def _section(report: Report, shifts: Sequence[Shift]) -> Iterator[Block]:
    words = report.words
    table = shifts[0].table
    title = _title(report, shifts[0])
    chances = _most_telling([one for one in shifts if one.kind == "chance"], _MOST_CHANCES)
    others = _most_telling([one for one in shifts if one.kind != "chance"], _MOST_MEANS)
    question = "" if table.own else words(f"question.{table.chart}")
    leads = [group[0] for group in (chances, others) if group and group[0].size] or shifts[:1]
    answer = " ".join(capital(words("changes.sentence", move=_in_words(report, one))) for one in leads)
    yield Heading(f"{question} ({title})" if question else title, 2)
    yield Text(answer, "answer")
    if chances and chances[0].size:
        yield from report.chart(_as_table(report, chances), words("changes.chart", table=title), answer)
    if others and _weight(others[0]) > max(map(_weight, chances), default=0):
        alike = [one for one in shifts if one.column == others[0].column][:_MOST_CHANCES]  # a chart has one unit
        column = about_table(table, report.study).spoken(alike[0].column, words)
        caption = words("changes.chart", table=f"{title} ({column})")
        yield from report.chart(_as_table(report, alike), caption, answer)
        listed = [*others, *alike]  # whatever is drawn has its figures in the table
        others = [one for one in shifts if any(one is kept for kept in listed)]
    rows = [[capital(_figure(report, one)), *_numbers(one, words), _change(one, words)] for one in (*chances, *others)]
    header = [words("changes.figure"), *_before_and_after(words), words("column.change")]
    phrase = "changes.all_moves" if len(rows) == len(shifts) else "changes.some_moves"
    caption = words(phrase, table=title, shown=len(rows), count=words.number(len(shifts), 0))
    yield TableBlock(Grid(header, rows, [False, True, True, True]), caption)


def _most_telling(shifts: Sequence[Shift], most: int) -> list[Shift]:
    """The largest move in each column, then the second largest, and so on. They keep their order."""
    places: dict[str, list[int]] = {}
    for position, shift in enumerate(shifts):
        places.setdefault(shift.column, []).append(position)
    by_turn = sorted((turn, position) for own in places.values() for turn, position in enumerate(own))
    return [shifts[position] for position in sorted(position for _, position in by_turn[:most])]


def _as_table(report: Report, shifts: Sequence[Shift]) -> ReportTable:
    rows = [{"figure": _figure(report, one), "before": one.before, "after": one.after} for one in shifts if one.size]
    sides = ("before", "after")
    about = About("changes", ("figure",), dict.fromkeys(sides, shifts[0].kind), layouts=[Layout(sides, "dots")])
    return report_table(frame_of(rows, about), report.words)
