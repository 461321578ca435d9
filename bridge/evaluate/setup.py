"""Settles all that depends on the data, before any model is fitted."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.messages import Message, message
from ..data.formulas import read_formulas
from ..data.prepare import prepare
from ..data.request import DataRequest, PreparedData
from ..data.right_side import has_term
from ..metrics import CV_ERROR, METRICS
from ..metrics.base import Metric, Task
from ..models import Kind
from ..models.candidates import settle, with_borrowed_columns
from ..models.engine import Context
from ..schemes import Bootstrap, External, Holdout, KFold, LeaveCentreOut, LeaveOneOut, Scheme
from ..schemes.population import Population
from .brief import Brief
from .study import Study, default_validation

MOST_FITS = 10_000_000
MOST_STORED_VALUES = 500_000_000


@dataclass(frozen=True)
class Setup:
    study: Study
    data: PreparedData
    brief: Brief
    validations: dict[str, Scheme]
    external_horizons: dict[str, tuple[float, ...]]
    cv_error: str
    fits: int
    warnings: list[Message]

    @property
    def fitted_horizons(self) -> tuple[float, ...]:
        """Every horizon that a final model must predict at; the study's own come first."""
        return tuple(dict.fromkeys(sum(self.external_horizons.values(), self.brief.horizons)))


def set_up(study: Study, allow: Sequence[str], lane: Executor) -> Setup:
    settings = study.settings
    data = prepare(_request(study, allow, lane), lane)
    development, outcome = data.development, data.development.outcome
    models = {name: _bound(settle(model, outcome), settings.data.weights, data) for name, model in study.models.items()}
    families = {model.deviance_family for model in models.values()}
    task: Task = "count" if outcome.type == "continuous" and families != {"gaussian"} else outcome.type
    cv_error = "mse" if task == "count" and len(families) > 1 else CV_ERROR[task]
    metrics, select_by = _metrics(study, task, cv_error)
    horizons = _horizons(study, development)
    weights, warnings = _score_weights(study, models, data)
    context = Context(
        development, task, settings.sample_kind, weights, next(iter(horizons), None), settings.data.missing == "impute"
    )
    population = Population(outcome.y, outcome.type != "continuous", development.ids, data.centres)
    brief = Brief(
        context,
        population,
        models,
        with_borrowed_columns(models, data),
        tuple(metric.name for metric in metrics),
        select_by,
        horizons,
        settings.thresholds,
        settings.seed,
        settings.interval_replicates,
        quick=settings.refit == "quick",
        id_column=_id_column(study, data),
    )
    validations = study.validations or default_validation(population.size)
    external_horizons = {
        name: _external_horizons(scheme, data.externals[name][0], horizons, given=bool(settings.data.horizon))
        for name, scheme in validations.items()
        if isinstance(scheme, External)
    }
    fits = _count_fits(brief, validations)
    return Setup(study, data, brief, validations, external_horizons, cv_error, fits, data.warnings + warnings)


def _request(study: Study, allow: Sequence[str], lane: Executor) -> DataRequest:
    models, schemes = study.models.values(), study.validations.values()
    options = study.settings.data
    # Events in person-time are counts, even where no row has more than one.
    if options.outcome_type is None and options.event is None and _models_a_rate(study, allow, lane):
        options = options.model_copy(update={"outcome_type": "continuous"})
    return DataRequest(
        options,
        {name: model.formula for name, model in study.models.items()},
        weights=tuple(dict.fromkeys(model.weights for model in models if model.weights)),
        clusters=tuple(dict.fromkeys(model.cluster_column for model in models if model.cluster_column)),
        centres=tuple(dict.fromkeys(scheme.column for scheme in schemes if isinstance(scheme, LeaveCentreOut))),
        externals={scheme.label: scheme.request() for scheme in schemes if isinstance(scheme, External)},
        allow=tuple(allow),
    )


def _models_a_rate(study: Study, allow: Sequence[str], lane: Executor) -> bool:
    poisson = {
        name: model.formula
        for name, model in study.models.items()
        if getattr(model, "family", None) in ("poisson", "quasipoisson")
    }
    return bool(poisson) and any(
        has_term(each.right, "offset") for each in read_formulas(poisson, allow, lane).values()
    )


def _id_column(study: Study, data: PreparedData) -> str | None:
    if study.settings.data.id is None:
        return None
    column = data.names[study.settings.data.id]
    for model, formula in data.formulas.items():
        if column in formula.columns and column not in formula.grouping:
            raise InputError(
                f'Model "{model}" predicts from the id, "{column}", which no test row shares with training.'
            )
    return column


def _bound(model: Kind, study_weights: str | None, data: PreparedData) -> Kind:
    """The model with its columns named as the dataset names them."""
    roles = {"weights": model.weights or study_weights, "cluster": model.cluster_column}
    renamed = {role: data.names[column] for role, column in roles.items() if column}
    return model.replace(**renamed) if renamed else model


def _score_weights(study: Study, models: dict[str, Kind], data: PreparedData) -> tuple[str | None, list[Message]]:
    if column := study.settings.data.weights:
        return data.names[column], []
    used = {model.weights for model in models.values()}
    return (used.pop(), []) if len(used) == 1 else (None, [message("weights_differ")])


def _metrics(study: Study, task: Task, cv_error: str) -> tuple[list[Metric], str]:
    settings = study.settings
    suited = [name for name, metric in METRICS.items() if task in metric.tasks]
    if settings.metrics:
        names = list(settings.metrics)
    else:
        names = sorted(suited, key=lambda name: (name != cv_error, name != "c_index"))
        splits_rows = any(not isinstance(scheme, Bootstrap | External) for scheme in study.validations.values())
        if "cv_deviance" in names and study.validations and not splits_rows:
            names.remove("cv_deviance")
    select_by = settings.select_by or (cv_error if cv_error in names else names[0])
    names = list(dict.fromkeys([*names, select_by, *(["net_benefit"] if settings.thresholds else [])]))
    for name in names:
        if name not in suited:
            asked = "thresholds, for net_benefit," if settings.thresholds and name == "net_benefit" else name
            raise InputError(f"{asked} does not suit a {task} outcome. These do: {', '.join(suited)}.")
    if select_by == "deviance" and cv_error != "deviance":
        raise InputError('Deviances of different families cannot be compared. Use select_by = "mse".')
    if select_by == "net_benefit" and not settings.thresholds:
        raise InputError("To select by net_benefit, give the risk at which to treat, as in thresholds = [0.2].")
    return [METRICS[name] for name in names], select_by


def _horizons(study: Study, development: Dataset) -> tuple[float, ...]:
    given, time = tuple(dict.fromkeys(study.settings.data.horizon)), development.outcome.time
    if time is None:
        if given or any(isinstance(scheme, External) and scheme.horizon for scheme in study.validations.values()):
            raise InputError(
                "horizon is for a survival outcome, and this formula's left side is no Surv(time, status)."
            )
        return ()
    if given and max(given) > time.max():
        raise InputError(
            f"horizon = {max(given):g} is past the longest follow-up, {time.max():g}. Use the time column's unit."
        )
    return given or (float(np.median(time)),)


def _external_horizons(scheme: External, rows: Dataset, own: tuple[float, ...], *, given: bool) -> tuple[float, ...]:
    if scheme.horizon or given or rows.outcome.time is None:
        return tuple(dict.fromkeys(scheme.horizon)) or own
    return (min(own[0], float(np.quantile(rows.outcome.time, 0.9))),)


def _count_fits(brief: Brief, validations: dict[str, Scheme]) -> int:
    splits = 1
    for name, scheme in validations.items():
        splits += scheme.split_count(brief.population)
        if isinstance(scheme, Bootstrap):
            per_row = scheme.replicates * (1 if scheme.shared else len(brief.models))
        else:
            repeats = scheme.repeats if isinstance(scheme, KFold | Holdout) else 1
            per_row = repeats * len(brief.models) * (2 + len(brief.horizons))
        if (stored := per_row * brief.population.rows) > MOST_STORED_VALUES:
            raise InputError(
                f'Validation "{name}" would hold {stored:,} values for its splits, and the limit is '
                f"{MOST_STORED_VALUES:,}. Use fewer repeats or replicates."
            )
    fits = splits * sum(1 + len(model.variants()) * model.inner_folds for model in brief.models.values())
    only_hat_values = all(model.kind == "lm" for model in brief.models.values()) and all(
        isinstance(scheme, LeaveOneOut | External) for scheme in validations.values()
    )
    if fits > MOST_FITS and not only_hat_values:
        raise InputError(
            f"This study needs {fits:,} fits, and the limit is {MOST_FITS:,}. Use fewer splits or options."
        )
    return fits
