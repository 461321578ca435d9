"""Curves on fixed grids and binned counts, so that the figures need no row's values. Runs in a worker."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Literal

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.result.curves import (
    AgreementGrid,
    CalibrationBin,
    CalibrationCurve,
    Curves,
    DecisionCurve,
    RiskGroup,
    RiskGroupCurves,
    RocCurve,
)
from ..metrics import METRICS
from ..metrics.base import Sample, UndefinedError
from ..metrics.calibration import smoothed_risk
from ..metrics.censoring import RiskTable, check_follow_up, observed_risk, observed_risk_se, status_at_horizon
from ..metrics.net_benefit import net_benefit, treat_all
from ..metrics.pairs import ranks, tie_gaps
from ..metrics.truth import Measure
from ..r.draws import critical_value
from .brief import Brief
from .cohort import Cohort

_FEWEST_IN_A_BIN = 5
_THRESHOLDS = np.concatenate([np.arange(1, 10) / 1000, np.arange(1, 100) / 100])
_RATES = np.concatenate([np.arange(20) / 400, np.arange(5, 101) / 100])
_CALIBRATION = {"calibration_slope", "oe_ratio", "ici"}

Place = dict[str, Any]


def curves_of(
    brief: Brief, cohort: Cohort, validation: str, horizons: Sequence[float], *, can_rank: bool = True
) -> Curves:
    """Those that go with the metrics asked for."""
    asked, task = set(brief.metrics), brief.context.task
    has_risk = task in ("binary", "survival")
    wanted: dict[str, tuple[bool, Callable[[Place, list[Sample]], Any]]] = {
        "roc": (can_rank and ("c_index" if task == "binary" else "auc_t") in asked, _roc),
        "calibration": (has_risk and bool(asked & _CALIBRATION), _calibration),
        "decision": ("net_benefit" in asked, _decision),
        "risk_groups": (task == "survival" and bool(asked & _CALIBRATION), _risk_groups),
        "agreement": (not has_risk and bool(asked & {"calibration_slope", "r2", "mae"}), _agreement),
    }
    makers = {field: make for field, (is_wanted, make) in wanted.items() if is_wanted}
    curves = Curves()
    times: Sequence[float | None] = (horizons or [None]) if makers else []
    for position, horizon in enumerate(times):
        measure = Measure(METRICS["brier"], horizon, position)
        for model in cohort.models:
            if cohort.standing.why_not(model, measure.column):
                continue
            samples = [cohort.sample(repeat, model, measure) for repeat in range(len(cohort.repeats))]
            samples = [each for each in samples if _can_draw(each)]
            for field, make in makers.items() if samples else ():
                with suppress(UndefinedError):
                    getattr(curves, field).append(
                        make({"validation": validation, "model": model, "horizon": horizon}, samples)
                    )
    return curves


def _can_draw(sample: Sample) -> bool:
    with suppress(UndefinedError):
        if len(sample.y) >= 2 * _FEWEST_IN_A_BIN:
            check_follow_up(sample)
            return bool(np.isfinite(sample.prediction).all())
    return False


def _averaged(samples: list[Sample], curve: Callable[[Sample], Floats]) -> Floats:
    """Over the repeats in which each point is defined."""
    curves = []
    for sample in samples:
        with suppress(UndefinedError):
            curves.append(curve(sample))
    if not curves:
        raise UndefinedError("no_rows")
    with np.errstate(invalid="ignore"):
        mean: Floats = np.nansum(curves, axis=0) / (~np.isnan(np.array(curves))).sum(axis=0)
    return mean


def _roc(place: Place, samples: list[Sample]) -> RocCurve:
    def sensitivity(sample: Sample) -> Floats:
        case, censoring = status_at_horizon(sample)
        weights, position = sample.row_weights * censoring, ranks(-sample.prediction, tolerant=True)
        cases, controls = (np.append(0, np.cumsum(np.bincount(position, weights * each))) for each in (case, 1 - case))
        if not (cases[-1] and controls[-1]):
            raise UndefinedError("constant_outcome")
        return np.asarray(np.interp(_RATES, controls / controls[-1], cases / cases[-1]))

    return RocCurve(**place, false_positive_rate=_RATES.tolist(), sensitivity=_averaged(samples, sensitivity).tolist())


def _decision(place: Place, samples: list[Sample]) -> DecisionCurve:
    return DecisionCurve(
        **place,
        thresholds=_THRESHOLDS.tolist(),
        net_benefit=_averaged(samples, lambda sample: net_benefit(sample, _THRESHOLDS)).tolist(),
        treat_all=_averaged(samples, lambda sample: treat_all(sample, _THRESHOLDS)).tolist(),
    )


def _calibration(place: Place, samples: list[Sample]) -> CalibrationCurve:
    first = samples[0].prediction
    low, high = np.quantile(first, [0.01, 0.99])
    grid = np.unique(np.round(np.linspace(low, high, 60), 2 - math.floor(math.log10(high - low or 1))))
    edges = _round_steps(min(first.min(), 0), first.max(), 40)
    return CalibrationCurve(
        **place,
        predicted=grid.tolist(),
        observed=np.clip(_averaged(samples, lambda sample: smoothed_risk(sample, grid)), 0, 1).tolist(),
        bins=_bins(samples, _risk_interval),
        histogram_edges=edges.tolist(),
        histogram_counts=np.histogram(first, edges)[0].tolist(),
    )


def _agreement(place: Place, samples: list[Sample]) -> AgreementGrid:
    first = samples[0]
    both = np.concatenate([first.prediction, first.y])
    edges = _round_steps(both.min(), both.max(), int(np.clip(math.sqrt(len(first.y)) * 1.5, 10, 50)))
    counts = np.histogram2d(first.prediction, first.y, [edges, edges])[0].astype(int)
    return AgreementGrid(**place, edges=edges.tolist(), counts=counts.tolist(), bins=_bins(samples, _mean_interval))


def _risk_groups(place: Place, samples: list[Sample]) -> RiskGroupCurves:
    first = samples[0]
    assert first.time is not None
    cuts = np.quantile(first.prediction, [1 / 3, 2 / 3])
    end = max(float(np.quantile(first.time, 0.95)), first.horizon)
    ticks = _round_steps(0, end, 6)
    times = np.linspace(0, ticks[-1] if ticks[-1] <= first.time.max() else float(f"{end:.2g}"), 121)
    ticks = ticks[ticks <= times[-1]]
    levels: tuple[Literal["low", "middle", "high"], ...] = ("low", "middle", "high")
    groups = []
    for level, rows in zip(levels, _members(first.prediction, cuts), strict=True):
        if len(rows) >= _FEWEST_IN_A_BIN:
            survival = RiskTable.of(first.take(rows)).survival(times)
            at_risk = (first.time[rows, None] >= ticks).sum(axis=0)
            groups.append(RiskGroup(level=level, rows=len(rows), survival=survival.tolist(), at_risk=at_risk.tolist()))
    if len(groups) < 2:
        raise UndefinedError("constant_prediction")
    rounded = [float(f"{cut:.3g}") for cut in cuts]
    return RiskGroupCurves(**place, times=times.tolist(), risk_times=ticks.tolist(), cuts=rounded, groups=groups)


def _members(values: Floats, cuts: Floats) -> list[Ints]:
    position = np.searchsorted(cuts + tie_gaps(cuts, cuts), values)
    return [np.flatnonzero(position == each) for each in range(len(cuts) + 1)]


def _bins(samples: list[Sample], observe: Callable[[Sample], tuple[float, float, float]]) -> list[CalibrationBin]:
    """Tenths of the prediction, or fewer groups where rows are few."""
    count = int(np.clip(len(samples[0].y) // 20, 2, 10))

    def summaries(sample: Sample) -> Floats:
        table = np.full((count, 5), np.nan)
        cuts = np.quantile(sample.prediction, np.arange(1, count) / count)
        for position, rows in enumerate(_members(sample.prediction, cuts)):
            if len(rows) >= _FEWEST_IN_A_BIN:
                part = sample.take(rows)
                table[position] = len(rows), part.mean(part.prediction), *observe(part)
        return table

    return [
        CalibrationBin(rows=round(rows), predicted=predicted, observed=observed, lower=lower, upper=upper)
        for rows, predicted, observed, lower, upper in _averaged(samples, summaries).tolist()
        if not math.isnan(observed)
    ]


def _risk_interval(sample: Sample) -> tuple[float, float, float]:
    """Wilson's interval, for the number of uncensored rows that would be as precise."""
    risk, se, z = observed_risk(sample), observed_risk_se(sample), critical_value()
    size = risk * (1 - risk) / se**2 if se > 0 else len(sample.y)
    middle = (risk + z * z / (2 * size)) / (1 + z * z / size)
    reach = z * math.sqrt(max(risk * (1 - risk), 0) / size + (z / (2 * size)) ** 2) / (1 + z * z / size)
    return risk, min(middle - reach, risk), max(middle + reach, risk)


def _mean_interval(sample: Sample) -> tuple[float, float, float]:
    mean, size = sample.mean(sample.y), len(sample.y)
    reach = (
        critical_value(size - 1)
        * float(np.linalg.norm(sample.influence_on_mean(sample.y)))
        * (size / (size - 1)) ** 0.5
    )
    return mean, mean - reach, mean + reach


def _round_steps(low: float, high: float, about: int) -> Floats:
    """Round, even steps that cover a range without giving away its ends."""
    rough = (high - low or abs(high) or 1) / about
    unit = 10.0 ** math.floor(math.log10(rough))
    step = unit * next(each for each in (1, 2, 2.5, 5, 10) if each * unit >= rough * (1 - 1e-9))
    first = math.floor(low / step)
    return np.arange(first, max(math.ceil(high / step), first + 1) + 1) * step
