"""A model bound to the development rows inside a worker, ready to be fitted to any of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ..core.arrays import Floats, Ints
from ..core.dataset import Dataset
from ..core.plan import Split
from ..core.predictions import Predictions
from ..metrics.base import Task
from ..metrics.truth import Truth
from ..r import draws
from ..r.session import BASE, Handle
from ..schemes.population import Population, renumber


class Note(NamedTuple):
    """Something that happened in a fit. `code` is that of a message with {model}, {names}, {count} and {fits}."""

    code: str
    name: str  # a term, or R's own words


@dataclass(frozen=True)
class Refit:
    predictions: Predictions | None  # of the test rows, NaN for a level that training lacked; None where it failed
    notes: tuple[Note, ...] = ()
    kept: tuple[str, ...] | None = None  # the terms that a selecting kind kept


@dataclass(frozen=True)
class FinalFit:
    saved: bytes | None  # all that prediction needs; None where the fit failed
    details: dict[str, Any] = field(default_factory=dict)  # fields of ModelSummary
    notes: tuple[Note, ...] = ()
    predictions: Predictions | None = None  # of the development rows
    seconds: float = 0


@dataclass(frozen=True)
class Context:
    """What every model of a study shares."""

    dataset: Dataset
    task: Task
    sample_kind: str
    weights: str | None = None  # the column that weights the scores
    horizon: float | None = None  # the main one, which tuning aims at
    impute: bool = False

    @cached_property
    def frame(self) -> Handle:
        """The development rows in R, with the outcome as `.y` and `.time`."""
        outcome = self.dataset.outcome
        coded = {".y": outcome.y} if outcome.time is None else {".y": outcome.y, ".time": outcome.time}
        return BASE.handle("as_frame", self.dataset.columns | coded)

    @cached_property
    def truth(self) -> Truth:
        return self.truth_of(self.dataset)

    def truth_of(self, dataset: Dataset) -> Truth:
        weights = None if self.weights is None else dataset.columns[self.weights].values
        return Truth(self.task, dataset.outcome.y, dataset.outcome.time, weights)

    def inner_folds(self, train: Ints, k: int, seed: int) -> Ints:
        """Folds within a training set, stratified by event. An id, or a row's bootstrap copies, stay together."""
        outcome = self.dataset.outcome
        population = Population(outcome.y[train], outcome.type != "continuous", renumber(self.dataset.units[train]))
        draws.set_seed(seed, self.sample_kind)
        return population.draw_folds(min(k, population.size), stratify=population.has_event)


Routes = tuple[str, ...]  # quick routes by name, the quickest first. The formula call comes after them
HAT_VALUES = "hat_values"  # the route of `Engine.leave_one_out`


class Engine(ABC):
    quick_routes: Routes = ()

    @abstractmethod
    def refit(self, train: Ints, test: Ints, seed: int, horizons: Sequence[float]) -> Refit:
        """Fits to the training rows alone, in their order, and predicts the test rows."""

    @abstractmethod
    def fit_all(self, seed: int, horizons: Sequence[float]) -> FinalFit: ...

    @property
    @abstractmethod
    def columns(self) -> tuple[str, ...]:
        """Those that prediction reads."""

    def quick_refits(self, splits: Sequence[Split], horizons: Sequence[float], routes: Routes) -> list[Refit | None]:
        """As `refit`, by the first of these routes to answer each split. None where none does."""
        return [None] * len(splits)

    def within(self, rows: Ints) -> "Engine":
        """This model as if these were all the rows, only for `refit` and `quick_refits`."""
        raise NotImplementedError

    def leave_one_out(self) -> Predictions:
        """Every row's held-out prediction in closed form, NaN where that is in doubt."""
        raise NotImplementedError

    def strata(self, dataset: Dataset) -> Ints | None:
        """The groups within which this model's scores can be compared."""
        return None

    def design_probe(self) -> Floats | None:
        """One generic vector from the span of the design, by which nesting is recognised."""
        return None

    def spans(self, probes: Floats) -> list[bool]:
        """For each column, whether it lies in this model's span."""
        raise NotImplementedError
