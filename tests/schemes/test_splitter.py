"""Schemes as scikit-learn splitters."""

import foldbridge as fb
import numpy as np
import pytest
from cases import patients, values
from plain_r import plain_r
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score

DATA = patients(83)
X = DATA[["x", "z"]]


def test_the_splits_are_those_that_r_draws():
    drawn = plain_r("""
        set.seed(3); fold <- sample(rep(1:5, length.out = 83))
        set.seed(3, sample.kind = "Rounding"); list(fold = fold, train = sample(83, 83 * 0.7))
    """)
    tests = [test.tolist() for _, test in fb.kfold(k=5).splitter(seed=3).split(X)]
    assert tests == [np.flatnonzero(np.array(drawn["fold"]) == fold).tolist() for fold in range(1, 6)]
    ((train, _),) = fb.holdout().splitter(3, "Rounding").split(X)
    assert (train + 1).tolist() == drawn["train"]


@pytest.mark.parametrize(
    ("scheme", "outcome", "groups"),
    [
        (fb.holdout(train=0.5, repeats=3), "y", None),
        (fb.kfold(k=4, repeats=2, stratify=True), "y", None),
        (fb.kfold(k=4, stratify=True), "sick", "id"),
        (fb.loocv(), "y", "id"),
        (fb.bootstrap(method="oob", replicates=5), "y", None),
        (fb.leave_centre_out(column="centre"), "y", "centre"),
    ],
)
def test_cross_val_score_gives_the_study_error(scheme, outcome, groups):
    result = fb.compare(DATA, fb.lm(f"{outcome} ~ x + z"), scheme, seed=5, id="id" if groups == "id" else None)
    splitter, labels = scheme.splitter(seed=5), groups and DATA[groups]
    scores = cross_val_score(
        LinearRegression(), X, DATA[outcome], groups=labels, cv=splitter, scoring="neg_mean_squared_error"
    )
    assert [-scores.mean()] == pytest.approx(values(result, result.findings.study.cv_error), rel=1e-10)
    assert splitter.get_n_splits(X, DATA[outcome], labels) == len(scores)


def test_a_search_takes_a_splitter():
    search = GridSearchCV(Ridge(), {"alpha": [1, 1e6]}, cv=fb.kfold(k=7, style="cv.glm").splitter()).fit(X, DATA.y)
    assert (search.n_splits_, search.best_params_) == (7, {"alpha": 1})


@pytest.mark.parametrize(
    ("misuse", "says"),
    [
        (lambda: list(fb.kfold(stratify=True).splitter().split(X)), "needs y"),
        (lambda: list(fb.kfold(stratify=True).splitter().split(X, DATA.group)), "1 for the event"),
        (lambda: list(fb.kfold(stratify=True).splitter().split(X, DATA.y.where(DATA.x > 0))), "none missing"),
        (lambda: list(fb.leave_centre_out(column="centre").splitter().split(X)), "the centres"),
        (lambda: list(fb.kfold(k=100).splitter().split(X)), "more than the 83 rows"),
        (lambda: fb.loocv().splitter().get_n_splits(), "needs X"),
        (lambda: fb.kfold().splitter(seed=1.5), "whole number"),
        (lambda: fb.kfold().splitter(sample_kind="round"), "Rounding"),
        (lambda: fb.external(source="other.csv").splitter(), "no splits"),
    ],
)
def test_misuse_is_named(misuse, says):
    with pytest.raises(fb.InputError, match=says):
        misuse()
