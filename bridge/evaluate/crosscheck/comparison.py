"""One model in one library, as it comes and aligned with R. A cause is found by experiment, not assumed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from ...core.arrays import Floats
from ...core.messages import Message, message
from ...core.predictions import Predictions
from ...core.result.crosscheck import Check
from . import libraries
from .case import Case
from .gaps import EXACT, ITERATED, Gap, fit_gaps, number_gap, prediction_gap
from .problem import all_settings, solve
from .scores import Scorer
from .trial import Split, Trial

Gaps = dict[str, Gap]  # by quantity
Chosen = frozenset[str]  # settings

_FIT_FAULTS = (ValueError, ArithmeticError, RuntimeError)  # LinAlgError and lifelines' ConvergenceError among them


@dataclass(frozen=True)
class HeldOut:
    validation: str
    trial: Trial
    targets: list[tuple[Scorer, float]]  # each metric with R's value


@dataclass
class Comparison:
    case: Case
    library: str
    held_out: HeldOut | None
    step: Callable[[], None]  # called after each split
    notes: list[Message] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._library = libraries.load(self.library)
        self._settings = all_settings(self._library, self.case.whole)
        self._tolerance = EXACT if self.case.model.kind == "lm" else ITERATED
        self._start: Floats | None = None

    def checks(self) -> Iterator[Check]:
        aligned, default = frozenset(self._settings), frozenset[str]()
        whole = cache(self._whole_gaps)
        found = {aligned: whole(aligned), default: whole(default)}
        causes = dict.fromkeys(found[aligned], whole)
        doubts = dict.fromkeys(found[aligned], self.case.doubt())
        if self.held_out:
            for settings in (aligned, default):
                gaps, worst = self._held_out_gaps(self.held_out, settings)
                found[settings] = found[settings] | gaps
            on_worst = cache(partial(self._split_gaps, self.held_out.trial, worst))
            causes |= dict.fromkeys(gaps, on_worst)
            doubts |= dict.fromkeys(gaps, self.case.doubt(self.held_out.validation))
        for setting, settings in (("default", default), ("aligned", aligned)):
            for quantity, gap in found[settings].items():
                identity = {"model": self.case.name, "library": self.library, "setting": setting, "quantity": quantity}
                if gap.closed:
                    yield gap.check(None, **identity)
                elif quantity in found[aligned] and found[aligned][quantity].closed:
                    yield gap.check(self._cause(causes[quantity], quantity), **identity)
                elif doubt := doubts.get(quantity):
                    yield gap.check(doubt, **identity).model_copy(update={"verdict": "not_comparable"})
                else:
                    code = "crosscheck_unexplained" if np.isfinite(gap.size) else "crosscheck_no_value"
                    yield gap.check(message(code), **identity)

    def _cause(self, gaps_with: Callable[[Chosen], Gaps], quantity: str) -> Message:
        """Of the settings without which the gap reopens, the one that matters most. The others become notes."""
        sizes = {}
        for setting in self._settings:
            gaps = gaps_with(frozenset(self._settings) - {setting})
            gap = gaps.get(quantity) or gaps.get("predictions") or gaps["coefficients"]
            if not gap.closed:
                sizes[setting] = gap.size
        needed = [message(f"crosscheck_{each}") for each in sorted(sizes, key=sizes.__getitem__, reverse=True)]
        self.notes += needed[1:]
        return needed[0] if needed else message("crosscheck_settings_together")

    def _whole_gaps(self, settings: Chosen) -> Gaps:
        try:
            fit = solve(self._library, replace(self.case.whole, start=self._start), settings)
            found = {"coefficients": fit.coefficients, **fit.inference()}
        except _FIT_FAULTS:
            return {"coefficients": Gap(np.inf, self._tolerance, True)}
        if self._start is None and not self.case.doubt():
            self._start = np.nan_to_num(fit.coefficients)
        return fit_gaps(self.case.summary, self.case.whole, found, self._tolerance)

    def _held_out_gaps(self, held_out: HeldOut, settings: Chosen) -> tuple[Gaps, Split]:
        """Also the split whose predictions differ most."""
        trial, predictions, gaps = held_out.trial, [], []
        for split in trial.splits:
            predictions.append(self._predict(trial, split, settings))
            gaps.append(self._prediction_gap(split, predictions[-1]))
            self.step()
        worst = int(np.argmax([each.size for each in gaps]))
        found = {"predictions": gaps[worst]}
        for scorer, r_value in held_out.targets:
            value, relative = scorer.in_python(predictions), scorer.metric != "c_index"
            found[scorer.metric] = number_gap(r_value, value, self._tolerance, relative=relative)
        return found, trial.splits[worst]

    def _split_gaps(self, trial: Trial, split: Split, settings: Chosen) -> Gaps:
        predictions = self._predict(trial, split, settings)
        gaps = {"predictions": self._prediction_gap(split, predictions)}
        if self.case.survival:  # the baseline has no part in a rank
            scores = Predictions(split.predictions.table[:, :1])
            gaps["c_index"] = prediction_gap(scores, predictions, self._tolerance, survival=True)
        return gaps

    def _predict(self, trial: Trial, split: Split, settings: Chosen) -> Predictions:
        if not np.isnan(split.predictions.score).all():  # or else R's fit failed, and the split counts for no model
            problem, design = self.case.split(split.train, trial.tested, split.test)
            try:
                fit = solve(self._library, replace(problem, start=self._start), settings)
                return fit.predict(design, trial.horizon)
            except _FIT_FAULTS:
                pass
        return Predictions.blank(len(split.test), 1)

    def _prediction_gap(self, split: Split, predictions: Predictions) -> Gap:
        return prediction_gap(split.predictions, predictions, self._tolerance, survival=self.case.survival)
