"""The options, keys and columns of each of Herz's tables."""

import itertools
from collections.abc import Sequence

from probkit.games.herz import SUMMARIES
from probkit.games.herz.rules.records import Adventure, AdventureScene, Character, Scene
from probkit.games.herz.rules.settings import (
    ATTRIBUTE_DICE,
    BANDS,
    Pair,
    Rules,
    read_herz,
    read_pair,
    read_total,
    read_trait_die,
)
from probkit.games.herz.tables.adventure_table import adventures, rows_in
from probkit.games.herz.tables.scene_table import CAUSES, MEANS, scenes
from probkit.games.herz.tables.single_rolls import CONTEST, SPENDS, assist, avoid, contest, odds, reroll, strength
from probkit.study.named import by_name
from probkit.study.tables import Kind, Layout, Options, Probe, Sections, Table, many, switch

_BAND_COLUMNS: dict[str, Kind] = dict.fromkeys(BANDS, "chance")
_EVENING = ("win", "win_all", "mean_herz_left", "out")
_BAD_BANDS = ("disaster", "failure")
_REACHED = ("partial_or_better", "success_or_better", "outstanding")


# The settings that every table of checks reads.
_CHECK = ("explode", "bands", "emotion_dice", "die_roll", "hurt_roll", "check_result")
_REROLLING = ("first_double_one", "reroll_cost")
_REROLL = (*_CHECK, *_REROLLING)
_NOT_IN_PLAY = ("refused_help", "refused_result", "lone_one", "contest_tie")  # help is accepted, and a tie stands
_PLAY = tuple(name for name in Rules.__dataclass_fields__ if name not in _NOT_IN_PLAY)


def usual_pairs(study: Sections) -> list[Pair]:
    return [Pair(*dice) for dice in itertools.product(ATTRIBUTE_DICE, sorted(set(study.herz.rules.emotion_dice)))]


def _ignored_by_usual_dice(_: Sections, options: Options) -> tuple[str, ...]:
    """None of them has a condition."""
    return () if options else ("hurt_roll",)


def _ignored_by_scenes(study: Sections, options: Options) -> set[str]:
    """Best play may reroll where the habit never does."""
    scenes = [one for one in study.herz.scenes if one.name == options.get("scene")]
    return _unused_in(scenes) - (set(_REROLLING) if options.get("best") else set()) if scenes else set()


def _ignored_by_adventures(study: Sections, options: Options) -> set[str]:
    named = [one for one in study.herz.adventures if one.name == options.get("adventure")]
    given = [one for one in [options.get("adventure")] if isinstance(one, Adventure)]
    scenes = [scene for one in (*named, *given) for scene in one.scenes_with_habits]
    return _unused_in(scenes) if scenes else set()


def _unused_in(scenes: Sequence[Scene | AdventureScene]) -> set[str]:
    """The settings of what never comes up in these scenes."""
    steps = [step for scene in scenes for step in scene.steps]
    used = {
        ("close_gap",): any(step.against for step in steps),
        ("strength", "strength_cost"): any(step.strength for step in steps),
        ("helped_double_one", "accepted_result", "helper_stress"): any(step.helper for step in steps),
        ("base_spell_stress",): any(step.spell for step in steps),
        _REROLLING: any(scene.reroll_below for scene in scenes),
    }
    return {name for names, is_used in used.items() if not is_used for name in names}


def band_marks(study: Sections) -> dict[str, str]:
    partial, success, outstanding = study.herz.rules.bands
    spans = {"failure": (2, partial - 1), "partial": (partial, success - 1), "success": (success, outstanding - 1)}
    marks = {name: f"{low}–{high}" if low < high else str(low) for name, (low, high) in spans.items() if low <= high}
    return marks | {name: f"{cut}+" for name, cut in zip(_REACHED, study.herz.rules.bands, strict=True)}


DICE = many(
    "dice", read_pair, usual_pairs, "attribute/emotion, such as d8/d6; d8*/d6 has a condition (default: all usual)"
)
AGAINST = many("against", read_pair, usual_pairs, "the opponent's dice (default: all usual)")
HELPER = many("helper", read_trait_die, lambda _: ATTRIBUTE_DICE, "the helper's die (default: d4..d12)")
HERZ = many("herz", read_herz, lambda _: range(4), "Herz in hand (default: 0..3)")
HERZ_TO_AVOID = many(
    "herz",
    read_herz,
    lambda study: range(max(3, *study.herz.rules.avoid_costs) + 1),
    "Herz in hand (default: 0..3, or up to the highest cost)",
)
GOAL = many("goal", read_total, lambda study: study.herz.rules.bands, "the result wanted (default: where bands begin)")


def _along_dice(*columns: str) -> tuple[Probe, ...]:
    return tuple(Probe("steps", "dice", columns, part=part) for part in (0, 1))


def _with_hurt_attribute(pair: str) -> str:
    return pair.replace("/", "*/")


ODDS = Table(
    "herz odds",
    SUMMARIES["odds"],
    odds,
    (DICE,),
    ("dice",),
    _BAND_COLUMNS | dict.fromkeys(("failure_or_worse", *_REACHED[:2]), "chance"),
    outcomes=BANDS,
    chart="bands",
    layouts=(Layout(BANDS, "stacks"),),
    lower_is_better=(*_BAD_BANDS, "failure_or_worse"),
    reads=_CHECK,
    dice=("dice",),
    unlisted=("failure_or_worse",),
    marks=band_marks,
    probes=(
        *_along_dice(*_REACHED),
        Probe("setback", "dice", ("failure_or_worse",), then=_with_hurt_attribute),
        Probe("penalty", "dice", _REACHED, then=_with_hurt_attribute, cause="condition"),
        Probe("penalty", "dice", _REACHED, then=lambda pair: f"{pair}*", cause="condition"),
    ),
)

HELP = Table(
    "herz assist",
    SUMMARIES["assist"],
    assist,
    (DICE, HELPER),
    ("dice", "helper", "help"),
    {**_BAND_COLUMNS, **dict.fromkeys((*_REACHED[:2], "alone"), "chance"), "change": "change"},
    outcomes=BANDS,
    chart="help",
    layouts=(Layout(("alone", "partial_or_better"), "dots", "help", ("helper",)), Layout(("partial_or_better",))),
    same_for_each={"alone": "help"},
    lower_is_better=_BAD_BANDS,
    reads=(*_CHECK, "refused_help", "lone_one", "helped_double_one", "accepted_result", "refused_result"),
    ignores=_ignored_by_usual_dice,
    dice=("dice", "helper"),
    asides=("alone",),
    marks=band_marks,
    probes=(
        Probe("choice", "help", _REACHED, values=("accepted", "refused")),
        Probe("penalty", "help", _REACHED, values=("accepted", "refused"), cause="refused"),
    ),
)

REROLLS = Table(
    "herz reroll",
    SUMMARIES["reroll"],
    reroll,
    (DICE, HERZ, GOAL),
    ("dice", "herz", "goal"),
    _BAND_COLUMNS | {"reach_goal": "chance", "mean_herz_spent": "mean", "gain": "change", "added_disaster": "change"},
    outcomes=BANDS,
    chart="rerolls",
    layouts=(Layout(("reach_goal", "disaster"), across="herz"),),
    lower_is_better=(*_BAD_BANDS, "mean_herz_spent", "added_disaster"),
    reads=_REROLL,
    ignores=_ignored_by_usual_dice,
    dice=("dice",),
    marks=band_marks,
    probes=(Probe("spend", "herz", ("disaster",), sign=-1, buys="reach_goal"),),
)

CONTESTS = Table(
    "herz contest",
    SUMMARIES["contest"],
    contest,
    (DICE, AGAINST),
    ("dice", "against"),
    dict.fromkeys(CONTEST, "chance"),
    outcomes=("lose", "tie", "win"),
    chart="contests",
    layouts=(Layout(("win", "both_suffer"), across="against"),),
    lower_is_better=("lose", "both_suffer", "only_first_suffers"),
    reads=(*_CHECK, "contest_tie", "close_gap"),
    ignores=_ignored_by_usual_dice,
    dice=("dice", "against"),
    probes=_along_dice("win"),
)

AVOIDING = Table(
    "herz avoid",
    SUMMARIES["avoid"],
    avoid,
    (DICE, HERZ_TO_AVOID),
    ("dice", "herz"),
    {"mean_cost": "mean", "out": "chance"},
    chart="avoiding",
    layouts=(Layout(("out",), "heat", "herz"),),
    lower_is_better=("mean_cost", "out"),
    reads=(*_CHECK, "avoid_costs"),
    ignores=_ignored_by_usual_dice,
    dice=("dice",),
)

SPENDING = Table(
    "herz strength",
    SUMMARIES["strength"],
    strength,
    (DICE, GOAL),
    ("dice", "goal", "spend"),
    {"reach_goal": "chance", "disaster": "chance"},
    chart="spending",
    layouts=(Layout(("reach_goal",), "dots", "spend", ("goal",)),),
    lower_is_better=("disaster",),
    reads=(*_REROLL, "strength", "strength_cost"),
    ignores=_ignored_by_usual_dice,
    dice=("dice",),
    probes=(
        Probe("choice", "spend", ("reach_goal",), values=SPENDS[1:], idle=SPENDS[0], exceptions=0.1),
        Probe("spend", "spend", ("reach_goal",)),
    ),
)

SCENES = Table(
    "herz scene",
    SUMMARIES["scene"],
    scenes,
    (
        by_name("scene", Scene, lambda study: study.herz.scenes),
        by_name("character", Character, lambda study: study.herz.characters),
        switch("best", "best play, beside the scene's own policy"),
        switch("by_step", "the figures after each step"),
    ),
    ("scene", "character", "step"),
    {
        **dict.fromkeys(("win", "out", *CAUSES, "can_win", "policy_win", "unspent_win"), "chance"),
        **dict.fromkeys(MEANS, "mean"),
        "gain": "change",
        "advice": "text",
        "assumes": "text",
    },
    chart="scenes",
    layouts=(
        Layout((*CAUSES, "too_few", "can_win"), "stacks", "step", ("scene", "character"), "too_few", topic="steps"),
        Layout(("can_win",), "heat", "step", topic="steps"),
        Layout(("unspent_win", "policy_win", "win"), "dots", renamed=(("win", "best_win"),), topic="best"),
        Layout(("policy_win", "win"), across="scene", renamed=(("win", "best_win"),), topic="best"),
        Layout(("out", "too_few", "win"), "stacks", rest="too_few"),
        Layout(("win", "out"), across="scene"),
    ),
    lower_is_better=("out", *CAUSES, "mean_conditions"),
    reads=tuple(name for name in _PLAY if name != "helper_stress"),
    ignores=_ignored_by_scenes,
    remarks={"advice": ("scene", "character"), "assumes": ("scene",)},
    size=lambda study: len(study.herz.characters) * sum(len(scene.steps) for scene in study.herz.scenes),
    needs=dict.fromkeys(("step", *CAUSES, "can_win"), "by_step") | dict.fromkeys(("policy_win", "gain"), "best"),
    asides=("unspent_win",),
    cases=lambda study: [{"scene": scene.name} for scene in study.herz.scenes if study.herz.characters],
)

ADVENTURES = Table(
    "herz adventure",
    SUMMARIES["adventure"],
    adventures,
    (by_name("adventure", Adventure, lambda study: study.herz.adventures),),
    ("adventure", "scene", "character"),
    {**dict.fromkeys(("win", "win_all", "out"), "chance"), **dict.fromkeys(MEANS, "mean"), "assumes": "text"},
    chart="adventures",
    layouts=(Layout(_EVENING, "bars", "character"), Layout(_EVENING, across="character")),
    same_for_each={"win": "character", "win_all": "character"},
    lower_is_better=("out", "mean_conditions"),
    simulated=True,
    reads=_PLAY,
    ignores=_ignored_by_adventures,
    remarks={"assumes": ("adventure", "scene")},
    size=lambda study: rows_in(study.herz),
    cases=lambda study: [{"adventure": adventure.name} for adventure in study.herz.adventures],
)

TABLES = (ODDS, HELP, REROLLS, CONTESTS, AVOIDING, SPENDING, SCENES, ADVENTURES)
