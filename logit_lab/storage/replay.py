"""Joining a saved model to a fresh analysis of its data, which supplies the held-out rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from logit_lab.analysis import Analysis, evaluate
from logit_lab.evaluation.decision import decide
from logit_lab.features.rows import EncodedRows
from logit_lab.findings import Finding, listed
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import score
from logit_lab.storage.project import held_out_scores
from logit_lab.storage.results_schema import SavedResults

# Trial fits stop short of their optimum, so another machine or release moves the fifth digit. On
# few rows that can tip a fold to another penalty, and move a score by more.
_UNSEEN = 5e-4
_SAME_FIT = 1e-3  # in any row's probability


def adopt(model: Model, results: SavedResults | None, replay: Analysis) -> Analysis | None:
    """The replay with `model` in place of its own, or None if it does not describe that model."""
    if not _is_alike(model, replay):
        return None
    decision = replay.decision
    if replay.test is not None and (tested := evaluate(model, replay.test)):
        decision = decide(tested.decision.evaluation, decision.rule)
    if decision.cutoff != model.cutoff:
        predicted = model.family.classify(decision.evaluation.with_ties.probabilities, model.cutoff)
        decision = replace(decision, cutoff=model.cutoff, predicted=predicted)
    scores, moved = held_out_scores(decision), []
    for saved in results.scores if results else ():
        now = scores[saved.key].value if saved.key in scores else np.nan
        if saved.value is None or abs(now - saved.value) <= _UNSEEN:
            continue
        if saved.low is None or saved.high is None or not saved.low <= now <= saved.high:
            return None
        if f"{now:.3f}" != f"{saved.value:.3f}":
            moved.append(f"“{saved.name}” is {now:.3f} where {saved.value:.3f} was saved")
    if moved:
        message = (
            f"The test was run again, and {listed(moved)}. An update can do that. The model and "
            "its predictions are the saved ones."
        )
        finding = Finding("tested-again", "warning", message)
        replay = replace(replay, findings=(finding, *replay.findings))
    training, interpretation = replace(replay.training, model=model), replay.interpretation
    if training.unpenalised is None:  # then all that is told of the equation comes from the model
        encoded = EncodedRows.of(model.encoder.inputs, training.data.columns, training.data.n)
        training = replace(training, encoded=encoded)
        interpretation = Interpretation(training)
    return replace(replay, training=training, decision=decision, interpretation=interpretation)


def _is_alike(model: Model, replay: Analysis) -> bool:
    def reading(of: Model) -> tuple[Any, ...]:
        # A unit says how to read other files, and changes nothing in the training file.
        formats = [replace(input.format, unit=None) for input in of.encoder.inputs.values()]
        return of.outcome.classes, of.method, of.is_ordinal, of.recipe.seed, formats

    fresh = replay.model
    if reading(model) != reading(fresh):
        return False
    if replay.training.unpenalised is None and not replay.recipe.is_simplified:
        return True
    # Standard errors, and what simplicity costs, come from the replay, so its fit must be the same.
    then, now = (score(each, replay.table).probabilities for each in (model, fresh))
    same_terms = list(model.encoder.spans) == list(fresh.encoder.spans)
    return same_terms and np.allclose(then, now, 0, _SAME_FIT)
