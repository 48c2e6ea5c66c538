"""The outlines of the sheets in an xls file: BIFF records in a compound file's stream."""

from dataclasses import replace
from struct import Struct, unpack_from

import numpy as np

from logit_lab.reading.request import Request
from logit_lab.reading.workbooks.outline import Outline, expand_runs
from logit_lab.reading.workbooks.shown import style_formats

_BOF, _EOF, _PASSWORD, _SHEET, _FORMAT, _STYLE, _ROW = 0x809, 0x0A, 0x2F, 0x85, 0x41E, 0xE0, 0x208
_CELLS = (0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E)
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
    for at in _records(book, 0):
        (kind,) = unpack_from("<H", book, at - 4)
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
    places = np.array(_records(book, start), int)
    # The 16-bit word that starts at each byte.
    words = np.ndarray(len(book) + 16, "<u2", book + bytes(17), strides=1)
    kinds, sizes = words[places - 4], words[places - 2].astype(int)
    # A run of numbers has a row and a first column, then a style and a value for each cell.
    counts = np.where(kinds == _RUN_OF_NUMBERS, sizes // 6 - 1, np.isin(kinds, _CELLS)).clip(0)
    records, within = expand_runs(counts)
    at = places[records]
    styles = words.take(at + 4 + 6 * within, mode="clip")
    outline = Outline.of(words[at].astype(int), words[at + 2] + within, styles, formats)
    hidden = places[(kinds == _ROW) & (words[places + 12] & _HIDDEN > 0)]
    return replace(outline, hidden_rows=words[hidden])


def _records(book: bytes, at: int) -> list[int]:
    """Where each record's content starts, in one substream but not in the charts inside it."""
    places, depth, end, read = [], 0, len(book) - 4, Struct("<HH").unpack_from
    while at <= end:
        kind, size = read(book, at)
        at += 4
        if kind == _BOF:
            depth += 1
        elif kind == _EOF:
            if (depth := depth - 1) <= 0:
                break
        elif depth == 1:
            places.append(at)
        at += size
    return places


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
