"""The check that no single row decides the odds ratios."""

from collections.abc import Iterator

import numpy as np

from logit_core import family_for
from logit_core.inference.information import quadratic_forms
from logit_lab.features.encoders import NumberEncoder
from logit_lab.findings import Finding, listed, quoted
from logit_lab.inference.coefficients import Inference
from logit_lab.inference.interpretation import Interpretation

MOST_COOK = 0.5
_INFLUENCE_CANDIDATES = 1_000


def cook_distances(inference: Inference) -> tuple[np.ndarray, np.ndarray]:
    """The rows that could be influential, and Cook's distance for each."""
    data, optimum, m = inference.data, inference.optimum, inference.n_logits
    X = inference.regressors()
    weights, chances = data.row_weights, np.exp(X.log_probabilities(optimum.theta))
    errors, rows = (
        family_for(data.n_classes).residuals(data.labels, chances, weights),
        np.arange(data.n),
    )
    if inference.unpenalised.separation:
        rows = rows[~inference.unpenalised.separation.ruled_out.any(axis=1)]
    if len(rows) > _INFLUENCE_CANDIDATES:
        # A few random directions tell well enough which rows lie far out.
        probes = np.random.default_rng(0).standard_normal((len(optimum.root), 6))
        reach = quadratic_forms(X, optimum.root[: X.width] @ probes) * np.abs(errors).sum(axis=1)
        rows = rows[np.argpartition(-reach[rows], _INFLUENCE_CANDIDATES)[:_INFLUENCE_CANDIDATES]]
    spans = X.design.take_rows(rows).to_dense() @ optimum.root.reshape(m, X.width, -1)
    forms = spans.transpose(1, 0, 2) @ spans.transpose(1, 2, 0)
    p = chances[rows, 1:, None]
    curvatures = weights[rows, None, None] * p * (np.eye(m) - p.transpose(0, 2, 1))
    # One Newton step from the fit without the row. The margin keeps a leverage of 1 finite.
    pulls = np.linalg.solve((1 + 1e-6) * np.eye(m) - curvatures @ forms, errors[rows, :, None])
    return rows, (pulls.transpose(0, 2, 1) @ forms @ pulls)[:, 0, 0] / optimum.theta.size


def extreme_findings(fitted: Interpretation, row_numbers: np.ndarray) -> Iterator[Finding]:
    """The rows with a number that lies beyond all proportion to the rest of its column."""
    extreme, cells = fitted.is_extreme, []
    if not extreme.any() or extreme.all():
        return
    for name, input in fitted.encoder.inputs.items():
        if isinstance(input, NumberEncoder):
            sizes = np.abs(fitted.encoded.values[name] - input.typical)
            if sizes[extreme].max() > 10 * sizes[~extreme].max():
                value = fitted.encoded.values[name][sizes.argmax()]
                cells.append(f"{input.show(value)} in {quoted(name)}")
    numbers = [*map(str, row_numbers[np.unique(fitted.training.data.rows[extreme])])]
    lie = "Rows {} lie" if numbers[1:] else "Row {} lies"
    if cells:
        yield Finding(
            "extreme-rows",
            "warning",
            f"{lie.format(listed(numbers))} far beyond all the others, with {listed(cells)}. So "
            "few rows can decide a column's odds ratio. Correct the file, or name such a value as "
            "a code for missing.",
        )


def influence_findings(inference: Inference, row_numbers: np.ndarray) -> Iterator[Finding]:
    """The rows whose Cook's distance is large."""
    rows, distances = cook_distances(inference)
    order = np.argsort(-distances)[: int((distances > MOST_COOK).sum())]
    places = list(dict.fromkeys(inference.data.rows[rows[order]].tolist()))
    if not places:
        return
    numbers = [str(row_numbers[place]) for place in places]
    named = f"{'Rows' if places[1:] else 'Row'} {listed(numbers)}"
    yield Finding(
        "influential-rows",
        "warning" if distances.max() > 2 * MOST_COOK else "info",
        f"{named} {'each move' if places[1:] else 'alone moves'} the odds ratios markedly (Cook's "
        f"distance {'up to ' if places[1:] else ''}{distances.max():,.1f}). Check for a mistake in "
        "the file; if there is none, see whether your conclusions hold without such rows.",
    )
