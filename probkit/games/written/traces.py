"""One encounter told in words: who did what to whom, and what changed."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from probkit.engine.arrays import Columns
from probkit.engine.processes.encounters import BEGUN, OVER, WON, Encounter
from probkit.engine.processes.sides import ME, TARGET, in_order
from probkit.games.written.encounters import NOTED, Staged, names_of
from probkit.language import Words, capital
from probkit.notation.formulas.members import shared_column

_STEP = "  "


class Teller:
    """Listens to a simulation of one trial, and gathers its ``lines``."""

    def __init__(self, words: Words, inputs: Mapping[str, object]) -> None:
        self.words = words
        self.lines: list[str] = []
        self._inputs = [f"{name} = {label}" for name, label in inputs.items()]
        self._known: dict[tuple[int | None, str], int] = {}  # by member and name; shared names have no member
        self._noted: list[str] = []  # the names that the latest lines have set, with their values
        self._has_acted = False
        self._was_won = False  # the latest encounter that has ended
        self._is_barred = False  # this one comes after one that was not won

    def listening_to(self, rules: Encounter, staged: Staged) -> Encounter:
        listener = functools.partial(self._hear, staged, names_of(staged.cast))
        listened = [BEGUN, OVER, staged.cast.sides.out, *map(shared_column, staged.cast.shared)]
        return replace(rules, counts_rounds=True, listener=listener, listened=listened)

    def _say(self, depth: int, key: str, **values: object) -> None:
        self.lines.append(_STEP * depth + self.words(f"trace.{key}", **values))

    def _hear(
        self, staged: Staged, names: list[str], what: str, action: str, sets: Sequence[str], state: Columns
    ) -> None:
        def number(column: str) -> int:
            return int(np.ravel(state[column])[0])

        sides = staged.cast.sides
        self._noted = [f"{name.removeprefix(NOTED)} = {number(name)}" for name in sets if name.startswith(NOTED)]
        match what:
            case "begin":
                self._begin(staged, names, state)
            case "initiative":
                scores = state[sides.order]
                rolled = [f" ({score})" if staged.formulas.initiative else "" for score in scores[:, 0]]
                self._say(1, "order", members=self._list(names[one] + rolled[one] for one in in_order(scores)[:, 0]))
            case "round":
                self._say(0, "round", number=number(BEGUN))
                self._changes(staged, names, state, 1)
            case "turn":
                self._has_acted = False
            case "action":
                self._has_acted = True
                self._say(1, "action", member=names[number(ME)], action=action.replace("_", " "))
            case "acted":
                if not self._has_acted and not state[sides.out][number(ME), 0]:
                    self._say(1, "passes", member=names[number(ME)])
            case "before" | "do":
                has_target = what == "do" and any(own.name == action and own.among for own in staged.formulas.actions)
                if has_target:
                    lead = self.words("trace.target", member=names[number(TARGET)])
                    self._changes(staged, names, state, 2, lead, about=number(TARGET), even_if_none=True)
                else:
                    self._changes(staged, names, state, 2, about=number(ME))
            case "step":
                self._changes(staged, names, state, 1, self.words("trace.step"))
            case "end":
                self._was_won = bool(number(WON))
                self._say(0, "won" if self._was_won else "lost", side=staged.cast.side_names[0], rounds=number(BEGUN))
                self._say(
                    1, self._why_it_ended(staged, state), until=staged.formulas.until and staged.formulas.until.text
                )
                left = [name for member, name in enumerate(names) if not state[sides.out][member, 0]]
                self._say(1, "left" if left else "nobody_left", members=self._list(left))
            case _:
                lead = self.words(f"trace.{what}", member=names[number(ME)])
                self._changes(staged, names, state, 1, lead, about=number(ME))

    def _why_it_ended(self, staged: Staged, state: Columns) -> str:
        sides = staged.cast.sides
        is_out = state[sides.out][:, 0]
        if self._is_barred:
            return "barred"
        if is_out[: sides.sizes[0]].all() or (len(sides.sizes) > 1 and is_out[sides.sizes[0] :].all()):
            return "side_out"
        return "until" if state[OVER].any() else "rounds"

    def _list(self, items: Iterable[str]) -> str:
        return self.words("format.comma").join(items)

    def _begin(self, staged: Staged, names: list[str], state: Columns) -> None:
        cast = staged.cast
        title = capital(staged.formulas.name.replace("_", " "))
        self._is_barred = bool(staged.formulas.after) and not self._was_won
        self.lines.append(f"{title} ({self._list(self._inputs)})" if self._inputs else title)
        self._known = _values(staged, state)
        for member in (*range(len(names)), None):
            own = [
                f"{name.replace('_', ' ')} {value}"
                for (who, name), value in self._known.items()
                if who == member and name and (value or member is None)
            ]
            if member is not None:
                side = cast.side_names[cast.side_of[member]]
                key = "starts_out" if self._known[member, ""] else "starts"
                self._say(1, key, member=names[member], side=side, values=self._list(own) or "–")
            elif own:
                self._say(1, "shared", values=self._list(own))

    def _changes(
        self,
        staged: Staged,
        names: list[str],
        state: Columns,
        depth: int,
        lead: str = "",
        about: int | None = None,
        even_if_none: bool = False,
    ) -> None:
        """The member whom the line is ``about`` has been named already."""
        now = _values(staged, state)
        told = []
        for (member, name), value in now.items():
            if value == self._known[member, name]:
                continue
            values = {"name": name.replace("_", " "), "old": self._known[member, name], "new": value}
            if member is None or (member == about and name):
                told.append(self.words("trace.shared_change", **values))
            else:
                key = "change" if name else "out" if value else "back"
                told.append(self.words(f"trace.{key}", member=names[member], **values))
        self._known = now
        noted = self._noted
        if told or even_if_none or noted:
            parts = [*([self._list(noted)] if noted else []), *(told or [self.words("trace.nothing")] * even_if_none)]
            self.lines.append(
                _STEP * depth + lead + self.words("format.semicolon").join(parts) + self.words("trace.stop")
            )


def _values(staged: Staged, state: Columns) -> dict[tuple[int | None, str], int]:
    """Whether a member is out goes by the empty name."""
    sides = staged.cast.sides
    columns = {**{name: sides.column(name) for name in staged.cast.state}, "": sides.out}
    values: dict[tuple[int | None, str], int] = {
        (member, name): int(state[column][member, 0])
        for member in range(sides.members)
        for name, column in columns.items()
    }
    return values | {(None, name): int(np.ravel(state[shared_column(name)])[0]) for name in staged.cast.shared}
