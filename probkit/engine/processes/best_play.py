"""Best play: find every state that can be reached, then run the same stages backwards."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from probkit.engine.arrays import Array, Columns, locate
from probkit.engine.processes import forward, graphs
from probkit.engine.processes.forward import Entry
from probkit.engine.processes.plans import END, Plan, Stage, Test
from probkit.engine.results.cases import Cases
from probkit.engine.running.budget import Budget

Verdicts = dict[int, Array]  # by move: what the choice does, as [offered state, rest]; see graphs.step_back


@dataclass(frozen=True, eq=False)
class Decisions:
    """Best play's decisions in one stage, for a sampler to look up."""

    rests: Columns
    count: int
    choices: dict[int, tuple[Columns, Array]]

    def takes(self, position: int, state: Columns, size: int) -> Array:
        if position not in self.choices:
            return np.zeros(size, bool)
        offered, verdicts = self.choices[position]
        row, column = locate(offered, len(verdicts), state, size), locate(self.rests, self.count, state, size)
        return np.asarray((verdicts[row, column] > 0) & (row >= 0) & (column >= 0))


@dataclass(frozen=True, eq=False)
class BestPlay:
    checkpoints: list[Cases]
    shares: dict[str, float]  # by topic: how often the choice is made, of the times that it matters
    decisions: list[Decisions]


def best_play(plan: Plan, goal: Test, fractions: bool) -> BestPlay:
    """Make the choices so that the last state passes ``goal`` as often as it can. A tie declines the choice."""
    entries, exits, last = _explore(plan, fractions)
    values = goal(last).astype(int).astype(object if fractions else float)
    verdicts: list[Verdicts] = []
    for entry, cells in zip(reversed(entries), reversed(exits), strict=True):
        values, own = _decide(entry, cells, values)
        verdicts.insert(0, own)

    cases, checkpoints = forward.start(plan, fractions), []
    alive = np.zeros(1, int)  # which of the explored states best play reaches
    counts: dict[str, Array] = defaultdict(lambda: np.zeros(2))
    for stage, kept, entry, cells, own in zip(plan.stages, plan.remembered(), entries, exits, verdicts, strict=True):
        chances = replace(entry, cells=entry.cells[alive]).matrix(cases.weights)
        pushed = np.hstack(list(_follow(plan, stage, entry, chances, own, counts)))
        cases = forward.arrive(plan, stage, entry, cases, pushed, kept)
        alive = (pushed.ravel()[cells] > 0).nonzero()[0]
        if stage.checkpoint:
            checkpoints.append(forward.report(plan, cases))
    shares = {topic: float(made / (made + declined)) for topic, (made, declined) in counts.items() if made + declined}
    decisions = [_decisions(plan, entry, own) for entry, own in zip(entries, verdicts, strict=True)]
    return BestPlay(checkpoints, shares, decisions)


def _explore(plan: Plan, fractions: bool) -> tuple[list[Entry], list[Array], Columns]:
    state, budget, entries, exits = plan.first_state(), Budget(fractions), [], []
    for stage, kept in zip(plan.stages, plan.remembered(), strict=True):
        entry = forward.enter(plan, stage, state, kept, budget, free=True)
        reached = graphs.push(entry.graph, entry.matrix(np.ones(len(entry.cells), object if fractions else float)))
        cells = (reached.ravel() > 0).nonzero()[0]
        state = forward.states_at(plan, entry, cells, kept)
        entries.append(entry)
        exits.append(cells.astype(np.int32))
    return entries, exits, state


def _decide(entry: Entry, cells: Array, values: Array) -> tuple[Array, Verdicts]:
    """From the value of each state that leaves a stage, the value of each that enters, and the decisions between."""
    graph, rests = entry.graph, entry.shape[1]
    leaving = np.zeros((len(graph.exit_states[END]), rests), values.dtype)
    leaving.ravel()[cells] = values
    entering = np.empty(entry.shape, values.dtype)
    verdicts = {
        layer.position: np.empty((len(layer.movers), rests), np.int8) for layer in graph.layers if layer.offered
    }
    for stretch in graph.stretches(rests):
        matrix = leaving[graph.exits, stretch]
        for layer in reversed(graph.layers):
            matrix, verdict = graphs.step_back(layer, matrix)
            if verdict is not None:
                verdicts[layer.position][:, stretch] = verdict
        entering[:, stretch] = matrix
    return entering.ravel()[entry.cells], verdicts


def _follow(
    plan: Plan, stage: Stage, entry: Entry, chances: Array, verdicts: Verdicts, counts: dict[str, Array]
) -> Iterator[Array]:
    """Chances through a stage under best play. ``counts`` gains how often each topic's choice is made and declined."""
    for stretch in entry.graph.stretches(entry.shape[1]):
        matrix = chances[:, stretch]
        for layer in entry.graph.layers:
            takes = None
            if layer.offered:
                verdict, offered = verdicts[layer.position][:, stretch], matrix[layer.movers].astype(float)
                takes = verdict > 0
                both = np.array([(offered * takes).sum(axis=1), (offered * (verdict < 0)).sum(axis=1)])
                for topic, test in stage.moves[layer.position].topics.items():
                    counts[topic] += both @ test(layer.offered)
            matrix = graphs.step(matrix, layer, takes)
        yield graphs.leave(entry.graph, matrix, forward.totals_in(plan, stage))


def _decisions(plan: Plan, entry: Entry, verdicts: Verdicts) -> Decisions:
    choices = {
        layer.position: ({k: v for k, v in layer.offered.items() if k not in plan.totals}, verdicts[layer.position])
        for layer in entry.graph.layers
        if layer.offered
    }
    return Decisions(entry.rests, entry.shape[1], choices)
