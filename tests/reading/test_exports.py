"""What survey tools, databases and reports export, and files that are no table."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logit_lab.findings import InputError


def test_qualtrics(read, cells, file):
    table = read(file("qualtrics_labels.csv"))
    assert Counter(cells(table)["Q3"]) == {"No": 43, "Yes": 57}
    assert table.columns["Q3"].label == "Will you renew?"
    lines = file("qualtrics_labels.csv").splitlines(keepends=True)
    assert read(b"".join(lines[:4]), ["Q1", "Q2"]).n_rows == 1
    assert read(b"".join(lines), **vars(table.layout)).digest == table.digest
    without_ids = read(b"".join(lines[:2] + lines[3:]))
    assert (cells(without_ids), without_ids.columns["Q3"].label) == (
        cells(table),
        "Will you renew?",
    )


def test_surveymonkey(read, file):
    data = file("surveymonkey_grid.csv")
    names = list(read(data).columns)
    assert names[1:3] == ["Will you come back?", "Rank these by importance Price"]
    assert (names[-1], read(data).n_rows) == ("Gender", 100)
    one = read(b"\n".join(data.splitlines()[:3]), names[2:])
    assert (list(one.columns), one.n_rows) == (names, 1)


@pytest.mark.parametrize("known", [["Price", "Range", "Response_2"], ["Response_2"], ["Price"]])
def test_a_model_that_knows_the_lower_rows_names_still_finds_them(read, file, known):
    table = read(file("surveymonkey_grid.csv"), known)
    assert all(table.find(name) is not None for name in known) and table.n_rows == 100


def test_names_with_digits_and_numbered_repeats(read):
    table = read("q1_1,q11,q 1,x,x\n1,2,3,4,5\n6,7,8,9,1\n", ["q1_1", "q11", "x", "x_2"])
    assert [table.find(name).cell(0) for name in ("Q1_1", "q11", "x", "x_2")] == list("1245")
    assert table.find("q1") is None


def test_google_forms(read, cells):
    text = '"Timestamp","Which do you use?\n(tick all)","Rate [Price]"\n' + "".join(
        f'"2024/03/{i + 1:02} 9:05:00 AM GMT+1","{ticks}","{i % 5}"\n'
        for i, ticks in enumerate(["Bus;Car;Tram", "Bus;Car;Train"] * 12)
    )
    found = cells(read(text))
    assert list(found) == ["Timestamp", "Which do you use? (tick all)", "Rate [Price]"]
    assert len(found["Timestamp"]) == 24


def test_redcap_keeps_its_repeated_instruments(read, cells, file):
    found = cells(read(file("redcap.csv")))
    assert (len(found["relapse"]), sum(map(bool, found["relapse"]))) == (300, 100)


def test_mysql(read, cells, file):
    products = cells(read(file("mysql.csv")))["product"]
    assert (len(products), products[0]) == (200, 'Monitor 24", black')
    assert cells(read('n,s\n1,"24\\""\n2,"a\\\\"\n3,"b"\n'))["s"] == ['24"', "a\\", "b"]
    assert cells(read('n,s\n1,"C:\\a\\"\n2,"D:\\"\n'))["s"] == ["C:\\a\\", "D:\\"]


def ledger(seed, spell):
    rng = np.random.default_rng(seed)
    amounts, counts = rng.uniform(-300, 2000, 30).round(2), rng.integers(0, 9, 30)
    rows = [f"c{i};{spell(amounts[i])};{counts[i]};{'ab'[i % 2]}\n" for i in range(30)]

    def total(label, part=slice(None)):
        return f"{label};{spell(amounts[part].sum())};{counts[part].sum()};\n"

    return rows, total


SPELLINGS = ["{:.2f}".format, "£{:,.2f}".format, lambda x: f"{x:.2f} EUR".replace(".", ",")]


@given(st.integers(0, 999), st.sampled_from(SPELLINGS), st.sampled_from(["Yhteensä", "", "2023"]))
def test_totals_are_known_by_their_sums(read, cells, seed, spell, label):
    rows, total = ledger(seed, spell)
    north, south = total("North", slice(12)), total("South", slice(12, None))
    header = "who;amount;n;y\n"
    for layout in (
        [*rows, total(label)],
        [total(label), *rows],
        [*rows[:12], north, *rows[12:], south, total(label)],
    ):
        assert cells(read(header + "".join(layout))) == cells(read(header + "".join(rows)))


def test_no_row_of_data_is_taken_for_a_total(read):
    rng = np.random.default_rng(0)
    for _ in range(300):
        rows = rng.integers(-2, 3, (rng.integers(5, 30), 2))
        text = "a,b,y\n" + "".join(f"{a},{b},k\n" for a, b in rows)
        assert read(text[:-2] + "\n").n_rows == len(rows)


@pytest.mark.parametrize("below", ["Confidential", "Printed:,2024-01-31", "Ames,3\nDraft"])
def test_notes_set_apart_below_the_table(read, notes, below):
    text = "n,a,b,y\n" + "".join(f"{i},{i % 7},{i % 3},k\n" for i in range(30))
    table = read(f"{text}\n{below}\n")
    assert table.n_rows == 30 and "33" in notes(table)["footnotes"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('<svg xmlns="http://www.w3.org/2000/svg">\n<path d="M0,0 1,1"/>\n</svg>', "SVG picture"),
        ('<?xml version="1.0"?>\n<!-- drawn -->\n<svg/>', "SVG picture"),
        ("<table><tr><td>1".encode("utf-16"), "web page.*Open it in Excel"),
        (
            "Hello Ann,\n\nHere are the figures, as promised.\nCall me if they look odd.\n",
            "running",
        ),
        ("Remember to send the file on Monday.", "running text"),
        (r"{\rtf1\ansi Hello}", "a document"),
        (b"RDX3\nX\n\0\0\0\3", "write.csv"),
    ],
    ids=range(7),
)
def test_what_is_no_table_is_named(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def test_a_web_page_named_xls(read, file):
    with pytest.raises(InputError, match="Open it in Excel or LibreOffice, and save it as"):
        read(file("report_html.xls"))


def test_sentences_in_a_table_are_not_running_text(read):
    said = ["It came late and was broken.", "I would buy this one again."] * 5
    assert read("text, label\n" + "".join(f"{s}, good\n" for s in said)).n_rows == 10
    assert read("text\n" + "\n".join(said), ["text"]).n_rows == 10
