"""The commands, as a user types them."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import foldbridge as fb
import pandas as pd
import psutil
import pytest
from cases import EXAMPLES, patients
from foldbridge.r.installation import r_home
from pypdf import PdfReader

COMMAND = [sys.executable, "-m", "foldbridge"]
STUDY = """[data]
source = "d.csv"
[[models]]
name = "A"
kind = "lm"
formula = "y ~ x"
[[validation]]
scheme = "kfold"
"""


@pytest.fixture
def folder(tmp_path):
    patients(60).to_csv(tmp_path / "d.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path


def foldbridge(folder, *arguments, **environment):
    return subprocess.run(
        [*COMMAND, *arguments], cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def test_init_then_run_gives_the_report_and_render_remakes_it_without_r(tmp_path):
    assert foldbridge(tmp_path, "init", "first").returncode == 0
    done = foldbridge(tmp_path / "first", "run", "--out", "out")
    out = tmp_path / "first" / "out"
    assert (
        done.returncode == 0 and "Quadratic" in done.stdout and "report.pdf" in done.stdout and "kfold" in done.stderr
    )
    assert {"report.pdf", "results.json", "reproduce.R", "tables", "models", "rows"} <= {
        each.name for each in out.iterdir()
    }
    assert "2274.4" in PdfReader(out / "report.pdf").pages[0].extract_text()
    results = json.loads((out / "results.json").read_text(), parse_constant=refuse_constant)
    assert (results["format_version"], results["selected"], results["data"]["rows_used"]) == (1, "Quadratic", 392)
    assert foldbridge(tmp_path, "render", out / "results.json", "--out", "again", R_HOME=str(tmp_path)).returncode == 0
    assert (tmp_path / "again" / "report.pdf").read_bytes() == (out / "report.pdf").read_bytes()


def test_a_study_file_compare_and_the_api_agree(folder):
    assert foldbridge(folder, "run", "--out", "a", "--format", "json").returncode == 0
    assert [each.name for each in (folder / "a").iterdir()] == ["results.json"]
    arguments = ["compare", "d.csv", "-m", "y ~ x", "--name", "A", "-v", "kfold:k=10", "--out", "b", "--format", "json"]
    assert foldbridge(folder, *arguments).returncode == 0
    by_api = fb.compare(folder / "d.csv", {"A": fb.lm("y ~ x")}, validation=[fb.kfold()])
    assert fb.load(folder / "a/results.json").findings == fb.load(folder / "b").findings == by_api.findings


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("d.csv", "absent.csv", "absent.csv"),
        ("y ~ x", "y ~ exposur", '"exposure"'),
        ("formula", "formla", 'Did you mean "formula"'),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(folder, old, new, words):
    (folder / "study.toml").write_text(STUDY.replace(old, new))
    done = foldbridge(folder, "run", "--out", "out")
    assert (done.returncode, len(done.stderr.strip().splitlines())) == (2, 1) and words in done.stderr
    assert not (folder / "out").exists()


def test_debug_shows_the_traceback(folder):
    assert "Traceback" in foldbridge(folder, "run", "absent.toml", "--debug").stderr


def test_a_missing_r_gives_one_message(folder):
    for command in ("run", "doctor"):
        done = foldbridge(folder, command, R_HOME=str(folder))
        assert done.returncode == 1 and "conda install" in done.stderr + done.stdout and "Traceback" not in done.stderr
    assert not (folder / "study-results").exists()


def test_a_missing_r_package_matters_only_to_the_study_that_needs_it(folder):
    home, lacking = Path(r_home()), folder / "R"
    (lacking / "library").mkdir(parents=True)
    for each in [*home.iterdir(), *(home / "library").iterdir()]:
        if each.name not in ("library", "ranger"):
            (lacking / each.relative_to(home)).symlink_to(each)
    environment = {"R_HOME": str(lacking), "R_LIBS_USER": "", "R_LIBS_SITE": str(lacking)}
    assert foldbridge(folder, "run", "--format", "json", **environment).returncode == 0
    (folder / "study.toml").write_text(STUDY.replace('"lm"', '"forest"'))
    done = foldbridge(folder, "run", "--out", "out", **environment)
    assert (done.returncode, len(done.stderr.strip().splitlines())) == (1, 1) and "r-ranger" in done.stderr
    assert not (folder / "out").exists()
    doctor = foldbridge(folder, "doctor", **environment)
    assert doctor.returncode == 0 and "r-ranger" in doctor.stdout


def test_no_rprofile_is_run(folder):
    (folder / ".Rprofile").write_text('file.create("ran")')
    assert foldbridge(folder, "run", "--format", "json", HOME=str(folder)).returncode == 0
    assert not (folder / "ran").exists()


def test_dry_run_shows_the_columns_rows_and_fits(folder):
    data = patients(60)
    data.assign(x=data.x.mask(data.index < 4)).to_csv(folder / "d.csv", index=False)
    (folder / "study.toml").write_text(STUDY.replace("y ~ x", "sick ~ x + group"))
    done = foldbridge(folder, "run", "--dry-run")
    assert all(
        words in done.stdout for words in ("a, b, c", "4 lost to missing values", "56 used", "Fits: 11", "binary")
    )
    assert not (folder / "study-results").exists()


def test_a_starter_for_the_user_s_own_file_runs(tmp_path):
    names = {"time": "随访时间", "status": "死亡", "x": 'age "(years)"', "id": "住院号", "group": "分组"}
    patients(120)[list(names)].rename(columns=names).to_excel(tmp_path / "患者.xlsx", index=False)
    assert foldbridge(tmp_path, "init", "患者.xlsx", "mine").returncode == 0
    findings = fb.run(tmp_path / "mine" / "study.toml").findings
    assert (findings.data.outcome.type, findings.models[1].predictors) == ("survival", ['age "(years)"', "分组"])
    again = foldbridge(tmp_path, "init", "mine")
    assert again.returncode == 2 and "already exists" in again.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_a_run_leaves_no_worker_and_no_output(folder, stop):
    shutil.copy(EXAMPLES / "rotterdam5.csv", folder / "d.csv")
    study = STUDY.replace('"lm"', '"coxph"').replace("y ~ x", "Surv(time, status) ~ nodes + pgr")
    (folder / "study.toml").write_text(study.replace('"kfold"', '"bootstrap"\nreplicates = 5000'))
    with subprocess.Popen(
        [*COMMAND, "run", "--jobs", "2", "--format", "json"], cwd=folder, stderr=subprocess.PIPE, text=True
    ) as running:
        assert running.stderr.readline().startswith("bootstrap")
        children = psutil.Process(running.pid).children(recursive=True)
        running.send_signal(stop)
        assert running.wait(30) != 0
        assert "Traceback" not in running.stderr.read()
    alive = psutil.wait_procs(children, timeout=10)[1]
    assert len(children) >= 2 and all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert not (folder / "study-results").exists()


def test_predict_keeps_every_row_in_order(folder):
    assert foldbridge(folder, "run", "--out", "out", "--format", "html").returncode == 0
    (folder / "new.csv").write_text("name,x\n007,1\n=1+1,\nc,-1\n")
    assert foldbridge(folder, "predict", "out", "new.csv", "--out", "p.csv").returncode == 0
    written = pd.read_csv(folder / "p.csv", dtype={"name": str})
    assert written["name"].tolist() == ["007", "'=1+1", "c"]
    assert written["prediction"].isna().tolist() == written["reason"].notna().tolist() == [False, True, False]
    assert foldbridge(folder, "predict", "out", "new.csv", "--out", "new.csv").returncode == 2
