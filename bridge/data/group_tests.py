"""R's tests of whether cohorts differ. This runs in a worker."""

from typing import Literal

import numpy as np

from ..core.arrays import Floats
from ..r.session import Script

_SCRIPT = Script(__file__, "group_tests.R")

Test = Literal["wilcoxon", "kruskal", "chi_squared", "fisher"]
Sample = list[Floats] | Floats  # each cohort's numbers, or a table of counts


def compare_groups(samples: list[Sample]) -> list[tuple[Test, float]]:
    found = (_SCRIPT("compare_counts" if isinstance(each, np.ndarray) else "compare_numbers", each) for each in samples)
    return [(test[0], float(p_value[0])) for test, p_value in found]
