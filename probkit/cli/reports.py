"""The commands that write documents."""

from collections.abc import Sequence

from probkit.cli.output import announce
from probkit.cli.parsing import Parser
from probkit.tables.studies import load_study


def _document(parser: Parser) -> None:
    parser.study()
    parser.option("out", "DIR", "the folder to write to (default: reports)", default="reports")
    parser.game()
    parser.language()
    parser.option("paper", "a4|letter", "the PDF's page size (default: a4)", default="a4")


def report(parser: Parser, arguments: Sequence[str]) -> int:
    _document(parser)
    parser.option("seed", "S", "for the simulation that checks the exact figures (default: 1)", default="1")
    parser.switch("appendix", "put the full tables into the PDF too; the HTML page always has them")
    parser.vary()
    help = "write changes.html and changes.pdf instead: what has changed since this study, or under --rule"
    parser.option("against", "OLD", help, nargs="?", const=True)
    o = parser.read(arguments)
    from probkit.report.balance import write_report

    how = {"rules": o.rule, "game": o.game, "lang": o.lang, "paper": o.paper, "rng": o.seed, "appendix": o.appendix}
    study = parser.study_from(o.study)
    if o.against is not None:
        old = o.study if o.against is True else o.against
        how["against"] = parser.study_from(old) or load_study(old)
        study = None if old == o.study or o.study is None else study
    announce(*write_report(study, out=o.out, vary=o.vary, **how))
    return 0


def sheet(parser: Parser, arguments: Sequence[str]) -> int:
    _document(parser)
    o = parser.read(arguments)
    from probkit.report.balance import write_sheet

    announce(write_sheet(parser.study_from(o.study), out=o.out, rules=o.rule, game=o.game, lang=o.lang, paper=o.paper))
    return 0
