"""Herz's scenes and adventures: what is compared with what, and the target for each."""

from benchmarks import with_icepool
from benchmarks.cases import Case, icepool, module, noise, numpy, probkit, tenfold
from benchmarks.scenes import HERO, SIX_HARSH_STEPS, SIX_STEPS, TWELVE_HARSH_STEPS, TWENTY_STEPS, VETERAN

MILL, FORD = "The drowned mill", "The ford"


def scene(story, character, *, scenes=1, characters=1, **options):
    def prepare():
        study = module("with_probkit").study(story, character, scenes=scenes, characters=characters)
        return probkit("scene", study, **options)()

    return prepare


def adventure(name, *, repeats=1, **options):
    return lambda: probkit("adventure", module("with_probkit").evenings(repeats), name, **options)()


def _chain(work, story, character, faster):
    chain = icepool(with_icepool.scene, story, character)
    return Case(work, scene(story, character), "icepool's Markov chain", chain, faster=faster)


CASES = {
    "scene": _chain("A mild six-step scene, exact", SIX_STEPS, HERO, faster=8),
    "harsh-scene": _chain("A harsh six-step scene, exact", SIX_HARSH_STEPS, VETERAN, faster=8),
    "long-scene": _chain("A harsh 12-step scene, exact", TWELVE_HARSH_STEPS, VETERAN, faster=100),
    "sampled-scene": Case(
        "A million six-step scenes",
        scene(SIX_STEPS, HERO, simulate=10**6, rng=1),
        "plain NumPy",
        numpy("scene", 10**6),
        faster=4,
        tolerance=noise(10**6, sd=1.5),
    ),
    "best-play": Case(
        "A 20-step scene, exact with best play",
        scene(TWENTY_STEPS, VETERAN, figures=["policy_win", "unspent_win"], best=True),
        "without best play",
        scene(TWENTY_STEPS, VETERAN, figures=["win", "unspent_win"]),
        seconds=2,
        megabytes=200,
    ),
    "characters": tenfold("characters", lambda count: scene(SIX_STEPS, HERO, characters=count), 10),
    "scenes": tenfold("scenes", lambda count: scene(SIX_STEPS, HERO, scenes=count), 10),
    "ford": Case(
        f'"{FORD}", exact',
        adventure(FORD),
        "a million evenings",
        adventure(FORD, simulate=10**6, rng=1),
        seconds=0.5,
        tolerance=noise(10**6),
    ),
    "mill": Case(
        f'A million evenings of "{MILL}"',
        adventure(MILL, simulate=10**6, rng=1),
        "its own 200,000",
        adventure(MILL),
        seconds=5,
        megabytes=300,
        tolerance=noise(200_000),
    ),
    "evenings": tenfold(
        "evenings", lambda count: adventure(MILL, simulate=count, rng=1), 100_000, tolerance=noise(100_000)
    ),
    "evening-scenes": tenfold(
        "scenes in an evening", lambda count: adventure(MILL, repeats=count // 3, simulate=65_000, rng=1), 6
    ),
}
