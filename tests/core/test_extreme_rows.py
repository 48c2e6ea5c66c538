"""Extreme cells neither stop a fit short of its optimum nor make a column seem redundant."""

from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import sparse

from logit_core import Design, Penalty, Settings, Status, fit
from logit_core.solvers.auto.barrier import Barrier
from logit_lab.inference.coefficients import Inference
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.unpenalised import fit_unpenalised
from tests.core.hostile import excess_loss, hostile_table


@pytest.mark.parametrize("seed", range(25))
def test_hostile_tables_reach_the_optimum_found_with_80_digits(seed):
    X, labels, n_classes, weights, ridge = table = hostile_table(seed)
    result = fit(Design(X), labels, n_classes, weights=weights, penalty=Penalty(ridge))
    assert result.status is Status.CONVERGED
    assert excess_loss(*table, result) < 1e-4


@pytest.mark.parametrize("seed", range(100, 106))
def test_cells_beyond_float64s_digits_never_give_a_false_claim(seed):
    X, labels, n_classes, weights, ridge = table = hostile_table(seed, exponents=(13, 17))
    result = fit(Design(X), labels, n_classes, weights=weights, penalty=Penalty(ridge))
    assert result.status is Status.OUT_OF_EPOCHS or excess_loss(*table, result) < 1e-4


def test_two_huge_rows_give_the_log_likelihood_of_rs_glm():
    path = Path(__file__).parent / "data" / "generated_two_huge_rows.csv"
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    design, y = Design(table[:, :3]), table[:, 3].astype(int)
    found = fit_unpenalised(design, Dataset({}, y, 2, np.arange(300)), np.arange(3), Settings())
    assert not found.redundant
    for result in (fit(design, y, 2), found.fit):
        assert result.status is Status.CONVERGED
        assert -300 * result.log_loss == pytest.approx(-164.5, abs=0.05)


def with_huge_rows(n, huge_rows, cell):
    """Rows of both classes, huge in two columns. They leave the columns' sum free to fit them.

    Also returns the same model on ordinary numbers: the difference, the rest, and an indicator.
    """
    random = np.random.default_rng(n)
    X = random.normal(size=(n, 3))
    y = (X @ [1, -0.6, 0.5] + random.logistic(size=n) > 0).astype(int)
    y[:2], X[:huge_rows, :2] = [0, 1], cell
    return X, y, np.column_stack([X[:, 0] - X[:, 1], X[:, 2], np.arange(n) < huge_rows])


@pytest.mark.parametrize("cell", [999_999_999, 73_482_910_457.3, -4.1e8])
@pytest.mark.parametrize(("n", "huge_rows"), [(300, 2), (300, 200), (30_000, 2)])
def test_huge_rows_leave_every_column_its_estimate_and_standard_error(n, huge_rows, cell):
    X, y, plain = with_huge_rows(n, huge_rows, cell)
    oracle = sm.Logit(y, sm.add_constant(plain)).fit(disp=0, tol=1e-12)
    data = Dataset({}, y, 2, np.arange(n))
    found = fit_unpenalised(Design(X), data, np.arange(3), Settings())
    assert found.fit.status is Status.CONVERGED
    assert not found.redundant and found.separation is None
    assert found.fit.log_loss == pytest.approx(-oracle.llf / n, abs=1e-6)
    assert_allclose(found.fit.coefficients[:, 0], oracle.params[[1, 1, 2]] * [1, -1, 1], atol=1e-4)
    robust = oracle.model.fit(disp=0, cov_type="HC0").bse * np.sqrt(n / (n - 1))
    for is_robust, expected in enumerate([oracle.bse, robust]):
        inference = Inference(lambda: Design(X), data, found, bool(is_robust))
        errors = [inference.coefficient(column).error for column in range(3)]
        assert_allclose(errors, expected[[1, 1, 2]], rtol=1e-3)


def test_a_column_that_repeats_another_is_still_redundant_beside_huge_rows():
    X, y, _ = with_huge_rows(300, 2, 3.7e10)
    design, data = Design(X, 2 * X[:, :1]), Dataset({}, y, 2, np.arange(300))
    found = fit_unpenalised(design, data, np.arange(4), Settings())
    assert {column: list(sources) for column, sources in found.redundant.items()} == {3: [0]}


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("words", "ridge", "lasso"), [(5, 0, 3), (4000, 1, 0), (4000, 0, 1)])
def test_a_lasso_and_a_wide_design_reach_the_optimum_too(form, words, ridge, lasso):
    X, y, plain = with_huge_rows(500, 2, 3.7e10)
    rest = sparse.random_array((500, words), density=0.01, rng=0)
    result = fit(Design(form(X), rest), y, 2, penalty=Penalty(ridge, lasso))
    shares = np.r_[2, 1, 0, np.ones(words)]
    same = fit(Design(plain, rest), y, 2, penalty=Penalty(ridge * shares, lasso * shares))
    assert result.status is Status.CONVERGED
    assert_allclose(result.coefficients[[0, 2]], same.coefficients[:2], atol=1e-3)
    assert result.log_loss == pytest.approx(same.log_loss, abs=1e-5)
    assert np.array_equal(result.coefficients[3:] == 0, same.coefficients[3:] == 0)


@pytest.mark.parametrize(("ridge", "needs_barrier"), [(0, True), (1, False)])
def test_a_ridge_makes_a_nearly_flat_column_with_a_few_bumps_ordinary(
    ridge, needs_barrier, monkeypatch
):
    random = np.random.default_rng(0)
    X = random.normal(size=(2000, 2)) * [1, 1e-7]
    X[:40, 1] = np.tile([2, -2], 20)
    y = (X.sum(axis=1) + random.logistic(size=2000) > 0).astype(int)
    barriers, path = [], Barrier.path
    monkeypatch.setattr(Barrier, "path", lambda *a: barriers.append(a) or path(*a))
    result = fit(Design(X), y, 2, penalty=Penalty(ridge))
    assert result.status is Status.CONVERGED
    assert bool(barriers) == needs_barrier
    assert excess_loss(X, y, 2, np.ones(2000), ridge, result) < 1e-4
