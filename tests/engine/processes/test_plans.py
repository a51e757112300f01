"""What the engine makes of moves that say what they read and set, and of turns."""

from fractions import Fraction

import numpy as np
import pytest

from probkit import d
from probkit.engine.processes import turns
from probkit.engine.processes.dice import MoveDice
from probkit.engine.processes.model import ROUNDS, Loop, Move, Plan, Stage, StateNames
from probkit.engine.processes.solving import PairedRun, Run
from probkit.engine.running.method import Method


def adding(name, sides=6):
    dice = MoveDice(lambda: {"die": d(sides)._node}, name=name)
    return Move(lambda state, die: {name: state[name] + die}, sets=[name], dice=dice)


def test_a_column_is_forgotten_after_its_last_reader_and_an_idle_move_is_skipped():
    copying = Move(lambda state: {"kept": state["read"]}, reads=["read"], sets=["kept"])
    plan = Plan(
        [Stage([adding("read"), adding("idle")]), Stage([copying]), Stage([adding("read")], checkpoint=True)], ("kept",)
    )
    assert [sorted(step.kept) for step in plan.steps] == [["kept", "read"], ["kept"], ["kept"]]
    assert [len(step.stage.moves) for step in plan.steps] == [1, 1, 0]
    assert Run(plan).solve(True)[0].mean_of("kept") == Fraction(7, 2)


@pytest.mark.parametrize(
    ("rule", "message"), [(lambda state: {"a": state["b"]}, "reads 'b'"), (lambda state: {"b": 1}, r"sets \['b'\]")]
)
@pytest.mark.parametrize("method", [Method(), Method(10)])
def test_a_move_is_held_to_what_it_says(rule, message, method):
    with pytest.raises(KeyError, match=message):
        method.run_one(Run(Plan([Stage([Move(rule, sets=["a"])], checkpoint=True)], ("a", "b"))))


def test_a_move_is_worked_out_once_for_all_states_that_agree_on_what_it_reads():
    sizes = []

    def doubled(state):
        sizes.append(len(state["small"]))
        return {"small": 2 * state["small"]}

    rolling = Stage([adding("small", 3), adding("large", 5000)])
    plan = Plan([rolling, Stage([Move(doubled, sets=["small"])], checkpoint=True)], ("small", "large"))
    assert Run(plan).solve(False)[0].mean_of("small") == pytest.approx(4)
    assert sizes == [3]


@pytest.mark.parametrize(
    ("order", "expected"), [(turns.each_in_turn, [0, 3.5, 3.5]), (turns.first_still_in, [0, 3.5, 0])]
)
def test_only_those_who_are_in_take_a_turn_and_they_finish_it(order, expected):
    seats = [turns.Seat(number) for number in range(3)]
    scores = tuple(seat.column("score") for seat in seats)

    def turn(seat):
        going_out = Move(lambda _: {seat.out: 1}, sets=[seat.out])
        return turns.Turn(seat, [Stage([going_out]), Stage([adding(seat.column("score"))])])

    plan = Plan([*order([turn(seat) for seat in seats]), Stage([], checkpoint=True)], scores, start={seats[0].out: 1})
    assert [Run(plan).solve(True)[0].mean_of(name) for name in scores] == expected


def race(length, first=0):
    each_round = Stage([adding("run")], checkpoint=True)
    loop = Loop(each_round, StateNames(("run",)), lambda state: state["run"] >= first + length)
    return Plan([loop], ("run",), (ROUNDS,), {"run": first})


def paired_rounds(plan, trials, seed):
    run = PairedRun(plan)
    return run.by_checkpoint(Method(trials, seed).run_one(run))[0][ROUNDS].mean_of(ROUNDS)


def test_paired_luck_holds_through_a_loop():
    """One more step to run costs 2/7 of a round. Unrelated races would err by 0.13 rounds."""
    for seed in range(10):
        shorter, longer = (paired_rounds(race(length), 200, seed).value for length in (40, 41))
        assert longer - shorter == pytest.approx(2 / 7, abs=0.1)
    assert Run(race(40)).solve(False)[0].mean_of(ROUNDS) in paired_rounds(race(40), 20_000, 1)


def test_paired_trials_hold_large_numbers():
    growing = Move(lambda state: {"gold": state["gold"].astype(np.int64) * 10**6}, sets=["gold"])
    run = PairedRun(Plan([Stage([growing, growing], checkpoint=True)], ("gold",), start={"gold": 3}))
    assert Method(10).run_one(run)[0]["gold"].tolist() == [3 * 10**12]


def test_a_paired_column_grows_wider_before_it_would_wrap_round():
    doubling = Move(lambda state: {"gold": state["gold"] + state["gold"]}, sets=["gold"])
    run = PairedRun(Plan([Stage([doubling] * 40, checkpoint=True)], ("gold",), start={"gold": -3}))
    assert Method(10).run_one(run)[0]["gold"].tolist() == [-3 * 2**40]


@pytest.mark.parametrize("sides", [3, 500, 5000], ids=["few states", "more", "many"])
def test_a_stage_without_dice_keeps_its_own_conditions_and_forgets(sides):
    """The number of states decides which stages are worked out together, and how."""
    marking = Move(lambda state: {"odd": state["large"] % 2}, reads=["large"], sets=["odd"])
    bonus = Move(lambda state: {"score": state["score"] + 10}, sets=["score"])
    stages = [
        Stage([adding("large", 2 * sides)]),
        Stage([marking]),
        Stage([bonus], only_if=("odd",)),
        Stage([adding("score")]),
        Stage([bonus], only_if=("odd",), forget=("odd",)),
        Stage([bonus], only_if=("odd",), checkpoint=True),
    ]
    [cases] = Run(Plan(stages, ("score", "large"))).solve(False)
    assert cases.mean_of("score") == pytest.approx(3.5 + 20 / 2)
    assert len(cases.weights) == 2 * sides * 6
