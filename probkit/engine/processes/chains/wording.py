"""Advice in words."""

import math
from collections.abc import Mapping

from probkit.engine.processes.chains.advice import Advice, Condition, Rule
from probkit.engine.processes.chains.model import ROUNDS
from probkit.language import Words, capital


def worded(advice: Advice, words: Words, labels: Mapping[str, str] | None = None) -> list[str]:
    """One sentence for each tip, and one for the rest. ``labels`` may respell the names of the state."""
    lines = [
        words(
            "process.tip" if len(tip.rules) == 1 else "process.tips",
            rules=words("format.semicolon").join(_rule(rule, words, labels or {}) for rule in tip.rules),
            gain=_gain(tip.gain, advice, words),
        )
        for tip in advice.tips
    ]
    if advice.rest:
        lines.append(words("process.rest" if lines else "process.no_rule", gain=_gain(advice.rest, advice, words)))
    return [capital(line) for line in lines] or [words("process.habit_is_best")]


def _rule(rule: Rule, words: Words, labels: Mapping[str, str]) -> str:
    choice = words("process.choose_if_allowed" if rule.restricted else "process.choose", choice=rule.choice)
    if not rule.conditions:
        return words("process.always", choose=choice)
    conditions = words.join(_condition(condition, words, labels) for condition in rule.conditions)
    return words("process.when", conditions=conditions, choose=choice)


def _condition(condition: Condition, words: Words, labels: Mapping[str, str]) -> str:
    name = words("process.round") if condition.name == ROUNDS else labels.get(condition.name, condition.name)
    low, high = condition.low, condition.high
    if condition.flag and low == high and low in (0, 1):
        return words("process.true" if low else "process.false", name=name)
    key = "at_most" if low is None else "at_least" if high is None else "exactly" if low == high else "between"
    return words(f"process.{key}", name=name, low=words.number(low or 0, 0), high=words.number(high or 0, 0))


def _gain(gain: float, advice: Advice, words: Words) -> str:
    if advice.is_chance:
        return words.points(gain)
    return words("process.on_average", value=words.number(gain, max(2, 1 - math.floor(math.log10(gain)))))
