"""The balance report and the game master's sheet."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from probkit.balance.survey import Survey
from probkit.base.errors import located, warn
from probkit.base.files import PathLike, write_files
from probkit.base.progress import tracked
from probkit.base.readers import flag
from probkit.engine.running.method import Method, Rng, simulation
from probkit.language import Words, read_language
from probkit.report import gm_sheets, method, summary
from probkit.report.document import Block, Contents, Document, Explorer, Heading, numbered
from probkit.report.own import write_both
from probkit.report.parts import parts_of
from probkit.report.pdf import as_pdf, read_paper
from probkit.report.size import check_size
from probkit.report.study_tables import Material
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
    appendix: bool = False,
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
        appendix: Whether the PDF also gets the full tables, which the page always has.

    >>> from probkit import Game, Study, d, write_report
    >>> game = Game("duel")
    >>> @game.table(bonus=range(4))
    ... def attack(bonus):
    ...     return d(20) + bonus >= 12
    >>> [file.name for file in write_report(Study(games=[game]), out="duel")]
    ['balance.html', 'balance.pdf']
    """
    material, size, check = _material(study, rules, game, lang), read_paper(paper), simulation(method.TRIALS, rng, 1)
    with located("appendix"):
        appendix = flag(appendix)
    check_size(material.survey.study, material.survey.games, appendix)
    games = material.words.join(one.title_in(material.words) for one in material.survey.games)
    title = games if study is None else material.survey.study.title or games  # the built-in title names every game
    body = _body(material, title, check, [*_sources(study), *(["--appendix"] if appendix else [])])
    whole = numbered([*body, *_appendix(material)], material.words)

    def on_screen() -> Document:
        first_page, contents, *rest = whole
        return Document(title, material.words, [first_page, contents, _explorer(material), *rest])

    on_paper = Document(title, material.words, whole if appendix else whole[: len(body)])
    return write_both(on_paper, on_screen, Path(out), "balance", size)


def write_sheet(
    study: StudyLike = None,
    *,
    out: PathLike = "reports",
    rules: RuleChanges = None,
    game: str | None = None,
    lang: str = "en",
    paper: str = "a4",
) -> Path:
    """Write sheet.pdf into the folder ``out``: a game master's sheet for each game, in black and white.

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
    write_files({file: as_pdf(Document(title, material.words, list(gm_sheets.pages(material))), size)})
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
    if isinstance(study, Study):
        return ["study.toml", *(["--load", "game.py"] if any(not game.written for game in study.games) else [])]
    return [Path(study).name] if isinstance(study, str | Path) else [] if study is None else ["study.toml"]


def _body(material: Material, title: str, check: Method, arguments: Sequence[str]) -> list[Block]:
    """The games' chapters are written first, since the pages before them link to their sections."""
    chapters = list(tracked("Writing the report", _chapters(material)))
    verdict = summary.verdict_of(material, [block for block in chapters if isinstance(block, Heading)])
    return [
        summary.first_page(material, verdict, title),
        Contents(material.words("report.contents")),
        *summary.chapter(material, verdict),
        *chapters,
        *gm_sheets.pages(material),
        *method.chapter(material, check, arguments),
    ]


def _chapters(material: Material) -> Iterator[Block]:
    for game in material.survey.games:
        yield from parts_of(game).chapter(material, game)


def _explorer(material: Material) -> Explorer:
    games = [parts_of(game).menus(material, game) for game in material.survey.games]
    return Explorer(material.words("explorer.title"), [game for game in games if game["panels"]])


def _appendix(material: Material) -> list[Block]:
    heading = Heading(material.words("report.appendix"), 1, new_page=True)
    return [heading, *material.appendix] if material.appendix else []
