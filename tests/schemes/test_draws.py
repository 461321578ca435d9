"""Each scheme draws what the R expression in the manual draws."""

import foldbridge as fb
import numpy as np
import pytest
from cases import patients
from plain_r import plain_r
from pytest import approx

DATA = patients(90, seed=4)
UNITS = {None: "seq_len(nrow(d))", "id": "match(d$id, unique(d$id))"}
STRATA = {
    "sick": "tapply(d$sick, unit, max)",
    "y": "{m <- tapply(d$y, unit, mean); findInterval(m, quantile(m, 1:3 / 4), left.open = TRUE)}",
}
EXPRESSIONS = """
unit <- %s; n <- max(unit); stratum <- %s
rows_of <- function(drawn) unlist(split(seq_along(unit), unit)[drawn], use.names = FALSE)
within_strata <- function(draw) unlist(lapply(split(seq_len(n), stratum), function(i) i[draw(length(i))]))
twice <- function(draw) { set.seed(9); list(draw(), draw()) }
list(
  holdout = twice(function() rows_of(sample(n, n * 0.7))),
  holdout_stratified = twice(function() rows_of(within_strata(function(n) sample(n, n * 2 / 3)))),
  kfold = twice(function() sample(rep(1:7, length.out = n))[unit]),
  kfold_stratified = twice(function() {
    fold <- integer(n); fold[order(stratum, sample(n))] <- rep(1:7, length.out = n); fold[unit]
  }),
  bootstrap = twice(function() rows_of(sample(n, replace = TRUE))),
  bootstrap_stratified = twice(function() rows_of(within_strata(function(n) sample(n, replace = TRUE)))),
  loocv = list(unit)
)"""
SCHEMES = [
    fb.holdout(repeats=2),
    fb.holdout(name="holdout_stratified", train="2/3", stratify=True, repeats=2),
    fb.kfold(k=7, repeats=2),
    fb.kfold(name="kfold_stratified", k=7, repeats=2, stratify=True),
    fb.bootstrap(replicates=2),
    fb.bootstrap(name="bootstrap_stratified", replicates=2, stratify=True),
    fb.loocv(),
]


@pytest.mark.parametrize("outcome", STRATA)
@pytest.mark.parametrize("id_column", UNITS)
def test_draws_equal_r(outcome, id_column):
    result = fb.compare(DATA, f"{outcome} ~ x", SCHEMES, seed=9, id=id_column, metrics="c_index")
    drawn = {
        name: [(getattr(each, "train", each.labels) + 1).tolist() for each in validated.plans[0][1]]
        for name, validated in result.evaluation.validated.items()
    }
    assert drawn == plain_r(EXPRESSIONS % (UNITS[id_column], STRATA[outcome]), d=DATA)


def test_cv_glm_style_equals_boot():
    sizes = [(90, 10), (23, 7), (23, 15), (50, 8), (11, 2)]
    calls = ", ".join(f"cv({rows}, {k})" for rows, k in sizes)
    expected = plain_r(
        "cv <- function(n, K) { set.seed(3); boot::cv.glm(d[1:n, ], glm(y ~ x, data = d[1:n, ]), K = K)$delta[1] }\n"
        + f"c({calls})",
        d=DATA,
    )
    found = [
        fb.compare(DATA[:rows], "y ~ x", fb.kfold(k=k, style="cv.glm"), seed=3, metrics="mse") for rows, k in sizes
    ]
    assert [each.estimates["value"][0] for each in found] == approx(expected, abs=1e-10)


def test_the_default_is_five_repeats_of_stratified_tenfold():
    folds = fb.compare(DATA, "sick ~ x", metrics="brier").splits()
    events = folds.assign(sick=np.tile(DATA.sick, 5)).groupby(["repeat", "fold"])["sick"].sum()
    assert (len(events), events.max() - events.min() <= 1) == (50, True)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: fb.holdout(train=70), "share between 0 and 1"),
        (lambda: fb.holdout(train="1/0"), "share between 0 and 1"),
        (lambda: fb.kfold(repeat=3), 'Did you mean "repeats"'),
        (lambda: fb.kfold(k=1), "k = 1 in a kfold validation"),
        (lambda: fb.kfold(style="cv.glm", stratify=True), "cannot stratify"),
        (lambda: fb.bootstrap(method="632"), "'.632'"),
        (lambda: fb.external(column="centre"), "either source"),
        (lambda: fb.compare(DATA, "y ~ x", fb.kfold(k=91)), "more than the 90 rows"),
        (lambda: fb.compare(DATA, "y ~ x", [fb.kfold(), fb.kfold(k=5)]), "Tell them apart"),
        (lambda: fb.compare(DATA, "y ~ x", fb.bootstrap(replicates=10**8)), "the limit is"),
        (lambda: fb.compare(DATA, "y ~ x", fb.leave_centre_out(column="centre"), id="id"), "both sides of a split"),
    ],
)
def test_refusals_name_the_cause(make, words):
    with pytest.raises(fb.InputError, match=words):
        make()
