"""ROC, calibration, decision and Kaplan–Meier curves, and observed against predicted."""

import math
from collections.abc import Sequence
from itertools import pairwise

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
from .pens import GREY, INK, REFERENCE, Pen
from .plot import Plot, Run, limits
from .sheet import Sheet

TREAT_ALL, TREAT_NONE = Pen(GREY, width=0.7), Pen(INK, (1, 1.6), width=0.7)
_RISK_PENS = {"low": Pen("#999999"), "middle": Pen("#555555", (4, 1.6)), "high": Pen(INK, width=1.4)}


def draw_roc(curves: Sequence[RocCurve], pens: dict[str, Pen], words: Words, sheet: Sheet, plot: Plot) -> None:
    plot.line([0, 1], [0, 1], REFERENCE)
    for curve in curves:
        plot.line([0, *curve.false_positive_rate], [0, *curve.sensitivity], pens[curve.model])
    sheet.x_scale(plot, 0, 1, words("axis.false_positive_rate"))
    sheet.y_scale(plot, 0, 1, words("axis.sensitivity"))


def _draw_bins(plot: Plot, bins: Sequence[CalibrationBin], pen: Pen) -> None:
    predicted = [each.predicted for each in bins]
    plot.whiskers(predicted, [each.lower for each in bins], [each.upper for each in bins], pen.solid(0.6))
    plot.markers(predicted, [each.observed for each in bins], pen, radius=0.55)


def _rectangle(left: float, right: float, bottom: float, top: float) -> Run:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def draw_calibration(
    curves: Sequence[CalibrationCurve],
    featured: CalibrationCurve,
    pens: dict[str, Pen],
    words: Words,
    sheet: Sheet,
    plot: Plot,
) -> None:
    reach = [each for curve in curves for each in (*curve.predicted, *curve.observed)]
    reach += [each for one in featured.bins for each in (one.predicted, one.observed, one.upper)]
    high = min(1.0, limits([0, *reach], 0.04)[1])
    floor = -0.13 * high  # the strip below zero holds the histogram
    plot.line([0, high], [0, high], REFERENCE)
    if tallest := max(featured.histogram_counts, default=0):
        bars = zip(pairwise(featured.histogram_edges), featured.histogram_counts, strict=True)
        outlines = [_rectangle(*edges, floor, floor * (1 - 0.8 * count / tallest)) for edges, count in bars if count]
        plot.areas(outlines, pens[featured.model].faded(0.45))
    for curve in curves:
        plot.line(curve.predicted, curve.observed, pens[curve.model])
    _draw_bins(plot, featured.bins, pens[featured.model])
    ticks = sheet.ticks(0, high, plot.box.width)
    sheet.x_scale(plot, 0, high, words("axis.predicted_risk"), ticks)
    sheet.y_scale(plot, floor, high, words("axis.observed_risk"), ticks)


def draw_decision(
    curves: Sequence[DecisionCurve], pens: dict[str, Pen], words: Words, sheet: Sheet, plot: Plot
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
    plot.line([0, right], [0, 0], TREAT_NONE)
    plot.line(thresholds, treat_all, TREAT_ALL)
    for curve in curves:
        plot.line(curve.thresholds, curve.net_benefit, pens[curve.model])
    sheet.x_scale(plot, 0, right, words("axis.threshold"))
    sheet.y_scale(plot, -0.15 * top, 1.08 * top, words("axis.net_benefit"))


def draw_agreement(
    grid: AgreementGrid, reach: tuple[float, float], pen: Pen, words: Words, sheet: Sheet, plot: Plot
) -> None:
    most, cells = max(map(max, grid.counts)), list(pairwise(grid.edges))
    shades: dict[int, list[Run]] = {}
    for across, column in zip(cells, grid.counts, strict=True):
        for up, count in zip(cells, column, strict=True):
            if count:
                shades.setdefault(math.ceil(5 * (count / most) ** 0.7), []).append(_rectangle(*across, *up))
    for shade, squares in shades.items():
        plot.areas(squares, Pen(INK).faded(0.1 * shade))
    low, high = reach
    plot.line([low, high], [low, high], REFERENCE)
    _draw_bins(plot, grid.bins, pen)
    sheet.x_scale(plot, low, high, words("axis.predicted"))
    sheet.y_scale(plot, low, high, words("axis.observed"))


def draw_risk_groups(curves: RiskGroupCurves, time_title: str, words: Words, sheet: Sheet) -> None:
    sheet.width, left, width = 140, 34, 100
    end = max(*curves.times, *curves.risk_times) or 1
    plot = sheet.plot(left, 2, width, 40)
    for group in curves.groups:
        plot.steps(curves.times, group.survival, _RISK_PENS[group.level])
    sheet.x_scale(plot, 0, end, time_title, {time: numbers.trimmed(time, 3) for time in curves.risk_times})
    sheet.y_scale(plot, 0, 1, words("axis.survival"))
    sheet.text(0, sheet.bottom + 0.5, words("axis.at_risk"), bold=True)
    for group in curves.groups:
        y = sheet.bottom + 2
        sheet.stroke((0, y), (7, y), _RISK_PENS[group.level])
        sheet.text(8.5, y, words(f"risk_group.{group.level}"))
        for time, at_risk in zip(curves.risk_times, group.at_risk, strict=True):
            sheet.text(plot.x(time), y, numbers.count(at_risk), "centre")
