"""Finds the totals and notes that people type below a table."""

import re
from collections.abc import Sequence

import numpy as np

from logit_lab.reading.arrow import PLAIN_NUMBER, floats, matches
from logit_lab.reading.column import Column
from logit_lab.reading.header import NO_VALUE, is_value

_MAX_ROWS = 20
_TOTAL = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|sum)( general| général)?|totale|totaal|gesamt\w*|summe"
    r"|suma|razem|итого|всего|合计|总计|合計|總計|합계"
)
# These may also be a category, so they count only in a column of numbers or next to a total.
_STATISTIC = re.compile(r"average|avg|mean|median|count|min(imum)?|max(imum)?|sd|mittelwert|平均")
_NOTE = re.compile(
    r"(sources?|notes?|quelle|exported|generated)\b.*[: ]|[#*©] |```|\(\d+ rows?|\x1a"
)


def find_footer(columns: Sequence[Column], rows: np.ndarray) -> dict[int, bool]:
    """The last of `rows` that are not data, each with whether it is a total rather than a note."""
    footer: dict[int, bool] = {}
    unsure: list[int] = []
    for end in range(len(rows) - 1, max(0, len(rows) - 1 - _MAX_ROWS), -1):
        row, above = int(rows[end]), rows[:end]
        cells = [column.cell(row).strip().lower() for column in columns]
        first, *others = [j for j, cell in enumerate(cells) if cell]
        word = cells[first].rstrip(": ")
        earlier = [cell.strip().lower() for cell in columns[first].text(above[-50:]).to_pylist()]
        foreign = word not in NO_VALUE and not is_value(word) and cells[first] not in earlier
        among_numbers = foreign and sum(map(is_value, earlier)) > len(earlier) / 2
        figures = all(is_value(cells[j]) or cells[j] in NO_VALUE for j in others)

        if not others and foreign and not _TOTAL.fullmatch(word):
            # In a column of sentences, one more sentence is a row with its other cells blank.
            among_sentences = sum(cell.count(" ") for cell in earlier) > 2 * len(earlier)
            apart = row > above[-1] + 1 and " " in word
            long = len(columns) > 1 and (apart or (among_numbers and len(word) > 15))
            if (_NOTE.match(cells[first]) or long) and not among_sentences:
                footer |= dict.fromkeys([*unsure, row], False)
            else:
                unsure.append(row)
        elif figures and foreign and _STATISTIC.fullmatch(word) and not (among_numbers or footer):
            unsure.append(row)
        elif figures and (
            (foreign and (_TOTAL.fullmatch(word) or _STATISTIC.fullmatch(word)))
            or (first > 0 and _adds_up([columns[j] for j in (first, *others)], above, row))
        ):
            footer |= dict.fromkeys([*unsure, row], True)
        else:
            break
    return footer


def _adds_up(columns: Sequence[Column], above: np.ndarray, row: int) -> bool:
    """Whether a row with no label holds the sum of each column, and not by chance."""
    telling = False
    for column in columns:
        cells = column.text(np.append(above, row))
        values = floats(cells, matches(cells, PLAIN_NUMBER))
        with np.errstate(all="ignore"):
            if not np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-6):
                return False
        telling |= bool(values[-1] and np.count_nonzero(np.nan_to_num(values[:-1])) > 3)
    return telling
