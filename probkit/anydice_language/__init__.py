"""An interpreter of AnyDice's language, on the engine's dice. ``program.run_program`` is the way in."""

import re

_COMMENT = re.compile(r"\\[^\\]*\\")
_STATEMENT = re.compile(r'(?<![\w"])(output\s*[-+!\w(\[{#]|function\s*:|loop\s*[A-Z_]+\s*over|set\s*")')


def looks_like_a_program(text: str) -> bool:
    """For a text that is no formula. Some are both, such as ``output 3d6``."""
    return _STATEMENT.search(_COMMENT.sub(" ", text)) is not None
