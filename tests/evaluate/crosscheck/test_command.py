"""The check can fail, and the commands say so."""

import json
import sys
from dataclasses import replace

import foldbridge as fb
import numpy as np
import pytest
from cases import patients
from foldbridge.cli import app
from foldbridge.evaluate.crosscheck.case import Case
from pypdf import PdfReader
from typer.testing import CliRunner

STUDY = """
[data]
source = "rows.csv"
horizon = 3
[[models]]
name = "Cox"
formula = "Surv(time, status) ~ x + group"
[[validation]]
scheme = "kfold"
k = 3
"""
FAULTS = {
    "wrong ties": lambda problem: replace(problem, recipe=replace(problem.recipe, ties="breslow")),
    "flipped event": lambda problem: replace(problem, y=1 - problem.y),
    "shifted row": lambda problem: replace(problem, time=np.r_[problem.time[1::-1], problem.time[2:]]),
}


@pytest.fixture
def study(tmp_path):
    patients(90).to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "study.toml"


def invoke(command, study, *options):
    out = study.parent / "out"
    done = CliRunner().invoke(app, [command, str(study), "--out", str(out), *options], catch_exceptions=False)
    return done, json.loads((out / "results.json").read_text())["crosscheck"]


def plant(monkeypatch, fault):
    split = Case.split

    def faulty(*arguments):
        problem, design = split(*arguments)
        return FAULTS[fault](problem), design

    monkeypatch.setattr(Case, "split", faulty)


def test_the_command_writes_a_table_json_and_a_pdf(study):
    done, stored = invoke("crosscheck", study)
    out = study.parent / "out"
    assert done.exit_code == 0 and "agrees" in done.stdout
    assert json.loads((out / "crosscheck.json").read_text()) == stored and stored["agrees"]
    assert "Efron" in "".join(page.extract_text() for page in PdfReader(out / "crosscheck.pdf").pages)
    predictions = [each for each in stored["checks"] if each["quantity"] == "predictions"]
    assert [(each["r_value"], each["python_value"]) for each in predictions] == [(None, None)] * 2
    assert fb.load(out).agrees
    with pytest.raises(fb.InputError, match="no rows"):
        fb.crosscheck(fb.load(out))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_gives_status_1(study, monkeypatch, fault):
    plant(monkeypatch, fault)
    command = ("crosscheck",) if fault == "wrong ties" else ("run", "--crosscheck", "--format", "json")
    done, stored = invoke(command[0], study, *command[1:])
    differing = {
        each["quantity"] for each in stored["checks"] if (each["setting"], each["verdict"]) == ("aligned", "differs")
    }
    assert done.exit_code == 1 and not stored["agrees"]
    assert {"coefficients", "loglik", "predictions", "brier"} <= differing


def test_a_wrong_figure_of_foldbridge_is_caught(study):
    result = fb.run(study)
    estimates = [
        each.model_copy(update={"value": each.value and each.value + 1e-7}) for each in result.findings.estimates
    ]
    evaluation = replace(result.evaluation, findings=result.findings.model_copy(update={"estimates": estimates}))
    checked = fb.crosscheck(fb.Result(evaluation.findings, evaluation))
    assert not checked.agrees
    assert checked.checks.query("library == 'foldbridge'").verdict.tolist() == ["differs", "differs"]


def test_a_missing_or_unknown_library_is_refused_before_the_run(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(fb.MissingDependencyError, match="pip install scikit-learn"):
        fb.crosscheck("absent.toml", against="sklearn")
    with pytest.raises(fb.InputError, match='Did you mean "lifelines"'):
        fb.crosscheck("absent.toml", against="lifeline")
