"""The check that a number's link with the log-odds is straight."""

from collections.abc import Iterator

import numpy as np

from logit_core import Design
from logit_core.inference.information import (
    CentredDesign,
    information,
    score_variance,
    wald_statistic,
)
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import NumberEncoder
from logit_lab.features.terms import Linear
from logit_lab.findings import Finding, Fix, Severity, listed, quoted
from logit_lab.inference.coefficients import Inference, Test
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.base_terms import UNPENALISED_PIECES

BEND_ALPHA = 0.01
# A bend that lowers the deviance by less than this for each row is real, but hardly matters.
_LEAST_BEND = 0.002
_BEND_ROWS = 20_000
_BEND_WORK = 1e9


def linearity_tests(fitted: Interpretation, inference: Inference) -> tuple[dict[str, Test], int]:
    """For each straight number, the score test of giving it a curve; and the rows that it used."""
    data, inputs, m = inference.data, fitted.encoder.inputs, inference.n_logits
    ordinary = ~fitted.is_extreme
    curves = [
        curve
        for name, input in inputs.items()
        if isinstance(input, NumberEncoder)
        and Linear(name) in fitted.encoder.spans
        and not fitted.is_redundant(fitted.encoder.spans[Linear(name)].start)
        and (curve := input.spline(fitted.encoded.values[name][ordinary], UNPENALISED_PIECES))
    ]
    if not curves:
        return {}, 0
    # Sampling by class keeps the rare ones, and only multiplies each class's odds.
    size = np.clip(_BEND_WORK / (m * (inference.width + 2 * len(curves))) ** 2, 2_000, _BEND_ROWS)
    kept = np.minimum(size / data.n_classes / np.bincount(data.labels), 1) ** int(data.n > size)
    if fitted.is_ordinal:  # cumulative odds would not survive it
        kept = np.full(data.n_classes, min(size / data.n, 1))
    rows = np.flatnonzero(ordinary & (np.random.default_rng(0).random(data.n) < kept[data.labels]))
    encoded, weights = fitted.encoded.take(rows), data.row_weights[rows]
    chances = fitted.model.probabilities(encoded) * kept
    chances /= chances.sum(axis=1, keepdims=True)
    encoder = Encoder(inputs, curves)
    known_columns = fitted.encoder.design(encoded).take_columns(inference.unpenalised.estimated)
    wide = CentredDesign.of(Design(*known_columns.blocks, *encoder.design(encoded).blocks))
    errors = fitted.model.family.residuals(data.labels[rows], chances, weights)
    if fitted.is_ordinal:
        # A shift of all the cuts at once, whose information is (1 - Σp³) / 3 (Whitehead, 1993).
        errors = errors.sum(axis=1, keepdims=True)
        curvature = wide.design.gram(weights * (1 - (chances**3).sum(axis=1)) / 3)
    else:
        curvature = information(wide, chances, weights)
    gradient = wide.design.transpose_times(errors).T.ravel()
    variance = curvature
    if inference.robust:
        variance = score_variance(wide, errors, None if data.groups is None else data.groups[rows])
    every = np.arange(len(gradient)).reshape(m, -1)
    old = every[:, : inference.width].ravel()
    # Each new term's score, less what refitting the old terms would take up.
    known = curvature[np.ix_(old, old)]
    known = known + np.diag(1e-10 * np.diag(known) + 1e-100)
    net = np.eye(len(gradient))
    net[:, old] -= np.linalg.solve(known, curvature[old]).T
    tests = {}
    for curve, span in zip(curves, encoder.spans.values(), strict=True):
        # With the straight term in the model, the first piece adds nothing to the others.
        new = net[every[:, inference.width :][:, span][:, 1:].ravel()]
        if statistic := wald_statistic(new @ gradient, new @ variance @ new.T):
            tests[curve.column] = Test("score", statistic, len(new))
    return tests, len(rows)


def linearity_findings(fitted: Interpretation, inference: Inference) -> Iterator[Finding]:
    """The numbers whose link bends, by a Bonferroni-corrected test and by enough to matter."""
    tests, n = linearity_tests(fitted, inference)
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
            Fix(f"Give a curve to {listed([*map(quoted, names)], 3)}", {"curves": tuple(names)}),
        )
