"""Finds the totals and notes that people type below a table, or among its rows."""

import re
from collections.abc import Sequence

import numpy as np

from logit_lab.reading.arrow import PLAIN_NUMBER, floats, matches
from logit_lab.reading.column import Column
from logit_lab.reading.header import NO_VALUE, is_value, is_word

_MAX_ROWS = 20
_TOTAL = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|sum)( general| général)?|totale|totaal|gesamt\w*|summe"
    r"|suma|razem|итого|всего|合计|总计|合計|總計|합계"
    r"|(anfangs|end)saldo|(alter|neuer) kontostand|(opening|closing|beginning|ending) balance"
)
_SUBTOTAL = r"(?i)^(sub-?)?total\b|\S (total|ergebnis|汇总) *$"
# These may also be a category, so they count only in a column of numbers or next to a total.
_STATISTIC = re.compile(r"average|avg|mean|median|count|min(imum)?|max(imum)?|sd|mittelwert|平均")
_NOTE = re.compile(
    r"(sources?|notes?|quelle|exported|generated)\b.*[: ]|[#*©] |```|\(\d+ rows?|\x1a"
)


def find_totals_and_notes(columns: Sequence[Column], rows: np.ndarray) -> dict[int, bool]:
    """Those of `rows` that are not data, each with whether it is a total rather than a note."""
    found = _find_footer(columns, rows)
    if totals := [row for row, is_total in found.items() if is_total]:
        found |= dict.fromkeys(_subtotals(columns, max(totals)), True)
    elif len(rows) > _MAX_ROWS and _TOTAL.fullmatch(columns[0].cell(rows[0]).strip().lower()):
        on_top = _find_footer(columns, rows[::-1])
        found |= {row: True for row, is_total in on_top.items() if is_total}
    return found


def _find_footer(columns: Sequence[Column], rows: np.ndarray) -> dict[int, bool]:
    footer: dict[int, bool] = {}
    unsure: list[int] = []
    for end in range(len(rows) - 1, max(0, len(rows) - 1 - _MAX_ROWS), -1):
        row, above = int(rows[end]), rows[:end]
        cells = [column.cell(row).strip().lower() for column in columns]
        first, *others = [j for j, cell in enumerate(cells) if cell]
        word = re.sub(r"(?<=\w) *(\(.*\))?[: ]*$", "", cells[first][:200])
        earlier = _last_cells(columns[first], above)
        foreign = is_word(cells[first]) and cells[first] not in earlier
        among_numbers = foreign and sum(map(is_value, earlier)) > len(earlier) / 2
        figures = all(re.match(r"\W*\d", cells[j]) or cells[j] in NO_VALUE for j in others)
        noted = bool(_NOTE.match(cells[first]) or (others and word in ("note", "notes", "source")))
        # A note is split at its commas, into cells that are unlike any above them.
        wordy = (not others or noted or among_numbers) and all(
            is_word(cells[j]) and cells[j] not in _last_cells(columns[j], above) for j in others
        )

        if wordy and foreign and not _TOTAL.fullmatch(word):
            # In a column of sentences, one more sentence is a row with its other cells blank.
            among_sentences = sum(cell.count(" ") for cell in earlier) > 2 * len(earlier)
            apart = row > above[-1] + 1 and " " in cells[first]
            long = len(columns) > 1 and (apart or (among_numbers and len(cells[first]) > 15))
            if (noted or long) and not among_sentences:
                footer |= dict.fromkeys([*unsure, row], False)
            else:
                unsure.append(row)
        elif figures and foreign and _STATISTIC.fullmatch(word) and not (among_numbers or footer):
            unsure.append(row)
        elif figures and (
            (foreign and (_TOTAL.fullmatch(word) or _STATISTIC.fullmatch(word)))
            or (first > 0 and _is_column_sum([columns[j] for j in (first, *others)], above, row))
        ):
            footer |= dict.fromkeys([*unsure, row], True)
        else:
            break
    return footer


def _last_cells(column: Column, rows: np.ndarray) -> list[str]:
    return [cell.strip().lower() for cell in column.text(rows[-50:]).to_pylist()]


def _subtotals(columns: Sequence[Column], total: int) -> list[int]:
    """Rows such as "East Total" that, like the grand total, leave some column blank."""
    blank = [column for column in columns if not column.cell(total).strip()]
    found = np.zeros(len(columns[0]), bool)
    for column in columns[:3] if blank else ():
        found |= column.spread(matches(column.spellings, _SUBTOTAL))
    rows = np.flatnonzero(found).tolist()
    return [row for row in rows if not any(c.cell(row).strip() for c in blank[-3:])]


def _is_column_sum(columns: Sequence[Column], above: np.ndarray, row: int) -> bool:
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
