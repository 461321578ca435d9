"""Numbers that would mislead are put right, or withheld with the reason."""

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import estimate, patients, warning_codes
from pytest import approx

DATA = patients(300, seed=12)
SURV = "Surv(time, status) ~ "


@pytest.mark.parametrize("seed", range(3))
def test_an_overfitted_model_s_bootstrap_interval_holds_its_estimate(seed):
    rng = np.random.default_rng(seed)
    noise = pd.DataFrame(rng.normal(size=(100, 15))).add_prefix("n").assign(sick=rng.integers(0, 2, 100))
    findings = fb.compare(
        noise, ["sick ~ n0", "sick ~ ."], fb.bootstrap(replicates=100), metrics=["c_index", "brier"]
    ).findings
    assert all(each.lower < each.value < each.upper for each in (*findings.estimates, *findings.differences))


def test_a_forest_is_paired_with_a_regression_under_632_plus():
    models = ["sick ~ x", fb.forest("sick ~ x + z", num_trees=20)]
    (difference,) = fb.compare(
        DATA, models, fb.bootstrap(method=".632+", replicates=20), metrics="brier"
    ).findings.differences
    assert difference.lower < difference.value < difference.upper


def test_centres_with_no_event_do_not_bias_the_summary():
    data = DATA.assign(centre=DATA.index % 10, sick=DATA.sick * (DATA.index % 10 < 6))
    result = fb.compare(data, "sick ~ x", fb.leave_centre_out(column="centre"), metrics="oe_ratio")
    assert result.findings.centre_summaries == [] and "centre_summary_withheld" in warning_codes(result)


def test_a_centre_of_one_row_neither_shows_nor_sways():
    data = DATA.assign(centre=DATA.centre.mask(DATA.index == 0, "lone"), y=DATA.y.mask(DATA.index == 0, 12.34567))
    result = fb.compare(data, "y ~ x", fb.leave_centre_out(column="centre"), metrics="mae")
    assert estimate(result, "mae", group="lone").why.code == "centre_too_small" and estimate(result, "mae").value < 1.1
    assert "12.34567" not in result.findings.model_dump_json()


def test_repeated_ids_withhold_coefficient_intervals_unless_clustered():
    models = [SURV + "x", SURV + "x + cluster(id)"]
    table = fb.compare(DATA, models, fb.holdout(), id="id", metrics="c_index").coefficients
    assert table["p_value"].isna().tolist() == table["lower"].isna().tolist() == [True, False]


@pytest.mark.parametrize("term", ["`cluster(size)`", "I(group == 'cluster(a)')"])
def test_only_a_cluster_term_clusters(term):
    data = DATA.assign(**{"cluster(size)": DATA.z}, group=DATA.group.replace("a", "cluster(a)"))
    table = fb.compare(data, f"y ~ x + {term}", fb.holdout(), id="id", metrics="mse").coefficients
    assert table["p_value"].isna().all()


@pytest.mark.parametrize(
    "right", ["x + strata(factor(group), id)", "I(arm == 'id') + cluster(id)", "`id score` + survival::strata(id)"]
)
def test_an_id_that_only_groups_is_no_predictor(right):
    data = DATA.assign(id=DATA.index % 10, arm=np.where(DATA.x > 0, "id", "other"), **{"id score": DATA.x})
    assert estimate(fb.compare(data, SURV + right, fb.holdout(), id="id", metrics="c_index"), "c_index").value > 0.55


@pytest.mark.parametrize(
    ("column", "right"), [("id", "log(id) + cluster(id)"), ("id", "x:id"), ("strata(no)", "x + `strata(no)`")]
)
def test_an_id_that_is_read_anywhere_else_is_refused(column, right):
    with pytest.raises(fb.InputError, match="predicts from the id"):
        fb.compare(DATA.rename(columns={"id": column}), SURV + right, id=column)


def test_ids_stay_out_of_the_results():
    data = DATA.assign(id="set-" + (DATA.index % 30).astype(str))
    result = fb.compare(data, SURV + "x + strata(id)", fb.kfold(), id="id", metrics="c_index")
    assert estimate(result, "c_index").value > 0.6 and "set-" not in result.findings.model_dump_json()
    with pytest.raises(fb.InputError, match="predicts from the id"):
        fb.compare(data, "y ~ x + id", id="id")


def test_pooled_calibration_is_withheld_where_only_the_folds_differ():
    data = DATA.assign(high=DATA.x > 0)
    result = fb.compare(
        data, {"null": "sick ~ 1", "two": "sick ~ high"}, fb.loocv(), metrics=["ici", "calibration_slope"]
    )
    assert [estimate(result, "ici", name).why.code for name in ("null", "two")] == [
        "constant_prediction",
        "few_distinct_predictions",
    ]
    assert estimate(result, "calibration_slope").value is None
    assert estimate(result, "calibration_slope", "two").value == approx(1, abs=0.1)
    assert result.findings.curves.calibration == []


def test_events_in_person_time_are_a_rate():
    findings = fb.compare(DATA, fb.glm("status ~ x + offset(log(time))", family="poisson"), fb.kfold()).findings
    assert (findings.verdict.metric, findings.models[0].ratio) == ("deviance", "rate")


@pytest.mark.parametrize(
    ("right", "outcome"),
    [("offset_days", "binary"), ("`offset(days)`", "binary"), ("x + (stats::offset (log(time)))", "continuous")],
)
def test_only_an_offset_term_makes_a_rate(right, outcome):
    data = DATA.assign(offset_days=DATA.z, **{"offset(days)": DATA.z})
    result = fb.compare(data, fb.glm(f"status ~ {right}", family="poisson"), fb.holdout(), metrics="c_index")
    assert result.findings.data.outcome.type == outcome


def test_large_weights_give_the_fit_that_small_ones_do():
    small, large = (
        fb.compare(DATA.assign(w=DATA.w * scale), "sick ~ x + z", fb.kfold(), weights="w", metrics="brier")
        for scale in (1, 1000)
    )
    assert estimate(large, "brier").value == approx(estimate(small, "brier").value, rel=1e-6)
    assert "separation" not in warning_codes(large)


def test_one_test_event_gives_no_interval_for_the_c_index():
    external = DATA.assign(sick=(DATA.x.rank() == 290).astype(int))
    result = fb.compare(DATA, "sick ~ x", fb.external(source=external), metrics="c_index")
    assert estimate(result, "c_index").lower is None and "few_test_events" in warning_codes(result)


def test_c_indices_within_different_strata_are_not_ranked():
    result = fb.compare(
        DATA, [SURV + "x + strata(group)", SURV + "x + strata(centre)"], fb.kfold(), metrics=["brier", "c_index"]
    )
    assert "concordance_within_strata" in warning_codes(result) and "c_index" not in result.findings.verdict.best_by


def test_a_factor_with_many_levels_does_not_differ_by_chance():
    data = DATA.assign(ward=[f"w{row % 10}" for row in range(len(DATA))])
    results = [fb.compare(data, "y ~ ward", fb.holdout(), seed=seed, metrics="mse") for seed in range(10)]
    assert sum("cohorts_differ" in warning_codes(each) for each in results) <= 1
