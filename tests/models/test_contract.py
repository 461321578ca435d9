"""What every kind must do."""

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import patients, values
from foldbridge.models import KINDS
from models.every_kind import RESPONSES, every_kind, kinds_for, model_of, selecting_and_tuned

RIGHT = "x + poly(z, 2) + group"
OPTIONS = {"continuous": {}, "binary": {}, "survival": {"horizon": 3}}


def run(data, outcome, models=None, validation=None, right=RIGHT, **options):
    models = models or every_kind(outcome, right) | selecting_and_tuned(outcome, right)
    return fb.compare(data, models, validation or fb.kfold(k=3), **OPTIONS[outcome] | {"jobs": 1} | options)


def names(result):
    return [each.name for each in result.findings.models]


@pytest.fixture(scope="module", params=RESPONSES)
def outcome(request):
    return request.param


@pytest.fixture(scope="module")
def result(outcome):
    return run(patients(120), outcome)


def test_every_kind_is_covered():
    assert {kind for outcome in RESPONSES for kind in kinds_for(outcome)} == set(KINDS)


def test_every_kind_scores_every_row_in_the_right_direction(result):
    assert not result.predictions().isna().any(axis=None)
    assert min(values(result, "c_index")) > 0.55


def test_neither_jobs_nor_the_order_of_columns_and_models_changes_a_number(result, outcome):
    models = every_kind(outcome, RIGHT) | selecting_and_tuned(outcome, RIGHT)
    again = run(patients(120).iloc[:, ::-1], outcome, dict(reversed(models.items())), jobs=2)
    keys = ["validation", "model", "metric"]
    ours, theirs = (each.estimates.set_index(keys).sort_index() for each in (result, again))
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def test_a_row_gets_the_same_prediction_alone_and_in_any_batch(result):
    new = patients(20, seed=5)
    for name in names(result):
        batch = result.predict(new, name)
        assert batch["prediction"].notna().all()
        pd.testing.assert_frame_equal(
            result.predict(new.iloc[::-1, ::-1], name).sort_index(), batch, atol=1e-13, rtol=0
        )
        pd.testing.assert_frame_equal(result.predict(new.iloc[[7]], name), batch.iloc[[7]], atol=1e-13, rtol=0)


@pytest.mark.parametrize("right", ["x + group", "x + factor(code)"])
def test_a_level_that_training_lacks_is_never_scored(outcome, right):
    data = patients(120)
    data.loc[17, "group"] = "rare"
    data["code"] = data["group"].map({"a": 1, "b": 2, "c": 3, "rare": 4})
    result = run(data, outcome, every_kind(outcome, right))
    held_out = result.predictions()
    assert set(held_out["model"]) == set(names(result))
    assert held_out.iloc[:, -2:].isna().eq(held_out["row"] == 18, axis=0).all(axis=None)
    new = data.head(3).assign(group=["a", "new", "b"], code=[1, 9, 2])
    for name in names(result):
        found = result.predict(new, name)
        assert found["prediction"].isna().tolist() == found["reason"].notna().tolist() == [False, True, False]


def test_held_out_outcomes_change_no_prediction(outcome):
    data = patients(120)
    data.loc[::9, "x"] = np.nan
    options = {"validation": fb.holdout(), "missing": "impute"}
    before = run(data, outcome, **options).predictions()
    tested = before["row"].unique() - 1
    data.loc[tested, ["y", "time"]] = data.loc[tested, ["y", "time"]].to_numpy() * 3 + 0.1
    data.loc[tested, ["sick", "status"]] = 1 - data.loc[tested, ["sick", "status"]]
    pd.testing.assert_frame_equal(run(data, outcome, **options).predictions(), before, check_exact=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("feature", ["offset(log(exposure))", "strata(centre)", "x:z", "weights"])
def test_a_feature_is_used_or_refused_by_name(kind, feature):
    outcome = "survival" if kind in kinds_for("survival") else "continuous"

    def predictions(right, **options):
        options |= {"lambda_": 1e-4} if kind == "lasso" else {}  # so that it keeps the term
        return run(patients(120), outcome, {"m": model_of(kind, outcome, right, **options)}, fb.holdout()).predictions()

    try:
        found = predictions("x + z", weights="w") if feature == "weights" else predictions(f"x + z + {feature}")
    except fb.InputError as error:
        assert feature.partition("(")[0] in str(error).rpartition("cannot be used with")[2]
    else:
        assert not np.allclose(found.iloc[:, -1], predictions("x + z").iloc[:, -1])


def test_awkward_columns_under_the_bootstrap_and_external_validation(outcome):
    data = patients(150).rename(columns={"x": "年龄 (岁)", "group": "tumour stage"})
    data["high"], data["grade"] = data["z"] > 3, pd.cut(data["z"], 3, labels=["low", "mid", "top"])
    right = "`年龄 (岁)` + `tumour stage` + high + grade"
    models = every_kind(outcome, right) | {
        "free": model_of("lasso", outcome, right, unpenalised="tumour stage", lambda_=9)
    }
    validation = [fb.external(column="centre", values=["east"]), fb.bootstrap(replicates=3, method=".632+")]
    result = run(data, outcome, models, validation)
    assert min(values(result, "c_index")[:-1]) > 0.55 and None not in values(result, "c_index", "bootstrap")
    assert result.findings.models[-1].kept_terms == ["`tumour stage`b", "`tumour stage`c"]
    external = result.predictions("external")
    for name in models:
        expected = result.predict(data[data["centre"] == "east"], name)["prediction"]
        np.testing.assert_allclose(external[external["model"] == name].iloc[:, -1], expected, equal_nan=False)


def test_no_risk_is_given_past_the_training_follow_up():
    data = patients(120)
    data.loc[0, ["time", "status"]] = 30, 0
    result = run(data, "survival", every_kind("survival", "x + z"), horizon=[3, 25], metrics=["c_index", "brier"])
    held_out = result.predictions()
    beside_the_longest = held_out["fold"] == held_out["fold"][0]
    assert held_out.loc[beside_the_longest, "risk_at_25"].isna().all()
    assert held_out["risk_at_3"].notna().all()


def test_pure_noise_stays_near_a_half_with_tuning_and_selection(outcome):
    rng = np.random.default_rng(4)
    noise = pd.DataFrame(rng.normal(size=(300, 30))).add_prefix("v")
    data = noise.join(patients(300)[["y", "sick", "time", "status"]])
    right = " + ".join(noise)
    models = every_kind(outcome, right) | selecting_and_tuned(outcome, right)
    result = run(data, outcome, models, metrics=["c_index"], jobs=None)
    assert values(result, "c_index") == pytest.approx([0.5] * len(models), abs=0.08)
    assert max(values(result, "c_index", "apparent")) > 0.8
