"""A model that the user fitted in Python, against R."""

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from cases import patients
from lifelines import CoxPHFitter
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

DATA = patients(150)
DATA = DATA.assign(answer=np.where(DATA.sick, "yes", "no"), coded=DATA.status + 1, twice=2 * DATA.x)
DUMMIES = pd.get_dummies(DATA[["group", "x"]], drop_first=True)
COX = "Surv(time, status) ~ x + group"
GAMMA = sm.families.Gamma(sm.families.links.Log())


def lifelines(status="status", **options):
    return CoxPHFitter(**options).fit(DATA, "time", status, formula="x + group")


def check(fitted, formula, **options):
    return fb.crosscheck_fit(fitted, DATA, formula, validation=fb.holdout(), **options)


@pytest.mark.parametrize(
    ("fit", "formula", "options"),
    [
        (lambda: smf.ols("y ~ x * C(group) + I(z**2)", DATA).fit(), "y ~ x * group + I(z^2)", {}),
        (lambda: smf.wls("y ~ x", DATA, weights=DATA.w).fit(), "y ~ x", {"weights": "w"}),
        (lambda: smf.logit("sick ~ x + group", DATA).fit(disp=0), "sick ~ x + group", {}),
        (lambda: smf.glm("positive ~ x", DATA, family=GAMMA).fit(), "positive ~ x", {}),
        (
            lambda: smf.poisson("count ~ x", DATA, exposure=DATA.exposure).fit(disp=0),
            "count ~ x + offset(log(exposure))",
            {},
        ),
        (lambda: smf.phreg("time ~ x + group", DATA, status="status").fit(), COX, {"ties": "breslow"}),
        (lambda: LinearRegression().fit(DATA[["x", "z"]].to_numpy(), DATA.y), "y ~ x + z", {}),
        (lambda: LogisticRegression(alpha=0, tol=1e-10).fit(DUMMIES, DATA.sick), "sick ~ group + x", {}),
        (lifelines, COX, {}),
    ],
)
def test_the_same_model_agrees(fit, formula, options):
    result = check(fit(), formula, **options)
    assert result.agrees, result.checks.to_string()
    assert result.checks.query("quantity == 'coefficients'").verdict.tolist() == ["agrees"]


@pytest.mark.parametrize(
    ("fit", "formula", "cause"),
    [
        (lambda: smf.glm("answer ~ x", DATA, family=sm.families.Binomial()).fit(), "answer ~ x", "own_flipped"),
        (lambda: LogisticRegression(alpha=0).fit(DATA[["x"]], 1 - DATA.sick), "sick ~ x", "own_flipped"),
        (lambda: smf.ols("y ~ x + I(count^2)", DATA).fit(), "y ~ x + I(count^2)", "own_xor"),
        (lambda: smf.ols("y ~ x + twice", DATA).fit(), "y ~ x + twice", "aliased"),
        (lambda: smf.ols("y ~ x", DATA[:100]).fit(), "y ~ x", "own_rows"),
        (lambda: sm.OLS(DATA.y, DATA[["x"]]).fit(), "y ~ x", "own_columns"),
        (lambda: smf.wls("y ~ x", DATA, weights=DATA.w).fit(), "y ~ x", "own_weights"),
        (lambda: smf.ols("y ~ x", DATA).fit(cov_type="HC3"), "y ~ x", "own_se"),
        (lambda: smf.ols("y ~ x", DATA).fit_regularized(alpha=0.1), "y ~ x", "penalty"),
        (lambda: smf.poisson("count ~ x", DATA).fit(disp=0), "count ~ x + offset(log(exposure))", "own_offset"),
        (lambda: smf.phreg("time ~ x + group", DATA, status="status").fit(), COX, "own_ties"),
        (lambda: smf.phreg("time ~ x", DATA, status="coded").fit(), "Surv(time, coded) ~ x", "own_status"),
        (lambda: lifelines("coded"), "Surv(time, coded) ~ x + group", "own_status"),
        (lambda: lifelines(penalizer=0.1), COX, "penalty"),
        (lambda: LogisticRegression().fit(DUMMIES, DATA.sick), "sick ~ x + group", "penalty"),
        (lambda: LogisticRegression(alpha=0, tol=2e-3).fit(DATA[["x"]], DATA.sick), "sick ~ x", "own_stopping"),
        (lambda: LinearRegression().fit(DATA[["z", "x"]].to_numpy(), DATA.y), "y ~ x + z", "own_unexplained"),
    ],
)
def test_a_difference_gets_its_cause(fit, formula, cause):
    checks = check(fit(), formula).crosscheck.checks
    causes = {each.cause.code for each in checks if (each.setting, each.verdict) == ("aligned", "differs")}
    assert causes == {f"crosscheck_{cause}"}


def test_another_coding_and_another_count_of_parameters_are_no_disagreement():
    result = check(smf.ols("y ~ x + I(x**2)", DATA).fit(), "y ~ poly(x, 2)")
    checks = result.checks.set_index(["setting", "quantity"])
    assert result.agrees and checks.verdict["aligned", "coefficients"] == "not_comparable"
    assert checks.difference["default", "aic"] == pytest.approx(2) and "dk_params" in checks.cause["default", "aic"]
    assert "AIC" in repr(result)


@pytest.mark.parametrize(
    ("model", "says"),
    [(RandomForestRegressor(), "no counterpart"), (LinearRegression(), "not been fitted"), (CoxPHFitter(), "not been")],
)
def test_other_objects_are_refused(model, says):
    with pytest.raises(fb.InputError, match=says):
        check(model, "y ~ x")
