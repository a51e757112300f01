"""What surrounds dice that are pasted from another tool: a chat command, inline brackets, labels.

Each is replaced by text of the same length, so that an error still points at the column that was typed.
"""

import re

_CHAT_COMMAND = re.compile(
    r"^(\s*(?:\[\[)?\s*)(/(?:(?:gm|b|blind|self|public)?roll|(?:g|gm|b|s|p)?r))(?![a-ce-vx-z])", re.I
)
_FLAVOUR = re.compile(r"#[^\]\n]*")
_OUTPUT = re.compile(r"^\s*output\s+(?![\s=])", re.I)
_NAMED = re.compile(r'named\s*"[^"]*"\s*$', re.I)
# A label ends a term. Square brackets anywhere else hold an AnyDice function, and must not be passed over.
_LABEL = re.compile(
    r"(?P<after>[^\s\[(,{*+<>=dw-])\s*(?P<label>\[[^\[\]]*\])(?=\s*(?P<next>[-+*×·−,)}\]<>=≥≤]|$))", re.I
)
_WORD = re.compile(r"[^\W\d_dw]", re.I)  # a letter that is not a die's


def is_anydice(typed: str) -> bool:
    return _OUTPUT.match(typed) is not None


def unwrapped(typed: str) -> str:
    """The dice alone, each letter in the column where it was typed."""
    text = typed
    if is_anydice(text):
        text = _NAMED.sub(_blank, _OUTPUT.sub(_blank, text))
    if command := _CHAT_COMMAND.match(text):
        text = command[1] + " " * len(command[2]) + _FLAVOUR.sub(_blank, text[command.end() :])
    if "[" not in text:
        return text
    text = _LABEL.sub(_without_label, text)
    if whole := re.fullmatch(r"(\s*)\[\[([^\[\]]*)\]\](\s*)", text):
        return f"{whole[1]}  {whole[2]}  {whole[3]}"
    if text.count("[") == 2 * text.count("[[") and text.count("]") == 2 * text.count("]]"):
        return text.replace("[[", "( ").replace("]]", " )")
    return text


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _without_label(found: re.Match[str]) -> str:
    compared = found["next"] in tuple("<>=≥≤")
    would_become_a_condition = compared and not re.match(r"[\d)}]", found["after"])  # as in d6![fire]>=5
    if would_become_a_condition or not _WORD.search(found["label"]):
        return found[0]
    return found["after"].ljust(len(found[0]))
