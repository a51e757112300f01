"""An encounter's rows by member or by round, arranged as a full grid, so that the usual layouts can draw them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from probkit.charts.cases import Case, WordedRows, case_of
from probkit.charts.layouts import declared_layouts, varying_keys
from probkit.study.tables import Layout, Row

WHO = "(member)"  # a key in place of side and member
NEARLY_ALL = 0.995  # rounds are drawn until this share is over in every case
_MOST_ACROSS = 12  # values of an input that head the columns of a heat map of members


def arranged(table: WordedRows) -> tuple[WordedRows, list[str]]:
    """With notes on what it leaves out. Any other table stays as it is."""
    layouts = declared_layouts(replace(table, about=replace(table.about, reshaped=False)))
    if not table.rows or not layouts or layouts[0].topic not in ("members", "rounds"):
        return table, []
    table = replace(table, about=replace(table.about, chart="own", reshaped=False))
    if layouts[0].topic == "members":
        return _by_member(table, layouts[0]), []
    rows = _by_round(table)
    last = max(row["round"] for row in rows)
    is_cut = any(row["round"] > last for row in table.rows)
    note = table.words("chart.last_round", round=last, chance=table.words.percent(1 - NEARLY_ALL))
    return replace(table, rows=rows), [note] if is_cut else []


def _by_member(table: WordedRows, layout: Layout) -> WordedRows:
    """A member that an input chooses goes by the input's name, so that 300 monsters make one column."""
    about = table.about
    inputs = [key for key in about.keys if key not in ("side", "member")]
    varying = [key for key in varying_keys(table) if key in inputs]
    first_side = table.rows[0].get("side")
    everywhere = table.count(inputs)
    counts = Counter((row.get("side"), row["member"]) for row in table.rows)

    def who(row: Row) -> str:
        choosers = [key for key in varying if row[key] == row["member"]]
        is_chosen = choosers and counts[row.get("side"), row["member"]] < everywhere
        name = table.label(choosers[0]) if is_chosen else row["member"]
        return name if row.get("side") == first_side else f"{name} ({row['side']})"

    is_short = len(varying) == 1 and table.count(varying) <= _MOST_ACROSS
    layout = layout._replace(across=None)
    if varying:
        layout = layout._replace(mark="heat", across=varying[0] if is_short else WHO)
    about = replace(about, keys=[*inputs, WHO], labels={**about.labels, WHO: table.label("member")}, layouts=[layout])
    return WordedRows(about, [row | {WHO: who(row)} for row in table.rows], table.words)


def _by_round(table: WordedRows) -> list[Row]:
    """The same rounds for each case. One that is over stays as it ended."""
    inputs = [key for key in table.about.keys if key != "round"]
    cases: dict[Case, list[Row]] = {case_of(row, inputs): [] for row in table.rows}
    for row in sorted(table.rows, key=lambda row: row["round"]):
        cases[case_of(row, inputs)].append(row)
    last = max(round_when(rows, NEARLY_ALL) for rows in cases.values())
    rows = []
    for own in cases.values():
        ended = range(own[-1]["round"] + 1, last + 1) if own[-1]["over"] >= NEARLY_ALL else ()
        rows += [row for row in own if row["round"] <= last]
        rows += [own[-1] | {"round": number} for number in ended]
    return rows


def round_when(rows: Sequence[Row], share: float) -> int:
    """Of one case's rows in order, the first round by which this share is over, or else the last."""
    return int(next((row for row in rows if row["over"] >= share), rows[-1])["round"])
