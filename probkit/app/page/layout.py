"""The whole page: a bar on top, the study on the left, and its figures on the right."""

import json
from collections.abc import Callable
from importlib import resources
from typing import Protocol

from nicegui import events, ui

from probkit.app.model.reading import Path
from probkit.app.page.balance import ChangesTab, Findings, Targets
from probkit.app.page.downloads import Downloads
from probkit.app.page.files import Files
from probkit.app.page.levers import LeversTab
from probkit.app.page.live import Live
from probkit.app.page.playtest import PlaytestTab
from probkit.app.page.scratchpad import ScratchpadTab
from probkit.app.page.session import Session
from probkit.app.page.study import StudyPane
from probkit.app.page.tables import TablesTab
from probkit.app.page.tuning import TuningTab
from probkit.app.page.widgets import Island, box, button, icon_button, marked
from probkit.language import LANGUAGES, Words

_TABS = ("tables", "findings", "levers", "tune", "changes", "playtest", "scratchpad")
_PANES = ("controls", "both", "text", "data")


class _Part(Protocol):
    live: Live

    def refresh(self) -> None: ...


_OTHER_TABS: dict[str, Callable[[Session], _Part]] = {
    "tables": TablesTab,
    "levers": LeversTab,
    "tune": TuningTab,
    "changes": ChangesTab,
    "playtest": PlaytestTab,
    "scratchpad": ScratchpadTab,
}


def build(session: Session) -> None:
    files = resources.files(__package__)
    ui.add_head_html(f"<style>{files.joinpath('page.css').read_text(encoding='utf-8')}</style>")
    ui.add_head_html(f"<script>{files.joinpath('page.js').read_text(encoding='utf-8')}</script>")
    ui.colors(primary="#17548a", negative="#b3261e", warning="#f3d9a4")
    page = Page(session)
    session.pages.append(page)
    ui.context.client.on_delete(lambda: session.leave(page))
    ui.context.client.on_connect(page.refresh)
    ui.on("shortcut", lambda event: page.shortcuts[event.args]())
    ui.on("part", _joiner_of_parts())
    session.refresh()


def _joiner_of_parts() -> Callable[[events.GenericEventArguments], None]:
    """A long event comes in parts: see page.js."""
    parts: list[str] = []

    def take(event: events.GenericEventArguments) -> None:
        parts.append(event.args["text"])
        if event.args["last"]:
            whole = "".join(parts)
            parts.clear()
            event.client.handle_event(json.loads(whole))

    return take


class Page:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._lang = ""
        self._root = box("workbench")
        self._told: set[str] = set()  # the warnings that stand beside the text
        self.shortcuts: dict[str, Callable[[], None]] = {}

    def refresh(self) -> None:
        session = self._session
        with self._root:
            if self._lang != session.lang:
                self._draw()
            self._refresh_bar()
            marked(self._root, data_panes=session.panes, data_tab=session.tab)
            self._tabs.value = session.tab
            self._shown.value = session.tab
            self._panes.value = session.panes
            for part in self._parts():
                part.refresh()
            for name in _TABS:
                if name not in (session.tab, "tune"):  # a search goes on until it is stopped
                    self._shown_in[name][0].live.drop_if_outdated()
            self._study.refresh()
            self._files.refresh()
            self._told = {mistake.message for mistake in session.mistakes}
            self.mark()

    def mark(self) -> None:
        marked(self._root, data_unsaved="yes" if self._session.draft.unsaved else "no")
        told = set(self._told)
        for part in self._parts():
            part.live.mark(told)
        self._downloads.live.mark(told)

    def _parts(self) -> list[_Part]:
        """Those with figures that are on show, the most urgent first."""
        return [*self._shown_in[self._session.tab], self._targets]

    def reveal(self, path: Path, focus: bool) -> None:
        self._study.reveal(path, focus)

    def _draw(self) -> None:
        session = self._session
        words = self._session.words
        self._root.clear()
        self._lang = session.lang
        ui.run_javascript(f"document.documentElement.lang = {session.lang!r}")
        with marked(box("cut-off"), role="alert"):
            ui.label(words("app.cut_off"))
            button(words("app.study_copy"), None, "download", "outline").on("click", js_handler="downloadText")
        with Island(), box("bar", "header"):
            self._draw_bar()
        with Island(), box("study"):
            self._panes = ui.toggle({name: words(f"app.{name}") for name in _PANES}, value=session.panes)
            self._panes.props("dense no-caps unelevated").classes("panes")
            self._panes.on_value_change(lambda event: self._choose(panes=event.value))
            self._study = StudyPane(session)
            self._study.data.uploader.opens_from(self._files.sheet_item)
        with Island(), box("results", "main"):
            self._draw_results()

    def _choose(self, **chosen: str) -> None:
        if any(getattr(self._session, name) != value for name, value in chosen.items()):
            self._session.show(**chosen)

    def _draw_bar(self) -> None:
        session = self._session
        words = self._session.words

        def refreshing(action: Callable[[], None]) -> Callable[[], None]:
            def run() -> None:
                action()
                session.refresh()

            return run

        self._files = Files(session)
        self._downloads = Downloads(session)
        self.shortcuts = {"undo": refreshing(session.draft.undo), "redo": refreshing(session.draft.redo)}
        self.shortcuts["save"] = self._files.save
        ui.label("probkit").classes("brand")
        self._name = ui.label().classes("file")
        self._unsaved = ui.label(words("app.unsaved")).classes("unsaved")
        ui.space()
        self._undo = icon_button(words("app.undo"), self.shortcuts["undo"], "undo")
        self._redo = icon_button(words("app.redo"), self.shortcuts["redo"], "redo")
        button(words("app.save"), lambda: self._files.save(), "save")
        self._files.draw_menu()
        self._downloads.draw_menu()
        name = words("app.language_name")
        with marked(button(name, None, "language").classes("shrinks"), aria_label=words("app.language")), ui.menu():
            for lang in LANGUAGES:
                ui.menu_item(Words(lang)("app.language_name"), lambda lang=lang: self._choose(lang=lang))

    def _refresh_bar(self) -> None:
        session = self._session
        draft = self._session.draft
        self._name.text = draft.home.file.name if draft.home.file else session.words("app.no_file")
        self._unsaved.visible = draft.unsaved
        self._no_figures.visible = draft.good is None
        marked(self._undo, disabled=not draft.can_undo)
        marked(self._redo, disabled=not draft.can_redo)
        again = "app.pinned" if session.pin == session.source else "app.pin_again"
        self._pin.text = session.words(again if session.pin else "app.pin")
        marked(self._pin, disabled=draft.checked.study is None or session.pin == session.source)
        self._unpin.visible = session.pin is not None

    def _draw_results(self) -> None:
        session = self._session
        words = self._session.words
        self._files.draw_banner()
        self._downloads.live.place()
        self._no_figures = ui.label(words("app.no_figures")).classes("warning banner")
        self._targets = Targets(session)
        with Island(), box("tab-bar"):
            with ui.tabs().props("dense no-caps align=left active-color=primary") as self._tabs:
                for name in _TABS:
                    ui.tab(name, words(f"app.tab_{name}")).props["ripple"] = False
            self._tabs.value = session.tab
            self._tabs.on_value_change(lambda event: self._choose(tab=event.value))
            self._pin = button("", lambda: session.show(pin=session.source), "push_pin").classes("pin")
            marked(self._pin, title=words("app.no_pin"))
            self._unpin = icon_button(words("app.unpin"), lambda: session.show(pin=None), "close")
        with ui.tab_panels(value=session.tab, animated=False, keep_alive=False).classes("panels") as self._shown:
            panels = {name: ui.tab_panel(name).classes(replace="panel") for name in _TABS}
        findings = Findings(session)
        with panels["findings"]:
            findings.place_all()
        self._shown_in: dict[str, list[_Part]] = {"findings": [findings]}
        for name, make in _OTHER_TABS.items():
            with panels[name]:
                self._shown_in[name] = [make(session)]
        with box("dock"):
            findings.place_top()
        self._shown_in["tables"].append(findings)
