"""Rules that mean one thing in plain Python and another on arrays, or that count with numbers from elsewhere."""

import itertools
import json
from collections import Counter, namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from probkit import InputError, ProbkitWarning, Process, Roll, d, pool, sweep, write_table

HARM = [0, 2, 5, 7, 9, 10, 12]
SERIES, FRAME = pd.Series(HARM), pd.DataFrame({"harm": HARM})
NAMED = namedtuple("Named", "harm")(np.array(HARM))
TWO_DICE = {"a": d(6), "b": d(6)}
TWO_POOLS = {"x": pool(2, 4), "y": pool(2, 4)}


class Settings:
    harm = np.array(HARM)


class Chart:
    harm = np.array(HARM)

    def read(self, a):
        return band(self.harm[a])


CHART = Chart()


def band(total):
    return (total >= 7) + (total >= 10)


def odds(rule, **dice):
    return Roll(rule, **dice).exact(fractions=True).to_series().to_dict()


def listing(meaning, *falls):
    counts = Counter(itertools.starmap(meaning, itertools.product(*falls)))
    return {result: Fraction(count, counts.total()) for result, count in counts.items()}


def pools(count, sides):
    return [sorted(dice, reverse=True) for dice in itertools.product(range(1, sides + 1), repeat=count)]


D6 = range(1, 7)


def each_raised(dice):
    for line in dice:
        line += 1
    return sum(dice)


def each_raised_in_numpy(dice):
    for line in dice:
        line += 1
    return dice.sum(axis=0)


@pytest.mark.parametrize("rule", [each_raised, each_raised_in_numpy])
def test_an_update_that_serves_only_to_change_an_array_does_so(rule):
    with pytest.warns(ProbkitWarning, match="two meanings.*it changes every name"):
        assert odds(rule, dice=pool(3, 6)) == listing(lambda dice: sum(dice) + 3, pools(3, 6))


def test_an_update_whose_sum_is_used_changes_one_name():
    def rule(a, b):
        total = a
        total += b
        return total * a

    with pytest.warns(ProbkitWarning, match="two meanings.*only that name"):
        assert odds(rule, **TWO_DICE) == listing(rule, D6, D6)


def test_both_rewrites_of_an_update_are_quiet():
    def every_name(dice):
        for line in dice:
            line[:] = line + 1
        return sum(dice)

    def one_name(dice):
        total = dice[0]
        total = total + dice[1]
        return total + dice[0]

    assert odds(every_name, dice=pool(2, 6)) == listing(lambda a, b: a + b + 2, D6, D6)
    assert odds(one_name, dice=pool(2, 6)) == listing(lambda a, b: a + b + max(a, b), D6, D6)


def unpacked(x, y):
    high, low = x + y
    return high - low


@pytest.mark.parametrize(
    ("rule", "meaning"),
    [
        (unpacked, lambda x, y: x[0] + y[0] - x[1] - y[1]),
        (lambda x, y: sum(x + y), lambda x, y: sum(x + y)),
        (lambda x, y: len(set(x + y)), lambda x, y: len(set(x + y))),
        (lambda x, y: sum(die == 4 for die in [*x, *y]), lambda x, y: (x + y).count(4)),
        (lambda x, y: sum(die == 4 for die in np.add(x, y)), lambda x, y: (x[0] + y[0] == 4) + (x[1] + y[1] == 4)),
        (lambda x, y: sum(die == 4 for die in x + [y[0]]), lambda x, y: [*x, y[0]].count(4)),  # noqa: RUF005
        (lambda x, y: sum(die == 4 for die in [y[0]] + x), lambda x, y: [*x, y[0]].count(4)),  # noqa: RUF005
        (lambda x, y: (x + (y[0],))[2], lambda x, y: y[0]),  # noqa: RUF005
    ],
)
def test_a_sum_of_pools_with_one_meaning_is_quiet(rule, meaning):
    assert odds(rule, **TWO_POOLS) == listing(meaning, pools(2, 4), pools(2, 4))


def test_a_sum_of_pools_with_two_meanings_says_which_it_has():
    def fours(x, y):
        return sum(die == 4 for die in x + y)

    with pytest.warns(ProbkitWarning, match=r"\[\*a, \*b\].*np.add.*pools added die by die"):
        found = odds(fours, **TWO_POOLS)
    assert found == listing(lambda x, y: (x[0] + y[0] == 4) + (x[1] + y[1] == 4), pools(2, 4), pools(2, 4))
    with pytest.warns(ProbkitWarning, match="pools joined"):
        assert odds(fours, x=pool(1, 4), y=pool(2, 4)) == listing(fours, pools(1, 4), pools(2, 4))
    assert odds(fours, x=pool(3, 4), y=pool(2, 4)) == listing(fours, pools(3, 4), pools(2, 4))
    with pytest.raises(InputError, match="two meanings"):
        odds(lambda x, y: max((x + y)[0], 5), **TWO_POOLS)


def swapped(dice):
    dice[0], dice[2] = dice[2], dice[0]
    return dice[2]


def raised_in_a_part(dice):
    rest = dice[1:]
    rest[0] = 6
    return sum(dice)


def doubled_in_place(dice):
    dice *= 2
    return len(dice)


@pytest.mark.parametrize(
    ("rule", "on_arrays", "warning"),
    [
        (lambda dice: (dice[:1] + dice[2:])[0], lambda dice: dice[0] + dice[2], "added die by die"),
        (lambda dice: (dice[:1] + dice[1:])[-1], lambda dice: dice[0] + dice[2], "added die by die"),
        (lambda dice: sum((dice + dice)[:2]), lambda dice: 2 * sum(dice[:2]), "added die by die"),
        (lambda dice: len(dice.copy() + dice), len, "added die by die"),
        (lambda dice: len(dice * 2), len, "a list"),
        (lambda dice: (2 * dice)[0], lambda dice: 2 * dice[0], "a list"),
        (lambda dice: len(dice[:1] * dice[2]), lambda dice: 1, "a list"),
        (lambda dice: sum(die == 6 for die in dice * 2), lambda dice: dice.count(3), "a list"),
        (doubled_in_place, len, "a list"),
        (swapped, min, "a list"),
        (raised_in_a_part, lambda dice: dice[0] + 6 + dice[2], "a list"),
    ],
)
def test_a_pool_that_is_treated_as_a_list_is_warned_of(rule, on_arrays, warning):
    with pytest.warns(ProbkitWarning, match=warning):
        assert odds(rule, dice=pool(3, 6)) == listing(on_arrays, pools(3, 6))
    with pytest.warns(ProbkitWarning, match=warning):
        Roll(rule, dice=pool(3, 6)).simulate(1000, rng=1)


def test_a_rule_that_is_called_for_several_blocks_warns_once():
    with pytest.warns(ProbkitWarning, match="a list") as caught:
        Roll(lambda dice, die: len(dice * 2) + die, dice=pool(3, 6), die=d(6000)).exact()
    assert len(caught) == 1


def test_picking_from_a_sum_of_two_pools_is_warned_of():
    with pytest.warns(ProbkitWarning, match="added die by die"):
        found = odds(lambda x, y: (x + y)[0], **TWO_POOLS)
    assert found == listing(lambda x, y: x[0] + y[0], pools(2, 4), pools(2, 4))


@pytest.mark.parametrize(
    "rule",
    [
        lambda dice: (dice[:1] + dice[2:])[0],
        lambda dice: len(dice * 2),
        lambda dice: sum(die == 6 for die in dice * 2),
        doubled_in_place,
        swapped,
        raised_in_a_part,
    ],
)
def test_both_rewrites_for_a_list_or_an_array_are_quiet(rule):
    on_lists = listing(lambda dice: rule(list(dice)), pools(3, 6))
    assert odds(lambda dice: rule(list(dice)), dice=pool(3, 6)) == on_lists
    odds(lambda dice: rule(np.array(dice)), dice=pool(3, 6))


def test_the_highest_of_two_joined_parts_has_the_mean_of_the_highest_die():
    assert Roll(lambda dice: [*dice[:1], *dice[2:]][0], dice=pool(3, 6)).exact().mean() == pytest.approx(119 / 24)


@pytest.mark.parametrize(
    ("rule", "meaning"),
    [
        (lambda dice: sum(dice * 2), lambda dice: 2 * sum(dice)),
        (lambda dice: sum(dice * (dice == 6)), lambda dice: 6 * dice.count(6)),
        (lambda dice: (dice + 1)[0], lambda dice: dice[0] + 1),
        (lambda dice: np.max(dice * 2, axis=0), lambda dice: 2 * dice[0]),
    ],
)
def test_arithmetic_on_a_pool_with_one_meaning_is_quiet(rule, meaning):
    assert odds(rule, dice=pool(3, 6)) == listing(meaning, pools(3, 6))


@pytest.mark.parametrize(
    ("rule", "meaning"),
    [
        (lambda a, b: band(Settings.harm[a]) * b, lambda a, b: band(HARM[a]) * b),
        (lambda a, b: CHART.read(a) * b, lambda a, b: band(HARM[a]) * b),
        (lambda a, b: band(NAMED.harm[a]) * b, lambda a, b: band(HARM[a]) * b),
        (lambda a, b: band(SERIES[a]) * b if a else 0, lambda a, b: band(HARM[a]) * b),
        (lambda a, b: band(FRAME.loc[a, "harm"]) * max(b, 0), lambda a, b: band(HARM[a]) * b),
        (lambda a, b: band(np.int64(a + b)) * a, lambda a, b: band(a + b) * a),
        (lambda a, b: band(np.vectorize(max)(2 * a, b)) * a, lambda a, b: band(max(2 * a, b)) * a),
        (lambda a, b: np.isin(a, {1, 2}), lambda a, b: a < 3),
        (lambda a, b: np.maximum(a, b) * ((a == 6) is True), lambda a, b: 6 * (a == 6)),
        (lambda a, b: np.array(["low", "high"], object)[a // 4], lambda a, b: "high" if a > 3 else "low"),
        (lambda a, b: a // (b - 1) * (b > 1), lambda a, b: a // (b - 1) if b > 1 else 0),
        (lambda a, b: (b > 1) & (a % (b - 1) == 0), lambda a, b: b > 1 and a % (b - 1) == 0),
        (lambda a, b: a / (b - 1) >= 2, lambda a, b: a >= 2 * (b - 1)),
    ],
)
def test_a_rule_gives_what_its_author_means(rule, meaning):
    expected = {result: float(chance) for result, chance in listing(meaning, D6, D6).items()}
    assert odds(rule, **TWO_DICE) == pytest.approx(expected)


def test_what_may_have_gone_wrong_in_numpy_is_said():
    with pytest.warns(ProbkitWarning, match="takes two values"):
        odds(lambda a, b, c: np.maximum(a, b, c), **TWO_DICE, c=d(6))
    with pytest.warns(ProbkitWarning, match=r"True \+ True"):
        odds(lambda a, b: band(SERIES[a].to_numpy()) * b, **TWO_DICE)
    with pytest.raises(InputError, match="divides by zero"):
        odds(lambda a, b: np.where((a - 1) / (b - 1) >= 1, 1, 0), **TWO_DICE)


def test_a_mistake_in_a_branch_that_arrays_never_take_is_not_hidden():
    with pytest.raises(KeyError):
        odds(lambda a, b: {}[b] if (a == 6) is True else b, **TWO_DICE)


def test_truth_values_subtract_as_numbers():
    found = odds(lambda hit, parry: np.diff([parry, hit], axis=0)[0], hit=d(2) > 1, parry=d(2) > 1)
    assert found == {-1: Fraction(1, 4), 0: Fraction(1, 2), 1: Fraction(1, 4)}


@pytest.mark.parametrize(
    "step",
    [
        lambda hits, hit: {"hits": hits + (hit is True)},
        lambda hits, hit: {"hits": np.where(~hit, hits, hits + 1)},
        lambda hits, hit: {"hits": hits + hit},
        lambda hits, hit: {"hits": hits + 1} if hit else {},
    ],
)
def test_a_process_gets_a_comparison_of_dice_as_a_truth_value(step):
    process = Process(step, start={"hits": 0}, dice={"hit": d(4) > 1}, steps=2)
    assert process.exact(fractions=True)["hits"].mean() == Fraction(3, 2)
    assert 1.5 in process.simulate(20_000, rng=1)["hits"].mean()


@pytest.mark.parametrize("until", [lambda ready: ~ready, lambda ready: ready is False])
def test_a_start_that_is_a_comparison_of_dice_is_a_truth_value(until):
    process = Process(lambda n: {"n": n + 1}, start={"n": 0, "ready": d(4) > 1}, dice={}, until=until, steps=1)
    assert process.exact(fractions=True)["n"].mean() == Fraction(3, 4)


def doubling(goes_on):
    def double(pot, die):
        return {"pot": 2 * pot} if die <= goes_on else {"over": True}

    return Process(double, start={"pot": 1, "over": False}, dice={"die": d(20)}, until=lambda over: over)


def test_a_mean_that_lies_beyond_the_cut_off_is_refused():
    pot = doubling(9).exact()["pot"]
    assert pot.at_least(4) == pytest.approx(0.45**2)
    assert "mean" not in repr(pot)
    for ask in (pot.mean, pot.sd, (pot + 1).mean, pot.to_scipy, lambda: sweep(doubling, goes_on=[9])):
        with pytest.raises(InputError, match="grows so fast"):
            ask()
    with pytest.raises(InputError, match="grows so fast"):
        Roll(lambda die: 5 ** (die // 6) // 100, die=d("d6!")).exact().mean()


def test_a_mean_that_all_but_settles_says_how_far_it_holds():
    with pytest.warns(ProbkitWarning, match="about 8 digits"):
        assert doubling(4).exact()["pot"].mean() == pytest.approx(0.8 / (1 - 2 * 0.2), rel=1e-8)


def test_a_mean_that_settles_is_given():
    pot = doubling(3).exact()["pot"]
    assert pot.mean() == pytest.approx(0.85 / (1 - 2 * 0.15), rel=1e-10)
    with pytest.raises(InputError, match="standard deviation"):
        pot.sd()
    jackpot = Roll(lambda die: 10**12 * (die > 30), die=d("d6!")).exact()
    assert jackpot.mean() == pytest.approx(10**12 / 6**5, rel=1e-10)


@pytest.mark.parametrize("when", [(1, 1), (2, 7), (20, 20)])
def test_a_rule_that_spends_something_on_one_rare_roll_is_refused(when):
    luck = [100]
    with pytest.raises(InputError, match="remembers"):
        Roll(lambda a, b: luck.pop() if (a, b) == when and luck else a, a=d(20), b=d(20)).exact()


@pytest.mark.parametrize("skills", [[0, 1], [1, 0]])
def test_the_rows_of_a_sweep_are_of_one_kind(skills):
    with pytest.raises(InputError, match=r"same kind.*d\(\[0\]\)"):
        sweep(lambda skill: d(6) > 3 if skill else 0, skill=skills)
    table = sweep(lambda skill: d(6) > 3 if skill else d([0]), skill=skills)
    assert table.chance.tolist() == [skill / 2 for skill in skills]


def test_a_sweep_says_when_it_leaves_a_result_out():
    def attack(edge):
        return Roll(lambda die: {"harm": die, "critical": die == 6} if edge else {"harm": die}, die=d(6))

    with pytest.warns(ProbkitWarning, match="no result critical"):
        assert sweep(attack, edge=[0, 1]).mean_harm.tolist() == pytest.approx([3.5, 3.5])


def test_a_warning_in_a_worker_reaches_the_caller():
    roll = Roll(lambda x, y: sum(die == 4 for die in x + y), **TWO_POOLS)
    with pytest.warns(ProbkitWarning, match="two meanings"):
        roll.simulate(1000, rng=1, workers=2)


def test_a_list_as_a_parameter_and_two_levels_of_columns_are_written(tmp_path):
    table = sweep(lambda faces: d(faces), faces=[[1, 2], [1, 5]])
    write_table(table, tmp_path / "faces.json")
    rows = json.loads((tmp_path / "faces.json").read_text())
    assert rows == [{"faces": "[1, 2]", "mean": 1.5}, {"faces": "[1, 5]", "mean": 3}]
    write_table(table.assign(set="mine").groupby("set").agg({"mean": ["min", "max"]}), tmp_path / "span.json")
    assert json.loads((tmp_path / "span.json").read_text()) == [{"set": "mine", "mean min": 1.5, "mean max": 3}]


@pytest.mark.parametrize("compare", [lambda p: p == 6, lambda p: p != 6, lambda p: 6 == p, lambda p: p == d(6)])  # noqa: SIM300
def test_a_pool_is_never_plainly_unequal_to_a_number(compare):
    with pytest.raises(InputError, match="say what is compared"):
        compare(pool(1, 6))
    assert pool(2, 6) == pool(2, 6) != pool(3, 6)
