"""The outline of a sheet in an xlsx file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from itertools import chain, islice
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import numpy as np

from logit_lab.reading.workbooks.outline import MAX_INDEX, Cell, Outline, address
from logit_lab.reading.workbooks.shown import style_formats
from logit_lab.reading.workbooks.tags import BLOCK_BYTES, Tags, whole_rows

_PIECE_BYTES = 24 * 2**20
_PREFIX = re.compile(rb"<(\w+:)worksheet\b")
_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


class XlsxParts:
    """The parts of an xlsx file, found by their sheets' names."""

    def __init__(self, data: bytes) -> None:
        self.archive = ZipFile(BytesIO(data))
        self._members = {n.lower().replace("\\", "/"): n for n in self.archive.namelist()}
        links = fromstring(self._read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        self._sheets = {
            sheet.get("name", ""): "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
            for sheet in fromstring(self._read("xl/workbook.xml")).iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and link in targets
        }
        styles = fromstring(self._read("xl/styles.xml") or b"<none/>")
        codes = {
            int(code.get("numFmtId", 0)): code.get("formatCode", "")
            for code in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        used = [int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf")]
        self._formats = style_formats(used, codes)
        self._piece_blocks = _blocks_in_piece(self.archive)
        # Of the sheets worth loading in pieces, the last row before each block.
        self.long_sheets: dict[str, list[int]] = {}

    def _read(self, path: str) -> bytes:
        return self.archive.read(self._members[path]) if path in self._members else b""

    def _member(self, sheet: str) -> str | None:
        return self._members.get(self._sheets.get(sheet, "").lower())

    def _prefix(self, member: str) -> bytes:
        with self.archive.open(member) as stream:
            return found[1] if (found := _PREFIX.search(stream.read(2000))) else b""

    def _blocks(self, member: str) -> Iterator[bytes]:
        with self.archive.open(member) as stream:
            yield from whole_rows(stream, b"</" + self._prefix(member) + b"row>")

    def outline(self, sheet: str) -> Outline:
        """The outline of the sheet of this name."""
        if not (member := self._member(sheet)):
            return Outline()
        prefix, blocks, last_rows = self._prefix(member), [], [0]
        for xml in self._blocks(member):
            if prefix:
                xml = xml.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
            last_row, *block = _scan(Tags(xml), last_rows[-1], bool(self._formats))
            blocks.append(block)
            last_rows.append(last_row)
        rows, columns, styles, hidden, empty = map(np.concatenate, zip(*blocks, strict=True))
        del blocks
        if len(last_rows) > self._piece_blocks and (rows[1:] >= rows[:-1]).all():
            self.long_sheets[sheet] = last_rows
        outline = Outline.of(rows, columns, styles, self._formats)
        return replace(outline, hidden_rows=hidden, uncalculated=tuple(map(tuple, empty.tolist())))

    def without(self, sheet: str, cells: tuple[Cell, ...]) -> BytesIO | None:
        """The file with these cells of a sheet deleted, or None if some have no address there."""
        names = "|".join(map(address, cells))
        pattern = rf"""(?s)<((?:\w+:)?c)\s[^>]*?\br=["'](?:{names})["'][^>/]*>.*?</\1>"""
        content, n_deleted = re.subn(pattern.encode(), b"", self._read(self._sheets[sheet].lower()))
        return self._with_only(sheet, [content]) if n_deleted == len(cells) else None

    def pieces(self, sheet: str) -> Iterator[BytesIO]:
        """Files that each hold a run of a long sheet's rows, in their places.

        calamine takes about 100 bytes a cell to load a sheet, and cannot give rows as it goes.
        """
        member, last_rows, size = (
            self._member(sheet) or "",
            self.long_sheets[sheet],
            self._piece_blocks,
        )
        prefix, blocks = self._prefix(member), self._blocks(member)
        head = b"<%bworksheet><%bsheetData>" % (prefix, prefix)
        tail = b"</%bsheetData></%bworksheet>" % (prefix, prefix)
        for first in range(0, len(last_rows) - 1, size):
            # Rows need not be numbered, and are then counted on from this one.
            start = [head, b'<%brow r="%d"/>' % (prefix, last_rows[first])] * bool(first)
            end = [tail] * (first + size < len(last_rows) - 1)
            yield self._with_only(sheet, chain(start, islice(blocks, size), end))

    def _with_only(self, sheet: str, xml: Iterable[bytes]) -> BytesIO:
        """The file with this XML as a sheet's, and without the other sheets' cells."""
        with ZipFile(copy := BytesIO(), "w") as archive:
            for member in set(self.archive.namelist()) - set(map(self._member, self._sheets)):
                archive.writestr(member, self.archive.read(member))
            with archive.open(self._member(sheet) or "", "w", force_zip64=True) as stream:
                stream.writelines(xml)
        copy.seek(0)
        return copy


def _blocks_in_piece(archive: ZipFile) -> int:
    """Each piece has to load the shared strings again, so it is made larger than they are."""
    strings = (part.file_size for part in archive.infolist() if "sharedStrings" in part.filename)
    return max(_PIECE_BYTES, 2 * sum(strings)) // BLOCK_BYTES


def _scan(tags: Tags, last_row: int, styled: bool) -> tuple:
    """The last row; filled cells' rows, columns and styles; hidden rows; uncalculated cells."""
    row_tags, cell_tags = tags.named(b"row"), tags.named(b"c")
    row_numbers = _counted_on(np.r_[last_row + 1, tags.number(row_tags, b"r") + 1], 1) - 1
    columns, digits = tags.numbers(tags.values(cell_tags, b"r"), letters=True)
    rows = tags.numbers(digits)[0]
    if not rows.all():  # an address is optional
        owners = row_tags.searchsorted(cell_tags)
        rows = np.where(rows, rows, row_numbers[owners])
        columns = _counted_on(np.where(columns, columns, np.diff(owners, prepend=-1) > 0), 0)
    places = np.clip([rows - 1, columns - 1], 0, MAX_INDEX).astype(np.int32)

    # A cell is filled if it holds a value, an inline string or a formula.
    filled = np.isin(tags.text[tags.starts[cell_tags + 1] + 1], list(b"vif"))
    styles = tags.number(cell_tags[filled], b"s") if styled else np.empty(0)
    hidden = np.isin(tags.text[tags.values(row_tags, b"hidden")], list(b"1t"))

    formulas = _NO_RESULT.finditer(tags.xml) if len(cell_tags) and len(tags.named(b"f")) else ()
    empty = tags.starts[cell_tags].searchsorted([found.start() for found in formulas]) - 1
    empty = empty[~tags.holds(tags.values(cell_tags[empty], b"t"), b"str")]
    return (
        int(row_numbers[-1]),
        *places[:, filled],
        styles.astype(np.uint16),
        row_numbers[1:][hidden] - 1,
        places.T[empty],
    )


def _counted_on(numbers: np.ndarray, absent: int) -> np.ndarray:
    """The numbers, with each `absent` one replaced by one more than the number before it."""
    places = np.arange(len(numbers))
    given = np.maximum.accumulate(np.where(numbers == absent, 0, places))
    return numbers[given] + places - given
