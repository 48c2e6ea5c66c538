"""Columns and layouts as people save them. Each gives the clean table, or names its fault."""

import csv
from datetime import date, time, timedelta
from io import BytesIO, StringIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from logit_lab.columns import ColumnFormat, profile_column, profile_columns
from logit_lab.findings import InputError
from logit_lab.reading import lines

N = 60
RNG = np.random.default_rng(0)
WHOLE = (RNG.permutation(N) * 7 + 20).tolist()
FRAME = pd.DataFrame(
    {
        "region": ["North", "South", "East"] * 20,
        "age": WHOLE,
        "income": RNG.uniform(1, 99, N).round(2),
    }
).assign(paid=["yes", "no"] * 30)
HEADER, BODY = FRAME.to_csv(index=False).split("\n", 1)
HEADER += "\n"


@pytest.fixture
def column(read):
    def column(cells, name="x"):
        return read(pd.DataFrame({name: cells, "y": "k", "z": "k"}).to_csv(index=False))

    return column


@pytest.mark.parametrize(
    "dress",
    [
        *["{} kg", "{}kg", "{} °C", "{} m²", "{} mg/dL", " {} months", "{},-", "{}.–", "{} SEK"],
        *["Rp{}", "{} руб.", "'{}", "{}*", "{}¹", "{}[1]", "{} †"],
    ],
)
def test_dressed_numbers(column, values, dress):
    assert values(column([*map(dress.format, WHOLE), "7"]), "x") == [*WHOLE, 7]


def test_accounting_zeros_hyphens_and_powers(column, values):
    cells = [" $ -   ", " -   € ", "‑5", "#¡DIV/0!", "10³", "2³"]
    assert values(column(cells), ColumnFormat("x", "number")) == [0, 0, -5, None, None, 2]


@pytest.mark.parametrize(
    ("usual", "odd"), [("{} kg", "150 lb"), ("{}", "150 lb"), ("{} m", "1.2M"), ("{} m", "$1.2m")]
)
def test_another_unit_is_never_taken_for_the_columns_own(column, values, usual, odd):
    table = column([*map(usual.format, WHOLE), odd])
    assert values(table, "x") == [*WHOLE, None]
    assert odd in profile_columns(table)["x"].findings[-1].message


def test_a_dropped_unit_is_named_and_another_refused(column):
    saved = profile_columns(column([f"{n} kg" for n in WHOLE]))["x"].format
    [finding] = profile_column(column(["68 kg"]), saved).findings
    assert finding.code == "ambiguous-unit" and "“kg”" in finding.message
    with pytest.raises(InputError, match="“150 lb”"):
        profile_column(column(["150 lb"]), saved)


def test_a_number_with_a_unit_shows_the_files_decimal_mark(read, values):
    assert values(read("a;b;c\n70,5 kg;1.200;4\n"), "b") == [1200]


def test_a_column_of_mixed_units_names_the_cause(column):
    cells = [f"{n} {'kg' if n % 3 else 'lb'}" for n in WHOLE]
    profile = profile_columns(column(cells))["x"]
    assert not profile.used and " lb”" in profile.reason
    assert " lb”" in profile_columns(column(cells * 5))["x"].findings[0].message
    assert "like an ID" in profile_columns(column(range(N)))["x"].reason


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["07:30", "0:15", "23:45:36", ""], [7.5, 0.25, 23.76, None]),
        (["7:30 AM", "12:15 am", "12:30 PM", "1:00\u202fp.m."], [7.5, 0.25, 12.5, 13]),
        (["1:06:00", "45:00", "12:00"], [1.1, 0.75, 0.2]),
    ],
)
def test_times_are_hours(column, values, cells, hours):
    assert values(column(cells), "x") == pytest.approx(hours)


def test_a_workbooks_times_and_durations(read, values):
    with Workbook(saved := BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["at", "took"])
        for i in (1, 2, 3):
            sheet.write(i, 0, time(6 * i, 30), book.add_format({"num_format": "hh:mm"}))
            sheet.write(i, 1, timedelta(hours=18 * i), book.add_format({"num_format": "[h]:mm:ss"}))
    table = read(saved.getvalue())
    assert (values(table, "at"), values(table, "took")) == ([6.5, 12.5, 18.5], [18, 36, 54])


@pytest.mark.parametrize(
    ("name", "cell", "day", "share"),
    [
        ("x", "2024/01/23 6:00:00 PM GMT+1", date(2024, 1, 23), 0.75),
        ("x", "2024-01-23 06:00:00 EST", date(2024, 1, 23), 0.25),
        ("x", "23.01.2024 12.00", date(2024, 1, 23), 0.5),
        ("due", "1/23/40", date(2040, 1, 23), 0),
        ("date of birth", "1/23/60", date(1960, 1, 23), 0),
        ("DOB", f"1/23/{date.today().year % 100 + 1}", date(date.today().year - 99, 1, 23), 0),
    ],
)
def test_time_stamps_and_births(column, values, name, cell, day, share):
    assert values(column([cell], name), name) == [(day - date(1970, 1, 1)).days + share]


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("X", [i for i in range(1, 90) if i % 4], "id"),
        ("", [*range(30), *range(30)], "id"),
        ("Unnamed: 0.1", WHOLE, "id"),
        ("invoice number", WHOLE, "id"),
        ("candidate", range(1, N), "id"),
        ("joined", [44_000 + n for n in WHOLE], "date"),
        ("year", range(1900, 2020), "number"),
        ("revenue", [10**7 + n for n in WHOLE], "number"),
        ("score", [f"{n:03}" for n in WHOLE], "number"),
        ("Postleitzahl", [10_115 + n % 12 for n in WHOLE], "category"),
        ("network", ["3G", "4G", "5G"] * 20, "category"),
        ("version", ["1.2.3", "2.1.1", "2.1.2"] * 20, "category"),
    ],
)
def test_kinds(column, name, cells, kind):
    assert next(iter(profile_columns(column(list(cells), name)).values())).format.kind == kind


def test_a_few_numbers_in_the_margin_are_set_aside(column):
    assert not profile_columns(column(["45.2", "3.1", *[""] * N]))["x"].used


QUESTIONS = "Where do you live?,How old are you?,What do you earn?,Did you pay?\n"
SUBTOTALS = "".join(f"{row}\n" + "East Total,9,9,\n" * ("East" in row) for row in BODY.split())


@pytest.mark.parametrize(
    "text",
    [
        HEADER + QUESTIONS + BODY,
        HEADER + "Response,Open-Ended Response,,Response\n" + BODY,
        "region,Person,,\n,age,income,paid\n" + BODY,
        HEADER + "Total,9000,3000,\n" + BODY,
        HEADER + SUBTOTALS + "Grand Total,9000,3000,\n",
        HEADER + BODY + "Total (n=60),9000,3000 EUR,\n",
        HEADER + BODY + "\nNote,income is before tax,,\n",
        HEADER + BODY + "\n1 Before tax\n* Self-reported, in years\n",
        "".join(f'"{row}"\n' for row in (HEADER + BODY).split()),
        "".join(f"{row};;\n" for row in (HEADER + BODY).split()),
    ],
    ids=range(10),
)
def test_layouts_give_the_clean_table(read, cells, text):
    table = read(text)
    assert cells(table) == cells(read(HEADER + BODY)) and table.notes


def test_a_bank_statement_is_split_at_its_semicolons(read, values):
    above = '"Konto:";"DE12 3456";\n"Kontostand vom 31.01.2024:";"1.234,56 EUR";\n\n'
    rows = FRAME.to_csv(index=False, sep=";", decimal=",")
    table = read(above + rows + '\n"Alter Kontostand";"1.000,00 EUR"\n')
    assert values(table, "income") == FRAME["income"].tolist()


def test_a_survey_of_labels_alone_with_questions_and_tick_boxes(read):
    rows = FRAME[["region", "paid"]].assign(a=["Email", ""] * 30, b=["", "", "Post"] * 20)
    text = "Where?,Paid?,Contact by,\nResponse,Response,Email,Post\n"
    text += rows.to_csv(index=False, header=False)
    names = ["Where?", "Paid?", "Contact by Email", "Contact by Post"]
    assert (list(read(text).columns), read(text).n_rows) == (names, N)
    new = read("\n".join(text.split("\n")[:4]), names)
    assert (list(new.columns), new.n_rows) == (names, 2)


@pytest.mark.parametrize(
    ("text", "expected", "n_rows"),
    [
        ('x\n1\n""\n2\n""\n', ["x"], 4),
        ('x\n""\n', ["x"], 1),
        ("x\n\n1\n2\n\n\n", ["x"], 3),
        ("age,sex\n,m\n3,f\n4,f\n", ["age", "sex"], 3),
        ("a,b\n" + "red,yes\nblue,no\n" * 20, [], 40),
    ],
)
def test_no_row_of_data_is_lost(read, text, expected, n_rows):
    table = read(text, expected)
    assert (table.n_rows, table.notes) == (n_rows, ())


@settings(deadline=None)
@given(
    st.lists(st.lists(st.text('ab,"\n', max_size=4), min_size=1, max_size=3), min_size=1),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(1, 9),
)
def test_uneven_rows_are_padded_as_the_csv_module_reads_them(rows, end, block):
    csv.writer(stream := StringIO(), lineterminator=end).writerows(rows)
    text = np.frombuffer(stream.getvalue().removesuffix(end * (block % 2)).encode(), np.uint8)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "_BLOCK", block)
        assert lines.has_sound_quotes(text, ",")
        ends, sizes = lines.measure_rows(text, ",")
        even = lines.padded(text, ",", ends, 3 - sizes).tobytes().decode()
        assert b"".join(map(bytes, lines.cut_at_lines(text, block))) == bytes(text)
    assert list(csv.reader(StringIO(even, newline=""))) == [[*row, "", ""][:3] for row in rows]


@pytest.mark.parametrize("late", ['"two\nlines",1,5', "short,1", '"never closed,1,5'])
def test_one_irregular_row_late_in_a_long_file(read, late):
    rows = "some plain words that fill the row,1,5\n" * 70_000
    table = read("a,b,c\n" + rows + late + "\n" + rows)
    assert table.n_rows == 140_001
    assert table.columns["b"].spellings.to_pylist() == ["1"]
    assert [note.code for note in table.notes] == ["short-rows"] * late.startswith("short")


@pytest.mark.parametrize(("late", "value"), [("1.234,5", 1234.5), ("1.234", 1234), ("", None)])
def test_a_late_cell_among_decimal_commas(read, values, late, value):
    table = read("a;b\n" + "".join(f"{i},25;k\n" for i in range(6000)) + f"{late};k\n")
    assert values(table, "a")[-2:] == [5999.25, value]


def test_the_digest_follows_every_cell(read):
    texts = [BODY, BODY.replace("yes", "no", 1), BODY.replace("North", "Nort"), "\n" + BODY]
    texts = [HEADER + text for text in texts] + ["1 3:1 900:2\n", "1 3:1 900:3\n"]
    assert len({read(text).digest for text in texts * 2}) == len(texts)
