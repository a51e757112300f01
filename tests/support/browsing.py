"""The app as its own process, and a browser to use it with.

To wait for an element, ``wait_for`` is cheaper: each look that ``expect`` takes in vain describes the whole page.
"""

import itertools
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import probkit
from tests.support.running import ROOT

# The headless shell is Chromium without its window and toolbar, which take about as much work as the pages do.
CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
THRIFTY = [  # for tests, and not for measuring what a user would see
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    # No script runs for long enough to repay the optimising compilers, or frequent collections of garbage.
    "--js-flags=--no-turbofan --no-maglev --no-flush-bytecode --single-threaded-gc --min-semi-space-size=32",
]
STUDY = (ROOT / "tests" / "data" / "app.toml").read_text(encoding="utf-8")
PARTY = """
[[herz.characters]]
name = "Ada"  # the strong one
body = "d10"
psyche = "d4"

[[herz.characters]]
name = "Bo"
body = "d6"
psyche = "d8"

[[herz.scenes]]
name = "Door"
emotion = "red"
need = 1
steps = [{ attribute = "body", emotion = "red" }]

[[herz.adventures]]
name = "Evening"

[[herz.adventures.scenes]]
name = "Hall"
emotion = "red"
steps = [
  { attribute = "psyche", emotion = "red" },
  { attribute = "psyche", emotion = "blue" },
  { attribute = "psyche", emotion = "green" },
]
"""
GOAL = "games.dawn.rules.goal"
PATIENCE = 60  # seconds, on a busy machine
_POLLING = 50  # milliseconds. Left to itself, Playwright has the browser draw one frame after another while it waits.
_numbers = itertools.count(1)
# Without a graphics card, drawing each frame of a blinking cursor or a fading message is a third of the browser's work.
_STILL = "*, ::before, ::after { animation: none !important; transition: none !important; caret-color: transparent }"
_UNPAINTED = " html { opacity: 0 }"  # all is still laid out and can be clicked, but no pixels are filled in

needs_chromium = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("PROBKIT_NEEDS_CHROMIUM"),
    reason="there is no chromium on the PATH; on Debian: apt-get install chromium-headless-shell",
)


def with_study(text):
    return pytest.mark.parametrize("study", [text], ids=[""])


class App(NamedTuple):
    process: subprocess.Popen
    address: str
    folder: Path


@contextmanager
def app_in(folder, *arguments, **variables):
    """As the command runs it, in a session of its own, so that the processes that belong to it can be counted."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "probkit", "app", *arguments, "--no-browser"],
        cwd=folder,
        env=environment | variables | {"PYTHONPATH": str(Path(probkit.__file__).parents[1])},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        try:
            yield App(process, process.stdout.readline().strip(), Path(folder))
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(PATIENCE)


@contextmanager
def chromium(*flags):
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, *flags])


def on_show(locator):
    """Its ``expect``, once it is visible."""
    locator.first.wait_for()
    return expect(locator)


def control(page, path):
    return page.locator(f'[id="in-{path}"]')


def open_groups(page, *paths):
    for path in paths:
        head = page.locator(f'[data-id="{path}"] > .line > .head')
        if head.get_attribute("aria-expanded") == "false":
            head.click()
        page.locator(f'[data-id="{path}"] > .line > .head[aria-expanded="true"]').wait_for()


def enter(page, path, value):
    control(page, path).fill(value)
    control(page, path).press("Enter")


def figures(page, name, state="fresh"):
    """A part of the page that holds figures, once it is in this state."""
    part = page.locator(f'[data-live="{name}"]')
    page.locator(f'[data-live="{name}"][data-state="{state}"]').wait_for(state="attached")
    return part


def row(page, position, name="table"):
    return page.locator(f'[data-live="{name}"] tbody tr').nth(position).locator("td")


def press(part, name):
    part.get_by_role("button", name=name, exact=True).last.click()


def pick(page, label, option):
    page.get_by_label(label, exact=True).last.click()
    page.locator(".q-menu").get_by_role("option", name=option).first.click()


def menu(page, name, item):
    page.get_by_role("button", name=name, exact=True).click()
    page.locator(".q-menu").get_by_text(item).first.click()


def tab(page, name):
    page.get_by_role("tab", name=name).click()


_EDITOR = "getElement(document.querySelector('.nicegui-codemirror')).editor"


def text_of(page):
    """All of it: the editor draws only the lines in view."""
    return page.evaluate(f"{_EDITOR}.state.doc.toString()")


def expect_text(page, part, present=True):
    condition = f"([part, present]) => {_EDITOR}?.state.doc.toString().includes(part) === present"
    page.wait_for_function(condition, arg=[part, present], polling=_POLLING)


def type_over(page, old, new):
    """Select some of the text, and type in its place. Without ``old``, all of it."""
    page.locator(".cm-content").focus()
    start = text_of(page).index(old) if old else 0
    selection = {"anchor": start, "head": start + len(old or text_of(page))}
    page.evaluate(f"selection => {_EDITOR}.dispatch({{selection, scrollIntoView: true}})", selection)
    page.keyboard.insert_text(new)


def type_without_figures(page, text):
    """Replace the study, on a tab that works nothing out."""
    tab(page, "Changes")
    page.get_by_text("Pin the rules as they are").wait_for()
    type_over(page, "", text)


def upload(page, kind, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator(f'[data-upload="{kind}"] input').first.set_input_files(file)


def open_study(page, folder, text):
    """From a file of its own, whatever was on the page before. An upload is the shortest way to one."""
    file = folder / f"study{next(_numbers)}.toml"
    file.write_text(text, encoding="utf-8")
    upload(page, "study", file.name, file.read_bytes())
    has_opened = page.locator(".file", has_text=file.name)
    discard = page.locator(".question button", has_text="Discard them")
    has_opened.or_(discard).wait_for()
    if not has_opened.count():
        discard.click()
        has_opened.wait_for()
    return file


def paste(page, text):
    """Into whatever has the keyboard."""
    event = """text => { const clipboardData = new DataTransfer(); clipboardData.setData("text/plain", text);
      document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true })) }"""
    page.evaluate(event, text)


def cell(page, line, column):
    """Of the data grid."""
    return page.locator(f'.data-grid [row-index="{line}"] [col-id="{column}"]')


def downloaded(page, item):
    with page.expect_download() as download:
        menu(page, "Download", item)
    return download.value


def stop_in_mid_work(app, page, sign):
    """It must end as that signal says, and leave no process."""
    page.get_by_label("Trials").last.fill("100000000000")
    page.keyboard.press("Enter")
    figures(page, "table", "refining")
    family = psutil.Process(app.process.pid).children(recursive=True)
    (os.killpg if sign == signal.SIGINT else os.kill)(app.process.pid, sign)  # Ctrl-C reaches the whole group
    assert app.process.wait(PATIENCE) == 128 + sign
    assert family
    assert [process for process in family if process.is_running()] == []
    assert "Traceback" not in app.process.stderr.read()


def watched_page(browser, address, painted=False):
    """A page at the address, and a list that takes its errors, and every request that it makes to anywhere else."""
    page, trouble = browser.new_page(viewport={"width": 1366, "height": 650}), []
    home = (address.partition("?")[0], address.partition("?")[0].replace("http", "ws"), "data:", "blob:")
    page.set_default_timeout(1000 * PATIENCE)
    page.on("console", lambda message: message.type in ("error", "warning") and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    for kind in ("request", "websocket"):
        page.on(kind, lambda request: request.url.startswith(home) or trouble.append(request.url))
    style = _STILL if painted else _STILL + _UNPAINTED
    page.add_init_script(
        f"const still = new CSSStyleSheet(); still.replaceSync({style!r}); document.adoptedStyleSheets = [still]"
    )
    page.goto(address)
    page.wait_for_function("window.did_handshake", polling=_POLLING)
    return page, trouble
