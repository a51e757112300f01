import base64
import errno
import html
import re
from pathlib import Path

import pandas as pd
import pypdf
import pytest

import probkit as pk
from probkit.base import limits
from probkit.report import web
from tests.support.pdfs import pages, pictures
from tests.support.running import AWKWARD, EXAMPLE, probkit, study_with


def squeezed(text):
    """Text extraction guesses at spaces, and spells one Thai vowel in two ways."""
    return re.sub(r"[\s\u200b]", "", text).replace("\u0e4d\u0e32", "\u0e33").replace("\u0e4d", "")


@pytest.mark.parametrize(
    ("lang", "first", "later"),
    [
        ("en", ["What is broken", "What to change", "What to decide", "67.3 %"], ["Fairly hard", "66.1 %", "98.8 %"]),
        (
            "de",
            ["Was nicht stimmt", "Was zu ändern ist", "67,3 %"],
            ["Schlimmer geht nimmer", "Als ob …", "66,1 %", "W8/W6"],
        ),
        ("th", ["สิ่งที่มีปัญหา", "67.3%"], ["ค่อนข้างยาก", "เต๋าหยิน-หยาง", "ล้มเหลวสิ้นเชิง", "66.1%"]),
    ],
)
def test_the_pdf_reads_back_in_each_language(lang, first, later, tmp_path):
    page, pdf = pk.write_report(EXAMPLE, out=tmp_path, lang=lang)
    reader = pypdf.PdfReader(pdf)
    # Chrome's engine sorts letters by their place on the page, which mixes up some Thai marks.
    texts = [sheet.extract_text() for sheet in reader.pages] if lang == "th" else pages(pdf)
    texts = [squeezed(text) for text in texts]
    assert [phrase for phrase in ["The cliff and the cellar", *first] if squeezed(phrase) not in texts[0]] == []
    assert [phrase for phrase in ["Jördis", "หลี่เหลียน", *later] if squeezed(phrase) not in "".join(texts)] == []
    assert f"probkit{pk.__version__}" in "".join(texts[-2:])
    assert f"probkitreportstudy.toml--lang{lang}--seed1" in texts[-1]
    assert all(f"{number}/{len(texts)}" in text for number, text in enumerate(texts, 1))
    assert len(reader.outline) > 6
    assert len(texts) <= 24
    assert page.read_text(encoding="utf-8").count("<tr>") > 700, "the full tables are in the page"
    assert pictures(pdf) == 0, "charts are vectors"
    assert page.stat().st_size < 3_000_000
    options = " ".join(re.findall(r"<option [^>]*>([^<]*)<", page.read_text(encoding="utf-8")))
    assert set(re.findall(r"([dW])\d", options)) == {"W" if lang == "de" else "d"}, "dice are written one way"
    assert f'<html lang="{lang}"' in page.read_text(encoding="utf-8")


def test_one_game_alone_on_letter_paper_repeats_byte_for_byte(tmp_path, fresh_tables):
    for folder in "ab":
        web._cut_down.cache_clear()
        assert probkit("report --game qin --paper letter --out", tmp_path / folder).code == 0
    for name in ("balance.html", "balance.pdf"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    assert "Herz" not in " ".join(pages(tmp_path / "a" / "balance.pdf"))
    assert list(pypdf.PdfReader(tmp_path / "a" / "balance.pdf").pages[0].mediabox) == [0, 0, 612, 792]


def test_a_study_of_one_game_with_awkward_names(tmp_path):
    (tmp_path / "study.toml").write_text(study_with([*AWKWARD, "W" * 300]))
    page, pdf = pk.write_report(tmp_path / "study.toml", out=tmp_path)
    text, source = " ".join(pages(pdf)), page.read_text(encoding="utf-8")
    assert "Qin" not in text
    for name in AWKWARD:
        assert squeezed(name) in squeezed(text)
        assert f"<td>{html.escape(name)}</td>" in source
    assert "<b>$_$" not in source


def test_sentences_follow_the_house_rules(tmp_path):
    _, pdf = pk.write_report(out=tmp_path, game="qin", rules={"tie": "fails", "ladder": [2, 4, 6]})
    assert "With bonus 4, ST 2 (ST 2)" not in (text := " ".join(pages(pdf)))
    assert "ST 6 65.0 %" in text  # a difference of 3 or more (56), or Balance (9)


def test_the_sheet_is_one_grey_page_for_each_game_under_the_house_rules(tmp_path):
    assert probkit("sheet --lang de --rule bands=[5,9,13] --rule critical_chi_loss=7 --out", tmp_path).code == 0
    first, second = pages(tmp_path / "sheet.pdf")
    assert "kostet 7 Chi" in first
    assert "5+ / 9+ / 13+" in second
    assert "67 / " in second  # d8/d6 stays below 5 on 16 of 48 rolls
    for sheet in pypdf.PdfReader(tmp_path / "sheet.pdf").pages:
        colours = [operands for operands, name in sheet.get_contents().operations if name in (b"scn", b"SCN", b"rg")]
        assert colours
        assert all(max(colour) - min(colour) < 0.1 for colour in colours)


def test_a_failure_midway_leaves_the_earlier_report_whole(tmp_path, monkeypatch):
    earlier = {tmp_path / "report.html": b"page", tmp_path / "report.pdf": b"pdf"}
    for file, content in earlier.items():
        file.write_bytes(content)
    replace = Path.replace

    def locked(self, target):
        if self.suffix == ".tmp" and target.suffix == ".pdf":
            raise PermissionError(errno.EACCES, "Permission denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(pk.InputError, match=r"cannot write .*report\.pdf"):
        pk.write_document("Mine", [pk.Section("Odds", "Two dice.", pk.dice("2d6"))], out=tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == earlier


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").write_text("mine")
    ran = probkit("sheet --game qin --out", tmp_path / "file" / "reports")
    assert (ran.code, ran.out) == (2, "")
    assert "cannot write" in ran.err


def test_a_designers_own_document(tmp_path):
    table = pk.sweep(lambda stat: pk.d("2d6") + stat >= 7, stat=range(3))
    _, pdf = pk.write_document("#Moves", [pk.Section("*Hits*", "One.\n\nTwo.", table)], out=tmp_path, name="moves")
    [text] = pages(pdf)
    assert all(phrase in text for phrase in ("#Moves", "*Hits*", "Two.", "58.3 %", "72.2 %", "83.3 %"))


def test_many_short_paragraphs_begin_on_the_first_page(tmp_path):
    _, pdf = pk.write_document("Mine", [pk.Section("Notes", "A line.\n\n" * 60)], out=tmp_path)
    assert "A line." in pages(pdf)[0]


def test_the_closing_command_undoes_a_rule_of_the_study(tmp_path):
    with pytest.warns(pk.ProbkitWarning, match="Herz has no effect"):
        rules = ["tie=succeeds", "close_gap=2", f"ladder={list(range(1, 21))}"]
        _, pdf = pk.write_report(pk.Study(qin={"rules": {"tie": "fails"}}), out=tmp_path, rules=rules)
    assert "--ruletie=succeeds" in squeezed(pages(pdf)[-1])


def test_sentences_stay_true_when_costs_rise_and_a_scene_is_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STATES", limits.STATES._replace(most=300))
    steps = [{"attribute": "body", "emotion": "red", "harm_on": []}] * 400
    study = pk.Study(
        herz={
            "rules": {"reroll_cost": 2, "avoid_costs": [6, 6, 4, 2, 0], "explode": "never", "stress_capacity": 999},
            "characters": [{"name": "A", "body": 8, "psyche": 6}],
            "scenes": [{"name": "Endless", "emotion": "red", "need": 200, "steps": steps}],
        },
        targets=[pk.Target("Survive", table="herz scene", column="win", between=[0.5, 1])],
    )
    with pytest.warns(pk.ProbkitWarning, match="too large"):
        first, *rest = pages(pk.write_report(study, out=tmp_path)[1])
    text = " ".join(rest)
    assert "exactly: Endless and Survive" in first
    assert "12.5 % without Herz, 23.2 % with 2 Herz" in text  # 1/8, then 1/8 + (41/48)(1/8)
    assert "One Herz does not pay for a reroll" in text
    assert "the reroll is better" not in text
    assert "6 on a double 1, 6 on 2–3, 4 on 4–7, 2 on 8–11, 0 on 12+" in text
    assert "ruling on explode" not in text


def test_a_designers_download_keeps_columns_named_like_a_scenes(tmp_path):
    table = pd.DataFrame({"advice": ["run"], "assumes": ["armour"], "chance": [0.5]})
    page, _ = pk.write_document("Mine", [pk.Section("Odds", table=table, chart=False)], out=tmp_path)
    download = re.search(r'text/csv[^,]*,([^"]+)', page.read_text(encoding="utf-8"))[1]
    assert base64.b64decode(download).decode("utf-8-sig") == "advice,assumes,chance\r\nrun,armour,50.0 %\r\n"
