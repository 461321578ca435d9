import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import foldbridge as fb
import numpy as np
import pytest
from cases import patients
from foldbridge.core.dataset import Column
from foldbridge.r import pool
from foldbridge.r.session import BASE

DATA = patients(60)


def mse(seed):
    return fb.compare(DATA, "y ~ x", fb.kfold(), seed=seed, metrics="mse").estimates["value"][0]


def test_r_never_runs_in_the_caller_and_its_worker_is_reused():
    mse(1)
    pids = []
    for _ in range(2):
        with pool.lane() as lane:
            pids.append(lane.submit(os.getpid).result())
    assert pids[0] == pids[1] != os.getpid()
    assert not any(name.startswith("rpy2") for name in sys.modules)


def test_threads_get_their_own_r():
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(mse, range(6))) == [mse(seed) for seed in range(6)]


def test_a_dead_r_is_an_error_and_the_next_call_works():
    expected = mse(1)
    with pytest.raises(fb.FoldbridgeError, match="stopped unexpectedly"), pool.lane() as lane:
        lane.submit(BASE, "quit", "no").result()
    assert mse(1) == expected
    with pool.lane() as lane:
        idle = lane.submit(os.getpid).result()
    os.kill(idle, signal.SIGKILL)
    assert mse(1) == expected


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "import foldbridge as fb\nprint(fb.compare('datasets::cars', 'dist ~ speed').selected)"
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("speed\n", "")


def test_the_caller_s_own_r_keeps_its_random_state():
    script = """
import rpy2.robjects as own, foldbridge as fb
own.r("set.seed(5); before <- .Random.seed")
print(fb.compare("datasets::cars", "dist ~ speed").selected, own.r("identical(before, .Random.seed)")[0])"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "speed True\n"


def test_values_survive_the_trip_to_r_and_back():
    factor = Column(np.array([1, np.nan, 0]), "categorical", ("男", "女"))
    with pool.lane() as lane:
        assert lane.submit(BASE, "as.character", factor).result() == ["女", None, "男"]
        assert not lane.submit(BASE, "is.numeric", factor).result()[0]
        logical = lane.submit(BASE, "identity", Column(np.array([1, np.nan, 0]), "logical")).result()
        matrix = lane.submit(BASE, "t", np.arange(6.0).reshape(2, 3)).result()
    np.testing.assert_array_equal(logical, [1, np.nan, 0])
    np.testing.assert_array_equal(matrix, np.arange(6.0).reshape(2, 3).T)
