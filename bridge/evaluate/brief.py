"""All that a worker is told of a study. It imports nothing heavier than NumPy, so that workers start quickly."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..core.dataset import Formula
from ..metrics import METRICS
from ..metrics.truth import Measure, measures_of
from ..models import Kind
from ..models.engine import Context, Engine
from ..models.tuning import engine_for
from ..r import session
from ..schemes.population import Population


@dataclass(frozen=True)
class Brief:
    context: Context
    population: Population
    models: dict[str, Kind]
    formulas: dict[str, Formula]
    metrics: tuple[str, ...]
    select_by: str
    horizons: tuple[float, ...]
    thresholds: tuple[float, ...]
    seed: int
    interval_replicates: int
    quick: bool
    id_column: str | None

    @property
    def packages(self) -> list[str]:
        survival = ["survival"] if self.context.task == "survival" else []
        return list(dict.fromkeys(survival + [package for model in self.models.values() for package in model.packages]))

    @cached_property
    def engines(self) -> dict[str, Engine]:
        """Only in a worker."""
        session.require(self.packages)
        return {name: engine_for(model, self.formulas[name], self.context) for name, model in self.models.items()}

    @property
    def refit_horizons(self) -> tuple[float, ...]:
        """None where every metric ranks, which saves each refit its baseline hazard."""
        return self.horizons if any(METRICS[name].needs == "response" for name in self.metrics) else ()

    @property
    def prediction_columns(self) -> int:
        return 1 + (len(self.refit_horizons) if self.horizons else 1)

    def measures(self, horizons: Sequence[float] | None = None, *, from_splits: bool = False) -> list[Measure]:
        """`from_splits` includes the one metric that needs a fit's training rows as well as its test rows."""
        metrics = [METRICS[name] for name in self.metrics if from_splits or name != "cv_deviance"]
        return measures_of(metrics, self.horizons if horizons is None else horizons, self.thresholds)

    def strata_key(self, model: str) -> bytes:
        """Only in a worker. The same for models with the same strata, and empty for one with none."""
        strata = self.engines[model].strata(self.context.dataset)
        return b"" if strata is None else strata.tobytes()

    def fit_seed(self, model: str, split: tuple[int, int] | None = None) -> int:
        """From the study's seed, the model's name and the repeat and fold, so no other model or worker moves it."""
        where = "all" if split is None else f"{split[0] + 1}.{split[1] + 1}"
        return zlib.crc32(f"{self.seed}/{model}/{where}".encode()) % 2**31
