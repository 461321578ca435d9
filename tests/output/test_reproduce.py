"""reproduce.R, run by Rscript, prints the numbers of results.json."""

import math
import os
import subprocess
from pathlib import Path

import foldbridge as fb
import numpy as np
import pytest
from cases import patients
from foldbridge.output.reproduce import SCRIPT, write_script
from foldbridge.output.rows import write_rows
from foldbridge.r.installation import r_home

FEW = ["brier", "c_index"]  # the intervals of the other metrics would take most of the time


def run_script(folder, locale="C.UTF-8"):
    done = subprocess.run(
        [Path(r_home()) / "bin" / "Rscript", "--vanilla", SCRIPT],
        cwd=folder,
        env=os.environ | {"LC_ALL": locale, "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def printed_tables(output):
    """Each table's columns, in order."""
    tables = []
    for block in output.strip().split("\n\n"):
        _, header, *lines = block.split("\n")
        names = header.split()
        rows = [[float(cell.replace("NA", "nan")) for cell in line.split()[-len(names) :]] for line in lines]
        tables.append(dict(zip(names, zip(*rows, strict=True), strict=True)))
    return tables


def assert_reproduced(result, folder, locale="C.UTF-8", left_out=()):
    write_rows(result.evaluation, folder)
    write_script(result.evaluation, folder)
    output = run_script(folder, locale)
    findings = result.findings
    models = [each for each in findings.models if each.name not in left_out]
    expected = [{name: [getattr(each, name) for each in models] for name in ("aic", "bic")}]
    for validation in findings.validations:
        running = {each.name for each in models} - result.evaluation.validated[validation.name].withheld.keys()
        values = {
            (each.metric, each.model): each.value
            for each in findings.estimates
            if (each.validation, each.group) == (validation.name, None)
            and each.horizon in (None, *validation.horizons[:1])
        }
        metrics = [findings.study.cv_error] + ["c_index"] * (validation.scheme != "loocv")
        expected.append(
            {metric: [values[metric, each.name] for each in models if each.name in running] for metric in metrics}
        )
    for printed, table in zip(printed_tables(output), expected, strict=True):
        assert list(printed) == list(table)
        for name, values in table.items():
            wanted = [math.nan if each is None else each for each in values]
            assert printed[name] == pytest.approx(wanted, rel=1e-7, nan_ok=True), (name, output)
    return output


def every_scheme(**options):
    return [
        fb.kfold(k=3, repeats=2, **options),
        fb.holdout(train="2/3", **options),
        fb.holdout(name="repeated", repeats=2, share_splits=False, **options),
        *(
            fb.bootstrap(name=each, method=each, replicates=2, **options)
            for each in ("optimism", "oob", ".632", ".632+")
        ),
    ]


def test_continuous_with_every_scheme_and_the_old_sampler(tmp_path):
    models = ["y ~ poly(x, 2) + group", "y ~ ns(z, 3) + x", fb.lm("y ~ x + z + exposure + group", step="bic")]
    schemes = [
        *every_scheme(),
        fb.kfold(name="boot", k=7, style="cv.glm"),
        fb.loocv(),
        fb.leave_centre_out(column="centre"),
    ]
    assert_reproduced(fb.compare(patients(62), models, schemes, seed=7, sample_kind="Rounding"), tmp_path)


def test_weighted_continuous_by_id_and_quartile(tmp_path):
    schemes = [*every_scheme(stratify=True), fb.loocv()]
    assert_reproduced(fb.compare(patients(80), ["y ~ x", "y ~ x * z"], schemes, id="id", weights="w"), tmp_path)


@pytest.mark.parametrize("left", ["y", "Surv(time, status)"])
def test_a_weighted_bootstrap_of_single_rows(tmp_path, left):
    result = fb.compare(patients(80), f"{left} ~ x + z", fb.bootstrap(replicates=8), weights="w")
    assert_reproduced(result, tmp_path)


def test_a_stratum_left_with_one_training_row(tmp_path):
    data = patients(100).assign(site=["small"] * 2 + ["large"] * 98)
    data.loc[:1, ["time", "status"]] = [[9, 1], [10, 1]]
    assert_reproduced(fb.compare(data, "Surv(time, status) ~ x + strata(site)", fb.kfold(), metrics=FEW), tmp_path)


def test_binary_with_imputation_and_a_model_left_out(tmp_path):
    data = patients(160)
    data.loc[::9, "x"], data.loc[::11, "group"] = np.nan, None
    models = {"Forest": fb.forest("sick ~ x"), "Logit": "sick ~ x + group", "Probit": fb.glm("sick ~ x", link="probit")}
    result = fb.compare(data, models, every_scheme(stratify=True), missing="impute", metrics=FEW)
    assert_reproduced(result, tmp_path, left_out=["Forest"])
    assert '#   "Forest"' in (tmp_path / SCRIPT).read_text()


def test_counts_with_an_offset_and_external_rows(tmp_path):
    models = {
        "Poisson": fb.glm("count ~ x + offset(log(exposure))", family="poisson"),
        "Quasi": fb.glm("count ~ z", family="quasipoisson", link="sqrt"),
    }
    schemes = [fb.kfold(k=5), fb.external(source=patients(70, seed=1)), fb.bootstrap(method=".632+", replicates=4)]
    assert_reproduced(fb.compare(patients(), models, schemes), tmp_path)


def test_cox_formulas_whose_curves_survfit_refuses_or_misplaces(tmp_path):
    rights = ["strata(group)", "x:group", "x + strata(group, z > 3)", "relevel(factor(round(z)), ref = '5')"]
    assert_reproduced(
        fb.compare(patients(), [f"Surv(time, status) ~ {each}" for each in rights], fb.kfold(k=4), metrics=FEW),
        tmp_path,
    )


def test_weighted_survival_by_id(tmp_path):
    models = {
        "Efron": "Surv(time, status) ~ x + z + offset(log(exposure))",
        "Breslow": fb.coxph("Surv(time, status) ~ x + strata(group) + cluster(id)", ties="breslow"),
    }
    external = patients(70, seed=1).assign(id=np.arange(1000, 1070))
    schemes = [*every_scheme(stratify=True), fb.external(source=external, horizon=2), fb.kfold(name="small", k=16)]
    assert_reproduced(fb.compare(patients(75), models, schemes, horizon=3, weights="w", id="id", metrics=FEW), tmp_path)


def test_rows_and_risks_that_the_report_leaves_out(tmp_path):
    data = patients(150)
    data.loc[3, "group"] = "rare"
    models = [
        "Surv(time, status) ~ x + group",
        "Surv(time, status) ~ x + strata(centre)",
        "Surv(time, status) ~ centre",
    ]
    result = fb.compare(data, models, [fb.kfold(k=5), fb.leave_centre_out(column="centre")], horizon=3, metrics=FEW)
    by_centre = result.evaluation.validated["leave_centre_out"]
    assert result.findings.validations[0].unscored_rows and by_centre.withheld and by_centre.without_risk
    assert_reproduced(result, tmp_path)


def test_a_factor_left_with_one_level_and_a_tiny_centre(tmp_path):
    data = patients(60).assign(group=["b"] + ["a"] * 59, centre=["lone"] * 3 + ["p", "q", "r"] * 19)
    result = fb.compare(data, ["y ~ x", "y ~ x + group"], [fb.kfold(k=10), fb.leave_centre_out(column="centre")])
    assert result.findings.validations[0].unscored_rows == 1
    assert_reproduced(result, tmp_path)


def test_a_split_where_a_fit_fails(tmp_path):
    data = patients(60).assign(dose=[2, 0] + [0, 1] * 29)
    result = fb.compare(data, ["y ~ x", "y ~ x + poly(dose, 2)"], fb.kfold(k=10))
    assert result.findings.validations[0].failed_splits == 1
    assert_reproduced(result, tmp_path)


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_names_stay_text_in_any_locale(tmp_path, locale):
    breakout = '\n"); file.create("escaped") # \\'
    data = patients(90)
    data["group"] = data["group"].map({"a": "=轻度", "b": 'say "b"\\', "c": "two\r\nlines`"})
    data = data.rename(columns={"y": "血压", "x": "年龄（岁）", "z": 'it\'s "z"', "group": "-a`b", "w": "权 %s"})
    models = {
        '模型 "一"': '血压 ~ `年龄（岁）` + `it\'s "z"`',
        "`two`" + breakout: "血压 ~ `-a\\`b` + I(`-a\\`b` == '=轻度'):`年龄（岁）`",
    }
    schemes = [fb.kfold(k=3, name="交叉'验证`"), fb.external(name='外部 "验证"', source=data.head(40))]
    result = fb.compare(data, models, schemes, title="标题" + breakout, weights="权 %s")
    assert "交叉'验证`" in assert_reproduced(result, tmp_path, locale)
    assert not (tmp_path / "escaped").exists()


def test_a_default_run_writes_a_short_script_that_draws_its_own_splits(tmp_path):
    result = fb.compare(patients(60), "y ~ x", fb.kfold(k=5))
    result.save(tmp_path, "html")
    script = (tmp_path / SCRIPT).read_text()
    assert "foldbridge" not in script and len(script.splitlines()) < 70
    for file in (tmp_path / "rows").iterdir():
        if file.name != "analysis.csv":
            file.unlink()
    assert printed_tables(run_script(tmp_path))[1]["mse"][0] == pytest.approx(result.estimates.value[0], rel=1e-7)


def test_a_study_with_no_regression_says_so(tmp_path):
    write_script(fb.compare(patients(60), fb.forest("y ~ x"), fb.holdout()).evaluation, tmp_path)
    assert "no model that the script covers" in run_script(tmp_path)
