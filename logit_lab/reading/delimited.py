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
from logit_lab.reading.arrow import LONG_COLUMN
from logit_lab.reading.assemble import assemble, row_list
from logit_lab.reading.column import Column
from logit_lab.reading.header import Header, Row, find_header
from logit_lab.reading.lines import (
    count_lines,
    cut_at_lines,
    has_valid_quoting,
    measure_rows,
    padded,
)
from logit_lab.reading.names import name_key
from logit_lab.reading.records import find_separator, head, is_prose, records, with_doubled_quotes
from logit_lab.reading.request import Request
from logit_lab.reading.table import ReadOptions, Table
from logit_lab.threads import map_threads

_CODED = pa.dictionary(pa.int32(), pa.string())


def read_delimited(data: bytes, request: Request) -> Table:
    """The Table in delimited UTF-8 text, with its separator and header detected unless given."""
    data = with_doubled_quotes(data)
    separator = request.options.separator
    if separator is None:
        separator = find_separator(data, request)
    if len(separator.encode()) > 1 or separator in ('"', "\r", "\n", "\0"):
        raise request.error(f"cannot be split at {quoted(separator)}. Choose one plain character.")
    if len(request.expected) == 1:
        data = data.rstrip(b"\r\n")  # the empty lines that remain may be rows
    first = head(data, separator, request)
    if not request.expected and request.options.separator is None and is_prose(first, separator):
        advice = "A table has a line for each case, and columns split by commas or tabs."
        raise request.not_a_table("running text", advice)
    header = find_header([cells for cells, _ in first], request)
    sample = [cells for cells, _ in first[header.start :] if any(cells)]
    usual = Counter(map(len, sample or [header.names])).most_common(1)[0][0]
    header, notes = _aligned(header, sample, usual)
    width = max(usual, _extent(header.names), 1)
    n_lines = count_lines(data)
    request.check_shape(n_lines, width)

    parsed = None
    # pyarrow knows neither runs of spaces nor a space before a quote.
    if separator.strip(" ") and f'{separator} "'.encode() not in data[: 2**16]:
        above = "".join(text for _, text in first[: header.start])
        body = np.frombuffer(data, np.uint8)[len(above.encode()) :]
        parsed = _parse_with_arrow(body, separator, width, sample, n_lines - header.start)
    columns, sizes = parsed or _parse_with_csv(data, separator, header, width, sample, request)

    table = assemble(columns, header, ReadOptions("delimited", separator=separator), request)
    short = np.flatnonzero(sizes < min(usual, _extent(header.names) or usual)) + header.start + 1
    if width > 1 and len(short) and len(short := short[np.isin(short, table.row_numbers)]):
        message = f"Too few cells in {row_list(short)}. The last columns there are read as blank."
        notes.append(Finding("short-rows", "warning", message))
    return replace(table, notes=(*table.notes, *notes))


def split_again(table: Table, request: Request) -> Table:
    """A CSV file that a spreadsheet opened into one column, and then saved, is read once more."""
    [(name, column)] = table.columns.items()
    separator = max(",;", key=name.count)
    first = [cell.count(separator) for cell in column.text(np.arange(len(column))[:50]).to_pylist()]
    whole = request.options.separator is not None or name_key(name) in request.expected
    if whole or not min(first) >= name.count(separator) > 0:
        return table
    lines = np.full(table.row_numbers[-1], "", object)
    lines[table.row_numbers - 1] = column.text().to_pylist()
    lines[(table.layout.header_row or 1) - 1] = name
    options = replace(request.options, separator=separator)
    inner = read_delimited("\n".join(lines).encode(), replace(request, options=options))
    message = f"Each row was held in one cell, and was split at {quoted(separator)}."
    notes = (*table.notes, Finding("split-again", "info", message), *inner.notes)
    return replace(table, columns=inner.columns, row_numbers=inner.row_numbers, notes=notes)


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


def _parse_with_arrow(
    body: np.ndarray, separator: str, width: int, sample: list[Row], n_lines: int
) -> tuple[list[Column], np.ndarray] | None:
    """The columns, and the rows' numbers of cells if they differ. None if a row needs a look."""
    multiline = any("\n" in "".join(row) for row in sample)
    # Notes below the data are the commonest uneven rows, so the last line is looked at too.
    last = body[-width * 2**10 :].tobytes().rstrip(b"\r\n").rpartition(b"\n")[2]
    even = all(len(row) == width for row in sample)
    # Even rows need no measuring, which is an eighth of a large `fit`.
    if even and (multiline or last.count(separator.encode()) >= width - 1):
        columns = _parse(body, separator, width, sample, multiline)
        # With fewer rows than lines, a cell has a line break or a stray quote swallowed some rows.
        if columns and (
            len(columns[0]) >= n_lines or (multiline and has_valid_quoting(body, separator))
        ):
            return columns, np.empty(0)
        del columns
    # Padding short rows here spares the loop in Python: a third of `fit`, for one footnote.
    if not (len(body) and has_valid_quoting(body, separator)):
        return None
    ends, sizes = measure_rows(body, separator)
    if sizes.max() > width:
        return None
    body = padded(body, separator, ends, width - sizes)
    columns = _parse(body, separator, width, sample, len(sizes) < n_lines)
    return (columns, sizes) if columns and len(columns[0]) == len(sizes) else None


def _parse_with_csv(
    data: bytes, separator: str, header: Header, width: int, sample: list[Row], request: Request
) -> tuple[list[Column], np.ndarray]:
    """Rewrites the rows one by one as strict CSV. Gives its columns, and each row's cell count."""
    stream = TextIOWrapper(BytesIO(), "utf-8", newline="")
    write, sizes = csv.writer(stream).writerow, []
    rows = islice(records(data, separator, request), header.start, None)
    for number, (cells, _) in enumerate(rows, header.start + 1):
        sizes.append(len(cells))
        if len(cells) != width:
            if _extent(cells) > width:
                raise request.error(
                    f"has {_extent(cells)} cells in row {number}, where the other rows have "
                    f"{width}. If a value there holds {quoted(separator)}, put it in double quotes."
                )
            cells = (cells + [""] * width)[:width]
        write(cells)
    regular = np.frombuffer(stream.detach().getvalue(), np.uint8)
    return _parse(regular, ",", width, sample, True, block=2**26), np.array(sizes)


def _parse(
    body: np.ndarray,
    separator: str,
    width: int,
    sample: list[Row],
    multiline: bool,
    block: int = 2**20,
) -> list[Column]:
    """No columns if some row does not have `width` cells, or is longer than a `block` of bytes.

    Looking for cells that are `multiline` takes a pass that only one core can make.
    """
    # Coding pays only where cells repeat, and then takes a third off `fit`.
    sample = [row for row in sample if len(row) >= width]
    repeats = [len({row[j] for row in sample}) < 0.7 * len(sample) for j in range(width)]
    types = {str(j): _CODED if coded else pa.string() for j, coded in enumerate(repeats)}
    options = (
        arrow_csv.ReadOptions(
            use_threads=multiline, column_names=list(types), block_size=max(block, width * 2**12)
        ),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=multiline, ignore_empty_lines=False
        ),
        # Each column would build its own index of the default `null_values`.
        arrow_csv.ConvertOptions(column_types=types, check_utf8=False, null_values=[]),
    )
    # pyarrow's own threads never end, and so never hand back the memory that they parsed into.
    pieces = [body] if multiline else cut_at_lines(body, max(2**22, width * 3000))

    def read(piece: np.ndarray) -> pa.Table:
        return arrow_csv.read_csv(pa.BufferReader(pa.py_buffer(piece)), *options)

    try:
        chunked = pa.concat_tables(map_threads(read, pieces)).columns
    except pa.ArrowInvalid:
        return []

    def join(j: int) -> Column:
        cells, chunked[j] = chunked[j].combine_chunks(), None  # frees the chunks as it goes
        return Column.coded("", cells) if repeats[j] else Column("", cells)

    return map_threads(join, range(width), len(chunked[0]) > LONG_COLUMN)
