"""The proportional-odds model against R's polr and poTest, statsmodels and finite differences."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, special, stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.tools.numdiff import approx_fprime, approx_hess

from logit_core import Categories, Design, Ordinal, Penalty, Settings, Status, fit, fit_ordinal
from logit_core.ordinal.inference import OrdinalInformation, brant_test


def codes(column, *levels):
    return pd.Categorical(column, levels).codes.astype(int)


def levels(column, *names):
    return Categories(codes(column, *names) - 1, len(names) - 1)


def drawn(seed, n=300, p=3):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, p))
    return X, np.digitize(X[:, :3] @ [1, -0.5, 0] + random.logistic(size=n), [-1, 0.3, 1.5])


def row_likelihoods(X, y, parameters):
    p = X.shape[1]
    above = special.expit((X @ parameters[:p])[:, None] + np.r_[np.inf, parameters[p:], -np.inf])
    return np.log(-np.diff(above)[np.arange(len(y)), y])


def flat(result):
    return np.r_[result.coefficients[:, 0], result.intercepts]


def test_housing_matches_polr(corpus):
    t = pd.read_csv(corpus / "housing.csv")
    design = Design(
        levels(t.Infl, "Low", "Medium", "High"),
        levels(t.Type, "Tower", "Apartment", "Atrium", "Terrace"),
        levels(t.Cont, "Low", "High"),
    )
    y, weights = codes(t.Sat, "Low", "Medium", "High"), t.Freq.to_numpy()
    result = fit_ordinal(design, y, 3, weights=weights)
    found = OrdinalInformation(design, y, result, weights)
    estimates = [0.566394, 1.288819, -0.57235, -0.366186, -1.091015, 0.360284, 0.496135, -0.690708]
    errors = [0.104653, 0.127156, 0.119238, 0.155173, 0.151486, 0.095536, 0.124847, 0.125472]
    assert_allclose(flat(result), estimates, atol=2e-6)
    assert_allclose(np.diag(found.covariance()) ** 0.5, errors, atol=2e-6)
    assert -2 * found.log_likelihood == pytest.approx(3479.1493, abs=1e-4)
    chances = Ordinal(3).probabilities(design.times(result.coefficients) + result.intercepts)
    assert_allclose(chances[0], [0.378449, 0.287675, 0.333876], atol=1e-6)


def test_world_values_match_polr_and_brants_test(corpus):
    t = pd.read_csv(corpus / "wvs.csv")
    design = Design(
        levels(t.religion, "no", "yes"),
        levels(t.degree, "no", "yes"),
        levels(t.country, "Australia", "Norway", "Sweden", "USA"),
        t[["age"]].to_numpy(float),
        levels(t.gender, "female", "male"),
    )
    y = codes(t.poverty, "Too Little", "About Right", "Too Much")
    result = fit_ordinal(design, y, 3)
    errors = np.diag(OrdinalInformation(design, y, result).covariance()) ** 0.5
    assert_allclose(flat(result)[[0, 5, 4]], [0.179733, 0.011141, 0.617778], rtol=5e-5)
    assert_allclose(errors[[0, 5, 4]], [0.077346, 0.0015606, 0.070665], rtol=3e-4)
    assert 2 * len(y) * result.log_loss == pytest.approx(10402.592, abs=1e-3)
    test = brant_test(design, y, 3)
    assert_allclose([test.statistic([2]), test.statistic([5])], [(83.64, 1), (0.70, 1)], atol=0.006)
    gaps, V = test.slopes[:, 1] - test.slopes[:, 0], test.covariance
    own, between = V[0, :, 0] + V[1, :, 1], V[0, :, 1]
    # poTest's overall figure is what results if the block between two cuts is not transposed.
    assert gaps @ np.linalg.solve(own - 2 * between, gaps) == pytest.approx(261.22, abs=0.006)
    assert_allclose(test.statistic(), [gaps @ np.linalg.solve(own - between - between.T, gaps), 7])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_counts_as_weights_match_statsmodels_on_repeated_rows(form):
    X, y = drawn(0)
    X, weights = X + 3, np.arange(300) % 3
    oracle = OrderedModel(y.repeat(weights), X.repeat(weights, axis=0), distr="logit")
    oracle = oracle.fit(method="newton", disp=0)
    result = fit_ordinal(Design(form(X)), y, 4, weights=weights)
    covariance = OrdinalInformation(Design(form(X)), y, result, weights).covariance()
    assert_allclose(flat(result)[:4], oracle.params[:4] * [1, 1, 1, -1], atol=1e-5)
    assert_allclose(np.diag(covariance)[:4] ** 0.5, oracle.bse[:4], rtol=1e-4)
    chances = Ordinal(4).probabilities(X @ result.coefficients + result.intercepts)
    assert_allclose(chances, oracle.predict(X), atol=1e-5)


def test_scores_information_and_sandwich_match_finite_differences():
    X, y = drawn(1)
    X, groups, ones = X + 2, np.arange(300) // 5, np.ones(300)
    result = fit_ordinal(Design(X), y, 4)
    found = OrdinalInformation(Design(X), y, result)
    scores = approx_fprime(flat(result), lambda t: row_likelihoods(X, y, t), centered=True)
    hessian = -approx_hess(flat(result), lambda t: row_likelihoods(X, y, t).sum())
    assert_allclose(found.row_scores(), scores, atol=1e-6)
    assert_allclose(found.matrix, hessian, atol=1e-2)
    half = scores.reshape(60, 5, -1).sum(axis=1) @ np.linalg.inv(hessian)
    assert_allclose(found.sandwich(groups), half.T @ half * 60 / 59, atol=1e-4)
    family = Ordinal(4)
    chances = family.probabilities(X @ result.coefficients + result.intercepts)
    assert_allclose(family.residuals(y, chances, ones), scores[:, 3:], atol=1e-6)
    each = np.array([family.residuals(np.full(300, c), chances, ones) for c in range(4)])
    for a, b in np.ndindex(3, 3):
        expected = (chances.T * each[..., a] * each[..., b]).sum(axis=0)
        assert_allclose(family.curvature(chances, ones, a + 1, b + 1), expected, atol=1e-12)


@pytest.mark.parametrize("p", [6, 700])
@pytest.mark.parametrize(("ridge", "lasso"), [(2, 0), (0, 6), (1, 6)])
def test_penalised_fits_meet_the_conditions_for_an_optimum(p, ridge, lasso):
    X, y = drawn(2, p=p)
    result = fit_ordinal(Design(X), y, 4, penalty=Penalty(ridge, lasso))
    slopes = approx_fprime(flat(result), lambda t: row_likelihoods(X, y, t).sum(), centered=True)
    b = result.coefficients[:, 0]
    left = np.abs(slopes[:p] - ridge * b - lasso * np.sign(b)) - lasso * (b == 0)
    assert result.status is Status.CONVERGED
    assert max(left.max(), np.abs(slopes[p:]).max()) < 1e-4
    assert (b == 0).any() == bool(lasso)


def test_two_classes_are_the_binary_model():
    X, y = drawn(3)
    ordinal, binary = (f(Design(X), y // 2, 2, penalty=Penalty(1.0)) for f in (fit_ordinal, fit))
    assert_allclose(flat(ordinal), flat(binary), atol=1e-6)


def test_classes_with_no_rows_get_no_probability_and_change_nothing():
    X, y = drawn(4)
    plain, gappy = fit_ordinal(Design(X), y, 4), fit_ordinal(Design(X), np.r_[1, 2, 4, 5][y], 7)
    chances = Ordinal(7).probabilities(X @ gappy.coefficients + gappy.intercepts)
    expected = Ordinal(4).probabilities(X @ plain.coefficients + plain.intercepts)
    assert_allclose(chances[:, [1, 2, 4, 5]], expected, atol=1e-12)


def test_progress_stopping_history_and_warm_starts():
    X, y = drawn(5)
    design, heard = Design(X), []
    result = fit_ordinal(design, y, 4, on_progress=heard.append)
    assert [progress.log_loss for progress in heard] == result.history.log_loss.tolist()
    assert_allclose(result.history.coefficients[-1], result.coefficients)
    assert fit_ordinal(design, y, 4, warm_start=result).epochs == 1
    assert fit_ordinal(design, y, 4, on_progress=lambda _: True).status is Status.STOPPED
    assert fit_ordinal(design, y, 4, settings=Settings(epochs=1)).status is Status.OUT_OF_EPOCHS
    with pytest.raises(ValueError, match="NaN"):
        fit_ordinal(Design(X * np.nan), y, 4)


def test_separated_classes_end_finite_and_have_no_brant_test():
    X, _ = drawn(6)
    y = np.digitize(X[:, 0], [-0.5, 0.5])
    result = fit_ordinal(Design(X), y, 3)
    assert result.status is Status.CONVERGED and result.log_loss < 1e-9
    assert brant_test(Design(X), y, 3) is None


def test_extreme_cells_give_the_optimum_or_no_claim_to_it():
    X, y = drawn(7)
    X[0, 0], y[0] = 1e15, 3  # on its own class's side, so at the optimum it costs nothing
    result = fit_ordinal(Design(X), y, 4)
    assert result.status is Status.CONVERGED
    assert_allclose(flat(result), flat(fit_ordinal(Design(X[1:]), y[1:], 4)), atol=1e-6)
    X[:2, :2], y[:2] = 3.7e9, [1, 2]
    same = fit_ordinal(Design(X[:, :1] - X[:, 1:2], X[:, 2:], 1.0 * (X[:, :1] > 1e9)), y, 4)
    result = fit_ordinal(Design(X), y, 4)
    assert result.status is Status.CONVERGED
    assert result.log_loss == pytest.approx(same.log_loss, abs=1e-7)


@pytest.mark.parametrize("robust", [False, True])
def test_brants_statistic_is_chi_squared_under_proportional_odds(robust):
    tables = (drawn(seed, n=600) for seed in range(80))
    found = [brant_test(Design(X), y, 4, robust=robust).statistic()[0] for X, y in tables]
    assert stats.kstest(found, "chi2", args=(6,)).pvalue > 0.01
