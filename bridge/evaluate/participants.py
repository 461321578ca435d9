"""Who was in each validation: its sizes, and the baseline table of its cohorts."""

from concurrent.futures import Executor

import numpy as np

from ..core.dataset import Dataset
from ..core.plan import Draw
from ..core.result.data import BaselineTable, Cohort
from ..core.result.estimates import Centre, ValidationSummary
from ..data.baseline import baseline_table
from ..data.rows import subset
from ..schemes import Bootstrap, External, Holdout, LeaveCentreOut
from .by_split import SMALL_FOLD
from .setup import Setup
from .validation import Validated


def summarise_validation(setup: Setup, validated: Validated) -> ValidationSummary:
    scheme, development = validated.scheme, setup.data.development
    rows, name = len(development), scheme.label
    options = scheme.model_dump(mode="json", exclude={"name", "source"}, exclude_none=True)
    summary = {"failed_splits": validated.failed_splits, "unscored_rows": validated.scored.unscored_rows}
    if isinstance(scheme, External):
        dataset, flow = setup.data.externals[name]
        kept = {"column", "values", "interval"} if scheme.column else {"interval"}
        options = {option: options[option] for option in kept} | ({} if scheme.column else {"source": flow.source})
        return ValidationSummary(
            name=name,
            scheme=scheme.scheme,
            options=dict(sorted(options.items())),
            splits=1,
            horizons=list(setup.external_horizons[name]),
            training_rows=rows,
            test_rows=len(dataset),
            data=flow,
            unscored_rows=validated.scored.unscored_rows,
        )
    plan = validated.plans[0][1]
    splits = sum(each.count for each in plan)
    training = sum(len(each.train) if isinstance(each, Draw) else rows * (each.count - 1) for each in plan) / splits
    tested = rows - training
    if isinstance(scheme, Bootstrap):
        tested = rows if scheme.tests_all_rows else float(np.mean([len(each.split(0)[1]) for each in plan]))
    elif "k" in options:
        options["k"] = plan[0].count  # cv.glm may have chosen another
    centres = []
    if isinstance(scheme, LeaveCentreOut):
        labels, y = plan[0].labels, development.outcome.y
        events = np.bincount(labels, y).astype(int).tolist() if setup.brief.population.has_event else [None] * splits
        sizes = zip(scheme.group_labels(setup.brief.population), np.bincount(labels).tolist(), events, strict=True)
        centres = [
            Centre(name=label, rows=size, events=count if size >= SMALL_FOLD else None) for label, size, count in sizes
        ]
    return ValidationSummary.model_validate(
        summary
        | {"name": name, "scheme": scheme.scheme, "options": options, "splits": splits, "centres": centres}
        | {"horizons": setup.brief.horizons, "training_rows": training, "test_rows": tested}
    )


def baseline_tables(setup: Setup, validated: list[Validated], lane: Executor) -> dict[str | None, BaselineTable]:
    """By validation, for those with cohorts to compare; or else one table of all rows, under None."""
    development = setup.data.development
    predictors = list(dict.fromkeys(column for formula in setup.data.formulas.values() for column in formula.columns))
    cohorts: dict[str | None, list[tuple[Cohort, Dataset]]] = {
        # The summary of a handful of rows would be those rows' own values.
        each.scheme.label: found
        for each in validated
        if len(found := [cohort for cohort in _cohorts(setup, each) if cohort[0].rows >= SMALL_FOLD]) > 1
    }
    return {
        name: baseline_table(
            each,
            [key for key in predictors if key != setup.brief.id_column],
            setup.study.settings.report.p_values,
            lane,
        )
        for name, each in (
            cohorts or {None: [(Cohort(role="development", rows=len(development)), development)]}
        ).items()
    }


def _cohorts(setup: Setup, validated: Validated) -> list[tuple[Cohort, Dataset]]:
    scheme, development = validated.scheme, setup.data.development
    if isinstance(scheme, External):
        external = setup.data.externals[scheme.label][0]
        return [
            (Cohort(role="development", rows=len(development)), development),
            (Cohort(role="external", name=scheme.label, rows=len(external)), external),
        ]
    first = validated.plans[0][1][0]
    if isinstance(scheme, LeaveCentreOut):
        members = {
            label: first.split(fold)[1] for fold, label in enumerate(scheme.group_labels(setup.brief.population))
        }
        return [
            (Cohort(role="centre", name=label, rows=len(rows)), subset(development, rows))
            for label, rows in members.items()
        ]
    if isinstance(scheme, Holdout) and scheme.repeats == 1 and scheme.shared:
        train, test = first.split(0)
        return [
            (Cohort(role="training", rows=len(train)), subset(development, train)),
            (Cohort(role="test", rows=len(test)), subset(development, test)),
        ]
    return []
