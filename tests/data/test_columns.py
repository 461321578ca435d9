import numpy as np
import pandas as pd
import pytest
from data.preparing import contents, frame, prepared, refusal, saved, warning


def column_file(folder, cells):
    return saved(folder, "y,x\n" + "".join(f"{row * 1.5},{cell}\n" for row, cell in enumerate(cells)))


def x_of(source, **options):
    return prepared(source, "y ~ x", **options).development.columns["x"]


@pytest.mark.parametrize("marker", ["", "NA", "n/a", "#N/A", "NaN", "NULL", "None", ".", "-", "?", "#DIV/0!", "缺失"])
def test_usual_markers_are_missing_among_numbers(tmp_path, marker):
    data = prepared(column_file(tmp_path, [1, marker, 2.5, 3]), "y ~ x")
    assert contents(data.development)["x"] == [1, 2.5, 3]
    assert (data.summary.missing, data.development.file_rows.tolist()) == ({"x": 1}, [1, 3, 4])


@pytest.mark.parametrize("stray", ["<0.1", "约5", "5 mg", "0x1F", "10²", "1_000"])
def test_other_text_among_numbers_is_refused(tmp_path, stray):
    path = column_file(tmp_path, [1, 2, stray, 3])
    text = refusal(path, "y ~ x")
    assert f'"x" holds "{stray}" in data row 3 of data.csv (line 4)' in text
    assert 'types = { "x" = "categorical" }' in text
    assert stray in x_of(path, types={"x": "categorical"}).levels
    assert x_of(path, missing_values=stray).values.tolist() == [1, 2, 3]
    assert f'"{stray}" in row 3 of DataFrame' in refusal(frame(x=[1, 2, stray, 3]), "y ~ x")


@pytest.mark.parametrize("pattern", ["{}%", "${}.50", "{} kg"])
def test_numbers_with_units_do_not_become_levels(tmp_path, pattern):
    assert "is not a number" in refusal(column_file(tmp_path, map(pattern.format, range(30))), "y ~ x")


def test_dates_are_refused(tmp_path):
    days = pd.date_range("2020-01-01", periods=4)
    for source in (frame(x=days), frame(x=days - days[0]), column_file(tmp_path, days.strftime("%d/%m/%Y"))):
        assert "is a date or a duration" in refusal(source, "y ~ x")


def test_infinity_is_refused_by_row_and_column(tmp_path):
    assert '"x" is -Inf in row 2' in refusal(frame(x=[1, -np.inf, np.inf, np.nan]), "y ~ x")
    assert '"x" is Inf in data row 3' in refusal(column_file(tmp_path, [1, 2, "1e999", 3]), "y ~ x")


def test_missing_codes_apply_everywhere_or_to_one_column(tmp_path):
    table = frame(x=[9, 1, 2, 3, 999.0], z=[1, 9, 2, 3, 4], patient=[1, 2, 999, 4, 5])
    table.to_csv(tmp_path / "data.csv", index=False)
    for source in (table, tmp_path / "data.csv"):
        data = prepared(source, "y ~ x + z", id="patient", missing_values=[999], missing_by_column={"Z": 9})
        assert data.development.file_rows.tolist() == [1, 3, 4]
    assert "In `missing_by_column`" in refusal(table, "y ~ x", missing_by_column={"q": 9})


def test_text_levels_are_trimmed_and_in_code_point_order(tmp_path):
    data = prepared(column_file(tmp_path, ["male", "Male", "male ", "女", "_", "Zed"]), "y ~ x")
    assert data.development.columns["x"].levels == ("Male", "Zed", "_", "male", "女")
    assert warning(data, "case_twins").values["levels"] == ["Male / male"]


def test_na_and_none_among_words_are_announced(tmp_path):
    path = column_file(tmp_path, ["None", "Mild", "NA", "Severe", ""])
    data = prepared(path, "y ~ x")
    assert contents(data.development)["x"] == ["None", "Mild", "Severe"]
    assert warning(data, "words_read_as_missing").values["values"] == ["NA"]
    assert warning(data, "words_kept_as_levels").values["values"] == ["None"]
    order = ("None", "NA", "Mild", "Severe")
    assert x_of(path, levels={"x": order}).levels == order
    assert x_of(path, missing_values=["None"], missing="impute").levels == ("Mild", "Severe")
    assert x_of(frame(x=["NA", "EU", None, "AS"])).levels == ("AS", "EU", "NA")


def test_none_among_numbers_may_mean_zero(tmp_path):
    data = prepared(column_file(tmp_path, ["None", 1, 2, 1]), "y ~ x")
    assert warning(data, "none_among_numbers").values == {"column": "x"}


def test_a_negative_test_result_is_a_level(tmp_path):
    data = prepared(column_file(tmp_path, ["-", "+", "++", "-"]), "y ~ x")
    assert (data.development.columns["x"].levels, data.warnings) == (("+", "++", "-"), [])


def test_declared_types_orders_and_references(tmp_path):
    path = column_file(tmp_path, [10, 2, "1.0", 1])
    assert x_of(path, types={"X": "categorical"}).levels == ("1", "2", "10")
    assert x_of(path, reference={"x": 10}).levels == ("10", "1", "2")
    ordered = x_of(path, types={"x": "ordered"}, levels={"x": [2, 7, 10, 1]})
    assert (ordered.type, ordered.levels, ordered.values.tolist()) == ("ordered", ("2", "10", "1"), [1, 0, 2, 2])
    assert 'holds "10" in data row 1' in refusal(path, "y ~ x", levels={"x": [1, 2]})
    assert '"3" cannot be the reference' in refusal(path, "y ~ x", reference={"x": 3})
    assert "In `types`" in refusal(path, "y ~ x", types={"z": "numeric"})


@pytest.mark.parametrize(
    ("values", "kind", "levels"),
    [
        (pd.array([1, 2, None, 2**40], "Int64"), "numeric", ()),
        (pd.array([1.5, 2, None, 4], "double[pyarrow]"), "numeric", ()),
        (np.array([1, 2, np.nan, 4], "float32"), "numeric", ()),
        (np.array([0.1 + 0.2, 2, None, 4], object), "numeric", ()),
        (np.array([True, False, np.nan, True], object), "logical", ()),
        (pd.array([True, False, None, True], "boolean"), "logical", ()),
        (pd.array(["b", "a", None, "b"], "string"), "categorical", ("a", "b")),
        (pd.Categorical([3, 1, None, 3], [3, 2, 1]), "categorical", ("3", "1")),
        (pd.cut([1, 7, np.nan, 2], [0, 5, 10]), "ordered", ("(0, 5]", "(5, 10]")),
    ],
)
def test_pandas_types(values, kind, levels):
    table = frame(x=values).set_axis([7, 7, 3, 1])
    data = prepared(table, "y ~ x")
    column = data.development.columns["x"]
    assert (column.type, column.levels, data.development.file_rows.tolist()) == (kind, levels, [1, 2, 4])
    present = table["x"].dropna().tolist()
    assert contents(data.development)["x"] == [str(each) if levels else float(each) for each in present]


def test_logical_text(tmp_path):
    assert x_of(column_file(tmp_path, ["TRUE", "false", "True"])).type == "logical"
    assert x_of(column_file(tmp_path, ["F", "M", "F"])).type == "categorical"


def test_digits_stored_as_text_are_announced():
    assert warning(prepared(frame(x=["1", "2", "3", "1"]), "y ~ x"), "digits_as_levels").values == {"column": "x"}
    data = prepared(frame(x=["1.5", "2", "3", "1"]), "y ~ x")
    assert warning(data, "digits_as_numbers") and contents(data.development)["x"] == [1.5, 2, 3, 1]


def test_a_text_column_with_one_level_or_too_many():
    assert '"x" is "a" in every usable row' in refusal(frame(x=["a"] * 4), "y ~ x")
    names = [f"Name {number}" for number in range(1001)]
    assert "1,000 levels" in refusal(frame(x=names), "y ~ x")
    assert "Name" not in warning(prepared(frame(x=names[:50]), "y ~ x"), "many_levels").text
