"""The default tables against figures that were worked out elsewhere."""

import pandas as pd
import pytest

from probkit import herz, qin
from tests.support.running import ROOT

DATA = ROOT / "tests" / "data"
STUDY = DATA / "study.toml"
TABLES = {
    "qin-odds": qin.odds,
    "qin-chi": qin.chi,
    "qin-chain": lambda: qin.chain(STUDY),
    "herz-odds": herz.odds,
    "herz-assist": herz.assist,
    "herz-reroll": herz.reroll,
    "herz-contest": herz.contest,
    "herz-avoid": herz.avoid,
    "herz-scene": lambda: herz.scene(STUDY),
    "herz-scene-best": lambda: herz.scene(STUDY, best=True),
}


@pytest.mark.parametrize("file", [DATA / "reference" / f"{name}.csv" for name in TABLES], ids=lambda file: file.stem)
def test_table_matches_reference(file):
    expected = pd.read_csv(file, encoding="utf-8")
    found = TABLES[file.stem]()[expected.columns]
    tolerance = 1e-10 if "scene" in file.stem else 1e-12
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=0, atol=tolerance)


def test_every_reference_file_is_there():
    assert {file.stem for file in (DATA / "reference").glob("*.csv") if file.stem.startswith(("qin", "herz"))} == set(
        TABLES
    )
