"""Files hold what was given, whatever the text, the threads and the machine's settings."""

import csv
import errno
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest

import probkit as pk
from tests.support.running import probkit

UNPRINTABLE = "a\x00b\x1bc\ufffed\re\x0bf"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def csv_rows(file):
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))


def test_tables_written_on_threads_each_reach_their_own_file(tmp_path):
    def write(number):
        return pk.write_table(pd.DataFrame({"number": [number]}), tmp_path / "tables" / f"{number}.csv")

    with ThreadPoolExecutor(4) as threads:
        files = list(threads.map(write, range(400)))
    assert [file.read_text() for file in files] == [f"number\n{number}\n" for number in range(400)]
    assert len(list((tmp_path / "tables").iterdir())) == 400


def test_charts_drawn_on_threads_are_the_same_and_leave_the_settings_alone(tmp_path):
    table, before = pk.dice("2d6"), mpl.rcParams.copy()
    pk.plot(table, "alone.svg")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda number: pk.plot(table, f"{number}.svg"), range(6)))
    assert len({file.read_bytes() for file in tmp_path.iterdir()}) == 1
    assert dict.items(mpl.rcParams) == dict.items(before)


@pytest.mark.parametrize("kind", ["svg", "png"])
def test_a_matplotlibrc_does_not_change_a_chart(kind, tmp_path):
    pk.plot(pk.dice("2d6"), f"plain.{kind}")
    settings = ["axes.facecolor: black", "savefig.bbox: tight", "xtick.labelsize: 30", "figure.autolayout: True"]
    (tmp_path / "matplotlibrc").write_text("\n".join(settings))
    with mpl.rc_context(fname="matplotlibrc"):
        pk.plot(pk.dice("2d6"), f"styled.{kind}")
        assert mpl.rcParams["axes.facecolor"] == "black"
    assert (tmp_path / f"styled.{kind}").read_bytes() == (tmp_path / f"plain.{kind}").read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="needs ulimit")
def test_a_spreadsheet_without_room_is_a_message_and_no_file(tmp_path):
    command = ["sh", "-c", 'ulimit -f 8; exec "$0" -B -m probkit qin odds --out odds.xlsx', sys.executable]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 2
    [message] = ran.stderr.splitlines()
    assert "cannot write" in message
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="needs ulimit")
@pytest.mark.parametrize("words", ["report --game qin", "sheet --game qin", "qin odds --plot odds.svg"])
def test_a_temporary_folder_without_room_for_the_fonts_is_a_message_and_no_file(words, tmp_path):
    (tmp_path / "temporary").mkdir()
    command = ["sh", "-c", f'ulimit -f 400; TMPDIR=temporary exec "$0" -B -m probkit {words}', sys.executable]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 2
    [message] = ran.stderr.splitlines()
    assert "cannot write to the temporary folder" in message
    assert list(tmp_path.rglob("*")) == [tmp_path / "temporary"]


def test_a_temporary_folder_that_fills_up_before_typesetting_is_a_message(tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryDirectory", full)
    with pytest.raises(pk.InputError, match="temporary folder: No space left on device"):
        pk.write_document("Mine", [pk.Section("Odds", "Text.")], out=tmp_path)
    assert not list(tmp_path.iterdir())


def test_control_characters_break_no_file(tmp_path):
    table = pd.DataFrame({UNPRINTABLE: [UNPRINTABLE, "lone\rreturn"], f"mean {UNPRINTABLE}": [1.5, 2.5]})
    pk.plot(table, "chart.svg", title=UNPRINTABLE)
    assert ElementTree.parse("chart.svg").getroot().tag.endswith("svg")
    assert openpyxl.load_workbook(pk.write_table(table, "t.xlsx")).active["A2"].value == "a b c d e f"
    assert [row[0] for row in csv_rows(pk.write_table(table, "t.csv"))] == [UNPRINTABLE, UNPRINTABLE, "lone\rreturn"]
    assert json.loads(pk.write_table(table, "t.json").read_bytes())[0][UNPRINTABLE] == UNPRINTABLE
    assert "| a b c d e f | 1.50 |" in pk.write_table(table, "t.md").read_text()
    page, pdf = pk.write_document("Mine", [pk.Section("Odds", UNPRINTABLE, table)], out=tmp_path)
    assert "a b c d e f" in pypdf.PdfReader(pdf).pages[0].extract_text()
    assert not {"\x00", "\x1b", "\ufffe"} & set(page.read_text(encoding="utf-8"))


def test_a_spreadsheet_cuts_nothing(tmp_path):
    table = pd.DataFrame({"text": ["x" * 32_767], "seed": [2**62 + 1]})
    sheet = openpyxl.load_workbook(pk.write_table(table, "fits.xlsx")).active
    assert [cell.value for cell in sheet[2]] == ["x" * 32_767, "4611686018427387905"]
    with pytest.raises(pk.InputError, match=r"32,768 characters.*\.csv"):
        pk.write_table(pd.DataFrame({"text": ["x" * 32_768]}), "long.xlsx")
    assert not (tmp_path / "long.xlsx").exists()


def test_a_fraction_in_a_csv_file_is_no_date_and_still_a_fraction(tmp_path):
    assert probkit("dice 2d6 --fractions --out odds.csv").code == 0
    rows = {row[1]: row[2:4] for row in csv_rows(tmp_path / "odds.csv")}
    assert rows["7"] == [" 1/6", " 7/12"]
    assert rows["3"][1] == "35/36"  # no date looks like this
    assert Fraction(rows["7"][0]) == Fraction(1, 6)
    assert "2d6,7,1/6,7/12,7/12\n" in probkit("dice 2d6 --fractions --format csv").out


def test_what_pandas_calls_missing_is_empty():
    table = pd.DataFrame(
        {
            "who": pd.array(["a", None], "string"),
            "hits": pd.array([None, 2], "Int64"),
            "mixed": pd.Series([np.int64(3), pd.NaT], dtype=object),
        }
    )
    assert json.loads(pk.write_table(table, "t.json").read_text()) == [
        {"who": "a", "hits": None, "mixed": 3},
        {"who": None, "hits": 2, "mixed": None},
    ]
    assert pk.write_table(table, "t.csv").read_text() == "who,hits,mixed\na,,3\n,2,\n"
    assert list(openpyxl.load_workbook(pk.write_table(table, "t.xlsx")).active.values)[2] == (None, 2, None)


def test_a_fraction_of_thousands_of_digits_is_written_whole():
    table = pd.DataFrame({"chance": [Fraction(1, 100**2200)]})
    assert csv_rows(pk.write_table(table, "t.csv"))[1] == ["1/1" + "0" * 4400]
    [row] = json.loads(pk.write_table(table, "t.json").read_text())
    assert Decimal(row["chance"].removeprefix("1/")) == 100**2200
