import gzip

import pytest
from data.preparing import CLEAN, assert_is_clean, contents, prepared, refusal, saved, warning
from foldbridge.data import limits

HEADER, *ROWS = CLEAN.splitlines()
SEMICOLONS = CLEAN.replace(",", ";")


def lines(*parts):
    return "\n".join(parts) + "\n"


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": SEMICOLONS,
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": CLEAN.replace(",", "   "),
    "byte-order mark": "\ufeff" + CLEAN,
    "byte-order mark before a quote": "\ufeff" + CLEAN.replace("age", '"age"'),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": lines("", HEADER, ",,,", *ROWS[:2], "", "  ", *ROWS[2:], ",,,", ""),
    "empty columns": lines(*(f",{line},," for line in (HEADER, *ROWS))),
    "a separator after each row": lines(HEADER, *(row + "," for row in ROWS)),
    "spaces around cells": CLEAN.replace(",", " , "),
    "wide spaces around cells": CLEAN.replace(",", "\u3000,\xa0"),
    "spaces around quotes": CLEAN.replace(",Male,", ', "Male" ,'),
    "upper-case names": lines(HEADER.upper(), *ROWS),
    "a title": lines("Deaths by age, sex and bmi", "Exported 2024-01-05", "", HEADER, *ROWS),
    "a title as wide as the table": lines("Cohort,age,2024,draft", HEADER, *ROWS),
    "Excel's separator line": "sep=;\n" + SEMICOLONS,
    "a note below": lines(HEADER, *ROWS, "", "Source: the registry"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": lines(
        *(",".join(f'"{c.replace(".", ",")}"' for c in r.split(",")) for r in (HEADER, *ROWS))
    ),
    "full-width digits": CLEAN.replace("24.5", "２４．５").replace("-0.5", "−0.5"),
    "exponents": CLEAN.replace("24.5", "2.45E+01").replace("61", "+61.0"),
    "R's row names": lines('"",' + HEADER, *(f'"{at}",{row}' for at, row in enumerate(ROWS))),
    "an unused column of anything": lines(HEADER + ",note,note", *(row + ',"a\n""b"",c",<5' for row in ROWS)),
}


@pytest.mark.parametrize("text", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_a_file_as_people_save_it_equals_the_clean_one(tmp_path, text):
    assert_is_clean(prepared(saved(tmp_path, text)))


@pytest.mark.parametrize("name", ["DATA.CSV", "data.tsv", "data.txt", "数据 (1).csv", "data"])
def test_the_file_name_does_not_matter(tmp_path, name):
    assert_is_clean(prepared(str(saved(tmp_path, CLEAN, name))))


def test_gzip(tmp_path):
    path = tmp_path / "data.CSV.GZ"
    path.write_bytes(gzip.compress(CLEAN.encode()))
    assert_is_clean(prepared(path))
    path.write_bytes(path.read_bytes()[:-12])
    assert "cannot be read" in refusal(path)


AMBIGUOUS = {
    "units": (lines(HEADER, "years,,kg/m2,", *ROWS), "skip_rows = [2]", {"skip_rows": 2}),
    "two headers": (lines(HEADER, "年龄,性别,体重指数,死亡", *ROWS), "skip_rows = [2]", {"skip_rows": [2]}),
    "totals": (lines(HEADER, *ROWS, "合计,,102.125,"), "skip_rows = [7]", {"skip_rows": [7]}),
    "a stray line": (lines(HEADER, *ROWS[:2], "a,b,c,d,e", *ROWS[2:]), "Line 4 of data.csv has 5", {"skip_rows": 4}),
}


@pytest.mark.parametrize(("text", "cause", "options"), AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_an_ambiguous_file_names_the_option_that_settles_it(tmp_path, text, cause, options):
    path = saved(tmp_path, text)
    assert cause in refusal(path)
    assert_is_clean(prepared(path, **options))


def test_a_stated_header_and_separator(tmp_path):
    path = saved(tmp_path, "x\n" * 70 + CLEAN.replace(",", "^"))
    assert_is_clean(prepared(path, header_row=71, separator="^"))


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ('y,x\n1,"1,234"\n2,980\n4,"12,500"\n', ".", [1234, 980, 12500]),
        ('y,x\n1,"1,234"\n2,980\n4,"12,500"\n', ",", [1.234, 980, 12.5]),
        ("y;x\n1;1.234\n2;980\n4;12.500\n", ",", [1234, 980, 12500]),
        ("y\tx\n1,5\t1.234\n2\t980\n4\t12.500\n", ".", None),
        ('y,x\n1.5,"1,2"\n2.5,1\n4.5,"3,1"\n', ",", None),
    ],
)
def test_a_doubtful_mark_is_never_guessed(tmp_path, text, decimal, expected):
    path = saved(tmp_path, text)
    assert 'Set decimal = "."' in refusal(path, "y ~ x")
    if expected:
        assert contents(prepared(path, "y ~ x", decimal=decimal).development)["x"] == expected


@pytest.mark.parametrize("cells", [('"1,234.5"', '"1,000"'), ('"1.234,5"', "1.000"), ("1 234.5", "1 000")])
def test_thousands_marks_that_can_be_read_only_one_way(tmp_path, cells):
    path = saved(tmp_path, "y,x\n1,{}\n2,{}\n4,7\n".format(*cells))
    assert contents(prepared(path, "y ~ x").development)["x"] == [1234.5, 1000, 7]


def test_ticked_boxes_do_not_pass_silently_for_decimals(tmp_path):
    data = prepared(saved(tmp_path, 'y,x\n1,"1,3"\n2,2\n4,"2,4"\n'), "y ~ x")
    assert warning(data, "perhaps_code_lists").serious


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_is_stated_and_never_guessed(tmp_path, encoding):
    path = saved(tmp_path, CLEAN.replace("age", "年龄"), encoding=encoding)
    assert "`encoding`" in (text := refusal(path, "died ~ 年龄")) and "gb18030" in text
    assert contents(prepared(path, "died ~ 年龄", encoding=encoding).development)["年龄"] == [61, 47, 73, 55, 68]


def test_cells_that_may_have_shifted_are_pointed_out(tmp_path):
    data = prepared(saved(tmp_path, "y,x,note\n1,2,a\n2,3,5,\n4,1,b\n"), "y ~ x")
    assert warning(data, "long_rows").values["rows"] == 1


def test_rows_between_two_stray_quotes_are_pointed_out(tmp_path):
    data = prepared(saved(tmp_path, CLEAN.replace("Female", '"Female')))
    assert warning(data, "rows_in_quotes").values["line"] == 3


def test_short_rows_are_filled_and_counted(tmp_path):
    data = prepared(saved(tmp_path, CLEAN + "50,Male\n"))
    assert warning(data, "short_rows").values["rows"] == data.summary.rows_incomplete == 1


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "is empty"),
        (HEADER, {}, "no rows below its header"),
        (CLEAN.replace("Female,31", '"Female,31'), {}, "Line 3 of data.csv opens a quote"),
        (lines(HEADER + ",age", *(row + ",1" for row in ROWS)), {}, "duplicate name"),
        (CLEAN.replace("bmi", "bmi2"), {}, 'no column "bmi". Did you mean "bmi2"?'),
        (CLEAN, {"encoding": "klingon"}, "not a text encoding"),
        (CLEAN, {"sheet": 1}, "`sheet` would have no effect"),
        (CLEAN, {"header_row": 9}, "no column names on line 9"),
    ],
)
def test_what_cannot_be_read_names_its_cause(tmp_path, text, options, cause):
    assert cause in refusal(saved(tmp_path, text), **options)


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    saved(tmp_path, CLEAN)
    assert 'does not exist. Did you mean "data.csv"?' in refusal(tmp_path / "date.csv")
    assert "is not a file" in refusal(tmp_path)


def test_limits_are_checked_before_the_rows_are_parsed(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "2,000,000,000 bytes" in refusal(tmp_path / "huge.csv")
    (tmp_path / "long.csv.gz").write_bytes(gzip.compress(b"1\n" * (limits.ROWS + 2), 1))
    assert "10,000,000 rows" in refusal(tmp_path / "long.csv.gz")
    assert "100,000 columns" in refusal(saved(tmp_path, "age" + ",x" * limits.COLUMNS + "\n1\n"))
    assert "200,000,000 cells" in refusal(saved(tmp_path, "age" + ",x" * 5000 + "\n1" * 50_000))
