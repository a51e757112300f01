"""A study's targets as tests."""

from collections.abc import Sequence

import pandas as pd

from probkit.balance.measuring import gauges_of, results_of, undecided
from probkit.balance.survey import Survey
from probkit.balance.target_cures import cure_of, side_effects
from probkit.base.errors import gathered_warnings, shown, warn
from probkit.engine.running.method import Rng
from probkit.language import Words, read_language
from probkit.study.model import Study, games_in
from probkit.study.overrides import RuleChanges
from probkit.study.tables import Kind, Row
from probkit.tables.asking import tools_method
from probkit.tables.catalog import table_named
from probkit.tables.frames import About, figure_kinds, frame_of
from probkit.tables.studies import StudyLike, study_of

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("value", "low", "high"), "mean"),
    **dict.fromkeys(("met", "table", "where", "column", "cure", "remedy"), "text"),
}


@gathered_warnings()
def targets(
    study: StudyLike = None,
    *,
    rules: RuleChanges = None,
    simulate: int | None = None,
    rng: Rng = None,
    cures: bool = True,
    lang: str = "en",
) -> pd.DataFrame:
    """Test a study's targets. Where one covers several rows, ``value`` and ``where`` are those of the worst.

    A missed target gets a cure: the smallest single change that meets it, loses no other and brings no contradiction.

    Args:
        study: A Study or a study file. By default, the built-in study.
        rules: Changes to make first, as ``{"NAME": VALUE}`` or ``"NAME=VALUE"``.
        simulate: Trials for what the study itself may simulate, in place of its own number.
        rng: The seed for those.
        cures: False only tests the targets, and leaves ``cure`` and ``remedy`` empty.
        lang: The language of ``remedy``: "en", "de" or "th".

    Returns:
        The columns name, value, low, high, met, table, where, column, cure and remedy. ``cure`` is text for ``rules``.
        ``remedy`` says what it does or, where there is none, how near a change comes. A simulated value has value_low
        and value_high, and its target is met only if all between them is in range.

    >>> from probkit import Study, Target, targets
    >>> seven = {"expression": "2d6", "value": 7}
    >>> often = Target("Sevens", table="dice", where=seven, column="chance", between=["15%", "20%"])
    >>> targets(Study(targets=[often]))[["value", "met"]].round(3)
       value   met
    0  0.167  True
    """
    chosen = study_of(study, rules)
    survey = Survey(chosen, games_in(chosen), Words(read_language(lang)), tools_method(simulate, rng))
    gauges = gauges_of(chosen, survey.method)
    rows = [result | {"cure": "", "remedy": ""} for result in results_of(gauges)]
    for gauge, row in zip(gauges, rows, strict=True):
        if cures and not row["met"]:
            found = cure_of(survey, gauge, gauges)
            row["cure"] = found.rules_in(chosen)[0] if found.met else ""
            row["remedy"] = f"{found.remark} {side_effects(survey, found)}".strip()
    for row in filter(undecided, rows):
        warn(
            f"target {shown(row['name'])} counts as missed, since its interval lies partly outside the range. "
            "More trials would decide it: raise simulate."
        )
    return targets_frame(rows, chosen)


def targets_frame(rows: Sequence[Row], study: Study) -> pd.DataFrame:
    quoted = figure_kinds(table_named(row["table"], study) for row in rows)
    return frame_of(rows, About("targets", ("name",), _KINDS, chart="targets", figure_kinds=quoted))
