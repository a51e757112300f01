"""Figures on the page, marked as old whenever the question that they answer is not the one on the screen."""

from collections.abc import Callable
from typing import Any, Literal

from nicegui import ui

from probkit.app.figures.worker import Answer, Job
from probkit.app.model.wording import sentence
from probkit.app.page.session import Session
from probkit.app.page.widgets import Island, box, button, marked

State = Literal["fresh", "working", "refining", "old"]  # while it is refining, the figures are new but not final


class Live:
    """Shows the session's ``Work`` of this name, which outlives the page.

    ``delay`` lets what is more urgent go first, in seconds. ``refining`` says what goes on after a first look.
    """

    def __init__(
        self,
        session: Session,
        name: str,
        show: Callable[[Any], None],
        delay: float = 0,
        refining: str = "",
        of_study: bool = True,
    ) -> None:
        self._session = session
        self._name = name
        self._work = session.work(name)
        self._show = show
        self._delay = delay
        self._refining = refining
        self._of_study = of_study
        self._places: list[_Place] = []
        self._drawn: Any = None

    @property
    def fresh(self) -> bool:
        return self._state()[0] == "fresh"

    @property
    def current(self) -> bool:
        """Whether its figures answer the question on the screen, though they may not be final."""
        return self._state()[0] in ("fresh", "refining")

    @property
    def answer(self) -> Any:
        """Its figures, if they are current."""
        return self._work.figures if self.current else None

    def place(self, name: str = "") -> ui.element:
        """Put its status line here, and return the box for its figures. It may stand in several places."""
        self._places.append(_Place(name or self._name, self._session, self._stop, self.start))
        return self._places[-1].body

    def offer(self, function: Callable[..., Any], *arguments: Any, topic: str = "") -> None:
        """Say what the question on the screen is. It waits for ``start``."""
        if topic != self._work.topic:
            self._work.forget()
            self._work.topic = topic
        self._work.question = Job(function, arguments)

    def ask(self, function: Callable[..., Any], *arguments: Any, topic: str = "") -> None:
        self.offer(function, *arguments, topic=topic)
        is_loading = not self._places[0].frame.client.has_socket_connection  # the browser needs the processor
        if self._work.question != self._work.job and not (self._delay and is_loading):
            self._work.start(self._delay)

    def follow(self, function: Callable[..., Any], *arguments: Any, topic: str = "") -> None:
        """Ask about the study as it was last valid, if it ever was."""
        if self._session.source:
            self.ask(function, self._session.source, *arguments, self._session.lang, topic=topic)
        else:
            self.forget()

    def start(self) -> None:
        self._work.start()
        self._session.mark()

    def forget(self) -> None:
        self._work.forget()

    def drop_if_outdated(self) -> None:
        """Work on the study as it was would only slow down what is on show."""
        work = self._work
        if self._of_study and work.running and work.job and work.job.arguments[0] != self._session.source:
            work.forget()

    def mark(self, told: set[str]) -> None:
        """Bring the page up to date. Warnings that it has ``told`` elsewhere are left out, and these join them."""
        work = self._work
        if work.figures is not self._drawn:
            self._drawn = work.figures
            if work.figures is not None:
                with self._places[0].body:
                    self._show(work.figures)
        state, message = self._state()
        answer = work.answer or Answer()
        warnings = [one for one in answer.warnings if not any(one.endswith(other) for other in told)]
        told.update(warnings)
        for place in self._places:
            marked(place.frame, data_state=state)
            marked(place.bar, value=work.progress)
            place.message.text = message
            place.refusal.text = sentence(answer.refusal or "")
            place.warnings.text = "\n".join(map(sentence, warnings))
            place.status.visible = bool(message)
            place.body.visible = work.figures is not None
            place.bar.visible = work.running
            place.stop.visible = work.running
            place.again.visible = (
                bool(work.job) and not work.running and not (work.answer and work.job == work.question)
            )

    def _stop(self) -> None:
        self._work.stop()
        self._session.mark()

    def _state(self) -> tuple[State, str]:
        words = self._session.words
        work = self._work
        if self._of_study and self._session.typing:
            return "working", ""
        is_broken = self._of_study and not self._session.draft.checked.study
        is_shown = work.figures is not None
        is_current = is_shown and work.figures_answer == work.question and not is_broken
        if is_current and not work.answer:
            return "refining", self._refining or words("app.working") if work.running else words("app.stopped")
        if work.running:
            return "working", words("app.working_old" if is_shown else "app.working")
        if work.job and not work.answer:
            return "old", words("app.stopped_old" if is_shown else "app.stopped")
        if is_broken:
            return "old", words("app.old_mistake") if is_shown else ""
        if work.job and not is_current:
            return "old", words("app.old") if is_shown else ""
        return "fresh", ""


class _Place:
    def __init__(self, name: str, session: Session, stop: Callable[[], None], again: Callable[[], None]) -> None:
        with Island(), marked(box("live"), data_live=name) as self.frame:
            with Island(), marked(box("status"), role="status") as self.status:
                self.message = ui.label()
                self.bar = marked(ui.element("progress"), value=0, max=1)
                self.stop = button(session.words("app.stop"), stop, "stop")
                self.again = button(session.words("app.again"), again, "refresh")
            self.refusal = marked(ui.label().classes("refusal"), role="alert")
            self.body = box("figures")
            self.warnings = ui.label().classes("warning")
