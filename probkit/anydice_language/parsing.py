"""From a program's text to its tree, or to an error that says where, and what is expected."""

import functools
import re
from importlib import resources
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from probkit.base import limits
from probkit.base.errors import InputError, shown

Syntax = Tree[Token]
_READ_TWICE = 20_000  # characters at most, so that the error in a long program comes soon

# What may come next, by one token that stands for its kind.
_EXPECTED = {
    "OUTPUT": "a statement such as output 3d6",
    "NUMBER": "a value such as 3, d6 or {1, 2}",
    "TIMES": "an operator",
    "WORD": "a word in small letters",
    "VARIABLE": "a variable in capitals",
    "TEXT": "text in double quotes",
    "NAMED": "'named'",
    "OVER": "'over'",
    "TO": "'to'",
    "COLON": "':'",
    "DOT": "'..'",
    "COMMA": "','",
    "LBRACE": "'{'",
    "RBRACE": "'}'",
    "RPAR": "')'",
    "RSQB": "']'",
}
_INCLUDES = {"OUTPUT": {"VARIABLE"}, "NUMBER": {"VARIABLE", "LBRACE"}, "WORD": {"OUTPUT", "NAMED", "OVER", "TO"}}
_ADVICE = {  # by the text at the fault
    r"\\": "A comment needs a backslash at each end.",
    r'["“”„][^"]*$': "Text needs a double quote at each end.",
    r"[‘’']": 'Write double quotes: "name".',
    r"—": "Write the minus sign as -.",
    r"//|/\*|(?<=/)[/*]": "A comment stands between backslashes: \\ like this \\.",
    r"`": "Leave out the backticks around the program.",
    r"(?<=&)(gt|lt|amp|quot);": 'The web page has garbled a sign: &gt; is >, &lt; is <, &amp; is & and &quot; is ".',
    r"(?<=D)\d": "Dice have a small d, as in 3d6.",
    r"(?<=[A-CE-Z_])\d": "The name of a variable has no digits.",
    r"(?<=[A-Z])[a-z]+ *[\w:(\[]": "A keyword such as output is in small letters, and a variable all in capitals.",
    r"(?<=\d)k[hl]?\d": "Dice are kept as in [highest 3 of 4d6]. `probkit dice` reads 4d6kh3.",
    r"\.\d": "AnyDice has whole numbers only.",
    r"legacy\b": "probkit does not read AnyDice's legacy notation. Write the roll as in output 3d6.",
    r"https?\b": "probkit opens no link. Paste the program itself.",
}


@functools.cache
def _parser() -> Lark:
    grammar = resources.files(__package__).joinpath("grammar.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", lexer_callbacks={"SIGN": _plain_sign})


def _plain_sign(sign: Token) -> Token:
    return sign if sign == "+" else sign.update(value="-")


def parsed(text: str) -> Syntax:
    limits.ANYDICE_CHARACTERS.check(len(text), "Split it into several programs.")
    try:
        return _parser().parse(text)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        if isinstance(error, UnexpectedCharacters):
            position = error.pos_in_stream or 0
            found = f"cannot read {shown(error.char)} here"
        elif error.token.type == "$END":
            position = len(text.rstrip())
            found = "the program ends too early"
        else:
            position = error.token.start_pos or 0
            found = f"cannot read {shown(str(error.token))} here"
        advice = "".join(f" {advice}" for start, advice in _ADVICE.items() if re.compile(start).match(text, position))
        expected = _tokens_that_fit(error, text[:position])
        if expected == {"COLON"} and not advice:
            advice = " A keyword such as output is in small letters, and a variable is set as in X: 3."
        problem = InputError(f"{found}. Expected {_in_words(expected)}.{advice}")
        raise problem.at(place_in(text, position)) from None


def _tokens_that_fit(error: UnexpectedInput, start: str) -> set[str]:
    """What could follow the text before a fault. The parser that met it may list less, having closed an operation."""
    reader: Any = error.interactive_parser
    if len(start) <= _READ_TWICE:
        reader = _parser().parse_interactive(start)
        reader.exhaust_lexer()
    return set(reader.accepts())


def _in_words(tokens: set[str]) -> str:
    for token in ("WORD", "OUTPUT", "NUMBER"):
        if token in tokens:
            tokens -= _INCLUDES[token]
    *others, last = [words for token, words in _EXPECTED.items() if token in tokens]
    return f"{', '.join(others)}, or {last}" if others else last


def place_in(text: str, position: int) -> str:
    line = text.count("\n", 0, position) + 1
    column = position - text.rfind("\n", 0, position)
    return f"line {line}, column {column}"
