"""Best play: find every state that any play can reach, then go through the same graphs backwards."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from probkit.base.progress import tracked
from probkit.engine.arrays import Array, Columns, stack, take
from probkit.engine.processes import graphs, loops, solving, stages
from probkit.engine.processes.graphs import Graph, Policy, Watcher
from probkit.engine.processes.model import Plan, Step, Test
from probkit.engine.processes.rounds import Rounds
from probkit.engine.processes.sampling import Decisions, StepDecisions
from probkit.engine.results.cases import Cases
from probkit.engine.running.budget import Budget
from probkit.engine.running.threads import one_thread


@dataclass(eq=False)
class Explored:
    """One step with all that any play can do in it. The decisions are by the position of their level."""

    step: Step
    graph: Graph
    cells: Array  # those of the matrix [exit, rest] that can be reached; they are the entries of the next step
    watched: Columns  # their states, if there is a checkpoint
    made: dict[int, Array] = field(default_factory=dict)
    matters: dict[int, Array] = field(default_factory=dict)  # [node, rest]: some option is worse than another
    worth: dict[int, Array] = field(default_factory=dict)  # in a loop, for advice

    @property
    def policy(self) -> Policy:
        return [self.made.get(position) for position in range(len(self.graph.levels))]


@dataclass(frozen=True, eq=False)
class BestPlay:
    plan: Plan
    explored: Sequence[Explored]
    first: Cases
    goals: Array  # of each last state

    @cached_property
    def checkpoints(self) -> list[Cases]:
        """The plan's reports under best play."""
        return self._reports(self._played[0])

    @property
    def last_chances(self) -> Array:
        """The chance of each last state under best play."""
        return self._played[0][-1].weights

    @property
    def shares(self) -> dict[str, float]:
        """By topic, how often best play leaves the first option, of the times that the choice matters."""
        return {topic: float(left / (left + kept)) for topic, (left, kept) in self._played[1].items() if left + kept}

    @cached_property
    def habit_checkpoints(self) -> list[Cases]:
        return self._reports(self.follow([one.graph.habit for one in self.explored]))

    @property
    def run(self) -> solving.Run:
        """For rolling real dice under these decisions."""
        return solving.Run(self.plan, [_decisions(one, self.plan.totals) for one in self.explored])

    def follow(self, policies: Sequence[Policy], watchers: Sequence[Watcher | None] = ()) -> Iterator[Cases]:
        """The cases at each checkpoint under any policies, with a row for each state that any play can reach."""
        cases = self.first
        for position, one in enumerate(tracked("Following the play", self.explored)):
            watcher = watchers[position] if watchers else None
            flow = graphs.flow(one.graph, one.graph.entered(cases.weights), policies[position], watcher)
            cases = stages.carried_on(one.step, one.graph, cases, flow, one.watched, flow.exits.ravel()[one.cells])
            if one.step.stage.checkpoint:
                yield cases

    @cached_property
    def _played(self) -> tuple[list[Cases], dict[str, Array]]:
        counts: dict[str, Array] = defaultdict(lambda: np.zeros(2))
        watchers = [_counting_topics(one, counts) for one in self.explored]
        return list(self.follow([one.policy for one in self.explored], watchers)), counts

    def _reports(self, followed: Iterable[Cases]) -> list[Cases]:
        return [solving.report(self.plan, cases.where(cases.weights > 0)) for cases in followed]


def best_play(plan: Plan, goal: Test, fractions: bool = False) -> BestPlay:
    """Make the choices so that the mean of ``goal``, a test or a number on the last state, is as high as it can be.

    Only play that is sure to end counts. A loop is refused if the habit might not end it from a state that any play
    can reach.
    """
    budget = Budget(fractions)
    first = solving.first_cases(plan, budget)
    with one_thread():
        explored, last = _explore(plan, first.columns, budget)
        goals = goal(last)
        values = goals.astype(np.int64).astype(object if fractions else float)
        for one in tracked("Finding best play", explored[::-1]):
            values = _decide(one, values)
    return BestPlay(plan, explored, first, goals)


def _explore(plan: Plan, state: Columns, budget: Budget) -> tuple[list[Explored], Columns]:
    explored = []
    size = 1
    for step in tracked("Finding states", plan.steps):
        if step.loop:
            graph = loops.graph_of(Rounds(step, step.loop, Cases(state, budget.ones(size)), budget), free=True)
        else:
            graph = stages.graph_of(step, state, size, plan.totals, budget, free=True)
        if graph.width == 1:
            cells = np.arange(len(graph.exits))
        else:
            reached = stages.flow_through(graph, graph.entered(budget.ones(size))).exits
            cells = (reached.ravel() > 0).nonzero()[0].astype(np.int32)
        if step.loop and not len(cells):
            graphs.flow(graph, graph.entered(budget.ones(size)), graph.habit)  # refuses, and shows a state
        state = stages.states_at(plan, step, graph, cells)
        size = len(cells)
        watched = {name: state[name] for name in plan.watch if name in state and step.stage.checkpoint}
        explored.append(Explored(step, graph, cells, watched))
    return explored, state


def _decide(one: Explored, leaving: Array) -> Array:
    """From the value of each state that leaves a step, the value of each that enters. Notes the decisions between."""
    graph = one.graph
    exits = np.zeros((len(graph.exits), graph.width), leaving.dtype)
    exits.ravel()[one.cells] = leaving
    entering = np.empty((graph.first_nodes, graph.width), leaving.dtype)
    for stretch in graph.stretches(graph.width):
        own = exits[:, stretch]
        values = np.zeros((graph.size, own.shape[1]), leaving.dtype)
        values[graph.exits] = own
        if len(graph.beyond):
            values[graph.beyond] = leaving.min()  # beyond the cut-off, expect the worst
        for position, decided in graphs.decide(graph, values):
            if position not in one.made:
                one.made[position] = np.empty((len(decided.made), graph.width), np.min_scalar_type(len(decided.worth)))
                one.matters[position] = np.empty(one.made[position].shape, bool)
            one.made[position][:, stretch] = decided.made
            one.matters[position][:, stretch] = decided.beaten.any(axis=0)
            if one.step.loop:
                one.worth[position] = decided.worth[:, :, 0].astype(float)
        entering[:, stretch] = values[: len(entering)]
    return np.asarray(entering.ravel()[graph.entries])


def _counting_topics(one: Explored, counts: dict[str, Array]) -> Watcher:
    """Adds to each topic how often the first option is left, and how often it is kept, where that matters."""

    def count(position: int, stretch: slice, visits: Array) -> None:
        offer = one.graph.levels[position].offer
        if offer and offer.choice.topics:
            left = one.made[position][:, stretch] > 0
            kept = one.matters[position][:, stretch] & ~left
            both = np.array([(visits * left).sum(axis=1), (visits * kept).sum(axis=1)], float)
            for topic, test in offer.choice.topics.items():
                counts[topic] += (both * test(offer.states)).sum(axis=1)

    return count


def _decisions(one: Explored, totals: Sequence[str]) -> StepDecisions:
    """Only the states in which best play leaves the habit."""
    by_round = one.step.loop is not None and one.step.loop.rounds is not None
    parts: dict[tuple[int, int | None], list[tuple[Columns, Array]]] = defaultdict(list)
    for position, level in enumerate(one.graph.levels):
        if level.offer:
            differs = (one.made[position] != level.offer.habit[:, None]).any(axis=1)
            states = {name: column for name, column in level.offer.states.items() if name not in totals}
            if differs.any():
                place = (level.offer.position, position if by_round else None)
                parts[place].append((take(states, differs), one.made[position][differs]))
    return {
        place: Decisions(
            stack([states for states, _ in own]), one.graph.rests, np.concatenate([made for _, made in own])
        )
        for place, own in parts.items()
    }
