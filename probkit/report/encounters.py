"""The further sections on an encounter: who ends up out, and how long it lasts."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from probkit.balance.detectors import gap
from probkit.base.readers import fold
from probkit.charts.cases import case_of
from probkit.charts.describing import usual_value
from probkit.charts.encounters import NEARLY_ALL, WHO, arranged, round_when
from probkit.report.building import Report, ReportTable
from probkit.report.document import Block, Heading, Text
from probkit.report.grids import Grid
from probkit.study.tables import Row, Table
from probkit.tables.arranging import mean_of

_MOST_ROWS = 2_000  # of a printed table, which come on top of those that the report's limits count


def sections(report: Report, declared: Table, title: str) -> Iterator[Block]:
    words = report.words
    for topic, switch, answer_of in (("members", "by_member", _who_is_out), ("rounds", "by_round", _how_long)):
        own_keys = [key for key in declared.keys if declared.needs.get(key) == switch]
        if not own_keys:
            continue
        command = f"{declared.name} --{switch.replace('_', '-')}"
        yield Heading(words(f"question.{topic}", title=title), 2)
        if not report.survey.rows_if_any(declared, {switch: True}):  # the encounter itself is not left out for that
            yield Text(words("report.too_many_ways", command=command), "note")
            continue
        table = report.table(declared.name, **{switch: True})
        answer = answer_of(table)
        yield Text(answer, "answer")
        if topic == "rounds" or any(row["out"] for row in table.rows):
            yield from report.chart(table, words(f"caption.{topic}", table=title), answer)
        if len(table.rows) > _MOST_ROWS:
            yield Text(words("report.see_command", command=command), "note")
        else:
            caption = words(f"caption.{topic}_figures", table=title)
            yield from report.table_or_appendix(table.long(), caption, *_excerpt(table, own_keys))


def _excerpt(table: ReportTable, own_keys: Sequence[str]) -> tuple[Grid, str]:
    """One case, without its long tail of rounds, and what it covers."""
    inputs = [key for key in table.about.keys if key not in own_keys]
    case = table.where(**{key: usual_value(table, key) for key in inputs})
    named = [case.case(case.rows[0], *inputs)] if inputs else []
    if "round" in own_keys:
        last = round_when(case.rows, NEARLY_ALL)
        case = replace(case, rows=case.rows[:last])
        named.append(f"{table.label('round')} 1–{last}")
    return case.long(), table.words("format.comma").join(named)


def after_note(report: Report, declared: Table) -> Iterator[Text]:
    """The figures of an encounter that follows another are not its own alone."""
    if declared.after:
        earlier = report.survey.table(f"{declared.game} {fold(declared.after)}")
        yield Text(report.words("report.after", earlier=earlier.title))


def _who_is_out(table: ReportTable) -> str:
    """Of the first side, for which the figures are told."""
    words = table.words
    party, _ = arranged(table.where(side=table.rows[0]["side"]))
    means = {who: _mean_out(party.where(**{WHO: who}).rows) for who in party.values(WHO)}
    lowest = min(means.values(), key=lambda row: float(row["out"]))
    highest = max(means.values(), key=lambda row: float(row["out"]))
    if not float(highest["out"]):
        return words("answer.side_stays_in", side=table.rows[0]["side"])
    # Members between whom only luck may decide are named together.
    most = [who for who, row in means.items() if not gap(row, highest, "out")]
    least = [who for who, row in means.items() if not gap(row, lowest, "out")]
    high = table.roughly(float(highest["out"]), "out")
    low = table.roughly(float(lowest["out"]), "out")
    if high == low:
        answer = words("answer.all_out", members=words.join(means), chance=high)
    elif set(most) & set(least):
        answer = words("answer.all_out_alike", members=words.join(means), low=low, high=high)
    else:
        phrase = "answer.most_out" if len(most) == len(least) == 1 else "answer.most_out_together"
        answer = words(phrase, most=words.join(most), high=high, least=words.join(least), low=low)
    inputs = [key for key in party.about.keys if key != WHO and party.count([key]) > 1]
    return f"{answer} {words('answer.averaged', keys=words.join(map(table.label, inputs)))}" if inputs else answer


def _mean_out(rows: Sequence[Row]) -> Row:
    columns = [name for name in ("out", "out_low", "out_high") if name in rows[0]]
    return {name: mean_of([row[name] for row in rows]) for name in columns}


def _how_long(table: ReportTable) -> str:
    words = table.words
    inputs = [key for key in table.about.keys if key != "round"]
    cases = [list(rows) for _, rows in itertools.groupby(table.rows, lambda row: case_of(row, inputs))]
    ends = {}
    for name, share in (("half", 0.5), ("most", 0.9)):
        rounds = [round_when(rows, share) for rows in cases]
        ends[name] = str(min(rounds)) if min(rounds) == max(rounds) else f"{min(rounds)}–{max(rounds)}"
    answer = words("answer.length", **ends)
    differs = any("–" in text for text in ends.values())
    return f"{answer} {words('answer.depends', keys=words.join(map(table.label, inputs)))}" if differs else answer
