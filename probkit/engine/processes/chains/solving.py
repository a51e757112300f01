"""The answers about a chain: its last states under the habit or under best play, exact or sampled."""

import functools
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from probkit.base.errors import InputError
from probkit.engine.arrays import Array, take
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.chains import policies
from probkit.engine.processes.chains.exploring import explore
from probkit.engine.processes.chains.graph import Graph, timed
from probkit.engine.processes.chains.model import ROUNDS, Chain, zeros
from probkit.engine.processes.chains.refusals import still_running
from probkit.engine.processes.chains.sampling import Departures, played_out
from probkit.engine.processes.chains.stepwise import without_repeats
from probkit.engine.results.cases import Cases, gathered, merged, no_fractions
from probkit.engine.results.estimates import Figure
from probkit.engine.running.budget import Budget

_MOST_CUTOFF = 1e-10  # an answer that could be further out than this is not exact


@dataclass(frozen=True, eq=False)
class Play:
    """A chain as an Experiment, under the habit. ``BestPlay.play`` is the one that best play makes.

    It gives one set of cases: the last states. ``cases.mean_of(ROUNDS)`` is the mean number of rounds, for which
    sampled cases have one more column.
    """

    chain: Chain
    departures: Departures | None = None
    task_size: int = 2**16

    def solve(self, fractions: bool) -> list[Cases]:
        if self.departures:
            return [best_play(self.chain, fractions).cases]
        if cases := without_repeats(self.chain, fractions):
            return [_checked(cases)]
        graph = explore(self.chain, fractions, free=False)
        return [_outcome(graph, graph.habit) if self.chain.rounds is None else _after(graph, self.chain.rounds)]

    def sample(self, trials: int, rng: Generator) -> list[Cases]:
        done, running = played_out(self.chain, self.departures, trials, rng)
        if len(running.weights):
            raise still_running(self.chain, running.columns)
        return [gathered(done)]


@dataclass(frozen=True, eq=False)
class BestPlay:
    """The play that makes the most of a chain's goal, among those that are sure to end. Ties keep the habit."""

    graph: Graph
    goals: Array  # of each state that is not running
    decided: policies.Decided
    is_chance: bool  # whether the goal is a test

    @functools.cached_property
    def cases(self) -> Cases:
        """The last states under best play, as ``Play.solve`` gives them."""
        return _outcome(self.graph, self.decided.policy)

    @functools.cached_property
    def habit_cases(self) -> Cases:
        return _outcome(self.graph, self.graph.habit)

    @property
    def goal(self) -> Figure:
        return goal_of(self.graph.chain, self.cases)

    @property
    def habit_goal(self) -> Figure:
        return goal_of(self.graph.chain, self.habit_cases)

    @property
    def play(self) -> Play:
        """An Experiment that rolls real dice and makes these decisions."""
        differs = self.decided.policy != self.graph.habit
        return Play(self.graph.chain, Departures(take(self.graph.states, differs), self.decided.policy[differs]))


def best_play(chain: Chain, fractions: bool = False) -> BestPlay:
    """Refuses a chain that the habit might not end from some state that any play can reach."""
    if chain.goal is None:
        raise InputError("best play needs a goal: a test or a number on the last state.")
    graph = explore(chain, fractions, free=True)
    if chain.rounds is not None:
        graph = timed(graph, chain.rounds)
    if not graph.ended.any():
        policies.visits(graph, graph.habit)  # refuses, and shows a state
    scores = chain.goal(take({name: graph.states[name] for name in graph.start.columns}, graph.ended))
    numbers = scores.astype(np.int64).astype(object if fractions else float)
    goals = zeros(graph.size, fractions) + numbers.min()  # beyond the cut-off, expect the worst
    goals[graph.ended] = numbers
    return BestPlay(graph, goals, policies.best(graph, goals), is_chance=scores.dtype == bool)


def goal_of(chain: Chain, cases: Cases) -> Figure:
    """The chance or the mean of the chain's goal over some last states, exact or sampled."""
    if chain.goal is None:
        raise InputError("the process has no goal.")
    scores = chain.goal({name: column for name, column in cases.columns.items() if name != ROUNDS})
    return cases.chance(scores) if scores.dtype == bool else cases.mean(scores)


def _outcome(graph: Graph, policy: Array) -> Cases:
    visits = policies.visits(graph, policy)
    beyond = float(visits[graph.beyond].sum())
    return _last_states(graph, np.where(graph.ended, visits, 0), visits[graph.running].sum(), beyond)


def _after(graph: Graph, most: int) -> Cases:
    """The states after so many rounds under the habit."""
    chances, rounds, budget = zeros(graph.size, graph.fractions), 0, Budget(graph.fractions)
    chances[: len(graph.start.weights)] = graph.start.weights
    for _ in range(most):
        states = (graph.running & (chances != 0)).nonzero()[0]
        if not len(states):
            break
        owners, targets, onward = graph.moves(states, graph.habit[states])
        budget.charge(len(owners))
        moving = chances[states]
        chances[states] = 0
        np.add.at(chances, targets, moving[owners] * onward)
        rounds += moving.sum()
    return _last_states(graph, chances, rounds, 0.0)


def _last_states(graph: Graph, chances: Array, rounds: float | Fraction, beyond: float) -> Cases:
    reached = (chances > 0).nonzero()[0]
    states = {name: graph.states[name][reached] for name in graph.start.columns}
    cases = merged(states, chances[reached], graph.start.cutoff + beyond + graph.cutoff * float(rounds))
    return _checked(replace(cases, means={ROUNDS: Fraction(rounds) if graph.fractions else float(rounds)}))


def _checked(cases: Cases) -> Cases:
    if cases.cutoff and cases.weights.dtype == object:
        raise no_fractions("this process")
    if cases.cutoff > _MOST_CUTOFF:
        raise InputError(
            "the process takes so many rounds that the rarest rolls of its exploding dice matter. "
            "Limit the explosions, or let it end sooner."
        )
    return cases
