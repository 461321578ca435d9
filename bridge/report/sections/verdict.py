"""The answer to the study's question, in plain sentences."""

from collections.abc import Iterator

from ..document import Paragraph
from ..subject import Subject, measure_of


def paragraphs(subject: Subject) -> Iterator[Paragraph]:
    leader = subject.findings.verdict.leader
    if leader is None:
        yield Paragraph(subject.words("verdict.no_leader", measure=subject.labels.measure(subject.deciding)))
        return
    for sentences in (
        [_leader(subject, leader), *_margin(subject, leader), *_simplest(subject, leader)],
        [*_disagreement(subject), *_external(subject, leader), *_caution(subject)],
    ):
        if sentences:
            yield Paragraph(subject.words.sentences(sentences))


def _rivals(subject: Subject) -> int:
    estimates = subject.estimates(subject.findings.verdict.validation, subject.deciding).values()
    return sum(estimate.value is not None for estimate in estimates) - 1


def _leader(subject: Subject, leader: str) -> str:
    words, verdict = subject.words, subject.findings.verdict
    key = "selected" if subject.findings.selected else "leads"
    if not _rivals(subject):
        key = "alone" if len(subject.models) == 1 else "only_one_scored"
    return words(
        f"verdict.{key}",
        model=leader,
        best=words(
            f"verdict.{subject.metrics[verdict.metric].direction}", measure=subject.labels.measure(subject.deciding)
        ),
        measure=subject.labels.measure(subject.deciding),
        models=_rivals(subject) + 1,
        validation=subject.labels.validation(verdict.validation),
        estimate=subject.in_prose(subject.estimates(verdict.validation, subject.deciding)[leader]),
    )


def _margin(subject: Subject, leader: str) -> Iterator[str]:
    words, verdict = subject.words, subject.findings.verdict
    if not _rivals(subject):
        return
    if verdict.clear is None:
        yield words("verdict.unpaired")
    elif verdict.clear:
        yield words("verdict.clear" if _rivals(subject) > 1 else "verdict.clear_of_one")
    elif verdict.level_with:
        yield words(
            "verdict.unclear" if len(verdict.level_with) == 1 else "verdict.unclear_several",
            models=words.quoted(verdict.level_with),
        )
    else:
        yield words("verdict.unclear_unnamed")
    for difference in subject.findings.differences:
        same = difference.validation == verdict.validation and measure_of(difference) == subject.deciding
        if same and {difference.model, difference.reference} == {leader, verdict.runner_up}:
            if difference.value is not None:
                yield words(
                    "verdict.runner_up",
                    model=difference.model,
                    reference=difference.reference,
                    difference=subject.in_prose(difference, subject.difference_decimals([difference])),
                )
            return


def _simplest(subject: Subject, leader: str) -> Iterator[str]:
    simplest = subject.findings.verdict.simplest
    if simplest and _rivals(subject):
        yield subject.words("verdict.simplest_is_leader" if simplest == leader else "verdict.simplest", model=simplest)


def _disagreement(subject: Subject) -> Iterator[str]:
    words, favoured = subject.words, dict[str, list[str]]()
    for criterion, model in subject.findings.verdict.best_by.items():
        name = words(f"abbreviation.{criterion}") if criterion in ("aic", "bic") else subject.labels.metric(criterion)
        favoured.setdefault(model, []).append(name)
    if len(favoured) > 1:
        each = (words("verdict.best_by", model=model, criteria=words.series(by)) for model, by in favoured.items())
        yield words("verdict.disagree", list=words.joined(each, by="semicolon"))
    elif _rivals(subject) and len(subject.findings.verdict.best_by) > 1:
        yield words("verdict.agree", criteria=words.series(next(iter(favoured.values()))))


def _external(subject: Subject, leader: str) -> Iterator[str]:
    words = subject.words
    for validation in subject.of_scheme("external"):
        if validation.name == subject.findings.verdict.validation:
            continue
        scores = [
            words("verdict.score", measure=subject.labels.measure(measure), estimate=subject.in_prose(estimate))
            for measure in subject.headline_measures(validation.name)
            if (estimate := subject.estimates(validation.name, measure).get(leader)) and estimate.value is not None
        ]
        if scores:
            name = subject.labels.validation(validation.name)
            yield words("verdict.external", validation=name, model=leader, scores=words.joined(scores, by="clauses"))


def _caution(subject: Subject) -> Iterator[str]:
    if _rivals(subject) and subject.findings.selected:
        yield subject.words(
            "verdict.optimistic", validation=subject.labels.validation(subject.findings.verdict.validation)
        )
    elif _rivals(subject):
        yield subject.words("verdict.none_selected")
