"""Balance problems in a DataFrame, which has no rules behind it that could be changed."""

import itertools
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence

from probkit.balance.detectors import Case, detect
from probkit.base.errors import InputError, listed, unknown
from probkit.study.model import Study
from probkit.study.probes import is_wanted, position_of, usual_probes
from probkit.study.tables import Probe, Row
from probkit.tables.catalog import tables_of
from probkit.tables.frames import About

_WITHIN_A_TABLE = ("steps", "penalty", "choice", "spend")  # the other probes need further rows, or the size of a pool


def cases_in(about: About, rows: list[Row], column: str | None) -> tuple[list[Case], list[str]]:
    """The cases, and the keys along which they were looked for."""
    chances = about.of_kind("chance")
    if column is not None and column not in chances:
        raise InputError(unknown("chance column", column, chances))
    if not chances or not about.keys:
        raise InputError("findings need a table with a key, such as bonus, and a chance from 0 to 1.")
    _check_intervals(rows, chances)
    probes = list(_probes(about, rows, column))
    rows = sorted(rows, key=lambda row: [position_of(row[key]) or 0 for key in about.keys])
    cases = list[Case]()
    for probe in probes:
        found = detect(probe, _rows_for(probe, rows, about), about.keys, lambda _: [])
        cases += [case for case in found if not case.idle]
    return cases, list(dict.fromkeys(probe.key for probe in probes))


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not math.isnan(value)


def _check_intervals(rows: list[Row], chances: Sequence[str]) -> None:
    """Without both ends, the noise of a simulation would pass for a finding."""
    for name, row in itertools.product(chances, rows):
        ends = [f"{name}_low", f"{name}_high"]
        if _is_number(row[name]) and any(end in row for end in ends) and not all(_is_number(row.get(e)) for e in ends):
            raise InputError(f"the simulated chance {name} needs numbers in both {listed(ends)}. Keep the two.")


def _rows_for(probe: Probe, rows: list[Row], about: About) -> list[Row]:
    """One row for each combination of the keys, and none with a figure missing."""
    read = [name for name in (*probe.columns, probe.buys) if name]
    found = dict[tuple[str, ...], Row]()
    for row in rows:
        if all(_is_number(row[name]) for name in read):
            twin = found.setdefault(tuple(str(row[key]) for key in about.keys), row)
            if any(twin[name] != row[name] for name in read):
                where = ", ".join(f"{key}={row[key]}" for key in about.keys)
                raise InputError(f"several rows have {where}. Keep or add the column that tells them apart.")
    return list(found.values())


def _are_pairs(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) and value.count("/") == 1 for value in values)


def _still_fits(probe: Probe, about: About, inputs: Mapping[str, Iterable[object]]) -> bool:
    """Whether a built-in table has kept the columns that a probe reads. One that holds chances no more is refused."""
    read = [name for name in (*probe.columns, probe.buys) if name]
    for name in read:
        if name in (*about.keys, *about.kinds) and about.kinds.get(name) != "chance":
            raise InputError(f"the column {name} holds no chances from 0 to 1. Search the table before you format it.")
    return all(name in about.kinds for name in read) and (probe.part is None or _are_pairs(inputs[probe.key]))


def _probes(about: About, rows: list[Row], column: str | None) -> Iterator[Probe]:
    inputs = {key: tuple(dict.fromkeys(row[key] for row in rows)) for key in about.keys}
    if about.game and about.own and column is None:
        yield from usual_probes(inputs, about.kinds, about.ranked, about.lower_is_better, about.player_chooses)
    elif about.name in tables_of(Study()) and column is None:
        for probe in tables_of(Study())[about.name].probes:
            if probe.looks_for in _WITHIN_A_TABLE and probe.key in inputs and _still_fits(probe, about, inputs):
                yield probe
    else:
        chances = about.of_kind("chance")
        wanted = (column,) if column else tuple(name for name in chances if is_wanted(name, about.ranked))
        for key, values in inputs.items():
            if all(position_of(value) is not None for value in values):
                yield Probe("steps", key, wanted or tuple(chances), sign=0, wanted=wanted)
            elif key in about.dice and _are_pairs(values):
                yield from (
                    Probe("steps", key, wanted or tuple(chances), sign=0, part=part, wanted=wanted) for part in (0, 1)
                )
            elif wanted:  # a choice can be judged only if it is known what is good
                yield Probe("choice", key, wanted, values=values)
