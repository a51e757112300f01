"""The app without a browser: its draft, its controls and its figures."""

import json
import re

import pytest

import probkit as pk
from probkit.app.figures import jobs
from probkit.app.model.changes import with_adopted
from probkit.app.model.draft import ChangedOnDisk, Draft
from probkit.app.model.edits import edited
from probkit.app.model.form import Form
from probkit.app.model.reading import read
from probkit.app.model.starters import beginnings
from probkit.app.model.suggestions import table_moved_by
from probkit.app.model.values import value_of
from probkit.app.model.variables import variables
from probkit.base.progress import progress, reported, tracked
from probkit.base.readers import Takes
from probkit.base.registry import built_in_names
from probkit.language import Words
from probkit.study.editing import value_at
from probkit.study.model import games_in
from probkit.study.starter import starter_text
from probkit.study.variation import axes_of
from tests.support.running import ROOT

STARTER = starter_text()
STUDIES = beginnings(Words())


class Everything:
    def __contains__(self, _):
        return True


def controls_of(text, good=None):
    reading = read(text)
    top = Form(reading.data, good or reading, Words(), Everything()).nodes(reading.mistakes)
    return {node.id: node for root in top for node in root.walk()}


def test_the_app_names_no_built_in_game():
    files = [file for file in (ROOT / "probkit" / "app").rglob("*") if file.suffix in (".py", ".js", ".css")]
    assert len(files) > 20
    names = "|".join(built_in_names())
    assert [file.name for file in files if re.search(rf"\b({names})\b", file.read_text("utf-8"), re.I)] == []


@pytest.mark.parametrize("text", STUDIES.values(), ids=[line[:12] for line in STUDIES])
def test_every_table_of_every_starter_has_a_chart_and_cells(text):
    reading = read(text)
    for table in (table for game in games_in(reading.study) for table in game.tables):
        view = jobs.table((), reading.source, None, jobs.Question(table.name), "de", "", {})
        points = [point for series in view.chart.options["series"] for point in series["data"] if "tip" in point]
        shown = {cell for row in view.cells.rows for cell in row}
        assert points
        assert {point["tip"][2] for point in points} <= shown
        assert {len(row) for row in view.cells.rows} == {len(view.cells.header)} == {len(view.cells.columns)}
        json.dumps(view.chart.options, allow_nan=False)


def test_a_chart_holds_the_keys_for_which_it_has_no_room():
    question = jobs.Question("herz reroll")
    view = jobs.table((), read(STARTER).source, None, question, "en", "reach_goal", {"goal": "8"})
    expected = pk.herz.reroll(dice="d4/d4", goal=8)["reach_goal"]
    assert view.chart.slices == {"goal": ("goal", ["4", "8", "12"], "8")}
    drawn = [
        point["value"][2] if isinstance(point["value"], list) else point["value"]
        for series in view.chart.options["series"]
        for point in series["data"]
        if "d4/d4" in "".join(point["tip"])
    ]
    assert drawn == pytest.approx(list(100 * expected))


@pytest.mark.parametrize("text", STUDIES.values(), ids=[line[:12] for line in STUDIES])
def test_setting_a_control_to_what_it_shows_changes_no_meaning(text):
    before = read(text).study
    nodes = [node for node in controls_of(text).values() if node.kind not in ("group", "add", "add_named")]
    for node in {re.sub(r"\d+", "", node.id): node for node in nodes if node.value not in ("", [])}.values():
        text, _ = edited(text, node, "set", node.value)
    assert read(text).study == before


def test_each_kind_of_reader_gets_its_control():
    kinds = {name: node.kind for name, node in controls_of(STARTER).items()}
    expected = {
        "herz.rules.close_gap": "number",
        "herz.rules.explode": "select",
        "herz.rules.bands": "numbers",
        "herz.scenes.0.steps.0.spell": "flag",
        "herz.scenes.0.steps.0.harm_on": "several",
        "herz.adventures.0.scenes.0.need": "number",
        "qin.characters.0.aspects:add": "add_named",
        "targets.0.column": "select",
        "targets.0.between": "range",
    }
    assert {name: kinds[name] for name in expected} == expected


def test_a_further_entry_keeps_the_study_valid():
    text = STARTER
    for name in ("herz.characters", "herz.scenes.0.steps", "herz.adventures", "qin.chains", "targets"):
        text, path = edited(text, controls_of(text)[f"{name}:add"], "add", None)
        assert value_at(text, path)
    assert read(text).mistakes == []
    text = STUDIES[Words()("app.start_blank")]
    for name in ("games.mine.rolls", "games.mine.processes", "games.mine.processes.next.choices"):
        text, _ = edited(text, controls_of(text)[f"{name}:add"], "add", "other" if "rolls" in name else "next")
    assert [table.name for table in read(text).study.game("mine").tables] == ["mine check", "mine other", "mine next"]
    text, _ = edited(text, controls_of(text)["targets:add"], "add", None)
    assert read(text).study.targets[0].table == "mine check"


def test_a_formula_of_several_lines_stays_on_several_lines():
    text = STUDIES[Words()("app.start_blank")]
    node = controls_of(text)["games.mine.rolls.check.formula"]
    assert (
        'formula = """\nroll = d6  # once\nresult = roll"""'
        in edited(text, node, "set", "roll = d6  # once\nresult = roll")[0]
    )
    for awkward in ('a\n"""', "a\nb\\n"):
        assert value_at(edited(text, node, "set", awkward)[0], node.path) == awkward


@pytest.mark.parametrize(
    ("typed", "kind", "value"),
    [
        ("12", "anything", 12),
        ("12", "text", "12"),
        ("0,5", "anything", "0,5"),
        ("d8 + 1", "anything", "d8 + 1"),
        ("[d8, 6]", "anything", ["d8", 6]),
        ("burn, cost", "list", ["burn", "cost"]),
        ('{ axe = "d12" }', "anything", {"axe": "d12"}),
        ("{d8,d6}kh1", "anything", "{d8,d6}kh1"),
    ],
)
def test_what_is_typed_in_a_box(typed, kind, value):
    assert value_of(typed, Takes(kind)) == value


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ('body = "d4"', 'body = "d1"', "herz.characters.1.body"),
        ('body = "d4"', 'body = "d4"\nBdoy = 1', "herz.characters.1.bdoy"),
        ("# close_gap = 2", "close_gap = -2", "herz.rules.close_gap"),
        ("# close_gap = 2", "close_gpa = 2", "herz.rules.close_gpa"),
        (
            '{ attribute = "body", emotion = "red", strength',
            '{ attribute = "bdy", emotion = "red", strength',
            "herz.scenes.0.steps.4.attribute",
        ),
        ('column = "both_suffer"', 'column = "both_suffer"\nnmae = 1', "targets.0.nmae"),
    ],
)
def test_a_mistake_stands_at_its_control_and_its_line(old, new, path):
    text = STARTER.replace(old, new, 1)
    [mistake] = read(text).mistakes
    assert mistake.line == text[: text.index(new) + len(new)].count("\n") + 1
    assert [name for name, node in controls_of(text, read(STARTER)).items() if node.mistakes] == [path]


@pytest.mark.parametrize(
    "change",
    [
        "explode=never",
        "ladder.3=7",
        "bands.2=9",
        "bands=[5,9,13]",
        "opposites.velvet=yellow",
        "characters.Mage.body=d8",
    ],
)
def test_an_adopted_change_means_what_the_rule_does(change):
    text, _ = with_adopted(STARTER, (), [tuple(change.split("="))])
    assert len(pk.compare(read(text).study, read(STARTER).study, rules=change)) == 0
    assert read(text).study != read(STARTER).study
    assert re.findall("#.*", text) == re.findall("#.*", STARTER)


def test_all_that_is_offered_for_tuning_can_be_varied():
    reading = read(STARTER.replace('"Mage"', '"Dr. Who"'))
    offered = variables(reading, Words())
    assert offered["close_gap"].values == "0..9"
    assert offered['herz.characters."Dr. Who".body'] == ("Herz · Dr. Who: body", "d4..d12")
    for name, variable in offered.items():
        assert axes_of(reading.study, f"{name}={variable.values}")[0].values


def test_an_edit_turns_to_a_table_that_it_can_move():
    study = read(STARTER).study
    assert table_moved_by(("herz", "rules", "close_gap"), study, "qin odds") == "herz contest"
    assert table_moved_by(("herz", "rules", "bands"), study, "herz avoid") == "herz avoid"
    assert table_moved_by(("qin", "chains", 0, "name"), study, "qin odds") == "qin chain"


def test_a_file_keeps_its_line_ends_and_a_failed_save_changes_nothing(tmp_path, monkeypatch):
    (file := tmp_path / "study.toml").write_bytes(b'\xef\xbb\xbftitle = "A"\r\n')
    draft = Draft.open(str(file), "")
    draft.change(draft.text.replace("A", "Ä"))
    with monkeypatch.context() as broken:
        broken.setattr("os.replace", lambda *_: (_ for _ in ()).throw(OSError(28, "No space left on device")))
        with pytest.raises(pk.InputError, match="No space"):
            draft.save()
    assert (draft.unsaved, [one.read_bytes() for one in tmp_path.iterdir()]) == (True, [b'\xef\xbb\xbftitle = "A"\r\n'])
    draft.save()
    assert file.read_bytes() == '\ufefftitle = "Ä"\r\n'.encode()


def test_a_named_file_is_made_on_save_unless_it_has_appeared_since(tmp_path):
    draft = Draft.open(str(file := tmp_path / "new.toml"), "format = 1\n")
    assert not file.exists()
    file.write_text("# theirs")
    with pytest.raises(ChangedOnDisk):
        draft.save()
    file.unlink()
    draft.save()
    assert file.read_text() == "format = 1\n"


def test_only_the_outermost_work_reports_its_progress():
    shares = []
    with reported(shares.append, every=0), progress("Outer", 4) as advance:
        for _ in range(4):
            list(tracked("Inner", range(3)))
            advance(1)
    assert shares == [0.25, 0.5, 0.75, 1]
