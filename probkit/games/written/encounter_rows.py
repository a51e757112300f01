"""The rows of an encounter's table: the plain ones, and those by member, by round and by action."""

import functools
import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from probkit.base import limits
from probkit.base.data import DataRow
from probkit.base.errors import (
    InputError,
    LimitError,
    gathered_warnings,
    located,
    message_of,
    placed,
    unknown,
    warn,
    worded,
)
from probkit.base.readers import fold, optional, text, whole
from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.sampling import Generator
from probkit.engine.processes.encounters import BEGUN, WON, Encounter
from probkit.engine.processes.errors import Runaway
from probkit.engine.processes.model import ROUNDS, Block, Loop, Move, Plan, Stage
from probkit.engine.processes.solving import PairedRun
from probkit.engine.results.cases import Cases
from probkit.engine.results.estimates import Estimate, Figure
from probkit.engine.running.method import Method
from probkit.games.written.checking import Checker
from probkit.games.written.encounters import EncounterFormulas, Staged
from probkit.games.written.rolls import figure_of
from probkit.games.written.row_cache import Given, Labels, Read, Worked
from probkit.games.written.rows import EXPLAIN, WrittenRows, given_in
from probkit.games.written.traces import Teller
from probkit.notation.formulas.members import Cast
from probkit.study.tables import Kind, Option, Query, Row, switch

_OPTIONS = (
    switch("by_member", "a row for each member: the chance to be out at the end, and their mean state"),
    switch("by_round", "a row for each round: the chance that it is over by then, and won"),
    switch("by_action", "a row for each action: the chance that anybody takes it"),
    switch(
        "trace",
        "tell one encounter turn by turn, with the first value of each input"
        + worded("; --seed gives another", in_app=""),
    ),
    Option("round", optional(whole(1, limits.STEPS.most)), lambda _: None, "the last round of --by-round", "one"),
    Option("idle", optional(text), lambda _: None, "a member of the first side who passes every turn", "one"),
)
KEYS = {"side": "by_member", "member": "by_member", "round": "by_round", "action": "by_action"}
_TRIALS = 2**19  # at a time, and fewer where members are many
_CELLS = 2**23  # members times trials
_ENDED = "(ended)"  # twice the rounds begun, and 1 more if it was won
_HARDLY = 1e-6  # rows by round go on until less than this is still running


class _Asked(NamedTuple):
    by: str = ""  # the switch for other rows than the plain ones
    last_round: int | None = None
    idle: str | None = None


def further_columns(formulas: EncounterFormulas, inputs: Sequence[str], check: Checker) -> dict[str, tuple[Kind, str]]:
    """The kind of each column that the plain rows lack, and the switch that gives it."""
    by_member: dict[str, Kind] = {"out": "chance", **{f"mean_{name}": "mean" for name in formulas.state}}
    columns = {name: (kind, "by_member") for name, kind in by_member.items()}
    columns |= {"over": ("chance", "by_round"), "taken": ("chance", "by_action")}
    taken = [*columns, "side", "member", "by_member", "by_round", "trace"]
    check.at("inputs").apart(inputs, taken, "a column or an option of every encounter")
    check.at("show").apart(
        formulas.shown,
        [*KEYS, *(name for name, (kind, _) in columns.items() if formulas.shown.get(name, kind) != kind)],
        "a column of the rows by member or by round",
    )
    return {name: column for name, column in columns.items() if name not in formulas.shown}


@dataclass(frozen=True, kw_only=True)
class EncounterRows(WrittenRows):
    formulas: EncounterFormulas = field(kw_only=False)  # type: ignore[assignment]
    others: Mapping[str, EncounterFormulas]  # all encounters of the game, by their folded names

    @property
    def options(self) -> list[Option]:
        """Besides its inputs. One of those may have the name of an option that is seldom needed."""
        taken = {fold(name) for name in self.inputs}
        return [option for option in _OPTIONS if taken.isdisjoint((option.name, option.name.removeprefix("by_")))]

    @property
    def further_keys(self) -> dict[str, str]:
        """Each with the switch that gives it."""
        return {key: name for key, name in KEYS.items() if name in (option.name for option in self.options)}

    def __call__(self, query: Query, /, **options: Any) -> list[Row]:  # type: ignore[override]
        if EXPLAIN.name not in self.inputs and options[EXPLAIN.name]:
            query.notes.extend(self._in_words(query))
        rows = self._rows(query, options, set())
        if not self.formulas.after and not any(float(row.get("mean_rounds", 1)) for row in rows):
            doubt = "no round is ever played. out and until say when it ends, not how long it goes on."
            warn(placed(self.place, doubt))
        return rows

    def trace(self, query: Query, /, **options: Any) -> list[str]:
        """One encounter in words, with the first value of each input."""
        labels = tuple(options[name][0] for name in self.inputs)
        teller = Teller(query.words, dict(zip(self.inputs, labels, strict=True)))
        run, _ = self._planned(given_in(query.study.section(self.game)), labels, self._asked(options), teller)
        replace(query.method, trials=1, fractions=False, workers=1).run_one(run, labels)
        return teller.lines

    def _asked(self, options: Mapping[str, Any]) -> _Asked:
        given = {name: value for name, value in options.items() if name not in self.inputs and value}
        if "round" in given:
            given["by_round"] = True
        chosen = [name for name in dict.fromkeys(KEYS.values()) if name in given]
        if len(chosen) > 1:
            raise InputError(f"{chosen[0]} and {chosen[1]} each give rows of their own. Ask for one at a time.")
        return _Asked("".join(chosen), given.get("round"), given.get("idle"))

    def _rows(self, query: Query, options: Mapping[str, Any], reads: set[Read]) -> list[Row]:
        limits.ROWS.check(math.prod(len(options[name]) for name in self.inputs), "Choose fewer values.")
        combinations = self._combinations(options)
        given = given_in(query.study.section(self.game))
        asked = self._asked(options)
        play = functools.partial(self._played, query.method, given, asked)
        worked = self._cached(asked._replace(last_round=None), query.method, given, combinations, play)
        results = [own.result for own in worked]
        if asked.by == "by_round":
            results = _in_the_same_rounds(results, asked.last_round)
        rows = []
        for labels, own, result in zip(combinations, worked, results, strict=True):
            rows += self._finished(result, labels, own, given, query.method, reads)
        return rows

    def _played(
        self, method: Method, given: Given, asked: _Asked, combinations: Sequence[Labels]
    ) -> Iterator[tuple[Labels, Worked[list[Row]]]]:
        """All in one run, which workers can share. A row is planned only when its turn comes."""
        if asked.by == "by_round" and not method.trials:  # the plain rows tell far sooner whether it is too large
            plain = _Asked(idle=asked.idle)
            self._cached(plain, method, given, combinations, functools.partial(self._played, method, given, plain))
        waiting: deque[tuple[_Run, Staged, list[str]]] = deque()

        def runs() -> Iterator[tuple[Labels, _Run]]:
            for labels in combinations:
                with gathered_warnings(pass_on=False) as warnings:
                    run, staged = self._planned(given, labels, asked)
                waiting.append((run, staged, warnings))
                yield labels, run

        for results, labels in zip(method.run(runs(), len(combinations)), combinations, strict=True):
            run, staged, warnings = waiting.popleft()
            [columns] = run.by_checkpoint(results)
            with located(run.place):
                rows = list(_rows_from(staged, columns, asked))
            yield labels, Worked(rows, tuple(warnings), self._values(labels), staged.scope.seen)

    def _planned(
        self, given: Given, labels: Labels, asked: _Asked, teller: Teller | None = None
    ) -> tuple["_Run", Staged]:
        """The plan for this encounter and any that come before it."""
        place = self._place_of(labels)
        values = {fold(name): value for name, value in self._values(labels).items()}
        chain = [self.formulas]
        while chain[0].after:
            chain.insert(0, self.others[chain[0].after])
        seen = set[Read]()
        parts: list[Stage | Loop] = []
        earlier = None
        earlier_rules = None
        for formulas in chain:
            is_last = formulas is self.formulas
            inputs = {name: values[fold(name)] for name in formulas.inputs}
            scope = replace(self.scope, given={**given, **inputs}, seen=seen)
            with located(place if is_last else placed(place, "after", formulas.name)):
                staged = Staged(formulas, scope, formulas.cast(scope), noting=teller is not None)
                rules = _rules(staged, earlier, asked if is_last else asked._replace(by=""))
                closing = list(_closing_moves(staged, asked.by)) if is_last else []
            parts += (teller.listening_to(rules, staged) if teller else rules).parts(earlier_rules)
            earlier = staged
            earlier_rules = rules
        watch = [name for move in closing for name in move.sets]
        watch += [action.noted for action in rules.actions if action.noted]
        parts.append(Stage([Block(closing)], checkpoint=True, name="the end"))
        members = max(part.turns for part in parts if isinstance(part, Loop))
        trials = min(_TRIALS, _CELLS >> (members - 1).bit_length())
        work = limits.BY_ROUND_WORK if asked.by == "by_round" else limits.ENCOUNTER_WORK
        return _Run(Plan(parts, (WON, *watch), (ROUNDS,)), work, trials, place), staged


@dataclass(frozen=True, eq=False)
class _Run(PairedRun):
    place: str = ""

    def sample(self, trials: int, rng: Generator) -> list[Cases]:
        with located(self.place):
            return super().sample(trials, rng)

    def solve(self, fractions: bool) -> list[Cases]:
        with located(self.place):
            try:
                return super().solve(fractions)
            except LimitError as error:
                if isinstance(error, Runaway) or not message_of(error).has(limits.SIMULATE_IT):
                    raise
                raise LimitError(
                    f"it can go too many ways to be worked out exactly. {'Leave out fractions. ' * fractions}"
                    "Add simulate = 100000 to the encounter, or ask once with "
                    + worded("--simulate 100000.", in_app="100000 under Trials.")
                ) from None


def _rules(staged: Staged, earlier: Staged | None, asked: _Asked) -> Encounter:
    cast = staged.cast
    first = [cast.rows[member] for member in cast.sides.spans[0]]
    if earlier and first != [earlier.cast.rows[member] for member in earlier.cast.sides.spans[0]]:
        problem = f"the first side must be the same as in {earlier.formulas.name}, copies and all."
        raise InputError(placed("after", problem))
    rules = staged.rules([fold(name) for name in earlier.cast.shared] if earlier else (), asked.by == "by_round")
    if asked.by == "by_action":
        rules = replace(rules, actions=[action._replace(noted=_taken_column(action.name)) for action in rules.actions])
    if asked.idle:
        idle = [member for member, row in enumerate(first) if fold(row.name) == fold(asked.idle)]
        if not idle:
            raise InputError(f"idle: {unknown('member', asked.idle, dict.fromkeys(row.name for row in first))}")
        rules = replace(rules, idle=idle)
    return rules


# The columns that the last states report, and the rows that are read from those


def _taken_column(action: str) -> str:
    return f"(taken) {action}"


def copies_in(cast: Cast) -> dict[tuple[str, str], list[int]]:
    """The members that share each row of the table, by their side and name."""
    members: dict[tuple[int, DataRow], list[int]] = {}
    for member, pair in enumerate(zip(cast.side_of, cast.rows, strict=True)):
        members.setdefault(pair, []).append(member)
    names = [(side, row.name) for side, row in members]
    return {
        (cast.side_names[side], row.name if names.count((side, row.name)) == 1 else f"{row.table}.{row.name}"): own
        for (side, row), own in members.items()
    }


def _closing_moves(staged: Staged, by: str) -> Iterator[Move]:
    """The moves that set the columns from which the figures are read."""
    cast = staged.cast
    out = cast.sides.out
    size = cast.sides.sizes[0]
    if by == "by_member":
        for name, column in {"out": out, **{f"mean_{key}": cast.sides.column(key) for key in cast.state}}.items():
            sums = {f"(sum) {place} {name}": own for place, own in enumerate(copies_in(cast).values())}
            yield Move(functools.partial(_added_up, column, sums), [column], list(sums))
    elif by == "by_round":
        yield Move(lambda state: {_ENDED: 2 * state[BEGUN] + state[WON]}, [BEGUN, WON], [_ENDED])
    elif not by:
        yield Move(lambda state: {"(wiped out)": state[out][:size].all(axis=0)}, [out], ["(wiped out)"])
        yield Move(lambda state: {"(any out)": state[out][:size].any(axis=0)}, [out], ["(any out)"])
        for name, formula in staged.formulas.show.items():
            yield staged.move(placed("show", name), None, {f"(show) {name}": formula}, roles=())


def _added_up(column: str, sums: Mapping[str, list[int]], state: Columns) -> Columns:
    return {name: state[column][members].sum(axis=0, dtype=np.int64) for name, members in sums.items()}


def _rows_from(staged: Staged, found: Mapping[str, Cases], asked: _Asked) -> Iterator[Row]:
    def figure(column: str, kind: Kind = "chance") -> Figure:
        return figure_of(found[column], found[column][column], kind)

    formulas = staged.formulas
    if asked.by == "by_member":
        for place, ((side, member), copies) in enumerate(copies_in(staged.cast).items()):
            row: Row = {"side": side, "member": member}
            for name in ("out", *(f"mean_{key}" for key in formulas.state)):
                column = f"(sum) {place} {fold(name)}"
                row[name] = _average(found[column], found[column][column], len(copies), is_chance=name == "out")
            yield row
    elif asked.by == "by_round":
        yield from _by_round(found[_ENDED])
    elif asked.by == "by_action":
        never = found[WON].chance(np.zeros(len(found[WON].weights), bool))
        for action in formulas.actions:
            yield {
                "action": action.name,
                "taken": figure(_taken_column(action.name)) if _taken_column(action.name) in found else never,
            }
    else:
        row = {"win": figure(WON), "wiped_out": figure("(wiped out)"), "any_out": figure("(any out)")}
        row["mean_rounds"] = found[ROUNDS].mean_of(ROUNDS)
        for name, kind in formulas.shown.items():
            with located(placed("show", name)):
                row[name] = figure(f"(show) {name}", kind)
        yield row


def _average(cases: Cases, sums: Array, copies: int, is_chance: bool) -> Figure:
    """Copies do not fall one by one, so the interval is that of their average in a trial."""
    if is_chance and np.isin(sums, (0, copies)).all():
        return cases.chance(sums > 0)
    mean = cases.mean(sums)
    if not isinstance(mean, Estimate):
        return mean / copies
    ends = [end / copies for end in (mean.value, mean.low, mean.high)]
    return Estimate(*(min(max(end, 0.0), 1.0) if is_chance else end for end in ends))


def _by_round(cases: Cases) -> Iterator[Row]:
    """Up to the last round in which it can end."""
    rounds, won = np.divmod(cases[_ENDED], 2)
    for played in range(1, max(int(rounds.max()), 1) + 1):
        over = rounds <= played
        yield {"round": played, "over": cases.chance(over), "win": cases.chance(over & (won == 1))}


def _in_the_same_rounds(tables: Sequence[list[Row]], last: int | None) -> list[list[Row]]:
    """The rows by round of several encounters, so that they can be compared and averaged. What has ended stays so."""
    ends = (next((row for row in rows if float(row["over"]) > 1 - _HARDLY), rows[-1])["round"] for rows in tables)
    rounds = range(1, (last or max(ends)) + 1)
    return [[rows[min(played, len(rows)) - 1] | {"round": played} for played in rounds] for rows in tables]
