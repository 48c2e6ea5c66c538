"""Splits delimited text into cells, forgiving stray quotes, and finds the separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import BytesIO, TextIOWrapper

import numpy as np

from logit_lab.reading.header import HEAD_ROWS, count_expected, is_value
from logit_lab.reading.lines import has_valid_quoting
from logit_lab.reading.request import Request

# In order of preference: a comma or a space is the likeliest to be part of a cell.
_SEPARATORS = ("\t", ";", "|", ",", " ", "")
_UNIT_SEPARATOR = "\x1f"
_MAX_LINE_CHARS = 2**23
_HEAD_CHARS = 2**19

csv.field_size_limit(_MAX_LINE_CHARS)


def with_doubled_quotes(data: bytes) -> bytes:
    """Standard CSV, from text in which a backslash escapes quotes, as MySQL's does."""

    def is_sound(text: bytes) -> bool:
        return has_valid_quoting(np.frombuffer(text, np.uint8), "\t;|,")

    if b"\\" not in data or b'\\"' not in data or is_sound(data):
        return data
    doubled = re.sub(rb'\\(["\\\r\n])', lambda found: found[1].replace(b'"', b'""'), data)
    return doubled if is_sound(doubled) else data


def is_prose(rows: list[tuple[list[str], str]], separator: str) -> bool:
    """Whether these first records are sentences, which the separator does not split evenly."""
    lines = [text.strip() for cells, text in rows if any(cells)]
    if separator not in ("", " ", ",") or any(re.search(r",[^\s\d]", line) for line in lines):
        return False
    words = " ".join(lines).split()
    wordy = len(words) >= 4 * len(lines) > 0 and sum(map(is_value, words)) < len(words) / 4
    widths = Counter(len(cells) for cells, _ in rows if any(cells))
    even = len(lines) > 2 and any(n > 1 and widths[n] >= 0.7 * len(lines) for n in widths)
    closed = sum(line[-1:] in ".!?" for line in lines) >= len(lines) / 2
    return wordy and not even and (closed or len(lines) > 2)


def records(data: bytes, separator: str, request: Request) -> Iterator[tuple[list[str], str]]:
    """Each row's cells, and the text that they came from.

    A quote that is never closed properly would swallow the rows after it, so those lines are
    read one at a time instead.
    """
    stream = TextIOWrapper(BytesIO(data), "utf-8", newline="")
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := stream.readline(_MAX_LINE_CHARS):
            if len(line) == _MAX_LINE_CHARS:
                raise request.error("has a line of millions of characters. Is it a table?")
            taken.append(line)
            yield line.replace("\t", " ").strip() + "\n" if separator == " " else line

    delimiter = separator or _UNIT_SEPARATOR
    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            yield next(reader), "".join(taken)
        except csv.Error:
            yield from ((_split_line(line, delimiter), line) for line in taken)
        except StopIteration:
            return
        taken.clear()


def _split_line(line: str, delimiter: str) -> list[str]:
    line = line.strip() if delimiter == " " else line.rstrip("\r\n")
    quote = None if line.count('"') % 2 else '"'
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, quotechar=quote))


def head(data: bytes, separator: str, request: Request) -> list[tuple[list[str], str]]:
    """The first records: enough to judge the layout by, however wide they are."""
    first, size, n_filled = [], 0, 0
    wanted = HEAD_ROWS + (request.options.header_row or 0)
    for cells, text in records(data, separator, request):
        first.append((cells, text))
        size, n_filled = size + len(text), n_filled + any(cells)
        if n_filled >= wanted or (size > _HEAD_CHARS and len(first) > wanted - HEAD_ROWS + 5):
            break
    return first


def find_separator(data: bytes, request: Request) -> str:
    """The separator that reveals the most expected columns, else that gives the most even rows."""
    if declared := re.match(rb'"?sep=([\t;|, ])', data):
        return declared[1].decode()

    def score(separator: str) -> tuple[int, float]:
        if separator.encode() not in data[:_HEAD_CHARS]:
            return 0, 0
        rows = [cells for cells, _ in head(data, separator, request) if any(cells)]
        found = max((count_expected(row, request) for row in rows[:20]), default=0)
        if separator:
            return found, _consistency(rows, separator)
        return found, 2 if found else 0.3

    return max(_SEPARATORS, key=score)


def _consistency(rows: list[list[str]], separator: str) -> float:
    """The share of rows that have the commonest number of cells, if that is two or more."""
    rows = [row for row in rows if not row[0].startswith(("#", "```"))] or rows
    split = [row for row in rows if len(row) > 1]
    if separator == " ":
        split = [row for row in split if all(map(_is_single_token, row[:50]))]
    widths = Counter(map(len, split))
    share = max(widths.values(), default=0) / max(len(rows), 1)
    # Decimal commas split rows evenly too, but leave no row of names with that many cells.
    usual = (row for row in split[:50] if widths[len(row)] == max(widths.values()))
    named = any(not re.search(r"\b\d", " ".join(row)) for row in usual)
    return 0 if separator == " " and share < 0.6 else share * (1 if named else 0.85)


def _is_single_token(cell: str) -> bool:
    """Whether a word between spaces is free of other separators, a decimal comma apart."""
    marks = len(re.findall("[,;|]", cell))
    return not marks or (marks == 1 and is_value(cell) and bool(re.search(r"\d,\d", cell)))
