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
        self.live = Live(session, self._show, delay=0.1)
        self._body = self.live.place("targets")

    def refresh(self) -> None:
        self.live.follow(jobs.targets)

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
        self._rows: list[Row] | None = None
        self._cure_parts: list[tuple[int, ui.element]] = []  # labels and buttons, each after its finding's position
        self.live = Live(session, self._show, delay=_AFTER_THE_TABLE)

    def place_all(self) -> None:
        self._all = self.live.place("findings")

    def place_top(self) -> None:
        self._top = self.live.place("top-findings")

    def refresh(self) -> None:
        self.live.follow(jobs.findings)

    def _show(self, rows: list[Row]) -> None:
        """The cures come after the findings, and join them where they stand: a button may be under the pointer."""
        if self._rows is None or [(row["id"], row["message"]) for row in rows] != [
            (row["id"], row["message"]) for row in self._rows
        ]:
            self._draw(rows)
        self._rows = rows
        for position, part in self._cure_parts:
            part.visible = bool(rows[position]["remedy" if isinstance(part, ui.label) else "cure"])
            if isinstance(part, ui.label):
                part.text = rows[position]["remedy"]
            else:
                marked(part, title=rows[position]["remedy"])

    def _draw(self, rows: list[Row]) -> None:
        words = self._session.words
        self._cure_parts = []
        nothing = [] if rows else [words("report.nothing_broken")]
        with self._top.clear():
            with box("heading"):
                ui.label(words("question.findings"))
                button(words("app.all_findings", count=len(rows)), lambda: self._session.show(tab="findings"))
            notes(nothing)
            for position, row in enumerate(rows[:_TOP_FINDINGS]):
                with box("finding"):
                    ui.label(str(position + 1)).classes("rank")
                    marked(ui.label(row["headline"]).classes("message"), title=row["message"])
                    self._cure_button(position)
        with self._all.clear():
            notes(nothing)
            for position, row in enumerate(rows):
                self._card(position, row)

    def _card(self, position: int, row: Row) -> None:
        words = self._session.words
        with box("finding card"):
            ui.label(str(position + 1)).classes("rank")
            with box("message"):
                ui.label(f"{capital(words.term('kind', row['kind']))} · {row['table']}").classes("kind")
                ui.label(row["headline"]).classes("headline")
                ui.label(row["detail"])
                self._cure_parts.append((position, ui.label().classes("remedy")))
                with box("actions"):
                    button(words("app.show_table"), lambda: self._session.show(tab="tables", table=row["table"]))
                    button(words("app.intended"), lambda: self._set_aside(row))
                    self._cure_button(position)

    def _cure_button(self, position: int) -> None:
        label = self._session.words("app.try_cure")
        self._cure_parts.append((position, button(label, lambda: self._try(position), "healing", "outline")))

    def _try(self, position: int) -> None:
        """A cure that was found for other rules may be none for these."""
        if self._rows and self.live.fresh:
            self._session.table = self._rows[position]["table"]
            adopt(self._session, [name_and_value(self._rows[position]["cure"])])

    def _set_aside(self, row: Row) -> None:
        with refusals_told():
            self._session.change(append_entry(self._session.draft.text, ["intended"], row["id"]))


class ChangesTab:
    """Every figure that has moved since the pin."""

    def __init__(self, session: Session) -> None:
        self._session = session
        words = session.words
        self._empty = ui.label().classes("note")
        self.live = Live(session, self._show)
        with self.live.place("changes"):
            self._notes = box()
            self._largest = Grid(words)
            self._count = ui.label().classes("headline apart")
            self._grid = Grid(words)

    def refresh(self) -> None:
        session = self._session
        moved = session.pin and session.source and session.pin != session.source
        self._empty.text = "" if moved else session.words("app.no_changes" if session.pin else "app.no_pin")
        if moved:
            return self.live.ask(jobs.changes, session.source, session.pin, session.lang)
        return self.live.forget()

    def _show(self, moves: tuple[View, Cells]) -> None:
        view, largest = moves
        words = self._session.words
        self._count.text = words("app.moved", count=view.cells.total)
        self._largest.show(largest if view.rows else None, len(view.about.keys))
        self._grid.show(view.cells if view.rows else None, len(view.about.keys))
        self._notes.clear()
        with self._notes:
            notes(view.notes)
            notes([words("app.moved_most")] if view.rows else [], "headline")
