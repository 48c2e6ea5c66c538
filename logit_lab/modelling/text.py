"""How free text enters a fit: by words, by their spelling, and by meaning."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from logit_lab.columns.formats import Words
from logit_lab.columns.parsed import ParsedColumn
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders.text import SubwordEncoder
from logit_lab.features.terms import SparseBlock
from logit_lab.modelling.recipe import Recipe

if TYPE_CHECKING:
    from logit_lab.modelling.training import TrainingRun

# Character n-grams make a design seven times as full, and gain least where there is most text.
MOST_SPELLED_WORDS = 30_000


def with_text_options(
    columns: Mapping[str, ParsedColumn], recipe: Recipe
) -> dict[str, ParsedColumn]:
    """The training columns, each text marked with its features, so that all folds use the same."""
    texts = {name: column for name, column in columns.items() if isinstance(column, Words)}
    is_small = sum(column.matrix.nnz for column in texts.values()) <= MOST_SPELLED_WORDS
    # A lasso is chosen for its short list of words, which shared n-grams would fill again.
    by_spelling = is_small and recipe.method == "ridge"
    return {**columns, **{name: replace(c, by_spelling=by_spelling) for name, c in texts.items()}}


def with_whole_words(training: TrainingRun) -> TrainingRun:
    """The same scores, with what each known word's n-grams add held in its own coefficient."""
    model, encoded, data = training.model, training.encoded, training.data
    for name, input in model.encoder.inputs.items():
        if not isinstance(input, SubwordEncoder):
            continue
        span = model.encoder.spans[SparseBlock(name, len(input.keys))]
        coefficients, means = model.coefficients.copy(), model.means.copy()
        plain, coefficients[span] = input.folded(coefficients[span])
        matrix = plain.transform(data.columns[name])  # type: ignore[arg-type]
        means[span] = data.row_weights @ matrix / data.row_weights.sum()
        encoder = Encoder({**model.encoder.inputs, name: plain}, model.encoder.terms)
        model = replace(model, encoder=encoder, coefficients=coefficients, means=means)
        encoded = replace(encoded, values={**encoded.values, name: matrix})
    return replace(training, model=model, encoded=encoded)
