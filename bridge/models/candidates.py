"""From the models as a study lists them to the named candidates that are compared."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ..core.dataset import Formula, Outcome
from ..core.errors import InputError, suggest
from ..data.request import PreparedData
from ..data.syntax import quoted
from .base import Kind, combinations
from .coxph import Coxph
from .estimator import Estimator
from .glm import Glm
from .lm import Lm

MOST_MODELS = 200


class Regression(Kind):
    """A model with no kind stated: `lm`, `glm` or `coxph`, as the outcome and the options call for."""

    kind = "regression"
    section = "a model"
    model_config = Kind.model_config | {"extra": "allow"}

    def for_outcome(self, outcome: Outcome) -> Kind:
        options = self.model_dump(exclude_unset=True)
        if outcome.type == "survival":
            return Coxph(**options)
        return Glm(**options) if outcome.type == "binary" or options.keys() & {"family", "link"} else Lm(**options)


def as_kinds(models: Any) -> list[Kind]:
    """From what the Python API takes: a model or a formula, a list of them, or a dict of them by name."""
    if isinstance(models, Mapping):
        named: list[tuple[str | None, Any]] = [(str(name), model) for name, model in models.items()]
    else:
        named = [(None, model) for model in (models if isinstance(models, list | tuple) else [models])]
    formulas = [
        each if isinstance(each, str) else each.formula
        for _, model in named
        for each in (_expanded(model) if isinstance(model, Kind) else [model])
        if isinstance(each, Kind | str)
    ]
    return [_as_kind(model, name, formulas) for name, model in named]


def _as_kind(model: Any, name: str | None, formulas: list[str]) -> Kind:
    if isinstance(model, Kind):
        return model if name is None else model.replace(name=name)
    if isinstance(model, str):
        return Regression(formula=model, name=name)
    if not hasattr(model, "fit"):
        raise InputError(
            'A model should be a formula, a scikit-learn estimator or made as fb.lm("y ~ x") is, '
            f"and one is a {type(model).__name__}."
        )
    if not formulas:
        raise InputError('No formula names the outcome. Give the estimator one, as in fb.estimator("y ~ .", model).')
    # The formula only stands in until the others have been read.
    return Estimator(formulas[0], model, name=type(model).__name__ if name is None else name, borrows_columns=True)


def with_borrowed_columns(models: Mapping[str, Kind], data: PreparedData) -> dict[str, Formula]:
    """Each model's formula. A bare estimator's has every column that the others predict from, untransformed."""
    formulas = dict(data.formulas)
    bare = [name for name, model in models.items() if isinstance(model, Estimator) and model.borrows_columns]
    if not bare:
        return formulas
    predictors = {each.name for each in data.summary.columns if each.role == "predictor"}
    columns = tuple(dict.fromkeys(name for each in formulas.values() for name in each.columns if name in predictors))
    if not columns:
        raise InputError(f'Model "{bare[0]}" takes its predictors from the formulas, and they have none.')
    response, right = formulas[bare[0]].response, " + ".join(map(quoted, columns))
    borrowed = Formula(f"{response} ~ {right}", response, right, columns, plain=True)
    written = next((each for each in formulas.values() if each.plain and each.columns == columns), borrowed)
    return formulas | dict.fromkeys(bare, written)


def name_candidates(models: Iterable[Kind]) -> dict[str, Kind]:
    """Expands each family, and names a nameless model by its formula."""
    members = [member for model in models for member in _expanded(model)]
    if not 0 < len(members) <= MOST_MODELS:
        raise InputError(f"A study needs 1 to {MOST_MODELS} models, and this one has {len(members)}.")
    formulas = Counter(member.formula for member in members if member.name is None)
    candidates: dict[str, Kind] = {}
    for member in members:
        right = member.formula.partition("~")[2].strip() or member.formula
        name = member.name or (right if formulas[member.formula] == 1 else f"{member.kind}: {right}")
        if name in candidates:
            raise InputError(f'Two models are called "{name}". Give each a name of its own.')
        candidates[name] = member.model_copy(update={"name": name})
    return candidates


def settle(model: Kind, outcome: Outcome) -> Kind:
    return (model.for_outcome(outcome) if isinstance(model, Regression) else model).settle(outcome)


def _expanded(model: Kind) -> list[Kind]:
    """One member for each combination in `expand`, whose keys are options or {placeholders} of the formula."""
    if not model.expand:
        return [model]
    # As among the options, `lambda_` stands for `lambda`.
    lists = {
        key if f"{{{key}}}" in model.formula else key.removesuffix("_"): each for key, each in model.expand.items()
    }
    options = [key for key in lists if f"{{{key}}}" not in model.formula]
    known = [option for option in model.option_names() if option not in Kind.untunable]
    for key in options:
        if key in model.tune:
            raise InputError(f'"{key}" is both tuned and in expand. A list tunes one model; expand makes one of each.')
        if key not in known and not isinstance(model, Regression | Estimator):
            raise InputError(
                f'expand names "{key}", which is neither an option of {model.kind} nor written as {{{key}}} in '
                f"{model.formula}.{suggest(key, known)}"
            )
    members = []
    for choice in combinations(lists):
        formula, name = model.formula, model.name or model.kind
        unnamed = ", ".join(f"{key} {value}" for key, value in choice.items() if f"{{{key}}}" not in name)
        for key, value in choice.items():
            formula, name = formula.replace(f"{{{key}}}", str(value)), name.replace(f"{{{key}}}", str(value))
        if unnamed:
            name = f"{name} ({unnamed})" if model.name else unnamed
        members.append(model.replace(formula=formula, name=name, expand={}, **{key: choice[key] for key in options}))
    return members
