"""The toolkit knows a game through its declaration alone."""

import copy
import dataclasses
import os
import pickle
import re
import shutil
import subprocess
import sys

import pytest

import probkit as pk
from probkit.base.registry import built_in_names
from probkit.cli import ALSO_NAMES_OF_GAMES, TOOLS
from probkit.report.method import _quoted
from probkit.study.games import TAKEN
from probkit.study.model import games_in
from probkit.study.tables import Query
from tests.support.running import ROOT, TABLES, probkit, study_with


@pytest.mark.parametrize(("gone", "left"), [built_in_names(), built_in_names()[::-1]])
def test_either_game_works_without_the_other(gone, left, tmp_path):
    shutil.copytree(ROOT / "probkit", tmp_path / "probkit", ignore=shutil.ignore_patterns(gone))
    listing = tmp_path / "probkit" / "games" / "__init__.py"
    without_its_line = re.sub(rf'.*BuiltInGame\("{gone}".*\n', "", listing.read_text())
    listing.write_text(without_its_line.replace("import herz, qin", f"import {left}"))
    lines = [
        [name] if name == "--help" else name.split() for name in ("--help", *TABLES) if name.startswith(("-", left))
    ]
    lines += [["init"], ["findings", "study.toml"], ["rules"], ["report", "--lang", "de"]]
    script = f"from probkit.cli import main\nassert [main(line) for line in {lines}] == {[0] * len(lines)}"
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0, ran.stderr
    assert gone not in ran.stdout.lower()
    assert (tmp_path / "reports" / "balance.pdf").exists()


@pytest.mark.parametrize("table", [table for table in TABLES.values() if table.reads], ids=lambda table: table.name)
def test_a_table_reads_no_setting_beyond_those_it_declares(table, monkeypatch, fresh_tables):
    study, read = pk.load_study(), set()
    rules = type(study.section(table.game).rules)
    monkeypatch.setattr(
        rules, "__getattribute__", lambda self, name: read.add(name) or object.__getattribute__(self, name)
    )
    for case in table.cases(study):
        table.compute(Query(study), case)
    settings = read & set(study.game(table.game).settings)
    assert settings and settings <= set(table.reads)


def test_no_designers_name_can_hide_a_command_or_an_option():
    assert {*TOOLS, *(field.name for field in dataclasses.fields(pk.Study))} - {"stated", *ALSO_NAMES_OF_GAMES} <= set(
        TAKEN["game"]
    )
    flags = re.findall(r"^  --([\w-]+)", probkit("qin odds --help").out, re.MULTILINE)
    assert set(flags) - {"bonus", "st", "average", "sort"} <= set(TAKEN["input"])


def test_every_kind_of_copy_speaks_of_the_same_games():
    study = pk.Study(herz={"rules": {"close_gap": 2}})
    for other in (copy.deepcopy(study), pickle.loads(pickle.dumps(study)), dataclasses.replace(study), study.replace()):
        assert other == study and other.herz.rules.close_gap == 2
        assert [game.name for game in games_in(other)] == ["herz"]


def test_a_report_too_large_is_refused_before_any_work(tmp_path):
    (file := tmp_path / "large.toml").write_text(study_with([f"c{n}" for n in range(200)], map(str, range(100))))
    ran = probkit(f"report {file} --out {tmp_path / 'out'}")
    assert ran.code == 2 and "rows in the tables of a report" in ran.err and "`herz scene`" in ran.err


def test_the_command_to_reproduce_a_report_has_no_single_quotes():
    assert [_quoted(word) for word in ("close_gap=2", "bands=[5,9,13]")] == ["close_gap=2", '"bands=[5,9,13]"']


def test_a_table_given_as_the_study_is_named_as_one(tmp_path):
    (file := tmp_path / "party.csv").write_text("name;body;psyche\nAnn;d8;d6\n")
    assert "looks like a table (CSV)" in probkit("findings", file).err


@pytest.mark.parametrize("name", ["levers", "playtest", "anydice"])
def test_a_game_may_have_the_name_of_a_later_command(name, tmp_path):
    file = tmp_path / "study.toml"
    file.write_text(f'[games.{name}.rolls.hit]\nformula = "d4 == 4"')
    assert probkit(f"{name} hit {file} --format csv").out.split() == ["chance", "0.25"]
    assert probkit(f"findings {file}").code == 0
