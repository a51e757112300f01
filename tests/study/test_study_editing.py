"""Edits to a study's text: the exact result for each way of writing, and random edits against plain data."""

import copy
import random
import re

import pytest

from probkit import InputError
from probkit.study.editing import append_entry, move_entry, position_of, remove_value, set_value, value_at
from probkit.study.syntax import parsed

ROUNDS = 15
PARTY = """\
# The party
[[herz.characters]]
name = "Ada"  # the scout

# Slow but sure
[[herz.characters]]
name = "Bo"

# Rules for Qin
[qin.rules]
cap = 3
"""
ODD = '''\
Format = 1  # c1
a . b = TRUE
a."c d" = 'x # no comment'
text = """
[not.a.section]
key = \\"1" """

[Herz.Rules]  # c2
\tExplode\u00a0= True
Größe der Würfel = [1, 2 , [3, 4],]
# c3

[[herz.characters]]
name = "Ada"
[[Herz.Characters]]
name = "Bo"
skills = { ดาบ = 2, two words = 1, x.y = 1, x.z = {} }
[qin]
when = 2020-01-01 10:00:00
none = []
[herz.characters.physical]  # c4
agility = "d8"
# c5
[[herz.characters]]
name = "Cy"
steps = [  # c6
  # c7
  { a = 1 },  # c8
  { a = [1, # c9
    2] }
  , { a = 3 }, { a = 4 },
  { a = 5 }  # c10
]
[[herz.characters.tricks]]
n = 1
[[herz.characters.tricks]]
n = 2
[games.x.rolls.y]
last = 1.5'''
SAVED = {
    "plain": ODD,
    "windows": "\ufeff" + ODD.replace("\n", "\r\n") + "\r\n\x1a",
    "old mac": ODD.replace("\n", "\r"),
    "pasted": f"\n```toml\n{ODD}\n```\n",
}


@pytest.mark.parametrize(
    ("text", "path", "value", "expected"),
    [
        ("[A]\n Two Words  =  1 # c\n", ["a", "two_words"], True, "[A]\n Two Words  =  true # c\n"),
        ("\ufeff[a]\r\nx = True", ["a", "y"], "ö", '\ufeff[a]\r\nx = True\r\ny = "ö"\r\n'),
        ("", ["herz", "rules", "x"], 1, "[herz.rules]\nx = 1\n"),
        ("# top\n\n# a\n[a]\n", ["format"], 1, "# top\n\nformat = 1\n\n# a\n[a]\n"),
        ("[a.b]\nx = 1\n\n# z\n[z]\n", ["a", "c", "y"], 2, "[a.b]\nx = 1\n\n[a.c]\ny = 2\n\n# z\n[z]\n"),
        ("a.b = 1\n", ["a", "ดาบ"], 2, 'a.b = 1\na."ดาบ" = 2\n'),
        ("a = { b = 1 }", ["a", "c"], [1, 2], "a = { b = 1, c = [1, 2] }"),
        ("a = [\n  1, # one\n  2,\n]", ["a"], [1, 5, 6], "a = [\n  1, # one\n  5,\n  6,\n]"),
        ("[a]\nx = 'same'\ny = 1\n", ["a"], {"x": "same", "z": 2}, "[a]\nx = 'same'\nz = 2\n"),
        ("a = 1", ["a"], '"\n[b] # \\', r'a = "\"\n[b] # \\"'),
    ],
)
def test_set(text, path, value, expected):
    assert set_value(text, path, value) == expected


def test_an_entry_goes_above_the_comment_of_the_next_section():
    added = '"Bo"\n\n[[herz.characters]]\nname = "Cy"\nskills = { a = 1 }\n'
    edited = append_entry(PARTY, ["herz", "characters"], {"name": "Cy", "skills": {"a": 1}})
    assert edited == PARTY.replace('"Bo"\n', added)


def test_removing_leaves_every_comment():
    assert remove_value(PARTY, ["herz", "characters", 1]) == PARTY.replace('[[herz.characters]]\nname = "Bo"\n', "")
    assert remove_value(PARTY, ["herz", "characters", 0, "name"]) == PARTY.replace('name = "Ada"  ', "")
    assert remove_value(PARTY, ["herz", "rules", "explode"]) == PARTY
    assert [remove_value("a = [1, 2, 3]", ["a", n]) for n in range(3)] == ["a = [2, 3]", "a = [1, 3]", "a = [1, 2]"]


def test_comments_move_with_their_entry():
    ada, bo, rules = PARTY.split("\n\n")
    assert move_entry(PARTY, ["herz", "characters"], 1, 0) == f"{bo}\n\n{ada}\n\n{rules}"
    assert move_entry("a = [\n # x\n 1, # y\n 2\n]", ["a"], 0, 1) == "a = [\n 2,\n # x\n 1 # y\n]"


def test_a_list_in_two_spellings_is_one_list():
    path = ["herz", "characters"]
    edited = move_entry(append_entry(ODD, path, {"name": "Di"}), path, 1, 0)
    assert [one["name"] for one in value_at(edited, path)] == ["Ada", "Bo", "Cy", "Di"]
    assert value_at(edited, [*path, 0, "physical"]) == {"agility": "d8"}


@pytest.mark.parametrize("saved", SAVED)
def test_positions(saved):
    text = SAVED[saved]
    lines = re.split(r"\r\n?|\n", text.lstrip("\ufeff"))
    for path, begins in {
        ("format",): "Format",
        ("herz", "rules", "größe_der_würfel", 2, 1): "4],]",
        ("herz", "characters", 0, "skills", "ดาบ"): "ดาบ",
        ("herz", "characters", 2, "steps", 3): "{ a = 4 }",
        ("herz", "characters", 1, "physical", "missing"): "[herz.characters.physical]",
    }.items():
        line, column = position_of(text, path)
        assert lines[line - 1][column - 1 :].startswith(begins)
    assert value_at(text, ["herz", "characters", 0, "name"]) == "Bo"  # the first spelling's entries come first


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: set_value(PARTY, ["herz", "characters", 2, "name"], "Cy"), "no entry 3: it has 2"),
        (lambda: set_value(PARTY, ["qin", "rules", "cap", "x"], 1), "cap is not a table"),
        (lambda: set_value(PARTY, ["x"], None), "not None"),
        (lambda: set_value("a = 1\nA = 2", ["a"], 3), "given twice"),
        (lambda: set_value("a = ", ["a"], 3), "TOML|ends too soon"),
        (lambda: append_entry(PARTY, ["qin", "rules"], 1), "not a list"),
        (lambda: move_entry(PARTY, ["herz", "characters"], 0, -1), "no entry"),
    ],
)
def test_refusals(edit, message):
    with pytest.raises(InputError, match=message):
        edit()


def places(data, path=()):
    if isinstance(data, dict | list):
        for step, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield (*path, step), data, value
            yield from places(value, (*path, step))


def leaves(data):
    return {
        tuple(str(step).lower().strip() for step in path): repr(value)
        for path, _, value in places(data)
        if not isinstance(value, dict | list)
    }


@pytest.mark.parametrize("saved", SAVED)
def test_random_edits_agree_with_plain_data(saved):
    rng = random.Random(saved)
    values = [7, False, "é # ]", [1, "a"], {"k": 1, "l": {"m": 2}}, [{"p": 1}, {"q": [{"r": 2}]}]]
    for _ in range(ROUNDS):
        text = SAVED[saved].replace("Herz.Characters", "herz.characters")
        for turn in range(4):
            data = parsed(text)
            path, parent, old = rng.choice(list(places(data)))
            value, action = copy.deepcopy(rng.choice(values)), rng.random()
            if action < 0.25:
                text = remove_value(text, path)
                del parent[path[-1]]
            elif action < 0.5 and isinstance(parent, list):
                target = rng.randrange(len(parent))
                text = move_entry(text, path[:-1], path[-1], target)
                parent.insert(target, parent.pop(path[-1]))
            elif action < 0.8 and isinstance(old, list):
                text = append_entry(text, path, {"added": value})
                old.append({"added": value})
            elif action < 0.8 and isinstance(old, dict):
                text = set_value(text, (*path, f"ค่า {turn}"), value)
                old[f"ค่า {turn}"] = value
            else:
                text = set_value(text, path, value)
                parent[path[-1]] = value
            assert leaves(parsed(text)) == leaves(data)
        assert sorted(re.findall(r"# c\d+", text)) == sorted(re.findall(r"# c\d+", ODD))
        assert saved != "windows" or not re.search(r"(?<!\r)\n", text)
