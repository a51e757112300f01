import re

import nbformat
import pytest

from tests.support.notebooks import NOTEBOOKS, run

# A callback that raises does not fail a notebook's run, so each is called here, with each end of each control.
TRY_THE_CONTROLS = """
for control in controls.children[:-1]:
    values = control.options if hasattr(control, "options") else (control.min, control.max)
    for value in (values[0], values[-1]):
        controls.f(**{one.description: one.value for one in controls.children[:-1]} | {control.description: value})
print("tried")
"""


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_opens_with_a_question_and_runs(path):
    cells = nbformat.read(path, as_version=4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assert re.match(r"# .*\?\n", cells[0].source)
    assert not re.search(r"probkit\.\w+ import|\._", code), "public names only"
    assert any("image/png" in output.get("data", ()) for cell in cells for output in cell.get("outputs", ()))
    has_controls = "controls" in code
    done = run(path, *[TRY_THE_CONTROLS] * has_controls)
    outputs = [output for cell in done.cells for output in cell.get("outputs", ())]
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    assert not has_controls or outputs[-1].text == "tried\n"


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
