"""What a study does with each column."""

from dataclasses import dataclass
from typing import TypeVar

from ..core.errors import InputError
from .columns import Declared
from .formulas import Resolved
from .header import ColumnKeys
from .request import DataRequest
from .syntax import Call, Name, names_in

T = TypeVar("T")


@dataclass(frozen=True)
class Uses:
    """Columns are named by their keys."""

    resolved: Resolved
    positions: dict[str, int]  # in the main table
    predictors: list[str]
    weights: list[str]
    clusters: list[str]  # those that are nothing else; only their grouping is kept, so ids go no further
    scoring_weights: str | None
    id: str | None
    centres: list[str]
    splitters: dict[str, str]  # by validation, the column whose values set its rows aside
    required: set[str]  # a row that lacks one of these is not used
    declared: dict[str, Declared]
    labels: dict[str, str]
    units: dict[str, str]

    @property
    def typed(self) -> list[str]:
        return list(dict.fromkeys([*self.resolved.response.columns, *self.predictors, *self.weights]))


def role_names(request: DataRequest) -> list[str]:
    """The columns that have a role, as the study spells them."""
    options = request.options
    set_aside_by = [external.column for external in request.externals.values()]
    names = [options.id, options.weights, *request.weights, *request.clusters, *request.centres, *set_aside_by]
    return list(dict.fromkeys(name for name in names if name is not None))


def find_uses(request: DataRequest, resolved: Resolved, keys: ColumnKeys) -> Uses:
    options = request.options

    def by_key(option: str, values: dict[str, T]) -> dict[str, T]:
        try:
            return {keys.key(name): value for name, value in values.items()}
        except InputError as error:
            raise InputError(f"In `{option}`: {error}") from None

    clusters = [keys.key(name) for name in request.clusters]
    read: dict[str, None] = {}
    for variable in resolved.variables:
        if isinstance(variable, Call) and variable.function == "cluster" and isinstance(variable.arguments[0], Name):
            clusters.append(variable.arguments[0].name)
        else:
            read.update(dict.fromkeys(names_in(variable)))
    scoring_weights = None if options.weights is None else keys.key(options.weights)
    weights = list(dict.fromkeys(filter(None, [scoring_weights, *map(keys.key, request.weights)])))
    required = {*resolved.response.columns, *clusters, *map(keys.key, role_names(request))}
    types, levels = by_key("types", options.types), by_key("levels", options.levels)
    by_key("missing_by_column", options.missing_by_column)
    references = by_key("reference", options.reference)
    declared = {
        key: Declared(types.get(key), levels.get(key, ()), references.get(key)) for key in types | levels | references
    }
    return Uses(
        resolved,
        keys.positions,
        list(read),
        weights,
        [key for key in dict.fromkeys(clusters) if key not in read and key not in weights],
        scoring_weights,
        None if options.id is None else keys.key(options.id),
        [keys.key(name) for name in request.centres],
        {name: keys.key(each.column) for name, each in request.externals.items() if each.column is not None},
        required if options.missing == "impute" else required | read.keys(),
        dict.fromkeys(weights, Declared("numeric")) | declared,
        by_key("labels", options.labels),
        by_key("units", options.units),
    )
