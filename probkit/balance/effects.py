"""What changes to the rules do to the rest of a study: the figure that moves most, new findings, and lost targets."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from probkit.balance.comparing import Shift
from probkit.balance.measuring import Gauge, gauges_of, lost_targets
from probkit.balance.searches import shifts_in
from probkit.balance.searching import searches_in
from probkit.balance.sentences import figure_in_words, number_in_words, quoted
from probkit.balance.survey import Change, Survey
from probkit.base.errors import InputError, LimitError, message_of, shown, warn


class Effects(NamedTuple):
    side_effect: float  # the most that any chance moves
    brought: list[str]  # the ids of the findings that the study has only with the changes
    text: str


def effects_of(survey: Survey, changes: Sequence[Change]) -> Effects:
    words = survey.words
    chance = max(largest_by_table(survey, changes), key=lambda shift: round(shift.size, 12), default=None)
    sentences = [_in_words(survey, chance, "remedy.moves") if chance else _means_moved(survey, changes)]
    brought = _findings_brought(survey, changes)
    if brought:
        sentences.append(words("remedy.brings", headlines=quoted(dict.fromkeys(brought.values()), words)))
    lost = lost_targets(gauges_in(survey), tuple(changes))
    if lost:
        sentences.append(words("remedy.loses", targets=quoted(lost, words)))
    return Effects(chance.size if chance else 0.0, list(brought), " ".join(sentences))


def gauges_in(survey: Survey) -> list[Gauge]:
    """The targets that belong to the survey's games, or to none, less those that cannot be measured."""
    return survey.remembered("gauges", lambda: list(_measurable(survey)))


def _measurable(survey: Survey) -> Iterator[Gauge]:
    left_out = {game.name for game in survey.study.known_games if game not in survey.games}
    for gauge in gauges_of(survey.study, survey.method) if survey.study.targets else ():
        try:
            if gauge.selection.table.game not in left_out and gauge.standing:
                yield gauge
        except LimitError as error:
            survey.skip(gauge.target.name, error)
        except InputError as error:
            warn(f"target {shown(gauge.target.name)} is not checked: " + message_of(error))


def largest_by_table(survey: Survey, changes: Sequence[Change]) -> Iterator[Shift]:
    """For each table in which ``compare`` shows a chance to move, the one that moves most."""
    for table in survey.tables_touched(changes):
        shifts = shifts_in(table, survey, survey.under(*changes))
        chances = [shift for shift in shifts if shift.kind == "chance" and shift.size]
        if chances:
            yield max(chances, key=lambda shift: round(shift.size, 12))


def _means_moved(survey: Survey, changes: Sequence[Change]) -> str:
    """Where no chance moves, the mean that changes by the largest share."""
    trial = survey.under(*changes)
    shifts = [one for table in survey.tables_touched(changes) for one in shifts_in(table, survey, trial) if one.size]
    if not shifts:
        is_simulated = any(map(survey.is_simulated, survey.tables_touched(changes)))
        return survey.words("remedy.moves_too_little" if is_simulated else "remedy.moves_nothing")
    largest = max(shifts, key=lambda shift: (round(shift.share, 9), shift.size))
    return _in_words(survey, largest, "remedy.moves_mean")


def _in_words(survey: Survey, shift: Shift, phrase: str) -> str:
    return survey.words(
        phrase,
        figure=figure_in_words(survey, shift.table, shift.row, shift.column),
        before=number_in_words(shift.before, shift.kind, survey.words),
        after=number_in_words(shift.after, shift.kind, survey.words),
    )


def _findings_brought(survey: Survey, changes: Sequence[Change]) -> dict[str, str]:
    """Each one's headline, by its id."""
    trial = survey.under(*changes)
    touched = {table.name for table in survey.tables_touched(changes)}
    brought = {}
    for search in searches_in(survey):
        if search.table in touched and not (search.single and search.findings(survey)):
            known = {*search.findings(survey), *survey.study.intended}
            for id, cases in search.findings(trial, known).items():
                brought[id] = search.tell(trial, cases[0]).headline
    return brought
