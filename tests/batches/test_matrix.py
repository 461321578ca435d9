"""A study that fans out, and the subgroups that it rests on."""

import foldbridge as fb
import pytest
from cases import values
from foldbridge import report

KFOLD = fb.kfold(k=3)


def run(project, **options):
    return fb.batch(project.studies, project.out, formats="json", jobs=1, **options)


def test_each_combination_has_the_numbers_of_the_study_written_out(project):
    tables = {"d": project.data, "e": project.data[10:]}
    tables["e"].to_csv(project.studies / "e.csv", index=False)
    below = '[matrix]\nsource = ["d.csv", "e.csv"]\noutcome = ["y", "Surv(time, status)"]\nseed = [4, 5]'
    project.study("m", 'title = "Risk"', ["~ x", "sick ～ x + z"], source=None, below=below)
    studies = {each.name: each.load() for each in run(project).studies}
    assert len(studies) == 8
    for name, table, outcome, seed in [
        ("source-d_outcome-y_seed-4", "d", "y", 4),
        ("source-e_outcome-Surv_time_status_seed-5", "e", "Surv(time, status)", 5),
    ]:
        alone = fb.compare(tables[table], [f"{outcome} ~ x", f"{outcome} ~ x + z"], KFOLD, seed=seed)
        assert values(studies[f"m/{name}"], "c_index") == values(alone, "c_index")
    assert studies["m/source-e_outcome-y_seed-4"].findings.study.title == "Risk (source = e.csv, outcome = y, seed = 4)"


def test_a_dot_stands_for_no_other_outcome_and_not_for_the_subgroup(project):
    project.data[["x", "z", "y", "sick", "count", "group"]].to_csv(project.studies / "d.csv", index=False)
    below = '[matrix]\noutcome = ["y", "sick"]\ncolumn = "group"\nvalues = ["a"]'
    project.study("m", formulas=["count ~ ."], below=below)
    terms = [list(each.load().coefficients["term"]) for each in run(project).studies]
    assert terms == [["(Intercept)", "x", "z"]] * 2


def test_each_value_of_a_column_gets_its_rows_and_a_safe_folder_of_its_own(project):
    names = ["../up", "A/B", "a b", "A:B", "<65", ">65", "协和", ".."]
    data = project.data.assign(centre=names * 15)
    data.loc[0, "centre"] = None
    data.to_csv(project.studies / "d.csv", index=False)
    project.study("m", below='[matrix]\ncolumn = "centre"')
    studies = run(project).studies
    assert {each.folder.parent for each in studies} == {project.out / "m"}
    assert len({each.folder.name.casefold() for each in studies}) == len(names)
    assert {"centre-lt65", "centre-gt65", "centre-协和"} <= {each.folder.name for each in studies}
    for study in studies:
        found = study.load()
        rows = data[data.centre == found.findings.data.subgroup["centre"]]
        flow = found.findings.data
        assert (flow.rows_read, flow.rows_outside, flow.rows_used) == (120, 120 - len(rows), len(rows))
        assert values(found, "mse") == pytest.approx(values(fb.compare(rows, ["y ~ x", "y ~ x + z"], KFOLD), "mse"))


def test_a_new_value_takes_no_folder_from_an_old_one(project):
    project.study("m", below='[matrix]\ncolumn = "centre"')
    project.data.assign(centre="a b").to_csv(project.studies / "d.csv", index=False)
    run(project)
    project.data.assign(centre=["A B", "a b"] * 60).to_csv(project.studies / "d.csv", index=False)
    folders = {each.choices: each.name for each in run(project).studies}
    assert folders == {"centre = a b": "m/centre-a_b", "centre = A B": "m/centre-A_B-2"}


def test_a_missing_file_or_value_costs_only_its_own_studies(project):
    project.study("files", below='[matrix]\nsource = ["absent.csv", "d.csv"]\ncolumn = "sick"')
    project.study("values", below='[matrix]\ncolumn = "sick"\nvalues = [1, 2]')
    result = run(project)
    assert [each.name for each in result.failed] == ["files/source-absent", "values/sick-2"]
    assert len(result.with_status("done")) == 3


@pytest.mark.parametrize(
    ("below", "message"),
    [
        ("[matrix]", "to fan out over"),
        ("[matrix]\nseeds = [1]", 'Did you mean "seed"'),
        ("[matrix]\nseed = []", "one or more choices"),
        ("[matrix]\nseed = [1, 1]", "each once"),
        ("[matrix]\nvalues = [1]", "needs the column"),
        ("[matrix]\ncolumn = 'center'", 'Did you mean "centre"'),
        ("where = { group = 'a' }\n[matrix]\ncolumn = 'group'", "fixed by `where`"),
    ],
)
def test_a_bad_matrix_is_explained(project, below, message):
    project.study("m", below=below)
    (failed,) = run(project).failed
    assert message in failed.error


def test_the_report_names_the_subgroup_and_counts_the_rows_outside_it(project):
    found = fb.compare(project.data, "y ~ x", KFOLD, where={"group": "a", "sick": 0})
    for language, words in {"en": ("Subgroup: ", "Outside the subgroup"), "zh": ("亚组：", "不属于所选亚组")}.items():
        report.write_report(found.findings, project.root / "report.html", language=language)
        page = (project.root / "report.html").read_text(encoding="utf-8")
        assert all(each in page for each in (*words, "group = a", "sick = 0"))


def test_external_rows_are_of_the_same_subgroup_unless_the_validation_says_otherwise(project):
    data = project.data
    schemes = [
        fb.external(name="same", source=data),
        fb.external(name="all", source=data.drop(columns="group"), where={}),
        fb.external(name="aside", column="centre", values="east"),
    ]
    findings = fb.compare(data, "y ~ x", schemes, where={"group": "a"}).findings
    inside, east = (data.group == "a").sum(), ((data.group == "a") & (data.centre == "east")).sum()
    flows = [(each.data.rows_read, each.data.rows_used) for each in findings.validations]
    assert flows == [(120, inside), (120, 120), (east, east)]
    assert (findings.data.rows_read, findings.data.rows_used) == (120, inside - east)
    with pytest.raises(fb.InputError, match=r"In `where`.*no column"):
        fb.compare(data, "y ~ x", fb.external(source=data.drop(columns="group")), where={"group": "a"})
