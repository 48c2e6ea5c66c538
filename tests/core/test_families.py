"""Each family against SciPy, and its derivatives against finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from scipy.special import softmax

from logit_core import Binary, Multinomial, family_for

pytestmark = pytest.mark.parametrize("n_classes", [2, 3, 5])


def draw(n_classes):
    random = np.random.default_rng(n_classes)
    contrasts = random.normal(size=(7, n_classes - 1))
    return family_for(n_classes), contrasts, random.integers(n_classes, size=7), random.random(7)


def test_contrasts_are_log_odds_against_the_first_class(n_classes):
    family, contrasts, _, _ = draw(n_classes)
    scores = family.from_contrasts(contrasts)
    assert family == (Binary() if n_classes == 2 else Multinomial(n_classes))
    assert scores.shape[1] == family.n_scores
    assert_allclose(family.probabilities(scores), softmax(np.c_[np.zeros(7), contrasts], axis=1))
    assert_allclose(family.contrasts(scores + 3 * (n_classes > 2)), contrasts)


def test_residuals_and_curvature_are_the_derivatives_of_the_log_likelihood(n_classes):
    family, contrasts, labels, weights = draw(n_classes)

    def probabilities(shift):
        return family.probabilities(family.from_contrasts(contrasts + shift))

    def residuals(shift):
        return family.residuals(labels, probabilities(shift), weights)

    zero, classes = np.zeros(n_classes - 1), range(1, n_classes)
    slopes = approx_fprime(zero, lambda s: weights * np.log(probabilities(s)[range(7), labels]))
    assert_allclose(residuals(zero), slopes, atol=1e-6)
    for a in classes:
        second = approx_fprime(zero, lambda s, a=a: residuals(s)[:, a - 1])
        curvature = [family.curvature(probabilities(zero), weights, a, b) for b in classes]
        assert_allclose(np.transpose(curvature), -second, atol=1e-6)


def test_the_loss_gradient_is_the_negative_of_the_residuals(n_classes):
    family, contrasts, labels, _ = draw(n_classes)
    scores = family.from_contrasts(contrasts)
    residuals = family.residuals(labels, family.probabilities(scores), np.ones(7))
    gradient = family.loss_gradient(scores.T.copy(), family.targets(labels))
    assert_allclose(gradient.T[:, 1 - n_classes :], -residuals)


def test_only_two_classes_heed_the_cutoff_which_counts_as_reached(n_classes):
    probabilities = np.zeros((2, n_classes))
    probabilities[:, :2] = [[0.75, 0.25], [0.8, 0.2]]
    expected = [1, 0] if n_classes == 2 else [0, 0]
    assert_array_equal(family_for(n_classes).classify(probabilities, 0.25), expected)
