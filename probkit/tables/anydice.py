"""The outputs of an AnyDice program, as the table of dice expressions."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from probkit.anydice_language.dice import Cut, Dice
from probkit.anydice_language.run import EXPLODE_DEPTH, FUNCTION_DEPTH
from probkit.base import limits
from probkit.base.errors import InputError, gathered_warnings, listed, shown, warn
from probkit.engine.results.distribution import Distribution
from probkit.engine.running.method import read_method
from probkit.study.model import Study
from probkit.study.tables import Query, Row
from probkit.tables.asking import framed
from probkit.tables.expressions import DICE, FEWER_ROWS, UNSEEN, rows_for


def anydice(text: str, *, summary: bool = False, fractions: bool = False) -> pd.DataFrame:
    """Run an AnyDice program, and give its outputs as the table of ``dice``.

    Args:
        text: The program. Its comments are in backslashes, so write it as a raw string: r"...".
        summary: Give only each output's mean, sd and median.
        fractions: Give exact Fractions.

    Returns:
        The columns expression, value, chance, at_least and at_most; or expression, mean, sd and median. The expression
        is the output's name.

    >>> from probkit import anydice
    >>> anydice('loop N over {1..2} { output Nd6 named "[N] dice" }', summary=True).round(2)
      expression  mean    sd  median
    0     1 dice   3.5  1.71       3
    1     2 dice   7.0  2.42       7
    """
    if not isinstance(text, str):
        raise InputError(f'expected the text of a program, such as "output 3d6"; not {shown(text)}.')
    study = Study()
    query = Query(study, read_method(fractions=fractions))
    table = replace(DICE, rows=lambda query, expression, summary: _rows(query, text, summary))
    with gathered_warnings() as warnings:
        frame = framed(table, study, query, table.compute(query, {"summary": summary}))
    if frame.empty:  # which has the columns of both forms
        frame = frame.drop(columns=["value", "chance", "at_least", "at_most"] if summary else list(DICE.needs))
    frame.attrs["probkit"]["warnings"] = warnings
    return frame


def _rows(query: Query, text: str, summary: bool) -> Iterator[Row]:
    from probkit.anydice_language.program import run_program

    outputs = run_program(text, query.method.fractions)
    if not outputs:
        raise InputError("the program has no output. Add one, as in: output 3d6")
    if not summary:
        limits.ROWS.check(sum(len(die.odds.values) for die in outputs.values()), FEWER_ROWS)
    _tell_of_cuts(query, outputs)
    empty = [shown(name) for name, die in outputs.items() if die.is_empty]
    if empty:
        warn(f"these outputs are the empty die, and have no rows: {listed(empty, 5)}.")
    for name, die in outputs.items():
        if not die.is_empty:
            yield from rows_for(query, name, Distribution(die.odds), summary)


def _tell_of_cuts(query: Query, outputs: Mapping[str, Dice]) -> None:
    """For each setting that cuts outputs short, a warning that names the worst. Several get a note each."""
    cuts = {name: die.cut for name, die in outputs.items() if die.cut.chance >= UNSEEN}
    if len(cuts) > 1:
        query.notes.extend(f"{name}: {_in_words(cut)}." for name, cut in cuts.items())
    for setting in (EXPLODE_DEPTH, FUNCTION_DEPTH):
        touched = [name for name, cut in cuts.items() if setting in dict(cut.depths)]
        if touched:
            worst = max(touched, key=lambda name: cuts[name].chance)
            depth = dict(sorted(cuts[worst].depths))[setting]
            others = f" It is the worst of {len(touched)} such outputs." if len(touched) > 1 else ""
            advice = f'To follow the rolls further, write: set "{setting}" to {max(2 * depth, 10)}'
            warn(f"{shown(worst)}: {_in_words(cuts[worst])}, as in AnyDice.{others} {advice}")


def _in_words(cut: Cut) -> str:
    depths = " or ".join(f'"{setting}" {depth}' for setting, depth in sorted(cut.depths))
    return f"up to {100 * cut.chance:.3g} % of rolls are cut short at {depths}"
