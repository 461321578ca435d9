"""Internal-external validation: each centre in turn tests the fit to the others."""

import numpy as np

from ..core.errors import InputError
from ..core.plan import Folds, Plan
from .base import FixedInterval, Scheme
from .population import Population


class LeaveCentreOut(Scheme):
    scheme = "leave_centre_out"
    section = "a leave_centre_out validation"

    column: str
    interval: FixedInterval = "closed_form"  # of each centre's own figures

    def group_labels(self, population: Population) -> tuple[str, ...]:
        return population.centres[self.column].levels

    def split_count(self, population: Population) -> int:
        centre = population.centres[self.column]
        if len(centre.levels) < 2:
            raise InputError(f'leave_centre_out needs two centres or more, and "{self.column}" has one.')
        if population.ids is not None:
            pairs = np.unique(population.ids * len(centre.levels) + centre.values)
            if len(pairs) > population.size:
                raise InputError(
                    f'Some ids have rows in more than one "{self.column}", so leaving a centre out would put one id on '
                    "both sides of a split. If ids restart in each centre, give a column that is unique across centres."
                )
        return len(centre.levels)

    def draw(self, population: Population) -> Plan:
        centre = population.centres[self.column]
        return (Folds(centre.values.astype(np.int32), len(centre.levels)),)
