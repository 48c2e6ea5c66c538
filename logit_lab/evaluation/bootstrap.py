"""Harrell's bootstrap correction for optimism, with all the learning repeated in each resample."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from logit_core.inference.newton import newton_fit
from logit_lab.evaluation.calibration import log_odds
from logit_lab.evaluation.scorecard import squared_errors
from logit_lab.evaluation.thresholds import ThresholdTable
from logit_lab.evaluation.validation import Watch
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import Interaction, Linear, OneHot
from logit_lab.findings import InputError
from logit_lab.modelling.training import TrainingRun, train
from logit_lab.modelling.unpenalised import OnProgress

MOST_RESAMPLES = 10_000
_MOST_PLAIN_CELLS = 5_000_000


@dataclass(frozen=True)
class Optimism:
    """The AUC, Brier score and calibration slope on the training rows, and less their optimism."""

    resamples: int
    apparent: tuple[float, float, float]
    corrected: tuple[float, float, float]


def correct_for_optimism(training: TrainingRun, resamples: int, watch: Watch) -> Optimism:
    """Each resample's model is scored on its own rows and on all; the mean gap is the optimism."""
    if not 1 <= resamples <= MOST_RESAMPLES:
        raise InputError(f"The number of resamples must be from 1 to {MOST_RESAMPLES:,}.")
    data, rng = training.data, np.random.default_rng(training.plan.recipe.seed)
    unit = np.unique(
        np.arange(data.n) if data.groups is None else data.groups, return_inverse=True
    )[1]
    n_units, weights, plain = int(unit.max()) + 1, data.row_weights, _plain_columns(training)
    final = training.model.probabilities(training.encoded)
    apparent = _scores(data.labels, final, [weights])[0]
    start = final if plain is None else np.linalg.lstsq(plain.T, log_odds(final[:, 1]))[0]

    def draws() -> Iterator[tuple[np.ndarray, OnProgress]]:
        for run in range(resamples):
            on_progress = watch(run, resamples)
            counts = np.bincount(rng.integers(n_units, size=n_units), minlength=n_units)[unit]
            if np.count_nonzero(np.bincount(data.labels, counts)) > 1:
                yield counts, on_progress

    def gap(draw: tuple[np.ndarray, OnProgress]) -> np.ndarray:
        counts, on_progress = draw
        found = None if plain is None else newton_fit(plain, data.labels, weights * counts, start)
        if found is None:
            chances = _retrained(training, counts, unit, on_progress)
        else:
            chances = training.model.family.probabilities((found[0] @ plain)[:, None])
        own, everyone = _scores(data.labels, chances, [weights * counts, weights])
        return own - everyone

    gaps = data.map_fits(gap, draws())
    if not gaps:
        raise InputError("No resample held rows of two classes. Use more resamples.")
    known = np.isfinite(gaps)
    optimism = np.where(known, gaps, 0).sum(axis=0) / np.where(
        known.any(axis=0), known.sum(axis=0), np.nan
    )
    return Optimism(len(gaps), tuple(apparent.tolist()), tuple((apparent - optimism).tolist()))


def _plain_columns(training: TrainingRun) -> np.ndarray | None:
    """The standardised design (columns, rows), if a resample would learn only its coefficients.

    Refitting those alone takes 40% off the whole command.
    """
    model, recipe, unpenalised = training.model, training.plan.recipe, training.unpenalised
    fixed = all(isinstance(term, Linear | OneHot | Interaction) for term in model.encoder.terms)
    is_plain = fixed and recipe.goal == "explain" and recipe.ascent.solver == "auto"
    is_plain &= not training.data.missing and not recipe.is_simplified
    if not is_plain or model.method != "maximum-likelihood" or model.family.n_classes > 2:
        return None
    if unpenalised is None or training.data.n * model.encoder.width > _MOST_PLAIN_CELLS:
        return None
    columns = (
        model.encoder.design(training.encoded).take_columns(unpenalised.estimated).to_dense().T
    )
    standard = (columns - columns.mean(axis=1, keepdims=True)) / columns.std(axis=1, keepdims=True)
    return np.vstack([np.ones(training.data.n), standard])


def _retrained(
    training: TrainingRun, counts: np.ndarray, unit: np.ndarray, on_progress: OnProgress
) -> np.ndarray:
    data = training.data
    # A row's copies stay together in inner tuning, or each would vouch for the other's quirks.
    resample = replace(data, groups=unit).take(np.repeat(np.arange(data.n), counts))
    model = train(resample, training.plan, on_progress, watched=False).model
    return model.probabilities(EncodedRows.of(model.encoder.inputs, data.columns, data.n))


def _scores(labels: np.ndarray, chances: np.ndarray, weightings: list[np.ndarray]) -> np.ndarray:
    """The three scores under each weighting."""
    classes = [1] if chances.shape[1] == 2 else range(chances.shape[1])
    found, errors = (
        np.full((len(weightings), len(classes), 3), np.nan),
        squared_errors(labels, chances),
    )
    for k, label in enumerate(classes):
        y, columns = labels == label, np.vstack([np.ones(len(labels)), log_odds(chances[:, label])])
        table = ThresholdTable.of(chances[:, label], y, weightings[0])
        for i, weights in enumerate(weightings):
            table = table.weighted(weights) if i else table
            found[i, k, 1] = weights @ errors / weights.sum()
            if table.positives and table.negatives:
                found[i, k, 0] = np.trapezoid(table.recall, table.false_alarms) / table.negatives
                if line := newton_fit(columns, y, weights, np.r_[0, 1.0]):
                    found[i, k, 2] = line[0][1]
    known = np.isfinite(found)
    return np.where(known, found, 0).sum(axis=1) / np.where(
        known.any(axis=1), known.sum(axis=1), np.nan
    )
