"""Formulas as programs: a list of steps with no jump, which can be planned, solved exactly or rolled.

``steps`` says what a program is and ``builder`` makes one. ``simplify`` turns what it can into plain dice.
For exact answers, ``plan`` orders the steps, ``solve`` runs them over a table of cases, ``scan`` reads pools
face by face and ``loops`` repeats passes, all within a ``budget``. ``sample`` rolls real dice.
``as_dice`` lets a program stand among plain dice.
"""
