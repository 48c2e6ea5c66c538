"""How far the columns overlap, as a table and as a finding."""

from collections.abc import Iterator

import numpy as np

from logit_core.inference.information import generalised_vif
from logit_lab.features.terms import SparseBlock
from logit_lab.findings import Finding, listed, quoted
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.fixes import leave_out
from logit_lab.reporting.grid import Grid

MOST_VIF = 10


def _inflation(fitted: Interpretation) -> dict[str, tuple[float, int]]:
    """Each column's GVIF and its number of terms. For two classes, as R's car::vif gives it."""
    estimates = fitted.estimates
    assert estimates is not None
    blocks = {}
    for columns, terms in fitted.terms_by_columns.items():
        indices = estimates.indices(fitted.slots_of(terms))
        if len(indices) and not isinstance(terms[0], SparseBlock):
            blocks[" × ".join(columns)] = indices[indices < estimates.width] - 1
    if estimates.n_logits == 1 and not estimates.unpenalised.separation:
        matrix = (estimates.optimum.root @ estimates.optimum.root.T)[1:, 1:]
    else:
        # No one set of weights serves many classes, and separation distorts them.
        gram = estimates.regressors().design.gram(estimates.data.row_weights)
        matrix = gram[1:, 1:] - np.outer(gram[0, 1:], gram[0, 1:]) / gram[0, 0]
    factors = generalised_vif(matrix, list(blocks.values()))
    return {name: (x, len(blocks[name])) for name, x in zip(blocks, factors, strict=True)}


def collinearity_findings(fitted: Interpretation) -> Iterator[Finding]:
    # A product always resembles its own columns, which does no harm.
    factors = {
        name: factor ** (1 / df)
        for name, (factor, df) in _inflation(fitted).items()
        if name in fitted.encoder.inputs and not fitted.partners(name)
    }
    high = sorted((name for name in factors if factors[name] > MOST_VIF), key=factors.__getitem__)
    if high:
        names = listed([f"{quoted(name)} (VIF {factors[name]:,.0f})" for name in reversed(high)])
        yield Finding(
            "collinearity",
            "warning",
            f"Other columns say nearly the same as {names}. The model cannot tell such columns "
            "apart (collinearity), so their separate odds ratios are unsteady, though predictions "
            "are not.",
            leave_out(high[-1]),
        )


def collinearity_grid(fitted: Interpretation) -> Grid | None:
    factors = _inflation(fitted) if fitted.estimates else {}
    if len(factors) < 2:
        return None
    columns: dict[str, list] = {
        "Column": list(factors),
        "GVIF": [factor for factor, _ in factors.values()],
        "Terms": [df for _, df in factors.values()],
        "Interval widened by": [factor ** (0.5 / df) for factor, df in factors.values()],
    }
    formats = {"GVIF": ",.2f", "Terms": "d", "Interval widened by": ",.2f"}
    note = "1 means no overlap with other columns. More overlap makes the interval wider."
    return Grid("Overlap between columns (collinearity)", columns, formats, note)
