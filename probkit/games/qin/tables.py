"""Qin's tables."""

import functools
from collections.abc import Iterator, Sequence

from probkit.base import limits
from probkit.base.errors import InputError, located
from probkit.engine.processes.model import END
from probkit.engine.processes.solving import Run
from probkit.games.qin import rolls
from probkit.games.qin.records import Chain, Character, warn_of_skills
from probkit.games.qin.rules import threshold
from probkit.study.named import chosen
from probkit.study.tables import Query, Row


def _thresholds(query: Query, st: Sequence[int | str]) -> list[int]:
    with located("st"):
        return list(dict.fromkeys(threshold(one, query.study.qin.rules) for one in st))


def odds(query: Query, bonus: Sequence[int], st: Sequence[int | str]) -> Iterator[Row]:
    rules = query.study.qin.rules
    names = {value: query.words.term("ladder", name) for name, value in rules.ladder}
    for (plus, aim), [cases] in query.run(functools.partial(rolls.test, rules=rules), bonus, _thresholds(query, st)):
        passed = cases.where(cases["success"])
        yield {
            "bonus": plus,
            "st": aim,
            "success": cases.chance(cases["success"]),
            "mean_margin": passed.mean(passed["margin"]),
            "balance": cases.chance(cases["balance"]),
            "critical_failure": cases.chance(cases["critical"]),
            "difficulty": names.get(aim, ""),
        }


def margin(query: Query, bonus: Sequence[int], st: Sequence[int | str]) -> Iterator[Row]:
    rules = query.study.qin.rules
    aims = _thresholds(query, st)
    limits.ROWS.check(len(bonus) * len(aims) * (rules.sides - 1), "Choose fewer values.")
    for (plus, aim), [cases] in query.run(functools.partial(rolls.test, rules=rules), bonus, aims):
        possible = rolls.test(plus, aim, rules).solve(False)[0] if cases.sampled else cases
        for value in sorted(set(possible["margin"][possible["success"]].tolist())) or [0]:
            chance = cases.chance(cases["success"] & (cases["margin"] == value))
            yield {"bonus": plus, "st": aim, "margin": value, "chance": chance}


def chi(query: Query, start: int, max: int, tests: int) -> Iterator[Row]:
    if start > max:
        raise InputError(f"start ({start}) lies above max ({max}). Lower the one or raise the other.")
    run = Run(rolls.chi_plan(start, max, tests, query.study.qin.rules))
    for done, cases in enumerate(query.method.run_one(run)):
        pool = cases["chi"]
        yield {
            "tests": done,
            "mean_chi": cases.mean(pool),
            "empty": cases.chance(pool == 0),
            "full": cases.chance(pool == max),
        }


def chains(query: Query, chain: Sequence[Chain | str], character: Sequence[Character | str]) -> Iterator[Row]:
    game = query.study.qin
    game = game.replace(
        chains=chosen("chain", chain, game.chains, "qin.chains"),
        characters=chosen("character", character, game.characters, "qin.characters"),
    )
    new = [one for one in game.chains if one not in query.study.qin.chains]
    if new:
        warn_of_skills(new, [*query.study.qin.characters, *game.characters])

    def run(one: Chain, who: Character) -> Run:
        return Run(rolls.chain_plan(one, who, one.endings, game.rules))

    for (one, who), [cases] in query.run(run, game.chains, game.characters):
        for position, ending in enumerate(one.endings):
            chance = cases.chance(cases[END] == position)
            yield {"chain": one.name, "character": who.name, "ending": ending, "chance": chance}
