"""Who may talk to the app: only a page that was opened at the printed address.

That address carries the token as ``?token=``. All that the page then loads, and its socket, carry it as the first part
of their path. A cookie would not do, as a browser sends it to every other port of this computer too.
"""

import secrets
from dataclasses import dataclass
from urllib.parse import parse_qs

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from probkit.base import limits

_UPLOADS = (limits.FILE_BYTES, limits.ROSTER_BYTES, limits.STAT_SHEET_BYTES, limits.LOG_BYTES)
_FORM_BYTES = 10_000  # what a browser wraps round an upload
_HEADERS = [
    (
        b"content-security-policy",  # Vue compiles templates in the page, and needs the two "unsafe" words for that
        b"default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
        b"style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    ),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


@dataclass(frozen=True)
class Guard:
    app: ASGIApp  # mounted at /TOKEN
    host: str  # with its port
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        refusal = self._refusal(scope)
        if refusal:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close"})
            return await refusal(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message.get("headers", ()), *_HEADERS]}
            await send(message)

        path = f"/{self.token}/" if scope["path"] == "/" else scope["path"]
        return await self.app({**scope, "path": path}, receive, send_guarded)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        if scope["path"] == "/":
            given = parse_qs(scope["query_string"].decode("latin-1")).get("token", [""])[0]
        else:
            given = scope["path"].removeprefix("/").partition("/")[0]
        at_home = headers.getlist("host") == [self.host] and set(headers.getlist("origin")) <= {f"http://{self.host}"}
        if not at_home or not secrets.compare_digest(given.encode(errors="replace"), self.token.encode()):
            return PlainTextResponse("Open the address that `probkit app` printed, with its token.", 403)
        most = max(limit.most for limit in _UPLOADS)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > most + _FORM_BYTES:
            return PlainTextResponse(f"An upload may have up to {most:,} bytes, and must state its length.", 413)
        return None
