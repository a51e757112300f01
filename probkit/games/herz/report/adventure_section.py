"""The report's section on a study's adventures."""

from collections.abc import Iterator, Sequence

from probkit.balance.detectors import gap
from probkit.engine.running.method import Method
from probkit.games.herz.party_balancing import BEHIND, MORE_CONDITIONS
from probkit.games.herz.rules.records import Adventure
from probkit.report.building import Report, ReportTable
from probkit.report.document import Block, Heading, Items, Text
from probkit.study.tables import Row

_MOST_CHARTED = 12  # scenes of one adventure
_FELT = 0.1  # conditions more than the next character, who also has at most half as many


def section(report: Report) -> Iterator[Block]:
    """Each adventure by itself, since one may be exact and the next simulated."""
    adventures = report.study.herz.adventures
    tables = [report.table_of_cases("herz adventure", [{"adventure": one.name}]) for one in adventures]
    if any(table.rows for table in tables):
        yield Heading(report.words("question.adventures"), 2, anchor="herz.adventure")
    for adventure, table in zip(adventures, tables, strict=True):
        if table.rows:
            yield from _evening(report, adventure, table.without_key("adventure"))


def _evening(report: Report, adventure: Adventure, table: ReportTable) -> Iterator[Block]:
    words = report.words
    name = adventure.name
    scenes = table.values("scene")
    answer = " ".join(filter(None, [_chances(table, name), _weak_link(table)]))
    yield Text(answer, "answer")
    for start in range(0, len(scenes), _MOST_CHARTED):
        part = table.where(scene=scenes[start : start + _MOST_CHARTED])
        yield from report.chart(part, words("caption.adventure", adventure=name), answer)
    grid = table.long("win", "win_all", "out", "mean_herz_left", "mean_conditions")
    yield from report.table_or_appendix(grid, words("caption.adventure_figures", adventure=name))
    if adventure.simulate:
        report.simulated.append(name)
        trials = words.number(adventure.simulate, 0)
        yield Text(words("report.evenings", adventure=name, trials=trials, seed=Method().seed), "note")
    yield Text(words("report.adventure_assumes", adventure=name))
    assumes = {row["scene"]: row["assumes"] for row in table.rows}
    yield Items(
        [
            (f"{one.name}:", f"{assumes[one.name]} {_afterwards(table, adventure, at)}".strip())
            for at, one in enumerate(adventure.scenes)
        ]
    )


def _afterwards(table: ReportTable, adventure: Adventure, position: int) -> str:
    """What the party gets back after a scene, unless it is the last."""
    words = table.words
    scene = adventure.scenes[position]
    gains = [] if scene.rest == "none" else [words(f"report.rest_{scene.rest}")]
    gains += [words("report.regain", herz=scene.regain)] if scene.regain else []
    return words("report.afterwards", gains=words.join(gains)) if gains and position < len(adventure.scenes) - 1 else ""


def _chances(table: ReportTable, name: str) -> str:
    words = table.words
    hardest = table.lowest("win")
    whole = table.figure(table.rows[-1], "win_all")
    if len(table.values("scene")) == 1:
        return words("answer.one_scene", adventure=name, all=whole)
    return words(
        "answer.adventure", adventure=name, all=whole, scene=hardest["scene"], win=table.figure(hardest, "win")
    )


def _weak_link(table: ReportTable) -> str:
    """By the same measure as the finding: out far more often than any other or, failing that, far more hurt."""
    words = table.words
    scenes = [table.where(scene=scene).rows for scene in table.values("scene")]
    riskiest = table.highest("out")
    risk = {"who": riskiest["character"], "scene": riskiest["scene"], "out": table.figure(riskiest, "out")}
    can_be_out = riskiest["out"] or "out_high" in riskiest  # no simulation shows that it cannot happen
    highest = words("answer.highest_risk", **risk) if can_be_out else words("answer.nobody_out")
    if len(scenes[0]) == 1:
        return highest
    for column, lead, among in (("out", BEHIND, scenes), ("mean_conditions", MORE_CONDITIONS, scenes[-1:])):
        pairs = [sorted(rows, key=lambda row: row[column])[-2:] for rows in among]
        second, worst = max(pairs, key=lambda pair: gap(pair[0], pair[1], column))
        if gap(second, worst, column) >= lead:
            names = {"who": worst["character"], "next": second["character"], "scene": worst["scene"]}
            figures = {"most": table.figure(worst, column), "less": table.figure(second, column)}
            return words(f"answer.weak_{column}", **names, **figures)
    return f"{_most_hurt(table, scenes[-1])} {highest}"


def _most_hurt(table: ReportTable, at_the_end: Sequence[Row]) -> str:
    """Where nobody is far behind, one character may still bear the most."""
    *_, second, worst = sorted(at_the_end, key=lambda row: row["mean_conditions"])
    if gap(second, worst, "mean_conditions") < max(_FELT, second["mean_conditions"]):
        return table.words("answer.no_weak_link")
    figures = {"most": table.figure(worst, "mean_conditions"), "less": table.figure(second, "mean_conditions")}
    return table.words("answer.most_hurt", who=worst["character"], next=second["character"], **figures)
