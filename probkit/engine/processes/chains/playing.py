"""Playing a chain round by round: with real dice, or exactly for as long as no state comes up again."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from probkit.base import limits
from probkit.base.errors import LimitError
from probkit.engine.arrays import Array, Columns, locate, take
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.chains.listing import LEFT, Lister, still_running, too_large
from probkit.engine.processes.chains.model import ROUNDS, Chain, count, whole_numbers
from probkit.engine.results.cases import Cases, gather_into, gathered, merged
from probkit.engine.running.budget import TOO_LARGE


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


def sampled(chain: Chain, departures: Departures | None, trials: int, rng: Generator) -> Cases:
    """The last states of so many trials, each with its ``ROUNDS``. Trials in the same state share a row."""
    cases, done, played = chain.first_states(chain.start.sample(trials, rng)[0]), list[Cases](), 0
    while True:
        over = _over(chain, cases, played)
        if over.any():
            last = cases.where(over)
            gather_into(done, replace(last, columns=last.columns | {ROUNDS: np.full(len(last.weights), played)}))
            if over.all():
                return gathered(done)
            cases = cases.where(~over)
        if played == limits.STEPS.most:
            raise still_running(chain, cases.columns, int(cases.weights.argmax()), cases.weights.sum() / trials, False)
        policy, after = chain.options(cases.columns)[1], []
        if departures:
            policy = departures.applied(policy, cases.columns, played)
        for position, choice in enumerate(chain.choices):
            if len((own := cases.where(policy == position)).weights):
                found = choice.sample(own.columns, own.weights, rng)
                after.append(merged(whole_numbers({name: found.states[name] for name in own.columns}), found.weights))
        cases, played = gathered(after), played + 1


def without_repeats(chain: Chain, fractions: bool) -> Cases | None:
    """The last states under the habit; or None as soon as a state is seen to come up in two rounds.

    A state that counts its rounds never comes up again. A graph of it would take much memory and save no work.
    """
    lister, start = Lister(chain, fractions), chain.first_states(chain.start.solve(fractions)[0])
    cases, done, played = start, list[Cases](), 0
    rounds, left = Fraction(0) if fractions else 0.0, 0.0
    landmark: Columns = {}  # the states of the last round whose number is a power of two, as in Brent's cycle search
    while True:
        over = _over(chain, cases, played)
        if over.any():
            gather_into(done, cases.where(over))
            cases = cases.where(~over)
        running = cases.weights.sum()
        if not running or (running < LEFT and not fractions and chain.rounds is None):
            left = float(running)
            break
        if landmark and locate(landmark, count(landmark), cases.columns, len(cases.weights)).max() >= 0:
            return None
        if played.bit_count() <= 1:
            landmark = cases.columns
        if played == limits.STEPS.most:
            raise still_running(chain, cases.columns, int(cases.weights.argmax()), float(running), fractions)
        try:
            cases = _next_round(lister, cases)
        except LimitError as error:
            raise too_large(chain, error, cases.columns, played) from None
        rounds, played = rounds + running, played + 1
    last = gathered(done)
    cutoff = start.cutoff + left + lister.cutoff * float(rounds)
    return replace(merged(last.columns, last.weights, cutoff), means={ROUNDS: rounds if fractions else float(rounds)})


def _over(chain: Chain, cases: Cases, played: int) -> Array:
    return np.ones(len(cases.weights), bool) if played == chain.rounds else chain.ends_at(cases.columns)


def _next_round(lister: Lister, cases: Cases) -> Cases:
    policy, after = lister.chain.options(cases.columns)[1], list[Cases]()
    for choice in range(len(lister.chain.choices)):
        for rows, found in lister.rounds(choice, cases.columns, (policy == choice).nonzero()[0]):
            gather_into(after, merged(found.states, cases.weights[rows][found.sources] * found.weights))
            limits.STATES.check(len(after[0].weights), TOO_LARGE)
    return gathered(after)
