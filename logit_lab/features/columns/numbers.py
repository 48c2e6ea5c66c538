"""Cells as numbers, read with a decimal point and with a decimal comma.

A million numbers have only a few shapes, such as `$9,999.99`. Python works out what each shape
means, and pyarrow then converts the bare digits of all the cells at once.
"""

import re
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from logit_lab.reading.arrow import characters, from_characters, to_numpy, where
from logit_lab.reading.header import NO_VALUE
from logit_lab.reading.names import name_key

_CURRENCY = (
    r"(?:us|[racs]|hk|nz)?[$€£¥₹₩₽₺₪₫₴₦₱฿元円]"
    r"|usd|eur|gbp|chf|cad|aud|jpy|cny|inr|rs\.?|kr\.?|zł|kč"
)
_DECORATED = re.compile(
    rf"(?P<before>[-+(]?) ?(?:(?:{_CURRENCY}) ?(?P<between>[-(]?))?"
    rf"(?P<numeral>[\d.,](?:[\d.,' ]*[\d.,])?(?:e[+-]?\d+)?) ?(?:{_CURRENCY}|%)?(?P<after>[-)]?)",
    re.ASCII,
)
# Digits may be grouped in threes, or in India's twos.
_NUMERALS = {
    ".": re.compile(r"(\d*|\d{1,3}([, ']\d{3})+|\d\d?(,\d\d)+,\d{3})(\.\d*)?(e.+)?"),
    ",": re.compile(r"(\d*|\d{1,3}([. ']\d{3})+)(,\d*)?(e.+)?"),
}
_DIGITS = b"0123456789"
_TO_SHAPE = bytes.maketrans(_DIGITS, b"9" * 10)
_TO_POINT = bytes.maketrans(b",E", b".e")
_BLANK_SHAPES = {word.encode().translate(_TO_SHAPE).decode() for word in NO_VALUE}


class _Meaning(NamedTuple):
    """A number is `sign * float(digits)`. Below `least`, it would be a misreading of `0,435`."""

    digits: str = ""
    sign: float = np.nan
    least: float = 0.0


def plain_numbers(cells: pa.Array) -> np.ndarray | None:
    """The cells as numbers if each is plainly written or blank: the usual and the quick case."""
    text, ends = characters(cells)
    if not len(text):
        return None
    last = np.frombuffer(text, np.uint8).take(ends[1:] - 1)
    filled = (last >= ord("0")) & (last <= ord("9")) & (ends[1:] > ends[:-1])
    if not filled.all():
        if not all(name_key(c.as_py()) in NO_VALUE for c in where(cells, ~filled).unique()):
            return None
        cells = from_characters(text, ends, filled)
    try:
        if len(cells) > 1000:
            cells[:50].cast(pa.float64())  # pyarrow is slow to fail: it words each cell's error
        values = _cast(cells, filled)
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else values


def number_readings(
    cells: pa.Array, native: bool = False
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """For each decimal mark, the cells' values (NaN if unreadable); and which cells are blank."""
    text, ends = characters(cells)
    coded = from_characters(bytes(text).translate(_TO_SHAPE), ends).dictionary_encode()
    shapes, shape_of = coded.dictionary.to_pylist(), to_numpy(coded.indices).astype(np.intp)
    meanings = {mark: [_meaning(shape, mark) for shape in shapes] for mark in _NUMERALS}

    def read(mark: str) -> np.ndarray:
        values = _read(cells, shapes, shape_of, meanings[mark], mark)
        if any(percent := ["%" in shape or "％" in shape for shape in shapes]):
            _scale_percentages(values, np.array(percent)[shape_of])
        return values

    def is_telling(mark: str, other: str) -> bool:
        pairs = zip(meanings[mark], meanings[other], strict=True)
        return any(this.digits not in ("", that.digits) for this, that in pairs)

    # A mark is worth reading with only if it makes sense of some shape in its own way.
    readings = {mark: read(mark) for mark, other in permutations(".,") if is_telling(mark, other)}
    if native and len(readings) == 2:
        stored = np.array([bool(re.fullmatch(r"-?9+\.9+(e.9+)?", s)) for s in shapes])[shape_of]
        readings[","][stored] = readings["."][stored]
    blank = np.array([name_key(shape) in _BLANK_SHAPES for shape in shapes], bool)
    return readings or dict.fromkeys(".,", read(".")), blank[shape_of]


def _read(
    cells: pa.Array, shapes: list[str], shape_of: np.ndarray, meanings: list[_Meaning], mark: str
) -> np.ndarray:
    """Drops everything but the digits and the mark from all the cells, and converts the rest."""
    digits = [meaning.digits.encode() for meaning in meanings]
    kept = _DIGITS + mark.encode() + b"eE+-" * any(b"e" in numeral for numeral in digits)
    dropped = bytes(range(256)).translate(None, kept)
    bare = [shape.encode().translate(_TO_POINT, dropped) for shape in shapes]
    quick = np.array(
        [b"" != d == b.removeprefix(b"-") for d, b in zip(digits, bare, strict=True)], bool
    )

    ends = np.zeros(len(cells) + 1, np.int32)
    np.cumsum(np.array([*map(len, bare)], np.int32)[shape_of], out=ends[1:])
    text, valid = bytes(characters(cells)[0]).translate(_TO_POINT, dropped), quick[shape_of]
    values = np.abs(_cast(from_characters(text, ends, valid), valid))

    signs, least = np.array([m.sign for m in meanings]), np.array([m.least for m in meanings])
    if (odd := ~quick & ~np.isnan(signs)).any():  # such as full-width digits
        rows = odd[shape_of]
        values[rows] = [float(_meaning(c, mark).digits) for c in where(cells, rows).to_pylist()]
    if least.any():
        values[values < least[shape_of]] = np.nan
    values[np.isinf(values)] = np.nan
    values *= signs[shape_of]
    return values


def _meaning(cell: str, mark: str) -> _Meaning:
    parts = _DECORATED.fullmatch(name_key(cell)) if len(cell) < 300 else None
    numeral = parts and _NUMERALS[mark].fullmatch(parts["numeral"])
    if not (parts and numeral and re.match(r"\D?\d", parts["numeral"])):
        return _Meaning()
    signs = parts["before"] + (parts["between"] or "") + parts["after"]
    if signs not in ("", "+", "-", "()"):
        return _Meaning()
    whole = re.sub(r"\D", "", numeral[1])
    return _Meaning(
        whole + numeral[0].removeprefix(numeral[1]).replace(",", "."),
        -1.0 if signs in ("-", "()") else 1.0,
        0.0 if whole == numeral[1] else 10.0 ** (len(whole) - 1),
    )


def _cast(cells: pa.Array, valid: np.ndarray) -> np.ndarray:
    values = np.frombuffer(cells.cast(pa.float64()).buffers()[1], float, len(cells))
    return values if valid.all() else np.where(valid, values, np.nan)


def _scale_percentages(values: np.ndarray, percent: np.ndarray) -> None:
    """45% is 0.45, as a workbook stores it. A bare 50 beside it has only lost its sign."""
    bare = values[~percent & ~np.isnan(values)]
    if not (np.abs(bare) > 1).any():
        values[percent] /= 100
    elif percent.sum() >= len(bare):
        values /= 100
