"""Whom the app answers, what it writes, and what it leaves behind. Every request goes to the test's own server."""

import http.client
import re
import signal
import socket
import sys
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

from probkit.base import limits
from probkit.cli import main
from tests.support.browsing import (
    GOAL,
    PATIENCE,
    STUDY,
    app_in,
    control,
    enter,
    expect_text,
    figures,
    needs_chromium,
    on_show,
    row,
    stop_in_mid_work,
    tab,
    type_over,
    upload,
    watched_page,
)
from tests.support.running import ROOT

pytestmark = needs_chromium
SOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "cHJvYmtpdCB0ZXN0IGtleQ==",
}


def answer(app, path, headers=(), method="GET"):
    connection = http.client.HTTPConnection(urlsplit(app.address).netloc, timeout=PATIENCE)
    connection.request(method, path, headers=dict(headers))
    with connection.getresponse() as response:
        connection.close()
        return response


def token_of(app):
    return app.address.rpartition("=")[2]


def test_it_prints_its_address_first_and_listens_nowhere_else(app, opened):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{32}", app.address)
    server = psutil.Process(app.process.pid)
    sockets = [one for process in (server, *server.children(recursive=True)) for one in process.net_connections()]
    assert {tuple(one.laddr) for one in sockets} == {("127.0.0.1", urlsplit(app.address).port)}


def test_a_request_needs_the_token_and_its_own_host_and_origin(app):
    home, port = f"/?token={token_of(app)}", urlsplit(app.address).port
    assert "default-src 'self'" in answer(app, home).getheader("Content-Security-Policy")
    assert answer(app, home, {"Origin": f"http://127.0.0.1:{port}"}).status == 200
    for path in ("/", "/?token=", f"{home}0", "/?token=%C3%A4", "/favicon.ico", "/docs", f"/{'0' * 32}/"):
        assert answer(app, path).status == 403
    for headers in ({"Host": f"example.test:{port}"}, {"Origin": "http://example.test"}, {"Origin": "null"}):
        assert answer(app, home, headers).status == 403


def test_so_does_a_socket(app):
    path = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    assert answer(app, f"/{token_of(app)}{path}", SOCKET).status == 101
    assert answer(app, path, SOCKET).status == 403
    assert answer(app, path.replace("websocket", "polling")).status == 403
    for headers in ({"Host": "example.test"}, {"Origin": "http://example.test"}):
        assert answer(app, f"/{token_of(app)}{path}", SOCKET | headers).status == 403


def test_only_save_writes_and_a_reload_keeps_unsaved_work(app, page, file):
    enter(page, GOAL, "9")
    page.locator(".unsaved").wait_for()
    warnings = []
    page.once("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.reload()
    expect(control(page, GOAL)).to_have_value("9")
    assert (warnings, file.read_text()) == (["beforeunload"], STUDY)
    control(page, GOAL).fill("10")
    page.keyboard.press("Control+s")  # with the value still being typed
    page.get_by_text("Saved as").last.wait_for()
    expect(page.locator(".unsaved")).to_be_hidden()
    assert {one.name: one.read_text() for one in app.folder.glob("*.toml")} == {file.name: STUDY.replace("= 8", "= 10")}


def test_names_titles_and_formulas_stay_text(page):
    name = "<img src=x onerror=window.ran=1>{{7*7}}`${7*7}`</script>"
    study = STUDY.replace("A plain check is better than even", name).replace(
        "[games.dawn.rules]", f'[games.dawn]\ntitle = "{name}"\n[games.dawn.rules]'
    )
    type_over(page, "", study.replace('"0..2"', f'{{ "{name}" = 1, 0 = 0 }}'))
    on_show(page.locator(".picker")).to_contain_text(name)
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    for part in (".target", ".picker", ".controls", '[data-live="table"] tbody'):
        on_show(page.locator(part)).to_contain_text(name)
    page.locator('[data-live="table"] svg').hover(position={"x": 150, "y": 120})
    on_show(page.locator(".tip")).to_contain_text(name)
    tab(page, "Scratchpad")
    page.get_by_label("Formula 1", exact=True).fill(name)
    on_show(page.locator(".formula .refusal").first).to_contain_text("<img")
    tab(page, "Tables")
    assert page.locator("img[src=x]").count() == 0
    assert page.evaluate("window.ran") is None


def test_uploads_have_a_limit_and_a_bad_one_changes_nothing(app, page, tmp_path):
    large = tmp_path / "large.toml"
    large.write_bytes(b"#" * (limits.FILE_BYTES.most + 1))
    page.locator('[data-upload="study"] input').first.set_input_files(large)
    page.get_by_text(f"up to {limits.FILE_BYTES.most:,} bytes").wait_for()
    upload(page, "study", "report.pdf", b"%PDF-1.7")
    page.get_by_text("this is a PDF").wait_for()
    expect_text(page, STUDY)
    for size, status in ((limits.LOG_BYTES.most, 404), (2 * limits.LOG_BYTES.most, 413)):
        assert answer(app, f"/{token_of(app)}/nowhere", {"Content-Length": str(size)}, "POST").status == status


def test_work_beyond_a_limit_is_refused_and_the_page_lives_on(page):
    type_over(page, "2d6 + bonus", "(1000000 + bonus)d6")
    on_show(page.locator(".mistakes")).to_contain_text("the limit is 100,000")
    type_over(page, "(1000000 + bonus)d6", "d8 + bonus")
    on_show(figures(page, "table").locator("td").nth(2)).to_have_text("12.5 %")
    page.get_by_label("Vary a rule").fill("goal=1..999999")
    page.keyboard.press("Enter")
    on_show(figures(page, "table", "old").locator(".refusal")).to_contain_text("and the limit is")
    page.get_by_label("Vary a rule").fill("")
    page.keyboard.press("Enter")
    figures(page, "table")


def test_edits_do_not_end_a_worker_that_is_slow_to_start_and_ctrl_c_leaves_no_process(browser, app, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with app_in(tmp_path, "--port", str(port), "--load", str(ROOT / "tests" / "data" / "moves.py")) as other:
        assert urlsplit(other.address).port == port
        assert token_of(other) != token_of(app)
        children = psutil.Process(other.process.pid).children()
        [worker] = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
        worker.suspend()
        page, _ = watched_page(browser, other.address)
        for value in ("9", "11", "12"):
            enter(page, "pbta.rules.strong_from", value)
            expect_text(page, f"strong_from = {value}")
        worker.resume()
        on_show(row(page, 1).nth(3)).to_have_text("2.8 %")  # of a game declared in Python
        assert worker.is_running()
        stop_in_mid_work(other, page, signal.SIGINT)
        page.close()
    assert list(tmp_path.iterdir()) == []


def test_a_port_that_is_taken_is_refused(app, capsys):
    assert main(["app", "--port", str(urlsplit(app.address).port), "--no-browser"]) == 2
    assert "is taken" in capsys.readouterr().err


def test_without_its_extra_the_command_says_how_to_get_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "nicegui", None)
    assert main(["app"]) == 2
    assert 'pip install ".[app]"' in capsys.readouterr().err
