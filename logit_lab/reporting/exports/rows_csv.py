"""A long table as CSV in which no cell is a formula."""

import codecs

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.reading.arrow import characters, joined, strings
from logit_lab.threads import map_threads

_BATCH_ROWS = 50_000
_FORMULA = r"^\s*[=+@-]"
# A signed number, as in -5, +1, -$1,200.50 or -2,5 %, or a bare sign: neither is a formula.
_HARMLESS = r"^\s*([+-]\p{Sc}?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?\pZ?[%\p{Sc}]?|[=+@-])\s*$"
# Nor is a phone number such as +44 20 7946 0958: no formula has a space between two numbers.
_PHONE = r"^\+[\d ()./-]*[\d)] +\(?\d[\d ()./-]*$"
# Excel splits at semicolons or tabs in some countries, so those are quoted too.
_NEEDS_QUOTES = ',;\t"\r\n'
_SAFE_STARTS = bytes(set(range(256)) - set(b"=+@- \f"))


def predictions_csv(table: pa.Table, for_excel: bool) -> bytes:
    """The table as UTF-8 CSV. `for_excel` adds the byte-order mark that tells Excel so."""
    parts = [codecs.BOM_UTF8 * for_excel, _lines([strings([name]) for name in table.column_names])]
    parts += map_threads(lambda batch: _lines(batch.columns), table.to_batches(_BATCH_ROWS))
    return b"".join(parts)


def _is_plain(texts: pa.Array) -> bool:
    """A quick look that spares most columns, signed numbers too, the regular expressions."""
    view, ends = characters(texts)
    data = bytes(view)
    if any(mark.encode() in data for mark in _NEEDS_QUOTES):
        return False
    firsts = np.frombuffer(data, np.uint8)[ends[:-1][np.diff(ends) > 0]].tobytes()
    marks = firsts.translate(None, _SAFE_STARTS)
    return not marks or (
        data.translate(None, b"0123456789.") == marks == b"-" * len(marks) and b"-." not in data
    )


def _lines(columns: list[pa.Array]) -> bytes:
    *cells, last = map(_cells, columns)
    return bytes(characters(joined(*cells, joined(last, "\n"), separator=","))[0])


def _cells(column: pa.Array) -> pa.Array:
    if not pa.types.is_string(column.type):
        return column.cast(pa.string())
    if _is_plain(column):
        return column
    encoded = column.dictionary_encode()
    texts = encoded.dictionary
    formula = pc.and_not(
        pc.match_substring_regex(texts, _FORMULA),
        pc.match_substring_regex(texts, f"{_HARMLESS}|{_PHONE}"),
    )
    texts = pc.if_else(formula, joined("'", texts), texts)
    quoted = joined('"', pc.replace_substring(texts, '"', '""'), '"')
    texts = pc.if_else(pc.match_substring_regex(texts, f"[{_NEEDS_QUOTES}]"), quoted, texts)
    return texts.take(encoded.indices)
