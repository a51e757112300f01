"""The report's chapter on Qin."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from probkit.balance.detectors import NOISE
from probkit.games.qin.examples import USUAL_BONUS, by_ladder, example, usual_st
from probkit.games.qin.records import COMPLETED
from probkit.report.document import Block, Heading, Text
from probkit.report.study_tables import Material
from probkit.report.wording import changes_in_words
from probkit.study.games import Declaration
from probkit.study.tables import Options

_CLEAR = 0.1  # a change in a chance that is worth a mention on the first page
_KEYS = ("chain", "character", "ending")


def checked(material: Material, game: Declaration) -> tuple[str, Sequence[str], Options]:
    return "qin odds", ["success"], {"bonus": USUAL_BONUS}


def chapter(material: Material, game: Declaration) -> Iterator[Block]:
    words, study = material.words, material.survey.study
    phrase = "report.qin_formula" if material.is_changed("qin", "roll_value") else "report.qin_difference"
    yield Heading(words("report.qin"), 1, new_page=True)
    yield Text(words("report.qin_intro", value=words(phrase, formula=study.qin.rules.roll_value)))
    yield from changes_in_words(material, study.game("qin"))
    for section in (_odds, _margins, _chi, _chains):
        yield from section(material)


def _odds(material: Material) -> Iterator[Block]:
    odds, words, (bonus, who) = material("qin odds"), material.words, example(material)
    own, (least, most) = material("qin odds", bonus=bonus).rows, odds.ends("success")
    answer = words(
        "answer.ladder",
        who=who,
        easiest=odds.case(own[0], "st"),
        hardest=odds.case(own[-1], "st"),
        high=words.percent(own[0]["success"]),
        low=words.percent(own[-1]["success"]),
        least=words.percent(least["success"]),
        most=words.percent(most["success"]),
    )
    answer = answer if len(own) > 1 else odds.alone(own[0], "success", "bonus", "st")
    yield from material.section("ladder", "qin.odds", answer, odds)
    yield from material.placed(by_ladder(odds, "success"), words("caption.ladder"))


def _margins(material: Material) -> Iterator[Block]:
    odds, words, st, (bonus, who) = material("qin odds"), material.words, usual_st(material), example(material)
    likeliest = material("qin margin", bonus=bonus, st=st).ends("chance")[1]
    answer = words(
        "answer.margins",
        who=who,
        st=odds.say("st", st),
        mean=words.number(material("qin odds", bonus=bonus).row(st=st)["mean_margin"]),
        likeliest=likeliest["margin"],
        chance=words.percent(likeliest["chance"]),
    )
    if not likeliest["chance"]:
        answer = words("answer.no_margin", who=who, st=odds.say("st", st))
    margins = material("qin margin", st=st)
    yield from material.section("margins", "qin.odds.inversion.margin", answer, margins, st=odds.say("st", st))
    yield from material.placed(by_ladder(odds, "mean_margin"), words("caption.mean_margin"))


def _chi(material: Material) -> Iterator[Block]:
    chi, words = material("qin chi"), material.words
    first, last = chi.rows[0], chi.rows[-1]
    answer = words(
        "answer.pool",
        start=words.number(first["mean_chi"], 0),
        mean=words.number(last["mean_chi"]),
        tests=last["tests"],
        full=words.percent(last["full"]),
        empty=words.percent(last["empty"]),
    )
    some = chi.where(tests=[0, 1, 5, 10, 15, 20]).long()
    yield from material.section("pool", "qin.chi", answer, chi)
    yield from material.placed(some, words("caption.pool"))


def _chains(material: Material) -> Iterator[Block]:
    chains, words = material("qin chain"), material.words
    if chains.rows:
        worst, best = chains.where(ending=COMPLETED).ends("chance")
        answer = words(
            "answer.endings",
            high=words.percent(best["chance"]),
            low=words.percent(worst["chance"]),
            best=chains.case(best, "chain", "character"),
            worst=chains.case(worst, "chain", "character"),
        )
        answer = answer if len(chains.where(ending=COMPLETED).rows) > 1 else chains.alone(best, "chance", *_KEYS)
        yield from material.section("endings", "qin.chain", answer, chains)
        yield from material.placed(chains.long(), words("caption.endings"))


def strengths(material: Material, game: Declaration) -> Iterator[str]:
    """What works, as far as the figures bear it out."""
    odds, words = material("qin odds"), material.words
    columns = {st: [row["success"] for row in odds.rows if row["st"] == st] for st in {row["st"] for row in odds.rows}}
    own = columns[usual_st(material)]
    if all(b >= a - NOISE for column in columns.values() for a, b in pairwise(column)) and own[-1] > own[0] + _CLEAR:
        low, high = words.percent(own[0]), words.percent(own[-1])
        yield words("works.ladder", st=odds.say("st", usual_st(material)), low=low, high=high)
