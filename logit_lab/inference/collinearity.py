"""How far the columns overlap: variance inflation factors."""

from collections.abc import Iterator

import numpy as np

from logit_core.inference.information import generalised_vif, inverse_root
from logit_lab.features.terms import SparseBlock
from logit_lab.findings import Finding, listed, quoted
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.fixes import leave_out

MOST_VIF = 10


def variance_inflation(fitted: Interpretation) -> dict[str, tuple[float, int]]:
    """Each column's GVIF and its number of terms. For two classes, as R's car::vif gives it."""
    matrix, blocks, _ = _slopes_matrix(fitted)
    factors = generalised_vif(matrix, list(blocks.values()))
    return {name: (x, len(blocks[name])) for name, x in zip(blocks, factors, strict=True)}


def _slopes_matrix(fitted: Interpretation) -> tuple[np.ndarray, dict[str, np.ndarray], bool]:
    """The slopes' covariance (True) or its inverse (False), and each column's places in it."""
    inference = fitted.inference
    assert inference is not None
    blocks = {}
    for columns, terms in fitted.terms_by_columns.items():
        indices = inference.places(fitted.indices_of(terms))
        if len(indices) and not isinstance(terms[0], SparseBlock):
            blocks[" × ".join(columns)] = indices[indices < inference.width] - 1
    ordinary = ~fitted.is_extreme
    if inference.n_logits == 1 and not inference.unpenalised.separation and ordinary.all():
        slopes = slice(1, inference.width)
        return (inference.optimum.root @ inference.optimum.root.T)[slopes, slopes], blocks, True
    # No one set of weights serves many classes, and separation or extreme rows distort them.
    gram = inference.regressors().design.gram(inference.data.row_weights * ordinary)
    matrix = gram[1:, 1:] - np.outer(gram[0, 1:], gram[0, 1:]) / gram[0, 0]
    # A term that only the extreme rows hold overlaps with nothing.
    matrix += np.diag(np.diag(matrix) <= 1e-12 * np.diag(gram)[1:]) * gram[0, 0]
    return matrix, blocks, False


def _to_drop(fitted: Interpretation, high: list[str]) -> list[str]:
    """Backward elimination among `high`, largest VIF first, until the rest are within bounds."""
    matrix, blocks, is_covariance = _slopes_matrix(fitted)
    root = inverse_root(matrix := matrix + 1e-13 * np.diag(np.diag(matrix)))
    covariance, information = (matrix, root @ root.T)[:: 1 if is_covariance else -1]

    def log_determinant(of: np.ndarray, name: str) -> float:
        return np.linalg.slogdet(of[np.ix_(blocks[name], blocks[name])])[1]

    left, dropped = {name: log_determinant(information, name) for name in high}, list[str]()
    while left:
        logs = {
            x: (own + log_determinant(covariance, x)) / len(blocks[x]) for x, own in left.items()
        }
        worst = max(logs, key=logs.__getitem__)
        # The margin is for the rows' weights, which change in the next fit.
        if dropped and logs[worst] < np.log(0.8 * MOST_VIF):
            break
        # Without a column, the others' covariance is the Schur complement of its block.
        rows = covariance[blocks[worst]]
        covariance = covariance - rows.T @ np.linalg.pinv(rows[:, blocks[worst]]) @ rows
        dropped.append(worst)
        del left[worst]
    return dropped


def collinearity_findings(fitted: Interpretation) -> Iterator[Finding]:
    """The columns whose GVIF, for each degree of freedom, is over MOST_VIF."""
    # A product always resembles its own columns, which does no harm.
    factors = {
        name: factor ** (1 / df)
        for name, (factor, df) in variance_inflation(fitted).items()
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
            leave_out(*_to_drop(fitted, high)),
        )
