"""One stage, worked out exactly: cross states with outcomes, make the move, merge equal states.

While states are few, each is taken through the moves whole, with its chance. Otherwise they are split into the columns
that the stage touches and the rest, and only the first part is taken through, which makes a graph.
"""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from probkit.base import limits
from probkit.base.errors import LimitError
from probkit.engine.arrays import Array, Columns, add_up, group, group_lines, take
from probkit.engine.processes import graphs
from probkit.engine.processes.columns import Of, PerMember, Rows, zeros
from probkit.engine.processes.graphs import Edges, Flow, Graph, Level, Offer, Ties
from probkit.engine.processes.model import END, PASS, ROUNDS, Block, Choice, Move, Outcomes, Plan, Step
from probkit.engine.results.cases import Cases
from probkit.engine.running.budget import TOO_LARGE, Budget

_TIES = Ties(share=1e-13, noise=0.0, keep_habit=False)  # an optional move that changes nothing is passed up
_FEW_STATES = 2_000  # so many are quicker to carry whole than to split
_CROWDED = 16_000  # unless one move turns them into more than this
_FEW_ROWS = 100  # so many are quicker to carry along than to merge
FRACTION = 20  # a row whose chance is a fraction counts as so many
_EDGE_BYTES = 80  # laid out for products in both directions
_PACKED = 3  # the columns of a rest are narrow, so that this many cost as much as one


class _Crowded(Exception):
    """A move has too many outcomes to carry whole."""


def advance(plan: Plan, step: Step, before: Cases, budget: Budget) -> Cases:
    """The cases after a stage, under the habit."""
    if before.columns.keys() <= {END, *step.columns}:
        return carried_whole(plan, step, before, budget)
    if len(before.weights) <= _FEW_STATES:
        with contextlib.suppress(_Crowded, LimitError):
            return carried_whole(plan, step, before, budget, room=_CROWDED // (FRACTION if budget.fractions else 1))
    graph = graph_of(step, before.columns, len(before.weights), plan.totals, budget, free=False)
    budget.release()
    return after(plan, step, graph, before, flow_through(graph, graph.entered(before.weights)))


def carried_whole(plan: Plan, step: Step, before: Cases, budget: Budget, room: int | None = None) -> Cases:
    """Without a limit on its ``room``, the states that come out are distinct and sorted."""
    walk = _Carrying(step, before.columns, before.weights, budget, room)
    walk.make_moves(free=False)
    chances = walk.tags
    gains = {name: walk.table[name].astype(chances.dtype) @ chances for name in plan.totals if name in walk.table}
    states = {name: column for name, column in walk.table.items() if name in step.kept and name not in plan.totals}
    if room is None or len(chances) > _FEW_ROWS:
        _forget_after_the_end(plan, states)
        numbers, examples = group(list(states.values()), len(chances))
        chances = add_up(numbers, chances, len(examples))
        possible = chances.nonzero()[0]  # a chance can be too small for a float
        states = take(states, examples[possible])
        chances = chances[possible]
    return Cases(states, chances, before.cutoff + walk.cutoff, _means(step, before, gains))


def flow_through(graph: Graph, entered: Array) -> Flow:
    """With far more rests than first nodes, it is cheaper to follow each of those nodes alone."""
    if 2 * len(entered) >= graph.width:
        return graphs.flow(graph, entered)
    each = graphs.flow(graph, np.identity(len(entered), int).astype(entered.dtype))
    return Flow(each.exits @ entered, each.beyond, {name: gain @ entered for name, gain in each.gains.items()})


def after(plan: Plan, step: Step, graph: Graph, before: Cases, flow: Flow) -> Cases:
    """The cases that leave a graph."""
    chances = flow.exits.ravel()
    cells = (chances > 0).nonzero()[0]
    return carried_on(step, graph, before, flow, states_at(plan, step, graph, cells), chances[cells])


def carried_on(step: Step, graph: Graph, before: Cases, flow: Flow, states: Columns, chances: Array) -> Cases:
    """New states and chances, with the totals and the cut-off so far."""
    gains = {name: gain.sum() for name, gain in flow.gains.items()}
    cutoff = graph.cutoff * float(gains.get(ROUNDS, 1)) + float(flow.beyond.sum())
    return Cases(states, chances, before.cutoff + cutoff, _means(step, before, gains))


def _means(step: Step, before: Cases, gains: Mapping[str, Any]) -> dict[str, Any]:
    zero = 0 * before.weights[0]
    return {name: mean + gains.get(name, 0) if name in step.kept else zero for name, mean in before.means.items()}


def states_at(plan: Plan, step: Step, graph: Graph, cells: Array) -> Columns:
    """The whole states in some cells of the matrix [exit, rest], less all that no longer matters."""
    limits.STATES.check(len(cells), TOO_LARGE)
    exits, rests = np.divmod(cells, graph.width)
    leaving = {name: _narrow(column) if graph.rests else column for name, column in graph.exit_states.items()}
    state = take(leaving, exits) | take({name: own for name, own in graph.rests.items() if name in step.kept}, rests)
    _forget_after_the_end(plan, state)
    return state


def _forget_after_the_end(plan: Plan, state: Columns) -> None:
    if END in state and np.count_nonzero(state[END]):
        ended = state[END].nonzero()[0]
        for name in state.keys() - plan.watch:
            state[name][ended] = 0


def _narrow(column: Array) -> Array:
    return column.astype(np.int8) if np.abs(column).max() < 128 else column


def graph_of(step: Step, state: Columns, size: int, totals: Collection[str], budget: Budget, *, free: bool) -> Graph:
    """Follow a stage's moves from some states. With ``free``, choices go every way."""
    local = {name: column for name, column in state.items() if name == END or name in step.columns}
    rest = {name: column for name, column in state.items() if name not in local}
    budget.rows(size, len(state) // _PACKED)
    node_of, nodes = group(list(local.values()), size)
    rest_of, rests = group(list(rest.values()), size)
    width = len(rests)

    walk = _Linking(step, take(local, nodes), len(nodes), budget)
    walk.make_moves(free)
    exits, exit_states = walk.leave(totals)

    cells = max(len(nodes), len(exits)) * width
    budget.states(cells // 8)
    # Best play is refused while it explores, which is quick, so it may plan twice the work.
    budget.charge(cells + walk.cost * (width // 2 if free else min(width, 2 * len(nodes))))
    if free:
        budget.hold(8 * size + 2 * width * sum(len(level.nodes) for level in walk.levels if level.offer))
    entries = (node_of * width + rest_of).astype(np.int32)
    return Graph(walk.levels, walk.size, entries, exits, exit_states, _TIES, take(rest, rests), width, walk.cutoff)


class _Walk:
    """Takes rows through the moves of a stage. A move without dice changes them in place, and any other branches."""

    room: int | None = None  # the most rows

    def __init__(self, step: Step, states: Columns, tags: Array, budget: Budget) -> None:
        self.step = step
        self.budget = budget
        self.cutoff = 0.0
        self.names = [*states, *(name for name in step.columns if name not in states)]
        self.places, width = _places(self.names)
        lines = np.zeros((width, len(tags)), np.int64)
        for name, column in states.items():
            lines[self.places[name]] = column
        self.hold(lines, tags)

    def hold(self, lines: Array, tags: Array) -> None:
        self.lines = lines
        self.table = {name: lines[place] for name, place in self.places.items()}
        self.tags = tags  # what each row carries along

    def tidy(self) -> None:
        """Merge equal rows, if that is worth it."""

    def branched(self, rows: Array, stayers: Array, edges: Edges, lines: Array, offer: Offer | None) -> None:
        """The ``rows`` have made a move. ``lines`` has the states that stay, and then the target of each edge."""
        raise NotImplementedError

    def make_moves(self, free: bool) -> None:
        for position, move in enumerate(self.step.stage.moves):
            if isinstance(move, Block):
                self._enter(move)
                continue
            taking = self.step.stage.taking_part(move, self.table, len(self.tags))
            rows = Rows(self.table, taking.nonzero()[0], move.columns)
            if not rows.size:
                continue
            if isinstance(move, Choice):
                self._choose(position, move, rows, free)
            elif move.dice:
                self._branch(rows.rows, [(move, np.arange(rows.size))])
            else:
                move.make(rows, {})

    def _enter(self, block: Block) -> None:
        """The rows that do not enter are put aside until the others have left."""
        aside = []
        while len(self.tags):
            self.budget.calls(len(block.moves))
            taking = np.broadcast_to(block.when(self._all(block)) if block.when else True, len(self.tags))
            if not taking.all():
                aside.append((self.lines.compress(~taking, axis=1), self.tags[~taking]))
                self.hold(self.lines.compress(taking, axis=1), self.tags[taking])
            if len(self.tags):
                self._play(block)
            if not block.again:
                break
        if aside:
            lines, tags = zip((self.lines, self.tags), *aside, strict=True)
            self.hold(_end_to_end([own for own in lines if own.size]), np.concatenate(tags))

    def _play(self, block: Block) -> None:
        around = self.places
        width = len(self.lines)
        if block.own:
            self.places = _places([*around, *block.own])[0]
            self.hold(np.vstack([self.lines, *(zeros(name, len(self.tags)) for name in block.own)]), self.tags)
        for move in block.moves:
            if isinstance(move, Block):
                self._enter(move)
            elif move.dice:
                self.tidy()
                self._branch(np.arange(len(self.tags)), [(move, np.arange(len(self.tags)))])
            else:
                move.make(self._all(move), {})
        self.places = around
        self.hold(self.lines[:width], self.tags)

    def _all(self, move: Move | Block) -> Rows:
        return Rows(self.table, np.arange(len(self.tags)), move.columns)

    def _choose(self, position: int, choice: Choice, rows: Rows, free: bool) -> None:
        allowed, habit = choice.offered(rows)
        if free:
            offer = Offer(choice, position, take(self.table, rows.rows), habit, allowed)
            options = [(option, own.nonzero()[0]) for option, own in zip(choice.options, allowed, strict=True)]
            self._branch(rows.rows, options, offer)
            return
        moving = np.array([option is not PASS for option in choice.options])[habit].nonzero()[0]
        if len(moving):
            options = [(option, (habit[moving] == at).nonzero()[0]) for at, option in enumerate(choice.options)]
            self._branch(rows.rows[moving], options)

    def _branch(self, rows: Array, options: Sequence[tuple[Move, Array]], offer: Offer | None = None) -> None:
        """Each option comes with the positions, among the ``rows``, of those that make it."""
        made = [(at, move, self._outcomes(move, rows, own)) for at, (move, own) in enumerate(options) if len(own)]
        sources = _end_to_end([outcomes.sources for _, _, outcomes in made])
        if self.room and len(self.tags) + len(sources) > self.room:
            raise _Crowded
        self.budget.rows(len(sources), len(self.lines))
        self.cutoff += max(outcomes.cutoff for _, _, outcomes in made)
        staying = np.ones(len(self.tags), bool)
        staying[rows] = False
        stayers = staying.nonzero()[0]
        lines = self.lines.take(np.concatenate([stayers, rows[sources]]), axis=1)
        end = len(stayers)
        for _, move, outcomes in made:
            own = slice(end, end + len(outcomes.sources))
            end = own.stop
            before = Rows(self.table, rows[outcomes.sources], move.columns)
            for name, values in move.changes(before, outcomes.columns).items():
                if isinstance(name, Of):
                    lines[self.places[name.column]][before[name.who], np.arange(own.start, end)] = values
                else:
                    lines[self.places[name], own] = values
        owners = np.concatenate([outcomes.sources + at * len(rows) for at, _, outcomes in made]) if offer else sources
        chances = _end_to_end([outcomes.weights for _, _, outcomes in made])
        self.branched(rows, stayers, Edges(owners, np.arange(len(stayers), end), chances), lines, offer)

    def _outcomes(self, move: Move, rows: Array, own: Array) -> Outcomes:
        if not move.dice:
            return Outcomes(own, {}, self.budget.ones(len(own)))
        outcomes = move.dice.listed(Rows(self.table, rows[own], move.columns), self.budget)
        return outcomes if len(own) == len(rows) else outcomes._replace(sources=own[outcomes.sources])


class _Carrying(_Walk):
    """Each row carries its chance."""

    def __init__(self, step: Step, states: Columns, chances: Array, budget: Budget, room: int | None) -> None:
        super().__init__(step, states, chances, budget)
        self.room = room
        self.untidy = False  # some rows may be equal
        self.rolls_left = sum(
            isinstance(move, Choice) or bool(isinstance(move, Move) and move.dice) for move in step.stage.moves
        )

    def branched(self, rows: Array, stayers: Array, edges: Edges, lines: Array, offer: Offer | None) -> None:
        chances = np.concatenate([self.tags[stayers], self.tags[rows][edges.owners] * edges.chances])
        self.rolls_left -= 1
        self.hold(lines, chances)
        self.untidy = True
        if self.rolls_left > 0:
            self.tidy()

    def tidy(self) -> None:
        if self.untidy and len(self.tags) > (_FEW_ROWS if self.budget.fractions else _FEW_STATES):
            numbers, examples = group_lines(self.lines)
            self.hold(self.lines.take(examples, axis=1), add_up(numbers, self.tags, len(examples)))


class _Linking(_Walk):
    """Each row carries its node in a graph. The rows are those nodes from which no edge leads yet."""

    def __init__(self, step: Step, states: Columns, size: int, budget: Budget) -> None:
        super().__init__(step, states, np.arange(size), budget)
        self.size = size
        self.levels: list[Level] = []
        self.cost = 0  # updates for each rest

    def branched(self, rows: Array, stayers: Array, edges: Edges, lines: Array, offer: Offer | None) -> None:
        """An edge leads to the node of a state that has stayed, if there is one, and otherwise to a new node."""
        numbers, examples = group_lines(lines)
        node_of = np.full(len(examples), -1)
        node_of[numbers[: len(stayers)]] = self.tags[stayers]
        fresh = (node_of < 0).nonzero()[0]
        node_of[fresh] = self._new_nodes(len(fresh))
        self._add_level(self.tags[rows], Edges(edges.owners, node_of[numbers[edges.targets]], edges.chances), offer, {})
        kept = np.concatenate([np.arange(len(stayers)), examples[fresh]])
        self.hold(lines.take(kept, axis=1), np.concatenate([self.tags[stayers], node_of[fresh]]))

    def leave(self, totals: Collection[str]) -> tuple[Array, Columns]:
        """Merge the nodes that agree on what is kept. Returns the exits and their states."""
        names = [name for name in self.names if name in self.step.kept and name not in totals]
        size = len(self.tags)
        numbers, examples = group([self.table[name] for name in names], size)
        exits = self._new_nodes(len(examples))
        gains = {name: self.table[name][None].copy() for name in totals if name in self.table}
        self._add_level(self.tags, Edges(np.arange(size), exits[numbers], self.budget.ones(size)), None, gains)
        return exits, take({name: self.table[name] for name in names}, examples)

    def _new_nodes(self, count: int) -> Array:
        self.size += count
        return np.arange(self.size - count, self.size)

    def _add_level(self, nodes: Array, edges: Edges, offer: Offer | None, gains: Columns) -> None:
        self.levels.append(Level(nodes, lambda _: edges, offer, gains))
        self.cost += len(nodes) + len(edges.owners) // 4
        self.budget.hold(_EDGE_BYTES * len(edges.owners) + 8 * len(nodes) * (len(self.names) if offer else 1))


def _places(names: Sequence[str]) -> tuple[dict[str, int | slice], int]:
    """Where each column lies among the lines of one array, and how many lines that has."""
    places: dict[str, int | slice] = {}
    width = 0
    for name in names:
        places[name] = slice(width, width + name.members) if isinstance(name, PerMember) else width
        width += name.members if isinstance(name, PerMember) else 1
    return places, width


def _end_to_end(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)
