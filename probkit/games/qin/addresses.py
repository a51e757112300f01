"""Giving a character by name an Aspect or a skill that the character lacks."""

from probkit.base.readers import fold
from probkit.games.qin.records import ASPECTS, Game
from probkit.study.addresses import Path


def spelt_out(section: Game, path: Path, value: object, entry: str) -> object:
    """Only a skill that the study names somewhere can be added, so that a slip of the pen is refused."""
    if path[-1] not in ("aspects", "skills") or not isinstance(value, tuple):
        return value
    skills = [name for who in section.characters for name, _ in who.skills]
    skills += [step.skill for chain in section.chains for step in chain.steps if step.skill]
    known = {fold(name): name for name in (ASPECTS if path[-1] == "aspects" else skills)}
    lacks = fold(entry) in known and all(fold(name) != fold(entry) for name, _ in value)
    return (*value, (known[fold(entry)], 0)) if lacks else value
