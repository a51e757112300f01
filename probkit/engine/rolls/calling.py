"""Calling a designer's own function, whether it is written for one roll or for arrays of them.

A rule means what it gives for each roll alone. Arrays are only a faster way there: their results count where every
step is known to keep the rolls apart, and are checked against single rolls where one is not.
"""

import contextlib
import inspect
import random
import sys
import threading
from collections.abc import Callable, Collection
from contextvars import ContextVar
from typing import Any

import numpy as np

from probkit.base.errors import InputError, listed, shown, warn
from probkit.base.progress import tracked
from probkit.engine.arrays import Columns, take
from probkit.engine.rolls.bulk import Attempt, Bulk, scattered
from probkit.engine.rolls.plain import each_result, one_by_one
from probkit.engine.rolls.rebinding import OWN_CHANCE
from probkit.engine.rolls.returned import RESULT, by_name
from probkit.engine.rolls.watch import MIXING, Refusal, Seen

__all__ = ["RESULT", "call", "check_arguments", "check_outside_rule", "wanted"]

_SAMPLE = 12  # rolls of a plain rule that are read one by one, though arrays have given their results
_SECOND_READING = 4096  # rolls on which a rule with += is tried both ways
_SINGLY = 20_000  # the most rolls that are each tried alone, as arrays of one
_MIXES = (
    "the rule's result for one roll depends on other rolls, or on chance. Give np.sum, np.max, np.sort "
    "and the like axis=0, and pass every die in as an argument."
)
_IN_RULE = ContextVar("in_rule", default=False)
Singly = Callable[[], Columns]  # the results of calling the rule once for each roll


def check_arguments(function: object, names: Collection[str]) -> None:
    if not callable(function):
        raise InputError(f"expected a function, not {shown(function)}. Pass its name, without brackets.")
    try:
        inspect.signature(function).bind(**dict.fromkeys(names))
    except TypeError as error:
        raise InputError(f"the function does not take what it is given ({listed(names)}): {error}.") from None
    except ValueError:  # a built-in without a signature
        pass


def wanted(function: Callable[..., object], offered: Collection[str]) -> list[str]:
    """The offered names that a function asks for."""
    parameters = inspect.signature(function).parameters.values() if callable(function) else ()
    everything = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    names = [name for name in offered if everything or name in {parameter.name for parameter in parameters}]
    try:
        check_arguments(function, names)
    except InputError as error:
        raise InputError(f"{error} It may ask for: {listed(offered)}.") from None
    return names


def call(function: Callable[..., object], columns: Columns, size: int, unchanged: Columns | None = None) -> Columns:
    """The function's results for ``size`` rolls, one column each.

    A plain function may leave a name out of its dict for some rolls. Those keep their value in ``unchanged``, which
    by default is the function's own arguments.
    """
    token = _IN_RULE.set(True)
    try:
        return _without_chance(lambda: _call(function, columns, size, columns if unchanged is None else unchanged))
    finally:
        _IN_RULE.reset(token)


def check_outside_rule() -> None:
    """A simulation inside a rule would be one more source of random numbers."""
    if _IN_RULE.get():
        raise Refusal(OWN_CHANCE)


def _without_chance(work: Callable[[], Columns]) -> Columns:
    before = _shared_generators()
    results = work()
    if _shared_generators() != before and threading.current_thread() is threading.main_thread():
        before = _shared_generators()  # once more, as another thread may have drawn
        work()
        if _shared_generators() != before:
            raise InputError(OWN_CHANCE)
    return results


def _shared_generators() -> tuple[Any, ...]:
    """The state of ``random`` and ``np.random``, which a rule can reach by ways that its copy does not guard."""
    if "numpy.random" not in sys.modules:
        return (random.getstate(),)
    state = np.random.get_state(legacy=False)["state"]  # noqa: NPY002
    return random.getstate(), [part.tobytes() if isinstance(part, np.ndarray) else part for part in state.values()]


def _call(function: Callable[..., object], columns: Columns, size: int, unchanged: Columns) -> Columns:
    def singly() -> Columns:
        return one_by_one(function, columns, size, unchanged)

    bulk = Bulk(function, columns, size)
    if any(code.makes_chance for code in bulk.rule.code):
        raise InputError(OWN_CHANCE)
    attempt = bulk.attempt()
    if attempt.error:
        return _after_failure(attempt, singly)
    if Seen.NUMPY not in attempt.seen and not any(code.inverts for code in bulk.rule.code):
        with contextlib.suppress(TypeError, AttributeError):  # then it is for arrays after all, like sum(dice + 1)
            return attempt.results if _plain_on_arrays(bulk, attempt) else singly()
    _check_readings(bulk, attempt)
    if attempt.seen & MIXING:
        return _after_mixing(bulk, attempt, singly)
    check = bulk.agrees_in_samples if Seen.UNPROVEN in attempt.seen else bulk.repeats
    return attempt.results if check(attempt.results) else _for_one_roll(singly)


def _plain_on_arrays(bulk: Bulk, attempt: Attempt) -> bool:
    """Whether arrays gave the results of a plain rule: it is nothing but arithmetic, and a sample agrees."""
    if attempt.seen - {Seen.IN_PLACE} or any(code.inspects for code in bulk.rule.code):
        return False
    rows = scattered(bulk.size, _SAMPLE) if bulk.size > _SAMPLE else np.arange(bulk.size)
    found = each_result(bulk.function, take(bulk.columns, rows), len(rows))
    expected = zip(*(column[rows].tolist() for column in attempt.results.values()), strict=True)
    return [dict(by_name(one)) for one in found] == [dict(zip(attempt.results, row, strict=True)) for row in expected]


def _after_failure(attempt: Attempt, singly: Singly) -> Columns:
    """Arrays did not work, so the rule is a plain one, or has a mistake."""
    assert attempt.error
    if Seen.ACROSS in attempt.seen:
        raise InputError(_MIXES)
    if Seen.INVERT in attempt.seen:
        raise _unusable(attempt.error, "In plain Python, write `not` in place of ~.") from attempt.error
    try:
        return singly()
    except (TypeError, AttributeError, np.exceptions.AxisError) as error:
        if Seen.NUMPY not in attempt.seen:
            raise
        raise _unusable(attempt.error, f"Nor does it work for a single roll: {error}.") from attempt.error


def _unusable(error: Exception, more: str) -> InputError:
    if isinstance(error, InputError):
        return InputError(f"{error} {more}")
    return InputError(
        f"the rule does not work on NumPy arrays: {type(error).__name__}: {str(error).rstrip('.')}. {more}"
    )


def _check_readings(bulk: Bulk, attempt: Attempt) -> None:
    """Refuse a result that hangs on a point where NumPy and Python differ."""
    if Seen.BY_ZERO in attempt.seen:
        if not bulk.agrees(attempt.results, np.arange(bulk.size), other_reading=True):
            raise InputError("for some rolls the rule divides by zero. Say what they give, with `if` or np.where.")
    elif Seen.IN_PLACE in attempt.seen:
        rows = scattered(bulk.size, _SECOND_READING) if bulk.size > _SECOND_READING else np.arange(bulk.size)
        if not bulk.agrees(attempt.results, rows, other_reading=True):
            raise InputError(
                "in NumPy, += and the like change an array under every name that it has, and here that changes the "
                "result. Write total = total + bonus."
            )


def _after_mixing(bulk: Bulk, attempt: Attempt, singly: Singly) -> Columns:
    """The rule looked at all rolls together. That may be harmless, as in ``if hit.any()``, so try each alone."""
    if Seen.WRONG_AXIS not in attempt.seen and bulk.agrees_in_samples(attempt.results):
        if bulk.size > _SINGLY:
            warn(
                "the rule looks at all rolls together, and there are too many to check that none depends on another. "
                "Give np.sum, np.max, .any() and the like axis=0, or leave them out."
            )
            return attempt.results
        if all(bulk.agrees(attempt.results, row) for row in tracked("Checking rolls", np.arange(bulk.size)[:, None])):
            return attempt.results
    if Seen.ACROSS in attempt.seen or Seen.INVERT in attempt.seen:
        raise InputError(_MIXES)
    return _for_one_roll(singly)


def _for_one_roll(singly: Singly) -> Columns:
    """Arrays mixed the rolls up. The rule may be meant for one, like ``np.max([a, b])``."""
    try:
        return singly()
    except Refusal:
        raise
    except Exception as error:
        raise InputError(_MIXES) from error
