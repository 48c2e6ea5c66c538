"""The outlines of the sheets in an xls file: BIFF records in a compound file's stream."""

from collections.abc import Iterator
from dataclasses import replace
from struct import unpack_from

import numpy as np

from logit_lab.reading.request import Request
from logit_lab.reading.workbooks.outline import Outline
from logit_lab.reading.workbooks.shown import style_formats

_BOF, _EOF, _PASSWORD, _SHEET, _FORMAT, _STYLE, _ROW = 0x809, 0x0A, 0x2F, 0x85, 0x41E, 0xE0, 0x208
_CELLS = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E}
_RUN_OF_NUMBERS = 0xBD
_BIFF8 = 0x600
_HIDDEN = 0x20


def xls_outlines(data: bytes, request: Request) -> dict[str, Outline]:
    """Each sheet's outline, by name."""
    streams = _streams(data)
    if "encryptedpackage" in streams:
        raise request.locked()
    if (book := streams.get("workbook") or streams.get("book")) is None:
        if streams.keys() & {"worddocument", "powerpoint document"}:
            raise request.not_a_table("a document")
        return {}
    unicode = unpack_from("<H", book, 4)[0] == _BIFF8
    starts, codes, used = {}, {}, []
    for kind, at, _ in _records(book, 0):
        if kind == _PASSWORD:
            raise request.locked()
        if kind == _SHEET:
            starts[_text(book, at + 7, book[at + 6], unicode)] = unpack_from("<I", book, at)[0]
        elif kind == _FORMAT:
            number, length = unpack_from("<HH" if unicode else "<HB", book, at)
            codes[number] = _text(book, at + 3 + unicode, length, unicode)
        elif kind == _STYLE:
            used.append(unpack_from("<H", book, at + 2)[0])
    formats = style_formats(used, codes)
    return {name: _outline(book, start, formats) for name, start in starts.items()}


def _outline(book: bytes, start: int, formats: dict[int, str]) -> Outline:
    cells: list[int] = []
    hidden: list[int] = []
    for kind, at, size in _records(book, start):
        if kind in _CELLS:
            cells += unpack_from("<HHH", book, at)
        elif kind == _RUN_OF_NUMBERS:
            row, first = unpack_from("<HH", book, at)
            run = unpack_from("<" + "H4x" * (size // 6 - 1), book, at + 4)
            for column, style in enumerate(run):
                cells += row, first + column, style
        elif kind == _ROW and unpack_from("<H", book, at + 12)[0] & _HIDDEN:
            hidden += unpack_from("<H", book, at)
    rows, columns, styles = np.array(cells, int).reshape(-1, 3).T
    return replace(Outline.of(rows, columns, styles, formats), hidden_rows=np.array(hidden, int))


def _records(book: bytes, at: int) -> Iterator[tuple[int, int, int]]:
    """The kind, place and size of each record of one substream, and of the charts inside it."""
    depth = 0
    while at + 4 <= len(book):
        kind, size = unpack_from("<HH", book, at)
        depth += (kind == _BOF) - (kind == _EOF)
        if depth <= 0:
            return
        if depth == 1:
            yield kind, at + 4, size
        at += 4 + size


def _text(book: bytes, at: int, length: int, unicode: bool) -> str:
    wide = unicode and unpack_from("B", book, at)[0] & 1
    letters = book[at + unicode : at + unicode + length * (1 + wide)]
    return letters.decode("utf-16-le" if wide else "latin-1", "replace")


def _streams(data: bytes) -> dict[str, bytes]:
    """A compound file's streams by lower-case name. Only a workbook's is given its content."""
    shift, n_tables, directory, cutoff, small_table, more = unpack_from("<30xH12xII4xII4xI", data)
    size = 2 ** min(shift, 12)
    body = data[size:]
    tables = list(unpack_from("<109I", data, 76))
    while len(tables) < min(n_tables, len(data) // size):
        *listed, more = unpack_from(f"<{max(size // 4, 2)}I", body, more * size)
        tables += listed
    table = b"".join(body[sector * size : (sector + 1) * size] for sector in tables[:n_tables])
    entries = _chain(body, size, table, directory)
    streams = {}
    for at in range(0, len(entries) - 127, 128):
        title, first, length = unpack_from("<64s52xII", entries, at)
        name = title.decode("utf-16-le", "replace").partition("\0")[0].lower()
        if name not in ("workbook", "book"):
            streams[name] = b""
        elif length >= cutoff:
            streams.setdefault(name, _chain(body, size, table, first))
        else:
            small = _chain(body, size, table, unpack_from("<I", entries, 116)[0])
            links = _chain(body, size, table, small_table)
            streams.setdefault(name, _chain(small, 64, links, first))
    return streams


def _chain(body: bytes, size: int, table: bytes, sector: int) -> bytes:
    """The sectors of one stream, which the allocation `table` links each to the next."""
    parts: list[bytes] = []
    while 4 * sector + 4 <= len(table) and len(parts) * size < len(body):
        parts.append(body[sector * size : (sector + 1) * size])
        (sector,) = unpack_from("<I", table, 4 * sector)
    return b"".join(parts)
