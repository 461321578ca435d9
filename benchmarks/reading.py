"""Time and memory to read a CSV file and fix its analysis rows, as the file grows."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from foldbridge.core.data_options import DataOptions
from foldbridge.data.prepare import prepare
from foldbridge.data.request import DataRequest
from foldbridge.r import pool

from .measure import peak_megabytes, print_row, seconds, shown

SIZES = (1_000, 250_000, 500_000, 1_000_000)  # the first shows what Python and R take at rest


def write_table(path: Path, rows: int) -> None:
    """An id, eight measurements (one with gaps), a category and a yes/no outcome."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(50, 10, (rows, 8)).round(3)).add_prefix("x")
    table.loc[rng.random(rows) < 0.01, "x0"] = np.nan
    table["stage"] = rng.choice(["I", "II", "III", "IV"], rows)
    table["died"] = rng.choice(["no", "yes"], rows)
    table.to_csv(path, index_label="patient")


def read(path: str) -> None:
    with pool.lane() as lane:
        prepare(DataRequest(DataOptions(source=path, id="patient"), {"all": "died ~ ."}), lane)


def main() -> None:
    print_row("rows", "file", "time", "peak memory, with R", header=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        write_table(path, SIZES[0])
        read(str(path))  # starts R
        for rows in SIZES:
            write_table(path, rows)
            taken = min(seconds(lambda: read(str(path))) for _ in range(2))
            memory = peak_megabytes([sys.executable, "-c", f"from {__name__} import read; read({str(path)!r})"])
            print_row(f"{rows:,}", f"{path.stat().st_size / 1e6:.1f} MB", shown(taken), f"{memory:.0f} MB")
