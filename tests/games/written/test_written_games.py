"""Games written in the study file."""

import io
import json
from fractions import Fraction

import pandas as pd
import pypdf
import pytest

import probkit as pk
from probkit import InputError, ProbkitWarning, Study
from probkit.study.starter import starters
from tests.support.running import ROOT, probkit
from tests.support.sharing import read_games_once

DATA = ROOT / "tests" / "data"
EMBERS = DATA / "own-game.toml"
FIGHT = {"start": {"hp": 3}, "until": "hp <= 0", "step": "hp = hp - (d2 - 1)"}


@pytest.fixture(autouse=True)
def _games_read_once(monkeypatch):
    read_games_once(monkeypatch)


def table(line, *more):
    ran = probkit(f"{line} --format csv", *more)
    assert ran.code == 0, ran.err
    return pd.read_csv(io.StringIO(ran.out))


def written(kind, keys, rules=None, common=None):
    study = Study(games={"g": {"rules": rules or {}, kind: {"t": keys}}})
    return pk.table("g t", study, **common or {})


@pytest.mark.parametrize("name", ["action", "damage", "duel", "duel-best"])
def test_the_example_matches_its_reference(name):
    expected = pd.read_csv(DATA / "reference" / f"embers-{name}.csv")
    found = table(f"embers {name.replace('-', ' --')}", EMBERS)
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1e-10, rtol=0, check_dtype=False)


@pytest.mark.parametrize("name", ["action", "damage", "duel", "duel-best"])
def test_its_simulation_agrees(name):
    expected = pd.read_csv(DATA / "reference" / f"embers-{name}.csv")
    found = table(f"embers {name.replace('-', ' --')} --simulate 20000 --seed 1", EMBERS)
    figures = [column for column in expected if f"{column}_low" in found]
    assert figures
    for column in figures:
        width = found[f"{column}_high"] - found[f"{column}_low"]
        assert ((found[column] - expected[column]).abs() <= width + 1e-12).all()


def test_the_tools_cover_it_and_nothing_else(tmp_path):
    assert table("tune --vary ogre_health=12..30", EMBERS)["ogre_health"].tolist() == [20]
    assert probkit("targets", EMBERS).code == 1
    assert set(table("findings", EMBERS)["game"]) == set(table("rules", EMBERS)["game"]) == {"embers"}
    moved = pk.compare(EMBERS, rules="embers.hit_from=6").set_index(["where", "column"])
    assert moved.loc[("rating=2, stance=safe", "miss"), "after"] == pytest.approx(25 / 36)
    solved = table("embers solve --table action --stance pushed --column miss --chance 1/8", EMBERS)
    assert solved["rating"].tolist() == [3]
    assert probkit(f"sheet --out {tmp_path}", EMBERS).code == 0
    text = pypdf.PdfReader(tmp_path / "sheet.pdf").pages[0].extract_text()
    assert "Embers" in text and "Herz" not in text


def test_inputs_and_rules_are_options():
    row = table("embers action --rating 2 --STANCE Safe --fractions --rule hit_from=4", EMBERS).iloc[0]
    assert (row["miss"], row["mean_hits"]) == ("1/4", 1)
    clubs = table("embers duel --armour 12 --vary club=d4..d8", EMBERS)
    assert clubs["club"].tolist() == ["d4", "d6", "d8"] and clubs["goal"].is_monotonic_decreasing
    assert "column 4" in probkit("embers duel --rule club=d8+", EMBERS).err
    assert table("embers action --rating 7 --stance safe", EMBERS)["miss"].tolist() == [pytest.approx((2 / 3) ** 7)]
    assert "has choices and a goal" in probkit("embers action --best", EMBERS).err
    assert "probkit GAME TABLE STUDY" in probkit("embers duel").err


def test_a_study_equals_itself_read_again(monkeypatch):
    monkeypatch.undo()  # so that it is read anew
    assert pk.load_study(EMBERS) == pk.load_study(EMBERS)


def test_a_formula_alone_gives_its_mean_or_its_chance():
    assert written("rolls", {"formula": "2d6"}).to_dict("list") == {"mean": [pytest.approx(7)]}
    assert written("rolls", {"formula": "2d6 >= 10"}).to_dict("list") == {"chance": [pytest.approx(1 / 6)]}


def test_a_rule_with_dice_is_rolled_once_per_roll():
    assert written("rolls", {"show": {"same": "die == die"}}, {"die": "d6"})["same"].tolist() == [1]


def test_a_process_may_start_rolled_and_roll_what_it_shows():
    keys = FIGHT | {"start": {"hp": "d2", "up": True}, "goal": "up", "show": {"loot": "d4 + hp", "lucky": "d4 = 4"}}
    row = written("processes", keys, common={"fractions": True}).iloc[0]
    assert row.to_dict() == {"goal": 1, "loot": Fraction(5, 2), "lucky": Fraction(1, 4), "mean_rounds": 3}
    rolled = written("processes", keys, common={"simulate": 5000, "rng": 1}).iloc[0]
    assert rolled["loot_low"] < 2.5 < rolled["loot_high"]


def test_rounds_may_come_from_a_rule():
    keys = {"start": {"n": 0}, "rounds": "turns", "step": "n = n + d6", "show": {"total": "n"}}
    assert written("processes", keys, {"turns": 2}, {"rules": "turns=4"})["total"].tolist() == [pytest.approx(14)]


def test_a_choice_is_dominated_only_when_no_column_favours_it():
    roll = {"inputs": {"arm": {"big": "d8", "small": "d4"}}, "show": {"harm": "arm"}, "player_chooses": "arm"}
    assert pk.findings(Study(games={"g": {"rolls": {"t": roll}}}))["kind"].tolist() == ["dominated"]
    roll |= {"show": {"harm": "arm", "noise": "arm >= 4"}, "lower_is_better": ["noise"]}
    assert pk.findings(Study(games={"g": {"rolls": {"t": roll}}})).empty


@pytest.mark.parametrize(
    ("game", "roll", "key", "rule", "good"),
    [("Glück", "Würfelprobe", "Stärke", "Größe", "Großer_Erfolg"), ("ดาบ", "โจมตี", "กำลัง", "เกราะ", "สำเร็จ")],
)
def test_names_in_german_and_thai(game, roll, key, rule, good, tmp_path):
    (file := tmp_path / "study.toml").write_text(
        f"""
        [games."{game}".rules]
        {rule} = 5
        [games."{game}".rolls."{roll}"]
        inputs = {{ {key} = "0..2" }}
        outcomes = {{ nix = "otherwise", {good} = "W6 + {key} >= {rule}" }}
        [[targets]]
        name = "t"
        table = "{game} {roll}"
        where = {{ {key} = 1 }}
        column = "{good}"
        between = [0.6, 0.7]
        """,
        encoding="utf-8",
    )
    ran = probkit(f"{game} {roll} --{key} 1 --format json", file)
    assert json.loads(ran.out) == [{key: 1, "nix": pytest.approx(0.5), good: pytest.approx(0.5)}]
    assert table(f"tune --vary {rule}=2..6", file)[rule].tolist() == [4]
    assert probkit(f"{game} {roll} --column {good} --plot {tmp_path / 'a.png'}", file).code == 0


BROKEN = {
    "rolls": {
        "typo": {"formula": "hits = count(4d6 >= 5)", "show": {"a": "hist", "b": "hits +"}},
        "gap": {"formula": "x = d6", "outcomes": {"low": "x <= 2", "high": "x >= 4"}},
    },
    "processes": {
        "stuck": FIGHT | {"step": "hp = max(hp - 1, 1)"},
        "growing": FIGHT | {"step": "hp = hp + 1"},
    },
}


@pytest.mark.parametrize("with_typos", [True, False])
def test_all_mistakes_come_together(with_typos):
    game = BROKEN if with_typos else BROKEN | {"rolls": {"gap": BROKEN["rolls"]["gap"]}}
    with pytest.raises(InputError) as caught:
        pk.table("g gap", Study(games={"g": game}))
    typos = ["rolls: typo: show: a: column 1: unknown name 'hist'", "rolls: typo: show: b: column 7"] * with_typos
    wanted = [*typos, "rolls: gap: outcomes: none holds for the roll x = 3", "processes: stuck", "processes: growing"]
    assert len(caught.value.problems) == len(wanted)
    for problem, words in zip(caught.value.problems, wanted, strict=True):
        assert words in problem


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        ("rolls", {"inputs": {"seed": [1]}, "formula": "d6"}, "uses the name 'seed' itself"),
        ("rolls", {"inputs": {"d6": [1]}, "formula": "d6"}, "d6"),
        ("rolls", {"inputs": {"a": [1.5]}, "formula": "d6"}, "whole number"),
        ("rolls", {"inputs": {"a": [1]}, "show": {"a": "d6"}}, "also the name of another column"),
        ("rolls", {"show": {"a": "d6"}, "lower_is_better": ["b"]}, "unknown column 'b'"),
        ("processes", FIGHT | {"until": "d6 = 1"}, "may not roll dice"),
        ("processes", FIGHT | {"step": "hp - 1"}, "sets no name"),
        ("processes", FIGHT | {"choices": {"wait": {"when": "hp > 2"}}}, "no choice is allowed at hp = 2"),
        ("processes", FIGHT | {"choices": {"wait": {}}, "habit": "wiat"}, "Did you mean 'wait'"),
        ("processes", {"start": {"hp": 1}, "step": "hp = 0"}, "say when the process ends"),
    ],
)
def test_a_mistake_says_what_would_be_right(kind, keys, message):
    with pytest.raises(InputError, match=message):
        written(kind, keys)


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        ("rolls", {"formula": "x = d6", "outcomes": {"hit": "x >= 4", "miss": "otherwise"}}, "worst to best"),
        (
            "rolls",
            {"formula": "x = d6", "outcomes": {"top": "x = 6", "hit": "x >= 4", "miss": "x < 4"}},
            "worst to best",
        ),
        ("processes", FIGHT | {"step": "hp = hp - 1; hpp = hp + 1"}, "Did you mean 'hp'"),
    ],
)
def test_what_is_valid_but_hardly_meant_warns(kind, keys, message):
    with pytest.warns(ProbkitWarning, match=message):
        written(kind, keys)


@pytest.mark.parametrize("name", starters())
def test_each_starter_runs_and_its_advice_works(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert name in probkit("init --list").out
    assert probkit(f"init --from {name}").code == 0
    text = (tmp_path / "study.toml").read_text(encoding="utf-8")
    tested = probkit("targets study.toml --no-cures")
    assert (tested.code, tested.err) == (int("Missed as it stands" in text), "")
    lines = [line.split("Try:")[1] for line in text.splitlines() if "Try:" in line]
    for command in " ".join(lines).split("probkit ")[1:]:
        if not command.startswith(("report", "targets", "findings")):
            ran = probkit(command)
            assert (ran.code, ran.err.removeprefix("Seed: 0\n")) == (0, ""), command


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("qin odds", {"bonus": ["bonus"], "st": ["st"]}),
        ("herz odds", {"dice": ["attribute", "emotion"]}),
        ("herz assist", {"dice": ["attribute", "emotion"], "helper": ["helper"], "help": ["aid"]}),
        ("herz contest", {"dice": ["attribute", "emotion"], "against": ["foe_attribute", "foe_emotion"]}),
    ],
)
def test_the_starters_of_qin_and_herz_give_the_games_own_figures(name, keys, tmp_path):
    file = tmp_path / "study.toml"
    assert probkit(f"init --from {name.split()[0]}", file).code == 0
    expected, found = pd.read_csv(DATA / "reference" / f"{name.replace(' ', '-')}.csv"), table(f"my_{name}", file)
    if "margin_earned" in found:
        found["mean_margin"] = found["margin_earned"] / found["success"]
    for key, parts in keys.items():
        if key in ("dice", "against", "helper"):
            found[key] = found[parts].apply(lambda sides: "/".join(f"d{one}" for one in sides), axis=1)
        else:
            found[key] = found[parts[0]]
    expected, found = (frame.set_index(list(keys)).sort_index() for frame in (expected, found))
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1e-10, rtol=0, check_dtype=False)


def test_compare_never_takes_a_mean_from_a_chance():
    before, after = (Study(games={"g": {"rolls": {"t": {"show": {"x": text}}}}}) for text in ("d6", "d6 >= 4"))
    with pytest.warns(ProbkitWarning, match="a mean before and a chance after"):
        assert pk.compare(before, after).empty
