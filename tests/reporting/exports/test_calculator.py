import io
import re
from dataclasses import replace
from datetime import date

import numpy as np
import openpyxl
import pytest

from logit_lab.features.encoder import Encoder
from logit_lab.features.terms import OneHot, Surface
from logit_lab.modelling.scoring import score
from logit_lab.reading import table_from_cells
from logit_lab.reporting.exports.excel import calculator
from logit_lab.reporting.exports.excel.formulas import FIRST_INPUT, HEADER_ROW, Workings
from logit_lab.reporting.exports.reports import REPORTS

MODELS = ["straight", "curved", "explain", "many", "ordered", "surfaces"]
# Cells as a spreadsheet holds them after typing or pasting.
ODD_CELLS = {
    "=x": [None, "oops", " 2 ", "NA", 1e4, -1e4, 0, "#N/A"],
    "<i>z</i>": [-99, None, -500, "-45"],
    "day": [None, date(1999, 1, 1), date(2040, 5, 6), "soon", "2023-03-04"],
    "label": [None, "new", "rare", "A*B", " a*b ", "a*", "a?b", "> 5", ">0", 1, "1.0", "01", "n/a"],
    "gene": ["aa", "AA", "Aa", "aA", None, "?", "#N/A"],
    "size": [0, 1.5, "1.50", "007", True, "TRUE", False, 8, None, "true.", "7\u00a0"],
}
FUNCTIONS = """ABS AND COUNTA EXACT EXP IF IFERROR INDEX INT ISLOGICAL ISNUMBER LEFT LEN LOWER
    MATCH MAX MEDIAN MID MMULT MOD MONTH NA NUMBERVALUE OR RIGHT ROW SUBSTITUTE SUMPRODUCT TRIM
    VALUE COUNT DATE FIND ISERROR NOT REPT ROUND"""


def sheet_rows(file, name):
    sheet = openpyxl.load_workbook(file, read_only=True, data_only=True)[name]
    rows = sheet.iter_rows(min_row=HEADER_ROW + 2, values_only=True)
    return [["" if cell is None else cell for cell in row] for row in rows]


@pytest.fixture(scope="module")
def workbooks(analyses):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(calculator, "_MAX_ROWS", 100)
        return {name: REPORTS[".xlsx"].build(analyses[name]) for name in MODELS}


@pytest.fixture(scope="module")
def typed(analyses):
    """Training rows, then the same rows with one odd cell each."""
    columns = analyses["many"].table.columns
    rows = [{name: columns[name].cell(i) for name in ODD_CELLS} for i in range(40)]
    odd = [{name: cell} for name, cells in ODD_CELLS.items() for cell in cells]
    return rows + [rows[i % 40] | change for i, change in enumerate(odd)]


@pytest.fixture(scope="module")
def recomputed(analyses, workbooks, typed, libreoffice):
    """openpyxl drops every stored result, so LibreOffice has to calculate them."""
    files = {}
    for name, data in workbooks.items():
        book = openpyxl.load_workbook(io.BytesIO(data))
        for row, cells in enumerate(typed, HEADER_ROW + 3):
            for column, input in enumerate(analyses[name].model.encoder.inputs, FIRST_INPUT + 1):
                cell = book["Calculator"].cell(row, column, cells[input])
                if cell.data_type == "f":
                    cell.data_type = "s"
                elif cell.data_type == "b":  # LibreOffice knows TRUE from 1 by its format alone
                    cell.number_format = "General"
        book.save(file := io.BytesIO())
        files[f"{name}.xlsx"] = file.getvalue()
    return libreoffice(files)


def test_the_models_hold_both_kinds_of_surface(analyses):
    surfaces = analyses["surfaces"].model.encoder.terms_of(Surface)
    assert {term.sources for term in surfaces} >= {("=x", "gene"), ("=x", "day")}


@pytest.mark.parametrize("name", MODELS)
def test_libreoffice_gives_the_apps_results(name, analyses, typed, recomputed):
    model = analyses[name].model
    cells = {c: ["" if row[c] is None else str(row[c]) for row in typed] for c in ODD_CELLS}
    scored = score(model, table_from_cells("typed", cells))
    _, *rows = sheet_rows(recomputed[f"{name}.xlsx"], "Calculator")
    rows, unused = rows[: len(typed)], rows[len(typed) :]
    if name in ("many", "ordered"):
        got, expected = [row[-3:] for row in rows], scored.probabilities
    else:
        got, expected = [row[1] for row in rows], scored.probabilities[:, 1]
    np.testing.assert_allclose(got, expected, rtol=0, atol=1e-9)
    assert [row[0] for row in rows] == [model.outcome.classes[i] for i in scored.predicted]
    for row, note in zip(rows, scored.notes, strict=True):
        assert [c for c in ODD_CELLS if f"{c}:" in row[2]] == [
            c for c in ODD_CELLS if f"{c}:" in note
        ]
    assert not any(cell for row in unused for cell in row)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("sheet", ["Calculator", "Workings"])
def test_stored_results_are_those_of_the_formulas(name, sheet, workbooks, recomputed):
    stored = sheet_rows(io.BytesIO(workbooks[name]), sheet)[0]
    fresh = sheet_rows(recomputed[f"{name}.xlsx"], sheet)[0]
    assert stored == [pytest.approx(x, abs=1e-9) if isinstance(x, float) else x for x in fresh]


@pytest.mark.parametrize("name", ["curved", "many"])
def test_formulas_use_only_common_functions_and_no_users_text(name, workbooks):
    book = openpyxl.load_workbook(io.BytesIO(workbooks[name]))
    formulas = {
        sheet.title: [c.value for row in sheet for c in row if c.data_type == "f"] for sheet in book
    }
    assert {title for title, found in formulas.items() if found} == {"Calculator", "Workings"}
    text = "\n".join(formulas["Calculator"] + formulas["Workings"])
    assert set(re.findall(r"([A-Z]+)\(", text)) <= set(FUNCTIONS.split())
    assert not re.search(r"1\+1|2\+2|<[bi]>|\{", text)


def test_drop_downs_list_the_categories(analyses, workbooks):
    book = openpyxl.load_workbook(io.BytesIO(workbooks["curved"]))
    lists = {}
    for check in book["Calculator"].data_validations.dataValidation:
        if check.type == "list":
            sheet, cells = check.formula1.split("!")
            header = book["Calculator"].cell(HEADER_ROW + 1, next(iter(check.sqref)).min_col)
            lists[header.value] = {cell.value for (cell,) in book[sheet][cells]}
    assert lists["gene"] == {"AA", "Aa", "aa"}
    assert lists["size"] == {"0", "1.5", "7", "True"}
    assert {"=1+1", "> 50"} < lists["label"] and "(blank)" not in lists["label"]


def first_sheet_text(analysis):
    sheet = openpyxl.load_workbook(io.BytesIO(REPORTS[".xlsx"].build(analysis)))["Calculator"]
    return " ".join(str(cell.value) for row in sheet for cell in row)


def test_a_text_model_says_why_it_has_no_calculator(analyses):
    assert "free text in “text”" in first_sheet_text(analyses["text"])


def test_a_wide_model_says_why_it_has_no_calculator(analyses, monkeypatch):
    monkeypatch.setattr(calculator, "MAX_INPUTS", 5)
    assert "reads 6 columns" in first_sheet_text(analyses["straight"])


def test_the_widest_model_stays_within_excels_formula_length(analyses):
    model = analyses["straight"].model
    gene = model.encoder.inputs["gene"]
    inputs = {f"x{i}": gene for i in range(calculator.MAX_INPUTS)}
    encoder = Encoder(inputs, [OneHot(name, 3) for name in inputs])
    steps = Workings(
        replace(model, encoder=encoder, coefficients=np.zeros((encoder.width, 1)))
    ).steps
    # Rows have up to five digits, where these have three.
    longest = max(len(re.sub(r"\$\d+|§", "$99999", step.formula)) for step in steps)
    assert longest < 8192
