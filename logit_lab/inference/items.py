"""The most telling words of a text column, or features of a wide svmlight file."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from logit_lab.columns.formats import Words
from logit_lab.columns.words import END, GRAM, START, is_unspaced, phrases, segment, split_words
from logit_lab.features.sample import sample_rows
from logit_lab.features.terms import SparseBlock
from logit_lab.inference.interpretation import Interpretation

MOST_ITEMS = 30
_SAMPLE_ROWS = 20_000
_SEGMENTED_ROWS = 3_000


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
    if isinstance(column := fitted.training.data.columns[term.column], Words):
        seen = seen[_are_whole_words([input.keys[i] for i in seen], column)]  # type: ignore[attr-defined]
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


def _are_whole_words(tokens: list[str], column: Words) -> np.ndarray:
    """Which tokens are words. Without spaces, one must stand as a word in most of its rows."""
    whole = np.array([token.strip(GRAM + START + END) == token for token in tokens], bool)
    if unspaced := [i for i, token in enumerate(tokens) if whole[i] and is_unspaced(token)]:
        rows = sample_rows(len(column.rows), _SEGMENTED_ROWS)
        as_word, as_token = Counter[str](), Counter[str]()
        for text in column.cells.text(column.rows[rows]).to_pylist():
            as_word.update({word for run in phrases(text) for word in segment(run)})
            as_token.update(set(split_words(text)))
        stands = [2 * as_word[tokens[i]] > as_token[tokens[i]] for i in unspaced]
        # Thai is not cut into words, so its pairs of letters are all that there is to list.
        whole[unspaced] = stands if any(stands) else True
    return whole
