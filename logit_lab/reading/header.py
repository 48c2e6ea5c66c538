"""Finds, among a file's first rows, the column names and the first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat, zip_longest
from statistics import median_high

from logit_lab.reading.names import name_key, unique_names
from logit_lab.reading.request import Request

HEAD_ROWS = 200
_SPREADSHEET_ERRORS = (
    "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #nv #wert! #bezug! #zahl! #n/d "
    "#n/b #n/v #¡div/0! #deel/0! #valeur! #¡valor! #valor! #valore! #waarde! #¡ref! #н/д #дел/0! "
    "#знач!"
)
# Spellings of "no value" that are no one's category, in lower case.
BLANKS = {"", "?", ".", "na", "n/a", "n.a.", "nan", "nat", "null", "<na>", "\\n"}
BLANKS.update(_SPREADSHEET_ERRORS.split())
# Among numbers and dates these are blanks too, though elsewhere they can be categories.
NO_VALUE = BLANKS | {"-", "--", "---", "—", "..", "...", "*", "nil", "none", "missing", "unknown"}
_JUDGED_COLUMNS = 100
_MAX_ROWS_ABOVE = 50
_LONG_TEXT = 25
_ENOUGH_ROWS = 12
# Qualtrics ends its header with a row of IDs, and SurveyMonkey writes a heading under a question.
_IMPORT_ID = re.compile(r"""\{["']importid["']""")
_ANSWER_HEADINGS = {"response", "open-ended response"}
_UNNAMED = re.compile(r"column_\d+")
_VALUE = re.compile(r"[^\w#]*\d[\d\W]*((e|t)[\d\W]+z?)?", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-:=+]+|[%$€£]|°[cf]?|[kmµcd]?[gml](/\w+)?|mmhg|mmol/l|bpm|usd|eur|gbp"
    r"|years?|yrs?|months?|days?|hours?|min|s|h|lbs?|units?"
)

Row = list[str]


@dataclass(frozen=True)
class Header:
    """Column names, their `row` (from 1; 0 for none), and how many rows precede the data.

    `labels` are the questions that a survey's export writes below the names.
    """

    names: Row
    row: int
    start: int
    skipped: list[int]
    labels: Sequence[str] = ()


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date rather than a name."""
    return _VALUE.fullmatch(cell) is not None


def count_expected(row: Row, request: Request) -> int:
    """How many of the expected columns a row names."""
    return len(request.expected.intersection(map(name_key, row))) if request.expected else 0


def find_header(rows: list[Row], request: Request) -> Header:
    """The header among a file's first rows, at the row asked for or else the likeliest."""
    judged = {
        i: [cell.strip().lower() for cell in row[:_JUDGED_COLUMNS]]
        for i, row in enumerate(rows)
        if any(map(str.strip, row))
    }
    if not judged:
        raise request.error("is empty.")
    sample = _Sample(judged)
    number = request.options.header_row
    import_ids = next((i for i in sample.top[1:3] if _IMPORT_ID.match(judged[i][0])), None)
    if import_ids is not None and number in (None, sample.top[0] + 1):
        top, *below = sample.top[: sample.top.index(import_ids) + 1]
        questions = rows[below[0]] if len(below) > 1 else []
        return Header(rows[top], top + 1, import_ids + 1, [i + 1 for i in below], questions)
    if number is None:
        found = {i: _count_named(rows[i : i + 2], request) for i in sample.top}
        named = max(found, key=found.__getitem__)
        enough = found[named][0] >= len(request.expected) / 2 > 0
        unnamed = bool(request.expected) and all(map(_UNNAMED.fullmatch, request.expected))
        number = named + 1 if enough else sample.header_row(unnamed)
    if not 0 <= number <= len(rows):
        raise request.error(f"has no row {number} to take the column names from.")

    names, start = (rows[number - 1], number) if number else ([], sample.first_full_row())
    if number - 2 in judged and sample.is_group_names(number - 2):
        names = _under_groups(rows[number - 2], names, request)
    labels: Row = []
    while number and start in judged:
        if not sample.is_units(start):
            n_signs, fuller = sample.header_evidence(start), _joined(names, rows[start])
            if request.expected:
                # Among new rows, a row of words may be bad input that must get its line of output.
                gained = count_expected(fuller, request) > count_expected(names, request)
                n_signs = gained or (n_signs > 1 and len(judged) > _ENOUGH_ROWS)
            if not n_signs:
                break
            if start == number:
                labels = rows[start] if fuller == names else []
                names = fuller
        start += 1
    skipped = [i + 1 for i in judged if i < start and i + 1 != number]
    return Header(names, number, start, skipped, labels)


def _count_named(rows: list[Row], request: Request) -> tuple[int, int]:
    """How many expected columns a row names with the help of the row below it, and alone."""
    alone = count_expected(rows[0], request)
    joined = count_expected(_joined(*rows), request) if request.expected and rows[1:] else 0
    return max(joined, alone), alone


def _under_groups(groups: Row, names: Row, request: Request) -> Row:
    """The names in a header's lower row, with the upper row's too if they do not stand alone."""
    alone = [low or high for low, high in zip(names, chain(groups, repeat("")), strict=False)]
    joined = _joined(groups, names)
    answers = not _ANSWER_HEADINGS.isdisjoint(map(name_key, names))
    if not (answers or (_has_repeats(alone) and not _has_repeats(joined))):
        return alone
    # A saved model may know the columns by either.
    return max(joined, alone, key=lambda row: count_expected(unique_names(row), request))


def _has_repeats(names: Row) -> bool:
    keys = [*filter(None, map(name_key, names))]
    return len(set(keys)) < len(keys)


def _joined(above: Row, below: Row) -> Row:
    """A name that spans columns, merged or repeated, is completed by the word below it in each."""
    pairs = [(high.strip(), low.strip()) for high, low in zip_longest(above, below, fillvalue="")]
    spanning = [high for high, _ in pairs]
    for j in range(1, len(pairs)):
        spanning[j] = spanning[j] or spanning[j - 1]
    uses = Counter(name for name, (_, low) in zip(spanning, pairs, strict=True) if low)
    return [
        f"{name} {low}" if low and (uses[name] > 1 or not high) else high
        for name, (high, low) in zip(spanning, pairs, strict=True)
    ]


class _Sample:
    """The first rows that are not empty, by position, and what their columns usually hold."""

    def __init__(self, rows: dict[int, Row]) -> None:
        self.rows = rows
        self.top = list(rows)[:_MAX_ROWS_ABOVE]
        self.tallies = [Counter(cells) for cells in zip_longest(*rows.values(), fillvalue="")]
        body = list(rows.values())[len(rows) // 2 :]
        self.usual_size = median_high(map(count_filled, body))
        self.columns = [
            [row[j] for row in body if j < len(row) and row[j] not in BLANKS]
            for j in range(len(self.tallies))
        ]
        self.numeric = {
            j for j, cells in enumerate(self.columns) if sum(map(is_value, cells)) > len(cells) / 2
        }

    def first_full_row(self) -> int:
        """The first row that is not a title or a comment."""
        for i in self.top:
            row, size = self.rows[i], count_filled(self.rows[i])
            remark = row[0].startswith("#") or row[0].endswith(":")
            substantial = size > max(1, self.usual_size / 2) or (self._values(i) and len(row) > 1)
            if size >= self.usual_size or (substantial and not remark):
                return i
        return self.top[0]

    def header_row(self, unlikely: bool) -> int:
        """The number of the row of column names, or 0. An `unlikely` one must be evident."""
        first, best = self.first_full_row(), None
        for i in self.top[self.top.index(first) :]:
            if self._words(i) > self._values(i):
                if best is None or self._is_better_header(i, best):
                    best = i
            elif best is not None or count_filled(self.rows[i]) >= self.usual_size:
                break
        if best is not None:
            return best + 1
        is_header = self._heads_numbers(first) if self.numeric else self._heads_text(first)
        return first + 1 if is_header and not unlikely else 0

    def is_units(self, i: int) -> bool:
        """Whether a row under the header holds units, or the rule of a Markdown table."""
        cells = [cell for cell in self.rows[i] if cell]
        if self._values(i) or any(self._recurring(i)) or i == max(self.rows):
            return False
        if not any(cell for j, cell in enumerate(self.rows[i]) if j in self.numeric):
            return all("---" in cell for cell in cells)
        return all(map(_UNIT.fullmatch, cells))

    def is_group_names(self, i: int) -> bool:
        """Whether the row above the header is its upper half, rather than a title."""
        row = self.rows[i]
        return count_filled(row) > 1 and all(is_word(c) and c[-1] != ":" for c in row if c)

    def header_evidence(self, i: int) -> int:
        """How many columns show a row under the header to be more of it, as surveys export it.

        A sign is a word above numbers, or a label that a column of few labels never has again.
        """
        if self._values(i) or any(self._recurring(i, checkboxes=False)):
            return 0
        odd = [
            cell not in NO_VALUE
            and self.tallies[j][cell] == 1
            and (j in self.numeric or len(self.tallies[j]) <= len(self.rows) / 4)
            for j, cell in enumerate(self.rows[i])
            if cell
        ]
        return sum(odd) if sum(odd) > 1 or (all(odd) and len(self.tallies) > 1) else 0

    def _is_better_header(self, i: int, above: int) -> bool:
        """Titles and group names stand above the header, and name fewer columns than it does."""
        n_names, n_above = (len(set(self.rows[row]) - {""}) for row in (i, above))
        n_above -= self.rows[above][0].startswith("# ")
        return (
            n_names > n_above and self._words(i) > sum(self._recurring(i)) and not self.is_units(i)
        )

    def _heads_text(self, i: int) -> bool:
        """A header seldom shares words with its columns, and is short where they are long."""
        if any(
            cells and 2 * len(name) < median_high(map(len, cells)) > _LONG_TEXT > len(name)
            for name, cells in zip(self.rows[i], self.columns, strict=False)
        ):
            return True
        recurring = self._recurring(i)
        return not any(recurring) or sum(recurring) < len(recurring) / 2

    def _heads_numbers(self, i: int) -> bool:
        """Whether a row of mostly numbers is a header: years, or 0, 1, 2 as pandas writes."""
        row, last = self.rows[i], len(self.rows[i]) - 1
        if any(self._recurring(i)) or len(self.rows) == 1:
            return False
        if self._words(i) and not is_value(row[last]):
            return True
        for cell, tally in zip(row, self.tallies, strict=False):
            # A word that stands once above a few classes.
            few = len(tally) <= min(10, len(self.rows) / 5)
            if few and is_word(cell) and [c for c in tally if tally[c] == 1] == [cell]:
                return True
        numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 5]
        if len(numbers) < 2 or 1 < numbers[0] < 1900 or self.tallies[last][row[last]] > 1:
            return False
        counts_up = numbers == list(range(numbers[0], numbers[0] + self._values(i)))
        return counts_up and len(row) > 2

    def _values(self, i: int) -> int:
        """How many of a row's cells in the columns of numbers are numbers."""
        return sum(is_value(cell) for j, cell in enumerate(self.rows[i]) if j in self.numeric)

    def _words(self, i: int) -> int:
        """How many of a row's cells in the columns of numbers are words."""
        return sum(is_word(cell) for j, cell in enumerate(self.rows[i]) if j in self.numeric)

    def _recurring(self, i: int, checkboxes: bool = True) -> list[bool]:
        """For each of a row's labels, whether its column has it in a later row that differs.

        Surveys head a column of `checkboxes` with the very word that ticks it.
        """
        row = self.rows[i]
        others = [other for k, other in self.rows.items() if k > i and other != row]
        labels = (j for j, cell in enumerate(row) if cell and j not in self.numeric)
        return [
            any(other[j : j + 1] == [row[j]] for other in others)
            for j in labels
            if checkboxes or not (set(self.columns[j]) <= {row[j]} and self.tallies[j][""] > 1)
        ]


def is_word(cell: str) -> bool:
    """Whether a cell is text: neither a missing value, a number nor a date."""
    return cell not in NO_VALUE and not is_value(cell)


def count_filled(row: Row) -> int:
    """The number of cells that are not empty."""
    return sum(map(bool, row))
