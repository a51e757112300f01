"""The app in a real browser: how soon it shows figures, and how soon they follow a change.

The browser's libraries are imported late, or they would count towards the memory of every other case.
"""

import atexit
import contextlib
import functools
import itertools
import tempfile
from pathlib import Path

_DATA = Path(__file__).parents[1] / "tests" / "data"
_CELL = '[data-live="table"] tbody tr:last-child td:nth-child(4)'  # the last check's chance of a partial success
_BUSY = '[data-state="working"], [data-state="refining"]'
# Changes the second band, and ends with the frame after the one that shows the figures for it.
_CHANGE = """async ([cell, value]) => {
  const frame = () => new Promise(requestAnimationFrame);
  const box = document.querySelectorAll('[data-id="herz.rules.bands"] input')[1];
  const before = document.querySelector(cell).textContent;
  box.value = value;
  for (const kind of ["input", "change"]) box.dispatchEvent(new Event(kind));
  while (document.querySelector(cell).textContent === before) await frame();
  await frame();
}"""
# Whether the table shows figures that are new, though perhaps rough, and not those that it showed before.
_HAS_FOLLOWED = """before => {
  const table = document.querySelector('[data-live="table"]');
  return ["refining", "fresh"].includes(table.dataset.state) && table.querySelector("tbody").textContent !== before;
}"""
_TYPED_CELLS = 10
_values = itertools.cycle(["9", "10", "11", "5", "6", "7", "8"])  # more than the app remembers
_until_exit = contextlib.ExitStack()


@functools.cache
def _browser():
    from tests.support.browsing import chromium

    browser = _until_exit.enter_context(chromium())
    atexit.register(_until_exit.close)
    return browser


def _start_app(page, running, study=None):
    """The app stops when the stack ``running`` is closed."""
    from tests.support.browsing import app_in

    folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
    if study:
        (folder / "study.toml").write_text(study, encoding="utf-8")
    app = running.enter_context(app_in(folder, "study.toml"))
    page.goto(app.address, wait_until="commit")
    for part in ('[data-live="table"] td', '[data-live="table"] svg path'):
        page.wait_for_selector(part, state="attached")
    return []


def _wait_until_idle(page):
    """Its search for findings would slow the next side down."""
    page.locator(_BUSY).first.wait_for(state="detached", timeout=600_000)


@contextlib.contextmanager
def first_figures():
    """The browser is open already, as a designer's is, but has cached nothing."""
    with contextlib.ExitStack() as running:
        page = running.enter_context(_browser().new_page())
        yield functools.partial(_start_app, page, running)


@functools.cache
def _open_app(study=None):
    page = _browser().new_page()
    _start_app(page, _until_exit, study)
    return page


@contextlib.contextmanager
def redraw():
    page = _open_app()

    def change():
        page.evaluate(_CHANGE, [_CELL, next(_values)])
        return []

    yield change
    _wait_until_idle(page)


@contextlib.contextmanager
def _grid_of(study, data_table):
    from tests.support.browsing import pick, press

    with contextlib.ExitStack() as running:
        page = running.enter_context(_browser().new_page())
        _start_app(page, running, study)
        press(page, "Data")
        pick(page, "Data table", data_table)
        yield page


@contextlib.contextmanager
def changed_cell():
    """The goblins' health changes, while the app is still looking for the cures of the study as it was."""
    from tests.support.browsing import cell, pick

    with _grid_of((_DATA / "skirmish.toml").read_text(encoding="utf-8"), "Monsters") as page:
        pick(page, "Table", "The ambush")
        page.wait_for_selector('[data-live="table"] th:text("Goblins")')
        page.wait_for_selector(".target")
        before = page.locator('[data-live="table"][data-state="fresh"] tbody').text_content(timeout=600_000)
        cell(page, 1, 1).click()
        page.keyboard.type("9")

        def change():
            page.keyboard.press("Enter")
            page.wait_for_function(_HAS_FOLLOWED, arg=before)
            return []

        yield change


@contextlib.contextmanager
def typing(rows, fields):
    """Numbers go down a column as fast as the page takes them, until the last one shows."""
    from tests.support.browsing import cell

    cells = ", ".join(f"field{field} = {field}" for field in range(fields))
    table = "".join(f"Row{row} = {{ {cells} }}\n" for row in range(rows))
    study = (_DATA / "app.toml").read_text(encoding="utf-8") + f"\n[games.dawn.data.things]\n{table}"
    with _grid_of(study, "Things") as page:
        cell(page, 0, 1).click()
        _wait_until_idle(page)

        def type_a_column():
            page.keyboard.type("123\n" * _TYPED_CELLS)
            cell(page, _TYPED_CELLS - 1, 1).get_by_text("123").wait_for()
            return []

        yield type_a_column


def typing_in_a_large_grid():
    return typing(400, 30)


def typing_in_a_small_grid():
    return typing(20, 5)
