"""What there is to start from: whole studies, and the least that makes a game, a roll or a process."""

from probkit.app.model.draft import Draft
from probkit.app.model.reading import Games
from probkit.games.written.records import WrittenChoice, WrittenGame, WrittenProcess, WrittenRoll
from probkit.language import Words
from probkit.study.editing import Value, set_value
from probkit.study.starter import starter_text, starters

_ROLL: Value = {
    "inputs": {"bonus": "0..4"},
    "formula": "result = 2d6 + bonus",
    "outcomes": {"failure": "otherwise", "success": "result >= 8"},
}
EXAMPLES: dict[type, Value] = {
    WrittenGame: {"rolls": {"check": _ROLL}},
    WrittenRoll: _ROLL,
    WrittenProcess: {"start": {"health": 10}, "rounds": 3, "step": "health = health - d6", "goal": "health > 0"},
    WrittenChoice: {"when": "true"},
}


def first_draft(file: str | None, games: Games) -> Draft:
    """The study of that name. Without one, the built-in study, or an empty one for the games declared in Python."""
    start = "format = 1\n" if games else starter_text()
    return Draft(start, games) if file is None else Draft.open(file, start, games)


def beginnings(words: Words) -> dict[str, str]:
    """The text of each study to start from, by the line that says what it is."""
    named = {line: starter_text(name) for name, line in starters().items()}
    blank = set_value("format = 1\n", ("games", "mine"), EXAMPLES[WrittenGame])
    return {words("app.start_built_in"): starter_text(), **named, words("app.start_blank"): blank}
