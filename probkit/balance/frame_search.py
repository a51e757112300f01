"""Balance problems in a DataFrame, which has no rules behind it that could be changed."""

from collections.abc import Iterator

from probkit.balance.detectors import Case, detect
from probkit.balance.sentences import is_wanted
from probkit.base.errors import InputError, unknown
from probkit.study.model import Study
from probkit.study.probes import position_of, usual_probes
from probkit.study.tables import Probe, Row
from probkit.tables.catalog import tables_of
from probkit.tables.frames import About

_WITHIN_A_TABLE = ("steps", "choice", "spend")  # the other probes need further rows, or the size of a pool


def cases_in(about: About, rows: list[Row], column: str | None) -> list[Case]:
    chances = about.of_kind("chance")
    if column is not None and column not in chances:
        raise InputError(unknown("chance column", column, chances))
    if not chances or not about.keys:
        raise InputError("findings need a table with a key, such as bonus, and a chance from 0 to 1.")
    probes = list(_probes(about, rows, column))
    rows = sorted(rows, key=lambda row: [position_of(row[key]) or 0 for key in about.keys])
    return [case for probe in probes for case in detect(probe, rows, about.keys, lambda _: [])]


def _probes(about: About, rows: list[Row], column: str | None) -> Iterator[Probe]:
    inputs = {key: tuple(dict.fromkeys(row[key] for row in rows)) for key in about.keys}
    if about.game and about.own and column is None:
        yield from usual_probes(inputs, about.kinds, about.ranked, about.lower_is_better, about.player_chooses)
    elif about.name in (built_in := tables_of(Study())) and column is None:
        present = {None, *about.keys, *about.kinds}
        for probe in built_in[about.name].probes:
            if probe.looks_for in _WITHIN_A_TABLE and {probe.key, probe.buys, *probe.columns} <= present:
                yield probe
    else:
        chances = about.of_kind("chance")
        wanted = (column,) if column else tuple(name for name in chances if is_wanted(about, name))
        for key, values in inputs.items():
            if all(position_of(value) is not None for value in values):
                yield Probe("steps", key, wanted or tuple(chances), sign=0)
            elif key in about.dice and all("/" in str(value) for value in values):  # pairs, such as d8/d6
                yield from (Probe("steps", key, wanted or tuple(chances), sign=0, part=part) for part in (0, 1))
            elif wanted:  # a choice can be judged only if it is known what is good
                yield Probe("choice", key, wanted, values=values)
