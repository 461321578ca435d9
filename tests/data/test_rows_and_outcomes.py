import numpy as np
import pytest
from data.preparing import contents, frame, prepared, refusal, saved, warning
from foldbridge.data.rows import subset
from plain_r import plain_r

X = [1.0, 2, 3, 4]
TIME = [5.0, 8, 2, 9]


def y_of(formula, values, **options):
    data = prepared(frame(y=values, x=X, time=TIME), formula, **options)
    return data.summary.outcome.type, data.summary.outcome.event, data.development.outcome.y.tolist()


def test_all_models_get_the_same_rows():
    data = prepared("survival::lung", "Surv(time, status) ~ age", "Surv(time, status) ~ age + meal.cal")
    rows = plain_r("which(!is.na(survival::lung$meal.cal))")
    assert data.development.file_rows.tolist() == rows and len(rows) == 181
    assert (data.summary.rows_incomplete, data.summary.missing) == (47, {"meal.cal": 47})
    assert warning(data, "rows_lost").serious
    assert data.development.outcome.y.tolist() == plain_r("with(survival::lung, status[!is.na(meal.cal)] - 1)")


def test_imputation_keeps_rows_that_lack_only_predictors():
    table = frame(y=[1, 2, 4, np.nan, 8], x=[1, np.nan, 3, 4, 5], g=["a", "b", None, "c", "a"])
    data = prepared(table, "y ~ log(x) + g", missing="impute")
    assert data.development.file_rows.tolist() == [1, 2, 3, 5] and data.summary.imputed
    np.testing.assert_array_equal(data.development.columns["g"].values, [0, 1, np.nan, 0])
    assert warning(data, "rows_lost").values["columns"] == ["y (1)"]


def test_no_complete_row():
    assert '"x" 2, "z" 2' in refusal(frame(x=[1, 2, None, None], z=[None, None, 1, 2]), "y ~ x + z")


@pytest.mark.parametrize(
    ("no", "yes", "event"),
    [(0, 1, "1"), (False, True, "TRUE"), ("No", "Yes", "Yes"), ("N", "Y", "Y"), ("否", "是", "是")],
)
def test_codings_that_everyone_reads_alike(no, yes, event):
    assert y_of("y ~ x", [yes, no, no, yes]) == ("binary", event, [1, 0, 0, 1])
    assert y_of("Surv(time, y) ~ x", [yes, no, no, yes]) == ("survival", event, [1, 0, 0, 1])


def test_one_and_two_are_understood_only_as_a_status():
    assert y_of("Surv(time, y) ~ x", [1, 2, 2, 1]) == ("survival", "2", [0, 1, 1, 0])
    assert y_of("Surv(time, y) ~ x", [1, 2, 2, 1], event=1) == ("survival", "1", [1, 0, 0, 1])
    assert '"1", "2". Say which is the event with `event`' in refusal(frame(y=[1, 2, 2, 1], x=X), "y ~ x")
    assert y_of("y ~ x", [1, 2, 2, 1], outcome_type="continuous") == ("continuous", None, [1, 2, 2, 1])


def test_words_need_an_event():
    values = ["死亡", "生存", "生存", "死亡"]
    assert "`event`" in refusal(frame(y=values, x=X), "y ~ x")
    assert y_of("y ~ x", values, event="死亡") == ("binary", "死亡", [1, 0, 0, 1])
    assert y_of("y ~ x", ["Dead", "alive", "dead", "alive"], event="DEAD")[2] == [1, 0, 1, 0]
    assert 'Did you mean "Dead"?' in refusal(frame(y=["Dead", "Alive"] * 2, x=X), "y ~ x", event="Deadd")


def test_a_status_with_three_values():
    table = frame(status=[0, 1, 2, 1], x=X, time=TIME)
    assert '"0", "1", "2". Say which is the event with `event`' in refusal(table, "Surv(time, status) ~ x")
    data = prepared(table, "Surv(time, status) ~ x", event=1)
    assert data.development.outcome.y.tolist() == [0, 1, 0, 1]
    assert warning(data, "other_status_censored").values["others"] == ["0", "2"]


def test_an_outcome_of_three_codes_is_pointed_out():
    table = frame(y=[0, 1, 0, 1, 9] * 4, x=range(20))
    assert warning(prepared(table, "y ~ x"), "few_outcome_values").values["values"] == ["0", "1", "9"]
    assert warning(prepared(table, "y ~ x", event=1), "other_outcomes_pooled").serious


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("log(y) ~ x", ("continuous", None, np.log([1, 2, 4, 8]).tolist())),
        ("y / x ~ time", ("continuous", None, [1, 1, 4 / 3, 2])),
        ("I(y - x) ~ x", ("continuous", None, [0, 0, 1, 4])),
        ("I(y > 3) ~ x", ("binary", "TRUE", [0, 0, 1, 1])),
        ('factor(ifelse(y > 3, "yes", "no")) ~ x', ("binary", "yes", [0, 0, 1, 1])),
        ("Surv(time / 365.25, y == 2) ~ x", ("survival", "TRUE", [0, 1, 0, 0])),
        ('survival::Surv(event = y > 1, time = time, type = "right") ~ x', ("survival", "TRUE", [0, 1, 1, 1])),
        ("Surv(time) ~ x", ("survival", None, [1, 1, 1, 1])),
    ],
)
def test_computed_responses(formula, expected):
    assert y_of(formula, [1, 2, 4, 8]) == expected


@pytest.mark.parametrize(
    ("formulas", "cause"),
    [
        (["y ~ x", "log(y) ~ x"], 'link = "log"'),
        (["cbind(y, x) ~ time"], '"cbind" is not supported'),
        (["Surv(x, time, zero) ~ y"], "only right-censored"),
        (['Surv(x, time, type = "interval2") ~ y'], "only right-censored"),
        (["zero ~ x"], 'zero is "0" in every usable row'),
        (["Surv(time, zero) ~ x"], "no events"),
        (["Surv(time - 3, y > 2) ~ x"], "time - 3 is -1 in row 3"),
        (["log(y - 1) ~ x"], "missing or infinite in row 1"),
        (["y ~ x + log(y)"], "y is the outcome"),
        (["scale(y) ~ x"], "must be a term of its own"),
        (["~ x"], "needs an outcome"),
    ],
)
def test_responses_that_are_refused(formulas, cause):
    assert cause in refusal(frame(y=[1, 2, 4, 8], x=X, time=TIME, zero=[0] * 4), *formulas)


def test_one_response_spelt_in_two_ways():
    table = frame(status=[0, 1, 1, 0], x=X, time=TIME)
    data = prepared(table, "Surv(time, status) ~ x", "Surv(event = STATUS, time = time) ~ 1")
    assert (data.summary.outcome.column, data.summary.outcome.time_column) == ("status", "time")


def test_times_that_differ_by_rounding_are_tied():
    data = prepared(frame(time=[0.3, 0.1 + 0.2, 0, 0.4], status=[1, 1, 0, 1], x=X), "Surv(time, status) ~ x")
    assert data.development.outcome.time.tolist() == [0.3, 0.3, 0, 0.4]


@pytest.mark.parametrize(
    ("weight", "cause"), [(0, "is 0 in row 2"), (-1, "is -1 in row 2"), (np.inf, "is Inf"), ("a", "not a number")]
)
def test_weights_are_positive_and_finite(weight, cause):
    assert cause in refusal(frame(x=X, w=[1, weight, 1, 2]), "y ~ x", weights="w")


def test_columns_with_a_role_stay_out_of_the_dot():
    table = frame(x=X, Patient=list("pqpr"), site=[10, 2, 2, 10], w=X, v=X, family=list("mmnn"), z=TIME)
    data = prepared(
        table, "y ~ .", id="patient", centres=("SITE",), weights="w", model_weights=("v",), clusters=("family",)
    )
    assert (data.formulas["m0"].right, data.formulas["m0"].plain) == ("x + z", True)
    assert list(data.development.columns) == ["x", "z", "w", "v", "family"]
    assert data.development.ids.tolist() == [0, 1, 0, 2] and data.summary.ids == 3
    assert subset(data.development, np.array([3, 2, 0])).ids.tolist() == [0, 1, 1]
    assert data.centres["SITE"].levels == ("2", "10")
    assert {column.name: column.role for column in data.summary.columns if not column.levels} == {
        **{"y": "outcome", "x": "predictor", "z": "predictor", "w": "weights", "v": "weights"},
        **{"patient": "id", "family": "id"},
    }


def test_long_ids_stay_distinct(tmp_path):
    ids = ["110101199003074517", "110101199003074518", "007", "7"]
    path = saved(tmp_path, "y,x,id\n" + "".join(f"{at},{at % 3},{each}\n" for at, each in enumerate(ids)))
    assert prepared(path, "y ~ x", id="id").summary.ids == 4


@pytest.mark.parametrize("name", ["id", "Patient ID", "subject_id", "住院号"])
def test_a_repeated_id_that_is_not_declared(name):
    table = frame(x=range(8), **{name: ["A17", "A18", "A19", "A20"] * 2})
    found = warning(prepared(table, "y ~ x"), "repeated_id")
    assert found.serious and "A17" not in found.model_dump_json()
    assert prepared(table, "y ~ x", id=name).warnings == prepared(table[:4], "y ~ x").warnings == []


def test_the_dot_points_out_row_numbers(tmp_path):
    data = prepared(saved(tmp_path, ",id,y,x\n1,1,1,5\n2,2,2,3\n3,3,4,1\n"), "y ~ .")
    assert list(contents(data.development)) == ["id", "x", ".y"]
    assert warning(data, "unnamed_columns").values["columns"] == ["1"]
    assert warning(data, "id_as_predictor").values["columns"] == ["id"]
