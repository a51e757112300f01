"""Balance problems, found from a table's numbers alone."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from probkit.study.tables import Probe, Row

CLIFF = 0.35  # neighbouring steps at least this far apart
SPIRAL = 0.1  # a setback adds at least this much to the chance of the next
DRIFT = 0.01  # a pool moves by at least this share of its size at each step
NOISE = 1e-12


class Case(NamedTuple):
    """One instance of a problem. Cases of one kind and ``cause`` are one finding."""

    kind: str
    cause: object
    size: float
    key: str | None
    column: str
    rows: tuple[Row, ...]  # those compared, in order
    other_column: str | None = None  # the first row's column, where it differs

    @property
    def figures(self) -> list[float]:
        columns = [self.other_column or self.column, *[self.column] * (len(self.rows) - 1)]
        return [float(row[column]) for row, column in zip(self.rows, columns, strict=True)]


def detect(
    probe: Probe, rows: Sequence[Row], keys: Sequence[str], more: Callable[[list[object]], list[Row]]
) -> list[Case]:
    """``more`` gives the rows for further values of the probe's key."""
    if not rows:
        return []
    if probe.key is None:
        return list(_spent_within(probe, rows))
    if probe.looks_for == "setback":
        return list(_spirals(probe, rows, more([probe.then(row[probe.key]) for row in rows])))
    lines: dict[object, list[Row]] = {}
    for row in rows:
        others = [row[key] for key in keys if key != probe.key and key in row]
        half = [] if probe.part is None else [row[probe.key].split("/")[1 - probe.part]]
        lines.setdefault((*others, *half), []).append(row)
    look = {"steps": _steps, "choice": _dominated, "spend": _traps, "time": _drift}[probe.looks_for]
    return list(look(probe, list(lines.values())))


def _gap(before: Row, after: Row, column: str) -> float:
    """The change in a figure. In a simulated table, only one that the intervals do not cover."""
    low, high = f"{column}_low", f"{column}_high"
    if low in before and before[low] <= after[high] and after[low] <= before[high]:
        return 0.0
    gap = float(after[column] - before[column])
    return gap if abs(gap) > NOISE else 0.0


def _steps(probe: Probe, lines: list[list[Row]]) -> Iterator[Case]:
    for column in probe.columns:
        gaps = [_gap(*pair, column) for line in lines for pair in itertools.pairwise(line)]
        trend = sum(math.copysign(1, gap) for gap in gaps if gap) + sum(gaps) / 1e6  # the way that most steps go
        sign = probe.sign or (1 if trend >= 0 else -1)
        for line in lines:
            for pair in itertools.pairwise(line):
                gap = sign * _gap(*pair, column)
                if gap < 0:
                    yield Case("inversion", None, -gap, probe.key, column, pair)
                elif gap >= CLIFF:
                    yield Case("cliff", None, gap, probe.key, column, pair)
            if f"{column}_low" not in line[0]:  # no sample can show that two chances are equal
                for run in _level_runs(line, column):
                    yield Case("plateau", run[0][column] >= 0.5, 0.0, probe.key, column, run)


def _level_runs(line: list[Row], column: str) -> Iterator[tuple[Row, ...]]:
    runs = [[line[0]]]
    for row in line[1:]:
        if abs(row[column] - runs[-1][0][column]) <= NOISE * max(row[column], runs[-1][0][column]):
            runs[-1].append(row)
        else:
            runs.append([row])
    return (tuple(run) for run in runs if len(run) > 1)


def _dominated(probe: Probe, lines: list[list[Row]]) -> Iterator[Case]:
    choices = [{row[str(probe.key)]: row for row in line} for line in lines]
    for better, worse in itertools.permutations(probe.values, 2):
        pairs = [(choice[better], choice[worse]) for choice in choices if better in choice and worse in choice]
        losses = [(_loss(probe, pair, column), column, pair) for column in probe.columns for pair in pairs]
        if all(loss >= 0 for loss, _, _ in losses):
            yield from (
                Case("dominated", worse, loss, probe.key, column, pair) for loss, column, pair in losses if loss
            )


def _loss(probe: Probe, pair: tuple[Row, Row], column: str) -> float:
    """How much worse the second choice is. For a mean, as a share of the larger."""
    loss = (probe.sign if column in probe.lower else -probe.sign) * _gap(*pair, column)
    return min(loss / max(abs(row[column]) for row in pair), 1) if loss and column in probe.means else loss


def _traps(probe: Probe, lines: list[list[Row]]) -> Iterator[Case]:
    for column, (unspent, *spent) in itertools.product(probe.columns, lines):
        for row in spent:
            if (loss := -probe.sign * _gap(unspent, row, column)) > 0:
                yield Case("trap", column, loss, probe.key, column, (unspent, row))


def _spent_within(probe: Probe, rows: Sequence[Row]) -> Iterator[Case]:
    unspent, spent = probe.columns
    for row in rows:
        if (loss := probe.sign * (row[unspent] - row[spent])) > NOISE:
            yield Case("trap", spent, loss, None, spent, (row, row), unspent)


def _spirals(probe: Probe, rows: Sequence[Row], set_back: list[Row]) -> Iterator[Case]:
    key = str(probe.key)
    after = {row[key]: row for row in set_back}
    for column, row in itertools.product(probe.columns, rows):
        pair = row, after[probe.then(row[key])]
        if (gap := _gap(*pair, column)) >= SPIRAL:
            yield Case("spiral", column, gap, key, column, pair)


def _drift(probe: Probe, lines: list[list[Row]]) -> Iterator[Case]:
    for column, line in itertools.product(probe.columns, lines):
        if len(line) > 1 and (share := abs(_gap(line[0], line[1], column)) / probe.then(line[0])) >= DRIFT:
            yield Case("drift", column, share, probe.key, column, (line[0], line[1]))
