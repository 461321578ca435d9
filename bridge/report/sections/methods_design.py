"""The methods' sentences on the data, the models and the validations."""

from collections.abc import Iterator

from ...core.result.estimates import ValidationSummary
from ...core.result.models import ModelSummary
from .. import numbers
from ..labels import setting
from ..subject import Subject


def data(subject: Subject) -> Iterator[str]:
    words, labels, findings = subject.words, subject.labels, subject.findings
    outcome, study = findings.data.outcome, findings.study
    yield words(f"methods.outcome_{outcome.type}", outcome=labels.outcome(unit=outcome.type == "continuous"))
    if outcome.event is not None and outcome.column:
        yield words("methods.event", column=outcome.column, event=outcome.event)
    if study.horizons:
        horizons = words.series(map(labels.horizon, study.horizons))
        yield words("methods.horizon" if study.horizon_given else "methods.median_horizon", horizons=horizons)
    if findings.data.subgroup:
        yield words("participants.subgroup", subgroup=labels.subgroup())
    rows = numbers.count(findings.data.rows_used)
    if findings.data.imputed:
        yield words("methods.imputed", rows=rows)
    elif findings.data.rows_incomplete:
        yield words("methods.complete_rows", rows=rows, excluded=numbers.count(findings.data.rows_incomplete))
    else:
        yield words("methods.all_rows", rows=rows)
    if study.weights:
        yield words("methods.weights", column=labels.column(study.weights, unit=False))
    tests = dict.fromkeys(row.test for table in findings.baseline for row in table.rows if row.p_value is not None)
    if named := [words(f"test.{test}") for test in tests if test]:
        yield words("methods.baseline_tests", tests=words.series(named))


def models(subject: Subject) -> Iterator[str]:
    words, candidates = subject.words, subject.findings.models
    kinds = words.series(dict.fromkeys(map(subject.labels.kind, candidates)), most=20)
    yield words("methods.one_model" if len(candidates) == 1 else "methods.models", count=len(candidates), kinds=kinds)
    details: dict[tuple[str, str], list[str]] = {}
    for model in candidates:
        for detail in _details(subject, model):
            details.setdefault(detail, []).append(model.name)
    for (key, value), names in details.items():
        everyone = len(names) == len(candidates) > 1
        yield words(
            f"methods.{key}", models=words("methods.all_models") if everyone else words.quoted(names), value=value
        )
    if any(model.proportional_hazards for model in candidates):
        yield words("methods.hazards")


def _details(subject: Subject, model: ModelSummary) -> Iterator[tuple[str, str]]:
    """A sentence's key, and the one value that it takes."""
    options = model.options
    if model.kind == "coxph" and isinstance(options.get("ties"), str):
        yield "ties", str(options["ties"]).capitalize()
    if model.kind == "coxph" and model.coefficient_interval == "sandwich":
        yield "sandwich", ""
    if model.kind == "lasso":
        penalty = options.get("lambda", "min")
        yield ("lasso_survival" if subject.findings.data.outcome.type == "survival" else "lasso"), ""
        if not isinstance(penalty, list):
            yield (f"lambda_{penalty}" if penalty in ("min", "1se") else "lambda_given"), setting(penalty)
        if isinstance(unpenalised := options.get("unpenalised"), list) and unpenalised:
            yield "unpenalised", subject.words.series(subject.labels.term(str(term)) for term in unpenalised)
    if model.kind == "robust_cox":
        yield (
            "robust_cox_tuned" if isinstance(options.get("trunc"), list) else "robust_cox",
            setting(options.get("trunc")),
        )
    if model.kind in ("forest", "nnet"):
        yield model.kind, ""
    if options.get("step"):
        yield "step", setting(options["step"]).upper()
    if model.tuning:
        tuned = [name for name in model.tuning.chosen if isinstance(options.get(name), list)]
        yield "tuned", subject.words.series(tuned or model.tuning.chosen)


def validations(subject: Subject) -> Iterator[str]:
    words = subject.words
    internal = [each for each in subject.findings.validations if each.scheme != "external"]
    yield from (words.sentences(_scheme(subject, each)) for each in internal)
    if internal:
        yield words("methods.refitted")
    column = subject.labels.with_role("id")
    if column and any(each.scheme != "leave_centre_out" for each in internal):
        yield words("methods.whole_ids", column=subject.labels.column(column, unit=False))
    if internal and len(subject.models) > 1:
        apart = [subject.labels.validation(each.name) for each in internal if each.options.get("share_splits") is False]
        yield words("methods.own_splits", validations=words.series(apart)) if apart else words("methods.shared_splits")
    yield from (words.sentences(_scheme(subject, each)) for each in subject.of_scheme("external"))


def _scheme(subject: Subject, validation: ValidationSummary) -> Iterator[str]:
    words, labels, options = subject.words, subject.labels, validation.options
    key = f"methods.{validation.scheme}"
    if validation.scheme == "bootstrap":
        key = f"methods.bootstrap_{options.get('method')}"
    yield words(
        key if key in words else "methods.other_scheme",
        validation=labels.validation(validation.name),
        splits=numbers.count(validation.splits),
        training=numbers.count(validation.training_rows),
        test=numbers.count(validation.test_rows),
        column=labels.column(str(options.get("column")), unit=False),
    )
    if validation.scheme == "holdout" and validation.splits > 1:
        yield words("methods.holdout_repeats", splits=numbers.count(validation.splits))
    if options.get("style") == "cv.glm":
        yield words("methods.cv_glm")
    if options.get("stratify"):
        continuous = subject.findings.data.outcome.type == "continuous"
        yield words("methods.stratified_quartiles" if continuous else "methods.stratified_event")
    if validation.horizons and validation.horizons != subject.findings.study.horizons:
        yield words("methods.own_horizon", horizons=words.series(map(labels.horizon, validation.horizons)))
    if any(each.validation == validation.name for each in subject.findings.centre_summaries):
        yield words("methods.random_effects")
