"""``probkit app``: open the study, take a port, print the address, and serve the workbench there."""

import contextlib
import gc
import importlib.util
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence

from probkit.base.errors import InputError, located
from probkit.base.readers import whole
from probkit.cli.parsing import Parser
from probkit.language import read_language

_HOST = "127.0.0.1"


def app(parser: Parser, arguments: Sequence[str]) -> int:
    parser.add_argument("study", nargs="?", metavar="STUDY", help="a study file; Save makes it if there is none")
    parser.option("port", "PORT", "the port to listen on (default: any free one)", default="0")
    parser.switch("no_browser", "only print the address")
    parser.option("lang", "en|de|th", "the language to start in (default: en)", default="en")
    parser.option("load", "GAME.py", "run this Python file, and take up the games that it declares")
    options = parser.read(arguments)
    lang = read_language(options.lang)
    if not importlib.util.find_spec("nicegui"):
        raise InputError('the app needs its extra. In probkit\'s folder, run: python -m pip install ".[app]"')
    from probkit.app.figures import processes

    with _listener(options.port) as listener, contextlib.ExitStack() as ending:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        ending.callback(processes.end_all)
        processes.spare()
        gc.disable()  # the imports make many objects and no garbage, and are a good part of the wait
        ending.callback(gc.enable)
        from probkit.app.model.starters import first_draft

        draft = first_draft(options.study, parser.loaded.games if parser.loaded else ())
        token = secrets.token_hex(16)
        address = f"http://{_HOST}:{listener.getsockname()[1]}/?token={token}"
        print(address, flush=True)
        if draft.home.file and draft.home.on_disk is None:
            print(f"There is no {options.study} yet. Save will make it.", file=sys.stderr)
        print("The workbench is at this address. Ctrl-C stops it.", file=sys.stderr)
        if not options.no_browser:  # its request waits at the socket until the server is up
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        from probkit.app.page.session import Session
        from probkit.app.server import serve

        gc.freeze()
        gc.enable()
        ending.callback(lambda: draft.unsaved and print("The last changes were not saved.", file=sys.stderr))
        serve(Session(draft, lang), listener, token)
    return 0


def _listener(typed: str) -> socket.socket:
    with located("--port"):
        port = whole(0, 65_535)(typed)
        try:
            listener = socket.create_server((_HOST, port))
        except OSError:
            raise InputError(f"port {port} is taken or not allowed. Choose another, or leave --port out.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small message would wait for the next
    return listener
