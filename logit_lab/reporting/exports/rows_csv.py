"""A long table as CSV in which no cell is a formula."""

import codecs

import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.reading.arrow import characters, joined, strings

_BATCH_ROWS = 50_000
_FORMULA = r"^\s*[=+@-]"
# A signed number, as in -5, +1, -$1,200.50 or -2,5 %, or a bare sign: neither is a formula.
_HARMLESS = r"^\s*([+-]\p{Sc}?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?\pZ?[%\p{Sc}]?|[=+@-])\s*$"
# Nor is a phone number such as +44 20 7946 0958: no formula has a space between two numbers.
_PHONE = r"^\+[\d ()./-]*[\d)] +\(?\d[\d ()./-]*$"
# Excel splits at semicolons or tabs in some countries, so those are quoted too.
_NEEDS_QUOTES = ',;\t"\r\n'


def predictions_csv(table: pa.Table, for_excel: bool) -> bytes:
    """The table as UTF-8 CSV. `for_excel` adds the byte-order mark that tells Excel so."""
    parts = [codecs.BOM_UTF8 * for_excel, _lines([strings([name]) for name in table.column_names])]
    parts += [_lines(batch.columns) for batch in table.to_batches(_BATCH_ROWS)]
    return b"".join(parts)


def _holds_any(texts: pa.Array, marks: str) -> bool:
    """A quick look that spares most columns a pass with a regular expression."""
    data = bytes(characters(texts)[0])
    return any(mark.encode() in data for mark in marks)


def _lines(columns: list[pa.Array]) -> bytes:
    *cells, last = map(_cells, columns)
    return bytes(characters(joined(*cells, joined(last, "\n"), separator=","))[0])


def _cells(column: pa.Array) -> pa.Array:
    if not pa.types.is_string(column.type):
        return column.cast(pa.string())
    if not _holds_any(column, f"=+@-{_NEEDS_QUOTES}"):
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
