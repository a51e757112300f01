"""The ambush with five goblins, as a tight loop of plain Python. It is what a designer would write without probkit."""

import random

PARTY = 4
GOBLIN = (7, 14, 4, (1, 6, 1), 2, 1)
# health, armour, hit, damage as (dice, sides, bonus), speed, attacks
MEMBERS = [
    (24, 17, 5, (1, 8, 3), 0, 1),
    (18, 15, 4, (1, 6, 2), 0, 1),
    (14, 14, 5, (2, 6, 1), 4, 1),
    (10, 11, 5, (1, 10, 0), 2, 1),
    *[GOBLIN] * 5,
    (26, 16, 4, (1, 6, 2), 1, 2),
]
PRIEST = 1
MAGE = 3


def ambush_loop(trials: int, seed: int) -> float:
    """The chance to win."""
    chance = random.Random(seed).random
    health, armour, hit, damage, speed, attacks = map(list, zip(*MEMBERS, strict=True))
    everyone = range(len(MEMBERS))
    wins = 0
    for _ in range(trials):
        hp = health.copy()
        party = list(everyone[:PARTY])
        raiders = list(everyone[PARTY:])
        prayers = 2
        has_blast = True
        lateness = [-int(chance() * 20) - own for own in speed]
        order = sorted(everyone, key=lateness.__getitem__)
        while party and raiders:
            for me in order:
                if hp[me] <= 0:
                    continue
                if me == PRIEST and prayers and len(party) < PARTY:
                    fallen = [one for one in range(PARTY) if hp[one] <= 0]
                    target = fallen[int(chance() * len(fallen))]
                    prayers -= 1
                    hp[target] = min(int(chance() * 8) + 3, health[target])
                    party = [one for one in range(PARTY) if hp[one] > 0]
                elif me == MAGE and has_blast and len(raiders) >= 3:
                    has_blast = False
                    fire = int(chance() * 6) + int(chance() * 6) + 2
                    for target in raiders:
                        hp[target] -= fire // 2 if int(chance() * 20) + 1 + speed[target] >= 13 else fire
                    raiders = [one for one in raiders if hp[one] > 0]
                else:
                    foes = raiders if me < PARTY else party
                    for _ in range(attacks[me]):
                        target = min(foes, key=hp.__getitem__) if me < PARTY else foes[int(chance() * len(foes))]
                        roll = int(chance() * 20) + 1
                        if roll == 20 or (roll > 1 and roll + hit[me] >= armour[target]):
                            dice, sides, bonus = damage[me]
                            for _ in range(2 if roll == 20 else 1):
                                hp[target] -= int(chance() * sides) + dice + bonus
                                if dice == 2:
                                    hp[target] -= int(chance() * sides)
                            if hp[target] <= 0:
                                foes.remove(target)
                                if not foes:
                                    break
                if not party or not raiders:
                    break
        wins += bool(party)
    return wins / trials
