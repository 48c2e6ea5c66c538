"""Checks on whether the odds ratios can be trusted. Each is quiet unless it finds something."""

from collections.abc import Iterator

import numpy as np

from logit_core import Design
from logit_core.inference import (
    Regressors,
    generalised_vif,
    information,
    quadratic_forms,
    residuals,
    score_variance,
    wald_statistic,
)
from logit_lab.assessment.explanation.estimates import Estimates, Test
from logit_lab.assessment.explanation.fitted import Fitted
from logit_lab.features.encoder import Encoder
from logit_lab.features.inputs import NumberInput
from logit_lab.features.terms import Bag, Straight
from logit_lab.findings import Finding, Fix, Severity, counted, listed, quoted
from logit_lab.modelling.asked_terms import UNPENALISED_PIECES, curve_for
from logit_lab.modelling.plain_fit import row_weights

EVENTS_PER_TERM = 10
MOST_VIF = 10
MOST_COOK = 0.5
FEW_GROUPS = 30
BEND_ALPHA = 0.01
# A bend that lowers the deviance by less than this for each row is real, but hardly matters.
_LEAST_BEND = 0.002
_BEND_ROWS = 20_000
_BEND_WORK = 1e9
_INFLUENCE_CANDIDATES = 1_000


def checks_for(fitted: Fitted) -> dict[str, str]:
    """The checks that apply to this model, by the codes of their findings."""
    estimates = fitted.estimates
    if estimates is None or estimates.width == 1:
        return {}
    checks = {
        "separation": "separation",
        "few-events": "too few events for the terms",
        "collinearity": "overlapping columns",
    }
    if not estimates.unbounded.all():
        checks |= {"not-straight": "links that bend", "influential-rows": "influential rows"}
    return checks


def diagnose(fitted: Fitted, row_numbers: np.ndarray | None) -> Iterator[Finding]:
    """`row_numbers` are the file's own, if they are known."""
    estimates, checks = fitted.estimates, checks_for(fitted)
    if estimates is None or not checks:
        return
    yield from _few_events(fitted, estimates)
    yield from _few_groups(fitted, estimates)
    yield from _collinearity(fitted)
    if "not-straight" in checks:
        X = estimates.regressors()
        yield from _bends(fitted, estimates, X)
        yield from _influence(fitted, estimates, X, row_numbers)


def _few_events(fitted: Fitted, estimates: Estimates) -> Iterator[Finding]:
    counts, n_terms = fitted.model.class_counts, estimates.width - 1
    each = min(counts) / n_terms
    if each < EVENTS_PER_TERM and n_terms > 1:
        yield Finding(
            "few-events",
            "warning" if each < EVENTS_PER_TERM / 2 else "info",
            f"The {counted(min(counts), 'row')} of {quoted(fitted.classes[np.argmin(counts)])} "
            f"must support {n_terms} terms: {int(each * 10) / 10:g} each, where {EVENTS_PER_TERM} "
            "is the usual advice (events per variable). Odds ratios may be too extreme. Keep only "
            "the columns that your question needs.",
        )


def _few_groups(fitted: Fitted, estimates: Estimates) -> Iterator[Finding]:
    groups = estimates.data.groups
    if groups is not None and (n := np.count_nonzero(np.bincount(groups))) < FEW_GROUPS:
        yield Finding(
            "few-groups",
            "warning" if n < FEW_GROUPS / 2 else "info",
            f"{quoted(fitted.recipe.group)} has only {n} groups. With fewer than about "
            f"{FEW_GROUPS}, clustered intervals tend to be too narrow.",
        )


def inflation(fitted: Fitted) -> dict[str, tuple[float, int]]:
    """Each column's GVIF and its number of terms. For two classes, as R's car::vif gives it."""
    estimates = fitted.estimates
    assert estimates is not None
    blocks = {}
    for columns, terms in fitted.terms_by_columns.items():
        indices = estimates.indices(fitted.slots_of(terms))
        if len(indices) and not isinstance(terms[0], Bag):
            blocks[" × ".join(columns)] = indices[indices < estimates.width] - 1
    if estimates.n_logits == 1 and not estimates.plain.separation:
        matrix = (estimates.optimum.root @ estimates.optimum.root.T)[1:, 1:]
    else:
        # No one set of weights serves many classes, and separation distorts them.
        gram = estimates.regressors().gram(row_weights(estimates.data))
        matrix = gram[1:, 1:] - np.outer(gram[0, 1:], gram[0, 1:]) / gram[0, 0]
    factors = generalised_vif(matrix, list(blocks.values()))
    return {name: (x, len(blocks[name])) for name, x in zip(blocks, factors, strict=True)}


def _collinearity(fitted: Fitted) -> Iterator[Finding]:
    # A product always resembles its own columns, which does no harm.
    factors = {
        name: factor ** (1 / df)
        for name, (factor, df) in inflation(fitted).items()
        if name in fitted.encoder.inputs and not fitted.partners(name)
    }
    high = sorted((name for name in factors if factors[name] > MOST_VIF), key=factors.__getitem__)
    if high:
        names = listed([f"{quoted(name)} (VIF {factors[name]:,.0f})" for name in reversed(high)])
        yield Finding(
            "collinearity",
            "warning",
            f"Other columns say nearly the same as {names}. The model cannot tell such columns "
            "apart (collinearity), so their separate odds ratios are unsteady, though predictions "
            "are not.",
            Fix(f"Leave out {quoted(high[-1])}", {"ignore": (high[-1],)}),
        )


def bend_tests(fitted: Fitted, estimates: Estimates, X: Regressors) -> tuple[dict[str, Test], int]:
    """For each straight number, the score test of giving it a curve; and the rows that it used."""
    data, inputs, m = estimates.data, fitted.encoder.inputs, estimates.n_logits
    curves = [
        curve
        for name, input in inputs.items()
        if isinstance(input, NumberInput)
        and Straight(name) in fitted.encoder.spans
        and not fitted.is_redundant(fitted.encoder.spans[Straight(name)].start)
        and (curve := curve_for(input, fitted.trained.cases, UNPENALISED_PIECES))
    ]
    if not curves:
        return {}, 0
    # Sampling by class keeps the rare ones, and only multiplies each class's odds.
    size = np.clip(_BEND_WORK / (m * (X.width + 2 * len(curves))) ** 2, 2_000, _BEND_ROWS)
    kept = np.minimum(size / data.n_classes / np.bincount(data.labels), 1) ** (data.n > size)
    rows = np.flatnonzero(np.random.default_rng(0).random(data.n) < kept[data.labels])
    X, weights = X.take_rows(rows), row_weights(data)[rows]
    chances = np.exp(X.log_probabilities(estimates.optimum.theta)) * kept
    chances /= chances.sum(axis=1, keepdims=True)
    encoder = Encoder(inputs, curves)
    pieces = encoder.design(fitted.trained.cases.take(rows))
    wide = Regressors.of(Design(*X.design.blocks, *pieces.blocks))
    errors = residuals(data.labels[rows], chances, weights)
    curvature, gradient = (
        information(wide, chances, weights),
        wide.transpose_times(errors).T.ravel(),
    )
    variance = curvature
    if estimates.robust:
        variance = score_variance(wide, errors, None if data.groups is None else data.groups[rows])
    every = np.arange(len(gradient)).reshape(m, -1)
    old = every[:, : X.width].ravel()
    # Each new term's score, less what refitting the old terms would take up.
    known = curvature[np.ix_(old, old)]
    known = known + np.diag(1e-10 * np.diag(known) + 1e-100)
    net = np.eye(len(gradient))
    net[:, old] -= np.linalg.solve(known, curvature[old]).T
    tests = {}
    for curve, span in zip(curves, encoder.spans.values(), strict=True):
        # With the straight term in the model, the first piece adds nothing to the others.
        new = net[every[:, X.width + span.start + 1 : X.width + span.stop].ravel()]
        if statistic := wald_statistic(new @ gradient, new @ variance @ new.T):
            tests[curve.column] = Test("score", statistic, len(new))
    return tests, len(rows)


def _bends(fitted: Fitted, estimates: Estimates, X: Regressors) -> Iterator[Finding]:
    tests, n = bend_tests(fitted, estimates, X)
    gains = {
        name: gain
        for name, test in tests.items()
        if (gain := (test.statistic - test.df) / n) > _LEAST_BEND
        and test.p < BEND_ALPHA / len(tests)
    }
    if gains:
        names = sorted(gains, key=lambda name: -gains[name])
        severity: Severity = "warning" if gains[names[0]] > 5 * _LEAST_BEND else "info"
        yield Finding(
            "not-straight",
            severity,
            f"The link of {listed([*map(quoted, names)])} with {quoted(fitted.model.outcome.name)} "
            "bends (it is not linear in the log-odds), so one odds ratio does not hold over the "
            "whole range.",
            Fix(f"Give {quoted(names[0])} a curve", {"curves": (names[0],)}),
        )


def cook_distances(estimates: Estimates, X: Regressors) -> tuple[np.ndarray, np.ndarray]:
    """The rows that could be influential, and Cook's distance for each."""
    data, optimum, m = estimates.data, estimates.optimum, estimates.n_logits
    weights, chances = row_weights(data), np.exp(X.log_probabilities(optimum.theta))
    errors, rows = residuals(data.labels, chances, weights), np.arange(data.n)
    if estimates.plain.separation:
        rows = rows[~estimates.plain.separation.ruled_out.any(axis=1)]
    if len(rows) > _INFLUENCE_CANDIDATES:
        # A few random directions tell well enough which rows lie far out.
        probes = np.random.default_rng(0).standard_normal((len(optimum.root), 6))
        reach = quadratic_forms(X, optimum.root[: X.width] @ probes) * np.abs(errors).sum(axis=1)
        rows = rows[np.argpartition(-reach[rows], _INFLUENCE_CANDIDATES)[:_INFLUENCE_CANDIDATES]]
    spans = X.take_rows(rows).to_dense() @ optimum.root.reshape(m, X.width, -1)
    forms = spans.transpose(1, 0, 2) @ spans.transpose(1, 2, 0)
    p = chances[rows, 1:, None]
    curvatures = weights[rows, None, None] * p * (np.eye(m) - p.transpose(0, 2, 1))
    # One Newton step from the fit without the row. The margin keeps a leverage of 1 finite.
    pulls = np.linalg.solve((1 + 1e-6) * np.eye(m) - curvatures @ forms, errors[rows, :, None])
    return rows, (pulls.transpose(0, 2, 1) @ forms @ pulls)[:, 0, 0] / optimum.theta.size


def _influence(
    fitted: Fitted, estimates: Estimates, X: Regressors, row_numbers: np.ndarray | None
) -> Iterator[Finding]:
    rows, distances = cook_distances(estimates, X)
    order = np.argsort(-distances)[: int((distances > MOST_COOK).sum())]
    places = list(dict.fromkeys(estimates.data.rows[rows[order]].tolist()))
    if not places:
        return
    numbers = [f"{place + 1 if row_numbers is None else row_numbers[place]}" for place in places]
    named = f"{'Rows' if places[1:] else 'Row'} {listed(numbers)}" + " of the data" * (
        row_numbers is None
    )
    yield Finding(
        "influential-rows",
        "warning" if distances.max() > 2 * MOST_COOK else "info",
        f"{named} {'each move' if places[1:] else 'alone moves'} the odds ratios markedly (Cook's "
        f"distance {'up to ' * len(places[1:2])}{distances.max():,.1f}). Check for a mistake in "
        "the file; if there is none, see whether your conclusions hold without such rows.",
    )
