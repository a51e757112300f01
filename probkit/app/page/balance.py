"""The balancing loop: targets, findings with their cures, and what has changed since the rules were pinned."""

import functools

from nicegui import ui

from probkit.app.figures import advice
from probkit.app.figures.advice import Found, Link, Moved, TypedChanges, Verdict
from probkit.app.model.changes import with_adopted
from probkit.app.page.live import Live
from probkit.app.page.session import Session
from probkit.app.page.widgets import Grid, box, button, marked, notes, refusals_told, tell
from probkit.language import Words, capital
from probkit.study.editing import set_value
from probkit.study.tables import Row

_TOP_FINDINGS = 3
_AFTER_THE_TABLE = 0.25  # seconds


def adopt(session: Session, changes: TypedChanges) -> None:
    """Write changes into the study. The rules before them are pinned, unless some are already."""
    with refusals_told():
        text, path = with_adopted(session.draft.text, session.draft.games, changes)
        session.pin = session.pin or session.source
        session.draft.change(text)
        session.reveal(path, focus=False)
        tell(session.words("app.adopted", changes=advice.changes_text(changes, session.study, session.words)))


def verdict_line(verdict: Verdict, words: Words, tag: str = "div") -> ui.element:
    said = words("report.met" if verdict.met else "report.missed")
    with marked(box("target", tag), data_met="yes" if verdict.met else "no", title=verdict.name) as line:
        ui.icon("check_circle" if verdict.met else "cancel")
        ui.label(verdict.name).classes("name")
        ui.label(verdict.value).classes("value")
        if verdict.low:
            ui.label(words("app.wanted", verdict=said, low=verdict.low, high=verdict.high)).classes("range")
    return line


class Targets:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.live = Live(session, "targets", self._show, delay=0.1)
        self._body = self.live.place()

    def refresh(self) -> None:
        self.live.follow(advice.targets)

    def _show(self, verdicts: list[Verdict]) -> None:
        words = self._session.words
        self._body.clear()
        for position, verdict in enumerate(verdicts):
            verdict_line(verdict, words, "button").on(
                "click", functools.partial(self._open, position, verdict.link), []
            )
            if verdict.remedy:
                self._draw_cure(verdict)
        if not verdicts:
            ui.label(words("app.no_targets")).classes("note")

    def _draw_cure(self, verdict: Verdict) -> None:
        with box("cure"):
            marked(ui.label(verdict.remedy), title=verdict.remedy)
            if verdict.cure:
                button(self._session.words("app.try_cure"), functools.partial(self._try, verdict), "healing")

    def _try(self, verdict: Verdict) -> None:
        """A cure that was found for other rules may be none for these."""
        if self.live.current:
            adopt(self._session, verdict.cure)

    def _open(self, position: int, link: Link | None) -> None:
        if link:
            self._session.turn_to(link)
            self._session.tab = "tables"
        self._session.reveal(("targets", position), focus=False)


class Findings:
    """The largest stand under every table, and all of them in a tab of their own."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._rows: list[Row] | None = None
        self._drawn: object = None
        self._cure_parts: list[tuple[int, ui.element]] = []  # labels and buttons, each after its finding's position
        self.live = Live(session, "findings", self._show, _AFTER_THE_TABLE, session.words("app.working_on"))

    def place_all(self) -> None:
        self._all = self.live.place()

    def place_top(self) -> None:
        self._top = self.live.place("top-findings")

    def refresh(self) -> None:
        self.live.follow(advice.findings)

    def _show(self, found: Found) -> None:
        """The cures come after the findings, and join them where they stand: a button may be under the pointer."""
        rows = found.rows
        drawn = [(row["id"], row["message"]) for row in rows], found.aside, found.notes
        if drawn != self._drawn:
            self._drawn = drawn
            self._draw(found)
        self._rows = rows
        for position, part in self._cure_parts:
            part.visible = bool(rows[position]["remedy" if isinstance(part, ui.label) else "cure"])
            if isinstance(part, ui.label):
                part.text = rows[position]["remedy"]
            else:
                marked(part, title=rows[position]["remedy"])

    def _draw(self, found: Found) -> None:
        rows = found.rows
        words = self._session.words
        self._cure_parts = []
        with self._top.clear():
            with box("heading"):
                ui.label(words("question.findings"))
                button(words("app.all_findings", count=len(rows)), lambda: self._session.show(tab="findings"))
            notes([] if rows else found.notes[:1])
            for position, row in enumerate(rows[:_TOP_FINDINGS]):
                with box("finding"):
                    ui.label(str(position + 1)).classes("rank")
                    marked(ui.label(row["headline"]).classes("message"), title=row["message"])
                    self._cure_button(position)
        with self._all.clear():
            for position, row in enumerate(rows):
                if position == 0 or row["broken"] != rows[position - 1]["broken"]:
                    notes([words("verdict.broken" if row["broken"] else "verdict.look")], "headline apart")
                self._card(position, row)
            notes(found.notes)
            notes([words("app.set_aside")] if found.aside else [], "headline apart")
            for id, headline in found.aside.items():
                with box("finding aside"):
                    marked(ui.label(headline).classes("message"), title=id)
                    button(words("app.bring_back"), functools.partial(self._set_aside, [id], False), "undo")

    def _card(self, position: int, row: Row) -> None:
        words = self._session.words
        with box("finding card"):
            ui.label(str(position + 1)).classes("rank")
            with box("message"):
                ui.label(f"{capital(words.term('kind', row['kind']))} · {row['title']}").classes("kind")
                ui.label(row["headline"]).classes("headline")
                ui.label(row["detail"])
                self._cure_parts.append((position, ui.label().classes("remedy")))
                with box("actions"):
                    button(words("app.show_table"), lambda: self._show_table(row["link"]))
                    button(words("app.intended"), lambda: self._set_aside(row["ids"], True))
                    self._cure_button(position)

    def _cure_button(self, position: int) -> None:
        label = self._session.words("app.try_cure")
        self._cure_parts.append((position, button(label, lambda: self._try(position), "healing", "outline")))

    def _try(self, position: int) -> None:
        """A cure that was found for other rules may be none for these."""
        if self._rows and self.live.fresh:
            self._session.turn_to(self._rows[position]["link"])
            adopt(self._session, self._rows[position]["changes"])

    def _show_table(self, link: Link) -> None:
        self._session.turn_to(link)
        self._session.show(tab="tables")

    def _set_aside(self, ids: list[str], is_meant: bool) -> None:
        others = [one for one in self._session.study.intended if one not in ids]
        wanted = [*others, *ids] if is_meant else others
        with refusals_told():
            self._session.change(set_value(self._session.draft.text, ["intended"], wanted))


class ChangesTab:
    """Every figure that has moved since the pin."""

    def __init__(self, session: Session) -> None:
        self._session = session
        words = session.words
        self._empty = ui.label().classes("note")
        self.live = Live(session, "changes", self._show)
        with self.live.place():
            self._notes = box()
            self._largest = Grid(words)
            self._count = ui.label().classes("headline apart")
            self._grid = Grid(words)

    def refresh(self) -> None:
        session = self._session
        moved = session.pin and session.source and session.pin != session.source
        self._empty.text = "" if moved else session.words("app.no_changes" if session.pin else "app.no_pin")
        if moved:
            return self.live.follow(advice.changes, session.pin)
        return self.live.forget()

    def _show(self, moved: Moved) -> None:
        words = self._session.words
        self._count.text = words("app.moved", count=moved.every.total)
        is_long = moved.every.total > moved.largest.total
        self._largest.show(moved.largest if is_long else None)
        self._grid.show(moved.every if moved.every.rows else None)
        with self._notes.clear():
            notes(moved.differences, "difference")
            notes([words("app.moved_most")] if is_long else [], "headline apart")
