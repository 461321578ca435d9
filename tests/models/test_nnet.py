import foldbridge as fb
import pytest
from cases import patients, values, warning_codes
from models.plain_fits import assert_equal_to_r, summary_of

NET = """
net <- function(t, new, y, seed, ...) {
  x <- scale(model.matrix(~ x + z + group, t)[, -1])
  set.seed(seed)
  fit <- nnet::nnet(x, y, maxit = 1000, trace = FALSE, ...)
  predict(fit, scale(model.matrix(~ x + z + group, new)[, -1], attr(x, "scaled:center"), attr(x, "scaled:scale")))
}
"""


def rounded_patients():
    """With few digits, R reads the very same numbers. A net's optimiser would magnify a last-bit difference."""
    return (patients().set_index(["group", "centre"]) * 64).round().div(64).reset_index()


def test_continuous_outcome_equals_nnet_on_standardised_rows():
    data = rounded_patients()
    result = fb.compare(data, {"net": fb.nnet("y ~ x + z + group", size=2, decay=0.5)}, fb.holdout(), weights="w")
    fit = """function(t, new, seed) mean(t$y) + sd(t$y) *
      net(t, new, (t$y - mean(t$y)) / sd(t$y), seed, size = 2, decay = 0.5, linout = TRUE, weights = t$w)"""
    assert_equal_to_r(result, data, {"net": fit}, tolerance=1e-10, before=NET)
    assert (summary_of(result).parameters, summary_of(result).aic) == (13, None)


def test_binary_outcome_equals_nnet():
    data = rounded_patients()
    result = fb.compare(data, {"net": fb.nnet("sick ~ x + z + group")}, fb.holdout())
    fit = "function(t, new, seed) net(t, new, t$sick, seed, size = 3, decay = 0.1, entropy = TRUE)"
    assert_equal_to_r(result, data, {"net": fit}, tolerance=1e-10, before=NET)


def test_large_units_and_a_constant_column_do_not_flatten_the_net():
    data = patients().eval("x = 5000 + 1000 * x").eval("y = 1e6 + 1e4 * y").assign(same=0.1)
    result = fb.compare(data, fb.nnet("y ~ x + z + same", size=2), fb.kfold(k=5))
    assert values(result, "r2")[0] > 0.3
    assert result.predict(data.assign(same=50)).equals(result.predict(data))


def test_says_when_the_net_has_not_converged():
    assert "net_not_converged" in warning_codes(fb.compare(patients(), fb.nnet("y ~ x", maxit=2), fb.holdout()))


@pytest.mark.parametrize(
    ("model", "complaint"),
    [(fb.nnet("y ~ x + z", size=2000), "8001 weights"), (fb.nnet("Surv(time, status) ~ x"), "this one is survival")],
)
def test_refusals(model, complaint):
    with pytest.raises(fb.InputError, match=complaint):
        fb.compare(patients(), model, fb.holdout())
