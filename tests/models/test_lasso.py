import json

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import patients, values
from models.plain_fits import INNER_FOLDS, assert_equal_to_r, coefficients_of, fit_seed, note_codes, summary_of
from plain_r import plain_r

LASSO = """
library(glmnet)
lasso <- function(x, y, folds, rule = "lambda.min", ...) {
  lambda <- if (is.character(rule)) cv.glmnet(x, y, foldid = folds, ...)[[rule]] else rule
  glmnet(x, y, lambda = lambda, control = list(thresh = 1e-16), ...)
}
design <- function(rows, formula = ~ x + z + group + exposure) model.matrix(formula, rows)[, -1]
"""
RIGHT = "x + z + group + exposure"
SURVIVAL = "Surv(time, status) ~ "


def noisy(rows, columns, seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("v")
    data["time"], data["status"] = rng.exponential(np.exp(-data["v0"])), rng.binomial(1, 0.7, rows)
    return data


def test_continuous_outcome_equals_glmnet():
    data = patients()
    models = {
        "min": fb.lasso(f"y ~ {RIGHT}"),
        "1se": fb.lasso(f"y ~ {RIGHT}", lambda_="1se", unpenalised=["group", "exposure"], inner_folds=5),
        "ridge": fb.lasso("y ~ x * group + offset(z)", alpha=0, lambda_=0.3, weights="w"),
    }
    fits = {
        "min": "function(t, new, seed) predict(lasso(design(t), t$y, inner_folds(seed, 1:nrow(t))), design(new))",
        "1se": """function(t, new, seed) predict(lasso(design(t), t$y, inner_folds(seed, 1:nrow(t), k = 5),
            "lambda.1se", penalty.factor = c(1, 1, 0, 0, 0)), design(new))""",
        "ridge": """function(t, new, seed) predict(lasso(design(t, ~ x * group), t$y, NULL, 0.3, alpha = 0,
            weights = t$w, offset = t$z), design(new, ~ x * group), newoffset = new$z)""",
    }
    result = fb.compare(data, models, fb.holdout())
    assert_equal_to_r(result, data, fits, tolerance=1e-6, before=LASSO)
    ridge = summary_of(result, "ridge")
    assert (ridge.aic, ridge.criteria_reason.code, ridge.kept_terms) == (None, "criteria_ridge", None)


def test_binary_outcome_equals_glmnet_with_inner_folds_by_id_and_alphas_compared_on_them():
    data = patients()
    result = fb.compare(data, {"net": fb.lasso(f"sick ~ {RIGHT}", alpha=[0.1, 0.5, 1])}, fb.holdout(), id="id")
    fit = """function(t, new, seed) {
      folds <- inner_folds(seed, t$id, t$sick)
      error <- function(alpha) min(cv.glmnet(design(t), t$sick, family = "binomial", alpha = alpha, foldid = folds)$cvm)
      alpha <- c(0.1, 0.5, 1)[which.min(sapply(c(0.1, 0.5, 1), error))]
      predict(lasso(design(t), t$sick, folds, family = "binomial", alpha = alpha), design(new), type = "response")
    }"""
    assert_equal_to_r(result, data, {"net": fit}, tolerance=1e-6, before=LASSO)
    tuning = summary_of(result).tuning
    assert [each.options["alpha"] for each in tuning.points] == [0.1, 0.5, 1]
    assert tuning.chosen == min(tuning.points, key=lambda each: each.error).options


def test_survival_outcome_equals_glmnet_with_the_baseline_of_survfit():
    data = patients()
    models = {"plain": fb.lasso(SURVIVAL + RIGHT), "strata": fb.lasso(f"{SURVIVAL}{RIGHT} + strata(centre)")}
    fit = """function(t, new, seed) {
      if (!STRATIFIED) t$centre <- new$centre <- "all"
      y <- if (STRATIFIED) stratifySurv(Surv(t$time, t$status), as.integer(t$centre)) else Surv(t$time, t$status)
      folds <- inner_folds(seed, 1:nrow(t), t$status)
      beta <- lasso(scale(design(t), scale = FALSE), y, folds, family = "cox", cox.ties = "efron")$beta[, 1]
      t$eta <- c(design(t) %*% beta)
      new$eta <- c(design(new) %*% beta)
      cox <- coxph(Surv(time, status) ~ eta + strata(centre), t, init = 1, iter.max = 0, model = TRUE)
      1 - predict(cox, transform(new, time = 3), type = "survival")
    }"""
    fits = {"plain": fit.replace("STRATIFIED", "FALSE"), "strata": fit.replace("STRATIFIED", "TRUE")}
    assert_equal_to_r(fb.compare(data, models, fb.holdout(), horizon=3), data, fits, tolerance=1e-6, before=LASSO)


@pytest.mark.parametrize(
    ("data", "formula", "options"),
    [
        # glmnet refuses a time of 0, and uncentred log(protime) stalls it.
        ("survival::pbc", "Surv(pmax(time - 100, 0), status == 2) ~ age + log(bili) + log(protime)", {}),
        (patients(), SURVIVAL + "x * group + offset(z / 3) + strata(centre)", {"weights": "w"}),
        (patients(), SURVIVAL + "x", {}),
        (patients(), "sick ~ x + group + offset(z / 3)", {}),
        (patients(), "y ~ x", {"weights": "w"}),
    ],
)
def test_no_penalty_gives_the_ordinary_regression_and_its_criteria(data, formula, options):
    result = fb.compare(data, {"lasso": fb.lasso(formula, lambda_=0), "plain": formula}, fb.holdout(), **options)
    lasso, plain = result.findings.models
    assert coefficients_of(result, "lasso") == pytest.approx(coefficients_of(result, "plain"), abs=1e-5)
    assert (lasso.aic, lasso.bic) == pytest.approx((plain.aic, plain.bic), abs=1e-6)
    assert lasso.criteria_approximate and lasso.delta_aic is None and lasso.criteria_reason.code == "criteria_penalised"
    assert all(each.se is None and each.p_value is None for each in lasso.coefficients)


def test_nearly_collinear_terms_still_get_a_fit():
    data = patients().assign(
        near=lambda rows: rows["x"] + 1e-3 * rows["exposure"], age=lambda rows: 40 + 10 * rows["z"]
    )
    models = {"lasso": fb.lasso("y ~ x + near + poly(age, 4, raw = TRUE)", lambda_=1e-5), "lm": "y ~ x + z"}
    lasso, lm = values(fb.compare(data, models, fb.holdout()), "mse", "apparent")
    assert 0.9 * lm < lasso <= lm


def test_an_empty_model_predicts_one_risk_for_all():
    data = patients()
    result = fb.compare(data, fb.lasso(SURVIVAL + "x + z", lambda_=10), fb.kfold(k=3))
    assert summary_of(result).kept_terms == []
    assert "note_lasso_empty" in note_codes(result)
    assert result.predict(data)["prediction"].nunique() == 1
    assert values(result, "c_index") == [0.5]


def test_reports_the_path_and_how_often_each_term_was_kept():
    result = fb.compare(patients(), fb.lasso(f"y ~ {RIGHT}", lambda_="1se"), fb.kfold(k=5))
    summary = summary_of(result)
    path = summary.path
    assert path.chosen == path.at_one_se > path.at_minimum == path.penalties[np.argmin(path.error)]
    at_chosen = {term: each[path.penalties.index(path.chosen)] for term, each in path.coefficients.items()}
    assert at_chosen == pytest.approx({term: coefficients_of(result)[term] for term in at_chosen}, abs=1e-3)
    assert summary.kept_terms == [term for term, value in at_chosen.items() if value]
    assert summary.kept_share["x"] == 1 and summary.kept_share.get("exposure", 0) < 0.5
    assert [axis.column for axis in summary.nomogram.axes] == ["x", "group"]


def test_copies_of_a_row_share_an_inner_fold_so_the_bootstrap_keeps_little_noise():
    data = noisy(100, 30, 1).drop(columns=["time", "status"]).rename(columns={"v0": "y"})
    result = fb.compare(data, fb.lasso("y ~ ."), fb.bootstrap(replicates=20, method="oob"))
    assert sum(summary_of(result).kept_share.values()) < 6


def test_a_crowded_cox_path_is_cut_before_glmnets_deviance_overflows():
    data = noisy(60, 50, 3)
    result = fb.compare(data, {"m": fb.lasso(SURVIVAL + ".")}, fb.holdout(train=0.9), metrics=["c_index"])
    code = f"""{INNER_FOLDS}
    curve <- glmnet::cv.glmnet(scale(d[1:50], scale = FALSE), survival::Surv(d$time, d$status), family = "cox",
      cox.ties = "efron", foldid = inner_folds({fit_seed("m")}, 1:60, d$status), control = list(maxit = 2e4))
    curve[c("lambda", "cvm")]"""
    curve, path = plain_r(code, d=data), summary_of(result).path
    steps = len(path.error)
    assert steps < len(curve["cvm"])
    assert path.error == pytest.approx(curve["cvm"][:steps], abs=1e-6)
    assert path.chosen == pytest.approx(curve["lambda"][np.argmin(curve["cvm"][:steps])])
    assert "v0" in summary_of(result).kept_terms and len(summary_of(result).kept_terms) < 15


def test_20000_columns_for_the_lasso_and_a_forest(tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(300, 20_000))).add_prefix("gene")
    data = data.assign(y=3 * data["gene7"] + rng.normal(size=300))
    models = {
        "lasso": fb.lasso("y ~ .", inner_folds=3),
        "forest": fb.forest("y ~ .", num_trees=10, mtry=5000, max_depth=2),
    }
    result = fb.compare(data, models, fb.holdout(), metrics=["mse"])
    lasso, forest = result.findings.models
    assert [each.term for each in lasso.coefficients] == ["(Intercept)", *lasso.kept_terms]
    assert "gene7" in lasso.kept_terms and next(iter(forest.importance)) == "gene7"
    assert values(result, "mse")[0] < 1.6
    result.save(tmp_path, "json")
    stored = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))["models"]
    assert len(json.dumps([each | {"predictors": None} for each in stored])) < 200_000


@pytest.mark.parametrize(
    ("formula", "options", "complaint"),
    [
        ("y ~ x + z", {"unpenalised": "zz"}, '"zz", which is not among its terms: x, z'),
        ("y ~ x + log(z)", {"unpenalised": ["x", "log( z )"]}, "every term is unpenalised"),
        ("y ~ x + z", {"lambda_": "best"}, '"min", "1se" or a number'),
        ("y ~ x + z", {"lambda_": -1}, '"min", "1se" or a number'),
        ("y ~ x + z", {"ties": "efron"}, "ties is for a survival outcome"),
        ("y ~ x + z - 1", {}, "removed intercept"),
        ("y ~ 1", {}, "no predictor"),
    ],
)
def test_refusals(formula, options, complaint):
    with pytest.raises(fb.InputError, match=complaint):
        fb.compare(patients(), fb.lasso(formula, **options), fb.holdout())
