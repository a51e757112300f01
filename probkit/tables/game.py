"""A designer's own game, declared in Python."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from probkit.base.errors import InputError, LimitError, listed, located, shown, unknown
from probkit.base.readers import entries, expand, list_of, text
from probkit.engine.running.method import Method
from probkit.study.games import Declaration, free_name, with_settings
from probkit.study.inputs import input_option
from probkit.study.model import Study
from probkit.study.probes import usual_probes
from probkit.study.settings import Setting, plain_ruling, plain_setting
from probkit.study.tables import Kind, Query, Row, Table
from probkit.tables.asking import ask
from probkit.tables.studies import StudyLike, load_study
from probkit.tables.sweeps import Swept, labelled, swept

RuleValue = bool | int | float | str | Sequence[int]
_GLANCE = Method(trials=10_000, seed=1)  # enough to learn the columns of a table that is too large to be exact


class Game:
    """Your own game: its settings and its tables. Give it to a ``Study``, and every tool covers it.

    Args:
        name: One word, which also names the game's command and its section in a study file.
        rules: Each setting with its value as written: a number, true or false, a word, or a list of whole numbers.
        rulings: Each point that the rules leave open, with its readings. The first is the default.
        title: The name that readers see.
        about: A paragraph that opens the game's chapter in the report.

    >>> from probkit import Game, Study, Target, d, tune
    >>> game = Game("duel", rules={"armour": 12})
    >>> @game.table(bonus=range(6))
    ... def attack(bonus, rules):
    ...     return d(20) + bonus >= rules.armour
    >>> attack(bonus=3).round(2)
       bonus  chance
    0      3     0.6
    >>> even = Target("Even odds", table="duel attack", where={"bonus": 3}, column="chance", between=[0.5, 0.5])
    >>> tune(Study(games=[game], targets=[even]), vary={"armour": range(10, 20)})["armour"].tolist()
    [14]
    """

    def __init__(
        self,
        name: str,
        *,
        rules: Mapping[str, RuleValue] | None = None,
        rulings: Mapping[str, Sequence[RuleValue]] | None = None,
        title: str | None = None,
        about: str | None = None,
    ) -> None:
        self.name = free_name("game")(name)
        with located(f"game {self.name}"):
            settings = [*_settings("rules", rules, plain_setting), *_settings("rulings", rulings, plain_ruling)]
            if len({setting.name for setting in settings}) < len(settings):
                raise InputError("two settings have the same name. Give each its own, under rules or under rulings.")
            self._bare = with_settings(self.name, settings, (), text(title or name), text(about) if about else "")
        self._tables: dict[str, _Mechanic] = {}

    def table(
        self,
        *,
        measure: Callable[[Any], object] | None = None,
        lower_is_better: str | Iterable[str] = (),
        player_chooses: str | Iterable[str] = (),
        **inputs: Iterable[object] | int | str,
    ) -> Callable[[Callable[..., object]], Callable[..., pd.DataFrame]]:
        """Make a function into a table of the game, with a row for each combination of the ``inputs``.

        The function takes one value of each input, and ``rules`` if it wants them. It returns dice, a Roll or a
        Process, which give the columns as in ``sweep``. Its docstring describes the table in the report.

        Args:
            measure: Turns each row's result into a figure, or into a dict of figures by column.
            lower_is_better: The columns that a player wants low.
            player_chooses: The inputs that are a player's choice, none of which should always be the worst.
            inputs: Each input's values: a range, a list, or a dict of values by the label to show.

        Returns:
            A decorator. What it returns gives the table as a DataFrame, and takes any inputs, ``study``, ``rules``,
            ``simulate``, ``rng``, ``workers``, ``fractions`` and ``lang``.
        """

        def declare(function: Callable[..., object]) -> Callable[..., pd.DataFrame]:
            name = f"{self.name} {free_name('table')(getattr(function, '__name__', function))}"
            with located(name):
                axes = {key: _axis(key, values) for key, values in inputs.items()}
                advice = list_of(text)(lower_is_better), list_of(text)(player_chooses)
                self._tables[name] = _Mechanic(name, self.name, function, axes, measure, *advice)
            vars(self).pop("_declaration", None)

            def table(*values: object, study: StudyLike = None, **given: Any) -> pd.DataFrame:
                options = dict(zip(axes, values, strict=False))
                if len(values) > len(axes) or options.keys() & given.keys():
                    raise InputError(f"{name} takes each of its inputs once: {listed(axes) or 'it has none'}.")
                options |= {key: given.pop(key, None) for key in axes if key not in options}
                return ask(name, self._in(study), options, given)

            table.__name__ = function.__name__
            table.__doc__ = function.__doc__
            return table

        return declare

    @functools.cached_property
    def _declaration(self) -> Declaration:
        if not self._tables:
            raise InputError(f"the game {self.name} has no table. Write @game.table() above a function.")
        rules = self._bare.blank.rules
        return replace(self._bare, tables=tuple(mechanic.table(rules) for mechanic in self._tables.values()))

    def _in(self, study: StudyLike) -> Study:
        if isinstance(study, Study):
            return study.replace(games=[*(game for game in study.games if game.name != self.name), self])
        return load_study(study, games=[self])

    def __repr__(self) -> str:
        return f"<Game {self.name}: {listed(self._tables) or 'no tables'}>"


def _settings(what: str, given: object, make: Callable[[str, Any], Setting]) -> Iterable[Setting]:
    with located(what):
        if not isinstance(given, Mapping | None):
            raise InputError(f'expected names with values, such as {{"armour": 12}}; not {shown(given)}.')
        for name, value in (given or {}).items():
            if free_name("setting")(name) != name:
                raise InputError(f"write {shown(name)} as {free_name('setting')(name)}, as the rules will read it.")
            with located(name):
                yield make(name, value)


def _axis(name: str, values: object) -> dict[object, object]:
    """An input's values by their labels."""
    with located(name):
        if free_name("input")(name) != name:
            raise InputError(f"write it as {free_name('input')(name)}, as it will be typed.")
        if isinstance(values, Mapping):
            axis = dict(values)
        else:
            axis = dict(labelled(name, expand(values) if isinstance(values, str) else entries(values)))
        if not axis:
            raise InputError("give at least one value.")
        return axis


@dataclass(frozen=True)
class _Mechanic:
    """A designer's function, and the grid that it is worked out over."""

    name: str
    game: str
    function: Callable[..., object]
    axes: Mapping[str, Mapping[object, object]]
    measure: Callable[[Any], object] | None
    lower_is_better: tuple[str, ...]
    player_chooses: tuple[str, ...]

    def table(self, rules: object) -> Table:
        """The columns are those that the rules as written give, and stay the same under any others."""
        labels = {key: tuple(axis) for key, axis in self.axes.items()}
        with located(self.name):
            try:
                found = self._swept(rules, labels, Method(), {})
            except LimitError:
                found = self._swept(rules, labels, _GLANCE, {})
            for what, names, known in (
                ("column", self.lower_is_better, found.kinds),
                ("input", self.player_chooses, labels),
            ):
                strays = [name for name in names if name not in known]
                if strays:
                    raise InputError(unknown(what, strays[0], known))
        about = " ".join((inspect.getdoc(self.function) or "").split())
        return Table(
            self.name,
            about or f"the table {self.name}",
            functools.partial(self._rows, found.kinds),
            tuple(input_option(key, axis) for key, axis in self.axes.items()),
            tuple(self.axes),
            found.kinds,
            probes=tuple(usual_probes(labels, found.kinds, found.ranked, self.lower_is_better, self.player_chooses)),
            own=True,
            text=about,
            ranked=tuple(found.ranked),
            lower_is_better=self.lower_is_better,
            player_chooses=self.player_chooses,
        )

    def _rows(self, kinds: Mapping[str, Kind], query: Query, /, **labels: Sequence[object]) -> list[Row]:
        with located(self.name):
            return self._swept(query.study.section(self.game).rules, labels, query.method, kinds).rows

    def _swept(
        self, rules: object, labels: Mapping[str, Sequence[object]], method: Method, kinds: Mapping[str, Kind]
    ) -> Swept:
        wants_rules = "rules" in inspect.signature(self.function).parameters
        mechanic = functools.partial(self.function, rules=rules) if wants_rules else self.function
        axes = {key: [(label, self.axes[key].get(label, label)) for label in own] for key, own in labels.items()}
        return swept(mechanic, axes, method, self.measure, kinds)
