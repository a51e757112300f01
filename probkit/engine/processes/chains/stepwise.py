"""Working out a chain round by round, for as long as no state comes up again."""

from dataclasses import replace
from fractions import Fraction

from probkit.base import limits
from probkit.base.errors import LimitError
from probkit.engine.arrays import Columns, locate
from probkit.engine.processes.chains.listing import LEFT, Lister
from probkit.engine.processes.chains.model import ROUNDS, Chain, count
from probkit.engine.processes.chains.refusals import still_running, too_large
from probkit.engine.results.cases import Cases, gather_into, gathered, merged
from probkit.engine.running.budget import TOO_LARGE


def without_repeats(chain: Chain, fractions: bool) -> Cases | None:
    """The last states under the habit; or None as soon as a state is seen to come up in two rounds.

    A state that counts its rounds never comes up again. A graph of it would take much memory and save no work.
    """
    lister, start = Lister(chain, fractions), chain.first_states(chain.start.solve(fractions)[0])
    cases, done, played = start, list[Cases](), 0
    rounds, left = Fraction(0) if fractions else 0.0, 0.0
    landmark: Columns = {}  # the states of the last round whose number is a power of two, as in Brent's cycle search
    while True:
        over = chain.ends_at(cases.columns, played)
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
            raise still_running(chain, cases.columns, fractions)
        try:
            cases = _next_round(lister, cases)
        except LimitError as error:
            raise too_large(chain, error, cases.columns, played) from None
        rounds, played = rounds + running, played + 1
    last = gathered(done)
    cutoff = start.cutoff + left + lister.cutoff * float(rounds)
    return replace(merged(last.columns, last.weights, cutoff), means={ROUNDS: rounds if fractions else float(rounds)})


def _next_round(lister: Lister, cases: Cases) -> Cases:
    policy, after = lister.chain.options(cases.columns)[1], list[Cases]()
    for choice in range(len(lister.chain.choices)):
        for rows, found in lister.rounds(choice, cases.columns, (policy == choice).nonzero()[0]):
            gather_into(after, merged(found.states, cases.weights[rows][found.sources] * found.weights))
            limits.STATES.check(len(after[0].weights), TOO_LARGE)
    return gathered(after)
