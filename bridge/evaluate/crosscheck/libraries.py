"""The Python libraries that can be checked against R. Each loads only when it is asked for."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, cast

from ...core.errors import InputError, MissingDependencyError, suggest

if TYPE_CHECKING:
    from .problem import Library

DISTRIBUTIONS = {"statsmodels": "statsmodels", "sklearn": "scikit-learn", "lifelines": "lifelines"}


def chosen_libraries(against: str | Sequence[str]) -> list[str]:
    """statsmodels, and those named. Refuses before a long run a library that is unknown or not installed."""
    spelt = [each.strip().lower() for each in (against.split(",") if isinstance(against, str) else against)]
    by_distribution = {distribution: name for name, distribution in DISTRIBUTIONS.items()}
    names = list(dict.fromkeys(["statsmodels", *(by_distribution.get(each, each) for each in spelt if each)]))
    for name in names:
        if name not in DISTRIBUTIONS:
            raise InputError(
                f'Unknown library "{name}".{suggest(name, DISTRIBUTIONS)} The libraries are {", ".join(DISTRIBUTIONS)}.'
            )
        if find_spec(name) is None:
            raise MissingDependencyError(
                f"{DISTRIBUTIONS[name]} is not installed. Install it with `pip install {DISTRIBUTIONS[name]}`."
            )
    return names


def load(name: str) -> "Library":
    return cast("Library", import_module(f".with_{name}", __package__))
