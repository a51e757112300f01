"""Games written the way they first come to mind. Each is right, is refused, or gets a warning."""

import copy
import random
import re
import tomllib
import warnings
from fractions import Fraction

import pytest

import probkit as pk
from probkit import InputError, ProbkitWarning, Study
from tests.support.running import ROOT

FIGHT = {"start": {"hp": 3, "fear": 0}, "rounds": 2, "step": "hp = hp - d2", "goal": "hp"}
MOVE = {"formula": "result = 2d6"}


def roll(**keys):
    return {"rolls": {"t": keys}}


def process(**keys):
    return {"processes": {"t": FIGHT | keys}}


def figures(game, **options):
    return pk.table("g t", Study(games={"g": game}), **options)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (roll(outcomes={"miss": "otherwise", "weak": "2d6 >= 7", "strong": "2d6 >= 10"}), "weak, strong each roll"),
        (roll(formula="r = 2d6; r + 1", show={"hit": "r >= 7"}), "as in result = r + 1"),
        (roll(**MOVE, outcomes={"miss": "otherwise", "hit": 7}), "7 is a number, and a test belongs here"),
        (roll(**MOVE, outcomes={"miss": "otherwise", "hit": "7..9"}), "A range is tested"),
        (roll(inputs={"die": "d4..d8"}, formula="d(die)"), "{ d4 = 4 }"),
        (roll(inputs={"mode": ["plain", "lucky"]}, formula="d6 + mode"), "{ plain = 0, lucky = 1 }"),
        (roll(inputs={"mode": {"plain": 0, "lucky": 4}}, formula='mode == "Lucky"'), "write mode == 4"),
        (roll(inputs={"mode": {"plain": 0, "lucky": 4}}, formula="mode == lucky"), "write mode == 4"),
        (roll(inputs={"deck": ["d{1..13:4}"]}, formula="draw(2, deck)"), "goes under define"),
        (roll(formula="d6 + bonus") | {"bonus": 1}, "bonus belongs under [games.NAME.rules]"),
        (roll(formula="(n)d6") | {"inputs": {"n": "1..3"}}, "inputs belongs under [games.NAME.rolls.TABLE]"),
        (roll(formula="f()", define="f() = d6"), "define belongs under [games.NAME]"),
        (roll(formula="f()") | {"rules": {"define": "f() = d6"}}, "define belongs under [games.NAME]"),
        (roll(inputs={"n": "1-5"}, formula="d6 + n"), "is written 1..5"),
        (roll(inputs={"n": "d4–d12"}, formula="n"), "is written d4..d12"),
        (roll(formula="green()") | {"define": "green = d6"}, "Write green() ="),
        (roll(formula="3 green()") | {"define": "green() = d6"}, "repeat(3, …)"),
        (roll(**MOVE, outcomes={"miss": "not hit", "hit": "result >= 7"}), "cannot read each other"),
        (process(step="if d2 == 1 then\n  if d2 == 1 then hp = 0\nelse fear = 1"), "belong to the inner if"),
        ([roll(**MOVE)], "single ones: [games.g]"),
        ({"rolls": {"t": [MOVE]}}, "double brackets"),
        ({"rolls": MOVE}, "the table needs a name"),
        (process(step="fear = 1; hp == hp - d2"), "Write hp = hp - d2"),
        (process(step="if d2 == 1 then hp == hp - 1"), "write hp = hp - 1"),
        (process(step="if d2 == 1 then hp = hp - 1 and fear = fear + 1"), "and joins tests"),
        (process(step="if d2 == 1 then\n  hp = hp - 1\n  fear = fear + 1"), "would always run"),
        (process(start={"hp": "5d6"}, goal="count(hp == 6)"), "the state holds numbers, not pools"),
        (process(start={"hp": "d6", "most": "hp"}), "cannot read each other"),
        (process(step="hit = d2; hp = hp - hit", goal="hit"), "To keep it, add it to start"),
        (process(goal="rounds <= 1"), "To count rounds"),
        (process(goal="highest(hp, fear)"), "write max(a, b)"),
        (process(step="a" * 100_000), "too many characters"),
        (process(until=3), "write rounds = 10"),
        (process(choices={"rest": "hp = hp + 1"}), '{ do = "hp = hp + 1" }'),
        (process(choices={"rest": {"do": "hp = 1", "until": "hp < 0"}}), "above the headings of its choices"),
    ],
)
def test_a_slip_gets_one_message_that_says_what_would_be_right(game, message):
    with pytest.raises(InputError) as caught:
        figures(game)
    [problem] = caught.value.problems
    assert message in problem


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (roll(**MOVE, outcomes={"hit": "result > 9", "mixed": "result == 9", "miss": "result < 9"}), "worst to best"),
        (roll(formula="highest(2d6 + d8)"), "pool(2d6, d8)"),
        (roll(formula="dice = 3d6 + 1; count(dice >= 5)"), "dice is added up already"),
        (roll(inputs={"t": [5]}, formula="6d6 >= t"), "count(6d6 >= t)"),
        (roll(inputs={"die": ["d8"]}, formula="max(die, die)"), "die holds one roll"),
        (roll(inputs={"die": ["d8"]}, formula="die + 1 + die"), "die holds one roll"),
        (roll(inputs={"die": ["d8"]}, formula="total(repeat(3, die))"), "die holds one roll"),
        (roll(inputs={"n": [3]}, formula="count((n * d6) >= 5)"), "(n)d6"),
        (roll(formula="a = draw(1, d4); b = draw(1, d4); a == b"), "draw(1, d4, a)"),
        (roll(inputs={"skill": [1, 2]}, formula="skill = 3; d6 + skill"), "hides the rule or input skill"),
        (process(until="hp > 0"), "no round is ever played"),
        (roll(formula="a = d6; b = d6; a = b"), "To compare, write =="),
        (process(step="hp = hp - armour; armour = armour - 1") | {"rules": {"armour": 1}}, "lost when the round ends"),
    ],
)
def test_a_doubtful_game_warns(game, message):
    with pytest.warns(ProbkitWarning, match=re.escape(message)):
        figures(game)


def test_a_total_that_no_single_die_reaches_is_in_no_doubt():
    assert figures(roll(**MOVE, show={"hit": "result >= 7"}), fractions=True).loc[0, "hit"] == Fraction(21, 36)


@pytest.mark.parametrize(
    ("game", "figure"),
    [
        (roll(formula="a = draw(1, d4); b = draw(1, d4, pool()); a == b"), Fraction(1, 4)),
        (roll(inputs={"n": [1]}, formula="if d2 == 1 then n = 3; n = n + 1; n"), 3),
        (roll(inputs={"die": ["d4"]}, formula="d(total(die))"), Fraction(7, 4)),
        (process(step="if d2 == 1 then\n  if d2 == 1 then hp = 0\n  else hp = 1\nfear = 1", rounds=1), Fraction(7, 4)),
    ],
)
def test_what_is_written_out_in_full_is_taken_as_it_is(game, figure):
    assert figures(game, fractions=True).filter(["chance", "mean", "goal"]).iloc[0].tolist() == [figure]


def test_a_rule_may_be_a_symbol_die():
    game = roll(formula='count(die, "hit")') | {"rules": {"die": 'd{"", "hit"}'}}
    assert figures(game, rules={"die": 'd{"":3, "hit"}'})["mean"].tolist() == [0.25]


@pytest.mark.parametrize(("goal", "best", "habit"), [("fear", 5, 7), ("fear >= 8", 0, Fraction(15, 36))])
def test_best_play_lowers_a_goal_that_the_player_wants_low(goal, best, habit):
    choices = {"bold": {"do": "fear = fear + d6"}, "wary": {"do": "fear = fear + d2 + 1"}}
    game = process(choices=choices, goal=goal, lower_is_better=["goal"])
    row = figures(game, best=True, fractions=True).iloc[0]
    assert (row["goal"], row["habit_goal"]) == (best, habit)
    assert "wary" in row["advice"]


def test_a_rule_that_is_true_or_false_stays_so():
    game = roll(formula="d2 + lucky") | {"rules": {"lucky": True}}
    assert figures(game, rules="lucky=off")["mean"].tolist() == [1.5]
    with pytest.raises(InputError, match="expected true or false"):
        figures(game, rules="lucky=5")


@pytest.mark.parametrize(
    ("do", "step", "goal"),
    [
        ("hp = d2", "hp = hp - d2", Fraction(1, 2)),
        ("hp = luck", "hp = hp - luck", 1),
        ("hp = luck", "hp = hp - same", 1),
        ("cut = d2; hp = cut", "hp = hp - cut", 1),
        ("hp = 2d2", "hp = count(pool(hp, 1) == 2)", Fraction(1, 4)),
        ("less(x) = x - d2; hp = 1", "hp = less(hp)", Fraction(1, 2)),
    ],
)
def test_a_step_sees_all_that_the_choice_rolled(do, step, goal):
    choices = {"first": {"do": do}, "second": {"do": do}}
    game = process(rounds=1, choices=choices, step=step, goal="hp == 0") | {"rules": {"luck": "d2", "same": "luck"}}
    assert figures(game, fractions=True, best=True).loc[0, ["goal", "habit_goal"]].tolist() == [goal, goal]


def test_dice_in_a_last_formula_are_rolled_anew_for_each_row_and_column():
    game = process(inputs={"row": [1, 2]}, step="hp = 0", goal="d1000", show={"again": "d1000"})
    means = figures(game, simulate=500, rng=1)[["goal", "again"]].to_numpy().ravel()
    assert len(set(means)) == 4 and abs(means - 500.5).max() < 50


JUNK = [0, -1, True, 1.5, "", "d6", "hero", "x = 1", "2..1", "a b", "ก", [], ["d6", 2], [[1]], {}, {"a": "d4"}, [{}]]
WORDS = ["=", "==", "(", ")", "d6", "if", "then", "and", "hero", "dice", "club", "-1", '"hit"', ";", "\n", ""]


def places(section):
    for key, value in section.items():
        yield section, key
        if isinstance(value, dict):
            yield from places(value)


def mangled(game, rng):
    game = copy.deepcopy(game)
    (section, key), (other, other_key) = rng.sample(list(places(game)), 2)
    match rng.randrange(5):
        case 0:
            del section[key]
        case 1:
            section[key] = copy.deepcopy(rng.choice([*JUNK, other[other_key]]))
        case 2:
            other[key] = copy.deepcopy(section.pop(key))
        case 3:
            section[rng.choice([other_key, key.upper(), *WORDS])] = section.pop(key)
        case _ if isinstance(section[key], str):
            words = re.findall(r"\w+|\W", section[key])
            words[rng.randrange(len(words))] = rng.choice(WORDS)
            section[key] = "".join(words)
    return game


def small_embers():
    game = tomllib.loads((ROOT / "tests" / "data" / "own-game.toml").read_text(encoding="utf-8"))["games"]["embers"]
    game["rolls"]["action"]["inputs"]["rating"] = [2]
    game["rolls"]["damage"]["inputs"] = {"weapon": {"axe": "d4"}, "armour": [12]}
    game["processes"]["duel"] |= {"inputs": {"armour": [12]}, "rounds": 2}
    return game


def test_a_mangled_game_gives_chances_or_is_refused(count=25, seed=1):
    rng, game, worked = random.Random(seed), small_embers(), 0
    for _ in range(count):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ProbkitWarning)
            try:
                study = Study(games={"g": mangled(game, rng)})
                found = [(table, pk.table(table.name, study)) for table in study.game("g").tables]
            except InputError:
                continue
        worked += 1
        for table, frame in found:
            chances = frame[[name for name in frame if table.columns.get(name) == "chance"]]
            assert ((chances >= 0) & (chances <= 1)).all(axis=None)
    assert 0 < worked < count
