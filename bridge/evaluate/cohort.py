"""Predictions for one set of rows, lined up with the outcomes for scoring. Used in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.arrays import Ints
from ..core.dataset import Dataset
from ..core.plan import UNTESTED
from ..core.predictions import Predictions
from ..metrics.base import Sample
from ..metrics.truth import Measure, Truth
from .brief import Brief
from .standing import Standing


@dataclass(frozen=True)
class Repeat:
    """One pass over the rows. A row that trained, or whose split failed, is labelled UNTESTED."""

    labels: Ints
    folds: int
    predictions: dict[str, Predictions]


@dataclass(frozen=True)
class Cohort:
    truth: Truth
    ids: Ints | None
    strata: dict[str, Ints | None]  # by model
    families: dict[str, str]
    repeats: Sequence[Repeat]
    standing: Standing
    _rows: dict[tuple[int, int], Ints] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, brief: Brief, dataset: Dataset | None, repeats: Sequence[Repeat], standing: Standing) -> "Cohort":
        """`dataset` is None for the development rows."""
        context, models = brief.context, repeats[0].predictions
        rows = context.dataset if dataset is None else dataset
        return cls(
            context.truth if dataset is None else context.truth_of(dataset),
            rows.ids,
            {model: brief.engines[model].strata(rows) for model in models},
            {model: brief.models[model].deviance_family for model in models},
            repeats,
            standing,
        )

    @property
    def models(self) -> list[str]:
        return list(self.families)

    def fold(self, fold: int) -> "Cohort":
        """One fold of the first repeat as a cohort of its own, with its own censoring weights."""
        rows = np.flatnonzero(self.repeats[0].labels == fold)
        predictions = {model: each.take(rows) for model, each in self.repeats[0].predictions.items()}
        return replace(
            self,
            truth=self.truth.cohort(rows),
            ids=None if self.ids is None else self.ids[rows],
            strata={model: None if codes is None else codes[rows] for model, codes in self.strata.items()},
            repeats=[Repeat(np.zeros(len(rows), np.intp), 1, predictions)],
        )

    def rows(self, repeat: int, column: int) -> Ints:
        """Those tested, and predicted by every model in the running."""
        if (repeat, column) not in self._rows:
            each = self.repeats[repeat]
            usable = self.standing.usable(each.predictions, column, len(each.labels))
            self._rows[repeat, column] = np.flatnonzero(usable & (each.labels != UNTESTED))
        return self._rows[repeat, column]

    def sample(self, repeat: int, model: str, measure: Measure) -> Sample:
        predictions, rows = self.repeats[repeat].predictions[model], self.rows(repeat, measure.column)
        whole = self.truth.sample(measure, predictions, self.strata[model], self.families[model])
        return whole if len(rows) == len(whole.y) else whole.take(rows)

    def unscored_rows(self) -> int:
        last = next(iter(self.repeats[0].predictions.values())).table.shape[1]
        return sum(
            int(np.count_nonzero(each.labels != UNTESTED))
            - min(len(self.rows(index, column)) for column in range(last))
            for index, each in enumerate(self.repeats)
        )
