"""The exact baselines. Each takes the icepool module, so that it can be handed one whose caches are empty."""

import bisect
import functools
import importlib
import itertools
import math
import sys

from benchmarks import scenes


def cold():
    """icepool, newly imported. It caches results in its dice, its evaluators and its modules."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "icepool"]:
        del sys.modules[name]
    return importlib.import_module("icepool")


def exploding(icepool, sides, among):
    """The least depth that leaves under 1e-15 when ``among`` such dice are rolled."""
    return icepool.d(sides).explode(depth=math.ceil(math.log(among * 1e15, sides)) - 1)


def contests(icepool):
    dice = {sides: exploding(icepool, sides, among=4) for sides in (4, 6, 8, 10, 12)}
    checks = [icepool.highest(dice[attribute], dice[emotion]) for attribute in dice for emotion in (4, 6, 8)]
    figures = []
    for first, second in itertools.product(checks, repeat=2):
        gap = first - second
        win, tie, ahead, behind = (gap.probability(*test) for test in ((">", 0), ("==", 0), (">", 4), ("<", -4)))
        figures += [win, tie, 1 - win - tie, 1 - ahead - behind, behind, ahead]
    return figures


def _chances(die, values):
    return (die.probability(value) for value in values)


def exploding_pool(icepool, values):
    return _chances(exploding(icepool, 10, among=20).pool(20).highest(10).sum(), values)


def kept_pool(icepool, values):
    return _chances(icepool.d(20).pool(50).highest(25).sum(), values)


def long_sum(icepool, values):
    return _chances(100 @ icepool.d(20), values)


def largest_set(icepool, values):
    return _chances(icepool.d12.pool(60).largest_count(), values)


def set_and_straight(icepool, values):
    class Both(icepool.MultisetEvaluator):  # faster than icepool's two built-in readings in a multiset_function
        def initial_state(self, *_):
            return 0, 0, 0

        def next_state(self, state, order, face, count):
            largest, longest, run = state
            run = run + 1 if count else 0
            return max(largest, count), max(longest, run), run

        def final_outcome(self, state, *_):
            return state[0] + state[1]

    return _chances(Both()(icepool.d12.pool(30)), values)


def cancel(icepool, values):
    return _chances((icepool.d6.pool(14) - icepool.d6.pool(14)).highest(1).sum(), values)


def scene(icepool, story, hero):
    """A Markov chain by ``Die.map``. Checks are reduced to bands first, and each is worked out once."""

    @functools.cache
    def die(sides):
        return exploding(icepool, sides, among=50) if sides > 1 else icepool.Die([1])

    @functools.cache
    def check(attribute, emotion):
        total = icepool.highest(die(attribute), die(emotion))
        return total.map(lambda total: bisect.bisect_right(scenes.BAND_STARTS, total)).simplify()

    def is_out(conditions):
        return conditions[0] > hero["body"] // 2 or sum(conditions[1:]) > hero["psyche"] // 2

    def turn(herz, successes, conditions, *, at, spending):
        if is_out(conditions):
            return herz, successes, conditions
        step = story["steps"][at]
        attribute, emotion = step["attribute"], step["emotion"]
        roll = check(
            1 if conditions[scenes.TRAITS.index(attribute)] else hero[attribute],
            1 if conditions[scenes.TRAITS.index(emotion)] else scenes.EMOTION_DICE[emotion],
        )

        def rolled(band, *, herz):
            if spending and band == 1 and herz:  # any reroll replaces a failure, and a disaster ends it
                return roll.map(rolled, herz=herz - 1)
            coming = [step.get("harm_to", attribute)] * (scenes.BANDS[band] in step.get("harm_on", scenes.BANDS[:2]))
            coming += scenes.OVERFLOWS.get((story["name"], at), [])
            return harmed(herz, successes + (band >= 2), conditions, coming)

        def harmed(herz, successes, conditions, coming):
            if not coming or is_out(conditions):
                return herz, successes, conditions
            if spending and herz >= max(scenes.AVOID_COSTS):
                return roll.map(lambda band: harmed(herz - scenes.AVOID_COSTS[band], successes, conditions, coming[1:]))
            more = tuple(count + (trait == coming[0]) for trait, count in zip(scenes.TRAITS, conditions, strict=True))
            return harmed(herz, successes, more, coming[1:])

        return roll.map(rolled, herz=herz)

    def play(spending):
        state = icepool.Die([(hero["herz"], 0, (0,) * len(scenes.TRAITS))])
        for at in range(len(story["steps"])):
            state = state.map(turn, star=True, at=at, spending=spending)
        return state

    def win(state):
        return state.map(lambda _, successes, held: successes >= story["need"] and not is_out(held), star=True).mean()

    end = play(spending=True)
    herz, successes, conditions = (end.marginals[part] for part in range(3))
    out, count = (conditions.map(measure, star=False).mean() for measure in (is_out, sum))
    return [win(end), out, successes.mean(), herz.mean(), count, win(play(spending=False))]
