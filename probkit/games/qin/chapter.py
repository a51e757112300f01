"""The report's chapter on Qin."""

from collections.abc import Iterator
from itertools import pairwise

from probkit.balance.detectors import NOISE
from probkit.games.qin.examples import USUAL_BONUS, by_ladder, example, usual_st
from probkit.games.qin.records import COMPLETED
from probkit.report.building import Report
from probkit.report.defaults import Check
from probkit.report.document import Block, Heading, Text
from probkit.study.games import Declaration

_CLEAR = 0.1  # a change in a chance that is worth a mention on the first page
_KEYS = ("chain", "character", "ending")


def simulation_check(report: Report, game: Declaration) -> Check:
    return Check("qin odds", ["success"], {"bonus": USUAL_BONUS})


def chapter(report: Report, game: Declaration) -> Iterator[Block]:
    words = report.words
    study = report.study
    phrase = "report.qin_formula" if report.is_changed("qin", "roll_value") else "report.qin_difference"
    yield Heading(words("report.qin"), 1, new_page=True)
    yield Text(words("report.qin_intro", value=words(phrase, formula=study.qin.rules.roll_value)))
    yield from report.changed_rules(study.game("qin"))
    for section in (_odds, _margins, _chi, _chains):
        yield from section(report)


def _odds(report: Report) -> Iterator[Block]:
    words = report.words
    odds = report.table("qin odds")
    bonus, who = example(report)
    own = report.table("qin odds", bonus=bonus).rows
    answer = words(
        "answer.ladder",
        who=who,
        easiest=odds.case(own[0], "st"),
        hardest=odds.case(own[-1], "st"),
        high=words.percent(own[0]["success"]),
        low=words.percent(own[-1]["success"]),
        least=words.percent(odds.lowest("success")["success"]),
        most=words.percent(odds.highest("success")["success"]),
    )
    answer = answer if len(own) > 1 else odds.single_answer(own[0], "success", "bonus", "st")
    yield from report.section("ladder", "qin.odds", answer, odds)
    yield from report.table_or_appendix(by_ladder(odds, "success"), words("caption.ladder"))


def _margins(report: Report) -> Iterator[Block]:
    words = report.words
    odds = report.table("qin odds")
    st = usual_st(report)
    bonus, who = example(report)
    likeliest = report.table("qin margin", bonus=bonus, st=st).highest("chance")
    answer = words(
        "answer.margins",
        who=who,
        st=odds.say("st", st),
        mean=words.number(report.table("qin odds", bonus=bonus).row(st=st)["mean_margin"]),
        likeliest=likeliest["margin"],
        chance=words.percent(likeliest["chance"]),
    )
    if not likeliest["chance"]:
        answer = words("answer.no_margin", who=who, st=odds.say("st", st))
    margins = report.table("qin margin", st=st).without_key("st")
    yield from report.section("margins", "qin.odds.inversion.margin", answer, margins, st=odds.say("st", st))
    yield from report.table_or_appendix(by_ladder(odds, "mean_margin"), words("caption.mean_margin"))


def _chi(report: Report) -> Iterator[Block]:
    chi = report.table("qin chi")
    words = report.words
    first = chi.rows[0]
    last = chi.rows[-1]
    answer = words(
        "answer.pool",
        start=words.number(first["mean_chi"], 0),
        mean=words.number(last["mean_chi"]),
        tests=last["tests"],
        full=words.percent(last["full"]),
        empty=words.percent(last["empty"]),
    )
    some = chi.where(tests=[0, 1, 5, 10, 15, 20]).long()
    yield from report.section("pool", "qin.chi", answer, chi)
    yield from report.table_or_appendix(some, words("caption.pool"))


def _chains(report: Report) -> Iterator[Block]:
    chains = report.table("qin chain")
    words = report.words
    if chains.rows:
        completed = chains.where(ending=COMPLETED)
        worst = completed.lowest("chance")
        best = completed.highest("chance")
        answer = words(
            "answer.endings",
            high=words.percent(best["chance"]),
            low=words.percent(worst["chance"]),
            best=chains.case(best, "chain", "character"),
            worst=chains.case(worst, "chain", "character"),
        )
        answer = answer if len(completed.rows) > 1 else chains.single_answer(best, "chance", *_KEYS)
        yield from report.section("endings", "qin.chain", answer, chains)
        yield from report.table_or_appendix(chains.long(), words("caption.endings"))


def what_works(report: Report, game: Declaration) -> Iterator[str]:
    """What works, as far as the figures bear it out."""
    odds = report.table("qin odds")
    words = report.words
    columns = {st: [row["success"] for row in odds.rows if row["st"] == st] for st in {row["st"] for row in odds.rows}}
    own = columns[usual_st(report)]
    if all(b >= a - NOISE for column in columns.values() for a, b in pairwise(column)) and own[-1] > own[0] + _CLEAR:
        low = words.percent(own[0])
        high = words.percent(own[-1])
        yield words("works.ladder", st=odds.say("st", usual_st(report)), low=low, high=high)
