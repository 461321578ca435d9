"""Every metric against the R expression in the manual, on a second file."""

import json

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import FIXTURES, estimate, patients
from plain_r import plain_r
from pytest import approx

DEVELOPMENT, EXTERNAL = patients(300, seed=1), patients(250, seed=2)


def check(formula, code, **options):
    result = fb.compare(DEVELOPMENT, formula, fb.external(source=EXTERNAL), **options)
    expected = plain_r("library(survival); library(splines)\n" + code, d=DEVELOPMENT, e=EXTERNAL)
    assert expected.keys() == {each.name for each in result.findings.metrics}
    assert {name: estimate(result, name).value for name in expected} == approx(expected, abs=1e-8)
    return result


def test_continuous():
    check(
        "y ~ x + z",
        """p <- predict(lm(y ~ x + z, d), e); y <- e$y
        list(mse = mean((y - p)^2), rmse = sqrt(mean((y - p)^2)), mae = mean(abs(y - p)),
             r2 = 1 - sum((y - p)^2) / sum((y - mean(y))^2), c_index = concordance(y ~ p)$concordance,
             calibration_slope = coef(lm(y ~ p))[[2]])""",
    )


def test_weighted():
    check(
        "y ~ x + z",
        """p <- predict(lm(y ~ x + z, d, weights = w), e); y <- e$y; w <- e$w; mse <- weighted.mean((y - p)^2, w)
        list(mse = mse, rmse = sqrt(mse), mae = weighted.mean(abs(y - p), w),
             r2 = 1 - mse / weighted.mean((y - weighted.mean(y, w))^2, w),
             c_index = concordance(y ~ p, weights = w)$concordance,
             calibration_slope = coef(lm(y ~ p, weights = w))[[2]])""",
        weights="w",
    )


def test_binary():
    check(
        "sick ~ x + z",
        """p <- predict(glm(sick ~ x + z, binomial, d), e, type = "response"); y <- e$sick
        list(brier = mean((y - p)^2), log_loss = -mean(dbinom(y, 1, p, log = TRUE)), error_rate = mean((p > 0.5) != y),
             c_index = concordance(y ~ p)$concordance, scaled_brier = 1 - mean((y - p)^2) / mean((y - mean(y))^2),
             calibration_slope = coef(glm(y ~ qlogis(p), binomial))[[2]], oe_ratio = sum(y) / sum(p),
             ici = mean(abs(approx(lowess(p, y, iter = 0), xout = p, ties = mean)$y - p)),
             net_benefit = mean((p >= 0.3) * (y - (1 - y) * 0.3 / 0.7)))""",
        thresholds=0.3,
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_risk_of_exactly_the_threshold_is_classed_as_the_definition_says(seed):
    # Four groups with risks of 1/2, 1/5, 1/2 and 4/5, which the fit gives to within rounding or its stopping rule.
    sizes, events = [10, 20, 30, 10], [5, 4, 15, 8]
    sick = np.concatenate([np.arange(size) < count for size, count in zip(sizes, events, strict=True)])
    development = pd.DataFrame({"group": np.repeat(list("abcd"), sizes), "sick": 1 * sick})
    later = pd.DataFrame({"group": list("abcd") * 5, "sick": [1, 1, 1, 1] * 4 + [0] * 4})
    validation = fb.external(source=later)
    result = fb.compare(
        development.sample(frac=1, random_state=seed), "sick ~ group", validation, thresholds=[0.5, 0.8]
    )
    assert estimate(result, "error_rate").value == approx((3 * 4 + 1) / 20)
    assert estimate(result, "net_benefit", threshold=0.5).value == approx((12 - 3) / 20)
    assert estimate(result, "net_benefit", threshold=0.8).value == approx((4 - 1 * 4) / 20)


def test_count():
    check(
        fb.glm("count ~ x + offset(log(exposure))", family="poisson"),
        """p <- predict(glm(count ~ x + offset(log(exposure)), poisson, d), e, type = "response"); y <- e$count
        list(deviance = mean(poisson()$dev.resids(y, p, 1)), mse = mean((y - p)^2), mae = mean(abs(y - p)),
             c_index = concordance(y ~ p)$concordance)""",
    )


def test_survival():
    check(
        "Surv(time, status) ~ x + z",
        """h <- 4; fit <- coxph(Surv(time, status) ~ x + z, d); lp <- predict(fit, e)
        p <- c(1 - summary(survfit(fit, e), times = h)$surv); time <- e$time; status <- e$status
        km <- function(rows) 1 - summary(survfit(Surv(time[rows], status[rows]) ~ 1), times = h)$surv
        reverse <- survfit(Surv(time - 1e-3 * status, 1 - status) ~ 1)
        G <- function(t) stepfun(reverse$time, c(1, reverse$surv))(t - 1e-2)
        case <- status == 1 & time <= h; weight <- ifelse(case, 1 / G(time), (time >= h) / G(h))
        brier <- function(p) mean(weight * (case - p)^2)
        x <- log(-log(1 - p)); q <- quantile(x, c(0.1, 0.5, 0.9))
        spline <- data.frame(ns(x, knots = q[2], Boundary.knots = q[-2]))
        smooth <- survfit(coxph(Surv(pmin(time, h), case) ~ X1 + X2, spline), spline)
        list(brier = brier(p), scaled_brier = 1 - brier(p) / brier(km(TRUE)),
             c_index = concordance(Surv(time, status) ~ lp, reverse = TRUE)$concordance,
             uno_c = concordance(Surv(time, status) ~ lp, reverse = TRUE, timewt = "n/G2", ymax = h)$concordance,
             auc_t = weighted.mean(outer(p[case], p[!case], ">"), outer(weight[case], weight[!case])),
             calibration_slope = coef(coxph(Surv(time, status) ~ x))[[1]], oe_ratio = km(TRUE) / mean(p),
             ici = mean(abs(1 - summary(smooth, times = h)$surv - p)),
             net_benefit = mean(p >= 0.4) * (km(p >= 0.4) - (1 - km(p >= 0.4)) * 0.4 / 0.6))""",
        horizon=4,
        thresholds=0.4,
    )


def test_cv_deviance():
    expected = plain_r(
        """library(survival); set.seed(1); fold <- sample(rep(1:5, length.out = nrow(d)))
        mean(sapply(1:5, function(k) {
          fit <- coxph(Surv(time, status) ~ x + strata(group), d[fold != k, ])
          all <- coxph(Surv(time, status) ~ x + strata(group), d, init = coef(fit), iter.max = 0)
          -2 * (all$loglik[1] - fit$loglik[2]) / sum(fold == k)
        }))""",
        d=DEVELOPMENT,
    )
    result = fb.compare(DEVELOPMENT, "Surv(time, status) ~ x + strata(group)", fb.kfold(k=5), metrics="cv_deviance")
    assert estimate(result, "cv_deviance").value == approx(expected, abs=1e-8)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_cv_deviance_with_weights_and_tied_times(ties):
    data = DEVELOPMENT.assign(time=np.ceil(4 * DEVELOPMENT.time / DEVELOPMENT.time.median()))
    expected = plain_r(
        f"""library(survival); set.seed(1); fold <- sample(rep(1:5, length.out = nrow(d)))
        mean(sapply(1:5, function(k) {{
          fit <- coxph(Surv(time, status) ~ x, d[fold != k, ], weights = w, ties = "{ties}")
          all <- coxph(Surv(time, status) ~ x, d, weights = w, ties = "{ties}", init = coef(fit), iter.max = 0)
          -2 * (all$loglik[1] - fit$loglik[2]) / sum(d$w[fold == k])
        }}))""",
        d=data,
    )
    model = fb.coxph("Surv(time, status) ~ x", weights="w", ties=ties)
    result = fb.compare(data, model, fb.kfold(k=5), metrics="cv_deviance")
    assert estimate(result, "cv_deviance").value == approx(expected, abs=1e-8)


@pytest.fixture(scope="module")
def peers():
    """Made by fixtures/peer_values.R."""
    return json.loads((FIXTURES / "peer_values.json").read_text())


def test_brier_and_auc_equal_risk_regression(peers):
    expected = peers["riskRegression"]
    scheme = fb.external(column="year", values=list(range(1990, 1994)))
    formula = "Surv(dtime, death) ~ age + size + nodes + pgr"
    result = fb.compare(
        "survival::rotterdam", formula, scheme, horizon=expected["horizons"], metrics=["brier", "auc_t", "scaled_brier"]
    )
    for metric in ("brier", "auc_t", "scaled_brier"):
        found = [estimate(result, metric, horizon=horizon).value for horizon in expected["horizons"]]
        assert found == approx(expected[metric], abs=1e-10)


@pytest.mark.parametrize(
    ("name", "source", "formula"),
    [
        ("cox", "survival::lung", "Surv(time, status) ~ age + sex + ph.ecog"),
        ("logistic", "survival::gbsg", "status ~ age + size + nodes + pgr"),
    ],
)
def test_optimism_agrees_with_rms_validate(peers, name, source, formula):
    result = fb.compare(
        source, formula, fb.bootstrap(replicates=200), seed=11, metrics=["c_index", "calibration_slope"]
    )
    found = {metric: estimate(result, metric).value for metric in peers["rms"][name]}
    assert found == approx(peers["rms"][name], abs=1e-3)
