"""A study's result, as Python users meet it."""

from collections.abc import Iterable, Sequence
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .core.data_options import ReadOptions
from .core.errors import InputError, suggest
from .core.record import Record
from .core.result import Findings
from .core.result.crosscheck import CrossCheck
from .output.folder import RESULTS, staged
from .output.run_files import holds_results, parse_formats, write_documents, write_results
from .output.stored import read_record
from .report import notebook_html, terminal_crosscheck, terminal_summary, write_crosscheck_report, write_report

# Rendering stored results needs neither pandas nor the models, so those load where they are used.
if TYPE_CHECKING:
    import pandas as pd

    from .evaluate.run import Evaluation

Where = str | PathLike[str]


class Result:
    """`findings` is all that `results.json` holds. The per-row tables exist only in the process that ran the study."""

    def __init__(self, findings: Findings, evaluation: "Evaluation | None" = None, folder: Path | None = None) -> None:
        self.findings, self.evaluation, self._folder = findings, evaluation, folder

    @property
    def selected(self) -> str | None:
        return self.findings.selected

    @property
    def warnings(self) -> list[str]:
        return [each.say(self.findings.study.language) for each in self.findings.warnings]

    @property
    def estimates(self) -> "pd.DataFrame":
        columns = "validation model metric group horizon threshold value lower upper se method reason"
        return _frame(self.findings.estimates, columns)

    @property
    def differences(self) -> "pd.DataFrame":
        """`model` minus `reference`, on the same splits."""
        return _frame(
            self.findings.differences, "validation model reference metric horizon threshold value lower upper se method"
        )

    @property
    def models(self) -> "pd.DataFrame":
        return _frame(
            self.findings.models, "name kind formula parameters aic bic minus2loglik delta_aic delta_bic akaike_weight"
        )

    @property
    def coefficients(self) -> "pd.DataFrame":
        models = self.findings.models
        frame = _frame(
            [each for model in models for each in model.coefficients], "term estimate se lower upper p_value"
        )
        frame.insert(0, "model", [model.name for model in models for _ in model.coefficients])
        return frame

    def splits(self, validation: str | None = None) -> "pd.DataFrame":
        """Of one validation, by default the first. `row` counts the rows as read, from 1."""
        from .output.rows import splits

        return splits(*self._ran(validation))

    def predictions(self, validation: str | None = None) -> "pd.DataFrame":
        """The held-out predictions of one validation, by default the first."""
        from .output.rows import predictions

        return predictions(*self._ran(validation))

    def predict(self, data: "pd.DataFrame | Where", model: str | None = None, **reading: Any) -> "pd.DataFrame":
        """Applies a final model, by default the selected one: the mean, the probability or the risk at the horizon."""
        from .output.saved_models import SavedModels

        saved = SavedModels.of(self.evaluation) if self.evaluation else SavedModels.read(self._folder or Path())
        return saved.predict(ReadOptions(source=data, **reading), model)[1]

    def report(self, path: Where, *, language: str | None = None, templates: Where | None = None) -> Path:
        """Writes a PDF, HTML or Word file, as the suffix says."""
        target = Path(path)
        with staged(target.parent, replacing=True) as stage:
            write_report(self.findings, stage / target.name, language=language, templates=_path(templates))
        return target

    def render(
        self,
        folder: Where,
        formats: str | Sequence[str] = "pdf",
        *,
        figures: str | None = None,
        language: str | None = None,
        templates: Where | None = None,
    ) -> None:
        """Writes the reports, their tables as CSV and, given an image format, their figures."""
        if Path(folder, RESULTS).exists() and not holds_results(Path(folder), self.findings):
            raise InputError(f"{folder} holds another run's results. Choose another folder for this report.")
        with staged(Path(folder)) as stage:
            write_documents(
                self.findings,
                stage,
                parse_formats(formats),
                figures=figures,
                language=language,
                templates=_path(templates),
            )

    def save(
        self,
        folder: Where,
        formats: str | Sequence[str] = "pdf",
        *,
        figures: str | None = None,
        templates: Where | None = None,
    ) -> None:
        """Writes all that `foldbridge run` writes."""
        reports = parse_formats(formats)
        with staged(Path(folder), self.evaluation.setup.study.files if self.evaluation else ()) as stage:
            self.fill_stage(stage, reports, figures=figures, templates=_path(templates))

    def fill_stage(
        self, stage: Path, reports: Sequence[str], *, figures: str | None = None, templates: Path | None = None
    ) -> None:
        """The files of `save`, for a caller that publishes them itself."""
        write_results(self.findings, stage)
        write_documents(self.findings, stage, reports, figures=figures, templates=templates)
        if reports and self.evaluation:
            from .output.reproduce import write_script
            from .output.rows import write_rows
            from .output.saved_models import SavedModels

            write_rows(self.evaluation, stage)
            write_script(self.evaluation, stage)
            SavedModels.of(self.evaluation).write(stage)

    def _ran(self, validation: str | None) -> "tuple[Evaluation, str]":
        if self.evaluation is None:
            raise InputError("results.json holds no rows. The run's rows folder has the splits and predictions.")
        names = self.evaluation.validated
        if validation is not None and validation not in names:
            raise InputError(f'Unknown validation "{validation}".{suggest(validation, names)}')
        return self.evaluation, validation or next(iter(names))

    def _repr_html_(self) -> str:
        return notebook_html(self.findings)

    def __repr__(self) -> str:
        return _printed(terminal_summary(self.findings))


class CrossChecked(Result):
    """A result with its cross-check against Python's libraries."""

    @property
    def crosscheck(self) -> CrossCheck:
        assert self.findings.crosscheck is not None
        return self.findings.crosscheck

    @property
    def agrees(self) -> bool:
        """No difference remains after aligning."""
        return self.crosscheck.agrees

    @property
    def checks(self) -> "pd.DataFrame":
        import pandas as pd

        language = self.findings.study.language
        rows = [dict(each, cause=each.cause and each.cause.say(language)) for each in self.crosscheck.checks]
        return pd.DataFrame(rows).astype(dict.fromkeys(("r_value", "python_value", "difference", "tolerance"), float))

    def save_crosscheck(self, folder: Where, *, templates: Where | None = None) -> None:
        """Writes all that `foldbridge crosscheck` writes."""
        with staged(Path(folder), self.evaluation.setup.study.files if self.evaluation else ()) as stage:
            # A run of the same study may be there, and new results would retire its report and models.
            if not (Path(folder, "tables").is_dir() and holds_results(Path(folder), self.findings)):
                write_results(self.findings, stage)
            (stage / "crosscheck.json").write_text(self.crosscheck.model_dump_json(indent=1) + "\n", encoding="utf-8")
            write_crosscheck_report(self.findings, stage / "crosscheck.pdf", templates=_path(templates))

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"

    def __repr__(self) -> str:
        return _printed(terminal_crosscheck(self.findings))


def load(path: Where) -> Result:
    """Opens a `results.json`, or the folder that holds one."""
    file = Path(path) / RESULTS if Path(path).is_dir() else Path(path)
    findings = read_record(Findings, file)
    return (CrossChecked if findings.crosscheck else Result)(findings, folder=file.absolute().parent)


def _printed(renderable: Any) -> str:
    from rich.console import Console

    console = Console(color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(renderable)
    return captured.get()


def _path(path: Where | None) -> Path | None:
    return None if path is None else Path(path)


def _frame(records: Iterable[Record], columns: str) -> "pd.DataFrame":
    import pandas as pd

    names = columns.split()
    frame = pd.DataFrame([[getattr(each, name) for name in names] for each in records], columns=names)
    text = {
        "validation",
        "model",
        "reference",
        "metric",
        "group",
        "method",
        "reason",
        "name",
        "kind",
        "formula",
        "term",
    }
    return frame.astype({name: float for name in names if name not in text})
