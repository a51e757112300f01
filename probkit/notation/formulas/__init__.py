"""Formulas: names, choices, definitions, pools, symbols and cards on top of dice notation.

``translate`` turns the tree of a formula into a program of the engine, and ``running`` is the way in.
Every mistake is an InputError with its line and column; put the study's key in front with ``located``.

1. Say what a formula may read with a ``Scope``: rules and inputs (``given``), ``definitions`` from
   ``read_definitions``, the ``state`` of a process, and the ``choices`` of a habit. ``name_problem`` says why a word
   cannot be a name.
2. ``read_formula`` checks one text, and gives a ``Formula`` that knows what it ``reads`` and ``sets``, whether it
   ``rolls``, and whether it ``is_test``. To check it once for all rows, give the inputs as None.
3. ``compile_formulas`` joins lines and outputs, under a scope with the row's own values. The ``Compiled`` result
   pickles. It runs over a table of states exactly (``spread``), with real dice (``roll``) or, without dice, over
   arrays (``evaluate``). If it reads no column it is an ``Experiment``. Its ``tests`` name the outputs that are true
   or false under this scope.
4. ``node_of`` gives one formula as dice of the engine: a plain tree wherever notation could say the same.
5. ``constant_of`` gives one that rolls nothing as a number, which may be a field's decimal.
6. ``one_roll`` describes a roll in which none of some tests holds, for a message.

>>> import numpy as np
>>> from probkit.notation.formulas import Scope, compile_formulas, read_definitions, read_formula
>>> scope = Scope({"club": "d2 + 1"}, read_definitions("hit() = d4 >= 3", ["club"]), state=["hp"])
>>> step = read_formula("if hit() then hp = hp - club", scope, result=False)
>>> dead = read_formula("hp <= 0", scope, test=True)
>>> turn = compile_formulas(scope, [step], {"hp": "hp", "dead": dead})
>>> rows, columns, chances, cutoff = turn.spread({"hp": np.array([3, 9])}, 2)
>>> rows.tolist(), columns["hp"].tolist(), chances.tolist()
([0, 0, 0, 1, 1, 1], [0, 1, 3, 6, 7, 9], [0.25, 0.25, 0.5, 0.25, 0.25, 0.5])
>>> compile_formulas(scope, [], {"dead": dead}).evaluate({"hp": np.array([0, 1])})["dead"].tolist()
[1, 0]
"""

from probkit.notation.formulas.running import (
    Compiled,
    Formula,
    Spread,
    compile_apart,
    compile_formulas,
    constant_of,
    node_of,
    one_roll,
    read_definitions,
    read_formula,
)
from probkit.notation.formulas.values import Definition, RowColumn, Scope
from probkit.notation.text import name_problem

__all__ = [
    "Compiled",
    "Definition",
    "Formula",
    "RowColumn",
    "Scope",
    "Spread",
    "compile_apart",
    "compile_formulas",
    "constant_of",
    "name_problem",
    "node_of",
    "one_roll",
    "read_definitions",
    "read_formula",
]
