"""What the controls of an encounter need beyond its record: the keys that it takes from another, and its members."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from probkit.app.model.reading import Path
from probkit.base.data import DEFAULT
from probkit.base.readers import fold
from probkit.study.editing import Value
from probkit.study.model import Study
from probkit.study.splices import OnOneLine
from probkit.study.syntax import value_in

_PARTY_SIZE = 4
_HEROES = ("heroes", "party", "characters", "players", "pcs", "crew", "helden", "gruppe")  # names of data tables
_HEALTH = ("health", "hp", "hit_points", "wounds", "life", "lp", "leben")
_ATTACK = ("to_hit", "hit", "attack", "attack_bonus")
_ARMOUR_CLASS = ("ac", "armor_class", "armour_class", "rk")  # plain armour may as well soak damage


def taken_keys(data: Mapping[str, Any], study: Study) -> dict[Path, str]:
    """For each key that an encounter takes from the one it is ``like``, the name of the one that states it."""
    taken: dict[Path, str] = {}
    for game in study.games:
        for name, encounter in getattr(game.written, "encounters", ()):
            path = "games", game.name, "encounters", fold(name)
            own = value_in(data, path)
            if isinstance(own, dict):
                taken |= {
                    (*path, key): owner for key, owner in encounter.taken.items() if value_in(own, (key,)) is None
                }
    return taken


def spelt_out(data: Any, taken: Mapping[Path, str]) -> Any:
    """A copy of the data in which those keys stand where they are in force."""
    for path, owner in taken.items():
        value = value_in(data, (*path[:3], fold(owner), path[4]))
        data = data if value is None else _with(data, path, value)
    return data


def _with(table: Mapping[str, Any], path: Path, value: object) -> dict[str, Any]:
    key = next((key for key in table if fold(key) == path[0]), str(path[0]))
    return {**table, key: _with(table[key], path[1:], value) if path[1:] else value}


def _tables(game: object) -> dict[str, dict[str, Any]]:
    tables = value_in(game, ("data",))
    return {name: rows for name, rows in tables.items() if isinstance(rows, dict)} if isinstance(tables, dict) else {}


def rows_of_game(game: object) -> list[str]:
    """Each as a side names it: with its data table where two have it."""
    rows = [(table, row) for table, own in _tables(game).items() for row in own if fold(row) != DEFAULT]
    counts = Counter(fold(row) for _, row in rows)
    return [row if counts[fold(row)] == 1 else f"{table}.{row}" for table, row in rows]


def inputs_with_rows(game: object, encounter: object) -> list[str]:
    inputs = value_in(encounter, ("inputs",))
    tables = set(map(fold, _tables(game)))
    firsts = (
        {name: one[0] if one and isinstance(one, list) else one for name, one in inputs.items()}
        if isinstance(inputs, dict)
        else {}
    )
    return [name for name, first in firsts.items() if fold(str(first).partition(".")[0]) in tables]


def new_encounter(game: object) -> Value:
    """It is like the last one. The first is a plain fight between some rows, with their own stats."""
    earlier = value_in(game, ("encounters",))
    if earlier and isinstance(earlier, dict):
        return {"like": list(earlier)[-1]}
    rows = rows_of_game(game) or ["?"]
    heroes = [row for table, own in _tables(game).items() if fold(table) in _HEROES for row in own if row in rows]
    party = heroes or rows[:1]
    foes = [row for row in rows if row not in party] or rows
    own_fields = (
        {fold(name) for part in (fields, value_in(table, (DEFAULT,)) or ()) for name in part}
        for table in _tables(game).values()
        for row, fields in table.items()
        if fold(row) != DEFAULT and isinstance(fields, dict)
    )
    everyones = set.intersection(*list(own_fields) or [set()])
    health = next((f"me.{name}" for name in _HEALTH if name in everyones), 10)
    attack: Value = {"target": OnOneLine(among="enemies"), "do": _blow(everyones)}
    return {
        "sides": OnOneLine(party=party[:_PARTY_SIZE], foes=foes[-1:]),
        "start": OnOneLine(hp=health),
        "out": "me.hp <= 0",
        "simulate": 10_000,
        "actions": {"attack": attack},
    }


def _blow(fields: Collection[str]) -> str:
    """It always hits, unless the stats are those of a d20 game."""
    damage = "me.damage" if "damage" in fields else "d6"
    harm = f"target.hp = max(target.hp - {damage}, 0)"
    bonus = next((name for name in _ATTACK if name in fields), None)
    armour = next((name for name in _ARMOUR_CLASS if name in fields), None)
    return f"if d20 + me.{bonus} >= target.{armour} then {harm}" if bonus and armour else harm
