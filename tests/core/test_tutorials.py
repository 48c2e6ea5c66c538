"""The two tutorials' published tables, from real runs."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, load_svmlight_file
from sklearn.metrics import confusion_matrix

from logit_core import Design, Settings, Status, fit

PUBLISHED = Settings("batch", 0.01, 1000, gradient="sum", start="random", scaling="none")
IRIS = Settings("batch", 0.1, 5000, start="ones", scaling="max")


@pytest.fixture(scope="module")
def points(samples):
    files = (load_svmlight_file(samples / f"tutorial_{part}.txt") for part in ("train", "test"))
    return [(X.toarray(), y.astype(int)) for X, y in files]


@pytest.fixture(scope="module")
def petals():
    iris = load_iris()
    return iris.data[50:, 2:], iris.target[50:] - 1


def run(data, settings):
    return fit(Design(data[0]), data[1], 2, settings=settings)


def weights(result, scale=1):
    return np.append(result.coefficients[:, 0] * scale, result.intercepts)


def confusion(result, data):
    scores = data[0] @ result.coefficients[:, 0] + result.intercepts
    return confusion_matrix(data[1], scores > 0).tolist()


def squared_errors(result):
    return result.history.squared_error[np.isin(result.history.epoch, [800, 900])]


def test_batch_run_is_the_published_one(points):
    result = run(points[0], PUBLISHED)
    # The tutorial's random start is not published, and different starts end this far apart.
    assert_allclose(weights(result), [0.70677, -1.68914, 12.64360], rtol=2e-3)
    assert_allclose(squared_errors(result), [2.45525, 2.45569], atol=2e-4)
    assert confusion(result, points[1]) == [[7, 1], [0, 12]]
    assert (result.status, result.epochs) == (Status.OUT_OF_EPOCHS, 1000)


def test_batch_runs_from_random_starts_end_in_the_known_range(points):
    for seed in range(40):
        result = run(points[0], replace(PUBLISHED, seed=seed))
        assert np.all(weights(result) > [0.7060, -1.6935, 12.62])
        assert np.all(weights(result) < [0.7080, -1.6865, 12.68])
        assert np.trace(confusion(result, points[1])) == 19
        assert result.status is Status.OUT_OF_EPOCHS


def test_stochastic_run_is_the_published_one(points):
    result = run(points[0], replace(PUBLISHED, solver="stochastic", shuffle=False))
    assert_allclose(weights(result), [0.548, -1.551, 11.44], rtol=1e-3)
    assert_allclose(squared_errors(result), [2.707, 2.697], atol=1e-3)
    assert confusion(result, points[1]) == [[7, 1], [0, 12]]
    assert result.status is Status.OUT_OF_EPOCHS


@pytest.mark.parametrize("solver", ["auto", "batch", "stochastic", "mini-batch"])
def test_every_solver_left_alone_finds_the_optimum(points, solver):
    result = run(points[0], Settings(solver))
    assert_allclose(weights(result), [0.830427, -2.173587, 16.330062], rtol=1e-5)
    assert confusion(result, points[1]) == [[7, 1], [0, 12]]
    assert result.status is Status.CONVERGED


def test_iris_path_at_a_thousand_times_the_rate(petals):
    result = run(petals, IRIS)
    assert_allclose(weights(result, petals[0].max(0)), [4.36480, 9.11965, -9.09710], atol=1e-3)
    assert result.log_loss == pytest.approx(0.246221, abs=2e-5)
    assert np.trace(confusion(result, petals)) == 94
    assert result.status is Status.OUT_OF_EPOCHS


def test_iris_optimum(petals):
    result = run(petals, Settings())
    assert_allclose(weights(result, petals[0].max(0)), [39.70627, 26.11675, -45.27234], atol=1e-5)
    assert result.log_loss == pytest.approx(0.102818, abs=1e-6)
    assert np.trace(confusion(result, petals)) == 94


def test_a_long_run_keeps_to_constant_memory(petals):
    tracemalloc.start()
    result = run(petals, replace(IRIS, learning_rate=1e-4, epochs=40_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(result.history.epoch) < 300
    assert peak < 300_000
