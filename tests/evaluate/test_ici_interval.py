"""A fixed model's ICI: noise alone raises the estimate, and the interval must allow for that."""

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import estimate, patients
from plain_r import plain_r
from pytest import approx

DATA = patients(300, seed=3)


def test_the_interval_equals_a_plain_loop():
    external = patients(250, seed=4).assign(x=lambda d: d.x - 1)
    expected = plain_r(
        """p <- predict(glm(sick ~ x + z, binomial, d), e, type = "response")
        gaps <- function(i) approx(lowess(p[i], e$sick[i], iter = 0), xout = p[i])$y - p[i]
        gap <- gaps(seq_along(p)); ici <- mean(abs(gap)); set.seed(1)
        again <- replicate(200, {
          i <- sample(length(p), replace = TRUE); c(mean(abs(gaps(i))), mean(abs(gaps(i) - gap[i])))
        })
        top <- apply(again, 1, quantile, 0.975, type = 6)
        c(ici, ici * (ici - top[2]) / (top[1] - top[2]), ici + top[1] - median(again[1, ]))""",
        d=DATA,
        e=external,
    )
    found = estimate(fb.compare(DATA, "sick ~ x + z", fb.external(source=external), metrics="ici"), "ici")
    assert [found.value, found.lower, found.upper] == approx(expected, abs=1e-8)
    assert found.lower > 0 and (found.method, found.adjustment) == ("row_bootstrap", "curve_noise")


@pytest.mark.parametrize("formula", ["sick ~ x", "Surv(time, status) ~ x"])
def test_a_calibrated_model_s_interval_reaches_zero(formula):
    options = {"metrics": "ici", "interval_replicates": 100} | ({"horizon": 3} if "Surv" in formula else {})
    fixed, rng = fb.compare(DATA, formula, fb.holdout(), **options), np.random.default_rng(0)

    def calibrated(rows):
        new = pd.DataFrame({"x": rng.normal(size=rows)})
        time = rng.exponential(-3 / np.log1p(-fixed.predict(new)["prediction"]))
        return new.assign(sick=(time <= 3).astype(int), time=time.clip(max=4), status=(time <= 4).astype(int))

    sizes = [200] * 20 + [6000] * 4  # the large ones are resampled m out of n
    schemes = [fb.external(name=str(at), source=calibrated(rows)) for at, rows in enumerate(sizes)]
    found = fb.compare(DATA, formula, schemes, **options).estimates.query("validation != 'apparent'")
    assert (found["value"] > 0).all() and (found["lower"] == 0).sum() >= 22


def test_a_subsampled_interval_is_as_wide_as_a_full_one():
    external = patients(8000, seed=5).assign(x=lambda d: d.x - 0.5)
    schemes = [fb.external(name=each, source=external, interval=each) for each in ("closed_form", "bootstrap")]
    result = fb.compare(DATA, "sick ~ x + z", schemes, metrics="ici")
    quick, full = (estimate(result, "ici", validation=each.name) for each in schemes)
    assert quick.value - quick.lower == approx(full.value - full.lower, rel=0.25)


def test_a_paired_difference_cancels_the_noise_that_two_models_share():
    result = fb.compare(DATA, {"a": "sick ~ x + z", "b": "sick ~ z + x"}, fb.holdout(), metrics="ici")
    (difference,) = result.findings.differences
    assert (difference.lower, difference.upper) == (0, 0)
