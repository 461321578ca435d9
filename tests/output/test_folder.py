import json

import foldbridge as fb
import pytest
from cases import FIXTURES, patients
from foldbridge.output.folder import staged

DATA = patients(80).assign(id=lambda d: "patient-" + d["id"].astype(str))


def listing(folder):
    return {str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file()}


def test_a_failure_leaves_nothing_behind(tmp_path):
    with pytest.raises(ZeroDivisionError), staged(tmp_path / "a" / "b") as stage:
        (stage / "results.json").write_text("{}")
        raise ZeroDivisionError
    assert list(tmp_path.iterdir()) == []


def test_new_results_remove_stale_files_but_never_the_user_s(tmp_path):
    first = fb.compare(DATA, "y ~ x", fb.kfold(), metrics="mse")
    first.save(tmp_path, "html")
    first.save(tmp_path, "docx")
    assert {"report.html", "report.docx", "rows/splits-kfold.csv"} <= listing(tmp_path)
    (tmp_path / "report.docx").write_text("edited by a co-author")
    (tmp_path / "rows" / "notes.txt").write_text("mine")
    fb.compare(DATA, "y ~ z", fb.holdout(), metrics="mse").save(tmp_path, "json")
    assert listing(tmp_path) == {"results.json", "report.edited.docx", "rows/notes.txt"}
    assert (tmp_path / "report.edited.docx").read_text() == "edited by a co-author"


@pytest.mark.parametrize("name", ["report.html", "results.json", "rows/analysis.csv"])
def test_a_file_that_foldbridge_did_not_write_is_never_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(fb.InputError, match="did not write it"):
        fb.compare(DATA, "y ~ x", fb.holdout(), metrics="mse").save(tmp_path, "html")
    assert listing(tmp_path) == {name} and (tmp_path / name).read_text() == "mine"


def test_a_cross_check_leaves_the_run_beside_it(tmp_path):
    result = fb.compare(DATA, "y ~ x", fb.holdout(), metrics="mse")
    result.save(tmp_path, "html")
    before = listing(tmp_path)
    fb.crosscheck(result, out=tmp_path)
    assert listing(tmp_path) == before | {"crosscheck.json", "crosscheck.pdf"}


def test_a_report_is_not_rendered_beside_another_run_s_results(tmp_path):
    fb.compare(DATA, "y ~ x", fb.holdout(), metrics="mse").save(tmp_path, "json")
    with pytest.raises(fb.InputError, match="another run"):
        fb.compare(DATA, "y ~ z", fb.holdout(), metrics="mse").render(tmp_path, "html")


def test_an_input_is_never_overwritten(tmp_path):
    source = tmp_path / "rows" / "analysis.csv"
    source.parent.mkdir()
    DATA.to_csv(source, index=False)
    with pytest.raises(fb.InputError, match="would be overwritten"):
        fb.compare(source, "y ~ x", fb.holdout(), metrics="mse").save(tmp_path, "html")
    assert listing(tmp_path) == {"rows/analysis.csv"}


@pytest.mark.parametrize("formula", ["y ~ x", "sick ~ x", "Surv(time, status) ~ x"])
def test_results_hold_no_id_and_no_row_s_values(tmp_path, formula):
    result = fb.compare(DATA[:79], formula, [fb.kfold(k=3), fb.loocv()], id="id", interval_replicates=50)
    result.save(tmp_path, "json")
    text, numbers = (tmp_path / "results.json").read_text(), []
    json.loads(text, parse_float=lambda each: numbers.append(float(each)))
    private = {*result.predictions("loocv").iloc[:, -1], *DATA.x, *DATA.y} - {
        DATA.x[:79].median(),
        DATA.y[:79].median(),
    }
    assert "patient-" not in text and not private.intersection(numbers)


def test_the_study_s_missing_codes_apply_to_new_rows(tmp_path):
    codes = {"missing_values": 999, "missing_by_column": {"z": -1, "y": -9}}
    fb.compare(DATA, "y ~ x + z", fb.holdout(), metrics="mse", **codes).save(tmp_path, "html")
    predicted = fb.load(tmp_path).predict(DATA[["x", "z"]][:3].assign(x=[999, -1, 0], z=[2, 2, -1]))
    assert predicted["prediction"].isna().tolist() == [True, False, True]


def test_what_format_version_1_stored_still_opens(tmp_path):
    stored = FIXTURES / "format_1"
    result = fb.load(stored)
    assert result.findings.model_dump(mode="json", exclude_unset=True) == json.loads(
        (stored / "results.json").read_text()
    )
    assert result.report(tmp_path / "report.html").stat().st_size > 0
    fresh = fb.run(stored / "study.toml")
    new_rows = patients(5, seed=1)
    for model in result.findings.models:
        expected = fresh.predict(new_rows, model.name)["prediction"].tolist()
        assert result.predict(new_rows, model.name)["prediction"].tolist() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("content", "words"), [('{"format_version": 2}', "newer foldbridge"), ('{"form', "damaged")])
def test_results_that_cannot_be_opened_say_why(tmp_path, content, words):
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(fb.InputError, match=words):
        fb.load(tmp_path)
