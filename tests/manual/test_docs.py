"""The manual's examples, run in a folder that holds the starter study."""

import importlib
import re

import pytest

import probkit as pk
from probkit.base import limits
from tests.support.manual import COOKBOOK, run_examples
from tests.support.running import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if page != COOKBOOK], ids=name_of)  # it has its own tests
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page)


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
