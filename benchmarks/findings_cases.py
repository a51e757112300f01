"""The search for findings with all its cures, as a whole command beside ``import pandas``."""

from benchmarks.cases import Case
from benchmarks.sides import command

CASES = {
    "findings": Case(
        "`probkit findings`",
        command("-m", "probkit", "findings"),
        "`import pandas`",
        command("-c", "import pandas"),
        share=8,
    ),
}
