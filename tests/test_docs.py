"""The examples in the README and the manual run as written."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import EXAMPLES, patients
from foldbridge.studyfile import study_from_table

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md")), EXAMPLES / "README.md"]
STUDY = """metrics = ["brier", "c_index"]
data = { source = "patients.csv" }
models = [{ formula = "Surv(days, died) ~ age + albumin" }]
validation = [{ scheme = "kfold", k = 3 }]
"""


def blocks(page):
    return re.findall(r"^```(python|toml|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """What the examples take for the reader's own: patients.csv, a study of it with its output, and more studies."""
    folder, data = tmp_path_factory.mktemp("project"), patients(120)
    names = {"x": "albumin", "time": "days", "status": "died", "sick": "infection", "group": "stage"}
    data = data.rename(columns=names).assign(
        age=data.z * 15, sex=data.index % 2, hospital=np.where(data.w > 1.7, "A", "B")
    )
    data.drop(columns="id").to_csv(folder / "patients.csv", index=False)
    (folder / "studies").mkdir()
    (folder / "study.toml").write_text(STUDY)
    (folder / "studies" / "other.toml").write_text(STUDY.replace("patients", "../patients"))
    shutil.copy(EXAMPLES / "auto.csv", folder)
    fb.run(folder / "study.toml", folder / "out", formats="html")
    return folder


def check_study(text, folder):
    """A whole study is run; a fragment must make a valid one."""
    table = tomllib.loads(text)
    if "models" in table and "data" in table:
        (folder / "example.toml").write_text(text, encoding="utf-8")
        if "matrix" in table:
            assert not fb.batch(folder / "example.toml", folder / "matrix", formats="json").failed
        else:
            assert fb.run(folder / "example.toml").findings.estimates
    else:
        whole = {"models": [{"formula": "y ~ x"}]} | table | {"data": {"source": "a.csv"} | table.get("data", {})}
        assert study_from_table(whole, folder).models


@pytest.mark.parametrize("page", [each for each in PAGES if blocks(each)], ids=lambda page: page.name)
def test_examples_run(page, project, tmp_path, monkeypatch):
    shutil.copytree(project, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {"fb": fb, "df": pd.read_csv("patients.csv")}
    for language, text in blocks(page):
        if language == "python":
            exec(text, names)
        elif language == "toml":
            check_study(text, tmp_path)
        else:
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            # ./run's own commands build and test the project, and this test is one of the things that they do.
            script = re.sub(r"(?m)^\./run (?:(demo|test|lint|bench).*)?", "", text)
            done = subprocess.run(
                ["bash", "-ec", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr + done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: os.path.relpath(page, ROOT))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
