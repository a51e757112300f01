"""Every cache of dice or their odds is made here, so that one call empties them all."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")
_clearers: list[Callable[[], None]] = []


def dice_cache(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Like ``functools.lru_cache``, for a function at the top level of a module."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached = functools.lru_cache(maxsize=size)(function)
        _clearers.append(cached.cache_clear)
        return cast(Callable[P, T], cached)

    return decorate


def forget_dice() -> None:
    """Empty every cache of dice, for timing a cold start."""
    for clear in _clearers:
        clear()
