"""Tells a file's format from its content and hands it to that format's reader."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from logit_lab.findings import quoted
from logit_lab.limits import MAX_FILE_BYTES
from logit_lab.memory import return_memory
from logit_lab.reading.arff import is_arff, read_arff
from logit_lab.reading.delimited import read_delimited, split_again
from logit_lab.reading.names import name_key
from logit_lab.reading.parquet import read_parquet
from logit_lab.reading.request import Request
from logit_lab.reading.statistical import read_statistical
from logit_lab.reading.svmlight import is_svmlight, read_svmlight
from logit_lab.reading.table import ReadOptions, Table
from logit_lab.reading.text import to_utf8
from logit_lab.reading.unpack import unpack
from logit_lab.reading.workbooks import read_workbook


class FileFormat(NamedTuple):
    """A reader, with a pattern for a binary file's first bytes or a test of a text's UTF-8."""

    read: Callable[[bytes, Request], Table]
    signature: bytes | None = None
    sniff: Callable[[bytes, Request], bool] = lambda text, request: False


FORMATS = {
    "workbook": FileFormat(read_workbook, rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "spss": FileFormat(partial(read_statistical, "spss"), rb"\$FL[23]"),
    "stata": FileFormat(partial(read_statistical, "stata"), rb"<stata_dta>|[i-s][\x01\x02]\x01\0"),
    "sas": FileFormat(
        partial(read_statistical, "sas"), rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB"
    ),
    "parquet": FileFormat(read_parquet, rb"PAR1[\0-\x08\x15]"),
    "arff": FileFormat(read_arff, sniff=is_arff),
    "svmlight": FileFormat(read_svmlight, sniff=is_svmlight),
    "delimited": FileFormat(read_delimited),  # any other text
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
        raise request.error("is empty.")
    signed = (n for n, f in FORMATS.items() if f.signature and re.match(f.signature, data))
    name = request.options.format or next(signed, None)
    if name and name not in FORMATS:
        raise request.error(f"cannot be read as {quoted(name)}, which is not a known format.")
    if name and FORMATS[name].signature:
        return FORMATS[name].read(data, request)

    text, encoding, notes = to_utf8(data, request)
    name = name or next((n for n, f in FORMATS.items() if f.sniff(text, request)), "delimited")
    table = FORMATS[name].read(text, request)
    layout = replace(table.layout, encoding=encoding)
    return replace(table, layout=layout, notes=(*notes, *table.notes))
