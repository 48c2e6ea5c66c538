"""The search for seasons, curves and interactions that clearly lower the held-out loss."""

from itertools import islice

import numpy as np

from logit_lab.modelling.candidates import Bars, Candidates
from logit_lab.modelling.evidence_tuner import EvidenceTuner, TrialFit
from logit_lab.modelling.recipe import Recipe

MAX_INTERACTIONS = 12
_INTERACTIONS_A_ROUND = 6
_MOST_ROUNDS = 4
_MOST_IN_A_ROUND = 24
# Another round is worth its time while the last one took this share off the loss.
_WORTH_A_ROUND = 0.01
# Rows times columns that surfaces may add to the final fit.
_MOST_SURFACE_CELLS = 20_000_000
# A score test can be carried by one stray row, so the summed leave-one-out loss must fall by this.
_LEAST_GAIN = 1.0
# A needless term costs a few units of summed log-loss. Tables whose whole loss is small beside
# this can least afford that, and must gain more.
_SMALL_LOSS = 3_000


def search_terms(tuner: EvidenceTuner, trial: TrialFit, recipe: Recipe, pieces: int) -> TrialFit:
    """Forward selection by Bayes factors, kept only if the leave-one-out loss clearly falls."""
    offer = Candidates(tuner, recipe, pieces)
    richer = _forward_select(tuner, trial, offer.seasons())
    richer = _forward_select(tuner, richer, offer.curves(richer))
    for _ in range(_MOST_ROUNDS):
        before = richer
        room = MAX_INTERACTIONS - sum(
            len(t.sources) > 1 for t in richer.strengths.keys() - trial.strengths.keys()
        )
        if room > 0:
            richer = _forward_select(
                tuner,
                richer,
                offer.interactions(richer, surfaces=False),
                min(room, _INTERACTIONS_A_ROUND),
            )
        if richer is trial:
            return trial
        richer = _forward_select(tuner, richer, offer.curves(richer, further=True))
        if richer.gain_over(before) < _WORTH_A_ROUND * richer.evidence.loo_losses.sum():
            break
    clearly = 2 * np.log1p(_SMALL_LOSS / (trial.evidence.loo_losses.sum() + 1))
    return richer if richer.gain_over(trial) > clearly else trial


def _forward_select(
    tuner: EvidenceTuner, trial: TrialFit, bars: Bars, most: int = _MOST_IN_A_ROUND
) -> TrialFit:
    if not bars:
        return trial
    candidates = list(bars)
    passing = trial.evidence.forward_select(
        list(map(tuner.block, bars)), np.array(list(bars.values()))
    )
    added = {candidates[position]: ridge for position, ridge in islice(passing, most)}
    if not added:
        return trial
    richer = tuner.tune({**trial.strengths, **added}, trial)
    return richer if richer.gain_over(trial) > _LEAST_GAIN else trial
