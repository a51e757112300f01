"""Any table of any game: its options, its chart and its figures."""

import math
from collections.abc import Callable
from typing import Any

from nicegui import ui

from probkit.app.figures import jobs
from probkit.app.figures.jobs import View
from probkit.app.model.changes import with_target
from probkit.app.model.form import games_by_interest
from probkit.app.model.suggestions import option_values
from probkit.app.page.live import Live
from probkit.app.page.session import Choice, Session
from probkit.app.page.widgets import Grid, Plot, box, choice, entry, notes, refusals_told, tell
from probkit.language import Words, capital
from probkit.study.games import Declaration
from probkit.study.model import Study
from probkit.study.tables import Option, Table
from probkit.tables.phrases import cases_text


def table_title(game: Declaration, table: Table, words: Words) -> str:
    asks = not table.own and words.has(f"question.{table.chart}")
    name = words(f"question.{table.chart}") if asks else capital(table.name.partition(" ")[2].replace("_", " "))
    return f"{game.title_in(words)} · {table.title or name}"


class TablesTab:
    def __init__(self, session: Session) -> None:
        self._session = session
        words = session.words
        self._drawn: dict[str, object] = {}  # what each row of controls was last drawn from
        self._view: View | None = None
        self._table = ""
        with box("options"):
            self._picker = box("picker")
            self._chart_controls = box("chart-controls")
        self._options = box("options")
        self.live = Live(session, self._show)
        self.live.on_refusal = lambda problems: session.show(refused=(session.source, problems))
        with self.live.place("table"):
            self._plot = Plot(words)
            self._grid = Grid(words, self._make_target, words("app.make_target"))
            self._notes = box()

    def refresh(self) -> None:
        session = self._session
        good = self._session.draft.good
        study = good and good.study
        tables = {one.name: (game, one) for game in (games_by_interest(good) if study else ()) for one in game.tables}
        if session.table not in tables:
            session.table = next(iter(tables), "")
        if self._table != session.table:
            self._table = session.table
            self.live.forget()
            self._redraws(self._chart_controls, "chart", None)
        titles = {name: table_title(game, table, session.words) for name, (game, table) in tables.items()}
        if self._redraws(self._picker, "picker", titles) and titles:
            with self._picker:
                self._select = choice(session.words("app.table"), titles, session.table, self._pick)
        if not study or not tables:
            self._redraws(self._options, "options", None)
            return self.live.forget()
        self._select.value = session.table
        table = tables[session.table][1]
        chosen = session.choice_of(table.name)
        known = {option.name: option_values(table, option.name, study) for option in table.options}
        kept = tuple((name, value) for name, value in chosen.question.options if name in known)
        chosen.question = chosen.question._replace(options=kept)
        if self._redraws(self._options, "options", (table.name, known, id(chosen))):
            with self._options:
                self._draw_options(table, study, chosen)
        drawing = session.lang, chosen.column, dict(chosen.held), chosen.since
        return self.live.ask(jobs.table, session.source, session.pin, chosen.question, *drawing)

    def _pick(self, table: str) -> None:
        if table != self._session.table:
            self._session.show(table=table)

    def _redraws(self, row: ui.element, name: str, state: object) -> bool:
        """Empty a row of controls if what it shows has changed. Otherwise it stays, and keeps the keyboard."""
        if name in self._drawn and self._drawn[name] == state:
            return False
        self._drawn[name] = state
        row.clear()
        return True

    def _draw_options(self, table: Table, study: Study, chosen: Choice) -> None:
        words = self._session.words

        def ask(**parts: Any) -> None:
            chosen.question = chosen.question._replace(**parts)
            self._session.refresh()

        def set_option(name: str, value: Any) -> None:
            options = dict(chosen.question.options) | {name: tuple(value) if isinstance(value, list) else value}
            ask(options=tuple((key, given) for key, given in options.items() if given))

        for option in table.options:
            self._draw_option(table, option, study, dict(chosen.question.options).get(option.name), set_option)
        entry(words("app.vary"), chosen.question.vary, lambda typed: ask(vary=typed), words("app.vary_example"))
        simulate = chosen.question.simulate
        entry(words("app.simulate"), simulate, lambda typed: ask(simulate=typed), words("app.exact")).classes("narrow")

    def _draw_option(
        self, table: Table, option: Option, study: Study, value: Any, set_option: Callable[[str, Any], None]
    ) -> None:
        words = self._session.words
        name = option.name
        label = name if table.own and option.form == "many" else words.term("field", words.term("column", name))
        label = capital(label.replace("_", " "))
        control: ui.element
        if option.form == "switch":
            control = ui.checkbox(label, value=bool(value), on_change=lambda event: set_option(name, event.value))
        elif option.form == "one":
            control = entry(label, value or "", lambda typed: set_option(name, typed), str(option.default(study)))
            control.classes("narrow")
        else:
            values = list(dict.fromkeys([*option_values(table, name, study), *(value or ())]))
            control = ui.select(
                values, label=label, value=list(value or ()), multiple=True, new_value_mode="add-unique"
            )
            control.on_value_change(lambda event: set_option(name, event.value))
            control.props("outlined options-dense stack-label use-chips transition-duration=0")
            control.props["placeholder"] = words("app.all")
        control.props("dense").props["title"] = option.help

    def _show(self, view: View) -> None:
        self._view = view
        words = self._session.words
        drawn = view.chart
        assert drawn is not None
        if self._session.refused[0] == self._session.source:  # other options were refused, and not the study
            self._session.show(refused=(None, ()))
        chosen = self._session.choices[self._table]

        def draw(column: str, held: dict[str, str]) -> None:
            chosen.column = column
            chosen.held = chosen.held | held
            self._session.refresh()

        offers = self._table, drawn.columns, {key: values for key, (_, values, _) in drawn.slices.items()}
        if self._redraws(self._chart_controls, "chart", (offers, id(chosen), drawn.column)):
            with self._chart_controls:
                labels = {name: capital(label) for name, label in drawn.columns.items()}
                choice(words("app.chart_shows"), labels, drawn.column or None, lambda column: draw(column, {}))
                for key, (label, values, value) in drawn.slices.items():
                    options = dict(zip(values, values, strict=True))
                    choice(capital(label), options, value, lambda to, key=key: draw(chosen.column, {key: to}))  # type: ignore[misc]
        self._plot.show(drawn.options)
        self._grid.show(view.cells, len(view.about.keys))
        self._notes.clear()
        with self._notes:
            notes([*view.notes, *[words("app.pin_legend")] * bool(view.cells.changes)])

    def _make_target(self, line: int, position: int) -> None:
        session = self._session
        view = self._view
        if view is None or not self.live.fresh:
            return
        question = session.choices[self._table].question
        about = view.about
        row = view.rows[line]
        column = view.cells.columns[position]
        if question.vary or row[column] is None or math.isnan(row[column]):
            tell(session.words("app.no_target"), "warning")
            return
        where = dict(question.options) | {key: row[key] for key in about.keys}
        name = ", ".join(
            filter(None, [about.label(column, session.words), cases_text(about, about.keys, row, session.words)])
        )
        with refusals_told():
            kind = about.kinds[column]
            session.change(with_target(session.draft.text, capital(name), about.name, where, column, kind, row[column]))
            study = session.draft.checked.study
            if study:
                session.reveal(("targets", len(study.targets) - 1, "between"))
