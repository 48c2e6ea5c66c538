"""The number of passes, which does not depend on the machine, on tables that mislead a sample."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from logit_core import Design, Penalty, Settings, Status, fit
from tests.core.test_optimum import draw, steepest


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_classes", [2, 3])
def test_standardised_one_hot_columns_with_rare_levels_take_few_passes(seed, n_classes):
    random, shares = np.random.default_rng(seed), 1 / np.arange(1, 26) ** 2.5
    codes = random.choice(25, (3, 20_000), p=shares / shares.sum())
    X = np.hstack([random.normal(size=(20_000, 3)), *np.eye(25)[codes]])
    y, X = draw(random, X, n_classes), X[:, X.std(0) > 0]
    X = (X - X.mean(0)) / X.std(0)
    result = fit(Design(X), y, n_classes, penalty=Penalty(1.0), settings=Settings(tolerance=1e-8))
    assert steepest(X, y, result.coefficients, result.intercepts, ridge=1) < 1e-4
    assert result.passes < 30


@pytest.mark.parametrize("offset", [0, 0.5, 1e9])
def test_a_column_that_varies_in_a_few_rows_keeps_its_digits_at_any_offset(offset):
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=30_000), np.zeros(30_000)])
    y = draw(random, X, 2)
    X[1:7, 1], y[1:7] = 1, [0, 1, 1, 0, 1, 1]
    oracle = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-14).fit(X, y)
    result = fit(Design(X + np.array([0, offset])), y, 2)
    assert_allclose(result.coefficients, oracle.coef_.T, atol=1e-5)


def test_many_classes_reach_the_optimum_without_their_joint_hessian():
    random = np.random.default_rng(1)
    X = random.normal(size=(3000, 12)) + random.normal(size=(3000, 1))
    y = draw(random, X, 40, signal=3)
    oracle = LogisticRegression(solver="newton-cg", tol=1e-11).fit(X, y)
    result = fit(Design(X), y, 40, penalty=Penalty(1.0))
    assert_allclose(result.coefficients, oracle.coef_.T, atol=1e-5)
    assert result.passes < 60


@pytest.mark.parametrize("seed", range(24))
def test_heavy_tailed_classes_that_nearly_separate_converge(seed):
    random = np.random.default_rng(seed)
    X = random.standard_t(1 + seed % 2, (40, 20)) * 10 ** random.uniform(-2, 3, 20)
    y = draw(random, X / X.std(0), 7, signal=5)
    result = fit(Design(X), y, 7, penalty=Penalty(1e-4))
    assert result.status is Status.CONVERGED
    assert steepest(X, y, result.coefficients, result.intercepts, ridge=1e-4) < 1e-4


# With the later seeds, steps stall unless well-fitted rows are lent some curvature.
@pytest.mark.parametrize("seed", [*range(20), 49, 251, 277, 317])
def test_sparse_heavy_tailed_columns_in_any_units_converge(seed):
    random = np.random.default_rng(seed)
    n, p, k = (
        random.choice(sizes) for sizes in ([12, 40, 200, 1500], [2, 5, 20, 40], [2, 2, 3, 7])
    )
    X = random.standard_t(random.choice([1, 2, 30]), (n, p))
    X *= random.random((n, p)) < random.choice([1, 1, 0.3, 0.03])
    X = X * 10 ** random.uniform(-2, 3, p) + random.normal(size=(n, 1)) * random.choice([0, 0, 5])
    scores = X / (X.std(0) + 1e-9) @ random.normal(size=(p, k)) * random.choice([0.3, 1, 20])
    scores += random.normal(size=k) * random.choice([0, 2])
    y = (scores + random.gumbel(size=scores.shape)).argmax(1)
    strengths = [(0, 0), (1, 0), (1e-4, 0), (0, 0.1), (0.1, 0.1)][random.integers(5)]
    result = fit(Design(X), y, k, penalty=Penalty(*strengths))
    assert result.status is Status.CONVERGED
    assert steepest(X, y, result.coefficients, result.intercepts, 1, *strengths) < 1e-4
