"""Figures that follow the study. They are worked out beside the page, and marked as old until the new ones are in."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Literal

from nicegui import background_tasks, ui

from probkit.app.figures.worker import Answer, FirstLook, Job, News, Worker
from probkit.app.page.session import Session
from probkit.app.page.widgets import box, button, marked, sentence

State = Literal["fresh", "working", "refining", "old"]  # while it is refining, the figures are new but not complete


class Live:
    """One question at a time. ``delay`` lets what is more urgent go first, in seconds."""

    def __init__(self, session: Session, show: Callable[[Any], None], delay: float = 0, of_study: bool = True) -> None:
        self._session = session
        self._show = show
        self._delay = delay
        self._of_study = of_study
        self._worker = Worker(session.draft.games, urgent=not delay)
        self._places: list[_Place] = []
        self._job: Job | None = None
        self._answer: Answer | None = None  # to that job
        self._task: asyncio.Task[None] | None = None
        self._shown = False  # whether any figures are on the page
        self._begun = False  # whether they are a first look at that job's answer
        self.on_refusal: Callable[[Sequence[str]], None] = lambda problems: None
        self.outdated = False  # for work that is not repeated by itself

    @property
    def fresh(self) -> bool:
        return self._state()[0] == "fresh"

    def place(self, name: str) -> ui.element:
        """Put its status line here, and return the box for its figures. It may stand in several places."""
        self._places.append(_Place(name, self._session, self.stop, self.again))
        self.mark()
        return self._places[-1].body

    def ask(self, function: Callable[..., Any], *arguments: Any) -> None:
        job = Job(function, arguments)
        if job != self._job:
            self._job = job
            self.again()
        self.mark()

    def follow(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Ask about the study as it was last valid, if it ever was."""
        if self._session.source:
            self.ask(function, self._session.source, *arguments, self._session.lang)
        else:
            self.forget()

    def again(self) -> None:
        self._halt()
        self._answer = None
        self._begun = False
        if self._job:
            self._progress(0)
            started = None if self._delay else self._worker.run(self._job, self._hear)
            self._task = background_tasks.create(self._receive(self._job, started))
        self.mark()

    def stop(self) -> None:
        self._halt()
        self.mark()

    def forget(self) -> None:
        """Its figures answer another question altogether, so they are hidden until there are new ones."""
        self._halt()
        self._job = None
        self._answer = None
        self._shown = False
        self._begun = False
        self.mark()

    def close(self) -> None:
        self._halt()
        self._worker.close()

    def mark(self) -> None:
        state, message = self._state()
        answer = self._answer or Answer()
        for place in self._places:
            place.mark(state, message, self._shown, bool(self._task), bool(self._job and not self._answer), answer)

    def _state(self) -> tuple[State, str]:
        words = self._session.words
        if self._of_study and self._session.typing:
            return "working", ""
        broken = self._of_study and not self._session.draft.checked.study
        if self._begun and not self._answer and not broken:
            return "refining", words("app.working_on" if self._task else "app.stopped")
        if self._task:
            return "working", words("app.working_old" if self._shown else "app.working")
        if self._job and not self._answer:
            return "old", words("app.stopped_old" if self._shown else "app.stopped")
        if broken:
            return "old", words("app.old_mistake") if self._shown else ""
        if self.outdated or (self._answer and self._answer.refusal):
            return "old", words("app.old") if self._shown else ""
        return "fresh", ""

    def _halt(self) -> None:
        self._worker.stop()
        if self._task:
            self._task.cancel()
        self._task = None

    async def _receive(self, job: Job, started: Awaitable[Answer | None] | None) -> None:
        """This task is cancelled when its job is no longer wanted, so no stale answer gets past it."""
        if started is None:
            await self._places[0].frame.client.connected()  # the browser needs the processor until then
            await asyncio.sleep(self._delay)
        self._answer = await (started or self._worker.run(job, self._hear))
        self._task = None
        if self._answer and not self._answer.refusal:
            self._draw(self._answer.value)
        elif self._answer and self._answer.refusal:
            self.on_refusal(self._answer.refusal.problems)
        self.mark()

    def _hear(self, news: News) -> None:
        if isinstance(news, FirstLook):
            self._begun = True
            self._draw(news.value)
            self.mark()
        else:
            self._progress(news)

    def _draw(self, value: Any) -> None:
        self._shown = True
        with self._places[0].body:
            self._show(value)

    def _progress(self, share: float) -> None:
        for place in self._places:
            marked(place.bar, value=share)


class _Place:
    def __init__(self, name: str, session: Session, stop: Callable[[], None], again: Callable[[], None]) -> None:
        with marked(box("live"), data_live=name) as self.frame:
            with marked(box("status"), role="status") as self.status:
                self.message = ui.label()
                self.bar = marked(ui.element("progress"), value=0, max=1)
                self.stop = button(session.words("app.stop"), stop, "stop")
                self.again = button(session.words("app.again"), again, "refresh")
            self.refusal = marked(ui.label().classes("refusal"), role="alert")
            self.body = box("figures")
            self.warnings = ui.label().classes("warning")

    def mark(self, state: State, message: str, shown: bool, running: bool, unanswered: bool, answer: Answer) -> None:
        marked(self.frame, data_state=state)
        self.message.text = message
        self.refusal.text = sentence(str(answer.refusal or ""))
        self.warnings.text = "\n".join(map(sentence, answer.warnings))
        self.status.visible = bool(message)
        self.body.visible = shown
        self.bar.visible = self.stop.visible = running
        self.again.visible = unanswered and not running
