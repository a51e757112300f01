"""A designer's own roll, process and sweep."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from probkit import InputError, LimitError, ProbkitWarning, Process, Roll, d, findings, pool, solve, sweep


def listing(rule, *sides):
    falls = Counter(itertools.starmap(rule, itertools.product(*(range(1, n + 1) for n in sides))))
    return {result: Fraction(count, math.prod(sides)) for result, count in falls.items()}


def attack(hit, damage, armour=12):
    return {"success": hit >= armour, "damage": np.where(hit >= armour, damage * np.where(hit == 20, 2, 1), 0)}


ATTACK = Roll(attack, hit=d(20), damage=d(6))


def move(stat):
    return Roll(lambda total: (total >= 7) + (total >= 10), total=d("2d6") + stat).named("miss", "weak", "strong")


def test_named_outcomes():
    result = move(1).exact(fractions=True)
    assert result.to_series().to_dict() == {
        "miss": Fraction(10, 36),
        "weak": Fraction(16, 36),
        "strong": Fraction(10, 36),
    }
    assert result.at_least("weak") == Fraction(26, 36)
    assert 26 / 36 in move(1).simulate(10_000, rng=1).at_least("weak")
    assert move(9).exact().chance("miss") == 0
    with pytest.raises(InputError, match="Did you mean 'strong'"):
        result.chance("strung")


def test_a_rule_may_return_words():
    roll = Roll(lambda die: np.where(die > 4, "high", "low"), die=d(6))
    assert roll.exact(fractions=True).chance("high") == Fraction(1, 3)
    assert roll.named("low", "high").exact().at_most("low") == pytest.approx(2 / 3)
    with pytest.raises(InputError, match="no order"):
        roll.exact().at_least("low")


def test_several_results_and_given():
    joint = ATTACK.exact(fractions=True)
    assert joint["damage"].to_series().to_dict() == listing(lambda h, x: x * ((h >= 12) + (h == 20)), 20, 6)
    assert joint.chance(success=True) == Fraction(9, 20)
    assert joint.chance(lambda damage: damage > 6, success=True) == Fraction(1, 40)
    assert joint.given(success=True)["damage"].mean() == Fraction(35, 9)
    assert joint.to_frame().chance.sum() == 1
    sampled = ATTACK.simulate(20_000, rng=1)
    assert 35 / 9 in sampled.given(success=True)["damage"].mean()
    assert list(sampled.to_frame().columns) == ["success", "damage", "chance", "chance_low", "chance_high"]
    with pytest.raises(InputError, match="never happens"):
        joint.given(damage=7)


def test_other_arguments_reach_the_rule_as_they_are():
    assert Roll(attack, hit=d(20), damage=d(6), armour=17).exact().chance(success=True) == pytest.approx(0.2)


def test_a_pool_arrives_sorted():
    roll = Roll(lambda dice: 10 * dice[0] + (dice == dice[-1]).sum(axis=0), dice=pool(4, 6))
    expected = listing(lambda *dice: 10 * max(dice) + dice.count(min(dice)), 6, 6, 6, 6)
    assert roll.exact(fractions=True).to_series().to_dict() == expected
    assert roll.simulate(50_000, rng=1).to_series().to_dict() == pytest.approx(
        {value: float(chance) for value, chance in expected.items()}, abs=0.008
    )


def test_exploding_dice_in_a_rule():
    contest = Roll(lambda a, b: a == b, a=d("d6!"), b=d("d6!"))
    assert contest.exact().chance(1) == pytest.approx(1 / 7, rel=1e-13)
    assert 0 < contest.exact().cutoff < 1e-15
    with pytest.raises(InputError, match="no fraction"):
        contest.exact(fractions=True)


def test_narrow_dice_do_not_overflow_in_a_rule():
    roll = Roll(lambda a, b: a * b * 1000, a=d(100), b=d(100))
    assert 50.5**2 * 1000 in roll.simulate(20_000, rng=1).mean()


def test_words_are_not_compared_in_silence():
    joint = (
        Roll(lambda a: {"band": a // 4, "word": np.where(a > 3, "hi", "lo")}, a=d(6)).named(band=["lo", "hi"]).exact()
    )
    assert joint.chance(band="hi") == joint.chance(lambda word: word == "hi") == pytest.approx(0.5)
    for test in (lambda band: band == "hi", lambda band: band != "hi", lambda word: word >= "lo"):
        with pytest.raises(InputError, match="word"):
            joint.chance(test)


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: Roll(attack, hit=d(20)), "damage"),
        (lambda: Roll(attack, hit=20, damage=6), "needs dice"),
        (lambda: Roll(attack, hit=d(20).exact(), damage=d(6)), "must be dice"),
        (lambda: Roll(lambda a: a, a=d(6)).named("low", "high").exact(), "one name for each"),
        (lambda: ATTACK.named("no", "yes").exact(), "which result"),
        (lambda: ATTACK.exact()["damge"], "Did you mean 'damage'"),
        (lambda: Roll(lambda a: {"chance": a}, a=d(6)).exact().to_frame(), "another name"),
        (lambda: Roll(lambda dice: dice[0], dice=pool(40, 20)).exact(), "simulate"),
        (lambda: Process(lambda x: {"x": x}, start={"x": 0}, dice={}), "when the process ends"),
        (lambda: Process(lambda x, a: {"y": a}, start={"x": 0}, dice={"a": d(6)}, steps=1).exact(), "unknown part"),
        (lambda: Process(lambda x, a: a, start={"x": 0}, dice={"a": d(6)}, steps=1).exact(), "dict"),
        (lambda: sweep(move), "at least one parameter"),
        (lambda: sweep(move, stat=[]), "no values"),
        (lambda: sweep(lambda n: pool(n, 6), n=[1]), "highest"),
        (lambda: sweep(lambda n: d(n).exact(), n=[4], fractions=True), "without calling"),
        (lambda: sweep(lambda n: d(n).exact(), n=[4], simulate=10), "without calling"),
    ],
)
def test_mistakes_get_advice(mistake, advice):
    with pytest.raises(InputError, match=advice):
        mistake()


def walk(**ending):
    """A gambler who wins a coin on 1 or 2 of a d6, and else loses one."""
    return Process(
        lambda coins, die: {"coins": coins + np.where(die <= 2, 1, -1)},
        start={"coins": 3},
        dice={"die": d(6)},
        **ending,
    )


def broke_or_rich(coins):
    return (coins == 0) | (coins == 5)


def test_a_process_of_so_many_steps():
    expected = {2 * wins - 3: Fraction(math.comb(6, wins) * 2 ** (6 - wins), 3**6) for wins in range(7)}
    assert walk(steps=6).exact(fractions=True)["coins"].to_series().to_dict() == expected
    assert 1 in walk(steps=6).simulate(20_000, rng=1)["coins"].mean()
    assert walk(steps=0).exact().chance(coins=3) == 1


def test_gamblers_ruin():
    result = walk(until=broke_or_rich).exact()
    assert result.chance(coins=5) == pytest.approx(7 / 31, rel=1e-13)
    assert result.cutoff < 1e-15
    assert 7 / 31 in walk(until=broke_or_rich).simulate(20_000, rng=1).chance(coins=5)
    assert walk(until=broke_or_rich).exact(fractions=True).chance(coins=5) == Fraction(7, 31)


def test_a_process_stops_at_whichever_end_comes_first():
    result = walk(until=broke_or_rich, steps=3).exact(fractions=True)
    assert (result.chance(coins=5), result.chance(coins=0)) == (Fraction(1, 9), Fraction(8, 27))
    assert walk(until=lambda coins: coins == 3).exact().chance(coins=3) == 1


def test_a_process_with_large_numbers_flags_and_exploding_dice():
    def step(gold, lucky, die):
        return {"gold": gold + 100 * die, "lucky": lucky | (die > 6)}

    process = Process(step, start={"gold": 0, "lucky": False}, dice={"die": d("d6!")}, steps=3).named(
        lucky=["no", "yes"]
    )
    result = process.exact()
    assert (result["gold"].mean(), result.chance(lucky="no")) == pytest.approx((1260, 125 / 216))
    assert 1260 in process.simulate(20_000, rng=1)["gold"].mean()


def test_a_process_that_never_ends():
    stuck = Process(lambda x, die: {"x": die}, start={"x": 0}, dice={"die": d(2)}, until=lambda x: x == 3)
    with pytest.raises(LimitError, match="until"):
        stuck.simulate(10, rng=1)


def test_sweep_gives_a_tidy_table():
    table = sweep(move, stat=range(-1, 3), fractions=True)
    assert list(table.columns) == ["stat", "miss", "weak", "strong", "weak_or_better"]
    assert table.strong.tolist() == [Fraction(ways, 36) for ways in (3, 6, 10, 15)]
    table = sweep(
        lambda armour, sides: Roll(attack, hit=d(20), damage=d(sides), armour=armour), armour=[11, 16], sides=[4, 6]
    )
    assert table.success.tolist() == pytest.approx([0.5, 0.5, 0.25, 0.25])
    assert table.mean_damage.tolist() == pytest.approx([2.5 * 0.55, 3.5 * 0.55, 2.5 * 0.3, 3.5 * 0.3])


def test_sweep_with_a_measure():
    table = sweep(lambda n: pool(n, 6).highest(), n=np.arange(1, 4), measure=lambda result: result.chance(6))
    assert table.chance.tolist() == pytest.approx([1 / 6, 11 / 36, 91 / 216])
    table = sweep(lambda steps: walk(steps=steps), steps=[3, 6], measure=lambda end: {"mean": end["coins"].mean()})
    assert table["mean"].tolist() == pytest.approx([2, 1])


def test_sweep_over_dice_shows_their_names():
    table = sweep(lambda die: die >= 4, die=[d(6), d("d4!"), d(6) + 1])
    assert table.die.tolist() == ["d6", "d4!", "die 3"]
    assert table.chance.tolist() == pytest.approx([1 / 2, 1 / 4, 2 / 3])


def test_a_simulated_row_does_not_depend_on_the_others():
    table = sweep(move, stat=range(3), simulate=5000, rng=1)
    assert table.strong.tolist() == pytest.approx([6 / 36, 10 / 36, 15 / 36], abs=0.025)
    assert table.iloc[2].tolist() == sweep(move, stat=np.array([2]), simulate=5000, rng=1).iloc[0].tolist()
    assert sweep(lambda n: d(n) > 3, n=[6], simulate=5000, rng=1).chance[0] == pytest.approx(0.5, abs=0.025)


def test_solve_on_a_swept_table():
    table = sweep(move, stat=range(-1, 4))
    assert solve(table, "50%", column="strong")[["stat", "match"]].to_numpy().tolist() == [[2, "below"], [3, "above"]]
    assert solve(table, "1/6", column="strong")[["stat", "match"]].to_numpy().tolist() == [[0, "hit"]]
    with pytest.warns(ProbkitWarning):
        assert solve(table, 0.99, column="strong").match.tolist() == ["limit"]


def test_findings_on_a_swept_table():
    [found] = findings(sweep(lambda sides: d(sides).explode() >= 6, sides=[4, 6, 8, 10])).to_dict("records")
    assert (found["kind"], found["size"]) == ("inversion", pytest.approx(3 / 16 - 1 / 6))
    assert findings(sweep(move, stat=range(3))).empty
