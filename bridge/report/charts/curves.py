"""ROC, calibration, decision and Kaplan–Meier curves, and observed against predicted."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...core.result.curves import (
    AgreementGrid,
    CalibrationBin,
    CalibrationCurve,
    DecisionCurve,
    RiskGroupCurves,
    RocCurve,
)
from .. import numbers
from ..text import Words
from .panels import floats, limits, whiskers
from .pens import GREY, INK, REFERENCE, Pen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .sheet import Sheet

TREAT_ALL, TREAT_NONE = Pen(GREY, width=0.7), Pen(INK, (1, 1.6), width=0.7)
_RISK_PENS = {"low": Pen("#999999"), "middle": Pen("#555555", (4, 1.6)), "high": Pen(INK, width=1.4)}


def draw_roc(curves: Sequence[RocCurve], pens: dict[str, Pen], words: Words, sheet: "Sheet", axes: "Axes") -> None:
    axes.plot([0, 1], [0, 1], **REFERENCE.line)
    for curve in curves:
        xs, ys = [0, *curve.false_positive_rate], [0, *floats(curve.sensitivity)]
        axes.plot(xs, ys, clip_on=False, **pens[curve.model].line)
    ticks = {fifth / 5: numbers.fixed(fifth / 5, 1) for fifth in range(6)}
    sheet.x_scale(axes, 0, 1, words("axis.false_positive_rate"), ticks)
    sheet.y_scale(axes, 0, 1, words("axis.sensitivity"))


def _draw_bins(axes: "Axes", bins: Sequence[CalibrationBin], pen: Pen) -> None:
    predicted = floats(each.predicted for each in bins)
    intervals = whiskers(predicted, (each.lower for each in bins), (each.upper for each in bins))
    axes.plot(*intervals, color=pen.colour, linewidth=0.6)
    axes.plot(predicted, floats(each.observed for each in bins), markersize=3.2, **pen.points)


def draw_calibration(
    curves: Sequence[CalibrationCurve],
    featured: CalibrationCurve,
    pens: dict[str, Pen],
    words: Words,
    sheet: "Sheet",
    axes: "Axes",
) -> None:
    reach = [each for curve in curves for each in (*curve.predicted, *curve.observed)]
    reach += [each for one in featured.bins for each in (one.predicted, one.observed, one.upper)]
    high = min(1.0, limits([0, *reach], 0.04)[1])
    floor = -0.13 * high  # the strip below zero holds the histogram
    axes.plot([0, high], [0, high], **REFERENCE.line)
    if tallest := max(featured.histogram_counts, default=0):
        heights = [floor * (1 - 0.8 * count / tallest) for count in featured.histogram_counts]
        colour = pens[featured.model].colour
        axes.stairs(heights, featured.histogram_edges, baseline=floor, fill=True, color=(colour, 0.45), linewidth=0)
    for curve in curves:
        axes.plot(curve.predicted, floats(curve.observed), **pens[curve.model].line)
    _draw_bins(axes, featured.bins, pens[featured.model])
    ticks = sheet.ticks(0, high, 44)
    sheet.x_scale(axes, 0, high, words("axis.predicted_risk"), ticks)
    sheet.y_scale(axes, floor, high, words("axis.observed_risk"), ticks)


def draw_decision(
    curves: Sequence[DecisionCurve], pens: dict[str, Pen], words: Words, sheet: "Sheet", axes: "Axes"
) -> None:
    thresholds, treat_all = curves[0].thresholds, curves[0].treat_all
    top = max(each or 0 for curve in curves for each in (*curve.net_benefit, *curve.treat_all)) or 0.01
    useful = [
        threshold
        for curve in curves
        for threshold, benefit in zip(curve.thresholds, curve.net_benefit, strict=True)
        if (benefit or 0) > 0.01 * top
    ]
    right = min(1.0, math.ceil(10 * (max(useful, default=thresholds[-1]) + 0.05)) / 10)
    axes.plot([0, right], [0, 0], **TREAT_NONE.line)
    axes.plot(thresholds, floats(treat_all), **TREAT_ALL.line)
    for curve in curves:
        axes.plot(curve.thresholds, floats(curve.net_benefit), **pens[curve.model].line)
    sheet.x_scale(axes, 0, right, words("axis.threshold"), sheet.ticks(0, right, 44))
    sheet.y_scale(axes, -0.15 * top, 1.08 * top, words("axis.net_benefit"))


def draw_agreement(
    grid: AgreementGrid, reach: tuple[float, float], pen: Pen, words: Words, sheet: "Sheet", axes: "Axes"
) -> None:
    edges, most = grid.edges, max(map(max, grid.counts)) or 1
    shades: dict[int, list[tuple[float, float]]] = {}
    for across, column in enumerate(grid.counts):
        for up, count in enumerate(column):
            if count:
                corners = [(across, up), (across + 1, up), (across + 1, up + 1), (across, up + 1)]
                shade = math.ceil(5 * math.sqrt(count / most))
                shades.setdefault(shade, []).extend((edges[x], edges[y]) for x, y in corners)
    for shade, squares in shades.items():
        sheet.quadrilaterals(axes, squares, str(1 - 0.12 * shade))
    low, high = reach
    axes.plot([low, high], [low, high], **REFERENCE.line)
    _draw_bins(axes, grid.bins, pen)
    sheet.x_scale(axes, low, high, words("axis.predicted"), sheet.ticks(low, high, 40))
    sheet.y_scale(axes, low, high, words("axis.observed"), sheet.ticks(low, high, 40))


def draw_risk_groups(curves: RiskGroupCurves, time_title: str, words: Words, sheet: "Sheet") -> None:
    sheet.width, left, width = 140, 34, 100
    end = max(*curves.times, *curves.risk_times) or 1
    axes = sheet.axes(left, 2, width, 44)
    for group in curves.groups:
        pen = _RISK_PENS[group.level]
        axes.step(curves.times, floats(group.survival), where="post", clip_on=False, **pen.line)
    sheet.x_scale(axes, 0, end, time_title, {time: numbers.trimmed(time, 3) for time in curves.risk_times})
    sheet.y_scale(axes, 0, 1, words("axis.survival"))
    sheet.text(0, sheet.bottom + 0.5, words("axis.at_risk"), bold=True)
    for group in curves.groups:
        y = sheet.bottom + 2
        sheet.stroke([0, 7], [y, y], **_RISK_PENS[group.level].line)
        sheet.text(8.5, y, words(f"risk_group.{group.level}"))
        for time, at_risk in zip(curves.risk_times, group.at_risk, strict=True):
            sheet.text(left + width * time / end, y, numbers.count(at_risk), "center")
