"""A finding in words: a headline that names the problem, and then its figures."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from probkit.balance.detectors import Case, interval
from probkit.balance.lever_search import levers_in
from probkit.balance.survey import Change, Survey
from probkit.base.data import DEFAULT
from probkit.engine.results.estimates import Estimate, Figure
from probkit.language import Words
from probkit.study.addresses import address
from probkit.study.games import Declaration
from probkit.study.overrides import setting_text
from probkit.study.probes import is_wanted
from probkit.study.settings import entry_position
from probkit.study.tables import Kind, Row, Table
from probkit.tables.frames import About, about_table
from probkit.tables.phrases import case_text, cases_text, key_text

_MOST_DIGITS = 4
_MOST_NAMED = 6  # in a list. The rest are counted.
_MOST_LISTED = 3  # steps of a plateau. More are given as a span.


class Telling(NamedTuple):
    headline: str
    detail: str  # it follows the headline after a colon
    figures: tuple[str, ...] = ()  # a row for a table: the case, what is measured, and the two figures compared


def told(about: About, case: Case, words: Words, phrase: str = "", /, **more: object) -> Telling:
    """From the phrases ``headline.PHRASE`` and ``detail.PHRASE``. ``more`` fills further blanks, or replaces ours."""
    phrase = phrase or phrase_for(about, case, not about.own or bool(about.player_chooses))
    blanks = _blanks(about, case, words) | more
    detail = words(f"detail.{phrase}", **blanks)
    if interval(case.rows[0], case.column):
        detail += f" {words('detail.simulated')}"
    named = f"headline.{case.key}_{case.cause}"  # a game may have its own words for a choice that never pays
    is_named = phrase == "dominated" and not about.own and words.has(named)
    headline = words(named if is_named else f"headline.{phrase}", **blanks)
    compared = [f"{blanks['first']}: {blanks['before']}", f"{blanks['last']}: {blanks['after']}"]
    return Telling(headline, detail, (str(blanks["case"]), about.spoken(case.column, words), *compared))


def setting_in_words(game: Declaration, setting: str, words: Words, named: bool = True) -> str:
    """A setting's label, with the name to type beside it."""
    label = game.label_of(setting, words)
    if label == setting:
        return setting
    return words("remedy.label", label=label) + (f" ({setting})" if named else "")


def change_in_words(survey: Survey, change: Change, advice: str = "") -> str:
    """What to do, and how to type it. Without ``advice`` in a game's own words, it is told by the old and new value."""
    words = survey.words
    if not advice:
        place = address(f"{change.game}.{change.name}", survey.study)
        old = place.value_in(survey.study)
        game = survey.study.game(change.game)
        label = change.name if place.in_records or game.own else setting_in_words(game, change.setting, words, False)
        fields = [lever.field for lever in levers_in(survey.study, change.game, [change.name]) if lever.field]
        if fields and fields[0][1] != DEFAULT:
            label = words("remedy.field", row=fields[0][1], field=fields[0][2])
        if place.entry is None:
            old = setting_text(place.setting, old)
            if change.value.startswith("d") and old.isdigit():
                old = f"d{old}"
        else:
            entry = old[entry_position(old, place.entry)]
            old = entry[1] if isinstance(entry, tuple) else entry
        phrase = "remedy.set" if place.entry is None or label == change.name or fields else "remedy.entry"
        advice = words(phrase, label=label, position=place.entry, old=old, new=change.value)
    return words("remedy.do", advice=advice, rule=change.in_words(survey.study, words))


def figure_in_words(survey: Survey, table: Table, row: Row, column: str) -> str:
    """Which figure of which table is meant."""
    words = survey.words
    about = about_table(table, survey.study)
    case = cases_text(about, about.keys, row, words)
    what = words("what.success") if column == "chance" and about.own else about.spoken(column, words)
    return words("remedy.figure", what=what, table=words.table(table.name), context=f" ({case})" if case else "")


def number_in_words(figure: Figure, kind: Kind, words: Words, digits: int = 1) -> str:
    """A simulated one is marked as approximate."""
    text = words.mean(float(figure), digits + 1) if kind == "mean" else words.percent(float(figure), digits)
    return f"≈{text}" if isinstance(figure, Estimate) else text


def first_few(names: Sequence[str], words: Words) -> str:
    if len(names) <= _MOST_NAMED + 1:
        return words.join(names)
    return words.join([*names[:_MOST_NAMED], words("detail.more", count=len(names) - _MOST_NAMED)])


def quoted(names: Iterable[str], words: Words) -> str:
    return first_few([words("remedy.label", label=name) for name in names], words)


def phrase_for(about: About, case: Case, declared: bool) -> str:
    """Nothing is called better or worse unless it is known what a player wants: it is ``declared``, or an outcome."""
    before, *_, after = case.figures
    if case.kind == "inversion":
        if case.cause is not None and case.broken:
            return "penalty"
        if case.cause is not None:
            return "higher_for_once" if after > before else "lower_for_once"
        if case.of_means:
            return "mean_rise" if after > before else "mean_dip"
        if after > before:
            return "rise"
        return "inversion" if is_wanted(case.column, about.ranked) or (declared and not about.own) else "dip"
    if case.kind == "dominated":
        if not declared:
            return "lower"
        if about.kinds[case.column] == "mean":
            return "dominated_mean"
        return "dominated" if about.own or case.tally[0] == case.tally[1] else "outclassed"
    if case.kind == "trap" and after > before:
        return "risk"
    return "loss" if case.kind == "drift" and after < before else case.kind


def _blanks(about: About, case: Case, words: Words) -> dict[str, object]:
    before, *_, after = case.figures
    first, *_, last = steps = [_step(about, case, row, words) for row in case.rows]
    context = cases_text(about, [key for key in about.keys if key != case.key], case.rows[0], words)
    digits = next((n for n in range(1, _MOST_DIGITS + 1) if words.share(before, n) != words.share(after, n)), 1)

    def figure(row: Row) -> str:
        return number_in_words(row[case.column], about.kinds[case.column], words, digits)

    return {
        "what": _what(about, case.column, words),
        "key": about.label(case.key, words),
        "case": context,
        "context": f" ({context})" if context else "",
        "place": words("headline.place", table=about.title) if about.title else "",
        "first": first,
        "last": last,
        "steps": words.join(steps) if len(steps) <= _MOST_LISTED else words("detail.span", first=first, last=last),
        "before": figure(case.rows[0]),
        "after": figure(case.rows[-1]),
        "amount": words.number(abs(after - before)),
        "start": words.number(before, 0),
        "share": words.percent(case.size),
        "points": words.points(case.size),
        "losses": case.tally[0],
        "count": case.tally[1],
        "who": case.who,
    }


def _step(about: About, case: Case, row: Row, words: Words) -> str:
    """A designer's word for a choice speaks for itself. A number needs its key."""
    value = row[case.key]
    is_word = about.own and case.kind == "dominated" and isinstance(value, str)
    return key_text(about, case.key, value, words) if is_word else case_text(about, case.key, row, words)


def _what(about: About, column: str, words: Words) -> str:
    if column == "chance":  # a designer's test that passes or fails
        return words("what.success")
    if about.own or not words.has(f"what.{column}"):
        return about.spoken(column, words)
    return words(f"what.{column}") + (f" ({about.marks[column]})" if about.marks.get(column) else "")
