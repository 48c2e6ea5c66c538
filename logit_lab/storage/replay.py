"""Joining a saved model to a fresh analysis of its data, which supplies the held-out rows."""

from dataclasses import astuple, replace
from typing import Any

import numpy as np

from logit_lab.analysis import Analysis, evaluate
from logit_lab.evaluation.decision import decide
from logit_lab.features.rows import EncodedRows
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import score
from logit_lab.storage.project import held_out_scores
from logit_lab.storage.results_schema import SavedResults

# Trial fits stop short of their optimum, so another machine or release moves the fifth digit.
_SCORE_TOLERANCE = 5e-4
# That can also tip the search to another term, and so move probabilities by about 0.01.
_TYPICAL_TOLERANCE = 0.02
_INFERENCE_TOLERANCE = 1e-3


def adopt(model: Model, results: SavedResults | None, replay: Analysis) -> Analysis | None:
    """The replay with `model` in place of its own, or None if it does not describe that model."""
    if not _predicts_alike(model, replay):
        return None
    decision = replay.decision
    if replay.test is not None and (tested := evaluate(model, replay.test)):
        decision = decide(tested.decision.evaluation, decision.rule)
    if decision.cutoff != model.cutoff:
        predicted = model.family.classify(decision.evaluation.with_ties.probabilities, model.cutoff)
        decision = replace(decision, cutoff=model.cutoff, predicted=predicted)
    scores = held_out_scores(decision)
    for saved in results.scores if results else ():
        figures = astuple(scores[saved.key]) if saved.key in scores else np.nan
        kept = np.array([saved.value, saved.low, saved.high], float)
        if not np.allclose(kept, figures, 0, _SCORE_TOLERANCE, equal_nan=True):
            return None
    training, interpretation = replace(replay.training, model=model), replay.interpretation
    if training.unpenalised is None:  # then all that is told of the equation comes from the model
        encoded = EncodedRows.of(model.encoder.inputs, training.data.columns, training.data.n)
        training = replace(training, encoded=encoded)
        interpretation = Interpretation(training)
    return replace(replay, training=training, decision=decision, interpretation=interpretation)


def _predicts_alike(model: Model, replay: Analysis) -> bool:
    def reading(of: Model) -> tuple[Any, ...]:
        formats = [input.format for input in of.encoder.inputs.values()]
        return of.outcome.classes, of.method, of.is_ordinal, formats

    fresh = replay.model
    if reading(model) != reading(fresh):
        return False
    then, now = (score(each, replay.table).probabilities for each in (model, fresh))
    gaps = np.abs(then - now).max(axis=1)
    if replay.training.unpenalised is None:
        return bool(np.sqrt(np.mean(gaps**2)) <= _TYPICAL_TOLERANCE)
    # Standard errors come from the replay's own fit, so it must be the same one.
    same_terms = list(model.encoder.spans) == list(fresh.encoder.spans)
    return same_terms and bool(gaps.max() <= _INFERENCE_TOLERANCE)
