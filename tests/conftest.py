import sys

import cloudpickle
import pytest


@pytest.fixture(autouse=True, scope="module")
def functions_reach_workers(request):
    """A worker cannot import a test module, so its functions travel by value."""
    if request.module.__name__ in sys.modules:
        cloudpickle.register_pickle_by_value(request.module)
