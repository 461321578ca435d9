"""Finds R, and says how to start it."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from ..core.errors import MissingDependencyError

INSTALL_R = (
    "Install it with `conda install -c conda-forge r-base r-survival` or `apt install r-base-core r-cran-survival`, "
    "then put R on PATH or set R_HOME."
)
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def r_home() -> str:
    if given := os.environ.get("R_HOME"):
        if not _holds_r(Path(given)):
            raise MissingDependencyError(f"R was not found in R_HOME, which is {given}. {INSTALL_R}")
        return given
    beside_python = Path(sys.prefix) / "lib" / "R"  # a conda environment, activated or not
    if _holds_r(beside_python):
        return str(beside_python)
    if (program := shutil.which("R")) is None:
        raise MissingDependencyError(f"R was not found. {INSTALL_R}")
    return _ask_home(program)


def worker_environment() -> dict[str, str]:
    """Settings that make R the same everywhere: no start-up files, UTF-8, English messages and one thread."""
    return {
        "R_HOME": r_home(),
        "R_PROFILE_USER": os.devnull,
        "R_PROFILE": os.devnull,
        "R_ENVIRON_USER": os.devnull,
        "R_DEFAULT_PACKAGES": "stats,utils",
        "R_ENABLE_JIT": "0",  # compiling costs most of the R code more than it saves
        # R frees and allocates large vectors all the time. These make it collect less often, stop glibc handing each
        # back to the system, and ask for large pages.
        "R_VSIZE": "128M",
        "R_GC_MEM_GROW": "2",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
        "MALLOC_TOP_PAD_": str(16 << 20),
        "MALLOC_MMAP_THRESHOLD_": str(64 << 20),
        "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
        "LC_ALL": "C.UTF-8",
        "LANGUAGE": "en",
        **ONE_THREAD,
    }


def _holds_r(folder: Path) -> bool:
    return (folder / "library" / "base").is_dir()


@cache
def _ask_home(program: str) -> str:
    return subprocess.run([program, "RHOME"], capture_output=True, text=True, check=False).stdout.strip()
