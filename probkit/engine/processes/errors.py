"""Why a loop has no answer, each time with a state that shows it."""

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, LimitError, message_of
from probkit.engine.arrays import Columns
from probkit.engine.processes.model import Choice, Loop


class Endless(InputError):
    """A way to play under which the process may never end."""


class Runaway(LimitError):
    """A process that is still running after the most rounds that are followed."""


def never_ends(loop: Loop, states: Columns, row: int) -> Endless:
    if loop.endless:
        return Endless(f"it may never end. {loop.endless(states, row)}")
    has_choice = any(isinstance(move, Choice) and len(move.options) > 1 for move in loop.round.moves)
    how = " under the habit" if has_choice else ""
    cure = ", change the habit" if has_choice else ""
    return Endless(
        f"the process may never end: it can come to {loop.state.shown(states, row)}, and from there `until` never "
        f"comes true{how}. Check `until`{cure}, or give `{loop.rounds_key}` as well."
    )


def still_running(loop: Loop, states: Columns, fractions: bool = False) -> Runaway:
    if loop.endless:
        return Runaway(f"after {limits.STEPS.most:,} rounds, the limit, it has not ended. {loop.endless(states, 0)}")
    return Runaway(
        f"after {limits.STEPS.most:,} {loop.rounds_key}, the limit, the process can still be running, as at "
        f"{_farthest(loop, states)}. It may never end, or its state may grow without bound"
        f"{', and then it has no fraction' if fractions else ''}. "
        f"Check that `until` can come true, or give `{loop.rounds_key}` as well."
    )


def too_large(loop: Loop, error: LimitError, states: Columns, rounds: int) -> LimitError:
    """A limit's message, with how far the process had come."""
    if not rounds or loop.rounds is not None or loop.endless or isinstance(error, Runaway):
        return error
    return LimitError(
        message_of(error) + f" By round {rounds:,} the state can be {_farthest(loop, states)}. "
        "If a part of it grows without bound, cap that part with min or max."
    )


def _farthest(loop: Loop, states: Columns) -> str:
    distances = sum(np.abs(states[name], dtype=float) for name in loop.state.names)
    return loop.state.shown(states, int(np.argmax(distances)))
