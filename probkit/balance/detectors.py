"""Balance problems, found from a table's numbers alone."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from probkit.engine.results.estimates import Estimate, Figure
from probkit.study.probes import are_neighbours
from probkit.study.tables import Probe, Row

CLIFF = 0.35  # neighbouring steps at least this far apart
SPIRAL = 0.1  # a setback adds at least this much to the chance of the next
DRIFT = 0.01  # a pool moves by at least this share of its size at each step
SLIGHT = 0.001  # a smaller gap is lost when the two chances are written out, and nobody feels it in play
SLIGHT_SHARE = 0.01  # the same for two means, as a share of the larger
RARE = 0.25  # where at most this share of the steps goes the other way, the rest make a rule
NOISE = 1e-12
# A simulated gap counts from this many times its own 95 % margin. A search compares thousands of pairs, and luck alone
# gives such a gap to about one in a million.
BEYOND_LUCK = 2.5


class Case(NamedTuple):
    """One instance of a problem. A table's cases of one kind and ``cause`` are one finding."""

    kind: str
    cause: object  # it becomes a part of the finding's id, so it is the same in every language
    size: float
    key: str
    column: str
    rows: tuple[Row, ...]  # those compared, in order
    tally: tuple[int, int] = (0, 0)  # for a choice: in how many cases it is the worse one, and of how many
    who: str = ""  # a character of the study who rolls these dice
    met: bool = True  # whether it presses, as what the study's characters meet does. Other cases come later.
    broken: bool = False  # whether the rules contradict themselves here, which nobody can have meant
    of_means: bool = False  # whether its size is a share of a mean, which is no match for a gap between chances
    idle: bool = False  # it has the form of a problem, but tells nothing: a jump across a gap in the inputs, say
    root: object = None  # cases with the same root are one problem, in whichever table of the game it shows

    @property
    def figures(self) -> list[float]:
        return [float(row[self.column]) for row in self.rows]


def detect(
    probe: Probe, rows: Sequence[Row], keys: Sequence[str], more: Callable[[list[object]], list[Row]]
) -> list[Case]:
    """``more`` gives the rows for further values of the probe's key."""
    if not rows:
        return []
    if probe.looks_for in ("setback", "penalty") and not probe.values:
        set_back = {row[probe.key]: row for row in more([probe.then(row[probe.key]) for row in rows])}
        lines = [[row, set_back[probe.then(row[probe.key])]] for row in rows if set_back]
    else:
        lines = lines_along(probe.key, rows, keys, probe.part)
    return list(_DETECTORS[probe.looks_for](probe, lines))


def lines_along(key: str, rows: Sequence[Row], keys: Sequence[str], part: int | None = None) -> list[list[Row]]:
    """The rows in groups that differ only in ``key``, or only in one ``part`` of a pair such as d8/d6."""
    lines: dict[object, list[Row]] = {}
    for row in rows:
        others = [row[other] for other in keys if other != key and other in row]
        half = [] if part is None else [row[key].split("/")[1 - part]]
        lines.setdefault((*others, *half), []).append(row)
    return list(lines.values())


def interval(row: Row, column: str) -> tuple[float, float] | None:
    """The ends of a simulated figure, which a DataFrame has in columns of their own."""
    figure = row[column]
    if isinstance(figure, Estimate):
        return figure.low, figure.high
    low = row.get(f"{column}_low")
    high = row.get(f"{column}_high")
    return None if low is None or high is None else (low, high)


def ends_of(figure: Figure) -> tuple[float, float]:
    """Those of its interval. An exact figure is both."""
    return (figure.low, figure.high) if isinstance(figure, Estimate) else (float(figure), float(figure))


def gap(before: Row, after: Row, column: str) -> float:
    """The change in a figure. In a simulated table, only one that cannot be luck."""
    change = float(after[column]) - float(before[column])
    if not interval(before, column) and not interval(after, column):
        return change if abs(change) > NOISE else 0.0
    margin = math.hypot(_reach(before, column, upwards=change > 0), _reach(after, column, upwards=change < 0))
    return change if abs(change) > max(NOISE, BEYOND_LUCK * margin) else 0.0


def _reach(row: Row, column: str, upwards: bool) -> float:
    """How far a figure's interval reaches in one direction."""
    ends = interval(row, column)
    return abs(ends[upwards] - float(row[column])) if ends else 0.0


def relative_gap(before: Row, after: Row, column: str) -> float:
    """The change in a mean, as a share of the larger of the two. So it lies from -1 to 1, as that in a chance does."""
    change = gap(before, after, column)
    return change and change / max(abs(change), abs(float(before[column])), abs(float(after[column])))


def _change(probe: Probe, pair: tuple[Row, Row], column: str) -> float:
    return (relative_gap if column in probe.means else gap)(*pair, column)


def _steps(probe: Probe, lines: list[list[Row]]) -> Iterator[Case]:
    """A mean has no scale on which a step could be too large or too small, so it can only move the wrong way."""
    moving = {column: [_steps_in(probe, line, column) for line in lines] for column in probe.columns}
    # Where the steps' direction is not declared, a figure that the key never moves just does not depend on it.
    may_be_unrelated = not probe.sign and any(map(any, moving.values()))
    for column, own in moving.items():
        changes = [step.change for line in own for step in line]
        trend = sum(math.copysign(1, one) for one in changes) + sum(changes) / 1e6  # the way that most steps go
        sign = probe.sign or (1 if trend >= 0 else -1)
        with_trend = [[_Step(sign * step.change, step.pair) for step in line] for line in own]
        yield from _inversions(probe, column, with_trend)
        if column in probe.means or probe.looks_for == "switch":
            continue
        for change, pair in itertools.chain(*with_trend):
            if change >= CLIFF:
                idle = not _is_one_step(probe, pair)
                yield Case("cliff", None, change, probe.key, column, pair, idle=idle, root=_step_of(probe, pair))
        for line in lines:
            if interval(line[0], column):  # no sample can show that two chances are equal
                continue
            for run in _level_runs(line, column):
                if len(run) < len(line) or not may_be_unrelated:
                    end = "high" if run[0][column] >= 0.5 else "low"
                    idle = not probe.sign and _still_matters(probe, run)
                    yield Case("plateau", end, 0.0, probe.key, column, run, idle=idle, root=(probe.key, probe.columns))


class _Step(NamedTuple):
    change: float
    pair: tuple[Row, Row]


def _steps_in(probe: Probe, line: list[Row], column: str) -> list[_Step]:
    """Those that move the figure."""
    steps = (_Step(_change(probe, pair, column), pair) for pair in itertools.pairwise(line))
    return [step for step in steps if step.change]


def _is_one_step(probe: Probe, pair: Sequence[Row]) -> bool:
    return bool(probe.sign) or probe.part is not None or are_neighbours(pair[0][probe.key], pair[1][probe.key])


def _still_matters(probe: Probe, run: Sequence[Row]) -> bool:
    """Whether steps that leave one chance level move another; or, across a gap in the inputs, any figure at all."""
    columns = [column for column in probe.columns if column not in probe.means or not _is_one_step(probe, run)]
    return any(gap(run[0], run[-1], column) for column in columns)


def _runs(line: list[_Step]) -> list[int]:
    """How many steps in a row go the same way: [2, 3] for a figure that rises twice and then falls three times."""
    return [len(list(run)) for _, run in itertools.groupby(line, lambda step: step.change > 0)]


def _inversions(probe: Probe, column: str, lines: list[list[_Step]]) -> Iterator[Case]:
    """Some figures rise and then fall by their nature, as the chance of a tie does. That is no contradiction."""
    changes = [step.change for line in lines for step in line]
    is_rare = sum(change < 0 for change in changes) <= RARE * len(changes)
    is_switch = probe.looks_for == "switch"
    if is_switch and not is_rare:
        return
    of_means = column in probe.means
    is_wanted = column in probe.wanted
    has_hump = any(len(runs) == 2 and min(runs) >= 2 for runs in map(_runs, lines))
    for line in lines:
        zigzags = len(_runs(line)) > 2
        if probe.sign or is_switch:
            broken = not is_switch
        elif is_wanted:
            broken = zigzags or not has_hump
        else:
            broken = is_rare and not has_hump and (zigzags or of_means)
        idle = has_hump and not (broken or is_wanted or zigzags)
        for change, pair in line:
            if -change >= (SLIGHT_SHARE if of_means else SLIGHT):
                case = Case("inversion", probe.key if is_switch else None, -change, probe.key, column, pair)
                yield case._replace(broken=broken, idle=idle, of_means=of_means, root=_step_of(probe, pair))


def _step_of(probe: Probe, pair: tuple[Row, Row]) -> tuple[object, ...]:
    return probe.key, pair[0][probe.key], pair[1][probe.key]


def _helpful_penalties(probe: Probe, lines: list[list[Row]]) -> Iterator[Case]:
    for column, line in itertools.product(probe.columns, lines):
        pair = [row for value in probe.values for row in line if row[probe.key] == value] if probe.values else line
        help = gap(pair[0], pair[1], column) if len(pair) == 2 else 0.0
        if help >= SLIGHT:
            yield Case("inversion", probe.cause, help, probe.key, column, tuple(pair), broken=True)


def _level_runs(line: list[Row], column: str) -> Iterator[tuple[Row, ...]]:
    runs = [[line[0]]]
    for row in line[1:]:
        if abs(row[column] - runs[-1][0][column]) <= NOISE * max(row[column], runs[-1][0][column]):
            runs[-1].append(row)
        else:
            runs.append([row])
    return (tuple(run) for run in runs if len(run) > 1)


def _dominated(probe: Probe, lines: list[list[Row]]) -> Iterator[Case]:
    choices = [{row[probe.key]: row for row in line} for line in lines]
    on_offer = [value for value in probe.values if not _does_nothing(probe, value, choices)]
    for better, worse in itertools.permutations(on_offer, 2):
        pairs = [(choice[better], choice[worse]) for choice in choices if better in choice and worse in choice]
        losses = [(_loss(probe, pair, column), column, pair) for column in probe.columns for pair in pairs]
        if sum(loss < 0 for loss, _, _ in losses) <= probe.exceptions * len(losses):
            tally = sum(loss > 0 for loss, _, _ in losses), len(losses)
            for loss, column, pair in losses:
                if loss >= SLIGHT and (not probe.exceptions or tally[0] > tally[1] / 2):
                    yield Case(
                        "dominated", worse, loss, probe.key, column, pair, tally, root=(probe.key, probe.columns)
                    )


def _does_nothing(probe: Probe, value: object, choices: list[dict[object, Row]]) -> bool:
    pairs = [(choice[probe.idle], choice[value]) for choice in choices if probe.idle in choice and value in choice]
    return bool(pairs) and not any(gap(*pair, column) for pair in pairs for column in probe.columns)


def _loss(probe: Probe, pair: tuple[Row, Row], column: str) -> float:
    """How much worse the second choice is."""
    return (probe.sign if column in probe.lower else -probe.sign) * _change(probe, pair, column)


def _traps(probe: Probe, lines: list[list[Row]]) -> Iterator[Case]:
    """Nobody spends on what is out of reach, so that is no trap. What buys something at a risk is a gamble."""
    for column, (unspent, *spent) in itertools.product(probe.columns, lines):
        for row in spent:
            harm = -probe.sign * gap(unspent, row, column)
            good = float(row[probe.buys]) - float(unspent[probe.buys]) if probe.buys else 0.0
            if harm > 0 and harm - good >= SLIGHT and (not probe.buys or row[probe.buys] >= SLIGHT):
                yield Case("trap", None, harm - good, probe.key, column, (unspent, row), broken=not probe.buys)


def _spirals(probe: Probe, lines: list[list[Row]]) -> Iterator[Case]:
    for column, (row, set_back) in itertools.product(probe.columns, lines):
        rise = gap(row, set_back, column)
        if rise >= SPIRAL:
            yield Case("spiral", None, rise, probe.key, column, (row, set_back))


def _drift(probe: Probe, lines: list[list[Row]]) -> Iterator[Case]:
    for column, line in itertools.product(probe.columns, lines):
        share = abs(gap(line[0], line[1], column)) / probe.then(line[0]) if len(line) > 1 else 0
        if share >= DRIFT:
            yield Case("drift", None, share, probe.key, column, (line[0], line[1]))


_DETECTORS = {
    "steps": _steps,
    "switch": _steps,
    "penalty": _helpful_penalties,
    "choice": _dominated,
    "spend": _traps,
    "setback": _spirals,
    "time": _drift,
}
