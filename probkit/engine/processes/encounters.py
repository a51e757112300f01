"""An encounter as a plan: sides whose members take turns until it ends.

The designer's formulas come in as moves and readings. One turn is one pass of the plan's loop, so that an exact answer
works out each turn once for each state, and never a whole round.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from probkit.base import limits
from probkit.engine.arrays import Array, Columns
from probkit.engine.processes.columns import View, held, of, view
from probkit.engine.processes.model import PASS, ROUNDS, Block, Changes, Loop, Move, Stage, StateNames
from probkit.engine.processes.sides import (
    ME,
    RUN,
    TARGET,
    Among,
    AtRandom,
    Posing,
    Sides,
    anybody,
    best,
    holds,
    in_order,
)
from probkit.engine.programs.steps import ARITHMETIC

BEGUN = "(begun)"  # the rounds begun, where anything asks for them
TIMES = "(times)"  # how often the action's lines are to run
OVER = "(over)"  # it has ended before its rounds ran out
WON = "(won)"
THIS_ROUND = view("(this round)", [BEGUN], lambda state: np.maximum(state[BEGUN], 1))
_PLACE = "(place)"  # in the order of the round
_BARRED = "(barred)"  # the encounter before this one was not won
_CHOOSING = "(choosing)"  # the member may still take an action in this turn
_ALWAYS = np.ones((), bool)
_NEVER = np.zeros((), bool)
_both: Callable[[Array, Array], Array] = ARITHMETIC["and"]
Moves = Iterator[Move | Block]


class Reading(Protocol):
    """A formula without dice."""

    @property
    def reads(self) -> Sequence[str]: ...

    def __call__(self, state: Columns, counts: Array) -> Array:
        """Its value in each row. Where ``counts`` is false, it may give anything, and finds no fault."""


class Targeting(NamedTuple):
    among: Among
    where: Reading | None = None
    score: Reading | None = None
    highest: bool = False
    every: bool = False


class Action(NamedTuple):
    name: str
    when: Sequence[Reading]  # all must hold. Each is read only where those before it do.
    free: bool
    target: Targeting | None
    before: Move  # it also sets the columns that it ``hands_on`` to ``do``, and TIMES unless that runs once
    hands_on: Sequence[str]
    do: Move
    noted: str | None = None  # a column that is 1 once anybody has taken it


# Hears of each thing that has happened, such as "turn", "action" or "do", with the action's name, the columns that
# were set, and the state.
Listener = Callable[[str, str, Sequence[str], Columns], None]


@dataclass(frozen=True, eq=False)
class Encounter:
    name: str
    sides: Sides
    state: Sequence[str]  # the names of each member's own state
    shared: Move
    start: Move
    out: Reading | None
    initiative: Move | None  # sets the member's line of ``sides.order``
    rolls: Move  # of rules and inputs, once for a whole turn
    lasts_a_turn: Sequence[str]  # the columns that hold those
    turn_start: Move
    actions: Sequence[Action]
    turn_end: Move
    step: Move
    until: Reading | None
    rounds: int | None
    goal: Reading | None
    rest: Move
    counts_rounds: bool  # something reads BEGUN
    endless: Callable[[Columns, int], str]  # says who is left in a row that does not end
    idle: Collection[int] = ()  # members who pass each turn
    listener: Listener | None = None
    listened: Sequence[str] = ()  # the columns that it reads, besides those of the members' state

    def parts(self, earlier: "Encounter | None") -> list[Stage | Loop]:
        """They leave the last state, and WON."""

        def has_ended(state: Columns) -> Array:
            return np.asarray((state[OVER] != 0) & (state[_PLACE] == 0))

        turn = Block(list(self._turn()), own=(ME, _CHOOSING, *self.lasts_a_turn))
        described = StateNames((OVER, _PLACE, self.sides.out, *map(self.sides.column, self.state)))
        each_turn = Stage([turn], name=self.name)
        return [
            Stage([Block(list(self._beginning(earlier)))], forget=(ROUNDS,), name=f"{self.name} begins"),
            Loop(each_turn, described, has_ended, self.rounds, turns=self.sides.members, endless=self.endless),
            Stage([Block([self._judging(), *self._telling("end")])]),
        ]

    # The beginning

    def _beginning(self, earlier: "Encounter | None") -> Moves:
        everyone = range(self.sides.members)
        yield _setting({OVER: 0, _PLACE: 0, **({BEGUN: 0} if self.counts_rounds else {})})
        yield self.shared
        yield _for_each(everyone, [self.start])
        if earlier:
            yield self._carrying_over(earlier)
        yield from self._finding_who_is_out(None)
        yield from self._telling("begin")
        if earlier:
            yield Move(lambda state: {_BARRED: state[WON] == 0, OVER: state[WON] == 0}, [WON], [_BARRED, OVER])
            yield _while_it_lasts([_for_each(self.sides.spans[0], list(self._running(self.rest, "rest")))])
        else:
            yield _setting({_BARRED: 0})
        yield self._testing_the_end()
        order = self.sides.order
        rolling = [_for_each(everyone, [self.initiative])] if self.initiative else []
        ordering = Move(lambda state: {order: in_order(state[order])}, [order], [order])
        yield _while_it_lasts([*rolling, *self._telling("initiative"), ordering])

    def _carrying_over(self, earlier: "Encounter") -> Move:
        """The first side starts as it ended there."""
        size = self.sides.sizes[0]
        columns = {self.sides.column(name): earlier.sides.column(name) for name in self.state if name in earlier.state}

        def rule(state: Columns) -> Changes:
            return {new: np.concatenate([state[old][:size], state[new][size:]]) for new, old in columns.items()}

        return Move(rule, [*columns, *columns.values()], list(columns))

    # A turn

    def _turn(self) -> Moves:
        places = self.sides.members
        if self.counts_rounds:
            counting = Move(lambda state: {BEGUN: state[BEGUN] + 1}, [BEGUN], [BEGUN])
            yield Block(list(self._running(counting, "round")), lambda state: state[_PLACE] == 0, [_PLACE])
        next_member = of(_PLACE, self.sides.order)
        yield Move(lambda state: {ME: state[next_member]}, [next_member], [ME])
        yield _while_it_lasts([*self._telling("turn"), self.rolls, *self._running(self.turn_start, "turn_start")])
        yield self._stepping_up()
        yield from map(self._trying, self.actions)
        yield _while_it_lasts([*self._telling("acted"), *self._running(self.turn_end, "turn_end")])
        yield self._testing_the_end()
        if self.step is not PASS:
            stepping = _while_it_lasts([*self._running(self.step, "step"), self._testing_the_end()])
            yield Block([stepping], lambda state: state[_PLACE] == places - 1, [_PLACE])
        yield Move(lambda state: {_PLACE: (state[_PLACE] + 1) % places}, [_PLACE], [_PLACE])

    def _stepping_up(self) -> Move:
        """A member who is in after ``turn_start`` takes an action."""
        me_out = of(ME, self.sides.out)

        def rule(state: Columns) -> Changes:
            acts = _both(state[OVER] == 0, state[me_out] == 0)
            return {_CHOOSING: acts & ~np.isin(state[ME], list(self.idle)) if self.idle else acts}

        return Move(rule, [OVER, me_out], [_CHOOSING])

    def _trying(self, action: Action) -> Block:
        """The first action whose ``when`` holds, and which has a target if it asks for one, is taken."""
        taking = self._with_a_target(action, list(self._taking(action)), own=(TIMES, RUN, TARGET, *action.hands_on))
        if not action.when:
            return _while_choosing(taking, None)
        for test in reversed(action.when):
            taking = _while_choosing(taking, test)
        return taking

    def _taking(self, action: Action) -> Moves:
        me_out = of(ME, self.sides.out)
        if action.noted:
            yield _setting({action.noted: 1})
        yield from self._telling("action", action.name)
        yield from self._running(action.before, "before", action.name)
        if action.target and action.target.every:
            yield self._for_every_target(action)
        elif TIMES in action.before.sets:
            yield self._so_many_times(action)
        elif action.before is PASS:
            yield from self._picking(action)
            yield from self._running(action.do, "do", action.name)
        else:
            yield self._once(action)
        if action.free:
            yield Move(lambda state: {_CHOOSING: state[me_out] == 0}, [me_out], [_CHOOSING])
        else:
            yield Move(lambda _: {_CHOOSING: _NEVER}, sets=[_CHOOSING])

    def _so_many_times(self, action: Action) -> Block:
        def has_runs_left(state: Columns) -> Array:
            if state[RUN].ndim or not state[RUN]:  # a simulation need check it only before the first run
                limits.TIMES.check(state[TIMES].max(), f"Lower `times` of {action.name}.")
            return np.asarray(state[RUN] < state[TIMES])

        return Block([self._once(action), _counting(RUN)], has_runs_left, [RUN, TIMES], again=True)

    def _once(self, action: Action) -> Block:
        """The target is picked anew each time. The run is lost when there is none, or the member is out."""
        me_out = of(ME, self.sides.out)
        lines = list(self._running(action.do, "do", action.name))
        run = self._with_a_target(action, [*self._picking(action), *lines], own=[TARGET])
        is_in_at_first = not self._whose_out_may_change(action.before)

        def is_in(state: Columns) -> Array:
            return _ALWAYS if is_in_at_first and not np.count_nonzero(state[RUN]) else state[me_out] == 0

        return Block([run], is_in, [me_out, RUN])

    def _for_every_target(self, action: Action) -> Block:
        """In listed order. They are found after ``before``, and that list stands."""
        targets = self._targets(action)
        listed = self.sides.column("(listed)")
        lines = list(self._running(action.do, "do", action.name))
        each = Block(lines, lambda state: holds(state[listed], state[TARGET]) != 0, [listed, TARGET])
        noting = Move(lambda state: {listed: state[targets]}, [targets], [listed])
        return Block([noting, _for_each(range(self.sides.members), [each], TARGET)], own=[listed])

    # Targets

    def _targets(self, action: Action) -> View:
        assert action.target
        among = self.sides.among(action.target.among)
        where = action.target.where
        if where is None:
            return among

        def rule(state: Columns) -> Array:
            everyone = Posing(state, TARGET, range(self.sides.members))
            return np.asarray(state[among] & (where(everyone, state[among]) != 0))

        return view(f"{self.sides.name}: (targets of {action.name})", held([among, *where.reads]) - {TARGET}, rule)

    def _with_a_target(self, action: Action, moves: Sequence[Move | Block], own: Sequence[str]) -> Block:
        if action.target is None:
            return Block(moves, own=own)
        has_target = anybody(self._targets(action))
        return Block(moves, lambda state: state[has_target], [has_target], own=own)

    def _picking(self, action: Action) -> Moves:
        if action.target is None:
            return
        targets = self._targets(action)
        _, _, score, highest, _ = action.target
        if score is None:
            yield Move(sets=[TARGET], dice=AtRandom(targets, f"{action.name} target", self.sides.luck(RUN, ME)))
            return

        def rule(state: Columns) -> Changes:
            def scores(members: range, counts: Array) -> Array:
                return score(Posing(state, TARGET, members), counts)

            return {TARGET: best(state[targets], scores, highest)}

        yield Move(rule, [targets, *score.reads], [TARGET])

    # Being out, and the end

    def _running(self, lines: Move, what: str, action: str = "") -> Moves:
        """A member is out while ``out`` holds, so it is tested again for all whose state the lines may change."""
        yield lines
        for who in self._whose_out_may_change(lines):
            yield from self._finding_who_is_out(who)
        yield from self._telling(what, action, lines.sets)

    def _whose_out_may_change(self, lines: Move) -> list[str | None]:
        """Their roles, or None for all members."""
        read = held(self.out.reads if self.out else ())
        roles = [getattr(name, "who", None) for name in lines.sets if getattr(name, "column", name) in read]
        return [None] if None in roles else list(dict.fromkeys(roles))

    def _finding_who_is_out(self, who: str | None) -> Moves:
        """For the member in one role, or for all."""
        if self.out:
            out = self.out
            column = of(who, self.sides.out) if who else self.sides.out

            def rule(state: Columns) -> Changes:
                return {column: out(Posing(state, ME, who or range(self.sides.members)), _ALWAYS) != 0}

            yield Move(rule, list(held(out.reads) - {ME}), [column])

    def _standing(self, state: Columns) -> tuple[Array, Array]:
        """Whether the first side has somebody in, and whether any other side has."""
        first = state[self.sides.out][: self.sides.sizes[0]]
        others = state[self.sides.out][self.sides.sizes[0] :]
        return first.min(axis=0, initial=1) == 0, others.min(axis=0, initial=1) == 0

    def _testing_the_end(self) -> Move:
        def rule(state: Columns) -> Changes:
            first_is_in, other_is_in = self._standing(state)
            goes_on = _both(state[OVER] == 0, first_is_in)
            if len(self.sides.sizes) > 1:
                goes_on &= other_is_in
            if self.until:
                goes_on = _both(goes_on, self.until(state, goes_on) == 0)
            return {OVER: ~goes_on}

        return Move(rule, [OVER, self.sides.out, *(self.until.reads if self.until else ())], [OVER])

    def _judging(self) -> Move:
        def rule(state: Columns) -> Changes:
            may_win = state[_BARRED] == 0
            if self.goal:
                return {WON: may_win & (self.goal(state, may_win) != 0)}
            first_is_in, other_is_in = self._standing(state)
            return {WON: may_win & first_is_in & ~other_is_in}

        return Move(rule, [_BARRED, self.sides.out, *(self.goal.reads if self.goal else ())], [WON])

    def _telling(self, what: str, action: str = "", sets: Sequence[str] = ()) -> Moves:
        listener = self.listener

        def rule(state: Columns) -> Changes:
            assert listener
            listener(what, action, sets, state)
            return {}

        if listener:
            yield Move(rule, [*self.listened, *map(self.sides.column, self.state)])


def _setting(values: dict[str, int]) -> Move:
    return Move(lambda _: values, sets=list(values))


def _counting(name: str) -> Move:
    return Move(lambda state: {name: state[name] + 1}, [name], [name])


def _for_each(members: range, moves: Sequence[Move | Block], role: str = ME) -> Block:
    """For the first so many members, one after another."""
    each = Block([*moves, _counting(role)], lambda state: state[role] < len(members), [role], again=True)
    return Block([each], own=[role])


def _while_choosing(block: Block, test: Reading | None) -> Block:
    def is_allowed(state: Columns) -> Array:
        choosing = state[_CHOOSING].astype(bool, copy=False)
        return _both(choosing, test(state, choosing)) if test and np.count_nonzero(choosing) else choosing

    return Block([block], is_allowed, [_CHOOSING, *(test.reads if test else ())])


def _while_it_lasts(moves: Sequence[Move | Block]) -> Block:
    return Block(moves, lambda state: state[OVER] == 0, [OVER])
