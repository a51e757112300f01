"""The cookbook's own code against plain listings of each game, and the forms on the notation page."""

import contextlib
import functools
import itertools
import re
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import pytest

from probkit import InputError, d
from tests.support.manual import COOKBOOK, run_examples
from tests.support.running import ROOT

DOCS = ROOT / "docs"
D6, D10 = range(1, 7), range(1, 11)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("cookbook")):
        return SimpleNamespace(**run_examples(COOKBOOK))


def shares(results):
    counts = Counter(results)
    return {result: Fraction(count, counts.total()) for result, count in counts.items()}


def test_powered_by_the_apocalypse(book):
    for row in book.moves.itertuples():
        totals = [a + b + row.stat for a in D6 for b in D6]
        expected = shares("miss" if total < 7 else "weak" if total < 10 else "strong" for total in totals)
        assert {name: getattr(row, name) for name in expected} == pytest.approx(expected)


def test_savage_worlds(book):
    def reaches(sides, target):
        aces, rest = divmod(target - 1, sides)
        return (sides - rest) / sides ** (aces + 1)

    def either(sides, target):
        return 1 - (1 - reaches(sides, target)) * (1 - reaches(6, target))

    for row in book.traits.to_dict("records"):
        expected = 1 / (6 * row["sides"]), either(row["sides"], 4), either(row["sides"], 8)
        assert (row["critical"], row["success_or_better"], row["raise"]) == pytest.approx(expected)
    assert book.hard.success_or_better.tolist() == pytest.approx([either(sides, 6) for sides in book.hard.sides])


def test_blades_in_the_dark(book):
    def read(dice):
        return "critical" if dice.count(6) > 1 else "full" if 6 in dice else "partial" if max(dice) > 3 else "bad"

    for row in book.actions.to_dict("records"):
        rolls = itertools.product(D6, repeat=row["rating"] or 2)
        expected = shares(read(dice if row["rating"] else [min(dice)]) for dice in rolls)
        assert {name: row[name] for name in ("bad", "partial", "full", "critical") if row[name]} == expected


def test_ironsworn(book):
    rolls = [(sum(action + 2 > die for die in (a, b)), a == b) for action in D6 for a in D10 for b in D10]
    for (hits, match), chance in shares(rolls).items():
        assert book.odds.chance(hits=["miss", "weak", "strong"][hits], match=match) == chance
    assert book.odds.given(hits="miss").chance(match=True) == shares(match for hits, match in rolls if not hits)[True]


@functools.cache
def losses(attack, defence):
    """The chances of how many armies the defender loses."""
    rolls = itertools.product(itertools.product(D6, repeat=attack), itertools.product(D6, repeat=defence))
    return shares(sum(a > b for a, b in zip(sorted(x)[::-1], sorted(y)[::-1], strict=False)) for x, y in rolls)


@functools.cache
def conquest(attackers, defenders, power=0):
    """The chance to win or, with ``power`` 1, the mean number of attackers left."""
    if not attackers or not defenders:
        return attackers**power if attackers else 0
    pairs, rounds = min(attackers, defenders, 2), losses(min(attackers, 3), min(defenders, 2))
    return sum(chance * conquest(attackers - pairs + won, defenders - won, power) for won, chance in rounds.items())


def test_risk(book):
    for row in book.battles.itertuples():
        assert row.chance == pytest.approx(conquest(row.attackers, row.defenders))
    assert book.end.given(defenders=0)["attackers"].mean() == pytest.approx(conquest(10, 10, 1) / conquest(10, 10))
    assert book.battle(6, 5).exact(fractions=True).chance(defenders=0) == conquest(6, 5)
    rolled = book.battle(10, 10).simulate(50_000, rng=1).chance(defenders=0)
    assert rolled.value == pytest.approx(conquest(10, 10), abs=0.01)


def forms(heading, column):
    section = (DOCS / "notation.md").read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    cells = [line.split("|")[column] for line in section.splitlines() if line.startswith("|")]
    return re.findall("`(.*?)`", "".join(cells))


def test_the_notation_page_is_right_about_what_is_read():
    for text in forms("Forms", 1) + forms("From other tools", 2) + forms("Refused forms", 3):
        d(text).exact()
    for text in forms("Refused forms", 1):
        with pytest.raises(InputError):
            d(text)
