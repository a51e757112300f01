"""The report prints an own game's rules, so that somebody else can check them."""

import html
import json
import re
import tomllib

import pytest

import probkit as pk
from probkit.study.starter import starter_text
from tests.support.pdfs import pages

TEXT = (
    starter_text("armoury")
    .replace("cost = 2 }", 'cost = 2, lore = "Old <b>iron</b>" }')
    .replace("nerve = 5 }", 'nerve = "grit", motto = "Stand" }')
    .replace("squad = 5", "grit = 5\nsquad = 5")
    .replace("slain = 0\n", "slain = 0  # <i>#none</i> $yet$\n")
)
GAME = tomllib.loads(TEXT)["games"]["armoury"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("armoury")
    (folder / "study.toml").write_text(TEXT, "utf-8")
    page, pdf = pk.write_report(folder / "study.toml", rules="weapons.Lance.cost=20", out=folder)
    return page.read_text("utf-8"), " ".join(pages(pdf))


def test_every_formula_is_printed_as_it_was_written(written):
    source, text = written
    printed = [html.unescape(formula) for formula in re.findall(r"<dd>(.*?)</dd>", source, re.DOTALL)]
    for formula in (GAME["define"], GAME["rolls"]["volley"]["formula"]):
        assert formula.strip() in printed
        assert " ".join(formula.split()) in text
    assert {"weapon: weapons\nfoe: troops", "unit: troops\nlost: 1, 2, 4"} <= set(printed)
    assert "per_point: mean_wounds / foe.wounds * foe.worth / weapon.cost" in text
    assert "<i>" not in source


def test_the_data_is_printed_as_it_is_in_force(written):
    _, text = written
    assert "squad 5 5" in text
    assert "weapons shots skill strength cost pierce damage Pistol 1 3 4 2 0 1" in text
    assert "Lance 2 3 8 20 3 d3 + 1" in text
    assert "weapons.Lance.cost=20" in text
    assert "Militia 3 5 1 6 grit" in text
    assert "no formula reads them in weapons: lore." in text


def test_what_should_be_even_is_ranked(written):
    source, _ = written
    [alt] = re.findall(r'alt="(Volley: per point for each weapon, averaged over foe[^"]*)"', source)
    # The reference figures for the Lance are 0.556, 1.389 and 1.884 at a cost of 12, and here it costs 20.
    assert "(weapon Mortar) to 0.77 (weapon Lance)" in alt


def test_the_explorer_shows_where_a_mean_stands(written):
    source, _ = written
    rows = json.loads(re.search(r'<script type="application/json">(.*?)</script>', source)[1])["rows"]
    # Of the reference figures for mean_wounds, the Lance has the highest against Brutes, 2.261, and 1.111 here.
    assert rows["Lance|Militia"][1] == [49.2, "1.11"]


def test_a_field_that_is_read_in_braces_is_printed(tmp_path):
    game = {
        "data": {"weapons": {"Axe": {"least": 2, "price": 9}}},
        "rolls": {"blow": {"inputs": {"weapon": "weapons"}, "show": {"mean_harm": "highest({d6, weapon.least})"}}},
    }
    page, _ = pk.write_report(pk.Study(games={"g": game}), out=tmp_path)
    assert "no formula reads them in weapons: price." in page.read_text("utf-8")
