"""Population stability: how far each column, and the score, has moved since training."""

from dataclasses import dataclass

import numpy as np

from logit_lab.columns.parsed import blanks
from logit_lab.modelling.baseline import score_of
from logit_lab.modelling.scoring import Scored

# The index from which a shift is called moderate, and large, by common convention.
MODERATE_SHIFT, LARGE_SHIFT = 0.1, 0.25


@dataclass(frozen=True, eq=False)
class Shift:
    """The shares of rows in a column's bins, `before` and `after`. The score has no `column`.

    `by_chance` is a generous bound on the index that sampling alone would give.
    """

    column: str | None
    before: np.ndarray
    after: np.ndarray
    psi: float
    by_chance: float

    def exceeds(self, size: float) -> bool:
        return self.psi > size + self.by_chance


def column_shifts(scored: Scored) -> list[Shift]:
    """Each of the model's columns, the most shifted first."""
    shifts = []
    for name, input in scored.model.encoder.inputs.items():
        before, bins = input.drift_bins(scored.columns[name], scored.encoded.values[name])
        known = ~blanks(scored.columns[name])
        # An imputed model's shares are those of completed rows.
        if scored.model.recipe.imputes and not before[-1] and known.any():
            bins = bins[known]
        shifts.append(_shift(scored, name, before, bins))
    return sorted(shifts, key=lambda shift: -shift.psi)


def score_shift(scored: Scored) -> Shift | None:
    """None for a model that was saved without its training scores."""
    if (baseline := scored.model.baseline) is None:
        return None
    bins = np.searchsorted(baseline.edges, score_of(scored.probabilities))
    return _shift(scored, None, np.array(baseline.shares), bins)


def _shift(scored: Scored, column: str | None, before: np.ndarray, bins: np.ndarray) -> Shift:
    n, n_trained = len(bins), max(sum(scored.model.class_counts), 1)
    counts, filled = np.bincount(bins, minlength=len(before)), np.count_nonzero(before)
    # Half a row more keeps a bin that is empty on one side finite.
    is_lopsided = (before > 0) != (counts > 0)
    old, new = before + is_lopsided * 0.5 / n_trained, counts + is_lopsided * 0.5
    old, new = old[old > 0] / old.sum(), new[old > 0] / new.sum()
    by_chance = (filled + 4 * np.sqrt(2 * filled)) * (1 / n + 1 / n_trained)
    return Shift(column, before, counts / n, float((new - old) @ np.log(new / old)), by_chance)
