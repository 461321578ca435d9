import numpy as np
import pandas as pd
import pytest
from cases import patients
from data.preparing import frame, prepared, refusal

TABLE = patients(60)[["y", "x", "z", "group", "count", "exposure", "centre"]]


def right(formula, table=TABLE, **options):
    return prepared(table, formula, **options).formulas["m0"].right


@pytest.mark.parametrize(
    "template",
    [
        "y ~ {}",
        "{} ~ x",
        "y ~ x + I(z * {})",
        "y ~ poly(x, degree = {})",
        "y ~ x - {}",
        "y ~ (x + z)^{}",
        "y ~ x; {}",
        "{}",
    ],
)
@pytest.mark.parametrize(
    "code",
    [
        'file.create("{}")',
        'base::file.create("{}")',
        'base:::file.create("{}")',
        '"file.create"("{}")',
        '(file.create)("{}")',
        'get("file.create")("{}")',
        '("{}" |> file.create())',
        '(function() file.create("{}"))()',
        '`file.cr\\x65ate`("{}")',
    ],
)
def test_nothing_off_the_list_is_evaluated(tmp_path, template, code):
    refusal(TABLE, template.format(code.format(tmp_path / "made")))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("nchar(group)", "pass `--allow nchar` (in Python, `allow=`)"),
        ("Log(z)", 'Did you mean "log"?'),
        ("d$x", 'Did you mean "x"?'),
        ("t", 'no column "t"'),
        ("df", 'no column "df"'),
        ("grup", 'Did you mean "group"?'),
        ("tumour size", "backticks"),
        ("x # + z", "holds a #"),
        ("x^2", "Write I(x^2)"),
        ("2 * x", "inside I()"),
        ("x + (1 | centre)", "random effects"),
        ("tt(x)", '"tt" is not supported'),
        ("survival::frailty(centre)", '"frailty" is not supported'),
        ("pspline(x)", "ns(x, df = 4)"),
        ("log(.)", "only as a term"),
        ("I(x > median(x))", "worked out afresh"),
        ("I(x - mean(x))", "use scale(x)"),
        ("cut(x, 3)", "choose its breaks afresh"),
        ("cut(x, c(3))", "choose its breaks afresh"),
        ("I(scale(x)^2)", "a term of its own"),
        ("ns(scale(x), 3)", "a term of its own"),
        ("scale(x, TRUE, FALSE)", "name its settings in full"),
        ("ns(df = 3, x = z)", "its column first"),
        ("poly(x, 2, simple = TRUE)", 'cannot take "simple"'),
        ("poly(x, z, degree = 2)", 'from the column "z"'),
        ("as.numeric(factor(z))", "levels afresh"),
        ('as.numeric(relevel(factor(count), ref = "1"))', "`reference`"),
        ('factor(x > 0, labels = c("a", "b"))', "Give levels"),
        ("I(x * c(1, 2))", "by position"),
        ("I(x %in% z)", 'from the column "z"'),
        ("I(ifelse(TRUE, x, 0) + z)", "must test a column"),
        ("I(2 * offset(x))", "a term of its own"),
        ("log(count)", "log(count) is missing or infinite in row"),
        ("offset(log(count))", "where count = 0"),
        ("ns(sqrt(x), 2)", "sqrt(x) is missing"),
        ("cut(z, c(2, 3, 4))", "is missing or infinite"),
        ('factor(group, levels = c("a", "b"))', 'where group = "c"'),
        ("scale(x - x)", "scale(x - x) is missing"),
        ("log(group)", '"group" is categorical'),
        ("poly(group, 2)", "needs numbers"),
        ('I(group == "A")', 'Did you mean "a"?'),
        ('I(z > "10")', "with quoted text"),
        ("poly(x, 1e9, raw = TRUE)", "100 degrees of freedom"),
        ("I(x %in% 1:1e9)", "1,000 values"),
        ("cut(x, seq(0, 1, by = 1e-12))", "1,000 values"),
        (" * ".join(f"I(x + {n})" for n in range(30)), "10,000 terms"),
        ("-" * 200 + "x", "nested more than 50 deep"),
        ("(" * 500 + "x" + ")" * 500, "cannot be read"),
        ("x + " * 200_000 + "x", "500,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_names_the_cause(term, cause):
    assert cause in refusal(TABLE, f"y ~ {term}")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("y ～ X ＋ log（z）＊group", "X + log(z) * group"),
        ("y ~ I(group == “a”)\n + x", 'I(group == "a") + x'),
        ("y ~ splines::ns(x, 3) + base::scale(z) + stats::offset(exposure)", "ns(x, 3) + scale(z) + offset(exposure)"),
        ("y ~ x + survival::strata(group) + survival::cluster(centre)", "x + strata(group) + cluster(centre)"),
        ("y ~ poly(x, 2, raw = T) + sin(pi * z)", "poly(x, 2, raw = T) + sin(pi * z)"),
        ("y ~ . - centre - (count + exposure)", "x + z + group"),
        ("y ~ z + . + strata(centre) - 1", "z + x + group + count + exposure + strata(centre) - 1"),
        ("y ~ x - x", "1"),
        ("y ~ z - x * z + z", "z - x * z + z"),
        ("y ~ 0 + z + (x - x)", "0 + z + (x - x)"),
        ("y ~ I(z * !count) + I(2^-x - (z - 1))", "I(z * !count) + I(2^-x - (z - 1))"),
    ],
)
def test_the_right_side_that_r_is_given(written, expected):
    assert right(written) == expected


def test_names_with_spaces_brackets_and_chinese():
    values = [1.0, 2, 4, 3]
    table = frame(
        **{"年龄（岁）": values, "tumour\nsize": values, "if": values, "T": values, "a`b": values, "性别": values}
    )
    assert (
        right("y ~ log(`年龄(岁)`) + `Tumour size` + I(T + 性别)", table)
        == "log(`年龄(岁)`) + `Tumour size` + I(T + 性别)"
    )
    assert right("y ~ .", table) == "`年龄（岁）` + `tumour\nsize` + `if` + T + `a\\`b` + 性别"
    assert "backticks" in refusal(table, "y ~ 年龄（岁）")
    assert "reserved" in refusal(frame(**{".weights": values}), "y ~ .")


def test_a_column_that_is_taken_away_costs_no_rows():
    table = TABLE.assign(notes=[None, "<5", *range(58)])
    assert prepared(table, "y ~ . - notes").summary.rows_used == 60


def test_codes_of_levels_do_not_pass_for_their_numbers():
    table = frame(dose=pd.Categorical([0, 5, 10, 5]))
    assert "as.numeric(as.character(dose))" in refusal(table, "y ~ as.numeric(dose)")


def test_an_allowed_function_is_tried_on_rows_apart():
    written = 'grepl("a", group) + base::gamma(z)'
    assert right(f"y ~ {written}", allow=("grepl", "base::gamma")) == written
    assert right("y ~ ns(x, knots = median(x))", allow=("median",)) == "ns(x, knots = median(x))"
    for term, function in [("I(x > median(x))", "median"), ("cumsum(x)", "cumsum"), ("I(z / max(z))", "max")]:
        assert "when the rows beside it change" in refusal(TABLE, f"y ~ {term}", allow=(function,))
    assert "could not find function" in refusal(TABLE, "y ~ nowhere(x)", allow=("nowhere",))


def test_twenty_thousand_columns_by_dot_or_written_out():
    table = pd.DataFrame(np.random.default_rng(0).random((4, 20_001))).add_prefix("g")
    by_dot, written = prepared(table, "g0 ~ .", "g0 ~ " + " + ".join(table.columns[1:])).formulas.values()
    assert by_dot.plain and written.plain
    assert by_dot.columns == written.columns == tuple(table.columns[1:])
