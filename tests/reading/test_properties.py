import csv
import gzip
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from io import BytesIO, StringIO
from typing import get_args

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_lab.analysis import analyze
from logit_lab.columns import Kind, parse, profile_columns
from logit_lab.findings import InputError
from logit_lab.modelling.recipe import Recipe

NAMES = ["id", "città", "income", "joined", "left"]


def generated_rows(n=80):
    rng = np.random.default_rng(0)
    for i in range(n):
        income = round(rng.normal(2000, 1500), 2)
        left = "Yes" if rng.logistic() < (income - 2000) / 1000 else "No"
        joined = date(2020, 1, 1) + timedelta(int(rng.integers(900)))
        city = str(rng.choice(["Genève", "São Paulo", "Washington, D.C"]))
        yield [f"{i:04d}", city, None if i == 7 else income, joined, left]


@st.composite
def saved_files(draw):
    def pick(*options):
        return draw(st.sampled_from(options))

    marks, money = pick(",.", ".,", " ,"), pick("{:.2f}", "{:,.2f}", "{:,.2f} €")
    dates, blank = pick("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y"), pick("", "NA", "#N/A")
    case, in_workbook = pick(str, str.upper, "{} ".format), pick(False, False, False, True)
    rows = [list(map(case, NAMES))]
    for id, city, income, joined, left in generated_rows():
        if not in_workbook:
            income = income and money.format(income).translate(str.maketrans(",.", marks))
            joined = joined.strftime(dates)
        rows.append([id, city, income or blank, joined, case(left)])
    rows.insert(30, pick([], [""] * 5))
    rows = [*pick([], [["Our customers"], []]), *rows, *pick([], [["Total", "", "1", "", ""]])]

    if in_workbook:
        buffer = BytesIO()
        with xlsxwriter.Workbook(buffer, {"default_date_format": "mm/dd/yy"}) as book:
            # A time stamp would make each run damage different bytes.
            book.set_properties({"created": datetime(2020, 1, 1)})
            sheet, margin = book.add_worksheet(), pick(0, 2)
            for i, row in enumerate(rows):
                sheet.write_row(i + margin, margin, row)
        return buffer.getvalue()
    text, trailing = StringIO(), pick([], [""])
    csv.writer(
        text,
        delimiter=pick(",", ";", "\t", "|"),
        lineterminator=pick("\n", "\r\n", "\r"),
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    ).writerows(row + trailing for row in rows)
    data = text.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    return pick(bytes, partial(gzip.compress, mtime=0))(data)


def coefficients(table):
    model = analyze(table, Recipe(target="left", goal="explain")).model
    return np.append(model.coefficients, model.intercepts)


@pytest.fixture(scope="module")
def clean(read):
    text = StringIO()
    csv.writer(text).writerows([NAMES, *generated_rows()])
    return read(text.getvalue())


@given(saved_files())
def test_every_dialect_gives_one_model(read, values, clean, data):
    table = read(data)
    assert [values(table, name) for name in table.columns] == [values(clean, n) for n in NAMES]
    np.testing.assert_allclose(coefficients(table), coefficients(clean), rtol=1e-9)


PIECES = [*',,,;\t| \n\n\n\r"#:.-%(\0', "1", "0", "25", "1e999", "a", "é", "NA", "Total", "1/2/03"]
JUMBLES = st.lists(st.sampled_from(PIECES), max_size=60).map(lambda p: "".join(p).encode())


@st.composite
def damaged_files(draw):
    data = bytearray(draw(saved_files()))
    start = draw(st.integers(0, 20_000)) % len(data)
    data[start : start + draw(st.integers(0, 3000))] = draw(st.binary(max_size=5))
    return bytes(data)


@settings(max_examples=300)
@given(st.binary() | JUMBLES | damaged_files(), st.sampled_from([(), ("a",), ("feature_1",)]))
def test_any_bytes_give_a_table_or_a_refusal(read, data, expected):
    table = None
    with suppress(InputError):
        table = read(data, expected)
    for name, profile in profile_columns(table).items() if table else ():
        assert len(table.columns[name].text()) == table.n_rows > 0
        for kind in get_args(Kind):
            parsed = parse(table, replace(profile.format, kind=kind))
            held = next(vars(parsed)[n] for n in ("codes", "values", "matrix") if n in vars(parsed))
            assert np.shape(held)[0] == table.n_rows
