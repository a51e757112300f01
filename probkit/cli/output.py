"""Printing a command's table, and writing its files."""

import itertools
import os
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from probkit.base.errors import InputError, located, unknown
from probkit.base.files import kind_of, write_files
from probkit.base.readers import fold, keyword
from probkit.charts import PICTURE_KINDS, standing_alone
from probkit.cli.parsing import FORMATS
from probkit.language import Words, read_language
from probkit.report.exports import FILE_KINDS, as_csv, as_json, as_markdown, table_file
from probkit.tables.frames import ENDS, about_of

# The options that name files.
_READ = {"study": "study", "before": "study", "after": "study", "log": "log"}
_WRITTEN = ("out", "plot")


def deliver(options: Namespace, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """Check where the table is to go, work it out, and only then write or print anything."""
    form = keyword("format", *FORMATS)(options.format or "table")
    words = Words(read_language(options.lang))
    plot = getattr(options, "plot", None)
    column = getattr(options, "column", None)
    with located("--out"):
        table_kind = "" if options.out is None else kind_of(options.out, FILE_KINDS)
    with located("--plot"):
        chart_kind = "" if plot is None else kind_of(plot, PICTURE_KINDS)
    _spare_what_is_read(options)
    whole = compute()
    frame = _with_only(whole, fold(column)) if column and not plot else whole
    files = {Path(options.out): table_file(frame, table_kind, words)} if table_kind else {}
    if plot:
        files[Path(plot)] = _chart_file(frame, column or None, chart_kind, Words(words.lang, typeset=True))
    text = _text(frame, form, words) if options.format or not table_kind else ""
    write_files(files)
    about = about_of(frame)
    if about.trials and options.seed is None:
        print(f"Seed: {about.seed}", file=sys.stderr)
    sys.stdout.write(text)
    announce(*files)
    return whole


def _chart_file(frame: pd.DataFrame, column: str | None, kind: str, words: Words) -> bytes:
    from probkit.charts.drawing import draw, picture

    return picture(draw(standing_alone(frame, words, column), words), kind)


def _spare_what_is_read(options: Namespace) -> None:
    """A log is named like a table, and a study may have any name."""
    typed = {name: getattr(options, name, None) for name in (*_READ, *_WRITTEN)}
    given = {name: Path(value).expanduser() for name, value in typed.items() if value}
    found = {name: file for name, file in given.items() if os.path.exists(file)}  # noqa: PTH110 - never raises
    for read, flag in itertools.product(_READ, _WRITTEN):
        if read in found and flag in found and found[read].samefile(found[flag]):
            what = _READ[read]
            raise InputError(f"--{flag}: {found[flag]} is the {what}, and would be overwritten. Give another name.")


def _with_only(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    """The keys, and one column with any interval."""
    about = about_of(frame)
    names = {fold(name): name for name in about.kinds}
    if column not in names:
        raise InputError(unknown("column", column, about.kinds)).at("--column")
    quoting = ("table", "column") if about.figure_kinds else ()  # these say what each row's figure is
    wanted = {*about.keys, *quoting, *(names[column] + end for end in ("", *ENDS))}
    return frame[[name for name in frame.columns if name in wanted]]


def announce(*files: Path) -> None:
    sys.stdout.flush()
    for file in files:
        print(f"Wrote {file}", file=sys.stderr)


def _text(frame: pd.DataFrame, form: str, words: Words) -> str:
    if form == "table" and about_of(frame).kinds == {"trace": "text"}:
        return "".join(f"{line}\n" for line in frame["trace"])
    if form == "table":
        from probkit.report.terminal import as_text

        return as_text(frame, words)
    if form == "markdown":
        return as_markdown(frame, words)
    return as_csv(frame) if form == "csv" else as_json(frame)
