"""Columns as people save them. Each gives the clean values, or names its fault."""

from datetime import date, time, timedelta
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from xlsxwriter import Workbook

from logit_lab.columns import ColumnFormat, profile_column, profile_columns
from logit_lab.findings import InputError

N = 60
WHOLE = (np.random.default_rng(0).permutation(N) * 7 + 20).tolist()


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
