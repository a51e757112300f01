"""Adventures: the reference figures, simulation, and bad input."""

import tracemalloc

import pandas as pd
import pytest

import probkit as pk
from probkit import InputError, LimitError, ProbkitWarning, Study, herz
from tests.support.running import ROOT, probkit

DATA = ROOT / "tests" / "data" / "adventures"
TWO_EVENINGS, PIT = DATA / "adventure.toml", DATA / "harsh-adventure.toml"
MILL = "The drowned mill"
KEYS = ["adventure", "scene", "character"]
FIGURES = ["win", "win_all", "out", "mean_successes", "mean_herz_left", "mean_conditions"]
CHECK = {"attribute": "body", "emotion": "base"}
PEOPLE = [
    {"name": "Brute", "body": 10, "psyche": 4, "herz": 2},
    {"name": "Witch", "body": 4, "psyche": 10, "mental": {"lore": 8}},
]


def study(step=(), scene=(), adventure=(), people=PEOPLE):
    door = {"name": "Door", "emotion": "red", "steps": [CHECK, CHECK | dict(step)]} | dict(scene)
    return Study(herz={"characters": people, "adventures": [{"name": "Raid", "scenes": [door]} | dict(adventure)]})


@pytest.mark.parametrize(("file", "name", "reference"), [(TWO_EVENINGS, "The ford", "ford"), (PIT, "The pit", "pit")])
def test_exact_figures_match_the_reference(file, name, reference):
    expected = pd.read_csv(DATA / f"adventure-{reference}.csv")
    found = herz.adventure(file, adventure=name)
    assert list(found) == [*expected, "assumes"]
    pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False, rtol=0, atol=1e-10)


def test_the_key_simulate_gives_the_reference_within_sampling_error():
    expected, found = pd.read_csv(DATA / "adventure-mill.csv"), herz.adventure(TWO_EVENINGS, adventure=MILL)
    assert found[KEYS].equals(expected[KEYS])
    for name in FIGURES:
        error = expected[f"{name}_error"]  # the reference has as many evenings, and so as much error again
        assert (abs(found[name] - expected[name]) <= 4.5 * 2**0.5 * error + 1e-5).all(), name
    assert ((found.win_high - found.win_low) / (2 * 1.96)).tolist() == pytest.approx(
        expected.win_error.tolist(), rel=0.3
    )


def test_the_key_simulate_has_a_fixed_seed_and_the_question_overrides_it():
    rolled = study(scene={"need": 4}, adventure={"simulate": 1000})
    table = herz.adventure(rolled)
    assert table.equals(herz.adventure(rolled))
    assert "Raid is simulated: 1,000 evenings, seed 0." in table.attrs["probkit"]["notes"]
    more = herz.adventure(rolled, simulate=100_000, rng=1)
    assert (more.win_high - more.win_low)[0] == pytest.approx((table.win_high - table.win_low)[0] / 10, rel=0.1)
    assert "win_low" not in herz.adventure(rolled, fractions=True)


def test_workers_do_not_change_the_figures():
    alone, shared = (herz.adventure(study(), simulate=70_000, rng=3, workers=workers) for workers in (1, 2))
    assert alone.equals(shared)


def test_both_sides_of_a_comparison_have_the_same_luck():
    def mill(study=TWO_EVENINGS, **rules):
        return herz.adventure(study, adventure=MILL, simulate=3000, rng=1, rules=rules)

    plain = mill()
    # This gap decides only whether the Bard is harmed in the first scene's last step.
    first = plain.scene == "The weir"
    wider = mill(close_gap=6)
    assert wider[first].mean_successes.equals(plain[first].mean_successes)
    assert wider[first].mean_conditions.iloc[-1] > plain[first].mean_conditions.iloc[-1]
    # One character's larger die leaves the others' rolls as they were.
    game = pk.load_study(TWO_EVENINGS).herz
    stronger = [one.replace(body=12) if one.name == "Brute" else one for one in game.characters]
    changed = mill(Study(herz=game.replace(characters=stronger)))
    others = first & (plain.character != "Brute")
    assert changed[others].mean_successes.equals(plain[others].mean_successes)
    assert changed.mean_successes[0] > plain.mean_successes[0]


def test_a_small_effect_shows_through_the_noise():
    """A d12 in place of a d10 fails 1.9 points less often. 400 unrelated evenings would err by 2.2 points."""
    people = [[PEOPLE[0] | {"body": sides}] for sides in (10, 12)]
    for seed in range(20):
        worse, better = (
            herz.adventure(study(scene={"steps": [CHECK], "need": 1}, people=party), simulate=400, rng=seed).win[0]
            for party in people
        )
        assert 0 < better - worse < 0.05


def test_memory_does_not_grow_with_trials_or_scenes():
    def peak(scenes, trials):
        many = [{"name": f"Scene {number}", "emotion": "red", "steps": [CHECK]} for number in range(scenes)]
        evening = study(adventure={"scenes": many})
        tracemalloc.start()
        herz.adventure(evening, simulate=trials, rng=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1, 100)  # the first call also pays for imports
    assert peak(1, 280_000) < 1.1 * peak(1, 70_000)
    for_each_scene = (peak(16, 70_000) - peak(4, 70_000)) / 12
    assert for_each_scene < 90_000  # its rules take less, and one more column of trials would take 131,000


def test_an_adventure_too_large_to_be_exact_is_refused_naming_simulate():
    game = pk.load_study(TWO_EVENINGS).herz
    crowd = [one.replace(name=f"{one.name} {number}") for one in game.characters for number in range(2)]
    steps = [CHECK | {"harm_on": ["failure"]}] * 3
    with pytest.raises(LimitError, match=r"adventure 'Raid': too many .* exact adventure.* simulate = 200000"):
        herz.adventure(study(scene={"steps": steps}, adventure={"reroll_below": 8}, people=crowd))


def test_a_scene_without_habits_takes_the_adventures():
    def left(scene, **habit):
        return herz.adventure(study(adventure={"scenes": [scene], **habit})).mean_herz_left[0]

    door = {"name": "Door", "emotion": "red", "steps": [CHECK]}
    assert (
        left(door, reroll_below=8) == left(door | {"reroll_below": 8}) == left(herz.Scene(**door), reroll_below=8) < 2
    )
    assert left(door | {"reroll_below": 0}, reroll_below=8) == 2


def test_names_match_in_any_case_and_a_stranger_to_the_step_needs_no_attribute():
    typed = study({"who": "witch", "attribute": "Lore"}, {"emotion": {"BRUTE": "red", " witch": "red"}})
    assert herz.adventure(typed).equals(herz.adventure(study({"who": ["Witch"], "attribute": "lore"})))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"who": "Wich"}, "who: unknown character 'Wich'. Did you mean 'Witch'?"),
        ({"who": []}, "who: give at least one name"),
        ({"who": ["Witch", "witch"]}, "who: 'witch' is named twice"),
        ({"who": ["Witch", "all"]}, 'who: "all" stands alone'),
        ({"attribute": "lore"}, "attribute: 'Brute' has no lore"),
        ({"who": ["Witch", "Brute"], "attribute": "lore"}, "attribute: 'Brute' has no lore"),
        ({"attribute": "base"}, "attribute: unknown attribute 'base'"),
        ({"harm_to": "lore"}, "harm_to: 'Brute' has no lore"),
        ({"helper": "Witch"}, "helper: 'Witch' is not a die. .* who = "),
        ({"helper": {"who": "Witch"}}, "helper: trait is missing"),
        ({"helper": {"who": "Bard", "trait": "body"}}, "helper: unknown character 'Bard'"),
        ({"helper": {"who": "Brute", "trait": "lore"}}, "helper: trait: 'Brute' has no lore"),
        ({"against": "Witch"}, "against: a pair is two dice.* who = "),
        ({"against": {"who": "Bard"} | CHECK}, "against: unknown character 'Bard'"),
        (
            {"against": {"who": "Brute", "attribute": "lore", "emotion": "red"}},
            "against: attribute: 'Brute' has no lore",
        ),
        (
            {"against": {"who": "Witch"} | CHECK, "helper": {"who": "witch", "trait": "red"}},
            "'witch' is both the helper",
        ),
        ({"on": "Witch"}, "on has no meaning in a check"),
    ],
)
def test_a_bad_step_is_reported_with_its_place(step, message):
    with pytest.raises(InputError, match=f"adventure 'Raid': scene 'Door': step 2: {message}"):
        study(step)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"scene": {"emotion": {"Brute": "red"}}}, "scene 'Door': emotion: 'Witch' has no base emotion"),
        ({"scene": {"emotion": {"Brute": "red", "Wich": "red"}}}, "emotion: unknown character 'Wich'"),
        ({"scene": {"emotion": {"Brute": "red", "Witch": "pink"}}}, "emotion: Witch: unknown emotion 'pink'"),
        ({"scene": {"emotion": "base"}}, "emotion: unknown emotion 'base'"),
        ({"scene": {"rest": "nap"}}, "rest: unknown rest 'nap'"),
        ({"scene": {"simulate": 5}}, r"simulate belongs under \[\[herz.adventures\]\]"),
        ({"scene": {"steps": [{"action": "recover", "trait": "lore", "on": "Brute"}]}}, "trait: 'Brute' has no lore"),
        ({"adventure": {"party": ["Brute", "Bard"]}}, "adventure 'Raid': party: unknown character 'Bard'"),
        ({"adventure": {"party": "Brute"}, "step": {"who": "Witch"}}, "who: 'Witch' is not in the party"),
        ({"adventure": {"scenes": []}}, "there is no scene"),
        ({"adventure": {"simulate": 0}}, "simulate: expected a whole number"),
        ({"adventure": {"rest": "long"}}, r"rest belongs under \[\[herz.adventures.scenes\]\]"),
        ({"people": []}, "the study has no character to play it"),
        ({"people": [PEOPLE[0] | {"name": "All"}]}, "character 'All': in an adventure"),
        ({"people": [PEOPLE[0] | {"max_herz": 1}]}, r"herz \(2\) lies above max_herz \(1\)"),
    ],
)
def test_other_bad_input(given, message):
    with pytest.raises(InputError, match=message):
        study(**given)


def test_all_mistakes_come_together():
    with pytest.raises(InputError) as caught:
        study({"who": "Wich", "severity": "grim"}, {"emotion": {"Brute": "red"}}, {"avoid": "maybe"})
    assert len(caught.value.problems) == 4


@pytest.mark.parametrize("step", [{"who": "Witch"}, {"helper": {"who": "Witch", "trait": "body"}}])
def test_a_single_scene_takes_no_names(step):
    with pytest.raises(InputError, match=r"scene 'Door': step 1: \w+: a name is for a party"):
        herz.Game(characters=PEOPLE, scenes=[{"name": "Door", "emotion": "red", "steps": [CHECK | step]}])


@pytest.mark.parametrize(
    ("scene", "step", "message"),
    [
        ("need = 3", "", "needs 3 successes from 1 checks"),
        ("", 'helper = { who = "Kim", trait = "red" }', "step 1 gets no help"),
        ("", 'against = { who = "Kim", attribute = "body", emotion = "red" }', "step 1 is always skipped"),
    ],
)
def test_what_can_never_happen_is_warned_of(scene, step, message, tmp_path):
    lines = ["[[herz.characters]]", 'name = "Kim"', "body = 4", "psyche = 4", "[[herz.adventures]]", 'name = "Raid"']
    lines += ["[[herz.adventures.scenes]]", 'name = "Door"', 'emotion = "red"', scene]
    lines += ["[[herz.adventures.scenes.steps]]", 'attribute = "body"', 'emotion = "red"', step]
    (tmp_path / "study.toml").write_text("\n".join(lines), encoding="utf-8")
    with pytest.warns(ProbkitWarning, match=message):
        pk.load_study(tmp_path / "study.toml")


def test_without_adventures_a_character_may_be_called_all_and_an_attribute_base():
    hero = herz.Character("all", body=4, psyche=4, physical={"base": 4})
    step = {"attribute": "base", "emotion": "blue", "harm_to": "base", "harm_on": ["disaster", "failure"]}
    scene = herz.Scene("Door", emotion="red", steps=[step, step])
    row = herz.scene(Study(herz={"characters": [hero], "scenes": [scene]})).iloc[0]
    assert row.mean_successes == pytest.approx(7 / 16 + (7 / 16) ** 2 + 9 / 16 * 1 / 4)  # the attribute is hurt


@pytest.mark.parametrize("size", [2, 9])
def test_the_command_prints_and_draws(size, tmp_path):
    people = [PEOPLE[0] | {"name": f"Hero {number}"} for number in range(size)]
    drawn = pk.plot(herz.adventure(study(people=people), simulate=100, rng=1)).figure
    texts = {text.get_text() for text in drawn.findobj(lambda artist: hasattr(artist, "get_text"))}
    assert {"Door", "Hero 1"} <= texts
    ran = probkit("herz adventure --adventure the_pit --format csv", PIT)
    assert (ran.code, ran.out.count("The pit,")) == (0, 6)
