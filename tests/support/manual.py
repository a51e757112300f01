"""Running the examples on a page of the manual."""

import doctest
import re
import shlex
from pathlib import Path

import probkit as pk
from tests.support.running import ROOT, probkit

COOKBOOK = ROOT / "docs/python/cookbook.md"


def run_examples(page):
    """In the current folder, beside the starter study. Returns the names that its Python has made."""
    assert probkit("init").code == 0
    text, names = page.read_text(encoding="utf-8"), {}
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if kind == "pycon":
            runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
            example = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert runner.run(example, clear_globs=False).failed == 0
            names = example.globs
        elif kind == "python":
            exec(block, {})
        elif kind == "toml":
            with Path("example.toml").open("a" if block.startswith("# Add this") else "w", encoding="utf-8") as file:
                file.write(block)
            assert pk.load_study("example.toml") != pk.Study()
        elif kind == "csv":
            Path("log.csv").write_text(block, encoding="utf-8")
        elif kind == "console":
            for line, shown in re.findall(r"^\$ probkit (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                ran = probkit(shlex.join(shlex.split(line, comments=True)))
                assert ran.code == int((re.findall(r"# exit (\d)", line) or [0])[0]), f"{line}\n{ran.err}"
                for passage in shown.split("...\n"):  # three dots stand for lines that the page leaves out
                    assert " ".join(passage.split()) in " ".join((ran.out + ran.err).split())
    return names
