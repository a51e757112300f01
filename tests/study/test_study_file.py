"""The study file: however it is saved or typed, and whatever is wrong with it."""

import codecs
import copy
import inspect
import re
import tomllib

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from probkit import InputError, ProbkitWarning, Study, Target, herz, load_study, qin, targets
from probkit.study.overrides import with_rules
from tests.support import model_rolls
from tests.support.model_scenes import Play
from tests.support.running import ROOT

DATA = ROOT / "tests" / "data"
CLEAN = (DATA / "study.toml").read_text(encoding="utf-8")


@pytest.fixture
def saved(tmp_path):
    def save(content):
        file = tmp_path / "study.toml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return save


def edited(*changes):
    text = CLEAN
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text


def problems(file):
    with pytest.raises(InputError) as caught:
        load_study(file)
    assert all(problem.startswith(f"{file}: ") for problem in caught.value.problems)
    return [problem.removeprefix(f"{file}: ") for problem in caught.value.problems]


SAME = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "UTF-16 unmarked": CLEAN.encode("utf-16-le"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "Windows Notepad": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "code fence": f"```toml\n{CLEAN}```\n",
    "W8": edited('"d8"', '"W8"'),
    "bare 8": edited('"d8"', "8"),
    "quoted 8": edited('"d8"', '"8"'),
    "capital key": edited("psyche =", "Psyche ="),
    "capital section": edited("[herz.rules]", "[Herz.Rules]", "[[targets]]", "[[TARGETS]]"),
    "spaces in a key": edited("reroll_below", "Reroll below", "harm_on", "harm on", "herz = 3", '" herz " = 3'),
    "spaced keyword": edited('"red"', '" Red"', '"if-safe"', '"If safe "', '"herz contest"', '"Herz  Contest"'),
    "True": edited("true", "True"),
    "quoted number": edited("need = 6", 'need = "6"'),
    "decimal comma": edited('"40%"', '"40,0 %"'),
    "plain chance": edited('"40%"', "0.4", '"55%"', '"0,55"'),
    "no format": edited("format = 1\n", ""),
}


@pytest.mark.parametrize("way", SAME)
def test_saved_or_typed_another_way_it_is_the_same_study(saved, way):
    assert load_study(saved(SAME[way])) == load_study(DATA / "study.toml")


def test_and_gives_identical_figures(saved):
    typed = edited(
        '"d8"', '"W8"', "psyche =", "Psyche =", '"red"', '" Red"', '"40%"', '"40,0 %"', "st = 9", 'st = "fairly hard"'
    )
    file = saved(typed.replace("\n", "\r\n").encode("utf-16"))
    for table in (herz.scene, qin.chain, targets):
        pd.testing.assert_frame_equal(table(file), table(DATA / "study.toml"), check_exact=True)


@pytest.mark.parametrize("skill", ["Höhenklettern", "ปีนป่าย", "rock climbing"])
def test_a_designers_own_word_needs_no_quotes_as_a_key(saved, skill):
    file = saved(edited("climbing = 2", f"{skill} = 2", '"climbing"', f'"{skill}"'))
    assert qin.chain(file).chance[0] == pytest.approx(0.81 * 0.51)


def test_text_in_quotes_is_left_as_it_is(saved):
    title = "“True”, a b = c # {d e = 1}"
    assert load_study(saved(edited("The cliff and the cellar", title))).title == title


def test_all_mistakes_come_together_with_place_and_nearest_word(saved):
    typed = edited(
        *("stress_capacity", "stres_capacity"),
        *('"d10"', '"d1O"'),
        *("reroll_below", "rerol_below"),
        *('"blue"', '"bleu"'),
        *('"body", emotion = "orange"', '"bdy", emotion = "orange"'),
        *("metal", "metall"),
        *("st = 9", 'st = "Fairly herd"'),
        *('"both_suffer"', '"both_sufer"'),
        *('["70%", "90%"]', '["90%", "70%"]'),
    )
    expected = [
        ("herz: rules", "'stress_capacity'"),
        ("character 'Emil': psyche", "'d1O' is not a die"),
        ("scene 'Cellar'", "Did you mean 'reroll_below'"),
        ("scene 'Cellar': step 4: emotion", "Did you mean 'blue'"),
        ("scene 'Brawl': step 1: attribute", "Did you mean 'body'"),
        ("character 'หลี่เหลียน': aspects", "Did you mean 'metal'"),
        ("chain 'The cliff': step 2: st", "Did you mean 'Fairly hard'"),
        ("target 'An even contest", "Did you mean 'both_suffer'"),
        ("target 'A competent", "reversed"),
    ]
    found = problems(saved(typed))
    assert len(found) == len(expected)
    for place, words in expected:
        assert any(place in problem and words in problem for problem in found), (place, found)


def test_several_lines_that_are_not_toml_come_together(saved):
    found = problems(saved(edited('"d8"', "d8", '"blue"', "blue", '["40%", "55%"]', "[40%, 55%]")))
    assert [problem.split(" is ")[0] for problem in found] == ["line 10", "line 30", "line 71"]


STEP = '{ attribute = "body", emotion = "red" },'
WHERE = 'table = "herz contest"\nwhere = { dice = "d8/d6", against = "d8/d6" }\ncolumn = "both_suffer"'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        ("# nothing yet\n", "only comments"),
        (b"%PDF-1.7\n\xe2\xe3", "this is a PDF"),
        (b"PK\x03\x04\x14\x00", "Word, Excel or zip"),
        (b"{\\rtf1", "rich text"),
        (b"ELF\x00\x00\x01\x00", "not a text file"),
        (CLEAN.encode("cp1252", "replace"), "line 9 is not Unicode text.*UTF-8"),
        (b"#" * 10_000_001, "^too many bytes"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ('title = """open', "ends too soon"),
        (edited('"Emil"', "“Emil”"), "line 15: curly quotes"),
        (edited('"Emil"', "„Emil“"), "line 15: curly quotes"),
        (edited('"Emil"', '"jördis "'), "more than one character is named 'Jördis'"),
        (edited("format = 1", "format = 99\nnew_key = 1"), "format 99.*reads format 1"),
        (edited("format = 1", "format = 99999999999"), "format 99999999999.*reads format 1"),
        (edited("format = 1", "format = 0"), "no format 0"),
        (edited("herz = 3", "herz = 3\nHerz = 4"), "herz is given twice"),
        (edited("herz = 3", "herz = 3\nherz = 4"), "line 13.*Each key stands once"),
        (edited('"Emil"', '"Emil'), "line 15.*quote at its start and its end"),
        (edited('"Emil"', r'"Em\il"'), "line 15.*backslash twice"),
        (edited('"if-safe"', "0x" + "f" * 5000), "too many digits"),
        (edited("herz = 3", "herz: 3"), "line 12.*equals sign"),
        (edited("herz = 3", "herz = -1"), "'Jördis': herz: .*from 0 to 50"),
        (edited('body = "d8"\n', ""), "'Jördis': body is missing"),
        (edited("[herz.rules]", "[rules]"), r"rules belongs under \[herz.rules\] or \[qin.rules\]"),
        (edited("[herz.rules]", ""), r"stress_capacity belongs under \[herz.rules\]"),
        (edited("[herz.rules]", "[herz]"), r"stress_capacity belongs under \[herz.rules\]"),
        (edited("[[herz.scenes]]", "[[scenes]]"), r"belongs under \[\[herz.scenes\]\]"),
        (edited("[[herz.scenes]]", "[herz.scenes]"), "double brackets"),
        (edited(STEP, STEP[:-1]), "line 28.*A comma.*line before"),
        (edited(STEP, STEP.replace(", ", ",\n")), "line 27.*on one line"),
        (edited(STEP, '{ attribute = "body" },'), "step 1: emotion is missing"),
        (edited(STEP, STEP.replace(" }", ', against = "8/6", harm_on = [] }')), "harm_on does not go with against"),
        (edited(STEP, '{ action = "recover", trait = "body", spell = true },'), "spell has no meaning"),
        (edited(STEP, '{ action = "cope", attribute = "body", emotion = "red" },'), "trait is missing"),
        (edited("st = 6,", 'outcome = "certain", st = 6,', 'aspect = "water", skill = "throwing", ', ""), "no st"),
        (edited('"retreat"', '"completed"'), "Choose another name"),
        (edited('["40%", "55%"]', "[40, 55]"), "chance from 0 to 1, not 40"),
        (edited('["40%", "55%"]', '[40, "55%"]'), 'Write "40%"'),
        (edited('"herz contest"', '"herz contests"'), "Did you mean 'herz contest'"),
        (edited(WHERE, 'table = "herz scene"\nwhere.scene = "Celar"\ncolumn = "win"'), "Did you mean 'Cellar'"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_bad_file_gets_one_message_that_names_the_cause(saved, content, message):
    [problem] = problems(saved(content))
    assert re.search(message, problem)


def test_what_is_no_file(saved, tmp_path):
    saved(CLEAN)
    assert problems(tmp_path)[0].startswith("this is a folder")
    assert problems(tmp_path / "stduy.toml")[0].startswith("there is no such file. Did you mean 'study.toml'?")
    assert "no such file" in problems("~$study.toml")[0]
    for name in ("", 5):
        with pytest.raises(InputError, match="expected the name of a study file"):
            load_study(name)


def test_what_is_valid_but_odd_is_a_warning(saved):
    with pytest.warns(ProbkitWarning, match="step 2: no character has the skill 'climbng'.*'climbing'"):
        load_study(saved(edited('"climbing"', '"climbng"')))
    with pytest.warns(ProbkitWarning, match="needs 8 successes from 7 checks"):
        load_study(saved(edited("need = 6", "need = 8")))


def places(data, path=()):
    """The path to every value in nested dictionaries and lists."""
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield (*path, key)
        yield from places(value, (*path, key))


EVERY_KEY = (DATA / "format-1.toml").read_text(encoding="utf-8")
ODD = [-1, 0, 1.5, float("nan"), 10**30, True, "", "x", "1..2", "a:b", [], [[]], [1, "x"], [{}], {}, {"x": {}}, None]


@pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")
def test_no_value_in_any_place_gives_a_traceback():
    typed = tomllib.loads(EVERY_KEY)
    sound = Study(**typed)
    read = {key: getattr(sound, key) for key in ("qin", "herz", "targets")}  # only what changes is read again
    for *path, last in places(typed):
        top = path[0] if path else last
        data = holder = typed | read | {top: copy.deepcopy(typed[top])}
        for key in path:
            holder = holder[key]
        for holder[last] in ODD:
            try:
                targets(Study(**data)) if path[:1] == ["targets"] else Study(**data)
            except InputError as error:
                assert error.problems


@pytest.mark.filterwarnings("ignore::probkit.ProbkitWarning")
@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(some.integers(0, len(EVERY_KEY)), some.integers(0, 12), some.text("\"'[]{}=,.#\\\n 1ä“", max_size=3))
def test_no_slip_of_the_hand_gives_a_traceback(tmp_path_factory, at, lost, typed):
    file = tmp_path_factory.getbasetemp() / "slip.toml"
    file.write_text(EVERY_KEY[:at] + typed + EVERY_KEY[at + lost :], encoding="utf-8")
    try:
        load_study(file)
    except InputError as error:
        assert error.problems


def test_python_builds_the_same_objects():
    read = load_study(DATA / "study.toml")
    assert Study(**tomllib.loads(CLEAN)) == read
    assert herz.Character("Jördis", body="d8", psyche=6, herz=3) == read.herz.characters[0]
    assert herz.Rules(stress_capacity=2) == read.herz.rules
    assert qin.Character("Old Wen", aspects={"water": 2, "wood": 4}, skills={"calligraphy": 3}) in read.qin.characters


def test_rules_override_the_study():
    study = DATA / "study.toml"
    kept, replaced = (herz.scene(study, scene="brawl", rules=rules).out[0] for rules in ("close_gap=3", herz.Rules()))
    assert kept == pytest.approx(0.328322, abs=1e-6)
    assert replaced == herz.scene(study, scene="Brawl", rules=["herz.stress_capacity = 3"]).out[0] < kept


@pytest.mark.parametrize(
    "rules",
    [
        "bands=[9,13,14]",
        ["bands.1=9", "bands.2=13", "bands.3=14"],
        ["bands=[9,10,14]", "Bands.2='13'"],
        {"bands": (9, 13, 14)},
    ],
    ids=str,
)
def test_ways_to_change_a_list(rules):
    assert herz.reroll("d8/d6", 0, rules=rules).goal.tolist() == [9, 13, 14]


def test_one_entry_of_a_map_changes_after_part_of_it():
    study = with_rules(Study(), {"opposites": (("red", "blue"),), "opposites.blue": "red"})
    assert dict(study.herz.rules.opposites) == model_rolls.HERZ["opposites"] | {"red": "blue", "blue": "red"}


def test_the_built_in_study_takes_any_ladder():
    assert qin.chain(rules="ladder=[2,4]").chance[0] == pytest.approx(0.81 * 0.51)


def test_the_format_1_file_uses_every_key():
    used = {path[-1] for path in places(tomllib.loads(EVERY_KEY))}
    kinds = [Study, Target, herz.Game, herz.Rules, herz.Character, herz.Scene, herz.Step]
    kinds += [qin.Game, qin.Rules, qin.Character, qin.Chain, qin.Step]
    promised = (DATA / "format-1-keys.txt").read_text().split()
    assert set(promised) <= {key for kind in kinds for key in inspect.signature(kind).parameters}
    assert set(promised) <= used


def test_the_format_1_file_keeps_its_figures():
    file, data = DATA / "format-1.toml", tomllib.loads(EVERY_KEY)
    character = {"body": 6, "psyche": 4, "herz": 5, "physical": {"agility": 4}, "mental": {"wits": 6}}
    [scene], rules = data["herz"]["scenes"], data["herz"]["rules"]
    scene["steps"][1]["helper"], scene["steps"][4]["against"] = 4, (4, 1)
    play = Play(character, scene, rules | {"opposites": model_rolls.HERZ["opposites"] | rules["opposites"]})
    expected, found = play.by_step()[-1], herz.scene(file, by_step=True).iloc[-1]
    assert found[list(expected)].to_dict() == pytest.approx(expected, abs=1e-10)
    assert herz.scene(file, best=True).win[0] == pytest.approx(play.best(), abs=1e-10)

    climb, hold = (sum(model_rolls.qin_margins(*test, data["qin"]["rules"]).values()) for test in [(5, 8), (2, 3)])
    chain = qin.chain(file)
    assert chain.ending.tolist() == ["completed", "fell", "failed", "completed", "too far"]
    assert chain.chance.tolist() == pytest.approx([climb * hold, 1 - climb, climb * (1 - hold), 0, 1])
    assert targets(file)[["value", "met"]].to_numpy().tolist() == [[pytest.approx(1 / 16), False]]
