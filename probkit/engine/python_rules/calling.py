"""Calling a designer's own function, whether it is written for one roll or for arrays of them.

``rebinding`` copies the function so that it meets only ``guarded`` arrays. ``bulk`` calls that copy on arrays, and
``plain`` once for each roll. ``readings`` decides which of the two counts.
"""

import inspect
import random
import sys
import threading
from collections.abc import Callable, Collection
from contextvars import ContextVar
from typing import Any

import numpy as np

from probkit.base.errors import InputError, listed, shown
from probkit.engine.arrays import Columns
from probkit.engine.python_rules.bulk import Bulk
from probkit.engine.python_rules.plain import one_by_one
from probkit.engine.python_rules.readings import results_of
from probkit.engine.python_rules.rebinding import OWN_CHANCE, Rebound
from probkit.engine.python_rules.returned import RESULT
from probkit.engine.python_rules.watch import Refusal

__all__ = ["RESULT", "call", "check_arguments", "check_outside_rule", "wanted"]

_IN_RULE = ContextVar("in_rule", default=False)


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
    bulk = Bulk(Rebound(function, one_roll=False), columns, size)
    if bulk.rule.code.makes_chance:
        raise InputError(OWN_CHANCE)

    def singly() -> Columns:
        return one_by_one(bulk.rule.for_one_roll(), columns, size, columns if unchanged is None else unchanged)

    token = _IN_RULE.set(True)
    try:
        if bulk.rule.sealed:
            return results_of(bulk, singly)
        return _without_chance(lambda: results_of(bulk, singly))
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
