"""What the report says, read from the description that every format is written from."""

import math
import re

import foldbridge as fb
import pytest
from cases import FIXTURES, patients
from foldbridge.core.messages import message
from foldbridge.report.document import Figure, Items, Paragraph, Table
from foldbridge.report.sections import full_document
from foldbridge.report.subject import Subject
from foldbridge.report.text import plain


def document(findings, language="en"):
    return full_document(Subject(findings, language))


def clean(text):
    return plain(text).replace("\u00a0", " ")


def prose(findings, name, language="en"):
    (section,) = [each for each in document(findings, language).sections if each.name == name]
    return " ".join(clean(block.text) for block in section.blocks if isinstance(block, Paragraph))


def table(findings, name):
    return next(each for each in document(findings).every(Table) if each.name == name)


def rows(findings, name):
    return {clean(row[0].text): [clean(cell.text) for cell in row[1:]] for row in table(findings, name).rows}


def number(text):
    return float(text.split()[0].replace("−", "-"))


def with_verdict(findings, **changes):
    return findings.model_copy(update={"verdict": findings.verdict.model_copy(update=changes)})


def test_page_one_gives_the_deciding_validations_numbers_and_marks_the_best(continuous):
    errors = {each.model: each for each in continuous.estimates if (each.validation, each.metric) == ("kfold", "mse")}
    for model, row in zip(continuous.models, table(continuous, "comparison").rows, strict=True):
        error = errors[model.name]
        assert clean(row[1].text) == f"{error.value:.3f} ({error.lower:.3f}, {error.upper:.3f})"
        assert [row[3].text, row[4].text] == [f"{model.aic:.1f}", f"{model.bic:.1f}"]
        assert row[1].strong == (model.name == continuous.selected)


@pytest.mark.parametrize(
    ("changes", "said", "unsaid"),
    [
        ({"clear": False, "level_with": ["Line"]}, "no clear difference between it and “Line”", "clearly better"),
        ({"clear": True, "level_with": []}, "clearly better", "no clear difference"),
        ({"clear": None, "level_with": []}, "does not show that the models differ", "clearly better"),
        ({"simplest": "Line"}, "within one standard error of the best is “Line”", "also the simplest"),
        ({"best_by": {"mse": "Curve", "bic": "Line"}}, "“Line” is best by BIC", "favour the same"),
        ({}, "own score in 5-fold cross-validation is optimistic", "No model was selected"),
        ({"leader": None}, "No model could be ranked", "was selected"),
    ],
)
def test_the_verdict_follows_the_result(continuous, changes, said, unsaid):
    verdict = prose(with_verdict(continuous, **changes), "summary")
    assert said in verdict
    assert unsaid not in verdict


def test_external_validation_alone_selects_nothing_and_gives_every_model_in_full():
    external = fb.external(column="centre", values=["east"])
    findings = fb.compare(patients(), {"A": "y ~ x", "B": "y ~ z"}, [external]).findings
    assert "No model was selected" in prose(findings, "summary")
    assert [each.name for each in document(findings).every(Table)].count("coefficients") == 2
    assert "was selected" not in prose(findings, "methods")


def test_a_withheld_value_is_a_dash_with_its_reason():
    findings = fb.compare(patients(30), "y ~ x", [fb.loocv()]).findings
    (withheld,) = [each for each in findings.estimates if (each.validation, each.metric) == ("loocv", "c_index")]
    cell = table(findings, "comparison").rows[0][2]
    assert (cell.text, cell.note) == ("—", withheld.reason)


def test_a_warning_names_a_validation_as_the_report_does(continuous):
    warning = message("failed_splits", serious=True, validation="holdout", count=1, splits=9)
    (summary, *_) = document(continuous.model_copy(update={"warnings": [warning]})).sections
    (shown,) = [block.items for block in summary.blocks if isinstance(block, Items)]
    assert shown == [warning.text.replace("holdout", "Hold-out validation")]


def test_labels_and_units_replace_column_names(continuous):
    assert list(rows(continuous, "baseline")) == ["Dose (mg)", "z", "Arm", "a", "b", "c", "Response"]
    terms = rows(continuous, "coefficients")
    assert "poly(Dose (mg), 2), column 1" in terms
    assert terms["a"][0] == "Reference"


def test_a_reader_who_applies_the_printed_cox_model_gets_the_products_risk(survival_result):
    findings, person = survival_result.findings, patients().head(1).assign(x=0.7, z=4.0, group="b")
    printed = {term: number(cells[0]) for term, cells in rows(findings, "coefficients").items() if term in "xzb"}
    sign, centre = re.search(r"exp\(LP ([−+]) ([\d.]+)\)", prose(findings, "model")).groups()
    predictor = 0.7 * printed["x"] + 4 * printed["z"] + printed["b"] + number(sign + centre)
    (baseline,) = rows(findings, "constants")["Baseline survival S0 at 3 years"]
    (risk,) = survival_result.predict(person)["prediction"]
    assert 1 - number(baseline) ** math.exp(predictor) == pytest.approx(risk, abs=5e-4)


def test_odds_ratios_are_the_exponentials_of_the_estimate_and_its_limits(binary):
    x = next(each for each in binary.models[1].coefficients if each.term == "x")
    value, lower, upper = (math.exp(each) for each in (x.estimate, x.lower, x.upper))
    assert rows(binary, "coefficients")["x"][2] == f"{value:.3f} ({lower:.3f}, {upper:.3f})"


@pytest.mark.parametrize(
    ("study", "said", "unsaid"),
    [
        ("continuous", ["5-fold", "training set of 140", "Wilcoxon"], ["Censoring", "lowess", "glmnet", "centre"]),
        ("binary", ["4 centres", "Hartung–Knapp", "lowess"], ["Censoring", "random seed", "hold-out"]),
        ("survival", ["at 3 years", "reverse Kaplan–Meier", "Efron", "applied unchanged"], ["lowess", "stratified"]),
        ("tuned", ["glmnet", "ranger", "chose mtry", "backward elimination on AIC"], ["C-index", "calibration slope"]),
    ],
)
def test_the_methods_say_only_what_was_run(request, study, said, unsaid):
    methods = prose(request.getfixturevalue(study), "methods")
    assert [phrase for phrase in said if phrase not in methods] == []
    assert [phrase for phrase in unsaid if phrase in methods] == []


ADJUSTMENTS = {
    "strata": {"en": "between-strata variance", "zh": "层间方差"},
    "cap": {"en": "half a standard deviation", "zh": "0.5个标准差"},
    "curve": {"en": "noise in the calibration curve", "zh": "校准曲线的随机误差"},
}


def adjustments(findings, language):
    methods = prose(findings, "methods", language)
    return {name for name, phrases in ADJUSTMENTS.items() if phrases[language] in methods}


@pytest.mark.parametrize(
    ("scheme", "metric", "made"),
    [
        (fb.kfold(stratify=True), "brier", {"strata"}),
        (fb.holdout(stratify=True, repeats=3), "brier", {"strata"}),
        (fb.kfold(stratify=True), "c_index", set()),
        (fb.kfold(), "brier", set()),
        (fb.holdout(stratify=True), "brier", set()),
        (fb.bootstrap(replicates=20), "brier", {"cap"}),
        (fb.bootstrap(replicates=20), "calibration_slope", set()),
        (fb.bootstrap(replicates=20, stratify=True), "brier", {"cap", "strata"}),
        (fb.holdout(), "ici", {"curve"}),
    ],
)
def test_the_methods_name_an_intervals_adjustment_only_where_it_was_made(scheme, metric, made):
    findings = fb.compare(patients(), "sick ~ x", scheme, metrics=metric).findings
    assert adjustments(findings, "en") == adjustments(findings, "zh") == made


def test_the_between_strata_sentence_names_its_validation_and_metrics():
    schemes = [fb.kfold(k=5, stratify=True), fb.holdout(repeats=3)]
    methods = prose(fb.compare(patients(), "sick ~ x", schemes, metrics=["brier", "c_index"]).findings, "methods")
    assert "5-fold cross-validation, the variance of the Brier score was increased" in methods


def test_stored_results_are_not_credited_with_adjustments_that_they_do_not_record():
    assert adjustments(fb.load(FIXTURES / "format_1").findings, "en") == set()


def test_references_are_numbered_in_the_order_of_citing(any_findings):
    cited = [
        int(each) for group in re.findall(r"\[([\d,]+)]", prose(any_findings, "methods")) for each in group.split(",")
    ]
    (methods,) = [each for each in document(any_findings).sections if each.name == "methods"]
    (listed,) = [block.items for block in methods.blocks if isinstance(block, Items)]
    assert list(dict.fromkeys(cited)) == list(range(1, len(listed) + 1))


@pytest.mark.parametrize(
    ("study", "figures"),
    [
        ("continuous", {"models", "agreement", "nomogram"}),
        ("binary", {"models", "curves", "centres", "nomogram"}),
        ("survival", {"models", "curves", "risk-groups", "nomogram"}),
    ],
)
def test_each_outcome_gets_the_figures_that_suit_it(request, study, figures):
    assert {figure.name for figure in document(request.getfixturevalue(study)).every(Figure)} == figures


def test_an_unknown_kind_scheme_or_metric_goes_by_its_own_name(continuous):
    stored = continuous.model_dump_json()
    for known, unknown in (("lm", "boosting"), ("holdout", "rolling"), ("mae", "pinball")):
        stored = stored.replace(f'"{known}"', f'"{unknown}"')
    methods = prose(type(continuous).model_validate_json(stored), "methods")
    assert all(name in methods for name in ("boosting", "rolling", "pinball"))
