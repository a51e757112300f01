"""What outlives a reload: the draft, and what the designer has chosen to look at. Every open tab shows the same."""

import functools
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from probkit.app.figures.advice import Link
from probkit.app.figures.jobs import LogFile, Question
from probkit.app.figures.worker import Work
from probkit.app.model.draft import Draft
from probkit.app.model.form import games_by_interest, groups_around
from probkit.app.model.reading import Mistake, Path, Source
from probkit.language import Words
from probkit.study.model import Study


class Watcher(Protocol):
    def refresh(self) -> None: ...
    def mark(self) -> None: ...
    def reveal(self, path: Path, focus: bool) -> None: ...


@dataclass(eq=False)
class Choice:
    """How one table is asked for and drawn."""

    question: Question
    column: str = ""
    since: Source | None = None  # the study before the edit that turned to this table: see ``jobs.Drawing``
    held: dict[str, str] = field(default_factory=dict)  # the values of keys for which the chart has no room


@dataclass
class Session:
    draft: Draft
    lang: str = "en"
    pin: Source | None = None
    panes: str = "both"
    data_table: Path = ()
    tab: str = "tables"
    table: str = ""
    choices: dict[str, Choice] = field(default_factory=dict)
    opened: set[str] = field(default_factory=set)  # the groups of controls
    vary: dict[str, str] = field(default_factory=dict)  # for tuning: names, and the values to try
    formulas: list[str] = field(default_factory=lambda: ["3d6", "4d6dl1"])
    formula_column: str = "chance"
    formula_trials: str = ""
    log: LogFile = field(default_factory=LogFile)
    typing: bool = False  # the text has changed, and is read once the keys rest
    pages: list[Watcher] = field(default_factory=list)
    _works: dict[str, Work] = field(default_factory=dict)
    _study: object = None  # that those choices were made for
    _refused: Sequence[str] = ()  # as the pages last showed it
    _first_game: str = ""

    @property
    def words(self) -> Words:
        return Words(self.lang, typeset=True)

    @property
    def source(self) -> Source | None:
        """What the figures are worked out from."""
        good = self.draft.good
        return good.source if good else None

    @property
    def study(self) -> Study:
        """As it was last valid."""
        good = self.draft.good
        return (good and good.study) or Study()

    @property
    def mistakes(self) -> list[Mistake]:
        checked = self.draft.checked
        return [*checked.mistakes, *checked.placed(self._refusal())]

    @functools.cached_property
    def folder(self) -> tempfile.TemporaryDirectory[str]:
        """In which documents are made."""
        return tempfile.TemporaryDirectory(prefix="probkit-", ignore_cleanup_errors=True)

    def work(self, name: str) -> Work:
        if name not in self._works:
            games = self.draft.games
            self._works[name] = Work(games, self._hear, keeps_its_process=name == "table", remembers=name != "download")
        return self._works[name]

    def _refusal(self) -> Sequence[str]:
        """Why the table on show has no figures for the text as it is."""
        table = self.work("table")
        if table.job and table.answer and table.answer.refusal and self.draft.checked.source in table.job.arguments[:1]:
            return table.answer.refusal.problems
        return ()

    def _hear(self) -> None:
        if not self.typing and self._refusal() != self._refused:
            self.refresh()
        else:
            self.mark()

    def mark(self) -> None:
        for page in self.pages:
            page.mark()

    def refresh(self) -> None:
        self.typing = False
        if self._study is not self.draft.home.study:
            self._study = self.draft.home.study
            for work in self._works.values():
                work.forget()
            self._first_game = ""
            self.pin = None
            self.tab = "tables"
            self.table = ""
            self.data_table = ()
            self.choices = {}
            self.opened = set()
            self.vary = {}
            self.log = LogFile()
        game = games_by_interest(self.draft.good)[0]
        if game.name != self._first_game:
            self._first_game = game.name
            self.opened |= groups_around(game.rules_path, self.draft.good)
        for page in self.pages:
            page.refresh()
        self._refused = self._refusal()

    def type(self, text: str) -> None:
        """Keep a keystroke, and mark the figures as old until the next ``refresh``."""
        self.draft.change(text, typed_in="text")
        self.typing = True
        self.mark()

    def change(self, text: str) -> None:
        self.draft.change(text)
        self.refresh()

    def show(self, **chosen: object) -> None:
        vars(self).update(chosen)
        self.refresh()

    def reveal(self, path: Path, focus: bool = True) -> None:
        """Open the groups down to this path, and bring it into view as a control and in the text."""
        if path[:3:2] == ("games", "data"):
            self.show(panes="data" if path[3:] else self.panes, data_table=path[:4] if path[3:] else self.data_table)
        else:
            self.show(
                opened=self.opened | groups_around(path, self.draft.good), panes=self.panes.replace("data", "both")
            )
        for page in self.pages:
            page.reveal(path, focus)

    def choice_of(self, table: str) -> Choice:
        return self.choices.setdefault(table, Choice(Question(table)))

    def turn_to(self, link: Link) -> None:
        """Choose a table with its chart on a column, from the next ``refresh`` on."""
        self.choices[link.table] = Choice(
            Question(link.table, tuple(link.options.items())), link.column, None, dict(link.held)
        )
        self.table = link.table

    def leave(self, page: Watcher) -> None:
        """Work goes on through a reload, but not for nobody."""
        self.pages.remove(page)
        for work in self._works.values():
            if work.running and not self.pages:
                work.forget()

    def close(self) -> None:
        for work in self._works.values():
            work.close()
        if "folder" in vars(self):
            self.folder.cleanup()
