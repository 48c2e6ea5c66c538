"""Separation against a linear program, redundancy against matrix rank, Firth against SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse, special

from logit_core import Categories, Design, Settings, Status, probabilities
from logit_lab.findings import InputError
from logit_lab.inference.coefficients import Inference
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.unpenalised import MAX_TERMS, fit_unpenalised


def fit_plainly(design, labels, n_classes=2):
    data = Dataset({}, np.asarray(labels), n_classes, np.arange(len(labels)))
    return fit_unpenalised(design, data, np.arange(design.n_columns), Settings()), data


def ruled_out_by_linear_program(X, labels, n_classes):
    """Maximise the number of margins that reach 1, while none is negative."""
    pairs = [(i, k) for i, own in enumerate(labels) for k in range(n_classes) if k != own]
    signs = np.eye(n_classes)[:, 1:]
    A = np.array([np.kron(signs[labels[i]] - signs[k], np.r_[1, X[i]]) for i, k in pairs])
    n, width = A.shape
    bounds = [(None, None)] * width + [(0, 1)] * n
    cost = np.r_[np.zeros(width), -np.ones(n)]
    best = optimize.linprog(cost, np.hstack([-A, np.eye(n)]), np.zeros(n), bounds=bounds).x
    return {pair for pair, reached in zip(pairs, best[width:], strict=True) if reached > 0.5}


def awkward_problem(seed):
    rng = np.random.default_rng(seed)
    n, p, n_classes = rng.integers(12, 70), rng.integers(1, 6), rng.choice([2, 2, 3, 4])
    kinds = [
        rng.standard_normal((n, p)),
        rng.random((n, p)) < 0.15,
        rng.integers(-2, 3, (n, p)),
        rng.standard_cauchy((n, p)).round(1),
    ]
    X = np.choose(rng.integers(4, size=p), kinds).astype(float)
    scores = X @ rng.normal(0, rng.choice([0.5, 2, 6]), (p, n_classes))
    labels = np.unique((scores + rng.gumbel(size=scores.shape)).argmax(1), return_inverse=True)[1]
    labels[0] += labels.max() == 0
    return X, labels, labels.max() + 1, 10.0 ** rng.integers(-3, 5, p)


def test_separation_is_found_exactly():
    kinds = set()
    for seed in range(200):
        X, labels, n_classes, units = awkward_problem(seed)
        unpenalised, _ = fit_plainly(Design((X + seed % 2 * 64) * units), labels, n_classes)
        found = unpenalised.separation
        pairs = set() if found is None else set(map(tuple, np.argwhere(found.ruled_out).tolist()))
        assert pairs == ruled_out_by_linear_program(X, labels, n_classes), seed
        assert unpenalised.fit.status is Status.CONVERGED, seed
        assert np.isfinite(unpenalised.fit.coefficients).all()
        kinds.add(found and (found.is_complete, unpenalised.firth))
    assert len(kinds) == 5


def test_one_rare_level_among_many_rows_is_the_only_one_named():
    rng = np.random.default_rng(0)
    X, levels = rng.standard_normal((30_000, 3)), rng.integers(-1, 2, 30_000)
    labels = (4 * X[:, 0] + rng.logistic(size=30_000) > 0).astype(int)
    levels[[5, 6, 7]], labels[[5, 6, 7]] = 2, 0
    unpenalised, _ = fit_plainly(Design(X, Categories(levels, 3)), labels)
    assert np.flatnonzero(unpenalised.separation.unbounded).tolist() == [6]
    assert np.flatnonzero(unpenalised.separation.ruled_out.any(axis=1)).tolist() == [5, 6, 7]


def test_a_far_outlier_is_not_separation():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(200)
    labels = (x + rng.logistic(size=200) > 0).astype(int)
    x[0], labels[0] = 1e7, 1
    assert fit_plainly(Design(x[:, None]), labels)[0].separation is None


@pytest.mark.parametrize("seed", range(25))
def test_redundant_columns_are_the_later_ones(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([6, 40, 9_000])
    X = rng.standard_normal((n, 5)) @ rng.integers(-1, 2, (5, 9))
    ranks = [np.linalg.matrix_rank(np.c_[np.ones(n), X[:, :end]]) for end in range(10)]
    scaled = (X + rng.choice([0, 1e4], 9)) * 10.0 ** rng.integers(-4, 5, 9)
    unpenalised, _ = fit_plainly(Design(scaled), np.arange(n) % 2)
    assert unpenalised.estimated.tolist() == np.flatnonzero(np.diff(ranks)).tolist()
    assert not unpenalised.fit.coefficients[list(unpenalised.redundant)].any()


def test_firth_on_a_two_by_two_table_adds_half_to_each_cell():
    x, labels = np.repeat([0.0, 0, 1], [12, 5, 7]), np.repeat([0, 1, 1], [12, 5, 7])
    unpenalised, _ = fit_plainly(Design(x[:, None]), labels)
    assert unpenalised.fit.coefficients[0, 0] == pytest.approx(np.log(7.5 / 0.5 / (5.5 / 12.5)))
    chances = probabilities(x[:, None] * unpenalised.fit.coefficients + unpenalised.fit.intercepts)
    assert chances[:, 1].mean() == pytest.approx(labels.mean())


@pytest.mark.parametrize("seed", range(4))
def test_firth_and_its_profile_against_a_general_optimiser(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(3, 1, 60), np.arange(60) < 6]
    labels = ((X[:, 0] - 3 + rng.logistic(size=60) > 0) | (X[:, 1] > 0)).astype(int)
    full = np.c_[np.ones(60), X]

    def loss(theta):
        scores = full @ theta
        curvature = (full.T / (2 + 2 * np.cosh(scores))) @ full
        return (np.logaddexp(0, scores) - labels * scores).sum() - np.linalg.slogdet(curvature)[
            1
        ] / 2

    best = optimize.minimize(loss, np.zeros(3), jac="3-point", tol=1e-9)
    unpenalised, data = fit_plainly(Design(X), labels)
    estimates = Inference(lambda: Design(X), data, unpenalised)
    for i, found in enumerate(map(estimates.coefficient, [-1, 0, 1])):
        assert found.value == pytest.approx(best.x[i], abs=1e-5)
        for end in (found.low, found.high):
            held = optimize.minimize(
                lambda rest, i=i, end=end: loss(np.insert(rest, i, end)), np.delete(best.x, i)
            )
            assert 2 * (held.fun - best.fun) == pytest.approx(3.841459, abs=1e-4)


@pytest.mark.parametrize(
    ("present", "n_classes"), [([0], 2), ([1], 2), ([1, 2], 3), ([0, 2, 3], 4), ([2], 3)]
)
def test_a_fold_without_some_class(present, n_classes):
    X = np.random.default_rng(0).standard_normal((60, 2))
    labels = np.resize(present, 60)
    result = fit_plainly(Design(X), labels, n_classes)[0].fit
    chances = probabilities(X @ result.coefficients + result.intercepts)
    assert_allclose(chances.mean(axis=0), np.bincount(labels, minlength=n_classes) / 60, atol=0.017)
    assert chances.min() > 0


def test_firth_on_many_separated_rows_solves_its_score_equations():
    X = np.random.default_rng(0).standard_normal((5_000, 70))
    labels = (X.sum(axis=1) > 0).astype(int)
    unpenalised, _ = fit_plainly(Design(X), labels)
    full = np.c_[np.ones(5_000), X]
    theta = np.r_[
        unpenalised.fit.intercepts - unpenalised.intercept_shift, unpenalised.fit.coefficients[:, 0]
    ]
    p = special.expit(full @ theta)
    leverages = np.square(np.linalg.qr(full * np.sqrt(p * (1 - p))[:, None])[0]).sum(axis=1)
    assert_allclose(full.T @ (labels - p + leverages * (0.5 - p)), 0, atol=1e-4)


def test_a_sparse_design_fits_as_its_dense_copy():
    X = sparse.random_array((400, 8), density=0.2, rng=0, format="csr")
    labels = np.arange(400) % 2
    fits = [fit_plainly(Design(block), labels)[0].fit.coefficients for block in (X, X.toarray())]
    assert_allclose(*fits, atol=1e-5)


def test_a_design_too_wide_is_refused_with_a_fix():
    with pytest.raises(InputError, match=f"at most {MAX_TERMS}") as refusal:
        fit_plainly(Design(sparse.eye_array(50_000, format="csr")), np.arange(50_000) % 2)
    assert refusal.value.fix.changes == {"penalty": "ridge"}
