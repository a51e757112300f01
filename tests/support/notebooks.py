"""Running the notebooks. As a script, this stores their outputs."""

import tempfile

import nbformat
from nbclient import NotebookClient

from tests.support.running import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
_WIDGET = "application/vnd.jupyter.widget-view+json"


def run(path, *more_cells):
    notebook = nbformat.read(path, as_version=4)
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in more_cells]
    with tempfile.TemporaryDirectory() as folder:
        place = {"metadata": {"path": folder}}
        return NotebookClient(notebook, resources=place, record_timing=False).execute()


if __name__ == "__main__":
    for path in NOTEBOOKS:
        done = run(path)
        for cell in done.cells:  # a stored widget is dead, and a code host would show its source
            if any(_WIDGET in output.get("data", ()) for output in cell.get("outputs", ())):
                cell.outputs = []
        done.metadata.pop("widgets", None)
        nbformat.write(done, path)
