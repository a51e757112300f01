"""Formulas side by side, apart from the study."""

from nicegui import ui

from probkit.app.figures.scratch import Scratch, scratch
from probkit.app.model.wording import sentence
from probkit.app.page.live import Live
from probkit.app.page.session import Session
from probkit.app.page.widgets import Grid, Plot, box, button, entry, icon_button, marked, notes
from probkit.language import capital

_MOST_FORMULAS = 8  # one for each colour
_TYPING_PAUSE = 0.25  # seconds


class ScratchpadTab:
    def __init__(self, session: Session) -> None:
        self._session = session
        words = session.words
        self._boxes: list[tuple[ui.textarea, ui.label]] = []
        ui.label(words("app.scratch_help")).classes("note")
        self._rows = box("formulas")
        with box("options"):
            self._add = button(words("app.add_formula"), lambda: self._redraw([*session.formulas, ""], True), "add")
            ways = {name: capital(words(f"column.{name}")) for name in ("chance", "at_least", "at_most")}
            toggle = ui.toggle(ways, value=session.formula_column).props("dense no-caps unelevated")
            toggle.on_value_change(lambda event: session.show(formula_column=event.value))
            trials = entry(
                words("app.simulate"),
                session.formula_trials,
                lambda typed: session.show(formula_trials=typed),
                words("app.exact"),
            )
            trials.classes("narrow")
        self.live = Live(session, "scratchpad", self._show, delay=_TYPING_PAUSE, of_study=False)
        with self.live.place():
            self._plot = Plot(words)
            self._grid = Grid(words)
            self._notes = box()
        self._draw(False)

    def refresh(self) -> None:
        session = self._session
        if [typed.value for typed, _ in self._boxes] != session.formulas:
            self._draw(False)
        formulas = tuple(dict.fromkeys(filter(None, map(str.strip, session.formulas))))
        self.live.ask(scratch, formulas, session.formula_column, session.formula_trials, session.lang)
        self._remark()

    def _redraw(self, formulas: list[str], focus_last: bool = False) -> None:
        self._session.formulas = formulas
        self._draw(focus_last)
        self.live.forget()
        self._session.refresh()

    def _draw(self, focus_last: bool) -> None:
        self._rows.clear()
        with self._rows:
            self._boxes = [self._draw_row(position) for position in range(len(self._session.formulas))]
        if focus_last:
            self._boxes[-1][0].props("autofocus")
        marked(self._add, disabled=len(self._boxes) >= _MOST_FORMULAS)

    def _draw_row(self, position: int) -> tuple[ui.textarea, ui.label]:
        session = self._session
        label = self._session.words("app.formula", number=position + 1)

        def with_this(*formula: str) -> list[str]:
            return [*session.formulas[:position], *formula, *session.formulas[position + 1 :]]

        with box("formula"):
            typed = ui.textarea(value=session.formulas[position]).props("dense outlined autogrow spellcheck=false")
            marked(typed, aria_label=label, placeholder="2d6 + 3")
            typed.on_value_change(lambda event: session.show(formulas=with_this(event.value)))
            icon_button(f"{session.words('app.remove')}: {label}", lambda: self._redraw(with_this()), "close")
            return typed, ui.label()

    def _remark(self) -> None:
        """Under each formula stands its mean or its mistake, but never that of what was typed before."""
        scratch = self.live.answer or Scratch(None, {}, {})
        for typed, remark in self._boxes:
            formula = typed.value.strip()
            remark.text = sentence(scratch.refusals.get(formula, "")) or scratch.summaries.get(formula, "")
            remark.classes(replace="refusal" if formula in scratch.refusals else "note")

    def _show(self, scratch: Scratch) -> None:
        self._remark()
        view = scratch.view
        self._plot.visible = view is not None
        self._plot.show(view.chart.options if view and view.chart else None)
        self._grid.show(view.cells if view else None, 1)
        self._notes.clear()
        with self._notes:
            notes(view.notes if view else ())
