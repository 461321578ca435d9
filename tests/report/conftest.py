"""Real results, computed once."""

import foldbridge as fb
import pytest
from cases import patients


@pytest.fixture(scope="session")
def continuous():
    models = {"Line": "y ~ x", "Curve": "y ~ poly(x, 2) + z + group", "Same again": "y ~ poly(x, 3) + z + group"}
    labels = {"x": "Dose", "y": "Response", "group": "Arm"}
    validations = [fb.holdout(), fb.kfold(k=5)]
    return fb.compare(patients(), models, validations, labels=labels, units={"x": "mg"}, p_values=True).findings


@pytest.fixture(scope="session")
def binary():
    models = {"Small": "sick ~ z", "Full": "sick ~ x + z + group"}
    return fb.compare(patients(400), models, [fb.leave_centre_out(column="centre")], thresholds=[0.3]).findings


@pytest.fixture(scope="session")
def survival_result():
    models = {"Cox": "Surv(time, status) ~ x + z + group", "Smaller": "Surv(time, status) ~ z"}
    validations = [fb.kfold(k=3), fb.external(column="centre", values=["east"])]
    return fb.compare(patients(300), models, validations, horizon=3, units={"time": "years"})


@pytest.fixture(scope="session")
def survival(survival_result):
    return survival_result.findings


@pytest.fixture(scope="session")
def tuned():
    models = {
        "Lasso": fb.lasso("sick ~ x + z + group + w"),
        "Forest": fb.forest("sick ~ x + z", mtry=[1, 2], num_trees=20),
        "Stepwise": fb.glm("sick ~ x + z + w", step="aic"),
    }
    return fb.compare(patients(120), models, [fb.kfold(k=2)], metrics=["brier"]).findings


@pytest.fixture(scope="session", params=["continuous", "binary", "survival", "tuned"])
def any_findings(request):
    return request.getfixturevalue(request.param)
