"""What has been seen of a designer's rule while it runs on arrays."""

import enum
from contextvars import ContextVar

from probkit.base.errors import InputError


class Refusal(InputError):
    """A mistake that stays one however the rule is called."""


class NeedsOneRoll(InputError):
    """Something that arrays cannot do, though a call for one roll may."""


class Seen(enum.StrEnum):
    NUMPY = "the rule is written for NumPy"
    INVERT = "it uses ~"
    UNPROVEN = "it does something that is not known to keep rolls apart"
    WHOLE_POOL = "it sums or sorts several dice without axis=0"
    WRONG_AXIS = "it sorts or sums several dice along the rolls"
    ACROSS = "it sums or sorts one die over all rolls"
    ADDS_POOLS = "it adds pools of one size die by die, where tuples would be joined"
    SPREADS_POOL = "it adds a pool of one die to each die of another, where tuples would be joined"
    TRUTHS = "it does something with truth values that comes out otherwise with 0 and 1"
    FOREIGN_TRUTHS = "it works with truth values from an array that is not guarded"
    IN_PLACE = "it uses += or the like, which changes an array under all its names"
    BY_ZERO = "it divides by zero"
    LARGE = "its numbers are large enough for a sum to overflow"
    CHANGE_ARRAYS = "set beforehand: += changes the array itself"
    OTHER_QUOTIENT = "set beforehand: a division by zero gives another number"


MIXING = {Seen.WHOLE_POOL, Seen.WRONG_AXIS, Seen.ACROSS}
OBSERVED: ContextVar[set[Seen] | None] = ContextVar("observed", default=None)  # None while a rule reads a single roll


def note(*seen: Seen) -> None:
    observed = OBSERVED.get()
    if observed is not None:
        observed.update(seen)


def noted(seen: Seen) -> bool:
    return seen in (OBSERVED.get() or ())
