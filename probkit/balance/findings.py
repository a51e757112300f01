"""Balance problems as plain sentences, largest first."""

from collections.abc import Iterator, Sequence

import pandas as pd

from probkit.balance.detectors import Case, detect
from probkit.balance.survey import Survey, Variant, games_covered
from probkit.base.errors import InputError, unknown
from probkit.base.progress import tracked
from probkit.language import Words, read_language
from probkit.study.model import Study
from probkit.study.overrides import RuleChanges, with_rules
from probkit.study.probes import position_of, usual_probes
from probkit.study.tables import Probe, Row, Table
from probkit.tables.catalog import tables_of
from probkit.tables.frames import About, about_of, about_table, checked, frame_of, rows_of
from probkit.tables.phrases import case_text, cases_text
from probkit.tables.starter import study_for
from probkit.tables.studies import StudyLike

_FELT = 0.01  # a ruling that moves a finding's size by this much is named
_ABOUT = About(
    "findings",
    ("game", "kind"),
    {"size": "chance", "message": "text", "table": "text", "cases": "mean", "rests_on": "text"},
    chart="findings",
)


def findings(
    study: StudyLike | pd.DataFrame = None,
    *,
    rules: RuleChanges = None,
    game: str | None = None,
    column: str | None = None,
    every: bool = False,
    lang: str = "en",
) -> pd.DataFrame:
    """Balance problems in a study, or in any table, largest first.

    Cases of one cause are merged into the largest, unless you ask for ``every`` one. In a table of your own,
    ``column`` names the chance to look at. Columns: game, kind, size, message, table, cases, rests_on.
    """
    words = Words(read_language(lang))
    if isinstance(study, pd.DataFrame):
        if rules is not None or game is not None:
            raise InputError("a table is already worked out, so rules and game do not apply. Leave them out.")
        return _sorted(list(_in_frame(checked(study), column, every, words)))
    if column is not None:
        raise InputError("column goes with a table of your own, as in findings(table, column=...).")
    plain = study_for(study, words)
    changed = with_rules(plain, rules)
    return findings_in(Survey(changed, games_covered(game, plain, changed), words), every)


def findings_in(survey: Survey, every: bool = False) -> pd.DataFrame:
    found: list[Row] = []
    for table in tracked("Searching", [table for table in survey.tables() if table.probes]):
        about = about_table(table, survey.study)
        causes = _causes(survey, table, None)
        others = {variant: _causes(survey, table, variant) for variant in survey.variants(table.game) if causes}
        for cause, cases in causes.items():
            gone = [variant.setting.name for variant, other in others.items() if cause not in other]
            size = cases[0].size
            moved = [
                v.setting.name
                for v, other in others.items()
                if cause in other and abs(other[cause][0].size - size) >= _FELT
            ]
            found += _rows(about, cases, every, survey.words, gone or moved, "rests" if gone else "depends")
    return _sorted(found)


def _causes(survey: Survey, table: Table, variant: Variant | None) -> dict[object, list[Case]]:
    def cases(probe: Probe) -> list[Case]:
        rows = survey.rows(table, variant)
        return detect(probe, rows, table.keys, lambda more: survey.rows(table, variant, {str(probe.key): more}))

    return _by_cause([case for probe in table.probes for case in cases(probe)])


def _by_cause(cases: Sequence[Case]) -> dict[object, list[Case]]:
    """Each cause's cases, the most telling first: the largest, or the longest along the first key probed."""
    causes: dict[object, list[Case]] = {}
    for case in sorted(cases, key=lambda case: (-round(case.size, 12), case.key != cases[0].key, -len(case.rows))):
        causes.setdefault((case.kind, case.cause), []).append(case)
    return causes


def _in_frame(frame: pd.DataFrame, column: str | None, every: bool, words: Words) -> Iterator[Row]:
    about, rows = about_of(frame), rows_of(frame)
    chances = about.of_kind("chance")
    if column is not None and column not in chances:
        raise InputError(unknown("chance column", column, chances))
    if not chances or not about.keys:
        raise InputError("findings need a table with a key, such as bonus, and a chance from 0 to 1.")
    if about.game and about.own and column is None:
        inputs = {key: list(dict.fromkeys(row[key] for row in rows)) for key in about.keys}
        probes = list(usual_probes(inputs, about.kinds, about.ranked, about.lower_is_better, about.player_chooses))
    elif about.name in (built_in := tables_of(Study())) and column is None:
        probes = [
            probe
            for probe in built_in[about.name].probes
            if probe.looks_for in ("steps", "choice", "spend") and {probe.key, *probe.columns} <= {None, *frame.columns}
        ]
    else:
        ranked = [name for name in chances if name.endswith("_or_better") or name in about.ranked[-1:]]
        columns = (column,) if column else tuple(ranked or chances)
        probes = [probe for key in about.keys for probe in _own_probes(key, rows, columns, bool(column or ranked))]
    rows.sort(key=lambda row: [position_of(row[key]) or 0 for key in about.keys])
    cases = [case for probe in probes for case in detect(probe, rows, about.keys, lambda _: [])]
    for own in _by_cause(cases).values():
        yield from _rows(about, own, every, words, [], "")


def _own_probes(key: str, rows: list[Row], columns: tuple[str, ...], higher_is_better: bool) -> Iterator[Probe]:
    """Numbers and dice are steps. Other values are a choice, which can be judged if it is known what is good."""
    values = tuple(dict.fromkeys(row[key] for row in rows))
    if all(position_of(value) is not None for value in values):
        yield Probe("steps", key, columns, sign=0)
    elif higher_is_better or len(columns) == 1:
        yield Probe("choice", key, columns, values=values)


def _rows(about: About, cases: list[Case], every: bool, words: Words, rulings: list[str], how: str) -> Iterator[Row]:
    rulings = list(dict.fromkeys(rulings))
    for case in cases if every else cases[:1]:
        clauses = [] if every or len(cases) == 1 else [words("finding.cases", count=len(cases))]
        clauses += [words(f"finding.{how}", rulings=words.join(rulings))] if rulings else []
        remark = words("finding.remark", remark=words("format.semicolon").join(clauses)) if clauses else ""
        yield {
            "game": about.game or ("dice" if about.name == "dice" else "own"),
            "kind": case.kind,
            "size": case.size,
            "message": _sentence(about, case, remark, words),
            "table": about.name,
            "cases": 1 if every else len(cases),
            "rests_on": ", ".join(rulings),
        }


def _sentence(about: About, case: Case, remark: str, words: Words) -> str:
    (before, *_, after), first = case.figures, case.rows[0]
    steps = [case_text(about, case.key, row, words) for row in case.rows] if case.key else ["", ""]
    context = cases_text(about, [key for key in about.keys if key != case.key], first, words)
    digits = next((digits for digits in (1, 2, 3, 4) if words.share(before, digits) != words.share(after, digits)), 1)
    unnamed = case.column == "chance"  # a designer's test that passes or fails
    what = "what.success" if unnamed else f"what.{case.column}"
    mark = f" ({about.marks[case.column]})" if about.marks.get(case.column) else ""
    template = "habit" if case.key is None else "loss" if case.kind == "drift" and after < before else case.kind
    figure = words.number if about.kinds[case.column] == "mean" else words.percent
    return words(
        f"finding.{template}",
        what=words(what) + mark if words.has(what) and (unnamed or not about.own) else about.label(case.column, words),
        context=words("finding.context", context=context) if context else "",
        first=steps[0],
        last=steps[-1],
        steps=words.join(steps) if len(steps) < 4 else words("finding.span", first=steps[0], last=steps[-1]),
        before=figure(before, digits),
        after=figure(after, digits),
        amount=words.number(abs(after - before)),
        start=words.number(before, 0),
        share=words.percent(case.size),
        remark=remark,
    )


def _sorted(rows: list[Row]) -> pd.DataFrame:
    return frame_of(sorted(rows, key=lambda row: -row["size"]), _ABOUT)
