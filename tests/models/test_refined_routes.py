"""Seeded property tests of the routes for larger tables: each answers, with the formula call's numbers."""

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from foldbridge.core.settings import Settings
from foldbridge.evaluate.refits import choose_routes, draw_plans
from foldbridge.evaluate.setup import set_up
from foldbridge.evaluate.study import Study
from foldbridge.r import pool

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
        plain = engine.refit(train, everyone, 0, brief.horizons, "formula").predictions.table
        gaps = [each.table - plain for each in engine.quick_refits(train, everyone, brief.horizons)]
        found.append([np.abs(each).max() for each in gaps])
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


def checked_routes(brief, scheme):
    """How many routes the check compares, and the rows of the table that it uses."""
    engine, seen = brief.engines["model"], []
    thinned_by = engine.within

    def within(rows):
        smaller = thinned_by(rows)
        honest = smaller.quick_refits
        smaller.quick_refits = lambda *arguments: seen.append((len(found := honest(*arguments)), len(rows))) or found
        return smaller

    engine.within = within
    return choose_routes(brief, ["model"], draw_plans(brief, scheme)[0])[0].routes["model"], seen


@pytest.mark.parametrize(
    ("model", "routes"), [(fb.glm(f"sick ~ {RIGHT}"), 3), (fb.coxph(f"Surv(time, status) ~ {RIGHT}"), 2)]
)
def test_a_large_table_has_every_route_checked_on_fewer_rows(model, routes):
    data = cohort(np.random.default_rng(4), 20_000)
    assert in_worker(data, model, checked_routes, fb.kfold()) == ("quick", [(routes, 2500)])
