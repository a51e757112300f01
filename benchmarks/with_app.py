"""The app in a real browser: how soon it shows figures, and how soon they follow a change.

The browser's libraries are imported late, or they would count towards the memory of every other case.
"""

import atexit
import contextlib
import functools
import itertools
import tempfile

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
_values = itertools.cycle(["9", "10", "11", "5", "6", "7", "8"])  # more than the app remembers
_until_exit = contextlib.ExitStack()


@functools.cache
def _browser():
    from tests.support.browsing import chromium

    browser = _until_exit.enter_context(chromium())
    atexit.register(_until_exit.close)
    return browser


def _start_app(page, running):
    """The app stops when the stack ``running`` is closed."""
    from tests.support.browsing import app_in

    folder = running.enter_context(tempfile.TemporaryDirectory())
    app = running.enter_context(app_in(folder))
    page.goto(app.address, wait_until="commit")
    for part in (_CELL, '[data-live="table"] svg path'):
        page.wait_for_selector(part, state="attached")
    return []


@contextlib.contextmanager
def first_figures():
    """The browser is open already, as a designer's is, but has cached nothing."""
    with contextlib.ExitStack() as running:
        page = running.enter_context(_browser().new_page())
        yield functools.partial(_start_app, page, running)


@functools.cache
def _open_app():
    page = _browser().new_page()
    _start_app(page, _until_exit)
    return page


@contextlib.contextmanager
def redraw():
    page = _open_app()

    def change():
        page.evaluate(_CHANGE, [_CELL, next(_values)])
        return []

    yield change
    page.locator(_BUSY).first.wait_for(state="detached")  # its search for findings would slow the next side down
