"""What the cells themselves show: sentinels, natural orders, lists of options and kinds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logit_lab.columns import ColumnFormat, Labels, find_label, match_labels, parse, profile_columns
from logit_lab.columns.typed import as_typed, typed_table
from logit_lab.reading import read_table

CLEAN = {
    "amounts": lambda r, n: r.lognormal(r.uniform(1, 8), r.uniform(0.5, 2), n).round(),
    "ages": lambda r, n: r.normal(70, 13, n).clip(18, 99).round(),
    "counts": lambda r, n: r.negative_binomial(0.5, r.uniform(0.02, 0.6), n),
    "degrees": lambda r, n: r.normal(r.uniform(0, 15), 5, n).round() + 0,
    "ratings": lambda r, n: r.integers(1, 10, n),
    "prices": lambda r, n: r.choice([9, 19, 29, 49, 99, 999], n),
}


def profile(cells, name="x"):
    texts = [cell if isinstance(cell, str) else f"{cell:.10g}" for cell in cells]
    return profile_columns(typed_table({name: texts}))[name]


@pytest.mark.parametrize("family", CLEAN)
def test_clean_columns_lose_no_value(family):
    rng = np.random.default_rng(0)
    profiles = [profile(CLEAN[family](rng, n)) for n in [30, 100, 500] * 30]
    assert not any(p.n_missing for p in profiles)
    assert sum(bool(p.findings) for p in profiles) <= 1


@pytest.mark.parametrize(
    ("family", "codes"),
    [
        ("ages", [888, 999]),
        ("ages", [-9, 999]),
        ("ages", [-1]),
        ("amounts", [-99]),
        ("degrees", [-999, 999.9]),
        ("ratings", [77, 88, 99]),
    ],
)
def test_sentinels_beyond_doubt_are_blank(family, codes):
    found = profile([*CLEAN[family](np.random.default_rng(0), 300), *codes * 4])
    assert (found.format.sentinels, found.n_missing) == (tuple(map(str, codes)), 4 * len(codes))


@pytest.mark.parametrize("cells", [[*range(20, 70)] * 4 + [99] * 20, [1, 2, 3, 4, 5, 9] * 20])
def test_sentinels_in_doubt_are_asked_about(cells):
    found = profile(cells)
    assert (found.n_missing, [f.code for f in found.findings]) == (0, ["missing-code"])


@pytest.mark.parametrize("rows", [500, 2000, 32_561])
def test_a_top_coded_amount_is_kept(corpus, rows):
    lines = (corpus / "adult.data").read_bytes().splitlines()
    for start in range(0, 32_000, max(rows, 4000)):
        table = read_table(b"\n".join(lines[start : start + rows]), "adult.data")
        assert not any(p.format.sentinels for p in profile_columns(table).values())


@pytest.mark.parametrize("typed", ["98,99", "98, 99", "98;99", "98 99"])
@pytest.mark.parametrize("kind", ["number", "category"])
def test_several_codes_typed_as_one(values, typed, kind):
    table = typed_table({"x": ["1", "98", "99", "9"]})
    format = profile_columns(table, (ColumnFormat("x", kind, missing=(typed,)),))["x"].format
    assert [value is None for value in values(table, format)] == [False, True, True, False]


@pytest.mark.parametrize(
    ("typed", "cells", "codes"),
    [
        ("9,999", ["9", "999", "9,999"], ("9,999",)),
        ("99,999", ["99", "99999"], ("99,999",)),
        ("99,999", ["99", "999"], ("99", "999")),
        ("9,9", ["9", "9,9"], ("9,9",)),
    ],
)
def test_the_cells_say_whether_a_comma_parts_two_codes(typed, cells, codes):
    asked = ColumnFormat("x", "number", missing=(typed,))
    assert profile_columns(typed_table({"x": cells}), (asked,))["x"].format.missing == codes


def test_a_code_outranks_a_word_for_yes():
    labels = Labels(np.arange(2), ("Yes", "No"), ("yes", "no"), file_codes=("0", "1"))
    assert match_labels(labels, ("0", "1")) == [0, 1]


@pytest.mark.parametrize(
    ("levels", "ordered"),
    [
        ("low|middle|high", True),
        ("None|Mild|Moderate|Severe", True),
        ("Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree", True),
        ("Very dissatisfied|Somewhat dissatisfied|Somewhat satisfied|Very satisfied", True),
        ("Not at all important|Slightly important|Moderately important|Very important", True),
        ("Never|Rarely|Sometimes|Often|Always|Don't know", False),
        ("<=20|20-50|>50", True),
        ("Under 18|18 to 24|25 to 64|65 or older", True),
        ("Less than $5,000|$5,000-$19,999|$20,000-$99,999|$100,000+", True),
        ("<6 months|6-12 months|1-2 years|10+ years", True),
        ("0|1|2|3+", True),
        ("Jan|Feb|Apr|Dec", True),
        ("Monday|Friday|Sunday", True),
        ("F|M", False),
        ("employed|retired|unemployed", False),
        ("High school|Junior|Marketing|May", False),
        ("1|2|10", False),
    ],
)
def test_natural_orders(levels, ordered):
    labels = parse(typed_table({"x": levels.split("|")[::-1]}), ColumnFormat("x", "category"))
    assert ("|".join(labels.labels), labels.ordered) == (levels, ordered)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("1|2|3|1,2|1,3|2,3", "choices"),
        ("1|2|1 2|2 3|1 2 3|3", "choices"),
        ("Tea|Tea, Milk|Soda (cola, lime), Tea|Milk|Milk, Soda (cola, lime)", "choices"),
        ("1|1,5|2|2,5|3|3,5|4|4,5|5", "number"),
        ("1|1,3|1,7|2|2,3|2,7|3|3,3|4", "number"),
        ("1,200|3,400|12|1,200,300|5,100", "number"),
        ("Austin, Texas|Dallas, Texas|Reno, Nevada|Elko, Nevada|Austin|Texas", "category"),
        ("Yes|Yes, often|Yes, once|No|No, never", "category"),
        ("<5|5|6|>6", "category"),
        ("<=50K|>50K", "category"),
    ],
)
def test_lists_and_limits_are_told_from_their_lookalikes(cells, kind):
    assert profile(cells.split("|") * 10).format.kind == kind


@pytest.mark.parametrize("name", ["Chlorid", "gravid", "Triglycerid", "CHLORID", "paid", "bid"])
@pytest.mark.parametrize("most", [6, 40, 4000])
def test_a_word_that_ends_in_id_is_no_id(name, most):
    found = profile(np.random.default_rng(0).integers(1, most, 60), name)
    assert (found.format.kind, found.used) == ("number", True)


def test_a_padded_code_can_be_named():
    labels = parse(typed_table({"x": ["042", "0042", "07"]}), ColumnFormat("x", "category"))
    found = [labels.labels[find_label(labels, typed)] for typed in ("042", "0042", "7", "07")]
    assert found == ["042", "0042", "07", "07"]


@given(st.integers(-(10**9), 10**9), st.integers(0, 4), st.sampled_from(".,"))
def test_a_number_offered_in_the_form_reads_back(values, digits, places, mark):
    format, value = ColumnFormat("x", "number", mark, inferred=True), digits / 10**places
    assert values(typed_table({"x": [as_typed(value, format)]}), format) == [value]
