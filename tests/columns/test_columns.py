from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logit_lab.columns import (
    ColumnFormat,
    label_key,
    parse,
    profile_column,
    profile_columns,
)
from logit_lab.columns.typed import typed_edges
from logit_lab.reading import table_from_cells


@pytest.fixture
def column(read):
    """A table whose first column holds these cells."""

    def column(cells, name="x", separator="\t", beside="k"):
        lines = [f"{name}{separator}other", *(f"{cell}{separator}{beside}" for cell in cells)]
        return read("\n".join(lines), separator=separator, header_row=1, keep_total_row=True)

    return column


def days(year, month, day):
    return (date(year, month, day) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0,435", "1,286"], [0.435, 1.286]),
        (["1,286", "2,5"], [1.286, 2.5]),
        (["1,286", "1,000,000", "12,34,567"], [1286, 1e6, 1234567]),
        (["1.286", "1.234,5"], [1286, 1234.5]),
        (["1 234,5", "1\u202f000", "-,5"], [1234.5, 1000, -0.5]),
        (["1'234.5", " 2 ", "+3", "1E-3", "-2.5e+2"], [1234.5, 2, 3, 0.001, -250]),
        (["$1,200.50", "-$3", "$-4", "($5.25)", "6-", "−7"], [1200.5, -3, -4, -5.25, -6, -7]),
        (["12,50 €", "3 EUR", "kr. 4,5", "１２"], [12.5, 3, 4.5, 12]),
        (["45%", "0.5 %", "50"], [0.45, 0.005, 0.5]),
        (["45%", "0.25"], [0.45, 0.25]),
        (["0", "NA", "?", " ", "#DIV/0!", "-", "None", "2"], [0, *[None] * 6, 2]),
    ],
)
def test_numbers(column, values, cells, expected):
    table = column(cells)
    assert values(table, "x") == expected
    assert not profile_columns(table)["x"].findings


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=20),
    st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]),
    st.sampled_from(["{}", "${}", "{} €", " {} "]),
)
def test_money_round_trip(values, cents, marks, dress):
    spelled = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    table = table_from_cells("form", {"x": [dress.format(cell) for cell in spelled]})
    assert values(table, ColumnFormat("x", "number")) == [cent / 100 for cent in cents]


@pytest.mark.parametrize(
    ("cells", "separator", "chosen", "other"),
    [
        (["1,286", "17"], "\t", 1286, 1.286),
        (["1,286", "17"], ";", 1.286, 1286),
        (["1.286", "17"], ";", 1.286, 1286),
        (["01/02/2024", "03/04/2024"], ",", days(2024, 1, 2), days(2024, 2, 1)),
        (["01.02.2024", "03.04.2024"], ",", days(2024, 2, 1), days(2024, 1, 2)),
    ],
)
def test_ambiguity_is_said_and_can_be_settled(column, values, cells, separator, chosen, other):
    table = column(cells, separator=separator)
    [finding] = profile_columns(table)["x"].findings
    assert finding.severity == "warning" and f"“{cells[0]}” (row 2)" in finding.message
    assert values(table, "x")[0] == chosen
    mended = profile_columns(table, finding.fix.changes["formats"])["x"]
    assert values(table, mended.format)[0] == other and not mended.findings


def test_other_columns_settle_an_ambiguity_unless_the_user_does(column, values):
    table = column(["1.286", "17"], beside="2,5")
    assert values(table, "x") == [1286, 17]
    assert values(table, ColumnFormat("x", "number", ".")) == [1.286, 17]
    assert values(column(["01/02/2024"], beside="31/01/2024"), "x") == [days(2024, 2, 1)]


def test_a_saved_format_settles_only_ambiguity(column, values):
    saved = profile_columns(column(["2,5", "3,25"]))["x"].format
    assert values(column(["1,286"]), saved) == [1.286]
    assert values(column(["1.286"]), saved) == [1286]
    assert values(column(["3.5", "1.286"]), saved) == [3.5, 1.286]
    assert values(column(["1.286"], beside="0.5"), saved) == [1.286]
    assert values(table_from_cells("form", {"x": ["1.286"]}), saved) == [1.286]

    saved = profile_columns(column(["31/01/2024", "01/02/2024"]))["x"].format
    for cell in ["03/04/2024", "2024-04-03", "Apr 3, 2024", "45385"]:
        assert values(column([cell]), saved) == [days(2024, 4, 3)]
    assert values(column(["04/13/2024"]), saved) == [days(2024, 4, 13)]

    saved = profile_columns(column(["2024-01-31", "2024-02-01"]))["x"].format
    assert values(column(["03/04/24"]), saved) == [days(2024, 3, 4)]
    assert profile_column(column(["03/04/24"]), saved).findings[0].code == "ambiguous-date"


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%d %B %Y",
        "%b %d, %Y",
        "%A, %B %d, %Y",
        "%d%b%Y",
        "%Y%m%d",
        "%Y年%m月%d日",
        "%Y-%m-%dT00:00:00Z",
        "%m/%d/%Y 12:00 AM",
        "%Y-%m-%d 00:00:00.000",
    ],
)
def test_dates(column, values, spelling):
    dates = [(1987, 3, 4), (2024, 2, 29), (2001, 12, 31), (2020, 10, 1)]
    table = column([date(*day).strftime(spelling) for day in dates] + ["NA"], "date")
    assert values(table, "date") == [days(*day) for day in dates] + [None]


def test_times_months_and_impossible_dates(column, values):
    cells = ["1/13/2024 6:00 PM", "March 2024", "2024-05", "2. März 2024", "2/30/2024"]
    expected = [days(2024, 1, 13) + 0.75, days(2024, 3, 1), days(2024, 5, 1), days(2024, 3, 2)]
    assert values(column(cells), "x") == [*expected, None]


def test_stray_words_are_named(column, values):
    table = column([*range(5, 500, 7), "see note", "inf", "1,5", "2.5", "3.5"])
    profile = profile_columns(table)["x"]
    assert (profile.format.kind, profile.n_missing) == ("number", 3)
    assert "“see note” in row 73" in profile.findings[0].message
    assert not profile_columns(table, profile.findings[0].fix.changes["formats"])["x"].findings


def test_one_typing_error_does_not_flip_a_column(column, values):
    table = column([*(f"{n:,}" for n in range(1001, 9000, 50)), "12,34"])
    assert values(table, "x")[::160] == [1001, None]


def test_mixed_decimal_marks_are_named(column):
    profile = profile_columns(column([f"{i}{'.,.'[i % 3]}5" for i in range(60)]))["x"]
    assert (profile.format.kind, profile.findings[0].code) == ("number", "unreadable-cells")


def test_missing_codes(column, values):
    table = column(["1", "2", "3", "99", "99.0", "2"])
    [finding] = profile_columns(table)["x"].findings
    assert values(table, finding.fix.changes["formats"][0]) == [1, 2, 3, None, None, 2]
    assert values(table, ColumnFormat("x", "category", missing=("99",)))[2:5] == ["3", None, None]


@pytest.mark.parametrize(
    "spellings",
    [
        ["Yes", "yes ", "YES", "Ｙｅｓ"],
        ["1", "+1", "1.0", "1,0", "1e0"],
        [">50K.", " >50K"],
        ["Zürich", "Zu\u0308rich"],
        ["don't know", "Don’t\u00a0know"],
    ],
)
def test_spellings_of_one_label(spellings):
    assert len(set(map(label_key, spellings))) == 1


def test_labels_that_stay_apart():
    labels = ["<5", ">5", "5", "-5", "A+", "A-", "A", "AA", "Aa", "aa", "1,000", "1"]
    labels += ["12345678901234567890", "12345678901234567891"]
    assert len(set(map(label_key, labels))) == len(labels)


def test_levels_are_sorted_and_spelled_the_commonest_way(column):
    table = column(["b", "10", "Z", "é", "9", "B ", "B ", "a", "", "f"])
    labels = parse(table, ColumnFormat("x", "category"))
    assert labels.labels == ("9", "10", "a", "B", "é", "f", "Z")
    assert labels.codes.tolist() == [3, 1, 6, 4, 0, 3, 3, 2, -1, 5]


def test_na_is_a_region_but_not_a_sex(column, values):
    assert values(column(["male", "NA", "None", "?"]), "x") == ["male", None, "none", None]
    saved = profile_columns(column(["EU", "NA", "EU", ""]))["x"].format
    assert values(column(["NA"]), saved) == ["na"]


N = 200
SHUFFLED = np.random.default_rng(0).permutation(N)


@pytest.mark.parametrize(
    ("name", "cells", "kind", "used", "repeating"),
    [
        ("rank", SHUFFLED % 4 + 1, "number", True, False),
        ("income", SHUFFLED * 977 + 100_000, "number", True, False),
        ("amount paid", SHUFFLED * 3, "number", True, False),
        ("household", SHUFFLED % 12, "number", True, False),
        ("x", range(1, N + 1), "id", False, False),
        ("CUSTOMERID", SHUFFLED * 3, "id", False, False),
        ("x", [f"{i:04d}" for i in SHUFFLED * 3], "id", False, False),
        ("x", [f"Ann{i} van Lee" for i in SHUFFLED], "id", False, False),
        ("x", [f"{i} Long Acre Road, West Ham, London" for i in SHUFFLED], "id", False, False),
        ("patient_id", SHUFFLED // 4, "id", False, True),
        ("Subject", [f"S{i // 10}" for i in SHUFFLED], "id", False, True),
        ("subject", [f"Topic {chr(65 + i % 15)}" for i in SHUFFLED], "category", True, False),
        ("product_id", SHUFFLED % 12, "category", True, False),
        ("zip", SHUFFLED % 12 + 10_000, "category", True, False),
        ("x", [["0", "1", "2", "3+"][i % 4] for i in SHUFFLED], "category", True, False),
        ("x", [["None", "1", "2"][i % 3] for i in SHUFFLED], "category", True, False),
        ("x", [["10-19", "20-29", "30-39"][i % 3] for i in SHUFFLED], "category", True, False),
        ("x", [["x", ""][i % 2] for i in SHUFFLED], "category", True, False),
        ("x", [f"we liked room {i} a lot" for i in SHUFFLED], "text", True, False),
        ("x", [f"这家酒店的第{i}号房间很干净" for i in SHUFFLED], "text", True, False),
        ("x", [f"I do not agree with item {i % 5}" for i in SHUFFLED], "category", True, False),
        ("x", ["same"] * N, "category", False, False),
        ("x", [""] * N, "number", False, False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_kinds(column, name, cells, kind, used, repeating):
    profile = profile_columns(column(cells, name))[name]
    assert (profile.format.kind, profile.used, profile.repeating_id) == (kind, used, repeating)


def test_long_columns_are_counted_exactly(column):
    ids = [f"K-{i}" for i in range(60_000)]
    assert profile_columns(column(ids))["x"].n_distinct == 60_000
    profile = profile_columns(column([*ids, "K-7", "", ""]))["x"]
    assert (profile.n_distinct, profile.n_missing) == (60_000, 2)


@pytest.mark.parametrize(
    ("text", "decimal", "ends", "edges"),
    [
        ("600,650,700", ".", (300, 850), [600, 650, 700]),
        ("600 650 700;", ",", (300, 850), [600, 650, 700]),
        ("20,40", ".", (18, 90), [20, 40]),
        ("20,5; 40", ",", (18, 90), [20.5, 40]),
        ("1,500, 20,000", ".", (0, 90_000), [1_500, 20_000]),
        ("1 500; 400", ",", (0, 9_000), [400, 1_500]),
        ("18; 65; 400", ".", (20, 60), [18, 65, 400]),
        ("40 %; 20%", ".", (0, 1), [0.2, 0.4]),
    ],
)
def test_typed_edges_are_parted_where_one_number_makes_no_sense(text, decimal, ends, edges):
    assert typed_edges(text, ColumnFormat("x", "number", decimal), *ends) == edges
