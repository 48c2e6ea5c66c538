"""Finds the totals and notes that people type below a table, or among its rows."""

import re
from collections.abc import Sequence

import numpy as np

from logit_lab.reading.arrow import matches
from logit_lab.reading.column import Column
from logit_lab.reading.header import NO_VALUE, is_value, is_word
from logit_lab.reading.totals import is_total, subtotals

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
    found = dict.fromkeys(_block_of_notes(columns, rows), False)
    found |= _find_footer(columns, rows[: len(rows) - len(found)])
    if totals := [row for row, total in found.items() if total]:
        among = [*_named_subtotals(columns, max(totals)), *subtotals(columns, rows, max(totals))]
        found |= dict.fromkeys(among, True)
    elif len(rows) > _MAX_ROWS and _TOTAL.fullmatch(columns[0].cell(rows[0]).strip().lower()):
        on_top = _find_footer(columns, rows[::-1])
        found |= {row: True for row, total in on_top.items() if total}
    elif len(rows) > _MAX_ROWS and is_total(columns, rows[:0:-1], int(rows[0])):
        found[int(rows[0])] = True
    return found


def _block_of_notes(columns: Sequence[Column], rows: np.ndarray) -> list[int]:
    """The last rows, if a blank row sets them apart and each is a few cells that open with text."""
    last = rows[-_MAX_ROWS:]
    block: list[int] = []
    for start in np.flatnonzero(np.diff(last) > 1)[::-1] + 1:
        table = rows[: len(rows) - len(last) + start]
        added = last[start : len(last) - len(block)].tolist()
        if len(table) < 2 * len(added) or not all(_is_note(columns, table, row) for row in added):
            break
        block += added
    return block


def _is_note(columns: Sequence[Column], table: np.ndarray, row: int) -> bool:
    filled = [(c, cell) for c in columns if (cell := c.cell(row).strip().lower())]
    text, earlier = filled[0][1], _last_cells(filled[0][0], table)
    usual = np.median([sum(bool(c.cell(i).strip()) for c in columns) for i in table[-9:]])
    # One more name or sentence, in a column of them, is a row whose other cells are blank.
    unlike = sum(map(is_value, earlier)) > len(earlier) / 2 or len(set(earlier)) < len(earlier) / 2
    label = text.endswith(":") or (unlike and text not in earlier)
    few = len(filled) <= usual / 2 or (len(filled) == 2 < usual and text.endswith(":"))
    summary = _TOTAL.fullmatch(text) or _STATISTIC.fullmatch(text) or is_total(columns, table, row)
    return bool(few and label and is_word(text) and not summary)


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

        if is_total(columns, above, row):
            footer |= dict.fromkeys([*unsure, row], True)
        elif wordy and foreign and not _TOTAL.fullmatch(word):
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
        elif figures and foreign and (_TOTAL.fullmatch(word) or _STATISTIC.fullmatch(word)):
            footer |= dict.fromkeys([*unsure, row], True)
        else:
            break
    return footer


def _last_cells(column: Column, rows: np.ndarray) -> list[str]:
    return [cell.strip().lower() for cell in column.text(rows[-50:]).to_pylist()]


def _named_subtotals(columns: Sequence[Column], total: int) -> list[int]:
    """Rows such as "East Total" that, like the grand total, leave some column blank."""
    blank = [column for column in columns if not column.cell(total).strip()]
    found = np.zeros(len(columns[0]), bool)
    for column in columns[:3] if blank else ():
        found |= column.spread(matches(column.spellings, _SUBTOTAL))
    rows = np.flatnonzero(found).tolist()
    return [row for row in rows if not any(c.cell(row).strip() for c in blank[-3:])]
