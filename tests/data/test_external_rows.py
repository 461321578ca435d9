import pandas as pd
import pytest
from data.preparing import contents, frame, prepared, refusal, saved, warning
from foldbridge.core.data_options import ReadOptions
from foldbridge.data.request import ExternalRequest

MODEL = "Surv(time, status) ~ x + g"
HOME = frame(time=[0.1 + 0.2, 2, 3, 4], status=[1, 2, 2, 1], x=[1.0, 2, 3, 4], g=list("cbcb"), site=[1, 1, 2, 2])
AWAY = frame(time=[0.3, 2, 3], status=[1, 1, 1], x=[2.0, 3, 3], g=list("cab"), site=[3, 3, 3])


def second(source, **options):
    return {"away": ExternalRequest(ReadOptions(source=source, **options))}


def by_site(*values):
    return {"away": ExternalRequest(column="Site", values=values)}


def test_external_rows_change_nothing_about_the_development_rows():
    alone = prepared(HOME, MODEL)
    together = prepared(pd.concat([AWAY, HOME]), MODEL, externals=by_site(3))
    assert together.summary.sha256 == alone.summary.sha256
    assert (together.summary.rows_read, together.summary.rows_used, together.summary.rows_external) == (7, 4, 3)
    assert together.development.file_rows.tolist() == [4, 5, 6, 7]
    assert (
        together.externals["away"][1].sha256
        == prepared(HOME, MODEL, externals=second(AWAY)).externals["away"][1].sha256
    )


def test_levels_and_the_event_are_those_of_development():
    data = prepared(HOME, MODEL, externals=second(AWAY.rename(columns=str.upper)))
    away, flow = data.externals["away"]
    assert away.columns["g"].levels == ("b", "c", "a")
    assert contents(away) == {"x": [2, 3, 3], "g": list("cab"), ".y": [0, 0, 0]} and flow.events == 0
    assert warning(data, "external_new_levels").values == {
        "validation": "away",
        "column": "g",
        "levels": ["a"],
        "rows": 1,
    }


def test_a_second_file_shares_how_values_are_written(tmp_path):
    path = saved(tmp_path, "标题\ntime;status;x;g\n1;2;2,5;b\n2;1;999;c\n3;1;3;c\n", encoding="gb18030")
    data = prepared(HOME, MODEL, externals=second(path), encoding="gb18030", missing_values=999)
    assert contents(data.externals["away"][0]) == {"x": [2.5, 3], "g": ["b", "c"], ".y": [1, 0]}
    assert warning(data, "external_rows_lost").values["columns"] == ["x (1)"]


@pytest.mark.parametrize(
    ("externals", "cause"),
    [
        (second(AWAY.assign(status=[0, 1, 0])), 'status is "0" in row 1 of DataFrame, but the development data code'),
        (second(AWAY.assign(x=["low", "high", "low"])), "not a number as in the development data"),
        (second(AWAY.drop(columns="g")), 'no column "g"'),
        (second(AWAY.assign(time=[1, -2, 3])), "-2 in row 2"),
        (by_site(9), 'no value "9"'),
        (by_site(1, 2), "takes every row"),
    ],
)
def test_what_differs_is_named(externals, cause):
    assert cause in refusal(HOME, MODEL, externals=externals)


def test_a_term_must_be_defined_on_external_rows_too():
    assert "log(x) is missing or infinite" in refusal(HOME, "y ~ log(x)", externals=second(AWAY.assign(x=[1, 0, 2])))


@pytest.mark.parametrize("changed", [{"x": AWAY.x * 88.4}, {"time": AWAY.time / 12}])
def test_another_unit_is_pointed_out(changed):
    data = prepared(HOME, MODEL, externals=second(AWAY.assign(**changed)))
    assert warning(data, "external_scale").values["column"] in changed


def test_only_scoring_weights_are_needed_externally():
    home = HOME.assign(w=2.0, family=list("mmnn"))
    data = prepared(home, MODEL, model_weights=("w",), clusters=("family",), id="family", externals=second(AWAY))
    assert list(data.externals["away"][0].columns) == list(data.development.columns)
    assert 'no column "w"' in refusal(home, MODEL, weights="w", externals=second(AWAY))


def test_a_patient_on_both_sides():
    table = pd.concat([AWAY, HOME]).assign(patient=[1, 2, 3, 3, 4, 5, 6])
    assert warning(prepared(table, MODEL, id="patient", externals=by_site(3)), "ids_in_both").values["ids"] == 1
