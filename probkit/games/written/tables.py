"""A written roll or process as a table like any other."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from probkit.base import limits
from probkit.base.errors import located, warn
from probkit.base.progress import tracked
from probkit.base.readers import fold
from probkit.games.written.checking import Checker
from probkit.games.written.process_reading import read_process
from probkit.games.written.processes import ProcessFormulas
from probkit.games.written.records import Value, WrittenProcess, WrittenRoll
from probkit.games.written.rolls import Overlaps, RollFormulas, read_roll, warn_of_hidden_outcomes
from probkit.language import capital
from probkit.notation.formulas import Formula, Scope, read_formula
from probkit.notation.words import in_words
from probkit.study.inputs import input_option
from probkit.study.probes import usual_probes
from probkit.study.tables import Kind, Query, Row, Table, switch

_ENDS = ("_low", "_high")  # what a simulation adds to a column's name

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

    def __call__(self, query: Query, /, best: bool = False, **labels: Sequence[object]) -> list[Row]:
        if EXPLAIN.name not in self.inputs and labels.pop(EXPLAIN.name, False):
            query.notes.extend(self._in_words(query))
        limits.ROWS.check(math.prod(map(len, labels.values())), "Choose fewer values.")
        rules = vars(query.study.section(self.game).rules)
        found = list(self.worked_out(query, rules, labels, best))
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
        scope = replace(self.scope, given={**dict.fromkeys(self.inputs), **dict.fromkeys(rules)})
        for name, value in rules.items():
            if isinstance(value, str):
                yield f"{name}: {read_formula(value, scope, pool=True, warn=lambda _: None).in_words}."
        for definition in self.scope.definitions.values():
            yield f"{definition.name}({', '.join(definition.arguments)}): {in_words(definition.body)}."
        for key, formula in self.read:
            yield f"{key}{formula.in_words}."

    def worked_out(
        self, query: Query, rules: Mapping[str, Any], labels: Mapping[str, Sequence[Any]], best: bool = False
    ) -> Iterator[tuple[Row, Overlaps]]:
        kinds = dict(self.formulas.columns)
        for combination in tracked("Working out rows", list(itertools.product(*labels.values()))):
            keys = dict(zip(labels, combination, strict=True))
            values = {name: self.inputs[name].get(label, label) for name, label in keys.items()}
            scope = replace(self.scope, given={**rules, **values})
            with located(f"{self.place} ({_case(keys)})" if keys else self.place):
                if isinstance(self.formulas, RollFormulas):
                    figures, overlaps = self.formulas.row(query, scope, combination, kinds)
                else:
                    figures = self.formulas.row(query, scope, combination, kinds, best)
                    overlaps = Overlaps()
            yield keys | figures, overlaps


def _case(keys: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={label}" for name, label in keys.items())


def table_of(game: str, name: str, written: WrittenRoll | WrittenProcess, scope: Scope, check: Checker) -> Table:
    """Where ``check`` gains problems, the table is good only for checking targets against."""
    inputs = {key: dict(axis) for key, axis in written.inputs or ()}
    first, reading = check.with_inputs(written.inputs or (), scope)
    if written.inputs is None or getattr(written, "start", ()) is None or getattr(written, "choices", ()) is None:
        reading = replace(reading, problems=[])  # there is no telling which names exist
    formulas: RollFormulas | ProcessFormulas
    if isinstance(written, WrittenRoll):
        formulas, ranked = read_roll(written, first, reading), tuple(name for name, _ in written.outcomes or ())
    else:
        formulas, ranked = read_process(written, first, reading), ()
    _check_columns([*inputs, *(column for column, _ in formulas.columns)], check)
    columns = dict(formulas.columns)
    lower = reading.at("lower_is_better").among("column", written.lower_is_better or (), columns)
    chooses = reading.at("player_chooses").among("input", written.player_chooses or (), inputs)

    with_best = ("habit_goal", "advice") if columns.get("advice") == "text" else ()
    options = [input_option(key, axis) for key, axis in inputs.items()]
    neutral = () if "mean_rounds" in lower or isinstance(written, WrittenRoll) else ("mean_rounds",)
    judged: dict[str, Kind] = {name: kind for name, kind in columns.items() if name not in (*with_best, *neutral)}
    if EXPLAIN.name not in map(fold, inputs):
        options.append(EXPLAIN)
    read = [
        (place.removeprefix(check.place), formula) for place, formula in check.read if place.startswith(check.place)
    ]
    title = written.title or capital(name.replace("_", " "))
    return Table(
        f"{game} {fold(name)}",
        written.about or title,
        Rows(game, check.place.removesuffix(": "), formulas, scope, inputs, read),
        (*options, *([switch("best", "best play for the goal, beside the habit")] if with_best else [])),
        tuple(inputs),
        columns,
        needs=dict.fromkeys(with_best, "best"),
        probes=tuple(usual_probes({key: tuple(axis) for key, axis in inputs.items()}, judged, ranked, lower, chooses)),
        own=True,
        title=title,
        text=written.about or "",
        ranked=ranked,
        lower_is_better=lower,
        player_chooses=chooses,
        remarks={"advice": tuple(inputs)} if with_best else {},
    )


def _check_columns(names: Sequence[str], check: Checker) -> None:
    for position, name in enumerate(names):
        check.apart([name], names[:position], "another column")
        check.apart([name], [other + end for other in names for end in _ENDS], "a simulated column's interval")
