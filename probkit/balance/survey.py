"""All of a study's tables, under its own rules or others. A table is worked out again only if that can change it."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from probkit.base.errors import InputError, LimitError, gathered_warnings, message_of, warn
from probkit.engine.results.estimates import Estimate
from probkit.engine.running.method import Method
from probkit.language import Words
from probkit.study.data import data_in
from probkit.study.games import Declaration
from probkit.study.model import Study, Target, games_at_hand, games_in
from probkit.study.overrides import setting_text, with_rules
from probkit.study.settings import Setting, typed
from probkit.study.tables import Options, Query, Row, Table

T = TypeVar("T")
GLANCE = 10_000  # trials for a first look


class Variant(NamedTuple):
    """One ruling read another way."""

    game: str
    setting: Setting
    value: object
    current: str  # the reading in force, as it is typed

    @property
    def change(self) -> "Change":
        return Change(self.game, self.setting.name, typed(self.value))


class Change(NamedTuple):
    """One change to a game, by a name and a value as ``--rule`` takes them."""

    game: str
    name: str  # a setting, an entry of one, or a field of a record, such as characters.NAME.KEY
    value: str

    @property
    def setting(self) -> str:
        return self.name.partition(".")[0]

    def text_in(self, study: Study) -> str:
        """As it is typed after ``--rule``."""
        return f"{self.name_in(study)}={self.value}"

    def in_words(self, study: Study, words: Words) -> str:
        return words.change(self.name_in(study), self.value)

    def name_in(self, study: Study) -> str:
        others = [other for other in games_at_hand(study) if other.name != self.game]
        is_shared = any(self.setting in (*other.settings, *data_in(study.section(other.name))) for other in others)
        return f"{self.game}.{self.name}" if is_shared else self.name

    def touches(self, table: Table, study: Study) -> bool:
        if table.game != self.game:
            return False
        is_rule_or_data = self.setting in (*study.game(self.game).settings, *data_in(study.section(self.game)))
        if not is_rule_or_data:  # a table that reads characters has them as a key
            return self.setting.removesuffix("s") in table.keys
        return table.reads is None or self.setting in table.reads


@dataclass(frozen=True)
class Survey:
    study: Study
    games: tuple[Declaration, ...]
    words: Words = field(default_factory=Words)
    method: Method = field(default_factory=Method)  # for what the study may simulate
    skipped: list[str] = field(default_factory=list)
    _changes: tuple[Change, ...] = ()  # those that are being tried out
    _found: dict[Hashable, list[Row] | InputError] = field(default_factory=dict)
    _left_out: set[Hashable] = field(default_factory=set)  # empty or too large as the study stands, and so it stays
    _trials: dict[object, "Survey"] = field(default_factory=dict)
    _results: dict[object, Any] = field(default_factory=dict)  # under these very rules

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._results:
            self._results[key] = work()
        result: T = self._results[key]
        return result

    def tables(self) -> list[Table]:
        return [table for game in self.games for table in game.tables]

    def table(self, name: str) -> Table:
        return next(table for table in self.tables() if table.name == name)

    def variants(self, game: str) -> Iterator[Variant]:
        for setting in self.study.game(game).settings.values():
            current = getattr(self.study.section(game).rules, setting.name)
            for value in setting.readings if setting.kind_of(current) == "ruling" else ():
                if setting.read(value) != current:
                    yield Variant(game, setting, value, setting_text(setting, current))

    def under(self, *changes: Change) -> "Survey":
        """The survey with changes tried out. The two share every table that the changes cannot touch.

        A table that they make too large raises LimitError, as its missing rows could pass for a cure.
        """
        if not changes:
            return self
        if changes not in self._trials:
            with gathered_warnings(pass_on=False):  # the designer has not asked for these rules
                study = with_rules(self.study, [change.text_in(self.study) for change in changes])
            tried = (*self._changes, *changes)
            self._trials[changes] = self._beside(study=study, _changes=tried)
        return self._trials[changes]

    def failures(self, changes: Sequence[Change]) -> type[Exception]:
        """What trying them may raise. A designer's Python may fail in any way on a value not meant for it."""
        games = [self.study.game(change.game) for change in changes]
        return Exception if any(game.own and not game.written for game in games) else InputError

    def tables_touched(self, changes: Sequence[Change]) -> list[Table]:
        return [table for table in self.tables() if any(change.touches(table, self.study) for change in changes)]

    def with_records(self, game: str, **records: Hashable) -> "Survey":
        """The survey with other characters, say. It shares no table with this one."""
        key = (game, *records.items())
        if key not in self._trials:
            study = self.study.replace(**{game: self.study.section(game).replace(**records)})
            self._trials[key] = self._beside(study=study, _found={}, _left_out=set())
        return self._trials[key]

    def with_targets(self, targets: Sequence[Target]) -> "Survey":
        return self._beside(study=self.study.replace(targets=targets))

    def with_games(self, games: tuple[Declaration, ...]) -> "Survey":
        return self.remembered(tuple(game.name for game in games), lambda: self._beside(games=games))

    def with_method(self, method: Method) -> "Survey":
        return self if method == self.method else self.remembered(method, lambda: self._beside(method=method))

    def with_words(self, words: Words) -> "Survey":
        return self if words == self.words else self.remembered(words, lambda: self._beside(words=words))

    def at_a_glance(self, table: Table) -> "Survey":
        """The survey with few trials of a designer's table. It only picks what to look at closely."""
        if 0 < table.method_for(self.method).trials <= GLANCE:
            return self
        return self.with_method(replace(self.method, trials=GLANCE))

    def worked_out(self, table: Table, options: Options) -> list[Row]:
        """The rows of some options. Unlike ``rows``, it leaves nothing out for being too large, but raises.

        Only a table that no change touches gives its warnings, and only the first time.
        """
        ignored = table.ignores(self.study, options) if self._changes else ()
        felt = [one for one in self._changes if one.touches(table, self.study) and one.setting not in ignored]
        key = (self._question(table, options), *felt)
        if key not in self._found:
            try:
                with gathered_warnings(pass_on=not felt):
                    self._found[key] = table.compute(self._query(table), options)
            except InputError as error:
                self._found[key] = _without_traceback(error)
                raise
        found = self._found[key]
        if isinstance(found, InputError):
            raise _without_traceback(found)
        return found

    def rows_if_any(self, table: Table, options: Options) -> list[Row]:
        """For a question that the designer has not asked: it raises nothing, and warns of nothing."""
        try:
            with gathered_warnings(pass_on=False):
                return self._unless_left_out(table, options)
        except InputError:
            return []

    def rows(self, table: Table, options: Options | None = None, variant: Variant | None = None) -> list[Row]:
        """The rows that cover the study, or those of some ``options``."""
        cases = table.cases(self.study) if options is None else [options]
        parts = [self._case(table, case, variant) for case in cases]
        return parts[0] if len(parts) == 1 else [row for part in parts for row in part]

    def is_simulated(self, table: Table) -> bool:
        return any(isinstance(figure, Estimate) for row in self.rows(table) for figure in row.values())

    def reads_of(self, table: Table, options: Options) -> set[tuple[str, ...]] | None:
        with gathered_warnings(pass_on=False):
            return table.reads_of(self._query(table), options)

    def is_left_out(self, table: Table) -> bool:
        """Whether the study has nothing for it, or all that has proved too large."""
        return all(self._question(table, case) in self._left_out for case in table.cases(self.study))

    def skip(self, name: str, error: LimitError) -> None:
        if name not in self.skipped:
            self.skipped.append(name)
            warn("left out, as too large to work out exactly: " + message_of(error))

    def _case(self, table: Table, options: Options, variant: Variant | None) -> list[Row]:
        if variant is not None and not self._case(table, options, None):
            return []
        source = self if variant is None else self.under(variant.change)
        try:
            return source._unless_left_out(table, options)
        except LimitError as error:
            if self._changes or (not options and not table.own):
                raise
            self.skip(", ".join(value for value in options.values() if isinstance(value, str)) or table.name, error)
            if variant is None:
                self._left_out.add(self._question(table, options))
            return []

    def _unless_left_out(self, table: Table, options: Options) -> list[Row]:
        question = self._question(table, options)
        if question in self._left_out:
            return []
        rows = self.worked_out(table, options)
        if not rows and not self._changes:
            self._left_out.add(question)
        return rows

    def _beside(self, **different: Any) -> "Survey":
        """Another survey, which shares the tables that have been worked out."""
        return replace(self, _trials={}, _results={}, **different)

    def _question(self, table: Table, options: Options) -> Hashable:
        """All that decides some rows, but for the changes."""
        return table.name, repr(options), table.method_in_tools(self.method), self.words

    def _query(self, table: Table) -> Query:
        return Query(self.study, table.method_in_tools(self.method), self.words)


def _without_traceback(error: InputError) -> InputError:
    """A copy to keep. The traceback would keep all the arrays of the work that failed."""
    return type(error)(*error.problems)


def where_of(table: Table, row: Row) -> str:
    return ", ".join(f"{key}={row[key]}" for key in table.keys if key in row)


def games_covered(game: str | None, plain: Study, changed: Study) -> tuple[Declaration, ...]:
    """The one game named; or those that the study speaks of, and any whose rules were changed on the way."""
    if game is not None:
        return (changed.game(game),)
    spoken = games_in(plain)
    return tuple(
        one for one in changed.known_games if one in spoken or plain.section(one.name) != changed.section(one.name)
    )
