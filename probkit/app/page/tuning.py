"""Searching for rules that meet every target."""

from nicegui import ui

from probkit.app.figures import jobs
from probkit.app.figures.jobs import View
from probkit.app.model.reading import Source
from probkit.app.model.variables import Variable, variables
from probkit.app.page.balance import adopt
from probkit.app.page.live import Live
from probkit.app.page.session import Session
from probkit.app.page.widgets import box, button, entry, icon_button, marked, notes, tell

_MOST_RESULTS = 30


class TuningTab:
    def __init__(self, session: Session) -> None:
        self._session = session
        words = session.words
        self._variables: dict[str, Variable] = {}
        self._holds_for: set[Source | None] = set()  # the study that was searched, and those that its results made
        self._drawn: list[str] | None = None
        ui.label(words("app.tune_help")).classes("note")
        self._rows = box("varied")
        with box("options"):
            self._more = ui.select({}, label=words("app.tune_add"), with_input=True)
            self._more.props("dense outlined options-dense transition-duration=0").classes("grows")
            self._more.on_value_change(lambda event: self._add(event.value))
            button(words("app.tune"), self._search, "search", "filled")
        self.live = Live(session, self._show)
        self._results = self.live.place("tune")

    def refresh(self) -> None:
        session = self._session
        self._variables = variables(session.draft.good, session.words)
        labels = {name: one.label for name, one in self._variables.items() if name not in session.vary}
        if labels != self._more.options:
            self._more.set_options(labels, value=None)
        if self._drawn != list(session.vary):
            added = session.vary.keys() - self._drawn if self._drawn is not None else set()
            self._drawn = list(session.vary)
            self._rows.clear()
            with self._rows:
                for name in session.vary:
                    self._draw_row(name, focus=name in added)
        self.live.outdated = session.source not in self._holds_for
        self.live.mark()

    def _draw_row(self, name: str, focus: bool) -> None:
        session = self._session
        label = self._variables[name].label if name in self._variables else name
        with box("options"):
            typed = entry(label, session.vary[name], lambda _: None, "0..9").classes("grows")
            typed.on_value_change(lambda event: session.vary.update({name: event.value}))
            if focus:
                typed.run_method("select")
            typed.on("keydown.enter", self._search, [])
            icon_button(f"{session.words('app.remove')}: {label}", lambda: self._remove(name), "close")

    def _add(self, name: str | None) -> None:
        if name:
            self._more.value = None
            self._session.show(vary=self._session.vary | {name: self._variables[name].values})

    def _remove(self, name: str) -> None:
        self._session.show(vary={key: values for key, values in self._session.vary.items() if key != name})

    def _search(self) -> None:
        session = self._session
        if not session.draft.checked.study or not session.vary:
            return tell(
                session.words("app.tune_nothing" if session.draft.checked.study else "app.mend_first"), "warning"
            )
        self._holds_for = {session.source}
        self.live.outdated = False
        self.live.forget()
        vary = tuple(f"{name}={values}" for name, values in session.vary.items())
        return self.live.ask(jobs.tune, session.source, vary, session.lang)

    def _show(self, view: View) -> None:
        words = self._session.words
        names = view.about.keys
        figures = [at for at, column in enumerate(view.cells.columns) if column not in (*names, "met")]
        self._results.clear()
        notes(view.notes)
        for row, texts in list(zip(view.rows, view.cells.rows, strict=True))[:_MOST_RESULTS]:
            changes = [(name, row[name]) for name in names]
            with marked(box("result card"), data_met="yes" if row["met"] else "no"):
                ui.icon("check_circle" if row["met"] else "cancel")
                with box("message"):
                    ui.label(", ".join(f"{name} = {value}" for name, value in changes)).classes("headline")
                    notes([f"{view.cells.header[at]}: {texts[at]}" for at in figures])
                button(words("app.adopt"), lambda changes=changes: self._adopt(changes), "done", "outline")  # type: ignore[misc]
        if view.cells.total > _MOST_RESULTS:
            notes([words("app.first_results", shown=_MOST_RESULTS, count=view.cells.total)])

    def _adopt(self, changes: list[tuple[str, object]]) -> None:
        """Each result sets all that was varied, so the others still hold after one is adopted."""
        held = self.live.fresh
        adopt(self._session, changes)
        if held:
            self._holds_for.add(self._session.source)
            self.refresh()
