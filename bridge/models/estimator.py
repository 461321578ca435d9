"""A scikit-learn style estimator or pipeline as a candidate."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field, JsonValue

from ..core.dataset import Column, Formula, Outcome
from ..core.errors import InputError, suggest
from ..core.predictions import Predictions
from ..core.result.models import Nomogram
from .base import Kind, combinations
from .engine import Context, Engine
from .estimator_engine import INPUTS, EstimatorEngine, predict_saved, weights_argument


class Estimator(Kind):
    """`fb.estimator(formula, model, **parameters)`. A parameter given as a list is tuned; a tuple is one value."""

    kind = "estimator"
    section = "an estimator"
    outcomes = ("continuous", "binary", "survival")
    script = INPUTS
    saved_suffix = ".pkl"
    flexible = True
    untunable = (*Kind.untunable, "model", "inputs", "parameters", "borrows_columns")

    model: Any
    inputs: Literal["design", "columns"] = "design"
    parameters: dict[str, Any] = Field(default_factory=dict)
    borrows_columns: bool = False  # it came with no formula

    if TYPE_CHECKING:

        def __init__(self, formula: str, model: Any, /, **values: Any) -> None: ...

    else:

        def __init__(self, formula=None, model=None, /, **values):
            model = values.pop("model", model)
            _check_interface(model)
            parameters, tune = dict(values.pop("parameters", {})), dict(values.pop("tune", {}))
            for option in [option for option in values if option not in type(self).model_fields]:
                value = values.pop(option)
                if isinstance(value, list | range | np.ndarray):
                    tune[option] = tuple(value.tolist() if isinstance(value, np.ndarray) else value)
                else:
                    parameters[option] = value
                    tune.pop(option, None)
            known = model.get_params()
            for option in (*parameters, *tune):
                if option not in known:
                    raise InputError(f'{type(model).__name__} has no parameter "{option}".{suggest(option, known)}')
            super().__init__(formula, model=model, parameters=parameters, tune=tune, **values)

    def variants(self) -> list[tuple[dict[str, JsonValue], Self]]:
        return [
            (_shown_each(choice), self.replace(tune={}, parameters=self.parameters | choice))
            for choice in (combinations(self.tune) if self.tune else ())
        ]

    def settle(self, outcome: Outcome) -> Self:
        from sklearn.base import is_classifier

        for variant in [variant for _, variant in self.variants()] or [self]:
            model = variant.unfitted()
            if outcome.type == "survival" and not hasattr(model, "predict_survival_function"):
                problem = "has no predict_survival_function, as scikit-survival's models do, so it can give no risk"
            elif outcome.type == "continuous" and is_classifier(model):
                problem = "is a classifier, and the outcome is continuous"
            elif outcome.type == "binary" and is_classifier(model) and not hasattr(model, "predict_proba"):
                problem = "has no predict_proba, so it can give no probability; wrap it in CalibratedClassifierCV"
            else:
                continue
            raise InputError(f'Model "{self.name}": {type(model).__name__} {problem}.')
        return self

    def unfitted(self) -> Any:
        from sklearn.base import clone

        return clone(clone(self.model).set_params(**self.parameters))

    def shown_options(self) -> dict[str, JsonValue]:
        shown = {"model": self.model, "inputs": self.inputs} | self.parameters
        shown |= {"weights": self.weights} if self.weights else {}
        tuned: dict[str, JsonValue] = {
            option: [_shown(each) for each in choices] for option, choices in self.tune.items()
        }
        return _shown_each(shown) | tuned | ({"inner_folds": self.inner_folds} if tuned else {})

    def engine(self, formula: Formula, context: Context) -> Engine:
        model = self.unfitted()
        if self.weights and not weights_argument(model):
            raise InputError(
                f'Model "{self.name}": the fit of {type(model).__name__} takes no sample_weight, '
                f'so it cannot use weights = "{self.weights}".'
            )
        return EstimatorEngine(model, self.inputs, self.weights, formula, context)

    @classmethod
    def predict(cls, saved: bytes, columns: Mapping[str, Column], rows: int) -> Predictions:
        return predict_saved(saved, columns, rows)

    @classmethod
    def nomogram(cls, saved: bytes, context: Context) -> Nomogram | str | None:
        return None


def _check_interface(model: Any) -> None:
    if model is None or isinstance(model, str | Mapping):
        raise InputError(
            'kind = "estimator" takes a Python object, which a study file cannot hold. In Python, pass '
            'fb.estimator("y ~ x", model) to fb.compare. A study file has the kinds lasso, forest and nnet.'
        )
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class. Give an instance, as in {model.__name__}().")
    if lacking := [method for method in ("fit", "predict", "get_params", "set_params") if not hasattr(model, method)]:
        raise InputError(f"{type(model).__name__} is no scikit-learn style estimator: it has no {lacking[0]} method.")


def _shown_each(values: Mapping[str, Any]) -> dict[str, JsonValue]:
    return {option: _shown(value) for option, value in values.items()}


def _shown(value: Any) -> JsonValue:
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or isinstance(value, int | str) or (isinstance(value, float) and np.isfinite(value)):
        return value
    # A memory address would make two runs of one study differ.
    return re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(repr(value).split()))
