"""Qin: the difference of two ten-sided dice, plus a bonus, against a Success Threshold (ST).

Each table is a DataFrame. An argument takes one value or several: ``4``, ``[3, 6]``, ``range(6)`` or ``"-2..5"``.
All take ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``.
"""

from probkit.games.qin.api import *  # noqa: F403
from probkit.games.qin.api import __all__ as __all__
