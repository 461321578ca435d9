"""foldbridge beside its peers: compute only, in warm processes with one thread. Arguments pick rows by name."""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import foldbridge as fb
import numpy as np
import pandas as pd
from foldbridge.evaluate.crew import Crew
from lifelines import CoxPHFitter
from lifelines.utils import k_fold_cross_validation
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, LeaveOneOut, RepeatedKFold, cross_val_score
from sklearn.preprocessing import PolynomialFeatures, scale

from .measure import in_turns, print_row, run_quietly, seconds, shown
from .simulated import cohort, formula

PEERS_R = Path(__file__).with_suffix(".R")
LOGISTIC = "default ~ balance + income + student"
UNPENALISED = LogisticRegression(alpha=0)
COX = "Surv(dtime, death) ~ age + meno + size + grade + nodes + pgr + er + hormon + chemo"


@dataclass(frozen=True)
class Workload:
    name: str
    data: pd.DataFrame
    models: Any
    scheme: Any
    metrics: list[str]
    peers: dict[str, str | Callable[[], Any]]  # a name in peers.R, or Python code
    large: bool = False  # then the one formula fit to all rows, which no peer makes, is shown apart


def r_data(name: str, folder: Path) -> pd.DataFrame:
    run_quietly(["Rscript", "-e", f"write.csv({name}, commandArgs(TRUE), row.names = FALSE)", folder / "r.csv"])
    return pd.read_csv(folder / "r.csv")


def workloads(folder: Path) -> list[Workload]:
    auto, default = r_data("ISLR::Auto", folder), r_data("ISLR::Default", folder)
    rotterdam = r_data("survival::rotterdam", folder)
    big = cohort(200_000, 20)
    big_x = big.filter(regex="^x")
    default_x = scale(default.assign(student=default.student == "Yes")[["balance", "income", "student"]])
    cox_columns = pd.get_dummies(rotterdam[["dtime", "death", *COX.partition("~ ")[2].split(" + ")]], drop_first=True)

    def polynomials() -> None:
        for degree in range(1, 11):
            x = PolynomialFeatures(degree, include_bias=False).fit_transform(scale(auto[["horsepower"]]))
            cross_val_score(
                LinearRegression(), x, auto.mpg.to_numpy(), cv=LeaveOneOut(), scoring="neg_mean_squared_error"
            )

    def logistic(x: Any, y: Any, cv: Any) -> Callable[[], Any]:
        return partial(cross_val_score, UNPENALISED, x, y.to_numpy(), cv=cv, scoring="neg_brier_score")

    def lifelines(data: pd.DataFrame, time: str, event: str, repeats: int) -> None:
        for _ in range(repeats):
            k_fold_cross_validation(CoxPHFitter(), data, time, event, k=10, scoring_method="concordance_index")

    tenfold, repeated = (
        KFold(10, shuffle=True, random_state=1),
        RepeatedKFold(n_splits=10, n_repeats=10, random_state=1),
    )
    linear = partial(
        cross_val_score,
        LinearRegression(),
        big_x.to_numpy(),
        big.y.to_numpy(),
        cv=tenfold,
        scoring="neg_mean_squared_error",
    )
    degrees = fb.lm("mpg ~ poly(horsepower, {degree})", expand={"degree": range(1, 11)})
    return [
        Workload(
            "LOOCV, lm, Auto, degrees 1–10",
            auto,
            degrees,
            fb.loocv(),
            ["mse"],
            {"scikit-learn": polynomials, "boot": "boot_loocv"},
        ),
        Workload(
            "10×10-fold logistic, Default",
            default,
            LOGISTIC,
            fb.kfold(repeats=10),
            ["brier"],
            {
                "scikit-learn": logistic(default_x, default.default == "Yes", repeated),
                "boot": "boot_logistic",
                "caret": "caret_logistic",
            },
        ),
        Workload(
            "10×10-fold Cox, rotterdam",
            rotterdam,
            COX,
            fb.kfold(repeats=10),
            ["c_index"],
            {"rms": "rms_cox_repeated", "lifelines": partial(lifelines, cox_columns, "dtime", "death", 10)},
        ),
        Workload(
            "bootstrap 1,000, Cox, rotterdam",
            rotterdam,
            COX,
            fb.bootstrap(replicates=1000),
            ["c_index"],
            {"rms": "rms_cox_1000"},
        ),
        Workload(
            "the same with the calibration slope",
            rotterdam,
            COX,
            fb.bootstrap(replicates=1000),
            ["c_index", "calibration_slope"],
            {"rms": "rms_cox_1000"},
        ),
        Workload(
            "bootstrap 200, logistic, Default",
            default,
            LOGISTIC,
            fb.bootstrap(replicates=200),
            ["c_index"],
            {"R loop": "loop_logistic_200", "rms": "rms_logistic_200"},
        ),
        Workload(
            "10-fold lm, 200,000 × 20", big, formula("lm", 20), fb.kfold(), ["mse"], {"scikit-learn": linear}, True
        ),
        Workload(
            "10-fold logistic, 200,000 × 20",
            big,
            formula("glm", 20),
            fb.kfold(),
            ["brier"],
            {"scikit-learn": logistic(big_x.to_numpy(), big.sick, tenfold)},
            True,
        ),
        Workload(
            "10-fold Cox, 200,000 × 20",
            big,
            formula("coxph", 20),
            fb.kfold(),
            ["c_index"],
            {
                "lifelines": partial(lifelines, big.drop(columns=["y", "sick"]), "time", "status", 1),
                "rms": "rms_cox_tenfold",
            },
            True,
        ),
    ]


@contextmanager
def peer_timer(workload: Workload, peer: str | Callable[[], Any], folder: Path) -> Iterator[Callable[[], float]]:
    """An R peer stays in its own process, and runs once for each line that it is sent."""
    if callable(peer):
        yield partial(seconds, peer)
        return
    model = workload.models if isinstance(workload.models, str) else "y ~ x"
    command = ["Rscript", PEERS_R, peer, model, folder / "data.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as running:

        def timed() -> float:
            print(file=running.stdin)
            return float(running.stdout.readline())

        yield timed


def compare(workload: Workload, folder: Path) -> None:
    final_fits: list[float] = []

    def own(jobs: int) -> float:
        began = time.perf_counter()
        result = fb.compare(workload.data, workload.models, workload.scheme, metrics=workload.metrics, jobs=jobs)
        taken = time.perf_counter() - began
        if jobs == 1:  # beside the refits, the fit takes longer, and leaving that out would flatter two workers
            final_fits.append(result.evaluation.final_fit_seconds * workload.large)
        return taken

    def one_after_the_other() -> float:
        with patch.object(Crew, "set_aside", return_value=None):
            return own(2)

    rows = {workload.name: partial(own, 1)}
    if workload.large:
        rows |= {"the same on two workers": partial(own, 2), "the same, with that fit made first": one_after_the_other}
    workload.data.to_csv(folder / "data.csv", index=False)
    with ExitStack() as stack:
        timers = {
            name: stack.enter_context(peer_timer(workload, code, folder)) for name, code in workload.peers.items()
        }
        times = in_turns(rows | timers)
    left_out = float(np.median(final_fits[1:]))
    for row in rows:
        taken = times[row] - left_out
        print_row(
            row,
            shown(taken) + f" (+ {shown(left_out)})" * workload.large,
            "; ".join(f"{peer} {shown(times[peer])}, {times[peer] / taken:.1f}×" for peer in timers),
        )


def main() -> None:
    warnings.simplefilter("ignore")
    print_row("workload", "foldbridge", "peers, and how many times as long they take", header=True)
    with tempfile.TemporaryDirectory() as name:
        for workload in workloads(Path(name)):
            if all(word in workload.name for word in sys.argv[1:]):
                compare(workload, Path(name))
