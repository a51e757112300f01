"""The order in which a program is solved.

A table of cases holds numbers only. A pool is never stored: its readings are found together by one scan. A reading
that has to wait for an earlier one, as after a push, scans the pool again, given what the earlier one showed.

A stretch of steps that ends in one result is a block. It is solved once for each distinct case of what it reads,
and only its result is crossed with the table.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from probkit.engine.programs.steps import POOLS, READERS, SOURCES, Program, Step, carried_by, pools_under

_DEEPEST = 30  # blocks within blocks


@dataclass(frozen=True)
class Single:
    """A step of arithmetic, a check, a roll or a loop."""

    reads: tuple[int, ...]
    sets: tuple[int, ...]
    random: bool


@dataclass(frozen=True)
class Scan:
    parameters: tuple[int, ...]
    earlier: tuple[int, ...]  # readings of the same dice that the table holds already
    sets: tuple[int, ...]
    random: bool = True

    @property
    def reads(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self.parameters + self.earlier))


@dataclass(frozen=True)
class Block:
    tasks: tuple["Task", ...]
    reads: tuple[int, ...]
    sets: tuple[int, ...]
    random: bool
    depth: int


Task = Single | Scan | Block


def plan_of(program: Program) -> list[Task]:
    tasks = _soonest(_tasks(program.steps), program.outputs)
    last_use = {read: position for position, task in enumerate(tasks) for read in task.reads}
    last_use |= dict.fromkeys(program.outputs, len(tasks))
    inputs = {at for at, step in enumerate(program.steps) if step.kind == "input"}
    unread: set[int] = set()
    stack: list[Task] = []
    for position, task in enumerate(tasks):
        wanted = unread.intersection(task.reads)
        if wanted:  # dice that rest on nothing are rolled as late as they can be
            stack.sort(key=lambda earlier: not wanted.isdisjoint(earlier.sets))
            unread -= wanted
        inner: list[Task] = []
        while stack and all(last_use.get(result, 0) <= position for result in stack[-1].sets):
            inner.insert(0, stack.pop())
        block = _block(inner, task)
        stack.append(block)
        if len(block.sets) == 1 and inputs.issuperset(block.reads):
            unread.update(block.sets)
    return stack


def _soonest(tasks: Sequence[Task], outputs: Sequence[int]) -> list[Task]:
    """Arithmetic that is the last to read a number is done as soon as it can be, so that the number is forgotten."""
    readers = defaultdict[int, set[int]](set)
    for position, task in enumerate(tasks):
        for read in task.reads:
            readers[read].add(position)
    to_come = {result for task in tasks for result in task.sets}
    order: dict[int, Task] = {}

    def freed(position: int) -> int:
        task = tasks[position]
        if task.random or not to_come.isdisjoint(task.reads):
            return 0
        return sum(readers[read] == {position} and read not in outputs for read in task.reads)

    for first in range(len(tasks)):
        waiting = {first} - order.keys()
        while waiting:
            position = min(waiting, key=lambda other: (-freed(other), other))
            waiting.remove(position)
            task = order[position] = tasks[position]
            to_come.difference_update(task.sets)
            for read in task.reads:
                readers[read].discard(position)
            touched = [*task.sets, *(read for read in task.reads if len(readers[read]) == 1)]
            waiting.update(other for at in touched for other in readers[at] if freed(other))
    return list(order.values())


def _block(inner: Sequence[Task], last: Task) -> Task:
    if not inner:
        return last
    made = {result for task in inner for result in task.sets}
    reads = tuple(dict.fromkeys(read for task in (*inner, last) for read in task.reads if read not in made))
    tasks: list[Task] = []
    for task in inner:
        same_cases = not tasks and len(task.reads) == len(reads)
        if isinstance(task, Block) and (same_cases or not task.random or task.depth >= _DEEPEST):
            tasks += task.tasks
        else:
            tasks.append(task)
    depth = 1 + max((task.depth for task in tasks if isinstance(task, Block)), default=0)
    return Block((*tasks, last), reads, last.sets, last.random or any(task.random for task in inner), depth)


def _tasks(steps: Sequence[Step]) -> list[Task]:
    def numbers(positions: Sequence[int]) -> list[int]:
        args = (arg for position in positions for arg in steps[position].args)
        return [arg for arg in dict.fromkeys(args) if steps[arg].kind not in POOLS and steps[arg].kind != "number"]

    under = {at: pools_under(steps, [at]) for at, step in enumerate(steps) if step.kind in READERS}
    needs = {reader: numbers(pools) for reader, pools in under.items()}
    sources = {reader: {at for at in pools if steps[at].kind in SOURCES} for reader, pools in under.items()}
    tasks: list[Task] = []
    read: set[int] = set()
    for at, step in enumerate(steps):
        if step.kind in READERS and at not in read:
            ready = [other for other in under if all(need < at or need in read for need in needs[other])]
            together = _linked(at, sorted({*ready, *read}), sources)
            wanted = tuple(dict.fromkeys(need for reader in together for need in needs[reader]))
            earlier = [reader for reader in together if reader in read]
            fresh = [reader for reader in together if reader not in read]
            tasks.append(Scan(wanted, tuple(earlier), tuple(fresh)))
            read.update(together)
        elif step.kind == "loop":
            tasks.append(Single(tuple(numbers([at])), tuple(carried_by(steps, at)), random=True))
        elif step.kind not in POOLS and step.kind not in READERS and step.kind not in ("number", "input", "carried"):
            tasks.append(Single(tuple(numbers([at])), (at,), step.kind == "roll"))
    return tasks


def _linked(first: int, readers: Sequence[int], sources: dict[int, set[int]]) -> list[int]:
    """The readers that share dice with the first, or with one that does."""
    found: set[int] = set()
    dice: set[int] = set()
    more = [first]
    while more:
        found.update(more)
        dice.update(*(sources[reader] for reader in more))
        more = [reader for reader in readers if reader not in found and not dice.isdisjoint(sources[reader])]
    return sorted(found)
