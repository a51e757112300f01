"""The report's first page, and its chapter on what is broken and what to decide."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from probkit.balance.comparing import Shift, largest_shifts
from probkit.balance.survey import Variant
from probkit.balance.targets import measure, selections, targets_frame
from probkit.base.errors import LimitError
from probkit.language import Words, capital
from probkit.report.document import Block, Heading, Items, Page, Tabulation, Text, Title
from probkit.report.grids import Grid, cell
from probkit.report.material import Found, Material, found_in
from probkit.tables.frames import About, about_table, frame_of
from probkit.tables.phrases import cases_text

_TOP_FINDINGS, _TOP_RULINGS, _TOP_TARGETS = 5, 3, 5


class Verdict(NamedTuple):
    findings: Found
    rulings: list[tuple[Variant, Shift | None]]
    targets: Found | None


def verdict_of(material: Material) -> Verdict:
    study, rows = material.survey.study, []
    left_out = {game.name for game in study.known_games if game not in material.survey.games}
    for target, selection in selections(study) if study.targets else ():
        try:
            rows += measure(study, [(target, selection)]) if selection.table.game not in left_out else []
        except LimitError as error:
            material.survey.skip(target.name, error)
    tested = found_in(targets_frame(rows, study), material.words) if rows else None
    return Verdict(material.findings, largest_shifts(material.survey), tested)


def first_page(material: Material, verdict: Verdict, title: str, strengths: Sequence[tuple[str, str]]) -> Page:
    words = material.words
    problems = [(f"{material.title_of(row['game'])}.", row["message"]) for row in verdict.findings.rows[:_TOP_FINDINGS]]
    firsts = {variant.setting.name: (variant, move) for variant, move in reversed(verdict.rulings) if move}
    ranked = sorted(firsts.values(), key=lambda pair: -pair[1].size)[:_TOP_RULINGS]
    decisions = [(f"{variant.setting.name}.", _decision(material, variant, move)) for variant, move in ranked]
    blocks: list[Block] = [
        Title(title, words("report.subtitle")),
        Heading(words("report.works"), 3),
        Items(strengths) if strengths else Text(words("works.nothing")),
        Heading(words("report.broken"), 3),
        Items(problems) if problems else Text(words("report.nothing_broken")),
        Heading(words("report.decide"), 3),
        Items(decisions) if decisions else Text(words("report.no_rulings")),
    ]
    if verdict.targets:
        grid = _target_grid(verdict.targets, words)
        blocks += [Heading(_targets_met(verdict.targets).rstrip("."), 3)]
        blocks += [Tabulation(Grid(grid.header, grid.rows[:_TOP_TARGETS], grid.numeric))]
    return Page([*blocks, *material.skipped()])


def _decision(material: Material, variant: Variant, move: Shift) -> str:
    return material.words(
        "report.decision",
        meaning=material.survey.study.game(variant.game).meaning_of(variant.setting.name, material.words),
        current=variant.current,
        alternative=variant.value,
        shift=material.words.points(move.size),
    ).strip()


def _targets_met(tested: Found) -> str:
    return tested.words("answer.targets", met=sum(row["met"] for row in tested.rows), count=len(tested.rows))


def _target_grid(tested: Found, words: Words) -> Grid:
    """Those that are missed come first."""
    rows = [
        [row["name"], value, f"{low} – {high}", words("report.met" if row["met"] else "report.missed")]
        for row in sorted(tested.rows, key=lambda row: row["met"])
        for value, low, high in [[cell(tested.about, row, column, words) for column in ("value", "low", "high")]]
    ]
    return Grid(
        [words(f"report.{name}") for name in ("target", "found", "wanted", "result")], rows, [False, True, True, False]
    )


def chapter(material: Material, verdict: Verdict) -> Iterator[Block]:
    words, found = material.words, verdict.findings
    yield Heading(words("report.balance"), 1, new_page=True)
    yield from material.section("findings", words("answer.findings", count=len(found.rows)), [])
    leads = (f"{material.title_of(row['game'])}, {words('kind.' + row['kind'])}." for row in found.rows)
    yield Items(list(zip(leads, (row["message"] for row in found.rows), strict=True)))
    if tested := verdict.targets:
        yield from material.section(
            "targets", _targets_met(tested), [], tested.table(words("caption.targets"), _target_grid(tested, words))
        )
    if moving := [(variant, move) for variant, move in verdict.rulings if move]:
        yield from _rulings(material, moving, len(verdict.rulings))


def _rulings(material: Material, moving: list[tuple[Variant, Shift]], count: int) -> Iterator[Block]:
    words, (first, largest) = material.words, moving[0]
    answer = words(
        "answer.rulings",
        ruling=first.setting.name,
        alternative=first.value,
        shift=words.points(largest.size),
        idle=count - len(moving),
        count=count,
    )
    rows, cells = [], []
    for variant, move in moving:
        about = replace(about_table(move.table, material.survey.study), marks={})
        measure = f"{capital(about.label(move.column, words))} ({cases_text(about, about.keys, move.row, words)})"
        names = {"ruling": variant.setting.name, "alternative": str(variant.value), "measure": measure}
        rows.append(names | {"before": move.before, "after": move.after, "shift": move.size})
        cells.append([*names.values(), words.percent(float(move.before)), words.percent(float(move.after))])
    found = found_in(frame_of(rows, About("rulings", ("ruling", "alternative"), {"shift": "chance"}, "rulings")), words)
    header = [
        *(words(f"report.{name}") for name in ("ruling", "alternative", "measure")),
        words("column.before"),
        words("column.after"),
    ]
    table = found.table(words("caption.rulings"), Grid(header, cells, [False, False, False, True, True]))
    yield from material.section("rulings", answer, [found], table)
    yield from material.skipped()
