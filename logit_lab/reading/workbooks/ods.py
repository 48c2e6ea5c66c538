"""The outlines of the sheets in an OpenDocument file."""

import re
from collections import defaultdict
from dataclasses import replace
from html import unescape
from io import BytesIO
from zipfile import ZipFile

import numpy as np

from logit_lab.reading.request import Request
from logit_lab.reading.workbooks.outline import MAX_INDEX, Outline, expand_runs
from logit_lab.reading.workbooks.shown import DATE_ORDERS, TIME_OF_DAY, padding_of
from logit_lab.reading.workbooks.tags import Tags, whole_rows

_SHEET = re.compile(rb"<table:table(?=[\s>])")
_NAME = re.compile(rb"""table:name=(["'])(.*?)\1""")
_BYTES_A_CELL = 16  # in the least XML that could hold it unrepeated


def ods_outlines(data: bytes, request: Request) -> dict[str, Outline]:
    """Each sheet's outline, by name."""
    sheets: defaultdict[str, _Sheet] = defaultdict(_Sheet)
    name, n_filled = "", 0
    with ZipFile(BytesIO(data)).open("content.xml") as stream:
        for block in whole_rows(stream, b"</table:table-row>"):
            for i, xml in enumerate(_SHEET.split(block)):
                if i and (found := _NAME.search(xml)):
                    name = unescape(found[2].decode(errors="replace"))
                n_filled += sheets[name].add(Tags(xml))
                request.check_size(n_filled * _BYTES_A_CELL, " once unpacked")
    return {name: sheet.outline() for name, sheet in sheets.items()}


class _Sheet:
    """One sheet's cells as they are met. A row or a cell may stand for many like it."""

    def __init__(self) -> None:
        self.n_rows = 0
        self.styles = {name: i for i, name in enumerate(("", TIME_OF_DAY, *DATE_ORDERS))}
        self.runs: list[np.ndarray] = []  # row, column, height, width, style, rows merged
        self.hidden: list[np.ndarray] = []  # row, height

    def add(self, tags: Tags) -> int:
        """Take in a block of rows, and count its filled cells."""
        row_tags = tags.named(b"table:table-row")
        kinds = (b"table:table-cell", b"table:covered-table-cell")
        cells = np.sort(np.concatenate([*map(tags.named, kinds)]))
        cells = cells[cells > row_tags.min(initial=len(tags.starts))]
        heights = np.maximum(tags.number(row_tags, b"table:number-rows-repeated"), 1)
        widths = np.maximum(tags.number(cells, b"table:number-columns-repeated"), 1)
        rows, lefts = self.n_rows + heights.cumsum() - heights, widths.cumsum() - widths
        owners = row_tags.searchsorted(cells) - 1
        columns = lefts - lefts[owners.searchsorted(owners)]
        self.n_rows += int(heights.sum())

        visibility = tags.text[tags.values(row_tags, b"table:visibility")]
        self.hidden.append(np.array([rows, heights])[:, np.isin(visibility, list(b"cf"))])
        types = tags.text[tags.values(cells, b"office:value-type")]
        styles = self._styles(tags, cells, types)
        merged = tags.number(cells, b"table:number-rows-spanned")
        merged[tags.number(cells, b"table:number-columns-spanned") > 1] = 0
        runs = np.array([rows[owners], columns, heights[owners], widths, styles, merged])
        self.runs.append(np.minimum(runs[:, types > 0], MAX_INDEX).astype(np.int32))
        return int((runs[2] * runs[3].astype(float))[types > 0].sum())

    def _styles(self, tags: Tags, cells: np.ndarray, types: np.ndarray) -> np.ndarray:
        """A cell's number format, as the text that it shows gives it away."""
        styles, shown = np.zeros(len(cells), int), tags.starts[cells + 1]
        padded = (types == ord("f")) & tags.holds(shown, b"<text:p>0")
        padded &= np.isin(tags.text[shown + len("<text:p>0")], list(b"0123456789"))
        for k in np.flatnonzero(padded):
            pattern = padding_of(re.sub(r"\d", "0", tags.content(cells[k] + 1)))
            styles[k] = self.styles.setdefault(pattern, len(self.styles))
        hours = tags.numbers(tags.values(cells, b"office:time-value") + len("PT"))[0]
        first = tags.numbers(shown + len("<text:p>"))[0]
        styles[(hours >= 24) & (first < 24)] = self.styles[TIME_OF_DAY]
        dates = tags.values(cells, b"office:date-value")
        month, day = (tags.numbers(dates + len(before))[0] for before in ("2024-", "2024-01-"))
        for order, part in zip(DATE_ORDERS, (day, month), strict=True):
            styles[(day != month) & (first == part)] = self.styles[order]
        return styles

    def outline(self) -> Outline:
        """The outline of all the rows taken in."""
        rows, columns, heights, widths, styles, merged = np.hstack(self.runs)
        runs, within = expand_runs(heights * widths)
        down, across = np.divmod(within, widths[runs])
        formats = {style: pattern for pattern, style in self.styles.items() if pattern}
        outline = Outline.of(rows[runs] + down, columns[runs] + across, styles[runs], formats)
        firsts, sizes = np.hstack(self.hidden)
        runs, within = expand_runs(np.clip(outline.corner[0] + 1 - firsts, 0, sizes))
        spans = np.array([rows, columns, merged]).T[merged > 1].tolist()
        merges = [((i, j), (i + height - 1, j)) for i, j, height in spans]
        return replace(outline, hidden_rows=firsts[runs] + within, merges=merges)
