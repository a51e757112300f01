"""Herz's balance problems as the study's characters meet them, and the changes worth trying against each."""

import functools
from collections.abc import Callable, Iterable, Iterator

from probkit.balance.detectors import SLIGHT, Case
from probkit.balance.searches import Cure, Search, nearby_cures, probed
from probkit.balance.sentences import Telling, told
from probkit.balance.survey import Change, Survey
from probkit.games.herz import party_balancing
from probkit.games.herz.rules.records import Game
from probkit.games.herz.rules.settings import Pair
from probkit.tables.frames import about_table
from probkit.tables.phrases import case_text

_ODDS = "herz odds"
_HELP = "herz assist"
_REROLL = "herz reroll"
_CONTEST = "herz contest"
_STRENGTH = "herz strength"
_LARGER_DIE = "a larger die does worse"  # a root that shows in checks, contests and a strength that steps up

# The changes to try, by table and by kind or helpful penalty: a setting, its value, and the phrase that says it.
_EVEN_DICE = (("die_roll", "d(sides)!p", "penetrate"),)
_HURT_DICE = (("hurt_roll", "d(max(sides-2,2))", "smaller_die"), ("hurt_roll", "d(sides//2)", "half_die"))
_STRONGER = (("strength", "plus-two", "plus_two"), ("strength", "extra-die", "extra_die"))
_CURES = {
    (_ODDS, "inversion"): _EVEN_DICE,
    (_ODDS, "plateau"): (("explode", "unlimited", "explode"),),
    (_ODDS, "spiral"): _HURT_DICE,
    (_ODDS, "condition"): _HURT_DICE,
    (_HELP, "refused"): (("refused_result", "default", "worst_counts"),),
    (_HELP, "accepted"): (("accepted_result", "max(own,helper)", "best_counts"),),
    (_CONTEST, "inversion"): _EVEN_DICE,
    (_HELP, "dominated"): (("refused_help", "worse-of-two", "worse_of_two"),),
    (_REROLL, "trap"): (("first_double_one", "rerollable", "rerollable"),),
    (_STRENGTH, "dominated"): _STRONGER,
    (_STRENGTH, "trap"): (*_STRONGER, *_EVEN_DICE),
}
_NEARBY = {(_ODDS, "cliff"): ("emotion_dice",), (_ODDS, "plateau"): ("bands",), (_CONTEST, "cliff"): ("emotion_dice",)}


def _cures(table: str, survey: Survey, case: Case) -> Iterator[Cure]:
    problem = str(case.cause) if case.kind == "inversion" and case.cause else case.kind
    for setting, value, phrase in _CURES.get((table, problem), ()):
        yield Cure(Change("herz", setting, value), survey.words(f"cure.{phrase}"))
    yield from nearby_cures(survey, "herz", *_NEARBY.get((table, case.kind), ()))


def _rollers(game: Game) -> dict[str, str]:
    """Each pair of dice that the characters can roll, and the first of them who can."""
    found: dict[str, str] = {}
    for who in game.characters:
        for attribute in who.attributes.values():
            for emotion in sorted(game.rules.emotion_dice):
                found.setdefault(str(Pair(attribute, emotion)), who.name)
    return found


def _among_characters(
    cases: Iterable[Case], game: Game, comes_up: Callable[[Case], bool] = lambda _: True
) -> Iterator[Case]:
    """Each case with a character who rolls its dice. Along steps, it is the one with the step's larger die."""
    rollers = _rollers(game)
    for case in cases:
        who = rollers.get(case.rows[-1]["dice"].replace("*", ""), "")
        is_larger_die = case.kind == "inversion" and case.cause is None
        yield case._replace(who=who, met=bool(who) and comes_up(case), root=_LARGER_DIE if is_larger_die else case.root)


def _odds_cases(survey: Survey) -> Iterator[Case]:
    """Unusual dice that a character has are no steps of the usual ones, but a condition can hit them too."""
    game = survey.study.herz
    cases = probed(_ODDS, survey)
    usual = {row["dice"] for row in survey.rows(survey.table(_ODDS))}
    unusual = [pair for pair in _rollers(game) if pair not in usual]
    if unusual:
        cases += [case for case in probed(_ODDS, survey, {"dice": unusual}) if "*" in case.rows[-1]["dice"]]
    return _among_characters(cases, game)


def _contest_cases(survey: Survey) -> Iterator[Case]:
    return _among_characters(probed(_CONTEST, survey), survey.study.herz)


def _help_cases(survey: Survey) -> Iterator[Case]:
    """In a scene, help is always accepted."""
    cases = [*probed(_HELP, survey), *_harmful_help(survey)]
    return _among_characters(cases, survey.study.herz, lambda case: case.cause == "accepted")


def _harmful_help(survey: Survey) -> Iterator[Case]:
    for row in survey.rows(survey.table(_HELP)):
        if row["help"] == "accepted" and row["change"] <= -SLIGHT:
            alone = row | {"partial_or_better": row["alone"]}
            yield Case("inversion", "accepted", -row["change"], "help", "partial_or_better", (alone, row), broken=True)


def _reroll_cases(survey: Survey) -> Iterator[Case]:
    game = survey.study.herz
    scenes = [*game.scenes, *(scene for adventure in game.adventures for scene in adventure.scenes_with_habits)]
    goals = {scene.reroll_below for scene in scenes}
    herz = {who.name: who.herz for who in game.characters}
    for case in _among_characters(probed(_REROLL, survey), game, lambda case: case.rows[0]["goal"] in goals):
        can_pay = case.rows[-1]["herz"] <= herz.get(case.who, 0)
        yield case if can_pay else case._replace(who="", met=False)


def _strength_cases(survey: Survey) -> Iterator[Case]:
    """The table gives each use one Herz. Here both are paid for, and the one that costs less is never the loser."""
    game = survey.study.herz
    paid = survey
    costs = {"reroll": game.rules.reroll_cost, "strength": game.rules.strength_cost}
    for use, cost in costs.items():
        paid = paid.under(Change("herz", f"{use}_cost", "1")) if cost > 1 else paid
    cases = [
        case
        for case in probed(_STRENGTH, paid)
        if case.kind != "dominated" or costs[str(case.cause)] == max(costs.values())
    ]
    if game.rules.strength == "step-up":
        cases = [case._replace(root=_LARGER_DIE) if case.kind == "trap" else case for case in cases]
    can_pay = {who.name for who in game.characters if who.herz >= costs["strength"]}
    return (case._replace(met=case.who in can_pay) for case in _among_characters(cases, game))


def _tell(table: str, survey: Survey, case: Case) -> Telling:
    about = about_table(survey.table(table), survey.study)
    words = survey.words
    first = case.rows[0]
    last = case.rows[-1]
    keys = {key: case_text(about, key, first, words) for key in about.keys}
    roller = words("detail.roller", who=case.who, dice=keys["dice"]) if case.who else keys["dice"]
    tell = functools.partial(told, about, case, words, roller=roller, **keys)
    if case.kind == "inversion" and case.cause:
        alone = {"first": words("column.alone")} if case.cause == "accepted" else {}
        return tell(f"odd_{case.cause}", mark=about.marks[case.column], **alone)
    if (table, case.kind) == (_ODDS, "inversion"):
        before, after = (case_text(about, "dice", row, words).split("/") for row in (first, last))
        small, large = next(pair for pair in zip(before, after, strict=True) if pair[0] != pair[1])
        phrase = "larger_die_for" if case.who else "larger_die"
        return tell(phrase, small=small, large=large, mark=about.marks[case.column])
    if (table, case.kind) == (_ODDS, "spiral"):
        return tell("condition")
    if (table, case.kind) == (_HELP, "dominated"):
        return tell(f"help_{case.cause}")
    if (table, case.kind) == (_REROLL, "trap"):
        gain, risk = (words.points(last[column] - first[column]) for column in ("reach_goal", "disaster"))
        return tell("reroll_risk", gain=gain, risk=risk, herz=last["herz"], mark=f"{first['goal']}+")
    if table == _STRENGTH:
        return tell(f"weak_{case.cause}" if case.kind == "dominated" else "strength_harms")
    place = "contest" if table == _CONTEST else "die"
    return tell()._replace(headline=words(f"headline.{place}_{case.kind}"))


def _search(table: str, cases: Callable[[Survey], Iterable[Case]], *rulings: str) -> Search:
    return Search(table, cases, functools.partial(_cures, table), functools.partial(_tell, table), rulings)


SEARCHES = (
    _search(_ODDS, _odds_cases, "explode"),
    _search(_HELP, _help_cases, "refused_help", "helped_double_one"),
    _search(_REROLL, _reroll_cases, "first_double_one"),
    _search(_CONTEST, _contest_cases, "explode", "contest_tie"),
    _search(_STRENGTH, _strength_cases, "strength"),
    *party_balancing.SEARCHES,
)
