"""What a batch writes, skips and refuses."""

import csv
import os
import shutil
from html.parser import HTMLParser
from urllib.parse import unquote

import foldbridge as fb
import pytest
from foldbridge.batches import freshness, matrix, software
from foldbridge.batches.folders import sole_use
from foldbridge.r import pool


def statuses(project, *studies, **options):
    result = fb.batch(studies or project.studies, project.out, **{"formats": "json", "jobs": 1} | options)
    return {each.name: each.status for each in result.studies}


def visible_files(folder):
    return {
        each.relative_to(folder): each.read_bytes()
        for each in folder.rglob("*")
        if each.is_file() and each.name[0] != "."
    }


def index_rows(project):
    assert (project.out / "index.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (project.out / "index.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["study"]: row for row in csv.DictReader(file)}


def index_tags(project):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed((project.out / "index.html").read_text(encoding="utf-8"))
    return tags


def test_a_study_gets_the_files_of_a_single_run(project):
    file = project.study("a")
    assert statuses(project, formats="pdf") == {"a": "done"}
    fb.run(file, project.root / "single")
    batch, single = visible_files(project.out / "a"), visible_files(project.root / "single")
    assert batch.keys() == single.keys()
    assert [name for name in batch if batch[name] != single[name] and name.suffix in (".json", ".csv")] == []


def test_the_numbers_are_the_same_for_any_number_of_workers(project):
    files = [project.study(f"s{seed}", f"seed = {seed}", ["sick ~ x", "sick ~ x + z"]) for seed in (1, 2, 3)]
    statuses(project)
    fb.batch(files, project.root / "two", formats="json", jobs=2)
    for file in files:
        assert project.results(file.stem) == project.results(file.stem, project.root / "two")
    assert project.results("s1")["estimates"] != project.results("s2")["estimates"]


def test_a_bad_study_costs_only_itself(project):
    project.study("good")
    project.study("column", formulas=["y ~ absent"])
    project.study("data", source="absent.csv")
    (project.studies / "syntax.toml").write_text("title = ")
    result = fb.batch(project.studies, project.out, formats="json", jobs=1)
    errors = {each.name: each.error for each in result.failed}
    assert errors.keys() == {"column", "data", "syntax"}
    assert 'no column "absent"' in errors["column"] and "absent.csv" in errors["data"] and "TOML" in errors["syntax"]
    assert result.with_status("done")[0].load().selected == project.results("good")["selected"]
    assert {name: row["error"] for name, row in index_rows(project).items()} == errors | {"good": ""}


def test_up_to_date_is_judged_by_content(project):
    file, other = project.study("a"), project.studies / "other.csv"
    shutil.copy(project.studies / "d.csv", other)
    project.study("b", 'validation = [{ scheme = "external", source = "other.csv" }]')
    assert statuses(project) == {"a": "done", "b": "done"}

    file.write_text("# a comment\n" + file.read_text())
    os.utime(other, (0, 0))
    assert statuses(project) == {"a": "up_to_date", "b": "up_to_date"}

    other.write_text(other.read_text().replace(",a,", ",b,", 1))
    os.utime(other, (0, 0))
    assert statuses(project) == {"a": "up_to_date", "b": "done"}

    project.study("a", "seed = 2")
    assert statuses(project) == {"a": "done", "b": "up_to_date"}
    assert statuses(project, force=True) == {"a": "done", "b": "done"}


def test_the_logo_templates_formats_and_allowed_functions_count_as_inputs(project):
    logo, templates = project.studies / "logo.svg", project.root / "templates"
    logo.write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    templates.mkdir()
    project.study("a", 'logo = "logo.svg"')
    options = {"templates": templates}
    for change in (
        lambda: None,
        lambda: logo.write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9"/>'),
        lambda: (templates / "title.html").write_text("<h1>Our hospital</h1>"),
        lambda: options.update(allow="plogis"),
        lambda: options.update(formats="html"),
    ):
        change()
        assert statuses(project, **options) == {"a": "done"}
        assert statuses(project, **options) == {"a": "up_to_date"}
    assert "Our hospital" in (project.out / "a" / "report.html").read_text(encoding="utf-8")


def test_other_software_redoes_a_study(project, monkeypatch):
    project.study("a")
    statuses(project)
    monkeypatch.setattr(freshness, "python_versions", lambda: software.python_versions() | {"numpy": "0"})
    assert statuses(project) == {"a": "done"}


def test_the_software_includes_r_and_what_its_packages_need():
    with pool.lane() as lane:
        versions = lane.submit(software.r_versions, ("survival", "absent")).result()
    assert {"R", "R's survival", "R's Matrix"} <= versions.keys()
    assert {"Python", "foldbridge", "rpy2", "weasyprint"} <= software.python_versions().keys()


@pytest.mark.parametrize("name", ["results.json", freshness.RECEIPT])
def test_damaged_or_missing_output_is_redone(project, name):
    project.study("a")
    statuses(project)
    whole = project.results("a")
    for damage in (lambda path: path.write_text("{"), lambda path: path.unlink()):
        damage(project.out / "a" / name)
        assert statuses(project) == {"a": "done"}
        assert project.results("a") == whole


def test_data_that_change_during_the_batch_are_not_vouched_for(project):
    project.study("a")

    def refresh(stage, done, total):
        if (stage, done) == ("studies", 0):
            project.data[:100].to_csv(project.studies / "d.csv", index=False)

    (failed,) = fb.batch(project.studies, project.out, formats="json", jobs=1, progress=refresh).failed
    assert "changed while" in failed.error
    assert statuses(project) == {"a": "done"}


def test_a_study_that_now_fails_shows_no_old_figures_and_loses_no_files(project):
    project.study("a")
    statuses(project)
    before = project.results("a")
    project.study("a", formulas=["y ~ absent"])
    (study,) = fb.batch(project.studies, project.out, formats="json", jobs=1).studies
    row = index_rows(project)["a"]
    assert (row["status"], row["selected"], row["value"], study.load()) == ("failed", "", "", None)
    assert [attributes["href"] for tag, attributes in index_tags(project) if tag == "a"] == ["index.csv"]
    assert "earlier run" in (project.out / "index.html").read_text(encoding="utf-8")
    assert project.results("a") == before


def test_the_index_has_the_headline_figures_and_runs_none_of_the_users_text(project):
    project.study("a #1 100%", 'title = "=1+1<script>alert(1)</script>"\nlanguage = "zh"', ["sick ~ x", "sick ~ z"])
    statuses(project)
    results, row = project.results("a #1 100%"), index_rows(project)["a #1 100%"]
    figures = {
        each["metric"]: each
        for each in results["estimates"]
        if (each["validation"], each["model"]) == ("kfold", results["selected"])
    }
    assert (row["selected"], row["metric"], row["rows"]) == (results["selected"], "brier", "120")
    assert [float(row[name]) for name in ("value", "lower", "upper", "c_index")] == [
        *(figures["brier"][name] for name in ("value", "lower", "upper")),
        figures["c_index"]["value"],
    ]
    assert row["title"].startswith("'=1+1")
    page, tags = (project.out / "index.html").read_text(encoding="utf-8"), index_tags(project)
    assert "入选模型" in page and f"{figures['c_index']['value']:.3f}" in page
    assert not {"script", "link", "img"} & {tag for tag, _ in tags}
    links = [attributes["href"] for tag, attributes in tags if tag == "a"]
    assert len(links) == 2 and all("#" not in each and (project.out / unquote(each)).is_file() for each in links)


def test_studies_with_one_name_keep_their_own_folders_across_batches(project):
    first = project.study("one/risk", "seed = 1", source="../d.csv")
    second = project.study("two/RISK", "seed = 2", source="../d.csv")
    third = project.study("three/risk", "seed = 3", source="../d.csv")
    assert statuses(project, first) == {"risk": "done"}
    assert statuses(project, second) == {"RISK-2": "done"}
    first.unlink()
    assert statuses(project, third, second, project.studies) == {"risk-3": "done", "RISK-2": "up_to_date"}
    assert [project.results(name)["study"]["seed"] for name in ("risk", "RISK-2", "risk-3")] == [1, 2, 3]


def test_a_folder_that_holds_other_results_is_left_alone(project):
    fb.run(project.study("a", "seed = 7"), project.out / "a", formats="json")
    project.study("a")
    project.study("index.csv")
    assert statuses(project) == {"a-2": "done", "index.csv-2": "done"}
    assert project.results("a")["study"]["seed"] == 7


def test_a_project_can_move_with_its_output(project):
    project.study("a")
    statuses(project)
    for folder in (project.studies, project.out):
        shutil.move(folder, project.root / "moved" / folder.name)
    result = fb.batch(project.root / "moved/studies", project.root / "moved/out", formats="json")
    assert [(each.name, each.status) for each in result.studies] == [("a", "up_to_date")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 0}, "from 1 to 1024"),
        ({"timeout": 0}, "above 0"),
        ({"timeout": float("nan")}, "above 0"),
        ({"formats": "pfd"}, "Unknown format"),
        ({"templates": "absent"}, "not found"),
        ({"scheduler": " "}, "needs an address"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_written(project, options, message):
    project.study("a")
    with pytest.raises(fb.InputError, match=message):
        statuses(project, **options)
    assert not project.out.exists()


def test_missing_or_too_many_studies_are_refused(project):
    with pytest.raises(fb.InputError, match="holds no study file"):
        statuses(project)
    with pytest.raises(fb.InputError, match="was not found"):
        statuses(project, project.root / "absent.toml")
    seeds = list(range(200))
    project.study("a", below=f"[matrix]\nseed = {seeds}\ncolumn = 'x'\nvalues = {seeds}")
    with pytest.raises(fb.InputError, match=f"{matrix.MOST_STUDIES:,} studies"):
        statuses(project)
    assert not project.out.exists()


def test_two_batches_cannot_share_a_folder(project):
    project.study("a")
    with sole_use(project.out), pytest.raises(fb.InputError, match="Another batch"):
        statuses(project)
