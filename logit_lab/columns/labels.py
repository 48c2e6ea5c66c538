"""Cells as categories: which spellings are one label, which are blank, and their order."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal

import numpy as np

from logit_lab.columns.formats import ColumnFormat, Labels
from logit_lab.columns.order import natural_order
from logit_lab.reading import Column, name_key
from logit_lab.reading.arrow import is_among
from logit_lab.reading.header import BLANKS
from logit_lab.reading.names import tidy

# A comma before exactly three digits may group thousands, so such a label stays as it is.
_NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+|\d+,(?!\d{3}$)\d+)(e[+-]?\d{1,2})?", re.ASCII)
SHORT_FORMS = {"y": "yes", "n": "no"}
TRUTHS = {"yes": 1, "true": 1, "1": 1, "no": 0, "false": 0, "0": 0}
_PADDED = re.compile(r"0\d+(\.\d+)?", re.ASCII)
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


BLANK_KEYS = {*map(label_key, BLANKS)}


@dataclass(frozen=True)
class Levels(Labels):
    """Labels with a code for each spelling, not each row, and whether NA was one of them."""

    na_is_label: bool = False


def split_codes(column: Column, typed: Sequence[str]) -> tuple[str, ...]:
    """Codes for missing, one by one: `98,99` is two, unless some cell holds it as one number."""
    codes: list[str] = []
    for text in map(str.strip, typed):
        parts, forms = re.split(r"\s*[;,]\s*|\s+", text), [text]
        if re.fullmatch(r"-?\d{1,3}(,\d{3})+", text):
            forms += ["".join(parts), "".join(parts) + ".0"]
        is_list = len(parts) > 1 and all(map(_NUMERAL.fullmatch, parts))
        codes += parts if is_list and not is_among(column.spellings, forms).any() else [text]
    return tuple(codes)


def missing_keys(format: ColumnFormat) -> set[str]:
    """The keys of the format's codes for missing, and of their labels."""
    keys = {*map(label_key, format.missing)}
    return keys | {label_key(text) for code, text in format.value_labels if label_key(code) in keys}


def read_levels(column: Column, format: ColumnFormat) -> Levels:
    """A column's levels in order, each under its commonest spelling."""
    pairs = () if column.order else format.value_labels or column.value_labels
    spellings = _with_labels(column, pairs)
    key_of = {spelling: label_key(spelling) for spelling in dict.fromkeys(spellings)}
    tally = dict.fromkeys(key_of, 0)
    if len(set(key_of.values())) < len(key_of):  # some labels have several spellings
        key_of |= _told_apart_by_zeros(key_of)
        for spelling, count in zip(spellings, column.counts.tolist(), strict=True):
            tally[spelling] += count

    na_is_label = format.na_is_label
    if na_is_label is None:
        is_place = _PLACE_NAME.search(column.name.lower()) and "na" in key_of.values()
        na_is_label = bool(is_place or _REGION_CODES.intersection(map(str.strip, tally)))
    blank = BLANK_KEYS - {"na"} if na_is_label else BLANK_KEYS

    commonest = {key_of[spelling]: spelling for spelling in sorted(tally, key=tally.__getitem__)}
    keys = sorted(commonest.keys() - blank - missing_keys(format), key=sort_key)
    scale = natural_order(keys)
    code_of = {label_key(label): label_key(code) for code, label in pairs}
    if column.order:
        place = {key_of.get(label): i for i, label in reversed(list(enumerate(column.order)))}
        keys.sort(key=lambda key: place.get(key, np.inf))
    elif pairs:
        # Numbers put an unlabelled code in its place; other codes come in the file's order.
        place = {key: i for i, key in enumerate(code_of)}
        keys.sort(key=lambda key: (sort_key(code_of.get(key) or key)[0], place.get(key, np.inf)))
    elif scale:
        keys = [*scale, *(key for key in keys if key not in scale)]
    level = {key: i for i, key in enumerate(keys)}
    return Levels(
        np.array([level.get(key_of[spelling], -1) for spelling in spellings], np.int32),
        tuple(tidy(commonest[key]) for key in keys),
        tuple(keys),
        ordered=column.measure == "ordinal" or (bool(scale) and keys in (scale, scale[::-1])),
        file_codes=tuple(code_of.get(key, key) for key in keys) if pairs else (),
        na_is_label=na_is_label,
    )


def _with_labels(column: Column, pairs: tuple[tuple[str, str], ...]) -> list[str]:
    """The column's spellings, with each code replaced by its label."""
    spellings = column.spellings.to_pylist()
    if not pairs:
        return spellings
    keys = list(map(label_key, spellings))
    label_of = {label_key(code): label for code, label in pairs}
    labels, filled = {label_key(label) for _, label in pairs}, set(keys) - BLANK_KEYS
    # Where "2" is both a code and a label, the other cells say which.
    if column.value_labels or filled <= labels or not filled <= label_of.keys():
        label_of = {code: label for code, label in label_of.items() if code not in labels}
    return [label_of.get(key, spelling) for key, spelling in zip(keys, spellings, strict=True)]


def _padded_key(label: str) -> str:
    """`label_key`, but with any leading zeros kept."""
    return label.strip() if _PADDED.fullmatch(label.strip()) else label_key(label)


def _told_apart_by_zeros(key_of: dict[str, str]) -> dict[str, str]:
    """Keys of their own for codes such as 042 and 0042, where one column holds both."""
    padded = {spelling: _padded_key(spelling) for spelling in key_of}
    forms = Counter(key for key, _ in {(key_of[s], form) for s, form in padded.items()})
    return {spelling: form for spelling, form in padded.items() if forms[key_of[spelling]] > 1}


def match_labels(labels: Labels, known: Sequence[str]) -> list[int]:
    """Each label's position among the `known` keys of a model, or −1. Part of the model format.

    A label matches by its own key, else by its code in a statistics file, else as a word for yes
    or no, unless the model's labels are numbers on some other scale.
    """
    place = {key: i for i, key in enumerate(known)}
    synonyms = {}
    if not any(_NUMERAL.fullmatch(key) and key not in TRUTHS for key in known):
        for word, truth in TRUTHS.items():
            if len(alike := [key for key in known if TRUTHS.get(key) == truth]) == 1:
                synonyms[word] = place[alike[0]]
    positions = []
    for i, (label, key) in enumerate(zip(labels.labels, labels.keys, strict=True)):
        forms = (label, key, label_key(label)) if _PADDED.fullmatch(label) else (key,)
        found = (place[form] for form in (*forms, *labels.file_codes[i : i + 1]) if form in place)
        positions.append(next(found, synonyms.get(key, -1)))
    return positions


def positions_among(labels: Labels, named: Sequence[str]) -> list[int]:
    """Each label's position among those that a user `named`, in this file or another, or −1."""
    keys = {text: label_key(text) for text in named}
    keys |= _told_apart_by_zeros(keys)
    keys |= {text: key for text in named if (key := _padded_key(text)) in labels.keys}
    return match_labels(labels, [keys[text] for text in named])


def find_label(labels: Labels, typed: str) -> int | None:
    """The position of the label that a user named, by any spelling or by its code."""
    for keys in (labels.keys, labels.file_codes):
        for key in (_padded_key(typed), label_key(typed)):
            if key in keys:
                return keys.index(key)
    return None


def sort_key(key: str) -> tuple[float, str, str]:
    """As R sorts: numbers by value, then signs, digits and letters, whatever their accents."""
    if _NUMERAL.fullmatch(key):
        return float(key.replace(",", ".")), "", key
    bare = key.lower()
    if not bare.isascii():
        decomposed = unicodedata.normalize("NFD", bare)
        bare = "".join(c for c in decomposed if not unicodedata.combining(c))
    return np.inf, bare.translate(_SIGNS_FIRST), key.swapcase()
