"""Plain R in a process of its own, as the reference."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from foldbridge.r.installation import r_home

_SCRIPT = """
invisible(Sys.setlocale("LC_COLLATE", "C"))
for (file in list.files(pattern = "[.]csv$")) {
  assign(sub("[.]csv$", "", file), read.csv(file, stringsAsFactors = TRUE, check.names = FALSE, na.strings = ""))
}
value <- suppressWarnings(source("code.R", encoding = "UTF-8")$value)
jsonlite::write_json(value, "value.json", digits = I(17), auto_unbox = TRUE, na = "null", null = "null")
"""


def plain_r(code, **frames):
    """The code's last value, through JSON. Each DataFrame is in scope by its keyword, with text as factors."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for variable, frame in frames.items():
            frame.to_csv(folder / f"{variable}.csv", index=False)
        (folder / "code.R").write_text(code, encoding="utf-8")
        (folder / "main.R").write_text(_SCRIPT, encoding="utf-8")
        done = subprocess.run(
            [Path(r_home()) / "bin" / "Rscript", "--vanilla", "main.R"],
            cwd=folder,
            env=os.environ | {"LC_ALL": "C.UTF-8", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads((folder / "value.json").read_text(encoding="utf-8"))
