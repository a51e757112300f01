"""Tables as charts. ``describing`` says what a table's chart shows, and ``drawing`` alone brings in matplotlib."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from probkit.base.files import PathLike, kind_of, write_files
from probkit.charts.cases import WordedRows
from probkit.charts.describing import describe
from probkit.charts.description import Chart
from probkit.language import Words, read_language
from probkit.tables.frames import AnyTable, about_of, checked, rows_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PICTURE_KINDS = ("png", "svg", "pdf")


def plot(
    table: AnyTable,
    file: PathLike | None = None,
    *,
    column: str | None = None,
    title: str | None = None,
    ax: "Axes | None" = None,
    lang: str = "en",
) -> "Axes":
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
    from probkit.charts.drawing import draw, picture

    kind = kind_of(file, PICTURE_KINDS) if file is not None else ""
    words = Words(read_language(lang), typeset=True)
    drawn = draw(standing_alone(checked(table), words, column, title), words, ax)
    if file is not None:
        write_files({Path(file): picture(drawn, kind)})
    return drawn


def standing_alone(frame: pd.DataFrame, words: Words, column: str | None, title: str | None = None) -> Chart:
    """A chart with no text around it says under which rules it holds, and whether it is simulated."""
    about = about_of(frame)
    chart = describe(WordedRows(about, rows_of(frame), words), *([] if column is None else [column]))
    title = chart.title if title is None else title
    notes = list(chart.notes)
    if about.trials:
        notes.append(words("chart.simulated", trials=words.number(about.trials, 0), seed=about.seed))
    if title and about.chart != "values":
        notes += about.notes
    return replace(chart, title=title, notes=tuple(notes))
