import io
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from data.preparing import CLEAN, assert_is_clean, contents, prepared, refusal, saved, warning
from foldbridge.core.errors import MissingDependencyError
from plain_r import plain_r

TABLE = pd.read_csv(io.StringIO(CLEAN))
ROWS = [list(TABLE), *TABLE.to_numpy().tolist()]
WRITERS = {
    "xlsx": lambda path: TABLE.to_excel(path, index=False),
    "XLSX": lambda path: (
        TABLE.to_excel(path.with_suffix(".xlsx"), index=False) or path.with_suffix(".xlsx").rename(path)
    ),
    "sav": lambda path: pyreadstat.write_sav(TABLE, str(path)),
    "zsav": lambda path: pyreadstat.write_sav(TABLE, str(path), compress=True),
    "por": lambda path: pyreadstat.write_por(TABLE, str(path)),
    "dta": lambda path: pyreadstat.write_dta(TABLE, str(path)),
    "xpt": lambda path: pyreadstat.write_xport(TABLE, str(path)),
    "parquet": lambda path: TABLE.to_parquet(path),
    "rds": lambda path: plain_r(f"d$sex <- as.character(d$sex); saveRDS(d, '{path}'); 1", d=TABLE),
}


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "data.xlsx")
    return folder / "data.xlsx"


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_rows_and_hash(tmp_path, suffix):
    path = tmp_path / f"data.{suffix}"
    WRITERS[suffix](path)
    data = prepared(path)
    assert_is_clean(data)
    assert data.summary.sha256 == prepared(TABLE).summary.sha256 == prepared(saved(tmp_path, CLEAN)).summary.sha256
    assert data.summary.source == path.name


@pytest.mark.parametrize("name", ["clean.xls", "clean.sas7bdat"])
def test_formats_that_the_test_libraries_cannot_write(name):
    assert_is_clean(prepared(Path(__file__).with_name(name)))


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "sav", "dta", "sas7bdat", "parquet", "rds"])
def test_a_damaged_file_is_one_message(tmp_path, suffix):
    assert f"data.{suffix}" in refusal(saved(tmp_path, CLEAN, f"data.{suffix}"))


def test_the_sheet_with_the_study_columns_is_found(tmp_path):
    offset = [[], [None, "Cohort"], [], *([None, *row] for row in ROWS)]
    assert_is_clean(prepared(workbook(tmp_path, Notes=[["age"], ["in years"]], Data=offset, Empty=[])))


def test_sheets_that_both_fit_must_be_chosen_between(tmp_path):
    path = workbook(tmp_path, Train=ROWS[:4], Test=ROWS)
    assert '"Train", "Test". Name one with `sheet`' in refusal(path)
    assert_is_clean(prepared(path, sheet="test"))
    assert_is_clean(prepared(path, sheet=2))
    assert 'Did you mean "Test"?' in refusal(path, sheet="Tests")


def test_lines_are_numbered_as_the_spreadsheet_does(tmp_path):
    path = workbook(tmp_path, Data=[[], [], ROWS[0], ["years", None, "kg/m2"], *ROWS[1:]])
    assert "skip_rows = [4]" in refusal(path)
    assert_is_clean(prepared(path, skip_rows=4, header_row=3))


def test_number_cells_are_exact_and_only_text_cells_are_doubtful(tmp_path):
    path = workbook(tmp_path, Data=[["y", "x", "typed"], ["1,5", 1.234, "1.234"], ["2,5", 12.125, 5], ["7,1", 3, 7]])
    for options in ({}, {"decimal": ","}):
        assert contents(prepared(path, "y ~ x", **options).development)["x"] == [1.234, 12.125, 3]
    assert "Set decimal" in refusal(path, "y ~ typed")


def test_a_stray_cell_in_a_far_corner_is_refused_before_the_sheet_is_read(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, Data=ROWS))
    book["Data"]["XFD1048576"] = 1
    book.save(path)
    assert "reaches cell XFD1048576" in refusal(path)


@pytest.fixture(params=["sav", "dta", "rds"])
def labelled(request, tmp_path):
    path = tmp_path / f"data.{request.param}"
    table = pd.DataFrame(
        {
            "time": [5, 6, 7, 8],
            "status": [1, 2, 2, 1],
            "dead": [0, 1, 1, 0],
            "grade": [3, 1, 2, 1],
            "age": [50, 999, 60, 70],
        }
    )
    labels = {
        "status": {1: "Died", 2: "Alive"},
        "dead": {0: "存活", 1: "死亡"},
        "grade": {1: "Low", 2: "Middle", 3: "High"},
        "age": {999: "Not asked"},
    }
    if request.param == "rds":
        attributes = "".join(
            f"attr(d${name}, 'labels') <- c({', '.join(f'`{label}` = {code}' for code, label in codes.items())}); "
            for name, codes in labels.items()
        )
        plain_r(f"{attributes} attr(d$grade, 'label') <- 'Tumour grade'; saveRDS(d, '{path}'); 1", d=table)
    else:
        write = getattr(pyreadstat, f"write_{request.param}")
        write(table, str(path), column_labels={"grade": "Tumour grade"}, variable_value_labels=labels)
    return path


def test_labels_carry_over(labelled):
    data = prepared(labelled, "dead ~ grade + age", reference={"grade": 2})
    (grade,) = [column for column in data.summary.columns if column.name == "grade"]
    assert (grade.label, grade.levels) == ("Tumour grade", ["Middle", "Low", "High"])
    assert (data.summary.outcome.event, data.development.outcome.y.tolist()) == ("死亡", [0, 1, 1, 0])
    assert warning(data, "partly_labelled").values["labels"] == ["999 = Not asked"]
    assert prepared(labelled, "dead ~ age", missing_values=999).warnings[0].code == "rows_lost"
    assert contents(prepared(labelled, "dead ~ grade", types={"grade": "numeric"}).development)["grade"] == [3, 1, 2, 1]

    assert "`event`" in refusal(labelled, "Surv(time, status) ~ grade")
    assert '"Died", "Alive"' in refusal(labelled, "Surv(time, status == 1) ~ grade")
    for event in (1, "Died"):
        assert prepared(labelled, "Surv(time, status) ~ grade", event=event).development.outcome.y.tolist() == [
            1,
            0,
            0,
            1,
        ]


def test_r_factors_logicals_and_dates(tmp_path):
    path = tmp_path / "data.rds"
    plain_r(f"""
        d <- data.frame(y = c(1, 2, 4, 8), flag = c(TRUE, FALSE, NA, TRUE), day = as.Date("2020-01-01") + 1:4,
                        stage = ordered(c("II", "I", "X", "I"), c("X", "II", "unused", "I")), n = c(1L, 2L, NA, 3L))
        d$nested <- list(1, 2, 3, 4)
        saveRDS(d, '{path}'); saveRDS(lm, '{tmp_path / "model.rds"}'); 1""")
    columns = prepared(path, "y ~ flag + stage + n").development.columns
    assert [(each.type, each.levels) for each in columns.values()] == [
        ("logical", ()),
        ("ordered", ("II", "I")),
        ("numeric", ()),
    ]
    assert "is a date" in refusal(path, "y ~ day")
    assert "one number or text for each row" in refusal(path, "y ~ nested")
    assert "not a data frame" in refusal(tmp_path / "model.rds")


def test_r_data_sets():
    data = prepared("ISLR::Auto", "mpg ~ horsepower")
    assert contents(data.development)["horsepower"] == plain_r("ISLR::Auto$horsepower")
    assert prepared("datasets::mtcars", "mpg ~ wt").summary.rows_used == 32
    assert 'Did you mean "Auto"?' in refusal("ISLR::auto", "mpg ~ year")
    assert "no data set" in refusal("base::quit", "mpg ~ year")
    with pytest.raises(MissingDependencyError, match="noSuchPackage"):
        prepared("noSuchPackage::x", "y ~ x")
