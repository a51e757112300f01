"""The balancing loop: targets, findings with their cures, and what has changed since the rules were pinned."""

from collections.abc import Sequence

from nicegui import ui

from probkit.app.figures import jobs
from probkit.app.figures.cells import Cells
from probkit.app.figures.jobs import View
from probkit.app.model.changes import with_adopted
from probkit.app.model.reading import Path
from probkit.app.page.live import Live
from probkit.app.page.session import Session
from probkit.app.page.widgets import Grid, box, button, marked, notes, refusals_told, tell
from probkit.language import capital
from probkit.study.editing import append_entry
from probkit.study.overrides import name_and_value
from probkit.study.tables import Row

_TOP_FINDINGS = 3
_AFTER_THE_TABLE = 0.25  # seconds


def adopt(session: Session, changes: Sequence[tuple[str, object]]) -> None:
    """Write changes into the study. The rules before them are pinned, unless some are already."""
    with refusals_told():
        text, path = with_adopted(session.draft.text, session.draft.games, changes)
        session.pin = session.pin or session.source
        session.draft.change(text)
        session.reveal(path, focus=False)
        tell(session.words("app.adopted", changes=", ".join(f"{name} = {value}" for name, value in changes)))


class Targets:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.live = Live(session, self._show, delay=0.05)
        self._body = self.live.place("targets")

    def refresh(self) -> None:
        if source := self._session.source:
            return self.live.ask(jobs.targets, source, self._session.lang)
        return self.live.forget()

    def _show(self, rows: list[Row]) -> None:
        words = self._session.words
        self._body.clear()
        for position, row in enumerate(rows):
            verdict = words("report.met" if row["met"] else "report.missed")
            with marked(box("target", "button"), data_met="yes" if row["met"] else "no", title=verdict) as target:
                ui.icon("check_circle" if row["met"] else "cancel")
                ui.label(row["name"]).classes("name")
                ui.label(row["value"]).classes("value")
                ui.label(words("app.wanted", verdict=verdict, low=row["low"], high=row["high"])).classes("range")
            target.on("click", lambda path=("targets", position), table=row["table"]: self._open(path, table), [])
        if not rows:
            ui.label(words("app.no_targets")).classes("note")

    def _open(self, path: Path, table: str) -> None:
        self._session.table = table if " " in table else self._session.table
        self._session.reveal(path)


class Findings:
    """The largest stand under every table, and all of them in a tab of their own."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.live = Live(session, self._show, delay=_AFTER_THE_TABLE)

    def place_all(self) -> None:
        self._all = self.live.place("findings")

    def place_top(self) -> None:
        self._top = self.live.place("top-findings")

    def refresh(self) -> None:
        if source := self._session.source:
            return self.live.ask(jobs.findings, source, self._session.lang)
        return self.live.forget()

    def _show(self, rows: list[Row]) -> None:
        words = self._session.words
        for body in (self._all, self._top):
            body.clear()
        with self._top:
            with box("heading"):
                ui.label(words("question.findings"))
                button(words("app.all_findings", count=len(rows)), lambda: self._session.show(tab="findings"))
            notes([] if rows else [words("report.nothing_broken")])
            for rank, row in enumerate(rows[:_TOP_FINDINGS], 1):
                with box("finding"):
                    ui.label(str(rank)).classes("rank")
                    marked(ui.label(row["headline"]).classes("message"), title=row["message"])
                    self._cure_button(row)
        with self._all:
            notes([] if rows else [words("report.nothing_broken")])
            for rank, row in enumerate(rows, 1):
                self._card(rank, row)

    def _cure_button(self, row: Row) -> None:
        if row["cure"]:
            label = self._session.words("app.try_cure")
            marked(button(label, lambda: self._try(row), "healing", "outline"), title=row["remedy"])

    def _card(self, rank: int, row: Row) -> None:
        words = self._session.words
        with box("finding card"):
            ui.label(str(rank)).classes("rank")
            with box("message"):
                ui.label(f"{capital(words.term('kind', row['kind']))} · {row['table']}").classes("kind")
                ui.label(row["headline"]).classes("headline")
                ui.label(row["detail"])
                if row["remedy"]:
                    ui.label(row["remedy"]).classes("remedy")
                with box("actions"):
                    self._cure_button(row)
                    button(words("app.show_table"), lambda: self._session.show(tab="tables", table=row["table"]))
                    button(words("app.intended"), lambda: self._set_aside(row))

    def _try(self, row: Row) -> None:
        if self.live.fresh:
            self._session.table = row["table"]
            adopt(self._session, [name_and_value(row["cure"])])

    def _set_aside(self, row: Row) -> None:
        with refusals_told():
            self._session.change(append_entry(self._session.draft.text, ["intended"], row["id"]))


class ChangesTab:
    """Every figure that has moved since the pin."""

    def __init__(self, session: Session) -> None:
        self._session, words = session, session.words
        self._empty = ui.label().classes("note")
        self.live = Live(session, self._show)
        with self.live.place("changes"):
            self._notes, self._largest = box(), Grid(words)
            self._count, self._grid = ui.label().classes("headline apart"), Grid(words)

    def refresh(self) -> None:
        session = self._session
        moved = session.pin and session.source and session.pin != session.source
        self._empty.text = "" if moved else session.words("app.no_changes" if session.pin else "app.no_pin")
        if moved:
            return self.live.ask(jobs.changes, session.source, session.pin, session.lang)
        return self.live.forget()

    def _show(self, moves: tuple[View, Cells]) -> None:
        (view, largest), words = moves, self._session.words
        self._count.text = words("app.moved", count=view.cells.total)
        self._largest.show(largest if view.rows else None, len(view.about.keys))
        self._grid.show(view.cells if view.rows else None, len(view.about.keys))
        self._notes.clear()
        with self._notes:
            notes(view.notes)
            notes([words("app.moved_most")] if view.rows else [], "headline")
