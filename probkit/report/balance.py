"""The balance report and the game master's sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from probkit.balance.survey import Survey
from probkit.base import limits
from probkit.base.errors import InputError, gathered_warnings, located, warn, worded
from probkit.base.files import PathLike, write_files
from probkit.base.progress import tracked
from probkit.base.readers import flag
from probkit.engine.running.method import Method, Rng, simulation
from probkit.language import Words, read_language
from probkit.report import gm_sheets, method, rulebook, summary
from probkit.report.building import Report
from probkit.report.changes import write_changes
from probkit.report.document import Block, Contents, Document, Heading, Link, Text, numbered, warning_list
from probkit.report.drafts import explorer_of, varied_rules
from probkit.report.own import write_both
from probkit.report.parts import parts_of
from probkit.report.pdf import as_pdf, read_paper
from probkit.study.data import data_in
from probkit.study.model import Study, games_in
from probkit.study.overrides import RuleChanges, changed_settings, with_rules
from probkit.study.variation import Vary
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
    vary: Vary | None = None,
    against: StudyLike = None,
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
        vary: Rules for which the page's explorer gets a menu, as ``{"NAME": range(4)}`` or ``"NAME=0..3"``.
        against: An earlier study. Then changes.html and changes.pdf are written instead, and say what has changed
            since. Without ``study``, they show what the ``rules`` would change.

    >>> from probkit import Game, Study, d, write_report
    >>> game = Game("duel")
    >>> @game.table(bonus=range(4))
    ... def attack(bonus):
    ...     return d(20) + bonus >= 12
    >>> [file.name for file in write_report(Study(games=[game]), out="duel")]
    ['balance.html', 'balance.pdf']
    """
    if against is not None:
        if vary or appendix:
            raise InputError("--vary and --appendix belong to the balance report. Leave them out, or else --against.")
        return write_changes(against, study, rules, game, lang, Path(out), read_paper(paper))
    with gathered_warnings() as warnings:
        report = _report(study, rules, game, lang)
        words = report.words
        size = read_paper(paper)
        check = simulation(method.TRIALS, rng, 1)
        with located("appendix"):
            appendix = flag(appendix)
        _check_size(report, appendix)
        varied = varied_rules(report, vary)

        title = words.join(one.title_in(words) for one in report.survey.games)
        if study is not None:  # the built-in study's title names every game
            title = report.study.title or title
        arguments = [*_sources(study), *(["--appendix"] if appendix else [])]
        arguments += [word for rule in varied for word in ("--vary", rule.argument)]
        body = _body(report, title, check, arguments, warnings)
    whole = numbered([*body, *_appendix(report)], words)

    def on_screen() -> Document:
        first_page, contents, *rest = whole
        return Document(title, words, [first_page, contents, explorer_of(report, varied), *rest])

    on_paper = whole if appendix else list(_without_appendix(report, whole[: len(body)]))
    return write_both(Document(title, words, on_paper), on_screen, Path(out), "balance", size)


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
    with gathered_warnings() as warnings:
        report = _report(study, rules, game, lang)
        size = read_paper(paper)
        pages = list(gm_sheets.pages(report))
    if warnings and pages:
        heading, *rest = pages[0].blocks
        pages[0] = replace(pages[0], blocks=[heading, *warning_list(warnings, report.words), *rest])
    title = report.study.title or report.words("sheet.name")
    file = Path(out) / "sheet.pdf"
    write_files({file: as_pdf(Document(title, report.words, pages), size)})
    return file


def _report(study: StudyLike, rules: RuleChanges, game: str | None, lang: str) -> Report:
    words = Words(read_language(lang), typeset=True)
    plain = study_for(study, words)
    games = games_in(plain) if game is None else (plain.game(game),)
    changed = with_rules(plain, rules)
    for other in plain.known_games:
        if other not in games and changed_settings(changed, other.name, plain):
            title = other.title_in(Words())
            warn(f"a rule of {title} has no effect, since that game is left out. Add --game {other.name} to see it.")
    return Report(Survey(changed, games, words), plain)


def _check_size(report: Report, appendix: bool) -> None:
    """Refuse a report that would not fit in memory, before any of it is worked out."""
    rows = {table.name: table.rows_in_report(report.study) for game in report.survey.games for table in game.tables}
    total = sum(rows.values())
    largest = max(rows, key=lambda name: rows[name], default="")
    alone = worded("write that table alone with --out.", in_app="download that table alone.")
    limits.REPORT_ROWS.check(total, f"`{largest}` has the most. Split the study, or " + alone)
    if appendix:
        total += sum(
            len(data) for game in report.survey.games for data in data_in(report.study.section(game.name)).values()
        )
        limits.APPENDIX_ROWS.check(total, "Leave out --appendix: the HTML page has the full tables anyway.")


def _sources(study: StudyLike) -> list[str]:
    """How a command would name the study."""
    if isinstance(study, Study):
        return ["study.toml", *(["--load", "game.py"] if any(not game.written for game in study.games) else [])]
    if isinstance(study, str | Path):
        return [Path(study).name]
    return [] if study is None else ["study.toml"]


def _body(report: Report, title: str, check: Method, arguments: Sequence[str], warnings: list[str]) -> list[Block]:
    """The first page is written last, since it links to the chapters and lists the ``warnings`` that they add."""
    chapters = list(tracked("Writing the report", _chapters(report)))
    summarised = summary.summary_of(report, [block for block in chapters if isinstance(block, Heading)])
    later = [
        *summary.chapter(report, summarised),
        *chapters,
        *gm_sheets.pages(report),
        *(block for game in report.survey.games for block in rulebook.chapter(report, game)),
        *method.chapter(report, check, arguments),
    ]
    return [
        summary.first_page(report, summarised, title, warnings),
        Contents(report.words("report.contents")),
        *summary.all_warnings(report, warnings),
        *later,
    ]


def _chapters(report: Report) -> Iterator[Block]:
    for game in report.survey.games:
        yield from parts_of(game).chapter(report, game)


def _appendix(report: Report) -> list[Block]:
    heading = Heading(report.words("report.appendix"), 1, new_page=True)
    return [heading, *report.appendix] if report.appendix else []


def _without_appendix(report: Report, blocks: Sequence[Block]) -> Iterator[Block]:
    """A link to the appendix becomes a note on where to find it."""
    anchors = {table.anchor for table in report.appendix}
    for block in blocks:
        leads_there = isinstance(block, Link) and block.to in anchors
        yield Text(report.words("report.in_appendix"), "note") if leads_there else block
