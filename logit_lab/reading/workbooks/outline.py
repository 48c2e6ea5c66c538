"""What is learned of a sheet before its values are loaded: its extent, and how it is shown."""

from dataclasses import dataclass, field

import numpy as np

from logit_lab.findings import counted, quoted
from logit_lab.reading.request import Request

# calamine gives 32 bytes to each cell of the rectangle around the filled ones.
_SPARE_CELLS = 2**23
_MAX_STRAYS = 20
_ROW_GAP, _COLUMN_GAP = 100, 26
MAX_INDEX = 2**24

Cell = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Outline:
    """A sheet's layout. Rows and columns count from 0.

    The table ends at `corner`, and any `strays` lie far beyond it. `formatted` lists the rows of
    each column that have one of the number formats that bear on what a cell says.
    """

    n_filled: int = 0
    start: Cell = (0, 0)
    corner: Cell = (MAX_INDEX, MAX_INDEX)
    strays: tuple[Cell, ...] = ()
    formatted: list[tuple[int, str, np.ndarray]] = field(default_factory=list)
    hidden_rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    merges: list[tuple[Cell, Cell]] = field(default_factory=list)
    uncalculated: tuple[Cell, ...] = ()  # formulas with no stored result

    @classmethod
    def of(
        cls, rows: np.ndarray, columns: np.ndarray, styles: np.ndarray, formats: dict[int, str]
    ) -> "Outline":
        """The outline of filled cells at these places, given the `formats` of some `styles`."""
        if not len(rows):
            return cls(corner=(0, 0))
        corner = _last_in_table(rows, _ROW_GAP), _last_in_table(columns, _COLUMN_GAP)
        far = (rows > corner[0]) | (columns > corner[1])
        if far.all():
            corner, far = (int(rows.max()), int(columns.max())), ~far
        formatted = []
        for pattern in set(formats.values()):
            chosen = np.isin(styles, [s for s in formats if formats[s] == pattern]) & ~far
            i, j = rows[chosen], columns[chosen]
            formatted += [(int(column), pattern, i[j == column]) for column in np.unique(j)]
        strays = tuple(zip(rows[far].tolist(), columns[far].tolist(), strict=True))
        return cls(len(rows), (int(rows.min()), int(columns.min())), corner, strays, formatted)

    @property
    def is_too_sparse(self) -> bool:
        """Whether loading the sheet would take far more memory than its filled cells need."""
        bottom, right = np.max([self.corner, *self.strays], axis=0).tolist()
        area = (bottom - self.start[0] + 1) * (right - self.start[1] + 1)
        return self.n_filled > 0 and area > _SPARE_CELLS + 4 * self.n_filled

    def check_density(self, sheet: str, request: Request) -> None:
        """Raise InputError if the sheet is too sparse to load."""
        if self.is_too_sparse:
            farthest = max(self.strays or [self.corner], key=lambda at: (at[0] + 1) * (at[1] + 1))
            raise request.error(
                f"reaches as far as {address(farthest)} in the sheet {quoted(sheet)}, with only "
                f"{counted(self.n_filled, 'filled cell')}. Delete what lies far from the table, "
                "or copy the table into a new workbook, or save it as CSV."
            )


def _last_in_table(indices: np.ndarray, gap: int) -> int:
    """The last row or column, but for a few nearly empty ones beyond a wide `gap`."""
    counts = np.bincount(indices)
    used = np.flatnonzero(counts)
    counts = counts[used]
    for last in np.flatnonzero(np.diff(used) > gap)[-_MAX_STRAYS:]:
        inside, beyond = counts[: last + 1], counts[last + 1 :]
        few = beyond.sum() <= min(_MAX_STRAYS, inside.sum() / 4)
        if few and beyond.max() <= np.median(inside) / 2:
            return int(used[last])
    return int(used[-1])


def address(cell: Cell) -> str:
    """A cell's name in a spreadsheet, such as B7."""
    letters, number = "", cell[1] + 1
    while number:
        number, letter = divmod(number - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{cell[0] + 1}"


def expand_runs(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each member of runs of these sizes, its run and its place in that run."""
    runs = np.repeat(np.arange(len(sizes)), sizes)
    return runs, np.arange(len(runs)) - (sizes.cumsum() - sizes)[runs]
