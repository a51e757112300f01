"""Best play as a few rules of thumb.

Each rule is true: wherever its conditions hold and its choice is allowed, no other choice is better. Each gain is
worked out by playing the habit with the rules so far. What the rules leave out is stated as the ``rest``.
"""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from probkit.engine.arrays import Array, Columns, stack, take
from probkit.engine.processes import loops
from probkit.engine.processes.best_play import BestPlay
from probkit.engine.processes.columns import Rows
from probkit.engine.processes.errors import Endless
from probkit.engine.processes.model import ROUNDS
from probkit.language import Words, capital

_MOST_RULES = 4
_SMALL = 0.02  # a rule must bring this share of all that best play gains
_NOTHING = 1e-11  # a gain below this share of the goal is rounding
_SETTLED = 1e-9  # decisions are left out where the cut-off is more likely than this to be reached
Bounds = dict[str, tuple[int | None, int | None]]  # the lowest and the highest value; None is no bound
_Ranks = dict[str, tuple[int, int]]  # the same, as positions among the values that occur
_CAUTIONS = (0.1, 1.0, 10.0)  # how much all barred states weigh against all wanted ones; each gives its own bounds


@dataclass(frozen=True)
class Condition:
    """A part of the state, or the number of the round if ``name`` is ROUNDS, lies from ``low`` to ``high``."""

    name: str
    low: int | None
    high: int | None
    flag: bool = False


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]  # all must hold
    choice: str
    restricted: bool  # the choice is not allowed everywhere that they do


@dataclass(frozen=True)
class Tip:
    """Rules, and what they add to the habit and the tips before. There are several if they pay only together."""

    rules: tuple[Rule, ...]
    gain: float


@dataclass(frozen=True)
class Advice:
    """Where two rules apply, the earlier one counts. The gains and the ``rest`` add up to all that best play gains."""

    tips: tuple[Tip, ...]
    rest: float
    is_chance: bool


def advise(best: BestPlay) -> Advice:
    """For a plan that ends with its loop. Add one rule after another, each where play so far loses the most."""
    is_chance = best.goals.dtype == bool
    if not best.explored[-1].graph.levels:
        return Advice((), 0.0, is_chance)
    play = _Play(best)
    allowed = play.choice.allowed(Rows(play.states, np.arange(len(play.habit)), play.choice.columns))
    top = play.worth.max(axis=0)
    beaten = play.graph.ties.beaten(play.worth, top)
    states = BoundedStates(play.states)
    made = play.habit.copy()
    taken = np.zeros(len(play.habit), bool)
    rounds, reached = play.played(made)
    most = play.most
    noise = _NOTHING * max(abs(most), 1)
    whole_gain = most - reached
    tips: list[Tip] = []
    pending: list[Rule] = []
    for _ in range(_MOST_RULES):
        at = made, np.arange(len(made))
        losses = np.where(beaten[at], rounds * (top - play.worth[at]), 0)
        if most - reached <= noise or not losses.any():
            break
        option, bounds = _best_rule(states, losses, allowed & ~beaten, allowed & beaten)
        inside = states.within(bounds)
        changed = inside & allowed[option] & ~taken
        made[changed] = option
        taken |= changed
        conditions = tuple(
            Condition(name, *ends, flag=name in play.choice.state.flags) for name, ends in bounds.items()
        )
        pending.append(Rule(conditions, play.choice.options[option].name, not allowed[option, inside].all()))
        with contextlib.suppress(Endless):  # a further rule may lead out again
            rounds, goal = play.played(made)
            if goal - reached > _SMALL * whole_gain:
                tips.append(Tip(tuple(pending), goal - reached))
                reached = goal
                pending = []
    return Advice(tuple(tips), most - reached if most - reached > noise else 0.0, is_chance)


class _Play:
    """The decisions of a loop as one table, without those that the cut-off leaves unsure."""

    def __init__(self, best: BestPlay) -> None:
        self.best = best
        last = best.explored[-1]
        self.graph = last.graph
        offers = [level.offer for level in self.graph.levels if level.offer]
        sizes = [len(offer.habit) for offer in offers]
        self.choice = offers[0].choice
        self._ends = np.cumsum(sizes)
        self._habit = np.concatenate([offer.habit for offer in offers])
        self._sure = loops.escape(self.graph)[np.concatenate([level.nodes for level in self.graph.levels])] < _SETTLED
        states = stack([offer.states for offer in offers])
        if last.step.loop and last.step.loop.rounds is not None:
            states[ROUNDS] = np.arange(1, len(offers) + 1).repeat(sizes)
        self.states = take(states, self._sure)
        self.habit = self._habit[self._sure]
        self.worth = np.concatenate([last.worth[position] for position in range(len(offers))], axis=1)[:, self._sure]
        self.most = self._goal(best.last_chances)

    def played(self, made: Array) -> tuple[Array, float]:
        """The mean number of rounds in each state if these options are made, and the goal that they get."""
        everywhere = self._habit.copy()
        everywhere[self._sure] = made
        policy = np.split(everywhere[:, None], self._ends[:-1])
        rounds = []

        def note(position: int, _: slice, visits: Array) -> None:
            rounds.append(self.graph.levels[position].gained(ROUNDS, visits, policy[position])[:, 0])

        earlier = self.best.explored[:-1]
        *_, last = self.best.follow([*(one.policy for one in earlier), policy], [*[None] * len(earlier), note])
        return np.concatenate(rounds).astype(float)[self._sure], self._goal(last.weights)

    def _goal(self, chances: Array) -> float:
        return float((chances.astype(float) * self.best.goals).sum() / chances.sum())


class BoundedStates:
    """A table of distinct states, of which some are to be described by bounds on their numbers."""

    def __init__(self, states: Columns) -> None:
        self._states = states
        self._values = Columns()
        self._ranks = Columns()
        for name, column in states.items():
            self._values[name], self._ranks[name] = np.unique(column, return_inverse=True)
        self._size = len(next(iter(states.values())))

    def within(self, bounds: Bounds) -> Array:
        inside = np.ones(self._size, bool)
        for name, (low, high) in bounds.items():
            if low is not None:
                inside &= self._states[name] >= low
            if high is not None:
                inside &= self._states[name] <= high
        return inside

    def bounds_around(self, wanted: Array, barred: Array) -> Iterator[Bounds]:
        """A few sets of bounds that hold no ``barred`` state, and much of the weight that is ``wanted``."""
        for caution in _CAUTIONS:
            narrow = self._narrowed(wanted / wanted.sum(), barred * (caution / max(barred.sum(), 1)))
            yield self._as_values(self._widened(narrow, barred))

    def _narrowed(self, wanted: Array, barred: Array) -> _Ranks:
        """Move in one bound after another, each time the one that tells the most, as in Quinlan's FOIL."""
        bounds = {name: (0, len(values) - 1) for name, values in self._values.items()}
        rows = ((wanted > 0) | (barred > 0)).nonzero()[0]
        while barred[rows].any():
            cuts = [cut for name in bounds for cut in self._cuts(name, bounds[name], rows, wanted[rows], barred[rows])]
            _, name, (low, high) = max(cuts)
            bounds[name] = low, high
            rows = rows[(self._ranks[name][rows] >= low) & (self._ranks[name][rows] <= high)]
        return bounds

    def _cuts(
        self, name: str, bounds: tuple[int, int], rows: Array, wanted: Array, barred: Array
    ) -> Iterator[tuple[float, str, tuple[int, int]]]:
        """The best new upper and lower bound on one name, each with its score."""
        ranks = self._ranks[name][rows]
        size = len(self._values[name])
        purity = wanted.sum() / (wanted.sum() + barred.sum())
        for upper in (True, False):
            order = ranks if upper else size - 1 - ranks
            good = np.bincount(order, wanted, size).cumsum()
            bad = np.bincount(order, barred, size).cumsum()
            useful = ((good > 0) & (bad < bad[-1])).nonzero()[0]
            if len(useful):
                scores = good[useful] * (np.log(good[useful]) - np.log((good + bad)[useful] * purity))
                cut = int(useful[scores.argmax()])
                yield float(scores.max()), name, (bounds[0], cut) if upper else (size - 1 - cut, bounds[1])

    def _widened(self, bounds: _Ranks, barred: Array) -> _Ranks:
        """Drop each name that is not needed, and then move the other bounds out until they meet a barred state."""
        ranks = {name: column[barred] for name, column in self._ranks.items()}
        for drop_only in (True, False):
            for name, (low, high) in bounds.items():
                near = np.ones(len(ranks[name]), bool)
                for other in bounds.keys() - {name}:
                    near &= (ranks[other] >= bounds[other][0]) & (ranks[other] <= bounds[other][1])
                walls = ranks[name][near]
                if not drop_only or not len(walls):
                    above = walls[walls > high].min(initial=len(self._values[name]))
                    bounds[name] = int(walls[walls < low].max(initial=-1)) + 1, int(above) - 1
        return bounds

    def _as_values(self, bounds: _Ranks) -> Bounds:
        found = Bounds()
        for name, (low, high) in bounds.items():
            values = self._values[name].tolist()
            if (low, high) != (0, len(values) - 1):
                one = low == high
                found[name] = (
                    values[low] if low or one else None,
                    values[high] if high < len(values) - 1 or one else None,
                )
        return found


def _best_rule(states: BoundedStates, losses: Array, right: Array, wrong: Array) -> tuple[int, Bounds]:
    """The option and the bounds that mend the most losses. ``right`` and ``wrong`` are [option, state]."""
    found = []
    for option in range(len(right)):
        mended = losses * right[option]
        if mended.any():
            for bounds in states.bounds_around(mended, wrong[option]):
                found.append((float(mended[states.within(bounds)].sum()), -len(bounds), option, bounds))
    return max(found, key=lambda one: one[:2])[2:]


# In words


def worded(advice: Advice, words: Words) -> list[str]:
    """One sentence for each tip, and one for the rest."""
    lines = [
        words(
            "process.tip" if len(tip.rules) == 1 else "process.tips",
            rules=words("format.semicolon").join(_rule(rule, words) for rule in tip.rules),
            gain=_gain(tip.gain, advice, words),
        )
        for tip in advice.tips
    ]
    if advice.rest:
        lines.append(words("process.rest" if lines else "process.no_rule", gain=_gain(advice.rest, advice, words)))
    return [capital(line) for line in lines] or [words("process.habit_is_best")]


def _rule(rule: Rule, words: Words) -> str:
    choice = words("process.choose_if_allowed" if rule.restricted else "process.choose", choice=rule.choice)
    if not rule.conditions:
        return words("process.always", choose=choice)
    conditions = words.join(_condition(condition, words) for condition in rule.conditions)
    return words("process.when", conditions=conditions, choose=choice)


def _condition(condition: Condition, words: Words) -> str:
    name = words("process.round") if condition.name == ROUNDS else condition.name
    low = condition.low
    high = condition.high
    if condition.flag and low == high and low in (0, 1):
        return words("process.true" if low else "process.false", name=name)
    if low is None:
        key = "at_most"
    elif high is None:
        key = "at_least"
    else:
        key = "exactly" if low == high else "between"
    return words(f"process.{key}", name=name, low=words.number(low or 0, 0), high=words.number(high or 0, 0))


def _gain(gain: float, advice: Advice, words: Words) -> str:
    if advice.is_chance:
        return words.points(gain)
    return words("process.on_average", value=words.number(gain, max(2, 1 - math.floor(math.log10(gain)))))
