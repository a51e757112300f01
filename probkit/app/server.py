"""Serving the page until Ctrl-C or SIGTERM."""

import socket

import uvicorn
from fastapi import FastAPI, Response
from nicegui import ui

from probkit.app.guard import Guard
from probkit.app.page.layout import build
from probkit.app.page.session import Session

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="3" fill="#17548a"/>'
    '<path d="M4.5 4.5h0M8 8h0M11.5 11.5h0" stroke="#fff" stroke-width="3" stroke-linecap="round"/></svg>'
)
_RECONNECT_SECONDS = 10  # for which a page that has gone is remembered
_SILENT_SECONDS = 300  # sets how long a busy page or server may be silent before it counts as gone


def _thai_font() -> Response:
    """The report's font, for a computer that has none with Thai letters."""
    from probkit.charts.fonts import thai_source

    return Response(thai_source().read_bytes(), media_type="font/ttf")


def serve(session: Session, listener: socket.socket, token: str) -> None:
    ui.page("/", title="probkit", reconnect_timeout=_RECONNECT_SECONDS)(lambda: build(session))
    site = FastAPI(openapi_url=None)
    site.get(f"/{token}/thai.ttf")(_thai_font)
    source = f'src: url("/{token}/thai.ttf"); unicode-range: U+0E00-0E7F;'
    face = f"@font-face {{ font-family: Thai; font-weight: 100 900; {source} }}"
    ui.add_head_html(f"<style>{face}</style>", shared=True)
    ui.run_with(
        site,
        mount_path=f"/{token}",
        favicon=_ICON,
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=_SILENT_SECONDS,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    guarded = Guard(site, "{}:{}".format(*listener.getsockname()), token)
    config = uvicorn.Config(guarded, log_level="error", proxy_headers=False, timeout_graceful_shutdown=2)
    try:
        uvicorn.Server(config).run([listener])
    finally:
        session.close()
