"""Loops that are too large, or take very long to leave: refused early, or solved in steps that can be interrupted."""

import numpy as np
import pytest
import scipy.sparse.linalg

from probkit import LimitError, Study, table
from probkit.base import limits
from probkit.engine.processes import equations, loops
from probkit.engine.processes.equations import Cycle

BLOW = "blow(low, damage) = (roll = d20; if roll == 20 then 2 * damage else if roll >= low then damage else 0)"
TWO_HEROES = {
    "start": {"a": 20, "b": 20, "foe": 60},
    "until": "foe <= 0 or (a <= 0 and b <= 0)",
    "step": """
        if a > 0 then foe = foe - blow(8, d8 + 2)
        if b > 0 then foe = foe - blow(8, d8 + 2)
        wound = if foe > 0 then blow(9, 2d6 + 2) else 0
        if d2 == 1 then a = a - wound else b = b - wound
    """,
    "goal": "foe <= 0",
}
LONG_DUEL = {
    "start": {"hero": 3000, "ogre": 3000},
    "until": "hero <= 0 or ogre <= 0",
    "step": "ogre = ogre - blow(8, d8 + 2); if ogre > 0 then hero = hero - blow(11, d8 + 1)",
    "goal": "ogre <= 0",
}


def figures(process):
    return table("game run", Study(games={"game": {"define": BLOW, "processes": {"run": process}}})).iloc[0]


@pytest.mark.parametrize("process", [TWO_HEROES, LONG_DUEL], ids=["two heroes", "long duel"])
def test_a_loop_that_is_sure_to_be_too_large_is_refused_early(process, monkeypatch):
    """The limit lies at 30 million transitions."""
    kept = []
    keep = loops._Search._keep

    def counting(self, layer, line, rows, first_node, edges):
        kept.append(len(edges.owners))
        keep(self, layer, line, rows, first_node, edges)

    monkeypatch.setattr(loops._Search, "_keep", counting)
    with pytest.raises(LimitError, match=r"too many .*--simulate"):
        figures(process)
    assert 0 < sum(kept) < 1_000_000


def test_two_fighters_who_regenerate():
    """They are independent, so the chance that both still stand after n rounds is the square of one's."""
    step = "a = min(max(a + 4 - d6, 0), 30); b = min(max(b + 4 - d6, 0), 30)"
    found = figures({"start": {"a": 30, "b": 30}, "until": "a == 0 or b == 0", "step": step, "show": {"lead": "a - b"}})
    one = np.zeros((31, 31))
    for hp in range(1, 31):
        for die in range(1, 7):
            one[hp, min(max(hp + 4 - die, 0), 30)] += 1 / 6
    rounds = np.linalg.solve(np.identity(900) - np.kron(one[1:, 1:], one[1:, 1:]), np.ones(900))[-1]
    assert found.mean_rounds == pytest.approx(rounds, rel=1e-8)
    assert found.lead == pytest.approx(0, abs=1e-12)


def cube(side):
    """Three counters, one of which goes up or down in each round. Only the two far corners lead out."""
    states = np.arange(side**3).reshape(side, side, side)
    lower = np.concatenate([states.take(range(side - 1), axis).ravel() for axis in range(3)])
    upper = np.concatenate([states.take(range(1, side), axis).ravel() for axis in range(3)])
    exits = np.zeros(side**3)
    exits[[0, -1]] = 1 / 6
    return Cycle(np.append(lower, upper), np.append(upper, lower), np.full(2 * len(lower), 1 / 6), exits)


def test_a_walk_of_three_counters_needs_no_step_that_cannot_be_interrupted(monkeypatch):
    """The walk is symmetric, so with one arrival at each corner every state is visited 6 times."""
    monkeypatch.setattr(scipy.sparse.linalg, "splu", lambda *_, **__: pytest.fail("splu does not hear Ctrl-C"))
    monkeypatch.setattr(limits, "STEPS", limits.STEPS._replace(most=100))  # following its rounds is in vain
    walk = cube(26)
    assert walk.solve(6 * walk.exits, forwards=True) == pytest.approx(6, rel=1e-10)
    by_the_first_corner = walk.solve(walk.exits * (np.arange(26**3) == 0), forwards=False)
    assert by_the_first_corner + by_the_first_corner[::-1] == pytest.approx(1, abs=1e-10)


def test_a_loop_that_no_solver_settles_is_refused_for_what_it_is(monkeypatch):
    monkeypatch.setattr(equations, "_QUICK", 0)
    monkeypatch.setattr(limits, "SLOW_LOOP_WORK", limits.SLOW_LOOP_WORK._replace(most=1000))
    walk = cube(5)
    hardly_ending = Cycle(walk.owners, walk.targets, walk.chances, walk.exits * 1e-20)
    with pytest.raises(LimitError, match="thousands of rounds to leave") as refusal:
        hardly_ending.solve(walk.exits, forwards=True)
    assert "fraction" not in str(refusal.value)
