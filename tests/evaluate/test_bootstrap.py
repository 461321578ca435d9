import foldbridge as fb
import numpy as np
import pytest
from cases import estimate, patients
from plain_r import plain_r
from pytest import approx

DATA = patients(150, seed=6).assign(x=lambda d: d.x.round())  # so that rows repeat, and ties matter


@pytest.mark.parametrize(
    ("formula", "fitter", "reverse"),
    [
        ("Surv(time, status) ~ x + group", "coxph(formula, rows)", "TRUE"),
        ("sick ~ x + group", "glm(formula, binomial, rows)", "FALSE"),
    ],
)
def test_optimism_equals_a_plain_loop(formula, fitter, reverse):
    expected = plain_r(
        f"""library(survival); formula <- {formula}
        fit_to <- function(rows) {fitter}
        C <- function(fit, rows) {{
          rows$lp <- round(predict(fit, rows), 11)
          concordance(update(formula, ~lp), rows, reverse = {reverse})$concordance
        }}
        set.seed(2)
        scores <- replicate(40, {{
          rows <- d[sample(nrow(d), replace = TRUE), ]; fit <- fit_to(rows); c(C(fit, rows), C(fit, d))
        }})
        unname(c(C(fit_to(d), d), quantile(scores[1, ], c(0.025, 0.975))) - mean(scores[1, ] - scores[2, ]))""",
        d=DATA,
    )
    found = estimate(fb.compare(DATA, formula, fb.bootstrap(replicates=40), seed=2, metrics="c_index"), "c_index")
    assert [found.value, found.lower, found.upper] == approx(expected, abs=1e-10)


def test_out_of_bag_and_632_equal_a_plain_loop():
    expected = plain_r(
        """formula <- y ~ poly(z, 4) * group; p <- fitted(lm(formula, d)); set.seed(1)
        estimates <- function(loss, oob) {
          apparent <- mean(loss(d$y, p)); gamma <- mean(outer(d$y, p, loss)); capped <- min(oob, gamma)
          rate <- if (capped > apparent) (capped - apparent) / (gamma - apparent) else 0
          plain <- 0.368 * apparent + 0.632 * oob
          c(oob, plain, plain + (capped - apparent) * 0.368 * 0.632 * rate / (1 - 0.368 * rate))
        }
        errors <- replicate(30, {
          i <- sample(nrow(d), replace = TRUE); e <- d$y[-i] - predict(lm(formula, d[i, ]), d[-i, ])
          c(mean(e^2), mean(abs(e)))
        })
        list(mse = estimates(function(y, p) (y - p)^2, mean(errors[1, ])),
             mae = estimates(function(y, p) abs(y - p), mean(errors[2, ])))""",
        d=DATA,
    )
    methods = ["oob", ".632", ".632+"]
    result = fb.compare(
        DATA, "y ~ poly(z, 4) * group", [fb.bootstrap(name=each, method=each, replicates=30) for each in methods]
    )
    for metric, listed in expected.items():
        assert [estimate(result, metric, validation=each).value for each in methods] == approx(listed, abs=1e-8)
    assert estimate(result, "rmse").value == approx(np.sqrt(expected["mse"][0]))


def test_the_interval_is_as_wide_as_the_sampling_error():
    result = fb.compare(
        patients(600), "sick ~ x + z", fb.bootstrap(replicates=300), metrics=["c_index", "calibration_slope"]
    )
    for metric in ("c_index", "calibration_slope"):
        corrected, fixed = estimate(result, metric), estimate(result, metric, validation="apparent")
        assert corrected.upper - corrected.lower == approx(fixed.upper - fixed.lower, rel=0.25)


@pytest.mark.parametrize(
    ("formula", "metrics"),
    [
        ("rare ~ x", ["brier", "log_loss", "oe_ratio"]),
        ("y ~ z", ["mse", "mae"]),
        ("Surv(time, rare) ~ x", ["brier", "oe_ratio"]),
    ],
)
def test_stratifying_does_not_narrow_an_interval(formula, metrics):
    data = patients(800).assign(rare=lambda d: (d.w > 2.7).astype(int))
    schemes = [fb.bootstrap(name=str(each), replicates=1000, stratify=each) for each in (False, True)]
    result = fb.compare(data, formula, schemes, metrics=metrics)
    for metric in metrics:
        plain, stratified = (estimate(result, metric, validation=each.name) for each in schemes)
        assert stratified.upper - stratified.lower == approx(plain.upper - plain.lower, rel=0.2)
        assert stratified.se == approx(plain.se, rel=0.2)
        assert (plain.adjustment, stratified.adjustment) == (None, "between_strata")


def test_the_between_strata_error_cancels_in_a_paired_difference():
    result = fb.compare(DATA, ["sick ~ x + z", "sick ~ z + x"], fb.bootstrap(replicates=20, stratify=True))
    assert max(each.upper - each.lower for each in result.findings.differences) < 1e-8
    assert estimate(result, "c_index").adjustment is None  # the share of cases does not move an AUC


def test_only_apparent_curves_where_nothing_is_held_out():
    alone = fb.compare(DATA, "sick ~ x + z", fb.bootstrap(replicates=5)).findings.curves
    beside = fb.compare(DATA, "sick ~ x + z", [fb.bootstrap(replicates=5), fb.kfold()]).findings.curves
    assert [[curve.validation for curve in each.calibration] for each in (alone, beside)] == [["apparent"], ["kfold"]]
