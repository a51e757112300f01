"""Findings for a terminal: each with its headline, its figures, its cure and its id."""

import shlex
from collections.abc import Iterator, Sequence

from probkit.language import Words
from probkit.report.screen import wrapped
from probkit.study.tables import Row

_INDENT = "   "


def finding_blocks(rows: Sequence[Row], words: Words, width: int) -> Iterator[list[str]]:
    """The lines of each finding, and then those of a hint on what to do with cures and ids."""
    any_cure = any(row["cure"] for row in rows)
    for place, row in enumerate(rows, 1):
        cure = [f"{words('remedy.title')}: {row['remedy']}"] if row["cure"] else []
        to_type = [f"--rule {shlex.quote(row['cure'])}"] if row["cure"] else []
        texts = [row["detail"], *cure, *to_type, f"id: {row['id']}"]
        below = [_INDENT + line for text in texts for line in wrapped(text, width - len(_INDENT))]
        yield [*wrapped(f"{place}. {row['headline']}", width, _INDENT), *below]
    if any_cure:
        yield wrapped(words("remedy.how"), width)
