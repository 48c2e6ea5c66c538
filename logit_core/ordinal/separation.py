"""Whether the proportional-odds likelihood has a maximum.

Each row asks to be above the cut below its class, and below the cut above it. The likelihood has
no maximum exactly when those yes-or-no demands are separated.
"""

import numpy as np

from logit_core.design import Design
from logit_core.inference.information import CentredDesign
from logit_core.inference.separation import Separation, find_separation
from logit_core.results import Fit

# At the end of a fit, a separated margin is far beyond this.
_LEAST_SEPARATED = 6.0


def find_ordinal_separation(design: Design, labels: np.ndarray, result: Fit) -> Separation | None:
    """The separation, if any, after an unpenalised fit. `unbounded` has a single column."""
    present, ranks = np.unique(labels, return_inverse=True)
    slopes, intercepts = result.coefficients[:, 0], result.intercepts[present[:-1]]
    above, below = np.flatnonzero(ranks > 0), np.flatnonzero(ranks < len(intercepts))
    rows, cuts = np.r_[above, below], np.r_[ranks[above] - 1, ranks[below]]
    is_above = np.arange(len(rows)) < len(above)
    margins = (design.times(slopes)[rows] + intercepts[cuts]) * (2 * is_above - 1)
    if margins.max() <= _LEAST_SEPARATED:
        return None
    steps = (cuts[:, None] == np.arange(1, len(intercepts))).astype(float)
    X = CentredDesign.of(Design(*design.take_rows(rows).blocks, steps))
    theta = X.centred(np.r_[slopes, intercepts[1:] - intercepts[0]][:, None], intercepts[:1])
    if (found := find_separation(X, is_above.astype(np.intp), theta)) is None:
        return None
    settled, classes = found.ruled_out.any(axis=1), np.arange(len(result.intercepts) + 1)
    ruled_out = np.zeros((len(labels), len(classes)), bool)
    ruled_out[rows[settled & is_above]] |= classes < labels[rows[settled & is_above], None]
    ruled_out[rows[settled & ~is_above]] |= classes > labels[rows[settled & ~is_above], None]
    return Separation(ruled_out, found.unbounded[: design.n_columns + 1])
