"""Qin's part of a study: characters and chains."""

from collections.abc import Iterator, Sequence

from probkit.base import limits
from probkit.base.errors import InputError, hint, message_of, placed, shown, warn
from probkit.base.readers import fold, keyword, mapping_of, optional, text
from probkit.base.records import Record, entry, place_of, record, records
from probkit.games.qin.rules import Rules, read_number, read_threshold, threshold

COMPLETED = "completed"
ASPECTS = ("water", "metal", "fire", "wood", "earth")
_aspect = keyword("aspect", *ASPECTS)


class Step(Record):
    """A test of ``aspect`` and ``skill`` against ``st``, or an ``outcome`` that needs no roll.

    ``st`` is a number, or a name from the ladder. ``outcome`` is "certain" or "impossible". ``on_failure`` names the
    chain's ending if this step fails.

    >>> from probkit.qin import Step
    >>> Step(aspect="Water", skill="climbing", st=9, on_failure="injured").aspect
    'water'
    """

    aspect: str | None = entry(optional(_aspect), None)
    skill: str | None = entry(optional(text), None)
    st: int | str | None = entry(optional(read_threshold), None)
    outcome: str | None = entry(optional(keyword("outcome", "certain", "impossible")), None)
    on_failure: str = entry(text, "failed")

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        if "outcome" in given:
            for key in sorted(given & {"aspect", "skill", "st"}):
                yield f"a step with an outcome is not rolled, so it takes no {key}. Remove one of the two."
        else:
            for key in sorted({"aspect", "st"} - given):
                yield f'{key} is missing: a step needs aspect and st, or outcome = "certain" or "impossible".'
        if fold(self.on_failure) == COMPLETED:
            yield placed("on_failure", f"{COMPLETED!r} is the ending for passing every step. Choose another name.")


class Character(Record):
    """A character, with levels of ``aspects`` (water, metal, fire, wood, earth) and of ``skills``, each as a dict.

    >>> from probkit.qin import Character, Step
    >>> wen = Character("Wen", aspects={"water": 2}, skills={"climbing": 1})
    >>> wen.bonus(Step(aspect="water", skill="climbing", st=9))
    3
    """

    name: str = entry(text)
    aspects: tuple[tuple[str, int], ...] = entry(mapping_of(_aspect, read_number, "{ water = 3 }"))
    skills: tuple[tuple[str, int], ...] = entry(mapping_of(text, read_number, "{ climbing = 2 }"), ())

    def bonus(self, step: Step) -> int:
        """Aspect + Skill for a step. A skill that the character lacks counts 0."""
        skill = sum(level for name, level in self.skills if step.skill and fold(name) == fold(step.skill))
        return dict(self.aspects)[str(step.aspect)] + skill


class Chain(Record):
    """``steps`` in order, each a Step or a dict. The first failure ends the chain with that step's ``on_failure``.

    >>> from probkit.qin import Chain
    >>> Chain("The wall", steps=[{"aspect": "water", "st": "Easy", "on_failure": "fell"}]).endings
    ['completed', 'fell']
    """

    name: str = entry(text)
    steps: tuple[Step, ...] = entry(records(Step, "step", limits.STEPS), placed=True)

    @property
    def endings(self) -> list[str]:
        return [COMPLETED, *dict.fromkeys(step.on_failure for step in self.steps if step.outcome != "certain")]


class Game(Record):
    """Qin's part of a study: its ``rules``, and lists of ``characters`` and ``chains``. A dict may stand for any.

    >>> from probkit.qin import Game
    >>> Game(rules={"tie": "fails"}, characters=[{"name": "Wen", "aspects": {"water": 2}}]).rules.tie
    'fails'
    """

    rules: Rules = entry(record(Rules), {})
    characters: tuple[Character, ...] = entry(records(Character, "character"), (), placed=True)
    chains: tuple[Chain, ...] = entry(records(Chain, "chain"), (), placed=True)

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        for place, step in _steps(self.chains):
            if step.st is not None and self.rules and self.rules.ladder:
                try:
                    threshold(step.st, self.rules)
                except InputError as error:
                    yield placed(place, "st", message_of(error))
            for character in self.characters or ():
                if step.aspect and character.aspects is not None and step.aspect not in dict(character.aspects):
                    advice = "Add it to that character's aspects."
                    yield placed(place, f"{shown(character.name)} has no {step.aspect}. {advice}")

    def _home_of(self, key: str) -> str | None:
        return "[qin.rules]" if key in Rules.__dataclass_fields__ else None

    def _warn(self) -> None:
        warn_of_skills(self.chains, self.characters)


def _steps(chains: Sequence[Chain]) -> Iterator[tuple[str, Step]]:
    for number, chain in enumerate(chains or (), 1):
        for position, step in enumerate(chain.steps or (), 1):
            yield placed(place_of("chain", chain, number), place_of("step", step, position)), step


def warn_of_skills(chains: Sequence[Chain], characters: Sequence[Character]) -> None:
    known = {fold(name): name for character in characters for name, _ in character.skills}
    for place, step in _steps(chains) if characters else ():
        if step.skill and fold(step.skill) not in known:
            near = hint(step.skill, known.values())
            warn(placed(place, f"no character has the skill {shown(step.skill)}, so it counts 0. {near}".strip()))
