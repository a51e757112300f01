"""What one run of a program keeps: its settings and functions, what it has worked out, and what it has spent."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar, cast

from probkit.base import limits
from probkit.base.errors import LimitError

if TYPE_CHECKING:
    from probkit.anydice_language.functions import Function

EXPLODE_DEPTH = "explode depth"
FUNCTION_DEPTH = "maximum function depth"
POSITION_ORDER = "position order"
ORDERS = ("highest first", "lowest first")
SMALLER = "Use fewer or smaller dice, shorter loops or less depth."

_MOST_REMEMBERED = 100_000
_STEPS_PER_ARRAY = 25  # the overhead of one operation on a batch of rolls
_ROLLS_PER_STEP = 150
F = TypeVar("F", bound=Callable[..., Any])


@dataclass
class Run:
    """A step is about as much work as one operation on two numbers."""

    fractions: bool
    functions: dict[str, "Function"]
    settings: dict[str, Any] = field(
        default_factory=lambda: {EXPLODE_DEPTH: 2, FUNCTION_DEPTH: 10, POSITION_ORDER: ORDERS[0]}
    )
    known: dict[tuple[Any, ...], Any] = field(default_factory=dict)  # results, until a setting or function changes
    steps: float = 0
    batch: int = 0  # how many rolls the running function has been given at once, if several
    batch_numbers: int = 0  # how many numbers the running functions have made for their batches
    fault: int | None = None  # where in the text an error arose

    @property
    def lowest_first(self) -> bool:
        return bool(self.settings[POSITION_ORDER] == ORDERS[1])

    def spend(self, steps: float) -> None:
        """Called before the work, so that what is too much is never begun."""
        self.steps += steps
        if self.steps > limits.ANYDICE_STEPS.most:
            advice = f"Leave out fractions. {SMALLER}" if self.fractions else SMALLER
            most, counts = limits.ANYDICE_STEPS
            raise LimitError(f"too many {counts}: the limit is {most:,}. {advice}")

    def spend_on_numbers(self, operations: int) -> None:
        """For numbers that may be arrays."""
        self.batch_numbers += operations * self.batch
        self.spend(operations * (_STEPS_PER_ARRAY + self.batch / _ROLLS_PER_STEP if self.batch else 2))

    def remember(self, key: tuple[Any, ...], result: object) -> None:
        if len(self.known) >= _MOST_REMEMBERED:
            self.known.clear()
        self.known[key] = result

    def blame(self, position: int) -> None:
        """An error passes this place on its way out. The first is the nearest to its cause."""
        if self.fault is None:
            self.fault = position


def remembered(work: F) -> F:
    """Do ``work(run, ...)`` once for each distinct set of arguments. Equal work then gives the very same dice."""

    @functools.wraps(work)
    def look_up(run: Run, *arguments: Any) -> Any:
        run.spend(8)
        key = (work, *arguments)
        result = run.known.get(key)
        if result is None:
            result = work(run, *arguments)
            run.remember(key, result)
        return result

    return cast(F, look_up)
