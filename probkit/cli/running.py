"""Running a command: its warnings and errors become messages, and an exit status."""

import contextlib
import io
import os
import sys
import warnings
from collections.abc import Callable

from probkit.base.errors import InputError


def guarded(command: Callable[[], int]) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and threads only slow them
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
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
    except BrokenPipeError:  # the reader has had enough, as with `| head`
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
