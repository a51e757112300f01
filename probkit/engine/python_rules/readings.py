"""Whether a rule's results come from arrays or from single rolls.

A rule means what it gives for each roll alone. Arrays are a faster way there: their results count where every step is
known to keep the rolls apart, and are checked against single rolls where one is not. Where a rule makes sense both
ways and the results differ, there is a warning or a refusal.
"""

from collections.abc import Callable

import numpy as np

from probkit.base.errors import InputError, warn
from probkit.base.progress import tracked
from probkit.engine.arrays import Columns
from probkit.engine.python_rules.bulk import Attempt, Bulk, same, sample
from probkit.engine.python_rules.plain import LOST_SUM, TWO_SUMS
from probkit.engine.python_rules.watch import MIXING, Refusal, Seen

_SAMPLE = 12  # rolls of a plain rule that are read one by one, though arrays have given their results
_SECOND_READING = 4096  # rolls on which a rule with += or `is True` is tried both ways
_SINGLY = 20_000  # the most rolls that are each tried alone, as arrays of one
_MIXES = (
    "the rule's result for one roll depends on other rolls, or on chance. Give np.sum, np.max, np.sort "
    "and the like axis=0, and pass every die in as an argument."
)
_TWO_UPDATES = (
    "+= and the like have two meanings: a number changes under one name, and a NumPy array under every name that it "
    "has. Write total = total + bonus for the first, or line[:] = line + bonus for the second."
)
_POOL_SUMS = {Seen.ADDS_POOLS, Seen.SPREADS_POOL}
Singly = Callable[[], Columns]  # the results of calling the rule once for each roll


def results_of(bulk: Bulk, singly: Singly) -> Columns:
    attempt = bulk.attempt()
    if attempt.error:
        return _after_failure(attempt, singly)
    if Seen.NUMPY in attempt.seen or bulk.rule.code.inverts:
        return _as_numpy(bulk, attempt, singly)
    return _as_either(bulk, attempt, singly)


def _as_either(bulk: Bulk, attempt: Attempt, singly: Singly) -> Columns:
    """The rule works on arrays but calls no NumPy, so it may have been written for them or for one roll."""
    try:
        if _is_arithmetic(bulk, attempt):
            return attempt.results
        plain = singly()
    except ZeroDivisionError:
        if not _survives_zero(bulk, attempt):
            raise
        return _as_numpy(bulk, attempt, singly)
    except (TypeError, AttributeError):  # then it is for arrays after all, like sum(dice + 1)
        return _as_numpy(bulk, attempt, singly)
    except ValueError as error:  # and so is (x + y)[0]
        if isinstance(error, Refusal) or not attempt.seen & _POOL_SUMS:
            raise
        return _as_numpy(bulk, attempt, singly)
    return _between(bulk, attempt, plain, singly)


def _between(bulk: Bulk, attempt: Attempt, plain: Columns, singly: Singly) -> Columns:
    """The rule works both ways. The ``plain`` results count, unless += or a sum of pools speaks for arrays."""
    if Seen.IN_PLACE in attempt.seen:
        in_place = bulk.in_place().attempt()
        if not in_place.error and not same(in_place.results, attempt.results):
            changes_all = bulk.rule.code.updates_in_vain
            _warn_of_update(changes_all)
            return in_place.results if changes_all else plain
    if attempt.seen & _POOL_SUMS and not same(plain, attempt.results):
        die_by_die = Seen.ADDS_POOLS in attempt.seen
        taken = "added die by die" if die_by_die else "joined"
        warn(f"{TWO_SUMS} Here they give different results, and these have the pools {taken}.")
        return _as_numpy(bulk, attempt, singly) if die_by_die else plain
    return plain


def _is_arithmetic(bulk: Bulk, attempt: Attempt) -> bool:
    """Whether the rule does only what means the same on arrays and on numbers, and a sample bears that out."""
    if attempt.seen - {Seen.IN_PLACE} or bulk.rule.code.inspects:
        return False
    if Seen.IN_PLACE in attempt.seen and _hangs_on_update(bulk, attempt):
        return False
    return bulk.agrees_one_by_one(attempt.results, _SAMPLE)


def _hangs_on_update(bulk: Bulk, attempt: Attempt) -> bool:
    """Whether the results differ if += changes an array under all its names."""
    return not bulk.in_place().agrees(attempt.results, sample(bulk.size, _SECOND_READING))


def _survives_zero(bulk: Bulk, attempt: Attempt) -> bool:
    """Whether the rule divides by zero only where it drops the result."""
    return Seen.BY_ZERO in attempt.seen and bulk.other_quotient().agrees(attempt.results, np.arange(bulk.size))


def _as_numpy(bulk: Bulk, attempt: Attempt, singly: Singly) -> Columns:
    """The results on arrays, once all that was seen on the way has been checked."""
    code, seen = bulk.rule.code, attempt.seen
    if code.asks_is_true and _misreads_is_true(bulk, attempt):
        return singly()
    if Seen.FOREIGN_TRUTHS in seen and code.adds_comparisons:
        warn(LOST_SUM)
    if Seen.BY_ZERO in seen and not _survives_zero(bulk, attempt):
        raise InputError("for some rolls the rule divides by zero. Say what they give, with `if` or np.where.")
    if Seen.IN_PLACE in seen and _hangs_on_update(bulk, attempt):
        bulk = bulk.in_place()
        attempt = bulk.attempt()
        if attempt.error or not code.updates_in_vain:
            raise InputError(f"{_TWO_UPDATES} Here they give different results.")
        _warn_of_update(changes_all=True)
    if seen & MIXING:
        return _after_mixing(bulk, attempt, singly)
    check = bulk.agrees_in_samples if Seen.UNPROVEN in seen else bulk.repeats
    return attempt.results if check(attempt.results) else _for_one_roll(singly)


def _misreads_is_true(bulk: Bulk, attempt: Attempt) -> bool:
    """``x is True`` is harmless where x is a setting, and never holds where it is an array."""
    try:
        return not bulk.agrees_one_by_one(attempt.results, _SECOND_READING)
    except Exception:
        if any(column.dtype == bool for column in bulk.columns.values()):
            warn("this rule gets arrays, for which `x is True` never holds. Write x, or x == True.")
        return False


def _warn_of_update(changes_all: bool) -> None:
    taken = "every name" if changes_all else "only that name"
    warn(f"{_TWO_UPDATES} Here they give different results, and in these it changes {taken}.")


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
