"""Saying what the columns of a table hold."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from probkit.base.errors import InputError, listed, located, shown, unknown
from probkit.study.tables import Kind
from probkit.tables.frames import About, AnyTable, checked, read_about, with_about
from probkit.tables.kinds import could_be

Columns = str | int | Iterable[str | int]


def declare_columns(
    table: AnyTable,
    *,
    like: pd.DataFrame | None = None,
    keys: Columns = (),
    chances: Columns = (),
    means: Columns = (),
    lower_is_better: Columns | None = None,
    player_chooses: Columns | None = None,
) -> pd.DataFrame:
    """A copy of the table that knows what its columns hold, for charts, files, ``findings`` and ``solve``.

    Each argument but the first two takes one column's name or several. Other columns keep what is known of them.

    Args:
        table: A table of your own, or one that pandas has reshaped. Labels in its index become columns.
        like: The table that it was made from. Columns of the same name mean what they mean there.
        keys: The columns that name a row, such as a bonus or a weapon.
        chances: The columns of chances from 0 to 1, which are shown in per cent.
        means: The columns of any other figures, which are shown as they are.
        lower_is_better: The figures that a player wants low. Of all others, more is better.
        player_chooses: The keys that are a player's choice. ``findings`` reports an option that no column favours.

    >>> import pandas as pd
    >>> from probkit import declare_columns, write_table
    >>> mine = pd.DataFrame({"weapon": ["dagger"], "hit": [0.3], "damage": [0.75]})
    >>> mine = declare_columns(mine, chances="hit", means="damage")
    >>> write_table(mine, "weapons.md").read_text().splitlines()[-1]
    '| dagger | 30.0 % | 0.75 |'
    """
    frame = checked(table)
    about = read_about(frame) if like is None else _inherited(frame, like)
    given = {"keys": keys, "chances": chances, "means": means}
    named = {argument: _names(argument, value, frame.columns) for argument, value in given.items()}
    every = [name for names in named.values() for name in names]
    twice = [name for name in dict.fromkeys(every) if every.count(name) > 1]
    if twice:
        raise InputError(f"a column is a key, a chance or a mean. Name each just once: {listed(twice)}.")
    kinds: dict[str, Kind] = dict.fromkeys(named["chances"], "chance")
    kinds.update((name, "mean") for name in named["means"])
    _check_figures(frame, kinds)
    about = _told(about, frame, named["keys"], kinds)
    if lower_is_better is not None:
        figures = about.of_kind("chance", "mean", "change")
        about = replace(about, lower_is_better=_names("lower_is_better", lower_is_better, figures))
    if player_chooses is not None:
        choices = _names("player_chooses", player_chooses, about.keys)
        # With its choices known, the table is judged like one of a designer's own game.
        about = replace(about, player_chooses=choices, game=about.game or ("own" if about.own else ""))
    return with_about(frame, about)


def _inherited(frame: pd.DataFrame, like: pd.DataFrame) -> About:
    """Notes on rules and trials stay behind, since the rows may come from several tables."""
    with located("like"):
        model = replace(read_about(checked(like)), notes=[], trials=0, seed=0)
    return read_about(with_about(frame, model))


def _names(argument: str, given: Columns, known: Iterable[str]) -> list[str]:
    names = list(
        dict.fromkeys(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))
    )
    strays = [name for name in names if name not in known]
    if strays:
        raise InputError(unknown("column", strays[0], known)).at(argument)
    return names


def _check_figures(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> None:
    for name, kind in kinds.items():
        for value in frame[name].tolist():
            if value is not None and not hasattr(value, "__float__"):
                raise InputError(f"{name} holds {shown(value)}, which is no figure. List it in keys.")
            if not could_be(kind, [value]):
                raise InputError(
                    f"{name} holds {shown(value)}, and a chance lies from 0 to 1. Divide by 100, or list it in means."
                )


def _told(about: About, frame: pd.DataFrame, keys: list[str], kinds: Mapping[str, Kind]) -> About:
    all_keys = [name for name in dict.fromkeys([*about.keys, *keys]) if name not in kinds]
    known = {**about.kinds, **kinds}
    all_kinds = {name: known[name] for name in frame.columns if name in known and name not in keys}
    is_same = all_keys == list(about.keys) and all_kinds == about.kinds
    guessed = [name for name in about.guessed if name not in kinds and name not in keys]
    return replace(about, keys=all_keys, kinds=all_kinds, guessed=guessed, reshaped=about.reshaped or not is_same)
