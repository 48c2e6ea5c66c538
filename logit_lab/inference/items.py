"""The most telling words of a text column, or features of a wide svmlight file."""

from dataclasses import dataclass

import numpy as np

from logit_lab.features.sample import sample_rows
from logit_lab.features.terms import SparseBlock
from logit_lab.inference.interpretation import Interpretation

MOST_ITEMS = 30
_SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Item:
    """A word or sparse feature. Where it is present, its value is typically `step`.

    That adds `push` to the log-odds of the class `label`, against the other class or their mean.
    """

    name: str
    index: int
    step: float
    label: int
    push: float


def telling_items(fitted: Interpretation, term: SparseBlock) -> list[Item]:
    """Class by class, the strongest first. A rare item must push harder to be listed."""
    input, span = fitted.encoder.inputs[term.column], fitted.encoder.spans[term]
    matrix = fitted.encoded.values[term.column]
    if matrix.shape[0] > 2 * _SAMPLE_ROWS:
        matrix = matrix[sample_rows(matrix.shape[0], _SAMPLE_ROWS)]
    counts = np.bincount(matrix.indices, matrix.data != 0, term.width)
    steps = np.bincount(matrix.indices, np.abs(matrix.data), term.width) / np.maximum(counts, 1)
    seen = np.flatnonzero(counts >= np.clip(len(fitted.training.data.labels) // 200, 1, 10))
    slopes = fitted.model.coefficients[span][seen]
    two, top = len(fitted.logits) == 1, len(fitted.classes) - 1
    if two:  # an ordered outcome's items point to one of its ends
        slopes = slopes[:, :1] * np.linspace(-1, 1, top + 1)
    else:
        slopes = slopes - slopes.mean(axis=1, keepdims=True)
    pushes = slopes * steps[seen, None]
    merits = pushes * counts[seen, None] ** 0.25
    commonest = np.argsort(fitted.model.class_counts, kind="stable")[::-1][: MOST_ITEMS // 3]
    labels, items = [top, 0] if two else sorted(commonest.tolist()), []
    for label in labels:
        most = min(MOST_ITEMS // len(labels), int((merits[:, label] > 0).sum()))
        best = np.argpartition(-merits[:, label], most - 1)[:most] if most else seen[:0]
        for i in sorted(best.tolist(), key=lambda i: -pushes[i, label]):
            own = int(seen[i])
            step = float(f"{steps[own]:.2g}")
            push = slopes[i, label] * step
            items.append(Item(input.show(own), span.start + own, step, label, push))
    return items
