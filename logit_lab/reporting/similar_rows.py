"""The labelled rows that are nearest in meaning to each scored row."""

import numpy as np

from logit_lab.columns.formats import Words
from logit_lab.features.meaning import Meaning
from logit_lab.features.sample import sample_rows
from logit_lab.modelling.scoring import Scored
from logit_lab.modelling.training import TrainingRun

N_SIMILAR = 2
_MOST_LABELLED, _BLOCK_ROWS, _MOST_CHARACTERS = 10_000, 500, 200


def similar_rows(scored: Scored, training: TrainingRun) -> list[list[str]]:
    """Each row's nearest labelled text with its class, then its next; none without an embedding."""
    if not (terms := scored.model.encoder.terms_of(Meaning)):
        return []
    name, data, classes = terms[0].column, training.data, scored.model.outcome.classes
    column = data.columns[name]
    assert isinstance(column, Words)
    texts = column.texts()
    distinct = np.array(list({text: i for i, text in enumerate(texts)}.values()))
    kept = distinct[sample_rows(len(distinct), _MOST_LABELLED)]
    shown = np.array(
        [f"“{texts[i][:_MOST_CHARACTERS]}” is {classes[data.labels[i]]}" for i in kept], object
    )
    known, own = training.encoded.embeddings[name][kept], scored.encoded.embeddings[name]
    found: list[list[str]] = [[] for _ in range(N_SIMILAR)]
    for start in range(0, len(own), _BLOCK_ROWS):
        cosines = own[start : start + _BLOCK_ROWS] @ known.T
        rows = np.arange(len(cosines))
        for place in found:
            best = cosines.argmax(axis=1)
            place += np.where(cosines[rows, best] > 0, shown[best], "").tolist()
            cosines[rows, best] = 0
    return found
