"""The armoury's volley with many weapons or many shots, in probkit and in icepool."""

import functools
import itertools
import random
import tomllib
from pathlib import Path

import probkit

_ARMOURY = Path(__file__).parents[1] / "tests" / "data" / "armoury.toml"
_COLUMNS = ["any_slain", "mean_slain", "mean_wounds", "per_point"]
_DICE = {"d3": (1, 3, 0), "d6": (1, 6, 0), "2d6": (2, 6, 0), "d3 + 1": (1, 3, 1), "d6 + 2": (1, 6, 2)}


def _armoury():
    return tomllib.loads(_ARMOURY.read_text(encoding="utf-8"))["games"]["armoury"]


def many_weapons(weapons, shots=None):
    """Seeded stat lines, against 20 troops. About a third roll for damage, and for shots unless those are given."""
    rng = random.Random(1)
    game = _armoury()
    game["data"]["troops"] = {
        f"Troop {number}": {
            "toughness": rng.randint(3, 9),
            "save": rng.randint(2, 6),
            "wounds": rng.randint(1, 6),
            "worth": rng.randint(5, 60),
        }
        for number in range(20)
    }
    game["data"]["weapons"] = {
        f"Weapon {number}": {
            "shots": shots or rng.choice([1, 1, 2, 2, 3, 4, 6, "d3", "d6", "2d6"]),
            "skill": rng.randint(2, 5),
            "strength": rng.randint(3, 10),
            "pierce": rng.randint(0, 3),
            "damage": rng.choice([1, 1, 1, 1, 2, 2, 3, "d3", "d6", "d3 + 1", "d6 + 2"]),
            "cost": rng.randint(2, 30),
        }
        for number in range(weapons)
    }
    return game


def many_shots(shots):
    """The example's weapons, each with so many shots."""
    game = _armoury()
    weapons = game["data"]["weapons"]
    default = weapons.pop("default")
    game["data"]["weapons"] = {name: default | fields | {"shots": shots} for name, fields in weapons.items()}
    return game


def study(game):
    """Each run needs a new one, since a study remembers its rows."""
    return probkit.Study(games={"armoury": game})


def volley(study):
    return probkit.table("armoury volley", study)[_COLUMNS].to_numpy().ravel()


def any_slain(study):
    """The first rows, which hardly change with further weapons or shots."""
    return probkit.table("armoury volley", study)["any_slain"][:18]


def attacks(bonuses):
    roll = {"inputs": {"a": f"1..{bonuses}", "b": "1..100"}, "formula": "d20 + a >= b"}
    return probkit.table("g attack", probkit.Study(games={"g": {"rolls": {"attack": roll}}}))["chance"].to_numpy()


def icepool_attacks(icepool, bonuses):
    return [icepool.d20.probability(">=", b - a) for a in range(1, bonuses + 1) for b in range(1, 101)]


def icepool_volley(icepool, game):
    """One die for the harm of a shot, and a Markov chain over the slain and the hurt."""
    squad = game["rules"]["squad"]
    d6 = icepool.d6

    def die(field):
        if isinstance(field, int):
            return icepool.Die([field])
        count, sides, bonus = _DICE[field]
        return count @ icepool.d(sides) + bonus

    def shot(wounds, state, harm):
        slain, hurt = state
        hurt += harm if slain < squad else 0
        return (slain + 1, 0) if hurt >= wounds else (slain, hurt)

    def volley(wounds, harm, shots):
        return icepool.Die([(0, 0)]).map(functools.partial(shot, wounds), harm, repeat=shots, star=False)

    figures = []
    for weapon, foe in itertools.product(game["data"]["weapons"].values(), game["data"]["troops"].values()):
        need = _need(weapon["strength"], foe["toughness"])
        through = (d6 >= weapon["skill"]) & (d6 >= need) & (d6 < foe["save"] + weapon["pierce"])
        harm = through.if_else(die(weapon["damage"]), 0).simplify()
        end = die(weapon["shots"]).map(functools.partial(volley, foe["wounds"], harm), star=False)
        slain = end.marginals[0]
        wounds = slain.mean() * foe["wounds"] + end.marginals[1].mean()
        figures += [slain.probability(">", 0), slain.mean(), wounds]
        figures.append(wounds / foe["wounds"] * foe["worth"] / weapon["cost"])
    return figures


def _need(strength, toughness):
    if strength >= 2 * toughness:
        return 2
    if strength > toughness:
        return 3
    if strength == toughness:
        return 4
    return 6 if 2 * strength <= toughness else 5
