"""How often the 95% intervals hold the truth: the final model's performance on 30,000 new rows.

Arguments: the number of simulated studies (400), then any of lm, glm and coxph.
"""

import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

import foldbridge as fb
from foldbridge.r.pool import cores

from .measure import print_row
from .simulated import cohort, formula

ROWS, COLUMNS, POPULATION = 300, 6, 30_000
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
    options = {"seed": seed, "jobs": 1, "metrics": METRICS[kind]} | ({"horizon": 1000} if kind == "coxph" else {})
    found = fb.compare(data, models, schemes, **options)
    population = fb.external(source=cohort(POPULATION, COLUMNS, 2 * 10**6 + seed))
    true = fb.compare(data, models, population, interval_replicates=50, **options)
    covered = {}
    for table, label in (("estimates", "{}"), ("differences", "Δ {}")):
        rows = "model == 'large' and validation != 'apparent'"
        truth = getattr(true, table).query(rows).set_index("metric")["value"]
        for each in getattr(found, table).query(rows).dropna(subset="lower").itertuples():
            if table == "estimates" or each.metric in METRICS[kind][:2]:
                covered[each.validation, label.format(each.metric)] = each.lower <= truth[each.metric] <= each.upper
    return covered


def main() -> None:
    studies = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    for kind in sys.argv[2:] or METRICS:
        covered = defaultdict(list)
        with ThreadPoolExecutor(cores()) as threads:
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
