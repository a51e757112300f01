"""A roll of a written game: its columns, and the figures of one row."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from probkit.base.errors import InputError, listed, located, placed, warn
from probkit.base.readers import fold, whole
from probkit.engine.arrays import Array, Columns, take
from probkit.engine.results.cases import Cases, check_total
from probkit.engine.results.estimates import Figure
from probkit.games.written.checking import Checker
from probkit.games.written.records import WrittenRoll
from probkit.notation.formulas import Compiled, Formula, Scope, compile_apart, compile_formulas, one_roll
from probkit.study.tables import Kind, Query, Row

_NO_NAME = "Outcomes and shown columns cannot read each other. Set it as a name in formula."
# Words in the names of outcomes that leave little doubt of their order.
_GOOD = {"hit", "success", "strong", "win", "pass", "erfolg", "treffer", "sieg", "สำเร็จ"}
_BAD = {"miss", "fail", "failure", "fumble", "botch", "lose", "fehlschlag", "misserfolg", "patzer", "ล้มเหลว"}


@dataclass(frozen=True)
class Overlaps:
    """How the tests of a row's outcomes lie over each other."""

    hidden: dict[str, list[str]] = field(default_factory=dict)  # holds on some rolls, on which these later ones win
    special_cases: set[tuple[str, str]] = field(default_factory=set)  # the second holds on just a part of the first


@dataclass(frozen=True)
class RollFormulas:
    lines: tuple[Formula, ...]
    outcomes: Mapping[str, Formula]  # from worst to best
    show: Mapping[str, Formula]
    columns: tuple[tuple[str, Kind], ...]

    def row(self, query: Query, scope: Scope, key: object, kinds: Mapping[str, Kind]) -> tuple[Row, Overlaps]:
        cases: dict[str, Cases] = {}
        for part in self._parts(scope, kinds, together=bool(query.method.trials)):
            [found] = query.method.run_one(part, key)
            cases |= dict.fromkeys(part.outputs, found)
        return self._figures(cases, scope, kinds)

    def exact_rows(
        self, scope: Scope, inputs: Columns, size: int, kinds: Mapping[str, Kind], fractions: bool
    ) -> list[tuple[Row, Overlaps]]:
        """Many rows from one plan. It gives up with a LimitError where a plan for each row would cost little more."""
        cases: list[dict[str, Cases]] = [{} for _ in range(size)]
        for part in self._parts(scope, kinds, together=False):
            rows, columns, chances, cutoff = part.spread(inputs, size, fractions, spares=size)
            ends = itertools.pairwise(rows.searchsorted(np.arange(size + 1)).tolist())
            for own, stretch in zip(cases, itertools.starmap(slice, ends), strict=True):
                check_total(chances[stretch], cutoff)
                own |= dict.fromkeys(part.outputs, Cases(take(columns, stretch), chances[stretch], cutoff))
        return [self._figures(own, None, kinds) for own in cases]

    def _parts(self, scope: Scope, kinds: Mapping[str, Kind], together: bool) -> list[Compiled]:
        """Simulated columns share their rolls. Exact means are worked out apart, which spares crossing their values."""
        outputs = {**self.outcomes, **self.show}
        means = [] if together else [name for name in self.show if kinds[name] == "mean"]
        rest = [name for name in outputs if name not in means]
        return compile_apart(scope, self.lines, outputs, [*([rest] if rest else []), *([name] for name in means)])

    def _figures(
        self, cases: Mapping[str, Cases], scope: Scope | None, kinds: Mapping[str, Kind]
    ) -> tuple[Row, Overlaps]:
        """With the row's own ``scope``, an error can name a roll."""
        row, overlaps = self._outcomes(cases[next(iter(self.outcomes))], scope) if self.outcomes else ({}, Overlaps())
        for name in self.show:
            with located(placed("show", name)):
                row[name] = figure_of(cases[name], cases[name][name], kinds[name])
        return row, overlaps

    def _outcomes(self, cases: Cases, scope: Scope | None) -> tuple[Row, Overlaps]:
        """The last outcome that holds is the result."""
        names = tuple(self.outcomes)
        holds = np.array([cases[name] for name in names], bool)
        result = _last_that_holds(holds)
        if (result < 0).any():
            roll = one_roll(scope, self.lines, list(self.outcomes.values())) if scope else ""
            rolls = f"the roll {roll}" if roll else "some rolls"
            advice = f'Let the worst always hold: {names[0]} = "otherwise".'
            raise InputError(placed("outcomes", f"none holds for {rolls}. {advice}"))
        row = {name: cases.chance(result == position) for position, name in enumerate(names)}
        row |= {
            f"{names[position]}_or_better": cases.chance(result >= position) for position in range(1, len(names) - 1)
        }
        return row, _overlaps(names, holds, result)


def _last_that_holds(holds: Array) -> Array:
    """For each case, the position of that outcome; or -1 where none holds."""
    places = np.arange(1, len(holds) + 1)[:, None]
    return np.asarray((holds * places).max(axis=0) - 1)


def _overlaps(names: Sequence[str], holds: Array, result: Array) -> Overlaps:
    """``holds`` is [outcome, case]."""
    as_numbers = holds.astype(float)
    together = (as_numbers @ as_numbers.T).tolist()  # the cases in which both of two outcomes hold
    times_the_result = np.bincount(result, minlength=len(names))
    overlaps = Overlaps()
    for position, name in enumerate(names):
        own = together[position][position]
        if 0 < own < len(result) and not times_the_result[position]:
            overlaps.hidden[name] = [names[later] for later in np.unique(result[holds[position]])]
        for later in range(position + 1, len(names)):
            if 0 < together[later][later] == together[position][later] < own:
                overlaps.special_cases.add((name, names[later]))
    return overlaps


def warn_of_hidden_outcomes(place: str, worst: str, by_case: Mapping[str, Overlaps]) -> None:
    """A hidden outcome gives a table that looks plausible.

    A critical hit may hide a hit that only a 20 can make. That is no mistake if other rows show it as a kind of hit.
    """
    special_cases = {pair for overlaps in by_case.values() for pair in overlaps.special_cases}
    hidden_in: dict[str, list[str]] = {}
    hidden_by: dict[str, list[str]] = {}
    for case, overlaps in by_case.items():
        for name, later in overlaps.hidden.items():
            if name == worst or any((name, other) not in special_cases for other in later):
                hidden_in.setdefault(name, []).append(case)
                hidden_by.setdefault(name, []).extend(later)
    for name, cases in hidden_in.items():
        where = f" with {listed(cases, 1)}" if len(cases) < len(by_case) else ""
        hiders = " or ".join(dict.fromkeys(hidden_by[name]))
        warn(
            placed(place, "outcomes", name)
            + f" never happens{where}, since {hiders} hides it: the last outcome that holds is "
            f"the result. List outcomes from worst to best, and leave the rolls of {name} out of the later tests."
        )


def figure_of(cases: Cases, values: Array, kind: Kind) -> Figure:
    if kind == "mean":
        return cases.mean(values)
    if ((values != 0) & (values != 1)).any():
        raise InputError("this column is a chance, and here its formula gives a number. Compare it, as in x >= 1.")
    return cases.chance(values == 1)


def whole_number_of(formula: Formula | None, scope: Scope, most: int) -> int | None:
    """The value of a formula that rolls no dice, such as a number of rounds."""
    if formula is None:
        return None
    [value] = compile_formulas(scope, (), {"number": formula}).evaluate({}, 1)["number"].tolist()
    return whole(0, most)(value)


def kind_of(formula: Formula | None) -> Kind:
    return "chance" if formula and formula.is_test else "mean"


def read_roll(roll: WrittenRoll, scope: Scope, check: Checker) -> RollFormulas:
    """Where ``check`` gains problems, only the columns of the result can be used."""
    if not roll.outcomes and not roll.show:  # then the formula's last line is the one column
        result = check.at("formula").formula(roll.formula, scope)
        kind = kind_of(result)
        return RollFormulas((), {}, {kind: result} if result else {}, ((kind, kind),))
    lines = check.at("formula").formula(roll.formula, scope, result=False)
    check, after = (check, (lines,)) if lines else (check.doubting(roll.formula), ())

    names = [name for name, _ in roll.outcomes or ()]
    texts = dict(roll.show or ())
    others = [name for name in (*names, *texts) if fold(name) != fold(texts.get(name, ""))]
    scope = scope.hinting(dict.fromkeys(others, _NO_NAME))
    outcomes = _read_outcomes(roll.outcomes or (), scope, after, check.at("outcomes"))
    show = {
        name: check.at("show").at(name).formula(text, scope, test=True, after=after) for name, text in texts.items()
    }
    columns: list[tuple[str, Kind]] = [(name, "chance") for name in names]
    columns += [(f"{name}_or_better", "chance") for name in names[1:-1]]
    columns += [(name, kind_of(formula)) for name, formula in show.items()]
    return RollFormulas(after, outcomes, readable(show), tuple(columns))


def _read_outcomes(
    tests: Sequence[tuple[str, str]], scope: Scope, after: Sequence[Formula], check: Checker
) -> dict[str, Formula]:
    instead = 'Compare the roll with it, as in "result >= 7".'
    outcomes = readable(
        {name: check.at(name).test("true" if _always(text) else text, scope, instead, after) for name, text in tests}
    )
    rolling = [name for name, test in outcomes.items() if test.rolls_anew]
    if len(rolling) > 1:
        check.report(
            f"{listed(rolling)} each roll dice of their own, so they would not describe one roll. Roll once, as in "
            'formula = "result = 2d6", and test that name.'
        )
    doubt = _wrong_order(tests)
    if doubt:
        check.warn(f"{doubt} List outcomes from worst to best.")
    return outcomes


def _wrong_order(tests: Sequence[tuple[str, str]]) -> str:
    """Tests that exclude each other give the right chances in any order, but not the right ``X_or_better``."""
    good = None
    for position, (name, text) in enumerate(tests):
        if position and _always(text):
            return f"{name} always holds, and the last that holds is the outcome, so {tests[0][0]} never happens."
        words = set() if fold(name).startswith(("no_", "not_")) else set(name.casefold().split("_"))
        if words & _BAD and good:
            return f"{name} comes after {good}, so it counts as the better of the two."
        if words & _GOOD and not words & _BAD:
            good = name
    return ""


def _always(test: str) -> bool:
    return fold(test) in ("otherwise", "else")


def readable(formulas: Mapping[str, Formula | None]) -> dict[str, Formula]:
    return {name: formula for name, formula in formulas.items() if formula}
