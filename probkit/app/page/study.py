"""The study twice over: as controls, and as text. Each follows the other."""

import asyncio
from typing import Any

from nicegui import events, ui

from probkit.app.model.edits import edited
from probkit.app.model.form import Node, controls, groups_to_fill_in, node_id
from probkit.app.model.reading import Mistake, Path
from probkit.app.model.suggestions import table_moved_by
from probkit.app.model.wording import sentence
from probkit.app.page.data import DataPane
from probkit.app.page.session import Session
from probkit.app.page.widgets import Island, box, marked, packed, tell
from probkit.base.errors import InputError
from probkit.study.editing import position_of

_TYPING_PAUSE = 0.3  # seconds after a keystroke before the text is read
_CONTROL_WORDS = ("remove", "reset", "up", "down", "add", "rename")


class _Controls(ui.element, component="controls.js"):
    """Draws a tree of ``Node``, and reports what is done to it."""


class StudyPane:
    def __init__(self, session: Session) -> None:
        self._session = session
        words = session.words
        self._nodes: dict[str, Node] = {}
        self._pause: asyncio.TimerHandle | None = None
        self._marks: list[Mistake] = []
        self._edits = 0
        with Island(), marked(box("controls-pane", "section"), aria_label=words("app.controls")):
            self._locked = ui.label(words("app.locked")).classes("warning")
            self._controls = marked(_Controls(), words={name: words(f"app.{name}") for name in _CONTROL_WORDS})
            marked(self._controls, intro=words("app.intro")).on("act", self._act)
        with Island(), marked(box("text-pane", "section"), aria_label=words("app.text")):
            self._editor = ui.codemirror(
                session.draft.text, language="TOML", theme="githubLight", line_wrapping=True, indent="  "
            )
            self._editor.on_value_change(self._typed)
        self.data = DataPane(session)
        self._mistakes = marked(box("mistakes"), role="alert")

    def refresh(self) -> None:
        session = self._session
        draft = self._session.draft
        mistakes = session.mistakes
        rewritten = self._editor.value != draft.text
        self._editor.value = draft.text
        if mistakes != self._marks or (mistakes and rewritten):
            self._show_mistakes(mistakes)
        locked = draft.checked.data is None
        data = draft.good.data if locked and draft.good else draft.checked.data
        top = controls(data or {}, draft.good, session.words, session.opened, [] if locked else mistakes)
        self._nodes = {node.id: node for root in top for node in root.walk()}
        self._locked.visible = locked
        self.data.refresh()
        marked(self._controls, packed=packed([node.for_page() for node in top]), locked=locked, edits=self._edits)

    def reveal(self, path: Path, focus: bool) -> None:
        if path[:3:2] == ("games", "data"):
            return self.data.reveal(path)
        self._controls.run_method("reveal", node_id(path), "input, select, textarea" if focus else "")
        return self._reveal_line(path)

    def _reveal_line(self, path: Path) -> None:
        if self._session.draft.checked.data is not None:
            self._editor.reveal_line(position_of(self._session.draft.text, path).line)

    def _typed(self, event: events.ValueChangeEventArguments[str]) -> None:
        if event.value != self._session.draft.text:
            self._session.type(event.value)
            if self._pause:
                self._pause.cancel()
            self._pause = asyncio.get_running_loop().call_later(_TYPING_PAUSE, self._session.refresh)

    def _act(self, event: events.GenericEventArguments) -> None:
        session = self._session
        action = event.args["action"]
        node = self._nodes.get(event.args["id"])
        if node is None or (action in ("remove", "move") and event.args["seen"] != [node.label, *(node.place or ())]):
            return  # a second click, which the page sent before it showed what the first had done
        if action == "open":
            session.reveal(node.path)
            return
        if action == "toggle":
            session.show(opened=session.opened ^ {node.id})
            if not node.open:
                self._reveal_line(node.path)
            return
        self._edits += 1  # so that a refused edit is taken back on the page
        try:
            text, path = edited(session.draft.text, session.draft.games, node, action, event.args.get("value"))
        except InputError as error:
            tell(sentence(error), "negative")
            session.refresh()
            return
        before = session.source
        session.draft.change(text, node.id if event.args.get("typing") else None)
        study = session.draft.checked.study
        table = table_moved_by(path, study, session.table) if study else session.table
        if table != session.table:
            session.table = table
            session.choice_of(table).since = before
        if action == "add":
            session.opened |= groups_to_fill_in(session.draft.checked.data, path)
            self._session.reveal(path, focus="=" not in str(event.args.get("value")))
        elif action == "move" and path != node.path:
            self._moved(node, path)
        elif action == "rename":
            old = node.id
            session.show(
                opened={
                    node_id(path) + one[len(old) :] if f"{one}.".startswith(f"{old}.") else one
                    for one in session.opened
                }
            )
        else:
            session.refresh()
            self._reveal_line(path)

    def _moved(self, node: Node, path: Path) -> None:
        """The entry stays open or closed in its new place."""
        opened = self._session.opened
        other = node_id(path)
        swap = {node.id, other} if (node.id in opened) != (other in opened) else set()
        self._session.show(opened=opened ^ swap)
        self._controls.run_method("reveal", other, "button")

    def _show_mistakes(self, mistakes: list[Mistake]) -> None:
        self._marks = mistakes
        lines: list[dict[str, Any]] = [
            {"kind": "line", "line": one.line, "class": "warned" if one.warning else "mistaken"}
            | {"attributes": {"title": sentence(one.brief)}}
            for one in mistakes
        ]
        # Not as a property: that would send the text as well, and undo what was typed in the meantime.
        self._editor.run_method("setDecorations", lines)
        self._mistakes.clear()
        with self._mistakes:
            for mistake in mistakes:
                with box("warned" if mistake.warning else "mistaken", "button") as line:
                    ui.label(self._session.words("app.line", line=mistake.line)).classes("where")
                    ui.label(sentence(mistake.message))
                line.on("click", lambda mistake=mistake: self._go_to(mistake), [])

    def _go_to(self, mistake: Mistake) -> None:
        if mistake.path:
            self._session.reveal(mistake.path)
        elif self._session.panes in ("controls", "data"):
            self._session.show(panes="both")
        self._editor.reveal_line(mistake.line)
