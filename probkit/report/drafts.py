"""The explorer of a report, with a menu for each varied rule. Each combination of their values is a draft."""

import contextlib
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from probkit.balance.survey import Survey
from probkit.base import limits
from probkit.base.errors import InputError, gathered_warnings, located, warn
from probkit.base.progress import tracked
from probkit.report import explorer
from probkit.report.building import Report, value_in_words
from probkit.report.document import Explorer, ExplorerGame, Menu
from probkit.report.parts import parts_of
from probkit.study.games import Declaration
from probkit.study.model import Study
from probkit.study.overrides import with_changes
from probkit.study.settings import typed
from probkit.study.variation import Axis, Vary, axes_of

_UNCHANGED = ""  # the option for a value in force that is not among those to try

Choice = tuple[str, ...]  # an option of each rule's menu


class VariedRule(NamedTuple):
    axis: Axis
    menu: Menu

    @property
    def argument(self) -> str:
        """As it is typed after ``--vary``."""
        return f"{self.axis.name}={','.join(map(typed, self.axis.values))}"


def varied_rules(report: Report, vary: Vary | None) -> list[VariedRule]:
    """Refuses more drafts than a report has room for, before any is worked out."""
    axes = axes_of(report.study, vary) if vary else []
    for axis in axes:
        if report.study.game(axis.place.game) not in report.survey.games:
            raise InputError(f"vary: {axis.name} belongs to a game that is left out. Add --game {axis.place.game}.")
    _check_size(report, [(axis, len(axis.values)) for axis in axes])
    rules = [VariedRule(axis, _menu(report, axis)) for axis in axes]
    _check_size(report, [(rule.axis, len(rule.menu.options)) for rule in rules])
    return rules


def _check_size(report: Report, counts: Sequence[tuple[Axis, int]]) -> None:
    total = 0
    for game in report.survey.games if counts else ():
        drafts = math.prod(count for axis, count in counts if axis.place.game == game.name)
        total += drafts * sum(table.rows_in_report(report.study) for table in game.tables)
    limits.REPORT_ROWS.check(total, "A game's rows count once for each combination of --vary. Vary less.")


def _menu(report: Report, axis: Axis) -> Menu:
    """It starts on the rules of the report itself."""
    words = report.words
    game = report.study.game(axis.place.game)
    setting = axis.place.setting.name
    options = {typed(value): value_in_words(game, setting, typed(value), words) for value in axis.values}
    in_force = next((typed(value) for value in axis.values if _is_in_force(report.study, axis, value)), _UNCHANGED)
    if in_force == _UNCHANGED:
        options = {_UNCHANGED: words("drafts.unchanged"), **options}
    else:
        options[in_force] = words("drafts.in_force", value=options[in_force])
    label = setting if axis.place.in_records else game.label_of(setting, words)
    return Menu(f"rule.{axis.name}", axis.name if label == setting else f"{label} ({axis.name})", options, in_force)


def _is_in_force(study: Study, axis: Axis, value: object) -> bool:
    with contextlib.suppress(InputError), gathered_warnings(pass_on=False):
        return with_changes(study, [(axis.place, value)]) == study
    return False


def explorer_of(report: Report, rules: Sequence[VariedRule]) -> Explorer:
    games = []
    for game in report.survey.games:
        own = [rule for rule in rules if rule.axis.place.game == game.name]
        games.append(_with_drafts(report, game, own) if own else parts_of(game).menus(report, game))
    return Explorer(report.words("explorer.title"), [game for game in games if game.panels or game.note])


def _with_drafts(report: Report, game: Declaration, rules: Sequence[VariedRule]) -> ExplorerGame:
    start = tuple(rule.menu.default for rule in rules)
    choices = list(itertools.product(*(rule.menu.options for rule in rules)))
    reports = {}
    shown = {}
    for choice in tracked("Trying drafts", choices):
        draft = report if choice == start else _report_under(report, rules, choice)
        if draft:
            reports[choice] = draft
            with located(_named(rules, choice)):
                shown[choice] = parts_of(game).menus(draft, game)

    # A game's own panels may lack the tables that a rule changes, such as its scenes.
    unseen = [at for at in range(len(rules)) if not _differ_by(at, shown)]
    missing = []
    for table in game.tables if unseen and game.report else ():
        rows = {choice: repr(draft.survey.rows(table)) for choice, draft in reports.items()}
        missing += [table] if any(_differ_by(at, rows) for at in unseen) else []
    for choice, draft in reports.items() if missing else ():
        own = shown[choice]
        more = explorer.menus(draft, replace(game, tables=tuple(missing)))
        shown[choice] = ExplorerGame(own.title, [*own.menus, *more.menus], [*own.panels, *more.panels], more.note)
    for at in unseen:
        if not _differ_by(at, shown):
            warn(f"vary: {rules[at].axis.name} changes none of the explorer's figures.")

    no_game = ExplorerGame("", (), (), report.words("drafts.no_game"))
    drafts = {"|".join(choice): shown.get(choice, no_game) for choice in choices}
    return replace(shown[start], rules=[rule.menu for rule in rules], drafts=drafts)


def _report_under(report: Report, rules: Sequence[VariedRule], choice: Choice) -> Report | None:
    """None, where the values make no valid rules."""
    changes = [
        (rule.axis.place, value)
        for rule, option in zip(rules, choice, strict=True)
        for value in rule.axis.values
        if typed(value) == option
    ]
    try:
        study = with_changes(report.study, changes)
    except InputError as error:
        warn(f"vary: {_named(rules, choice)} makes no valid rules, and shows no figures: {error}")
        return None
    return Report(Survey(study, report.survey.games, report.words), report.as_given)


def _named(rules: Sequence[VariedRule], choice: Choice) -> str:
    return ", ".join(f"{rule.axis.name}={option}" for rule, option in zip(rules, choice, strict=True) if option)


def _differ_by(at: int, by_choice: Mapping[Choice, object]) -> bool:
    """Whether the rule at this position ever makes a difference by itself."""
    firsts: dict[Choice, object] = {}
    return any(firsts.setdefault(choice[:at] + choice[at + 1 :], one) != one for choice, one in by_choice.items())
