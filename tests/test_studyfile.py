import pytest
from foldbridge.core.errors import InputError
from foldbridge.studyfile import read_study

STUDY = """title = "T"
[data]
source = "sub/d.csv"
[[models]]
kind = "lm"
formula = "y ~ x"
[[validation]]
scheme = "kfold"
"""


def read(tmp_path, content):
    (tmp_path / "s.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_study(tmp_path / "s.toml")


def test_paths_are_relative_to_the_study(tmp_path):
    assert read(tmp_path, STUDY).settings.data.source == tmp_path / "sub/d.csv"
    assert read(tmp_path, STUDY.replace("sub/d.csv", "ISLR::Auto")).settings.data.source == "ISLR::Auto"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + STUDY,
        STUDY.replace("\n", "\r\n"),
        STUDY.replace("\n", "\r"),
        STUDY.replace("[[validation]]", "[validation]"),
    ],
)
def test_a_file_as_editors_save_it_reads_the_same(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, STUDY)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (STUDY.replace("title", "titel"), 'Did you mean "title"'),
        (STUDY.replace("[[models]]", "[[model]]"), 'Did you mean "models"'),
        (STUDY.replace("source", "sorce"), 'Did you mean "source"'),
        (STUDY.replace('"lm"', '"cox"'), 'Did you mean "coxph"'),
        (STUDY.replace('"kfold"', '"k-fold"'), 'Did you mean "kfold"'),
        (STUDY + "seed = 2\n", "belongs at the top"),
        (STUDY + "horizon = 2\n", r"belongs under \[data\]"),
        (STUDY + "k = 2.5\n", "k = 2.5 in a kfold validation"),
        (STUDY + "repeats = true\n", "repeats = True in a kfold validation"),
        (STUDY.replace('title = "T"', 'language = "fr"'), "en, zh"),
        (STUDY.replace('title = "T"', 'allow = ["system"]'), 'Unknown option "allow"'),
        (STUDY.replace('"T"', "“T”"), "plain quotes"),
        (STUDY.replace("sub/d.csv", r"C:\data\d.csv"), "single quotes"),
        (STUDY.replace('"T"', '"标题"').encode("gb18030"), "Save the study file as UTF-8"),
        (STUDY.replace('kind = "lm"', 'kind = "lm"\nfamily = "binomial"'), 'Unknown option "family" in an lm model'),
        (STUDY.replace('formula = "y ~ x"', ""), '"formula" is missing'),
        ("", "names no data"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, content)
