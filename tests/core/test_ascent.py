"""How a fit starts, reports and ends."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import log_loss

from logit_core import Design, Penalty, Settings, Status, fit, probabilities

pytestmark = pytest.mark.filterwarnings("error")
SOLVERS = ["auto", "batch", "stochastic", "mini-batch"]


def data(n=150, p=3):
    random = np.random.default_rng(0)
    X = random.normal(size=(n, p))
    y = (X.sum(1) / p**0.5 * 2 + random.logistic(size=n) > 0).astype(int)
    return X * np.arange(1, p + 1) + 2, y


X, Y = data()


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("scaling", ["standard", "max", "none"])
def test_scaling_and_start_change_the_path_alone(solver, scaling):
    settings = Settings(solver, start="random", scaling=scaling, gradient="sum")
    result = fit(Design(X), Y, 2, penalty=Penalty(3.0), settings=settings)
    best = fit(Design(X), Y, 2, penalty=Penalty(3.0))
    assert result.status is Status.CONVERGED
    assert_allclose(result.coefficients, best.coefficients, atol=1e-5)


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_start_is_in_scaled_units(solver):
    history = fit(Design(X), Y, 2, settings=Settings(solver, epochs=1, start="ones")).history
    assert_allclose(history.coefficients[0, :, 0], 1 / X.std(0))
    assert_allclose(history.intercepts[0], 1 - (X.mean(0) / X.std(0)).sum())


@pytest.mark.parametrize(
    ("solver", "size"), [("batch", 150), ("stochastic", 1), ("mini-batch", 32)]
)
@pytest.mark.parametrize("gradient", ["mean", "sum"])
def test_a_fixed_rate_takes_the_textbook_steps(solver, size, gradient):
    rows, weights = np.column_stack([X, np.ones(150)]), np.zeros(4)
    for first in 30 * list(range(0, 150, size)):
        x, y = rows[first : first + size], Y[first : first + size]
        slope = (y - expit(x @ weights)) @ x - [2, 2, 2, 0] * weights * len(y) / 150
        weights += 0.001 * slope / (len(y) if gradient == "mean" else 1)
    settings = Settings(solver, 0.001, 30, gradient=gradient, scaling="none", shuffle=False)
    result = fit(Design(X), Y, 2, penalty=Penalty(2.0), settings=settings)
    assert_allclose(np.append(result.coefficients, result.intercepts), weights)
    assert (result.status, result.learning_rate) == (Status.OUT_OF_EPOCHS, 0.001)


@pytest.mark.parametrize("solver", SOLVERS[1:])
def test_gradient_solvers_take_wide_sparse_data(solver):
    words = Design(sparse.random_array((150, 700), density=0.02, rng=0))
    settings = Settings(solver, scaling="none", tolerance=1e-12)
    result = fit(words, Y, 2, penalty=Penalty(1.0), settings=settings)
    assert result.status is Status.CONVERGED
    assert_allclose(
        result.coefficients, fit(words, Y, 2, penalty=Penalty(1.0)).coefficients, 0, 1e-4
    )


@pytest.mark.parametrize("solver", SOLVERS[1:])
@pytest.mark.parametrize("rate", [50, 1e6, 1e308])
def test_a_rate_too_large_is_reported_with_finite_weights(solver, rate):
    result = fit(Design(X), Y, 2, settings=Settings(solver, rate, 60))
    assert result.status is Status.DIVERGED
    assert np.isfinite(result.coefficients).all()
    assert "too large" in result.status.message


@pytest.mark.parametrize("solver", SOLVERS)
def test_progress_can_stop_a_fit(solver):
    heard = []

    def listen(progress):
        heard.append(progress)
        return progress.epoch == 2

    result = fit(Design(X), Y, 2, settings=Settings(solver, epochs=50), on_progress=listen)
    assert [(p.epoch, p.max_epochs) for p in heard] == [(0, 50), (1, 50), (2, 50)]
    assert (result.status, result.epochs, result.log_loss) == (
        Status.STOPPED,
        2,
        heard[-1].log_loss,
    )


@pytest.mark.parametrize("settings", [Settings(), Settings("batch", 0.01, 1000)])
def test_history_describes_its_own_weights(settings):
    result = fit(Design(X), Y, 2, settings=settings)
    history = result.history
    assert [*history.epoch[:3], history.epoch[-1]] == [0, 1, 2, result.epochs]
    assert_array_equal(history.coefficients[-1], result.coefficients)
    for i in (0, 2, -1):
        chance = expit(X @ history.coefficients[i, :, 0] + history.intercepts[i])
        assert history.log_loss[i] == pytest.approx(log_loss(Y, chance))
        assert history.squared_error[i] == pytest.approx(((Y - chance) ** 2).sum())


@pytest.mark.parametrize("penalty", [Penalty(), Penalty(1.0), Penalty(lasso=1.0)])
@pytest.mark.parametrize(("labels", "n_classes"), [(Y + 1, 3), (2 * Y, 4), (0 * Y, 2), (0 * Y, 3)])
def test_a_class_with_no_rows_gets_no_probability(penalty, labels, n_classes):
    result = fit(Design(X), labels, n_classes, penalty=penalty)
    shares = probabilities(X @ result.coefficients + result.intercepts).mean(0)
    assert result.status is Status.CONVERGED
    assert_allclose(shares, np.bincount(labels, minlength=n_classes) / 150, atol=1e-7)

    # The next fold, which has the class, can start from there.
    labels = np.append(np.arange(n_classes), labels[n_classes:])
    cold = fit(Design(X), labels, n_classes, penalty=penalty)
    warm = fit(Design(X), labels, n_classes, penalty=penalty, warm_start=result)
    assert warm.log_loss == pytest.approx(cold.log_loss, abs=1e-7)


def test_separable_rows_end_soon_and_finitely():
    result = fit(Design(X), X[:, 0] > 2, 2)
    assert result.epochs < 40
    assert result.log_loss < 1e-12
    assert np.isfinite(result.coefficients).all()


def test_many_rows_take_few_passes_and_little_memory():
    many, y = data(300_000, 30)
    many.flags.writeable = False
    tracemalloc.start()
    exact = fit(Design(many), y, 2, penalty=Penalty(1.0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    loose = fit(Design(many), y, 2, penalty=Penalty(1.0), settings=Settings(tolerance=1e-6))
    warm = fit(Design(many), y, 2, penalty=Penalty(3.0), warm_start=exact)
    assert peak < many.nbytes / 2
    assert max(loose.passes, warm.passes) < exact.passes < 8
    true_loss = log_loss(y, expit(many @ loose.coefficients[:, 0] + loose.intercepts))
    assert loose.log_loss == pytest.approx(true_loss, abs=1e-6)
    assert true_loss == pytest.approx(exact.log_loss, abs=1e-6)


def test_fits_in_threads_equal_fits_in_turn():
    design, runs = Design(X), [Settings(solver, epochs=20, seed=4) for solver in SOLVERS] * 2

    def run(settings):
        return fit(design, Y, 2, settings=replace(settings, start="random")).coefficients

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(run, runs)), list(map(run, runs)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": Y + 1}, "labels from 0"),
        ({"labels": Y[1:]}, "one label for each row"),
        ({"weights": -np.ones(150)}, "weight"),
        ({"penalty": Penalty(-1.0)}, "not negative"),
        ({"warm_start": (np.zeros((2, 1)), np.zeros(1))}, "warm start"),
        ({"design": Design(X * 1e200)}, "too large"),
    ],
)
def test_bad_arguments_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        fit(**{"design": Design(X), "labels": Y, "n_classes": 2} | change)


@pytest.mark.parametrize("seed", range(6))
def test_partly_separated_classes_do_not_crawl(seed):
    random = np.random.default_rng(seed)
    hinges = np.maximum(random.normal(size=(200, 1)) - np.linspace(-2, 3, 20), 0)
    result = fit(Design(hinges), random.integers(5, size=200), 5)
    assert result.status is Status.CONVERGED
    assert result.epochs < 150


def test_more_words_than_rows_end_soon_with_no_penalty():
    words = sparse.random_array((400, 6000), density=0.005, rng=0)
    result = fit(Design(words), np.arange(400) % 2, 2)
    assert (result.status, result.log_loss < 1e-12) == (Status.CONVERGED, True)
    assert result.epochs < 300


@pytest.mark.parametrize("ridge", [0, 50])
@pytest.mark.parametrize("rate", [None, 0.001, 0.3])
def test_blocks_of_rows_take_the_steps_of_the_row_loop(monkeypatch, rate, ridge):
    random = np.random.default_rng(0)
    X, weights = random.normal(2, 3, (1500, 5)), random.random(1500)
    y = (X[:, 0] + random.logistic(size=1500) > 2).astype(int)
    settings = Settings("stochastic", rate, epochs=3)

    def history():
        penalty = Penalty(ridge)
        return fit(Design(X), y, 2, weights=weights, penalty=penalty, settings=settings).history

    in_blocks = history()
    monkeypatch.setattr("logit_core.solvers.stochastic.BLOCK", len(X))
    by_rows = history()
    assert_allclose(in_blocks.coefficients, by_rows.coefficients, atol=1e-11)
    assert_allclose(in_blocks.squared_error, by_rows.squared_error, rtol=1e-11)
