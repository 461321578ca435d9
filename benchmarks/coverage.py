"""How often the 95% intervals hold the truth: the final model's performance on 30,000 new rows.

Arguments: the number of simulated studies (150), then any of lm, glm and coxph.
"""

import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import foldbridge as fb
import numpy as np
import pandas as pd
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


def one_study(kind: str, seed: int) -> dict[tuple[str, str], bool]:
    """Whether each interval covers, by validation and metric."""
    schemes = [
        fb.kfold(name="10-fold", stratify=True),
        fb.kfold(name="5×10-fold", repeats=5, stratify=True),
        *([fb.loocv(name="LOOCV")] if kind == "lm" else []),
        fb.bootstrap(name="optimism", replicates=200),
        fb.holdout(name="hold-out"),
        fb.external(source=cohort(ROWS, COLUMNS, 10**6 + seed)),
    ]
    data = cohort(ROWS, COLUMNS, seed)
    models = {"small": formula(kind, COLUMNS - 1), "large": formula(kind, COLUMNS)}
    options = {"seed": seed, "jobs": 1} | ({"horizon": HORIZON} if kind == "coxph" else {})
    alone = fb.compare(data, {"large": models["large"]}, schemes, metrics=METRICS[kind], **options)
    paired = fb.compare(data, models, schemes, metrics=METRICS[kind][:2], **options)
    population = cohort(POPULATION, COLUMNS, 2 * 10**6 + seed)
    small, large = (true_values(paired, name, kind, population) for name in models)
    covered = {}
    for each in alone.estimates.query("validation != 'apparent'").dropna(subset="lower").itertuples():
        covered[each.validation, each.metric] = each.lower <= large[each.metric] <= each.upper
    for each in paired.differences.dropna(subset="lower").itertuples():
        covered[each.validation, f"Δ {each.metric}"] = (
            each.lower <= large[each.metric] - small[each.metric] <= each.upper
        )
    return covered


def true_values(result: fb.Result, model: str, kind: str, population: pd.DataFrame) -> dict[str, float]:
    task, outcome = OUTCOMES[kind]
    time = population["time"].to_numpy() if task == "survival" else None
    truth = Truth(task, population[outcome].to_numpy(float), time, None)
    predicted = result.predict(population, model)["prediction"].to_numpy()
    predictions = Predictions(np.column_stack([predicted, predicted]))
    names = METRICS[kind] if model == "large" else METRICS[kind][:2]
    measures = measures_of([ALL_METRICS[name] for name in names], [HORIZON] * (time is not None), ())
    with pool.lane() as lane:
        return {
            each.metric.name: lane.submit(each.value, truth.sample(each, predictions)).result() for each in measures
        }


def main() -> None:
    studies = int(sys.argv[1]) if len(sys.argv) > 1 else 150
    for kind in sys.argv[2:] or METRICS:
        covered = defaultdict(list)
        with ThreadPoolExecutor(pool.cores()) as threads:
            for study in threads.map(partial(one_study, kind), range(1, studies + 1)):
                for key, holds in study.items():
                    covered[key].append(holds)
        validations, metrics = (list(dict.fromkeys(each)) for each in zip(*covered, strict=True))
        print_row(kind, *metrics, header=True)
        for name in validations:
            print_row(
                name, *(f"{np.mean(covered[name, each]):.0%}" if covered[name, each] else "–" for each in metrics)
            )
        print()
