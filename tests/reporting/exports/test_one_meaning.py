"""A row gets one probability from a file, the form and the calculator, under every convention."""

import io
from datetime import datetime, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from logit_lab.analysis import analyze
from logit_lab.columns.typed import typed_table
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reading import read_table
from logit_lab.reporting.exports.excel import calculator
from logit_lab.reporting.exports.excel.formulas import FIRST_INPUT, HEADER_ROW
from logit_lab.reporting.exports.reports import REPORTS

# The marks for thousands and decimals, then the spellings of dates, times, and yes and no.
CONVENTIONS = {
    "us": (",.", "%m/%d/%Y", "%I:%M %p", ("TRUE", "FALSE")),
    "german": (".,", "%d.%m.%Y", "%H:%M", ("1", "0")),
    "british": (",.", "%d/%m/%y %H:%M", "%H:%M:%S", ("Yes", "No")),
    "french": (" ,", "%Y-%m-%d", "%H:%M", ("1", "0")),
}
# Each takes the place of one cell in an ordinary row.
ODD_CELLS = {
    "income": ["4.500", "4,500", "1.234,5", "1,234.5", "0,435", "-2.5", "1.200.300", "$+1,500"],
    "rate": ["<3", ">= 7", "3.25", "3,25", "(2)", "45%", "999", "", "n/a", "much", "+4"],
    "day": ["02/11/2024", "13/01/2024", "01/13/24", "2024-03-04", "30/02/2024", "2031-01-01"],
    "at": ["0:30", "8:05 pm", "20:30:15", "20.5", "12:00 AM"],
    "member": ["yes", "N", "true", "FALSE", "1", "0", "maybe"],
    "code": ["042", "0042", "42", "07", "7", "414"],
    "uses": ["", "post ; APP", "App;Pigeon", "Tea"],
    "off": ["15", "15 %", "0.15", "0", "250%", "-3", "", "half"],
}
N_TYPED = 25


def generated(convention, n, seed):
    marks, dates, times, truths = CONVENTIONS[convention]
    rng, swap = np.random.default_rng(seed), str.maketrans(",.", marks)
    income, rate = rng.integers(1000, 9000, n), rng.uniform(1, 9, n).round(2)
    day, minute = rng.integers(0, 360, n), rng.integers(0, 1440, n)
    member, code, uses = rng.random(n) < 0.5, rng.integers(0, 3, n), rng.random((n, 3)) < 0.5
    odds = (
        income / 3000 - rate / 3 + day / 200 - minute / 700 + member - code / 2 + uses @ [1, -1, 1]
    )
    moments = [
        datetime(2024, 1, 1) + timedelta(int(d), 60 * int(m))
        for d, m in zip(day, minute, strict=True)
    ]
    cells = {
        "income": [f"{x:,}".translate(swap) for x in income],
        "rate": ["999", "999", *(f"{x}".translate(swap) for x in rate[2:])],
        "day": [moment.strftime(dates) for moment in moments],
        "at": [moment.strftime(times) for moment in moments],
        "member": np.where(member, *truths),
        "code": np.array(["042", "0042", "07"])[code],
        "uses": [";".join(np.array(["App", "Post", "E-mail"])[row]) for row in uses],
        "off": [f"{x}%".translate(swap) for x in rng.uniform(0, 30, n).round(1)],
        "y": np.where(odds + rng.logistic(size=n) > 0, "yes", "no"),
    }
    return pd.DataFrame(cells)


def as_file(frame):
    return read_table(frame.to_csv(index=False, sep="\t").encode(), "rows.tsv")


@pytest.fixture(scope="module")
def cases(libreoffice):
    """By convention: the model, the typed rows, and the calculator's rows for them."""
    made, files = {}, {}
    for name in CONVENTIONS:
        analysis = analyze(as_file(generated(name, 300, 0)), Recipe(goal="explain", time=""))
        rows = generated(name, N_TYPED, 1).drop(columns="y").to_dict("records")
        rows += [rows[5] | {column: x} for column, cells in ODD_CELLS.items() for x in cells]
        assert list(analysis.model.encoder.inputs) == list(ODD_CELLS)
        assert analysis.model.encoder.inputs["code"].kind == "category"
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(calculator, "_MAX_ROWS", 100)
            book = openpyxl.load_workbook(io.BytesIO(REPORTS[".xlsx"].build(analysis)))
        pasted = rows[5] | {"at": time(20, 30), "day": datetime(2024, 11, 2), "rate": 3.5}
        pasted["off"] = 20
        for row, cells in enumerate([*rows, pasted], HEADER_ROW + 3):
            for column, cell in enumerate(cells.values(), FIRST_INPUT + 1):
                book["Calculator"].cell(row, column, cell)
        rows.append({column: str(cell) for column, cell in pasted.items()})
        book.save(file := io.BytesIO())
        made[name], files[f"{name}.xlsx"] = (analysis.model, rows), file.getvalue()
    for name, path in libreoffice(files).items():
        sheet = openpyxl.load_workbook(path, read_only=True, data_only=True)["Calculator"]
        made[name.removesuffix(".xlsx")] += ([*sheet.iter_rows(HEADER_ROW + 3, values_only=True)],)
    return made


@pytest.mark.parametrize("name", CONVENTIONS)
def test_a_file_the_form_and_the_calculator_agree(cases, name):
    model, rows, sheet = cases[name]
    forms = [score(model, typed_table({c: [x] for c, x in row.items()})) for row in rows]
    from_file = score(model, as_file(pd.DataFrame(rows[:N_TYPED]))).probabilities[:, 1]
    assert [f.probabilities[0, 1] for f in forms[:N_TYPED]] == pytest.approx(from_file, abs=1e-12)
    for row, form, (_, probability, notes, *_) in zip(rows, forms, sheet, strict=False):
        assert probability == pytest.approx(form.probabilities[0, 1], abs=1e-9), row
        noted = [{c for c in row if f"{c}:" in text} for text in (notes or "", form.notes[0])]
        assert noted[0] == noted[1], row
