"""The sampled baselines, in plain NumPy: ``integers``, then a masked loop for explosions."""

import collections

import numpy as np

from benchmarks import scenes


def exploding(rng, sides, size):
    total = rng.integers(1, sides + 1, size)
    again = total == sides
    while again.any():
        extra = rng.integers(1, sides + 1, again.sum())
        total[again] += extra
        again[again] = extra == sides
    return total


def band(total):
    return np.searchsorted(scenes.BAND_STARTS, total, "right")


def checks(trials):
    rng = np.random.default_rng(1)
    total = np.maximum(exploding(rng, 8, trials), exploding(rng, 6, trials))
    counts = np.bincount(total)
    return np.bincount(band(np.arange(len(counts))), counts) / trials


def hits(action, first, second):
    """A designer's own rule: one hit for each challenge die that an exploding action die, plus 2, beats."""
    score = np.minimum(action + 2, 10)
    return np.sum([score > first, score > second], axis=0)


def own_rule(trials):
    rng = np.random.default_rng(1)
    return np.bincount(hits(exploding(rng, 6, trials), *rng.integers(1, 11, (2, trials)))) / trials


def pushed(trials):
    rng = np.random.default_rng(1)
    first = rng.integers(1, 7, (trials, 6))
    dice = np.where((first == 1) | (first == 6), first, rng.integers(1, 7, (trials, 6)))
    return np.bincount((dice == 6).sum(axis=1), minlength=7) / trials


def scene(trials):
    rng = np.random.default_rng(1)
    return [*_play(rng, trials, spending=True), _play(rng, trials, spending=False)[0]]


def _play(rng, trials, spending):
    hero, story = scenes.HERO, scenes.SIX_STEPS
    herz, successes = np.full(trials, hero["herz"]), np.zeros(trials, int)
    conditions = collections.defaultdict(lambda: np.zeros(trials, int))

    def standing():
        mental = sum(count for trait, count in conditions.items() if trait != "body")
        return (conditions["body"] <= hero["body"] // 2) & (mental <= hero["psyche"] // 2)

    def check(dice, who):
        return band(np.maximum(*(np.where(hurt[who], 1, exploding(rng, sides, who.sum())) for sides, hurt in dice)))

    for at, step in enumerate(story["steps"]):
        attribute, emotion, playing = step["attribute"], step["emotion"], standing()
        dice = (hero[attribute], conditions[attribute] > 0), (scenes.EMOTION_DICE[emotion], conditions[emotion] > 0)
        result = np.full(trials, -1)
        result[playing] = check(dice, playing)
        while spending and (again := (result == 1) & (herz > 0)).any():
            herz -= again
            result[again] = check(dice, again)
        successes += result >= 2
        harmful = [scenes.BANDS.index(name) for name in step.get("harm_on", scenes.BANDS[:2])]
        coming = [(attribute, np.isin(result, harmful))]
        coming += [(trait, playing) for trait in scenes.OVERFLOWS.get((story["name"], at), [])]
        for position, (trait, who) in enumerate(coming):
            who = who & standing() if position else who
            if spending:
                avoiding = who & (herz >= max(scenes.AVOID_COSTS))
                herz[avoiding] -= np.array(scenes.AVOID_COSTS)[check(dice, avoiding)]
                who = who & ~avoiding
            conditions[trait] += who
    stands = standing()
    wins = stands & (successes >= story["need"])
    return [wins.mean(), 1 - stands.mean(), successes.mean(), herz.mean(), sum(conditions.values()).mean()]
