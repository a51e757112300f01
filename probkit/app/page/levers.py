"""Which numbers matter: a tornado for each target, whose bars lead to their controls."""

import functools

from nicegui import ui

from probkit.app.figures import advice
from probkit.app.figures.advice import LeverBar, Tornadoes
from probkit.app.page.live import Live
from probkit.app.page.session import Session
from probkit.app.page.widgets import box, marked, notes


class LeversTab:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._help = ui.label().classes("note")
        self.live = Live(session, "levers", self._show, delay=0.1)
        self._body = self.live.place()

    def refresh(self) -> None:
        has_targets = bool(self._session.study.targets)
        self._help.text = self._session.words("app.levers_help" if has_targets else "app.no_targets")
        if has_targets:
            self.live.follow(advice.tornadoes)
        else:
            self.live.forget()

    def _show(self, found: Tornadoes) -> None:
        words = self._session.words
        self._body.clear()
        with box("legend"):
            for way in ("down", "up"):
                ui.label(words(f"lever.{way}")).classes(way)
        for target, bars in found.by_target.items():
            ui.label(target).classes("headline")
            for bar in bars:
                self._draw(bar)
        notes(found.notes)

    def _draw(self, bar: LeverBar) -> None:
        with marked(box("lever", "button"), title=bar.label) as line:
            ui.label(bar.label).classes("name")
            with box("steps"):
                for way, step in bar.steps.items():
                    with box(f"step {way} {'gain' if step.share > 0 else 'loss'}").style(
                        f"--share: {abs(step.share):.3f}"
                    ):
                        ui.label(step.text)
        line.on("click", functools.partial(self._session.reveal, bar.path), [])
