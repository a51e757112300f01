"""Members of a group: the columns of each, and the order in which they take their turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from probkit.engine.arrays import Array, Columns
from probkit.engine.processes.model import END, Move, Stage

ACTING = "(acting)"  # the turn takes place. A move that sets it to 0 ends the turn.
_TAKEN = "(taken)"  # an earlier member has taken the turn that only one of them gets


@dataclass(frozen=True)
class Seat:
    """One member's place in the group."""

    number: int
    alone: bool = False  # nobody else plays, so being out ends the whole plan

    def column(self, name: str) -> str:
        return f"{self.number} {name}"

    @property
    def out(self) -> str:
        """The column that says why the member is out, or 0."""
        return END if self.alone else self.column("out")

    def is_in(self, state: Columns) -> Array:
        return np.asarray(state[self.out] == 0)


class Turn(NamedTuple):
    """What a member does. A turn that has begun is played to its end, even if the member goes out in it."""

    seat: Seat
    stages: Sequence[Stage]
    forget: tuple[str, ...] = ()  # columns that last for this turn


def each_in_turn(turns: Sequence[Turn]) -> Iterator[Stage]:
    """Everyone who is still in when their place comes takes their turn."""
    for turn in turns:
        yield from _stages(turn, forget=(_TAKEN,))


def first_still_in(turns: Sequence[Turn]) -> Iterator[Stage]:
    """Only the first who is still in takes their turn."""
    for turn in turns:
        yield from _stages(turn, forget=(_TAKEN,) if turn is turns[-1] else ())


def _stages(turn: Turn, forget: tuple[str, ...]) -> list[Stage]:
    stages = list(turn.stages)
    if not turn.seat.alone:
        stages = [_stepping_up(turn.seat), *(replace(stage, only_if=(ACTING, *stage.only_if)) for stage in stages)]
    last = stages.pop()
    return [*stages, replace(last, forget=(*last.forget, *turn.forget, *forget, ACTING))]


def _stepping_up(seat: Seat) -> Stage:
    def is_next(state: Columns) -> Array:
        return np.asarray(seat.is_in(state) & (state[_TAKEN] == 0))

    return Stage([Move(lambda _: {ACTING: 1, _TAKEN: 1}, (seat.out, _TAKEN), (ACTING, _TAKEN), when=is_next)])
