"""The gradient solvers beside plain NumPy loops of the same updates, and SGDClassifier."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.datasets import load_iris
from sklearn.linear_model import SGDClassifier

from benchmarks.solvers.race import seconds
from benchmarks.solvers.workloads import dense
from logit_core import Design, Settings, fit

HEADER = ["Run", "Logit Lab (s)", "Beside", "Its time (s)", "Our time / its time"]
IRIS_STEPS = 5_000_000


def plain_batch(X: np.ndarray, y: np.ndarray, rate: float, epochs: int, start: float) -> np.ndarray:
    X = np.column_stack([X, np.ones(len(X))])
    weights = np.full(X.shape[1], start)
    for _ in range(epochs):
        weights += rate / len(y) * ((y - 1 / (1 + np.exp(-(X @ weights)))) @ X)
    return weights


def plain_stochastic(X: np.ndarray, y: np.ndarray, rate: float, epochs: int) -> np.ndarray:
    X = np.column_stack([X, np.ones(len(X))])
    weights = np.zeros(X.shape[1])
    for _ in range(epochs):
        for row, label in zip(X, y, strict=True):
            weights += rate * (label - 1 / (1 + np.exp(-(row @ weights)))) * row
    return weights


def _row(
    name: str, X: np.ndarray, y: np.ndarray, settings: Settings, rival: str, call
) -> list[str]:  # type: ignore[no-untyped-def]
    fits, weights = [], []
    own = seconds(lambda: fits.append(fit(Design(X), y, 2, settings=settings)), budget=1)
    other = seconds(lambda: weights.append(call()), budget=1)
    if isinstance(weights[0], np.ndarray):  # a plain loop must end in the same place
        found = np.append(fits[0].coefficients, fits[0].intercepts)
        np.testing.assert_allclose(found, weights[0], atol=1e-6)
    return [name, f"{own:.3g}", rival, f"{other:.3g}", f"{own / other:.2f}"]


def rows(seed: int, size: float) -> Iterator[list[str]]:
    iris = load_iris()
    X, y = iris.data[50:, 2:] / iris.data[50:, 2:].max(axis=0), iris.target[50:] - 1
    steps = int(IRIS_STEPS * size)
    settings = Settings("batch", 1e-4, steps, start="ones", scaling="none")
    loop = partial(plain_batch, X, y.astype(float), 1e-4, steps, start=1.0)
    yield _row(f"Iris tutorial, {steps:,} batch steps", X, y, settings, "NumPy loop", loop)

    problem = dense(np.random.default_rng(seed), size, 100_000, 50)
    X, y, shape = problem.X, problem.y, f"{len(problem.y):,} x 50"
    settings = Settings("batch", 0.1, 100, scaling="none")
    loop = partial(plain_batch, X, y, 0.1, 100, start=0.0)
    yield _row(f"{shape}, 100 batch epochs", X, y, settings, "NumPy loop", loop)

    name = f"{shape}, 3 stochastic epochs"
    settings = Settings("stochastic", 0.001, 3, scaling="none", shuffle=False)
    yield _row(name, X, y, settings, "NumPy loop", partial(plain_stochastic, X, y, 0.001, 3))
    sgd = SGDClassifier(
        "log_loss", penalty=None, learning_rate="constant", eta0=0.001, max_iter=3, tol=None
    )
    yield _row(
        name, X, y, settings, "SGDClassifier", partial(sgd.set_params(shuffle=False).fit, X, y)
    )
