"""What can be changed in a study, step by step, and the one search for the smallest change that is enough."""

import contextlib
import heapq
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from probkit.balance.detectors import ends_of
from probkit.balance.survey import Change
from probkit.base.data import DEFAULT, DataTable
from probkit.base.errors import InputError, gathered_warnings
from probkit.base.progress import progress
from probkit.base.readers import Reader, fold, takes
from probkit.base.records import Record, entries_of
from probkit.engine.results.estimates import Figure
from probkit.study.addresses import name_part
from probkit.study.data import data_in
from probkit.study.model import Study
from probkit.study.overrides import setting_text
from probkit.study.settings import Setting, typed

T = TypeVar("T")
_NEGLIGIBLE = 2e-4  # of a shortfall. A figure that gains less has levelled off.
_DICE = (2, 3, 4, 6, 8, 10, 12, 20)  # those that a player owns
_SIDES = ("sides", "seiten")  # how the name of a number ends that is the size of a die
_WORD = 3  # steps that another word counts for, since it rewrites a rule
_LEAST_SPAN = 8
_MOST_SPANS = 16
_MOST_SINGLE_STEPS = 24
_BONUS = re.compile(r"(.*[\w)!])\s*([+-])\s*(\d+)", re.DOTALL)
_DIE = re.compile(r"(?<![\w.])(\d*)[dw](\d+)", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")


@dataclass(frozen=True, eq=False)
class Way:
    """One direction in which a value can move."""

    after: Callable[[int], str | None]  # the value after so many steps, as it is typed; None beyond the last
    share: float = 1.0  # what one step is of the value
    span: int = _LEAST_SPAN  # the steps to try even if the figure does not stir
    weight: int = 1  # what one step counts for


@dataclass(frozen=True, eq=False)
class Lever:
    """A rule, a field or a record's number. Its first two ways are the usual step down and the usual step up."""

    game: str
    name: str  # as for --rule
    value: str
    ways: Sequence[Way]
    field: tuple[str, str, str] | None = None  # its table, row and field, if it is data

    @property
    def source(self) -> tuple[str, ...]:
        """As ``Table.reads_of`` names it."""
        return self.field or (self.unchanged.setting,)

    @property
    def unchanged(self) -> Change:
        return Change(self.game, self.name, self.value)

    def near(self, steps: int = 2) -> list[Change]:
        """The nearest first. Some may be no valid values: trying them tells."""
        found = (Adjustment(self, way, count) for count in range(1, steps + 1) for way in self.ways)
        return [one.change for one in found if one.exists]


class Adjustment(NamedTuple):
    """A lever, moved some steps along one of its ways."""

    lever: Lever
    way: Way
    steps: int

    @property
    def exists(self) -> bool:
        return self.way.after(self.steps) is not None

    @property
    def change(self) -> Change:
        return Change(self.lever.game, self.lever.name, str(self.way.after(self.steps)))

    @property
    def size(self) -> tuple[int, float]:
        """Fewer steps are smaller, and of as many steps, those that are a smaller share of the value."""
        return self.steps * self.way.weight, self.steps * self.way.share


def levers_in(study: Study, game: str, names: Iterable[str] | None = None) -> list[Lever]:
    """A game's levers. ``names`` keeps those that begin so, as "bands", "weapons.Rifle" and "characters.Mage" do."""
    section = study.section(game)
    found = [
        lever
        for name, setting in study.game(game).settings.items()
        for lever in _of_setting(game, setting, getattr(section.rules, name))
    ]
    tables = data_in(section).values()
    for table in tables:
        fillers = _fillers(table, tables)
        found += [lever for lever in _of_data(game, table) if lever.field and lever.field[2] not in fillers]
    if isinstance(section, Record):
        found += _of_records(game, section, "")
    starts = ("",) if names is None else tuple(f"{fold(name)}." for name in names)
    by_name = {lever.name: lever for lever in found if lever.ways and f"{fold(lever.name)}.".startswith(starts)}
    return list(by_name.values())


def _fillers(table: DataTable, tables: Iterable[DataTable]) -> set[str]:
    """Fields that only the default row has, as 0, to fit another table: such as the potions of monsters."""
    unused = [field for field, value in table.default.items() if not value and len(table.column(field)) == 1]
    return {field for other in tables for field in unused if any(other.column(field))}


def _of_data(game: str, table: DataTable) -> Iterator[Lever]:
    """A field goes to 0, or below it, only if some row has it so. That keeps out a monster without health."""
    names = dict.fromkeys([*table.listed, *table])  # the default row comes last, as it changes the most
    rows = {row: table.fields_of(row) for row in names}
    lowest: dict[str, float] = {}
    for fields in rows.values():
        for field, value in fields.items():
            if isinstance(value, int | float):
                lowest[field] = min(value, lowest.get(field, value))
    floors = {field: -math.inf if value < 0 else int(value > 0) for field, value in lowest.items()}
    for row, fields in rows.items():
        for field, value in fields.items():
            name = f"{table.name}.{name_part(row)}.{field}"
            place = table.name, DEFAULT if fold(row) == DEFAULT else row, field
            yield Lever(game, name, typed(value), _ways(value, floors.get(field)), place)


def _of_setting(game: str, setting: Setting, value: Any) -> Iterator[Lever]:
    words = [word for word in takes(setting.read).choices or setting.readings if isinstance(word, str)]
    if words:
        now = setting_text(setting, value)
        position = words.index(now) if now in words else len(words)
        usual = [words[:position][-1:], words[position + 1 :][:1]]
        further = [[word] for word in words if word != now and [word] not in usual]
        yield Lever(game, setting.name, now, [_through(one, weight=_WORD) for one in (*usual, *further)])
    else:
        yield from _of_value(game, setting.name, value, setting.read)


def _of_value(game: str, name: str, value: object, read: Reader[Any] | None, by_name: bool = False) -> Iterator[Lever]:
    """Each entry of a list or map is a lever of its own."""
    if type(value) is tuple:
        for position, entry in enumerate(value, 1):
            key, item = entry if isinstance(entry, tuple) else (position, entry)
            yield from _of_value(game, f"{name}.{name_part(key) if by_name else position}", item, takes(read).item)
    elif type(value) is int and _reads_dice(read):
        yield Lever(game, name, f"d{value}", _die_ways(value, "d{}".format))
    elif type(value) is int and value in _DICE and name.endswith(_SIDES):
        yield Lever(game, name, str(value), _die_ways(value, str))
    else:
        yield Lever(game, name, typed(value), _ways(value))


def _of_records(game: str, record: Record, lead: str) -> Iterator[Lever]:
    """Of characters and other records, only the numbers are levers. Their words say what happens in the story."""
    for key, known in entries_of(type(record)).items():
        value = getattr(record, key)
        items = value if type(value) is tuple else ()
        if not record.__dataclass_fields__[key].metadata.get("lever", True):
            continue
        if items and isinstance(items[0], Record):
            for position, item in enumerate(items, 1):
                name = getattr(item, "name", "")
                yield from _of_records(game, item, f"{key}.{name_part(name)}." if name else f"{lead}{key}.{position}.")
        elif type(value) is int or all(isinstance(item, tuple) and type(item[1]) is int for item in items or [None]):
            yield from _of_value(game, lead + key, value, known.read, by_name=True)


def _reads_dice(read: Reader[Any] | None) -> bool:
    """Whether the number is kept for a die of so many sides."""
    with contextlib.suppress(InputError), gathered_warnings(pass_on=False):
        return bool(read and read("d8") == 8)
    return False


def _ways(value: object, least: float | None = None) -> list[Way]:
    """``least`` is where a number stops, in units of its step."""
    if isinstance(value, bool):
        down, up = (["false"], []) if value else ([], ["true"])
        return [_through(down, weight=_WORD), _through(up, weight=_WORD)]
    if isinstance(value, int):
        return _number_ways(value, str, least)
    if isinstance(value, float):  # it moves in its last decimal place, or in its second digit if it has more
        short = Decimal(f"{value:.2g}")
        unit = Decimal(10) ** min(int(short.as_tuple().exponent), 0 if abs(value) >= 10 else -1)
        return _number_ways(int(short / unit), lambda units: str(units * unit), least)
    return _formula_ways(value) if isinstance(value, str) else []


def _formula_ways(text: str) -> list[Way]:
    """Each number in it can move: a bonus at its end first, then other numbers, the size of dice and their count."""
    match = _BONUS.fullmatch(text)
    bare = match[1] if match else text
    bonus = int(match[2] + match[3]) if match else 0

    def replacing(start: int, end: int) -> Callable[[int], str]:
        return lambda number: f"{text[:start]}{number}{text[end:]}"

    def adding(number: int) -> str:
        return f"{bare} {'+' if number > 0 else '-'} {abs(number)}" if number else bare

    dice = _DIE.fullmatch(bare)
    if dice:  # here a step's share is what it does to the mean
        count = int(dice[1] or 1)
        each = (int(dice[2]) + 1) / 2
        mean = max(abs(count * each + bonus), 1)
        by_bonus = _with_share(_number_ways(bonus, adding, -count), 1 / mean)  # damage must not turn into healing
        by_size = _with_share(_die_ways(int(dice[2]), replacing(*dice.span(2))), count / mean)
        by_count = _with_share(_number_ways(count, replacing(*dice.span(1)), 1), each / mean)
        if not bonus:
            return [*by_size, *by_bonus, *by_count]
        return [*by_bonus, *by_size, *(replace(way, weight=max(int(each), 1)) for way in by_count)]
    ways = _number_ways(bonus, adding) if match else []
    for number in _NUMBER.finditer(bare):
        ways += _number_ways(int(number[0]), replacing(*number.span()), min(int(number[0]), 1))
    for die in _DIE.finditer(bare):
        ways += _die_ways(int(die[2]), replacing(*die.span(2)))
        ways += _number_ways(int(die[1]), replacing(*die.span(1)), 1) if die[1] else []
    return ways


def _with_share(ways: Iterable[Way], share: float) -> list[Way]:
    return [replace(way, share=share) for way in ways]


def _number_ways(start: int, write: Callable[[int], str], least: float | None = None) -> list[Way]:
    """Unless ``least`` is given, a positive number stops at 0."""
    if least is None or least > start:
        least = 0 if start > 0 else -math.inf
    lowest = least

    def down(steps: int) -> str | None:
        return write(start - steps) if start - steps >= lowest else None

    share = 1 / max(abs(start), 1)
    span = max(abs(start), _LEAST_SPAN)
    return [Way(down, share, span), Way(lambda steps: write(start + steps), share, span)]


def _die_ways(sides: int, write: Callable[[int], str]) -> list[Way]:
    smaller = [write(size) for size in reversed(_DICE) if size < sides]
    larger = [write(size) for size in _DICE if size > sides]
    return [_through(smaller, 2 / max(sides, 2)), _through(larger, 2 / max(sides, 2))]


def _through(values: Sequence[str], share: float = 1.0, weight: int = 1) -> Way:
    return Way(lambda steps: values[steps - 1] if steps <= len(values) else None, share, len(values), weight)


# What a goal still lacks under the changes given, or as things stand if none is: above 0 where they are not enough,
# 0 where the goal is met, below 0 where they go too far, and None where the game does not work with them.
Shortfall = Callable[..., Figure | None]
Trail = dict[Adjustment, Figure]  # the adjustments that were not enough, each with its shortfall
_Bound = tuple[tuple[int, float], Adjustment | None]  # a size below which a way has no more to offer, and any find


def smallest_changes(
    levers: Iterable[Lever], shortfall: Shortfall, trail: Trail | None = None, every_step: bool = False
) -> Iterator[Adjustment]:
    """The adjustments of one lever each that meet a goal, the smallest first. No more is tried than the next needs.

    The search takes strides, and trusts a figure not to rise and fall between them. With ``every_step``, it begins
    with single steps and trusts nothing.
    """
    start = shortfall()
    narrowest_first = sorted(levers, key=lambda lever: -lever.name.count("."))  # in a tie, a character's before a rule
    firsts = [Adjustment(lever, way, 1) for lever in narrowest_first for way in lever.ways]
    with progress("Trying changes", 2 * len(firsts)) as advance:
        walks = [_Walk(first, shortfall, {} if trail is None else trail) for first in firsts]
        bounds = [walk.in_strides(start or 0.0, advance) for walk in walks]
        bounds += [walk.step_by_step() for walk in walks if every_step]
        seen = set()
        for _, found in heapq.merge(*bounds, key=lambda bound: bound[0]):
            if found and found not in seen:
                seen.add(found)
                yield found


@dataclass(frozen=True)
class _Walk:
    """The search along one way. Before each try it names the least size that it may yet find, and waits its turn."""

    first: Adjustment
    shortfall: Shortfall
    trail: Trail

    def step_by_step(self) -> Iterator[_Bound]:
        for one in map(self._at, range(1, min(self.first.way.span, _MOST_SINGLE_STEPS) + 1)):
            yield one.size, None
            if self._left(one.steps) == 0:
                yield one.size, one

    def in_strides(self, start: Figure, advance: Callable[[float], None]) -> Iterator[_Bound]:
        """Goes on in growing strides until it is enough, or the figure has turned away or levelled off."""
        span = self.first.way.span
        short = 0  # so many steps are not enough
        steps = 1
        best = start
        setbacks = 0
        while setbacks < 2 and steps <= _MOST_SPANS * max(span, 1):
            yield self._at(short + 1).size, None
            left = self._left(steps)
            advance(steps == 1)
            if left is None or float(left) <= 0:
                yield from self._between(short, steps)
                break
            if left == start:  # nothing stirs. Most such levers are not read at all, so two far tries must do.
                if steps > span:
                    break
                short = steps
                steps = span if steps < span else _MOST_SPANS * span // 2
                continue
            gains = surely_below(left, best)
            if steps >= span and not gains:
                break
            setbacks += surely_below(best, left)
            best = left if gains else best
            short = steps
            steps = steps + 1 if steps < 4 else 2 * steps
        advance(1)

    def _between(self, short: int, steps: int) -> Iterator[_Bound]:
        """The first step past ``short`` that is enough, and the next two in case that one is turned down."""
        while steps - short > 1:
            yield self._at(short + 1).size, None
            middle = (short + steps) // 2
            left = self._left(middle)
            if left is not None and float(left) > 0:
                short = middle
            else:
                steps = middle
        for further in map(self._at, range(steps, steps + 3)):
            yield further.size, None
            if self._left(further.steps) != 0:
                return
            yield further.size, further

    def _at(self, steps: int) -> Adjustment:
        return self.first._replace(steps=steps)

    def _left(self, steps: int) -> Figure | None:
        tried = self._at(steps)
        left = self.shortfall(tried.change) if tried.exists else None
        if left is not None and float(left) > 0:
            self.trail[tried] = left
        return left


def surely_below(first: Figure, second: Figure) -> bool:
    """Whether the first shortfall is lower by more than noise. Simulated figures must have intervals that lie apart."""
    _, high = ends_of(first)
    low, _ = ends_of(second)
    return high < low * (1 - _NEGLIGIBLE)


def in_turn(lists: Iterable[Sequence[T]]) -> list[T]:
    """The first of each list, then the second of each, and so on."""
    return [item for items in itertools.zip_longest(*lists) for item in items if item is not None]
