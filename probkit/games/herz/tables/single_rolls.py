"""Herz's tables of single rolls."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array
from probkit.engine.processes.solving import Run
from probkit.engine.results.cases import Cases, no_fractions
from probkit.engine.results.estimates import Figure, difference
from probkit.engine.rolls.crossing import pair_chances
from probkit.engine.running.method import Experiment
from probkit.games.herz.rules import rolls
from probkit.games.herz.rules.rolls import CLEAR_LOSS, CLEAR_WIN, CLOSE_LOSS, CLOSE_WIN, CONTEST_RESULTS, TIE
from probkit.games.herz.rules.settings import BANDS, DOUBLE_ONE, PARTIAL, SUCCESS, Die, Pair, die_name
from probkit.games.herz.tables import experiments
from probkit.games.herz.tables.refused_help import refused_at_once
from probkit.language import Words
from probkit.study.tables import Query, Row, Sections

CONTEST = {
    "win": (CLOSE_WIN, CLEAR_WIN),
    "tie": (TIE,),
    "lose": (CLEAR_LOSS, CLOSE_LOSS),
    "both_suffer": (CLOSE_LOSS, TIE, CLOSE_WIN),
    "only_first_suffers": (CLEAR_LOSS,),
    "only_second_suffers": (CLEAR_WIN,),
}
_COUNTED = np.array([[result in results for result in CONTEST_RESULTS] for results in CONTEST.values()])
SPENDS = ("nothing", "reroll", "strength")


def _bands(cases: Cases, band: Array) -> Row:
    return {name: cases.chance(band == position) for position, name in enumerate(BANDS)}


def _reached(cases: Cases, band: Array) -> Row:
    return {"partial_or_better": cases.chance(band >= PARTIAL), "success_or_better": cases.chance(band >= SUCCESS)}


def _change(cases: Cases, before: Array, after: Array) -> Figure:
    """How much more often something holds after than before, in the same rolls."""
    return difference(cases.chance(after & ~before), cases.chance(before & ~after))


def odds(query: Query, dice: Sequence[Pair]) -> Iterator[Row]:
    rules = query.study.herz.rules
    for (pair,), [cases] in query.run(lambda pair: experiments.banded_check(pair, rules), dice):
        band = cases["band"]
        failing = cases.chance(band < PARTIAL)
        yield {"dice": str(pair), **_bands(cases, band), "failure_or_worse": failing, **_reached(cases, band)}


def assist(query: Query, dice: Sequence[Pair], helper: Sequence[Die]) -> Iterator[Row]:
    limits.ROWS.check(len(dice) * len(helper) * len(experiments.HELP), "Choose fewer values.")
    for pair, other, way, cases in _helped(query, dice, helper):
        keys = {"dice": str(pair), "helper": die_name(other), "help": way}
        band = cases[way]
        alone = cases["alone"] >= PARTIAL
        gained = {"alone": cases.chance(alone), "change": _change(cases, alone, band >= PARTIAL)}
        yield keys | _bands(cases, band) | _reached(cases, band) | gained


def _helped(query: Query, dice: Sequence[Pair], helper: Sequence[Die]) -> Iterator[tuple[Pair, Die, str, Cases]]:
    """Exact rows share work where they can. A simulated row has dice of its own."""
    rules = query.study.herz.rules
    method = query.method
    assisted = functools.partial(experiments.assisted, rules=rules)
    refused = {} if method.trials or method.fractions else refused_at_once(dice, helper, rules)
    if not method.trials and experiments.shares_a_throw(rules):
        for (pair, other, _), [cases] in query.run(assisted, dice, helper, [experiments.BOTH]):
            yield from ((pair, other, way, cases) for way in experiments.HELP)
    elif refused:
        for (pair, other, way), [cases] in query.run(assisted, dice, helper, ["accepted"]):
            yield from [(pair, other, way, cases), (pair, other, "refused", refused[pair, other])]
    else:
        for (pair, other, way), [cases] in query.run(assisted, dice, helper, experiments.HELP):
            yield pair, other, way, cases


def reroll(query: Query, dice: Sequence[Pair], herz: Sequence[int], goal: Sequence[int]) -> Iterator[Row]:
    rules = query.study.herz.rules
    limits.ROWS.check(len(dice) * len(herz) * len(goal), "Choose fewer values.")
    cost = rules.reroll_cost
    results = query.run(lambda pair, aim: Run(experiments.reroll_plan(pair, aim, max(herz) // cost, rules)), dice, goal)
    for pair, own in itertools.groupby(results, key=lambda result: result[0][0]):
        for held, ((_, aim), checkpoints) in itertools.product(herz, own):
            cases = checkpoints[held // cost]
            after = cases["own"]
            before = after if held % cost else cases["before"]  # with one Herz less
            yield {
                "dice": str(pair),
                "herz": held,
                "goal": aim,
                **_bands(cases, rolls.band(after, rules)),
                "reach_goal": cases.chance(after >= aim),
                "mean_herz_spent": cases.mean_of("spent"),
                "gain": cases.chance((after >= aim) & (before < aim)),
                "added_disaster": _change(cases, before == DOUBLE_ONE, after == DOUBLE_ONE),
            }


def contest(query: Query, dice: Sequence[Pair], against: Sequence[Pair]) -> Iterator[Row]:
    rules = query.study.herz.rules
    method = query.method
    limits.ROWS.check(len(dice) * len(against), "Choose fewer values.")
    rolls.refuse_endless_contests(dice, against, rules)
    if method.fractions and all(
        any(rolls.explodes_without_end(one, rules) for one in side) for side in (dice, against)
    ):
        raise no_fractions("a contest")
    names = [{"dice": first, "against": second} for first in map(str, dice) for second in map(str, against)]
    figures = (_contests_one_by_one if method.trials or method.fractions else _contests_at_once)(query, dice, against)
    for keys, row in zip(names, figures, strict=True):
        yield keys | dict(zip(CONTEST, row, strict=True))


def _contests_one_by_one(query: Query, dice: Sequence[Pair], against: Sequence[Pair]) -> Iterable[list[Figure]]:
    rules = query.study.herz.rules
    for _, [cases] in query.run(functools.partial(experiments.contest, rules=rules), dice, against):
        ended = cases.where(np.isin(cases["result"], rolls.standing_results(rules)))
        yield [ended.chance(row[ended["result"]]) for row in _COUNTED]


def _contests_at_once(query: Query, dice: Sequence[Pair], against: Sequence[Pair]) -> Iterable[list[Figure]]:
    rules = query.study.herz.rules
    standing = rolls.standing_results(query.study.herz.rules)
    sides = ([rolls.check(pair, rules) for pair in side] for side in (dice, against))
    chances = pair_chances(
        lambda first, second: rolls.contest_result(first - second, rules), len(CONTEST_RESULTS), *sides
    )
    ended = chances[standing].reshape(len(standing), -1)
    figures: list[list[Figure]] = np.minimum(_COUNTED[:, standing] @ (ended / ended.sum(axis=0)), 1).T.tolist()
    return figures


def avoid(query: Query, dice: Sequence[Pair], herz: Sequence[int]) -> Iterator[Row]:
    rules = query.study.herz.rules
    for (pair,), [cases] in query.run(lambda pair: experiments.banded_check(pair, rules), dice):
        cost = rolls.avoid_cost(cases["band"], rules)
        for held in herz:
            yield {"dice": str(pair), "herz": held, "mean_cost": cases.mean(cost), "out": cases.chance(cost > held)}


def unaffordable(study: Sections, words: Words) -> list[str]:
    """A note on each use that one Herz does not pay for."""
    costs = {"reroll": study.herz.rules.reroll_cost, "strength": study.herz.rules.strength_cost}
    return [words("note.unaffordable", use=words(f"value.{use}"), cost=cost) for use, cost in costs.items() if cost > 1]


def strength(query: Query, dice: Sequence[Pair], goal: Sequence[int]) -> Iterator[Row]:
    rules = query.study.herz.rules

    def roll(pair: Pair, aim: int, spend: str) -> Experiment:
        return experiments.spending(pair, aim, herz=1, spend=spend, rules=rules)

    query.notes.extend(unaffordable(query.study, query.words))
    for (pair, aim, spend), [*_, cases] in query.run(roll, dice, goal, SPENDS):
        figures = {
            "reach_goal": cases.chance(cases["own"] >= aim),
            "disaster": cases.chance(cases["own"] == DOUBLE_ONE),
        }
        yield {"dice": str(pair), "goal": aim, "spend": spend, **figures}
