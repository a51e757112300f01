"""What a ``measure`` gives is a chance or a mean, by the questions that it put to the result."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from probkit.engine.results.distribution import Result
from probkit.engine.rolls.roll import Joint
from probkit.study.tables import Kind
from probkit.tables.kinds import could_be, evident_kind

Answers = list[tuple[Kind, Any]]

_QUESTIONS: Mapping[str, Kind] = {
    **dict.fromkeys(("chance", "at_least", "at_most"), "chance"),
    **dict.fromkeys(("mean", "sd", "median"), "mean"),
}
_NARROWINGS = ("given", "__getitem__", "_wrap")  # these give a further result; the last serves all arithmetic


def recording(result: Any, answers: Answers) -> Any:
    """A copy of the result that adds to ``answers`` each figure that it gives. Anything else comes back as it is."""
    if not isinstance(result, Result | Joint) or hasattr(result, "_answers"):
        return result
    plain: type = type(result)
    copy = _recording_type(plain)(**{part.name: getattr(result, part.name) for part in fields(result)})
    vars(copy)["_answers"] = answers
    return copy


@functools.cache
def _recording_type(plain: type) -> type:
    """A subclass, since the measure may do with it all that it could do with the result."""

    def noting(name: str) -> Callable[..., object]:
        def method(self: Any, /, *values: object, **named: object) -> object:
            answer = getattr(plain, name)(self, *values, **named)
            answers: Answers = self._answers
            if name in _QUESTIONS:
                answers.append((_QUESTIONS[name], answer))
            if name == "mean" and isinstance(self, Result) and set(self.outcomes) <= {0, 1}:
                answers.append(("chance", answer))
            return recording(answer, answers)

        return method

    methods = {name: noting(name) for name in (*_QUESTIONS, *_NARROWINGS) if hasattr(plain, name)}
    return type(plain.__name__, (plain,), methods)


def measured_kind(name: str | None, figures: list[Any], answers: Sequence[Answers]) -> Kind | None:
    """The kind of a column, from each row's figure and answers; None if nothing tells. A lone figure has no name."""
    rows = [(figure, own) for figure, own in zip(figures, answers, strict=True) if figure is not None]
    evident = evident_kind(name or "", figures)
    if evident == "text" or not could_be("chance", figures):
        return evident
    as_answered = {kind for figure, own in rows for kind, answer in own if answer is figure}
    if len(as_answered) == 2:  # the mean of a test that passes or fails is its chance too
        always = all(any(kind == "chance" and answer is figure for kind, answer in own) for figure, own in rows)
        return "chance" if always and (name is None or evident == "chance") else "mean"
    if as_answered or evident:
        return as_answered.pop() if as_answered else evident
    if all(_is_made_of_chances(figure, own) for figure, own in rows):
        return "chance"
    return "mean" if name and {kind for _, own in rows for kind, _ in own} == {"mean"} else None


def _is_made_of_chances(figure: Any, answers: Answers) -> bool:
    """Whether it is the rest of a chance, or the sum of them all. A multiple of one may well be a mean."""
    chances = [float(answer) for kind, answer in answers if kind == "chance"]
    candidates = [*chances, sum(chances)] if chances else []
    return any(math.isclose(float(figure), one) for chance in candidates for one in (chance, 1 - chance))
