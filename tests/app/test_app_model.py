"""The app without a browser: its draft, its controls and its figures."""

import asyncio
import contextlib
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import probkit as pk
from probkit.app.figures import advice, jobs
from probkit.app.figures.worker import FirstLook, Job, Work, answer_to
from probkit.app.model.changes import with_adopted
from probkit.app.model.draft import ChangedOnDisk, Draft
from probkit.app.model.edits import edited
from probkit.app.model.form import controls
from probkit.app.model.reading import read
from probkit.app.model.starters import beginnings
from probkit.app.model.suggestions import option_values, table_moved_by
from probkit.app.model.values import value_of
from probkit.app.model.variables import first_values, variables
from probkit.app.model.wording import lever_label
from probkit.balance.differences import differences
from probkit.balance.lever_search import levers_in
from probkit.base.errors import gathered_warnings
from probkit.base.progress import progress, reported, tracked
from probkit.base.readers import Takes
from probkit.base.registry import built_in_names
from probkit.language import Words
from probkit.study.editing import value_at
from probkit.study.model import games_in
from probkit.study.overrides import with_changes
from probkit.study.starter import starter_text
from probkit.study.variation import axes_of
from tests.support.browsing import PARTY, STUDY
from tests.support.running import ROOT

STARTER = starter_text()
SKIRMISH = (ROOT / "tests" / "data" / "skirmish.toml").read_text(encoding="utf-8")
STUDIES = beginnings(Words())
KINDS = {"built-in": STARTER} | {name: starter_text(name) for name in ("move", "armoury", "fight", "heist")}

every_starter = pytest.mark.parametrize("text", STUDIES.values(), ids=[line[:12] for line in STUDIES])
each_kind_of_study = pytest.mark.parametrize("text", KINDS.values(), ids=KINDS)


class Everything:
    def __contains__(self, _):
        return True


def controls_of(text, good=None):
    reading = read(text)
    top = controls(reading.data, good or reading, Words(), Everything(), reading.mistakes)
    return {node.id: node for root in top for node in root.walk()}


def answer(function, text, *arguments):
    found = answer_to(Job(function, (read(text).source, *arguments)), (), lambda news: None)
    assert found.refusal is None
    return found


def test_the_app_names_no_built_in_game():
    files = [file for file in (ROOT / "probkit" / "app").rglob("*") if file.suffix in (".py", ".js", ".css")]
    assert len(files) > 20
    names = "|".join(built_in_names())
    assert [file.name for file in files if re.search(rf"\b({names})\b", file.read_text("utf-8"), re.I)] == []


@every_starter
def test_every_table_of_every_starter_has_a_chart_and_cells(text):
    reading = read(text)
    for table in (table for game in games_in(reading.study) for table in game.tables):
        question = jobs.Question(table.name, simulate="200" if table.trace or table.may_simulate else "")
        if table.trace:  # an encounter's rows are slow, and two make a chart
            inputs = [option.name for option in table.options if option.form == "many"]
            few = [(name, tuple(option_values(table, name, reading.study)[-2:])) for name in inputs]
            question = question._replace(options=tuple(few))
        view = answer(jobs.table, text, question, jobs.Drawing(), "de").value
        points = [point for series in view.chart.options["series"] for point in series["data"] if "tip" in point]
        shown = {cell for row in view.cells.rows for cell in row}
        assert len({point["tip"][2] for point in points}) > 1 or len(points) == 1, f"{table.name} shows nothing"
        assert {point["tip"][2] for point in points} <= shown
        assert {len(row) for row in view.cells.rows} == {len(view.cells.header)} == {len(view.cells.columns)}
        json.dumps(view.chart.options, allow_nan=False)


def test_a_simulated_encounter_shows_its_first_row_then_all_and_then_sharpens():
    source = read(starter_text("heist")).source
    name = read(source.text).study.game("heist").tables[0].name
    news = []
    job = Job(jobs.table, (source, jobs.Question(name, simulate="4000"), jobs.Drawing(), "en"))
    final = answer_to(job, (), news.append).value
    first_row, rough = (one.value for one in news if isinstance(one, FirstLook))
    assert [view.about.trials for view in (first_row, rough, final)] == [1000, 1000, 4000]
    assert first_row.cells.rows == rough.cells.rows[:1]
    assert len(rough.rows) == len(final.rows) > 1


def test_an_encounters_own_columns_are_translated():
    question = jobs.Question("skirmish ford", simulate="10")
    view = answer(jobs.table, SKIRMISH, question, jobs.Drawing(), "de").value
    assert view.cells.header[0] == "Sieg"


def test_a_chart_holds_the_keys_for_which_it_has_no_room():
    question = jobs.Question("herz reroll")
    view = answer(jobs.table, STARTER, question, jobs.Drawing(None, "reach_goal", {"goal": "8"}), "en").value
    expected = pk.herz.reroll(dice="d4/d4", goal=8)["reach_goal"]
    assert view.chart.slices == {"goal": ("goal", ["4", "8", "12"], "8")}
    drawn = [
        point["value"][2] if isinstance(point["value"], list) else point["value"]
        for series in view.chart.options["series"]
        for point in series["data"]
        if "d4/d4" in "".join(point["tip"])
    ]
    assert drawn == pytest.approx(list(100 * expected))


@each_kind_of_study
def test_setting_a_control_to_what_it_shows_changes_no_meaning(text):
    before = read(text).study
    nodes = [
        node
        for node in controls_of(text).values()
        if node.kind not in ("group", "add", "add_named", "add_picked", "data")
    ]
    in_force = (
        "harm_on",
        "harm_to",
        "max_herz",
        "reroll_below",
        "avoid",
        "when",
        "times",
    )  # stated, these make another record
    nodes = [node for node in nodes if node.stated or node.path[-1] not in in_force]
    for node in {re.sub(r"\d+", "", node.id): node for node in nodes if node.value not in ("", [])}.values():
        text, _ = edited(text, (), node, "set", node.value)
    assert read(text).study == before


def test_each_kind_of_reader_gets_its_control():
    kinds = {name: node.kind for name, node in controls_of(STARTER).items()}
    expected = {
        "herz.rules.close_gap": "text",
        "herz.rules.explode": "select",
        "herz.rules.bands": "numbers",
        "herz.scenes.0.steps.0.spell": "flag",
        "herz.scenes.0.steps.0.harm_on": "several",
        "qin.characters.0.aspects:add": "add_named",
        "targets.0.column": "select",
        "targets.0.between": "range",
    }
    assert {name: kinds[name] for name in expected} == expected


def test_a_further_entry_keeps_the_study_valid():
    text = STARTER
    for name in ("herz.characters", "herz.scenes.0.steps", "herz.adventures", "qin.chains", "targets"):
        text, path = edited(text, (), controls_of(text)[f"{name}:add"], "add", None)
        assert value_at(text, path)
    assert read(text).mistakes == []
    text = STUDIES[Words()("app.start_blank")]
    for name in ("games.mine.rolls", "games.mine.processes", "games.mine.processes.next.choices"):
        text, _ = edited(text, (), controls_of(text)[f"{name}:add"], "add", "other" if "rolls" in name else "next")
    assert [table.name for table in read(text).study.game("mine").tables] == ["mine check", "mine other", "mine next"]
    text, _ = edited(text, (), controls_of(text)["targets:add"], "add", None)
    assert read(text).study.targets[0].table == "mine check"


def test_a_bare_number_in_a_range_of_per_cent_is_in_per_cent():
    node = controls_of(STUDY)["targets.0.between"]
    for typed, written in ((["1", "70.5"], ["1%", "70.5%"]), (["0.4", "60%"], [0.4, "60%"])):
        assert value_at(edited(STUDY, (), node, "set", typed)[0], node.path) == written


def test_a_formula_of_several_lines_stays_on_several_lines():
    text = STUDIES[Words()("app.start_blank")]
    node = controls_of(text)["games.mine.rolls.check.formula"]
    assert (
        'formula = """\nroll = d6  # once\nresult = roll"""'
        in edited(text, (), node, "set", "roll = d6  # once\nresult = roll")[0]
    )
    for awkward in ('a\n"""', "a\nb\\n"):
        assert value_at(edited(text, (), node, "set", awkward)[0], node.path) == awkward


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
    body = "characters.'Dr._Who'.body"
    assert offered[body] == "Herz · Dr. Who: Body"
    assert first_values(body, reading.study) == "d4, d3, d6, d2, d8, d10"
    assert first_values("close_gap", reading.study) == "1..7"
    for name in offered:
        assert axes_of(reading.study, f"{name}={first_values(name, reading.study)}")[0].values


@each_kind_of_study
def test_each_kind_of_lever_has_a_label_and_can_be_adopted(text):
    study = read(text).study
    levers = [lever for game in games_in(study) for lever in levers_in(study, game.name)]
    for lever in {
        (lever.game, lever.name.split(".")[0][:6], lever.name.count(".")): lever for lever in levers
    }.values():
        name = lever.unchanged.name_in(study)
        assert "_" not in lever_label(name, study, Words())
        for change in lever.near(1):
            with contextlib.suppress(pk.InputError), gathered_warnings(pass_on=False):
                changed = with_changes(study, [(name, change.value)])
                break
        else:
            continue
        adopted = read(with_adopted(text, (), [(name, change.value)])[0]).study
        assert differences(adopted, changed) == []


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
    assert list(dict.fromkeys(shares)) == [0, 0.25, 0.5, 0.75, 1]


def test_a_control_shows_the_value_in_force():
    text = PARTY.replace('"Evening"', '"Evening"\navoid = "always"').replace('psyche = "d4"', 'psyche = "d4"\nherz = 3')
    values = {name: node.value for name, node in controls_of(text).items()}
    assert values["herz.characters.0.max_herz"] == "3"
    assert values["herz.adventures.0.party"] == "all"
    assert values["herz.adventures.0.scenes.0.avoid"] == "always"
    assert values["herz.adventures.0.scenes.0.reroll_below"] == "0"
    assert values["herz.scenes.0.steps.0.harm_on"] == ["disaster", "failure"]
    assert values["herz.scenes.0.steps.0.harm_to"] == "body"


@every_starter
def test_no_label_is_a_code_name_or_stays_english(text):
    reading = read(text)
    for root in controls(reading.data, reading, Words("th"), Everything()):
        for node in root.walk():
            labels = [
                node.label,
                *(
                    node.labels.get(one, one)
                    for one in node.choices
                    if node.path[0] == "targets" and node.kind == "select"
                ),
            ]
            assert "_" not in "".join(labels)
            is_ours = (
                not node.key
                and isinstance(node.path[-1], str)
                and {"where", "aspects", "sides"}.isdisjoint(node.path[:-1])
                and not node.written_first
            )
            assert not (is_ours and node.label.isascii() and len(node.path) > 1) or node.label in ("Herz", "ST")


def after_edits(text, *edits):
    for name, action, value in edits:
        text, _ = edited(text, (), controls_of(text)[f"games.skirmish.encounters{name}"], action, value)
    assert read(text).mistakes == []
    return value_at(text, ("games", "skirmish", "encounters"))


def test_a_side_is_picked_from_the_data_and_given_copies():
    assert controls_of(SKIRMISH)["games.skirmish.encounters.duel.sides.party:add"].choices[:2] == ["foe", "Priest"]
    party = ".ford.sides.party"
    ford = after_edits(
        SKIRMISH, (f"{party}:add", "add", "Wolf"), (f"{party}.mage", "set", "2"), (f"{party}.wolf", "move", 0)
    )["ford"]
    assert list(ford["sides"]["party"].items()) == [("Wolf", 1), ("Thief", 1), ("Mage", 2)]


def test_a_key_that_is_taken_from_another_encounter_is_shown_and_copied_whole():
    assert controls_of(SKIRMISH)["games.skirmish.encounters.lair.out"].value == "me.hp <= 0"
    edits = (".ford.actions.blast", "move", 0), (".lair.start.hp", "set", "9"), (":add", "add", "cave")
    after = after_edits(SKIRMISH, *edits)
    assert list(after["ford"]["actions"]) == ["blast", "heal", "finish_the_weakest", "strike_anyone"]
    assert after["lair"]["start"] == {"hp": 9, "prayers_left": "me.prayers", "blasts_left": "me.blasts"}
    assert after["duel"] == value_at(SKIRMISH, ("games", "skirmish", "encounters", "duel"))
    assert after["cave"] == {"like": "lair"}


def test_an_action_is_aimed_at_a_group_before_that_is_narrowed():
    target = "games.heist.encounters.vault.actions.work_the_locks.target"
    text = starter_text("heist")
    assert [node.id for node in controls_of(text)[target].children] == [f"{target}.among"]
    aimed, _ = edited(text, (), controls_of(text)[f"{target}.among"], "set", "allies")
    assert f"{target}.lowest" in controls_of(aimed)
    unaimed, _ = edited(aimed, (), controls_of(aimed)[f"{target}.among"], "set", "")
    assert read(unaimed).data == read(text).data


def test_a_first_encounter_is_a_fight_between_rows():
    [fight] = after_edits(SKIRMISH.partition("[games.skirmish.encounters")[0], (":add", "add", "fight")).values()
    assert (fight["sides"], fight["start"]) == (
        {"party": ["Knight", "Priest", "Thief", "Mage"], "foes": ["Ogre"]},
        {"hp": "me.health"},
    )


def test_a_first_encounter_rolls_to_hit_if_the_stats_have_an_armour_class():
    text = "[games.skirmish.data.folk]\nAda = { hp = 1, ac = 30, to_hit = 0 }\nRat = { hp = 1, ac = 16, to_hit = 0 }\n"
    text += '[games.skirmish.rolls.any]\nshow = { six = "d6 == 6" }\n'
    text, _ = edited(text, (), controls_of(text)["games.skirmish.encounters:add"], "add", "fight")
    view = answer(jobs.table, text, jobs.Question("skirmish fight"), jobs.Drawing(), "en").value
    assert view.rows[0]["mean_rounds"] == pytest.approx(4, abs=0.15)  # Ada hits once in four


def test_a_setting_has_one_name():
    text = starter_text("move")
    label = controls_of(text)["games.moves.rules.strong_from"].label
    assert variables(read(text), Words())["strong_from"] == f"Moves · {label}" == "Moves · Strong from"


def test_a_target_that_cannot_be_worked_out_leaves_the_others():
    text = STUDY.replace("d(sides)!", "highest(300d1000, 150) + sides")
    text += '[[targets]]\nname = "Burst"\ntable = "dawn burst"\ncolumn = "hit"\nbetween = [0, 1]\n'
    found = answer(advice.targets, text, "en")
    assert [(one.met, one.value) for one in found.value] == [(False, "41.7 %"), (False, "no figure")]
    assert found.warnings[0].startswith("target 'Burst'")


def test_a_near_miss_in_tuning_has_the_digits_that_show_it():
    text = STUDY.replace('["55%", "60%"]', '["41.7%", "45%"]')
    [result] = answer(advice.tune, text, ("goal=8,9",), "en").value.results
    assert result.verdicts[0][1:4] == (False, "41.6667 %", "41.7 %")  # 15 in 36


def test_changes_name_characters_and_formulas_in_words():
    after = (PARTY + STUDY.partition("\n\n")[2]).replace('"d10"', '"d12"').replace("2d6", "3d6")
    moved = answer(advice.changes, after, read(PARTY + STUDY.partition("\n\n")[2]).source, "en").value
    assert [line.rpartition(": ")[0] for line in moved.differences] == [
        "Changed Ada: Body",
        "Changed Rolls › Check › Formula",
    ]
    assert not re.search("[_=]", str(moved.every.rows))


def test_a_recent_question_is_answered_without_a_process_unless_it_was_refused(monkeypatch):
    worked_out = []

    def run(work, job, ticket, delay, report):
        worked_out.append(job.arguments[0])
        report(answer_to(job, (), report))

    def half(games, number):
        if number % 2:
            raise pk.InputError("it is odd.")
        return number // 2

    async def answers(*numbers):
        has_news = asyncio.Event()
        work = Work((), has_news.set, keeps_its_process=False, remembers=True)
        found = []
        for number in numbers:
            has_news.clear()
            work.question = Job(half, (number,))
            work.start()
            await has_news.wait()
            found.append(work.answer.value)
        work.close()
        return found

    monkeypatch.setattr(Work, "_run", run)
    with ThreadPoolExecutor(1) as thread:  # the browser of the other tests keeps this thread's event loop
        assert thread.submit(asyncio.run, answers(2, 4, 2, 3, 3, 4)).result() == [1, 2, 1, None, None, 2]
    assert worked_out == [2, 4, 3, 3]
