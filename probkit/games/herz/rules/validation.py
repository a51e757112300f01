"""Whether a study's characters can play its scenes and adventures: every name is known, and every trait is there.

The records may be only partly read. A value that could not be read is None, and is passed over here.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from probkit.base.errors import shown, unknown, warn
from probkit.base.readers import fold
from probkit.base.records import place_of
from probkit.games.herz.rules.settings import ALL, BASE, EMOTIONS

if TYPE_CHECKING:
    from probkit.games.herz.rules.records import Adventure, AdventureScene, Character, Game, Scene, Step

_FOR_A_PARTY = "is for a party. Put the scene under [[herz.adventures.scenes]], or leave this out."


class _Use(NamedTuple):
    """A trait that a step names under some key, and the characters who may need it."""

    key: str
    trait: str | None
    by: Sequence["Character"]
    emotions_too: bool = True
    by_all: bool = True  # otherwise it is enough that one of them has it


_WHOLE_PARTY = "Name the whole party, give one emotion for everyone, or say with party = [...] who plays."


def party_of(adventure: "Adventure", characters: Sequence["Character"]) -> list["Character"]:
    return list(characters) if adventure.party is None else _named(adventure.party, characters)


def _named(names: Sequence[str | None], among: Sequence["Character"]) -> list["Character"]:
    known = {fold(one.name): one for one in among}
    return [known[fold(name)] for name in names if name and fold(name) in known]


def problems(game: "Game") -> Iterator[str]:
    characters = game.characters or ()
    for number, scene in enumerate(game.scenes or (), 1):
        for problem in _in_a_single_scene(scene, characters):
            yield f"{place_of('scene', scene, number)}: {problem}"
    if not game.adventures or not all(one.name for one in characters):
        return
    for one in _named([ALL], characters):
        yield f'character {shown(one.name)}: in an adventure, "all" means the whole party. Choose another name.'
    for number, adventure in enumerate(game.adventures, 1):
        for problem in _in_an_adventure(adventure, characters):
            yield f"{place_of('adventure', adventure, number)}: {problem}"


def _in_a_single_scene(scene: "Scene", characters: Sequence["Character"]) -> Iterator[str]:
    for position, step in enumerate(scene.steps or (), 1):
        for key in dict.fromkeys(key for key, _ in _names_in(step)):
            yield f"step {position}: {key}: a name {_FOR_A_PARTY}"
        uses = [
            _Use("attribute", step.attribute, characters, emotions_too=False),
            _Use("harm_to", step.harm_to, characters),
            _Use("trait", step.trait, characters),
        ]
        yield from (f"step {position}: {problem}" for problem in _missing_traits(uses, characters))


def _in_an_adventure(adventure: "Adventure", characters: Sequence["Character"]) -> Iterator[str]:
    if not characters:
        yield "the study has no character to play it. Add the party under [[herz.characters]]."
        return
    if strangers := [name for name in adventure.party or () if not _named([name], characters)]:
        yield from (f"party: {unknown('character', name, [one.name for one in characters])}" for name in strangers)
        return
    party = party_of(adventure, characters)
    for number, scene in enumerate(adventure.scenes or (), 1):
        place = place_of("scene", scene, number)
        yield from (f"{place}: emotion: {problem}" for problem in _in_base_emotions(scene, party, characters))
        for position, step in enumerate(scene.steps or (), 1):
            absent = [f"{key}: {why}" for key, name in _names_in(step) if (why := _absence(name, party, characters))]
            for problem in (*absent, *_missing_traits(_uses(step, party), characters)):
                yield f"{place}: step {position}: {problem}"


def _absence(name: str, party: Sequence["Character"], characters: Sequence["Character"]) -> str | None:
    """Why a name does not stand for one of the party."""
    if _named([name], party):
        return None
    if _named([name], characters):
        return f"{shown(name)} is not in the party. Add the name under party, or choose another."
    return unknown("character", name, [one.name for one in party])


def _in_base_emotions(
    scene: "AdventureScene", party: Sequence["Character"], characters: Sequence["Character"]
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


def _names_in(step: "Step") -> list[tuple[str, str]]:
    """The characters that a step names, each with its key."""
    actors = [("who", name) for name in step.who] if isinstance(step.who, tuple) else []
    others = [("helper", getattr(step.helper, "who", None)), ("against", getattr(step.against, "who", None))]
    return [(key, name) for key, name in (*actors, *others, ("on", step.on)) if name]


def _actors(step: "Step", party: Sequence["Character"]) -> list["Character"]:
    """Those who may take a step. Its opponent never does."""
    candidates = party if step.who == ALL else _named(step.who or (), party)
    opponents = _named([getattr(step.against, "who", None)], party)
    return [one for one in candidates if one not in opponents]


def _uses(step: "Step", party: Sequence["Character"]) -> list[_Use]:
    actors = _actors(step, party)
    helpers, opponents = (_named([getattr(other, "who", None)], party) for other in (step.helper, step.against))
    opposed_with = getattr(step.against, "attribute", None) if opponents else None
    return [
        _Use("attribute", step.attribute, actors, emotions_too=False),
        _Use("harm_to", step.harm_to, actors),
        _Use("trait", step.trait, _named([step.on], party) if step.on else actors, by_all=False),
        _Use("helper: trait", getattr(step.helper, "trait", None), helpers),
        _Use("against: attribute", opposed_with, opponents, emotions_too=False),
    ]


def _missing_traits(uses: Sequence[_Use], characters: Sequence["Character"]) -> Iterator[str]:
    for use in uses:
        emotions = (*EMOTIONS, BASE) if use.emotions_too else ()
        if use.trait is None or use.trait in ("body", "psyche", *emotions):
            continue
        if not characters or any(one.physical is None or one.mental is None for one in characters):
            return  # there is no telling which attributes exist
        known = dict.fromkeys(name for one in characters for name in one.attributes)
        lacking = [one for one in use.by if use.trait not in one.attributes]
        if use.trait not in known:
            yield f"{use.key}: {unknown('trait' if emotions else 'attribute', use.trait, [*known, *emotions])}"
        elif use.by_all or len(lacking) == len(use.by):
            for one in lacking:
                yield f"{use.key}: {shown(one.name)} has no {use.trait}. Add it under physical or mental."


def warn_of_slips(adventure: "Adventure", characters: Sequence["Character"]) -> None:
    """Warn of a scene that cannot be won, and of a step or a helper that never comes into play."""
    party = party_of(adventure, characters)
    for scene in adventure.scenes:
        place, checks = f"adventure {shown(adventure.name)}: scene {shown(scene.name)}", 0
        for position, step in enumerate(scene.steps, 1):
            actors = _actors(step, party)
            if not actors:
                warn(f"{place}: step {position} is always skipped, since nobody opposes themselves.")
            elif actors == _named([getattr(step.helper, "who", None)], party):
                warn(f"{place}: step {position} gets no help, since nobody helps themselves.")
            if not step.action:
                checks += len(actors if step.who == ALL else actors[:1])
        if scene.need > checks:
            warn(f"{place} needs {scene.need} successes from {checks} checks, so the party cannot win.")
