"""A table for people, in 80 columns."""

import itertools
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from probkit.language import Words
from probkit.report.grids import Grid, kind_in, long_grid, notes_of, wide_grid
from probkit.report.text_layout import WIDTH, blocks, wrapped
from probkit.study.tables import Row
from probkit.tables.frames import About, about_of, rows_of
from probkit.tables.phrases import cases_text

_BRIEF = {"findings": ("size", "message"), "targets": ("value", "low", "high", "met"), "rulings": ("shift", "measure")}
_MOST_MOVES = 30
_MOST_LEVERS = 20
_LONG_FORMULA = 30  # characters; a longer one heads its rows, and is not repeated in each


def as_text(frame: pd.DataFrame, words: Words) -> str:
    about = about_of(frame)
    rows = rows_of(frame)
    if about.reshaped and about.name in (*_BRIEF, "rules", "levers"):  # their layouts need all their columns
        about = replace(about, name="")
    if about.name == "findings":  # where there are none, its notes say what that means
        parts = list(_findings(rows, words))
    elif not rows:
        parts = [[words("chart.empty")]]
    elif about.name == "rules":
        texts = (
            f"{row['game']}.{row['setting']}={row['value']} ({row['kind']}): {row['meaning']}".rstrip(": ")
            for row in rows
        )
        parts = [[line for text in texts for line in wrapped(text, WIDTH, "    ")]]
    else:
        parts = [block for grid in _grids(about, rows, words) for block in blocks(grid)]
        parts += [
            [line for text in texts for line in wrapped(text, WIDTH, "  ")] for texts in _remarks(about, rows, words)
        ]
    parts.append([line for note in notes_of(about, words) for line in wrapped(note, WIDTH, "  ")])
    return "\n\n".join("\n".join(part) for part in parts if part) + "\n"


def _grids(about: About, rows: list[Row], words: Words) -> Iterator[Grid]:
    unlisted = (*about.remarks, *(() if about.reshaped else about.unlisted))
    columns = [name for name in _BRIEF.get(about.name, about.kinds) if name not in unlisted]
    across = about.across
    if (
        across
        and about.of_kind("chance", "mean")
        and 1 < len({row[across] for row in rows}) < len(rows)
        and not about.trials
    ):
        for column in about.of_kind("chance", "mean"):
            if len({round(row[column], 12) for row in rows}) == 1 and len(columns) > 1:
                yield Grid([], [], [], title=f"{column}: {long_grid(about, rows[:1], [column], words).rows[0][-1]}")
                continue
            in_percent = about.kinds[column] == "chance" and isinstance(rows[0][column], float)
            title = f"{column}{' in %' * in_percent}, by {across}:"
            yield replace(wide_grid(about, rows, column, across, words, worded=False), title=title)
    elif (
        about.name == "dice"
        and "value" in about.keys
        and max(len(row.get("expression", "")) for row in rows) > _LONG_FORMULA
    ):
        for formula, own in itertools.groupby(rows, lambda row: row["expression"]):
            grid = long_grid(replace(about, keys=["value"]), list(own), columns, words, labelled=False)
            yield replace(grid, title="\n".join(wrapped(" ".join(formula.split()), WIDTH, "  ")))
    elif about.name == "levers":
        yield from _levers(about, rows, words)
    else:
        yield long_grid(about, rows[:_MOST_MOVES] if about.name == "compare" else rows, columns, words, labelled=False)


def _levers(about: About, rows: list[Row], words: Words) -> Iterator[Grid]:
    """A grid for each target. The values that a step leads to, and the row, are shown where they say more and fit."""
    for target, group in itertools.groupby(rows, lambda row: row["target"]):
        own = list(group)
        shown = own[:_MOST_LEVERS]
        is_plain = "up_low" in own[0] or "down_low" in own[0] or all(type(row["value"]) is int for row in shown)
        steps = () if is_plain else ("down_to", "up_to")
        is_one_row = len({row["where"] for row in shown}) == 1
        columns = ["value", "down", "up", *(steps if is_one_row else ["where"])]
        title = f"{target} ({own[0]['where']})" if is_one_row and own[0]["where"] else target
        title += "." if kind_in(about, own[0], "up") == "mean" else ", in percentage points."
        if len(shown) < len(own):
            title += f" {words('lever.largest', shown=len(shown), count=len(own))} --format csv lists all."
        grid = long_grid(replace(about, keys=["lever"]), shown, columns, words, labelled=False)
        yield replace(grid, title=title)


def _remarks(about: About, rows: list[Row], words: Words) -> Iterator[list[str]]:
    for column, keys in about.remarks.items():
        if column in about.kinds:
            lines = ((cases_text(about, keys, row, words), row[column]) for row in rows)
            yield list(dict.fromkeys(": ".join(filter(None, line)) for line in lines))
    for key, column in about.named_by.items():
        if column in about.kinds and about.across and len(rows) > 1 and not about.trials:
            named = dict.fromkeys(f"{row[key]}\u00a0{row[column]}" for row in rows if row[column])
            yield [f"{about.label(key, Words())}: {', '.join(named)}."] if named else []
    if about.name == "targets":
        for row in (row for row in rows if not row["met"]):
            cure = [f"--rule {shlex.quote(row['cure'])}"] if row.get("cure") else []
            yield [
                f"Missed at {row['table']}, {row['where']}: {row['column']}",
                *filter(None, [row.get("remedy")]),
                *cure,
            ]
    if about.name == "compare" and len(rows) > _MOST_MOVES:
        counts = pd.Series([row["table"] for row in rows]).value_counts()
        tables = ", ".join(f"{count:,} in {table}" for table, count in counts.items())
        yield [f"{words('chart.largest', shown=_MOST_MOVES, count=f'{len(rows):,}')} {tables}. --format csv lists all."]


def _findings(rows: Sequence[Row], words: Words) -> Iterator[list[str]]:
    """The lines of each finding, and then those of a hint on what to do with cures and ids."""
    indent = "   "
    verdict = ""
    for number, row in enumerate(rows, 1):
        if row["verdict"] != verdict:
            verdict = row["verdict"]
            yield [words("verdict.broken" if verdict == "broken" else "verdict.look").upper()]
        texts = [row["detail"]]
        if row["tried"]:
            texts.append(f"{words('remedy.none')}: {row['tried']}")
        if row["cure"]:
            texts += [f"{words('remedy.title')}: {row['remedy']}", f"--rule {shlex.quote(row['cure'])}"]
        texts.append(f"id: {row['id']}")
        below = [indent + line for text in texts for line in wrapped(text, WIDTH - len(indent))]
        yield [*wrapped(f"{number}. {row['headline']}", WIDTH, indent), *below]
    if any(row["cure"] for row in rows):
        yield wrapped(words("remedy.how"), WIDTH)
