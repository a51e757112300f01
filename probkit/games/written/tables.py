"""A written roll, process or encounter as a table like any other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from probkit.base.data import DataTable
from probkit.base.errors import InputError, Message, message_of, shown
from probkit.base.readers import fold
from probkit.games.written.checking import Checker
from probkit.games.written.encounter_reading import read_encounter
from probkit.games.written.encounter_rows import EncounterRows, further_columns
from probkit.games.written.encounters import EncounterFormulas
from probkit.games.written.figures import read_figures
from probkit.games.written.inputs import with_rows
from probkit.games.written.process_reading import read_process
from probkit.games.written.processes import ProcessFormulas
from probkit.games.written.records import Axis, WrittenEncounter, WrittenProcess, WrittenRoll, WrittenTable
from probkit.games.written.rolls import RollFormulas, read_roll
from probkit.games.written.rows import EXPLAIN, WrittenRows
from probkit.language import capital
from probkit.notation.formulas import Scope
from probkit.study.inputs import input_option
from probkit.study.probes import usual_probes
from probkit.study.tables import Kind, Layout, Table, switch

_ENDS = ("_low", "_high")  # what a simulation adds to a column's name
_ENCOUNTER_LAYOUTS = (
    Layout(("out",), across="member", topic="members"),
    Layout(("over", "win"), across="round", topic="rounds"),
)


class Encounters(NamedTuple):
    """Those of a game, by their folded names, since one may come after another."""

    written: Mapping[str, WrittenEncounter]
    read: dict[str, EncounterFormulas]  # so far


def table_of(
    game: str,
    name: str,
    written: WrittenTable,
    scope: Scope,
    data: Mapping[str, DataTable],
    check: Checker,
    encounters: Encounters,
) -> Table:
    """Where ``check`` gains problems, the table is good only for checking targets against."""
    axes, check = _axes(written, scope, data, check)
    inputs = {key: dict(axis) for key, axis in axes}
    first, reading = check.with_inputs(axes, scope)
    if written.inputs is None or getattr(written, "start", ()) is None or getattr(written, "choices", ()) is None:
        reading = replace(reading, problems=[])  # there is no telling which names exist
    formulas: RollFormulas | ProcessFormulas | EncounterFormulas
    further: dict[str, tuple[Kind, str]] = {}  # columns that only a switch gives
    ranked: tuple[str, ...] = ()
    if isinstance(written, WrittenRoll):
        formulas = read_roll(written, first, reading)
        ranked = tuple(name for name, _ in written.outcomes or ())
    elif isinstance(written, WrittenProcess):
        formulas = read_process(written, first, reading)
    else:
        formulas = read_encounter(name, encounters.written, inputs, first, reading)
        encounters.read[fold(name)] = formulas
        further = further_columns(formulas, list(inputs), check)
    derived = [column for column, _ in written.figures or ()]
    _check_columns([*inputs, *(column for column, _ in formulas.columns), *derived], check)
    numbers = [column for column, kind in formulas.columns if kind != "text"] + list(further)
    figures = read_figures(written.figures or (), numbers, first, reading.at("figures"))
    columns: dict[str, Kind] = {**dict(formulas.columns), **dict.fromkeys(derived, "mean")}
    columns |= {column: kind for column, (kind, _) in further.items()}
    lower = reading.at("lower_is_better").among("column", written.lower_is_better or (), columns)
    chooses = reading.at("player_chooses").among("input", written.player_chooses or (), inputs)
    even = reading.at("even").among("column", written.even or (), columns)
    if even and not written.player_chooses:
        check.at("even").report('say among what it should be even, as in player_chooses = ["weapon"].')

    needs = dict.fromkeys(("habit_goal", "advice") if columns.get("advice") == "text" else (), "best")
    needs |= {column: option for column, (_, option) in further.items()}
    needs |= {column: needs[one] for column, needed in figures.reads.items() for one in needed if one in needs}
    options = [input_option(key, axis) for key, axis in inputs.items()]
    neutral = () if "mean_rounds" in lower or isinstance(written, WrittenRoll) else ("mean_rounds",)
    judged: dict[str, Kind] = {name: kind for name, kind in columns.items() if name not in (*needs, *neutral)}
    if EXPLAIN.name not in map(fold, inputs):
        options.append(EXPLAIN)
    read = [
        (place.removeprefix(check.place), formula) for place, formula in check.read if place.startswith(check.place)
    ]
    title = written.title or capital(name.replace("_", " "))
    place = Message(*Message(check.place).pieces[:-1])  # without its last colon
    keys = tuple(inputs)
    rows: WrittenRows
    if isinstance(formulas, EncounterFormulas):
        rows = EncounterRows(game, place, formulas, scope, inputs, read, figures, others=encounters.read)
        options += rows.options
        needs |= rows.further_keys
        keys += tuple(rows.further_keys)
        lower = tuple(dict.fromkeys((*lower, "wiped_out", "any_out", "out")))
    else:
        rows = WrittenRows(game, place, formulas, scope, inputs, read, figures)
    has_best = "best" in needs.values()
    return Table(
        f"{game} {fold(name)}",
        written.about or title,
        rows,
        (*options, *([switch("best", "best play for the goal, beside the habit")] if has_best else [])),
        keys,
        columns,
        needs=needs,
        trace=rows.trace if isinstance(rows, EncounterRows) else None,
        probes=tuple(usual_probes({key: tuple(axis) for key, axis in inputs.items()}, judged, ranked, lower, chooses)),
        reader=rows.reads_of,
        trials=written.simulate or 0,
        even=even,
        after=getattr(written, "after", None) or "",
        own=True,
        title=title,
        text=written.about or "",
        ranked=ranked,
        lower_is_better=lower,
        player_chooses=chooses,
        layouts=_ENCOUNTER_LAYOUTS if isinstance(rows, EncounterRows) else (),
        remarks={"advice": tuple(inputs)} if has_best else {},
    )


def _axes(
    written: WrittenTable, scope: Scope, data: Mapping[str, DataTable], check: Checker
) -> tuple[list[tuple[str, Axis]], Checker]:
    """The inputs, with the rows of data that they name. One that names an unknown row is in doubt from here on."""
    axes = []
    taken = {*scope.given, *(fold(key) for key, _ in written.inputs or ())}
    for key, axis in written.inputs or ():
        if fold(key) in data:
            check.at("inputs").report(f'{shown(key)} is also a data table. Rename the input, as in row = "{key}".')
            check = replace(check, doubtful=check.doubtful | {fold(key)})
            continue
        try:
            axes.append((key, with_rows(axis, data, taken - {fold(key)})))
        except InputError as error:
            check.at("inputs").at(key).report(message_of(error))
            check = replace(check, doubtful=check.doubtful | {fold(key)})
            axes.append((key, tuple((label, 0) for label, _ in axis)))
    return axes, check


def _check_columns(names: Sequence[str], check: Checker) -> None:
    for position, name in enumerate(names):
        check.apart([name], names[:position], "another column")
        check.apart([name], [other + end for other in names for end in _ENDS], "a simulated column's interval")
