"""Balance problems that show only in whole scenes and adventures: a weak link, a best build, a best base emotion."""

import contextlib
import functools
import itertools
from collections.abc import Iterator, Sequence

from probkit.balance.detectors import Case, gap, lines_along, relative_gap
from probkit.balance.searches import EASED, Cure, Search
from probkit.balance.sentences import Telling, told
from probkit.balance.survey import Change, Survey
from probkit.base.errors import InputError
from probkit.games.herz.records import Adventure, Character
from probkit.games.herz.rules import ATTRIBUTE_DICE, EMOTIONS, HERZ_LIMIT
from probkit.games.herz.what_if import last_row, playable, win_row
from probkit.language import Words
from probkit.study.tables import Row
from probkit.tables.frames import about_table

_SCENE, _ADVENTURE = "herz scene", "herz adventure"
BEHIND = 0.1  # a weak link is this far behind the next character, and the worse build behind the better
MORE_CONDITIONS = 1.0  # or a weak link ends an adventure with this many more conditions, on average
PLAINLY = 0.05  # the best base emotion adds this much to the chance to win
_FIRST_LOOK = 10_000  # simulated evenings to pick the best base emotion, which then gets the adventure's own number
_MORE_HERZ = 2  # to try on a weak link


def _weak_in_scenes(survey: Survey) -> Iterator[Case]:
    """A character who is last in every scene."""
    party = survey.study.herz.characters
    lines = [[row for who in party for row in win_row(survey, scene, who)] for scene in playable(survey)]
    scenes = [sorted(line, key=lambda row: row["win"]) for line in lines if len(line) > 1]
    for weakest, second, *_ in scenes:
        who = weakest["character"]
        always = all(not gap(line[0], row, "win") for line in scenes for row in line if row["character"] == who)
        if always and (behind := gap(weakest, second, "win")) >= BEHIND:
            yield Case("weak_link", None, behind, "character", "win", (second, weakest), who=who)


def _weak_in_adventures(survey: Survey) -> Iterator[Case]:
    """A character who is out far more often than any other or, where nobody is, ends far more hurt."""
    table = survey.table(_ADVENTURE)
    lines = [line for line in lines_along("character", survey.rows(table), table.keys) if len(line) > 1]
    for _, own in itertools.groupby(lines, lambda line: line[0]["adventure"]):
        scenes = list(own)
        pairs = [pair for line in scenes if gap(*(pair := _highest_two(line, "out")), "out") >= BEHIND]
        for pair in pairs:
            yield Case("weak_link", "out", gap(*pair, "out"), "character", "out", pair, who=pair[1]["character"])
        pair, column = _highest_two(scenes[-1], "mean_conditions"), "mean_conditions"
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
    bodies, psyches = (
        survey.with_records("herz", characters=[_built(who, trait) for who in game.characters])
        for trait in ("body", "psyche")
    )
    pairs = [
        (on_body, on_psyche)
        for adventure in game.adventures
        for _ in last_row(survey, adventure)
        for on_body, on_psyche in zip(last_row(bodies, adventure), last_row(psyches, adventure), strict=True)
    ]
    return _better_build(pairs, "win_all")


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


def _picking(survey: Survey, adventure: Adventure, emotion: str) -> list[Row]:
    scenes = [scene.replace(emotion=emotion) for scene in adventure.scenes]
    return [row | {"base": emotion} for row in last_row(survey, adventure.replace(scenes=scenes))]


def _emotions_in_adventures(survey: Survey) -> Iterator[Case]:
    """The whole party picks one base emotion for every scene, and wins more often than with its own picks."""
    for adventure in survey.study.herz.adventures:
        quick = adventure.replace(simulate=adventure.simulate and min(adventure.simulate, _FIRST_LOOK))
        for own in last_row(survey, adventure):
            picks = [row for emotion in EMOTIONS for row in _picking(survey, quick, emotion)]
            best = max(picks, key=lambda row: round(float(row["win_all"]), 9), default=None)
            for row in _picking(survey, adventure, best["base"]) if best and gap(own, best, "win_all") else ():
                if (lead := gap(own, row, "win_all")) >= PLAINLY:
                    yield Case("dominant", "emotion", lead, "character", "win_all", (row, own))


def _die(sides: int, words: Words) -> str:
    return f"{words('format.die')}{sides}"


def _character(survey: Survey, name: str) -> Character:
    characters: Sequence[Character] = survey.study.herz.characters
    return next(who for who in characters if who.name == name)


def _stronger_character(survey: Survey, case: Case) -> Iterator[Cure]:
    who, words = _character(survey, case.who), survey.words
    name = who.name.replace(" ", "_")
    path = f"characters.{name}" if "." not in name else f"characters.'{name}'"
    for trait in ("body", "psyche"):
        if (sides := who.attributes[trait] + 2) <= ATTRIBUTE_DICE[-1]:
            advice = words("cure.larger_trait", who=who.name, die=_die(sides, words), trait=words.term("trait", trait))
            yield Cure(Change("herz", f"{path}.{trait}", f"d{sides}"), advice)
    herz = min(who.herz + _MORE_HERZ, HERZ_LIMIT.most)
    yield Cure(Change("herz", f"{path}.herz", str(herz)), words("cure.more_herz", who=who.name, herz=herz))
    if case.cause == "conditions":  # a full emotion brings them too
        yield from _more_stress(survey, case)


def _fairer_builds(survey: Survey, case: Case) -> Iterator[Cure]:
    """Psyche also bears the conditions on emotions."""
    value = "uncounted" if case.cause == "build_psyche" else "mental"
    if value != survey.study.herz.rules.emotion_conditions:
        yield Cure(Change("herz", "emotion_conditions", value), survey.words(f"cure.{value}"))


def _more_stress(survey: Survey, _: Case) -> Iterator[Cure]:
    yield Cure(Change("herz", "stress_capacity", str(survey.study.herz.rules.stress_capacity + 1)))


def _fairer_picks(survey: Survey, case: Case) -> Iterator[Cure]:
    """Only a change that helps against the best pick is worth trying against the others."""
    best = case.rows[0]
    adventure = next(one for one in survey.study.herz.adventures if one.name == best["adventure"])
    for cure in _more_stress(survey, case):
        with contextlib.suppress(InputError):
            trial = survey.under(cure.change)
            [own], [picked] = last_row(trial, adventure), _picking(trial, adventure, best["base"])
            if gap(own, picked, "win_all") < max(EASED * case.size, PLAINLY):
                yield cure


def _tell(table: str, survey: Survey, case: Case) -> Telling:
    words, (first, last) = survey.words, case.rows
    blanks: Row = {key: first[key] for key in ("scene", "adventure") if key in first}
    place = "scene" if table == _SCENE else "adventure"
    if case.kind == "weak_link":
        phrase = f"weak_link_{case.cause or 'win'}"
    elif case.cause == "emotion":
        phrase = f"emotion_{place}"
        blanks |= {"first": words.term("trait", first["base"]), "last": words.term("trait", last.get("base", ""))}
    else:
        phrase, trait = f"build_{place}", str(case.cause).removeprefix("build_")
        other = "body" if trait == "psyche" else "psyche"
        blanks |= {"first": words.term("trait", trait), "last": words.term("trait", other)}
        if case.who:
            who = _character(survey, case.who)
            blanks["die"] = _die(max(who.body, who.psyche), words)
    return told(about_table(survey.table(table), survey.study), case, words, phrase, **blanks)


SEARCHES = tuple(
    Search(table, cases, cures, functools.partial(_tell, table), rulings=())
    for table, cases, cures in (
        (_SCENE, _weak_in_scenes, _stronger_character),
        (_SCENE, _builds_in_scenes, _fairer_builds),
        (_SCENE, _emotions_in_scenes, _more_stress),
        (_ADVENTURE, _weak_in_adventures, _stronger_character),
        (_ADVENTURE, _builds_in_adventures, _fairer_builds),
        (_ADVENTURE, _emotions_in_adventures, _fairer_picks),
    )
)
