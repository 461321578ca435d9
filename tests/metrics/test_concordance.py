import numpy as np
import pandas as pd
import pytest
from foldbridge.metrics import METRICS
from foldbridge.metrics.base import Sample, UndefinedError
from foldbridge.metrics.pairs import ranks
from plain_r import plain_r
from pytest import approx

C_INDEX = METRICS["c_index"]


def random_sample(seed, rows=None):
    rng = np.random.default_rng(seed)
    rows = rows or int(rng.choice([6, 23, 24, 25, 64, 65, 130, 400, 4097, 9000]))
    task = ["survival", "continuous", "binary"][seed % 3]
    coarse = rng.choice([2, 10, 10**9])
    y = rng.integers(0, coarse, rows) if task == "continuous" else rng.permutation(np.arange(rows) % 2)
    return Sample(
        task,
        y.astype(float),
        weights=rng.uniform(0.2, 3, rows) if rng.random() < 0.5 else None,
        time=rng.integers(0, coarse, rows).astype(float) if task == "survival" else None,
        prediction=rng.integers(0, rng.choice([3, 20, 10**9]), rows).astype(float),
        strata=rng.integers(0, 2, rows) if task == "survival" and rng.random() < 0.5 else None,
    )


def by_counting_pairs(sample):
    y, time, score, weights = sample.y, sample.time, sample.prediction, sample.row_weights
    credit = total = 0
    for i in range(len(y)):
        comparable = y[i] > y if time is None else (y[i] == 1) & ((time[i] < time) | ((time[i] == time) & (y == 0)))
        if sample.strata is not None:
            comparable &= sample.strata == sample.strata[i]
        total += weights[i] * weights[comparable].sum()
        credit += weights[i] * weights[comparable] @ ((np.sign(score[i] - score[comparable]) + 1) / 2)
    return credit / total


@pytest.mark.parametrize("seed", range(90))
def test_equals_counting_pairs(seed):
    sample = random_sample(seed)
    assert C_INDEX.value(sample) == approx(by_counting_pairs(sample), abs=1e-12)


@pytest.mark.parametrize("seed", range(60))
def test_a_resample_may_keep_the_ranks_of_all_rows(seed):
    rng, sample = np.random.default_rng(seed), random_sample(seed, [40, 400][seed % 2])
    prediction = rng.normal(size=len(sample.y))
    sample = sample._replace(prediction=prediction, rank=ranks(prediction))
    resample = sample.take(rng.integers(0, len(prediction), len(prediction)))
    assert C_INDEX.value(resample) == approx(by_counting_pairs(resample), abs=1e-12)


@pytest.mark.parametrize("rows", [40_000, 70_000])
def test_one_event_among_very_many_rows(rows):
    status, prediction = np.zeros(rows), np.arange(rows, dtype=float)
    status[-100] = 1
    assert C_INDEX.value(Sample("survival", status, time=1 - status, prediction=prediction)) == (rows - 100) / (
        rows - 1
    )


def test_six_subjects_by_hand():
    # The first death outranks 4 and ties 1 of 5; the two at time 2 make no pair together and win 2 + 3 of 6.
    time, status = np.array([1.0, 2, 2, 2, 3, 4]), np.array([1.0, 1, 1, 0, 0, 1])
    sample = Sample("survival", status, time=time, prediction=np.array([5.0, 2, 5, 3, 1, 0]))
    assert C_INDEX.value(sample) == approx((4.5 + 2 + 3) / 11)


def test_value_and_standard_error_equal_survival_concordance():
    samples = {f"d{seed}": random_sample(seed, 700) for seed in range(12)}
    frames = {
        name: pd.DataFrame(
            {
                "y": each.y,
                "time": each.time,
                "p": each.prediction,
                "w": each.row_weights,
                "s": 0 if each.strata is None else each.strata,
            }
        )
        for name, each in samples.items()
    }
    expected = plain_r(
        """library(survival)
        lapply(mget(paste0("d", 0:11)), function(d) {
          found <- if (anyNA(d$time)) concordance(y ~ p, d, weights = w, timefix = FALSE) else
            concordance(Surv(time, y) ~ p + strata(s), d, weights = w, reverse = TRUE, timefix = FALSE)
          c(found$concordance, sqrt(found$var))
        })""",
        **frames,
    )
    for name, sample in samples.items():
        assert [C_INDEX.value(sample), np.linalg.norm(C_INDEX.influence(sample))] == approx(expected[name], abs=1e-12)


def test_predictions_that_differ_in_the_last_bit_tie():
    prediction = np.array([0.1 + 0.2, 0.3, 0.3 + 1e-9])
    assert C_INDEX.value(Sample("binary", np.array([1.0, 0, 0]), prediction=prediction)) == 0.25


def test_is_never_flipped():
    assert C_INDEX.value(Sample("continuous", np.arange(5.0), prediction=-np.arange(5.0))) == 0


def test_no_comparable_pair():
    with pytest.raises(UndefinedError, match="no_comparable_pair"):
        C_INDEX.value(Sample("survival", np.array([0.0, 0, 1]), time=np.array([1.0, 2, 3]), prediction=np.arange(3.0)))
