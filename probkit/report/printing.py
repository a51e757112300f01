"""What the HTML and the PDF writer both do to a block before a template sees it."""

from collections.abc import Mapping
from typing import Any

from probkit.base.text import printable
from probkit.report.document import Block, as_data


def printable_data(block: Block) -> dict[str, Any]:
    """A block as plain data, with no control character in any of its texts."""
    return {name: _cleaned(value) for name, value in as_data(block).items()}


def _cleaned(value: Any) -> Any:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, Mapping):
        return {_cleaned(key): _cleaned(entry) for key, entry in value.items()}
    return [_cleaned(entry) for entry in value] if isinstance(value, list | tuple) else value
