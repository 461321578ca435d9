"""Seeded random formulas: whatever passes the check means to R what was written, and is scored row by row."""

from contextlib import suppress

import pandas as pd
from cases import patients
from data.preparing import prepared
from foldbridge.core.errors import InputError
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_r import plain_r

TABLE = patients(40)[["y", "x", "z", "group", "count"]]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=500)

CALLS = [
    *("log({})", "abs({})", "-{}", "!{}", "({})", "I({})", "round({}, 1)", "pmin({}, 2L)", "as.numeric({})"),
    *("scale({})", "scale({}, center = FALSE)", "poly({}, 2)", "ns({}, df = 2)", "bs({}, degree = 1)", "factor({})"),
    *("cut({}, 2)", "cut({}, c(-Inf, 0.5, Inf))", "{} %in% 1:2", "median({})", "factor({}, levels = c(TRUE, FALSE))"),
    *("{} + {}", "{} - {}", "{} * {}", "{} / {}", "{}^{}", "{} > {}", "{} & {}", "ifelse({}, {}, 1e-3)"),
]
JOINS = ["{} + {}", "{} - {}", "{} * {}", "{}:{}", "({} + {})", "({} + {})^2", "{} / {}", "{} - 1", "0 + {}"]


def filled(templates):
    return lambda inner: st.builds(str.format, st.sampled_from(templates), inner, inner)


VALUES = st.recursive(st.sampled_from(["x", "z", "count", "2", "c(1, 2)"]), filled(CALLS), max_leaves=4)
TERMS = st.one_of(
    st.sampled_from(["x", "z", "group", "."]),
    st.builds(str.format, st.sampled_from(["I({})", *CALLS[9:17]]), VALUES),
)
RIGHT_SIDES = st.recursive(TERMS, filled(JOINS), max_leaves=6)

COMPARE = """
library(splines)
judge <- function(written, checked) {
  design <- function(right) model.matrix(as.formula(paste("y ~", right)), d)
  plain <- try(design(written), silent = TRUE)
  if (inherits(plain, "try-error")) return("fails in plain R")
  if (!isTRUE(all.equal(plain[, , drop = FALSE], design(checked)[, , drop = FALSE]))) return("differs")
  frame <- model.frame(as.formula(paste("y ~", checked)), d)
  for (row in c(1, 17, 40)) {
    alone <- model.frame(terms(frame), d[row, ], xlev = .getXlevels(terms(frame), frame))
    same <- all.equal(c(model.matrix(terms(frame), alone)), unname(plain[row, ]))
    if (!isTRUE(same)) return("depends on other rows")
  }
  "same"
}
as.list(setNames(mapply(judge, as.character(pairs$written), as.character(pairs$checked)), pairs$written))
"""


def test_formulas_that_pass_give_plain_r_its_own_design_row_by_row():
    passed = {}

    @seeded
    @given(RIGHT_SIDES)
    def collect(written):
        with suppress(InputError):
            passed[written] = prepared(TABLE, f"y ~ {written}").formulas["m0"].right

    collect()
    verdicts = plain_r(COMPARE, d=TABLE, pairs=pd.DataFrame(passed.items(), columns=["written", "checked"]))
    wrong = {written: verdict for written, verdict in verdicts.items() if verdict not in ("same", "fails in plain R")}
    assert wrong == {}
    assert list(verdicts.values()).count("same") > 100


@seeded
@given(
    st.lists(
        st.sampled_from([*"xz.+-*:^~()[]{},=`\"'\\$ 12（＋", "log", "I", "c", "ns", "Surv", "NULL", "::"]), max_size=8
    )
)
def test_any_text_is_a_formula_over_the_columns_or_a_message(pieces):
    for text in ("y ~ " + "".join(pieces), "".join(pieces) + " ~ group"):
        with suppress(InputError):
            assert set(prepared(TABLE, text).formulas["m0"].columns) <= {"x", "z", "group", "count"}
