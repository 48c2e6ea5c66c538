"""Parquet files."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.findings import Finding, listed, quoted
from logit_lab.reading.arrow import from_numpy, strings, to_numpy
from logit_lab.reading.assemble import assemble_variables
from logit_lab.reading.column import Column
from logit_lab.reading.request import Request
from logit_lab.reading.table import Table
from logit_lab.reading.values import cell_text, duration_text, number_texts, recoded

_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def read_parquet(data: bytes, request: Request) -> Table:
    """The Table of a Parquet file's columns of single values."""
    from pyarrow.parquet import ParquetFile

    damage = (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError, UnicodeError)
    with request.opening("a Parquet file", *damage):
        about = ParquetFile(pa.BufferReader(data)).metadata
        request.check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        size = max(sum(g.total_byte_size for g in groups), 4 * about.num_rows * about.num_columns)
        request.check_size(size, " once unpacked")
        stored = ParquetFile(pa.BufferReader(data)).read()
        stored.validate(full=True)  # its texts may not be UTF-8
        names = stored.column_names
    columns, nested = [], []
    for name, chunks in zip(names, stored.columns, strict=True):
        if (column := _column(chunks.combine_chunks())) is None:
            nested.append(quoted(name))
        elif not name.startswith("__index_level_"):  # pandas' row labels
            columns.append(replace(column, name=name))
    if not columns:
        raise request.error("has no column of single values, such as numbers or words.")
    table = assemble_variables(columns, "parquet", request)
    message = f"Left out {listed(nested)}, whose cells are lists, records or binary data."
    notes = (Finding("nested-columns", "info", message),) if nested else ()
    return replace(table, notes=(*table.notes, *notes))


def _column(cells: pa.Array) -> Column | None:
    """An array as text, with nulls blank. None if its values have no text."""
    if pa.types.is_null(cells.type):
        cells = cells.cast(pa.string())
    try:
        encoded = cells.dictionary_encode()
        texts = _texts(encoded.dictionary)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    blank = from_numpy(np.array([len(texts)]))[0]
    codes = to_numpy(pc.fill_null(encoded.indices.cast(pa.int64()), blank))
    kind = encoded.dictionary.type
    native = pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    column = recoded(pa.concat_arrays([texts, strings([""])]), codes, native)
    column = column.filter(np.ones(len(column), bool))
    if encoded.type.ordered:
        levels = tuple((level, level) for level in texts.to_pylist())
        return replace(column, value_labels=levels, measure="ordinal")
    return column


def _texts(values: pa.Array) -> pa.Array:
    kind = values.type
    if pa.types.is_float64(kind):
        return number_texts(values)
    if pa.types.is_floating(kind):  # by way of text, so that a float32's 0.1 stays 0.1
        return number_texts(values.cast(pa.string()).cast(pa.float64()))
    if pa.types.is_boolean(kind):
        return strings(map(cell_text, values.to_pylist()))
    if pa.types.is_duration(kind):
        seconds = to_numpy(values.cast(pa.int64())) / _PER_SECOND[kind.unit]
        return strings(map(duration_text, seconds.tolist()))
    if pa.types.is_timestamp(kind) and kind.tz:
        values = pc.local_timestamp(values)
    if pa.types.is_temporal(kind):
        return pc.replace_substring_regex(values.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "")
    return values.cast(pa.string())
