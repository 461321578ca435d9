"""The Python API."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .core.errors import FoldbridgeError, InputError, MissingDependencyError
from .evaluate.crew import Progress
from .evaluate.run import evaluate
from .evaluate.study import Study
from .models import KINDS, Kind
from .models.candidates import as_kinds
from .models.coxph import Coxph as coxph
from .models.estimator import Estimator as estimator
from .models.forest import Forest as forest
from .models.glm import Glm as glm
from .models.lasso import Lasso as lasso
from .models.lm import Lm as lm
from .models.nnet import Nnet as nnet
from .models.robust_cox import RobustCox as robust_cox
from .output.run_files import check_request
from .result import CrossChecked, Result, Where, load
from .schemes import Bootstrap as bootstrap
from .schemes import External as external
from .schemes import Holdout as holdout
from .schemes import KFold as kfold
from .schemes import LeaveCentreOut as leave_centre_out
from .schemes import LeaveOneOut as loocv
from .schemes import Scheme
from .studyfile import read_study, study_from_options

if TYPE_CHECKING:
    from .batches.outcome import BatchResult

__all__ = [
    "CrossChecked",
    "FoldbridgeError",
    "InputError",
    "MissingDependencyError",
    "Result",
    "batch",
    "bootstrap",
    "compare",
    "coxph",
    "crosscheck",
    "crosscheck_fit",
    "estimator",
    "external",
    "forest",
    "glm",
    "holdout",
    "kfold",
    "lasso",
    "leave_centre_out",
    "lm",
    "load",
    "loocv",
    "nnet",
    "robust_cox",
    "run",
]

Models = Mapping[str, Any] | Sequence[Any] | Kind | str
Validations = Sequence[Scheme] | Scheme | None


def compare(
    data: Any,
    models: Models,
    validation: Validations = None,
    *,
    jobs: int | None = None,
    allow: Sequence[str] | str = (),
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Validates and compares models on a DataFrame, a file or an R data set such as "ISLR::Auto".

    `options` are those of a study file, from its top, `[data]` and `[report]`: `seed=1`, `horizon=5` and so on.
    `allow` names R functions that formulas may call beyond the modelling ones.
    """
    return run(_study(data, models, validation, options), jobs=jobs, allow=allow, progress=progress)


def run(
    study: Where | Study,
    out: Where | None = None,
    *,
    formats: str | Sequence[str] = "pdf",
    jobs: int | None = None,
    allow: Sequence[str] | str = (),
    progress: Progress | None = None,
) -> Result:
    """Runs a study file. With `out`, writes there all that `foldbridge run` writes."""
    if not isinstance(study, Study):
        study = read_study(Path(study))
    if out is not None:
        check_request(Path(out), formats)
    evaluation = evaluate(study, jobs=jobs, allow=[allow] if isinstance(allow, str) else allow, progress=progress)
    result = Result(evaluation.findings, evaluation)
    if out is not None:
        result.save(out, formats)
    return result


def crosscheck(
    study: Any,
    models: Models | None = None,
    validation: Validations = None,
    *,
    against: Sequence[str] | str = (),
    out: Where | None = None,
    jobs: int | None = None,
    allow: Sequence[str] | str = (),
    progress: Progress | None = None,
    **options: Any,
) -> CrossChecked:
    """Refits the models with statsmodels, and with "sklearn" or "lifelines" if named in `against`, and compares with R.

    Takes a study file, a Result, or the arguments of `compare`. With `out`, writes what `foldbridge crosscheck` writes.
    """
    from .evaluate.crosscheck.libraries import chosen_libraries
    from .evaluate.crosscheck.run import cross_check

    chosen_libraries(against)
    if out is not None:
        check_request(Path(out), "pdf")
    if models is not None:
        study = _study(study, models, validation, options)
    elif validation or options or not isinstance(study, Result | Study | str | PathLike):
        raise InputError("Give a study file or a Result alone, or else data with models, as to fb.compare.")
    result = study if isinstance(study, Result) else run(study, jobs=jobs, allow=allow, progress=progress)
    if result.evaluation is None:
        raise InputError("results.json holds no rows to refit. Give fb.crosscheck the study file.")
    found = cross_check(result.evaluation, against, progress)
    checked = CrossChecked(result.findings.model_copy(update={"crosscheck": found}), result.evaluation)
    if out is not None:
        checked.save_crosscheck(out)
    return checked


def crosscheck_fit(fitted: Any, data: Any, formula: str, **options: Any) -> CrossChecked:
    """Compares a fitted statsmodels, scikit-learn or lifelines model with R's fit of `formula`, in R's notation.

    `options` are those of `compare`, such as `event` and `weights`, and of the R model, such as `ties`.
    """
    from .evaluate.crosscheck.own_fit import check_own_fit
    from .evaluate.crosscheck.readings import read_fit

    reading = read_fit(fitted)
    own: dict[str, Any] = dict(reading.counterpart)
    own |= {name: options.pop(name) for name in ("ties", "robust", "cluster") if name in options}
    result = compare(data, KINDS[own.pop("kind")](formula=formula, name=formula, **own), **options)
    assert result.evaluation is not None
    found = check_own_fit(reading, result.evaluation)
    return CrossChecked(result.findings.model_copy(update={"crosscheck": found}), result.evaluation)


def batch(
    studies: Where | Iterable[Where],
    out: Where,
    *,
    formats: str | Sequence[str] = "pdf",
    jobs: int | None = None,
    timeout: float | None = None,
    force: bool = False,
    scheduler: str | None = None,
    allow: Sequence[str] | str = (),
    templates: Where | None = None,
    progress: Progress | None = None,
) -> "BatchResult":
    """Runs study files, or folders of them, each into a folder within `out`, and skips those that are up to date.

    A study that fails raises nothing: the result's `failed` lists it. `timeout` is in seconds, for each study.
    """
    from .batches.run import run_batch

    return run_batch(
        [Path(studies)] if isinstance(studies, str | PathLike) else [Path(each) for each in studies],
        Path(out),
        formats=formats,
        jobs=jobs,
        timeout=timeout,
        force=force,
        scheduler=scheduler,
        allow=[allow] if isinstance(allow, str) else allow,
        templates=None if templates is None else Path(templates),
        progress=progress,
    )


def _study(data: Any, models: Models, validation: Validations, options: Mapping[str, Any]) -> Study:
    schemes: list[Any] = (
        list(validation) if isinstance(validation, list | tuple) else [] if validation is None else [validation]
    )
    if not all(isinstance(each, Scheme) for each in schemes):
        raise InputError("validation should hold schemes, as in validation=[fb.kfold(k=10), fb.bootstrap()].")
    return study_from_options({**options, "source": data}, as_kinds(models), schemes)
