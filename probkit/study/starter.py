"""The built-in study: the starter of each built-in game, under one heading."""

from importlib import resources

from probkit.base import plugins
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


def starter_text() -> str:
    folders = [resources.files(plugins.package_of(name)) for name in sorted(plugins.built_in_names())]
    parts = [folder.joinpath("starter.toml").read_text(encoding="utf-8") for folder in folders]
    return "\n".join([_HEAD.format(title=starter_title(Words())), *parts])
