import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.support.notebooks import NOTEBOOKS, run

# A callback that raises does not fail a notebook's run, so each is called here, with each end of each control.
TRY_THE_CONTROLS = """
for control in controls.children[:-1]:
    values = control.options if hasattr(control, "options") else (control.min, control.max)
    for value in (values[0], values[-1]):
        controls.f(**{one.description: one.value for one in controls.children[:-1]} | {control.description: value})
print("tried")
"""
START_AFRESH = """
import gc, os, tempfile
gc.set_threshold(50_000)
os.chdir(tempfile.mkdtemp(dir="."))
%reset -f
"""


def code_in(cells):
    return "\n".join(cell.source for cell in cells if cell.cell_type == "code")


@pytest.fixture(scope="module")
def outputs_of():
    """By notebook. They take turns in one kernel, each with no names and an empty folder, as starting one is slow."""
    cells = {path: nbformat.read(path, as_version=4).cells for path in NOTEBOOKS}
    joined = new_notebook()
    spans = {}
    for path, own in cells.items():
        first = len(joined.cells)
        joined.cells += [
            new_code_cell(START_AFRESH),
            *(new_code_cell(cell.source) for cell in own if cell.cell_type == "code"),
        ]
        if "controls" in code_in(own):
            joined.cells.append(new_code_cell(TRY_THE_CONTROLS))
        spans[path] = slice(first, len(joined.cells))
    done = run(joined, allow_errors=True)
    return {path: [output for cell in done.cells[span] for output in cell.outputs] for path, span in spans.items()}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_opens_with_a_question_and_runs(path, outputs_of):
    cells = nbformat.read(path, as_version=4).cells
    code = code_in(cells)
    assert re.match(r"# .*\?\n", cells[0].source)
    assert not re.search(r"probkit\.\w+ import|\._", code), "public names only"
    assert any("image/png" in output.get("data", ()) for cell in cells for output in cell.get("outputs", ()))
    outputs = outputs_of[path]
    assert any("image/png" in output.get("data", ()) for output in outputs)
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    assert "controls" not in code or outputs[-1].text == "tried\n"


def test_there_are_notebooks():
    assert {path.stem for path in NOTEBOOKS} >= {
        "tour",
        "qin",
        "herz",
        "scene",
        "balancing",
        "own-mechanic",
        "own-game",
        "adventure",
        "armoury",
        "encounter",
    }
