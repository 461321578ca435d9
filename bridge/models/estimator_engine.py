"""Fits a scikit-learn style estimator in a worker, on inputs that R has made from the training rows."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import cloudpickle
import numpy as np

from ..core.arrays import Floats, Ints
from ..core.dataset import Column, Formula, OutcomeType
from ..core.messages import message
from ..core.predictions import Predictions
from ..r.session import Script
from .described import details_from_r
from .engine import Context, Engine, FinalFit, Note, Refit
from .r_engine import FEATURES, REngine, notes_from_r

if TYPE_CHECKING:
    import pandas as pd

INPUTS = Script(__file__, "estimator.R", [FEATURES])
_MOST_MESSAGE_CHARACTERS = 200

Inputs = dict[str, Any]  # as `inputs_of` gives them in R


@dataclass(frozen=True)
class Fitted:
    model: Any
    recipe: bytes
    outcome: OutcomeType
    horizons: tuple[float, ...]  # NaN for one past the training rows' follow-up

    def predict(self, inputs: Inputs | None) -> Predictions:
        usable = inputs["usable"] if inputs else np.zeros(0, bool)
        predictions = Predictions.blank(len(usable), len(self.horizons) if self.outcome == "survival" else 1)
        if inputs and usable.any():
            predictions.table[usable] = self._table(_frame(inputs)[usable])
            predictions.table[~np.isfinite(predictions.score)] = np.nan
        return predictions

    def _table(self, frame: "pd.DataFrame") -> Floats:
        if self.outcome == "binary" and hasattr(self.model, "predict_proba"):
            return np.asarray(self.model.predict_proba(frame), float)[:, [list(self.model.classes_).index(1)]]
        score = np.asarray(self.model.predict(frame), float).reshape(len(frame), 1)
        if self.outcome != "survival" or not self.horizons:
            return score
        curves = self.model.predict_survival_function(frame)
        survival = [np.append(1, each.y)[np.searchsorted(each.x, self.horizons, "right")] for each in curves]
        return np.hstack([score, np.where(np.isnan(self.horizons), np.nan, 1 - np.array(survival))])


class EstimatorEngine(Engine):
    def __init__(self, model: Any, inputs: str, weights: str | None, formula: Formula, context: Context) -> None:
        self._model, self._dataset = model, context.dataset
        self._weights = context.dataset.columns[weights].values if weights else None
        self._bound = REngine("estimator", INPUTS, {"inputs": inputs}, formula, context, 0)

    @property
    def columns(self) -> tuple[str, ...]:
        return self._bound.columns

    def refit(self, train: Ints, test: Ints, seed: int, horizons: Sequence[float]) -> Refit:
        return self._attempt(train, test, seed, horizons)[0]

    def fit_all(self, seed: int, horizons: Sequence[float]) -> FinalFit:
        import sklearn

        rows = np.arange(len(self._dataset))
        refit, fitted, inputs = self._attempt(rows, rows, seed, horizons)
        if fitted is None:
            return FinalFit(None, notes=refit.notes)
        details = details_from_r({"imputation": inputs.get("imputation")}, ())
        details["notes"] = [message("note_estimator", version=sklearn.__version__)]
        return FinalFit(cloudpickle.dumps(fitted), details, refit.notes, refit.predictions)

    def _attempt(
        self, train: Ints, test: Ints, seed: int, horizons: Sequence[float]
    ) -> tuple[Refit, Fitted | None, dict[str, Any]]:
        inputs = INPUTS("split_inputs", self._bound.model, train + 1, test + 1)
        if "recipe" not in inputs:
            return Refit(None, notes_from_r(inputs)), None, inputs
        outcome = self._dataset.outcome
        follow_up = np.inf if outcome.time is None else outcome.time[train].max()
        reached = tuple(each if each <= follow_up else np.nan for each in horizons)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                fitted = Fitted(self._fit(inputs["train"], train, seed), inputs["recipe"], outcome.type, reached)
                predictions = fitted.predict(inputs.get("test"))
            except Exception as error:  # the estimator is the user's, and may raise anything
                return Refit(None, (Note("fit_failed", _described(error) + self._hint(inputs["train"])),)), None, inputs
        said = dict.fromkeys(Note("python_warning", _described(each.message)) for each in caught)
        return Refit(predictions, (*notes_from_r(inputs), *said)), fitted, inputs

    def _fit(self, inputs: Inputs, train: Ints, seed: int) -> Any:
        from sklearn.base import clone

        model = clone(self._model)
        unset = [name for name, value in model.get_params().items() if name.endswith("random_state") and value is None]
        model.set_params(**dict.fromkeys(unset, seed))
        np.random.seed(seed)  # for a part that has no random_state
        weights = {} if self._weights is None else {weights_argument(model) or "": self._weights[train]}
        model.fit(_frame(inputs), self._target(train), **weights)
        return model

    def _target(self, train: Ints) -> np.ndarray[Any, Any]:
        outcome = self._dataset.outcome
        if outcome.time is None:
            return outcome.y[train].astype(int if outcome.type == "binary" else float)
        target = np.empty(len(train), [("event", bool), ("time", float)])
        target["event"], target["time"] = outcome.y[train], outcome.time[train]
        return target

    def _hint(self, inputs: Inputs) -> str:
        if not hasattr(self._model, "steps") or set(self.columns) <= set(inputs["names"]):
            return ""
        return ' (a pipeline that picks columns by name needs fb.estimator(formula, model, inputs="columns"))'


def weights_argument(model: Any) -> str | None:
    """The name under which its fit takes weights. In a pipeline they go to the last step."""
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(model, "steps"):
        name, last = model.steps[-1]
        return (argument := weights_argument(last)) and f"{name}__{argument}"
    return "sample_weight" if has_fit_parameter(model, "sample_weight") else None


def predict_saved(saved: bytes, columns: Mapping[str, Column], rows: int) -> Predictions:
    fitted: Fitted = cloudpickle.loads(saved)
    return fitted.predict(INPUTS("saved_inputs", fitted.recipe, dict(columns), rows))


def _frame(inputs: Inputs) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(inputs["x"], columns=inputs["names"])
    for name, factor in (inputs.get("factors") or {}).items():
        frame[name] = pd.Categorical.from_codes(
            frame[name].astype(int) - 1, factor["levels"], bool(factor["ordered"][0])
        )
    return frame


def _described(problem: Exception | str) -> str:
    # Later lines of an error often print the rows themselves.
    return f"{type(problem).__name__}: {str(problem).strip().partition(chr(10))[0][:_MOST_MESSAGE_CHARACTERS]}"
