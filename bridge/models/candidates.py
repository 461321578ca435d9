"""From the models as a study lists them to the named candidates that are compared."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ..core.dataset import Outcome
from ..core.errors import InputError, suggest
from .base import Kind, combinations
from .coxph import Coxph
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
        return [_as_kind(model).replace(name=str(name)) for name, model in models.items()]
    return [_as_kind(model) for model in (models if isinstance(models, list | tuple) else [models])]


def _as_kind(model: Any) -> Kind:
    if isinstance(model, Kind):
        return model
    if isinstance(model, str):
        return Regression(formula=model)
    raise InputError(f'A model should be a formula or made as fb.lm("y ~ x") is, and one is a {type(model).__name__}.')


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
    options = [key for key in model.expand if f"{{{key}}}" not in model.formula]
    known = [option for option in model.option_names() if option not in Kind.untunable]
    for key in options:
        if key not in known and not isinstance(model, Regression):
            raise InputError(
                f'expand names "{key}", which is neither an option of {model.kind} nor written as {{{key}}} in '
                f"{model.formula}.{suggest(key, known)}"
            )
    members = []
    for choice in combinations(model.expand):
        formula, name = model.formula, model.name or model.kind
        unnamed = ", ".join(f"{key} {value}" for key, value in choice.items() if f"{{{key}}}" not in name)
        for key, value in choice.items():
            formula, name = formula.replace(f"{{{key}}}", str(value)), name.replace(f"{{{key}}}", str(value))
        if unnamed:
            name = f"{name} ({unnamed})" if model.name else unnamed
        members.append(model.replace(formula=formula, name=name, expand={}, **{key: choice[key] for key in options}))
    return members
