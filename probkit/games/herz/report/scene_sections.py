"""The report's sections on a study's scenes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from probkit.games.herz.report.examples import dice_text
from probkit.games.herz.rules.records import checks_in
from probkit.report.building import Report, ReportTable
from probkit.report.document import Block, Items, Text
from probkit.report.grids import Grid

_KEYS = ("scene", "character")
_BEST_BUILD = "herz.scene.dominant.build_"  # a finding's id, which goes on with the attribute
_MOST_ADVICE = 12
_MOST_CHARTS = 4


def sections(report: Report) -> Iterator[Block]:
    for section, options in ((_outcomes, {}), (_builds, {}), (_steps, {"by_step": True}), (_best, {"best": True})):
        scenes = report.table("herz scene", **options)
        if scenes.rows:
            yield from section(report, scenes)


def _outcomes(report: Report, scenes: ReportTable) -> Iterator[Block]:
    words = report.words
    worst = scenes.lowest("win")
    best = scenes.highest("win")
    answer = words(
        "answer.scenes",
        low=words.percent(worst["win"]),
        high=words.percent(best["win"]),
        worst=scenes.case(worst, *_KEYS),
        best=scenes.case(best, *_KEYS),
        out=words.percent(scenes.highest("out")["out"]),
    )
    answer = answer if len(scenes.rows) > 1 else scenes.single_answer(best, "win", *_KEYS)
    grid = scenes.long("win", "out", "mean_successes", "mean_herz_left", "mean_conditions")
    yield from report.section("scenes", "herz.scene", answer, scenes)
    yield from report.table_or_appendix(grid, words("caption.scenes"))
    yield Text(words("report.assumptions"))
    yield Items(list({f"{row['scene']}:": row["assumes"] for row in scenes.rows}.items()))


def _builds(report: Report, scenes: ReportTable) -> Iterator[Block]:
    """The figures behind a finding that the larger die always belongs on the same attribute."""
    ids = [row["id"] for row in report.findings.rows if row["id"].startswith(_BEST_BUILD)]
    if not ids:
        return
    words = report.words
    survey = report.survey
    cells = []
    characters = {who.name: who for who in survey.study.herz.characters}
    by_name = {scene.name: scene for scene in survey.study.herz.scenes}
    for row in scenes.rows:
        scene = by_name[row["scene"]]
        who = characters[row["character"]]
        if who.body == who.psyche:
            continue
        options = {"scene": scene, "character": who.replace(body=who.psyche, psyche=who.body)}
        for swapped in survey.rows(survey.table("herz scene"), options):
            on_body, on_psyche = (row, swapped) if who.body > who.psyche else (swapped, row)
            dice = words.join(dice_text(report, sides) for sides in (who.body, who.psyche))
            cells.append([scene.name, who.name, dice, words.percent(on_body["win"]), words.percent(on_psyche["win"])])
    header = [words(f"column.{key}") for key in (*_KEYS, "dice")]
    header += [words("report.larger_on", trait=words(f"trait.{trait}")) for trait in ("body", "psyche")]
    answer = words("answer.builds", trait=words(f"trait.{ids[0].removeprefix(_BEST_BUILD)}"))
    yield from report.section("builds", ids[0], answer)
    yield from report.table_or_appendix(Grid(header, cells, [False, False, False, True, True]), words("caption.builds"))


def _steps(report: Report, steps: ReportTable) -> Iterator[Block]:
    words = report.words
    scenes = report.study.herz.scenes
    winnable = {one.name: one.need <= checks_in(one) for one in scenes}
    rows = pairwise([steps.rows[0], *steps.rows])
    befores = [float(winnable[row["scene"]]) if row["step"] == 1 else last["can_win"] for last, row in rows]
    turns = sorted(zip(befores, steps.rows, strict=True), key=lambda pair: pair[1]["can_win"] - pair[0])
    before, turn = turns[0]
    figures = {"before": words.percent(before), "after": words.percent(turn["can_win"])}
    answer = words("answer.steps", step=turn["step"], case=steps.case(turn, *_KEYS), **figures)
    if before - turn["can_win"] < 1e-9:
        answer = words("answer.no_turn")
    people = len({row["character"] for row in steps.rows})
    each = max(1, 8 // people) if people <= 4 else max(1, 30 // (people + 4))  # scenes to a page
    sharpest = list(dict.fromkeys(row["scene"] for _, row in turns))[: _MOST_CHARTS * each]
    names = [scene.name for scene in scenes if scene.name in sharpest]
    charts = [steps.where(scene=names[start : start + each]) for start in range(0, len(names), each)]
    grid = steps.long("can_win", "out_body", "out_mind", "out_unpaid", "mean_herz_left", "mean_conditions")
    yield from report.section("steps", "", answer, *charts)
    yield from report.table_or_appendix(grid, words("caption.steps"))
    if len(names) < len({row["scene"] for row in steps.rows}):
        yield Text(words("report.more_scenes", shown=len(names)), "note")


def _best(report: Report, play: ReportTable) -> Iterator[Block]:
    words = report.words
    most = play.highest("gain")
    figures = {"best": words.percent(most["win"]), "habit": words.percent(most["policy_win"])}
    answer = words("answer.best", case=play.case(most, *_KEYS), **figures)
    if most["gain"] < 1e-9:
        answer = words("answer.habit_is_best")
    grid = play.long("unspent_win", "policy_win", "win")
    grid = replace(grid, header=[*grid.header[:-1], words("column.best_win")])
    yield from report.section("best", "", answer, play)
    yield from report.table_or_appendix(grid, words("caption.best"))
    yield Text(words("caption.advice"))
    ranked = sorted(play.rows, key=lambda row: -row["gain"])[:_MOST_ADVICE]
    yield Items([(f"{play.case(row, *_KEYS)}:", row["advice"]) for row in play.rows if row in ranked])
    if len(ranked) < len(play.rows):
        yield Text(words("report.more_advice", shown=len(ranked)), "note")
