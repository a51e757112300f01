"""Printing a command's table, and writing its files."""

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from probkit.base.errors import InputError, located
from probkit.base.files import kind_of, write_files
from probkit.base.readers import fold, keyword
from probkit.cli.parsing import FORMATS
from probkit.language import Words, read_language
from probkit.report.exports import FILE_KINDS, as_csv, as_json, as_markdown, table_file
from probkit.tables.frames import about_of


def deliver(options: Namespace, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """Check where the table is to go, work it out, and only then write or print anything."""
    form = keyword("format", *FORMATS)(options.format or "table")
    words = Words(read_language(options.lang))
    plot, column = getattr(options, "plot", None), getattr(options, "column", None)
    with located("--out"):
        table_kind = "" if options.out is None else kind_of(options.out, FILE_KINDS)
    with located("--plot"):
        chart_kind = "" if plot is None else kind_of(plot, ("png", "svg", "pdf"))
    if column and not plot:
        raise InputError("--column chooses what a chart shows. Add --plot FILE.")
    frame = compute()
    files = {Path(options.out): table_file(frame, table_kind, words)} if table_kind else {}
    if plot:
        from probkit.charts import draw
        from probkit.charts.canvas import picture

        files[Path(plot)] = picture(draw(frame, Words(words.lang, typeset=True), column and fold(column)), chart_kind)
    text = _text(frame, form, words) if options.format or not table_kind else ""
    write_files(files)
    if (about := about_of(frame)).trials and options.seed is None:
        print(f"Seed: {about.seed}", file=sys.stderr)
    sys.stdout.write(text)
    announce(*files)
    return frame


def announce(*files: Path) -> None:
    sys.stdout.flush()
    for file in files:
        print(f"Wrote {file}", file=sys.stderr)


def _text(frame: pd.DataFrame, form: str, words: Words) -> str:
    if form == "table":
        from probkit.report.terminal import as_text

        return as_text(frame, words)
    return as_markdown(frame, words) if form == "markdown" else as_csv(frame) if form == "csv" else as_json(frame)
