"""How free text enters a fit: by words, by their spelling, and by meaning."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from logit_lab.columns.formats import Words
from logit_lab.columns.parsed import ParsedColumn
from logit_lab.embedding.runtime import embedder
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders.text import SubwordEncoder
from logit_lab.features.meaning import Meaning
from logit_lab.features.terms import SparseBlock
from logit_lab.findings import Finding, Fix, InputError, listed, quoted
from logit_lab.modelling.recipe import Recipe

if TYPE_CHECKING:
    from logit_lab.modelling.dataset import Dataset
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
    by_meaning = bool(texts) and recipe.text == "meaning" and _obstacle(recipe) is None
    marked = {
        name: replace(column, by_spelling=by_spelling, by_meaning=by_meaning)
        for name, column in texts.items()
    }
    return {**columns, **marked}


def _obstacle(recipe: Recipe) -> str | None:
    """Why no embedding can be used, if none can."""
    if recipe.method == "none":
        return "Reading text by meaning needs a penalty."
    try:
        embedder()
    except InputError as error:
        return str(error)
    return None


def embed_texts(data: Dataset, on_progress: Callable[[float], object]) -> None:
    """Embed the texts once, for all the folds. That learns nothing from the rows."""
    for column in data.columns.values():
        if isinstance(column, Words) and column.by_meaning:
            embedder().vectors(column.cells, column.rows, on_progress)


def meaning_findings(training: TrainingRun) -> Iterator[Finding]:
    """Why a model that was to read text by meaning reads its words alone."""
    recipe, encoder = training.plan.recipe, training.model.encoder
    texts = [quoted(name) for name, input in encoder.inputs.items() if input.kind == "text"]
    if recipe.text != "meaning" or not texts or encoder.terms_of(Meaning):
        return
    message, fix = (
        f"The model reads {listed(texts)} by words alone.",
        Fix("Keep to words", {"text": "words"}),
    )
    if obstacle := _obstacle(recipe):
        yield Finding("meaning-unavailable", "warning", f"{message} {obstacle}", fix)
    else:
        why = "Adding its meaning did not help on held-out rows."
        yield Finding("meaning-unused", "info", f"{message} {why}", fix)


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
