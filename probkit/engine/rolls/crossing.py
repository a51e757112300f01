"""Several dice thrown together, and a rule that reads them. The same rule serves the exact and the sampled answer."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.progress import progress
from probkit.engine.arrays import Array, Columns, histogram, stack
from probkit.engine.dice import order_statistics, pmf, sampling
from probkit.engine.dice.changes import Change, Count, changed
from probkit.engine.dice.cost import choose_depth, cost_of, fewest_values, odds_of, work_out
from probkit.engine.dice.depth import RULE_DEPTH
from probkit.engine.dice.nodes import Changed, Cut, Keep, Node, Pmf, Product, formulas_in
from probkit.engine.programs.steps import Program
from probkit.engine.results.cases import Cases, check_total, gather_into, gathered, merged, no_fractions
from probkit.engine.running.threads import one_thread

BLOCK = 2**18  # rows at a time: small enough for the cache, large enough to hide Python's overhead
_FRACTION_COST = 10  # a fall with fractions counts as so many
_POOL_COST = 4  # and listing a fall of a pool as so many for each die
_FEW_FALLS = 100_000  # so many can be counted just to check a simulation
_LARGE_POOL = 100
_CACHED_VALUES = 2000
_LITTLE_WORK = 10**8  # in steps of a convolution
_ADVICE = "Add, keep or count dice before the rule sees them, or clamp exploding ones; or use .simulate(...)."


class Sorted(NamedTuple):
    """A pool that reaches the rule whole: one line per die, from high to low."""

    die: Node | Program  # like dice, or a program with one result for each die
    copies: int


Inputs = Mapping[str, Node | Sorted]


def _die_and_count(dice: Node | Sorted) -> tuple[Node | Program, int]:
    return dice if isinstance(dice, Sorted) else (dice, 1)


def truths_among(inputs: Inputs) -> list[str]:
    """The inputs that a rule gets as truth values, such as ``d(20) >= 11``."""
    return [name for name, dice in inputs.items() if _is_truth(_die_and_count(dice)[0])]


def _is_truth(node: Node | Program) -> bool:
    match node:
        case Changed(change=Count(failure=())):
            return True
        case Product(parts):
            return all(map(_is_truth, parts))
        case Keep(counted, keep=1, each=()):
            return all(_is_truth(part) for part, _ in counted)
    return False


def pmf_and_cutoff(node: Node, fractions: bool) -> tuple[Pmf, float]:
    """The distribution of dice that a rule reads, and the chance that is cut off."""
    odds, cut = _small_odds(node, fractions) or odds_of(node, RULE_DEPTH, fractions)
    return odds, cut.chance if cut else 0.0


@functools.lru_cache(maxsize=1024)
def _small_odds(node: Node, fractions: bool) -> tuple[Pmf, Cut | None] | None:
    """Nothing for a distribution that is too large to keep."""
    digits, cost = choose_depth(node, RULE_DEPTH, fractions)
    return (work_out(node, digits, fractions, cost), cost.cut) if cost.size <= _CACHED_VALUES else None


class Falls(NamedTuple):
    """Every way that each input can fall."""

    inputs: dict[str, tuple[Array, Array]]
    cutoff: float
    fractions: bool

    @property
    def size(self) -> int:
        return math.prod(len(weights) for _, weights in self.inputs.values())

    def rows(self, start: int, stop: int) -> tuple[Columns, Array]:
        """A stretch of their combinations, with weights."""
        columns = {}
        weights = np.ones(stop - start, object if self.fractions else float)
        run = 1
        for name, (values, own) in self.inputs.items():
            columns[name] = _stretch(values, run, start, stop)
            weights *= _stretch(own, run, start, stop)
            run *= len(own)
        return columns, weights


def _stretch(items: Array, run: int, start: int, stop: int) -> Array:
    """Part of an endless row in which each item comes ``run`` times, and the first follows the last."""
    first = start // run
    last = (stop - 1) // run
    count = items.shape[-1]
    if last - first < count:
        each: Array = items.take(np.arange(first, last + 1) % count, axis=-1)
    else:
        skipped = first % count
        length = last + 1 - first
        each = np.tile(items, (skipped + length) // count + 1)[..., skipped : skipped + length]
    if run == 1:
        return each
    lengths = np.full(last + 1 - first, run)
    lengths[0] -= start - first * run
    lengths[-1] -= (last + 1) * run - stop
    return each.repeat(lengths, axis=-1)


def falls_of(inputs: Inputs, fractions: bool) -> Falls:
    cost_per_fall = _FRACTION_COST if fractions else 1
    limits.CASES.check(cost_per_fall * math.prod(_fewest_falls(dice, fractions) for dice in inputs.values()), _ADVICE)
    falls = Falls({}, 0.0, fractions)
    for name, dice in inputs.items():
        values_and_weights, cutoff = _falls_of_one(dice, fractions)
        if fractions and cutoff:
            raise no_fractions("this result")
        falls = Falls(falls.inputs | {name: values_and_weights}, falls.cutoff + cutoff, fractions)
        limits.CASES.check(cost_per_fall * falls.size, _ADVICE)
    return falls


def _fewest_falls(dice: Node | Sorted, fractions: bool) -> int:
    """What is known without working out large dice. Those that are too large on their own are refused here."""
    die, count = _die_and_count(dice)
    if isinstance(die, Program):
        return 1
    small = _small_odds(die, fractions)
    return _ways_to_fall(len(small[0].values) if small else fewest_values(die), count)


def _ways_to_fall(values: int, count: int) -> int:
    """For so many like dice, sorted."""
    return math.comb(values + count - 1, count)


def _falls_of_one(dice: Node | Sorted, fractions: bool) -> tuple[tuple[Array, Array], float]:
    """The values of one input with their weights, and the chance that is cut off."""
    die, count = _die_and_count(dice)
    if isinstance(die, Program):
        from probkit.engine.programs import pool_programs

        return pool_programs.falls(die, RULE_DEPTH, fractions)
    odds, cutoff = pmf_and_cutoff(die, fractions)
    values, weights = odds
    if isinstance(dice, Sorted):
        limits.CASES.check(_POOL_COST * count * _ways_to_fall(len(values), count), _ADVICE)
        values, weights = order_statistics.sorted_rolls(odds, count)
    check_total(weights, cutoff * count)
    return (values, weights), cutoff * count


def rolled(inputs: Inputs, size: int, rng: sampling.Generator) -> Columns:
    """``size`` rolls of each input, in narrow types."""
    return {
        name: _rolled_pool(dice, size, rng) if isinstance(dice, Sorted) else sampling.roll(dice, size, rng)
        for name, dice in inputs.items()
    }


def _rolled_pool(pool: Sorted, size: int, rng: sampling.Generator) -> Array:
    if isinstance(pool.die, Program):
        from probkit.engine.programs.sample import sample

        return np.array(sample(pool.die, {}, size, rng), np.int64).reshape(pool.copies, size)
    return sampling.sorted_lines(sampling.roll(pool.die, pool.copies * size, rng).reshape(pool.copies, size))


def _dice_rolled(dice: Node | Sorted) -> float:
    die, count = _die_and_count(dice)
    if isinstance(die, Program):
        from probkit.engine.programs.as_dice import dice_in

        return max(dice_in(die), count)
    return cost_of(die, 1).dice * count


def lines_of(throws: Columns) -> list[Array]:
    """One line for each die, with pools taken apart. An empty pool has one line of zeros."""
    return [line for dice in throws.values() for line in _lines(dice)]


def _lines(dice: Array) -> Array:
    return np.atleast_2d(dice) if len(dice) or dice.ndim == 1 else np.zeros((1, dice.shape[1]), np.int8)


def regrouped(throws: Columns, lines: Sequence[Array]) -> Columns:
    """Other lines, put together as those of ``throws`` are."""
    rest = iter(lines)
    return {
        name: np.array([next(rest) for _ in _lines(dice)])[: len(dice)] if dice.ndim > 1 else next(rest)
        for name, dice in throws.items()
    }


@dataclass(frozen=True, eq=False)
class Throw:
    """``rule(columns, size)`` maps the dice's columns to result columns."""

    rule: Callable[[Columns, int], Columns]
    inputs: Inputs

    def solve(self, fractions: bool) -> list[Cases]:
        falls = falls_of(self.inputs, fractions)
        batches: list[Cases] = []
        with progress("Counting rolls", falls.size) as advance:
            for start in range(0, falls.size, BLOCK):
                columns, weights = falls.rows(start, min(start + BLOCK, falls.size))
                gather_into(batches, merged(self.rule(columns, len(weights)), weights, falls.cutoff))
                advance(len(weights))
        return [gathered(batches)]

    def solve_if_small(self) -> Cases | None:
        """The exact results, where they take no more than a moment."""
        falls = 1
        for dice in self.inputs.values():
            die, count = _die_and_count(dice)
            if isinstance(die, Program) or not all(formula.glance for formula in formulas_in(die)):
                return None
            cost = cost_of(die, RULE_DEPTH)
            if cost.steps + cost.sorts > _LITTLE_WORK or cost.size > _FEW_FALLS or count > _LARGE_POOL:
                return None
            falls *= _ways_to_fall(math.ceil(cost.size), count)
        return self.solve(False)[0] if falls <= _FEW_FALLS else None

    @functools.cached_property
    def _block(self) -> int:
        dice = sum(map(_dice_rolled, self.inputs.values()))
        return max(2, min(BLOCK, int(4 * BLOCK / max(dice, 1))) // 2 * 2)

    @property
    def task_size(self) -> int:
        return 32 * self._block

    def sample(self, trials: int, rng: sampling.Generator) -> list[Cases]:
        """Count equal throws first, so that the rule sees each once, in a type that cannot overflow."""
        peeled = {name: _peel(dice) for name, dice in self.inputs.items()}
        bare = {name: dice for name, (dice, _) in peeled.items()}
        batches: list[Cases] = []
        for throws, counts in _counted(bare, trials, self._block, rng):
            columns = {name: changed(peeled[name][1], column).astype(np.int64) for name, column in throws.items()}
            gather_into(batches, merged(self.rule(columns, len(counts)), counts))
        return [gathered(batches)]


def _counted(inputs: Inputs, trials: int, block: int, rng: sampling.Generator) -> Iterator[tuple[Columns, Array]]:
    """Throws with their counts. Blocks that shrink to few rows are handed on together."""
    waiting: list[tuple[Columns, Array]] = []
    for start in range(0, trials, block):
        size = min(block, trials - start)
        throws = rolled(inputs, size, rng)
        lines, counts = histogram(lines_of(throws), size)
        if 32 * len(counts) > size:
            yield regrouped(throws, lines), counts
        else:
            waiting.append((regrouped(throws, lines), counts))
    if waiting:
        yield stack([throws for throws, _ in waiting]), np.concatenate([counts for _, counts in waiting])


def throw(rule: Callable[..., Columns], **inputs: Node) -> Throw:
    """A throw for one of our own rules, which takes each die by name and needs no checking."""
    return Throw(lambda columns, _: rule(**columns), inputs)


def _peel(dice: Node | Sorted) -> tuple[Node | Sorted, tuple[Change, ...]]:
    """Dice without their last changes, which are cheaper to make after counting."""
    changes: tuple[Change, ...] = ()
    while isinstance(dice, Changed):
        changes = (dice.change, *changes)
        dice = dice.inner
    return dice, changes


def pair_chances(
    rule: Callable[[Array, Array], Array], count: int, firsts: Sequence[Node], seconds: Sequence[Node]
) -> Array:
    """The chance [result, first, second] for every pairing, of a rule with the results 0 to count - 1.

    The rule is called once, on all the values that either side can show.
    """
    found = {node: pmf_and_cutoff(node, False)[0] for node in {*firsts, *seconds}}
    values = np.unique(np.concatenate([odds.values for odds in found.values()]))
    left, right = (np.array([pmf.spread_over(found[node], values) for node in side]) for side in (firsts, seconds))
    results = rule(values[:, None], values)
    with one_thread():
        chances = np.array([left @ (results == result) @ right.T for result in range(count)])
    check_total(chances.reshape(count, -1)[:, np.abs(chances.sum(axis=0) - 1).argmax()])  # the worst pairing
    return chances
