"""Cells so far out that they hide the slope of all the other rows.

While such a cell's row has any curvature left, it outweighs the rest of its column, whose weight
then seems settled near zero. A fit with the cell clipped shows whether it really is.
"""

from dataclasses import replace

import numpy as np

from logit_core.solvers.objective import PROBE_ROWS, Iterate, Objective

EXTREME = 1e5  # times a column's typical distance from its centre
STUCK = 1e-3  # a weight's effect on a typical row's score


def clip_extreme_cells(objective: Objective, point: Iterate) -> Objective | None:
    """The objective with extreme cells clipped, if one may be holding a weight near zero."""
    design = objective.design
    dense = np.flatnonzero(design.sparsity_rank() == 1)
    if not len(dense):
        return None
    probe = design.take_columns(dense).take_rows(slice(None, None, design.n_rows // PROBE_ROWS + 1))
    distances = np.sort(np.abs(probe.to_dense()), axis=0)
    # The middle of those that are not zero, or 1 if all are.
    middle = (len(distances) - 1 + np.count_nonzero(distances == 0, axis=0)) // 2
    typical = distances[middle, np.arange(len(dense))]
    typical[typical == 0] = 1
    effects = np.abs(point.theta[:, dense]).max(axis=0) * typical
    if not (stuck := (effects > 0) & (effects < STUCK)).any():
        return None
    well_fitted = np.flatnonzero(np.abs(point.loss_gradient).min(axis=0) < 0.01)
    suspects, bounds = design.take_columns(dense[stuck]), EXTREME * typical[stuck]
    parts = (well_fitted[part] for part in suspects.tile_slices(len(well_fitted)))
    if not any((np.abs(suspects.tile(rows, len(rows))) > bounds).any() for rows in parts):
        return None
    limits = np.full(design.n_columns, np.inf)
    limits[dense[stuck]] = bounds
    return replace(objective, design=design.clipped(limits))
