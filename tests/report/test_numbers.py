import pytest
from foldbridge.report import numbers, spreadsheet_text
from foldbridge.report.document import Cell, Column, Table
from foldbridge.report.table_layout import fitted
from foldbridge.report.text import Words


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (numbers.fixed(-0.1578, 3), "−0.158"),
        (numbers.fixed(-0.0001, 2), "0.00"),
        (numbers.fixed(None, 2), "—"),
        (numbers.fixed(3.601e-9, 11), "3.601×10⁻⁹"),
        (numbers.count(2982), "2982"),
        (numbers.count(200_000), "200\u202f000"),
        (numbers.criterion(19203.84), "19203.8"),
        (numbers.trimmed(100.0), "100"),
        (numbers.trimmed(0.001), "0.001"),
        (numbers.trimmed(2e-7), "2×10⁻⁷"),
        (numbers.p_value(0.0009), "<0.001"),
        (numbers.p_value(0.0497), "0.0497"),
        (numbers.p_value(0.2), "0.200"),
    ],
)
def test_a_number_prints_as_a_journal_sets_it(shown, expected):
    assert shown == expected


def test_a_limit_is_not_rounded_onto_the_null_value():
    assert numbers.decimals_apart(3, (0.0003, 0.03), 0) == 4
    assert numbers.decimals_apart(3, (0.99997, 1.2), 1) == 5
    assert numbers.decimals_apart(3, (0.0, 0.03), 0) == 3


@pytest.mark.parametrize("text", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1"])
def test_a_formula_becomes_text_in_a_spreadsheet(text):
    assert spreadsheet_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-1.5", "-2e-3", "a=b", "年龄", ""])
def test_numbers_and_ordinary_text_are_left_alone(text):
    assert spreadsheet_text(text) == text


def table_of(rows):
    columns = [Column("Name", numeric=False), *[Column("Value")] * (len(rows[0]) - 1)]
    return Table("table", "Caption", columns, rows)


def test_decimal_points_line_up():
    (table,) = fitted(table_of([[Cell("a"), Cell(text)] for text in ("1.5", "−120.25", "<0.001")]), Words("en"))
    assert {(row[1].padding + row[1].text).index(".") for row in table.rows} == {4}


def test_a_wide_table_is_cut_into_parts_that_lose_no_cell_and_keep_their_own_footnotes():
    values = [Cell(f"0.{index:03} (0.100, 0.900)", "why" if index == 11 else None) for index in range(12)]
    parts = fitted(table_of([[Cell("name"), *values]]), Words("en"))
    assert [part.rows[0][0].text for part in parts] == ["name"] * 3
    assert [cell for part in parts for cell in part.rows[0][1:]] == values
    assert [part.footnotes for part in parts] == [{}, {}, {"why": "a"}]
