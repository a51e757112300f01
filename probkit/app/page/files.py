"""Bringing a study in and taking it away: starters, uploads, Save and downloads."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from nicegui import events, ui

from probkit.app.figures import jobs
from probkit.app.figures.jobs import Download
from probkit.app.model.draft import ChangedOnDisk, text_of
from probkit.app.model.starters import beginnings
from probkit.app.page.live import Live
from probkit.app.page.session import Session
from probkit.app.page.widgets import box, button, marked, refusals_told, sentence, tell
from probkit.base import limits
from probkit.base.errors import InputError, located
from probkit.language import capital
from probkit.report.exports import FILE_KINDS
from probkit.study.importing import with_roster

_DOCUMENTS = {"balance.html": "report_html", "balance.pdf": "report_pdf", "sheet.pdf": "sheet"}


class Files:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._dialogs = box()
        self.live = Live(session, self._deliver, of_study=False)

    def draw_menus(self) -> None:
        words = self._session.words
        study = self._uploader("study", limits.FILE_BYTES, self._open_study)
        roster = self._uploader("roster", limits.ROSTER_BYTES, self._import_roster)
        with _menu(words("app.open"), "folder_open"):
            ui.item_label(words("app.starters")).props("header")
            for line, text in beginnings(words).items():
                name, _, about = line.partition(": ")
                with ui.menu_item(on_click=lambda text=text: self._start_over(text)), ui.item_section():
                    ui.item_label(name)
                    ui.item_label(capital(about)).props("caption")
            ui.separator()
            for label, uploader in ((words("app.open_study"), study), (words("app.open_roster"), roster)):
                ui.menu_item(label).on("click", js_handler=f"() => getElement({uploader.id}).$refs.qRef.pickFiles()")
        with _menu(words("app.download"), "download"):
            for name, phrase in _DOCUMENTS.items():
                ui.menu_item(words(f"app.{phrase}"), lambda name=name: self._document(name))
            ui.separator()
            for kind in FILE_KINDS:
                ui.menu_item(words("app.table_as", kind=kind), lambda kind=kind: self._table(kind))
            ui.separator()
            ui.menu_item(words("app.study_copy"), self._copy)

    def save(self, overwrite: bool = False) -> None:
        draft = self._session.draft
        if draft.home.file is None:
            return self._ask_name()
        with refusals_told():
            try:
                draft.save(overwrite)
            except ChangedOnDisk:
                return self._ask_which()
            self._saved()
        return None

    def close(self) -> None:
        self.live.close()
        if self._folder:
            self._folder.cleanup()

    def _saved(self) -> None:
        draft = self._session.draft
        self._session.refresh()
        tell(self._session.words("app.saved" if draft.checked.study else "app.saved_mistakes", file=draft.home.file))

    @contextmanager
    def _dialog(self, question: str) -> Iterator[ui.dialog]:
        self._dialogs.clear()
        with self._dialogs, ui.dialog().props("transition-duration=0") as dialog, ui.card().classes("question"):
            ui.label(question)
            yield dialog
        dialog.open()

    def _ask_name(self) -> None:
        words = self._session.words

        def save() -> None:
            try:
                self._session.draft.save_as(name.value)
            except InputError as error:
                refusal.text = sentence(str(error))
            else:
                dialog.close()
                self._saved()

        with self._dialog(words("app.ask_name")) as dialog:
            name = ui.input(words("app.file_name"), value="study.toml").props("dense outlined autofocus")
            name.on("keydown.enter", save, [])
            refusal = ui.label().classes("refusal")
            with box("actions"):
                button(words("app.cancel"), dialog.close)
                button(words("app.save"), save, look="filled")

    def _ask_which(self) -> None:
        session = self._session
        words = self._session.words

        def load() -> None:
            with refusals_told():
                session.draft.load_from_disk()
            session.refresh()

        def closing(then: Callable[[], Any]) -> Callable[[], Any]:
            return lambda: (dialog.close(), then())

        with self._dialog(words("app.ask_which", file=session.draft.home.file)) as dialog, box("actions"):
            button(words("app.cancel"), dialog.close).props("data-autofocus")
            button(words("app.load_theirs"), closing(load), look="outline")
            button(words("app.overwrite"), closing(lambda: self.save(overwrite=True)), look="outline")

    def _start_over(self, text: str) -> None:
        self._session.draft.start_over(text)
        self._session.refresh()
        tell(self._session.words("app.started"))

    def _uploader(self, name: str, limit: limits.Limit, take: Callable[[bytes, str], None]) -> ui.upload:
        most = limit.most

        async def received(event: events.UploadEventArguments) -> None:
            content = await event.file.read()
            uploader.reset()
            with refusals_told():
                limit.check(len(content))
                take(content, event.file.name)

        uploader = ui.upload(auto_upload=True, max_file_size=most, on_upload=received).classes("hidden")
        uploader.on_rejected(lambda: tell(self._session.words("app.too_large", most=f"{most:,}"), "negative"))
        return marked(uploader, data_upload=name)

    def _open_study(self, content: bytes, name: str) -> None:
        with located(name):
            self._start_over(text_of(content))

    def _import_roster(self, content: bytes, name: str) -> None:
        session = self._session
        if session.draft.checked.data is None:
            return tell(session.words("app.mend_first"), "warning")
        imported = with_roster(content, name, session.draft.text)
        session.change(imported.text)
        kinds = Counter(kind for *_, kind in {(one.game, one.character, one.change) for one in imported.changes})
        summary = session.words("app.imported", added=kinds["added"], changed=kinds["updated"])
        return tell("\n".join([summary, *map(sentence, imported.notes)]), "warning" if imported.notes else None)

    def _document(self, name: str) -> None:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="probkit-", ignore_cleanup_errors=True)
        self._fetch(jobs.document, name, self._session.lang, self._folder.name)

    def _table(self, kind: str) -> None:
        chosen = self._session.choices.get(self._session.table)
        if chosen:
            self._fetch(jobs.table_download, chosen.question, kind, self._session.lang)

    def _fetch(self, function: Callable[..., Download], *arguments: Any) -> None:
        """Nothing is made from the last good text: a file could not be marked as old."""
        if not self._session.draft.checked.study:
            return tell(self._session.words("app.mend_first"), "warning")
        self.live.forget()
        return self.live.ask(function, self._session.source, *arguments)

    def _deliver(self, download: Download) -> None:
        ui.download.content(download.content, download.name)

    def _copy(self) -> None:
        draft = self._session.draft
        name = draft.home.file.name if draft.home.file else "study.toml"
        self._deliver(Download(name, draft.text.encode(errors="replace")))


@contextmanager
def _menu(label: str, icon: str) -> Iterator[None]:
    with (
        marked(button(label, None, icon).classes("shrinks"), aria_label=label),
        ui.menu().props("transition-duration=0"),
    ):
        yield
