"""Changes to a recipe that more than one finding offers."""

from typing import Any

from logit_lab.columns import ColumnFormat
from logit_lab.findings import Fix, quoted

EXACT_SOLVER = {"ascent": {"solver": "auto", "epochs": None, "learning_rate": None}}


def as_category(column: str) -> dict[str, Any]:
    """The change that reads a column as a category."""
    return {"formats": (ColumnFormat(column, "category"),)}


def leave_out(column: str) -> Fix:
    """The fix that drops a predictor."""
    return Fix(f"Leave out {quoted(column)}", {"ignore": (column,)})
