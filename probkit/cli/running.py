"""Running a command: its warnings and errors become messages, and an exit status."""

import contextlib
import errno
import gc
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any, TextIO, cast

from probkit.base.errors import InputError


def guarded(command: Callable[[], int]) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and threads only slow them
    gc.set_threshold(50_000)  # a command keeps most of what it makes, so looking for garbage often is wasted time
    out = cast(TextIO, _Outlet(sys.stdout, must_arrive=True))
    err = cast(TextIO, _Outlet(sys.stderr, must_arrive=False))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        return _status_of(command)


def _status_of(command: Callable[[], int]) -> int:
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            code = command()
        sys.stdout.flush()
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            print(f"probkit: warning: {message}", file=sys.stderr)
        return code
    except InputError as error:
        print(f"probkit: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("probkit: stopped.", file=sys.stderr)
        return 130


class _Closed(io.TextIOBase):
    """Stands in for a stream that the shell has closed, of which Python makes None."""

    def write(self, text: str) -> int:
        if text:
            raise OSError(errno.EBADF, "it is closed")
        return 0


class _Outlet:
    """Standard output or error, whose faults cannot pass for a missed target.

    A reader that has had enough, as with ``| head``, is no fault: the command ends with the status that it has earned.
    """

    def __init__(self, stream: TextIO | None, must_arrive: bool) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        self._stream = stream or _Closed()
        self._must_arrive = must_arrive

    def write(self, text: str) -> int:
        with self._watched():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._watched():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextlib.contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python would try again as it ends, and then exit with a status of its own.
            with contextlib.suppress(OSError), open(os.devnull, "w") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if self._must_arrive and not isinstance(error, BrokenPipeError):
                raise InputError(f"cannot write to standard output: {error.strerror}. Try --out FILE.") from None
