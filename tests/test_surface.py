"""What a release has promised. data/surface.txt only ever grows: `python -m tests.test_surface` adds what is new."""

import inspect
import re
import typing

import probkit as pk
from probkit.tables.asking import Common
from tests.support.running import COMMANDS, ROOT, TABLES, probkit

RECORD = ROOT / "tests" / "data" / "surface.txt"
OPERATORS = [f"__{name}__" for name in ["add", "sub", "mul", "floordiv", "neg", "abs", "getitem", "contains", "float"]]


def arguments(name, function):
    """Each argument with its default; one that may be given by position, also with that."""
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    if parameters and parameters[0].name.startswith("_"):
        return  # a result, which only probkit makes
    for position, one in enumerate(parameters):
        if one.name == "common":
            yield from (f"{name}({key}=)" for key in typing.get_type_hints(Common))
        else:
            place = "" if one.kind is one.KEYWORD_ONLY else "**" if one.kind is one.VAR_KEYWORD else f"{position}: "
            simple = isinstance(one.default, str | int | float | None)
            default = "" if one.default is one.empty else f"={one.default!r}" if simple else "=…"
            yield f"{name}({place}{one.name}{default})"


def names():
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/python/api.md").read_text(encoding="utf-8")))
    for module in (pk, pk.qin, pk.herz):
        for short in module.__all__:
            yield (name := f"{module.__name__}.{short}")
            thing = getattr(module, short)
            if callable(thing) and not (inspect.isclass(thing) and issubclass(thing, Exception)):
                yield from arguments(name, thing)
            for member, value in inspect.getmembers(thing) if inspect.isclass(thing) else ():
                if member in OPERATORS or (member in documented and not member.startswith("_")):
                    yield f"{name}.{member}"
                    if inspect.isfunction(value) and member in documented:
                        yield from arguments(f"{name}.{member}", value)


def commands():
    for name in COMMANDS:
        flags = re.findall(r"^  (--[\w-]+)", probkit(f"{name} --help").out, re.MULTILINE)
        yield from (f"$ {name} {flag}" for flag in ["--help", *flags])


def columns():
    lines = [name for name in TABLES if name != "dice"]
    lines += [
        "dice d6",
        "dice d6 --summary",
        "herz scene --best",
        "herz scene --by-step",
        "herz scene --best --by-step",
    ]
    lines += [
        "rules",
        "findings --game qin",
        "rulings",
        "compare --rule tie=fails",
        "targets",
        "levers",
        "tune --vary close_gap=2",
    ]
    lines += ["qin solve --st 6 --chance 0.5", "herz solve --goal 8 --chance 0.3", "qin chi --simulate 10 --seed 1"]
    for line in lines:
        yield from (f"$ {line}: {column}" for column in probkit(f"{line} --format csv").out.splitlines()[0].split(","))


def surface():
    return {*names(), *commands(), *columns()}


def test_nothing_promised_has_gone_and_nothing_new_is_unrecorded():
    promised, today = set(RECORD.read_text(encoding="utf-8").splitlines()), surface()
    with_no_default = {re.sub(r"=[^=]*\)$", ")", line) for line in today}  # an argument may gain a default
    assert not promised - today - with_no_default
    assert not today - promised


if __name__ == "__main__":
    RECORD.write_text(
        "\n".join(sorted({*RECORD.read_text(encoding="utf-8").splitlines(), *surface()})) + "\n", encoding="utf-8"
    )
