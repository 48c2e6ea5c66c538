"""Changes to a recipe that more than one finding offers."""

from typing import Any

from logit_lab.columns import ColumnFormat
from logit_lab.findings import Fix, listed, quoted

EXACT_SOLVER = {"ascent": {"solver": "auto", "epochs": None, "learning_rate": None}}


def as_category(*columns: str) -> dict[str, Any]:
    """The change that reads columns as categories."""
    return {"formats": tuple(ColumnFormat(column, "category") for column in columns)}


def leave_out(*columns: str) -> Fix:
    """The fix that drops predictors."""
    return Fix(f"Leave out {listed([*map(quoted, columns)], 3)}", {"ignore": columns})
