"""Small parts that the page uses throughout. A user's words reach them as text or as a property, never as markup."""

import functools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import nicegui.elements.echart  # noqa: F401  # makes ECharts known to the page, for plot.js
from nicegui import events, ui
from nicegui.elements.mixins.text_element import TextElement

from probkit.app.figures.cells import Cells
from probkit.app.figures.charts import Options
from probkit.app.model.wording import sentence
from probkit.base.errors import InputError
from probkit.base.limits import Limit
from probkit.language import Words

E = TypeVar("E", bound=ui.element)


def box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


class Island(ui.element, component="island.js"):
    """NiceGUI draws all of the nearest component again when an element changes. Without these, that is the page.

    Its own children stay as they are first made: see island.js.
    """


def marked(element: E, **attributes: object) -> E:
    """Set attributes or properties. The page is told only if one of them has changed."""
    named = {name.replace("_", "-"): value for name, value in attributes.items()}
    changed = {name: value for name, value in named.items() if element.props.get(name) != value}
    if changed:
        element.props.update(changed)
    return element


def packed(data: object) -> str:
    """A large property as JSON. NiceGUI and Vue would each watch every part of it for changes, which takes time."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def button(label: str, on_click: Callable[[], Any] | None, icon: str = "", look: str = "flat") -> TextElement:
    """The browser's own button. Quasar's would all be drawn again at every change, which shows."""
    made = marked(
        TextElement(tag="button", text=label).classes(f"button {look}"), type="button", data_icon=icon or None
    )
    return made.on("click", on_click, []) if on_click else made


def icon_button(label: str, on_click: Callable[[], Any], icon: str) -> TextElement:
    return marked(button("", on_click, icon), title=label, aria_label=label)


def choice(label: str, options: Mapping[str, str], value: str | None, on_change: Callable[[str], Any]) -> ui.select:
    select = ui.select(dict(options), label=label, value=value, on_change=lambda event: on_change(event.value))
    return select.props("dense outlined options-dense stack-label transition-duration=0")


def entry(label: str, value: str, on_change: Callable[[str], Any], example: str = "") -> ui.input:
    """A box that reports its text on Enter, or when it is left."""
    typed = ui.input(label, value=value, placeholder=example).props("dense outlined stack-label spellcheck=false")
    return typed.on("change", lambda: on_change(typed.value.strip()), [])


@contextmanager
def menu(label: str, icon: str) -> Iterator[ui.menu]:
    opener = marked(button(label, None, icon).classes("shrinks"), aria_label=label)
    with opener, ui.menu().props("transition-duration=0") as items:
        yield items


@contextmanager
def dialog(question: str) -> Iterator[ui.dialog]:
    """It opens once its content is drawn, and is gone when it is closed."""
    with ui.context.client.layout, ui.dialog().props("transition-duration=0") as window, ui.card().classes("question"):
        ui.label(question)
        yield window
    window.on("hide", window.delete, [])
    window.open()


def ask_which(question: str, way_out: str, answers: Mapping[str, Callable[[], Any]]) -> None:
    """A dialog with a button for each answer, and one that does nothing."""

    def choose(answer: Callable[[], Any]) -> None:
        window.close()
        with refusals_told():
            answer()

    with dialog(question) as window, box("actions"):
        button(way_out, window.close).props("data-autofocus")
        for label, answer in answers.items():
            button(label, functools.partial(choose, answer), look="outline")


def ask_text(question: str, label: str, value: str, words: Words, verb: str, take: Callable[[str], Any]) -> None:
    """A dialog with one box. It stays open for as long as ``take`` refuses what is typed."""

    def submit() -> None:
        try:
            take(typed.value)
        except InputError as error:
            refusal.text = sentence(error)
        else:
            window.close()

    with dialog(question) as window:
        typed = ui.input(label, value=value).props("dense outlined autofocus spellcheck=false")
        typed.on("keydown.enter", submit, []).on("focus", js_handler="event => event.target.select?.()")
        refusal = ui.label().classes("refusal")
        with box("actions"):
            button(words("app.cancel"), window.close)
            button(verb, submit, look="filled")


class Uploader(ui.upload):
    """Out of sight: see ``opens_from``. ``take`` gets the file's content and its name."""

    def __init__(self, name: str, limit: Limit, words: Words, take: Callable[[bytes, str], None]) -> None:
        async def received(event: events.UploadEventArguments) -> None:
            content = await event.file.read()
            self.reset()
            with refusals_told():
                limit.check(len(content))
                take(content, event.file.name)

        super().__init__(auto_upload=True, max_file_size=limit.most, on_upload=received)
        self.on_rejected(lambda: tell(words("app.too_large", most=f"{limit.most:,}"), "negative"))
        self.on("failed", lambda: tell(words("app.upload_failed"), "negative"), [])
        marked(self.classes("hidden"), data_upload=name)

    def opens_from(self, control: ui.element) -> None:
        control.on("click", js_handler=f"() => getElement({self.id}).$refs.qRef.pickFiles()")


def tell_of_import(summary: str, remarks: Sequence[str], words: Words) -> None:
    """What was left out or assumed stays on the screen until it has been read."""
    remarks = list(filter(None, map(sentence, remarks)))
    if not remarks:
        return tell(summary)
    with dialog(summary) as window:
        with box("remarks"):
            notes(remarks, "warning")
        with box("actions"):
            button(words("app.close"), window.close, look="filled").props("data-autofocus")
    return None


def tell(message: str, kind: Any = None) -> None:
    ui.notify(message, type=kind, position="bottom-left", multi_line=True, timeout=8000 if kind else 3500, group=False)


@contextmanager
def refusals_told() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        tell(sentence(error), "negative")


def notes(lines: Sequence[str], classes: str = "note") -> None:
    for line in lines:
        ui.label(line).classes(classes)


class Grid(ui.element, component="grid.js"):
    """Cells as a table. With ``on_pick``, a click on a figure gives its row and column."""

    def __init__(self, words: Words, on_pick: Callable[[int, int], Any] | None = None, hint: str = "") -> None:
        super().__init__()
        self._words = words
        marked(self, more=words("app.more_rows"), hint=hint, pickable=bool(on_pick))
        if on_pick:
            self.on("pick", lambda event: on_pick(*event.args))

    def show(self, cells: Cells | None, keys: int = 0) -> None:
        cut = cells and cells.total > len(cells.rows)
        note = self._words("app.first_rows", shown=len(cells.rows), count=cells.total) if cells and cut else ""
        marked(self, packed=packed(cells and cells._asdict()), keys=keys, note=note)


class Plot(ui.element, component="plot.js"):
    def __init__(self, words: Words) -> None:
        super().__init__()
        marked(self, nothing=words("app.no_chart"))

    def show(self, options: Options | None) -> None:
        marked(self, options=packed(options) if options else "")
