import foldbridge as fb
import pytest
from cases import patients, warning_codes

DATA = patients(300, seed=2)


def test_a_clear_winner():
    verdict = fb.compare(DATA, {"noise": "y ~ w", "signal": "y ~ x + z"}, fb.kfold()).findings.verdict
    assert (verdict.leader, verdict.runner_up, verdict.clear, verdict.simplest) == ("signal", "noise", True, "signal")
    assert verdict.best_by == dict.fromkeys(["mse", "c_index", "aic", "bic"], "signal")


def test_no_clear_difference_names_the_simplest_model_within_one_standard_error():
    models = {f"degree {degree}": f"mpg ~ poly(horsepower, {degree})" for degree in (1, 2, 7)}
    verdict = fb.compare("ISLR::Auto", models, fb.kfold()).findings.verdict
    assert (verdict.leader, verdict.clear, verdict.level_with, verdict.simplest) == (
        "degree 7",
        False,
        ["degree 2"],
        "degree 2",
    )
    assert (verdict.best_by["aic"], verdict.best_by["bic"]) == ("degree 7", "degree 2")


def test_two_spellings_of_one_model_do_not_differ():
    verdict = fb.compare(DATA, {"a": "y ~ x + I(x^2)", "b": "y ~ poly(x, 2)"}, fb.loocv()).findings.verdict
    assert (verdict.leader, verdict.clear) == ("a", False)


def test_unshared_splits_give_no_paired_difference():
    findings = fb.compare(DATA, ["y ~ w", "y ~ x"], fb.kfold(share_splits=False)).findings
    assert (findings.differences, findings.verdict.clear, findings.selected) == ([], None, "x")


def test_selection_prefers_kfold_and_follows_select_by():
    schemes = [fb.holdout(), fb.bootstrap(replicates=5), fb.loocv(), fb.kfold(name="cv")]
    verdict = fb.compare(DATA, ["y ~ w", "y ~ x"], schemes, metrics="mse", select_by="c_index").findings.verdict
    assert (verdict.validation, verdict.metric, verdict.leader) == ("cv", "c_index", "x")


def test_nothing_is_selected_by_a_withheld_metric():
    result = fb.compare(DATA, ["y ~ w", "y ~ x"], fb.loocv(), select_by="c_index")
    assert result.selected is None and "nothing_selected" in warning_codes(result)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ x", {"metrics": "msee"}, 'Did you mean "mse"'),
        ("y ~ x", {"metrics": "brier"}, "does not suit a continuous outcome"),
        ("y ~ x", {"horizon": 5}, "horizon is for a survival outcome"),
        ("Surv(time, status) ~ x", {"horizon": 1825}, "past the longest follow-up"),
        ("y ~ x", {"sede": 2}, 'Did you mean "seed"'),
        (fb.coxph("y ~ x"), {}, "fits survival outcomes"),
        (fb.glm("y ~ x", family="poisson"), {}, "0 or more"),
        ("y ~ x + strata(group)", {}, "survival models"),
    ],
)
def test_refusals_name_the_cause(formula, options, words):
    with pytest.raises(fb.InputError, match=words):
        fb.compare(DATA, formula, **options)
