"""Qin's test, and what follows from it over time."""

from collections.abc import Sequence

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.nodes import Faces, Node
from probkit.engine.processes.dice import MoveDice
from probkit.engine.processes.model import END, Move, Plan, Stage
from probkit.engine.rolls.crossing import Throw, throw
from probkit.games.qin.records import Chain, Character, Step
from probkit.games.qin.rules import ROLL_VALUE, Rules, threshold


def yin_yang(rules: Rules) -> dict[str, Node]:
    return dict.fromkeys(("yin", "yang"), Faces(range(rules.sides)))


def doubles(yin: Array, yang: Array) -> tuple[Array, Array]:
    """Where the dice show Balance, and where a critical failure."""
    return (yin == yang) & (yin > 0), (yin == yang) & (yin == 0)


def value(yin: Array, yang: Array, rules: Rules) -> Array:
    """What the dice add to the bonus: their difference. Doubles have rules of their own, and add nothing here."""
    added = np.abs(yin - yang)
    if ROLL_VALUE.is_set(rules):
        differ = yin != yang
        added[differ] = ROLL_VALUE.evaluate(rules.roll_value, yin=yin[differ], yang=yang[differ])
    return np.asarray(added)


def values(rules: Rules) -> range:
    """From the least to the most that the dice can add. That takes in a double's 0, and the face of Balance."""
    yin, yang = np.divmod(np.arange(rules.sides**2), rules.sides)
    added = value(yin, yang, rules)
    return range(int(added.min()), max(int(added.max()), rules.sides - 1) + 1)


def outcome(yin: Array, yang: Array, bonus: int, st: int, rules: Rules) -> Columns:
    balance, critical = doubles(yin, yang)
    adds_face = rules.balance == "adds-face"
    margin = bonus + np.where(balance & adds_face, yin, value(yin, yang, rules)) - st
    success = (margin >= (rules.tie == "fails")) & ~critical
    if not adds_face:
        success |= balance
        margin = np.where(balance, np.maximum(yin, margin) if rules.balance_margin == "better" else yin, margin)
    return {"success": success, "margin": margin * success, "balance": balance, "critical": critical}


def test(bonus: int, st: int, rules: Rules) -> Throw:
    return throw(lambda yin, yang: outcome(yin, yang, bonus, st, rules), **yin_yang(rules))


def chi_plan(start: int, most: int, tests: int, rules: Rules) -> Plan:
    """The Chi pool, with a checkpoint before the first test and after each."""

    def one_test(state: Columns, yin: Array, yang: Array) -> Columns:
        balance, critical = doubles(yin, yang)
        return {"chi": np.clip(state["chi"] + yin * balance - rules.critical_chi_loss * critical, 0, most)}

    step = Stage([Move(one_test, sets=["chi"], dice=MoveDice(lambda: yin_yang(rules)))], checkpoint=True)
    return Plan([Stage([], checkpoint=True), *[step] * tests], watch=("chi",), start={"chi": start})


def chain_plan(chain: Chain, character: Character, endings: Sequence[str], rules: Rules) -> Plan:
    """A chain's ``END`` is the position of its ending, and 0 for one that is completed."""

    def move(step: Step) -> Move:
        ending = endings.index(step.on_failure)
        if step.st is None:
            return Move(lambda _: {END: ending}, sets=[END])
        bonus = character.bonus(step)
        st = threshold(step.st, rules)
        return Move(
            lambda _, yin, yang: {END: ending * ~outcome(yin, yang, bonus, st, rules)["success"]},
            sets=[END],
            dice=MoveDice(lambda: yin_yang(rules)),
        )

    moves = tuple(move(step) for step in chain.steps if step.outcome != "certain")
    return Plan([Stage(moves, checkpoint=True)], watch=(END,))
