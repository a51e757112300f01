"""Why a chain has no answer, each time with a state that shows it."""

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, LimitError
from probkit.engine.arrays import Columns
from probkit.engine.processes.chains.model import Chain


class Endless(InputError):
    """A policy under which the process may never end."""


class Runaway(LimitError):
    """A process that is still running after the most rounds that are followed."""


def never_ends(chain: Chain, states: Columns, row: int) -> Endless:
    how, cure = (" under the habit", ", change the habit") if len(chain.choices) > 1 else ("", "")
    return Endless(
        f"the process may never end: it can come to {chain.shown(states, row)}, and from there `until` never comes "
        f"true{how}. Check `until`{cure}, or give `{chain.rounds_key}` as well."
    )


def still_running(chain: Chain, states: Columns, fractions: bool = False) -> Runaway:
    return Runaway(
        f"after {limits.STEPS.most:,} {chain.rounds_key}, the limit, the process can still be running, as at "
        f"{_farthest(chain, states)}. It may never end, or its state may grow without bound"
        f"{', and then it has no fraction' if fractions else ''}. "
        f"Check that `until` can come true, or give `{chain.rounds_key}` as well."
    )


def too_large(chain: Chain, error: LimitError, states: Columns, rounds: int) -> LimitError:
    """A limit's message, with how far the process had come."""
    if not rounds or chain.rounds is not None or isinstance(error, Runaway):
        return error
    return LimitError(
        f"{error} By round {rounds:,} the state can be {_farthest(chain, states)}. "
        "If a part of it grows without bound, cap that part with min or max."
    )


def _farthest(chain: Chain, states: Columns) -> str:
    return chain.shown(states, int(np.abs(np.array(list(states.values()), float)).sum(axis=0).argmax()))
