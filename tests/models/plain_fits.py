"""The seeds and inner folds as the manual gives them, so that plain R can repeat a fit."""

import zlib

import numpy as np
from plain_r import plain_r

INNER_FOLDS = """
inner_folds <- function(seed, unit, event = NULL, k = 10) {
  unit <- match(unit, unique(unit))
  set.seed(seed)
  shuffled <- sample(max(unit))
  if (is.null(event)) return(((shuffled - 1) %% k + 1)[unit])
  folds <- integer(max(unit))
  folds[order(tapply(event, unit, max), shuffled)] <- rep(1:k, length.out = max(unit))
  folds[unit]
}
"""


def fit_seed(model, split="all", seed=1):
    return zlib.crc32(f"{seed}/{model}/{split}".encode()) % 2**31


def assert_equal_to_r(result, data, fits, *, tolerance, before=""):
    """For each model's `function(train, new, seed)`: its hold-out predictions, and its final model's on all rows."""
    split = result.splits()
    calls = ", ".join(
        f"`{name}` = local({{ fit <- {code}; list(c(fit(d[train, ], d[-train, ], {fit_seed(name, '1.1')})), "
        f"c(fit(d, d, {fit_seed(name)}))) }})"
        for name, code in fits.items()
    )
    code = f"library(survival)\n{INNER_FOLDS}\n{before}\ntrain <- split$row[split$set == 'train']\nlist({calls})"
    expected = plain_r(code, d=data, split=split)
    held_out = result.predictions()
    for name in fits:
        found = held_out[held_out["model"] == name].iloc[:, -1], result.predict(data, name)["prediction"]
        for ours, theirs in zip(found, expected[name], strict=True):
            assert not ours.isna().any()
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance, err_msg=name)


def summary_of(result, name=None):
    return next(each for each in result.findings.models if name in (each.name, None))


def coefficients_of(result, name=None):
    return {each.term: each.estimate for each in summary_of(result, name).coefficients}


def note_codes(result, name=None):
    return [each.code for each in summary_of(result, name).notes]
