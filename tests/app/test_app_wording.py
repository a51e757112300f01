"""What the app makes of a message: its own advice in place of the command line's, and the place of a mistake.

Both need the message's pieces, so each case here fails if an f-string loses them on the way.
"""

import pickle

import pytest

import probkit as pk
from probkit.app.figures import advice, jobs, scratch
from probkit.app.figures.worker import Job, answer_to
from probkit.app.model.reading import read
from probkit.app.model.wording import AdviceWords, sentence
from probkit.base import limits
from probkit.study.files import decoded, read_text
from probkit.study.importing import with_stat_sheet
from probkit.study.starter import starter_text
from probkit.tables.catalog import table_named
from tests.support.browsing import PARTY, STUDY
from tests.support.running import ROOT

STARTER = starter_text()
SKIRMISH = (ROOT / "tests" / "data" / "skirmish.toml").read_text(encoding="utf-8")
HUGE = STUDY.replace("2d6 + bonus", "highest(300d1000, 150) + bonus")
WALK = """
[games.walk.processes.home]
start = { far = 3 }
until = "far <= 0"
step = "far = far - d2"
"""
LOG = b"who,outcome\nAda,hit\n"


def from_the_worker(function, *arguments):
    answer = answer_to(Job(function, arguments), (), lambda news: None)
    return pickle.loads(pickle.dumps(answer))


def answered(function, text, *arguments):
    return from_the_worker(function, read(text).source, *arguments, "en")


def table(text, name, **question):
    return answered(jobs.table, text, jobs.Question(name, **question), jobs.Drawing())


def said_of(answer):
    return " ".join(map(sentence, [answer.refusal or "", *answer.warnings]))


JOBS = {
    "simulate it (type 1000000 under Trials).": lambda: table(HUGE, "dawn check"),
    "Trials: expected": lambda: table(STUDY, "dawn check", simulate="x"),
    "Vary a rule: unknown": lambda: table(STUDY, "dawn check", vary="luck=1,2"),
    "Vary a rule: close_gap has no effect": lambda: table(STARTER, "herz odds", vary="close_gap=1,2"),
    "Vary a rule: close_gap belongs to another": lambda: table(STARTER, "qin odds", vary="close_gap=1,2"),
    "Add one under [[targets]].": lambda: answered(advice.tune, PARTY, ("close_gap=1,2",)),
    "no finding has the id 'dawn.x'.": lambda: answered(advice.findings, 'intended = ["dawn.x"]\n' + STUDY),
    "rolled on, under Rolled on.": lambda: answered(jobs.playtest, STUDY, jobs.LogFile("log.csv", LOG)),
    "name it under Rolled on.": lambda: answered(jobs.playtest, STUDY, jobs.LogFile("a.csv", b"roll,result\nx,1\n")),
    "target 'A plain": lambda: answered(advice.targets, HUGE),
    "as too large": lambda: answered(advice.findings, HUGE),
}


@pytest.mark.parametrize("expected", JOBS)
def test_no_advice_for_the_command_line_reaches_the_designer(expected):
    said = said_of(JOBS[expected]())
    assert expected.lower() in said.lower()
    assert "--" not in said
    assert "probkit" not in said


BEYOND_A_LIMIT = {
    "simulate it (type 1000000": ("STATES", lambda: table(PARTY, "herz scene")),
    "or type 200000 under Trials.": ("STATES", lambda: table(PARTY, "herz adventure")),
    "untick Best play and type": ("STATES", lambda: table(PARTY, "herz scene", options=(("best", True),))),
    "100000 under Trials.": ("STATES", lambda: table(SKIRMISH, "skirmish duel")),
    "Vary less.": ("SEARCH_SECONDS", lambda: answered(advice.tune, STUDY, ("goal=1..9",))),
    "download that table alone.": ("REPORT_ROWS", lambda: answered(jobs.document, STUDY, "report.html", None, ".")),
}


@pytest.mark.parametrize("expected", BEYOND_A_LIMIT)
def test_the_way_round_a_limit_is_one_that_the_app_has(expected, monkeypatch, tmp_path):
    limit, job = BEYOND_A_LIMIT[expected]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", None)  # which the job of a document sets
    monkeypatch.setattr(limits, limit, getattr(limits, limit)._replace(most=0))
    said = said_of(job())
    assert expected in said
    assert "--" not in said


def test_the_scratchpad_offers_no_flags():
    formulas = ["highest(300d1000, 150)", "d1000000"]
    refusals = from_the_worker(scratch.scratch, formulas, "chance", "", "en").value.refusals
    assert [sentence(refusal).rpartition(". ")[2] for refusal in refusals.values()] == [
        "Use fewer or smaller dice, or simulate it (type 1000000 under Trials).",
        "Use smaller dice.",
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [(b"name,body\nAda,d6\n", "upload it as a roster"), (b"a\0b", "Open has studies to start from.")],
)
def test_a_file_that_is_no_study_is_refused_in_the_apps_words(content, expected):
    with pytest.raises(pk.InputError) as refused:
        read_text(decoded(content), lambda study: ())
    assert expected in sentence(refused.value)


def test_notes_and_help_leave_out_what_only_the_command_line_has():
    [note] = with_stat_sheet(b"name,hp\nAda,3\n", "folk.csv", "", "mine.folk").notes
    assert ("had no table" in note, sentence(note)) == (True, "")
    options = table_named("skirmish duel", read(SKIRMISH).study).options
    [trace] = [option.help for option in options if option.name == "trace"]
    assert (trace.endswith("gives another"), sentence(trace).endswith("of each input")) == (True, True)
    no_finding = '[[targets]]\nname = "A"\ntable = "findings"\nwhere = { id = "x" }\ncolumn = "size"\nbetween = [0, 1]'
    assert "'x' is no finding's id: unknown" in sentence(read(no_finding).mistakes[0].message)


def test_advice_names_tables_by_their_titles_and_changes_by_their_controls():
    found = answered(advice.findings, STUDY).value
    assert any("Goal = 7" in row["remedy"] for row in found.rows)
    assert "“dawn · Check”" in found.notes[0]
    assert AdviceWords()("lever.try_tune") == "Tune searches for longer."


CLIFF = "qin.chains.0.steps.0"
FORD = "games.skirmish.encounters.ford"


@pytest.mark.parametrize(
    ("text", "old", "new", "path", "brief"),
    [
        (STARTER, "water = ", "watter = ", "qin.characters.0.aspects.watter", "unknown aspect"),
        (STARTER, '"water", skill = "', '"water", skill = "x', CLIFF, "no character has"),
        (PARTY, 'body = "d10"', 'body = "d10"\nBody = 1', "herz.characters.0.body", "body is given twice"),
        (PARTY, "[[herz.scenes]]", "[herz]\nclose_gap = 1\n[[herz.scenes]]", "herz.close_gap", "close_gap belongs"),
        (PARTY, "need = 1", "need = 2", "herz.scenes.0", "scene 'Door' needs"),
        (PARTY, '"Bo"', '"all"', "herz.characters.1", "in an adventure"),
        (PARTY, '"Evening"', '"Evening"\nparty = ["Cy"]', "herz.adventures.0.party", "unknown character"),
        (PARTY, '"blue" }', '"blue", who = "Cy" }', "herz.adventures.0.scenes.0.steps.1.who", "unknown character"),
        (PARTY, '"blue" }', '"blue", trait = "body" }', "herz.adventures.0.scenes.0.steps.1.trait", "trait has no"),
        (STUDY, '"55%", "60%"', "55, 60", "targets.0.between", "hit is a chance"),
        (STUDY, "bonus = 0 }", "bonsu = 0 }", "targets.0.where.bonsu", "unknown key"),
        (STUDY, "2d6 + bonus", "2d6 + luck", "games.dawn.rolls.check.formula", ""),
        (WALK, "{ far = 3 }", "{}", "games.walk.processes.home.start", "name at least"),
        (SKIRMISH, "\nGoblin ", "\nGremlin ", f"{FORD}.sides.raiders.goblin", "unknown row"),
    ],
    ids=lambda part: part if len(part) < 50 else "",
)
def test_a_mistake_leads_to_its_key_and_is_brief_there(text, old, new, path, brief):
    mistake = read(text.replace(old, new, 1)).mistakes[0]
    assert ".".join(map(str, mistake.path)) == path
    assert mistake.brief.startswith(brief)
    assert mistake.brief != mistake.message or path == "herz.scenes.0"


@pytest.mark.parametrize(
    ("text", "name", "path"),
    [
        (STUDY.replace('"otherwise"', '"result < 3"'), "dawn check", "games.dawn.rolls.check.outcomes"),
        (HUGE, "dawn check", "games.dawn.rolls.check"),
        (WALK.replace("<= 0", "> 0"), "walk home", "games.walk.processes.home"),
    ],
    ids=["no outcome", "too large", "no round"],
)
def test_a_problem_that_shows_when_the_dice_are_rolled_is_placed_too(text, name, path):
    answer = table(text, name)
    [mistake, *_] = read(text).placed(answer.refusal.problems if answer.refusal else answer.warnings)
    assert ".".join(mistake.path) == path


@pytest.mark.parametrize("mistake", ["goal = = 8", "goal = “8”"])
def test_a_mistake_of_syntax_stands_at_its_line(mistake):
    assert [one.line for one in read(STUDY.replace("goal = 8", mistake)).mistakes] == [5]
