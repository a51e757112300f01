"""A game's parts of the report, from its tables alone. A game may replace each: see ``ReportParts``."""

import math
from collections.abc import Iterator, Sequence

from probkit.base.errors import InputError
from probkit.language import capital
from probkit.report import document
from probkit.report.document import Block, Heading, Items, Tabulation, Text
from probkit.report.grids import cell, wide_grid
from probkit.report.narrowing import narrowed
from probkit.report.study_tables import Found, Material
from probkit.report.wording import case_in_words, column_in_words, in_words, is_process
from probkit.study.games import Declaration
from probkit.study.tables import Options, Row, Table

_SHEET_ROWS, _SHEET_COLUMNS = 60, 16  # with more, a table would shrink its page to small print
_MOST_PANELS = 6
_MOST_ADVICE, _ADVICE_ON_SHEET = 8, 3  # cases


def worked_out(material: Material, game: Declaration) -> Iterator[tuple[Table, Found]]:
    """The game's tables, less any that are too large."""
    return ((table, found) for table in game.tables if (found := material(table.name)).rows)


def heading_of(table: Table) -> str:
    return table.title or capital(table.name.removeprefix(f"{table.game} ").replace("_", " "))


def _id_of(table: Table) -> str:
    """How the ids of its findings begin."""
    return ".".join(table.name.split())


def chapter(material: Material, game: Declaration) -> Iterator[Block]:
    yield Heading(game.title_in(material.words), 1)
    if game.about:
        yield Text(game.about)
    for table, found in worked_out(material, game):
        title = heading_of(table)
        yield Heading(title, 2, anchor=_id_of(table))
        if table.text:
            yield Text(table.text)
        yield Text(answer := _answer(found), "answer")
        yield from _charts(found, title, answer)
        play = _best_play(material, table)
        caption = material.words("caption.by_habit" if play else "caption.all_figures", table=title)
        yield from _table(material, found, caption)
        if play:
            yield from _best_section(material, play, title)
    yield from material.skipped()


def _lead(found: Found) -> str:
    """The column that says most: reaching the middle outcome, or else the first."""
    about = found.about
    figures = about.of_kind("chance", "mean", "change")
    column = about.ranked[len(about.ranked) // 2] if about.ranked else figures[0]
    return f"{column}_or_better" if f"{column}_or_better" in figures else column


def _answer(found: Found) -> str:
    about, words, column = found.about, found.words, _lead(found)
    rows = [row for row in found.rows if not math.isnan(row[column])] or found.rows
    low, high = min(rows, key=lambda row: row[column]), max(rows, key=lambda row: row[column])
    phrase = "chance" if about.kinds[column] == "chance" else "mean"
    phrase = f"goal_{phrase}" if is_process(found) and column == "goal" else phrase
    what = words(f"answer.the_{phrase}", what=column_in_words(found, column))
    least, most = (cell(about, row, column, words) for row in (low, high))
    if least == most:
        return words("answer.figure", what=what, figure=least)
    cases = {"worst": case_in_words(found, low), "best": case_in_words(found, high)}
    return words("answer.range", what=what, low=least, high=most, **cases)


def _charts(found: Found, title: str, answer: str) -> Iterator[Block]:
    """One for the outcomes, and one with a panel for each further column that varies."""
    (part, which), words, ranked = narrowed(found), found.words, found.about.ranked
    outcomes = [name for name in found.about.kinds if name.removesuffix("_or_better") in ranked]
    figures = [name for name in found.about.of_kind("chance", "mean", "change") if name not in outcomes]
    further = [name for name in figures if len({cell(found.about, row, name, words) for row in part.rows}) > 1]
    only = f" {words('report.only', which=which)}" if which else ""
    if outcomes:
        caption = words("caption.outcomes", table=title) + only
        yield document.chart(in_words(part, *outcomes).frame, words, caption, answer)
    if further := further[:_MOST_PANELS]:
        what = words.join(column_in_words(found, name) for name in further)
        caption = words("caption.columns", table=title, what=what) + only
        yield document.chart(in_words(part, *further, chart="each_column").frame, words, caption, answer)


def _table(material: Material, found: Found, caption: str, *columns: str) -> Iterator[Block]:
    part, which = narrowed(found)
    return material.placed(in_words(found, *columns).long(), caption, in_words(part, *columns).long(), which)


def _best_play(material: Material, table: Table) -> Found | None:
    """None for a table without choices, and where best play is too large or its goal is left to the dice."""
    if not any(option.name == "best" for option in table.options):
        return None
    try:
        play = material(table.name, best=True)
    except InputError:
        return None
    return play if play.rows else None


def _gain(row: Row) -> float:
    return abs(float(row["goal"] - row["habit_goal"]))


def _best_section(material: Material, play: Found, title: str) -> Iterator[Block]:
    words, most = material.words, max(play.rows, key=_gain)
    best, habit = (cell(play.about, most, column, words) for column in ("goal", "habit_goal"))
    phrase = "best_chance" if play.about.kinds["goal"] == "chance" else "best_mean"
    answer = words(f"answer.{phrase}" if best != habit else "answer.best_is_habit", best=best, habit=habit)
    if best != habit and len(play.rows) > 1:
        answer += " " + words("answer.gains_most", case=case_in_words(play, most))
    yield Heading(words("report.best_play", table=title), 2)
    yield Text(answer, "answer")
    part, which = narrowed(play)
    caption = words("caption.best_play", table=title)
    only = f" {words('report.only', which=which)}" if which else ""
    yield document.chart(in_words(part, "habit_goal", "goal").frame, words, caption + only, answer)
    others = [name for name in play.about.of_kind("chance", "mean") if name not in ("habit_goal", "goal")]
    yield from _table(material, play, words("caption.best_figures", table=title), "habit_goal", "goal", *others)
    if best != habit:
        yield Text(words("report.advice"))
        yield from _advice(play, _MOST_ADVICE)


def _advice(play: Found, most: int) -> Iterator[Block]:
    """For the cases in which best play gains most."""
    ranked = sorted(play.rows, key=_gain, reverse=True)[:most]
    leads = [(capital(case_in_words(play, row)), row["advice"]) for row in play.rows if row in ranked]
    yield Items([(f"{case}:" if case else "", advice) for case, advice in leads])
    if len(ranked) < len(play.rows):
        yield Text(play.words("report.some_advice", shown=len(ranked), table=play.about.name), "note")


def in_brief(material: Material, game: Declaration) -> Iterator[tuple[str, str]]:
    return ((f"{heading_of(table)}:", _answer(found)) for table, found in worked_out(material, game))


def strengths(material: Material, game: Declaration) -> Iterator[str]:
    """What works. Of a game that we do not know, we can say only where the search found nothing wrong."""
    ids = [*material.findings.values("id"), *material.survey.study.intended]
    searched = [table for table, _ in worked_out(material, game) if table.probes]
    if sound := [heading_of(table) for table in searched if not any(id.startswith(f"{_id_of(table)}.") for id in ids)]:
        yield material.words("works.tables", tables=material.words.join(sound))


def sheet(material: Material, game: Declaration) -> Iterator[Block]:
    for table, found in worked_out(material, game):
        yield Heading(heading_of(table), 3)
        if table.text:
            yield Text(table.text, "note")
        yield from _on_sheet(found)
        if play := _best_play(material, table):
            yield Heading(material.words("sheet.best_play", table=heading_of(table)), 3)
            yield from _advice(play, _ADVICE_ON_SHEET)


def _on_sheet(found: Found) -> Iterator[Block]:
    """The whole table if it is short. Else the column that says most, with one key across the page, if that fits."""
    words, keys, lead = found.words, found.about.keys, _lead(found)
    if len(found.rows) <= _SHEET_ROWS:
        yield Tabulation(in_words(found).long())
        return
    counts = {key: count for key in keys if (count := len(found.values(key))) <= _SHEET_COLUMNS}
    across = max(counts, key=lambda key: counts[key], default=None)
    if across is None or len(found.rows) > _SHEET_ROWS * counts[across]:
        yield Text(_answer(found))
        return
    what = column_in_words(found, lead)
    what = words("chart.in_percent", what=what) if found.about.kinds[lead] == "chance" else what
    yield Text(words("sheet.one_column", what=capital(what), key=column_in_words(found, across)), "note")
    shown = in_words(found, lead)
    [column], top = shown.about.kinds, shown.about.keys[keys.index(across)]
    yield Tabulation(wide_grid(shown.about, shown.rows, column, top, words, worded=False))


def checked(material: Material, game: Declaration) -> tuple[str, Sequence[str], Options] | None:
    """For the simulation that checks the exact figures: a table, its columns, and the keys of the rows to print."""
    for table, found in worked_out(material, game):
        if chances := found.about.of_kind("chance"):
            middle = found.rows[len(found.rows) // 2]
            return table.name, chances, {key: middle[key] for key in found.about.keys}
    return None
