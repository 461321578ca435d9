import pytest
from foldbridge import InputError, report
from PIL import Image
from pypdf import PdfReader

EXTENDS = '{% extends "foldbridge/report.html" %}{% block sections %}{% endblock %}'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "templates" / "sections").mkdir(parents=True)
    return tmp_path / "templates"


def test_one_section_or_the_style_is_overridden_without_copying_the_rest(continuous, folder, tmp_path):
    (folder / "style.css").write_text("h2 { color: teal }")
    (folder / "sections" / "methods.html").write_text(
        '{% extends "section.html" %}{% block content %}{{ super() }}<p>Approved by the board.</p>{% endblock %}'
    )
    report.write_report(continuous, tmp_path / "report.html", templates=folder)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index("h2 { color: teal }") > page.rindex("@media")
    assert page.index("Statistical methods") < page.index("Approved by the board.") < page.index("Appendix")


def test_a_template_may_use_the_images_beside_it(continuous, folder, tmp_path):
    Image.new("RGB", (9, 9), "red").save(folder / "stamp.png")
    Image.new("RGB", (9, 9), "blue").save(folder / "seal.png")
    images = """{% block closing %}<img src="stamp.png"><img src="{{ embed('seal.png') }}">{% endblock %}"""
    (folder / "report.html").write_text(EXTENDS + images)
    report.write_report(continuous, tmp_path / "report.pdf", templates=folder)
    assert len(PdfReader(tmp_path / "report.pdf").pages[0].images) == 2


@pytest.mark.parametrize(
    "markup",
    ['<img src="../private.png">', '<link rel="attachment" href="../private.png">', "{{ embed('../private.png') }}"],
)
def test_nothing_outside_the_templates_folder_is_read(continuous, folder, tmp_path, markup):
    Image.new("RGB", (9, 9)).save(tmp_path / "private.png")
    (folder / "report.html").write_text(EXTENDS + "{% block closing %}" + markup + "{% endblock %}")
    with pytest.raises(InputError, match=r"private\.png.*templates folder"):
        report.write_report(continuous, tmp_path / "report.pdf", templates=folder)


def test_a_broken_template_or_a_missing_folder_is_bad_input(continuous, folder, tmp_path):
    (folder / "title.html").write_text("{{ document.tittle }}")
    with pytest.raises(InputError, match="tittle"):
        report.write_report(continuous, tmp_path / "report.html", templates=folder)
    with pytest.raises(InputError, match="does not exist"):
        report.write_report(continuous, tmp_path / "report.html", templates=tmp_path / "nowhere")
