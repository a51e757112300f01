"""The app in a real browser: how soon it shows figures, and how soon they follow a change."""

import contextlib
import functools
import itertools
import tempfile

from benchmarks.cases import Case
from benchmarks.sides import command

_CELL = '[data-live="table"] tbody tr:last-child td:nth-child(4)'  # the last check's chance of a partial success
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
_running = contextlib.ExitStack()


@functools.cache
def _browser():
    import atexit

    from tests.support.browsing import chromium

    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    browser = stack.enter_context(chromium())
    stack.callback(_running.close)
    return browser


def _started(page):
    from tests.support.browsing import app_in

    app = _running.enter_context(app_in(_running.enter_context(tempfile.TemporaryDirectory())))
    page.goto(app.address, wait_until="commit")
    for part in (_CELL, '[data-live="table"] svg path'):
        page.wait_for_selector(part, state="attached")
    return page


def first_figures():
    """The browser is open already, as a designer's is, but has cached nothing."""
    _running.close()
    page = _running.enter_context(_browser().new_page())
    return lambda: _started(page) and []


@functools.cache
def _page_and_values():
    page = _started(_browser().new_page())
    return page, itertools.cycle(["9", "10", "11", "5", "6", "7", "8"])  # more than the app remembers


def redraw():
    page, values = _page_and_values()
    return lambda: page.evaluate(_CHANGE, [_CELL, next(values)]) or []


def table_alone():
    from probkit import herz

    return lambda: herz.odds(rules="bands.2=9").empty or []


CASES = {
    "app-start": Case(
        "`probkit app`, until the first chart and table show",
        first_figures,
        "importing NiceGUI and pandas",
        command("-c", "import nicegui.ui, pandas"),
        seconds=5,
    ),
    "app-redraw": Case(
        "The app redraws Herz's checks after a changed setting", redraw, "the table alone", table_alone, seconds=0.2
    ),
}
