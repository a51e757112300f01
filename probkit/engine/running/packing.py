"""Packing a task for another process, together with the designer's own code as it stands at this moment.

A function is usually sent by name, and a worker that imported its module earlier would run the old one, with the old
globals. So whatever is not an installed library travels whole.
"""

import dis
import functools
import importlib.util
import io
import sys
import sysconfig
import threading
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle  # unlike pickle, it carries lambdas and functions written in a notebook

_registry = threading.Lock()  # cloudpickle keeps one list of the modules that travel whole
_CACHED = type(functools.cache(int))


class CannotTravel(Exception):
    """The task holds something that a worker cannot be given as it is here."""


def packed(task: object) -> bytes:
    file = io.BytesIO()
    packer = _Packer(file)
    with _registry:
        try:
            packer.dump(task)
        except Exception as error:
            raise CannotTravel(str(error)) from error
        finally:
            for module in packer.registered:
                cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.registered: list[ModuleType] = []

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType) and _is_own(value):
            # With its contents as state, modules that import each other are no endless loop.
            contents = {name: item for name, item in vars(value).items() if not name.startswith("__")}
            return ModuleType, (value.__name__,), contents
        if isinstance(value, FunctionType | type | _CACHED) and _is_own(sys.modules.get(value.__module__)):
            module = sys.modules.get(value.__module__)
            if isinstance(value, _CACHED):
                return _cached, (value.__wrapped__, value.cache_parameters())
            if isinstance(value, FunctionType):
                _check_imports(value.__code__)
            if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                self.registered.append(module)
        return super().reducer_override(value)


def _cached(function: FunctionType, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _check_imports(code: CodeType) -> None:
    """A worker would answer an ``import`` inside a function with its own copy of the module."""
    for name in _imported(code):
        if name in sys.modules:
            own = _is_own(sys.modules[name])
        else:
            found = importlib.util.find_spec(name) if name else None
            own = found is None or _is_own_file(found.origin)
        if own:
            raise CannotTravel(f"{code.co_name} imports {name or 'a module'} inside the function")


@functools.lru_cache(maxsize=512)
def _imported(code: CodeType) -> frozenset[str]:
    names = {step.argval.partition(".")[0] for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME"}
    return frozenset(names.union(*(_imported(inner) for inner in code.co_consts if isinstance(inner, CodeType))))


def _is_own(module: ModuleType | None) -> bool:
    """Whether the designer may change this module while the workers run."""
    if module is None or module.__name__.partition(".")[0] == "probkit":
        return module is None
    if module.__name__ == "__main__":
        return True
    return _is_own_file(vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), None))


@functools.lru_cache(maxsize=1024)
def _is_own_file(file: str | None) -> bool:
    if file in (None, "built-in", "frozen"):
        return False
    path = Path(str(file)).resolve()
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    installed = installed or path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    return not installed and (path.suffix == ".py" or path.is_dir())
