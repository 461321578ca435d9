"""Stepwise selection, tuning, families of candidates and imputation."""

import foldbridge as fb
import numpy as np
import pytest
from cases import EXAMPLES, patients, values
from models.every_kind import RESPONSES, every_kind
from models.plain_fits import INNER_FOLDS, assert_equal_to_r, fit_seed, note_codes, summary_of
from plain_r import plain_r

RIGHT = "x * z + group + exposure + w"


@pytest.mark.parametrize(
    ("kind", "response", "call", "size", "prediction"),
    [
        (fb.lm, "y", "lm(FORMULA, t)", "nrow(t)", "predict(fit, new)"),
        (fb.glm, "sick", "glm(FORMULA, binomial, t)", "nrow(t)", "predict(fit, new, type = 'response')"),
        (
            fb.coxph,
            "Surv(time, status)",
            "coxph(FORMULA, t)",
            "sum(t$status)",
            "1 - summary(survfit(fit, new), times = 3)$surv",
        ),
    ],
)
def test_step_equals_rs_in_the_split_and_in_all_rows(kind, response, call, size, prediction):
    data, formula = patients(), f"{response} ~ {RIGHT}"
    options = {"horizon": 3} if kind is fb.coxph else {}
    result = fb.compare(data, {rule: kind(formula, step=rule) for rule in ("aic", "bic")}, fb.holdout(), **options)
    full = call.replace("FORMULA", formula)
    fits = {
        rule: f"function(t, new, seed) {{ fit <- step({full}, k = {penalty}, trace = 0); {prediction} }}"
        for rule, penalty in {"aic": "2", "bic": f"log({size})"}.items()
    }
    assert_equal_to_r(result, data, fits, tolerance=1e-8)
    summary = summary_of(result, "bic")
    assert "x" in summary.kept_terms and "w" not in summary.kept_terms and summary.kept_share["x"] == 1
    assert note_codes(result, "bic") == ["note_stepwise"]


@pytest.mark.parametrize(
    ("formula", "left"),
    [
        ("y ~ exposure + w", "y ~ 1"),
        ("sick ~ exposure + offset(x)", "sick ~ offset(x)"),
        ("Surv(time, status) ~ exposure + w", "Surv(time, status) ~ 1"),
        ("Surv(time, status) ~ exposure + strata(centre)", "Surv(time, status) ~ strata(centre)"),
        ("Surv(time, status) ~ x + ns(exposure, 3) + cluster(id)", "Surv(time, status) ~ x"),
    ],
)
def test_step_may_drop_every_term_but_no_offset_or_strata(formula, left):
    kind = {"y": fb.lm, "s": fb.glm, "S": fb.coxph}[formula[0]]
    data = patients()
    result = fb.compare(data, {"step": kind(formula, step="bic"), "left": left}, fb.holdout())
    np.testing.assert_allclose(result.predict(data, "step")["prediction"], result.predict(data, "left")["prediction"])
    assert result.predict(data, "step")["prediction"].notna().all()


def test_tuning_equals_an_inner_loop_in_r():
    data = patients()
    model = fb.forest("y ~ x + z", num_trees=20, mtry=[1, 2], min_node_size=[2, 30], inner_folds=4)
    result = fb.compare(data, {"tuned": model}, fb.holdout())
    before = """
    grid <- expand.grid(size = c(2, 30), mtry = 1:2)
    grow <- function(t, new, seed, i) {
      force(i)
      set.seed(seed)
      fit <- ranger::ranger(y ~ x + z, t, num.trees = 20, mtry = grid$mtry[i], min.node.size = grid$size[i])
      predict(fit, new)$predictions
    }
    errors <- function(t, seed) {
      folds <- inner_folds(seed, 1:nrow(t), k = 4)
      error <- function(i, k) mean((grow(t[folds != k, ], t[folds == k, ], seed, i) - t$y[folds == k])^2)
      rowMeans(outer(1:4, 1:4, Vectorize(error)))
    }"""
    fit = "function(t, new, seed) grow(t, new, seed, which.min(errors(t, seed)))"
    assert_equal_to_r(result, data, {"tuned": fit}, tolerance=1e-12, before=before)
    tuning = summary_of(result).tuning
    expected = plain_r(f"{INNER_FOLDS}{before}\nerrors(d, {fit_seed('tuned')})", d=data)
    assert [each.error for each in tuning.points] == pytest.approx(expected, abs=1e-12)
    assert (tuning.metric, tuning.folds, tuning.chosen["min_node_size"]) == ("mse", 4, 30)


@pytest.mark.parametrize(
    ("model", "chosen"),
    [
        (fb.lasso("Surv(time, status) ~ x + z", lambda_=[5, 0.01], alpha=[1]), {"lambda": 0.01}),
        (fb.nnet("sick ~ x + z", decay=[100, 0.5], inner_folds=3), {"decay": 0.5}),
        (fb.robust_cox("Surv(time, status) ~ x + z", trunc=[1e-9, 0.9], inner_folds=3), {"trunc": 0.9}),
        (fb.glm("count ~ x", family="poisson", link=["identity", "log"], inner_folds=3), {"link": "log"}),
    ],
)
def test_tuning_passes_over_a_poor_or_failing_choice(model, chosen):
    assert summary_of(fb.compare(patients(), model, fb.holdout())).tuning.chosen == chosen


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"size": [1, 0]}, "size = 0"),
        ({"size": range(1, 40), "maxit": range(1, 40)}, "1,521 combinations"),
        ({"weights": ["w", "z"]}, "weights"),
        ({"tune": {"weights": ["w", "z"]}}, "weights cannot be tuned"),
        ({"size": [1, 2], "expand": {"size": [1, 2]}}, "both"),
        ({"expand": {"sise": [1, 2]}}, 'Did you mean "size"'),
    ],
)
def test_bad_lists_are_refused(options, complaint):
    with pytest.raises(fb.InputError, match=complaint):
        fb.compare(patients(), fb.nnet("y ~ x", **options), fb.holdout())


def test_a_family_of_polynomials_gives_the_textbook_errors():
    family = fb.lm("mpg ~ poly(horsepower, {degree})", expand={"degree": range(1, 4)})
    result = fb.compare("ISLR::Auto", family, fb.holdout(train=0.5))
    assert list(result.models["name"]) == ["degree 1", "degree 2", "degree 3"]
    assert values(result, "mse") == pytest.approx([23.2660086465, 18.7164594934, 18.7940067974], abs=1e-8)


def test_a_family_over_options_keeps_its_tuning():
    family = fb.lasso("y ~ x + z", alpha=[0.5, 1], expand={"lambda_": ["min", "1se"]}, inner_folds=3)
    result = fb.compare(patients(), {"Net": family}, fb.holdout())
    assert [(each.name, each.options["lambda"], len(each.tuning.points)) for each in result.findings.models] == [
        ("Net (lambda min)", "min", 2),
        ("Net (lambda 1se)", "1se", 2),
    ]


def with_gaps():
    data = patients(120)
    data.loc[::7, "x"] = data.loc[3::11, "group"] = None
    return data


@pytest.mark.parametrize("outcome", RESPONSES)
def test_imputation_is_learnt_from_the_training_rows_and_kept(outcome):
    data, models = with_gaps(), every_kind(outcome, "x + z + group")
    result = fb.compare(data, models, fb.holdout(), missing="impute")
    split = result.splits()
    train = data.iloc[split["row"][split["set"] == "train"] - 1]
    filled = data.fillna({"x": train["x"].median(), "group": train["group"].mode()[0]})
    expected = fb.compare(filled, models, fb.holdout()).predictions()
    np.testing.assert_allclose(result.predictions().iloc[:, -1], expected.iloc[:, -1], atol=1e-8, equal_nan=False)
    fills = {"x": data["x"].median(), "group": "a"}
    for name in models:
        assert summary_of(result, name).imputation == fills
        assert result.predict(data.head(12), name).equals(result.predict(data.head(12).fillna(fills), name))


def test_an_imputed_stratum_is_the_same_in_the_fit_and_in_the_c_index():
    data, formula = with_gaps(), "Surv(time, status) ~ z + strata(group)"
    imputed, filled = (
        fb.compare(each, formula, fb.holdout(), missing="impute") for each in (data, data.fillna({"group": "a"}))
    )
    assert values(imputed, "c_index", "apparent") == values(filled, "c_index", "apparent")


def test_the_example_compares_four_kinds():
    result = fb.run(EXAMPLES / "cox_candidates.toml")
    assert list(result.models["kind"]) == ["coxph", "lasso", "robust_cox", "forest"]
    assert all(0.8 < each < 0.86 for each in values(result, "c_index"))
    assert len(summary_of(result, "Robust Cox").tuning.points) == 4


def test_a_tuned_link_gets_no_likelihood_ratio_test():
    models = ["sick ~ x", fb.glm("sick ~ x + z", link=["logit", "probit"], inner_folds=3)]
    assert fb.compare(patients(), models, fb.holdout()).findings.likelihood_ratio_tests == []
