"""A game's parts of the report, from its tables alone. A game may replace each: see ``ReportParts``."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from probkit.balance.searches import searches_in
from probkit.balance.sentences import quoted
from probkit.base.errors import InputError
from probkit.charts.layouts import default_columns
from probkit.language import capital
from probkit.report import encounters
from probkit.report.building import Report, ReportTable, is_process
from probkit.report.document import Block, Heading, Items, TableBlock, Text
from probkit.report.grids import wide_grid
from probkit.study.games import Declaration
from probkit.study.tables import Layout, Options, Row, Table
from probkit.tables.arranging import averaged, best_first
from probkit.tables.frames import ENDS

_PAGE_ROWS = 60  # of a table. A longer one goes to the appendix, and would shrink a sheet to small print.
_SHEET_COLUMNS = 16
_PANELS = 6  # of one figure
_MOST_ADVICE = 8  # cases
_ADVICE_ON_SHEET = 3


class Check(NamedTuple):
    """What to simulate, as a check on the exact figures."""

    table: str
    columns: Sequence[str]
    printed: Options  # the keys of the rows to print


def worked_out(report: Report, game: Declaration) -> Iterator[tuple[Table, ReportTable]]:
    """The game's tables, less any that are too large."""
    for declared in game.tables:
        table = report.table(declared.name)
        if table.rows:
            yield declared, table


def heading_of(declared: Table) -> str:
    return declared.title or capital(declared.name.removeprefix(f"{declared.game} ").replace("_", " "))


def _id_of(declared: Table) -> str:
    """How the ids of its findings begin."""
    return ".".join(declared.name.split())


def chapter(report: Report, game: Declaration) -> Iterator[Block]:
    yield Heading(game.title_in(report.words), 1)
    if game.about:
        yield Text(game.about)
    for declared, table in worked_out(report, game):
        title = heading_of(declared)
        yield Heading(title, 2, anchor=_id_of(declared))
        if declared.text:
            yield Text(declared.text)
        yield from encounters.after_note(report, declared)
        yield Text(_answer(table), "answer")
        yield from _rankings(report, table, title)
        yield from _charts(report, table, title)
        play = _best_play(report, declared)
        caption = report.words("caption.by_habit" if play else "caption.all_figures", table=title)
        yield from report.table_or_appendix(table.long(), caption, longest=_PAGE_ROWS)
        if play:
            yield from _best_section(report, play, title)
        yield from encounters.sections(report, declared, title)
        if declared.trials:
            report.simulated.append(title)
    yield from report.skipped()


def _main_column(table: ReportTable) -> str:
    """The column that a sentence quotes: one that should be even, reaching the middle outcome, or else the first."""
    about = table.about
    if about.even and about.even[0] in about.kinds:
        return about.even[0]
    figures = about.of_kind("chance", "mean", "change")
    column = about.ranked[len(about.ranked) // 2] if about.ranked else figures[0]
    return f"{column}_or_better" if f"{column}_or_better" in figures else column


def _answer(table: ReportTable) -> str:
    words = table.words
    column = _main_column(table)
    known = replace(table, rows=[row for row in table.rows if not math.isnan(row[column])] or table.rows)
    low = known.lowest(column)
    high = known.highest(column)
    phrase = "chance" if table.about.kinds[column] == "chance" else "mean"
    if is_process(table.about) and column == "goal":
        phrase = f"goal_{phrase}"
    if column == "win" and "wiped_out" in table.about.kinds:
        phrase = "win"
    what = words(f"answer.the_{phrase}", what=table.label(column))
    least = table.roughly(low[column], column)
    most = table.roughly(high[column], column)
    if least == most:
        return words("answer.figure", what=what, figure=least)
    return words("answer.range", what=what, low=least, high=most, worst=table.case(low), best=table.case(high))


def _rankings(report: Report, table: ReportTable, title: str) -> Iterator[Block]:
    """What should be even, as the findings judge it: for each choice, averaged over the other inputs."""
    about = table.about
    words = table.words
    for key, column in itertools.product(about.player_chooses, about.even):
        others = [other for other in about.keys if other != key]
        if table.count(others) > 1 and column in about.kinds:
            with_ends = dict.fromkeys((column + end for end in ("", *ENDS)), about.kinds[column])
            averages, rows = averaged(replace(about, kinds=with_ends), table.rows, others, words)
            ranking = ReportTable(
                *best_first(replace(averages, kinds={column: with_ends[column]}), rows, column), words
            )
            over = words.join(map(table.label, others))
            caption = words("caption.ranking", table=title, what=table.label(column), key=table.label(key), others=over)
            yield from report.chart(ranking, caption, _answer(ranking), column)


def _charts(report: Report, table: ReportTable, title: str) -> Iterator[Block]:
    """One for the outcomes, and a panel for each further column in which the rows differ."""
    about = table.about
    words = table.words
    outcomes = {name: kind for name, kind in about.kinds.items() if name.removesuffix("_or_better") in about.ranked}
    if outcomes:
        only_outcomes = replace(table, about=replace(about, kinds=outcomes))
        yield from report.chart(only_outcomes, words("caption.outcomes", table=title), _answer(table))
    further = [name for name in default_columns(table) if name not in outcomes]
    further = [name for name in further if len({table.figure(row, name) for row in table.rows}) > 1]
    for start in range(0, len(further), _PANELS):
        columns = further[start : start + _PANELS]
        caption = words("caption.columns", table=title, what=words.join(map(table.label, columns)))
        yield from report.chart(table, caption, _answer(table), *columns)


def _best_play(report: Report, declared: Table) -> ReportTable | None:
    """None for a table without choices, and where best play is too large or its goal is left to the dice."""
    if not any(option.name == "best" for option in declared.options):
        return None
    try:
        play = report.table(declared.name, best=True)
    except InputError:
        return None
    return play if play.rows else None


def _gain(row: Row) -> float:
    return abs(float(row["goal"] - row["habit_goal"]))


def _best_section(report: Report, play: ReportTable, title: str) -> Iterator[Block]:
    words = report.words
    most = max(play.rows, key=_gain)
    best = play.figure(most, "goal")
    habit = play.figure(most, "habit_goal")
    phrase = "best_chance" if play.about.kinds["goal"] == "chance" else "best_mean"
    answer = words(f"answer.{phrase}" if best != habit else "answer.best_is_habit", best=best, habit=habit)
    if best != habit and len(play.rows) > 1:
        answer += " " + words("answer.gains_most", case=play.case(most))
    yield Heading(words("report.best_play", table=title), 2)
    yield Text(answer, "answer")
    goals = ("habit_goal", "goal")
    side_by_side = replace(play, about=replace(play.about, layouts=[Layout(goals, "dots"), Layout(goals)]))
    yield from report.chart(side_by_side, words("caption.best_play", table=title), answer)
    others = [name for name in play.about.of_kind("chance", "mean") if name not in goals]
    caption = words("caption.best_figures", table=title)
    yield from report.table_or_appendix(play.long(*goals, *others), caption, longest=_PAGE_ROWS)
    if best != habit:
        yield Text(words("report.advice"))
        yield from _advice(play, _MOST_ADVICE)


def _advice(play: ReportTable, most: int) -> Iterator[Block]:
    """For the cases in which best play gains most."""
    ranked = sorted(play.rows, key=_gain, reverse=True)[:most]
    leads = [(capital(play.case(row)), row["advice"]) for row in play.rows if row in ranked]
    yield Items([(f"{case}:" if case else "", advice) for case, advice in leads])
    if len(ranked) < len(play.rows):
        yield Text(play.words("report.some_advice", shown=len(ranked), table=play.about.name), "note")


def in_brief(report: Report, game: Declaration) -> Iterator[tuple[str, str]]:
    return ((f"{heading_of(declared)}:", _answer(table)) for declared, table in worked_out(report, game))


def what_works(report: Report, game: Declaration) -> Iterator[str]:
    """Of a game that we do not know, we can say only where the search found nothing wrong."""
    ids = [id for finding in (*report.listing.findings, *report.listing.aside) for id in (finding.id, *finding.also)]
    covered = {search.table for search in searches_in(report.survey)}
    searched = [declared for declared, _ in worked_out(report, game) if declared.name in covered]
    sound = [heading_of(one) for one in searched if not any(id.startswith(f"{_id_of(one)}.") for id in ids)]
    if sound:
        yield report.words("works.tables", tables=quoted(sound, report.words))


def sheet(report: Report, game: Declaration) -> Iterator[Block]:
    for declared, table in worked_out(report, game):
        yield Heading(heading_of(declared), 3)
        if declared.text:
            yield Text(declared.text, "note")
        yield from _on_sheet(table)
        play = _best_play(report, declared)
        if play:
            yield Heading(report.words("sheet.best_play", table=heading_of(declared)), 3)
            yield from _advice(play, _ADVICE_ON_SHEET)


def _on_sheet(table: ReportTable) -> Iterator[Block]:
    """The whole table if it is short. Else its main column, with one key across the page, if that fits."""
    if len(table.rows) <= _PAGE_ROWS:
        yield TableBlock(table.long())
        return
    short_keys = [key for key in table.about.keys if table.count([key]) <= _SHEET_COLUMNS]
    across = max(short_keys, key=lambda key: table.count([key]), default=None)
    if across is None or len(table.rows) > _PAGE_ROWS * table.count([across]):
        yield Text(_answer(table))
        return
    words = table.words
    column = _main_column(table)
    what = table.label(column)
    if table.about.kinds[column] == "chance":
        what = words("chart.in_percent", what=what)
    yield Text(words("sheet.one_column", what=capital(what), key=table.label(across)), "note")
    yield TableBlock(wide_grid(table.about, table.rows, column, across, words, worded=False))


def simulation_check(report: Report, game: Declaration) -> Check | None:
    """The middle row of the first exact table that has chances. An encounter's others may only repeat ``win``."""
    for declared, table in worked_out(report, game):
        chances = ["win"] if declared.trace else table.about.of_kind("chance")
        if chances and not declared.trials:
            middle = table.rows[len(table.rows) // 2]
            return Check(declared.name, chances, {key: middle[key] for key in table.about.keys})
    return None
