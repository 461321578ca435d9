import numpy as np
import pytest
from data.preparing import CLEAN, prepared, saved
from foldbridge.core.data_options import ReadOptions
from foldbridge.core.errors import InputError
from foldbridge.data.describe import describe_table
from foldbridge.data.new_rows import read_new_rows
from foldbridge.r.pool import lane


def new_rows(folder, text):
    columns = [each for each in prepared(saved(folder, CLEAN)).summary.columns if each.role == "predictor"]
    with lane() as worker:
        return read_new_rows(ReadOptions(source=saved(folder, text, "new.csv")), columns, worker)


def test_rows_keep_their_order_and_text_and_say_why_they_cannot_be_scored(tmp_path):
    rows = new_rows(tmp_path, "id,BMI,sex,age\n007,20.50,Male,50\n008,<18,Other,51\n009,,Male,inf\n010,NA,,52\n")
    assert rows.table.to_csv(index=False).splitlines()[:2] == ["id,BMI,sex,age", "007,20.50,Male,50"]
    assert rows.columns["sex"].levels == ("Female", "Male")
    np.testing.assert_array_equal(rows.columns["sex"].values, [1, np.nan, 1, np.nan])
    np.testing.assert_array_equal(rows.columns["bmi"].values, [20.5, np.nan, np.nan, np.nan])
    assert rows.problems == {
        1: 'sex = "Other" is a level that the model has not seen; bmi = "<18" is not a finite number',
        2: 'age = "inf" is not a finite number',
    }


def test_a_missing_column(tmp_path):
    with pytest.raises(InputError, match='no column "bmi"'):
        new_rows(tmp_path, "sex,age\nMale,50\n")


def test_a_table_is_described_whatever_its_columns_hold(tmp_path):
    text = "A title\nn;g;flag;day;dirty;none\n1,5;b;TRUE;2020-01-01;1;\n2;a;FALSE;2020-01-02;<2;\n3;b;;2020-01-03;3;\n"
    with lane() as worker:
        columns = describe_table(ReadOptions(source=saved(tmp_path, text)), worker)
    assert [(each.name, each.type, each.levels) for each in columns] == [
        ("n", "numeric", []),
        ("g", "categorical", ["a", "b"]),
        ("flag", "logical", []),
        ("day", "categorical", []),
        ("dirty", "categorical", []),
        ("none", "numeric", []),
    ]
