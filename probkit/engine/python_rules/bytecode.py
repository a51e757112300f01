"""What can be read from a function's instructions, without calling it."""

import dis
import functools
import itertools
import operator
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

_INSPECTING_STEPS = ("IS_OP", "PUSH_EXC_INFO", "MATCH_", "FORMAT_")
_INSPECTING_NAMES = {"isinstance", "type", "hasattr", "getattr"}
_STORING_STEPS = {"STORE_GLOBAL", "STORE_ATTR"}
_STORING_NAMES = {"pop", "remove", "next"}
_GENERATORS = {"default_rng", "RandomState", "SystemRandom", "urandom"}
_RUNNING_TEXT = {"eval", "exec", "globals", "__import__"}


class CodeFacts(NamedTuple):
    """What one function shows, or several do together."""

    names: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()
    inverts: bool = False  # has ~, which in plain Python makes True -2
    inspects: bool = False  # has `is`, `try`, text or a test of type, which can take an array for something else
    asks_is_true: bool = False  # has `is True` or `is False`, which no array is
    adds_comparisons: bool = False
    updates_in_vain: bool = False  # has a += whose sum nothing reads, so it is of use only if it changes an array
    stores: bool = False  # may change something that outlasts the call
    makes_chance: bool = False  # starts a source of random numbers of its own
    imports: bool = False  # can reach code that none of its names stands for

    def joined(self, other: "CodeFacts") -> "CodeFacts":
        return CodeFacts._make(map(operator.or_, self, other))


@functools.lru_cache(maxsize=512)
def read_code(code: CodeType) -> CodeFacts:
    bodies = list(_bodies(code))
    steps = [step for body in bodies for step in dis.get_instructions(body)]
    pairs = list(itertools.pairwise(steps))
    names = frozenset(name for body in bodies for name in body.co_names)
    constants = [constant for body in bodies for constant in body.co_consts]
    constants += [item for group in constants if isinstance(group, tuple | frozenset) for item in group]
    return CodeFacts(
        names=names,
        words=frozenset(constant for constant in constants if isinstance(constant, str)),
        inverts=any(step.opname == "UNARY_INVERT" for step in steps),
        inspects=any(step.opname.startswith(_INSPECTING_STEPS) for step in steps) or bool(names & _INSPECTING_NAMES),
        asks_is_true=any(isinstance(one.argval, bool) and two.opname == "IS_OP" for one, two in pairs),
        adds_comparisons=any(one.opname == "COMPARE_OP" and two.argrepr in ("+", "+=") for one, two in pairs),
        updates_in_vain=any(map(_updates_in_vain, bodies)),
        stores=any(map(_stores, bodies)),
        makes_chance=bool(names & _GENERATORS),
        imports=any(step.opname == "IMPORT_NAME" for step in steps) or bool(names & _RUNNING_TEXT),
    )


def _bodies(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _bodies(constant)


def _stores(body: CodeType) -> bool:
    return not _STORING_NAMES.isdisjoint(body.co_names) or any(
        step.opname in _STORING_STEPS or (step.opname == "STORE_DEREF" and step.argval in body.co_freevars)
        for step in dis.get_instructions(body)
    )


def _updates_in_vain(body: CodeType) -> bool:
    """Whether a name that += or the like has set is not mentioned again, or only to be set anew."""
    unread = set[str]()
    for before, step in itertools.pairwise(dis.get_instructions(body)):
        if "FAST" not in step.opname:
            continue
        names = step.argval if isinstance(step.argval, tuple) else (step.argval,)  # Python 3.13 joins two steps
        stores = step.opname.startswith("STORE")
        if stores and names[0] in unread:
            return True
        unread.difference_update(names)
        if stores and before.opname == "BINARY_OP" and before.argrepr.endswith("=") and names[0] not in names[1:]:
            unread.add(names[0])
    return bool(unread)
