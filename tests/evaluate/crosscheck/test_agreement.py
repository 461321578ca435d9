"""Aligned with R, Python agrees; as it comes, it differs for the cause that is named."""

import foldbridge as fb
import numpy as np
import pytest
from cases import EXAMPLES, patients
from foldbridge.evaluate.crosscheck import trial

DATA = patients(120)
SURVIVAL = "Surv(time, status) ~ "
FEW = ["brier", "c_index"]  # the intervals of the other metrics would take most of the time
THREE = fb.kfold(k=3)


def found(result, setting, verdict, library="statsmodels"):
    """By model and quantity, the code of each cause, less its prefix."""
    return {
        (each.model, each.quantity): each.cause and each.cause.code.removeprefix("crosscheck_")
        for each in result.crosscheck.checks
        if (each.setting, each.verdict, each.library) == (setting, verdict, library)
    }


def assert_all_agree(result, *quantities, library="statsmodels"):
    assert result.agrees, result.checks.query("setting == 'aligned' and verdict == 'differs'").to_string()
    wanted = {(model.name, quantity) for model in result.findings.models for quantity in quantities}
    assert wanted <= found(result, "aligned", "agrees", library).keys()


def test_the_linear_example_agrees_within_1e_8():
    result = fb.crosscheck(EXAMPLES / "auto.toml", against="sklearn")
    assert_all_agree(result, "coefficients", "se", "loglik", "aic", "bic", "predictions", "mse", "c_index")
    assert_all_agree(result, "mse", "c_index", library="foldbridge")
    assert result.checks.query("setting == 'aligned'").difference.max() < 1e-8
    assert set(found(result, "default", "differs").values()) == {"dispersion_counted"}
    assert result.crosscheck.validation == "kfold" and not result.crosscheck.notes


def test_python_builds_the_design_that_r_does():
    data = DATA.assign(flag=DATA.exposure > 1, grade=DATA.centre, lambda_=DATA.w).rename(
        columns={"w": "__import__('os')"}
    )
    rights = [
        "group * x + flag",
        "0 + x + group:flag + group",
        "(x + z + group)^2 - x:z",
        "group / x + z %in% flag - 1",
        "x:group + centre:flag",
        "grade * z",
        "poly(x, 3) + scale(z):group + poly(exposure, 2, raw = TRUE)",
        "I(z^2) + log(z) + pmax(x, 0) + I(x > 0 & group != 'a') + ifelse(flag, x, -z) + offset(exposure)",
        "relevel(group, ref = 'c') * factor(ceiling(exposure))",
        "x + I(2 * x) + `__import__('os')` + lambda_",
        "1",
    ]
    result = fb.crosscheck(data, [f"y ~ {each}" for each in rights], THREE, types={"grade": "ordered"})
    assert_all_agree(result, "coefficients", "se", "aic", "predictions", "mse", "c_index")
    assert "crosscheck_borrowed" not in {note.code for note in result.crosscheck.notes}
    assert found(result, "default", "differs")[rights[-2], "coefficients"] == "aliased"
    assert found(result, "default", "differs")[rights[7], "predictions"] == "offset"


def test_a_borrowed_basis_is_declared():
    result = fb.crosscheck(DATA, "y ~ ns(x, 3) + cut(z, c(0, 2, 4, 6)) + scale(exposure, center = 1) + group", THREE)
    assert_all_agree(result, "coefficients", "predictions")
    (note,) = result.crosscheck.notes
    assert "only the solver" in note.text and len(note.values["terms"]) == 3


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    ("outcome", "families"),
    [
        ("sick", {"binomial": "logit probit cloglog cauchit", "quasibinomial": "logit"}),
        ("count", {"poisson": "log sqrt", "quasipoisson": "log"}),
        ("positive", {"Gamma": "inverse log identity", "inverse.gaussian": "1/mu^2 log", "gaussian": "identity log"}),
    ],
)
def test_every_family_and_link(outcome, families, weights):
    models = {
        f"{family} {link}": fb.glm(f"{outcome} ~ x + group", family=family, link=link)
        for family, links in families.items()
        for link in links.split()
    }
    error = {"sick": "brier", "count": "deviance", "positive": "mse"}[outcome]
    result = fb.crosscheck(DATA, models, THREE, weights=weights, metrics=[error, "c_index"])
    assert_all_agree(result, "coefficients", "se", "predictions", error, "c_index")
    assert {name for name, quantity in found(result, "aligned", "agrees") if quantity == "aic"} == {
        name for name in models if "quasi" not in name
    }
    if outcome == "positive":
        assert found(result, "default", "differs")["Gamma log", "loglik"] == "glm_likelihood"


def test_proportions_and_the_quasi_family():
    data = DATA.assign(trials=DATA["count"] + 4, share=(DATA["count"] + DATA.sick) / (DATA["count"] + 4))
    models = {
        "B": fb.glm("share ~ x", family="binomial"),
        "Q": fb.glm("share ~ x", family="quasi", variance="mu", link="log"),
    }
    result = fb.crosscheck(data, models, THREE, weights="trials")
    assert_all_agree(result, "coefficients", "se", "predictions")
    assert ("B", "aic") in found(result, "aligned", "agrees")


def test_cox_models_in_both_libraries():
    data = DATA.assign(time=DATA.time - DATA.time.min())
    models = {
        "Efron": SURVIVAL + "x + group",
        "Robust": SURVIVAL + "x * strata(group) + z + cluster(id)",
        "Breslow": fb.coxph(SURVIVAL + "x + offset(exposure)", ties="breslow", robust=True),
    }
    result = fb.crosscheck(data, models, THREE, horizon=2.9, metrics=FEW, against=["lifelines"])
    assert_all_agree(result, "coefficients", "se", "loglik", "aic", "bic", "predictions", "brier", "c_index")
    assert found(result, "default", "differs")["Efron", "coefficients"] == "efron"
    assert found(result, "default", "differs")["Robust", "se"] == "sandwich"
    assert found(result, "default", "differs", "lifelines")["Efron", "predictions"] == "baseline"
    assert found(result, "default", "differs", "lifelines")["Robust", "se"] == "sandwich"
    assert found(result, "aligned", "not_comparable", "lifelines") == {("Breslow", "coefficients"): "no_tie_method"}


def test_a_weighted_cox_model_needs_lifelines():
    result = fb.crosscheck(DATA, {"W": SURVIVAL + "x + z"}, THREE, weights="w", against="lifelines")
    assert_all_agree(result, "coefficients", "se", "aic", "predictions", "brier", "c_index", library="lifelines")
    assert found(result, "aligned", "not_comparable") == {("W", "coefficients"): "no_cox_weights"}


@pytest.mark.parametrize(
    ("formula", "family"), [("sick ~ x + group", "binomial"), ("count ~ x + offset(z / 99)", "poisson")]
)
def test_scikit_learn_penalises_by_default(formula, family):
    result = fb.crosscheck(
        DATA, {"M": fb.glm(formula, family=family)}, THREE, metrics="c_index", against="scikit-learn"
    )
    assert_all_agree(result, "coefficients", "predictions", "c_index", library="sklearn")
    assert found(result, "default", "differs", "sklearn")["M", "coefficients"] == "penalty"


@pytest.mark.parametrize("outcome", ["y", "sick"])
def test_the_lasso_at_the_penalty_that_r_used(outcome):
    formula = f"{outcome} ~ x + z + group + exposure"
    models = {"Fixed": fb.lasso(formula, lambda_=0.03, alpha=0.5), "Searched": fb.lasso(formula, inner_folds=3)}
    result = fb.crosscheck(DATA, models, THREE, against="sklearn", weights="w")
    assert_all_agree(result, "coefficients", library="sklearn")
    assert ("Fixed", "predictions") in found(result, "aligned", "agrees", "sklearn")
    assert found(result, "default", "differs", "sklearn")["Fixed", "coefficients"] == "lasso_scale"
    assert found(result, "aligned", "not_comparable", "sklearn")["Searched", "predictions"] == "chosen_in_r"


def test_the_lasso_reaches_the_optimum_among_correlated_terms():
    model = fb.lasso("I(mpg > 23) ~ cylinders + displacement + horsepower + weight + acceleration + year", lambda_=0.05)
    result = fb.crosscheck(EXAMPLES / "auto.csv", model, fb.holdout(), against="sklearn")
    assert_all_agree(result, "coefficients", "predictions", library="sklearn")


def test_outcomes_that_are_close_together_are_not_tied():
    result = fb.crosscheck(DATA.assign(y=DATA.y * 1e-9, x=DATA.x * 1e9), "y ~ x + z", THREE)
    assert_all_agree(result, "c_index", library="foldbridge")


def test_a_wide_lasso_lists_only_the_terms_kept():
    noise = {f"n{at}": each for at, each in enumerate(np.random.default_rng(1).normal(size=(60, len(DATA))))}
    result = fb.crosscheck(DATA[["y", "x"]].assign(**noise), fb.lasso("y ~ .", lambda_=0.1), THREE, against="sklearn")
    assert len(result.findings.models[0].coefficients) < 60
    assert_all_agree(result, "coefficients", "predictions", library="sklearn")


@pytest.mark.parametrize(
    "scheme",
    [
        fb.holdout(),
        fb.holdout(repeats=2, share_splits=False),
        fb.kfold(k=4, style="cv.glm"),
        fb.bootstrap(replicates=3),
        fb.leave_centre_out(column="centre"),
        fb.external(source=patients(60, seed=2).replace({"group": {"c": "b"}}), horizon=2),
    ],
    ids=lambda scheme: scheme.scheme,
)
def test_every_scheme_with_gaps_and_a_rare_level(scheme):
    data = DATA.copy()
    data.loc[::7, "x"], data.loc[5::13, "group"], data.loc[2, "group"] = np.nan, None, "rare"
    result = fb.crosscheck(
        data, [SURVIVAL + "x + group", SURVIVAL + "z"], scheme, missing="impute", horizon=3, metrics=FEW
    )
    assert result.agrees
    assert {("z", "predictions"), ("z", "brier"), ("z", "c_index")} <= found(result, "aligned", "agrees").keys()
    assert_all_agree(result, "coefficients")
    assert_all_agree(result, "brier", "c_index", library="foldbridge")


def test_a_stratum_that_is_imputed():
    data = DATA.assign(group=DATA.group.mask(DATA.index % 8 == 0))
    assert_all_agree(fb.crosscheck(data, SURVIVAL + "x + strata(group)", THREE, missing="impute"), "brier", "c_index")


def test_leaving_one_out_in_full_and_sampled(monkeypatch):
    result = fb.compare(DATA, {"M": "y ~ x"}, fb.loocv(), weights="w")
    full = fb.crosscheck(result)
    assert_all_agree(full, "predictions", "mse")
    assert found(full, "aligned", "not_comparable") == {("M", "c_index"): "no_ranking_under_loocv"}
    monkeypatch.setattr(trial, "MOST_SPLITS", 100)
    sampled = fb.crosscheck(result)
    assert_all_agree(sampled, "predictions", "mse")
    assert "50 of the 120 splits" in sampled.crosscheck.notes[0].text


def test_a_large_test_set_is_ranked_by_halves():
    assert_all_agree(fb.crosscheck(patients(1500), "y ~ z + group", fb.holdout(train=0.3), weights="w"), "c_index")


def test_what_cannot_be_compared_says_why():
    models = {
        "Forest": fb.forest("sick ~ x"),
        "Step": fb.glm("sick ~ exposure + x * group + w", step="aic"),
        "Tuned": fb.glm("sick ~ x", link=["logit", "cloglog"], inner_folds=3),
    }
    result = fb.crosscheck(DATA, models, THREE, metrics=FEW)
    assert_all_agree(result, "brier", "c_index", library="foldbridge")
    assert found(result, "aligned", "not_comparable") == {
        ("Forest", "predictions"): "kind",
        ("Step", "predictions"): "chosen_in_r",
        ("Tuned", "predictions"): "chosen_in_r",
    }
    assert {("Step", "coefficients"), ("Tuned", "aic")} <= found(result, "aligned", "agrees").keys()


def test_an_infinite_coefficient_is_not_a_disagreement():
    data = DATA.assign(marker=(DATA.status == 0) & (DATA.x > 0))
    result = fb.crosscheck(data, {"M": SURVIVAL + "z + marker"}, THREE, metrics=FEW)
    assert result.agrees and found(result, "aligned", "not_comparable")["M", "coefficients"] == "unsettled"
