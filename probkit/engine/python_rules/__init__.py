"""Calling a designer's Python function, whether it is written for one roll or for NumPy arrays of them."""

from probkit.engine.python_rules.calling import RESULT, call, check_arguments, check_outside_rule, wanted

__all__ = ["RESULT", "call", "check_arguments", "check_outside_rule", "wanted"]
