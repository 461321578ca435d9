"""Short ways to call `prepare`, and to see its result as R does."""

import pandas as pd
import pytest
from foldbridge.core.data_options import DataOptions
from foldbridge.core.errors import InputError
from foldbridge.data.prepare import prepare
from foldbridge.data.request import DataRequest
from foldbridge.r.pool import lane

_REQUESTED = ("clusters", "centres", "externals", "allow")

CLEAN = """\
age,sex,bmi,died
61,Male,24.5,yes
47,Female,31.25,no
73,Female,19.875,yes
55,Male,27,no
68,Male,-0.5,no
"""
MODEL = "died ~ age + sex + bmi"


def prepared(source, *formulas, model_weights=(), **options):
    requested = {name: options.pop(name) for name in _REQUESTED if name in options}
    named = {f"m{at}": formula for at, formula in enumerate(formulas or [MODEL])}
    with lane() as worker:
        return prepare(DataRequest(DataOptions(source=source, **options), named, model_weights, **requested), worker)


def refusal(source, *formulas, **options):
    with pytest.raises(InputError) as raised:
        prepared(source, *formulas, **options)
    return str(raised.value)


def saved(folder, text, name="data.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(text.encode(encoding))
    return path


def frame(**columns):
    """With a continuous outcome y, unless one is given."""
    rows = len(next(iter(columns.values())))
    return pd.DataFrame({"y": [row * 1.5 % 7 for row in range(rows)]} | columns)


def contents(dataset):
    """Each column as its labels or numbers, then the outcome."""
    columns = {
        name: [column.levels[int(code)] for code in column.values] if column.levels else column.values.tolist()
        for name, column in dataset.columns.items()
    }
    return columns | {".y": dataset.outcome.y.tolist()}


def assert_is_clean(data):
    assert contents(data.development) == {
        "age": [61, 47, 73, 55, 68],
        "sex": ["Male", "Female", "Female", "Male", "Male"],
        "bmi": [24.5, 31.25, 19.875, 27, -0.5],
        ".y": [1, 0, 1, 0, 0],
    }
    assert data.development.file_rows.tolist() == [1, 2, 3, 4, 5]
    assert data.summary.rows_read == 5
    assert data.warnings == []


def warning(data, code):
    (found,) = [each for each in data.warnings if each.code == code]
    assert "{" not in found.say("zh") and found.say("zh") != found.text
    return found
