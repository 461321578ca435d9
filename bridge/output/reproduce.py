"""Writes `reproduce.R`: the study's main figures in plain R, for a reader who trusts none of foldbridge's code."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..core.result.estimates import ValidationSummary
from ..core.result.models import ModelSummary
from ..data.syntax import quoted
from ..evaluate.by_split import SMALL_FOLD
from ..evaluate.run import Evaluation
from ..report import spreadsheet_text
from .rows import FOLDER, file_stems

SCRIPT = "reproduce.R"
_KINDS = ("lm", "glm", "coxph")
_RANKED_BY_MEAN = ("inverse", "sqrt", "1/mu^2")  # links along which the mean does not simply rise


@dataclass(frozen=True)
class _Validation:
    name: str
    scheme: Any
    stem: str
    horizon: float | None
    models: list[str]  # those of the script that it did not withhold
    without_risk: list[str]
    small_folds: bool
    loses_rows: bool
    loses_splits: bool


def write_script(evaluation: Evaluation, folder: Path) -> None:
    environment = Environment(
        loader=PackageLoader("foldbridge.templates", "reproduce"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"text": r_text, "texts": _r_texts, "name": quoted, "stored": _as_stored, "number": _number}
    template, facts = environment.get_template("script.R.j2"), _facts(evaluation)
    script = template.render(facts, needs_utf8=False)
    if not script.isascii():
        script = template.render(facts, needs_utf8=True)
    (folder / SCRIPT).write_text(script, encoding="utf-8")


def r_text(text: str) -> str:
    """An R string on one line, so that it is as safe in a comment as in code."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(each if each.isprintable() else f"\\U{{{ord(each):x}}}" for each in escaped) + '"'


def _r_texts(texts: Iterable[str]) -> str:
    strings = [r_text(each) for each in texts]
    return strings[0] if len(strings) == 1 else f"c({', '.join(strings)})"


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _as_stored(text: str) -> str:
    """As read.csv finds it in the rows' files."""
    return re.sub("\r\n?", "\n", spreadsheet_text(text))


def _facts(evaluation: Evaluation) -> dict[str, Any]:
    findings, brief, data = evaluation.findings, evaluation.setup.brief, evaluation.setup.data
    models = [
        each
        for each in findings.models
        if each.kind in _KINDS and not each.failure and not brief.models[each.name].tune
    ]
    names, stems = [each.name for each in models], file_stems(evaluation)
    validations = [_validation(evaluation, each, stems[each.name], names) for each in findings.validations]
    rights = {name: brief.formulas[name].right for name in names}
    predictors = list(dict.fromkeys(column for each in models for column in each.predictors))
    weights = [column for name in names if (column := brief.models[name].weights)] + [brief.context.weights]
    datasets = [data.development, *(dataset for dataset, _ in data.externals.values())]
    columns = {name: data.development.columns[name] for name in predictors}
    survival, sources = brief.context.task == "survival", " ".join(rights.values())
    numbers = [*[".time"] * survival, ".y", *(name for name in columns if columns[name].type == "numeric"), *weights]
    aliased = [each.values["model"] for each in findings.warnings if each.code == "aliased"]
    return {
        "study": findings.study,
        "folder": FOLDER,
        "models": [(each, rights[each.name], _has_strata(each, rights[each.name])) for each in models],
        "lone": [name for name in names if name in aliased and not survival and any(v.loses_rows for v in validations)],
        "names": names,
        "fewest_in_a_centre": SMALL_FOLD,
        "all_names": list(brief.models),
        "left_out": [each.name for each in findings.models if each.name not in names],
        "validations": validations,
        "survival": survival,
        "has_event": brief.population.has_event,
        "has_ids": brief.population.ids is not None,
        "weights": brief.context.weights,
        "imputed": predictors if brief.context.impute else [],
        "renamed": [name for name in (*data.development.columns, *data.centres) if _as_stored(name) != name],
        "numbers": list(dict.fromkeys(filter(None, numbers))),
        "logicals": [name for name, column in columns.items() if column.type == "logical"],
        "factors": [
            (name, list(dict.fromkeys(level for each in datasets for level in each.columns[name].levels)), column.type)
            for name, column in columns.items()
            if column.levels
        ],
        "splines": bool(re.search(r"\b[nb]s\(", sources)),
        "relevels": "relevel(" in sources,
        "weighted_fits": any(brief.models[name].weights for name in names),
        "sorts_text": '"' in sources or "as.character(" in sources,
        "stratified": any(_has_strata(each, rights[each.name]) for each in models),
        "ranked_by_mean": any(each.options.get("link") in _RANKED_BY_MEAN for each in models),
        "has_glm": any(each.kind == "glm" for each in models),
    }


def _has_strata(model: ModelSummary, right: str) -> bool:
    return model.kind == "coxph" and "strata(" in right


def _validation(evaluation: Evaluation, summary: ValidationSummary, stem: str, names: list[str]) -> _Validation:
    validated = evaluation.validated[summary.name]
    scheme = validated.scheme
    averaged = summary.scheme in ("kfold", "loocv", "holdout") and not scheme.fixed_interval
    return _Validation(
        summary.name,
        scheme,
        stem,
        next(iter(summary.horizons), None),
        [name for name in names if name not in validated.withheld],
        [name for name in names if name in validated.without_risk],
        averaged and (summary.test_rows < SMALL_FOLD or not scheme.ranks_within_folds),
        bool(summary.unscored_rows or validated.without_risk),
        bool(summary.failed_splits),
    )
