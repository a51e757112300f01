"""Every case: those of each module here whose name ends in "cases"."""

import importlib
from pathlib import Path

CASES = {
    name: case
    for file in sorted(Path(__file__).parent.glob("*cases.py"))
    for name, case in importlib.import_module(f"benchmarks.{file.stem}").CASES.items()
}
