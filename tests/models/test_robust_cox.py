import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import FIXTURES, patients, values, warning_codes
from models.plain_fits import assert_equal_to_r, coefficients_of, note_codes, summary_of
from plain_r import plain_r

# The definition, written out: a weighted coxph with one stratum for each event time.
BY_COXPH = """
by_coxph <- function(d, formula, trunc) {
  z <- model.matrix(formula, d)[, -1]
  b <- coef(coxph(Surv(d$time, d$status) ~ z, ties = "breslow"))
  L <- identity
  times <- sort(unique(d$time[d$status == 1]))
  for (pass in 1:4) {
    r <- c(exp(z %*% b))
    long <- subset(expand.grid(row = seq_len(nrow(d)), at = times), d$time[row] >= at)
    long$A <- pmax(0, 1 - L(long$at) * r[long$row] / quantile(L(d$time) * r, trunc))^2
    long$event <- d$status[long$row] * (d$time[long$row] == long$at)
    long <- long[long$A > 0, ]
    fit <- coxph(Surv(at, event) ~ z[long$row, ] + strata(at), long, weights = A, cluster = row, ties = "breslow",
      eps = 1e-11)
    b <- coef(fit)
    jumps <- tapply(long$A * long$event, long$at, sum) / tapply(long$A * exp(z %*% b)[long$row], long$at, sum)
    L <- stepfun(sort(unique(long$at)), c(0, cumsum(jumps)))
  }
  list(b = unname(b), se = sqrt(diag(fit$var)), L = L)
}
"""
FORMULA = "Surv(time, status) ~ x * z + group"


def test_reference_value_on_contaminated_data():
    model = fb.robust_cox("Surv(time, status) ~ X1 + X2 + X3", trunc=0.9)
    result = fb.compare(FIXTURES / "contaminated_cox.csv", model, fb.holdout())
    assert list(coefficients_of(result).values()) == pytest.approx([0.752665504, 0.208303005, 1.498068463], abs=1e-6)
    summary = summary_of(result)
    assert (summary.aic, summary.bic, summary.criteria_reason.code) == (None, None, "criteria_weighted_objective")


def test_equals_weighted_coxph_with_tied_times_and_a_time_of_zero():
    data = patients()
    data.loc[:3, "time"] = 0
    result = fb.compare(data, {"robust": fb.robust_cox(FORMULA, trunc=0.8)}, fb.holdout(), horizon=3)
    fit = """function(t, new, seed) {
      fit <- by_coxph(t, ~ x * z + group, 0.8)
      1 - exp(-fit$L(3) * exp(model.matrix(~ x * z + group, new)[, -1] %*% fit$b))
    }"""
    assert_equal_to_r(result, data, {"robust": fit}, tolerance=1e-8, before=BY_COXPH)
    expected = plain_r(f"library(survival)\n{BY_COXPH}\nby_coxph(d, ~ x * z + group, 0.8)[1:2]", d=data)
    coefficients = summary_of(result).coefficients
    assert [each.estimate for each in coefficients] == pytest.approx(expected["b"], abs=1e-8)
    assert [each.se for each in coefficients] == pytest.approx(expected["se"], abs=1e-8)


def test_needs_no_matrix_of_events_by_rows():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=100_000), "status": 1})
    data["time"] = rng.exponential(np.exp(-0.5 * data["x"]))
    result = fb.compare(data, fb.robust_cox("Surv(time, status) ~ x"), fb.holdout(), metrics=["c_index"])
    assert coefficients_of(result)["x"] == pytest.approx(0.5, abs=0.02)


def test_names_aliased_and_separating_terms():
    data = patients()
    data["twice"], data["spared"] = 2 * data["x"], (data["status"] == 0) & (data.index < 40)
    result = fb.compare(data, fb.robust_cox("Surv(time, status) ~ x + twice + spared"), fb.holdout())
    reasons = {each.term: each.reason and each.reason.code for each in summary_of(result).coefficients}
    assert reasons == {"x": None, "twice": "aliased_coefficient", "sparedTRUE": "separated_coefficient"}
    assert {"aliased", "separation"} <= warning_codes(result)


def test_the_other_robust_cox_says_that_only_its_standard_errors_change():
    models = {
        "plain": fb.coxph(FORMULA),
        "robust": fb.coxph(FORMULA, robust=True),
        "ids": fb.coxph(FORMULA, cluster="id"),
    }
    result = fb.compare(patients(), models, fb.holdout())
    assert [note_codes(result, name) for name in models] == [[], ["note_sandwich"], ["note_sandwich"]]
    assert values(result, "brier") == pytest.approx(values(result, "brier")[:1] * 3)
