"""How often the 95% intervals hold the truth: a model's performance on many new rows.

Arguments: the number of simulated studies (150), then any of lm, glm, coxph and ici.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import foldbridge as fb
import numpy as np
import pandas as pd
from foldbridge.core.arrays import Floats
from foldbridge.core.predictions import Predictions
from foldbridge.metrics import METRICS as ALL_METRICS
from foldbridge.metrics.truth import Truth, measures_of
from foldbridge.r import pool

from .measure import print_row
from .simulated import cohort, formula

ROWS, COLUMNS, POPULATION, HORIZON = 300, 6, 30_000, 1000
OUTCOMES = {"lm": ("continuous", "y"), "glm": ("binary", "sick"), "coxph": ("survival", "status")}
METRICS = {
    "lm": ["mse", "c_index", "calibration_slope", "r2"],
    "glm": ["brier", "c_index", "calibration_slope", "oe_ratio", "ici"],
    "coxph": ["brier", "c_index", "calibration_slope", "oe_ratio", "ici"],
}
OWN_FIT = "hold-out, against its own fit"
# The true risk's logit or log cumulative hazard, from the predicted one.
CALIBRATIONS: dict[str, Callable[[Floats], Floats]] = {
    "perfect": lambda x: x,
    "slope 0.8": lambda x: 0.8 * (x + 1) - 1,
    "slope 0.5": lambda x: 0.5 * (x + 1) - 1,
    "shifted by 0.3": lambda x: x + 0.3,
    "shifted by 1": lambda x: x + 1,
    "curved": lambda x: x + 0.3 * ((x + 1) ** 2 - 1),
}
ICI_ROWS, ICI_POPULATION = (100, 500), 300_000

Covered = dict[tuple[str, str], bool]


def one_study(kind: str, seed: int) -> Covered:
    """Whether each interval covers, by validation and metric."""
    schemes = [
        fb.kfold(name="10-fold", stratify=True),
        fb.kfold(name="5×10-fold", repeats=5, stratify=True),
        *([fb.loocv(name="LOOCV")] if kind == "lm" else []),
        fb.bootstrap(name="optimism", replicates=200),
        fb.bootstrap(name="optimism, stratified", replicates=200, stratify=True),
        fb.external(source=cohort(ROWS, COLUMNS, 10**6 + seed)),
        fb.holdout(name="hold-out"),
    ]
    data = cohort(ROWS, COLUMNS, seed)
    models = {"small": formula(kind, COLUMNS - 1), "large": formula(kind, COLUMNS)}
    compare = partial(fb.compare, seed=seed, jobs=1, **horizon(kind))
    alone = compare(data, {"large": models["large"]}, schemes, metrics=METRICS[kind])
    paired = compare(data, models, schemes, metrics=METRICS[kind][:2])
    tested = paired.predictions("hold-out")["row"].unique() - 1
    own_fit = compare(data.drop(index=tested), models, fb.external(source=data), metrics="c_index")
    population = cohort(POPULATION, COLUMNS, 2 * 10**6 + seed)

    def covered_for(fit: fb.Result) -> Covered:
        large = true_values(fit, "large", kind, population, METRICS[kind])
        small = true_values(fit, "small", kind, population, METRICS[kind][:2])
        covered = {}
        for each in alone.estimates.query("validation != 'apparent'").dropna(subset="lower").itertuples():
            covered[each.validation, each.metric] = each.lower <= large[each.metric] <= each.upper
        for each in paired.differences.dropna(subset="lower").itertuples():
            difference = large[each.metric] - small[each.metric]
            covered[each.validation, f"Δ {each.metric}"] = each.lower <= difference <= each.upper
        return covered

    own = {(OWN_FIT, metric): holds for (name, metric), holds in covered_for(own_fit).items() if name == "hold-out"}
    return covered_for(paired) | own


def one_calibration(kind: str, studies: int, calibration: str) -> list[Covered]:
    """Whether one fixed model's ICI interval covers in each of many external sets."""
    compare = partial(fb.compare, cohort(5000, 1), {"fixed": formula(kind, 1)}, metrics="ici", jobs=1, **horizon(kind))
    fixed = compare(fb.holdout())
    rng = np.random.default_rng(list(CALIBRATIONS).index(calibration))

    def new_rows(count: int) -> pd.DataFrame:
        rows = pd.DataFrame({"x1": rng.normal(size=count)})
        risk, true = fixed.predict(rows)["prediction"].to_numpy().clip(max=1 - 1e-12), CALIBRATIONS[calibration]
        if kind == "glm":
            return rows.assign(sick=(rng.logistic(size=count) < true(np.log(risk / (1 - risk)))).astype(int))
        event = rng.exponential(HORIZON * np.exp(-true(np.log(-np.log1p(-risk)))))
        censoring = rng.uniform(200, 3650, count)
        return rows.assign(time=np.ceil(np.minimum(event, censoring)), status=(event <= censoring).astype(int))

    truth = true_values(fixed, "fixed", kind, new_rows(ICI_POPULATION), ["ici"])["ici"] * (calibration != "perfect")
    covered = []
    for size in ICI_ROWS:
        result = compare([fb.external(name=str(study), source=new_rows(size)) for study in range(studies)])
        for each in result.estimates.query("validation != 'apparent'").dropna(subset="lower").itertuples():
            covered.append({(f"{kind}, {size} rows", calibration): each.lower <= truth <= each.upper})
    return covered


def horizon(kind: str) -> dict[str, int]:
    return {"horizon": HORIZON} if kind == "coxph" else {}


def true_values(
    result: fb.Result, model: str, kind: str, population: pd.DataFrame, names: list[str]
) -> dict[str, float]:
    task, outcome = OUTCOMES[kind]
    time = population["time"].to_numpy() if task == "survival" else None
    truth = Truth(task, population[outcome].to_numpy(float), time, None)
    predicted = result.predict(population, model)["prediction"].to_numpy()
    predictions = Predictions(np.column_stack([predicted, predicted]))
    measures = measures_of([ALL_METRICS[name] for name in names], [HORIZON] * (time is not None), ())
    with pool.lane() as lane:
        return {
            each.metric.name: lane.submit(each.value, truth.sample(each, predictions)).result() for each in measures
        }


def print_table(title: str, studies: Iterable[Covered]) -> None:
    covered = defaultdict(list)
    for study in studies:
        for key, holds in study.items():
            covered[key].append(holds)
    rows, columns = (list(dict.fromkeys(each)) for each in zip(*covered, strict=True))
    print_row(title, *columns, header=True)
    for name in rows:
        print_row(name, *(f"{np.mean(covered[name, each]):.0%}" if covered[name, each] else "–" for each in columns))
    print()


def main() -> None:
    studies = int(sys.argv[1]) if len(sys.argv) > 1 else 150
    with ThreadPoolExecutor(pool.cores()) as threads:
        for name in sys.argv[2:] or [*METRICS, "ici"]:
            if name == "ici":
                parts = [
                    threads.map(partial(one_calibration, kind, studies), CALIBRATIONS) for kind in ("glm", "coxph")
                ]
                print_table(name, (study for part in parts for listed in part for study in listed))
            else:
                print_table(name, threads.map(partial(one_study, name), range(1, studies + 1)))
