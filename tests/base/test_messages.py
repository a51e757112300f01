"""Messages keep their pieces, and are plain texts to whoever does not ask for those."""

import copy
import json
import pickle

import pytest

import probkit as pk
from probkit.base.errors import InputError, Message, located, message_of, naming, placed, warn, worded

ADVICE = worded("add --it.", in_app="tick It.")
MESSAGE = placed("games", naming("scene 'Gate'", "scenes", "Gate"), "too large: " + ADVICE)
TEXT = "games: scene 'Gate': too large: add --it."


def test_a_message_behaves_as_its_text():
    assert (MESSAGE, hash(MESSAGE), repr(MESSAGE), f"{MESSAGE:>50}") == (TEXT, hash(TEXT), repr(TEXT), f"{TEXT:>50}")
    assert json.dumps({MESSAGE: MESSAGE}) == json.dumps({TEXT: TEXT})
    assert f"<{TEXT}>" == "<" + MESSAGE + ">"
    for other in (1, None, ("a",)):
        with pytest.raises(TypeError):
            _ = MESSAGE + other
        with pytest.raises(TypeError):
            _ = other + MESSAGE


def test_an_error_and_a_warning_show_python_a_plain_text():
    assert type(str(InputError(MESSAGE))) is str
    assert str(InputError(MESSAGE, "more.")) == f"2 problems:\n  - {TEXT}\n  - more."
    with pytest.warns(pk.ProbkitWarning) as given:
        warn(MESSAGE)
    assert type(given[0].message.args[0]) is str


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda error: pickle.loads(pickle.dumps(error))])
def test_the_copy_of_an_error_keeps_the_pieces(copied):
    with pytest.raises(InputError) as raised, located("study"):
        raise InputError(MESSAGE, ADVICE)
    error = copied(raised.value)
    assert error.problems[0].pieces[2:] == MESSAGE.pieces
    assert message_of(error).in_app == str(error).replace("add --it", "tick It")


def test_the_same_words_from_a_user_are_not_taken_for_a_piece():
    typed = Message(TEXT)
    assert (MESSAGE.has(ADVICE), typed.has(ADVICE)) == (True, False)
    assert MESSAGE.swapped(ADVICE, "stop.") == "games: scene 'Gate': too large: stop."
    assert typed.swapped(ADVICE, "stop.") == typed.in_app == TEXT
