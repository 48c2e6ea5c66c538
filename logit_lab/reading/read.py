"""Tells a file's format from its content and hands it to that format's reader."""

import re
from collections.abc import Iterable
from dataclasses import replace

from logit_lab.findings import quoted
from logit_lab.limits import MAX_FILE_BYTES
from logit_lab.memory import return_memory
from logit_lab.reading.delimited import read_delimited, split_again
from logit_lab.reading.names import name_key
from logit_lab.reading.request import Request
from logit_lab.reading.svmlight import is_svmlight, read_svmlight
from logit_lab.reading.table import ReadOptions, Table
from logit_lab.reading.text import to_utf8
from logit_lab.reading.typed import read_statistical, read_workbook
from logit_lab.reading.unpack import unpack

_SIGNATURES = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "spss": rb"\$FL[23]",
    "stata": rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\x00",
}
_DECIDE = ReadOptions()


def read_table(
    data: bytes,
    name: str,
    options: ReadOptions = _DECIDE,
    max_bytes: int = MAX_FILE_BYTES,
    expected_columns: Iterable[str] = (),
) -> Table:
    """Read a file of any format, or raise InputError.

    `expected_columns` are those that a saved model needs. They settle the sheet, separator and
    header of a file with too few rows to show them.
    """
    request = Request(name, options, max_bytes, frozenset(map(name_key, expected_columns)))
    request.check_size(len(data))
    table = _read(unpack(data, request), request)
    return_memory()
    return split_again(table, request) if len(table.columns) == 1 else table


def _read(data: bytes, request: Request) -> Table:
    if re.fullmatch(rb"[\s,;]*+", data):
        raise request.refusal("is empty.")
    signed = (format for format, signature in _SIGNATURES.items() if re.match(signature, data))
    format = request.options.format or next(signed, None)
    if format == "workbook":
        return read_workbook(data, request)
    if format in ("spss", "stata"):
        return read_statistical(data, format, request)
    if format and format not in ("delimited", "svmlight"):
        raise request.refusal(f"cannot be read as {quoted(format)}, which is not a known format.")

    text, encoding, notes = to_utf8(data, request)
    sparse = format == "svmlight" if format else is_svmlight(text, request)
    table = (read_svmlight if sparse else read_delimited)(text, request)
    layout = replace(table.layout, encoding=encoding)
    return replace(table, layout=layout, notes=(*notes, *table.notes))
