"""lm, glm and coxph against a plain R loop over the same folds."""

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import estimate, patients, warning_codes
from plain_r import plain_r
from pytest import approx

DATA = patients(240, seed=3).assign(flag=lambda d: d.x + d.z > 3, share=lambda d: d["count"].clip(0, 4) / 4, four=4)
HORIZON = 3
SURV = "Surv(time, status) ~ "

CASES = {
    "factor": (fb.lm("y ~ x + z + group"), "lm(%s, d)"),
    "interaction": (fb.lm("y ~ x * group + log(z) + I(x^2) + flag"), "lm(%s, d)"),
    "poly": (fb.lm("y ~ poly(x, 3) * group + scale(z)"), "lm(%s, d)"),
    "poly_without_margin": (fb.lm("y ~ poly(x, 2):z"), "lm(%s, d)"),
    "poly_without_intercept": (fb.lm("y ~ 0 + poly(x, 2)"), "lm(%s, d)"),
    "splines": (fb.lm("y ~ ns(x, 3) + bs(z, df = 4)"), "lm(%s, d)"),
    "relevel": (fb.lm("y ~ relevel(factor(group), ref = 'c') + cut(z, c(0, 2, 4, 6))"), "lm(%s, d)"),
    "weights_offset": (fb.lm("y ~ x + offset(z / 4)", weights="w"), "lm(%s, d, weights = w)"),
    "intercept_only": (fb.lm("y ~ 1"), "lm(%s, d)"),
    "aliased": (fb.lm("y ~ x + I(2 * x) + z"), "lm(%s, d)"),
    "logistic": (fb.glm("sick ~ x + group"), "glm(%s, binomial, d)"),
    "logistic_spline": (fb.glm("sick ~ ns(x, 2) + z", weights="four"), "glm(%s, binomial, d, weights = four)"),
    "probit": (fb.glm("sick ~ x + z", link="probit"), "glm(%s, binomial('probit'), d)"),
    "cloglog": (fb.glm("sick ~ x + z", link="cloglog"), "glm(%s, binomial('cloglog'), d)"),
    "cauchit": (fb.glm("sick ~ x + z", link="cauchit"), "glm(%s, binomial('cauchit'), d)"),
    "quasibinomial": (
        fb.glm("sick ~ x", family="quasibinomial", weights="w"),
        "glm(%s, quasibinomial, d, weights = w)",
    ),
    "proportions": (fb.glm("share ~ x", family="binomial", weights="four"), "glm(%s, binomial, d, weights = four)"),
    "poisson": (fb.glm("count ~ x + offset(log(exposure))", family="poisson"), "glm(%s, poisson, d)"),
    "quasipoisson": (fb.glm("count ~ x + group", family="quasipoisson"), "glm(%s, quasipoisson, d)"),
    "poisson_sqrt": (fb.glm("count ~ z", family="poisson", link="sqrt"), "glm(%s, poisson('sqrt'), d)"),
    "gamma": (fb.glm("positive ~ x + z", family="Gamma"), "glm(%s, Gamma, d)"),
    "gamma_log": (
        fb.glm("positive ~ x", family="Gamma", link="log", weights="w"),
        "glm(%s, Gamma('log'), d, weights = w)",
    ),
    "inverse_gaussian": (fb.glm("positive ~ z", family="inverse.gaussian"), "glm(%s, inverse.gaussian, d)"),
    "gaussian_log": (fb.glm("positive ~ x", link="log"), "glm(%s, gaussian('log'), d)"),
    "quasi": (fb.glm("positive ~ x", family="quasi", link="log", variance="mu^2"), "glm(%s, quasi('log', 'mu^2'), d)"),
    "cox": (fb.coxph(SURV + "x + z + group + flag"), "coxph(%s, d)"),
    "cox_breslow": (fb.coxph(SURV + "poly(x, 2) + group", ties="breslow"), "coxph(%s, d, ties = 'breslow')"),
    "cox_spline": (fb.coxph(SURV + "ns(x, 3) + z * group"), "coxph(%s, d)"),
    "cox_strata": (fb.coxph(SURV + "x + strata(centre) + group"), "coxph(%s, d)"),
    "cox_strata_interaction": (fb.coxph(SURV + "x * strata(group)"), "coxph(%s, d)"),
    "cox_weights": (fb.coxph(SURV + "x + z", weights="w"), "coxph(%s, d, weights = w)"),
    "cox_offset": (fb.coxph(SURV + "x + offset(z / 3)"), "coxph(%s, d)"),
    "cox_cluster": (fb.coxph(SURV + "x + z + cluster(id)"), "coxph(%s, d)"),
    "cox_robust": (fb.coxph(SURV + "x + z", robust=True), "coxph(%s, d, robust = TRUE)"),
}

LOOP = """
library(survival); library(splines)
all$flag <- all$flag == "True"
set.seed(5); fold <- sample(rep(1:4, length.out = nrow(all)))
reference <- function(fitter) {
  held_out <- numeric(nrow(all)); concordances <- NULL
  for (k in 1:4) {
    fit <- fitter(all[fold != k, ]); test <- all[fold == k, ]
    if (inherits(fit, "coxph")) {
      held_out[fold == k] <- vapply(seq_len(nrow(test)), function(i) {
        1 - summary(survfit(fit, test[i, ], se.fit = FALSE), times = 3)$surv
      }, 0)
      test$lp <- round(predict(fit, test, reference = "sample"), 11)
      test$group_of <- if (is.null(fit$strata)) 1 else test[[if (nlevels(fit$strata) == 4) "centre" else "group"]]
      test$w <- if (is.null(fit$weights)) 1 else test$w
      found <- concordance(Surv(time, status) ~ lp + strata(group_of), test, weights = w, reverse = TRUE)
      concordances[k] <- found$concordance
    } else held_out[fold == k] <- predict(fit, test, type = "response")
  }
  fit <- fitter(all)
  list(
    held_out = held_out, c_index = if (length(concordances)) mean(concordances), terms = I(names(coef(fit))),
    estimates = I(coef(fit)), se = I(sqrt(diag(vcov(fit)))), criteria = c(AIC(fit), BIC(fit), -2 * logLik(fit))
  )
}
"""


@pytest.fixture(scope="module")
def references():
    calls = [
        f"{name} = reference(function(d) {(call % model.formula).replace('coxph(', 'coxph(model = TRUE, x = TRUE, ')})"
        for name, (model, call) in CASES.items()
    ]
    return plain_r(LOOP + f"list({', '.join(calls)})", all=DATA)


def numbers(listed):
    return np.array(listed, float)


@pytest.mark.parametrize("refit", ["quick", "formula"])
@pytest.mark.parametrize("name", CASES)
def test_equals_plain_r(references, name, refit):
    model, expected = CASES[name][0], references[name]
    options = {"horizon": HORIZON, "metrics": ["c_index", "brier"]} if model.kind == "coxph" else {"metrics": "c_index"}
    result = fb.compare(DATA, model, fb.kfold(k=4), seed=5, refit=refit, **options)
    assert result.predictions().iloc[:, -1].to_numpy() == approx(expected["held_out"], abs=1e-9)
    coefficients, summary = result.coefficients, result.findings.models[0]
    assert coefficients["term"].tolist() == expected["terms"]
    assert coefficients["estimate"].to_numpy() == approx(numbers(expected["estimates"]), abs=1e-10, nan_ok=True)
    assert coefficients["se"].to_numpy() == approx(numbers(expected["se"]), abs=1e-10, nan_ok=True)
    criteria = numbers([summary.aic, summary.bic, summary.minus2loglik])
    assert criteria == approx(numbers(expected["criteria"]), abs=1e-8, nan_ok=True)
    assert "quick_route_disagreed" not in warning_codes(result)
    if expected["c_index"]:
        assert estimate(result, "c_index").value == approx(expected["c_index"], abs=1e-10)


@pytest.mark.parametrize(
    "right",
    [
        "x:group + group + strata(centre)",
        "ward:group + group + strata(centre) + ward + offset(log(exposure))",
        "strata(centre) + z:x:ward + ward:x + I(z > 3) - 1",
        "z:x + x:strata(centre) + strata(centre)",
    ],
)
def test_a_stratified_cox_model_may_name_an_interaction_before_its_parts(right):
    data = patients(400).assign(ward=lambda data: np.array(["u", "v", "w"])[data.id % 3])
    formula = f"Surv(time, status) ~ {right}"
    expected = plain_r(f"library(survival); as.list(coef(coxph({formula}, d)))", d=data)
    quick, plain = (fb.compare(data, formula, fb.kfold(k=3), refit=refit) for refit in ("quick", "formula"))
    assert {each.term: each.estimate for each in quick.findings.models[0].coefficients} == approx(expected, rel=1e-10)
    assert quick.predictions().score.to_numpy() == approx(plain.predictions().score.to_numpy(), abs=1e-8)


@pytest.mark.parametrize(
    "model",
    [
        fb.lm("y ~ x + (exposure > 1)", step="aic"),
        fb.glm("sick ~ x + (exposure > 1)", step="bic"),
        fb.coxph("Surv(time, status) ~ x + (exposure > 1) + strata(centre)"),
    ],
)
def test_a_comparison_needs_i_where_r_would_lose_its_brackets(model):
    with pytest.raises(fb.InputError, match=r"Write I\(exposure > 1\)"):
        fb.compare(patients(), model, fb.holdout())
    mended = fb.compare(patients(), model.replace(formula=model.formula.replace("+ (", "+ I(")), fb.holdout())
    assert "x" in [each.term for each in mended.findings.models[0].coefficients]


def test_new_rows_need_not_hold_the_reference_level():
    others = DATA[DATA.group != "c"]
    releveled, plain = (
        fb.compare(DATA, f"y ~ {term}", fb.external(source=others), metrics="mse")
        for term in ("relevel(factor(group), ref = 'c')", "group")
    )
    assert estimate(releveled, "mse").value == approx(estimate(plain, "mse").value)


def test_intervals_and_tests_are_r_s():
    expected = plain_r(
        """library(survival)
        linear <- lm(y ~ x + group, d); cox <- coxph(Surv(time, status) ~ x + group, d)
        small <- glm(sick ~ x, binomial, d); large <- glm(sick ~ poly(x, 2) + group, binomial, d)
        list(lm = unname(confint(linear)), p = unname(coef(summary(linear))[, 4]), glm = unname(confint.default(large)),
             cox = unname(confint(cox)), zph = unname(cox.zph(cox)$table[, 3]),
             lrt = anova(small, large, test = "LRT")[2, 5])""",
        d=DATA,
    )
    linear = fb.compare(DATA, "y ~ x + group", fb.holdout()).coefficients
    assert linear[["lower", "upper"]].to_numpy() == approx(numbers(expected["lm"]))
    assert linear["p_value"].tolist() == approx(expected["p"], rel=1e-8, abs=0)
    models = {"small": "sick ~ x", "large": "sick ~ poly(x, 2) + group", "other": "sick ~ z + group"}
    logistic = fb.compare(DATA, models, fb.holdout(), metrics="brier")
    assert logistic.coefficients.query("model == 'large'")[["lower", "upper"]].to_numpy() == approx(
        numbers(expected["glm"])
    )
    (test,) = logistic.findings.likelihood_ratio_tests
    assert (test.smaller, test.larger, test.df, test.p_value) == ("small", "large", 3, approx(expected["lrt"]))
    cox = fb.compare(DATA, SURV + "x + group", fb.holdout(), metrics="brier")
    assert cox.coefficients[["lower", "upper"]].to_numpy() == approx(numbers(expected["cox"]))
    assert [each.p_value for each in cox.findings.models[0].proportional_hazards] == approx(expected["zph"])


def test_a_reader_can_apply_the_cox_model_as_printed():
    result = fb.compare(DATA, SURV + "x + z + offset(exposure)", fb.holdout(), horizon=HORIZON, metrics="brier")
    model = result.findings.models[0]
    eta = DATA[["x", "z"]].to_numpy() @ result.coefficients["estimate"] + DATA.exposure - model.centre
    by_hand = 1 - model.baseline_survival[0].survival ** np.exp(eta)
    assert result.predict(DATA)["prediction"].to_numpy() == approx(by_hand.to_numpy())


@pytest.mark.parametrize("formula", ["sick ~ x + group", SURV + "x + group"])
def test_the_nomogram_reads_off_the_prediction(formula):
    result = fb.compare(DATA, formula, fb.holdout(), metrics="brier")
    nomogram = result.findings.models[0].nomogram
    number, factor = nomogram.axes
    total = nomogram.constant + number.effects[7] + factor.effects[1]
    read_off = np.interp(total, nomogram.scales[0].linear_predictor, nomogram.scales[0].response)
    predicted = result.predict(pd.DataFrame({"x": [number.values[7]], "group": [factor.levels[1]]}))
    assert read_off == approx(predicted["prediction"][0], abs=1e-4)


@pytest.mark.parametrize("formula", ["sick ~ x + exposed", SURV + "x + exposed"])
def test_separation_is_named_and_its_interval_withheld(formula):
    data = DATA.assign(exposed=0)
    data.loc[data.index[(data.sick == 1) & (data.status == 0)][:2], "exposed"] = 1
    result = fb.compare(data, formula, fb.kfold(k=3), metrics="brier")
    (warning,) = [each for each in result.findings.warnings if each.code == "separation"]
    assert (warning.values["names"], warning.serious) == (["exposed"], True)
    assert result.coefficients.set_index("term")["lower"].isna().to_dict().items() >= {("x", False), ("exposed", True)}


def test_a_strong_predictor_is_not_called_separation():
    data = DATA.assign(sick=(6 * DATA.x + np.random.default_rng(1).logistic(size=len(DATA)) > 0).astype(int))
    assert "separation" not in warning_codes(fb.compare(data, "sick ~ x", fb.kfold(), metrics="brier"))


def test_an_indicator_constant_in_one_fold_is_named():
    data = DATA.assign(once=np.arange(len(DATA)) == 7).astype({"once": int})
    result = fb.compare(data, "y ~ x + once", fb.kfold(k=5), metrics="mse")
    (warning,) = [each for each in result.findings.warnings if each.code == "aliased"]
    assert (warning.values["names"], warning.values["count"]) == (["once"], 1)


def test_criteria_are_ranked_only_within_a_likelihood():
    models = {"a": SURV + "x", "b": SURV + "x + z", "stratified": SURV + "x + strata(group)"}
    table = fb.compare(DATA, models, fb.holdout(), metrics="brier").models
    assert table["delta_aic"][:2].tolist() == approx((table["aic"][:2] - table["aic"][:2].min()).tolist())
    assert table["akaike_weight"][:2].sum() == approx(1)
    assert np.isnan(table["delta_aic"][2])


def test_mixed_families_are_selected_by_mse():
    result = fb.compare(DATA, {"p": fb.glm("count ~ x", family="poisson"), "g": fb.lm("count ~ x")}, fb.kfold())
    assert result.findings.verdict.metric == "mse"
    assert result.differences.query("metric == 'deviance'").empty
