"""Running the notebooks. As a script, this stores their outputs."""

import tempfile

import nbformat
from nbclient import NotebookClient

from tests.support.running import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
_PATIENCE = 300  # seconds for one cell, on a busy machine
_WIDGET = "application/vnd.jupyter.widget-view+json"


def run(notebook, allow_errors=False):
    with tempfile.TemporaryDirectory() as folder:
        place = {"metadata": {"path": folder}}
        client = NotebookClient(
            notebook, resources=place, record_timing=False, timeout=_PATIENCE, allow_errors=allow_errors
        )
        # nbclient would answer a widget as a browser does, and can then miss the end of the cell and wait for ever.
        # Without that, what a widget shows goes to the cell's outputs.
        client.widget_registry.clear()
        return client.execute()


if __name__ == "__main__":
    for path in NOTEBOOKS:
        done = run(nbformat.read(path, as_version=4))
        for cell in done.cells:  # a stored widget is dead, and a code host would show its source
            if any(_WIDGET in output.get("data", ()) for output in cell.get("outputs", ())):
                cell.outputs = []
        done.metadata.pop("widgets", None)
        nbformat.write(done, path)
