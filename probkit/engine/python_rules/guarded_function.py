"""A copy of a designer's function in which NumPy is guarded and random numbers are refused.

``np.sum([a, b], axis=0)`` and ``table[a]`` give NumPy's own arrays whatever ``a`` is, and in those True + True is True.
So the copy finds stand-ins under the names that the function uses: for NumPy, for its tables, and for the functions
that it calls. The designer's own objects are never changed.
"""

import copy
import functools
import math
import operator
import random
import sys
from collections.abc import Callable, Collection
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from probkit.base.errors import warn
from probkit.engine.python_rules.bytecode import CodeFacts, read_code
from probkit.engine.python_rules.guarded_arrays import Guarded, run_function, run_ufunc
from probkit.engine.python_rules.observations import Refusal, Seen, note

OWN_CHANCE = (
    "the rule draws random numbers of its own, so its odds cannot be counted. Leave them out, and pass every die in as "
    "an argument: a 5 % chance is luck=d(20) with luck == 20."
)
_LIBRARIES = {"numpy", "scipy", "pandas", "probkit", *sys.stdlib_module_names}
_RANDOM = {"random", "secrets", "numpy.random"}
_ATOMS = {int, bool, float, str, type(None), range}
_DEEPEST = 40  # functions and containers inside one another
_CALLED = CodeFacts(names=frozenset({"__call__"}))


class GuardedFunction:
    """The copy of a ``function``, and the ``code`` of all that it calls.

    With ``one_roll``, the single numbers of NumPy and pandas become Python's. The function is ``sealed`` if all that it
    can reach has been looked through.
    """

    def __init__(self, function: Callable[..., object], one_roll: bool) -> None:
        self.code = _CALLED
        self.names_numpy = False
        self.sealed = True
        self._original = function
        self._one_roll = one_roll
        self._has_foreign_numbers = False
        self._functions: dict[FunctionType, FunctionType] = {}
        self._open: set[int] = set()
        self.function: Callable[..., object] = self._stand_in(function)

    def for_one_roll(self) -> "GuardedFunction":
        return GuardedFunction(self._original, one_roll=True) if self._has_foreign_numbers else self

    def _stand_in(self, value: Any) -> Any:
        """The value itself, unless something in it needs guarding."""
        if type(value) in _ATOMS or value is math or id(value) in self._open:
            return value
        if len(self._open) > _DEEPEST:
            self.sealed = False
            return value
        self._open.add(id(value))
        try:
            return self._by_kind(value)
        finally:
            self._open.remove(id(value))

    def _by_kind(self, value: Any) -> Any:
        if type(value) in (list, tuple, dict):
            return self._container(value)
        if type(value) is functools.partial:
            parts = (value.func, value.args, value.keywords)
            found = self._container(parts)
            function, args, keywords = found
            return value if found is parts else functools.partial(function, *args, **keywords)
        if value is np or type(value) is np.ndarray:
            self.names_numpy = True
            return _NUMPY if value is np else value.view(Guarded)
        home = _home(value)
        if isinstance(value, FunctionType) and home.partition(".")[0] not in _LIBRARIES:
            if value not in self._functions:
                code = read_code(value.__code__)
                self.code = self.code.joined(code)
                self.sealed = self.sealed and not code.imports
                self._functions[value] = self._function(value, code.names)
            return self._functions[value]
        self.sealed = False
        return self._other(value, home)

    def _other(self, value: Any, home: str) -> Any:
        library = home.partition(".")[0]
        if isinstance(value, type):
            return _NoChance() if issubclass(value, random.Random) else _class(value)
        if isinstance(value, np.generic) or (library == "pandas" and hasattr(value, "iloc")):
            self._has_foreign_numbers = True
            return _python_numbers(value) if self._one_roll else value
        if home in _RANDOM or home.startswith("numpy.random."):
            return _NoChance()
        if library == "numpy" and callable(value):
            self.names_numpy = True
            return _guarding(value)
        if isinstance(value, FunctionType) and library == "probkit" and value.__closure__:
            return self._function(value, ())  # ours, around one of the designer's
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            fields = tuple(value)
            found = self._container(fields)
            return value if found is fields else tuple.__new__(type(value), found)
        if library in _LIBRARIES and type(value) is not SimpleNamespace:
            return value
        if isinstance(value, MethodType):
            return MethodType(self._stand_in(value.__func__), self._stand_in(value.__self__))
        return self._object(value) if hasattr(value, "__dict__") else value

    def _container(self, value: Any) -> Any:
        items = value.values() if type(value) is dict else value
        if set(map(type, items)) <= _ATOMS:
            return value
        found = [self._stand_in(item) for item in items]
        if all(map(operator.is_, found, items)):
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
        found = self._container(parts)
        if found is parts:
            return function
        outer, enclosed, defaults, keyword_defaults = found
        closure = (cell if new is _contents(cell) else CellType(new) for cell, new in zip(cells, enclosed, strict=True))
        twin = FunctionType(function.__code__, function.__globals__ | outer, None, defaults, tuple(closure))
        twin.__kwdefaults__ = keyword_defaults
        twin.__dict__ = function.__dict__
        return twin

    def _object(self, value: Any) -> Any:
        """A module or an object of the designer's own, with the attributes and methods that some code names."""
        own = vars(value)
        done = frozenset[str]()
        attributes: dict[str, Any] = {}
        methods: dict[str, Any] = {}
        while done != self.code.names:  # a method can name further attributes
            names = self.code.names - done
            done |= names
            for name in names:
                old = own[name] if name in own else _inherited(value, name)
                new = self._stand_in(old)
                if new is old:
                    continue
                if name not in own and callable(new):
                    methods[name] = new
                else:
                    attributes[name] = new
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


def _inherited(value: Any, name: str) -> Any:
    """A method or a table that an object has from its class."""
    entry = next((vars(kind)[name] for kind in type(value).__mro__ if name in vars(kind)), None)
    return entry if isinstance(entry, FunctionType | np.ndarray) else None


def _class(kind: type) -> type:
    """A class that only keeps settings together, with its tables guarded. Any other must stay itself."""
    tables = {name: entry.view(Guarded) for name, entry in vars(kind).items() if type(entry) is np.ndarray}
    only_settings = type(kind) is type and not any(map(callable, vars(kind).values()))
    return type(kind.__name__, (kind,), tables) if tables and only_settings else kind


def _python_numbers(value: Any) -> Any:
    """A number of NumPy's or a table of pandas', so that what is read from it counts as Python's numbers do."""
    return value.item() if isinstance(value, np.generic) else value.astype(object)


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
        if self._ufunc.nin == 2 < len(inputs) and not any(inputs[2] is side for side in inputs[:2]):
            name = self._ufunc.__name__
            warn(
                f"np.{name} takes two values, and a third only says where the result goes. For three, write "
                f"np.{name}(np.{name}(a, b), c); if that was meant, write out=c."
            )
            options["out"] = inputs[2]
            inputs = inputs[:2]
        if "out" in options and not isinstance(options["out"], tuple):
            options["out"] = (options["out"],)
        return run_ufunc(self._ufunc, "__call__", *inputs, **options)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._ufunc, name)
        return functools.partial(run_ufunc, self._ufunc, name) if callable(found) else found


class _Numpy:
    def __getattr__(self, name: str) -> Any:
        found = _NoChance() if name == "random" else getattr(np, name)
        if isinstance(found, type):  # such as np.int64, which also serves as a dtype and so cannot be guarded
            note(Seen.NUMPY)
            return found
        if callable(found) and not isinstance(found, _NoChance):
            found = _guarding(found)
        setattr(self, name, found)
        return found


_NUMPY = _Numpy()


def _guarding(value: Any) -> Any:
    return _Ufunc(value) if isinstance(value, np.ufunc) else functools.partial(run_function, value)
