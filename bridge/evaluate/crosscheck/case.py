"""One of a study's models, restated for Python."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.dataset import Column, Dataset
from ...core.messages import Message, message
from ...data.syntax import Name, names_in, parse
from ..run import Evaluation
from .design import Design, Designer
from .problem import Problem, Recipe
from .terms import Terms

REFITTED_KINDS = ("lm", "glm", "coxph", "lasso")
_UNSETTLED = ("converge", "boundary", "truncated", "infinite")  # in R's warnings


class Case:
    def __init__(self, evaluation: Evaluation, name: str, lane: Executor) -> None:
        brief = evaluation.setup.brief
        self.name, self.evaluation = name, evaluation
        self.summary = next(each for each in evaluation.findings.models if each.name == name)
        self.model, self.dataset = brief.models[name], brief.context.dataset
        self.survival = self.dataset.outcome.time is not None
        terms = Terms.of(parse([brief.formulas[name].right], lane)[0])
        self._options: dict[str, Any] = self.summary.options | (
            self.summary.tuning.chosen if self.summary.tuning else {}
        )
        if self._options.get("step") and self.summary.kept_terms is not None:
            kept = Terms.of(parse([" + ".join(["1", *self.summary.kept_terms])], lane)[0])
            terms = replace(terms, terms=kept.terms)
        self.designer = Designer(terms, self.survival, lane)

    @cached_property
    def recipe(self) -> Recipe:
        options, family = self._options, self.model.deviance_family
        if self.model.kind == "lasso" and self.dataset.outcome.type == "binary":
            family = "binomial"
        stated = str(options.get("family"))
        return Recipe(
            self.model.kind,
            family,
            options.get("link", "logit" if family == "binomial" else "identity"),
            stated if stated.startswith("quasi") else None,
            options.get("ties", "efron"),
            self.summary.coefficient_interval == "sandwich",
            options.get("alpha", 1),
            self.summary.path.chosen if self.summary.path else 0,
            bool(options.get("unpenalised")),
        )

    @property
    def chosen_in_r(self) -> bool:
        """Whether R picks terms or options from each training set, so that its refits are not one model's."""
        own_penalty = self.model.kind == "lasso" and not isinstance(self._options.get("lambda"), int | float)
        return bool(self._options.get("step") or self.model.tune or own_penalty)

    def doubt(self, validation: str | None = None) -> Message | None:
        """Why R's fit to all rows, or one of its refits, has no numbers for another solver to reach."""
        notes = list(self.evaluation.finals[self.name].notes)
        if validation:
            happenings = self.evaluation.validated[validation].happenings
            notes = [note for model, note in happenings.notes if model == self.name]
        warned = any(note.code == "r_warning" and word in note.name for note in notes for word in _UNSETTLED)
        return message("crosscheck_unsettled") if warned or any(note.code == "separation" for note in notes) else None

    @cached_property
    def whole(self) -> Problem:
        return self.split(np.arange(len(self.dataset)), self.dataset, np.arange(0))[0]

    def split(self, train: Ints, tested: Dataset, test: Ints) -> tuple[Problem, Design]:
        """The problem of the training rows, and the design of the test rows."""
        columns = {
            name: _stacked(self.dataset.columns[name].take(train), tested.columns[name].take(test))
            for name in self.summary.predictors
        }
        design, outcome = self.designer.design(columns, len(train) + len(test), len(train)), self.dataset.outcome
        problem = Problem(
            self.recipe,
            design.take(slice(len(train))),
            outcome.y[train],
            None if outcome.time is None else outcome.time[train],
            weights_of(self.dataset, self.model.weights)[train],
            self._clusters[train],
        )
        return problem, design.take(slice(len(train), None))

    def strata(self, tested: Dataset) -> Ints:
        """Those within which the C-index ranks. All development rows decide what fills a gap."""
        names, known = [name for each in self.designer.terms.strata for name in names_in(each)], len(self.dataset)
        columns = {name: _stacked(self.dataset.columns[name], tested.columns[name]) for name in names}
        return self.designer.strata(columns, known + len(tested), known)[known:]

    @cached_property
    def _clusters(self) -> Ints:
        column, rows = self.model.cluster_column, len(self.dataset)
        node = self.designer.terms.cluster or (Name(column) if column else None)
        if node is None:
            return np.arange(rows)
        return np.unique(self.designer.value(node, self.dataset.columns, rows, rows).values, return_inverse=True)[1]


def weights_of(dataset: Dataset, column: str | None) -> Floats:
    return np.ones(len(dataset)) if column is None else dataset.columns[column].values


def _stacked(first: Column, second: Column) -> Column:
    """External rows may have levels of their own, so levels are matched by name."""
    levels, values = tuple(dict.fromkeys(first.levels + second.levels)), second.values
    if second.levels != levels:
        codes = np.array([*map(levels.index, second.levels), np.nan])
        values = codes[np.nan_to_num(values, nan=-1).astype(int)]
    return Column(np.concatenate([first.values, values]), first.type, levels)
