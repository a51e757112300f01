"""The balance report and the game master's sheet."""

from collections.abc import Iterator
from pathlib import Path

from probkit.balance.survey import Survey, games_named
from probkit.base.errors import warn
from probkit.base.files import PathLike, write_files
from probkit.base.progress import tracked
from probkit.engine.running.method import Method, Rng, simulation
from probkit.games.herz import chapter as herz_chapter
from probkit.games.qin import chapter as qin_chapter
from probkit.language import Words, read_language
from probkit.report import method, summary
from probkit.report.document import Block, Contents, Document, Heading, Page, Text, numbered
from probkit.report.explorer import explorer
from probkit.report.material import Material
from probkit.report.own import write_both
from probkit.report.pdf import as_pdf, read_paper
from probkit.study.model import GAMES, games_in
from probkit.study.overrides import RuleChanges, changed_settings, with_rules
from probkit.tables.starter import study_for
from probkit.tables.studies import StudyLike

_CHAPTERS = {"qin": qin_chapter, "herz": herz_chapter}


def write_report(
    study: StudyLike = None,
    *,
    out: PathLike = "reports",
    rules: RuleChanges = None,
    game: str | None = None,
    lang: str = "en",
    paper: str = "a4",
    rng: Rng = 1,
) -> tuple[Path, Path]:
    """Write balance.html and balance.pdf into the folder ``out``, both or neither, and return their paths.

    ``game`` is "qin" or "herz"; by default, those that the study speaks of. ``paper`` is "a4" or "letter". ``rng``
    seeds the simulation that checks the exact figures.
    """
    material, size, check = _material(study, rules, game, lang), read_paper(paper), simulation(method.TRIALS, rng, 1)
    games = material.words.join(material.words(f"report.{name}") for name in material.survey.games)
    title = games if study is None else material.survey.study.title or games  # the built-in title names both games
    blocks = list(tracked("Writing the report", _blocks(material, title, check, study is not None)))
    return write_both(Document(title, material.words, numbered(blocks, material.words)), Path(out), "balance", size)


def write_sheet(
    study: StudyLike = None,
    *,
    out: PathLike = "reports",
    rules: RuleChanges = None,
    game: str | None = None,
    lang: str = "en",
    paper: str = "a4",
) -> Path:
    """Write sheet.pdf into the folder ``out``: a game master's page for each game, in black and white."""
    material, size = _material(study, rules, game, lang), read_paper(paper)
    title = material.survey.study.title or material.words("sheet.name")
    file = Path(out) / "sheet.pdf"
    write_files({file: as_pdf(Document(title, material.words, list(_sheets(material))), size)})
    return file


def _material(study: StudyLike, rules: RuleChanges, game: str | None, lang: str) -> Material:
    words = Words(read_language(lang), typeset=True)
    plain = study_for(study, words)
    games = games_in(plain) if game is None else games_named(game)
    changed = with_rules(plain, rules)
    for other in set(GAMES) - set(games):
        if changed_settings(changed, other, plain):
            warn(f"a rule of {other.title()} has no effect, since that game is left out. Add --game {other} to see it.")
    return Material(Survey(changed, games, words), plain)


def _blocks(material: Material, title: str, check: Method, has_study: bool) -> Iterator[Block]:
    words, games = material.words, material.survey.games
    verdict = summary.verdict_of(material)
    works = [(words(f"report.{game}") + ".", line) for game in games for line in _CHAPTERS[game].strengths(material)]
    yield summary.first_page(material, verdict, title, works)
    yield Contents(words("report.contents"))
    yield explorer(material)
    yield from summary.chapter(material, verdict)
    for game in games:
        yield from _CHAPTERS[game].chapter(material)
    yield from _sheets(material)
    if material.appendix:
        yield Heading(words("report.appendix"), 1, new_page=True)
        yield from material.appendix
    yield from method.chapter(material, check, has_study)


def _sheets(material: Material) -> Iterator[Page]:
    for game in material.survey.games:
        title = Heading(material.words("sheet.title", game=material.words(f"report.{game}")), 1)
        changed = changed_settings(material.survey.study, game)
        note = [Text(material.words("note.rules", rules=", ".join(changed)), "note")] if changed else []
        yield Page([title, *note, *_CHAPTERS[game].sheet(material)], grey=True)
