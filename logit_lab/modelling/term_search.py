"""The search for seasons, curves and interactions that clearly lower the held-out loss."""

from itertools import islice

import numpy as np

from logit_lab.features.encoder import Encoder
from logit_lab.features.smooths import SURFACE_RANK
from logit_lab.features.terms import Term
from logit_lab.modelling.candidates import Bars, Candidates
from logit_lab.modelling.evidence_tuner import EvidenceTuner, TrialFit
from logit_lab.modelling.recipe import Recipe

# Each interaction costs time in every fold, and room on the page.
MAX_INTERACTIONS = 12
_INTERACTIONS_A_ROUND = 6
_MOST_IN_A_ROUND = 24
_MOST_ROUNDS = 4
# Another round is worth its time while the last one took this share off the loss.
_WORTH_A_ROUND = 0.01
# Rows times scores times columns that interactions may add to the final fit.
_MOST_INTERACTION_CELLS = 20_000_000
# Rows times scores times columns² of a trial fit, past which no surface is added.
_MOST_WORK = 1.5e9
# A score test can be carried by one stray row, so the summed leave-one-out loss must fall by this.
_LEAST_GAIN = 1.0
# The log Bayes factor that an added term must still have when the search ends.
_KEEP_BAR = 0.5
# A needless term costs a few units of summed log-loss. Tables whose whole loss is small beside
# this can least afford that, and must gain more.
_SMALL_LOSS = 3_000


def search_terms(tuner: EvidenceTuner, trial: TrialFit, recipe: Recipe, pieces: int) -> TrialFit:
    """Forward selection by Bayes factors, kept only if the leave-one-out loss clearly falls."""
    offer = Candidates(tuner, recipe, pieces)
    richer = _forward_select(offer, trial, offer.seasons())
    richer = _forward_select(offer, richer, offer.curves(richer))
    for _ in range(_MOST_ROUNDS):
        before = richer
        richer = _with_interactions(tuner, richer, offer, _added(richer, trial))
        if richer is trial:
            return trial
        richer = _forward_select(offer, richer, offer.curves(richer, further=True))
        if richer.gain_over(before) < _WORTH_A_ROUND * richer.evidence.loo_losses.sum():
            break
    richer = _pruned(tuner, richer, _added(richer, trial))
    clearly = 2 * np.log1p(_SMALL_LOSS / (trial.evidence.loo_losses.sum() + 1))
    return richer if _added(richer, trial) and richer.gain_over(trial) > clearly else trial


def _added(richer: TrialFit, trial: TrialFit) -> list[Term]:
    return [term for term in richer.strengths if term not in trial.strengths]


def _with_interactions(
    tuner: EvidenceTuner, trial: TrialFit, offer: Candidates, added: list[Term]
) -> TrialFit:
    """One more round of interactions, with as many surfaces as the table's size allows."""
    pairs, n_scores = [term for term in added if len(term.sources) > 1], len(trial.intercepts)
    if (room := min(MAX_INTERACTIONS - len(pairs), _INTERACTIONS_A_ROUND)) <= 0:
        return trial
    spare = min(
        _MOST_INTERACTION_CELLS / tuner.n_rows / n_scores - sum(term.width for term in pairs),
        np.sqrt(_MOST_WORK / tuner.encoded.n / n_scores) - sum(t.width for t in trial.strengths),
    )
    bars = offer.interactions(trial, max(int(spare // SURFACE_RANK), 0), further=bool(added))
    return _forward_select(offer, trial, bars, room)


def _forward_select(
    offer: Candidates, trial: TrialFit, bars: Bars, most: int = _MOST_IN_A_ROUND
) -> TrialFit:
    if not bars:
        return trial
    tuner, candidates = offer.tuner, list(bars)
    passing = trial.evidence.forward_select(
        list(map(tuner.block, bars)), np.array(list(bars.values()))
    )
    added = {candidates[position]: ridge for position, ridge in islice(passing, most)}
    if not added:
        return trial
    along = (step for term in added for step in offer.companions.get(term, ()))
    added |= {step: 1.0 for step in along if step not in trial.strengths}
    richer = tuner.tune({**trial.strengths, **added}, trial)
    return richer if richer.gain_over(trial) > _LEAST_GAIN else trial


def _pruned(tuner: EvidenceTuner, trial: TrialFit, added: list[Term]) -> TrialFit:
    """The trial less the added terms that later ones have made needless."""
    spans = Encoder(tuner.inputs, trial.strengths).spans
    weak = trial.evidence.backward_select([spans[term] for term in added], _KEEP_BAR)
    if not (needless := {added[position] for position in weak}):
        return trial
    fewer = tuner.tune({t: x for t, x in trial.strengths.items() if t not in needless}, trial)
    # Where classes nearly separate a large effect can look weak, so leaving rows out must agree.
    return fewer if trial.gain_over(fewer) < _LEAST_GAIN * len(needless) else trial
