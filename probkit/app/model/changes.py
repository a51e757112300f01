"""Changes that the figures suggest, written into the text: a cure, a result of tuning, a target."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from probkit.app.model.reading import Games, Path, study_in
from probkit.app.model.values import plain, value_of
from probkit.base.errors import InputError, gathered_warnings, listed
from probkit.base.readers import Takes, fold
from probkit.games.written.records import KINDS
from probkit.study.addresses import Address, address, at
from probkit.study.editing import append_entry, set_value, value_at
from probkit.study.model import Study
from probkit.study.overrides import with_changes
from probkit.study.syntax import parsed, value_in
from probkit.study.tables import Kind, Row, Table

_CHANCE_LEEWAY = 5  # points either side of a chance, for a target to start from
_MEAN_LEEWAY = 0.1  # and the share of a mean


def with_adopted(text: str, games: Games, changes: Sequence[tuple[str, object]]) -> tuple[str, Path]:
    """The text with changes as ``--rule`` takes them, and where the last one stands.

    It is read back, and must mean just what they do.
    """
    where: Path = ()
    with gathered_warnings(pass_on=False):
        study = study_in(text, games)
        changed = with_changes(study, changes)
        places = [(address(name, study), value) for name, value in changes]
        for place, typed in places:
            for path in place.paths:
                value = at(changed.section(place.game), path)
                if value == at(study.section(place.game), path):
                    continue
                as_typed = place.entry is None and isinstance(typed, str)
                where = path_in_text(place, path, study)
                text = set_value(text, where, value_of(str(typed), Takes()) if as_typed else plain(value))
        written = study_in(text, games)
    if any(written.section(place.game) != changed.section(place.game) for place, _ in places):
        raise InputError(f"{listed(name for name, _ in changes)} cannot be written safely. Change it in the text.")
    return text, where


def path_in_text(place: Address, path: Path, study: Study) -> Path:
    """Where one of an address's paths stands in the study file."""
    section = study.game(place.game).rules_path[:-1]
    return (*section, *(step if isinstance(step, int) else fold(step) for step in path))


def simulated_records(table: Table, study: Study) -> list[tuple[Path, Any]]:
    """The records that a table has rows for, if each may ask to be simulated; with their paths."""
    lists = {f"{key}s": vars(study.section(table.game)).get(f"{key}s", ()) for key in table.keys if table.simulated}
    records = (((table.game, kind, position), one) for kind in lists for position, one in enumerate(lists[kind]))
    return [(path, record) for path, record in records if hasattr(record, "simulate")]


def trials_in_study(table: Table, study: Study) -> int:
    """The most that the study asks for in this table. With none, the table is exact."""
    return max([table.trials, *(record.simulate or 0 for _, record in simulated_records(table, study))])


def with_trials(text: str, study: Study, table: Table, row: Row, trials: int) -> str | None:
    """The text in which every tool simulates this row, or None if the study cannot ask for that."""
    for path, record in simulated_records(table, study):
        if record.name == row.get(str(path[1]).removesuffix("s")):
            return set_value(text, (*path, "simulate"), trials)
    game = value_in(parsed(text), ("games", table.game)) or {}
    name = fold(table.name.partition(" ")[2])
    for kind in KINDS:
        if value_in(game, (kind, name)) is not None:
            return set_value(text, ("games", table.game, kind, name, "simulate"), trials)
    return None


def unused_name(wanted: str, taken: Iterable[object]) -> str:
    """The name, with a number after it if it is taken."""
    folded = set(map(fold, taken))
    names = (wanted if count == 1 else f"{wanted} {count}" for count in range(1, len(folded) + 2))
    return next(name for name in names if fold(name) not in folded)


def with_target(
    text: str, name: str, table: str, where: Mapping[str, Any], column: str, kind: Kind, figure: float
) -> str:
    """The text with one more target, whose range lies round the figure as it is."""
    between: Sequence[str | float]
    if kind == "mean":
        leeway = max(abs(figure) * _MEAN_LEEWAY, _MEAN_LEEWAY)
        between = [round(figure - leeway, 2), round(figure + leeway, 2)]
    else:
        points = round(100 * figure)
        least = 0 if kind == "chance" else -100
        between = [f"{max(points - _CHANCE_LEEWAY, least)}%", f"{min(points + _CHANCE_LEEWAY, 100)}%"]
    names = [value_at(text, ("targets", at, "name")) for at in range(len(value_at(text, ["targets"]) or ()))]
    target = {"name": unused_name(name, names), "table": table, "where": where, "column": column, "between": between}
    return append_entry(text, ["targets"], {key: value for key, value in target.items() if value})
