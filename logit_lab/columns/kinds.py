"""Decides from a column's cells and name whether it holds numbers, dates, labels, text or IDs."""

import math
import re
from collections import Counter
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.columns.choices import commonest_separator, find_separator
from logit_lab.columns.formats import ColumnFormat, Kind
from logit_lab.columns.headings import suggests
from logit_lab.columns.labels import BLANK_KEYS, label_key
from logit_lab.columns.parsing import levels, quantities
from logit_lab.columns.quantities import Quantities, parse_candidates
from logit_lab.reading import Column, Table
from logit_lab.reading.arrow import from_numpy, is_among, matches, strings, where
from logit_lab.reading.header import BLANKS

# More categories than this make a slow model that learns little from each.
MAX_CATEGORIES = 1_000
# Up to this many different values could be the codes of categories.
FEW_VALUES = 10
# It takes more different values than this to be sure of a name or an ID.
MANY_VALUES = 20
_SAMPLE = 60
_LONG = 5 * MAX_CATEGORIES
# What pandas and readr call the row numbers of a file that they read back.
_SAVED_INDEX = re.compile(r"Unnamed: 0(\.\d)?|\.\.\.1|level_0")
_PLAIN = re.compile(r"-?\d+([.,]\d+)?")
_CODES = re.compile(r"\d\d?(,\d\d?)?")
_PADDED = re.compile(r"^0\d{2,}$", re.MULTILINE)
_FIGURE = re.compile(r"^\D{0,5}\d[\d\W]*(e[+-]?\d+)?\D{0,9}$", re.IGNORECASE)
_SUFFIXED = re.compile(r"\W{0,2}\d[\d.,]*\s?([^\W\d]\D{0,9})?")
_DATED = re.compile(r"\d[-/.年 ]+\w+[-/.月, ]+\d|\d{4}[-/年]\d|\d/\d{4}|[^\W\d]{3}[-., ]*\d\d")
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


def decide_kind(table: Table, column: Column) -> Kind:
    """The kind of column that the cells, and then the heading, suggest."""
    if column.order:
        return "category"
    if table.sparse is not None and column.name != "label":
        return "number"
    # Most columns of a wide table open with a number, which saves taking a sample of each.
    first = column.cell(0) if len(column) else ""
    opens_with_number = bool(_PLAIN.fullmatch(first))
    if column.value_labels:
        return _kind_of_coded(column)
    may_list = not opens_with_number or _CODES.fullmatch(first)
    if may_list and find_separator(column, _sample(column)):
        return "choices"
    if opens_with_number or _may_hold(column, is_date=False):
        numbers = quantities(table, column, ColumnFormat(column.name, "number"))
        if _mostly_parses(column, numbers) and not _are_bands(numbers):
            return _kind_of_numbers(table, column, numbers)
    if _may_hold(column, is_date=True) and _holds_dates(table, column):
        return "date"
    return _kind_of_labels(column, _sample(column))


def separator_of(column: Column) -> str:
    """What stands between the options in the cells of a "choices" column."""
    return find_separator(column, _sample(column)) or commonest_separator(_sample(column))


def _kind_of_coded(column: Column) -> Kind:
    """Labels on a few values, such as the ends of a scale, leave a column one of numbers."""
    labels = {label_key(label) for _, label in column.value_labels}
    keys = set(map(label_key, pc.unique(column.spellings)[:_LONG].to_pylist())) - BLANK_KEYS
    bare = keys - labels
    if not all(map(_FIGURE.match, bare)) or (
        column.measure == "nominal" and len(keys) <= FEW_VALUES
    ):
        return "category"
    return "number" if len(bare) >= max(2, len(keys & labels) / 2) else "category"


def _are_bands(found: Quantities) -> bool:
    """Whether limits such as `<5` stand among so few other values that all are labels."""
    if found.censored is None:
        return False
    exact = found.values[~found.censored & ~found.blank]
    return len(np.unique(exact)) <= FEW_VALUES and not (exact % 1).any()


def label_counts(column: Column, format: ColumnFormat) -> tuple[int, int]:
    """The numbers of different labels and of blank rows."""

    def count() -> tuple[int, int]:
        distinct = column.spellings
        if column.codes is None and len(distinct) > _LONG:
            distinct = pc.unique(distinct)
        if len(distinct) <= _LONG:
            known = levels(column, format)
            return len(known.keys), column.count(known.codes < 0)
        # With so many, it is not worth a Python call for each to merge the spellings.
        blanks = [*BLANKS, *(code.strip().lower() for code in format.missing)]
        blank = is_among(column.spellings, blanks)
        n_blank_spellings = len(pc.unique(where(column.spellings, blank)))
        return len(distinct) - n_blank_spellings, column.count(blank)

    return column.memoize(("label counts", format.missing, format.na_is_label), count)


def non_numeric_cell(column: Column) -> str | None:
    """A cell that keeps a column which is not named as an ID from being one of quantities."""
    sample = _sample(column)
    figures = [found for found in map(_SUFFIXED.fullmatch, sample) if found]
    if len(figures) <= 0.8 * len(sample) or suggests(column.name, "id"):
        return None
    suffixes = Counter(found[1] for found in figures if found[1])
    if not 0 < len(suffixes) <= 4:
        return None
    rarest = min(suffixes, key=suffixes.__getitem__)
    return next(found[0] for found in figures if found[1] == rarest)


def _sample(column: Column) -> list[str]:
    """Spellings that are not blank, from all along the column."""
    return column.memoize("sample", lambda: _spaced_cells(column.spellings))


def _spaced_cells(cells: pa.Array) -> list[str]:
    for _ in range(2):
        step = len(cells) // _SAMPLE + 1
        spaced = cells.take(from_numpy(np.arange(0, len(cells), step))) if step > 1 else cells
        picked = map(str.strip, spaced.to_pylist())
        if sample := [cell for cell in picked if cell.lower() not in BLANKS]:
            break
        cells = where(cells, ~is_among(cells, BLANKS))
    return sample


def _may_hold(column: Column, is_date: bool) -> bool:
    """Whether enough of a sample has the look, and reads, to be worth reading the whole column."""
    sample, look = _sample(column), _DATED if is_date else _FIGURE
    needed = math.ceil(len(sample) / 5)
    alike = (cell for cell in sample if len(cell) < 50 and look.search(cell))
    if len(list(islice(alike, needed))) < needed:
        return False
    if len(column.spellings) <= _LONG:
        return True
    readings, _ = parse_candidates(column, strings(sample), is_date)
    return any(np.isfinite(values).sum() >= needed for values in readings.values())


def _mostly_parses(column: Column, found: Quantities) -> bool:
    """Whether the cells that are not numbers are strays, rather than labels such as "3+"."""
    if not found.unreadable.any():
        return True
    n_read = column.count(~found.blank)
    strays = where(column.spellings, found.unreadable)
    worded = ~matches(strays, r"^ *-?\d+[.,]\d+ *$")  # not merely the other decimal mark
    n_stray = column.counts[found.unreadable][worded].sum()
    n_words = len(pc.unique(where(strays, worded)))
    n_values = found.n_distinct
    if n_values <= FEW_VALUES:
        return n_values > 1 and n_stray == n_words <= max(n_read >= 3, 0.1 * n_read)
    return n_stray <= 0.1 * n_read or n_words <= max(3, n_values / 20)


def _holds_dates(table: Table, column: Column) -> bool:
    dates = quantities(table, column, ColumnFormat(column.name, "date"))
    n_read, n_unread = column.count(~dates.blank), column.count(dates.unreadable)
    return n_read > 0 and (n_read >= 4 * n_unread or _mostly_parses(column, dates))


def _kind_of_numbers(table: Table, column: Column, found: Quantities) -> Kind:
    name, (low, high) = column.name, found.extremes
    # Such as 20240131, or a spreadsheet's count of days.
    like_dates = 19e6 < low <= high < 21e6 or 20_000 < low <= high < 60_000
    if like_dates and suggests(name, "date") and _holds_dates(table, column):
        return "date"
    if not found.n_seen or low % 1 or (found.values > np.floor(found.values)).any():
        return "number"
    n_distinct, n_filled = found.n_distinct, column.count(~found.blank)
    if n_distinct <= 2 and _is_zero_padded(column) and _differ_in_zeros(_sample(column)):
        return "category"
    if n_distinct == 1:
        return "category" if is_checkbox(n_filled, len(column)) else "number"
    if n_distinct > 2 and _is_row_id(table, column, found, n_distinct == n_filled):
        return "id"
    are_codes = (
        suggests(name, "id")
        or suggests(name, "postcode")
        or (_is_zero_padded(column) and not suggests(name, "quantity"))
        or (n_distinct > FEW_VALUES and suggests(name, "group"))
        or (n_distinct > MANY_VALUES and high > 1e6 and suggests(name, "personal"))
    )
    if n_distinct > 2 and are_codes:
        return _kind_of_labels(column, [])
    if n_distinct > FEW_VALUES:
        return "number"
    # Counted up from "None", these are ordered labels, and "None" is not a blank.
    none = low > 0 and n_filled < len(column) and is_among(column.spellings, ["none"]).any()
    return "category" if none or re.fullmatch(r"\d+[A-Z]", found.example) else "number"  # as 4G


def _is_zero_padded(column: Column) -> bool:
    return _PADDED.search("\n".join(_sample(column))) is not None


def _differ_in_zeros(sample: list[str]) -> bool:
    return len({cell.lstrip("0") for cell in sample}) < len(set(sample))


def is_checkbox(n_filled: int, n_rows: int) -> bool:
    """Whether a column with one value is a tick box, which says something by being blank."""
    return 5 <= n_filled <= 0.8 * n_rows


def _is_row_id(table: Table, column: Column, found: Quantities, differ: bool) -> bool:
    """Whether whole numbers, which may all `differ`, are IDs or row numbers, not measurements."""
    name, n, (low, high) = column.name, found.n_distinct, found.extremes
    unnamed = _SAVED_INDEX.fullmatch(name) or (name == "column_1" and table.layout.header_row)
    if differ and (unnamed or suggests(name, "id") or suggests(name, "index")):
        return True
    if not (differ or unnamed) or suggests(name, "quantity"):
        return False
    # Row numbers skip where rows were filtered out, and restart where files were joined.
    steps = np.diff(column.spread(found.values))
    if not differ:
        return bool((steps == 1).mean() > 0.8)
    if (steps > 0).all() and (steps == 1).mean() > 0.4:
        from_start = low in (0, 1) and high - low == n - 1
        return n > (4 if from_start and name == "column_1" else 30)
    if high - low == n - 1 and n == len(column):
        return n > 100
    one_length = low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return n > MANY_VALUES and one_length


def _kind_of_labels(column: Column, sample: list[str]) -> Kind:
    n_distinct, n_blank = label_counts(column, ColumnFormat(column.name, "category"))
    n_filled, name = len(column) - n_blank, column.name
    varied = n_distinct > n_filled / 2
    if n_distinct > 4 and suggests(name, "personal") and (varied or n_distinct > 100):
        return "id"
    if (n_distinct > 100 or (varied and n_distinct > 4)) and _is_prose(sample):
        return "text"
    if n_distinct == n_filled > (2 if suggests(name, "id") else 4):
        return "id"
    if varied and n_distinct > MANY_VALUES:
        return "id"
    return "id" if is_repeating_id(column, n_distinct, n_filled) else "category"


def is_repeating_id(column: Column, n_distinct: int, n_filled: int) -> bool:
    """Whether a column says which person or site each row is from, and some have several rows."""
    if not (5 <= n_distinct <= 0.95 * n_filled and suggests(column.name, "group")):
        return False
    # A bare "subject" or "site" may as well hold "Maths" or "left arm".
    numbered = matches(column.spellings[:_SAMPLE], r"\d").mean() > 0.5
    return suggests(column.name, "id") or (n_distinct > FEW_VALUES and bool(numbered))


def _is_prose(sample: list[str]) -> bool:
    """Sentences have several words, and unlike names and addresses most are in lower case."""
    text = " ".join(cell[:500] for cell in sample)
    if len(_UNSPACED_SCRIPT.findall(text)) >= 6 * len(sample) > 0:
        return True
    words = re.findall(r"(?<!\S)[^\W\d]\S*", text)
    capitalised = sum(word[0].isupper() for word in words)
    per_cell = len(words) / max(len(sample), 1)
    return per_cell >= 7 or (per_cell >= 2.5 and capitalised < 0.6 * len(words))
