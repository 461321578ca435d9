"""How splits are scored and combined, with the ways that other tools get it wrong."""

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import estimate, patients, values, warning_codes
from pytest import approx
from scipy import stats

DATA = patients(200, seed=8)
SURV = "Surv(time, status) ~ "


def squared_errors(result, data=DATA):
    held_out = result.predictions()
    return held_out.assign(y=data.y.to_numpy()[held_out["row"] - 1]).eval("loss = (y - prediction) ** 2")


def test_intervals_and_paired_differences_are_nadeau_bengio():
    result = fb.compare(DATA, {"a": "y ~ x", "b": "y ~ x + z"}, fb.kfold(k=5, repeats=3), metrics=["mse", "rmse"])
    folds = squared_errors(result).pivot_table("loss", ["repeat", "fold"], "model", observed=True)

    def expected(scores):
        reach = stats.t.ppf(0.975, 14) * np.sqrt((1 / 15 + 1 / 4) * scores.var())
        return scores.mean() + np.array([0, -reach, reach])

    mse, rmse, difference = estimate(result, "mse"), estimate(result, "rmse"), result.findings.differences[0]
    assert [mse.value, mse.lower, mse.upper] == approx(expected(folds["a"]))
    assert [rmse.value, rmse.lower, rmse.upper] == approx(np.sqrt(expected(folds["a"])))
    assert [difference.value, difference.lower, difference.upper] == approx(expected(folds["b"] - folds["a"]))
    assert (mse.method, difference.model, difference.reference) == ("nadeau_bengio", "b", "a")


def test_stratifying_does_not_narrow_the_interval_of_a_loss():
    data = patients(1500).assign(sick=lambda d: (d.w > 2.7).astype(int))  # rare, and all but unrelated to x
    result = fb.compare(data, "sick ~ x", metrics="brier")
    assert estimate(result, "brier").se == approx(estimate(result, "brier", validation="apparent").se, rel=0.05)


def test_a_hold_out_gets_the_closed_form_or_a_bootstrap_on_request():
    result = fb.compare(
        DATA, "y ~ x", [fb.holdout(), fb.holdout(name="b", interval="bootstrap")], interval_replicates=2000
    )
    closed, resampled = estimate(result, "mse"), estimate(result, "mse", validation="b")
    assert (closed.lower, closed.upper) == approx(
        stats.ttest_1samp(squared_errors(result)["loss"], 0).confidence_interval()
    )
    assert (closed.method, resampled.method) == ("influence", "row_bootstrap")
    for metric in ("mse", "c_index", "r2"):
        assert estimate(result, metric, validation="b").se == approx(estimate(result, metric).se, rel=0.15)


def test_rows_of_one_id_do_not_narrow_an_interval():
    single = DATA.assign(id=np.arange(len(DATA)))
    once, thrice = (
        fb.compare(DATA, "sick ~ x", fb.external(source=each), id="id") for each in (single, pd.concat([single] * 3))
    )
    for metric in ("brier", "c_index", "calibration_slope"):
        assert estimate(thrice, metric).se == approx(estimate(once, metric).se, rel=0.2)


def test_a_large_set_s_subsampled_interval_has_the_right_width():
    result = fb.compare(patients(30_000), "sick ~ x", fb.kfold(k=2), metrics="calibration_slope")
    assert estimate(result, "calibration_slope").se == approx(
        estimate(result, "calibration_slope", validation="apparent").se, rel=0.15
    )


def test_r2_and_the_slope_are_pooled_within_each_repeat():
    result = fb.compare(DATA[:40], "y ~ x + z + group", fb.kfold(repeats=2))
    repeats = [each for _, each in squared_errors(result).groupby("repeat")]
    assert estimate(result, "r2").value == approx(
        np.mean([1 - each.loss.mean() / each.y.var(ddof=0) for each in repeats])
    )
    slopes = [np.polyfit(each.prediction, each.y, 1)[0] for each in repeats]
    assert estimate(result, "calibration_slope").value == approx(np.mean(slopes))


def test_loocv_withholds_the_c_index_and_roots_the_mean():
    result = fb.compare(DATA, "y ~ x", fb.loocv())
    assert estimate(result, "c_index").value is None and "k-fold" in estimate(result, "c_index").reason
    assert estimate(result, "rmse").value == approx(np.sqrt(squared_errors(result)["loss"].mean()))
    assert estimate(result, "mse").split_values == []


def test_loocv_keeps_the_weights_and_every_survival_row():
    weighted = fb.compare(DATA, "y ~ x", fb.loocv(), weights="w", metrics="mse")
    assert estimate(weighted, "mse").value == approx(np.average(squared_errors(weighted)["loss"], weights=DATA.w))
    survival = fb.compare(DATA, SURV + "x", fb.loocv(), metrics="brier")
    assert estimate(survival, "brier").undefined_splits == 0
    assert estimate(survival, "brier").value == approx(
        estimate(survival, "brier", validation="apparent").value, rel=0.05
    )


def test_pure_noise_ranks_at_chance():
    scores = [
        estimate(fb.compare(patients(100, seed), "sick ~ w", fb.kfold(), metrics="c_index"), "c_index").value
        for seed in range(30)
    ]
    assert np.mean(scores) == approx(0.5, abs=0.04)


def test_a_fold_with_no_comparable_pair_is_counted():
    data = DATA.assign(sick=(np.arange(len(DATA)) < 6).astype(int))
    result = fb.compare(data, "sick ~ x", fb.kfold(stratify=True), metrics="c_index")
    assert (estimate(result, "c_index").undefined_splits, len(estimate(result, "c_index").split_values)) == (4, 6)
    assert {"undefined_splits", "few_events"} <= warning_codes(result)


def test_a_level_met_only_in_test_rows_goes_unscored_for_every_model():
    data = DATA.assign(group=DATA.group.mask(DATA.index == 5, "new"))
    result = fb.compare(data, {"plain": "y ~ x", "factor": "y ~ x + group"}, fb.kfold(), metrics="mse")
    scored = squared_errors(result).query("row != 6").groupby(["model", "fold"], observed=True)["loss"].mean()
    assert values(result, "mse") == approx([scored["plain"].mean(), scored["factor"].mean()])
    assert result.findings.validations[0].unscored_rows == 1 and "unscored_rows" in warning_codes(result)


@pytest.mark.parametrize("formula", ["y ~ x + once", "sick ~ x * factor(once)", SURV + "x + once"])
def test_a_factor_left_with_one_level_costs_only_the_odd_row(formula):
    data = DATA.assign(once=np.where(DATA.index == 5, "yes", "no"))
    result = fb.compare(data, formula, fb.kfold(k=4), metrics="c_index")
    summary, held_out = result.findings.validations[0], result.predictions()
    assert (summary.failed_splits, summary.unscored_rows) == (0, 1)
    fold = (held_out["fold"] == held_out["fold"][5]) & (held_out.index != 5)
    without = fb.compare(data, formula.partition("~")[0] + "~ x", fb.kfold(k=4), metrics="c_index").predictions()
    assert np.diff(held_out["score"][fold]) == approx(np.diff(without["score"][fold]))


def test_cox_does_not_score_an_unseen_level_as_another():
    result = fb.compare("survival::lung", SURV + "age + factor(ph.ecog)", fb.kfold(), metrics="c_index")
    assert result.predictions()["score"].isna().sum() == result.findings.validations[0].unscored_rows == 1


@pytest.mark.parametrize("scheme", [fb.kfold(), fb.bootstrap(replicates=10)])
def test_a_model_that_would_cost_many_rows_is_withheld_and_costs_none(scheme):
    data = DATA.assign(ward=[f"w{row % 150}" for row in range(len(DATA))])
    both = fb.compare(data, {"plain": "y ~ x", "wards": "y ~ x + ward"}, scheme, metrics="mse")
    assert values(both, "mse") == [*values(fb.compare(data, "y ~ x", scheme, metrics="mse"), "mse"), None]
    assert estimate(both, "mse", "wards").why.code == "too_many_unseen_levels"


def test_a_failed_split_is_left_out_for_every_model_up_to_a_fifth():
    data = DATA.assign(dose=np.where(DATA.index == 5, 2, DATA.index % 2))  # a quadratic needs three distinct values
    models = {"plain": "y ~ x", "fragile": "y ~ x + poly(dose, 2)"}
    result = fb.compare(data, models, fb.kfold(), metrics="mse")
    errors = squared_errors(result).query("model == 'plain'")
    kept = errors[errors["fold"] != errors["fold"].iloc[5]]
    assert estimate(result, "mse").value == approx(kept.groupby("fold")["loss"].mean().mean())
    assert result.findings.validations[0].failed_splits == 1 and {"fit_failed", "failed_splits"} <= warning_codes(
        result
    )
    few = fb.compare(data, models, fb.kfold(k=4), metrics="mse")
    assert estimate(few, "mse", "fragile").why.code == "too_many_failures"
    assert len(estimate(few, "mse").split_values) == 4


@pytest.mark.parametrize("formula", ["y ~ x + z", "sick ~ poly(x, 2)", SURV + "ns(x, 2) + group", SURV + "x + z"])
def test_held_out_outcomes_never_reach_their_own_predictions(formula):
    options = {"metrics": "brier", "horizon": 2} if formula.startswith(SURV) else {"metrics": "c_index"}
    before = fb.compare(DATA, formula, fb.kfold(k=4), **options).predictions()
    in_fold = (before["fold"] == 2).to_numpy()
    changed = DATA.copy()
    changed.loc[in_fold, ["y", "sick", "time", "status"]] = patients(200, 99).loc[
        in_fold, ["y", "sick", "time", "status"]
    ]
    after = fb.compare(changed, formula, fb.kfold(k=4), **options).predictions()
    assert after[in_fold].equals(before[in_fold]) and not after[~in_fold].equals(before[~in_fold])


def test_other_models_validations_and_workers_change_no_number():
    schemes = [fb.kfold(repeats=2), fb.bootstrap(replicates=20), fb.holdout()]
    alone = fb.compare(DATA, {"a": SURV + "x + z"}, schemes, jobs=1, interval_replicates=50)
    crowded = fb.compare(
        DATA, {"b": SURV + "z", "a": SURV + "x + z"}, [fb.loocv(), *schemes[::-1]], jobs=2, interval_replicates=50
    )
    assert {each.model_dump_json() for each in alone.findings.estimates} <= {
        each.model_dump_json() for each in crowded.findings.estimates
    }
    assert fb.compare(DATA, {"a": SURV + "x + z"}, schemes, jobs=2, interval_replicates=50).findings == alone.findings


@pytest.mark.parametrize("formula", ["y ~ x + z", "sick ~ x + z", SURV + "x + z"])
def test_every_estimate_has_an_interval_or_a_reason(formula):
    schemes = [
        fb.kfold(),
        fb.holdout(),
        fb.holdout(name="many", repeats=5),
        fb.loocv(),
        fb.leave_centre_out(column="centre"),
    ]
    schemes += [fb.bootstrap(name=each, method=each, replicates=20) for each in ("optimism", "oob", ".632", ".632+")]
    findings = fb.compare(DATA, formula, schemes, interval_replicates=50).findings
    for each in findings.estimates:
        if (each.validation, each.metric) == ("holdout", "cv_deviance"):  # one split, and no sum over rows
            assert each.why_no_interval.code == "interval_unavailable"
        else:
            assert each.reason if each.value is None else (each.method and each.lower <= each.upper), each
    withheld = {each.why.code for each in findings.estimates if each.why}
    assert withheld <= {"no_ranking_under_loocv", "no_information_rate"}


def test_a_small_training_share_is_warned_of():
    codes = [warning_codes(fb.compare(DATA[:199], "y ~ x", fb.holdout(train=share))) for share in (0.3, 0.5)]
    assert ["small_training_share" in each for each in codes] == [True, False]
