"""Cross-checks every model of a finished study."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import count

import numpy as np

from ...core.messages import Message, message
from ...core.result import APPARENT
from ...core.result.crosscheck import Check, CrossCheck
from ...core.result.estimates import Estimate
from ...r import pool
from ..crew import Crew, Progress, crew_for
from ..run import Evaluation
from . import libraries
from .case import REFITTED_KINDS, Case, weights_of
from .comparison import Comparison, HeldOut
from .gaps import EXACT, number_gap
from .scores import Scorer
from .trial import Trial, apparent_trial, chosen_validation, held_out_trial


def cross_check(
    evaluation: Evaluation, against: str | Sequence[str] = (), progress: Progress | None = None
) -> CrossCheck:
    names, validation = libraries.chosen_libraries(against), chosen_validation(evaluation.setup.validations)
    watch = progress or (lambda stage, done, total: None)
    with pool.lane() as lane, crew_for(lane, evaluation.setup.brief, 1, watch) as crew:
        checker = _Checker(evaluation, validation, names, lane, crew, watch)
        checks = [check for model in evaluation.finals for check in checker.checks(model)]
    causes = [check.cause for check in checks]
    return CrossCheck(
        validation=validation,
        checks=checks,
        notes=list({note.text: note for note in checker.notes if note not in causes}.values()),
        versions=library_versions(evaluation, names),
    )


def library_versions(evaluation: Evaluation, names: Sequence[str]) -> dict[str, str]:
    in_r = {name: each for name, each in evaluation.findings.versions.items() if name in ("R", "survival", "glmnet")}
    return in_r | {libraries.DISTRIBUTIONS[name]: version(libraries.DISTRIBUTIONS[name]) for name in names}


@dataclass
class _Checker:
    evaluation: Evaluation
    validation: str
    names: list[str]
    lane: Executor
    crew: Crew
    progress: Progress
    notes: list[Message] = field(default_factory=list)

    def checks(self, model: str) -> Iterator[Check]:
        case = Case(self.evaluation, model, self.lane)
        if case.summary.failure:
            yield not_comparable(model, self.names[0], "coefficients", case.summary.failure)
            return
        withheld = self.evaluation.validated[self.validation].withheld.get(model)
        trial = None if withheld else held_out_trial(self.evaluation, self.validation, model, self.crew)
        if case.model.kind in REFITTED_KINDS:
            yield from self._refits(case, trial, withheld)
        else:
            yield not_comparable(model, self.names[0], "predictions", message("crosscheck_kind", kind=case.model.kind))
        if trial is None or trial.sampled:
            self.notes.append(message("crosscheck_apparent"))
            yield from self._own_metrics(case, apparent_trial(self.evaluation, model), APPARENT)
        else:
            yield from self._own_metrics(case, trial, self.validation)

    def _refits(self, case: Case, trial: Trial | None, withheld: Message | None) -> Iterator[Check]:
        no_criteria = case.summary.aic is None or case.summary.criteria_approximate
        left_out = {"aic": case.summary.criteria_reason} if no_criteria else {}
        held_out = None
        if trial is None or case.chosen_in_r:
            left_out["predictions"] = withheld or message("crosscheck_chosen_in_r")
        else:
            held_out = HeldOut(self.validation, trial, [])
            self.notes += filter(None, [trial.sampled])
            for scorer in self._scorers(case, trial):
                estimate = self._estimate(case, scorer, self.validation)
                if estimate and estimate.why:
                    left_out[scorer.metric] = estimate.why
                elif estimate and estimate.value is not None and not trial.sampled:
                    held_out.targets.append((scorer, estimate.value))
                elif np.isfinite(value := scorer.in_r(self.lane)):
                    held_out.targets.append((scorer, value))
        for name in self.names:
            if obstacle := _obstacle(case, name):
                yield not_comparable(case.name, name, "coefficients", obstacle)
                continue
            steps, total = count(1), 2 * len(trial.splits) if trial else 0
            stage = f"{name}, {case.name}"
            comparison = Comparison(case, name, held_out, lambda: self.progress(stage, next(steps), total))  # noqa: B023
            yield from comparison.checks()
            yield from (not_comparable(case.name, name, quantity, why) for quantity, why in left_out.items() if why)
            self.notes += comparison.notes
        if case.designer.borrowed:
            self.notes.append(message("crosscheck_borrowed", model=case.name, terms=list(case.designer.borrowed)))

    def _own_metrics(self, case: Case, trial: Trial, validation: str) -> Iterator[Check]:
        """The report's figures against R's functions, on identical predictions."""
        for scorer in self._scorers(case, trial):
            estimate = self._estimate(case, scorer, validation)
            if estimate and estimate.value is not None:
                gap = number_gap(scorer.in_r(self.lane), estimate.value, EXACT, relative=scorer.metric != "c_index")
                identity = {"model": case.name, "library": "foldbridge", "setting": "aligned"}
                yield gap.check(message("crosscheck_own_metric"), quantity=scorer.metric, **identity)

    def _scorers(self, case: Case, trial: Trial) -> list[Scorer]:
        setup, rows = self.evaluation.setup, trial.tested
        has_response = trial.splits[0].predictions.responses.shape[1] > 0
        weights, strata = weights_of(rows, setup.brief.context.weights), case.strata(rows)
        return [
            Scorer(trial, metric, case.model.deviance_family, weights, strata)
            for metric in [setup.cv_error] * has_response + ["c_index"]
        ]

    def _estimate(self, case: Case, scorer: Scorer, validation: str) -> Estimate | None:
        wanted = (validation, case.name, scorer.metric, None)
        return next(
            (
                each
                for each in self.evaluation.findings.estimates
                if (each.validation, each.model, each.metric, each.group) == wanted
                and each.horizon in (None, scorer.trial.horizon)
            ),
            None,
        )


def _obstacle(case: Case, name: str) -> Message | None:
    if not case.whole.design.x.shape[1]:
        return message("crosscheck_no_predictor", library=libraries.DISTRIBUTIONS[name])
    return libraries.load(name).obstacle(case.whole)


def not_comparable(model: str, library: str, quantity: str, why: Message) -> Check:
    return Check(
        model=model, library=library, setting="aligned", quantity=quantity, verdict="not_comparable", cause=why
    )
