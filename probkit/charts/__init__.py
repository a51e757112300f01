"""Tables as charts."""

import textwrap
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from probkit.base.errors import InputError, unknown
from probkit.base.files import PathLike, kind_of, write_files
from probkit.base.readers import fold
from probkit.charts import general
from probkit.charts.canvas import FORMATS, Canvas, picture, theme
from probkit.charts.data import Data
from probkit.charts.fonts import fallback_fonts
from probkit.charts.varied import varied
from probkit.language import Words, read_language
from probkit.study.games import built_in
from probkit.tables.frames import AnyTable, about_of, checked, rows_of

Chart = Callable[[Canvas, Data], list[Axes]]


def plot(
    table: AnyTable,
    file: PathLike | None = None,
    *,
    column: str | None = None,
    title: str | None = None,
    ax: Axes | None = None,
    lang: str = "en",
) -> Axes:
    """Draw any table's chart, and return its axes, which a notebook shows as the chart.

    Args:
        table: A DataFrame or a Series, or the result of ``exact()`` or ``simulate()``.
        file: Where to write the chart, if anywhere. The name ends in .png, .svg or .pdf.
        column: The column to draw in place of the usual, such as "at_least" for dice.
        title: In place of the question that the chart answers; "" for none.
        ax: The matplotlib axes to draw into, in place of a new figure.
        lang: "en", "de" or "th".

    >>> from probkit import dice, plot
    >>> plot(dice("2d6", "d12"), "dice.svg", column="at_least").get_ylabel()
    'at least'
    """
    kind = kind_of(file, FORMATS) if file is not None else ""
    drawn = draw(checked(table), Words(read_language(lang), typeset=True), column, title, ax)
    if file is not None:
        write_files({Path(file): picture(drawn, kind)})
    return drawn


def _chart(game: str, name: str) -> Chart:
    """The function of that name among the game's own charts, or else among ours."""
    if name == "varied":
        return varied
    own = {one.name: one.charts for one in built_in()}.get(game, dict)()
    chart: Chart = own.get(name) or getattr(general, name)
    return chart


def draw(
    frame: pd.DataFrame, words: Words, column: str | None = None, title: str | None = None, ax: Axes | None = None
) -> Axes:
    about = about_of(frame)
    figures = about.of_kind("chance", "mean", "change")
    column = next((name for name in figures if column is not None and fold(name) == fold(column)), column)
    if column is not None and column not in figures:
        raise InputError(unknown("column", column, figures))
    rows = rows_of(frame)
    # A table that was reshaped, or of which one column is singled out, is drawn like a designer's own.
    repeats = about.game and len({tuple(row[key] for key in about.keys) for row in rows}) < len(rows)
    is_usual = not (about.reshaped or repeats) and (column is None or about.chart in ("values", "varied"))
    chart = about.chart if is_usual else "own"
    notes = [words("chart.simulated", trials=words.number(about.trials, 0), seed=about.seed)] if about.trials else []
    if title is None:
        topics = [topic for name, topic in about.topics.items() if name in frame and chart == about.chart]
        topic = topics[0] if topics else chart
        topic = "tuning" if about.name == "tune" else topic
        title = (
            words(f"question.{topic}", name=about.keys[0] if about.keys else "")
            if words.has(f"question.{topic}")
            else about.title
        )
    if title and about.chart != "values":  # standing alone, it says under which rules it holds
        notes += about.notes
    note = textwrap.fill(" ".join(notes), 115)
    canvas = Canvas(words, title, note, ax)
    names = "".join(str(row[key]) for row in rows for key in about.keys) + "".join(frame.columns)
    with theme(list(fallback_fonts(names + title + note))):
        if not rows:
            [empty] = canvas.panels(height=0.4, below=0.1)
            empty.text(0, 0.5, words("chart.empty"))
            empty.set_axis_off()
            return empty
        panels = _chart(about.game, chart)(canvas, Data(rows, about, words, column))
    return ax or panels[0]
