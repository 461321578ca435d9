"""The splits on which a model is refitted, each with what R predicted there."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ...core.arrays import Floats, Ints, Mask
from ...core.dataset import Dataset
from ...core.messages import Message, message
from ...core.predictions import Predictions
from ...schemes import Bootstrap, External, LeaveCentreOut, Scheme
from ..by_split import SMALL_FOLD
from ..crew import Crew
from ..run import Evaluation
from ..study import deciding_validation
from . import in_r

MOST_SPLITS = 500
SAMPLED_SPLITS = 50


@dataclass(frozen=True)
class Split:
    train: Ints
    test: Ints
    predictions: Predictions  # R's, of the test rows
    scored: Mask  # [test row, prediction column]: every model in the running predicted it


@dataclass(frozen=True)
class Trial:
    tested: Dataset
    splits: list[Split]
    horizon: float | None
    scheme: Scheme | None = None  # None for the apparent scores
    sampled: Message | None = None  # these are only some of the splits, so their scores are not the report's

    @property
    def own_censoring(self) -> bool:
        """Each split's test rows have censoring weights of their own."""
        return isinstance(self.scheme, LeaveCentreOut)

    @property
    def needs_follow_up(self) -> bool:
        """A split has no score unless someone in it is followed to the horizon."""
        if self.scheme is None or self.scheme.fixed_interval or self.own_censoring:
            return True
        return self.scheme.ranks_within_folds and bool(np.mean([len(each.test) for each in self.splits]) >= SMALL_FOLD)


def chosen_validation(validations: dict[str, Scheme]) -> str:
    """The one that the verdict rests on; but the bootstrap comes last, as a run keeps none of its predictions."""
    kept = {name: scheme for name, scheme in validations.items() if not isinstance(scheme, Bootstrap)}
    return deciding_validation(kept or validations)[0]


def apparent_trial(evaluation: Evaluation, model: str) -> Trial:
    predictions, brief = evaluation.finals[model].predictions, evaluation.setup.brief
    assert predictions is not None
    rows, table = np.arange(brief.population.rows), predictions.table[:, :2]
    split = Split(rows, rows, Predictions(table), ~np.isnan(table))
    return Trial(brief.context.dataset, [split], brief.context.horizon)


def held_out_trial(evaluation: Evaluation, validation: str, model: str, crew: Crew) -> Trial:
    setup, validated = evaluation.setup, evaluation.validated[validation]
    scheme, development = validated.scheme, setup.data.development
    trial = Trial(development, [], setup.brief.context.horizon, scheme)

    def scored(rivals: list[str], repeat: int, rows: Ints) -> Split:
        tables = {
            name: validated.predictions[name][repeat].table[rows, :2]
            for name in rivals
            if name not in validated.withheld
        }
        usable = np.column_stack([_scorable(tables, validated.without_risk, 0)] * tables[model].shape[1])
        if trial.horizon is not None:
            usable[:, -1] &= _scorable(tables, validated.without_risk, -1)
        return Split(np.arange(len(development)), rows, Predictions(tables[model]), usable)

    if isinstance(scheme, External):
        tested = setup.data.externals[validation][0]
        split = scored(list(validated.predictions), 0, np.arange(len(tested)))
        return replace(
            trial, tested=tested, splits=[split], horizon=next(iter(setup.external_horizons[validation]), None)
        )

    rivals, plan = next((models, plan) for models, plan in validated.plans if model in models)
    places = [(repeat, fold) for repeat, each in enumerate(plan) for fold in range(each.count)]
    if isinstance(scheme, Bootstrap):
        drawn = [(repeat, *plan[repeat].split(0)) for repeat, _ in islice(places, SAMPLED_SPLITS)]
        splits = [
            Split(train, test, Predictions(each.table[:, :2]), ~np.isnan(each.table[:, :2]))
            for (_, train, test), each in zip(drawn, crew.ask(in_r.refits, model, drawn), strict=True)
        ]
        return replace(trial, splits=splits, sampled=message("crosscheck_out_of_bag", count=len(splits)))
    if len(places) > MOST_SPLITS:
        trial = replace(trial, sampled=message("crosscheck_some_splits", count=SAMPLED_SPLITS, splits=len(places)))
        places = [places[at] for at in np.linspace(0, len(places) - 1, SAMPLED_SPLITS).astype(int)]
    pairs = [(repeat, *plan[repeat].split(fold)) for repeat, fold in places]
    return replace(trial, splits=[replace(scored(rivals, repeat, test), train=train) for repeat, train, test in pairs])


def _scorable(tables: dict[str, Floats], without_risk: dict[str, Message], column: int) -> Mask:
    known = [~np.isnan(table[:, 0 if name in without_risk else column]) for name, table in tables.items()]
    return np.asarray(np.all(known, axis=0))
