"""What the parts of a report draw on: the study's tables, each worked out once."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from probkit.balance.findings import findings_in
from probkit.balance.survey import Survey
from probkit.base.errors import LimitError
from probkit.language import Words
from probkit.report import document
from probkit.report.document import Block, Heading, Tabulation, Text
from probkit.report.grids import Grid, long_grid, wide_grid
from probkit.study.model import Study
from probkit.study.tables import Options, Query, Row
from probkit.tables.asking import framed
from probkit.tables.catalog import table_named
from probkit.tables.frames import About, about_of, rows_of
from probkit.tables.phrases import case_text, cases_text

LONG = 24  # a table with more rows goes to the appendix


@dataclass(frozen=True)
class Found:
    """Some rows of a table, and ways to say them."""

    rows: list[Row]
    about: About
    words: Words
    columns: Sequence[str]

    @property
    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.rows, columns=list(self.columns))
        frame.attrs["probkit"] = vars(self.about)
        return frame

    def where(self, **among: Any) -> "Found":
        """The rows with these values, or with one of those in a list."""
        wanted = {key: value if isinstance(value, list) else [value] for key, value in among.items()}
        kept = [row for row in self.rows if all(row[key] in values for key, values in wanted.items())]
        return replace(self, rows=kept)

    def row(self, **equal: object) -> Row:
        return next(row for row in self.rows if all(row[key] == value for key, value in equal.items()))

    def values(self, key: str) -> list[Any]:
        return list(dict.fromkeys(row[key] for row in self.rows))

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
        grid = long_grid(self.about, self.rows, figures, self.words)
        changes = {self.about.label(name, self.words) for name in self.about.of_kind("change")}
        header = [self.words("report.in_points", what=name) if name in changes else name for name in grid.header]
        return replace(grid, header=header)

    def wide(self, column: str, across: str) -> Grid:
        return wide_grid(self.about, self.rows, column, across, self.words, worded=True)


def found_in(frame: pd.DataFrame, words: Words) -> Found:
    return Found(rows_of(frame), about_of(frame), words, list(frame.columns))


@dataclass(frozen=True)
class Material:
    survey: Survey
    as_given: Study  # before any rule was changed
    appendix: list[Tabulation] = field(default_factory=list)
    simulated: list[str] = field(default_factory=list)  # the names of what the study has simulated
    _found: dict[str, Found] = field(default_factory=dict)

    @property
    def words(self) -> Words:
        return self.survey.words

    def __call__(self, name: str, **options: object) -> Found:
        """A table for the whole study, with further ``options``."""
        cases = table_named(name, self.survey.study).cases(self.survey.study)
        return self.of_cases(name, [{**case, **options} for case in cases])

    def of_cases(self, name: str, cases: Sequence[Options]) -> Found:
        if (key := f"{name} {cases}") not in self._found:
            table, study = table_named(name, self.survey.study), self.survey.study
            rows = [row for case in cases for row in self.survey.rows(table, None, case)]
            self._found[key] = found_in(framed(table, Query(study, words=self.words), rows), self.words)
        return self._found[key]

    def is_changed(self, game: str, setting: str) -> bool:
        study = self.survey.study
        return bool(getattr(study.section(game).rules, setting) != getattr(study.game(game).blank.rules, setting))

    @functools.cached_property
    def findings(self) -> Found:
        return found_in(findings_in(self.survey), self.words)

    def title_of(self, game: str) -> str:
        return self.survey.study.game(game).title_in(self.words)

    def skipped(self) -> Iterator[Text]:
        if names := dict.fromkeys(self.survey.skipped):
            yield Text(self.words("report.skipped", scenes=self.words.join(names)), "note")

    def section(self, topic: str, shows: str, answer: str, *charted: Found, **caption: str) -> Iterator[Block]:
        """A question, its answer and the charts. Findings whose ids begin with ``shows`` link to it."""
        yield Heading(self.words(f"question.{topic}"), 2, anchor=shows)
        yield Text(answer, "answer")
        for found in charted:
            yield self.chart(found, self.words(f"caption.{topic}", **caption), answer)

    def chart(self, found: Found, caption: str, answer: str) -> Block:
        """Or a note, where even the part of a table that a section charts is too large."""
        try:
            return document.chart(found.frame, self.words, caption, answer)
        except LimitError:
            return Text(self.words("report.no_chart"), "note")

    def placed(self, grid: Grid, caption: str, excerpt: Grid | None = None, of: str = "") -> Iterator[Block]:
        """A long table goes to the appendix. An ``excerpt`` stays in its place, and ``of`` says what that covers."""
        if len(grid.rows) <= LONG:
            yield Tabulation(grid, caption)
            return
        self.appendix.append(Tabulation(grid, caption))
        if excerpt and len(excerpt.rows) <= LONG:
            yield Tabulation(excerpt, f"{caption} {self.words('report.excerpt', of=of)}")
        else:
            yield Text(self.words("report.in_appendix"), "note")
