"""Seeded property tests of the routes for larger tables: each answers, with the formula call's numbers."""

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from foldbridge.core.settings import Settings
from foldbridge.evaluate.refits import choose_routes, draw_plans
from foldbridge.evaluate.setup import set_up
from foldbridge.evaluate.study import Study
from foldbridge.r import pool, session

COLUMNS = 9
RIGHT = " + ".join(f"x{position}" for position in range(COLUMNS))


def cohort(rng, rows):
    shapes = [rng.normal, rng.normal, rng.normal, rng.normal, rng.uniform, rng.uniform, rng.logistic]
    x = [shape(size=rows) for shape in shapes] + [rng.lognormal(0, 0.5, rows), 1.0 * (rng.random(rows) < 0.1)]
    effects = rng.normal(size=COLUMNS)
    eta = rng.choice([0.3, 1]) * effects @ (x / np.std(x, axis=1, keepdims=True)) / np.linalg.norm(effects)
    eta -= eta.mean()
    event_time, censoring = rng.exponential(np.exp(-eta)), rng.exponential(1.5, rows)
    return pd.DataFrame({f"x{position}": values for position, values in enumerate(x)}).assign(
        x4=lambda data: 2000 + 20 * data.x4,
        sick=1 * (rng.logistic(size=rows) < eta + rng.uniform(-2, 0)),
        count=rng.poisson(np.exp(eta)),
        time=np.ceil(np.minimum(event_time, censoring) * rng.choice([4, 300, 1e6])),
        status=1 * (event_time < censoring),
        w=rng.integers(1, 4, rows),
        exposure=rng.uniform(0.8, 1.2, rows),
    )


def in_worker(data, model, task, *arguments):
    settings = Settings(data={"source": data})
    with pool.lane() as lane:
        brief = set_up(Study.of(settings, [model.replace(name="model")], []), (), lane).brief
        return lane.submit(task, brief, *arguments).result()


def gaps_by_route(brief, trains):
    """For each training set, the largest gap from the formula call of every route that answers."""
    engine, everyone = brief.engines["model"], np.arange(brief.population.rows)
    found = []
    for train in trains:
        plain = engine.refit(train, everyone, 0, brief.horizons).predictions.table
        refits = [engine.quick_refits([(train, everyone)], brief.horizons, (each,))[0] for each in engine.quick_routes]
        found.append([np.abs(each.predictions.table - plain).max() for each in refits if each])
    return found


def varied(rng, kind, left, **options):
    right = RIGHT + " + offset(log(exposure))" * (rng.random() < 0.3)
    return kind(f"{left} ~ {right}", **options, **({"weights": "w"} if rng.random() < 0.3 else {}))


def test_glm_routes_for_a_split_like_all_rows():
    answered = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        data = cohort(rng, 12_000)
        model = varied(rng, fb.glm, "sick") if seed % 3 else varied(rng, fb.glm, "count", family="poisson")
        rows = np.arange(len(data))
        left_out = [[0], [data.x7.argmax()], rows[::60], rows[data.sick == 1][:40]]
        found = in_worker(data, model, gaps_by_route, [np.delete(rows, each) for each in left_out])
        assert max(map(max, found)) < 1e-8, seed
        answered += map(len, found)
    assert answered.count(3) > len(answered) / 2


def test_large_counts_keep_their_means_as_close():
    answered = 0
    for seed in range(6):
        rng = np.random.default_rng(seed)
        data = cohort(rng, 6000).assign(count=lambda data: rng.poisson(200 * np.exp(0.2 * data.x0)))  # noqa: B023
        rows = np.arange(len(data))
        model = fb.glm(f"count ~ {RIGHT}", family="poisson")
        found = in_worker(data, model, gaps_by_route, [rows[1:], rows[rows % 50 > 0], rows[rows % 10 > 0]])
        assert max(map(max, found)) < 1e-8, seed
        answered += sum(len(gaps) > 1 for gaps in found)
    assert answered


def test_cox_by_refined_steps():
    answered = []
    for seed in range(16):
        rng = np.random.default_rng(seed)
        data = cohort(rng, 1200)
        model = varied(rng, fb.coxph, "Surv(time, status)", ties="efron" if seed % 4 else "breslow")
        rows = np.arange(len(data))
        trains = [rows[1:], rows[rows % 10 > 0], rng.choice(rows, len(rows)), rng.permutation(rows)[:800]]
        found = in_worker(data, model, gaps_by_route, trains)
        assert max(map(max, found)) < 1e-8, seed
        answered += map(len, found)
    assert answered.count(2) > 0.8 * len(answered)


def test_a_far_out_row_that_is_left_out_keeps_its_score_as_close():
    answered = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        data = cohort(rng, 1200).assign(x7=rng.normal(size=1200))
        data.loc[0, "x7"] = 400
        [gaps] = in_worker(data, fb.coxph(f"Surv(time, status) ~ {RIGHT}"), gaps_by_route, [np.arange(1, len(data))])
        assert max(gaps) < 1e-8, seed
        answered += len(gaps) == 2
    assert answered


def test_a_cox_fit_that_halves_its_step_is_followed():
    rng = np.random.default_rng(1)
    data = cohort(rng, 1500)
    data["time"] /= np.exp(3 * (marked := rng.random(len(data)) < 0.03))
    data["x8"] = 1.0 * marked
    [gaps] = in_worker(data, fb.coxph(f"Surv(time, status) ~ {RIGHT}"), gaps_by_route, [np.arange(1, len(data))])
    assert len(gaps) == 2
    assert max(gaps) < 1e-8


@pytest.mark.parametrize("model", [fb.glm(f"sick ~ {RIGHT}"), fb.coxph(f"Surv(time, status) ~ {RIGHT}")])
def test_a_separated_split_is_left_to_the_formula_call(model):
    data = cohort(np.random.default_rng(2), 3000)
    data["x8"] = 0.0
    data.loc[data.index[(data.sick == 0) & (data.status == 0)][:5], "x8"] = 1
    only_event = data.index[(data.sick == 1) & (data.status == 1)][0]
    data.loc[only_event, "x8"] = 1
    rows = np.arange(len(data))
    with_it, without = in_worker(data, model, gaps_by_route, [rows, np.delete(rows, only_event)])
    assert with_it
    assert not without


def test_a_misfit_row_that_upsets_glms_own_arithmetic_is_left_to_it():
    rng = np.random.default_rng(3)
    x = rng.normal(size=20_000)
    data = pd.DataFrame({"x": np.append(x, 25), "sick": np.append(1 * (rng.logistic(size=len(x)) < x), 0)})
    rows = np.arange(len(data))
    with_it, without = in_worker(data, fb.glm("sick ~ x"), gaps_by_route, [rows[1:], rows[:-1]])
    assert not with_it
    assert max(without) < 1e-8


def test_a_row_fitted_as_certain_is_warned_of_as_glm_would():
    rng = np.random.default_rng(3)
    x = np.append(rng.normal(size=500), 60)
    data = pd.DataFrame({"x": x, "sick": 1 * (rng.logistic(size=len(x)) < x)})
    [gaps] = in_worker(data, fb.glm("sick ~ x"), gaps_by_route, [np.arange(1, len(data))])
    assert max(gaps) < 1e-8
    quick, plain = (fb.compare(data, "sick ~ x", fb.kfold(), refit=refit).findings for refit in ("quick", "formula"))
    assert quick.warnings == plain.warnings
    assert "numerically 0 or 1" in str(quick.warnings)


def before_and_after_compiling(brief, splits):
    engine = brief.engines["model"]

    def refit(some):
        return [each.predictions.table for each in engine.quick_refits(some, brief.horizons, engine.quick_routes)]

    def is_compiled():
        shown = session._interface().evalr("capture.output(print(quick_refit))", envir=session._scope())
        return "<bytecode" in "".join(shown)

    together, was_compiled = refit(splits), is_compiled()
    session.compile_busy_scripts()
    return together, [refit([split])[0] for split in splits], (was_compiled, is_compiled())


@pytest.mark.parametrize("model", [fb.glm(f"sick ~ {RIGHT}"), fb.coxph(f"Surv(time, status) ~ {RIGHT}")])
def test_neither_byte_code_nor_the_splits_beside_it_change_a_refit(model):
    rng = np.random.default_rng(6)
    data = cohort(rng, 4000)
    rows = np.arange(len(data))
    splits = [(rows[1:], rows[:1]), (rows[400:], rows[:400]), (rng.choice(rows, len(rows)), rows)]
    study = Study.of(Settings(data={"source": data}), [model.replace(name="model")], [])
    with pool.start_lane() as fresh:
        brief = set_up(study, (), fresh).brief
        together, alone, compiled = fresh.submit(before_and_after_compiling, brief, splits).result()
    assert compiled == (False, True)
    assert all(map(np.array_equal, together, alone))


def routes_chosen(brief, scheme, silenced=None):
    """The routes that pass their check, and the sizes of the tables that it used."""
    engine, sizes = brief.engines["model"], set()
    thinned_by = engine.within

    def within(rows):
        sizes.add(len(rows))
        smaller = thinned_by(rows)
        honest = smaller.quick_refits
        smaller.quick_refits = lambda *given: [None] if silenced in given[-1] else honest(*given)
        return smaller

    engine.within = within
    return choose_routes(brief, ["model"], draw_plans(brief, scheme)[0])[0].routes["model"], sizes


@pytest.mark.parametrize(
    ("model", "routes"),
    [
        (fb.glm(f"sick ~ {RIGHT}"), ("nearby", "guided", "direct")),
        (fb.coxph(f"Surv(time, status) ~ {RIGHT}"), ("refined", "direct")),
    ],
)
def test_a_large_table_has_its_routes_checked_on_fewer_rows_and_uses_no_other(model, routes):
    data = cohort(np.random.default_rng(4), 20_000)
    data["x8"] = np.where(data.index % 400 == 7, "rare", np.where(data.x8, "b", "a"))  # in no thinned table
    assert in_worker(data, model, routes_chosen, fb.kfold()) == (routes, {2500})
    assert in_worker(data, model, routes_chosen, fb.kfold(), routes[0]) == (routes[1:], {2500})


@pytest.mark.parametrize("formula", [f"sick ~ {RIGHT}", f"Surv(time, status) ~ {RIGHT}"])
def test_a_large_run_gives_the_formula_calls_predictions_on_any_number_of_workers(formula):
    data = cohort(np.random.default_rng(5), 70_000)
    one, two, plain = (
        fb.compare(data, formula, fb.kfold(k=5), metrics="brier", **options)
        for options in ({"jobs": 1}, {"jobs": 2}, {"refit": "formula"})
    )
    assert one.findings == two.findings
    assert np.abs(one.predictions().iloc[:, -2:] - plain.predictions().iloc[:, -2:]).max(axis=None) < 1e-8
