import foldbridge as fb
import numpy as np
import pytest
from cases import patients
from models.plain_fits import assert_equal_to_r, fit_seed, note_codes, summary_of
from plain_r import plain_r

FOREST = """
forest <- function(x, y, seed, ...) {
  set.seed(seed)
  ranger::ranger(x = x, y = y, num.trees = 40, respect.unordered.factors = "order", ...)
}
inputs <- function(rows) rows[c("x", "z", "group")]
"""


def test_continuous_outcome_equals_ranger_with_its_importance():
    data = patients()
    models = {
        "plain": fb.forest("y ~ x + z + group", num_trees=40),
        "set": fb.forest("y ~ x + log(z)", num_trees=40, mtry=2, min_node_size=9, max_depth=4, weights="w"),
    }
    fits = {
        "plain": "function(t, new, seed) predict(forest(inputs(t), t$y, seed), new)$predictions",
        "set": """function(t, new, seed) predict(forest(cbind(x = t$x, z = log(t$z)), t$y, seed, mtry = 2,
            min.node.size = 9, max.depth = 4, case.weights = t$w), cbind(x = new$x, z = log(new$z)))$predictions""",
    }
    result = fb.compare(data, models, fb.holdout())
    assert_equal_to_r(result, data, fits, tolerance=1e-12, before=FOREST)
    fit = f"forest(inputs(d), d$y, {fit_seed('plain')}, importance = 'permutation')"
    summary = summary_of(result, "plain")
    assert summary.importance == pytest.approx(plain_r(f"{FOREST}\nas.list({fit}$variable.importance)", d=data))
    assert list(summary.importance) == ["x", "z", "group"]
    assert (summary.parameters, summary.aic, summary.criteria_reason.code) == (None, None, "no_likelihood")


def test_binary_outcome_gives_the_probability_of_the_stated_event():
    data = patients()
    result = fb.compare(data, {"f": fb.forest("sick ~ x + z + group", num_trees=40)}, fb.holdout(), event=0)
    fit = """function(t, new, seed) {
      predict(forest(inputs(t), factor(1 - t$sick), seed, probability = TRUE), new)$predictions[, "1"]
    }"""
    assert_equal_to_r(result, data, {"f": fit}, tolerance=1e-12, before=FOREST)


def test_survival_outcome_equals_ranger_on_all_times_and_on_a_grid():
    data, formula = patients(), "Surv(time, status) ~ x + z + group"
    models = {"all": fb.forest(formula, num_trees=40), "grid": fb.forest(formula, num_trees=40, time_points=10)}
    models["quick"] = fb.forest(formula, num_trees=40, split_rule="extratrees")
    fit = """function(t, new, seed) {
      found <- predict(forest(inputs(t), Surv(t$time, t$status), seed, OPTION), new)
      1 - found$survival[, findInterval(3.1, found$unique.death.times)]
    }"""
    result = fb.compare(data, models, fb.holdout(), horizon=3.1)
    options = {"all": "mtry = NULL", "grid": "time.interest = 10", "quick": "splitrule = 'extratrees'"}
    fits = {name: fit.replace("OPTION", option) for name, option in options.items()}
    assert_equal_to_r(result, data, fits, tolerance=1e-12, before=FOREST)
    assert ["note_forest_time_grid" in note_codes(result, name) for name in models] == [False, True, False]


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        (fb.forest("y ~ x * z"), "x:z.*interaction"),
        (fb.forest("y ~ x + poly(z, 2)", mtry=[1, 4]), "3 predictors, fewer than mtry = 4"),
        (fb.forest("sick ~ x", split_rule="maxstat"), "not for a binary outcome"),
        (fb.forest("y ~ x", time_points=5), "time_points is for a survival outcome"),
    ],
)
def test_refusals(model, complaint):
    with pytest.raises(fb.InputError, match=complaint):
        fb.compare(patients(), model, fb.holdout())


def test_a_large_survival_forest_takes_its_importance_from_held_out_rows():
    data = patients(3500).assign(noise=np.random.default_rng(99).normal(size=3500))
    model = fb.forest("Surv(time, status) ~ noise + x", num_trees=10, split_rule="extratrees", min_node_size=50)
    summary = fb.compare(data, model, fb.holdout(), metrics="c_index").findings.models[0]
    assert summary.importance["x"] > 0.03 > 0.01 > abs(summary.importance["noise"])
    assert "note_forest_held_out" in [note.code for note in summary.notes]
