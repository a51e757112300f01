"""Members on sides: the columns that they have, who is whose enemy, and how one of them is picked.

A set of members is a mask [member, row]. Members are numbered in their listed order: side by side, as written.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.dice.sampling import sorted_lines
from probkit.engine.processes.columns import Of, PerMember, Rows, View, lines_of, of, per_member, view
from probkit.engine.processes.model import Luck, Outcomes
from probkit.engine.programs.paired import salt, scrambled
from probkit.engine.running.budget import Budget

ME = "(me)"  # the member whose turn it is
TARGET = "(target)"
RUN = "(run)"  # how often the action's lines have run
Among = Literal["enemies", "allies", "others", "fallen"]
AMONG: tuple[Among, ...] = ("enemies", "allies", "others", "fallen")
_ODD = np.uint32(0x9E3779B1)


@dataclass(frozen=True, eq=False)
class Sides:
    name: str  # tells its columns from those of any other encounter
    sizes: tuple[int, ...]
    seats: tuple[object, ...]  # for each member, what fixes their luck. It is the same whoever else takes part.

    @functools.cached_property
    def members(self) -> int:
        return sum(self.sizes)

    @functools.cached_property
    def spans(self) -> list[range]:
        """The members of each side."""
        return [range(*ends) for ends in itertools.pairwise(itertools.accumulate(self.sizes, initial=0))]

    def column(self, name: str) -> PerMember:
        return per_member(f"{self.name}: {name}", self.members)

    def state(self, who: str, name: str) -> Of:
        return of(who, self.column(name))

    @functools.cached_property
    def out(self) -> PerMember:
        return self.column("(out)")

    @functools.cached_property
    def order(self) -> PerMember:
        """The member for each place in a round."""
        return self.column("(order)")

    @functools.cached_property
    def standing(self) -> View:
        """All who are in."""
        return view(f"{self.name}: (standing)", [self.out], lambda state: state[self.out] == 0)

    def among(self, which: Among | int) -> View:
        """Those whom a word stands for in a turn; or, by the number of a side, those of it who are in."""
        everyone = _numbers(self.members)
        side_of = np.array(self.side_of, everyone.dtype)[:, None]

        def rule(state: Columns) -> Array:
            first, last = (which, which) if isinstance(which, int) else self._sides_between(state[ME])
            near = self._near(first, last, which == "enemies")
            out = state[lines_of(self.out, near)]
            mask = np.zeros((self.members, out.shape[1]), bool)
            lines = slice(near.start, near.stop)
            belongs = (np.not_equal if which == "fallen" else np.equal)(out, 0, out=mask[lines]).view(np.int8)
            if which == "enemies" and len(near) == self.members:
                belongs &= (side_of != state[self._my_side]).view(np.int8)
            elif first != last:
                belongs &= (side_of[lines] == state[self._my_side]).view(np.int8)
            if which == "others":
                belongs &= (everyone[lines] != state[ME]).view(np.int8)
            return mask

        return view(f"{self.name}: ({which})", [self.out, *([] if isinstance(which, int) else [ME])], rule)

    def _sides_between(self, members: Array) -> tuple[int, int]:
        """The first and the last side to which any of them belongs."""
        return self.side_of[members.min()], self.side_of[members.max()]

    @functools.cached_property
    def side_of(self) -> list[int]:
        return [side for side, members in enumerate(self.spans) for _ in members]

    def _near(self, first: int, last: int, enemies: bool) -> range:
        """Members among whom are all allies, or all enemies, of these sides. A look at any others is spared."""
        own = range(self.spans[first].start, self.spans[last].stop)
        if not enemies:
            return own
        if first == last == 0:
            return range(own.stop, self.members)
        return range(own.start if first == last == len(self.sizes) - 1 else self.members)

    @functools.cached_property
    def _my_side(self) -> View:
        def rule(state: Columns) -> Array:
            passed = [(state[ME] >= span.start).view(np.int8) for span in self.spans[1:]]
            return np.asarray(functools.reduce(np.add, passed, np.zeros((), _numbers(self.members).dtype)))

        return view(f"{self.name}: (my side)", [ME], rule)

    def luck(self, *columns: str) -> View:
        """What tells the dice of one member from those of another, and those of one target or run from the next."""
        of_members = np.array([salt(seat) for seat in self.seats])

        def rule(state: Columns) -> Array:
            own = [state[name].astype(np.uint32) if name == RUN else of_members.take(state[name]) for name in columns]
            mixed = own[0] if own else np.zeros((), np.uint32)
            for further in own[1:]:
                mixed = np.add(np.multiply(mixed, _ODD), further)
            return mixed

        return view(f"{self.name}: (luck of {columns})", columns, rule)


@functools.cache
def _numbers(members: int) -> Array:
    return np.arange(members, dtype=np.min_scalar_type(-members - 1))[:, None]


def line(members: str, member: int) -> View:
    return view(f"{members} [{member}]", [members], lambda state: state[members][member].copy())


def count(members: View) -> View:
    def rule(state: Columns) -> Array:
        mask = state[members]
        return np.asarray(np.add.reduce(mask.view(np.int8), dtype=_numbers(len(mask)).dtype))

    return view(f"count of {members}", [members], rule)


def anybody(members: View) -> View:
    return view(f"anybody of {members}", [members], lambda state: np.asarray(np.logical_or.reduce(state[members])))


def holds(mask: Array, member: Array) -> Array:
    """In each row, whether the mask holds that row's member."""
    return np.asarray(mask[member, np.arange(mask.shape[1])] if member.ndim else mask[member])


class Posing(dict[str, Array]):
    """A state in which a ``role`` is taken ``by`` the member of another role, or by several members at once."""

    def __init__(self, state: Columns, role: str, by: str | range) -> None:
        self.state = state
        self.role = role
        self.by = by

    def __missing__(self, name: str) -> Array:
        by = self.by
        if name == self.role:
            return self.state[by] if isinstance(by, str) else _numbers(by.stop)[by.start :]
        if isinstance(name, Of) and name.who == self.role:
            return self.state[of(by, name.column) if isinstance(by, str) else lines_of(name.column, by)]
        return self.state[name]


def span_of(mask: Array) -> range:
    """From the first member that the mask holds in any row to the last. It holds at least one."""
    held = np.logical_or.reduce(mask, axis=1).nonzero()[0]
    return range(held[0], held[-1] + 1)


# Picking


def _ranked(scores: Array, members: int, highest: bool) -> tuple[Array, int]:
    """Positive numbers in the order of the scores, and of the list in a tie; and the bits that tell the member."""
    shift = members.bit_length()
    low = int(scores.min())
    high = int(scores.max())
    kind = np.min_scalar_type((high - low + 1) << shift)
    scores = scores.astype(kind)  # it may wrap round, and the differences stay right
    low, high = (kind.type(end % 256**kind.itemsize) for end in (low, high))
    lead = np.subtract(scores, low) if highest else np.subtract(high, scores)
    return lead * kind.type(1 << shift) + np.arange(members, 0, -1, dtype=kind)[:, None], (1 << shift) - 1


def best(mask: Array, scoring: Callable[[range, Array], Array], highest: bool) -> Array:
    """In each row, the member of the mask with the highest or the lowest score. In a tie, the first listed."""
    members = span_of(mask)
    mask = mask[members.start : members.stop]
    ranks, bits = _ranked(scoring(members, mask), len(mask), highest)
    ranks = ranks * mask.view(np.uint8)
    return np.asarray(members.stop - (ranks.max(axis=0) & bits).astype(_numbers(members.stop).dtype))


def in_order(scores: Array) -> Array:
    """The members, from the highest score to the lowest. In a tie, the first listed comes first."""
    ranks, bits = _ranked(scores, len(scores), highest=True)
    return np.asarray(
        len(scores) - (sorted_lines(ranks.astype(np.int64) if len(ranks) > 24 else ranks) & bits).astype(np.int16)
    )


@dataclass(frozen=True)
class AtRandom:
    """The chance of a move that makes one of some ``members`` the target, all being equally likely."""

    members: View
    name: str
    luck: View

    @property
    def reads(self) -> Sequence[str]:
        return [self.members]

    def listed(self, rows: Rows, budget: Budget) -> Outcomes:
        mask = rows[self.members]
        sources, targets = mask.T.nonzero()
        return Outcomes(
            sources,
            {TARGET: targets},
            budget.ones(len(sources)) / mask.sum(axis=0)[sources].astype(object if budget.fractions else float),
        )

    def rolled(self, rows: Rows, counts: Array, luck: Luck) -> Outcomes:
        span = span_of(rows[self.members])
        mask = rows[self.members][span.start : span.stop].view(np.int8)
        kind = _numbers(span.stop).dtype
        numbers = scrambled(luck.keys(rows, self.name), rows[self.luck])
        passed_over = ((numbers >> 8) * np.add.reduce(mask, dtype=kind).view(f"u{kind.itemsize}") >> 24).astype(kind)
        target = np.full(rows.size, span.start, kind)
        for members in mask[:-1]:
            passed_over -= members
            target += (passed_over >= 0).view(np.int8)
        return Outcomes(counts, {TARGET: target}, counts)
