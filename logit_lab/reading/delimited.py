"""CSV and its relatives. pyarrow reads regular text; anything else is made regular first."""

import csv
from collections import Counter
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from logit_lab.findings import Finding, quoted
from logit_lab.reading.assemble import assemble, row_list
from logit_lab.reading.column import Column
from logit_lab.reading.header import Header, Row, find_header
from logit_lab.reading.records import find_separator, head, records
from logit_lab.reading.request import Request
from logit_lab.reading.table import ReadOptions, Table

_CODED = pa.dictionary(pa.int32(), pa.string())


def read_delimited(data: bytes, request: Request) -> Table:
    separator = request.options.separator
    if separator is None:
        separator = find_separator(data, request)
    if len(separator.encode()) > 1 or separator in ('"', "\r", "\n", "\0"):
        raise request.refusal(
            f"cannot be split at {quoted(separator)}. Choose one plain character."
        )
    first = head(data, separator, request)
    header = find_header([cells for cells, _ in first], request)
    sample = [cells for cells, _ in first[header.start :] if any(cells)]
    usual = Counter(map(len, sample or [header.names])).most_common(1)[0][0]
    header, notes = _aligned(header, sample, usual)
    width = max(usual, _extent(header.names), 1)
    n_lines = _count_lines(data)
    request.check_shape(n_lines, width)

    columns, quotes = None, b'"' in data
    short: list[int] = []
    # pyarrow knows neither runs of spaces nor a space before a quote.
    if separator.strip(" ") and f'{separator} "'.encode() not in data[: 2**16]:
        above = "".join(text for _, text in first[: header.start])
        body = pa.py_buffer(data).slice(len(above.encode()))
        columns = _parse(body, separator, width, sample, quotes)
    # With fewer rows than lines, a cell has a line break or a stray quote swallowed some rows.
    if columns is None or (quotes and header.start + len(columns[0]) != n_lines):
        regular, short = _make_regular(data, separator, header, width, usual, request)
        columns = _parse(pa.py_buffer(regular), ",", width, sample, True, block=2**26)

    table = assemble(columns or [], header, ReadOptions("delimited", separator=separator), request)
    if short and (short := np.intersect1d(short, table.row_numbers).tolist()):
        message = f"Too few cells in {row_list(short)}. The last columns there are read as blank."
        notes.append(Finding("short-rows", "warning", message))
    return replace(table, notes=(*table.notes, *notes))


def _count_lines(data: bytes) -> int:
    # Three times as fast as bytes.count.
    blocks = np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**18 + 1)
    n_ends = sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)
    return (n_ends or data.count(b"\r")) + (not data.endswith((b"\n", b"\r")))


def _extent(row: Row) -> int:
    """The number of cells up to the last that is not blank."""
    return next((j for j in range(len(row), 0, -1) if row[j - 1].strip()), 0)


def _aligned(header: Header, sample: list[Row], usual: int) -> tuple[Header, list[Finding]]:
    """Lines up a header that has more or fewer cells than the rows below it."""
    names = header.names
    if names[:1] == ["#"] and len(names) == usual + 1:  # as NumPy writes it
        return replace(header, names=names[1:]), []
    if not names or len(names) >= max(map(_extent, sample), default=0) or len(names) >= usual:
        return header, []
    message = f"The header has {len(names)} names, but the rows have {usual} cells. "
    if len(names) == usual - 1 and len({row[0] for row in sample}) == len(sample):
        message += "The first cell of each row was read as its name, which is how R writes tables."
        return replace(header, names=["", *names]), [Finding("short-header", "warning", message)]
    message += "Check that each column has the right name."
    return header, [Finding("short-header", "warning", message)]


def _parse(
    body: pa.Buffer, separator: str, width: int, sample: list[Row], quotes: bool, block: int = 2**20
) -> list[Column] | None:
    """None if some row does not have `width` cells, or is longer than a `block` of bytes."""
    # Coding pays only where cells repeat.
    sample = [row for row in sample if len(row) >= width]
    repeats = [len({row[j] for row in sample}) < 0.7 * len(sample) for j in range(width)]
    types = {str(j): _CODED if coded else pa.string() for j, coded in enumerate(repeats)}
    try:
        parsed = arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=list(types), block_size=max(block, width * 2**11)),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=quotes, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
        ).columns[::-1]
    except pa.ArrowInvalid:
        return None
    # Each column's chunks are let go as soon as they are joined.
    joined = (parsed.pop().combine_chunks() for _ in repeats)
    return [Column.coded("", c) if c.type == _CODED else Column("", c) for c in joined]


def _make_regular(
    data: bytes, separator: str, header: Header, width: int, usual: int, request: Request
) -> tuple[bytes, list[int]]:
    """The rows as strict CSV of one width, and the numbers of those that were cut short."""
    stream = TextIOWrapper(BytesIO(), "utf-8", newline="")
    write, short = csv.writer(stream).writerow, []
    rows = islice(records(data, separator, request), header.start, None)
    for number, (cells, _) in enumerate(rows, header.start + 1):
        if len(cells) != width:
            if _extent(cells) > width:
                raise request.refusal(
                    f"has {_extent(cells)} cells in row {number}, where the other rows have "
                    f"{width}. If a value there holds {quoted(separator)}, put it in double quotes."
                )
            if len(cells) < min(usual, _extent(header.names) or usual):
                short.append(number)
            cells = (cells + [""] * width)[:width]
        write(cells)
    return stream.detach().getvalue(), short
