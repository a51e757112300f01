"""What is compared with what, and the target for each. Each section is one table of docs/speed.md."""

import csv
import functools
from pathlib import Path

from benchmarks import (
    anydice_programs,
    armouries,
    encounters,
    fights,
    logs,
    with_app,
    with_icepool,
    with_numpy,
    with_probkit,
)
from benchmarks.scenes import HERO, SIX_HARSH_STEPS, SIX_STEPS, TWELVE_HARSH_STEPS, TWENTY_STEPS, VETERAN
from benchmarks.sides import IMPORT_PANDAS, Case, call, call_on, icepool, python

_REFERENCE = Path(__file__).parents[1] / "tests" / "data" / "reference"
_FORMULAS = _REFERENCE / "formulas.csv"
_SKIRMISH = Path(__file__).parents[1] / "tests" / "data" / "skirmish.toml"
_MILL = "The drowned mill"
_FORD = "The ford"
_HIT_POINTS = (24, 30)  # of the hero and the ogre
_FIGHT = "A fight of {} against {} hit points".format(*_HIT_POINTS)


def _noise(trials, sd=0.5):
    """Five standard errors of the difference between two simulations."""
    return 5 * sd * (2 / trials) ** 0.5


def _dice(text, model, values, faster):
    ours = call(with_probkit.chances, text, values)
    return Case(f"`{text}`, exact", ours, "icepool", icepool(model, values), faster=faster)


def _everyday_formulas():
    rows = list(csv.DictReader(_FORMULAS.read_text(encoding="utf-8").splitlines()))
    return {
        f"formula-{row['case']}": Case(
            f"The slowest of {len(rows)} everyday formulas",
            call(with_probkit.mean_and_at_least, row["formula"], int(row["value"])),
            known_figures=[float(row["mean"]), float(row["at_least"])],
            tolerance=1e-10,
            seconds=0.05,
            megabytes=150,
        )
        for row in rows
    }


def _scene(story, character, *, scenes=1, characters=1, **options):
    study = functools.partial(with_probkit.study, story, character, scenes=scenes, characters=characters)
    return call_on(study, with_probkit.scene, **options)


def _adventure(name, *, repeats=1, **options):
    return call_on(functools.partial(with_probkit.evenings, repeats), with_probkit.adventure, name, **options)


def _exact_scene(work, story, character, **targets):
    chain = icepool(with_icepool.scene, story, character)
    return Case(work, _scene(story, character), "icepool's Markov chain", chain, **targets)


def _formula_duel(hero, ogre, **targets):
    return Case(
        f"Embers' duel in formulas at {hero} against {ogre} hit points, both rows, with best play",
        call(with_probkit.embers_duel, hero, ogre, "habit_goal", best=True),
        "by habit",
        call(with_probkit.embers_duel, hero, ogre, "goal"),
        **targets,
    )


def _python_duel(hero, ogre, **targets):
    return Case(
        f"A duel of {hero} against {ogre} hit points in Python, with best play",
        call(fights.duel, hero, ogre, best=True),
        "by habit",
        call(fights.duel, hero, ogre, best=False),
        **targets,
    )


def _volley(game, work=armouries.volley):
    return call_on(functools.partial(armouries.study, game), work)


def _exact_volley(work, game, **targets):
    return Case(work, _volley(game), "icepool's Markov chain", icepool(armouries.icepool_volley, game), **targets)


def _exact_encounter(name):
    rows = csv.DictReader((_REFERENCE / f"skirmish-{name}.csv").read_text(encoding="utf-8").splitlines())
    ours = call_on(encounters.study, encounters.wins, name)
    known = [float(row["win"]) for row in rows]
    return Case(f"The skirmish's `{name}`, exact", ours, known_figures=known, tolerance=1e-10, seconds=1)


def _ambush(trials):
    return call_on(encounters.study, encounters.wins, "ambush", goblins=5, simulate=trials, rng=1)


def _hunt(monsters, **options):
    study = functools.partial(encounters.bestiary, monsters)
    return call_on(study, encounters.wins, "hunt", simulate=10_000, rng=1, **options)


def _battle(members):
    return call_on(functools.partial(encounters.battle, members), encounters.wins, "battle", simulate=20_000, rng=1)


def _sampled(work, ours, in_numpy, trials, faster):
    baseline = call(in_numpy, trials)
    return Case(work, call(ours, trials), "plain NumPy", baseline, faster=faster, tolerance=_noise(trials))


def _command(words, *more, share):
    ours = python("-m", "probkit", *words.split(), *more)
    return Case(f"`probkit {words}`", ours, "`import pandas`", IMPORT_PANDAS, share=share)


def _playtest(what, rows, *options):
    ours = logs.command_on(rows, 100_000, "--by", "player", *options)
    work = f"`probkit playtest --by player` on a log of 100,000 rolls of {what}"
    return Case(work, ours, "`import pandas`", IMPORT_PANDAS, seconds=5)


def _tenfold(what, side, count, **options):
    larger = f"{10 * count:,} {what}"
    smaller = f"{count:,} {what}"
    return Case(larger, side(10 * count), smaller, side(count), share=13, growth=1.25, batch=10, **options)


_EXACT_DICE = {
    "contests": Case(
        "The 225 default contests, exact",
        call(with_probkit.contests),
        "icepool",
        icepool(with_icepool.contests),
        faster=100,
    ),
    "20d10": _dice("20d10!!kh10", with_icepool.exploding_pool, range(10, 400), faster=50),
    "50d20": _dice("50d20kh25", with_icepool.kept_pool, range(25, 501), faster=50),
    "100d20": _dice("100d20", with_icepool.long_sum, range(100, 2001), faster=50),
    "largest-set": _dice("largest_set(60d12)", with_icepool.largest_set, range(5, 61), faster=10),
    "set-and-straight": _dice(
        "p = 30d12; largest_set(p) + straight(p)", with_icepool.set_and_straight, range(4, 32), faster=10
    ),
    "cancel": _dice("highest(cancel(14d6, 14d6))", with_icepool.cancel, range(7), faster=10),
    **_everyday_formulas(),
    "attack-rows": Case(
        "4,000 rows of `d20 + a >= b`",
        call(armouries.attacks, 40),
        "icepool",
        icepool(armouries.icepool_attacks, 40),
        seconds=0.5,
    ),
    "armoury": _exact_volley(
        "The volley of 200 weapons against 20 troops", armouries.many_weapons(200), seconds=5, slow_baseline=True
    ),
    "volley": _exact_volley("The armoury's 18 volleys, with 40 shots each", armouries.many_shots(40), faster=10),
    "volleys": _exact_volley(
        "10 weapons against 20 troops, with 40 shots each", armouries.many_weapons(10, shots=40), faster=10
    ),
}

_EXACT_PROCESSES = {
    "scene": _exact_scene("A mild six-step scene, exact", SIX_STEPS, HERO, faster=8),
    "harsh-scene": _exact_scene("A harsh six-step scene, exact", SIX_HARSH_STEPS, VETERAN, faster=8),
    "long-scene": _exact_scene(
        "A harsh 12-step scene, exact", TWELVE_HARSH_STEPS, VETERAN, faster=100, slow_baseline=True
    ),
    "best-play": Case(
        "A 20-step scene, exact with best play",
        _scene(TWENTY_STEPS, VETERAN, figures=["policy_win", "unspent_win"], best=True),
        "without best play",
        _scene(TWENTY_STEPS, VETERAN, figures=["win", "unspent_win"]),
        seconds=2,
        megabytes=200,
    ),
    "ford": Case(
        f'"{_FORD}", exact',
        _adventure(_FORD),
        "a million evenings",
        _adventure(_FORD, simulate=10**6, rng=1),
        seconds=0.5,
        tolerance=_noise(10**6),
    ),
    "numpy-fight": Case(
        f"{_FIGHT}, as a NumPy rule over four dice",
        call(fights.numpy_rule, *_HIT_POINTS),
        "icepool, with misses rerolled",
        icepool(fights.icepool_bounded, *_HIT_POINTS),
        seconds=3,
    ),
    "formula-fight": Case(
        f"{_FIGHT}, in formulas",
        call(fights.in_formulas, *_HIT_POINTS),
        "icepool's Markov chain",
        icepool(fights.icepool_chain, *_HIT_POINTS),
        faster=100,
        slow_baseline=True,
    ),
    "formula-fight-tuned": Case(
        f"{_FIGHT}, in formulas",
        call(fights.in_formulas, *_HIT_POINTS),
        "icepool, with misses rerolled",
        icepool(fights.icepool_bounded, *_HIT_POINTS),
        seconds=0.4,
    ),
    "duel": _formula_duel(14, 18, seconds=0.5),
    "long-duel": _formula_duel(100, 100, seconds=10, megabytes=500),
    "python-duel": _python_duel(14, 18, seconds=0.5),
    "long-python-duel": _python_duel(100, 100, seconds=10, megabytes=500),
}

_ANYDICE = {
    f"anydice-{name}": Case(
        work,
        call(anydice_programs.with_probkit, program),
        "dyceum",
        call(anydice_programs.with_dyceum, program),
        faster=10,
        tolerance=1e-9,
    )
    for name, (work, program) in anydice_programs.PROGRAMS.items()
}

_SIMULATION = {
    "checks": _sampled("10 million d8/d6 checks", with_probkit.checks, with_numpy.checks, 10**7, faster=4),
    "own-rule": _sampled(
        "10 million rolls of a designer's own rule", with_probkit.own_rule, with_numpy.own_rule, 10**7, faster=4
    ),
    "push": _sampled("2 million pushed pools of 6d6", with_probkit.pushed, with_numpy.pushed, 2 * 10**6, faster=2),
    "sampled-scene": Case(
        "A million six-step scenes",
        _scene(SIX_STEPS, HERO, simulate=10**6, rng=1),
        "plain NumPy",
        call(with_numpy.scene, 10**6),
        faster=4,
        tolerance=_noise(10**6, sd=1.5),
    ),
    "mill": Case(
        f'A million evenings of "{_MILL}"',
        _adventure(_MILL, simulate=10**6, rng=1),
        "its own 200,000",
        _adventure(_MILL),
        seconds=5,
        megabytes=300,
        tolerance=_noise(200_000),
    ),
    "workers": Case(
        "200 million checks, two workers",
        call(with_probkit.checks, 2 * 10**8, workers=2),
        "two separate runs of half that, at once",
        call(with_probkit.two_runs_at_once, 10**8),
        faster=0.8,
        tolerance=_noise(2 * 10**8),
    ),
    "billion": Case(
        "A billion checks",
        call(with_probkit.checks, 10**9),
        "exact",
        call(with_probkit.checks),
        megabytes=300,
        tolerance=_noise(10**9),
    ),
}

_ENCOUNTERS = {
    "skirmish-duel": _exact_encounter("duel"),
    "skirmish-ford": _exact_encounter("ford"),
    "ambush": Case(
        "500,000 ambushes with five goblins",
        _ambush(500_000),
        "a tight loop of plain Python",
        call(encounters.ambush_loop, 500_000),
        faster=10,
        megabytes=300,
        tolerance=_noise(500_000),
        slow_baseline=True,
    ),
    "ambushes": Case(
        "3 million ambushes", _ambush(3 * 10**6), "300,000", _ambush(300_000), megabytes=300, tolerance=_noise(300_000)
    ),
    "bestiary": Case("300 monsters against the party, 10,000 trials each", _hunt(300), seconds=60),
    "bestiary-workers": Case("60 monsters, two workers", _hunt(60, workers=2), "one worker", _hunt(60), faster=1.3),
    "battle": Case(
        "20,000 battles of 100 members",
        _battle(100),
        "of 10 members",
        _battle(10),
        share=100,
        megabytes=300,
        tolerance=0.01,
    ),
}

_COMMANDS = {
    "help": _command("--help", share=0.6),
    "odds": _command("herz odds", share=2),
    "findings": _command("findings", share=10),
    "report": _command("report", "--out", "report", share=20),
    "tune": Case(
        "1,000 `tune` combinations",
        call(with_probkit.tune, 10),
        "one contest",
        call(with_probkit.tuned_contest),
        seconds=5,
    ),
    "levers": Case(
        "`probkit levers` on the skirmish example",
        python("-m", "probkit", "levers", str(_SKIRMISH)),
        "`import pandas`",
        IMPORT_PANDAS,
        seconds=60,
    ),
    "playtest-dice": _playtest("dice", logs.of_dice),
    "playtest-outcomes": _playtest("Herz's checks", logs.of_checks, "--table", "herz odds"),
    "app-start": Case(
        "`probkit app`, until the first chart and table show",
        with_app.first_figures,
        "importing NiceGUI and pandas",
        python("-c", "import nicegui.ui, pandas"),
        seconds=5,
        shows_memory=False,
    ),
    "app-redraw": Case(
        "The app redraws Herz's checks after a changed setting",
        with_app.redraw,
        "the table alone",
        call(with_probkit.changed_checks),
        seconds=0.2,
        shows_memory=False,
    ),
    "app-ambush": Case(
        "The app shows a first figure for the ambush after a changed cell",
        with_app.changed_cell,
        seconds=1,
        shows_memory=False,
    ),
    "app-typing": Case(
        "Typing ten cells into the app's grid of 400 rows by 30 fields",
        with_app.typing_in_a_large_grid,
        "a grid of 20 by 5",
        with_app.typing_in_a_small_grid,
        share=2,
        shows_memory=False,
    ),
}

_TENFOLD = {
    "trials": _tenfold("trials", lambda count: call(with_probkit.checks, count), 10**7, tolerance=_noise(10**7)),
    "rows": _tenfold("rows", lambda count: call(with_probkit.assist_rows, count // 10), 400),
    "weapons": _tenfold("weapons", lambda count: _volley(armouries.many_weapons(count), armouries.any_slain), 20),
    "shots": _tenfold(
        "shots", lambda count: _volley(armouries.many_shots(count), armouries.any_slain), 400, tolerance=1e-7
    ),
    "characters": _tenfold("characters", lambda count: _scene(SIX_STEPS, HERO, characters=count), 10),
    "scenes": _tenfold("scenes", lambda count: _scene(SIX_STEPS, HERO, scenes=count), 10),
    "evenings": _tenfold(
        "evenings", lambda count: _adventure(_MILL, simulate=count, rng=1), 100_000, tolerance=_noise(100_000)
    ),
    "evening-scenes": _tenfold(
        "scenes in an evening", lambda count: _adventure(_MILL, repeats=count // 3, simulate=65_000, rng=1), 6
    ),
}

SECTIONS = {
    "Exact dice and formulas": _EXACT_DICE,
    "Exact scenes and processes": _EXACT_PROCESSES,
    "AnyDice programs": _ANYDICE,
    "Simulation": _SIMULATION,
    "Encounters": _ENCOUNTERS,
    "Commands and the app": _COMMANDS,
    "Ten times the work": _TENFOLD,
}
CASES = {name: case for cases in SECTIONS.values() for name, case in cases.items()}
