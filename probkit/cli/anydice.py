"""``probkit anydice``: a program from a file, or from standard input."""

import sys
from collections.abc import Sequence

import pandas as pd

from probkit.base import limits
from probkit.base.errors import InputError, located
from probkit.base.files import UNICODE, document_kind, encoding_of, path_of, read_bytes
from probkit.cli.output import deliver
from probkit.cli.parsing import Parser
from probkit.tables.anydice import anydice
from probkit.tables.expressions import DICE

_SPLIT = "Split it into several programs."


def command(parser: Parser, arguments: Sequence[str]) -> int:
    # As the study, the file is safe from --out and --plot.
    parser.add_argument("study", metavar="FILE", help="a text file with the program, or - for standard input")
    parser.rows(DICE.options[1:])
    parser.output()
    parser.switch("fractions", "chances as exact fractions")
    options = parser.read(arguments)

    def table() -> pd.DataFrame:
        with located("standard input" if options.study == "-" else options.study):
            return anydice(_decoded(_content(options.study)), fractions=options.fractions, **options.rows)

    deliver(options, table)
    return 0


def _content(file: str) -> bytes:
    if file != "-":
        advice = "Save the program in a text file, or give - and paste it."
        endings = [".txt", ".anydice"]
        return read_bytes(path_of(file), limits.ANYDICE_BYTES, endings=endings, if_missing=advice, if_large=_SPLIT)
    if sys.stdin and sys.stdin.isatty():
        print("Paste the program. End it with Ctrl-D on a new line (on Windows: Ctrl-Z, then Enter).", file=sys.stderr)
    content = sys.stdin.buffer.read(limits.ANYDICE_BYTES.most + 1) if sys.stdin else b""
    limits.ANYDICE_BYTES.check(len(content), _SPLIT)
    return content


def _decoded(content: bytes) -> str:
    kind = document_kind(content)
    if kind:
        raise InputError(f"this is {kind}. Save the program as plain text.")
    try:
        return content.decode(encoding_of(content, UNICODE))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not Unicode text. Save the file with the encoding UTF-8.") from None
