"""The lasso's path, and the inner cross-validated error along a tuned option."""

import math
from collections.abc import Sequence

from ...core.result.models import LassoPath, Tuning, TuningPoint
from ..labels import setting, settings
from ..text import Words
from .pens import GREY, INK, Pen, nth_pen
from .plot import Plot, limits
from .sheet import Sheet

_CHOSEN = Pen(INK, (3, 2), width=0.7)
_MOST_NAMED = 4


def _logs(penalties: Sequence[float]) -> list[float | None]:
    return [math.log(each) if each > 0 else None for each in penalties]


def _mark_penalty(path: LassoPath, words: Words, sheet: Sheet, plot: Plot) -> None:
    plot.line(_logs([path.chosen] * 2), plot.y_limits, _CHOSEN)
    sheet.x_scale(plot, *limits(_logs([*path.penalties, path.chosen]), 0.03), words("axis.log_lambda"))


def named_terms(path: LassoPath) -> dict[str, Pen]:
    """The terms that enter first. They are drawn in black, since a colour stands for a model."""

    def entry(term: str) -> int:
        return next((index for index, value in enumerate(path.coefficients[term]) if value), len(path.penalties))

    first = sorted(path.coefficients, key=entry)[:_MOST_NAMED]
    return {term: nth_pen(index)._replace(colour=INK, width=0.9) for index, term in enumerate(first)}


def draw_path(path: LassoPath, words: Words, sheet: Sheet, plot: Plot) -> None:
    named, logs = named_terms(path), _logs(path.penalties)
    for term, values in sorted(path.coefficients.items(), key=lambda item: item[0] in named):
        plot.line(logs, values, named.get(term, Pen("#bbbbbb", width=0.6)))
    every = (value for values in path.coefficients.values() for value in values)
    sheet.y_scale(plot, *limits([0, *every]), words("axis.coefficient"))
    _mark_penalty(path, words, sheet, plot)


def _band(errors: Sequence[float | None], ses: Sequence[float | None], sign: int) -> list[float | None]:
    return [None if error is None else error + sign * (se or 0) for error, se in zip(errors, ses, strict=True)]


def draw_path_error(path: LassoPath, pen: Pen, title: str, words: Words, sheet: Sheet, plot: Plot) -> None:
    logs, ses = _logs(path.penalties), path.error_se or [None] * len(path.error)
    lower, upper = _band(path.error, ses, -1), _band(path.error, ses, 1)
    plot.band(logs, lower, upper, pen.faded(0.18))
    plot.line(logs, path.error, pen.solid())
    sheet.y_scale(plot, *limits([*lower, *upper]), title)
    for other in sorted({path.at_minimum or 0, path.at_one_se or 0} - {path.chosen}):
        plot.line(_logs([other] * 2), plot.y_limits, Pen(GREY, (1, 1.5), width=0.7))
    _mark_penalty(path, words, sheet, plot)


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


def draw_tuning(tuning: Tuning, pen: Pen, title: str, sheet: Sheet, plot: Plot) -> None:
    along, series = tuning_series(tuning)
    steps = list(dict.fromkeys(setting(point.options[along]) for point in tuning.points))
    reach: list[float | None] = []
    for index, (points, look) in enumerate(zip(series.values(), series_pens(tuning, pen).values(), strict=True)):
        shift = 0.25 * ((index + 0.5) / len(series) - 0.5)
        xs = [steps.index(setting(point.options[along])) + shift for point in points]
        errors, ses = [point.error for point in points], [point.se for point in points]
        lower, upper = _band(errors, ses, -1), _band(errors, ses, 1)
        reach += [*lower, *upper]
        plot.whiskers(xs, lower, upper, look.solid(0.5))
        plot.line(xs, errors, look)
        plot.markers(xs, errors, look)
        for x, point in zip(xs, points, strict=True):
            if all(tuning.chosen.get(name, value) == value for name, value in point.options.items()):
                plot.markers([x], [point.error], Pen(width=0.7), radius=1.7, filled=False)
    every = math.ceil(len(steps) * (max(map(sheet.measure, steps)) + 2) / 38)
    sheet.x_scale(plot, -0.5, len(steps) - 0.5, along, dict(list(enumerate(steps))[::every]))
    sheet.y_scale(plot, *limits(reach, 0.08), title)
