"""One browser, one app and one page for all of the app's tests."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import STUDY, app_in, chromium, open_study, row, watched_page


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def app(tmp_path_factory):
    """It starts where a designer has a random.py, and with a temporary folder too long for the name of a socket."""
    folder = tmp_path_factory.mktemp("app")
    (folder / "random.py").write_text("raise SystemExit('this is not the random that Python means')")
    with app_in(folder, TMPDIR=str(tmp_path_factory.mktemp("long" * 30))) as running:
        yield running


@pytest.fixture(scope="package")
def opened(browser, app):
    return watched_page(browser, app.address)


@pytest.fixture
def page(opened, app):
    """With the small study freshly opened."""
    page, trouble = opened
    open_study(page, STUDY)
    expect(row(page, 0)).to_have_text(["0", "58.3 %", "41.7 %"])
    yield page
    for file in app.folder.glob("*.toml"):
        file.unlink()
    seen = list(trouble)
    trouble.clear()
    assert seen == []


@pytest.fixture
def file(page, app):
    """The same study, opened from its file."""
    file = app.folder / "dawn.toml"
    file.write_text(STUDY, encoding="utf-8")
    page.get_by_role("button", name="Open", exact=True).click()
    page.locator(".q-menu").get_by_text(file.name).click()
    expect(page.locator(".file")).to_have_text(file.name)
    return file
