"""What the parts of a report draw on: the study's tables, each worked out once."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from probkit.balance.findings import findings_in
from probkit.balance.survey import Survey
from probkit.language import Words
from probkit.report import document
from probkit.report.document import Block, Heading, Tabulation, Text
from probkit.report.exports import as_csv
from probkit.report.grids import Grid, long_grid, wide_grid
from probkit.study.model import Study
from probkit.study.tables import Query, Row
from probkit.tables.asking import framed
from probkit.tables.catalog import table_named
from probkit.tables.frames import About, about_of, rows_of
from probkit.tables.phrases import case_text, cases_text

LONG = 24  # a table with more rows goes to the appendix


@dataclass(frozen=True)
class Found:
    """Some rows of a table, and ways to say them."""

    frame: pd.DataFrame
    rows: list[Row]
    about: About
    words: Words

    def where(self, **among: Any) -> "Found":
        """The rows with these values, or with one of those in a list."""
        wanted = {key: value if isinstance(value, list) else [value] for key, value in among.items()}
        kept = [at for at, row in enumerate(self.rows) if all(row[key] in values for key, values in wanted.items())]
        return Found(self.frame.iloc[kept], [self.rows[at] for at in kept], self.about, self.words)

    def row(self, **equal: object) -> Row:
        return next(row for row in self.rows if all(row[key] == value for key, value in equal.items()))

    def percent(self, column: str, **equal: object) -> str:
        return self.words.percent(self.row(**equal)[column])

    def ends(self, column: str) -> tuple[Row, Row]:
        """The rows with the lowest and the highest figure."""
        return min(self.rows, key=lambda row: row[column]), max(self.rows, key=lambda row: row[column])

    def say(self, key: str, value: object) -> str:
        return case_text(self.about, key, self.row(**{key: value}), self.words)

    def case(self, row: Row, *keys: str) -> str:
        return cases_text(self.about, keys, row, self.words)

    def alone(self, row: Row, column: str, *keys: str) -> str:
        """One figure as a sentence, for where there is no range to speak of."""
        figure, what = self.words.percent(row[column]), self.about.label(column, self.words)
        return self.words("answer.single", case=self.case(row, *keys), what=what, chance=figure)

    def long(self, *columns: str) -> Grid:
        figures = columns or self.about.of_kind("chance", "mean", "change")
        return long_grid(self.about, self.rows, figures, self.words)

    def wide(self, column: str, across: str) -> Grid:
        return wide_grid(self.about, self.rows, column, across, self.words, worded=True)

    def table(self, caption: str, grid: Grid | None = None) -> Tabulation:
        return Tabulation(grid or self.long(), caption, as_csv(self.frame, guarded=True))


def found_in(frame: pd.DataFrame, words: Words) -> Found:
    return Found(frame, rows_of(frame), about_of(frame), words)


@dataclass(frozen=True)
class Material:
    survey: Survey
    as_given: Study  # before any rule was changed
    appendix: list[Tabulation] = field(default_factory=list)
    _found: dict[str, Found] = field(default_factory=dict)

    @property
    def words(self) -> Words:
        return self.survey.words

    def __call__(self, name: str, **options: object) -> Found:
        """A table for the whole study, with further ``options``."""
        if (key := f"{name} {options}") not in self._found:
            table, study = table_named(name, self.survey.study), self.survey.study
            rows = [row for case in table.cases(study) for row in self.survey.rows(table, None, {**case, **options})]
            self._found[key] = found_in(framed(table, Query(study, words=self.words), rows), self.words)
        return self._found[key]

    @functools.cached_property
    def findings(self) -> Found:
        return found_in(findings_in(self.survey), self.words)

    def title_of(self, game: str) -> str:
        return self.survey.study.game(game).title_in(self.words)

    def skipped(self) -> Iterator[Text]:
        if names := dict.fromkeys(self.survey.skipped):
            yield Text(self.words("report.skipped", scenes=self.words.join(names)), "note")

    def section(
        self, topic: str, answer: str, charted: Sequence[Found], *tables: Tabulation, usual: str = "", **caption: str
    ) -> Iterator[Block]:
        """A question, its answer, the charts and the tables. For ``usual``, see ``placed``."""
        yield Heading(self.words(f"question.{topic}"), 2)
        yield Text(answer, "answer")
        for found in charted:
            yield document.chart(found.frame, self.words, self.words(f"caption.{topic}", **caption), answer)
        for table in tables:
            yield from self.placed(table, usual)

    def placed(self, table: Tabulation, usual: str = "") -> Iterator[Block]:
        """A long table goes to the appendix. Its rows that begin with ``usual`` stay in its place."""
        if len(table.grid.rows) <= LONG:
            yield table
            return
        self.appendix.append(table)
        if excerpt := [row for row in table.grid.rows if row[0] == usual][:LONG]:
            caption = f"{table.caption} {self.words('report.excerpt', dice=usual)}"
            yield Tabulation(replace(table.grid, rows=excerpt), caption)
        else:
            yield Text(self.words("report.in_appendix"), "note")
