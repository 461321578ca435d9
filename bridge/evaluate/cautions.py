"""The warnings that a run's fits and splits call for."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ..core.messages import Message, message
from ..core.result.data import BaselineTable
from ..core.result.estimates import Estimate, ValidationSummary, Verdict
from ..core.result.models import ModelSummary
from ..models.engine import FinalFit
from .brief import Brief
from .refits import Happenings
from .validation import Validated

FEWEST_EVENTS_PER_PARAMETER = 10
MARKED_DIFFERENCE = 0.25
FEWEST_TEST_EVENTS = 10


def fit_cautions(finals: dict[str, FinalFit], validated: list[Validated]) -> Iterator[Message]:
    """One for each model and kind of note, with how many fits gave it."""
    seen = Happenings()
    for name, final in finals.items():
        if final.saved is not None:
            seen.note(name, final.notes)
    in_final = set(seen.noted_fits)
    fits = Counter(dict.fromkeys(finals, 1))
    for each in validated:
        seen.add(each.happenings)
        for models, plan in each.plans:
            fits.update(dict.fromkeys(models, sum(repeat.count for repeat in plan)))
    names = defaultdict(list)
    for (model, note), _ in seen.notes.most_common():
        names[model, note.code].append(note.name)
    for (model, code), count in seen.noted_fits.items():
        serious = code != "r_warning" and (model, code) in in_final
        yield message(code, serious=serious, model=model, names=names[model, code][:20], count=count, fits=fits[model])


def model_cautions(brief: Brief, models: list[ModelSummary], stratified: list[str]) -> Iterator[Message]:
    outcome = brief.context.dataset.outcome
    events = int(outcome.y.sum())
    information = {"survival": events, "binary": min(events, len(outcome.y) - events)}.get(outcome.type, len(outcome.y))
    for model in models:
        if model.failure:
            yield model.failure
        if model.coefficients and model.parameters and information / model.parameters < FEWEST_EVENTS_PER_PARAMETER:
            code = "few_rows" if outcome.type == "continuous" else "few_events"
            ratio, parameters = information / model.parameters, round(model.parameters)
            yield message(
                code, serious=ratio < 5, model=model.name, count=information, parameters=parameters, ratio=ratio
            )
        tests = {each.term: each.p_value for each in model.proportional_hazards if each.p_value is not None}
        if tests.get("GLOBAL", 1) < 0.05:
            shown = "< 0.001" if tests["GLOBAL"] < 0.001 else f"= {tests['GLOBAL']:.3f}"
            yield message("hazards_not_proportional", model=model.name, p_value=shown)
    if stratified and "c_index" in brief.metrics:
        yield message("concordance_within_strata", serious=True, names=stratified)


def validation_cautions(brief: Brief, summary: ValidationSummary, validated: Validated) -> Iterator[Message]:
    name = summary.name
    yield from validated.scored.warnings
    if (share := summary.training_rows / brief.population.rows) < 0.5 - 0.5 / brief.population.size:
        yield message("small_training_share", validation=name, share=share)
    for model, why in validated.withheld.items():
        if why.code != "not_fitted":
            yield message(f"withheld_{why.code}", serious=True, model=model, validation=name, **why.values)
    for model, why in validated.without_risk.items():
        yield message("withheld_no_absolute_risk", serious=True, model=model, validation=name, **why.values)
    for model in dict.fromkeys(validated.disagreed):
        yield message("quick_route_disagreed", model=model, validation=name)
    if summary.failed_splits:
        yield message("failed_splits", validation=name, count=summary.failed_splits, splits=summary.splits)
    if summary.unscored_rows:
        yield message("unscored_rows", validation=name, count=summary.unscored_rows)
    undefined: dict[str, int] = {}
    for each in validated.scored.estimates:
        if each.undefined_splits and each.value is not None:
            undefined[each.metric] = max(undefined.get(each.metric, 0), each.undefined_splits)
    if undefined:
        count = max(undefined.values())
        serious = undefined.get(brief.select_by, 0) > summary.splits / 5
        yield message(
            "undefined_splits",
            serious=serious,
            validation=name,
            names=list(undefined),
            count=count,
            splits=summary.splits,
        )


def difference_cautions(validation: str, table: BaselineTable, labels: dict[str, str]) -> Iterator[Message]:
    """Where the cohorts of one validation differ markedly, and by more than chance, or the test one has few events."""
    smallest = min(cohort.rows for cohort in table.cohorts)
    se = (1 / smallest + 1 / (sum(cohort.rows for cohort in table.cohorts) - smallest)) ** 0.5
    # Nearly the root of chi-squared's 99th percentile: a factor with many levels differs more by chance.
    chance = {row.column: se * (1.6 + max(len(row.levels) - 1, 1) ** 0.5) for row in table.rows}
    marked = {
        row.column: row.smd for row in table.rows if row.smd and row.smd > max(MARKED_DIFFERENCE, chance[row.column])
    }
    (outcome,) = [row for row in table.rows if row.column == ".y"]
    if (
        outcome.levels
        and table.cohorts[-1].role != "centre"
        and (events := outcome.cells[-1].counts[1]) < FEWEST_TEST_EVENTS
    ):
        yield message("few_test_events", serious=True, validation=validation, count=events)
    if marked:
        names = [labels.get(column, column) for column in sorted(marked, key=marked.__getitem__, reverse=True)]
        yield message("cohorts_differ", validation=validation, names=names, largest=max(marked.values()))


def verdict_cautions(verdict: Verdict, estimates: list[Estimate], *, ranked: bool) -> Iterator[Message]:
    deciding = (verdict.validation, verdict.metric, verdict.horizon, None)
    for each in estimates:
        if (
            each.why
            and each.why.code == "not_finite"
            and (each.validation, each.metric, each.horizon, each.group) == deciding
        ):
            yield message("not_selectable", serious=True, model=each.model, metric=each.metric)
    if verdict.leader is None:
        code = "nothing_selected" if ranked else "selection_scales_differ"
        yield message(code, serious=True, validation=verdict.validation, metric=verdict.metric)
