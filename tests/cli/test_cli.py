import csv
import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from probkit.language import Words
from probkit.report.terminal import as_text
from tests.support.running import AWKWARD, COMMANDS, EXAMPLE, TABLES, probkit, study_with

TABLE_COMMANDS = [*(name for name in TABLES if name != "dice"), "dice 2d6 d6!", "herz scene --best --by-step"]
REFERENCES = [
    file
    for file in sorted((EXAMPLE.parent / "reference").iterdir())
    if re.fullmatch(r"qin-(odds|chi|chain)|herz-(odds|assist|reroll|contest|avoid|scene|scene-best)", file.stem)
]


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("reference", REFERENCES, ids=lambda path: path.stem)
def test_csv_and_json_carry_the_reference_figures(reference):
    command = reference.stem.replace("-", " ").replace("best", "--best")
    study = [EXAMPLE] if "scene" in command or "chain" in command else []
    expected = pd.read_csv(reference)
    for read, form in ((pd.read_csv, "csv"), (lambda text: pd.DataFrame(json.load(text)), "json")):
        ran = probkit(f"{command} --format {form}", *study)
        assert (ran.code, ran.err) == (0, "")
        found = read(io.StringIO(ran.out))[expected.columns]
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "command",
    [
        *TABLE_COMMANDS,
        "herz reroll --dice d8/d6 --simulate 100 --seed 1",
        "qin odds --fractions --bonus -2..5",
        "herz reroll --dice d12/d8 --herz 9 --fractions",
        "dice 60d6 --fractions",
        "findings --game qin --lang th",
        "compare --rule close_gap=3",
        "targets",
        "rules",
        "tune --vary close_gap=0..9",
    ],
)
def test_a_table_for_people_fits_80_columns(command):
    lines = probkit(command).out.splitlines()
    assert len(lines) > 2
    assert max(map(cell_len, lines)) <= 80


def test_a_table_for_people_is_in_per_cent_and_says_how_dice_were_read():
    assert "16.7 %" in probkit("herz odds --dice W8/W6").out  # failure: 8 of 48
    assert "dropping the lowest 1" in " ".join(probkit("dice 4d6dl1").out.split())
    assert "close_gap=2" in probkit("herz contest --dice 8/6 --against 8/6 --rule herz.close_gap=2").out


def test_rare_and_near_certain_chances_never_show_as_0_or_100():
    rows = probkit("dice 10d6 --format markdown").out.splitlines()
    assert rows[3] == r"| 10d6 | 11 | \<0.01 % | \>99.99 % | \<0.01 % |"


def test_row_options_repeat_and_take_lists_ranges_and_negative_numbers():
    rows = json.loads(probkit("qin odds --bonus -2..0 --bonus 5 --st 3,6 --format json").out)
    assert [(row["bonus"], row["st"]) for row in rows] == [(bonus, st) for bonus in (-2, -1, 0, 5) for st in (3, 6)]
    assert json.loads(probkit("dice -d4+1 --summary --format json").out)[0]["mean"] == -1.5


def test_fractions():
    assert json.loads(probkit("herz odds --dice d8/d6 --fractions --format json").out)[0]["disaster"] == "1/48"


def test_a_drawn_seed_goes_to_standard_error_and_repeats_the_result():
    command = "herz odds --dice d8/d6 --simulate 1000 --format csv"
    first = probkit(command)
    assert probkit(command, "--seed", first.err.split()[-1]) == (0, first.out, "")
    assert {"disaster_low", "disaster_high"} <= set(first.out.splitlines()[0].split(","))


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("herz odds --dice d0/d6", "d2 to d100"),
        ("herz odds --dice d8/d6/d4", "two dice"),
        ("herz odds --simulate -5", "from 1 to"),
        ("herz odds --rule bands=[8,4,12]", "rising order"),
        ("herz odds --rule explode=twice", "unlimited, once, never"),
        ("qin odds --bonus 0..99999999999", "the limit is"),
        ("herz odds --rule closegap=2", "Did you mean 'close_gap'?"),
        ("herz odds --rule close_gap", "as in NAME=VALUE"),
        ("herz odds --simulate 10 --fractions", "Choose one"),
        ("herz contest --fractions", "no fraction"),
        ("herz odds --format xml", "csv, json"),
        ("herz odds --out odds.txt", ".xlsx"),
        ("herz odds --plot odds.gif", ".png"),
        ("herz odds --plot odds.png --column nope", "disaster"),
        ("herz odds --dic d8/d6", "Did you mean '--dice'?"),
        ("herz odds --dice", "expected one argument"),
        ("herz ods", "Did you mean 'herz odds'?"),
        ("herz scene nowhere.toml", "no such file"),
        ("dice 2d6r1", "2d6ro1"),
        ("qin solve --bonus 7 --chance 70", "70%"),
        ("tune --vary close_gap=9..0", "0..9"),
        ("compare", "nothing to compare"),
        ("report --lang fr", "en, de, th"),
        ("report --paper a5", "a4, letter"),
        ("report --game chess", "qin, herz"),
    ],
)
def test_bad_input_exits_2_with_advice_and_touches_nothing(command, advice):
    Path("kept.csv").write_text("earlier")
    ran = probkit(command, *([] if "--out" in command else ["--out", "kept.csv"]))
    assert (ran.code, ran.out) == (2, "")
    assert advice in ran.err
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("kept.csv", "earlier")]


def test_a_chart_that_cannot_be_written_leaves_the_table_file_alone():
    Path("odds.csv").write_text("earlier")
    Path("odds.png").mkdir()
    assert probkit("herz odds --out odds.csv --plot odds.png").code == 2
    assert Path("odds.csv").read_text() == "earlier"
    assert probkit("herz odds --out new/odds.csv --plot odds.png").code == 2
    assert not Path("new").exists()


def test_exit_codes_of_the_workbench():
    assert probkit("targets", EXAMPLE).code == 1
    assert probkit("targets --rule close_gap=2", EXAMPLE).code == 0
    found = probkit("tune --vary herz.close_gap=0..9 --format json", EXAMPLE)
    assert (found.code, [row["herz.close_gap"] for row in json.loads(found.out)]) == (0, [2])
    missed = probkit("tune --vary close_gap=5..9 --format json", EXAMPLE)
    assert (missed.code, json.loads(missed.out)[0]["close_gap"]) == (1, 5)
    assert "nearest miss" in missed.err
    beyond = probkit("qin solve --bonus 7 --chance 100%")
    assert beyond.code == 1
    assert "between 9.0 % and 99.0 %" in beyond.err


def test_init_writes_a_study_that_works_and_never_overwrites():
    assert probkit("init").code == 0
    assert probkit("herz scene study.toml --format csv").out == probkit("herz scene --format csv").out
    Path("study.toml").write_text("mine")
    assert probkit("init").code == 2
    assert Path("study.toml").read_text() == "mine"


def test_names_stay_text_in_every_kind_of_table():
    Path("study.toml").write_text(study_with(AWKWARD))
    shown = probkit("herz scene study.toml").out
    assert all(word in shown for name in AWKWARD for word in name.split())
    for kind in ("csv", "json", "md", "xlsx"):
        assert probkit(f"herz scene study.toml --out t.{kind}").code == 0
    assert [row["character"] for row in json.loads(Path("t.json").read_text())] == AWKWARD
    assert [row["character"] for row in csv.DictReader(io.StringIO(Path("t.csv").read_text()))] == [
        *AWKWARD[:3],
        "'=2*3",
    ]
    cells = openpyxl.load_workbook("t.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in AWKWARD]
    page = MarkdownIt("commonmark").enable("table").render(Path("t.md").read_text())
    assert all(f"<td>{name.replace('<', '&lt;').replace('>', '&gt;')}</td>" in page for name in AWKWARD)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    assert name in probkit("--help").out
    ran = probkit(f"{name} --help")
    assert ran.code == 0
    assert ran.out.startswith(f"usage: probkit {name}")


def test_every_table_is_a_command():
    assert {name: table.summary for name, table in TABLES.items()}.items() <= COMMANDS.items()


def test_help_imports_nothing_heavy():
    heavy = {"numpy", "pandas", "dataclasses", "inspect"}
    script = f"import sys, probkit.cli as c; c.main(['--help']); assert not {heavy} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_long_work_shows_progress_on_a_terminal_and_ctrl_c_leaves_no_file():
    reader, terminal = os.openpty()
    command = [sys.executable, "-m", "probkit", "herz", "odds", "--simulate", "1e11", "--out", "odds.csv"]
    with subprocess.Popen(
        command,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        os.set_blocking(reader, False)
        seen, deadline = b"", time.monotonic() + 60
        with os.fdopen(reader, "rb", buffering=0) as screen:
            while b"Rolling" not in seen and time.monotonic() < deadline:
                time.sleep(0.05)
                seen += screen.read() or b""
            running.send_signal(signal.SIGINT)
            assert running.wait(60) == 130
    os.close(terminal)
    assert b"Rolling" in seen
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["advice", "assumes", "failure_or_worse"])
def test_a_target_may_have_the_name_of_one_of_our_columns(name):
    study = EXAMPLE.read_text(encoding="utf-8").replace("An even contest hurts both sides about half the time", name)
    Path("study.toml").write_text(study, encoding="utf-8")
    ran = probkit("tune study.toml --vary close_gap=2")
    assert ran.code == 0
    assert "45.5 %" in ran.out


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a POSIX shell and /dev/full")
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("qin odds >/dev/full", 2, "cannot write to standard output: No space left"),
        ("--help >&-", 2, "cannot write to standard output: it is closed"),
        ("qin odds --out odds.csv >&-", 0, "Wrote odds.csv"),
        ("nonsense 2>/dev/full", 2, ""),
        ("nonsense 2>&-", 2, ""),
    ],
)
def test_output_that_cannot_be_written_never_passes_for_a_missed_target(line, status, message):
    ran = subprocess.run(["sh", "-c", f'"$0" -m probkit {line}', sys.executable], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout, len(ran.stderr.splitlines())) == (status, "", bool(message))
    assert message in ran.stderr


def test_a_missed_target_exits_1_when_nobody_reads_the_table():
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([sys.executable, "-m", "probkit", "targets", EXAMPLE], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (1, b"")


@pytest.mark.parametrize(
    "line",
    [
        "herz scene game.md --out game.md",
        "herz scene --study game.md --out ./folder/../game.md",
        "targets game.svg --plot game.svg",
        "compare game.svg game.md --out game.md",
    ],
)
def test_a_study_is_never_overwritten(line):
    Path("folder").mkdir()
    for name in ("game.md", "game.svg"):
        Path(name).write_bytes(EXAMPLE.read_bytes())
    ran = probkit(line)
    assert ran.code == 2
    assert "is the study" in ran.err
    assert Path("game.md").read_bytes() == Path("game.svg").read_bytes() == EXAMPLE.read_bytes()


def test_column_without_a_chart_gives_the_keys_and_that_column():
    assert probkit("dice d2 --column at_least --format csv").out == "expression,value,at_least\nd2,1,1.0\nd2,2,0.5\n"
    assert probkit("herz odds --dice d8/d6 --column failure_or_worse").out.split()[-2:] == ["18.8", "%"]  # 9 of 48
    simulated = probkit("herz odds --column disaster --simulate 10 --seed 1 --format csv")
    assert simulated.out.startswith("dice,disaster,disaster_low,disaster_high\n")
    missed = probkit("targets --column value", EXAMPLE)
    assert (missed.code, "67.3 %" in missed.out) == (1, True)
    assert "Did you mean 'at_least'?" in probkit("dice d2 --column atleast").err


def test_a_finding_is_printed_with_its_cure_and_its_id():
    shown = "".join(probkit("findings --game qin").out.split())
    rows = json.loads(probkit("findings --game qin --format json").out)
    assert any(row["cure"] for row in rows)
    assert all(f"id:{row['id']}" in shown and row["cure"] in shown for row in rows)


def test_fractions_of_thousands_of_digits():
    ran = probkit("dice 2200d100kh1 --fractions")
    assert ran.code == 0
    assert max(map(cell_len, ran.out.splitlines())) <= 80
    assert ran.out.count("0") > 4400  # all dice show 1 once in 100 ** 2200


def test_a_long_table_keeps_its_columns_to_the_end():
    lines = [line for line in probkit("dice d800").out.splitlines() if line.startswith("d800 ")]
    assert [int(line.split()[1]) for line in lines] == list(range(1, 801))
    assert len({tuple(at for at, letter in enumerate(line) if letter == "%") for line in lines}) == 1


def test_a_name_is_no_markup_emoji_or_terminal_code():
    names = ["[bold]a[/bold]", "[/]", ":smile:", "หลี่เหลียน", "龍" * 30]
    Path("study.toml").write_text(study_with(names), encoding="utf-8")
    shown = probkit("herz scene study.toml").out
    assert all(name in shown for name in names[:-1])
    assert shown.count("龍") >= 30
    assert max(map(cell_len, shown.splitlines())) <= 80
    assert "\x1b" not in as_text(pd.DataFrame({"who": ["\x1b[2J"], "chance": [0.5]}), Words())


def test_a_long_formula_heads_its_rows_once():
    formula = "roll = 3d6; largest_set(roll) + count(roll == 6)"
    table = probkit("dice", formula).out.split("\n\n")[0]
    assert table.startswith(formula) and table.count("largest_set") == 1
