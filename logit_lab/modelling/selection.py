"""Forward selection of whole columns, by a penalised score test with Akaike's correction."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from logit_core import Design, Penalty, family_for, fit
from logit_lab.columns import ColumnFormat
from logit_lab.features.encoders import ColumnEncoder, NumberEncoder, learn_encoder
from logit_lab.features.encoders.base import LevelOptions
from logit_lab.features.rows import EncodedRows
from logit_lab.features.sample import SUMMARY_ROWS
from logit_lab.features.terms import Linear, Term
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.evidence_tuner import ROUGH
from logit_lab.modelling.folds import assign_folds
from logit_lab.modelling.recipe import Recipe

# On the terms' prior scales: effects of about ±0.5 in log-odds.
_RIDGE = 4.0
_PIECES = 5
_WIDEST_TERM = 60
_MOST_CELLS = 5_000_000
_INNER_FOLDS = 3
# Columns whose blocks share an array. One product for them all halves the search of a wide table.
_STACKED = 64


def select_columns(
    data: Dataset, formats: Sequence[ColumnFormat], recipe: Recipe, most: int
) -> list[str]:
    """The names of `most` columns, each the one that adds most to those before it.

    Columns of an interaction that was asked for come first.
    """
    data = _sample(data, int(np.clip(_MOST_CELLS / len(formats), 2_000, SUMMARY_ROWS)), recipe.seed)
    options = LevelOptions(min_rows=2)
    inputs = {f.name: learn_encoder(f, data.columns[f.name], options) for f in formats}
    encoded = EncodedRows.of(inputs, data.columns, data.n)
    stacks, names = [], list(inputs)
    blocks: dict[str, np.ndarray] = {}
    for start in range(0, len(names), _STACKED):
        own = {n: _block(inputs[n], encoded, data, recipe) for n in names[start : start + _STACKED]}
        stacks.append(np.vstack(list(own.values())))
        blocks |= dict(zip(own, _split_like(stacks[-1], own.values()), strict=True))
    asked = (name for pair in recipe.interactions for name in pair if name in blocks)
    chosen = list(dict.fromkeys(asked))[:most]
    while len(chosen) < min(most, len(blocks)):
        gains = _gains(data, [blocks[name] for name in chosen], blocks, stacks)
        chosen.append(max((name for name in gains if name not in chosen), key=gains.__getitem__))
    return chosen


def _split_like(stack: np.ndarray, blocks: Iterable[np.ndarray]) -> list[np.ndarray]:
    return np.split(stack, np.cumsum([len(block) for block in blocks])[:-1])


def _sample(data: Dataset, most: int, seed: int) -> Dataset:
    """About `most` rows, with rare classes kept whole. That moves only the intercepts."""
    if data.n <= most:
        return data
    counts = np.bincount(data.labels)
    chances = np.minimum(most / np.count_nonzero(counts) / counts.clip(1), 1)
    return data.take(
        np.flatnonzero(np.random.default_rng(seed).random(data.n) < chances[data.labels])
    )


def _block(input: ColumnEncoder, encoded: EncodedRows, data: Dataset, recipe: Recipe) -> np.ndarray:
    """A column's centred design (terms, rows), on the scale of the prior."""
    terms, name = input.main_terms(encoded.n), input.name
    if not terms[0].is_dense and not 0 < terms[0].width <= _WIDEST_TERM:
        block = _cross_fitted(terms[0], encoded, data, recipe.seed)
        return block - block.mean(axis=1, keepdims=True)
    may_bend = recipe.searches_terms or recipe.shape in ("curved", "points")
    if isinstance(input, NumberEncoder) and (
        name in recipe.curves or (may_bend and name not in recipe.no_curves)
    ):
        terms += filter(None, [input.spline(encoded.values[name], _PIECES)])
        # A curve stays level far out, so a few extreme values must not hide the column's trend.
        low, high = np.quantile(encoded.values[name], [0.005, 0.995])
        if low < high:
            encoded = EncodedRows(
                encoded.n, {name: encoded.values[name].clip(low, high)}, encoded.blanks
            )
    block = np.vstack([_scaled(term, encoded) for term in terms])
    return block - block.mean(axis=1, keepdims=True)


def _scaled(term: Term, encoded: EncodedRows) -> np.ndarray:
    columns = Design(term.block(encoded)).to_dense() / term.prior_scale(encoded)
    return columns.T * (2.0 if isinstance(term, Linear) else 1.0)


def _cross_fitted(term: Term, encoded: EncodedRows, data: Dataset, seed: int) -> np.ndarray:
    """Words or very many levels, summed up as the scores that a model of the other rows gives."""
    scores = np.zeros((data.n, family_for(data.n_classes).n_scores))
    folds = assign_folds(data.labels, data.groups, _INNER_FOLDS, np.random.default_rng(seed))
    design, penalty = Design(term.block(encoded)), Penalty(term.prior_scale(encoded) ** 2)
    for held in (folds == fold for fold in range(_INNER_FOLDS)):
        if term.width and not held.all():
            weights = data.row_weights * ~held
            found = fit(
                design,
                data.labels,
                data.n_classes,
                weights=weights,
                penalty=penalty,
                settings=ROUGH,
            )
            scores[held] = design.times(found.coefficients)[held]
    return 4 * scores.T


def _gains(
    data: Dataset,
    chosen: list[np.ndarray],
    blocks: Mapping[str, np.ndarray],
    stacks: list[np.ndarray],
) -> dict[str, float]:
    """The held-out log-likelihood that each column is expected to add.

    It is half the score statistic, less the effective degrees of freedom. Three or more classes
    are each tested against the rest.
    """
    family, weights = family_for(data.n_classes), data.row_weights
    known = np.vstack([np.ones((1, data.n)), *chosen])
    design = Design(known.T)
    found = fit(
        design,
        data.labels,
        data.n_classes,
        weights=weights,
        penalty=Penalty(_RIDGE),
        settings=ROUGH,
    )
    chances = family.probabilities(design.times(found.coefficients) + found.intercepts)
    ridge = np.diag(np.r_[1e-6, np.full(len(known) - 1, _RIDGE)])
    gains: dict[str, Any] = dict.fromkeys(blocks, 0.0)
    for label in range(data.n_classes == 2, data.n_classes):
        residuals = weights * ((data.labels == label) - chances[:, label])
        curvature = family.curvature(chances, weights, label, label)
        weighted = known * curvature
        inverse = np.linalg.inv(weighted @ known.T + ridge)
        products = np.vstack([stack @ weighted.T for stack in stacks])
        for (name, block), shared in zip(
            blocks.items(), _split_like(products, blocks.values()), strict=True
        ):
            information = (block * curvature) @ block.T - shared @ inverse @ shared.T
            covariance = np.linalg.inv(information + _RIDGE * np.eye(len(block)))
            score = block @ residuals
            gains[name] += score @ covariance @ score / 2 - np.vdot(covariance, information)
    return gains
