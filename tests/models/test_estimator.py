from types import SimpleNamespace

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import patients, values, warning_codes
from models.plain_fits import fit_seed, summary_of
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC


class BreslowCox(BaseEstimator):
    """With the interface of scikit-survival's models."""

    def fit(self, x, y):
        from statsmodels.duration.hazard_regression import PHReg

        event, time = (y[name] for name in y.dtype.names)
        self.slopes_ = PHReg(time, x.to_numpy(), event, ties="breslow").fit().params
        self.times_, risk = np.unique(time), np.exp(self.predict(x))
        self.hazard_ = np.cumsum([event[time == each].sum() / risk[time >= each].sum() for each in self.times_])
        return self

    def predict(self, x):
        return x.to_numpy() @ self.slopes_

    def predict_survival_function(self, x):
        return [SimpleNamespace(x=self.times_, y=np.exp(-self.hazard_ * risk)) for risk in np.exp(self.predict(x))]


def by_name():
    encoder = make_column_transformer((OneHotEncoder(drop="first"), ["group"]), remainder="passthrough")
    return make_pipeline(encoder, LinearRegression())


def assert_all_equal(result, metric):
    found = values(result, metric)
    assert found == pytest.approx(found[:1] * len(found), abs=1e-7)


def test_gets_the_design_of_the_formula_and_the_weights():
    formula = "y ~ ns(x, 3) + z * group"
    models = {"lm": formula, "python": fb.estimator(formula, make_pipeline(StandardScaler(), LinearRegression()))}
    assert_all_equal(fb.compare(patients(), models, fb.kfold(k=3), weights="w"), "mse")


def test_a_pipeline_can_have_the_raw_columns_and_is_told_so():
    models = {
        "lm": "y ~ x + group",
        "raw": fb.estimator("y ~ x + group", by_name(), inputs="columns"),
        "bare": by_name(),
    }
    result = fb.compare(patients(), models, fb.kfold(k=3))
    lm, raw, bare = values(result, "mse")
    assert raw == pytest.approx(lm) and bare is None
    assert 'inputs="columns"' in summary_of(result, "bare").failure.text


def test_a_bare_estimator_takes_the_columns_of_all_formulas_but_no_cluster():
    models = {
        "python": BreslowCox(),
        "some": "Surv(time, status) ~ poly(x, 2) + cluster(id)",
        "family": fb.coxph("Surv(time, status) ~ {column}", expand={"column": ["z", "group"]}),
    }
    summary = summary_of(fb.compare(patients(), models, fb.holdout()), "python")
    assert summary.formula == "Surv(time, status) ~ x + z + group"


def test_a_classifier_gives_the_probability_of_the_stated_event():
    data = patients().assign(state=lambda rows: np.where(rows["sick"], "dead", "living"))
    models = {"glm": "state ~ x + group", "python": LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)}
    assert_all_equal(fb.compare(data, models, fb.kfold(k=3), event="dead"), "brier")


def test_a_survival_estimator_gives_the_risk_at_each_horizon():
    data = patients()
    models = {"coxph": fb.coxph("Surv(time, status) ~ x + group", ties="breslow"), "python": BreslowCox()}
    result = fb.compare(data, models, fb.kfold(k=3), horizon=[3, 0.1, 5.1])
    assert_all_equal(result, "c_index")
    pd.testing.assert_frame_equal(result.predict(data, "python"), result.predict(data, "coxph"), atol=1e-7)


def test_is_cloned_and_seeded_only_where_it_has_no_seed():
    data, unseeded = patients(), RandomForestRegressor(5)
    models = {"unset": fb.estimator("y ~ x + z", unseeded), "set": RandomForestRegressor(5, random_state=7)}
    result = fb.compare(data, models, fb.holdout())
    for name, seed in {"unset": fit_seed("unset"), "set": 7}.items():
        plain = RandomForestRegressor(5, random_state=seed).fit(data[["x", "z"]], data["y"])
        np.testing.assert_array_equal(result.predict(data, name)["prediction"], plain.predict(data[["x", "z"]]))
    assert unseeded.random_state is None and not hasattr(unseeded, "estimators_")


def test_lists_tune_its_parameters_and_a_tuple_is_one_value():
    net = MLPRegressor(max_iter=2)
    models = {
        "ridge": fb.estimator("y ~ x + z", make_pipeline(Ridge()), ridge__alpha=np.array([1e5, 1.0]), inner_folds=3),
        "one": fb.estimator("y ~ x + z", net, hidden_layer_sizes=(2, 3)),
        "two": fb.estimator("y ~ x + z", net, hidden_layer_sizes=[(2, 3), (4,)], inner_folds=3),
        "knn": fb.estimator("y ~ x + z", KNeighborsRegressor(), expand={"n_neighbors": [1, 30]}),
    }
    result = fb.compare(patients(), models, fb.holdout())
    assert summary_of(result, "ridge").tuning.chosen == {"ridge__alpha": 1.0}
    assert summary_of(result, "one").tuning is None
    assert summary_of(result, "two").options["hidden_layer_sizes"] == ["(2, 3)", "(4,)"]
    assert values(result, "mse", "apparent")[3] == 0 < values(result, "mse", "apparent")[4]
    assert "python_warning" in warning_codes(result)


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: [Ridge()], "No formula names the outcome"),
        (lambda: ["y ~ x", Ridge], "Ridge is a class"),
        (lambda: ["y ~ x", StandardScaler()], "no predict method"),
        (lambda: ["y ~ x", LogisticRegression()], "is a classifier"),
        (lambda: ["sick ~ x", SVC()], "no predict_proba"),
        (lambda: ["Surv(time, status) ~ x", Ridge()], "no predict_survival_function"),
        (lambda: fb.estimator("y ~ x", Ridge(), alpah=1), 'Did you mean "alpha"'),
        (lambda: fb.estimator("y ~ x", KNeighborsRegressor(), weights="w"), "no sample_weight"),
        (lambda: fb.estimator("y ~ log(z)", Ridge(), inputs="columns"), "only join their names"),
    ],
)
def test_refusals(make, complaint):
    with pytest.raises(fb.InputError, match=complaint):
        fb.compare(patients(), make(), fb.holdout())


def test_a_study_file_cannot_name_one(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text(
        'source = "ISLR::Auto"\n[[models]]\nkind = "estimator"\nformula = "mpg ~ year"\nmodel = "os.getcwd"'
    )
    with pytest.raises(fb.InputError, match="a study file cannot hold"):
        fb.run(study)
