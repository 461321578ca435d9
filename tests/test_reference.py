"""Published figures: An Introduction to Statistical Learning, chapter 5, and McLernon et al. 2023."""

import foldbridge as fb
import numpy as np
import pytest
from cases import EXAMPLES, estimate, values
from pytest import approx

POLYNOMIALS = {f"Degree {degree}": fb.lm(f"mpg ~ poly(horsepower, {degree})") for degree in (1, 2, 3)}
CV_GLM = fb.kfold(style="cv.glm", share_splits=False)


@pytest.mark.parametrize(
    ("scheme", "seed", "sample_kind", "expected"),
    [
        (fb.holdout(train=0.5), 1, "Rejection", [23.2660086465, 18.7164594934, 18.7940067974]),
        (fb.holdout(train=0.5), 1, "Rounding", [26.1414211520, 19.8225850408, 19.7825166856]),
        (fb.holdout(train="1/2"), 2, "Rejection", [25.7265106448, 20.4303642741, 20.3853268639]),
        (fb.holdout(train=0.5), 2, "Rounding", [23.2955851509, 18.9012408318, 19.2573982609]),
        (fb.loocv(), 1, "Rejection", [24.2315135179, 19.2482131245, 19.3349840640]),
        (CV_GLM, 17, "Rejection", [24.2720671232, 19.2690928085, 19.3480535606]),
        (CV_GLM, 17, "Rounding", [24.2051967568, 19.1892390663, 19.3066158968]),
    ],
)
def test_auto_mse(scheme, seed, sample_kind, expected):
    result = fb.compare("ISLR::Auto", POLYNOMIALS, scheme, seed=seed, sample_kind=sample_kind, metrics="mse")
    assert values(result, "mse") == approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("sample_kind", "first_rows"),
    [("Rejection", [324, 167, 129, 299, 270, 187]), ("Rounding", [105, 146, 224, 354, 79, 348])],
)
def test_auto_training_rows(sample_kind, first_rows):
    result = fb.compare(EXAMPLES / "auto.csv", "mpg ~ horsepower", fb.holdout(train=0.5), sample_kind=sample_kind)
    training = result.splits().query("set == 'train'")["row"].tolist()
    assert (len(training), training[:6]) == (196, first_rows)


def test_auto_training_coefficients():
    result = fb.compare("ISLR::Auto", "mpg ~ horsepower", fb.holdout(train=0.5))
    held_out = result.predictions()
    power = np.genfromtxt(EXAMPLES / "auto.csv", delimiter=",", names=True)["horsepower"][held_out["row"] - 1]
    assert np.polyfit(power, held_out["prediction"], 1) == approx([-0.169659, 41.283548], abs=1e-6)


LUNG = ["Surv(time, status) ~ age + sex", "Surv(time, status) ~ age + sex + ph.ecog"]


@pytest.mark.parametrize(
    ("source", "formulas", "metrics", "aic", "bic"),
    [
        (
            "ISLR::Auto",
            ["mpg ~ horsepower", "mpg ~ poly(horsepower, 2)"],
            {"mse": [24.156574838, 19.175089204]},
            [2363.3236578, 2274.3535224],
            [2375.2374434, 2290.2385697],
        ),
        (
            "ISLR::Default",
            ["default ~ balance + income + student"],
            {"brier": [0.021386163284], "c_index": [0.94987081053]},
            [1579.5448276],
            [1608.3861891],
        ),
        (
            "survival::lung",
            LUNG,
            {"c_index": [0.61823145275, 0.64279205644]},
            [1479.0846831, 1464.4602427],
            [1485.284416, 1473.759842],
        ),
    ],
)
def test_default_tenfold(source, formulas, metrics, aic, bic):
    result = fb.compare(source, formulas, fb.kfold(), metrics=list(metrics))
    for metric, expected in metrics.items():
        assert values(result, metric) == approx(expected, rel=1e-9)
    assert result.models["aic"].tolist() == approx(aic, rel=1e-9)
    assert result.models["bic"].tolist() == approx(bic, rel=1e-9)


@pytest.fixture(scope="module")
def rotterdam():
    return fb.run(EXAMPLES / "rotterdam.toml")


@pytest.mark.parametrize(
    ("metric", "horizon", "expected"),
    [
        ("c_index", None, [0.6524008, 0.6745784]),
        ("uno_c", 5, [0.6353713, 0.6569844]),
        ("auc_t", 4.99, [0.6774637, 0.7011292]),
        ("auc_t", 5, [0.6806792, 0.7055092]),
        ("brier", 4.99, [0.2247775, 0.2174838]),
        ("brier", 5, [0.2238573, 0.2159724]),
        ("scaled_brier", 4.99, [0.1006387, 0.1298218]),
        ("oe_ratio", 5, [1.0173902, 0.9937871]),
        ("calibration_slope", 5, [1.0562040, 1.1437477]),
        ("ici", 5, [0.0301288, 0.0247993]),
        ("net_benefit", 5, [0.3615002, 0.3594769]),
    ],
)
def test_rotterdam_to_gbsg(rotterdam, metric, horizon, expected):
    assert values(rotterdam, metric, "external", horizon=horizon) == approx(expected, abs=6e-8)


def test_rotterdam_intervals(rotterdam):
    ends = [
        (each.lower, each.upper)
        for each in (estimate(rotterdam, "c_index", name, "external") for name in ("Basic", "Extended"))
    ]
    assert np.array(ends) == approx(np.array([[0.6196, 0.6852], [0.6432, 0.7060]]), abs=5e-5)
    difference = rotterdam.differences.query("validation == 'external' and metric == 'c_index'")
    assert difference[["value", "lower", "upper"]].to_numpy().ravel() == approx([0.0222, 0.0125, 0.0319], abs=5e-5)


def test_rotterdam_decision_curve(rotterdam):
    curves = rotterdam.findings.curves.decision
    (curve,) = [each for each in curves if (each.validation, each.model, each.horizon) == ("external", "Extended", 5)]
    at = curve.thresholds.index(0.23)
    assert (curve.net_benefit[at], curve.treat_all[at]) == approx((0.3594769, 0.3615002), abs=6e-8)
