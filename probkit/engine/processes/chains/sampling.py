"""Playing a chain with real dice. Every trial rolls its own, and trials in the same state share a row."""

from dataclasses import dataclass, replace

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, Columns, locate, take
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.chains.model import ROUNDS, Chain, whole_numbers
from probkit.engine.results.cases import Cases, gather_into, gathered, merged


@dataclass(frozen=True, eq=False)
class Departures:
    """The states in which best play leaves the habit, and its choice in each. They may hold ``ROUNDS`` played."""

    states: Columns
    choices: Array

    def applied(self, habit: Array, states: Columns, played: int) -> Array:
        known, choices = self.states, self.choices
        if ROUNDS in known:
            now = known[ROUNDS] == played
            known, choices = take({name: known[name] for name in states}, now), choices[now]
        if not len(choices):
            return habit
        places = locate(known, len(choices), states, len(habit))
        return np.where(places >= 0, choices[places], habit)


def played_out(chain: Chain, departures: Departures | None, trials: int, rng: Generator) -> tuple[list[Cases], Cases]:
    """The last states of the trials that end, each with its ``ROUNDS``; and those still running at the limit."""
    cases, done = chain.first_states(chain.start.sample(trials, rng)[0]), list[Cases]()
    for played in range(limits.STEPS.most + 1):
        over = chain.ends_at(cases.columns, played)
        if over.any():
            last = cases.where(over)
            gather_into(done, replace(last, columns=last.columns | {ROUNDS: np.full(len(last.weights), played)}))
            cases = cases.where(~over)
        if over.all() or played == limits.STEPS.most:
            break
        policy = chain.options(cases.columns)[1]
        if departures:
            policy = departures.applied(policy, cases.columns, played)
        cases = _next_round(chain, cases, policy, rng)
    return done, cases


def _next_round(chain: Chain, cases: Cases, policy: Array, rng: Generator) -> Cases:
    after = []
    for position, choice in enumerate(chain.choices):
        own = cases.where(policy == position)
        if len(own.weights):
            found = choice.sample(own.columns, own.weights, rng)
            after.append(merged(whole_numbers({name: found.states[name] for name in own.columns}), found.weights))
    return gathered(after)
