"""Drift in words and as a ranked table."""

from collections.abc import Sequence

from logit_lab.evaluation.drift import (
    LARGE_SHIFT,
    MODERATE_SHIFT,
    Shift,
    column_shifts,
    score_shift,
)
from logit_lab.findings import listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import Scored
from logit_lab.reporting.grid import Grid

SCORE = "The model's own score"
_MOST_LINES = 200


def all_shifts(scored: Scored) -> list[Shift]:
    """The score's shift if it is known, then the columns', largest first."""
    return [*filter(None, [score_shift(scored)]), *column_shifts(scored)]


def drift_sentence(shifts: Sequence[Shift], model: Model) -> str:
    """Which columns have moved since training, and whether the scores have."""
    moved = [s for s in shifts if s.exceeds(MODERATE_SHIFT) and not _is_date(s, model)]
    names = listed([quoted(shift.column) for shift in moved if shift.column is not None])
    if not moved:
        return "No column has clearly shifted since training."
    if not names:
        return "The model's scores have shifted since training, though no one column clearly has."
    scores = " The model's scores have shifted too." * (moved[0].column is None)
    return f"These rows differ from the training rows in {names}.{scores}"


def drift_grid(shifts: Sequence[Shift], model: Model) -> Grid:
    """Each population stability index, with what it means."""

    def size(shift: Shift) -> str:
        if _is_date(shift, model) and shift.exceeds(MODERATE_SHIFT):
            return "other dates, as expected"
        if shift.exceeds(MODERATE_SHIFT):
            return "large" if shift.exceeds(LARGE_SHIFT) else "moderate"
        return "small" if shift.psi <= MODERATE_SHIFT else "could be chance"

    shown = shifts[:_MOST_LINES]
    columns: dict[str, list] = {
        "Column": [shift.column or SCORE for shift in shown],
        "Stability index (PSI)": [shift.psi for shift in shown],
        "Shift": list(map(size, shown)),
    }
    note = (
        f"By convention, a shift is moderate from {MODERATE_SHIFT} and large from {LARGE_SHIFT}. "
    )
    note += "The words allow for chance, which matters in a small file."
    return Grid(
        "What has changed since training (drift)", columns, {"Stability index (PSI)": ".3f"}, note
    )


def _is_date(shift: Shift, model: Model) -> bool:
    return shift.column is not None and model.encoder.inputs[shift.column].kind == "date"
