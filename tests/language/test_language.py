import re
import string

import pytest

from probkit.language import LANGUAGES, Words, catalog, phrase_files, phrases_in
from probkit.study.games import built_in
from tests.support.running import ROOT, TABLES


def blanks(phrase):
    return {name for _, name, _, _ in string.Formatter().parse(phrase) if name}


@pytest.mark.parametrize("lang", ["de", "th"])
def test_no_string_is_missing_and_each_has_the_same_blanks(lang):
    assert {key: blanks(phrase) for key, phrase in catalog(lang).items()} == {
        key: blanks(phrase) for key, phrase in catalog("en").items()
    }


@pytest.mark.parametrize("lang", ["de", "th"])
def test_no_sentence_is_left_in_english(lang):
    english = {key for key, phrase in catalog("en").items() if len(re.findall(r"(?<![{\w])[a-z]{3,}", phrase)) > 1}
    assert not [key for key in english if catalog(lang)[key] == catalog("en")[key]]


def test_every_string_that_the_code_asks_for_exists():
    source = "".join(
        path.read_text(encoding="utf-8") for path in (ROOT / "probkit").rglob("*") if path.suffix in (".py", ".html")
    )
    asked = set(re.findall(r"""words\(\s*["']([a-z]+\.[\w-]+)["']""", source))
    asked |= {f"setting.{name}" for game in built_in() for name in game.settings}
    for table in TABLES.values():
        asked |= {f"question.{table.chart}", *(f"column.{key}" for key in table.keys)}
        asked |= {f"column.{name}" for name, kind in table.columns.items() if kind != "text"}
    assert len(asked) > 150
    assert not asked - set(catalog("en"))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_two_files_hold_the_same_phrase(lang):
    keys = [key for file in phrase_files(lang) for key in phrases_in(file)]
    assert not {key for key in keys if keys.count(key) > 1}


def test_number_formats():
    assert [Words(lang).percent(0.4567) for lang in LANGUAGES] == ["45.7 %", "45,7 %", "45.7%"]
    assert [Words(lang).number(12345.678) for lang in LANGUAGES] == ["12,345.68", "12.345,68", "12,345.68"]
    assert {Words().percent(0.8125 + noise) for noise in (-1e-16, 0, 1e-16)} == {"81.3 %"}
