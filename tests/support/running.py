"""Running the command as a user would, and studies with awkward names."""

import contextlib
import io
import json
import shlex
from pathlib import Path
from typing import NamedTuple

from probkit import Study
from probkit.cli import main, summaries
from probkit.tables.catalog import tables_of

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
EXAMPLE = DATA / "study.toml"
COMMANDS, TABLES = summaries(), tables_of(Study())
AWKWARD = ["</script><b>$_$ #h(1em)", "[red]", "_x", "=2*3"]


class Ran(NamedTuple):
    code: int
    out: str
    err: str


def probkit(line, *more):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main([*shlex.split(line), *map(str, more)])
    return Ran(code, out.getvalue(), err.getvalue())


def study_with(names, scenes=("Door",)):
    """A Herz study as text. Its title is the first name."""
    lines = [f"title = {json.dumps(names[0])}"]
    for position, name in enumerate(names):
        body = 4 + 2 * (position % 5)
        lines += ["[[herz.characters]]", f"name = {json.dumps(name)}", f"body = {body}", "psyche = 6", "herz = 1"]
    for name in scenes:
        step = '{ attribute = "body", emotion = "red" }'
        lines += [
            "[[herz.scenes]]",
            f"name = {json.dumps(name)}",
            'emotion = "red"',
            "need = 2",
            f"steps = [{step}, {step}]",
        ]
    return "\n".join(lines)
