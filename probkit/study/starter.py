"""Studies to start from. The built-in one is the starter of each built-in game, under one heading."""

from pathlib import Path

from probkit.base.readers import keyword
from probkit.base.registry import registered
from probkit.language import Words
from probkit.study.games import built_in

_HEAD = """\
# A probkit study: house rules, characters, what they attempt, and what "balanced" means to you.
# Every section is optional. Change what you like, then try:
#   probkit findings study.toml     probkit targets study.toml     probkit report study.toml
# `probkit rules` lists the rulings and house rules. Remove a # below to set one.
format = 1
title = "{title}"
"""


def starter_title(words: Words) -> str:
    return words.join(game.title_in(words) for game in built_in())


def _files() -> dict[str, Path]:
    """The named starters: each file in the starters folder of a game, or of the written games."""
    folders = [registered().written_folder, *(game.folder for game in registered().games)]
    return {file.stem: file for folder in folders for file in sorted(Path(folder).glob("starters/*.toml"))}


def starters() -> dict[str, str]:
    """Each named starter, with its first line, which says what it is."""
    return {name: file.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for name, file in _files().items()}


def starter_text(name: str | None = None) -> str:
    if name is not None:
        files = _files()
        return files[keyword("starter", *files)(name)].read_text(encoding="utf-8")
    folders = sorted(Path(game.folder) for game in registered().games)
    parts = [(folder / "starter.toml").read_text(encoding="utf-8") for folder in folders]
    return "\n".join([_HEAD.format(title=starter_title(Words())), *parts])
