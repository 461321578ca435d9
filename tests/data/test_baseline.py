import numpy as np
import pandas as pd
import pytest
from cases import patients
from data.preparing import prepared
from foldbridge.core.result.data import Cohort
from foldbridge.data.baseline import baseline_table
from foldbridge.data.rows import subset
from foldbridge.r.pool import lane
from plain_r import plain_r

REFERENCE = """
difference <- function(a, b) abs(mean(a) - mean(b)) / sqrt((var(a) + var(b)) / 2)
shares <- function(a, b) {
  p <- c(prop.table(table(a))); q <- c(prop.table(table(b)))
  sqrt(mahalanobis(p[-1], q[-1], ((diag(p) - p %o% p + diag(q) - q %o% q) / 2)[-1, -1, drop = FALSE]))
}
largest <- function(f, v, part) max(sapply(unique(part), function(k) f(v[part == k], v[part != k])))
known <- d[!is.na(d$z), ]
first <- known$z[known$part == 0]
list(cell = c(sum(is.na(d$z[d$part == 0])), mean(first), sd(first), quantile(first, c(0.5, 0.25, 0.75), names = FALSE)),
     counts = as.vector(table(d$group[d$part == 0])),
     smd = c(largest(difference, known$z, known$part), largest(shares, d$group, d$part),
             largest(shares, factor(d$rare), d$part)),
     p = c((if (max(d$part) == 1) wilcox.test else kruskal.test)(z ~ part, d)$p.value,
           chisq.test(d$group, d$part)$p.value, fisher.test(d$rare, d$part)$p.value))
"""


def table_of(dataset, parts, columns, p_values=True):
    cohorts = [subset(dataset, parts == part) for part in np.unique(parts)]
    with lane() as worker:
        return baseline_table(
            [(Cohort(role="centre", rows=len(each)), each) for each in cohorts], columns, p_values, worker
        )


@pytest.mark.parametrize(("count", "test"), [(2, "wilcoxon"), (3, "kruskal")])
def test_summaries_and_tests_equal_r(count, test):
    table = patients().assign(part=np.arange(200) % count, rare=lambda d: d.x > 1.8)
    table.loc[:6, "z"] = np.nan
    dataset = prepared(table, "Surv(time, status) ~ z + group + rare", missing="impute").development
    z, group, rare, status, time = table_of(dataset, table.part.to_numpy(), ["z", "group", "rare"]).rows
    expected = plain_r(REFERENCE, d=table)
    cell = z.cells[0]
    assert [cell.missing, cell.mean, cell.sd, cell.median, cell.q1, cell.q3] == pytest.approx(expected["cell"])
    assert group.cells[0].counts == expected["counts"]
    assert [z.smd, group.smd, rare.smd] == pytest.approx(expected["smd"], rel=1e-10)
    assert [z.p_value, group.p_value, rare.p_value] == pytest.approx(expected["p"], rel=1e-10)
    assert [z.test, group.test, rare.test] == [test, "chi_squared", "fisher"]
    assert (rare.levels, status.column, status.levels, time.column) == (["FALSE", "TRUE"], ".y", ["0", "1"], ".time")


@pytest.mark.parametrize(("count", "test"), [(2, "wilcox.test"), (4, "kruskal.test")])
def test_rank_tests_on_large_cohorts_equal_r(count, test):
    table = patients(6000).assign(part=np.arange(6000) % 7 % count)
    rows = table_of(prepared(table, "y ~ x + z + count").development, table.part.to_numpy(), ["x", "z", "count"]).rows
    expected = plain_r(f"unname(sapply(d[c('x', 'z', 'count', 'y')], function(v) {test}(v ~ d$part)$p.value))", d=table)
    assert [row.p_value for row in rows] == pytest.approx(expected, rel=1e-9)


def test_one_cohort_of_a_wide_table():
    dataset = prepared(pd.DataFrame(np.random.default_rng(0).random((9, 71))).add_prefix("x"), "x0 ~ .").development
    table = table_of(dataset, np.zeros(9), list(dataset.columns))
    assert (len(table.rows), table.columns_left_out) == (61, 10)
    assert {(row.smd, row.p_value) for row in table.rows} == {(None, None)}
