"""A copy of a designer's function in which NumPy is guarded and random numbers are refused.

``np.sum([a, b], axis=0)`` and ``table[a]`` give NumPy's own arrays whatever ``a`` is, and in those True + True is True.
So the copy finds stand-ins under the names that the function uses: for NumPy, for its tables, and for the functions
that it calls. The designer's own objects are never changed.
"""

import copy
import dis
import functools
import itertools
import random
import sys
from collections.abc import Callable, Collection, Iterator
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from probkit.engine.rolls.guarded import Guarded, run_function, run_ufunc
from probkit.engine.rolls.watch import Refusal, Seen, note

OWN_CHANCE = (
    "the rule draws random numbers of its own, so its odds cannot be counted. Leave them out, and pass every die in as "
    "an argument: a 5 % chance is luck=d(20) with luck == 20."
)
_LIBRARIES = {"numpy", "scipy", "pandas", "probkit", *sys.stdlib_module_names}
_RANDOM = {"random", "secrets", "numpy.random"}
_ATOMS = {int, bool, float, str, type(None), range}
_DEEPEST = 40  # functions and containers inside one another


class Code(NamedTuple):
    """What a function's own instructions show."""

    names: frozenset[str]
    words: frozenset[str]
    inverts: bool  # has ~, which in plain Python makes True -2
    inspects: bool  # has `is`, `try`, text or a test of type, any of which can take an array for something else
    adds_comparisons: bool
    makes_chance: bool  # starts a source of random numbers of its own


@functools.lru_cache(maxsize=512)
def read_code(code: CodeType) -> Code:
    bodies = list(_bodies(code))
    steps = [step for body in bodies for step in dis.get_instructions(body)]
    names = frozenset(name for body in bodies for name in body.co_names)
    constants = [constant for body in bodies for constant in body.co_consts]
    constants += [item for group in constants if isinstance(group, tuple | frozenset) for item in group]
    return Code(
        names,
        frozenset(constant for constant in constants if isinstance(constant, str)),
        any(step.opname == "UNARY_INVERT" for step in steps),
        any(step.opname.startswith(("IS_OP", "PUSH_EXC_INFO", "MATCH_", "FORMAT_")) for step in steps)
        or not names.isdisjoint({"isinstance", "type", "hasattr", "getattr"}),
        any(one.opname == "COMPARE_OP" and two.argrepr in ("+", "+=") for one, two in itertools.pairwise(steps)),
        not names.isdisjoint({"default_rng", "RandomState", "SystemRandom", "urandom"}),
    )


def _bodies(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _bodies(constant)


class Rebound:
    """The copy of a ``function``, and the ``code`` of all that it calls.

    With ``one_roll``, NumPy's single numbers become Python's.
    """

    def __init__(self, function: Callable[..., object], one_roll: bool) -> None:
        self.code: list[Code] = []
        self.names_numpy = False
        self._one_roll = one_roll
        self._names = {"__call__"}
        self._functions: dict[FunctionType, FunctionType] = {}
        self._open: set[int] = set()
        self.function: Callable[..., object] = self._stand_in(function)

    def _stand_in(self, value: Any) -> Any:
        """The value itself, unless something in it needs guarding."""
        if type(value) in _ATOMS or id(value) in self._open or len(self._open) > _DEEPEST:
            return value
        self._open.add(id(value))
        try:
            return self._by_kind(value)
        finally:
            self._open.remove(id(value))

    def _by_kind(self, value: Any) -> Any:
        if isinstance(value, type):
            return _NoChance() if issubclass(value, random.Random) else value
        if isinstance(value, np.generic):
            return value.item() if self._one_roll else value
        if type(value) in (list, tuple, dict):
            return self._container(value)
        if isinstance(value, functools.partial):
            parts = (value.func, value.args, value.keywords)
            found = self._container(parts)
            return value if found is parts else functools.partial(found[0], *found[1], **found[2])
        home = _home(value)
        if home in _RANDOM or home.startswith("numpy.random."):
            return _NoChance()
        if type(value) is np.ndarray or value is np or (home.partition(".")[0] == "numpy" and callable(value)):
            self.names_numpy = True
            return value.view(Guarded) if type(value) is np.ndarray else _guarding(value)
        if isinstance(value, FunctionType) and home.startswith("probkit.") and value.__closure__:
            return self._function(value, ())  # ours, around one of the designer's
        if home.partition(".")[0] in _LIBRARIES and type(value) is not SimpleNamespace:
            return value
        if isinstance(value, FunctionType):
            if value not in self._functions:
                self.code.append(code := read_code(value.__code__))
                self._names |= code.names
                self._functions[value] = self._function(value, code.names)
            return self._functions[value]
        if isinstance(value, MethodType):
            return MethodType(self._stand_in(value.__func__), self._stand_in(value.__self__))
        return self._object(value) if hasattr(value, "__dict__") else value

    def _container(self, value: Any) -> Any:
        items = list(value.values() if type(value) is dict else value)
        if set(map(type, items)) <= _ATOMS:
            return value
        found = [self._stand_in(item) for item in items]
        if all(new is old for new, old in zip(found, items, strict=True)):
            return value
        return dict(zip(value, found, strict=True)) if type(value) is dict else type(value)(found)

    def _function(self, function: FunctionType, names: Collection[str]) -> FunctionType:
        """With stand-ins for its defaults, for what it encloses, and for these global ``names``."""
        cells = function.__closure__ or ()
        parts = (
            {name: function.__globals__[name] for name in names if name in function.__globals__},
            [_contents(cell) for cell in cells],
            function.__defaults__,
            function.__kwdefaults__,
        )
        if (found := self._container(parts)) is parts:
            return function
        outer, enclosed, defaults, keyword_defaults = found
        closure = (cell if new is _contents(cell) else CellType(new) for cell, new in zip(cells, enclosed, strict=True))
        twin = FunctionType(function.__code__, function.__globals__ | outer, None, defaults, tuple(closure))
        twin.__kwdefaults__, twin.__dict__ = keyword_defaults, function.__dict__
        return twin

    def _object(self, value: Any) -> Any:
        """A module or an object of the designer's own, with the attributes and methods that some code names."""
        own, done = vars(value), set[str]()
        attributes, methods = dict[str, Any](), dict[str, Any]()
        while names := self._names - done:  # a method can name further attributes
            done |= names
            for name in names:
                old = own[name] if name in own else _method(value, name)
                if (new := self._stand_in(old)) is not old:
                    (attributes if name in own else methods)[name] = new
        if not attributes and not methods:
            return value
        twin = ModuleType(value.__name__) if isinstance(value, ModuleType) else copy.copy(value)
        if twin is value:  # as with a member of an Enum
            return value
        vars(twin).update(own | attributes | {name: MethodType(method, twin) for name, method in methods.items()})
        return twin


def _home(value: Any) -> str:
    """The name of the module that a value comes from."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, FunctionType):
        return str(value.__globals__.get("__name__", ""))
    if isinstance(value, MethodType) and not isinstance(value.__self__, random.Random):
        return _home(value.__func__)
    owner = getattr(value, "__self__", None) if callable(value) else None
    home = type(value if owner is None or isinstance(owner, ModuleType) else owner).__module__
    return (getattr(value, "__module__", None) or home) if home == "builtins" and callable(value) else home


def _method(value: Any, name: str) -> FunctionType | None:
    entry = next((vars(kind)[name] for kind in type(value).__mro__ if name in vars(kind)), None)
    return entry if isinstance(entry, FunctionType) else None


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # a name that is not yet bound
        return None


class _NoChance:
    """Stands for any source of random numbers."""

    def __getattr__(self, name: str) -> "_NoChance":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise Refusal(OWN_CHANCE)


class _Ufunc:
    def __init__(self, ufunc: np.ufunc) -> None:
        self._ufunc = ufunc

    def __call__(self, *inputs: Any, **options: Any) -> Any:
        note(Seen.NUMPY)
        if "out" in options and not isinstance(options["out"], tuple):
            options["out"] = (options["out"],)
        return run_ufunc(self._ufunc, "__call__", *inputs, **options)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._ufunc, name)
        return functools.partial(run_ufunc, self._ufunc, name) if callable(found) else found


class _Numpy:
    def __getattr__(self, name: str) -> Any:
        found = _NoChance() if name == "random" else getattr(np, name)
        if callable(found) and not isinstance(found, type | _NoChance):
            found = _guarding(found)
        setattr(self, name, found)
        return found


_NUMPY = _Numpy()


def _guarding(value: Any) -> Any:
    if value is np:
        return _NUMPY
    return _Ufunc(value) if isinstance(value, np.ufunc) else functools.partial(run_function, value)
