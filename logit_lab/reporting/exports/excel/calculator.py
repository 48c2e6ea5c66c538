"""The sheets that score typed-in rows without the app."""

from dataclasses import replace
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name as letter
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from logit_lab.columns.dates import SERIAL_OF_1970
from logit_lab.columns.typed import as_typed
from logit_lab.features.encoders import (
    CategoryEncoder,
    ChoicesEncoder,
    NumberEncoder,
    SparseEncoder,
)
from logit_lab.findings import quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.steps import Filter
from logit_lab.reporting.exports.excel import formulas
from logit_lab.reporting.exports.excel.cells import example_text
from logit_lab.reporting.exports.excel.formulas import (
    FIRST_INPUT,
    HEADER_ROW,
    FormulaColumn,
    Workings,
)
from logit_lab.reporting.exports.excel.styles import Styles, fit_to_page, write_cell
from logit_lab.reporting.preparation import step_sentence

# With more, a score's formula could pass Excel's limit of 8,192 characters.
MAX_INPUTS = 150
MAX_COEFFICIENTS = 50_000
# A wide model gets fewer rows, so that the workbook still opens quickly.
_FORMULAS, _MIN_ROWS, _MAX_ROWS = 60_000, 100, 1_000
_PRINTED_COLUMNS = 12


def unsupported_reason(model: Model) -> str | None:
    """Why the model cannot be written as formulas."""
    inputs = model.encoder.inputs
    for name, input in inputs.items():
        if input.kind == "text":
            return (
                f"The model reads the free text in {quoted(name)}, and spreadsheet formulas cannot "
                "split a text into words as it does."
            )
    width = sum(len(i.keys) if isinstance(i, SparseEncoder) else 1 for i in inputs.values())
    if width > MAX_INPUTS or any(isinstance(input, SparseEncoder) for input in inputs.values()):
        return f"The model reads {width:,} columns, and a calculator holds at most {MAX_INPUTS}."
    if model.coefficients.size > MAX_COEFFICIENTS:
        return (
            f"The model has {model.coefficients.size:,} coefficients, and a calculator holds at "
            f"most {MAX_COEFFICIENTS:,}."
        )
    return None if inputs else "The model uses no column, so it gives every row the same result."


def write_calculator(book: Workbook, sheet: Worksheet, styles: Styles, model: Model) -> None:
    """Write the calculator into `sheet`, and add the sheets that its formulas read."""
    fit_to_page(sheet)
    write_cell(sheet, 0, 0, f"Calculator for {quoted(model.outcome.name)}", styles("title"))
    if reason := unsupported_reason(model):
        sheet.set_column(0, 0, 110)
        write_cell(sheet, 2, 0, "This model has no calculator.", styles("heading"))
        write_cell(sheet, 3, 0, reason, styles("paragraph"))
        advice = "To score new rows, load the saved model on the Predict page of Logit Lab."
        write_cell(sheet, 4, 0, advice, styles("paragraph"))
        return
    workings = Workings(model)
    n_rows = min(max(_FORMULAS // len(workings.steps) // 100 * 100, _MIN_ROWS), _MAX_ROWS)
    rows = range(HEADER_ROW + 1, HEADER_ROW + 1 + n_rows)
    _write_instructions(sheet, styles, model, n_rows)
    _write_inputs(sheet, styles, model, rows)
    _write_results(sheet, styles, workings, rows)
    if model.preparation.steps:
        _write_preparation(book.add_worksheet("Preparation"), styles, model)
    _write_equation(book.add_worksheet("Equation"), styles, model)
    _write_workings(book.add_worksheet("Workings"), styles, workings, rows)
    spellings = book.add_worksheet("Spellings")
    for row, (spelling, level) in enumerate(workings.spellings):
        write_cell(spellings, row, 0, spelling)
        write_cell(spellings, row, 1, level)
    spellings.hide()


def _prepared_inputs(model: Model) -> set[str]:
    steps = (bound.step for bound in model.preparation.steps)
    return {step.name for step in steps if not isinstance(step, Filter)} & {*model.encoder.inputs}


def _write_preparation(sheet: Worksheet, styles: Styles, model: Model) -> None:
    fit_to_page(sheet)
    sheet.set_column(0, 0, 110)
    write_cell(sheet, 0, 0, "What to enter", styles("title"))
    lead = (
        "The data were prepared as below, and the calculator does not repeat these steps. Enter "
        "the prepared value: the new name of a category, the band, or the time between the dates."
    )
    lines = [lead, *(step_sentence(bound.step) for bound in model.preparation.steps)]
    for row, line in enumerate(lines, 1):
        write_cell(sheet, row, 0, line, styles("paragraph"))
        sheet.set_row(row, 15 * (len(line) // 100 + 1) + 6)


def _write_instructions(sheet: Worksheet, styles: Styles, model: Model, n_rows: int) -> None:
    how = (
        f"Type or paste one case a row into the yellow cells, up to {n_rows:,} rows; the blue "
        "cells give the answer. The first row is an example to type over."
    )
    rules = (
        "A blank, or a category that the model does not know, is scored as in Logit Lab and named "
        "under Notes. The Summary sheet says how well the model did."
    )
    if _prepared_inputs(model):
        how += " Columns marked * need preparing first: the Preparation sheet says how."
    write_cell(sheet, 1, 0, how)
    write_cell(sheet, 2, 0, rules, styles("note"))
    row, column = formulas.CUTOFF_CELL
    if model.outcome.positive is None:
        write_cell(sheet, row, 0, "Each row gets its likeliest class.", styles("note"))
    else:
        write_cell(sheet, row, column - 1, "Cut-off", styles(bold=True))
        write_cell(sheet, row, column, model.cutoff, styles("input", num_format="0.0%"))
        meaning = f" From this probability up, a row is called {quoted(model.outcome.positive)}."
        write_cell(sheet, row, column + 1, meaning, styles("note"))
        share = {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": 1}
        message = {"error_message": "Give a probability from 0% to 100%."}
        sheet.data_validation(row, column, row, column, share | message)
    sheet.set_row(HEADER_ROW - 2, 6)
    sheet.set_row(HEADER_ROW, 32)
    sheet.freeze_panes(HEADER_ROW + 1, 2)
    sheet.set_selection(HEADER_ROW + 1, FIRST_INPUT, HEADER_ROW + 1, FIRST_INPUT)


def _write_inputs(sheet: Worksheet, styles: Styles, model: Model, rows: range) -> None:
    def write(column: int, name: str, hint: str, example: Any, spec: str, width: int) -> None:
        hint = "* " * (name in _prepared_inputs(model)) + hint
        sheet.set_column(column, column, min(max(width, len(hint), len(name) + 1) + 2, 32))
        write_cell(sheet, HEADER_ROW - 1, column, hint, styles("note"))
        write_cell(sheet, HEADER_ROW, column, name, styles("header"))
        style = styles("input", num_format=spec, align="left")
        for row in rows:
            write_cell(sheet, row, column, example if row == rows[0] else None, style)

    write(FIRST_INPUT - 1, "Name or ID", "optional", "Example", "@", 12)
    spans = {t.column: span for t, span in model.encoder.spans.items() if not t.is_dense}
    for column, (name, input) in enumerate(model.encoder.inputs.items(), FIRST_INPUT):
        if isinstance(input, CategoryEncoder):
            # In a cell formatted as text, 1-5 does not turn into a date, nor +A into a formula.
            example, width = (
                input.levels[formulas.example_level(input)],
                max(map(len, input.levels)),
            )
            write(column, name, "choose", example, "@", width + 1)
            start = spans[name].start
            choices = formulas.equation_range(1, start, start + max(len(input.keys), 1))
            check = {"validate": "list", "source": f"={choices}", "show_error": False}
            sheet.data_validation(rows[0], column, rows[-1], column, check)
        elif isinstance(input, ChoicesEncoder):
            hint = f"any of: {f'{input.format.separator} '.join(input.labels)}"
            write(column, name, hint, None, "@", 24)
        else:
            assert isinstance(input, NumberEncoder)
            is_date = input.kind == "date"
            hint = f"{input.show(input.low)} to {input.show(input.high)}"
            if example := example_text(input):
                hint = " to ".join(as_typed(x, input.format) for x in (input.low, input.high))
                write(column, name, hint, example, "@", 12)
            else:
                spec = "yyyy-mm-dd" if is_date else "General"
                write(column, name, hint, input.typical + SERIAL_OF_1970 * is_date, spec, 8)
    last = xl_rowcol_to_cell(rows[-1], FIRST_INPUT + len(model.encoder.inputs))
    sheet.ignore_errors(
        {"number_stored_as_text": f"A1:{last}", "two_digit_text_year": f"A1:{last}"}
    )


def _write_results(sheet: Worksheet, styles: Styles, workings: Workings, rows: range) -> None:
    outcome = workings.model.outcome
    probability = f"Probability of {quoted(outcome.positive) if outcome.positive else 'that class'}"
    share = styles("result", num_format="0.0%")
    longest = min(max(14, *map(len, outcome.classes)) + 2, 30)
    results = {
        0: (workings.predicted, f"Predicted {outcome.name}", styles("result", bold=True), longest),
        1: (workings.probability, probability, share, 17),
        2: (workings.notes, "Notes", styles("result", font_size=9, shrink=True), 34),
    }
    last = FIRST_INPUT + len(workings.model.encoder.inputs) - 1
    for column, step in enumerate(workings.probabilities, last + 1):
        results[column] = (step, workings.steps[step].title, share, 17)
    if workings.total is not None:
        results[last + 1] = (workings.total, "Total points", styles("result", bold=True), 12)
    for column, (step, title, style, width) in results.items():
        sheet.set_column(column, column, width)
        formula = f"INDEX(Workings!${letter(step)}:${letter(step)},ROW())"
        write_cell(sheet, HEADER_ROW, column, title, styles("header"))
        _fill(sheet, column, rows, replace(workings.steps[step], formula=formula), style, "")
    sheet.repeat_rows(HEADER_ROW)
    sheet.fit_to_pages(max(last, *results) // _PRINTED_COLUMNS + 1, 0)


def _fill(
    sheet: Worksheet, column: int, rows: range, step: FormulaColumn, style: Any, empty: Any
) -> None:
    # XlsxWriter scans each formula for newer functions, which would be most of the report's time.
    # So it sees the column's formula once, and the cell that it stores is copied.
    sheet.write_formula(rows[-1], column, step.formula, style, empty)
    cell = sheet.table[rows[-1]][column]
    for row in rows:
        formula = cell.formula.replace(formulas.ROW, str(row + 1))
        value = step.example if row == rows[0] else empty
        sheet.table[row][column] = type(cell)(formula, style, value)


def _write_workings(sheet: Worksheet, styles: Styles, workings: Workings, rows: range) -> None:
    write_cell(sheet, 0, 0, "Workings", styles("title"))
    about = "Each row takes the same row of the Calculator to its result. Change nothing here."
    write_cell(sheet, 1, 0, about)
    sheet.set_column(0, len(workings.steps), 18)
    sheet.set_row(HEADER_ROW, 48)
    sheet.print_area(0, 0, rows[0], 4)
    fit_to_page(sheet)
    for column, step in enumerate(workings.steps):
        write_cell(sheet, HEADER_ROW, column, step.title, styles("header"))
        _fill(sheet, column, rows, step, styles(num_format="0.0###"), "" if column else 0)


def _write_equation(sheet: Worksheet, styles: Styles, model: Model) -> None:
    fit_to_page(sheet, landscape=False)
    write_cell(sheet, 0, 0, "The equation behind the calculator", styles("title"))
    about = (
        "A score is the intercept plus each term times its coefficient. Dates count days from 1970."
    )
    write_cell(sheet, 1, 0, about, styles("note"))
    titles = [
        "Term",
        "Category",
        *(f"Score of {label}" for label in formulas.scored_classes(model)),
    ]
    for column, title in enumerate(titles):
        write_cell(sheet, formulas.CLASS_ROW, column, title, styles("header"))
    terms = [("Intercept", "")] + [
        (column.name, "") if column.term.is_dense else (column.column, column.level or "")
        for column in model.encoder.columns
    ]
    values = [model.intercepts, *model.coefficients]
    for row, (names, numbers) in enumerate(
        zip(terms, values, strict=True), formulas.equation_row(-1)
    ):
        for column, cell in enumerate([*names, *numbers]):
            write_cell(sheet, row, column, cell)
    sheet.set_column(0, 0, 48)
    sheet.set_column(1, 1, 28)
    sheet.set_column(formulas.FIRST_CLASS, len(titles) - 1, 20)
    sheet.freeze_panes(formulas.CLASS_ROW + 1, 0)
