"""The rows of a written table: one for each combination of its inputs."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from probkit.base import limits
from probkit.base.errors import located, warn
from probkit.base.progress import tracked
from probkit.games.written.figures import Figures
from probkit.games.written.processes import ProcessFormulas
from probkit.games.written.records import Value
from probkit.games.written.rolls import Overlaps, RollFormulas, warn_of_hidden_outcomes
from probkit.notation.formulas import Formula, Scope, read_formula
from probkit.notation.words import in_words
from probkit.study.data import data_in
from probkit.study.settings import Values
from probkit.study.tables import Query, Row, switch

EXPLAIN = switch("explain", "say in plain words how each formula was read")


@dataclass(frozen=True)
class Rows:
    """One row for each combination of the inputs."""

    game: str
    place: str
    formulas: RollFormulas | ProcessFormulas
    scope: Scope  # with the rules as written
    inputs: Mapping[str, Mapping[Any, Value]]  # by label
    read: Sequence[tuple[str, Formula]]  # its formulas, each after its key
    figures: Figures

    def __call__(self, query: Query, /, best: bool = False, **labels: Sequence[object]) -> list[Row]:
        if EXPLAIN.name not in self.inputs and labels.pop(EXPLAIN.name, False):
            query.notes.extend(self._in_words(query))
        limits.ROWS.check(math.prod(map(len, labels.values())), "Choose fewer values.")
        given = given_in(query.study.section(self.game))
        found = list(self.worked_out(query, given, labels, best))
        rows = [row for row, _ in found]
        if isinstance(self.formulas, ProcessFormulas):
            if not any(float(row["mean_rounds"]) for row in rows):
                warn(f"{self.place}: no round is ever played. until says when it ends, not how long it goes on.")
        elif self.formulas.outcomes:
            by_case = {_case({name: row[name] for name in labels}): overlaps for row, overlaps in found}
            warn_of_hidden_outcomes(self.place, next(iter(self.formulas.outcomes)), by_case)
        return rows

    def _in_words(self, query: Query) -> Iterator[str]:
        """How each formula was read. A rule is told as it is in force."""
        rules = vars(query.study.section(self.game).rules)
        scope = replace(self.scope, given={**self.scope.given, **dict.fromkeys([*self.inputs, *rules])})
        for name, value in rules.items():
            if isinstance(value, str):
                yield f"{name}: {read_formula(value, scope, pool=True, warn=lambda _: None).in_words}."
        for definition in self.scope.definitions.values():
            yield f"{definition.name}({', '.join(definition.arguments)}): {in_words(definition.body)}."
        for key, formula in self.read:
            yield f"{key}{formula.in_words}."

    def worked_out(
        self, query: Query, given: Mapping[str, Any], labels: Mapping[str, Sequence[Any]], best: bool = False
    ) -> Iterator[tuple[Row, Overlaps]]:
        kinds = dict(self.formulas.columns)
        for combination in tracked("Working out rows", list(itertools.product(*labels.values()))):
            keys = dict(zip(labels, combination, strict=True))
            values = {name: self.inputs[name].get(label, label) for name, label in keys.items()}
            scope = replace(self.scope, given={**given, **values})
            with located(f"{self.place} ({_case(keys)})" if keys else self.place):
                if isinstance(self.formulas, RollFormulas):
                    figures, overlaps = self.formulas.row(query, scope, combination, kinds)
                else:
                    figures = self.formulas.row(query, scope, combination, kinds, best)
                    overlaps = Overlaps()
                figures = self.figures.added_to(figures, scope, query.method.fractions)
            yield keys | figures, overlaps


def _case(keys: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={label}" for name, label in keys.items())


def given_in(section: Values) -> dict[str, Any]:
    """What every formula of a game can read: its data tables and its rules, as they are in force."""
    return {**data_in(section), **vars(section.rules)}
