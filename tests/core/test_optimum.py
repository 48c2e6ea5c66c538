"""Every solver ends where independent software, or the conditions for an optimum, say it should."""

import threading

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, special
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression

from logit_core import (
    Binary,
    Categories,
    Design,
    Penalty,
    Settings,
    Status,
    family_for,
    fit,
    log_probabilities,
    probabilities,
)
from logit_core.penalty import ColumnPenalty
from logit_core.solvers.auto import planner
from logit_core.solvers.objective import Objective

SOLVERS = ["auto", "batch", "stochastic", "mini-batch"]


def draw(random, X, n_classes, signal=1.5):
    scores = X @ random.normal(size=(X.shape[1], n_classes))
    scores = (scores - scores.mean(0)) / scores.std() * signal
    return (scores + random.gumbel(size=scores.shape)).argmax(1)


def chances(X, coefficients, intercepts):
    scores = X @ coefficients + intercepts
    return special.softmax(np.hstack([0 * scores, scores]) if scores.shape[1] == 1 else scores, 1)


def steepest(X, y, coefficients, intercepts, weights=1.0, ridge=0.0, lasso=0.0):
    """The largest slope left in the mean objective, which is 0 at the optimum alone."""
    P = chances(X, coefficients, intercepts)
    errors = ((P - np.eye(P.shape[1])[y]).T * weights).T[:, -len(intercepts) :]
    slopes = X.T @ errors + ridge * coefficients + lasso * np.sign(coefficients)
    slopes = np.abs(slopes) - lasso * (coefficients == 0)
    return max(slopes.max(initial=0), np.abs(errors.sum(0)).max()) / len(y)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_every_solver_reaches_scikit_learns_optimum(solver, n_classes, form, l1_ratio):
    random = np.random.default_rng(0)
    X = random.normal(size=(120, 4)) * (random.random((120, 4)) < 0.6) * [1, 2, 0.5, 0.1]
    y, weights = draw(random, X, n_classes), random.integers(0, 3, 120)
    oracle = LogisticRegression(l1_ratio=l1_ratio, solver="saga", tol=1e-10, max_iter=10**5)
    oracle.fit(X.repeat(weights, axis=0), y.repeat(weights))
    penalty, settings = Penalty(1 - l1_ratio, l1_ratio), Settings(solver)
    result = fit(Design(form(X)), y, n_classes, weights=weights, penalty=penalty, settings=settings)
    assert result.status is Status.CONVERGED
    assert_allclose(result.coefficients, oracle.coef_.T, atol=2e-5)
    assert_allclose(result.intercepts, oracle.intercept_, atol=2e-5)
    assert np.array_equal(result.coefficients == 0, oracle.coef_.T == 0)


@pytest.mark.parametrize("n", [200, 60_000])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_unpenalised_coefficients_match_statsmodels(n, n_classes):
    random = np.random.default_rng(n)
    X = random.normal(size=(n, 4)) * 0.2 + random.normal(size=(n, 1))
    y = draw(random, X, n_classes)
    X = X * [1, 100, 0.1, 1] + [0, 2000, 0, 5]
    oracle = sm.MNLogit(y, sm.add_constant(X)).fit(disp=0, tol=1e-12)
    result = fit(Design(X), y, n_classes)
    found = np.vstack([result.intercepts, result.coefficients])
    assert_allclose(found[:, 1 - n_classes :], oracle.params, atol=1e-6, rtol=1e-6)
    assert n_classes == 2 or not found[:, 0].any()
    assert result.log_loss == pytest.approx(-oracle.llf / n, abs=1e-12)


@given(
    seed=st.integers(0, 10**6),
    shape=st.sampled_from([(6, 15), (40, 4), (40, 90), (500, 12), (12_000, 5)]),
    n_classes=st.sampled_from([2, 2, 4]),
    strengths=st.sampled_from([(0, 0), (1, 0), (0.01, 0), (0, 0.5), (0.3, 0.3)]),
    signal=st.sampled_from([1, 1000]),
)
def test_awkward_columns_do_not_move_the_optimum(seed, shape, n_classes, strengths, signal):
    """Scales from 1e-8 to 1e8, offsets, repeats, constants, zero weights and separable rows."""
    random, (n, p) = np.random.default_rng(seed), shape
    Z = random.normal(size=shape)
    Z[:, 1], Z[:, 2] = Z[:, 0], 0.1
    y = draw(random, Z, n_classes, signal)
    weights = np.append(1, random.integers(0, 3, n - 1))
    scale, offset = 10 ** random.uniform(-8, 8, p), 10 ** random.uniform(0, 6, p)
    X = (Z + offset) * scale
    penalty = Penalty(strengths[0] * scale**2, strengths[1] * scale)
    result = fit(Design(X), y, n_classes, weights=weights, penalty=penalty)
    coefficients = result.coefficients * scale[:, None]
    intercepts = result.intercepts + offset @ coefficients
    assert result.status is Status.CONVERGED
    assert steepest(X / scale - offset, y, coefficients, intercepts, weights, *strengths) < 1e-6


def rare_levels(random):
    shares = 1 / np.arange(1, 31) ** 3
    levels = [Categories(random.choice(30, 50_000, p=shares / shares.sum()), 30) for _ in range(3)]
    hinges = np.maximum(random.normal(size=(50_000, 1)) - np.linspace(-2, 4, 7), 0)
    return [np.asfortranarray(hinges), *levels]


def words(random):
    return [random.normal(size=(1500, 3)), sparse.random_array((1500, 4000), density=0.004, rng=0)]


LARGE = {
    "rare levels": rare_levels,
    "words": words,
    "rare dense column": lambda random: [1.0 * (random.random((60_000, 3)) < [0.5, 0.1, 1e-4])],
    "heavy tails": lambda random: [random.standard_t(2, (40_000, 8))],
    "many uncorrelated": lambda random: [random.normal(size=(8_000, 220))],
    "many levels": lambda random: [Categories(random.integers(3500, size=3000), 3500)],
}


@pytest.mark.parametrize("name", LARGE)
@pytest.mark.parametrize(("n_classes", "ridge", "lasso"), [(2, 1, 0), (3, 1, 0), (2, 0, 0.7)])
def test_sampled_and_wide_curvature_reach_the_optimum(name, n_classes, ridge, lasso):
    random = np.random.default_rng(1)
    blocks = LARGE[name](random)
    X = sparse.hstack(
        [
            sparse.eye_array(b.n_levels, format="csr")[b.codes]
            if isinstance(b, Categories)
            else sparse.csr_array(b)
            for b in blocks
        ]
    )
    y = draw(random, X, n_classes)
    result = fit(Design(*blocks), y, n_classes, penalty=Penalty(ridge, lasso))
    assert result.status is Status.CONVERGED
    assert steepest(X, y, result.coefficients, result.intercepts, 1, ridge, lasso) < 1e-7


@pytest.mark.parametrize("solver", SOLVERS)
def test_ridge_may_be_zero_in_one_column_and_huge_in_another(solver):
    random = np.random.default_rng(2)
    X, ridge = random.normal(size=(200, 3)), np.array([0, 1, 1e14])
    y = draw(random, X, 2)
    result = fit(Design(X), y, 2, penalty=Penalty(ridge), settings=Settings(solver))
    assert result.status is Status.CONVERGED
    assert abs(result.coefficients[2, 0]) < 1e-10
    assert (
        steepest(X[:, :2], y, result.coefficients[:2], result.intercepts, 1, ridge[:2, None]) < 1e-6
    )


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_gradient_matches_finite_differences(n_classes):
    random, k = np.random.default_rng(3), 1 if n_classes == 2 else n_classes
    design = Design(random.normal(3, 1, (30, 2)), Categories(random.integers(-1, 3, 30), 3))
    centred, _ = design.centred_with_intercept(np.arange(5))
    family = family_for(n_classes)
    targets = family.targets(random.integers(n_classes, size=30))
    objective = Objective(
        centred, family, targets, random.random(30), ColumnPenalty.of(Penalty(2.0), 5)
    )
    theta = random.normal(size=(k, 6))
    slopes = approx_fprime(theta.ravel(), lambda t: objective.evaluate(t.reshape(k, 6)).value, 1e-7)
    assert_allclose(objective.evaluate(theta).gradient.ravel(), slopes, atol=1e-5)


def test_probabilities_keep_their_digits_at_any_score():
    scores = np.array([[-1e300], [-800.0], [-40], [0], [3], [800]])
    with np.errstate(over="raise", invalid="raise"):
        assert_allclose(log_probabilities(scores), special.log_expit(np.hstack([-scores, scores])))
        assert_allclose(probabilities(scores * [1, 0, -1]), special.softmax(scores * [1, 0, -1], 1))


@pytest.mark.parametrize("cell", [1e9, 1e12, 1e15, 1e30])
@pytest.mark.parametrize("n", [30, 600])
def test_one_huge_cell_neither_slows_the_fit_nor_hides_the_slope(n, cell):
    random = np.random.default_rng(n)
    y = np.arange(n) % 2
    X = random.normal(size=(n, 1)) + y[:, None]
    oracle = sm.Logit(y[2:], sm.add_constant(X[2:])).fit(disp=0, tol=1e-12)
    X[1] = cell  # on its own class's side, so at the optimum this row costs nothing
    result = fit(Design(X[1:]), y[1:], 2)
    assert result.status is Status.CONVERGED
    assert result.epochs < 60
    assert_allclose([*result.intercepts, *result.coefficients[0]], oracle.params, atol=1e-6)


def test_a_fit_that_rounding_defeats_gives_up_early_and_says_so(monkeypatch):
    monkeypatch.setattr(planner, "MOST_HESSIANS", 1)
    random = np.random.default_rng(4)
    X = random.normal(size=(50, 3))
    result = fit(Design(X), draw(random, X, 2, signal=3), 2)
    assert result.status is Status.OUT_OF_EPOCHS
    assert result.epochs < 5


def test_a_weak_lasso_on_many_classes_and_collinear_columns_reaches_the_optimum():
    random = np.random.default_rng(5)
    X = random.normal(size=(400, 80)) * 0.3 + random.normal(size=(400, 5)) @ random.random((5, 80))
    y = draw(random, X, 5, signal=3)
    result = fit(Design(X), y, 5, penalty=Penalty(lasso=0.01))
    assert result.status is Status.CONVERGED
    assert steepest(X, y, result.coefficients, result.intercepts, lasso=0.01) < 1e-7


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("form", [np.array, np.asfortranarray, np.float32, sparse.csr_array])
def test_threads_share_the_rows_and_reach_the_same_optimum(n_classes, form):
    random = np.random.default_rng(6)
    numbers, codes = form(random.normal(3, 1, (70_001, 30))), random.integers(4, size=70_001)
    X = np.hstack([np.eye(4)[codes], numbers @ np.eye(30)])
    y, weights = draw(random, X, n_classes), random.integers(0, 3, len(X))
    design, running = Design(Categories(codes, 4), numbers), set()
    before = threading.active_count()
    result = fit(
        design,
        y,
        n_classes,
        weights=weights,
        penalty=Penalty(1.0),
        settings=Settings(threads=3),
        on_progress=lambda _: running.add(threading.active_count()),
    )
    assert steepest(X, y, result.coefficients, result.intercepts, weights, ridge=1) < 1e-7
    assert max(running) > before == threading.active_count()


@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([1, 31, 32, 1_000]),
    margin=st.sampled_from([-800, -6, 0, 8, 30, 700]),
    weighted=st.booleans(),
)
def test_the_summed_loss_keeps_its_digits_at_any_margin(seed, n, margin, weighted):
    random = np.random.default_rng(seed)
    signs, margins = random.choice([-1.0, 1.0], n), random.normal(margin, 2, n)
    weights = random.integers(0, 3, n).astype(float) if weighted else np.ones(n)
    margins[weights == 0] = -50
    errors = special.expit(-margins)
    loss = Binary.summed_loss(-signs * margins, signs, errors, weights if weighted else None)
    assert_allclose(loss, -weights @ special.log_expit(margins), rtol=1e-12, atol=1e-300)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("offset", [0, 30, 1e4])
def test_a_rough_fit_of_float32_columns_is_within_its_tolerance(n_classes, offset):
    random = np.random.default_rng(0)
    X = (random.normal(size=(20_000, 12)) + random.normal(size=(20_000, 1)) + offset).astype("f")
    X[:, 0] = np.arange(len(X)) % 1_000 == 0
    y, penalty = draw(random, X.astype(float), n_classes), Penalty(ridge=1)
    rough = fit(Design(X), y, n_classes, penalty=penalty, settings=Settings(tolerance=1e-6))
    exact = fit(Design(X.astype(float)), y, n_classes, penalty=penalty)

    def value(found):
        given = chances(X.astype(float), found.coefficients, found.intercepts)[np.arange(len(y)), y]
        return ((found.coefficients**2).sum() / 2 - np.log(given).sum()) / len(y)

    assert rough.status is Status.CONVERGED and value(rough) - value(exact) < 1e-6
