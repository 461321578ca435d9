"""What every kind of model declares."""

from collections.abc import Mapping
from itertools import product
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import Field, JsonValue

from ..core.dataset import Column, Formula, Outcome
from ..core.errors import InputError
from ..core.options import Options
from ..core.predictions import Predictions
from ..core.result.models import Nomogram
from ..r.session import Script
from .engine import Context, Engine
from .r_engine import REngine, nomogram_from_r, predict_in_r

_MOST_VARIANTS = 500


class Kind(Options):
    """Options are declared as single values. A list in place of one is kept in `tune`, and chosen from in training."""

    kind: ClassVar[str]
    outcomes: ClassVar[tuple[str, ...]]
    script: ClassVar[Script]  # adds this kind to `kinds` in R
    packages: ClassVar[tuple[str, ...]] = ()
    saved_suffix: ClassVar[str] = ".rds"
    flexible: ClassVar[bool] = False  # it can learn its training rows by heart
    untunable: ClassVar[tuple[str, ...]] = ("formula", "name", "weights", "expand", "tune", "inner_folds")

    formula: str
    name: str | None = Field(None, min_length=1)
    weights: str | None = None
    expand: dict[str, tuple[bool | int | float | str, ...]] = Field(default_factory=dict)
    tune: dict[str, tuple[Any, ...]] = Field(default_factory=dict)
    inner_folds: int = Field(10, ge=3)

    if not TYPE_CHECKING:

        def __init__(self, formula=None, /, **values):
            if formula is not None:
                values["formula"] = formula
            # Python reserves the word `lambda`, so the API spells such an option with a trailing underscore.
            values = {option.removesuffix("_"): value for option, value in values.items()}
            tune = {
                option: tuple(value)
                for option, value in values.items()
                if isinstance(value, list | tuple | range) and len(value) and option not in type(self).untunable
            }
            values |= {option: choices[0] for option, choices in tune.items()}
            if tune := {option: choices for option, choices in tune.items() if len(choices) > 1}:
                values["tune"] = values.get("tune", {}) | tune
            super().__init__(**values)
            self.variants()

    def replace(self, **changes: Any) -> Self:
        aliases = {option: field.alias for option, field in type(self).model_fields.items()}
        given = {aliases.get(option) or option: getattr(self, option) for option in self.model_fields_set}
        return type(self)(**given | changes)

    def variants(self) -> list[tuple[dict[str, JsonValue], Self]]:
        """Each combination of the tuned options, with the model that it makes."""
        if fixed := [option for option in self.tune if option in self.untunable]:
            raise InputError(f"{fixed[0]} cannot be tuned. Give {self.section} one value of it.")
        return [(choice, self.replace(tune={}, **choice)) for choice in combinations(self.tune)] if self.tune else []

    def settle(self, outcome: Outcome) -> Self:
        """Fills the defaults that depend on the outcome, and refuses one that the kind cannot model."""
        if outcome.type not in self.outcomes:
            raise InputError(
                f'Model "{self.name}": {self.kind} fits {" or ".join(self.outcomes)} outcomes, '
                f"and this one is {outcome.type}."
            )
        return self

    def shown_options(self) -> dict[str, JsonValue]:
        """For the report: the kind's own options, with a tuned one as its list."""
        shown = self.model_dump(
            mode="json", by_alias=True, exclude_none=True, exclude=set(Kind.untunable) - {"weights"}
        )
        if self.tune:
            shown |= {option: list(choices) for option, choices in self.tune.items()} | {
                "inner_folds": self.inner_folds
            }
        return shown

    @property
    def deviance_family(self) -> str:
        """The family whose deviance judges it."""
        return "gaussian"

    @property
    def partial_likelihood_ties(self) -> str | None:
        """The tie method, where its score is a Cox linear predictor."""
        return None

    @property
    def cluster_column(self) -> str | None:
        return None

    @property
    def takes_inner_folds(self) -> bool:
        """Its R fit needs `.fold` in the training frame."""
        return False

    @property
    def tunes_itself(self) -> bool:
        """Its R fit takes the lists in `tune` as options, and chooses among them."""
        return False

    def engine(self, formula: Formula, context: Context) -> Engine:
        options = self.model_dump(by_alias=True, exclude={"formula", "name", "expand", "tune"}) | self.tune
        return REngine(self.kind, self.script, options, formula, context, self.inner_folds * self.takes_inner_folds)

    @classmethod
    def predict(cls, saved: bytes, columns: Mapping[str, Column], rows: int) -> Predictions:
        """Applies a saved fit, in a worker. Its horizons are those that it was fitted with."""
        return predict_in_r(cls.script, saved, columns, rows)

    @classmethod
    def nomogram(cls, saved: bytes, context: Context) -> Nomogram | str | None:
        """The nomogram, or the code of the reason for none; None where the kind is no regression."""
        return nomogram_from_r(cls.script, saved, context)


def combinations(choices: Mapping[str, tuple[Any, ...]]) -> list[dict[str, Any]]:
    count = 1
    for values in choices.values():
        count *= len(values)
    if not 0 < count <= _MOST_VARIANTS:
        raise InputError(f"The lists for {', '.join(choices)} make {count:,} combinations; give 1 to {_MOST_VARIANTS}.")
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
