"""Cells as numbers, read with a decimal point and with a decimal comma.

A million numbers have only a few shapes, such as `$9,999.99`. Python works out what each shape
means, and pyarrow then converts the bare digits of all the cells at once.
"""

import re
from collections import Counter
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.columns.formats import Candidates
from logit_lab.reading.arrow import characters, from_characters, matches, to_numpy, where
from logit_lab.reading.header import NO_VALUE
from logit_lab.reading.names import name_key

_CURRENCY = (
    r"(?:us|[racs]|hk|nz)?[$€£¥₹₩₽₺₪₫₴₦₱฿元円]|usd|eur|gbp|chf|cad|aud|jpy|cny|inr|sek|nok|dkk|pln"
    r"|czk|huf|brl|mxn|zar|rub|(?:rs|rp|kr|fr|руб)\.?|zł|kč|lei"
)
_UNIT = (
    r"(?:[kmμn]?g|[kcmμn]?m|[mdμ]?l|[mμ]?mol|i?u|lbs?|oz|ft|in|mi)(?:/(?:[dm]?l|kg|[hsm]|min|day))?"
    r"|(?:year|yr|month|mo|week|wk|day|hour|hr|minute|min|second|sec|mile|point|pt)s?"
    r"|jahre?|monate?|ans?|años?|岁|歳|°[cf]?|h|m?s"
    r"|mmhg|bpm|mph|kmpl|kcal|kwh?|b?hp|cc|[mg]b|sq ?ft"
)
_DECORATED = re.compile(
    rf"'?(?:[<>≤≥]=? ?)?(?P<before>[-+(]?) ?(?:(?:{_CURRENCY}) ?(?P<between>[-+(]?))?"
    r"(?P<numeral>[\d.,](?:[\d.,' ]*[\d.,])?(?:e[+-]?\d+)?)(?:(?<=[.,])--?)?"  # 12,- is no debt
    rf" ?(?:{_CURRENCY}|%|(?P<unit>{_UNIT})\.?)?(?P<after>[-)]?)",
    re.ASCII,
)
_ACCOUNTING_ZERO = re.compile(rf"(?:{_CURRENCY}) ?-|- ?(?:{_CURRENCY})")
# A raised digit after two digits may be a power of 10 rather than a footnote.
_FOOTNOTE = re.compile(r"(?:[*†‡¹]+|\[\w\w?\]|(?<!^\d\d)[²³⁴-⁹])\s*$|(?<=m)²")
# Digits may be grouped in threes, or in India's twos.
_NUMERALS = {
    ".": re.compile(r"(\d*|\d{1,3}([, ']\d{3})+|\d\d?(,\d\d)+,\d{3})(\.\d*)?(e.+)?"),
    ",": re.compile(r"(\d*|\d{1,3}([. ']\d{3})+)(,\d*)?(e.+)?"),
}
_TO_FLOAT = pc.CastOptions.safe(pa.float64())
_DIGITS = b"0123456789"
_TO_SHAPE = bytes.maketrans(_DIGITS, b"9" * 10)
_TO_POINT = bytes.maketrans(b",E", b".e")
_BLANK_SHAPES = {word.encode().translate(_TO_SHAPE).decode() for word in NO_VALUE}


class _Numeral(NamedTuple):
    """A number is `sign * float(digits)`. Below `least`, it would be a misreading of `0,435`."""

    digits: str = ""
    sign: float = np.nan
    least: float = 0.0
    unit: str = ""


def plain_numbers(cells: pa.Array, mark: str = ".") -> np.ndarray | None:
    """The cells as numbers if each is plainly written or blank: the usual and the quick case.

    It takes a quarter off the wait for a table of numbers.
    """
    text, ends = characters(cells)
    if not len(text):
        return None
    letters = np.frombuffer(text, np.uint8)
    if mark == ",":
        # The two marks' codes differ in one bit, so this swaps them, and a point fails to read.
        swapped = (letters | 2 == ord(".")).view(np.uint8)
        swapped += swapped
        swapped ^= letters
        text = swapped.data
    filled = (letters.take(ends[1:] - 1) - ord("0") < 10) & (ends[1:] > ends[:-1])
    others = () if (whole := filled.all()) else where(cells, ~filled).unique().to_pylist()
    if not all(name_key(cell) in NO_VALUE for cell in others):
        return None
    if mark == "," or not whole:
        cells = from_characters(text, ends, None if whole else filled)
    try:
        if len(cells) > 1000:
            _cast(cells[:50], filled[:50])  # pyarrow is slow to fail: it words each cell's error
        values = _cast(cells, filled)
    except pa.ArrowInvalid:
        return None
    return None if np.isinf(values).any() else values


def number_readings(cells: pa.Array, native: bool = False) -> Candidates:
    """The cells as numbers, under each decimal mark that makes sense of them."""
    text, ends = characters(cells)
    coded = from_characters(bytes(text).translate(_TO_SHAPE), ends).dictionary_encode()
    shapes, shape_of = coded.dictionary.to_pylist(), to_numpy(coded.indices).astype(np.intp)
    parses = {mark: [_parse_numeral(shape, mark) for shape in shapes] for mark in _NUMERALS}

    def read(mark: str) -> np.ndarray:
        values = _read(cells, shapes, shape_of, _in_one_unit(parses[mark], shape_of), mark)
        if any(percent := ["%" in shape or "％" in shape for shape in shapes]):
            _scale_percentages(values, np.array(percent)[shape_of])
        return values

    def is_distinct(mark: str, other: str) -> bool:
        pairs = zip(parses[mark], parses[other], strict=True)
        return any(this.digits not in ("", that.digits) for this, that in pairs)

    # A mark is worth reading with only if it makes sense of some shape in its own way.
    readings = {mark: read(mark) for mark, other in permutations(".,") if is_distinct(mark, other)}
    if native and len(readings) == 2:
        stored = np.array([bool(re.fullmatch(r"-?9+\.9+(e.9+)?", s)) for s in shapes])[shape_of]
        readings[","][stored] = readings["."][stored]
    blank = np.array([name_key(shape) in _BLANK_SHAPES for shape in shapes], bool)
    return readings or dict.fromkeys(".,", read(".")), blank[shape_of]


def censored_cells(cells: pa.Array, blank: np.ndarray) -> np.ndarray | None:
    """Which numbers are written as a limit, as in `<3`; None if there are none."""
    text = bytes(characters(cells)[0])
    if not any(sign.encode() in text for sign in "<>≤≥"):
        return None
    censored = matches(cells, "[<>≤≥]") & ~blank
    return censored if censored.any() else None


def unit_of(cell: str) -> str:
    """A cell's unit: the `kg` of `70 kg`."""
    return _parse_numeral(cell, ".").unit or _parse_numeral(cell, ",").unit


def _in_one_unit(parses: list[_Numeral], shape_of: np.ndarray) -> list[_Numeral]:
    """Pounds cannot be read among kilograms, nor among bare numbers, whose unit is not known."""
    if not any(parsed.unit for parsed in parses):
        return parses
    units: Counter[str] = Counter()
    for parsed, count in zip(parses, np.bincount(shape_of), strict=True):
        units[parsed.unit] += count * bool(parsed.digits)
    usual = units.most_common(1)[0][0]
    return [parsed if parsed.unit in ("", usual) else _Numeral() for parsed in parses]


def _read(
    cells: pa.Array, shapes: list[str], shape_of: np.ndarray, parses: list[_Numeral], mark: str
) -> np.ndarray:
    """Drops everything but the digits and the mark from all the cells, and converts the rest."""
    digits = [parsed.digits.encode() for parsed in parses]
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

    signs, least = np.array([m.sign for m in parses]), np.array([m.least for m in parses])
    if (odd := ~quick & ~np.isnan(signs)).any():  # such as full-width digits
        rows = odd[shape_of]
        spelled = where(cells, rows).dictionary_encode()
        read = [float(_parse_numeral(c, mark).digits) for c in spelled.dictionary.to_pylist()]
        values[rows] = np.array(read)[to_numpy(spelled.indices)]
    if least.any():
        values[values < least[shape_of]] = np.nan
    values[np.isinf(values)] = np.nan
    values *= signs[shape_of]
    return values


def _parse_numeral(cell: str, mark: str) -> _Numeral:
    if len(cell) > 300 or re.search("[⁰¹²³⁴-⁹]", cell := _FOOTNOTE.sub("", cell)):
        return _Numeral()
    key = re.sub("[‐‒—]", "-", name_key(cell))
    if _ACCOUNTING_ZERO.fullmatch(key):
        return _Numeral("0", 1.0)
    parts = _DECORATED.fullmatch(key)
    numeral = parts and _NUMERALS[mark].fullmatch(parts["numeral"])
    if not (parts and numeral and re.match(r"\D?\d", parts["numeral"])):
        return _Numeral()
    signs = parts["before"] + (parts["between"] or "") + parts["after"]
    millions = parts["unit"] == "m" and ("M" in cell or parts["between"] is not None)
    if signs not in ("", "+", "-", "()") or millions:
        return _Numeral()
    whole = re.sub(r"\D", "", numeral[1])
    return _Numeral(
        whole + numeral[0].removeprefix(numeral[1]).replace(",", "."),
        -1.0 if signs in ("-", "()") else 1.0,
        0.0 if whole == numeral[1] else 10.0 ** (len(whole) - 1),
        re.sub(r"(?<=\w\w)s$|(?<=jahr)e|(?<=monat)e", "", parts["unit"] or ""),
    )


def _cast(cells: pa.Array, valid: np.ndarray) -> np.ndarray:
    cast = pc.call_function("cast", [cells], _TO_FLOAT)
    values = np.frombuffer(cast.buffers()[1], float, len(cells))
    values[~valid] = np.nan
    return values


def _scale_percentages(values: np.ndarray, percent: np.ndarray) -> None:
    """45% is 0.45, as a workbook stores it. A bare 50 beside it has only lost its sign."""
    bare = values[~percent & ~np.isnan(values)]
    if not (np.abs(bare) > 1).any():
        values[percent] /= 100
    elif percent.sum() >= len(bare):
        values /= 100
