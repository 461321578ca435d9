import subprocess
import sys

import foldbridge as fb
import numpy as np
import pandas as pd
import pytest
from cases import patients
from foldbridge.output.saved_models import SavedModels
from models.every_kind import RESPONSES, every_kind
from plain_r import plain_r

RIGHT = "x + ns(log(z), 2) + group"


def saved_run(folder, data, models, **options):
    result = fb.compare(data, models, fb.holdout(), **options)
    result.save(folder, "json")
    SavedModels.of(result.evaluation).write(folder)
    return result


@pytest.fixture(scope="module", params=RESPONSES)
def run(request, tmp_path_factory):
    data, folder = patients(137), tmp_path_factory.mktemp("run")
    data["time"] += np.random.default_rng(0).uniform(0, 0.2, len(data))
    options = {"horizon": [3, 5]} if request.param == "survival" else {}
    return saved_run(folder, data, every_kind(request.param, RIGHT), **options), folder, data


def test_saved_models_give_the_fitted_values(run):
    result, folder, data = run
    for name, final in result.evaluation.finals.items():
        found = fb.load(folder).predict(data, name).filter(like="prediction")
        np.testing.assert_allclose(found, final.predictions.responses, atol=1e-12, equal_nan=False)


def test_rows_keep_their_order_and_index_and_say_why_they_have_no_prediction(run):
    result, _, data = run
    new = data.head(6).set_axis(list("fedcba")).assign(z=[2, 2, -1, 0, 2, 2], group=[*"aaaa", "new", "b"])
    new.loc["e", "x"] = np.nan
    for name in result.evaluation.finals:
        found = result.predict(new, name)
        assert list(found.index) == list("fedcba")
        assert found["prediction"].notna().tolist() == found["reason"].isna().tolist() == [True, *[False] * 4, True]
        assert '"x" is missing' in found["reason"]["e"] and '"new"' in found["reason"]["b"]
        assert result.predict(new.iloc[1:5], name)["prediction"].isna().all()


def test_saved_r_models_hold_no_rows_event_times_calls_or_environments(run):
    result, folder, data = run
    code = """
    leaks <- function(part) {
      if (is.environment(part)) return(if (!identical(part, baseenv())) "environment")
      if (is.function(part)) return("function")
      own <- if (is.list(part)) unlist(lapply(part, leaks)) else if (is.atomic(part)) {
        c(if (NROW(part) == nrow(d) && !FOREST) "rows", if (is.double(part) && any(part %in% d$time)) "times")
      }
      c(own, intersect(names(part), c("call", "fitted.values", "residuals")), unlist(lapply(attributes(part), leaks)))
    }
    lapply(files$path, function(path) {
      FOREST <<- grepl("forest", path)
      saved <- readRDS(as.character(path))
      as.list(unique(c(leaks(saved), if (any(lengths(unlist(saved$forest$chf, FALSE)) > 3)) "curves")))
    })"""
    files = pd.DataFrame({"path": [str(each) for each in (folder / "models").glob("*.rds")]})
    assert len(files) >= len(result.findings.models) - 1
    assert plain_r(code, d=data, files=files) == [[]] * len(files)


def test_a_changed_model_file_is_not_opened(tmp_path):
    saved_run(tmp_path, patients(), "y ~ x")
    (file,) = (tmp_path / "models").glob("*.rds")
    file.write_bytes(file.read_bytes() + b"0")
    with pytest.raises(fb.InputError, match="is not the model"):
        fb.load(tmp_path).predict(patients())


def test_an_unknown_model_and_a_missing_column_are_named(tmp_path):
    result = saved_run(tmp_path, patients(), {"Linear": "y ~ x + z"})
    with pytest.raises(fb.InputError, match='Did you mean "Linear"'):
        result.predict(patients(), "linaer")
    with pytest.raises(fb.InputError, match='"z"'):
        result.predict(patients()[["x"]])


def test_the_command_writes_the_rows_with_their_predictions(tmp_path):
    result = saved_run(tmp_path, patients(), every_kind("binary", RIGHT))
    new = patients(4, seed=3)[["id", "z", "x", "group"]].assign(group=["a", "new", "b", "c"])
    new.to_csv(tmp_path / "new.csv", index=False)
    arguments = ["predict", tmp_path, tmp_path / "new.csv", "--out", tmp_path / "out.csv", "--model", "estimator"]
    done = subprocess.run([sys.executable, "-m", "foldbridge", *arguments], capture_output=True, text=True)
    assert done.returncode == 0 and "3 of 4 rows predicted" in done.stdout
    written = pd.read_csv(tmp_path / "out.csv")
    assert list(written) == [*new, "prediction", "reason"] and written["id"].equals(new["id"])
    np.testing.assert_allclose(written["prediction"], result.predict(new, "estimator")["prediction"], atol=1e-12)
