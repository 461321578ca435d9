"""Every scheme, kind, metric, reader and format with default settings, at a usual size and at ten times that.

Arguments pick rows by name.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import foldbridge as fb
import numpy as np
import pandas as pd
import pyreadstat
from foldbridge.metrics import METRICS
from sklearn.linear_model import LogisticRegression

from .measure import print_row, run_quietly, seconds, shown
from .simulated import RESPONSES, cohort, formula

SIZES = (1000, 10_000)
COLUMNS = 8
WRITERS: dict[str, Callable[[pd.DataFrame, Path], Any]] = {
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "xlsx": partial(pd.DataFrame.to_excel, index=False),
    "parquet": pd.DataFrame.to_parquet,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
}


def cases(rows: int, folder: Path) -> Iterator[tuple[str, Callable[[], Any]]]:
    rng = np.random.default_rng(rows)
    data = cohort(rows, COLUMNS, seed=7).assign(
        centre=rng.integers(1, 9, rows), stage=rng.permutation(["IV"] * 4 + [*rng.choice(["I", "II", "III"], rows - 4)])
    )
    compare, cox = partial(fb.compare, data), formula("coxph", COLUMNS)
    schemes = {
        "default, 5×10-fold": None,
        "holdout": fb.holdout(),
        "loocv": fb.loocv(),
        "bootstrap": fb.bootstrap(),
        "bootstrap .632+": fb.bootstrap(method=".632+"),
        "leave_centre_out": fb.leave_centre_out(column="centre"),
        "external": fb.external(column="centre", values=[1, 2]),
    }
    for kind in RESPONSES:
        for name, scheme in schemes.items():
            yield f"{kind}, {name}", partial(compare, formula(kind, COLUMNS), scheme)
        yield f"{kind}, default, splines", partial(compare, f"{RESPONSES[kind]} ~ ns(x1, 4) + ns(x2, 4) + x3")
        yield f"{kind}, bootstrap, a rare level", partial(compare, f"{formula(kind, COLUMNS)} + stage", fb.bootstrap())
    logistic = formula("glm", COLUMNS)
    kinds = {
        "step, binary": fb.glm(logistic, step="aic"),
        "lasso, binary": fb.lasso(logistic),
        "lasso, survival": fb.lasso(cox),
        "robust_cox": fb.robust_cox(cox),
        "forest of 20 trees, binary": fb.forest(logistic, num_trees=20),
        "forest of 20 extra trees, survival": fb.forest(cox, num_trees=20, split_rule="extratrees"),
        "nnet, binary": fb.nnet(logistic),
        "estimator, logistic": fb.estimator(logistic, LogisticRegression()),
    }
    for name, model in kinds.items():
        yield f"kind {name}, 10-fold", partial(compare, model, fb.kfold())
    for name, metric in METRICS.items():
        kind = "coxph" if "survival" in metric.tasks else "glm" if "binary" in metric.tasks else "lm"
        model = fb.glm("time ~ x1 + x2", family="poisson") if name == "deviance" else formula(kind, COLUMNS)
        yield f"metric {name} alone", partial(compare, model, metrics=name, thresholds=[0.3] * (name == "net_benefit"))
    for suffix, write in WRITERS.items():
        write(data, folder / f"data.{suffix}")
        command = ["foldbridge", "compare", folder / f"data.{suffix}", "-m", "y ~ x1", "--format", "json", "-o", folder]
        yield f"command line, {suffix} to JSON", partial(run_quietly, command)
    for format in ("pdf", "html", "docx"):
        command = ["foldbridge", "compare", folder / "data.csv", "-m", cox, "--format", format, "-o", folder]
        yield f"command line, Cox to {format}", partial(run_quietly, command)


def main() -> None:
    print_row("case", *(f"{rows:,} rows" for rows in SIZES), header=True)
    for kind in RESPONSES:
        fb.compare(cohort(200, 2), formula(kind, 2), jobs=2)  # loads R and survival
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        for (name, first), (_, second) in zip(cases(SIZES[0], Path(small)), cases(SIZES[1], Path(large)), strict=True):
            if any(word in name for word in sys.argv[1:] or [name]):
                print_row(name, shown(seconds(first)), shown(seconds(second)))
