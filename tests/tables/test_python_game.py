"""A designer's game in Python, through every tool. 2d6 reaches 6, 7, 8, 9 and 10 in 26, 21, 15, 10 and 6 of 36."""

import copy
import json
import runpy
from fractions import Fraction

import pypdf
import pytest

import probkit as pk
from probkit import Game, InputError, Study, Target, d
from tests.support.running import ROOT, probkit

FILE = ROOT / "tests" / "data" / "moves.py"
FAIR = {"table": "pbta odds", "where": {"stat": 0}, "column": "weak_or_better", "between": ["40%", "45%"]}
TEXT = """
[pbta.rules]
strong_from = 9
[[targets]]
name = "Fair"
table = "pbta odds"
where = { stat = 0 }
column = "weak_or_better"
between = ["40%", "45%"]
"""


@pytest.fixture(scope="module")
def names():
    return runpy.run_path(str(FILE))


@pytest.fixture(scope="module")
def study(names):
    return Study(games=[names["moves"]], targets=[Target("Fair", **FAIR)])


def rows(line, *more):
    ran = probkit(f"{line} --format json --load", FILE, *more)
    assert ran.code in (0, 1), ran.err
    return json.loads(ran.out)


def test_its_tables_are_functions(names):
    odds = names["odds"]
    assert odds()["stat"].tolist() == [-1, 0, 1, 2, 3]
    assert odds(0, fractions=True).loc[0, "weak_or_better"] == Fraction(21, 36)
    assert odds(stat=5, rules="weak_from=11", fractions=True).loc[0, "strong"] == Fraction(30, 36)
    rolled = odds(stat=0, simulate=20_000, rng=3).iloc[0]
    assert rolled["strong_low"] < 6 / 36 < rolled["strong_high"]
    assert names["harm"](weapon="AXE", armour=1)["chance"].tolist() == [pytest.approx(0.7)]


def test_the_balancing_tools_cover_it_and_nothing_else(study, names):
    missed, found = pk.findings(study).to_dict("records")
    assert (missed["kind"], missed["cure"]) == ("missed", "weak_from=8")
    assert (found["game"], found["kind"], found["size"]) == ("pbta", "dominated", pytest.approx(0.7 - 0.25))
    moved = pk.compare(study, rules={"weak_from": 8}).set_index(["where", "column"])
    assert moved.loc[("stat=0", "miss"), ["before", "after"]].tolist() == pytest.approx([15 / 36, 21 / 36])
    assert pk.rulings(study)[["ruling", "shift"]].to_numpy().tolist() == [["help", pytest.approx(0.25)]]
    assert pk.solve(names["odds"](), 26 / 36, column="weak_or_better")["stat"].tolist() == [1]
    assert pk.targets(study)[["value", "met"]].to_numpy().tolist() == [[pytest.approx(21 / 36), False]]
    assert pk.rules_in_force(study)["setting"].tolist() == ["weak_from", "strong_from", "help"]


@pytest.mark.parametrize("workers", [1, 2])
def test_tune_finds_its_rule(study, workers):
    assert pk.tune(study, vary={"weak_from": range(6, 10)}, workers=workers)["weak_from"].tolist() == [8]


def test_its_report_and_sheet_speak_of_it_alone(study, tmp_path):
    page, pdf = pk.write_report(study, out=tmp_path)
    text = " ".join(one.extract_text() for one in pypdf.PdfReader(pdf).pages)
    assert all(words in text for words in ("Moves", "Roll 2d6 and add a stat.", "58.3", "--load"))
    assert "Herz" not in text and "Qin" not in text
    assert 'name="pbta.stat"' in page.read_text(encoding="utf-8")
    assert len(pypdf.PdfReader(pk.write_sheet(study, out=tmp_path)).pages) == 1


def test_the_command_line_loads_it(tmp_path):
    (file := tmp_path / "study.toml").write_text(TEXT)
    assert rows("pbta odds --stat -1..0", file)[1]["strong"] == pytest.approx(10 / 36)
    assert rows("pbta odds --stat 0 --rule pbta.weak_from=9")[0]["weak"] == pytest.approx(4 / 36)
    assert [row["weak_from"] for row in rows("tune --vary weak_from=6..9", file)] == [8]
    assert [row["stat"] for row in rows("pbta solve --table odds --column strong --chance 1/6")] == [0]
    assert {row["game"] for row in rows("findings")} == {"pbta"}
    assert "pbta harm" in probkit("--help --load", FILE).out
    assert probkit(f"pbta harm --plot {tmp_path / 'harm.png'} --load", FILE).code == 0


def test_a_study_file_never_loads_it(tmp_path):
    (file := tmp_path / "study.toml").write_text(f"games = [{json.dumps(str(FILE))}]\n{TEXT}")
    assert probkit("targets", file).code == 2


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = (", "game.py, line 1"),
        ("x = 1", "declares no game"),
        ("from probkit import Game\ng = Game('a')", "has no table"),
        (
            "from probkit import Game\ng = Game('a')\n@g.table()\ndef t(rules):\n    return rules.x",
            "line 5.*setting 'x'",
        ),
    ],
)
def test_a_fault_in_the_file_is_bad_input(code, message, tmp_path):
    (file := tmp_path / "game.py").write_text(code)
    ran = probkit("findings --load", file)
    assert (ran.code, ran.out) == (2, "")
    with pytest.raises(InputError, match=message):
        raise InputError(ran.err)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Game("tune"), "uses the name 'tune' itself"),
        (lambda: Game("herz"), "uses the name 'herz' itself"),
        (lambda: Game("a", rules={"die": d(6)}), "Give dice as text"),
        (lambda: Game("a", rules={"Big Hit": 3}), "as big_hit"),
        (lambda: Game("a").table(seed=[1])(len), "uses the name 'seed' itself"),
        (lambda: pk.findings(Game("a")), r"Study\(games=\[game\]\)"),
    ],
)
def test_bad_declarations_say_what_would_be_right(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_columns_stay_what_they_are_under_other_rules():
    game = Game("a", rules={"most": 3})

    @game.table()
    def damage(rules):
        return d(4).clamp(high=rules.most)

    @game.table()
    def hit(rules):
        return d(4).clamp(high=rules.most) - 2 if rules.most > 3 else d(2) - 1

    assert damage(rules="most=1").to_dict("list") == {"mean": [1]}
    with pytest.raises(InputError, match="under the rules as written they are chance"):
        hit(rules="most=4")


def test_a_setting_that_two_games_share_needs_its_game():
    game = Game("a", rules={"sides": 6})

    @game.table()
    def roll(rules):
        return d(rules.sides)

    assert pk.compare(Study(games=[game]), rules="sides=8")["after"].tolist() == [pytest.approx(4.5)]
    with pytest.raises(InputError, match=r"Write qin\.sides or a\.sides"):
        pk.compare(Study(games=[game], qin={}), rules="sides=8")


def test_a_copy_of_a_study_is_the_same_study(study):
    assert copy.deepcopy(study) == study
