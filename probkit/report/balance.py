"""The balance report and the game master's sheet."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from probkit.balance.survey import Survey
from probkit.base.errors import warn
from probkit.base.files import PathLike, write_files
from probkit.base.progress import tracked
from probkit.engine.running.method import Method, Rng, simulation
from probkit.language import Words, read_language
from probkit.report import defaults, method, summary
from probkit.report.document import Block, Contents, Document, Heading, Page, Text, numbered
from probkit.report.explorer import explorer
from probkit.report.material import Material
from probkit.report.own import write_both
from probkit.report.pdf import as_pdf, read_paper
from probkit.report.size import check_size
from probkit.study.model import Study, games_in
from probkit.study.overrides import RuleChanges, changed_settings, with_rules
from probkit.tables.starter import study_for
from probkit.tables.studies import StudyLike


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

    Args:
        study: A Study or a study file. By default, the built-in study.
        out: The folder to write to.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        game: Only the game of this name. By default, those that the study speaks of.
        lang: "en", "de" or "th".
        paper: "a4" or "letter".
        rng: Seeds the simulation that checks the exact figures.

    >>> from probkit import Game, Study, d, write_report
    >>> game = Game("duel")
    >>> @game.table(bonus=range(4))
    ... def attack(bonus):
    ...     return d(20) + bonus >= 12
    >>> [file.name for file in write_report(Study(games=[game]), out="duel")]
    ['balance.html', 'balance.pdf']
    """
    material, size, check = _material(study, rules, game, lang), read_paper(paper), simulation(method.TRIALS, rng, 1)
    check_size(material.survey.study, material.survey.games)
    games = material.words.join(one.title_in(material.words) for one in material.survey.games)
    title = games if study is None else material.survey.study.title or games  # the built-in title names every game
    blocks = list(tracked("Writing the report", _blocks(material, title, check, _sources(study))))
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
    """Write sheet.pdf into the folder ``out``: a game master's page for each game, in black and white.

    Args:
        study: A Study or a study file. By default, the built-in study.
        out: The folder to write to.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        game: Only the game of this name. By default, those that the study speaks of.
        lang: "en", "de" or "th".
        paper: "a4" or "letter".

    >>> from probkit import Game, Study, d, write_sheet
    >>> game = Game("duel")
    >>> @game.table(bonus=range(4))
    ... def attack(bonus):
    ...     return d(20) + bonus >= 12
    >>> write_sheet(Study(games=[game]), out="duel").name
    'sheet.pdf'
    """
    material, size = _material(study, rules, game, lang), read_paper(paper)
    title = material.survey.study.title or material.words("sheet.name")
    file = Path(out) / "sheet.pdf"
    write_files({file: as_pdf(Document(title, material.words, list(_sheets(material))), size)})
    return file


def _material(study: StudyLike, rules: RuleChanges, game: str | None, lang: str) -> Material:
    words = Words(read_language(lang), typeset=True)
    plain = study_for(study, words)
    games = games_in(plain) if game is None else (plain.game(game),)
    changed = with_rules(plain, rules)
    for other in plain.known_games:
        if other not in games and changed_settings(changed, other.name, plain):
            title = other.title_in(Words())
            warn(f"a rule of {title} has no effect, since that game is left out. Add --game {other.name} to see it.")
    return Material(Survey(changed, games, words), plain)


def _sources(study: StudyLike) -> list[str]:
    """How a command would name the study."""
    if isinstance(study, Study) and any(not game.written for game in study.games):
        return ["study.toml", "--load", "game.py"]
    return [] if study is None else ["study.toml"]


def _blocks(material: Material, title: str, check: Method, sources: Sequence[str]) -> Iterator[Block]:
    words, games = material.words, material.survey.games
    verdict = summary.verdict_of(material)
    works = [
        (f"{game.title_in(words)}.", line)
        for game in games
        for line in defaults.part_of(game, "chapter", defaults.strengths, material)
    ]
    yield summary.first_page(material, verdict, title, works)
    yield Contents(words("report.contents"))
    yield explorer(material)
    yield from summary.chapter(material, verdict)
    for game in games:
        yield from defaults.part_of(game, "chapter", defaults.chapter, material)
    yield from _sheets(material)
    if material.appendix:
        yield Heading(words("report.appendix"), 1, new_page=True)
        yield from material.appendix
    yield from method.chapter(material, check, sources)


def _sheets(material: Material) -> Iterator[Page]:
    for game in material.survey.games:
        title = Heading(material.words("sheet.title", game=game.title_in(material.words)), 1)
        changed = changed_settings(material.survey.study, game.name)
        note = [Text(material.words("note.rules", rules=", ".join(changed)), "note")] if changed else []
        yield Page([title, *note, *defaults.part_of(game, "chapter", defaults.sheet, material)], grey=True)
