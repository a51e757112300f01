"""A playtest's log, held against the study's rules."""

import contextlib
from typing import Any

from nicegui import ui

from probkit.app.figures import jobs
from probkit.app.figures.jobs import View
from probkit.app.model.form import games_by_interest
from probkit.app.model.wording import table_title
from probkit.app.page.live import Live
from probkit.app.page.session import Session
from probkit.app.page.widgets import Grid, Plot, Uploader, box, button, choice, entry, notes
from probkit.balance.playtest_outcomes import outcomes_of
from probkit.base import limits
from probkit.base.errors import InputError


class PlaytestTab:
    def __init__(self, session: Session) -> None:
        self._session = session
        words = session.words
        uploader = Uploader("log", limits.LOG_BYTES, words, lambda content, name: self._set(content=content, name=name))
        with box("options"):
            self._table = choice(words("app.rolled_on"), {}, None, lambda table: self._set(table=table)).classes(
                "grows"
            )
            self._by = entry(words("app.split_by"), session.log.by, lambda by: self._set(by=by), "player").classes(
                "narrow"
            )
            uploader.opens_from(button(words("app.upload_log"), None, "upload", "outline"))
        self._help = ui.label().classes("note")
        self.live = Live(session, "playtest", self._show)
        with self.live.place():
            self._verdict = ui.label().classes("headline")
            self._plot = Plot(words)
            self._grid = Grid(words)
            self._notes = box()

    def refresh(self) -> None:
        session = self._session
        words = session.words
        headings = {"": ["roll", "result"]}
        for table in (table for game in games_by_interest(session.draft.good) for table in game.tables):
            with contextlib.suppress(InputError):  # it has no outcomes to count
                headings[table.name] = [*outcomes_of(table).keys, "outcome"]
        if session.log.table not in headings:
            session.log = session.log._replace(table="")
        log = session.log
        titles = {name: table_title(name, session.study, words) if name else words("app.any_dice") for name in headings}
        self._table.set_options(titles, value=log.table)
        needs = words("app.log_help", headings=words.join(headings[log.table]))
        self._help.text = f"{log.name}: {needs}" if log.name else needs
        if log.name:
            self.live.follow(jobs.playtest, log, topic=log.name)
        else:
            self.live.forget()

    def _set(self, **parts: Any) -> None:
        log = self._session.log._replace(**parts)
        if log != self._session.log and log.table is not None:
            self._session.show(log=log)

    def _show(self, view: View) -> None:
        verdict, *others = view.notes
        self._verdict.text = verdict
        self._plot.show(view.chart.options if view.chart else None)
        self._grid.show(view.cells, len(view.about.keys))
        with self._notes.clear():
            notes(others)
