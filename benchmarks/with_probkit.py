"""The work that is timed, through probkit's public names. Each function returns the figures to compare.

Names are looked up in ``probkit`` when they are used, so each process imports only what it times, and an older checkout
fails only in the cases that it cannot run.
"""

import functools
import tomllib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import probkit
from benchmarks import scenes, with_numpy

_DATA = Path(__file__).parents[1] / "tests" / "data"
_PUSH = "first = 6d6; kept = only(first == 1 or first == 6); count(pool(kept, (6 - count(kept))d6) == 6)"
_CONTEST_FIGURES = ["win", "tie", "lose", "both_suffer", "only_first_suffers", "only_second_suffers"]
_TARGET = {
    "name": "An even contest hurts both sides about half the time",
    "table": "herz contest",
    "where": {"dice": "d8/d6", "against": "d8/d6"},
    "column": "both_suffer",
    "between": ["40%", "55%"],
}


def study(scene, character, *, scenes=1, characters=1):
    """A study with so many copies of each."""

    def copies(record, count):
        return [record | {"name": f"{record['name']} {number}"} for number in range(count)]

    return probkit.Study(herz={"scenes": copies(scene, scenes), "characters": copies(character, characters)})


def contests():
    return probkit.herz.contest()[_CONTEST_FIGURES].to_numpy().ravel()


def chances(text, values):
    found = probkit.d(text).exact()
    return (found.chance(value) for value in values)


def mean_and_at_least(text, value):
    found = probkit.d(text).exact()
    return found.mean(), found.at_least(value)


def pushed(trials):
    found = probkit.d(_PUSH).simulate(trials, rng=1)
    return (found.chance(sixes).value for sixes in range(7))


def embers_duel(hero, ogre, column, **options):
    """Reading the game is timed too."""
    text = (_DATA / "own-game.toml").read_text(encoding="utf-8")
    text = text.replace("hero = 14", f"hero = {hero}").replace("4, 14)", f"4, {hero})")
    text = text.replace("ogre_health = 18", f"ogre_health = {ogre}")
    embers = probkit.Study(games=tomllib.loads(text)["games"])
    return [probkit.table("embers duel", embers, **options).loc[0, column]]


def scene(study, figures=scenes.SCENE_FIGURES, **options):
    table = probkit.herz.scene(study, **options)
    return (table[figure].mean() for figure in figures)


def evenings(repeats=1):
    """The example study. Each adventure's scenes are played so many times, with a long rest in between."""
    study = probkit.load_study(_DATA / "adventures" / "adventure.toml")

    def repeated(adventure):
        once = [*adventure.scenes[:-1], adventure.scenes[-1].replace(rest="long", regain=3)]
        again = [scene.replace(name=f"{scene.name} {number}") for number in range(1, repeats) for scene in once]
        return adventure.replace(scenes=[*once, *again])

    return study.replace(herz=study.herz.replace(adventures=list(map(repeated, study.herz.adventures))))


def adventure(study, name, **options):
    """The figures are the party's chances in the first two scenes."""
    return probkit.herz.adventure(study, adventure=name, **options).drop_duplicates("scene")["win"][:2]


def checks(trials=None, workers=None):
    table = probkit.herz.odds("d8/d6", simulate=trials, rng=1, workers=workers)
    return (table[band][0] for band in scenes.BANDS)


@functools.cache
def _two_processes():
    return ProcessPoolExecutor(2)


def _one_run(trials, seed):
    return probkit.herz.odds("d8/d6", simulate=trials, rng=seed)[list(scenes.BANDS)].to_numpy()[0]


def two_runs_at_once(trials):
    """All that this machine's two cores can give: two simulations that share nothing."""
    return sum(_two_processes().map(_one_run, [trials, trials], [2, 3])) / 2


def own_rule(trials):
    dice = {"action": probkit.d("d6!"), "first": probkit.d(10), "second": probkit.d(10)}
    found = probkit.Roll(with_numpy.hits, **dice).simulate(trials, rng=1)
    return (found.chance(hits).value for hits in range(3))


def assist_rows(pairs):
    """Ten rows for each pair of dice. The figures are those of the first pair."""
    table = probkit.herz.assist([f"d{4 + at % 20}/d{4 + at // 20}" for at in range(pairs)])
    return table["partial_or_better"][:10]


def tune(gaps):
    """A hundred choices of emotion dice for each gap. The figure is the target's, under the smallest change."""
    vary = {"close_gap": range(gaps), "emotion_dice": [[8, near, far] for near in range(2, 12) for far in range(2, 12)]}
    return [probkit.tune(probkit.Study(targets=[_TARGET]), vary=vary)[_TARGET["name"]][0]]


def tuned_contest():
    return probkit.herz.contest("d8/d6", "d8/d6", rules={"close_gap": 2})["both_suffer"]


def changed_checks():
    """The table that the app redraws. The app's side gives no figures to compare."""
    probkit.herz.odds(rules="bands.2=9")
    return []
