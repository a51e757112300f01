"""What the parts of a report are built from: the study's tables, each worked out once, and ways to show them."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from probkit.balance.findings import Listing, as_frame, listing_of
from probkit.balance.survey import Survey
from probkit.base.errors import LimitError
from probkit.charts.cases import WordedRows
from probkit.language import Words
from probkit.report.document import Block, Heading, Link, TableBlock, Text, chart_blocks
from probkit.report.grids import Grid, cell, figure_text, long_grid, wide_grid
from probkit.study.games import Declaration
from probkit.study.model import Study
from probkit.study.overrides import name_in, setting_text
from probkit.study.tables import Options, Query, Row
from probkit.tables.asking import framed
from probkit.tables.catalog import table_named
from probkit.tables.frames import ENDS, About, about_of, rows_of

_LONG = 24  # a table with more rows goes to the appendix


class ReportTable(WordedRows):
    """A table's rows, as the sentences and grids of a report need them."""

    def row(self, **equal: object) -> Row:
        return next(row for row in self.rows if all(row[key] == value for key, value in equal.items()))

    def percent(self, column: str, **equal: object) -> str:
        return self.words.percent(self.row(**equal)[column])

    def figure(self, row: Row, column: str) -> str:
        """With its interval, if it is simulated."""
        return cell(self.about, row, column, self.words)

    def roughly(self, figure: float, column: str) -> str:
        """For a sentence, in which ≈ stands for a simulation's interval."""
        text = figure_text(figure, self.about.kinds[column], self.words)
        return f"≈{text}" if column + ENDS[0] in self.rows[0] else text

    def lowest(self, column: str) -> Row:
        return min(self.rows, key=lambda row: row[column])

    def highest(self, column: str) -> Row:
        return max(self.rows, key=lambda row: row[column])

    def say(self, key: str, value: object) -> str:
        return self.key_and_value(key, self.row(**{key: value}))

    def case(self, row: Row, *keys: str) -> str:
        """The row's values of these keys, or else of all."""
        return self.words("format.comma").join(self.key_and_value(key, row) for key in keys or self.about.keys)

    def without_key(self, key: str) -> "ReportTable":
        """For a key with one value, which the caption names."""
        return replace(self, about=replace(self.about, keys=[other for other in self.about.keys if other != key]))

    def single_answer(self, row: Row, column: str, *keys: str) -> str:
        """One figure as a sentence, for where there is no range to speak of."""
        figure = self.words.percent(row[column])
        return self.words("answer.single", case=self.case(row, *keys), what=self.label(column), chance=figure)

    def long(self, *columns: str) -> Grid:
        figures = columns or self.about.of_kind("chance", "mean", "change")
        grid = long_grid(self.about, self.rows, figures, self.words)
        changes = {self.about.label(name, self.words) for name in self.about.of_kind("change")}
        header = [self.words("report.in_points", what=name) if name in changes else name for name in grid.header]
        return replace(grid, header=header)

    def wide(self, column: str, across: str) -> Grid:
        return wide_grid(self.about, self.rows, column, across, self.words, worded=True)


def report_table(frame: pd.DataFrame, words: Words) -> ReportTable:
    return ReportTable(about_of(frame), rows_of(frame), words)


def is_process(about: About) -> bool:
    return "mean_rounds" in about.kinds


def _own_labels(about: About, words: Words) -> dict[str, str]:
    """A designer's names stay, but for their underscores. The columns that probkit adds are translated."""
    labels = {name: about.spoken(name, words) for name in (*about.keys, *about.kinds)}
    ours = {"chance": "column.success"}  # of a test that passes or fails
    if is_process(about):
        goal = "report.best_goal" if "habit_goal" in labels else "report.goal"
        ours |= {"goal": goal, "habit_goal": "report.habit_goal", "mean_rounds": "report.mean_rounds"}
    labels |= {name: words(phrase) for name, phrase in ours.items() if name in labels}
    return labels if len(set(labels.values())) == len(labels) else {}


@dataclass(frozen=True)
class Report:
    """A report while it is being written."""

    survey: Survey
    as_given: Study  # before any rule was changed
    appendix: list[TableBlock] = field(default_factory=list)
    simulated: list[str] = field(default_factory=list)  # the names of what the study has simulated

    @property
    def words(self) -> Words:
        return self.survey.words

    @property
    def study(self) -> Study:
        return self.survey.study

    def table(self, name: str, /, **options: object) -> ReportTable:
        """A table for the whole study, with further ``options``."""
        cases = table_named(name, self.study).cases(self.study)
        return self.table_of_cases(name, [{**case, **options} for case in cases])

    def table_of_cases(self, name: str, cases: Sequence[Options]) -> ReportTable:
        return self.survey.remembered(("report table", name, repr(cases)), lambda: self._worded(name, cases))

    def _worded(self, name: str, cases: Sequence[Options]) -> ReportTable:
        declared = table_named(name, self.study)
        rows = [row for case in cases for row in self.survey.rows(declared, case)]
        table = report_table(framed(declared, self.study, Query(self.study, words=self.words), rows), self.words)
        if not declared.own:
            return table
        return replace(table, about=replace(table.about, labels=_own_labels(table.about, self.words)))

    def is_changed(self, game: str, setting: str) -> bool:
        in_force = getattr(self.study.section(game).rules, setting)
        return bool(in_force != getattr(self.study.game(game).blank.rules, setting))

    @functools.cached_property
    def listing(self) -> Listing:
        return listing_of(self.survey)

    @functools.cached_property
    def findings(self) -> ReportTable:
        return report_table(as_frame(self.listing, self.study), self.words)

    def skipped(self) -> Iterator[Text]:
        if self.survey.skipped:
            yield Text(self.words("report.skipped", scenes=self.words.join(dict.fromkeys(self.survey.skipped))), "note")

    def changed_rules(self, game: Declaration) -> Iterator[Text]:
        """A note on the rules that differ from the game's own, if any do."""
        words = self.words
        changes = []
        in_force = vars(self.study.section(game.name).rules)
        for key, setting in game.settings.items():
            if not self.is_changed(game.name, key):
                continue
            name = name_in(self.study, game.name, key)
            value = setting_text(setting, in_force[key])
            if game.own:
                changes.append(f"{name}={value}")
            else:
                changes.append(f"{game.label_of(key, words)} ({name}): {value_in_words(game, key, value, words)}")
        if changes:
            yield Text(words("note.rules", rules=words("format.semicolon").join(changes)), "note")

    def section(self, topic: str, shows: str, answer: str, *charted: ReportTable, **caption: str) -> Iterator[Block]:
        """A question, its answer and the charts. Findings whose ids begin with ``shows`` link to it."""
        yield Heading(self.words(f"question.{topic}"), 2, anchor=shows)
        yield Text(answer, "answer")
        for table in charted:
            yield from self.chart(table, self.words(f"caption.{topic}", **caption), answer)

    def chart(self, table: ReportTable, caption: str, answer: str, *columns: str) -> Sequence[Block]:
        """Or a note, where the table is too large."""
        try:
            return chart_blocks(table, caption, answer, *columns)
        except LimitError:
            return [Text(self.words("report.no_chart"), "note")]

    def table_or_appendix(
        self, grid: Grid, caption: str, excerpt: Grid | None = None, of: str = "", longest: int = _LONG
    ) -> Iterator[Block]:
        """A long table goes to the appendix. An ``excerpt`` stays in its place, and ``of`` says what that covers."""
        if len(grid.rows) <= longest:
            yield TableBlock(grid, caption)
            return
        anchor = f"appendix table {len(self.appendix)}"
        self.appendix.append(TableBlock(grid, caption, anchor=anchor))
        if excerpt and len(excerpt.rows) <= longest:
            yield TableBlock(excerpt, f"{caption} {self.words('report.excerpt', of=of)}")
        yield Link(self.words("report.to_appendix"), anchor)


def value_in_words(game: Declaration, setting: str, value: object, words: Words) -> str:
    """A setting's value: in words if it has some, and else as it is typed."""
    phrase = f"ruled.{setting}_{value}"
    return words(phrase) if not game.own and words.has(phrase) else str(value).replace(",", ", ").replace(",  ", ", ")
