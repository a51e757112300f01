"""One browser, one app and one page for all of the app's tests. The app spawns its workers on every system."""

import signal

import pytest

from probkit.base.errors import Message
from tests.support.browsing import STUDY, THRIFTY, app_in, chromium, open_study, row, stop_in_mid_work, watched_page


@pytest.fixture(autouse=True)
def no_f_string_drops_the_apps_words(monkeypatch):
    def formatted(message, spec):
        if message.in_app != message:
            pytest.fail(f"an f-string drops what the app says for {message!r}. Join it with + or placed().")
        return format(str(message), spec)

    monkeypatch.setattr(Message, "__format__", formatted)


@pytest.fixture(scope="package")
def browser():
    with chromium(*THRIFTY) as launched:
        yield launched


@pytest.fixture(scope="package")
def app(tmp_path_factory):
    """It starts where a designer has a random.py, and with a temporary folder too long for the name of a socket."""
    folder = tmp_path_factory.mktemp("app")
    (folder / "random.py").write_text("raise SystemExit('this is not the random that Python means')")
    (folder / "first.toml").write_text(STUDY, encoding="utf-8")
    with app_in(folder, "first.toml", TMPDIR=str(tmp_path_factory.mktemp("long" * 30))) as running:
        yield running


@pytest.fixture(scope="package")
def opened(browser, app):
    """In the end the app is stopped by SIGTERM, and must not have printed a traceback in any test."""
    page, trouble = watched_page(browser, app.address)
    (app.folder / "first.toml").unlink()
    yield page, trouble
    open_study(page, app.folder, STUDY)
    stop_in_mid_work(app, page, signal.SIGTERM)


@pytest.fixture
def study():
    """The text that a test begins with. One that needs another says so with ``with_study``."""
    return STUDY


@pytest.fixture
def file(opened, app, study):
    """The study's file, which is open on the page."""
    page, trouble = opened
    page.keyboard.press("Escape")
    yield open_study(page, app.folder, study)
    for file in app.folder.glob("*.toml"):
        file.unlink()
    seen = list(trouble)
    trouble.clear()
    assert seen == []


@pytest.fixture
def page(opened, file):
    page, _ = opened
    both = page.locator(".panes button", has_text="Both")
    if both.get_attribute("aria-pressed") != "true":
        both.click()
    row(page, 0).first.wait_for()
    return page
