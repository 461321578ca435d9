from itertools import combinations

import matplotlib
import numpy as np
import pytest
from foldbridge import InputError, report
from foldbridge.report.charts.nomogram import nomogram_rules
from foldbridge.report.charts.pens import nth_pen
from foldbridge.report.charts.sheet import Sheet
from foldbridge.report.document import Figure
from foldbridge.report.edition import Edition
from foldbridge.report.sections import full_document
from foldbridge.report.subject import Subject
from PIL import Image


def label_box(sheet, label):
    length = sheet.measure(label.text)
    if label.upwards:
        return label.x - 2, label.y - length, label.x + 0.4, label.y
    return label.x, label.y - 2, label.x + length, label.y + 0.4


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("long_names", [False, True])
def test_no_label_is_clipped_or_overlaps_another(any_findings, language, long_names):
    stored = any_findings.model_dump_json()
    for name in [*(model.name for model in any_findings.models), "north", "group"] if long_names else []:
        stored = stored.replace(f'"{name}"', f'"{name}, with clinical and laboratory predictors 及影像学检查结果"')
    findings = type(any_findings).model_validate_json(stored)
    edition = Edition(full_document(Subject(findings, language)), findings)
    for whole in edition.document.every(Figure):
        for figure in (whole, *whole.panels):
            sheet = edition.sheet(figure)
            boxes = [(label_box(sheet, label), label.text) for label in sheet.labels]
            outside = [text for box, text in boxes if min(box) < 0 or box[2] > sheet.width or box[3] > sheet.height]
            overlapping = [
                (first, second)
                for (a, first), (b, second) in combinations(boxes, 2)
                if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
            ]
            assert (outside, overlapping) == ([], []), figure.name
            assert sheet.height < 215


def test_reading_the_nomogram_gives_the_models_probability(binary):
    subject, model = Subject(binary), binary.models[1]
    rules = nomogram_rules(model.nomogram, ["risk"], True, subject.labels, subject.words, Sheet({}, lambda _: None))
    ticks = {rule.title: {label.replace("−", "-"): place for place, label in rule.ticks} for rule in rules}
    points = 100 * (ticks["x"]["1.0"] + ticks["z"]["2.0"] + ticks["group"]["b"])
    total, place = list(ticks["Total points"].items())[-1]
    places, risks = np.array(sorted((at, float(label)) for label, at in ticks["risk"].items())).T
    coefficient = {each.term: each.estimate for each in model.coefficients}
    logit = coefficient["(Intercept)"] + coefficient["x"] + 2 * coefficient["z"] + coefficient["groupb"]
    assert np.interp(points * place / float(total), places, np.log(risks / (1 - risks))) == pytest.approx(
        logit, abs=0.01
    )


def test_25_models_differ_without_their_colours():
    assert len({(pen.dashes, pen.marker) for pen in map(nth_pen, range(25))}) == 25


def test_a_tiff_is_rgb_at_600_dpi(tuned, tmp_path):
    with Image.open(report.write_figures(tuned, tmp_path, "tiff")[0]) as image:
        assert (image.mode, image.info["dpi"]) == ("RGB", (600, 600))


@pytest.mark.filterwarnings("error::UserWarning")  # matplotlib only warns of a missing glyph
@pytest.mark.parametrize(("format", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_vector_figures_neither_use_nor_change_the_callers_settings(binary, tmp_path, format, start):
    usual = report.write_figures(binary, tmp_path / "usual", format, language="zh")
    with matplotlib.rc_context({"figure.facecolor": "black", "font.size": 30}):
        styled = report.write_figures(binary, tmp_path / "styled", format, language="zh")
        assert matplotlib.rcParams["font.size"] == 30
    assert f"figure-02-curves-roc.{format}" in [path.name for path in usual]
    assert all(path.read_bytes().startswith(start) for path in usual)
    assert [path.read_bytes() for path in usual] == [path.read_bytes() for path in styled]


def test_an_unknown_format_is_refused(binary, tmp_path):
    with pytest.raises(InputError, match="svg, pdf, png, tiff"):
        report.write_figures(binary, tmp_path, "gif")
