"""Searching for rules that meet every target."""

import functools

from nicegui import ui

from probkit.app.figures import advice
from probkit.app.figures.advice import TuningResults
from probkit.app.model.reading import Source
from probkit.app.model.variables import first_values, variables
from probkit.app.page.balance import adopt, verdict_line
from probkit.app.page.live import Live
from probkit.app.page.session import Session
from probkit.app.page.widgets import box, button, entry, icon_button, marked, notes, tell


class TuningTab:
    def __init__(self, session: Session) -> None:
        self._session = session
        words = session.words
        self._variables: dict[str, str] = {}
        self._listed_for: Source | None = None
        self._drawn: list[str] | None = None
        ui.label(words("app.tune_help")).classes("note")
        self._rows = box("varied")
        with box("options"):
            self._more = ui.select({}, label=words("app.tune_add"), with_input=True)
            self._more.props("dense outlined options-dense transition-duration=0").classes("grows")
            self._more.on_value_change(lambda event: self._add(event.value))
            button(words("app.tune"), self._search, "search", "filled")
        self.live = Live(session, "tune", self._show)
        self._results = self.live.place()

    def refresh(self) -> None:
        session = self._session
        if self._listed_for != session.source:
            self._listed_for = session.source
            self._variables = variables(session.draft.good, session.words)
        labels = {name: label for name, label in self._variables.items() if name not in session.vary}
        if labels != self._more.options:
            self._more.set_options(labels, value=None)
        if self._drawn != list(session.vary):
            added = session.vary.keys() - self._drawn if self._drawn is not None else set()
            self._drawn = list(session.vary)
            self._rows.clear()
            with self._rows:
                for name in session.vary:
                    self._draw_row(name, focus=name in added)
        vary = tuple(f"{name}={values}" for name, values in session.vary.items())
        self.live.offer(advice.tune, session.source, vary, session.lang)

    def _draw_row(self, name: str, focus: bool) -> None:
        session = self._session
        label = self._variables.get(name, name)
        with box("options"):
            typed = entry(label, session.vary[name], lambda _: None, "0..9").classes("grows")
            typed.on_value_change(lambda event: session.show(vary=session.vary | {name: event.value}))
            if focus:
                typed.run_method("select")
            typed.on("keydown.enter", self._search, [])
            icon_button(f"{session.words('app.remove')}: {label}", lambda: self._remove(name), "close")

    def _add(self, name: str | None) -> None:
        if name:
            self._more.value = None
            self._session.show(vary=self._session.vary | {name: first_values(name, self._session.study)})

    def _remove(self, name: str) -> None:
        self._session.show(vary={key: values for key, values in self._session.vary.items() if key != name})

    def _search(self) -> None:
        if self._session.draft.checked.study:
            self.live.start()
        else:
            tell(self._session.words("app.mend_first"), "warning")

    def _show(self, found: TuningResults) -> None:
        words = self._session.words
        self._results.clear()
        notes(found.notes)
        for result in found.results:
            with marked(box("result card"), data_met="yes" if result.met else "no"):
                with box("message"):
                    ui.label(result.headline).classes("headline")
                    for verdict in result.verdicts:
                        verdict_line(verdict, words)
                if result.changes:
                    button(
                        words("app.adopt"), functools.partial(adopt, self._session, result.changes), "done", "outline"
                    )
