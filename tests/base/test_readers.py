"""Readers say what they take."""

from probkit.base.readers import flag, keyword, list_of, mapping_of, number, optional, takes, text, whole
from probkit.base.records import records
from probkit.study.model import Target


def test_plain_readers_say_what_they_take():
    assert takes(whole(2, 9)).span == (2, 9)
    assert takes(optional(keyword("side", "left", "right"))).choices == ("left", "right")
    assert [takes(read).kind for read in (text, flag, number, str)] == ["text", "flag", "anything", "anything"]


def test_lists_and_mappings_lead_to_the_readers_of_their_parts():
    assert (takes(list_of(flag, 3)).item, takes(list_of(flag, 3)).length) == (flag, 3)
    assert (takes(mapping_of(text, flag, "")).key, takes(mapping_of(text, flag, "")).item) == (text, flag)
    assert takes(takes(records(Target, "target")).item).record is Target
