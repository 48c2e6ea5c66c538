"""Choices that only later rows can judge: a date's trend, and the penalty under drift."""

from collections.abc import Collection, Mapping

import numpy as np

from logit_core import Design, Penalty, family_for, fit
from logit_lab.features.encoder import Encoder
from logit_lab.features.terms import Linear, Seasonal, Term
from logit_lab.modelling.evidence_tuner import ROUGH, EvidenceTuner, TrialFit
from logit_lab.modelling.folds import forward_splits

_PERIODS = 4
# A trend within this many standard errors of 0 is not worth a test.
_LEAST_Z = 2.0
# The fall in summed log-loss, on later rows, that a trend or a stronger penalty must bring.
_CLEAR_GAIN = 1.0
_STRONGER = (4.0, 16.0, 64.0)


def trend_terms(terms: Collection[Term], column: str) -> set[Term]:
    """The terms through which a date's passing, rather than its season, has an effect."""
    return {t for t in terms if column in t.sources and not isinstance(t, Seasonal)}


def without_idle_trends(tuner: EvidenceTuner, trial: TrialFit, dates: Collection[str]) -> TrialFit:
    """The trial less the trend of each date that does not help to predict later rows."""
    for name in dates:
        trend = trend_terms(trial.strengths, name)
        rest = {term: ridge for term, ridge in trial.strengths.items() if term not in trend}
        if not trend or not rest:
            continue
        if trend != {Linear(name)} or _z(tuner, trial, Linear(name)) > _LEAST_Z:
            days = tuner.encoded.values[name]
            losses = [_forward_loss(tuner, trial, s, name, days) for s in (trial.strengths, rest)]
            if losses[0] < losses[1] - _CLEAR_GAIN:
                continue
        trial = tuner.tune(rest, trial)
    return trial


def forward_multiplier(tuner: EvidenceTuner, trial: TrialFit, name: str, days: np.ndarray) -> float:
    """The factor by which later rows want a stronger ridge than the evidence chose."""
    best, lowest = 1.0, _forward_loss(tuner, trial, trial.strengths, name, days)
    trend = trend_terms(trial.strengths, name)
    for times in _STRONGER:
        stronger = {t: ridge * (1 if t in trend else times) for t, ridge in trial.strengths.items()}
        loss = _forward_loss(tuner, trial, stronger, name, days)
        if loss > lowest - _CLEAR_GAIN * (best == 1):
            break
        best, lowest = times, loss
    return best


def _z(tuner: EvidenceTuner, trial: TrialFit, term: Term) -> float:
    at, evidence = Encoder(tuner.inputs, trial.strengths).spans[term].start, trial.evidence
    return float(
        np.max(np.abs(evidence.coefficients[:, at]) / evidence.covariance[:, at, at] ** 0.5)
    )


def _forward_loss(
    tuner: EvidenceTuner,
    trial: TrialFit,
    strengths: Mapping[Term, float],
    name: str,
    days: np.ndarray,
) -> float:
    """The summed log-loss of each later period under a fit to the rows before it."""
    encoder, rows, loss = Encoder(tuner.inputs, strengths), tuner.encoded, 0.0
    design, trend = encoder.design(rows), trend_terms(strengths, name)
    scales = np.concatenate([term.prior_scale(rows) for term in encoder.terms])
    penalty = Penalty(ridge=encoder.by_column(strengths) * scales**2)
    for train, test in forward_splits(days, _PERIODS, 0.6):
        if len(np.unique(tuner.labels[train])) < tuner.n_classes:
            continue
        result = fit(
            design.take_rows(train),
            tuner.labels[train],
            tuner.n_classes,
            weights=tuner.weights[train],
            penalty=penalty,
            settings=ROUGH,
            warm_start=trial.start(encoder),
        )
        # The trend is held where the training rows end, as it will be for new rows.
        later = rows.take(test)
        held = later.setting({name: np.nanmax(days[train])})
        blocks = (term.block(held if term in trend else later) for term in encoder.terms)
        scores = Design(*blocks).times(result.coefficients) + result.intercepts
        logs = family_for(tuner.n_classes).log_probabilities(scores)
        loss -= float(tuner.weights[test] @ logs[np.arange(len(test)), tuner.labels[test]])
    return loss
