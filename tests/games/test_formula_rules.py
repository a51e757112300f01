"""House rules that are formulas, through the tables, scenes and adventures of both games."""

import csv
import functools
import io
from fractions import Fraction

import icepool
import pandas as pd
import pytest

from probkit import InputError, ProbkitWarning, herz, load_study, qin
from tests.support import model_rolls, random_adventures
from tests.support.intervals import columns_that_differ
from tests.support.model_adventures import Evening
from tests.support.model_scenes import Play
from tests.support.running import EXAMPLE, probkit

PAIRS = ["d4/d6", "d12/d4", "d8*/d6", "1/1"]
WRITTEN_OUT = [  # each spelled so that it is not taken for the default
    ({"die_roll": "d(sides)!"}, {}),
    ({"die_roll": "first = d(sides); if first == sides then first + d(sides) else first"}, {"explode": "once"}),
    ({"hurt_roll": "sides // sides"}, {}),
    ({"check_result": "max(emotion, attribute)"}, {}),
    ({"accepted_result": "max(helper, own)"}, {}),
    ({"refused_result": "min(attribute, emotion, helper)"}, {}),
    ({"refused_result": "min(own, helper)"}, {"refused_help": "worse-of-two"}),
]
BUSY_SCENE = {
    "name": "Busy",
    "emotion": "red",
    "need": 3,
    "reroll_below": 5,
    "avoid": "if-fatal",
    "steps": [
        {"attribute": "body", "emotion": "red", "helper": 4, "strength": True},
        {"attribute": "body", "emotion": "blue", "against": (4, -6), "helper": 3},
        {"action": "cope", "attribute": "body", "emotion": "red", "trait": "body"},
        {"attribute": "body", "emotion": "red", "harm_on": ["disaster", "partial"], "helper": 6},
    ],
}
KIM = {"name": "Kim", "body": 3, "psyche": 4, "herz": 2}


def played(scene, rules, **options):
    steps = [step | {"against": "d4/d6*"} if "against" in step else step for step in scene["steps"]]
    return herz.scene(
        scene=herz.Scene(**scene | {"steps": steps}), character=herz.Character(**KIM), rules=rules, **options
    )


def every_table(**rules):
    return [
        herz.odds(PAIRS, rules=rules),
        herz.assist(PAIRS[:3], ["d4", "d6*"], rules=rules),
        herz.reroll(PAIRS, 2, 9, rules=rules),
        herz.contest(PAIRS, PAIRS, rules=rules),
        herz.avoid(PAIRS, 2, rules=rules),
        herz.strength(PAIRS, 9, rules=rules),
        played(BUSY_SCENE, rules, by_step=True),
        played(BUSY_SCENE, rules, best=True),
        herz.adventure(rules=rules),
    ]


every_plain_table = functools.cache(every_table)


def assert_agrees(table, expected):
    for name in expected[0]:
        assert table[name].tolist() == pytest.approx([row[name] for row in expected], abs=1e-10), name


@pytest.mark.parametrize(("formula", "plain"), WRITTEN_OUT, ids=str)
def test_herz_written_out_gives_the_default_figures(formula, plain):
    assert herz.Rules(**formula) != herz.Rules()
    for found, expected in zip(every_table(**formula), every_plain_table(**plain), strict=True):
        pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-12)


def test_qin_written_out_gives_the_default_figures():
    for table in (qin.odds, qin.margin, lambda rules: qin.chain(EXAMPLE, rules=rules)):
        pd.testing.assert_frame_equal(table(rules={"roll_value": "abs(yang - yin)"}), table(rules={}))


@functools.cache
def penetrating(sides):
    """Each extra roll counts 1 less. This is deep enough that less than 1e-13 is misplaced."""
    rest = icepool.d(sides)
    for _ in range({3: 27, 4: 21}.get(sides, 18)):
        rest = icepool.Die([*range(1, sides), sides + rest - 1])
    return rest


def shrunk(sides):
    return model_rolls.exploding(max(sides - 2, 2), "unlimited")


def small(setting, text, model):
    """A case whose dice explode only once, which keeps the model quick."""
    return {setting: text, "explode": "once"}, {setting: model, "explode": "once"}


EXAMPLES = [
    ({"die_roll": "d(sides)!p"}, {"die_roll": penetrating}),
    small("hurt_roll", "d(max(sides - 2, 2))!", shrunk),
    small("check_result", "attribute + emotion", lambda attribute, emotion: attribute + emotion),
    small("accepted_result", "own + (helper >= 4)", lambda own, helper: own + (helper >= 4)),
    small("refused_result", "own", lambda own, attribute, emotion, helper: own),
]
ODD_ONES = [  # results that fall as a die rises, or drop below 1
    ({"die_roll": "d(sides) + d2 - 3"}, {"die_roll": lambda sides: icepool.d(sides) + icepool.d(2) - 3}),
    small("hurt_roll", "d(sides) - 2", lambda sides: icepool.d(sides) - 2),
    small("check_result", "2 * attribute - emotion", lambda attribute, emotion: 2 * attribute - emotion),
    small("accepted_result", "abs(2 * own - 3 * helper)", lambda own, helper: abs(2 * own - 3 * helper)),
    small("refused_result", "3 * emotion - helper", lambda own, attribute, emotion, helper: 3 * emotion - helper),
    small("refused_result", "emotion + own - helper", lambda own, attribute, emotion, helper: emotion + own - helper),
]
OTHER_RULINGS = {"strength": "extra-die", "helped_double_one": "stands", "lone_one": "disaster"}


def name_of(case):
    return str(next(iter(case.values()))) if isinstance(next(iter(case.values())), str) else "model"


@pytest.mark.parametrize(("rules", "model"), EXAMPLES + ODD_ONES, ids=name_of)
def test_a_scene_matches_the_model(rules, model):
    scene = BUSY_SCENE
    if (rules, model) in EXAMPLES[:2]:  # the model is too slow for a contest of endless dice
        scene = scene | {"steps": [step for step in scene["steps"] if "against" not in step]}
    found = functools.partial(played, scene, rules)
    play = Play(KIM, scene, model_rolls.HERZ | model)
    expected = play.by_step()
    assert_agrees(found(by_step=True), expected)
    assert found(best=True).win[0] == pytest.approx(play.best(), abs=1e-10)
    rolled = found(simulate=20_000, rng=1)
    assert rolled.win[0] == pytest.approx(expected[-1]["win"], abs=0.016)  # 4.5 standard errors


@pytest.mark.parametrize("more", [{}, OTHER_RULINGS], ids=["usual", "other rulings"])
@pytest.mark.parametrize(("rules", "model"), EXAMPLES + ODD_ONES, ids=name_of)
def test_single_rolls_match_the_model(rules, model, more):
    rules, model = rules | more, model_rolls.HERZ | model | more
    for typed, pair in (("d6/d4", (6, 4)), ("d6*/d4", (-6, 4))):
        checks = [
            (herz.odds(typed, rules=rules), [model_rolls.odds(pair, model)]),
            (herz.assist(typed, "d4", rules=rules), [model_rolls.assist(pair, 4, how, model) for how in (True, False)]),
            (herz.reroll(typed, 2, 7, rules=rules), [model_rolls.reroll(pair, 2, 7, model)]),
            (herz.contest(typed, "1/d4", rules=rules), [model_rolls.contest(pair, (1, 4), model)]),
            (herz.avoid(typed, 1, rules=rules), [model_rolls.avoid(pair, 1, model)]),
            (herz.strength(typed, 7, rules=rules)[2:], [model_rolls.strength(pair, 7, "strength", model)]),
        ]
        for table, expected in checks:
            assert_agrees(table, expected)


@pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")
@pytest.mark.parametrize("seed", range(8))
def test_an_adventure_matches_the_model(seed):
    characters, adventure, plain = random_adventures.case(seed)
    chosen = [ODD_ONES[1], ODD_ONES[3], *([ODD_ONES[2]] if seed % 2 else [])]
    rules, model = ({name: value for case in chosen for name, value in case[side].items()} for side in (0, 1))
    expected = Evening(characters, adventure, model_rolls.HERZ | model | plain).rows()
    study = random_adventures.study_of(characters, adventure, rules | plain)
    exact, rolled = herz.adventure(study), herz.adventure(study, simulate=20_000, rng=seed)
    assert_agrees(exact, expected)
    assert not columns_that_differ(exact, rolled, expected[0], slack=0.0005)


@pytest.mark.parametrize("more", [{}, {"balance": "adds-face"}, {"balance_margin": "better"}], ids=str)
def test_qin_matches_the_model_and_doubles_keep_their_rules(more):
    rules = {"roll_value": "max(yin, yang)"} | more
    for bonus, st in ((2, 9), (9, 3)):
        table = qin.margin(bonus, st, rules=rules, fractions=True)
        expected = model_rolls.qin_margins(bonus, st, model_rolls.QIN | more | {"roll_value": max})
        assert dict(zip(table.margin, table.chance, strict=True)) == expected


def test_a_star_is_a_condition_and_a_plain_one_stays_fixed():
    figures = herz.odds(["d8*/d6", "1/d6", "W8 */6"]).set_index("dice")
    assert figures.index.tolist() == ["d8*/d6", "1/d6"]
    assert figures.loc["d8*/d6"].equals(figures.loc["1/d6"])
    shrunken = herz.odds(["d8*/d6", "1/d6", "d6/d6"], rules={"hurt_roll": "d(sides - 2)!"}, fractions=True)
    assert shrunken.disaster.tolist() == [Fraction(1, 36), Fraction(1, 6), Fraction(1, 36)]


def test_penetrating_dice_remove_the_inversion(tmp_path):
    d6, d8 = herz.odds(["d6/d4", "d8/d4"]).success_or_better
    assert d8 < d6
    (empty := tmp_path / "study.toml").write_text("[herz.rules]", encoding="utf-8")
    ran = probkit("findings --game herz --format csv --rule", "die_roll=d(sides)!p", empty)
    kinds = {row["kind"] for row in csv.DictReader(io.StringIO(ran.out))}
    assert "spiral" in kinds and "inversion" not in kinds


def test_the_defaults_may_be_written_out_or_named():
    assert herz.Rules(hurt_roll=1, check_result="max(attribute,emotion)", accepted_result="Default") == herz.Rules()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"die_roll": "d(side)!"}, "die_roll: .*Did you mean 'sides'"),
        ({"check_result": "attribute + d4"}, "check_result: this formula may not roll dice"),
        ({"accepted_result": "own + attribute"}, "accepted_result: .*attribute"),
        ({"hurt_roll": 1.5}, "hurt_roll: expected a formula in quotes"),
        ({"hurt_roll": ""}, "hurt_roll: "),
        ({"die_roll": "d(sides - 4)"}, "die_roll with sides = 4: "),
        ({"die_roll": "d(sides - 3)!"}, "die_roll with sides = 4: .*never ends"),
        ({"check_result": "attribute // (emotion - 1)"}, "check_result: .* 0"),
        ({"check_result": "attribute * 1000000"}, "check_result: too many points"),
        ({"die_roll": "d(sides) * 1000000"}, "die_roll with sides = 4: too many points"),
    ],
)
def test_bad_formulas(rules, message):
    with pytest.raises(InputError, match=message):
        herz.odds("d4/d4", rules=rules)


def test_a_ruling_that_a_formula_replaces_is_warned_of(tmp_path):
    (tmp_path / "study.toml").write_text('[herz.rules]\nexplode = "once"\ndie_roll = "d(sides)!p"', encoding="utf-8")
    with pytest.warns(ProbkitWarning, match="explode has no effect"):
        load_study(tmp_path / "study.toml")


def test_qin_solve_searches_all_that_the_formula_can_add():
    rules = {"roll_value": "yin + yang"}  # 17 takes 8 and 9, in either order, and Balance always succeeds
    assert qin.solve(chance="11%", bonus=0, rules=rules).st.tolist() == [17]
    assert qin.solve(chance="11%", st=20, rules=rules).bonus.tolist() == [3]


def test_a_refusal_that_reads_three_dice_is_the_same_in_a_large_table():
    """Written as a formula, the worst of three takes the shortcut that serves many rows at once."""
    dice, rules = ["d4/d4", "d4/d6", "d6/d4", "d6/d6", "d6*/d4"], {"lone_one": "disaster"}
    written = herz.assist(dice, "d4,d6", rules=rules | {"refused_result": "min(attribute, emotion, helper)"})
    pd.testing.assert_frame_equal(written, herz.assist(dice, "d4,d6", rules=rules), rtol=0, atol=1e-12)


@pytest.mark.parametrize("setting", ["die_roll", "hurt_roll"])
def test_a_die_that_is_a_test_is_refused_with_its_rewrite(setting):
    with pytest.raises(InputError, match=r"(?s)is a test.*explode\(d\(sides\) >= sides\)"):
        herz.odds("d8/d6", rules={setting: "d(sides)!>=sides"})


def test_the_rewritten_die_is_the_die_as_written():
    found = herz.odds("d8/d6", rules={"die_roll": "explode(d(sides) >= sides)"})
    assert found.disaster[0] == pytest.approx(1 / 48)


def test_a_doubtful_house_rule_warns_each_time():
    for _ in range(2):
        with pytest.warns(ProbkitWarning, match="accepted_result: this formula is a test"):
            herz.Rules(accepted_result="helper >= own")
