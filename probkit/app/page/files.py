"""The study's file: opening it or another, saving it, and noticing when someone else has written it."""

import contextlib
import functools
from collections import Counter
from collections.abc import Callable

from nicegui import ui

from probkit.app.model.draft import ChangedOnDisk, text_of
from probkit.app.model.starters import beginnings
from probkit.app.page.session import Session
from probkit.app.page.widgets import (
    Uploader,
    ask_text,
    ask_which,
    box,
    button,
    menu,
    refusals_told,
    tell,
    tell_of_import,
)
from probkit.base import limits
from probkit.base.errors import InputError, located
from probkit.language import capital
from probkit.study.importing import with_roster

_WATCH = 1.0  # seconds between looks at the file
Then = Callable[[], None]


class Files:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._draft = session.draft
        self._words = session.words

    def draw_menu(self) -> None:
        words = self._words
        study = Uploader("study", limits.FILE_BYTES, words, self._take_study)
        roster = Uploader("roster", limits.ROSTER_BYTES, words, self._import_roster)
        with menu(words("app.open"), "folder_open") as items, box("two-columns"):
            with box():
                study.opens_from(ui.menu_item(words("app.open_study")))
                self.sheet_item = ui.menu_item(words("app.open_sheet"))
                roster.opens_from(ui.menu_item(words("app.open_roster")))
                ui.separator()
                ui.item_label(words("app.at_hand")).props("header")
                self._at_hand = box()
            with box():
                ui.item_label(words("app.starters")).props("header")
                for line, text in beginnings(words).items():
                    name, _, about = line.partition(": ")
                    self._item(name, capital(about), functools.partial(self._draft.start_over, text))
        items.on("before-show", self._list_studies, [])

    def draw_banner(self) -> None:
        with box("warning banner options") as self._banner:
            self._changed = ui.label()
            button(self._words("app.load_theirs"), self._load, look="outline")
        self._banner.visible = False
        ui.timer(_WATCH, self._watch)

    def refresh(self) -> None:
        self._banner.visible = self._banner.visible and self._has_changed_on_disk()
        file = self._draft.home.file
        self._changed.text = self._words("app.changed_on_disk", file=file.name if file else "")

    def save(self, overwrite: bool = False, then: Then = lambda: None) -> None:
        words = self._words
        draft = self._draft

        def saved() -> None:
            self._session.refresh()
            tell(words("app.saved" if draft.checked.study else "app.saved_mistakes", file=draft.home.file))
            then()

        def save_as(name: str) -> None:
            draft.save_as(name)
            saved()

        if draft.home.file is None:
            return ask_text(
                words("app.ask_name"), words("app.file_name"), "study.toml", words, words("app.save"), save_as
            )
        with refusals_told():
            try:
                draft.save(overwrite)
            except ChangedOnDisk:
                ways = {words("app.load_theirs"): self._load, words("app.overwrite"): lambda: self.save(True, then)}
                return ask_which(words("app.ask_which", file=draft.home.file), words("app.cancel"), ways)
            saved()
        return None

    def _has_changed_on_disk(self) -> bool:
        with contextlib.suppress(InputError):  # Save says why a file cannot be read
            return self._draft.has_changed_on_disk()
        return False

    def _watch(self) -> None:
        """An outside edit is taken up at once where nothing is lost by that, unless it was just undone."""
        draft = self._draft
        has_changed = self._has_changed_on_disk()
        if has_changed and not draft.unsaved and not draft.can_redo and not self._banner.visible:
            self._load()
            tell(self._words("app.loaded", file=draft.home.file.name if draft.home.file else ""))
        else:
            self._banner.visible = has_changed

    def _load(self) -> None:
        with refusals_told():
            self._draft.load_from_disk()
        self._session.refresh()

    def _list_studies(self) -> None:
        files = self._draft.studies_at_hand()
        in_several_folders = len({file.parent for file in files}) > 1
        with self._at_hand.clear():
            for file in files:
                folder = str(file.parent) if in_several_folders else ""
                self._item(file.name, folder, functools.partial(self._draft.switch_to, file))
            if not files:
                ui.item_label(self._words("app.none_at_hand")).props("header").classes("note")

    def _item(self, name: str, caption: str, switch: Then) -> None:
        with ui.menu_item(on_click=lambda: self._leave(switch)), ui.item_section():
            ui.item_label(name)
            ui.item_label(caption).props("caption")

    def _leave(self, switch: Then) -> None:
        """Go to another study, after asking what is to become of unsaved work."""
        words = self._words

        def go() -> None:
            with refusals_told():
                switch()
                self._session.refresh()

        if self._draft.unsaved:
            ways: dict[str, Then] = {words("app.discard"): go, words("app.save_first"): lambda: self.save(then=go)}
            ask_which(words("app.ask_unsaved"), words("app.cancel"), ways)
        else:
            go()

    def _take_study(self, content: bytes, name: str) -> None:
        with located(name):
            text_of(content)  # what is no text at all is refused before anything is asked
        self._leave(lambda: self._draft.take_upload(content, name))

    def _import_roster(self, content: bytes, name: str) -> None:
        if self._draft.checked.data is None:
            return tell(self._words("app.mend_first"), "warning")
        imported = with_roster(content, name, self._draft.text)
        self._session.change(imported.text)
        kinds = Counter(kind for *_, kind in {(one.game, one.character, one.change) for one in imported.changes})
        summary = self._words("app.imported", added=kinds["added"], changed=kinds["updated"])
        return tell_of_import(summary, imported.notes, self._words)
