"""The methods' sentences on metrics, intervals, the comparison and the software."""

from collections.abc import Iterator

from ...core.result import APPARENT
from ...core.result.estimates import Estimate
from .. import numbers
from ..subject import Subject

_CENSORING_WEIGHTED = ("brier", "scaled_brier", "uno_c", "auc_t")


def _scored(subject: Subject) -> list[str]:
    given = {estimate.metric for estimate in subject.findings.estimates if estimate.value is not None}
    return [metric for metric in subject.metrics if metric in given]


def metrics(subject: Subject) -> Iterator[str]:
    words, labels, curves = subject.words, subject.labels, subject.findings.curves
    outcome, scored = subject.findings.data.outcome.type, _scored(subject)

    def cited(metric: str) -> str:
        keys = (f"cited_metric.{metric}_{outcome}", f"cited_metric.{metric}")
        return next((words(key) for key in keys if key in words), labels.metric(metric))

    if scored:
        yield words("methods.metrics", metrics=words.series(map(cited, scored), most=30))
    if subject.of_scheme("kfold", "loocv", "leave_centre_out"):
        if averaged := [metric for metric in scored if not subject.metrics[metric].pooled and metric != "rmse"]:
            yield words("methods.averaged", metrics=words.series(map(labels.metric, averaged), most=30))
        if "rmse" in scored:
            yield words("methods.rmse")
        if any(subject.metrics[metric].pooled for metric in scored):
            yield words("methods.pooled" if averaged else "methods.all_pooled")
        if any(each.options.get("repeats", 1) != 1 for each in subject.of_scheme("kfold")):
            yield words("methods.repeats_averaged")
    if outcome == "survival" and any(metric in scored for metric in _CENSORING_WEIGHTED):
        yield words("methods.censoring")
    if curves.calibration or "ici" in scored:
        yield words("methods.smooth_survival" if outcome == "survival" else "methods.smooth_binary")
    if curves.decision:
        yield words("methods.decision_curves")


def _with_intervals(subject: Subject) -> list[Estimate]:
    """The overall ones, with the apparent ones last."""
    given = [each for each in subject.findings.estimates if each.lower is not None and each.group is None]
    return sorted(given, key=lambda each: each.validation == APPARENT)


def _validation(subject: Subject, name: str) -> str:
    return subject.words("methods.apparent") if name == APPARENT else subject.labels.validation(name)


def intervals(subject: Subject) -> Iterator[str]:
    words, deciding = subject.words, subject.deciding.metric
    used: dict[str, dict[str, dict[str, None]]] = {}
    for estimate in _with_intervals(subject):
        if estimate.method:
            used.setdefault(estimate.validation, {}).setdefault(estimate.method, {})[estimate.metric] = None
    replicates = numbers.count(subject.findings.study.interval_replicates)
    alike: dict[tuple[str, str], list[str]] = {}
    for validation in used:
        *fewer, (main, _) = sorted(used[validation].items(), key=lambda item: (deciding in item[1], len(item[1])))
        exceptions = (
            words(
                "methods.interval_for",
                method=words(f"interval.{method}", replicates=replicates),
                metrics=words.series(map(subject.labels.metric, names), most=30),
            )
            for method, names in fewer
        )
        alike.setdefault((main, words.joined(exceptions, by="clauses")), []).append(_validation(subject, validation))
    for (method, exception), validations in alike.items():
        yield words(
            "methods.intervals_except" if exception else "methods.intervals",
            validation=words.series(validations),
            method=words(f"interval.{method}", replicates=replicates),
            exceptions=exception,
        )


def adjustments(subject: Subject) -> Iterator[str]:
    """Where an interval departs from the published method that it is named for."""
    words, estimates = subject.words, _with_intervals(subject)
    if any(each.method == "shifted_bootstrap" for each in estimates):
        yield words("methods.offset_capped")
    if any((each.metric, each.method) == ("ici", "row_bootstrap") for each in estimates):
        yield words("methods.ici_centred")
    adjusted: dict[tuple[str, str], dict[str, None]] = {}
    for each in estimates:
        if each.adjustment:
            adjusted.setdefault((each.adjustment, each.validation), {})[each.metric] = None
    alike: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for (adjustment, validation), names in adjusted.items():
        alike.setdefault((adjustment, tuple(names)), []).append(_validation(subject, validation))
    for (key, measured), validations in alike.items():
        yield words(
            f"methods.{key}",
            validations=words.series(validations),
            metrics=words.series(map(subject.labels.metric, measured), most=30),
        )


def comparison(subject: Subject) -> Iterator[str]:
    words, findings = subject.words, subject.findings
    if findings.differences:
        yield words("methods.differences")
    if any(model.aic is not None for model in findings.models):
        yield words("methods.criteria")
    if findings.likelihood_ratio_tests:
        yield words("methods.likelihood_ratio")
    if findings.selected and len(subject.models) > 1:
        direction = subject.metrics[findings.verdict.metric].direction
        best = words(f"verdict.{direction}", measure=subject.labels.measure(subject.deciding))
        yield words("methods.selection", best=best, validation=subject.labels.validation(findings.verdict.validation))


def software(subject: Subject) -> Iterator[str]:
    words, findings = subject.words, subject.findings
    versions = {name.casefold(): version for name, version in findings.versions.items()}
    yield words("methods.software", foldbridge=versions.get("foldbridge", ""), r=versions.get("r", ""))
    if subject.of_scheme("holdout", "kfold", "bootstrap"):
        yield words("methods.seed", seed=findings.study.seed)
