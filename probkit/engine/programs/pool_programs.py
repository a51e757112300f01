"""Questions about a program whose one result is a pool of known dice, as Python's pools are."""

import math

import numpy as np

from probkit.base.errors import InputError
from probkit.engine.arrays import Array
from probkit.engine.dice import nodes
from probkit.engine.dice.cost import choose_depth, cost_of
from probkit.engine.dice.depth import POOL_DEPTH
from probkit.engine.dice.exact import pmf_of
from probkit.engine.dice.nodes import Node
from probkit.engine.programs import as_dice
from probkit.engine.programs.budget import FormulaBudget, whole_numbers
from probkit.engine.programs.builder import Builder
from probkit.engine.programs.simplify import simplified
from probkit.engine.programs.solve import solve
from probkit.engine.programs.steps import SOURCES, Die, Program, Step, pools_under


def of_like_dice(die: Die, count: int) -> Program:
    """The commonest pool, written out at once."""
    return Program((Step("number", (), 1), Step("number", (), count), Step("dice", (0, 1), die)), (2,))


def like_dice(pool: Program) -> tuple[Node, int] | None:
    kind, args, die = pool.steps[pool.outputs[0]]
    if kind != "dice" or pool.steps[args[1]].kind != "number":
        return None
    return die.node, pool.steps[args[1]].detail


def _dice_in(pool: Program, roots: tuple[int, ...]) -> list[Die]:
    return [pool.steps[at].detail for at in pools_under(pool.steps, roots) if pool.steps[at].kind in SOURCES]


def words_in(pool: Program) -> set[str]:
    """The words that can be counted."""
    for at in pools_under(pool.steps, pool.outputs):
        kind, args, _ = pool.steps[at]
        if kind in ("ranked", "cancel") and any(die.symbols for die in _dice_in(pool, args[:1])):
            raise InputError("these dice were picked by their numbers, so it is open which words they show.")
    return {word for die in _dice_in(pool, pool.outputs) for card, _ in die.symbols for word in card.words}


def faces_in(pool: Program) -> set[int]:
    """Every number that its dice can show; for dice that explode without end, as far as they are followed."""
    dice = [die.node for die in _dice_in(pool, pool.outputs)]
    return {
        face for die in dice for face in pmf_of(die, choose_depth(die, POOL_DEPTH, False)[0], False).values.tolist()
    }


def between(low: float, high: float) -> Program:
    """The test of an ``only`` step."""
    builder = Builder()
    face = builder.add("input", detail=0)
    passes = builder.number(1)
    for sign, end in ((">=", low), ("<=", high)):
        if math.isfinite(end):
            passes = builder.add("and", passes, builder.add(sign, face, builder.number(int(end))))
    return builder.program([passes])


def sizes(pool: Program) -> tuple[int, int]:
    """The fewest and the most dice that it can have."""
    builder = Builder()
    size = as_dice.node_of(simplified(builder.program([builder.size(builder.copy(pool))])))
    digits, _ = choose_depth(size, POOL_DEPTH, False)
    if _count_explodes(pool):
        raise InputError("this pool can have any number of dice. Give their number a limit, as in lowest(dice, 20).")
    values = pmf_of(size, digits, False).values
    return int(values[0]), int(values[-1])


def _count_explodes(pool: Program) -> bool:
    """Whether some number of dice is rolled with dice that have no highest total."""
    counts = [step.detail.node for step in pool.steps if step.kind == "roll"]
    return any(cost_of(count, POOL_DEPTH).span[1] == math.inf for count in counts)


def padded(pool: Program, face: int) -> Program:
    builder = Builder()
    dice = builder.copy(pool)
    missing = builder.add("-", builder.number(sizes(pool)[1]), builder.size(dice))
    filling = builder.add("dice", builder.number(1), missing, detail=Die(nodes.constant(face)))
    return builder.program([builder.add("pool", dice, filling)])


def die_by_die(pool: Program) -> Program:
    """A program with one result for each die, from high to low."""
    fewest, most = sizes(pool)
    if fewest < most:
        raise InputError(
            f"a rule needs the same number of dice in every roll, and this pool has {fewest} to {most}. "
            "Fill it up with .padded(0)."
        )
    builder = Builder()
    dice = builder.copy(pool)
    one = builder.number(1)
    lines = [builder.add("total", builder.add("ranked", dice, builder.number(skip), one)) for skip in range(most)]
    return builder.program(lines)


def falls(dice: Program, digits: int, whole: bool) -> tuple[tuple[Array, Array], float]:
    """Every way that ``die_by_die`` can fall, as one line per die and the weights; and the chance that is cut off."""
    budget = FormulaBudget(digits, whole)
    _, lines, chances = solve(dice, {}, 1, budget)
    weights = whole_numbers(chances) if whole else chances
    return (np.array(lines, np.int64).reshape(len(lines), len(weights)), weights), budget.cutoff
