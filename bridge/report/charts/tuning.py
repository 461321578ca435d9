"""The lasso's path, and the inner cross-validated error along a tuned option."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...core.result.models import LassoPath, Tuning, TuningPoint
from ..labels import setting, settings
from ..text import Words
from .panels import floats, limits, whiskers
from .pens import GREY, INK, REFERENCE, Pen, nth_pen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .sheet import Sheet

_CHOSEN = Pen(INK, (3, 2), width=0.7)
_MOST_NAMED = 5


def _logs(penalties: Sequence[float]) -> list[float | None]:
    return [math.log(each) if each > 0 else None for each in penalties]


def _mark_penalty(path: LassoPath, words: Words, sheet: "Sheet", axes: "Axes") -> None:
    if path.chosen > 0:
        axes.axvline(math.log(path.chosen), **_CHOSEN.line)
    sheet.x_scale(axes, *limits(_logs([*path.penalties, path.chosen]), 0.03), words("axis.log_lambda"))


def named_terms(path: LassoPath) -> dict[str, Pen]:
    """The terms that enter first. They are drawn in black, since a colour stands for a model."""

    def entry(term: str) -> int:
        return next((index for index, value in enumerate(path.coefficients[term]) if value), len(path.penalties))

    first = sorted(path.coefficients, key=entry)[:_MOST_NAMED]
    return {term: nth_pen(index)._replace(colour=INK, width=0.9) for index, term in enumerate(first)}


def draw_path(path: LassoPath, words: Words, sheet: "Sheet", axes: "Axes") -> None:
    named, logs = named_terms(path), floats(_logs(path.penalties))
    for term, values in sorted(path.coefficients.items(), key=lambda item: item[0] in named):
        axes.plot(logs, values, **named.get(term, Pen("#bbbbbb", width=0.6)).line)
    every = (value for values in path.coefficients.values() for value in values)
    sheet.y_scale(axes, *limits([0, *every]), words("axis.coefficient"))
    _mark_penalty(path, words, sheet, axes)


def _band(errors: Sequence[float | None], ses: Sequence[float | None], sign: int) -> list[float | None]:
    return [None if error is None else error + sign * (se or 0) for error, se in zip(errors, ses, strict=True)]


def draw_path_error(path: LassoPath, pen: Pen, title: str, words: Words, sheet: "Sheet", axes: "Axes") -> None:
    logs, ses = floats(_logs(path.penalties)), path.error_se or [None] * len(path.error)
    lower, upper = _band(path.error, ses, -1), _band(path.error, ses, 1)
    axes.fill_between(logs, floats(lower), floats(upper), color=(pen.colour, 0.18), linewidth=0)
    axes.plot(logs, floats(path.error), **pen.solid)
    for other in sorted({path.at_minimum or 0, path.at_one_se or 0} - {0, path.chosen}):
        axes.axvline(math.log(other), **REFERENCE._replace(colour=GREY, dashes=(1, 1.5)).line)
    sheet.y_scale(axes, *limits([*lower, *upper]), title)
    _mark_penalty(path, words, sheet, axes)


def tuning_series(tuning: Tuning) -> tuple[str, dict[str, list[TuningPoint]]]:
    """The option with the most values, and a series of points for each setting of the other tuned options."""
    values = {name: {setting(point.options[name]) for point in tuning.points} for name in tuning.points[0].options}
    along = max(values, key=lambda name: len(values[name]))
    series: dict[str, list[TuningPoint]] = {}
    for point in tuning.points:
        others = {name: value for name, value in point.options.items() if name != along and len(values[name]) > 1}
        series.setdefault(settings(others), []).append(point)
    return along, series


def series_pens(tuning: Tuning, pen: Pen) -> dict[str, Pen]:
    _, series = tuning_series(tuning)
    return {name: nth_pen(index)._replace(colour=pen.colour) for index, name in enumerate(series)}


def draw_tuning(tuning: Tuning, pen: Pen, title: str, sheet: "Sheet", axes: "Axes") -> None:
    along, series = tuning_series(tuning)
    steps = list(dict.fromkeys(setting(point.options[along]) for point in tuning.points))
    reach: list[float | None] = []
    for index, (points, look) in enumerate(zip(series.values(), series_pens(tuning, pen).values(), strict=True)):
        shift = 0.25 * ((index + 0.5) / len(series) - 0.5)
        xs = [steps.index(setting(point.options[along])) + shift for point in points]
        errors, ses = [point.error for point in points], [point.se for point in points]
        lower, upper = _band(errors, ses, -1), _band(errors, ses, 1)
        reach += [*lower, *upper]
        axes.plot(*whiskers(xs, lower, upper), color=look.colour, linewidth=0.5)
        axes.plot(xs, floats(errors), **(look.points | look.line))
        for x, point in zip(xs, points, strict=True):
            if all(tuning.chosen.get(name, value) == value for name, value in point.options.items()):
                axes.plot([x], floats([point.error]), "o", markersize=9, mfc="none", mec=INK, mew=0.7)
    every = math.ceil(len(steps) * (max(map(sheet.measure, steps)) + 2) / 38)
    sheet.x_scale(axes, -0.5, len(steps) - 0.5, along, dict(list(enumerate(steps))[::every]))
    sheet.y_scale(axes, *limits(reach, 0.08), title)
