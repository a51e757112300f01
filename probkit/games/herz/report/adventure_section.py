"""The report's section on a study's adventures."""

from collections.abc import Iterator
from dataclasses import replace

from probkit.balance.detectors import gap
from probkit.engine.running.method import Method
from probkit.games.herz.party_balancing import BEHIND, MORE_CONDITIONS
from probkit.games.herz.rules.records import Adventure
from probkit.report.document import Block, Heading, Items, Text
from probkit.report.grids import cell
from probkit.report.study_tables import Found, Material
from probkit.study.tables import Row

_TABLE = "herz adventure"
_MOST_CHARTED = 12  # scenes of one adventure


def section(material: Material) -> Iterator[Block]:
    """Each adventure by itself, since one may be exact and the next simulated."""
    adventures = material.survey.study.herz.adventures
    evenings = [
        (one, found) for one in adventures if (found := material.of_cases(_TABLE, [{"adventure": one.name}])).rows
    ]
    if evenings:
        yield Heading(material.words("question.adventures"), 2, anchor="herz.adventure")
    for adventure, found in evenings:
        yield from _evening(material, adventure, found)


def _evening(material: Material, adventure: Adventure, found: Found) -> Iterator[Block]:
    words, name, scenes = material.words, adventure.name, found.values("scene")
    answer = " ".join(filter(None, [_chances(found, name), _weak_link(found)]))
    yield Text(answer, "answer")
    for start in range(0, len(scenes), _MOST_CHARTED):
        part = found.where(scene=scenes[start : start + _MOST_CHARTED])
        yield material.chart(part, words("caption.adventure", adventure=name), answer)
    grid = replace(found, about=replace(found.about, keys=("scene", "character"))).long(
        "win", "win_all", "out", "mean_herz_left", "mean_conditions"
    )
    yield from material.placed(grid, words("caption.adventure_figures", adventure=name))
    if adventure.simulate:
        material.simulated.append(name)
        trials = words.number(adventure.simulate, 0)
        yield Text(words("report.evenings", adventure=name, trials=trials, seed=Method().seed), "note")
    yield Text(words("report.adventure_assumes", adventure=name))
    assumes = {row["scene"]: row["assumes"] for row in found.rows}
    yield Items(
        [
            (f"{one.name}:", f"{assumes[one.name]} {_afterwards(found, adventure, at)}".strip())
            for at, one in enumerate(adventure.scenes)
        ]
    )


def _afterwards(found: Found, adventure: Adventure, position: int) -> str:
    """What the party gets back after a scene, unless it is the last."""
    words, scene = found.words, adventure.scenes[position]
    gains = [] if scene.rest == "none" else [words(f"report.rest_{scene.rest}")]
    gains += [words("report.regain", herz=scene.regain)] if scene.regain else []
    return words("report.afterwards", gains=words.join(gains)) if gains and position < len(adventure.scenes) - 1 else ""


def _figure(found: Found, row: Row, column: str) -> str:
    """With its interval, if it is simulated."""
    return cell(found.about, row, column, found.words)


def _chances(found: Found, name: str) -> str:
    words, hardest, whole = found.words, found.ends("win")[0], _figure(found, found.rows[-1], "win_all")
    if len(found.values("scene")) == 1:
        return words("answer.one_scene", adventure=name, all=whole)
    return words(
        "answer.adventure", adventure=name, all=whole, scene=hardest["scene"], win=_figure(found, hardest, "win")
    )


def _weak_link(found: Found) -> str:
    """By the same measure as the finding: out far more often than any other or, failing that, far more hurt."""
    words, scenes = found.words, [found.where(scene=scene).rows for scene in found.values("scene")]
    riskiest = found.ends("out")[1]
    risk = {"who": riskiest["character"], "scene": riskiest["scene"], "out": _figure(found, riskiest, "out")}
    can_be_out = riskiest["out"] or "out_high" in riskiest  # no simulation shows that it cannot happen
    highest = words("answer.highest_risk", **risk) if can_be_out else words("answer.nobody_out")
    if len(scenes[0]) == 1:
        return highest
    for column, lead, among in (("out", BEHIND, scenes), ("mean_conditions", MORE_CONDITIONS, scenes[-1:])):
        pairs = [sorted(rows, key=lambda row: row[column])[-2:] for rows in among]
        second, worst = max(pairs, key=lambda pair: gap(pair[0], pair[1], column))
        if gap(second, worst, column) >= lead:
            names = {"who": worst["character"], "next": second["character"], "scene": worst["scene"]}
            figures = {"most": _figure(found, worst, column), "less": _figure(found, second, column)}
            return words(f"answer.weak_{column}", **names, **figures)
    return f"{words('answer.no_weak_link')} {highest}"
