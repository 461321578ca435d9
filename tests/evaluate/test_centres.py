import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import estimate, patients, warning_codes
from plain_r import plain_r
from pytest import approx


def in_centres(seed):
    data = patients(600, seed)
    centre = np.arange(len(data)) % 6
    # The predictor is measured worse, and the risk is higher, in the later centres.
    noise = np.random.default_rng(seed).normal(size=len(data))
    return data.assign(centre=centre + 1, x=data.x + noise * centre / 3 + centre / 4)


@pytest.mark.parametrize("formula", ["sick ~ x + z", "Surv(time, status) ~ x + z"])
def test_summaries_equal_metafor(formula):
    result = fb.compare(
        in_centres(1),
        formula,
        fb.leave_centre_out(column="centre"),
        metrics=["c_index", "oe_ratio", "calibration_slope"],
    )
    expected = plain_r(
        """lapply(split(d, d$metric), function(d) {
          links <- c(c_index = "logit", oe_ratio = "log", calibration_slope = "identity")
          link <- make.link(links[[as.character(d$metric[1])]])
          y <- link$linkfun(d$value)
          fit <- metafor::rma(y, sei = d$se / link$mu.eta(y), test = "knha",
                              control = list(threshold = 1e-12, maxiter = 1e4, stepadj = 0.5))
          found <- predict(fit, transf = link$linkinv, pi.type = "Riley", predtype = "Riley")
          list(value = found$pred, lower = found$ci.lb, upper = found$ci.ub, prediction_lower = found$pi.lb,
               prediction_upper = found$pi.ub, tau2 = fit$tau2, i2 = fit$I2 / 100, q = fit$QE, q_p_value = fit$QEp)
        })""",
        d=result.estimates.dropna(subset="group"),
    )
    summaries = {each.metric: each.model_dump() for each in result.findings.centre_summaries}
    assert summaries.keys() == expected.keys() and any(each["tau2"] > 0.01 for each in summaries.values())
    for metric, fields in expected.items():
        assert {name: summaries[metric][name] for name in fields} == approx(fields, abs=1e-6)


def test_a_centre_s_figures_are_those_of_validating_on_it_alone():
    data, formula = in_centres(2), "Surv(time, status) ~ x + z"
    each = fb.compare(data, formula, fb.leave_centre_out(column="centre"), horizon=3)
    alone = fb.compare(data, formula, fb.external(column="centre", values=4), horizon=3)
    columns = ["value", "lower", "upper"]
    expected = alone.estimates.query("validation == 'external'")[columns].to_numpy()
    assert each.estimates.query("group == '4'")[columns].to_numpy() == approx(expected, abs=1e-8)
    by_centre = each.estimates.query("metric == 'brier' and group.notna()")["value"]
    assert estimate(each, "brier").value == approx(by_centre.mean())


def test_a_new_stratum_is_ranked_but_gets_no_absolute_risk():
    models = {"stratified": "Surv(time, status) ~ x + strata(centre)", "plain": "Surv(time, status) ~ x"}
    result = fb.compare(in_centres(3), models, fb.leave_centre_out(column="centre"), metrics=["brier", "c_index"])
    assert estimate(result, "c_index").value > 0.55
    assert (estimate(result, "brier").value, estimate(result, "brier").why.code) == (None, "no_absolute_risk")
    assert (result.selected, result.findings.validations[0].unscored_rows) == ("plain", 0)


def test_a_horizon_past_a_centre_s_follow_up_is_undefined_there_and_counted():
    data = in_centres(4)
    cut = (data.centre == 2) & (data.time > 2)
    data = data.assign(time=data.time.mask(cut, 2), status=data.status.mask(cut, 0))
    result = fb.compare(
        data, "Surv(time, status) ~ x", fb.leave_centre_out(column="centre"), horizon=4, metrics="brier"
    )
    assert estimate(result, "brier", group="2").why.code == "horizon_past_follow_up"
    assert estimate(result, "brier").undefined_splits == 1
    assert {"undefined_splits", "cohorts_differ"} <= warning_codes(result)


def test_external_rows_influence_no_fit_and_no_selection():
    data, schemes = in_centres(5), [fb.kfold(), fb.external(column="centre", values=[5, 6])]
    formulas = ["Surv(time, status) ~ ns(x, 3)", "Surv(time, status) ~ z"]
    outside = data.centre >= 5
    changed = pd.concat([data[~outside], data[outside].assign(x=lambda d: -5 * d.x, time=lambda d: d.time * 2)])
    first, second = (fb.compare(each, formulas, schemes, metrics=["brier", "c_index"]) for each in (data, changed))
    assert first.findings.models == second.findings.models
    assert first.estimates.query("validation != 'external'").equals(second.estimates.query("validation != 'external'"))
    assert first.findings.data.rows_used == 400
    assert fb.compare(data, formulas, schemes[1], metrics="c_index").selected is None


def test_the_default_horizon_is_capped_for_a_short_external_follow_up():
    data, short = patients(300), patients(200, 1).assign(time=lambda d: d.time / 10)
    findings = fb.compare(data, "Surv(time, status) ~ x", fb.external(source=short), metrics="brier").findings
    assert findings.study.horizons == [data.time.median()]
    assert findings.validations[0].horizons == approx([short.time.quantile(0.9)])
