"""What outlives a reload: the draft, and what the designer has chosen to look at. Every open tab shows the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from probkit.app.figures.jobs import Question
from probkit.app.model.draft import Draft, Home
from probkit.app.model.form import games_by_interest, groups_around
from probkit.app.model.reading import Mistake, Path, Source
from probkit.language import Words


class Watcher(Protocol):
    def refresh(self) -> None: ...
    def mark(self) -> None: ...
    def reveal(self, path: Path, focus: bool) -> None: ...
    def close(self) -> None: ...


@dataclass
class Choice:
    """How one table is asked for and drawn."""

    question: Question
    column: str = ""
    since: Source | None = None  # the study before the edit that turned to this table: see ``jobs.table``
    held: dict[str, str] = field(default_factory=dict)  # the values of keys for which the chart has no room


@dataclass
class Session:
    draft: Draft
    lang: str = "en"
    pin: Source | None = None
    panes: str = "both"
    tab: str = "tables"
    table: str = ""
    choices: dict[str, Choice] = field(default_factory=dict)
    opened: set[str] = field(default_factory=set)  # the groups of controls
    vary: dict[str, str] = field(default_factory=dict)  # for tuning: names, and the values to try
    formulas: list[str] = field(default_factory=lambda: ["3d6", "4d6dl1"])
    formula_column: str = "chance"
    refused: tuple[Source | None, Sequence[str]] = (None, ())  # why the table on show has no figures for that study
    typing: bool = False  # the text has changed, and is read once the keys rest
    pages: list[Watcher] = field(default_factory=list)
    _home: Home | None = None  # of the study that those choices were made for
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
    def mistakes(self) -> list[Mistake]:
        checked = self.draft.checked
        source, problems = self.refused
        return [*checked.mistakes, *(checked.placed(problems) if source == checked.source else ())]

    def refresh(self) -> None:
        self.typing = False
        if self._home is not self.draft.home:
            self._home = self.draft.home
            self._first_game = ""
            self.pin = None
            self.tab = "tables"
            self.table = ""
            self.choices = {}
            self.opened = set()
            self.vary = {}
        game = games_by_interest(self.draft.good)[0]
        if game.name != self._first_game:
            self._first_game = game.name
            self.opened |= groups_around(game.rules_path, self.draft.good)
        for page in self.pages:
            page.refresh()

    def type(self, text: str) -> None:
        """Keep a keystroke, and mark the figures as old until the next ``refresh``."""
        self.draft.change(text, typed_in="text")
        self.typing = True
        for page in self.pages:
            page.mark()

    def change(self, text: str) -> None:
        self.draft.change(text)
        self.refresh()

    def show(self, **chosen: object) -> None:
        vars(self).update(chosen)
        self.refresh()

    def reveal(self, path: Path, focus: bool = True) -> None:
        """Open the groups down to this path, and bring it into view as a control and in the text."""
        self.show(opened=self.opened | groups_around(path, self.draft.good))
        for page in self.pages:
            page.reveal(path, focus)

    def choice_of(self, table: str) -> Choice:
        return self.choices.setdefault(table, Choice(Question(table)))

    def close(self) -> None:
        for page in list(self.pages):
            page.close()
