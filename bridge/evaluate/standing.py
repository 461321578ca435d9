"""Which models, splits and rows a validation scores, so that all models are judged on the same ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core.arrays import Ints, Mask
from ..core.messages import Message, message
from ..core.predictions import Predictions

MOST_FAILED_SHARE = 0.2
MOST_LOST_SHARE = 0.05


@dataclass(frozen=True)
class Tally:
    """What went missing in a run of splits."""

    failed: Mask  # [split, model]
    lost: Ints  # [split, model, prediction column]: test rows with no value
    tested: Ints  # [split]

    @classmethod
    def joined(cls, parts: Sequence["Tally"]) -> "Tally":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("failed", "lost", "tested")))

    @classmethod
    def of_one_split(cls, predictions: Sequence[Predictions]) -> "Tally":
        lost = np.array([[np.isnan(each.table).sum(axis=0) for each in predictions]])
        return cls(np.zeros((1, len(predictions)), bool), lost, np.array([len(predictions[0].table)]))


@dataclass(frozen=True)
class Standing:
    survival: bool
    withheld: dict[str, Message] = field(default_factory=dict)
    without_risk: dict[tuple[str, int], Message] = field(default_factory=dict)  # by model and prediction column

    @classmethod
    def judge(cls, models: Sequence[str], tally: Tally, *, survival: bool) -> "Standing":
        standing = cls(survival)
        for position, model in enumerate(models):
            failed = tally.failed[:, position]
            shares = tally.lost[~failed, position].sum(axis=0) / max(int(tally.tested[~failed].sum()), 1)
            if failed.mean() > MOST_FAILED_SHARE:
                standing.withheld[model] = message("too_many_failures", count=int(failed.sum()), splits=len(failed))
            elif shares[0] > MOST_LOST_SHARE:
                standing.withheld[model] = message("too_many_unseen_levels", share=float(shares[0]))
            elif survival:
                for column in np.flatnonzero(shares > MOST_LOST_SHARE).tolist():
                    standing.without_risk[model, column] = message("no_absolute_risk", share=float(shares[column]))
        return standing

    def why_not(self, model: str, column: int) -> Message | None:
        return self.withheld.get(model) or self.without_risk.get((model, column))

    def failed_splits(self, models: Sequence[str], tally: Tally) -> Mask:
        failed: Mask = tally.failed[:, [model not in self.withheld for model in models]].any(axis=1)
        return failed

    def cost_the_others(self, models: Sequence[str], tally: Tally) -> bool:
        """Whether scores made with every model in the running lack rows that they should now have."""
        return len(models) > 1 and any(
            self.why_not(model, column) and tally.lost[~tally.failed[:, position], position, column].any()
            for position, model in enumerate(models)
            for column in range(tally.lost.shape[2])
        )

    def usable(self, predictions: Mapping[str, Predictions], column: int, rows: int) -> Mask:
        """The rows that every model still in the running has predicted."""
        usable = np.ones(rows, bool)
        for model, each in predictions.items():
            if model not in self.withheld:
                usable &= ~np.isnan(each.score)
                # Elsewhere, a score without a response is a prediction that the family does not allow: a fault.
                if column and self.survival and (model, column) not in self.without_risk:
                    usable &= ~np.isnan(each.table[:, column])
        return usable
