"""Herz's part of a study: characters, scenes and adventures. A game checks them against each other."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from probkit.base import limits
from probkit.base.errors import InputError, naming, placed, shown, unknown, warn
from probkit.base.readers import flag, fold, keyword, list_of, mapping_of, optional, text, whole
from probkit.base.records import Record, entry, place_of, record, records
from probkit.games.herz.rules.settings import (
    ALL,
    BANDS,
    BASE,
    EMOTIONS,
    LIGHT,
    SEVERITIES,
    Pair,
    Rules,
    read_die,
    read_emotion,
    read_herz,
    read_pair,
)

_KEYS = {  # by action: the keys that a step needs, and those it may have
    None: (
        ("attribute", "emotion"),
        ("spell", "harm_on", "harm_to", "severity", "helper", "strength", "against", "who"),
    ),
    "cope": (("attribute", "emotion", "trait"), ("action", "who")),
    "recover": (("trait",), ("action", "who", "on")),
}


def _trait(value: object) -> str:
    return fold(text(value))


def _names(value: object) -> tuple[str, ...]:
    """One character's name, or a list of them."""
    names = tuple(map(text, value if isinstance(value, list | tuple) else [value]))
    if not names:
        raise InputError('give at least one name, as in ["Brute", "Witch"].')
    for position, name in enumerate(names):
        if fold(name) in map(fold, names[:position]):
            raise InputError(f"{shown(name)} is named twice. Keep one.")
    return names


def _who(value: object) -> str | tuple[str, ...]:
    names = _names(value)
    if ALL in map(fold, names) and len(names) > 1:
        raise InputError('"all" stands alone. In a list of names, the first who is still in acts.')
    return ALL if fold(names[0]) == ALL else names


def _party(value: object) -> tuple[str, ...] | None:
    who = ALL if value is None else _who(value)
    return None if isinstance(who, str) else who


_attributes = mapping_of(_trait, read_die, '{ agility = "d8" }')
_step_emotion = keyword("emotion", *EMOTIONS, BASE)
_need = whole(0, limits.STEPS.most)
_reroll_below = whole(0, 1000)
_avoid = keyword("value", "never", "always", "if-safe", "if-fatal")


class Character(Record):
    """A character, with the dice of ``body`` and ``psyche`` and the ``herz`` to start with.

    Further attributes are ``physical`` or ``mental``, each a dict of dice. Herz that is gained in play never rises
    above ``max_herz``, which is ``herz`` unless you give it.

    >>> from probkit.herz import Character
    >>> Character("Jördis", body="d8", psyche="d6", herz=3, physical={"agility": "d10"}).attributes
    {'body': 8, 'psyche': 6, 'agility': 10}
    """

    name: str = entry(text)
    body: int = entry(read_die)
    psyche: int = entry(read_die)
    herz: int = entry(read_herz, 0)
    physical: tuple[tuple[str, int], ...] = entry(_attributes, ())
    mental: tuple[tuple[str, int], ...] = entry(_attributes, ())
    max_herz: int | None = entry(optional(read_herz), None, like="herz")

    @property
    def attributes(self) -> dict[str, int]:
        return {"body": self.body, "psyche": self.psyche, **dict(self.physical or ()), **dict(self.mental or ())}

    @property
    def most_herz(self) -> int:
        return self.herz if self.max_herz is None else self.max_herz

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        taken = {"body", "psyche", *EMOTIONS}
        for name, _ in (*(self.physical or ()), *(self.mental or ())):
            if name in taken:
                yield f"{shown(name)} is already a trait. Give the further attribute another name."
            taken.add(name)
        if self.herz is not None and self.herz > self.most_herz:
            yield f"herz ({self.herz}) lies above max_herz ({self.max_herz}). Lower the one or raise the other."


class Helper(Record):
    """A helper from the party, who rolls the die of one trait."""

    who: str = entry(text, names="characters")
    trait: str = entry(_trait)


class Opponent(Record):
    """An opponent from the party, who makes a check."""

    who: str = entry(text, names="characters")
    attribute: str = entry(_trait)
    emotion: str = entry(_step_emotion)


def _helper(value: object) -> int | Helper:
    if isinstance(value, Mapping | Helper):
        return record(Helper)(value)
    try:
        return read_die(value)
    except InputError as error:
        raise InputError(f'{error} One of the party helps as {{ who = "Witch", trait = "base" }}.') from None


def _against(value: object) -> Pair | Opponent:
    if isinstance(value, Mapping | Opponent):
        return record(Opponent)(value)
    try:
        return read_pair(value)
    except InputError as error:
        example = '{ who = "Brute", attribute = "body", emotion = "base" }'
        raise InputError(f"{error} One of the party opposes as {example}.") from None


class Step(Record):
    """A check of ``attribute`` and ``emotion``, or an ``action``: "cope" or "recover", which heals a ``trait``.

    A check may be a ``spell``, use a ``strength``, have a ``helper`` ("d6") or be rolled ``against`` a pair ("d8/d6").
    The bands in ``harm_on`` put a condition of some ``severity`` on the trait ``harm_to``. "base" stands for the base
    emotion.

    In an adventure, ``who`` is a name, a list of which the first who is still in acts, or "all". A ``helper`` may be
    ``{"who": ..., "trait": ...}``, an opponent ``{"who": ..., "attribute": ..., "emotion": ...}``, and ``on`` says
    whose condition a recover step removes.

    >>> from probkit.herz import Step
    >>> Step(attribute="body", emotion="base", helper="d6").helper
    6
    """

    attribute: str | None = entry(optional(_trait), None)
    emotion: str | None = entry(optional(_step_emotion), None)
    spell: bool = entry(flag, False)
    harm_on: tuple[str, ...] | None = entry(optional(list_of(keyword("band", *BANDS))), None, usual=BANDS[:2])
    harm_to: str | None = entry(optional(_trait), None, like="attribute")
    severity: str = entry(keyword("severity", *SEVERITIES), LIGHT)
    helper: int | Helper | None = entry(optional(_helper), None)
    strength: bool = entry(flag, False)
    against: Pair | Opponent | None = entry(optional(_against), None)
    action: str | None = entry(optional(keyword("action", "cope", "recover")), None)
    trait: str | None = entry(optional(_trait), None)
    who: str | tuple[str, ...] = entry(_who, ALL, names="characters")
    on: str | None = entry(optional(text), None, names="characters")

    @property
    def harmful_bands(self) -> tuple[str, ...]:
        return BANDS[:2] if self.harm_on is None else self.harm_on

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        if "action" in given and self.action is None:
            return
        needs, may = _KEYS[self.action]
        kind = f"a {self.action} step" if self.action else "a check"
        for key in needs:
            if key not in given:
                yield f"{key} is missing: {kind} needs {' and '.join(needs)}."
        for key in sorted(given - {*needs, *may}):
            yield naming(f"{key} has no meaning in {kind}, which takes: {', '.join(needs + may)}.", key)
        if {"against", "harm_on"} <= given:
            yield "harm_on does not go with against, where the contest's consequence is the harm. Remove it."
        helper = getattr(self.helper, "who", None)
        opponent = getattr(self.against, "who", None)
        if helper and opponent and fold(helper) == fold(opponent):
            yield f"{shown(helper)} is both the helper and the opponent. They must differ."


_steps = records(Step, "step", limits.STEPS)


class Scene(Record):
    """``steps`` in order, under one base ``emotion``. It is won by staying in and having ``need`` successes.

    By habit, the player rerolls a result below ``reroll_below``, and will ``avoid`` a condition "never", "always",
    "if-safe" (with Herz for the highest cost) or "if-fatal" (when it would put the character out).

    >>> from probkit.herz import Scene, Step
    >>> leap = Step(attribute="body", emotion="base")
    >>> len(Scene("Roofs", emotion="red", steps=[leap, leap], need=1).steps)
    2
    """

    name: str = entry(text)
    emotion: str = entry(read_emotion)
    steps: tuple[Step, ...] = entry(_steps, placed=True)
    need: int = entry(_need, 0)
    reroll_below: int = entry(_reroll_below, 0, lever=False)
    avoid: str = entry(_avoid, "never")

    def base_of(self, name: str) -> str:
        return self.emotion

    def _home_of(self, key: str) -> str | None:
        return "[[herz.adventures.scenes]]" if key in ("rest", "regain") else None


def checks_in(scene: Scene) -> int:
    """The most successes that a scene can give."""
    return sum(step.action is None for step in scene.steps)


def _base_emotions(value: object) -> str | tuple[tuple[str, str], ...]:
    if isinstance(value, str):
        return read_emotion(value)
    return mapping_of(text, read_emotion, '{ Brute = "red", Witch = "blue" }')(value)


class AdventureScene(Record):
    """A scene for a party. It takes what a ``Scene`` takes, and its habits default to the adventure's.

    ``emotion`` is everyone's base emotion, or a dict with each character's. After the scene comes a ``rest`` ("none",
    "short" or "long"), and each character may ``regain`` some Herz.

    >>> from probkit.herz import AdventureScene, Step
    >>> swim = Step(attribute="body", emotion="base")
    >>> AdventureScene("Ford", emotion={"Brute": "red", "Witch": "blue"}, steps=[swim], rest="short").base_of("Witch")
    'blue'
    """

    name: str = entry(text)
    emotion: str | tuple[tuple[str, str], ...] = entry(_base_emotions, keyed_by="characters")
    steps: tuple[Step, ...] = entry(_steps, placed=True)
    need: int = entry(_need, 0)
    reroll_below: int | None = entry(optional(_reroll_below), None, like="reroll_below", lever=False)
    avoid: str | None = entry(optional(_avoid), None, like="avoid")
    rest: str = entry(keyword("rest", "none", "short", "long"), "none")
    regain: int = entry(read_herz, 0)

    def base_of(self, name: str) -> str:
        if isinstance(self.emotion, str):
            return self.emotion
        return next(emotion for who, emotion in self.emotion if fold(who) == fold(name))

    def _home_of(self, key: str) -> str | None:
        return "[[herz.adventures]]" if key in ("party", "simulate") else None


def _adventure_scenes(value: object) -> tuple[AdventureScene, ...]:
    """A single scene may join an adventure. The habits that it leaves at their defaults are then the adventure's."""

    def keys(scene: Scene) -> dict[str, object]:
        fields = Scene.__dataclass_fields__
        return {name: given for name, given in vars(scene).items() if given != fields[name].default}

    items = value if isinstance(value, list | tuple) else [value]
    scenes = [keys(item) if isinstance(item, Scene) else item for item in items]
    return records(AdventureScene, "scene", limits.STEPS)(scenes)


class Adventure(Record):
    """``scenes`` that a ``party`` (by name; default: every character) plays one after another.

    ``reroll_below`` and ``avoid`` are the habits for scenes that give none. With ``simulate``, every tool rolls that
    many evenings from a fixed seed in place of an exact answer.

    >>> from probkit.herz import Adventure
    >>> ford = {"name": "Ford", "emotion": "red", "need": 2, "steps": [{"attribute": "body", "emotion": "base"}]}
    >>> Adventure("The journey", scenes=[ford], party=["Brute", "Witch"], avoid="if-fatal").party
    ('Brute', 'Witch')
    """

    name: str = entry(text)
    scenes: tuple[AdventureScene, ...] = entry(_adventure_scenes, placed=True)
    party: tuple[str, ...] | None = entry(_party, None, usual=ALL, names="characters")
    reroll_below: int = entry(_reroll_below, 0, lever=False)
    avoid: str = entry(_avoid, "never")
    simulate: int | None = entry(optional(whole(1, limits.TRIALS.most)), None, lever=False)

    @property
    def scenes_with_habits(self) -> list[AdventureScene]:
        """The scenes, with the adventure's habits where they give none."""
        return [
            scene.replace(
                reroll_below=self.reroll_below if scene.reroll_below is None else scene.reroll_below,
                avoid=scene.avoid or self.avoid,
            )
            for scene in self.scenes
        ]

    def _home_of(self, key: str) -> str | None:
        return "[[herz.adventures.scenes]]" if key in AdventureScene.__dataclass_fields__ else None


class Game(Record):
    """Herz's part of a study: its ``rules``, and lists of ``characters``, ``scenes`` and ``adventures``.

    >>> from probkit.herz import Character, Game
    >>> Game(rules={"close_gap": 2}, characters=[Character("Emil", body="d6", psyche="d10")]).rules.close_gap
    2
    """

    rules: Rules = entry(record(Rules), {})
    characters: tuple[Character, ...] = entry(records(Character, "character"), (), placed=True)
    scenes: tuple[Scene, ...] = entry(records(Scene, "scene"), (), placed=True)
    adventures: tuple[Adventure, ...] = entry(records(Adventure, "adventure"), (), placed=True)

    def _conflicts(self, given: set[str]) -> Iterator[str]:
        return _problems(self)

    def _home_of(self, key: str) -> str | None:
        return "[herz.rules]" if key in Rules.__dataclass_fields__ else None

    def _warn(self) -> None:
        self.rules._warn()
        for scene in self.scenes:
            checks = checks_in(scene)
            if scene.need > checks:
                place = place_of("scene", scene)
                warn(place + f" needs {scene.need} successes from {checks} checks, so no one can win.")
        for adventure in self.adventures:
            _warn_of_idle_steps(adventure, self.characters)


# Whether the characters can play the scenes and adventures: every name is known, and every trait is there.
# The records may be only partly read. A value that could not be read is None, and is passed over here.

_FOR_A_PARTY = "is for a party. Put the scene under [[herz.adventures.scenes]], or leave this out."


class _Use(NamedTuple):
    """A trait that a step names under some key, and the characters who may need it."""

    key: str
    trait: str | None
    by: Sequence[Character]
    emotions_too: bool = True
    by_all: bool = True  # otherwise it is enough that one of them has it


_WHOLE_PARTY = "Name the whole party, give one emotion for everyone, or say with party = [...] who plays."


def party_of(adventure: Adventure, characters: Sequence[Character]) -> list[Character]:
    return list(characters) if adventure.party is None else _named(adventure.party, characters)


def _named(names: Sequence[str | None], among: Sequence[Character]) -> list[Character]:
    known = {fold(one.name): one for one in among}
    return [known[fold(name)] for name in names if name and fold(name) in known]


def _problems(game: Game) -> Iterator[str]:
    characters = game.characters or ()
    for number, scene in enumerate(game.scenes or (), 1):
        for problem in _in_a_single_scene(scene, characters):
            yield placed(place_of("scene", scene, number), problem)
    if not game.adventures or not all(one.name for one in characters):
        return
    for one in _named([ALL], characters):
        yield placed(place_of("character", one), 'in an adventure, "all" means the whole party. Choose another name.')
    for number, adventure in enumerate(game.adventures, 1):
        for problem in _in_an_adventure(adventure, characters):
            yield placed(place_of("adventure", adventure, number), problem)


def _in_a_single_scene(scene: Scene, characters: Sequence[Character]) -> Iterator[str]:
    for position, step in enumerate(scene.steps or (), 1):
        for key in dict.fromkeys(key for key, _ in _names_in(step)):
            yield placed(place_of("step", step, position), key, f"a name {_FOR_A_PARTY}")
        uses = [
            _Use("attribute", step.attribute, characters, emotions_too=False),
            _Use("harm_to", step.harm_to, characters),
            _Use("trait", step.trait, characters),
        ]
        yield from (placed(place_of("step", step, position), problem) for problem in _missing_traits(uses, characters))


def _in_an_adventure(adventure: Adventure, characters: Sequence[Character]) -> Iterator[str]:
    if not characters:
        yield "the study has no character to play it. Add the party under [[herz.characters]]."
        return
    strangers = [name for name in adventure.party or () if not _named([name], characters)]
    if strangers:
        yield from (placed("party", unknown("character", name, [one.name for one in characters])) for name in strangers)
        return
    party = party_of(adventure, characters)
    for number, scene in enumerate(adventure.scenes or (), 1):
        place = place_of("scene", scene, number)
        yield from (placed(place, "emotion", problem) for problem in _in_base_emotions(scene, party, characters))
        for position, step in enumerate(scene.steps or (), 1):
            outside = [(key, name) for key, name in _names_in(step) if not _named([name], party)]
            absent = [placed(key, _absence(name, party, characters)) for key, name in outside]
            for problem in (*absent, *_missing_traits(_uses(step, party), characters)):
                yield placed(place, place_of("step", step, position), problem)


def _absence(name: str, party: Sequence[Character], characters: Sequence[Character]) -> str:
    """Why a name does not stand for one of the party."""
    if _named([name], characters):
        return f"{shown(name)} is not in the party. Add the name under party, or choose another."
    return unknown("character", name, [one.name for one in party])


def _in_base_emotions(
    scene: AdventureScene, party: Sequence[Character], characters: Sequence[Character]
) -> Iterator[str]:
    """A table of base emotions names the whole party. It may also name characters who stay at home."""
    if not isinstance(scene.emotion, tuple):
        return
    names = [name for name, _ in scene.emotion]
    for name in names:
        if not _named([name], characters):
            yield unknown("character", name, [one.name for one in party])
    for one in party:
        if fold(one.name) not in map(fold, names):
            yield f"{shown(one.name)} has no base emotion. {_WHOLE_PARTY}"


def _names_in(step: Step) -> list[tuple[str, str]]:
    """The characters that a step names, each with its key."""
    actors = [("who", name) for name in step.who] if isinstance(step.who, tuple) else []
    others = [("helper", getattr(step.helper, "who", None)), ("against", getattr(step.against, "who", None))]
    return [(key, name) for key, name in (*actors, *others, ("on", step.on)) if name]


def _actors(step: Step, party: Sequence[Character]) -> list[Character]:
    """Those who may take a step. Its opponent never does."""
    candidates = party if step.who == ALL else _named(step.who or (), party)
    opponents = _named([getattr(step.against, "who", None)], party)
    return [one for one in candidates if one not in opponents]


def _uses(step: Step, party: Sequence[Character]) -> list[_Use]:
    actors = _actors(step, party)
    helpers, opponents = (_named([getattr(other, "who", None)], party) for other in (step.helper, step.against))
    opposed_with = getattr(step.against, "attribute", None) if opponents else None
    return [
        _Use("attribute", step.attribute, actors, emotions_too=False),
        _Use("harm_to", step.harm_to, actors),
        _Use("trait", step.trait, _named([step.on], party) if step.on else actors, by_all=False),
        _Use(placed("helper", "trait"), getattr(step.helper, "trait", None), helpers),
        _Use(placed("against", "attribute"), opposed_with, opponents, emotions_too=False),
    ]


def _missing_traits(uses: Sequence[_Use], characters: Sequence[Character]) -> Iterator[str]:
    for use in uses:
        emotions = (*EMOTIONS, BASE) if use.emotions_too else ()
        if use.trait is None or use.trait in ("body", "psyche", *emotions):
            continue
        if not characters or any(one.physical is None or one.mental is None for one in characters):
            return  # there is no telling which attributes exist
        known = dict.fromkeys(name for one in characters for name in one.attributes)
        lacking = [one for one in use.by if use.trait not in one.attributes]
        if use.trait not in known:
            yield placed(use.key, unknown("trait" if emotions else "attribute", use.trait, [*known, *emotions]))
        elif use.by_all or len(lacking) == len(use.by):
            for one in lacking:
                yield placed(use.key, f"{shown(one.name)} has no {use.trait}. Add it under physical or mental.")


def _warn_of_idle_steps(adventure: Adventure, characters: Sequence[Character]) -> None:
    """Warn of a scene that cannot be won, and of a step or a helper that never comes into play."""
    party = party_of(adventure, characters)
    for scene in adventure.scenes:
        place = placed(place_of("adventure", adventure), place_of("scene", scene))
        checks = 0
        for position, step in enumerate(scene.steps, 1):
            actors = _actors(step, party)
            this_step = placed(place, place_of("step", step, position))
            if not actors:
                warn(this_step + " is always skipped, since nobody opposes themselves.")
            elif actors == _named([getattr(step.helper, "who", None)], party):
                warn(this_step + " gets no help, since nobody helps themselves.")
            if not step.action:
                checks += len(actors if step.who == ALL else actors[:1])
        if scene.need > checks:
            warn(place + f" needs {scene.need} successes from {checks} checks, so the party cannot win.")
