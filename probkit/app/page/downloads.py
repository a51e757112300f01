"""Taking things away: documents, the table on show, and a copy of the study."""

import functools
from collections.abc import Callable
from typing import Any

from nicegui import ui

from probkit.app.figures import jobs
from probkit.app.figures.jobs import Download
from probkit.app.page.live import Live
from probkit.app.page.session import Session
from probkit.app.page.widgets import menu, tell
from probkit.report.exports import FILE_KINDS

_DOCUMENTS = {
    "balance.html": "report_html",
    "balance.pdf": "report_pdf",
    "sheet.pdf": "sheet",
    "changes.html": "changes_html",
    "changes.pdf": "changes_pdf",
}


class Downloads:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._awaits = False  # whether this page, and not another tab, has asked for what comes
        self.live = Live(session, "download", self._deliver, of_study=False)

    def draw_menu(self) -> None:
        words = self._session.words
        with menu(words("app.download"), "download"):
            for name, phrase in _DOCUMENTS.items():
                ui.menu_item(words(f"app.{phrase}"), functools.partial(self._document, name))
            ui.separator()
            for kind in FILE_KINDS:
                ui.menu_item(words("app.table_as", kind=kind), functools.partial(self._table, kind))
            ui.separator()
            ui.menu_item(words("app.study_copy"), self._copy)

    def _document(self, name: str) -> None:
        session = self._session
        pin = session.pin if name.startswith("changes") else None
        if name.startswith("changes") and pin in (None, session.source):
            tell(session.words("app.no_changes" if pin else "app.no_pin"), "warning")
        else:
            self._fetch(jobs.document, name, pin, session.folder.name)

    def _table(self, kind: str) -> None:
        chosen = self._session.choices.get(self._session.table)
        if chosen:
            self._fetch(jobs.table_download, chosen.question, kind)

    def _fetch(self, function: Callable[..., Download], *arguments: Any) -> None:
        """Nothing is made from the last good text: a file could not be marked as old."""
        session = self._session
        if not session.draft.checked.study:
            return tell(session.words("app.mend_first"), "warning")
        self._awaits = True
        self.live.forget()
        self.live.follow(function, *arguments)
        return session.mark()

    def _deliver(self, download: Download) -> None:
        if self._awaits:
            self._awaits = False
            ui.download.content(download.content, download.name)

    def _copy(self) -> None:
        draft = self._session.draft
        name = draft.home.file.name if draft.home.file else "study.toml"
        ui.download.content(draft.text.encode(errors="replace"), name)
