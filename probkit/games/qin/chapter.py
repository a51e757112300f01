"""The report's chapter on Qin, and Qin's sheet."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from probkit.games.qin.records import COMPLETED
from probkit.games.qin.rolls import values
from probkit.report.document import Block, Heading, Tabulation, Text
from probkit.report.grids import Grid
from probkit.report.material import Found, Material
from probkit.study.tables import Options

TYPICAL_BONUS = 4
_AIMS = (0.9, 0.75, 0.5, 0.25)
_KEYS = ("chain", "character", "ending")


def typical_st(material: Material) -> int:
    """The third rung of the ladder, which is Average as written."""
    ladder = material.survey.study.qin.rules.ladder
    return int(ladder[min(2, len(ladder) - 1)][1])


def checked(material: Material) -> tuple[str, Sequence[str], Options]:
    return "qin odds", ["success"], {"bonus": TYPICAL_BONUS}


def chapter(material: Material) -> Iterator[Block]:
    yield Heading(material.words("report.qin"), 1, new_page=True)
    yield Text(material.words("report.qin_intro"))
    for section in (_odds, _margins, _chi, _chains):
        yield from section(material)


def _by_ladder(odds: Found, column: str) -> Grid:
    """The ladder runs across the page, unless it is too long for that."""
    if len(odds.where(bonus=TYPICAL_BONUS).rows) <= 9:
        return odds.wide(column, "st")
    grid, names = odds.wide(column, "bonus"), odds.where(bonus=TYPICAL_BONUS).rows
    rows = [[odds.case(name, "st"), *row[1:]] for name, row in zip(names, grid.rows, strict=True)]
    return Grid([name.replace(" ", "\n") for name in grid.header], rows, [False, *grid.numeric[1:]])


def _odds(material: Material) -> Iterator[Block]:
    odds, words = material("qin odds"), material.words
    own, (least, most) = odds.where(bonus=TYPICAL_BONUS).rows, odds.ends("success")
    answer = words(
        "answer.ladder",
        bonus=TYPICAL_BONUS,
        easiest=odds.case(own[0], "st"),
        hardest=odds.case(own[-1], "st"),
        high=words.percent(own[0]["success"]),
        low=words.percent(own[-1]["success"]),
        least=words.percent(least["success"]),
        most=words.percent(most["success"]),
    )
    answer = answer if len(own) > 1 else odds.alone(own[0], "success", "bonus", "st")
    yield from material.section(
        "ladder", answer, [odds], odds.table(words("caption.ladder"), _by_ladder(odds, "success"))
    )


def _margins(material: Material) -> Iterator[Block]:
    odds, words, st = material("qin odds"), material.words, typical_st(material)
    margins = material("qin margin", st=st)
    likeliest = margins.where(bonus=TYPICAL_BONUS).ends("chance")[1]
    answer = words(
        "answer.margins",
        bonus=TYPICAL_BONUS,
        st=odds.say("st", st),
        mean=words.number(odds.row(bonus=TYPICAL_BONUS, st=st)["mean_margin"]),
        likeliest=likeliest["margin"],
        chance=words.percent(likeliest["chance"]),
    )
    if not likeliest["chance"]:
        answer = words("answer.no_margin", bonus=TYPICAL_BONUS, st=odds.say("st", st))
    means = odds.table(words("caption.mean_margin"), _by_ladder(odds, "mean_margin"))
    yield from material.section("margins", answer, [margins], means, st=odds.say("st", st))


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
    yield from material.section("pool", answer, [chi], chi.table(words("caption.pool"), some))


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
        yield from material.section("endings", answer, [chains], chains.table(words("caption.endings")))


def strengths(material: Material) -> Iterator[str]:
    """What works, as far as the figures bear it out."""
    odds, words = material("qin odds"), material.words
    columns = {st: [row["success"] for row in odds.rows if row["st"] == st] for st in {row["st"] for row in odds.rows}}
    own = columns[typical_st(material)]
    if all(b >= a - 1e-12 for column in columns.values() for a, b in pairwise(column)) and own[-1] > own[0] + 0.1:
        low, high = words.percent(own[0]), words.percent(own[-1])
        yield words("works.ladder", st=odds.say("st", typical_st(material)), low=low, high=high)


def sheet(material: Material) -> Iterator[Block]:
    odds, words, rules = material("qin odds"), material.words, material.survey.study.qin.rules
    yield Heading(words("sheet.difficulty"), 3)
    yield Tabulation(_by_ladder(odds, "success"))
    specials = {"balance": odds.percent("balance"), "critical": odds.percent("critical_failure")}
    yield Text(words("sheet.specials", **specials, loss=rules.critical_chi_loss))
    yield Heading(words("sheet.pick"), 3)
    yield Text(words("sheet.pick_text"))
    # A test depends on bonus and ST only through their difference.
    added = values(rules)
    spread = material("qin odds", bonus=0, st=range(added.start - 1, added.stop + 1)).rows
    reach = [max((row["st"] for row in spread if row["success"] >= aim - 1e-12), default=None) for aim in _AIMS]
    rows = [
        [str(bonus), *("–" if st is None else "∞" if st == added.stop else f"ST {bonus + st}" for st in reach)]
        for bonus in dict.fromkeys(row["bonus"] for row in odds.rows)
    ]
    header = [words("column.bonus"), *(words.percent(aim, 0) for aim in _AIMS)]
    yield Tabulation(Grid(header, rows, [True] * len(header)))
