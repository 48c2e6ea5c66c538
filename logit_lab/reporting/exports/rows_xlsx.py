"""A long table as an Excel workbook.

XlsxWriter makes the workbook and its header row. It would hold every other cell as a Python
object, which takes minutes and gigabytes on a large file, so those rows are spliced in as XML.
"""

import io
import zipfile
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.columns.dates import SERIAL_OF_1970, parse_dates
from logit_lab.columns.numbers import number_readings, plain_numbers
from logit_lab.findings import InputError
from logit_lab.reading.arrow import characters, from_numpy, joined, matches, strings, where

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
_BATCH_ROWS = 20_000
_SHEET = "xl/worksheets/sheet1.xml"
# Keys of a field's metadata: the decimal mark of its cells, the model's kind for the column if
# the model reads it, and the order of its dates.
DECIMAL_MARK, KIND, DATE_ORDER = b"decimal", b"kind", b"date order"
# Not 12e3, which is likelier a code, nor $5 or 5%, which would lose their sign.
_NUMBER = r"^ *-?([\d.,]+|\d([.,]\d+)?[eE][+-]\d+|\d[.,]\d+[eE]\d+) *$"
# As numbers, 007 and +44 would lose their start, and long IDs would show as 1.2E+11.
_CODE = r"^ *([+0]\d+|\d{12,}) *$"
# Unless they are known to be quantities, 1.10 and 3.0 may be codes too.
_TRAILING_ZERO = r"^ *-?\d*{}\d*0 *$"
# Only dates that a spreadsheet holds without loss or guess: with a century, and no time zone.
_CLOCK = r"([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?)? *$"
_ISO_DATE = rf"^ *\d{{4}}-\d\d-\d\d{_CLOCK}"
_DATE = rf"{_ISO_DATE}|^ *\d\d?[-/. ]+\pL*\d*[-/. ]+\d{{4}}{_CLOCK}"
_FIRST_SERIAL = 61  # before March 1900, Excel's calendar is wrong
_DATE_FORMATS = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"


def predictions_xlsx(table: pa.Table) -> bytes:
    """The table as a workbook of one sheet, with plain numbers and dates stored as such."""
    for size, most, what in (
        (table.num_rows, MAX_ROWS, "rows"),
        (table.num_columns, MAX_COLUMNS, "columns"),
    ):
        if size > most:
            raise InputError(
                f"An Excel sheet holds at most {most:,} {what}, and these predictions have "
                f"{size:,}. Save them as CSV."
            )
    marks = list(map(_decimal_mark, table.schema, table.columns))
    orders = [(field.metadata or {}).get(DATE_ORDER, b"").decode() for field in table.schema]
    file, (workbook, styles) = io.BytesIO(), _empty_workbook(table)
    with (
        zipfile.ZipFile(workbook) as empty,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as full,
    ):
        for name in empty.namelist():
            if name != _SHEET:
                full.writestr(name, empty.read(name))
        head, end, tail = empty.read(_SHEET).partition(b"</sheetData>")
        # Zip64 only where it may be needed: older spreadsheets cannot open it.
        large = 50 * table.num_rows * table.num_columns + table.nbytes > zipfile.ZIP64_LIMIT
        with full.open(_SHEET, "w", force_zip64=large) as sheet:
            sheet.write(head)
            for batch in table.to_batches(_BATCH_ROWS):
                rows = joined(
                    "<row>", *map(partial(_cells, styles), batch.columns, marks, orders), "</row>"
                )
                sheet.write(characters(rows)[0])
            sheet.write(end + tail)
    return file.getvalue()


def _empty_workbook(table: pa.Table) -> tuple[io.BytesIO, list[int]]:
    """The workbook with only its header row, and the numbers of its two styles for dates."""
    from xlsxwriter import Workbook

    from logit_lab.reporting.exports.excel.styles import write_cell

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Predictions"), book.add_format({"bold": True})
        dates = [book.add_format({"num_format": spec}) for spec in _DATE_FORMATS]
        styles = [style._get_xf_index() for style in dates]  # only a style in use is saved
        for i, name in enumerate(table.column_names):
            write_cell(sheet, 0, i, name, bold)
            longest = max((len(str(x)) for x in table[i][:200].to_pylist()), default=0)
            longest = 8 if pa.types.is_floating(table[i].type) else longest
            sheet.set_column(i, i, min(max(longest, len(name) + 2) + 2, 50))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.num_rows, table.num_columns - 1)
        sheet.dim_rowmax = table.num_rows  # some readers stop at the sheet's stated size
    return file, styles


def _decimal_mark(field: pa.Field, column: pa.ChunkedArray) -> str | None:
    """None where nothing is to be read as a number: one 007 makes a column one of codes."""
    if field.type != pa.string():
        return None
    about = field.metadata or {}
    mark, code = about.get(DECIMAL_MARK, b".").decode(), _CODE
    if about.get(KIND) != b"number":
        code += "|" + _TRAILING_ZERO.format(f"[{mark}]")
    are_codes = pc.any(pc.match_substring_regex(column.unique(), code)).as_py()
    return None if are_codes or about.get(KIND) == b"choices" else mark


def _cells(styles: list[int], column: pa.Array, mark: str | None, order: str) -> pa.Array:
    if column.type != pa.string():
        return _number_cells(column)
    encoded = column.dictionary_encode()
    texts = encoded.dictionary
    cells = joined(
        '<c t="inlineStr"><is><t xml:space="preserve">', _escaped(texts), "</t></is></c>"
    )
    if mark and (plain := matches(texts, _NUMBER)).any():
        values, candidates = np.full(len(texts), np.nan), where(texts, plain)
        quick = plain_numbers(candidates) if mark == "." else None
        values[plain] = number_readings(candidates)[0][mark] if quick is None else quick
        cells = pc.if_else(from_numpy(np.isnan(values)), cells, _number_cells(from_numpy(values)))
    if (dated := matches(texts, _DATE if order else _ISO_DATE)).any():
        serials = np.full(len(texts), -1.0)
        serials[dated] = parse_dates(where(texts, dated))[0][order or "ymd"] + SERIAL_OF_1970
        style = from_numpy(np.where(serials % 1 > 0, styles[1], styles[0])).cast(pa.string())
        days = joined('<c s="', style, '"><v>', from_numpy(serials).cast(pa.string()), "</v></c>")
        cells = pc.if_else(from_numpy(serials >= _FIRST_SERIAL), days, cells)
    empty, no_cell = strings(["", "<c/>"])
    return pc.if_else(pc.equal(texts, empty), no_cell, cells).take(encoded.indices)


def _number_cells(numbers: pa.Array) -> pa.Array:
    return joined("<c><v>", numbers.cast(pa.string()), "</v></c>")


def _escaped(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_slice_codeunits(texts, 0, MAX_CELL_LENGTH)
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;")):
        texts = pc.replace_substring(texts, character, entity)
    # Excel reads _x0041_ as the character with that code.
    texts = pc.replace_substring_regex(texts, "(_x[0-9a-fA-F]{4}_)", r"_x005F\1")
    return pc.replace_substring_regex(texts, _NOT_XML, "\ufffd")
