"""The skirmish in probkit, and its ambush with five goblins as a tight loop of plain Python."""

import random
import tomllib
from pathlib import Path

import probkit

_SKIRMISH = Path(__file__).parents[1] / "tests" / "data" / "skirmish.toml"
_HEROES = ["Knight", "Priest", "Thief", "Mage"]
_PARTY = len(_HEROES)
_PRIEST = 1
_MAGE = 3
# health, armour, speed, hit, attacks, and the damage: its sides, whether it has a second die, and its least value
_MEMBERS = [
    (24, 17, 0, 5, 1, 8, False, 4),
    (18, 15, 0, 4, 1, 6, False, 3),
    (14, 14, 4, 5, 1, 6, True, 3),
    (10, 11, 2, 5, 1, 10, False, 1),
    *[(7, 14, 2, 4, 1, 6, False, 2)] * 5,
    (26, 16, 1, 4, 2, 6, False, 3),
]


def _skirmish():
    return tomllib.loads(_SKIRMISH.read_text(encoding="utf-8"))["games"]["skirmish"]


def study():
    """Each run needs a new one, since a study remembers its rows."""
    return probkit.Study(games={"skirmish": _skirmish()})


def bestiary(monsters):
    """The party against each of so many seeded monsters."""
    rng = random.Random(1)
    game = _skirmish()
    game["data"]["bestiary"] = {"default": game["data"]["monsters"]["default"]} | {
        f"Monster {number}": {
            "health": rng.randint(10, 90),
            "armour": rng.randint(10, 18),
            "hit": rng.randint(2, 8),
            "damage": f"{rng.randint(1, 3)}d{rng.choice([4, 6, 8, 10])} + {rng.randint(0, 4)}",
            "speed": rng.randint(-1, 4),
            "attacks": rng.choice([1, 1, 2, 3]),
        }
        for number in range(monsters)
    }
    sides = {"party": _HEROES, "raiders": ["foe"]}
    game["encounters"]["hunt"] = {"like": "duel", "inputs": {"foe": "bestiary"}, "sides": sides}
    return probkit.Study(games={"skirmish": game})


def battle(members):
    """Two sides of the same size, of which the first all but surely wins."""
    game = _skirmish()
    sides = {"party": {"Knight": members // 2}, "raiders": {"Wolf": members // 2}}
    game["encounters"]["battle"] = {"like": "duel", "inputs": {}, "sides": sides}
    return probkit.Study(games={"skirmish": game})


def wins(study, encounter, **options):
    return probkit.table(f"skirmish {encounter}", study, **options)["win"]


def ambush_loop(trials, seed=1):
    """The chance to win. It knows this one fight: no tables, no calls of its own, and one random number for a die."""
    chance = random.Random(seed).random
    health, armour, speed = list(zip(*_MEMBERS, strict=True))[:3]
    blows = [
        (hit + 1, range(attacks), *damage, me < _PARTY) for me, (_, _, _, hit, attacks, *damage) in enumerate(_MEMBERS)
    ]
    everyone = range(len(_MEMBERS))
    won = 0
    for _ in range(trials):
        hp = list(health)
        hp_of = hp.__getitem__
        party = [0, 1, 2, 3]
        raiders = [4, 5, 6, 7, 8, 9]
        fallen = []
        prayers = 2
        has_blast = True
        order = sorted(everyone, key=[-int(chance() * 20) - own for own in speed].__getitem__)
        while party and raiders:
            for me in order:
                if hp[me] <= 0:
                    continue
                if me == _PRIEST and fallen and prayers:
                    target = fallen.pop(int(chance() * len(fallen)))
                    prayers -= 1
                    hp[target] = int(chance() * 8) + 3
                    party.append(target)
                    continue
                if me == _MAGE and has_blast and len(raiders) >= 3:
                    has_blast = False
                    fire = int(chance() * 6) + int(chance() * 6) + 2
                    for target in raiders:
                        hp[target] -= fire // 2 if chance() * 20 + speed[target] >= 12 else fire
                    raiders = [one for one in raiders if hp[one] > 0]
                    if not raiders:
                        break
                    continue
                hit, attacks, sides, two_dice, least, is_hero = blows[me]
                foes = raiders if is_hero else party
                for _ in attacks:
                    target = min(foes, key=hp_of) if is_hero else foes[int(chance() * len(foes))]
                    roll = chance() * 20
                    if roll + hit < armour[target]:
                        continue
                    harm = int(chance() * sides) + least + (int(chance() * sides) if two_dice else 0)
                    if roll >= 19:
                        harm += int(chance() * sides) + least + (int(chance() * sides) if two_dice else 0)
                    hp[target] -= harm
                    if hp[target] <= 0:
                        foes.remove(target)
                        if not foes:
                            break
                        if not is_hero:
                            fallen.append(target)
                if not foes:
                    break
        won += bool(party)
    return [won / trials]
