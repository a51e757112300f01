"""The manual's examples, run in a folder that holds the starter study."""

import doctest
import importlib
import re
import shlex
from pathlib import Path

import pytest

import probkit as pk
from probkit.base import limits
from tests.support.running import ROOT, probkit

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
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


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_manual_lists_every_limit():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    tables = re.findall(r"^\| What is counted \| Most \|\n((?:\|.*\n)+)", manual, re.MULTILINE)
    rows = re.findall(r"^\| (.+?) \| ([\d,]+) \|$", "".join(tables), re.MULTILINE)
    files = [
        file for file in (ROOT / "probkit").rglob("*.py") if re.search(r"= (limits\.)?Limit\(", file.read_text("utf-8"))
    ]
    modules = [importlib.import_module(".".join(file.relative_to(ROOT).with_suffix("").parts)) for file in files]
    real = [limit for module in modules for limit in vars(module).values() if isinstance(limit, limits.Limit)]
    assert set(rows) == {(limit.counts, f"{limit.most:,}") for limit in real}


def test_the_manual_lists_every_public_name():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/python/api.md").read_text(encoding="utf-8")))
    assert {*pk.__all__, *pk.qin.__all__, *pk.herz.__all__} <= listed
