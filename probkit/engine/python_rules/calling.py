"""Calling a rule, and deciding whether its results come from arrays or from single rolls.

A rule means what it gives for each roll alone. Arrays are a faster way there: their results count where every step is
known to keep the rolls apart, and are checked against single rolls where one is not. Where a rule makes sense both
ways and the results differ, there is a warning or a refusal.
"""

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
from probkit.engine.arrays import Array, Columns, take
from probkit.engine.python_rules.array_calls import ArrayCall, Attempt, same, sample
from probkit.engine.python_rules.guarded_arrays import NUMBER_AND_WORD
from probkit.engine.python_rules.guarded_function import OWN_CHANCE, GuardedFunction
from probkit.engine.python_rules.observations import MIXING, Refusal, Seen
from probkit.engine.python_rules.return_values import ONE_OR_DICT
from probkit.engine.python_rules.return_values import RESULT as RESULT
from probkit.engine.python_rules.single_calls import LOST_SUM, TWO_SUMS, one_by_one, results_on_lists

_IN_RULE = ContextVar("in_rule", default=False)
_SAMPLE = 12  # rolls of a plain rule that are read one by one, though arrays have given their results
_BOTH_WAYS = 4096  # rolls on which a rule that can mean two things is tried both ways
_SINGLY = 20_000  # the most rolls that are each tried alone, as arrays of one
_MIXES = (
    "the rule's result for one roll depends on other rolls, or on chance. Give np.sum, np.max, np.sort "
    "and the like axis=0, and pass every die in as an argument."
)
_TWO_UPDATES = (
    "+= and the like have two meanings: a number changes under one name, and a NumPy array under every name that it "
    "has. Write total = total + bonus for the first, or line[:] = line + bonus for the second."
)
_ADDED_DIE_BY_DIE = f"{TWO_SUMS} Here they give different results, and these have the pools added die by die."
_LIST_OR_ARRAY = (
    "this rule gives other results for a pool that is a list than for a NumPy array, and these are the array's. "
    "There, dice * 2 doubles each die, and a part such as dice[1:] changes along with the pool. "
    "Begin the rule with dice = list(dice) for a list, or with dice = np.array(dice) for an array."
)
_POOL_SUMS = {Seen.ADDS_POOLS, Seen.SPREADS_POOL}
SingleCalls = Callable[[], Columns]  # the results of calling the rule once for each roll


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
    arrays = ArrayCall(GuardedFunction(function, one_roll=False), columns, size)
    if arrays.rule.code.makes_chance:
        raise InputError(OWN_CHANCE)

    def singly() -> Columns:
        return one_by_one(arrays.rule.for_one_roll(), columns, size, columns if unchanged is None else unchanged)

    token = _IN_RULE.set(True)
    try:
        if arrays.rule.sealed:
            return _results(arrays, singly)
        return _without_chance(lambda: _results(arrays, singly))
    finally:
        _IN_RULE.reset(token)


def call_on_dice(rule: Callable[..., object], truths: Collection[str], dice: Columns, size: int) -> Columns:
    """``call`` for the rule of a roll, which has no state to leave unchanged. It gets ``truths`` as True or False."""
    dice = {name: column.astype(bool) if name in truths else column for name, column in dice.items()}
    results = call(rule, dice, size, unchanged={})
    if not results:
        raise InputError(ONE_OR_DICT)
    return results


def call_test(test: Callable[..., object], columns: Columns, size: int, unseen_words: Collection[str]) -> Array:
    """Which rows pass. The test must not spell out ``unseen_words``, the names of results that it gets as numbers."""
    if unseen_words and not GuardedFunction(test, one_roll=True).code.words.isdisjoint(unseen_words):
        raise InputError(NUMBER_AND_WORD)
    verdict = call(test, columns, size).get(RESULT)
    if verdict is None or verdict.dtype.kind == "U":
        raise InputError("a test returns a comparison, as in lambda hits: hits >= 1.")
    return verdict.astype(bool)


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


def _results(arrays: ArrayCall, singly: SingleCalls) -> Columns:
    attempt = arrays.attempt()
    if attempt.error:
        return _after_failure(attempt, singly)
    if Seen.NUMPY in attempt.seen or arrays.rule.code.inverts:
        return _as_numpy(arrays, attempt, singly)
    return _as_either(arrays, attempt, singly)


def _as_either(arrays: ArrayCall, attempt: Attempt, singly: SingleCalls) -> Columns:
    """The rule works on arrays but calls no NumPy, so it may have been written for them or for one roll."""
    try:
        if _is_arithmetic(arrays, attempt):
            return attempt.results
        plain = singly()
    except Exception as error:
        if not _speaks_for_arrays(error, arrays, attempt):
            raise
        return _as_numpy(arrays, attempt, singly)
    if Seen.IN_PLACE in attempt.seen:
        in_place = arrays.in_place().attempt()
        if not in_place.error and not same(in_place.results, attempt.results):
            changes_all = arrays.rule.code.updates_in_vain
            _warn_of_update(changes_all)
            return in_place.results if changes_all else plain
    if attempt.seen & _POOL_SUMS and not same(plain, attempt.results):
        if Seen.ADDS_POOLS in attempt.seen:
            return _as_numpy(arrays, attempt, singly, differs_on_lists=True)
        warn(f"{TWO_SUMS} Here they give different results, and these have the pools joined.")
    return plain


def _speaks_for_arrays(error: Exception, arrays: ArrayCall, attempt: Attempt) -> bool:
    """Whether this error of a call for one roll shows that the rule is for arrays after all."""
    if isinstance(error, ZeroDivisionError):
        return _survives_zero(arrays, attempt)
    if isinstance(error, ValueError):  # as with high, low = x + y
        return not isinstance(error, Refusal) and bool(attempt.seen & _POOL_SUMS)
    return isinstance(error, TypeError | AttributeError)  # as with sum(dice + 1)


def _is_arithmetic(arrays: ArrayCall, attempt: Attempt) -> bool:
    """Whether the rule does only what means the same on arrays and on numbers, and a sample bears that out."""
    if attempt.seen - {Seen.IN_PLACE} or arrays.rule.code.inspects:
        return False
    if Seen.IN_PLACE in attempt.seen and _hangs_on_update(arrays, attempt):
        return False
    return arrays.agrees_one_by_one(attempt.results, _SAMPLE)


def _hangs_on_update(arrays: ArrayCall, attempt: Attempt) -> bool:
    """Whether the results differ if += changes an array under all its names."""
    return not arrays.in_place().agrees(attempt.results, sample(arrays.size, _BOTH_WAYS))


def _survives_zero(arrays: ArrayCall, attempt: Attempt) -> bool:
    """Whether the rule divides by zero only where it drops the result."""
    return Seen.BY_ZERO in attempt.seen and arrays.other_quotient().agrees(attempt.results, np.arange(arrays.size))


def _as_numpy(arrays: ArrayCall, attempt: Attempt, singly: SingleCalls, differs_on_lists: bool = False) -> Columns:
    """The results on arrays, once all that was seen on the way has been checked."""
    code = arrays.rule.code
    seen = attempt.seen
    if code.asks_is_true and _misreads_is_true(arrays, attempt):
        return singly()
    if Seen.FOREIGN_TRUTHS in seen and code.adds_comparisons:
        warn(LOST_SUM)
    if Seen.BY_ZERO in seen and not _survives_zero(arrays, attempt):
        raise InputError("for some rolls the rule divides by zero. Say what they give, with `if` or np.where.")
    if Seen.IN_PLACE in seen and _hangs_on_update(arrays, attempt):
        arrays = arrays.in_place()
        attempt = arrays.attempt()
        if attempt.error or not code.updates_in_vain:
            raise InputError(f"{_TWO_UPDATES} Here they give different results.")
        _warn_of_update(changes_all=True)
    if seen & MIXING:
        return _after_mixing(arrays, attempt, singly)
    check = arrays.agrees_in_samples if Seen.UNPROVEN in seen else arrays.repeats
    if not check(attempt.results):
        return _for_one_roll(singly)
    if differs_on_lists or _differs_on_lists(arrays, attempt):
        warn(_ADDED_DIE_BY_DIE if seen & _POOL_SUMS else _LIST_OR_ARRAY)
    return attempt.results


def _differs_on_lists(arrays: ArrayCall, attempt: Attempt) -> bool:
    """Whether a rule that never names NumPy also works on a pool that is a list, and then gives other results."""
    rule = arrays.rule
    if rule.names_numpy or rule.code.inverts or all(column.ndim == 1 for column in arrays.columns.values()):
        return False
    if Seen.CHANGE_ARRAYS in arrays.settings:  # that difference has a warning of its own
        return False
    rows = sample(arrays.size, _BOTH_WAYS)
    try:
        on_lists = results_on_lists(rule.for_one_roll(), take(arrays.columns, rows), len(rows))
    except Exception:
        return False
    return not same(on_lists, take(attempt.results, rows))


def _misreads_is_true(arrays: ArrayCall, attempt: Attempt) -> bool:
    """``x is True`` is harmless where x is a setting, and never holds where it is an array."""
    try:
        return not arrays.agrees_one_by_one(attempt.results, _BOTH_WAYS)
    except Exception:
        if any(column.dtype == bool for column in arrays.columns.values()):
            warn("this rule gets arrays, for which `x is True` never holds. Write x, or x == True.")
        return False


def _warn_of_update(changes_all: bool) -> None:
    taken = "every name" if changes_all else "only that name"
    warn(f"{_TWO_UPDATES} Here they give different results, and in these it changes {taken}.")


def _after_failure(attempt: Attempt, singly: SingleCalls) -> Columns:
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


def _after_mixing(arrays: ArrayCall, attempt: Attempt, singly: SingleCalls) -> Columns:
    """The rule looked at all rolls together. That may be harmless, as in ``if hit.any()``, so try each alone."""
    if Seen.WRONG_AXIS not in attempt.seen and arrays.agrees_in_samples(attempt.results):
        if arrays.size > _SINGLY:
            warn(
                "the rule looks at all rolls together, and there are too many to check that none depends on another. "
                "Give np.sum, np.max, .any() and the like axis=0, or leave them out."
            )
            return attempt.results
        each_alone = np.arange(arrays.size)[:, None]
        if all(arrays.agrees(attempt.results, row) for row in tracked("Checking rolls", each_alone)):
            return attempt.results
    if Seen.ACROSS in attempt.seen or Seen.INVERT in attempt.seen:
        raise InputError(_MIXES)
    return _for_one_roll(singly)


def _for_one_roll(singly: SingleCalls) -> Columns:
    """Arrays mixed the rolls up. The rule may be meant for one, like ``np.max([a, b])``."""
    try:
        return singly()
    except Refusal:
        raise
    except Exception as error:
        raise InputError(_MIXES) from error
