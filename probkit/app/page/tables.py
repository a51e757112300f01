"""Any table of any game: its options, its chart and its figures."""

import math
from collections.abc import Callable
from typing import Any

from nicegui import ui

from probkit.app.figures import jobs
from probkit.app.figures.jobs import Drawing, View
from probkit.app.model.changes import trials_in_study, with_target, with_trials
from probkit.app.model.form import games_by_interest
from probkit.app.model.suggestions import first_table, option_values, views_of
from probkit.app.model.wording import key_label, sentence, spoken, table_title
from probkit.app.page.live import Live
from probkit.app.page.session import Choice, Session
from probkit.app.page.widgets import Grid, Plot, box, button, choice, entry, notes, refusals_told, tell
from probkit.base import limits
from probkit.base.readers import whole
from probkit.language import capital
from probkit.study.model import Study
from probkit.study.tables import Option, Table
from probkit.tables.catalog import table_named
from probkit.tables.phrases import cases_text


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
        self.live = Live(session, "table", self._show, refining=words("app.sharpening"))
        with self.live.place():
            self._trace = ui.label().classes("trace")
            self._plot = Plot(words)
            self._grid = Grid(words, self._make_target, words("app.make_target"))
            self._notes = box()

    def refresh(self) -> None:
        session = self._session
        good = self._session.draft.good
        study = good and good.study
        tables = {one.name: one for game in (games_by_interest(good) if study else ()) for one in game.tables}
        if session.table not in tables:
            session.table = first_table(tables, session.study)
        if self._table != session.table:
            self._table = session.table
            self._redraws(self._chart_controls, "chart", None)
        titles = {name: table_title(name, study, session.words) for name in tables} if study else {}
        if self._redraws(self._picker, "picker", titles) and titles:
            with self._picker:
                self._select = choice(session.words("app.table"), titles, session.table, self._pick)
        if not study or not tables:
            self._redraws(self._options, "options", None)
            return self.live.forget()
        self._select.value = session.table
        table = tables[session.table]
        chosen = session.choice_of(table.name)
        known = {option.name: option_values(table, option.name, study) for option in table.options}
        kept = tuple((name, value) for name, value in chosen.question.options if name in known)
        chosen.question = chosen.question._replace(options=kept)
        switches = [name for name, value in kept if value is True]
        if self._redraws(
            self._options, "options", (table.name, known, chosen, switches, trials_in_study(table, study))
        ):
            with self._options:
                self._draw_options(table, study, chosen)
        if table.trace and chosen.question.is_trace:
            return self.live.follow(jobs.trace, chosen.question, topic=f"{table.name} trace")
        drawing = Drawing(session.pin, chosen.column, dict(chosen.held), chosen.since)
        return self.live.follow(jobs.table, chosen.question, drawing, topic=table.name)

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

        given = dict(chosen.question.options)
        is_trace = table.trace and chosen.question.is_trace
        views = views_of(table)

        def set_view(view: str) -> None:
            options = chosen.question.options
            kept = [(name, value) for name, value in options if table.needs.get(name, name) not in views]
            ask(options=(*kept, (view, True)) if view else tuple(kept))

        if views:
            labels = {"": words("app.overall")} | {name: key_label(name, words) for name in views}
            choice(words("app.view"), labels, next(filter(given.get, views), ""), set_view).classes("view")
        for option in table.options:
            switch = table.needs.get(option.name)
            is_idle = switch and not given.get(switch) and not given.get(option.name)
            if option.name not in views and not is_idle:
                self._draw_option(table, option, study, given.get(option.name), set_option)
        if is_trace:
            button(words("app.play_another"), lambda: ask(seed=chosen.question.seed + 1), "casino", "outline")
            return
        entry(words("app.vary"), chosen.question.vary, lambda typed: ask(vary=typed), words("app.vary_example"))
        simulate = chosen.question.simulate
        usual = str(trials_in_study(table, study) or words("app.exact"))
        entry(words("app.simulate"), simulate, lambda typed: ask(simulate=typed), usual).classes("narrow")

    def _draw_option(
        self, table: Table, option: Option, study: Study, value: Any, set_option: Callable[[str, Any], None]
    ) -> None:
        words = self._session.words
        name = option.name
        label = spoken(name) if table.own and option.form == "many" else key_label(name, words)
        control: ui.element
        if option.form == "switch":
            control = ui.checkbox(label, value=bool(value), on_change=lambda event: set_option(name, event.value))
        elif option.form == "one":
            usual = option.default(study)
            control = entry(
                label, value or "", lambda typed: set_option(name, typed), "" if usual is None else str(usual)
            )
            control.classes("narrow")
        else:
            values = list(dict.fromkeys([*option_values(table, name, study), *(value or ())]))
            select = ui.select(values, label=label, value=list(value or ()), multiple=True, new_value_mode="add-unique")
            control = select.on_value_change(lambda event: set_option(name, event.value))
            control.props("outlined options-dense stack-label use-chips transition-duration=0")
            control.props["placeholder"] = words("app.all")
            left_behind = "event => event.target.value && emit(event.target.value)"  # typed, but with no Enter
            select.on("focusout", lambda event: select.set_value([*select.value, event.args]), js_handler=left_behind)
        control.props("dense").props["title"] = sentence(option.help)

    def _show(self, view: View | str) -> None:
        self._trace.text = view if isinstance(view, str) else ""
        for part in (self._plot, self._grid, self._notes):
            part.visible = not isinstance(view, str)
        if isinstance(view, str):
            self._redraws(self._chart_controls, "chart", None)
        else:
            self._show_figures(view)

    def _show_figures(self, view: View) -> None:
        self._view = view
        words = self._session.words
        drawn = view.chart
        assert drawn is not None
        chosen = self._session.choices[self._table]

        def draw(column: str, held: dict[str, str]) -> None:
            chosen.column = column
            chosen.held = chosen.held | held
            self._session.refresh()

        offers = self._table, drawn.columns, {key: values for key, (_, values, _) in drawn.slices.items()}
        if self._redraws(self._chart_controls, "chart", (offers, chosen, drawn.column)):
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
        study = session.draft.checked.study
        if view is None or not self.live.current or not study:
            return
        question = session.choices[self._table].question
        about = view.about
        row = view.rows[line]
        column = view.cells.columns[position]
        if question.vary or row[column] is None or math.isnan(row[column]):
            tell(session.words("app.no_target"), "warning")
            return
        where = dict(question.options) | {key: row[key] for key in about.keys}
        case = cases_text(about, about.keys, row, session.words)
        figure = ", ".join(filter(None, [about.spoken(column, session.words), case]))
        name = f"{about.title}: {figure}" if about.title else figure
        with refusals_told():
            text = session.draft.text
            if question.simulate:
                trials = whole(1, limits.TRIALS.most)(question.simulate)
                simulating = with_trials(text, study, table_named(about.name, study), row, trials)
                tell(session.words("app.now_simulated" if simulating else "app.stays_exact", trials=question.simulate))
                text = simulating or text
            session.change(
                with_target(text, capital(name), about.name, where, column, about.kinds[column], row[column])
            )
            session.reveal(("targets", len(study.targets), "between"))
