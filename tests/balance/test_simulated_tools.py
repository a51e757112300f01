"""The balancing tools on an adventure that the study asks to simulate, and targets on findings."""

import pytest

import probkit as pk
from probkit import InputError, ProbkitWarning, Study, herz
from tests.support.running import probkit

WIN = 1 - (3 / 8 * 3 / 8) ** 2  # one of two d8/d8 checks gives 4 or more
PARTY = [{"name": name, "body": 8, "psyche": 6} for name in ("Ann", "Bob")]
SCENE = {"name": "Ford", "emotion": "red", "need": 1, "steps": [{"attribute": "body", "emotion": "base"}]}


def study(low=0.0, high=1.0, simulate=2000):
    target = {"name": "t", "table": "herz adventure", "column": "win", "between": [low, high]}
    adventure = {"name": "Trip", "scenes": [SCENE], "simulate": simulate}
    return Study(herz={"characters": PARTY, "adventures": [adventure]}, targets=[target])


def test_a_target_is_met_only_if_its_whole_interval_is_in_range():
    row = pk.targets(study(0.95)).iloc[0]
    assert row["met"] and row["value_low"] < WIN < row["value_high"]
    assert not pk.targets(study(0.5, 0.9))["met"][0]
    with pytest.warns(ProbkitWarning, match="More trials would decide it"):
        assert not pk.targets(study(WIN - 0.003, WIN + 0.003))["met"][0]
    assert pk.targets(study(WIN - 0.003, WIN + 0.003), simulate=100_000)["met"][0]


def test_the_seed_is_fixed_unless_it_is_given():
    usual, again, other = (pk.targets(study(), **how)["value"][0] for how in ({}, {}, {"rng": 6}))
    assert usual == again == herz.adventure(study())["win"][0] != other == herz.adventure(study(), rng=6)["win"][0]


def test_noise_does_not_pose_as_an_effect():
    def moved(rule, **how):
        table = pk.compare(study(), rules=rule, **how)
        return table[(table["table"] == "herz adventure") & (table["column"] == "win")]

    assert moved("characters.Ann.psyche=d12").empty
    assert moved("characters.Ann.body=d10").empty  # 0.4 points: inside the intervals of 2,000 evenings
    assert "More trials would show smaller changes" in moved("characters.Ann.body=d10").attrs["probkit"]["notes"][-1]
    row = moved("characters.Ann.body=d10", simulate=100_000, rng=3).iloc[0]
    assert row["change_low"] < (3 / 8) ** 3 * (3 / 8 - 3 / 10) < row["change_high"]


def test_tune_keeps_to_what_the_trials_decide():
    assert pk.tune(study(0.6, 0.9), vary="scenes.Ford.need=0..2").iloc[:, 0].tolist() == [2]
    with pytest.warns(ProbkitWarning) as caught:
        assert not pk.tune(study(WIN - 0.003, WIN + 0.003), vary="scenes.Ford.need=0..2")["met"][0]
    assert "More trials would decide it" in str(caught[0].message)


def test_one_characters_base_emotion_changes_alone():
    table = herz.adventure(study(simulate=None), vary="scenes.Ford.emotion.Bob=red,blue")
    assert table["mean_successes"].tolist() == pytest.approx([55 / 64] * 4)  # "base" always rolls the d8
    fixed = ["scenes.Ford.steps.1.emotion=red", "scenes.Ford.emotion.Bob=blue"]
    assert herz.adventure(study(simulate=None), rules=fixed)["mean_successes"].tolist() == pytest.approx(
        [55 / 64, 23 / 32]
    )


@pytest.mark.parametrize("vary", ["characters.all.herz=0..2", "explode=once,never", "bands.1=3..5 --column out"])
def test_a_varied_table_has_a_chart(vary, tmp_path):
    assert probkit(f"herz scene --vary {vary} --plot {tmp_path / 'a.svg'}").code == 0
    assert (tmp_path / "a.svg").stat().st_size > 5000


def counting(**where):
    return Study(targets=[{"name": "t", "table": "findings", "column": "cases", "between": [0, 0], "where": where}])


def test_tune_finds_a_cure_for_a_finding():
    wanted = counting(id="herz.odds.inversion")
    assert pk.targets(wanted)["value"][0] > 0
    assert pk.tune(wanted, vary="explode=unlimited,never")["explode"].tolist() == ["never"]


@pytest.mark.parametrize("where", [{"kind": "inversoin"}, {"game": "hertz"}, {"id": "herz.odds"}, {"table": "odds"}])
def test_a_mistyped_finding_does_not_pass_for_cured(where):
    with pytest.raises(InputError, match="unknown"):
        pk.targets(counting(**where))


def test_a_target_may_name_an_adventures_scene_beside_single_scenes(tmp_path):
    file = tmp_path / "study.toml"
    assert probkit("init", file).code == 0
    scene = pk.load_study(file).herz.adventures[0].scenes[0].name
    target = f'name = "x"\ntable = "herz adventure"\nwhere = {{ scene = "{scene}" }}\ncolumn = "win"\nbetween = [0, 1]'
    file.write_text(f"{file.read_text(encoding='utf-8')}\n[[targets]]\n{target}\n", encoding="utf-8")
    assert pk.targets(file).set_index("name").loc["x", "met"]
