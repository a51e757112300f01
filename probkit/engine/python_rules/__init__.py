"""Calling a designer's Python function, whether it is written for one roll or for NumPy arrays of them.

The rest of probkit uses only the names here. Inside, ``guarded_function`` copies the function so that it meets only
``guarded_arrays``, which record their ``observations``. ``array_calls`` calls that copy on all rolls at once, and
``single_calls`` once for each roll. ``calling`` decides which of the two counts.
"""

from probkit.engine.python_rules.calling import (
    call,
    call_on_dice,
    call_test,
    check_arguments,
    check_outside_rule,
    wanted,
)
from probkit.engine.python_rules.return_values import RESULT

__all__ = ["RESULT", "call", "call_on_dice", "call_test", "check_arguments", "check_outside_rule", "wanted"]
