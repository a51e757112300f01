"""The table, the command and the warnings."""

import io
import re
import sys
from fractions import Fraction

import pandas as pd
import pytest

import probkit as pk
from probkit.anydice_language.program import run_program
from tests.support.running import ROOT, probkit

PROGRAM = '\\ Würfel \\\noutput [highest 3 of 4d6] named "4d6kh3"\noutput 3d6 named "3d6"\n'
BOOM = "function: boom N:n { if N = 6 { result: N + [boom d6] } result: N } "


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "stats.txt"
    path.write_text(PROGRAM, encoding="utf-8")
    return path


@pytest.mark.parametrize("summary", [False, True])
@pytest.mark.parametrize("fractions", [False, True])
def test_the_table_is_that_of_dice(summary, fractions):
    found = pk.anydice(PROGRAM, summary=summary, fractions=fractions)
    pd.testing.assert_frame_equal(found, pk.dice("4d6kh3", "3d6", summary=summary, fractions=fractions))


def test_outputs_keep_their_order_and_never_share_a_name():
    program = 'D: 2d6 S: {1} loop N over {2, 1} { output N named "[N] [D] [S] [x]" output N named "b" } output 0'
    names = ["2 2d6 {?} [x]", "b", "1 2d6 {?} [x]", "b (2)", "output 5"]
    assert pk.anydice(program)["expression"].tolist() == names


def test_a_program_as_a_forum_shows_it():
    pasted = (
        '\ufeffset “position order” to „lowest first“\r\noutput 1@2d6 – 3 − 1 named “2d6″\routput 1 named "a “b” – c"'
    )
    found = pk.anydice(pasted, summary=True, fractions=True)
    assert found["expression"].tolist() == ["2d6", "a “b” – c"]
    assert found["mean"][0] == Fraction(91, 36) - 4


def test_an_empty_die_has_no_rows_and_a_warning():
    with pytest.warns(pk.ProbkitWarning, match="empty die.*'output 1'"):
        found = pk.anydice("output d{}", summary=True)
    assert (len(found), list(found)) == (0, ["expression", "mean", "sd", "median"])
    with pytest.raises(pk.InputError, match="has no output"):
        pk.anydice("X: 1")


@pytest.mark.parametrize(
    ("program", "chance"),
    [
        ("output [explode d6]", 1 / 6**3),
        ("output 3d[explode d4] + [explode d2]", 1 - (63 / 64) ** 3 * 7 / 8),
        (BOOM + "output [boom d6]", 1 / 6**10),
        (BOOM + 'set "maximum function depth" to 2 output 1@2d[boom d6]', 1 - (35 / 36) ** 2),
        ("function: more { result: (d4 > 1) * (1 + [more]) } output [more]", 0.75**10),
        ("function: high N:n { if N > 12 { result: N } } output [high [explode d6]]", 1 / 6),
    ],
)
def test_a_warning_gives_the_chance_that_a_cut_touches(program, chance):
    [die] = run_program(program, False).values()
    assert die.cut.chance == pytest.approx(chance, rel=1e-9, abs=0)
    with pytest.warns(pk.ProbkitWarning, match=re.escape(f"up to {100 * chance:.3g} % of rolls are cut short")):
        found = pk.anydice(program)
    assert len(found.attrs["probkit"]["warnings"]) == 1


def test_a_cut_touches_everything_where_only_the_cut_rolls_would_be_kept():
    [die] = run_program("function: high N:n { if N > 18 { result: N } } output [high [explode d6]]", False).values()
    assert die.cut.chance == 1


def test_each_setting_gets_one_warning_and_an_output_that_is_whole_none():
    with pytest.warns(pk.ProbkitWarning) as caught:
        pk.anydice(BOOM + "output [explode d8] output [explode d4] output [boom d6] output d6")
    explosions, calls = (str(warning.message) for warning in caught)
    assert explosions.startswith("'output 2'")
    assert "worst of 2" in explosions
    assert calls.endswith('set "maximum function depth" to 20')
    assert pk.anydice('set "explode depth" to 20 output [explode d6]', summary=True)["mean"][0] == pytest.approx(4.2)


def test_reading_the_faces_of_a_cut_die_is_warned_of():
    with pytest.warns(pk.ProbkitWarning, match='cut short by "explode depth" 2'):
        assert pk.anydice("output [maximum of [explode d6]]")["value"].tolist() == [18]
    with pytest.warns(pk.ProbkitWarning, match='cut short by "maximum function depth" 10'):
        assert pk.anydice("function: f { result: [f] } output #[f]")["value"].tolist() == [0]


def test_the_command_prints_and_writes(file, tmp_path):
    ran = probkit(
        "anydice --summary --fractions --format csv", file, "--out", tmp_path / "a.xlsx", "--plot", tmp_path / "a.svg"
    )
    assert ran.out.splitlines()[1].startswith(f"4d6kh3,{Fraction(15869, 1296)},")
    assert pd.read_excel(tmp_path / "a.xlsx")["expression"].tolist() == ["4d6kh3", "3d6"]
    assert "<svg" in (tmp_path / "a.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_standard_input_however_it_was_saved(file, encoding, monkeypatch):
    saved = PROGRAM.replace("\n", "\r\n").replace(" ", "\u00a0").encode(encoding)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved)))
    assert probkit("anydice -") == probkit("anydice", file)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"output 1\noutput )", "stats.txt: line 2, column 8: "),
        (PROGRAM.encode("cp1252"), "line 1 is not Unicode text"),
        (b"{\\rtf1 output d6}", "this is rich text"),
        (b"", "has no output"),
    ],
)
def test_a_bad_file_is_named(file, content, message):
    file.write_bytes(content)
    ran = probkit("anydice", file)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_the_program_is_never_overwritten(file):
    notes = file.rename(file.with_suffix(".md"))
    assert probkit("anydice", notes, "--out", notes).code == 2
    assert notes.read_text(encoding="utf-8") == PROGRAM


@pytest.mark.parametrize("text", [PROGRAM, "output 1@2d6", "output -7/2", "X: 3 output Xd6", "output d4\noutput d6"])
def test_dice_points_here(text):
    assert "probkit anydice FILE" in probkit("dice", text).err


def test_dice_still_reads_a_plain_output_and_points_nowhere_for_a_faulty_formula():
    assert pk.dice('output 2d6 named "x"', summary=True)["mean"][0] == 7
    assert "anydice" not in probkit("dice", "2d6 +").err


@pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")
def test_the_manual_gives_the_same_rolls_as_formulas():
    page = (ROOT / "docs/anydice.md").read_text(encoding="utf-8")
    pairs = re.findall(r"^\|[^|]+\| `([^`]*output[^`]*)` \| `([^`]+)` \|$", page, re.MULTILINE)
    assert len(pairs) == 7
    for program, formula in pairs:
        ours, theirs = pk.anydice(program, summary=True), pk.dice(formula, summary=True)
        assert ours.iloc[0, 1:].tolist() == pytest.approx(theirs.iloc[0, 1:].tolist())
