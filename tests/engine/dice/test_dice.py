"""Dice, distributions and samples in Python, and the table of expressions."""

import dataclasses
import math
import tracemalloc
from fractions import Fraction

import icepool
import numpy as np
import pytest
from scipy import stats

import probkit
from probkit import InputError, d, highest, lowest, pool
from probkit.engine.dice import pmf
from probkit.engine.dice.nodes import Cut
from probkit.engine.results.estimates import wilson


def fractions_of(dice):
    return dice.exact(fractions=True).to_series().to_dict()


def odds_of(die):
    return {value: die.probability(value) for value in die.outcomes()}


BUILT = [
    (lambda: 10 - d(6) * 2, lambda: 10 - icepool.d6 * 2),
    (lambda: np.int64(2) + d(6), lambda: 2 + icepool.d6),
    (lambda: (d(6) - 4) // 2, lambda: (icepool.d6 - 4) // 2),
    (lambda: abs(-d(4) + d([0, 0, 3])), lambda: abs(-icepool.d4 + icepool.Die([0, 0, 3]))),
    (lambda: d(range(0, 10, 3)).clamp(2, 7), lambda: icepool.Die([2, 3, 6, 7])),
    (lambda: d(6) > d(8), lambda: (icepool.d6 > icepool.d8).map(int, star=False)),
    (lambda: d(6).repeat(25), lambda: 25 @ icepool.d6),
    (lambda: d(6).explode([5, 6], times=3), lambda: icepool.d6.explode([5, 6], depth=3)),
    (lambda: d("2d4").explode(times=2), lambda: (2 @ icepool.d4).explode(depth=2)),
    (lambda: d("2d6").reroll(7), lambda: (2 @ icepool.d6).reroll([7], depth="inf")),
    (lambda: d(6).reroll([1, 2], once=True), lambda: icepool.d6.reroll([1, 2], depth=1)),
    (lambda: highest(d(8), d(6), 3), lambda: icepool.highest(icepool.d8, icepool.d6, 3)),
    (lambda: lowest(d(8), d(6)), lambda: icepool.lowest(icepool.d8, icepool.d6)),
    (lambda: pool(12, 10).highest(5), lambda: icepool.d10.pool(12).highest(5).sum()),
    (lambda: pool(7, "2d4").lowest(3), lambda: (2 @ icepool.d4).pool(7).lowest(3).sum()),
    (lambda: pool(5, 6).count(at_least=2, at_most=3), lambda: 5 @ icepool.Die([0, 1, 1, 0, 0, 0])),
]


@pytest.mark.parametrize(("ours", "theirs"), BUILT)
def test_dice_built_in_python(ours, theirs):
    assert fractions_of(ours()) == odds_of(theirs())
    assert ours().exact().mean() == pytest.approx(float(theirs().mean()))
    assert ours().simulate(20_000, rng=1).mean().value == pytest.approx(
        float(theirs().mean()), abs=0.03 * theirs().sd()
    )


def test_large_pools():
    assert fractions_of(d("30d10kh12")) == odds_of(icepool.d10.pool(30).highest(12).sum())
    assert d("50d20kh25").exact().mean() + d("50d20kl25").exact().mean() == pytest.approx(525)
    assert d("20d10!!kh10").exact().mean() + d("20d10!!kl10").exact().mean() == pytest.approx(20 * 5.5 / 0.9)


@pytest.mark.parametrize(
    ("text", "value", "chance"),
    [
        ("100d20", 2000, 20.0**-100),
        ("100d20", 101, 100 * 20.0**-100),
        ("50d20kh25", 25, 20.0**-50),
        ("50d20kh25", 500, stats.binom.sf(24, 50, 0.05)),
        ("20d10!!kh10", 10, 1e-20),
        ("30d10!cs>=8", 0, 0.7**30),
        ("200d6cs>=5", 190, stats.binom.pmf(190, 200, 1 / 3)),
        ("d6!", 121, 6.0**-21),
        ("(d6!)>=601", 1, 6.0**-100),
    ],
)
def test_tails_keep_their_relative_accuracy(text, value, chance):
    result = d(text).exact()
    assert result.chance(value) == pytest.approx(chance, rel=1e-10, abs=0)
    assert result.to_series().min() > 0


def test_fractions_wherever_finitely_many_rolls_decide():
    assert d("25d6").exact(fractions=True).chance(150) == Fraction(1, 6**25)
    assert d("4d6dl1").exact(fractions=True).mean() == Fraction(15869, 1296)
    assert d("d8!+d6!").exact(fractions=True).at_most(2) == Fraction(1, 48)
    assert d("(d6!)>=61").exact(fractions=True).mean() == Fraction(1, 6**10)
    assert d("3d10!!cs>=8").exact(fractions=True).mean() == Fraction(9, 10)
    costly = d("(20d10!!kh10)>=60")
    assert float(costly.exact(fractions=True).mean()) == pytest.approx(d("20d10!!kh10").exact().at_least(60))


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("d6!", lambda result: result.mean()),
        ("d6!", lambda result: result.sd()),
        ("d6!", lambda result: result.chance(1000)),
        ("d6!-d6!", lambda result: result.chance(0)),
        ("(d6!)>(d8!)", lambda result: result.chance(1)),
    ],
)
def test_no_fraction_rests_on_a_cut_off(text, question):
    with pytest.raises(InputError, match="no fraction"):
        question(d(text).exact(fractions=True))


def test_fractions_that_were_cut_short_give_no_rough_figures():
    result = dataclasses.replace(d("d6!").exact(fractions=True), _cut=Cut(1e-4, 2))
    for question in (result.median, result.to_scipy):
        with pytest.raises(InputError, match="fraction"):
            question()


def test_cutoff():
    assert d("3d6").exact().cutoff == d(6).explode(times=2).exact().cutoff == 0
    one = d("d6!").exact()
    assert 0 < one.cutoff < 1e-15
    assert (one + one).cutoff == pytest.approx(2 * one.cutoff, abs=0)
    assert (one >= 8).cutoff == 0
    assert "cut off" in repr(one)


def test_a_distribution_answers_questions():
    result = d("2d6").exact()
    assert result.outcomes == tuple(range(2, 13))
    found = result.chance(7), result.chance(1), result.at_least(10), result.at_most(3.5), result.sd(), result.median()
    assert found == pytest.approx((1 / 6, 0, 1 / 6, 1 / 12, math.sqrt(35 / 6), 7))
    assert [d(text).exact().median() for text in ("d6", "3d6", "d20", "d10")] == [3, 10, 10, 5]


def test_distributions_take_arithmetic():
    six = d(6).exact(fractions=True)
    assert (six + six).chance(7) == Fraction(1, 6)
    assert (2 * six - 1).outcomes == (1, 3, 5, 7, 9, 11)
    assert (six > six).mean() == Fraction(15, 36)
    assert highest(six, six).mean() == Fraction(161, 36)
    assert six.repeat(3).at_most(12) == Fraction(160, 216)
    assert six.explode().at_least(8) == Fraction(5, 36)


def test_a_distribution_cannot_be_changed():
    result = d(6).exact()
    with pytest.raises(dataclasses.FrozenInstanceError):
        result._cut = None
    series = result.to_series()
    series.iloc[0] = 1
    assert result.chance(1) == pytest.approx(1 / 6)


def test_conversions():
    result = d("2d6-7").exact()
    series, frozen = result.to_series(), result.to_scipy()
    assert series.to_dict() == pytest.approx({value: (6 - abs(value)) / 36 for value in range(-5, 6)})
    assert (frozen.pmf(0), frozen.cdf(-4), frozen.var()) == pytest.approx((1 / 6, 1 / 12, 35 / 6))
    assert d("d6!").exact().to_scipy().mean() == pytest.approx(4.2)


def test_jupyter_shows_a_small_table_with_bars():
    page = d("2d6").exact()._repr_html_()
    assert page.count("<rect") == 11 and "16.67 %" in page
    assert d("100d20").exact()._repr_html_().count("<tr>") <= 25
    assert "seed 3" in d(6).simulate(10, rng=3)._repr_html_()


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: max(d(6), d(8)), "highest"),
        (lambda: d(6) / 2, "//"),
        (lambda: d(6) + 0.5, "whole number"),
        (lambda: d(6) + d(6).exact(), "do not mix"),
        (lambda: d(6).exact() + d(6).exact(fractions=True), "fractions"),
        (lambda: d(0), "sides"),
        (lambda: d([]), "at least one face"),
        (lambda: d({1: 2, 6: 1}), "as often as it comes up"),
        (lambda: d(6).explode(7), "never comes up"),
        (lambda: d(1).explode(), "never ends"),
        (lambda: d(2).reroll(1).reroll(2), "never ends"),
        (lambda: d(6).explode().reroll(1), "Reroll first"),
        (lambda: pool(3, 6).highest(4), "1 to 3"),
        (lambda: d(6).simulate(0), "simulate"),
        (lambda: d(6).simulate(10, rng=-1), "seed"),
    ],
)
def test_mistakes_get_advice(mistake, advice):
    with pytest.raises(InputError, match=advice):
        mistake()


def test_many_rerolls_in_a_row():
    die = d(2)
    for _ in range(40):
        die = (die + 1).reroll([])
    assert die.exact().outcomes == (41, 42)


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (1, 10), (10, 10), (37, 100), (3, 10**6)])
def test_wilson_interval(hits, trials):
    found, expected = wilson(hits, trials), stats.binomtest(hits, trials).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high))


def test_intervals_cover_the_truth_19_times_in_20():
    samples = [d("2d6").simulate(500, rng=seed) for seed in range(400)]
    assert 365 <= sum(15 / 36 in sample.at_least(8) for sample in samples) <= 393
    assert 365 <= sum(7 in sample.mean() for sample in samples) <= 393


def test_rng_is_a_seed_or_a_generator():
    def rolled(rng):
        return d("3d6!").simulate(1000, rng=rng).to_series().to_dict()

    assert rolled(1) == rolled(1) != rolled(2)
    generator = np.random.default_rng(5)
    assert rolled(generator) == rolled(np.random.default_rng(5)) != rolled(generator)
    unseeded = d("3d6!").simulate(1000)
    assert rolled(unseeded.seed) == unseeded.to_series().to_dict()


def test_the_table_of_expressions():
    table = probkit.dice("d4", "2d6", fractions=True)
    assert list(table.columns) == ["expression", "value", "chance", "at_least", "at_most"]
    assert table.iloc[1].tolist() == ["d4", 2, Fraction(1, 4), Fraction(3, 4), Fraction(1, 2)]
    assert len(table) == 15
    summary = probkit.dice("3d6", summary=True).iloc[0]
    assert summary[["mean", "sd", "median"]].tolist() == pytest.approx([10.5, math.sqrt(35 / 4), 10])


def test_the_table_says_what_it_leaves_out():
    endless = probkit.dice("d6!")
    assert 1e-15 <= endless.at_least.iloc[-1] < 1e-14
    assert "not listed" in endless.attrs["probkit"]["notes"][-1]
    wide = probkit.dice("1100d2")
    assert wide.chance.tolist() == pytest.approx(stats.binom.pmf(wide.value - 1100, 1100, 0.5), rel=1e-9, abs=0)
    assert "not listed" in wide.attrs["probkit"]["notes"][-1]


@pytest.mark.parametrize(("text", "summary"), [("d6!", True), ("d6!-d6!", False), ("(d6!)>(d8!)", False)])
def test_a_table_with_no_fraction_says_why(text, summary):
    with pytest.raises(InputError, match="no fraction"):
        probkit.dice(text, summary=summary, fractions=True)


def test_a_simulated_table_has_the_exact_rows_where_they_fit():
    table = probkit.dice("5d6", simulate=50, rng=1)
    assert table.value.tolist() == list(range(5, 31))
    assert (table.chance_low <= table.chance).all() and (table.chance < table.chance_high).all()
    assert len(probkit.dice("d300000", simulate=50, rng=1)) <= 50


def test_dice_too_costly_to_work_out_can_be_simulated():
    row = probkit.dice("5000d100kh2500", summary=True, simulate=200, rng=1).iloc[0]
    assert row["mean"] == pytest.approx(2500 * 75.5, rel=0.002)


def test_long_sums_are_convolved_in_pieces_without_loss():
    total = d("2d5000").exact()
    assert [total.chance(value) for value in (2, 2049, 5001, 10_000)] == pytest.approx(
        [ways / 5000**2 for ways in (1, 2048, 5000, 1)], rel=1e-12
    )


def test_dice_with_far_apart_faces_stay_within_memory():
    tracemalloc.start()
    mean = d("40d{1,20,3000}xo").exact().mean()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert mean == pytest.approx(40 * 1007 * 4 / 3)
    assert peak < 500e6


def test_a_long_sum_keeps_its_farthest_tail():
    """Each weight is half of the one before, down to nothing. So the sum k comes about in k + 1 equal ways."""
    halving = np.ldexp(1.0, -np.arange(1, 3001))
    totals = np.arange(1000)
    assert pmf._convolved(halving, halving)[:1000] == pytest.approx(
        np.ldexp(totals + 1.0, -totals - 2), rel=1e-12, abs=0
    )
