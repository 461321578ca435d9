import csv
import re
import subprocess
import sys
from base64 import b64encode
from html import unescape
from io import BytesIO

import docx
import foldbridge as fb
import pytest
from cases import patients
from foldbridge import report
from PIL import Image
from pypdf import PdfReader
from rich.cells import cell_len
from rich.console import Console

AWKWARD = "=1+1 <b>x</b> $a$ [red] {0} 模型"


def renamed(findings, old, new):
    return type(findings).model_validate_json(findings.model_dump_json().replace(f'"{old}"', f'"{new}"'))


def with_study(findings, **changes):
    return findings.model_copy(update={"study": findings.study.model_copy(update=changes)})


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def printed(renderable):
    console = Console(width=80)
    with console.capture() as capture:
        console.print(renderable)
    return capture.get()


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_the_pdf_is_archival_bookmarked_and_the_same_from_another_process(continuous, tmp_path):
    report.write_report(continuous, tmp_path / "here.pdf")
    (tmp_path / "results.json").write_text(continuous.model_dump_json(), encoding="utf-8")
    script = "import foldbridge; foldbridge.load('results.json').report('there.pdf')"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "here.pdf").read_bytes() == (tmp_path / "there.pdf").read_bytes()
    reader = PdfReader(tmp_path / "here.pdf")
    assert b'pdfaid:part="3"' in reader.root_object["/Metadata"].get_data()
    assert "Statistical methods" in [entry.title for entry in reader.outline[1] if not isinstance(entry, list)]


def test_chinese_and_latin_text_and_minus_signs_each_get_their_own_glyphs(survival, tmp_path):
    report.write_report(with_study(survival, paper="Letter"), tmp_path / "report.pdf", language="zh")
    text = pdf_text(tmp_path / "report.pdf").replace(" ", "")
    assert all(part in text for part in ("统计学方法", "1−特异度", f"{survival.models[0].aic:.1f}"))
    assert PdfReader(tmp_path / "report.pdf").pages[0].mediabox[2:] == [612, 792]


def test_users_text_stays_text_in_every_format(continuous, tmp_path):
    logo = BytesIO()
    Image.new("RGB", (40, 20), "navy").save(logo, "png")
    findings = with_study(
        renamed(continuous, "Line", AWKWARD),
        title="Bell\x07 & whistle",
        logo=f"data:image/png;base64,{b64encode(logo.getvalue()).decode()}",
    )
    pdf, html, word = report.write_reports(findings, tmp_path, ["pdf", "html", "docx"])
    assert AWKWARD.replace(" ", "") in pdf_text(pdf).replace(" ", "")
    assert len(PdfReader(pdf).pages[0].images) == 1
    for page in (html.read_text(encoding="utf-8"), report.notebook_html(findings)):
        assert "<b>x</b>" not in page
        assert AWKWARD in unescape(page)
    file = docx.Document(word)
    assert (file.core_properties.title, file.tables[0].cell(1, 0).text) == ("Bell & whistle", AWKWARD)
    assert "[red]" in printed(report.terminal_summary(findings))
    cells = [cell for path in report.write_tables(findings, tmp_path) for row in csv_rows(path) for cell in row]
    assert f"'{AWKWARD}" in cells
    assert [cell for cell in cells if cell.startswith("=")] == []


def test_the_html_needs_no_other_file(any_findings, tmp_path):
    report.write_report(any_findings, tmp_path / "report.html", language="zh")
    addresses = re.findall(
        r'(?:src="|href="|url\()([^")]{1,5})', (tmp_path / "report.html").read_text(encoding="utf-8")
    )
    assert set(addresses) <= {"data:", "#clip"}


def test_word_tables_are_editable_and_repeat_their_headers(tuned, tmp_path):
    report.write_report(tuned, tmp_path / "report.docx")
    tables = docx.Document(tmp_path / "report.docx").tables
    assert len(tables) == sum(path.name.startswith("table") for path in report.write_tables(tuned, tmp_path))
    assert all(table.rows[0]._tr.xpath("w:trPr/w:tblHeader") for table in tables)


def test_estimates_csv_has_full_precision_and_tells_excel_its_encoding(binary, tmp_path):
    report.write_tables(binary, tmp_path, language="zh")
    header, *rows = csv_rows(tmp_path / "estimates.csv")
    values = [row[header.index("value")] for row in rows]
    assert [float(value) if value else None for value in values] == [each.value for each in binary.estimates]
    assert (tmp_path / "table-01-comparison.csv").read_bytes().startswith("\ufeff模型".encode())


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_terminal_summary_fits_80_columns_with_its_numbers_whole(survival, language):
    lines = printed(report.terminal_summary(survival, language)).splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert any(re.match(r"Smaller( +0\.\d+ \(0\.\d+,\s0\.\d+\)){2}", line) for line in lines)


def test_tables_and_summaries_load_no_heavy_library(continuous, tmp_path):
    (tmp_path / "results.json").write_text(continuous.model_dump_json(), encoding="utf-8")
    script = """
import pathlib, sys
import foldbridge.report as report
from foldbridge.core.result import Findings
findings = Findings.model_validate_json(pathlib.Path("results.json").read_bytes())
report.write_tables(findings, pathlib.Path()), report.terminal_summary(findings), report.notebook_html(findings)
print(*{"matplotlib", "weasyprint", "docx", "pandas", "scipy", "rpy2"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split() == []


def test_the_cross_check_stands_alone_or_joins_the_report(continuous, tmp_path):
    findings = fb.crosscheck(patients(), "Surv(time, status) ~ x", [fb.holdout()]).findings
    report.write_crosscheck_report(findings, tmp_path / "alone.html", language="zh")
    report.write_report(findings, tmp_path / "whole.html")
    assert "Python与R的结果一致" in (tmp_path / "alone.html").read_text(encoding="utf-8")
    assert "Breslow" in (tmp_path / "whole.html").read_text(encoding="utf-8")
    checks = [each.model_copy(update={"setting": "aligned"}) for each in findings.crosscheck.checks]
    failed = findings.model_copy(update={"crosscheck": findings.crosscheck.model_copy(update={"checks": checks})})
    assert "Python differs from R" in printed(report.terminal_crosscheck(failed))
    with pytest.raises(fb.InputError, match="no cross-check"):
        report.terminal_crosscheck(continuous)


def test_a_character_that_no_font_has_is_an_error_that_names_the_fix(continuous, tmp_path):
    with pytest.raises(fb.MissingDependencyError, match=r"U\+10FFFD.*fonts-noto-cjk"):
        report.write_report(with_study(continuous, title="\U0010fffd"), tmp_path / "report.pdf")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("report.txt", {}, "pdf, html, docx"), ("report.html", {"language": "fr"}, "en, zh")],
)
def test_a_wrong_request_names_the_choices(continuous, tmp_path, name, options, message):
    with pytest.raises(fb.InputError, match=message):
        report.write_report(continuous, tmp_path / name, **options)
