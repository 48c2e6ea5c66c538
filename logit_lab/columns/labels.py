"""Cells as categories: which spellings are one label, which are blank, and their order."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Context, Decimal

import numpy as np

from logit_lab.columns.formats import ColumnFormat, Labels
from logit_lab.reading import Column, name_key
from logit_lab.reading.header import BLANKS
from logit_lab.reading.names import tidy

# A comma before exactly three digits may group thousands, so such a label stays as it is.
_NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+|\d+,(?!\d{3}$)\d+)(e[+-]?\d{1,2})?", re.ASCII)
SHORT_FORMS = {"y": "yes", "n": "no"}
_EXACT = Context(prec=200)
_SIGNS_FIRST = {ord(sign): i for i, sign in enumerate(" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$")}
_PLACE_NAME = re.compile(r"region|countr|continent|market|territor|geo|zone|element")
_REGION_CODES = {"EU", "EMEA", "APAC", "LATAM", "AS", "SA", "AF", "OC", "ZA", "US", "ASIA", "EUR"}


def label_key(label: str) -> str:
    """A label's normal form: the same for each spelling, whatever file or column it is in.

    Part of model format 1, which stores these keys: version 1 files need exactly this mapping.
    """
    key = name_key(label)
    if _NUMERAL.fullmatch(key):
        number = Decimal(key.replace(",", "."))
        return f"{number.normalize(_EXACT):f}" if number else "0"
    if len(key) == 2 and key[0] == key[1]:
        return tidy(label)  # the genotypes AA, Aa and aa differ only in case
    key = key.rstrip(". ") or key
    return SHORT_FORMS.get(key, key)


_BLANK_KEYS = {*map(label_key, BLANKS)}


@dataclass(frozen=True)
class Levels(Labels):
    """Labels with a code for each spelling, not each row, and whether NA was one of them."""

    na_is_label: bool


def read_levels(column: Column, format: ColumnFormat) -> Levels:
    """A column's levels in sorted order, each under its commonest spelling."""
    spellings = column.spellings.to_pylist()
    key_of = {spelling: label_key(spelling) for spelling in dict.fromkeys(spellings)}
    tally = dict.fromkeys(key_of, 0)
    if len(set(key_of.values())) < len(key_of):  # some labels have several spellings
        for spelling, count in zip(spellings, column.counts.tolist(), strict=True):
            tally[spelling] += count

    na_is_label = format.na_is_label
    if na_is_label is None:
        is_place = _PLACE_NAME.search(column.name.lower()) and "na" in key_of.values()
        na_is_label = bool(is_place or _REGION_CODES.intersection(map(str.strip, tally)))
    blank = _BLANK_KEYS - {"na"} if na_is_label else _BLANK_KEYS

    commonest = {key_of[spelling]: spelling for spelling in sorted(tally, key=tally.__getitem__)}
    keys = sorted(commonest.keys() - blank - {*map(label_key, format.missing)}, key=_sort_key)
    level = {key: i for i, key in enumerate(keys)}
    codes = np.array([level.get(key_of[spelling], -1) for spelling in spellings], np.int32)
    return Levels(codes, tuple(tidy(commonest[key]) for key in keys), tuple(keys), na_is_label)


def _sort_key(key: str) -> tuple[float, str, str]:
    """As R sorts: numbers by value, then signs, digits and letters, whatever their accents."""
    if _NUMERAL.fullmatch(key):
        return float(key.replace(",", ".")), "", key
    bare = key.lower()
    if not bare.isascii():
        decomposed = unicodedata.normalize("NFD", bare)
        bare = "".join(c for c in decomposed if not unicodedata.combining(c))
    return np.inf, bare.translate(_SIGNS_FIRST), key.swapcase()
