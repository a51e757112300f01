"""Pools, decks and scans in Python, against every roll listed."""

import itertools
from collections import Counter
from fractions import Fraction

import pytest

from probkit import InputError, Process, Roll, d, pool
from tests.support.formula_oracle import plain, set_face, straight

MIXED = [sorted(roll, reverse=True) for roll in itertools.product(range(1, 5), range(1, 5), range(1, 7))]
HANDS = [sorted(hand, reverse=True) for hand in itertools.combinations([1, 1, 2, 2, 3, 5, 5], 3)]
SOME = [[face] for face in (1, 2, 3) for _ in range(3)] + [
    sorted(r)[::-1] for r in itertools.product((1, 2, 3), repeat=2)
]
POOLS = {
    "mixed": (pool(2, 4) + pool(1, 6), MIXED),
    "cards": (pool(3, [1, 1, 2, 2, 3, 5, 5], drawn=True), HANDS),
    "rolled count": (pool(d(2), 3), SOME),
    "empty": (pool(0, 6), [[]]),
}
READINGS = [
    (lambda p: p.sum(), sum),
    (lambda p: p.size(), len),
    (lambda p: p.highest(2), lambda roll: sum(roll[:2])),
    (lambda p: p.lowest(), lambda roll: sum(roll[-1:])),
    (lambda p: p.count(at_least=2, at_most=3), lambda roll: roll.count(2) + roll.count(3)),
    (lambda p: p.only(at_most=3).highest(), lambda roll: max([face for face in roll if face <= 3], default=0)),
    (lambda p: p.keep_lowest(2).largest_set(), lambda roll: max(Counter(roll[-2:]).values(), default=0)),
    (lambda p: p.matched().sum(), lambda roll: sum(face for face in roll if roll.count(face) > 1)),
    (lambda p: p.sets(), lambda roll: len({face for face in roll if roll.count(face) > 1})),
    (lambda p: p.set_face(), lambda roll: set_face(plain(roll))),
    (lambda p: p.straight(), lambda roll: straight(plain(roll))),
    (lambda p: p.cancel(pool(1, [2])).sum(), lambda roll: sum(roll) - 2 * (2 in roll)),
    (lambda p: p.beats(pool(2, [2])), lambda roll: sum(face > 2 for face in roll[:2])),
    (lambda p: p.scan(lambda odd, face, count: odd + count * (face % 2), 0), lambda roll: sum(f % 2 for f in roll)),
]


def shares(results):
    counts = Counter(results)
    return {value: Fraction(count, counts.total()) for value, count in counts.items()}


def check(dice, expected):
    assert dice.exact(fractions=True).to_series().to_dict() == expected
    assert dice.simulate(4000, rng=1).to_series().to_dict() == pytest.approx(expected, abs=0.035)


@pytest.mark.parametrize("kind", POOLS)
def test_every_reading_of_every_kind_of_pool(kind):
    dice, rolls = POOLS[kind]
    for read, meaning in READINGS:
        check(read(dice), shares(map(meaning, rolls)))


@pytest.mark.parametrize("kind", POOLS)
def test_every_kind_of_pool_reaches_a_rule(kind):
    dice, rolls = POOLS[kind]
    most = max(map(len, rolls))

    def digits(dice):
        return sum(face * 10**place for place, face in enumerate(dice))

    expected = shares(digits([*roll, *[0] * (most - len(roll))]) for roll in rolls)
    check(Roll(digits, dice=dice.padded()), expected)
    check(Roll(lambda dice, coin: dice.sum(axis=0) + 0 * coin, dice=dice.padded(), coin=d(2)), shares(map(sum, rolls)))
    once = Process(lambda x, dice: {"x": x + digits(dice)}, start={"x": 0}, dice={"dice": dice.padded()}, steps=1)
    assert once.exact(fractions=True)["x"].to_series().to_dict() == expected
    assert once.simulate(4000, rng=1)["x"].to_series().to_dict() == pytest.approx(expected, abs=0.035)


def test_a_scan_of_two_pools_with_a_state_of_its_own():
    def highest_uncancelled(winner, face, ours, theirs):
        return winner if winner[0] or ours == theirs else (face, ours > theirs)

    def meaning(roll):
        ours, theirs = Counter(roll[:2]), Counter(roll[2:])
        return max(ours - theirs, default=0) > max(theirs - ours, default=0)

    scanned = pool(2, 3).scan(highest_uncancelled, (0, False), pool(2, 4), result=lambda winner: winner[1])
    check(scanned, shares(map(meaning, itertools.product(*map(range, (1, 1, 1, 1), (4, 4, 5, 5))))))


def test_a_scan_sees_every_face_from_the_top():
    seen = pool(1, 30).scan(lambda last, face, count: face if last == face + 1 else -1, 31)
    check(seen, {1: 1})


def test_words_on_dice_and_cards():
    check(pool(2, 'd{"", 1 "Hit", 2 "hit hit"}').count("HIT", at_most=1), shares([0, 0, 0, 0, 1, 1, 1, 1, 2]))
    check(pool(2, 'd{"key", "":3}', drawn=True).count("key"), shares([0, 1]))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pool(-1, 6), "count"),
        (lambda: pool(d(2) - 2, 6).sum().exact(), "less than 0"),
        (lambda: pool(7, 6, drawn=True), "The deck has 6"),
        (lambda: pool(2, "2d6", drawn=True), "one plain die"),
        (lambda: Roll(lambda dice: dice[0], dice=pool(d(2), 6)), "padded"),
        (lambda: pool(d("d6!"), 6).padded(), "any number of dice"),
        (lambda: pool(2, 6) + 3, r"\.sum\(\)"),
        (lambda: pool(2, 6).count(6), "at_least=6"),
        (lambda: pool(2, 'd{"hit", ""}').count("hti"), "Did you mean 'hit'"),
        (lambda: pool(2, 'd{"hit", ""}').keep_highest().count("hit"), "open which words"),
        (lambda: pool(2, 6).scan(lambda state: state, 0), "step takes"),
        (lambda: pool(2, 6).scan(lambda state, face, count: None, 0).exact(), "must return"),
        (lambda: pool(2, 6).scan(lambda state, face, count: (count,), (0,)).exact(), "result="),
    ],
)
def test_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
