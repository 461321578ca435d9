"""Seeded property tests: every quick route gives the formula call's numbers."""

from dataclasses import replace
from functools import partial

import foldbridge as fb
import numpy as np
import pytest
from cases import patients
from foldbridge.evaluate.refits import Piece, choose_routes, draw_plans, refit_folds, refit_resamples
from foldbridge.evaluate.setup import set_up
from foldbridge.r import pool
from pytest import approx

TERMS = ["x", "z", "group", "rare", "poly(x, 2)", "ns(z, 2)", "x:z", "x:group", "scale(z):x", "log(z)", "year", "tiny"]
SCHEMES = [
    fb.kfold(k=4),
    fb.holdout(repeats=3),
    fb.loocv(),
    fb.bootstrap(replicates=6),
    fb.bootstrap(replicates=6, method="oob"),
]


def random_study(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(50, 120))
    data = patients(rows, seed).assign(
        rare=rng.permutation(["u", "v"] * (rows // 2 - 1) + ["w"] * (rows % 2 + 1) + ["zz"]),
        year=rng.integers(2000, 2020, rows),
        tiny=rng.normal(size=rows) * 1e-7,
    )
    terms = list(rng.choice(TERMS, rng.integers(1, 4), replace=False))
    options = {"weights": "w"} if rng.random() < 0.3 else {}
    if rng.random() < 0.3:
        terms.append("offset(log(exposure))")
    right = " + ".join(terms)
    model, metrics = [
        (fb.lm(f"y ~ {right}", **options), ["mse", "c_index"]),
        (fb.glm(f"sick ~ {right}", link=rng.choice(["logit", "probit"]).item(), **options), ["brier", "c_index"]),
        (fb.glm(f"count ~ {right}", family="poisson", **options), ["mse"]),
        (
            fb.coxph(f"Surv(time, status) ~ {right}" + " + strata(centre)" * (rng.random() < 0.3), **options),
            ["brier", "c_index"],
        ),
    ][seed % 4]
    settings = {"metrics": metrics, "seed": seed} | ({"id": "id"} if rng.random() < 0.2 else {})
    return data, model, SCHEMES[seed % 5], settings


@pytest.mark.parametrize("seed", range(80))
def test_quick_equals_formula(seed):
    data, model, scheme, settings = random_study(seed)
    quick, plain = (fb.compare(data, model, scheme, refit=refit, **settings) for refit in ("quick", "formula"))
    assert quick.estimates["value"].to_numpy() == approx(plain.estimates["value"].to_numpy(), rel=1e-8, nan_ok=True)
    assert sorted(quick.warnings) == sorted(plain.warnings)
    if scheme.scheme != "bootstrap":
        responses = [each.predictions().iloc[:, -2:].to_numpy() for each in (quick, plain)]
        assert responses[0] == approx(responses[1], rel=1e-8, abs=1e-8, nan_ok=True)


@pytest.mark.parametrize("level", ["a", "z"])  # the first level is the reference
@pytest.mark.parametrize(
    "model",
    [
        fb.lm("y ~ x + rare"),
        fb.glm("sick ~ x + rare", weights="w"),
        fb.glm("halved ~ x + rare", family="poisson"),
        fb.glm("positive ~ x + rare", family="Gamma", link="log"),
        fb.coxph("Surv(time, status) ~ x + rare"),
        fb.coxph("Surv(time, status) ~ cut(z, c(0, 0.5, 3, 6)) + rare"),
    ],
)
def test_an_unseen_level_goes_unscored_in_a_split_that_was_not_checked(model, level):
    data = patients(200).assign(rare=["m", "n"] * 100, halved=lambda data: data["count"] / 2)
    folds = fb.compare(data, "y ~ x", fb.kfold(), metrics="mse").predictions()
    row = folds.row[folds.fold == 7].iloc[0] - 1
    data.loc[row, "rare"] = level
    quick, plain = (fb.compare(data, model, fb.kfold(), refit=refit) for refit in ("quick", "formula"))
    scores = quick.predictions().set_index("row").score
    assert scores.index[scores.isna()].tolist() == [row + 1]
    assert scores.to_numpy() == approx(plain.predictions().score.to_numpy(), abs=1e-8, nan_ok=True)
    assert sorted(quick.warnings) == sorted(plain.warnings)


def test_a_split_fails_where_glms_own_null_model_does():
    data = patients(100, 3)
    model = fb.glm("positive ~ x + z + exposure + offset(log(exposure))", family="inverse.gaussian")
    quick, plain = (fb.compare(data, model, fb.kfold(), refit=refit) for refit in ("quick", "formula"))
    assert "fits failed" in str(plain.warnings)
    assert quick.warnings == plain.warnings


def formula_calls_in_refits(brief, scheme):
    plan = draw_plans(brief, scheme)[0]
    job, *_ = choose_routes(brief, ["model"], plan)
    calls, engine = [], brief.engines["model"]
    engine._folds = lambda *arguments: calls.append(arguments)  # only the formula call asks for inner folds
    pieces = [Piece(repeat, each, range(each.count)) for repeat, each in enumerate(plan)]
    refit = partial(refit_resamples, scheme=scheme) if scheme.scheme == "bootstrap" else refit_folds
    refit(brief, job=job, pieces=pieces)
    quick = len(calls)
    refit(brief, job=replace(job, routes={"model": ()}), pieces=pieces)
    return quick, len(calls) == sum(each.count for each in plan)


@pytest.mark.parametrize("scheme", SCHEMES[:4])
@pytest.mark.parametrize("formula", ["y ~ x + group", "sick ~ ns(x, 2)", "Surv(time, status) ~ x + strata(group)"])
def test_ordinary_splits_need_no_formula_call(formula, scheme):
    study = fb.compare(patients(), {"model": formula}, fb.holdout(), metrics="c_index").evaluation.setup.study
    with pool.lane() as lane:
        brief = set_up(study, (), lane).brief
        assert lane.submit(formula_calls_in_refits, brief, scheme).result() == (0, True)


def routes_with_error(brief, scheme, error):
    engine = brief.engines["model"]
    honest = engine.quick_refits

    def shifted(*arguments):
        answers = honest(*arguments)
        for each in filter(None, answers):
            each.predictions.table[0, -1] += error
        return answers

    engine.quick_refits = shifted
    job, disagreed, _ = choose_routes(brief, ["model"], draw_plans(brief, scheme)[0])
    return len(job.routes["model"]), disagreed


@pytest.mark.parametrize("formula", ["y ~ x + group", "sick ~ ns(x, 2)", "Surv(time, status) ~ x + strata(group)"])
def test_a_quick_route_is_used_until_it_differs(formula):
    study = fb.compare(patients(), {"model": formula}, fb.holdout(), metrics="c_index").evaluation.setup.study
    with pool.lane() as lane:
        brief = set_up(study, (), lane).brief
        assert lane.submit(routes_with_error, brief, fb.kfold(), 0).result() == (1, [])
        assert lane.submit(routes_with_error, brief, fb.kfold(), 1e-6).result() == (0, ["model"])
