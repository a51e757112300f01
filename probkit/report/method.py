"""The report's last chapter: how its figures came about, and how to get them again."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from probkit.balance.rulings import rules_in_force
from probkit.base import VERSION
from probkit.base.errors import InputError
from probkit.engine.results.estimates import Estimate
from probkit.engine.running.method import Method
from probkit.report.building import Report, report_table, value_in_words
from probkit.report.defaults import Check
from probkit.report.document import Block, Heading, TableBlock, Text
from probkit.report.grids import Grid
from probkit.report.parts import parts_of
from probkit.study.games import Declaration
from probkit.study.overrides import changed_records, changed_settings, name_in
from probkit.study.tables import Query, Row
from probkit.tables.catalog import table_named

TRIALS = 100_000
_MOST_CHECKED = 200  # rows. Of a longer table, only those that are printed are simulated.


def chapter(report: Report, method: Method, arguments: Sequence[str]) -> Iterator[Block]:
    """``arguments`` are those that would name the study and ask for the appendix."""
    words = report.words
    yield Heading(words("report.method"), 1, new_page=True)
    simulated = words.join(report.simulated) if report.simulated else ""
    how = words("report.partly_exact", simulated=simulated) if simulated else words("report.exact")
    yield Text(f"{how} {words('report.conventions')}")
    if report.appendix and "--appendix" not in arguments:
        yield Text(words("report.add_appendix"))
    if words.lang != "en":
        yield Text(words("report.translated"), "note")
    yield from _agreement(report, method)
    yield from _rules(report)
    yield Heading(words("report.reproduce"), 2)
    yield Text(words("report.version", version=VERSION, seed=method.seed))
    games = [game.name for game in report.survey.games]
    command = ["probkit", "report", *arguments, "--lang", words.lang, "--seed", str(method.seed)]
    command += ["--game", games[0]] if len(games) == 1 else []
    for game in games:
        settings = changed_settings(report.study, game, report.as_given)
        for rule in (*settings, *changed_records(report.study, game, report.as_given)):
            command += ["--rule", rule]
    yield Text(" ".join(map(_quoted, command)), "code")


def _quoted(word: str) -> str:
    """In double quotes, which a POSIX shell, PowerShell and cmd.exe all strip."""
    return word if re.fullmatch(r"[\w.=/-]+", word) else '"' + re.sub(r'["$`\\]', r"\\\g<0>", word) + '"'


class _Compared(NamedTuple):
    is_inside: bool  # whether the exact chance lies in the simulation's interval
    cells: list[str] | None  # if it is printed


def _compared(report: Report, game: Declaration, check: Check, method: Method) -> Iterator[_Compared]:
    """Each exact chance beside the simulated one."""
    words = report.words
    options = check.printed if len(report.table(check.table).rows) > _MOST_CHECKED else {}
    exact = report.table(check.table, **options)
    try:
        rolled = table_named(check.table, report.study).compute(Query(report.study, method), options)
    except InputError:  # a designer's table that gives finished figures has no dice to roll
        return
    for row, simulated in zip(exact.rows, rolled, strict=True):
        case = ": ".join(filter(None, [game.title_in(words), exact.case(row)]))
        is_printed = check.printed.items() <= row.items()
        for column in check.columns:
            estimate = simulated[column]
            if isinstance(estimate, Estimate):
                value, low, high = (words.percent(end, 2) for end in (estimate.value, estimate.low, estimate.high))
                cells = [case, exact.label(column), words.percent(row[column], 2), f"{value} ({low} – {high})"]
                yield _Compared(row[column] in estimate, cells if is_printed else None)


def _agreement(report: Report, method: Method) -> Iterator[Block]:
    words = report.words
    compared: list[_Compared] = []
    for game in report.survey.games:
        check = parts_of(game).simulation_check(report, game)
        compared += _compared(report, game, check, method) if check else []
    inside = [one.is_inside for one in compared]
    shown = [one.cells for one in compared if one.cells]
    if not inside:
        return
    yield Heading(words("report.agreement"), 2)
    yield Text(
        words("report.agrees", trials=words.number(method.trials, 0), count=len(inside), inside=sum(inside)), "answer"
    )
    header = [words("report.case"), words("column.chance"), words("report.exactly"), words("report.simulated")]
    yield TableBlock(Grid(header, shown, [False, False, True, True]), words("caption.agreement"))


def _rules(report: Report) -> Iterator[Block]:
    words = report.words
    study = report.study
    rules = report_table(rules_in_force(study, lang=words.lang), words)
    ours = rules.where(game=[game.name for game in report.survey.games if not game.own])
    if not ours.rows:
        return
    yield Heading(words("report.rules"), 2)
    yield Text(words("report.rules_text"))
    header = [words(f"report.{name}") for name in ("rule", "in_force", "typed")]
    for caption, kind in (("rulings", "ruling"), ("house_rules", "house rule")):
        cells = [_in_force(report, row) for row in ours.where(kind=kind).rows]
        if cells:
            yield TableBlock(Grid(header, cells, [False] * 3), words(f"report.{caption}"))
    if not ours.where(kind="house rule").rows:
        yield Text(words("report.as_written"), "note")


def _in_force(report: Report, row: Row) -> list[str]:
    """A setting's label, its value in words, and both as they are typed."""
    study = report.study
    words = report.words
    setting = row["setting"]
    game = study.game(row["game"])
    typed = f"{name_in(study, game.name, setting)}={row['value']}"
    return [game.label_of(setting, words), value_in_words(game, setting, row["value"], words), typed]
