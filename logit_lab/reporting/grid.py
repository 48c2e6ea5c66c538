"""A small table of results, which the pages, the command line and every export show alike."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

P_VALUE = "p"
Columns = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Grid:
    """Cells are text, numbers or None. `formats` gives a column's format spec, or P_VALUE."""

    title: str
    columns: Columns
    formats: Mapping[str, str] = field(default_factory=dict)
    note: str = ""
    is_whole: bool = False  # of no use in part, so a terminal shows every row

    def texts(self) -> dict[str, list[str]]:
        return {
            name: [cell_text(cell, self.formats.get(name, "")) for cell in cells]
            for name, cells in self.columns.items()
        }


def cell_text(cell: Any, spec: str) -> str:
    """One cell under a format spec. None and NaN are empty."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if math.isnan(cell):
        return ""
    if spec == P_VALUE:
        return "<0.001" if cell < 0.001 else f"{cell:.3f}"
    return format(cell, spec)
