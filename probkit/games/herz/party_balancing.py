"""Balance problems that show only in whole scenes and adventures: a weak link, a best build, a best base emotion."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from probkit.balance.detectors import SLIGHT, Case, gap, lines_along, relative_gap
from probkit.balance.searches import EASED, Cure, Search
from probkit.balance.sentences import Telling, told
from probkit.balance.survey import Change, Survey
from probkit.games.herz.rules.records import Adventure, Character
from probkit.games.herz.rules.settings import ATTRIBUTE_DICE, EMOTIONS, HERZ_LIMIT
from probkit.games.herz.what_if import at_a_glance, last_row, playable, win_row, with_best_play
from probkit.language import Words
from probkit.study.addresses import name_part
from probkit.study.tables import Row
from probkit.tables.frames import about_table

_SCENE = "herz scene"
_ADVENTURE = "herz adventure"
BEHIND = 0.1  # a weak link is this far behind the next character, and the worse build behind the better
MORE_CONDITIONS = 1.0  # or a weak link ends an adventure with this many more conditions, on average
PLAINLY = 0.05  # the best base emotion adds this much to the chance to win
_DOUBT = 0.03  # how far off a gap may be at a glance: four standard errors
_PROMISING = (1 + EASED) / 2  # the share of a problem that a cure may leave at a glance
_MORE_HERZ = 2  # to try on a weak link


def _weak_in_scenes(survey: Survey) -> Iterator[Case]:
    """A character who is last in every scene."""
    party = survey.study.herz.characters
    lines = [[row for who in party for row in win_row(survey, scene, who)] for scene in playable(survey)]
    scenes = [sorted(line, key=lambda row: row["win"]) for line in lines if len(line) > 1]
    for weakest, second, *_ in scenes:
        who = weakest["character"]
        always = all(not gap(line[0], row, "win") for line in scenes for row in line if row["character"] == who)
        behind = gap(weakest, second, "win")
        if always and behind >= BEHIND:
            yield Case("weak_link", None, behind, "character", "win", (second, weakest), who=who)


def _weak_in_adventures(survey: Survey) -> Iterator[Case]:
    """A character who is out far more often than any other or, where nobody is, ends far more hurt."""
    table = survey.table(_ADVENTURE)
    lines = [line for line in lines_along("character", survey.rows(table), table.keys) if len(line) > 1]
    for _, own in itertools.groupby(lines, lambda line: line[0]["adventure"]):
        scenes = list(own)
        most_out = (_highest_two(line, "out") for line in scenes)
        pairs = [pair for pair in most_out if gap(*pair, "out") >= BEHIND]
        for pair in pairs:
            yield Case("weak_link", "out", gap(*pair, "out"), "character", "out", pair, who=pair[1]["character"])
        column = "mean_conditions"
        pair = _highest_two(scenes[-1], column)
        if not pairs and gap(*pair, column) >= MORE_CONDITIONS:
            size = relative_gap(*pair, column)
            yield Case("weak_link", "conditions", size, "character", column, pair, who=pair[1]["character"])


def _highest_two(rows: Sequence[Row], column: str) -> tuple[Row, Row]:
    *_, second, highest = sorted(rows, key=lambda row: float(row[column]))
    return second, highest


def _built(who: Character, larger: str) -> Character:
    """The character with the larger of its two dice on Body, or on Psyche."""
    small, large = sorted((who.body, who.psyche))
    return who.replace(**{"body": small, "psyche": small, larger: large})


def _better_build(pairs: Sequence[tuple[Row, Row]], column: str) -> Iterator[Case]:
    """Each pair has the larger die on Body, and then on Psyche. One of the two never does worse."""
    for trait, ordered in (("psyche", pairs), ("body", [(second, first) for first, second in pairs])):
        leads = [gap(worse, better, column) for worse, better in ordered]
        for (worse, better), lead in zip(ordered, leads, strict=True):
            if lead >= BEHIND and min(leads) >= 0:
                yield Case("dominant", f"build_{trait}", lead, "character", column, (better, worse))


def _builds_in_scenes(survey: Survey) -> Iterator[Case]:
    game = survey.study.herz
    pairs = [
        (on_body, on_psyche)
        for scene, who in itertools.product(playable(survey), game.characters)
        for on_body in win_row(survey, scene, _built(who, "body"))
        for on_psyche in win_row(survey, scene, _built(who, "psyche"))
    ]
    return (case._replace(who=case.rows[0]["character"]) for case in _better_build(pairs, "win"))


def _builds_in_adventures(survey: Survey) -> Iterator[Case]:
    """The whole party changes its build. A study with single scenes is judged by those."""
    game = survey.study.herz
    if game.scenes or not game.adventures:
        return iter(())
    leads = [float(one["win_all"]) - float(two["win_all"]) for one, two in _both_builds(at_a_glance(survey))]
    smaller, larger = sorted((max([0, *leads]), -min([0, *leads])))  # each build's best lead over the other
    if larger < BEHIND - _DOUBT or smaller > _DOUBT:
        return iter(())
    return _better_build(_both_builds(survey), "win_all")


def _both_builds(survey: Survey) -> list[tuple[Row, Row]]:
    game = survey.study.herz
    bodies, psyches = (
        survey.with_records("herz", characters=tuple(_built(who, trait) for who in game.characters))
        for trait in ("body", "psyche")
    )
    return [
        (on_body, on_psyche)
        for adventure in game.adventures
        for _ in last_row(survey, adventure)
        for on_body in last_row(bodies, adventure)
        for on_psyche in last_row(psyches, adventure)
    ]


def _best_and_rival(picks: dict[str, Row], own: str, column: str) -> tuple[str, str]:
    """The best base emotion is held against the study's own or, if that is the best, against the next."""
    best, second, *_ = sorted(picks, key=lambda emotion: (-round(float(picks[emotion][column]), 9), emotion != own))
    return best, second if best == own else own


def _emotions_in_scenes(survey: Survey) -> Iterator[Case]:
    for scene in playable(survey):
        cases: list[Case] = []
        for who in survey.study.herz.characters:
            picks = {emotion: row for emotion in EMOTIONS for row in win_row(survey, scene, who, emotion)}
            if len(picks) < len(EMOTIONS):
                break
            pair = tuple(picks[emotion] for emotion in _best_and_rival(picks, scene.emotion, "win"))
            lead = gap(pair[1], pair[0], "win")
            if lead < PLAINLY or (cases and cases[0].rows[0]["base"] != pair[0]["base"]):
                break
            cases.append(Case("dominant", "emotion", lead, "character", "win", pair, who=who.name))
        else:  # it is the best for every character
            yield from cases


def _all_with(adventure: Adventure, emotion: str) -> Adventure:
    return adventure.replace(scenes=[scene.replace(emotion=emotion) for scene in adventure.scenes])


def _picking(survey: Survey, adventure: Adventure, emotion: str) -> list[Row]:
    return [row | {"base": emotion} for row in last_row(survey, _all_with(adventure, emotion))]


def _emotions_in_adventures(survey: Survey) -> Iterator[Case]:
    """The whole party picks one base emotion for every scene, and wins more often than with its own picks."""
    glance = at_a_glance(survey)
    for adventure, quick in zip(survey.study.herz.adventures, glance.study.herz.adventures, strict=True):
        for rough in last_row(glance, quick):
            picks = [row for emotion in EMOTIONS for row in _picking(glance, quick, emotion)]
            best = max([rough, *picks], key=lambda row: round(float(row["win_all"]), 9))
            if float(best["win_all"]) - float(rough["win_all"]) < PLAINLY - _DOUBT:
                continue
            for own, row in zip(last_row(survey, adventure), _picking(survey, adventure, best["base"]), strict=False):
                lead = gap(own, row, "win_all")
                if lead >= PLAINLY:
                    yield Case("dominant", "emotion", lead, "character", "win_all", (row, own))


def _lead_with_best_play(survey: Survey, case: Case) -> float:
    """The first of a case's two rows is the one that wins more often."""
    better, worse = (with_best_play(survey, row) for row in case.rows)
    return float(better["win"] - worse["win"])


def _beyond_habit(survey: Survey, cases: Sequence[Case]) -> list[Case]:
    """From the first case on that holds under best play too. A scene's habit is no rule of the game."""
    least = PLAINLY if cases[0].cause == "emotion" else BEHIND

    def goes(case: Case) -> bool:
        has_no_room = with_best_play(survey, case.rows[1])["win"] > 1 - least  # which spares working out the other
        return bool(has_no_room or _lead_with_best_play(survey, case) < least)

    return list(itertools.dropwhile(goes, cases))


def _die(sides: int, words: Words) -> str:
    return f"{words('format.die')}{sides}"


def _character(survey: Survey, name: str) -> Character:
    characters: Sequence[Character] = survey.study.herz.characters
    return next(who for who in characters if who.name == name)


def _stronger_character(survey: Survey, case: Case) -> Iterator[Cure]:
    who = _character(survey, case.who)
    words = survey.words
    path = f"characters.{name_part(who.name)}"
    for trait in ("body", "psyche"):
        sides = who.attributes[trait] + 2
        if sides <= ATTRIBUTE_DICE[-1]:
            advice = words("cure.larger_trait", who=who.name, die=_die(sides, words), trait=words.term("trait", trait))
            yield Cure(Change("herz", f"{path}.{trait}", f"d{sides}"), advice)
    herz = min(who.herz + _MORE_HERZ, HERZ_LIMIT.most)
    yield Cure(Change("herz", f"{path}.herz", str(herz)), words("cure.more_herz", who=who.name, herz=herz))
    if case.cause:  # in an adventure, stress piles up, and a full emotion brings conditions
        yield from (_more_stress(survey, points) for points in (1, 2))


def _fairer_builds(survey: Survey, case: Case) -> Iterator[Cure]:
    """Psyche also bears the conditions that stress puts on emotions."""
    if case.cause == "build_psyche":
        yield _more_stress(survey, 1)
    elif survey.study.herz.rules.emotion_conditions != "mental":
        yield Cure(Change("herz", "emotion_conditions", "mental"), survey.words("cure.mental"))


def _more_stress(survey: Survey, points: int) -> Cure:
    return Cure(Change("herz", "stress_capacity", str(survey.study.herz.rules.stress_capacity + points)))


def _fairer_picks(survey: Survey, _: Case) -> Iterator[Cure]:
    """The base emotion matters through its stress."""
    yield _more_stress(survey, 1)


def _helps_at_a_glance(cases: Callable[[Survey], Iterable[Case]], survey: Survey, case: Case, change: Change) -> bool:
    """Only such a cure is worth all of an adventure's trials."""
    glance = at_a_glance(survey)

    def size_in(trial: Survey) -> float:
        return max((one.size for one in cases(trial) if one.cause == case.cause), default=0.0)

    return glance is survey or size_in(glance.under(change)) <= _PROMISING * size_in(glance)


def _tell(table: str, survey: Survey, case: Case) -> Telling:
    words = survey.words
    first, last = case.rows
    blanks: Row = {key: first[key] for key in ("scene", "adventure") if key in first}
    if case.kind == "dominant":
        blanks["case"] = words("format.comma").join(filter(None, [first.get("adventure") or first["scene"], case.who]))
    place = "scene" if table == _SCENE else "adventure"
    if case.kind == "weak_link":
        phrase = f"weak_link_{case.cause or 'win'}"
    elif case.cause == "emotion":
        phrase = f"emotion_{place}"
        blanks["first"] = words.term("trait", first["base"])
        blanks["last"] = words.term("trait", last["base"]) if "base" in last else words("detail.own_picks")
    else:
        phrase = f"build_{place}"
        trait = str(case.cause).removeprefix("build_")
        other = "body" if trait == "psyche" else "psyche"
        blanks |= {"first": words.term("trait", trait), "last": words.term("trait", other)}
        if case.who:
            who = _character(survey, case.who)
            blanks["die"] = _die(max(who.body, who.psyche), words)
    telling = told(about_table(survey.table(table), survey.study), case, words, phrase, **blanks)
    remarks = _scene_remarks(survey, case) if table == _SCENE else _adventure_remarks(survey, case)
    return telling._replace(detail=" ".join([telling.detail, *remarks]))


def _scene_remarks(survey: Survey, case: Case) -> Iterator[str]:
    """Whether the finding rests on one scene, and what best play makes of it."""
    words = survey.words
    if case.cause != "emotion":
        cases = _weak_in_scenes(survey) if case.kind == "weak_link" else _builds_in_scenes(survey)
        if len({one.rows[0]["scene"] for one in cases}) == 1:
            yield words("detail.one_scene", scene=case.rows[0]["scene"])
    lead = _lead_with_best_play(survey, case)
    yield words("detail.best_unknown") if math.isnan(lead) else words("detail.best_play", points=words.points(lead))


def _adventure_remarks(survey: Survey, case: Case) -> Iterator[str]:
    """Whether one scene gains all that a base emotion brings."""
    if case.cause == "emotion":
        adventure = next(one for one in survey.study.herz.adventures if one.name == case.rows[0]["adventure"])
        table = survey.table(_ADVENTURE)
        own = survey.rows(table, {"adventure": adventure.name})
        picked = survey.rows(table, {"adventure": _all_with(adventure, case.rows[0]["base"])})
        gaining = {row["scene"] for row, other in zip(own, picked, strict=True) if gap(row, other, "win") >= SLIGHT}
        if len(gaining) == 1:
            yield survey.words("detail.one_scene", scene=gaining.pop())


def _search(
    table: str, cases: Callable[[Survey], Iterable[Case]], cures: Callable[[Survey, Case], Iterable[Cure]]
) -> Search:
    search = Search(table, cases, cures, functools.partial(_tell, table), rulings=(), contradicts=False)
    if table == _SCENE:
        return replace(search, confirmed=_beyond_habit, doubt="habit")
    return replace(search, promising=functools.partial(_helps_at_a_glance, cases))


SEARCHES = (
    _search(_SCENE, _weak_in_scenes, _stronger_character),
    _search(_SCENE, _builds_in_scenes, _fairer_builds),
    replace(_search(_SCENE, _emotions_in_scenes, _fairer_picks), single=True),
    _search(_ADVENTURE, _weak_in_adventures, _stronger_character),
    _search(_ADVENTURE, _builds_in_adventures, _fairer_builds),
    replace(_search(_ADVENTURE, _emotions_in_adventures, _fairer_picks), single=True),
)
