"""Tuning a ridge on the leading principal axes of embeddings, which is many times quicker."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import TextEncoder
from logit_lab.features.meaning import Meaning
from logit_lab.features.rows import EncodedRows, Inputs

if TYPE_CHECKING:
    from logit_lab.modelling.tuning import Problem

# The solver factors a matrix as wide as the dense columns for each class, at a cubic cost.
_AXES = 96


def tuned_on_leading_axes(
    tune: Callable[[Inputs, EncodedRows], Problem], inputs: Inputs, encoded: EncodedRows
) -> Problem:
    """The problem with whole embeddings, at the ridge and warm start that their axes give."""
    axes, narrow = {}, dict(inputs)
    for name, vectors in encoded.embeddings.items():
        input = inputs[name]
        assert isinstance(input, TextEncoder) and input.embedding is not None
        axes[name] = np.linalg.eigh((vectors.T @ vectors).astype(float))[1][:, -_AXES:]
        narrow[name] = replace(input, embedding=replace(input.embedding, size=axes[name].shape[1]))
    projected = {name: encoded.embeddings[name] @ own for name, own in axes.items()}
    found = tune(narrow, replace(encoded, embeddings=projected))
    assert found.start is not None
    terms, ridges, starts = [], [], []
    for term, span in found.encoder.spans.items():
        ridge, start = np.asarray(found.penalty.ridge)[span], found.start[0][span]
        if isinstance(term, Meaning):
            term = replace(term, size=len(axes[term.column]))
            ridge, start = np.full(term.width, ridge[0]), axes[term.column] @ start
        terms.append(term)
        ridges.append(ridge)
        starts.append(start)
    encoder = Encoder(inputs, terms)
    return replace(
        found,
        encoder=encoder,
        design=encoder.design(encoded),
        penalty=replace(found.penalty, ridge=np.concatenate(ridges)),
        start=(np.vstack(starts), found.start[1]),
    )
