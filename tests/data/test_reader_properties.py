"""Seeded properties of the reader."""

import csv
import io
import tempfile
from pathlib import Path

import numpy as np
from data.preparing import CLEAN, contents, prepared, saved
from foldbridge.core.errors import InputError
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_r import plain_r

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
WORDS = ["a", "b c", "é", "男", 'say "x"', "p,q", "r;s", "t\tu", "v|w", "two\nlines"]
NUMBERS = st.one_of(st.floats(-1e12, 1e12), st.integers(-5000, 5000), st.integers(1, 10**6).map(lambda n: n / 1000))
FIXED = [(0.25, 0.5, "a"), (1.75, 2.5, "b c"), (3.5, -1.25, "a")]  # these show which mark the file uses


def read(text, *formulas):
    with tempfile.TemporaryDirectory() as folder:
        return prepared(saved(Path(folder), text), *formulas)


@seeded
@given(
    rows=st.lists(st.tuples(NUMBERS, NUMBERS, st.sampled_from(WORDS)), max_size=8),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_NONNUMERIC, csv.QUOTE_MINIMAL]),
    above=st.sampled_from(["", "\ufeff", "\n\n", "Table 1, by x; 2024\n"]),
    pad=st.sampled_from(["", " "]),
    order=st.permutations(range(3)),
)
def test_any_way_of_saving_a_table_reads_back_exactly(rows, separator, decimal, line_end, quoting, above, pad, order):
    rows = [*rows, *FIXED]
    cells = [("Y", "x", "G"), *((str(y).replace(".", decimal), str(x).replace(".", decimal), g) for y, x, g in rows)]
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([pad + row[at] + pad for at in order] for row in cells)
    data = read((above + buffer.getvalue()).replace("\n", line_end), "y ~ x + g")
    y, x, g = map(list, zip(*rows, strict=True))
    assert contents(data.development) == {".y": y, "x": x, "g": g}


@settings(seeded, max_examples=250)
@given(
    st.lists(
        st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 3), st.text(',;"\n\r\t .-e1a\0约', max_size=3)), max_size=4
    )
)
def test_a_damaged_file_gives_finite_rows_or_a_message(edits):
    text = CLEAN
    for at, removed, inserted in edits:
        text = text[:at] + inserted + text[at + removed :]
    try:
        data = read(text)
    except InputError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert all(np.isfinite(column.values).all() for column in data.development.columns.values())
        assert data.summary.rows_read == data.summary.rows_used + data.summary.rows_incomplete


def test_decimal_text_gives_the_doubles_that_r_reads(tmp_path):
    rng = np.random.default_rng(1)
    values = rng.normal(size=2000) * 10.0 ** rng.integers(-30, 30, 2000)
    texts = [f"{value:.{digits}g}" for value, digits in zip(values, rng.integers(1, 21, 2000), strict=True)]
    path = saved(tmp_path, "\n".join(["y", *texts]))
    expected = [float.fromhex(each) for each in plain_r(f"sprintf('%a', read.csv('{path}')$y)")]
    for text in (path.read_text(), path.read_text().replace(".", ",")):
        np.testing.assert_array_max_ulp(read(text, "y ~ 1").development.outcome.y, np.array(expected), 1)
