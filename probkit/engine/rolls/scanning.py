"""A designer's own reading of pools, as a step function that sees one face at a time."""

import inspect
import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.errors import InputError, shown
from probkit.engine.arrays import Array, group

_NUMBERING = threading.Lock()


class PythonScanner:
    """The engine's states are whole numbers, so each of the designer's gets one."""

    start = (0,)

    def __init__(
        self,
        step: Callable[..., Hashable],
        start: Hashable,
        result: Callable[[Any], int] | None,
        faces: Sequence[int],
        pools: int,
    ) -> None:
        if not callable(step) or not (result is None or callable(result)):
            raise InputError(
                "step and result are functions, as in scan(lambda best, face, count: max(best, count), 0)."
            )
        try:
            inspect.signature(step).bind(*range(2 + pools))
        except TypeError:
            raise InputError(f"step takes the state, the face, and a count for each of the {pools} pools.") from None
        self.faces = sorted(faces, reverse=True)
        self._seen, self._step, self._result = frozenset(faces), step, result
        self._states: list[Hashable] = []
        self._numbers: dict[Hashable, int] = {}
        self._number(start)

    def step(self, state: list[Array], face: int, counts: list[Array]) -> list[Array]:
        if face not in self._seen:  # a face of some other pool
            return state
        cases, examples = group([*state, *counts], len(state[0]))
        rows = zip(*(line[examples].tolist() for line in (*state, *counts)), strict=True)
        after = [self._number(self._step(self._states[number], face, *shown)) for number, *shown in rows]
        return [np.array(after)[cases]]

    def result(self, state: list[Array]) -> Array:
        distinct, cases = np.unique(state[0], return_inverse=True)
        results = [self._states[number] for number in distinct.tolist()]
        results = list(map(self._result, results)) if self._result else results
        for result in results:
            if not isinstance(result, int | np.integer | np.bool_):
                raise InputError(
                    f"a scan ends in a whole number or a truth value, not {shown(result)}. "
                    "Say which part you want, as in result=lambda state: state[0]."
                )
            limits.VALUE.check(abs(int(result)), "Use smaller numbers.")
        return np.asarray(np.array(results, np.int64)[cases])

    def _number(self, state: Hashable) -> int:
        if state is None or not isinstance(state, Hashable):
            raise InputError(f"a state is a number or a tuple, not {shown(state)}. The step must return the next one.")
        with _NUMBERING:
            if state not in self._numbers:
                limits.STATES.check(len(self._states) + 1, "Keep only what the result needs in the state.")
                self._numbers[state] = len(self._states)
                self._states.append(state)
            return self._numbers[state]
