"""Herz: the higher of an attribute die and an emotion die, both exploding.

Each table is a DataFrame. ``dice`` is a pair such as ``"d8/d6"``, where ``1`` is a trait with a condition. An argument
takes one value or several. All take ``rules``, ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``.
The five bands are the columns disaster, failure, partial, success and outstanding.
"""

from probkit.games.herz.api import *  # noqa: F403
from probkit.games.herz.api import __all__ as __all__
