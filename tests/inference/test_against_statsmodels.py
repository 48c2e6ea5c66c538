import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

from logit_core import Design, Settings
from logit_lab.inference.coefficients import Inference
from logit_lab.inference.crude import crude_coefficients
from logit_lab.inference.influence import cook_distances
from logit_lab.inference.linearity import linearity_tests
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.unpenalised import fit_unpenalised
from logit_lab.reporting.explanation.odds import overall_test

FULL = "y ~ age + dose + city"
ORDER = ["Intercept", "age", "dose", "city[T.Oslo]", "city[T.Rome]"]


def glm(frame, formula=FULL, **options):
    return smf.glm(formula, frame, family=sm.families.Binomial(), **options)


def flat(table):
    return table.loc[ORDER].to_numpy().T.ravel()


@pytest.mark.parametrize("n_classes", [2, 3, 4])
def test_terms_and_fit(explain, generate, column_of, n_classes):
    frame = generate(n_classes=n_classes, seed=n_classes)
    found, oracle = explain(frame), smf.mnlogit(FULL, frame).fit(disp=0, tol=1e-12)
    assert_allclose(column_of(found, "coefficient"), flat(oracle.params), rtol=1e-5, atol=1e-7)
    assert_allclose(column_of(found, "std_error"), flat(oracle.bse), rtol=1e-6)
    assert_allclose(column_of(found, "p_value"), flat(oracle.pvalues), rtol=1e-4)
    high = np.exp(flat(oracle.params + 1.959964 * oracle.bse))
    assert_allclose(column_of(found, "ci_high"), high, rtol=1e-5)
    fit = found.goodness
    assert_allclose(
        [fit.aic, fit.bic, fit.mcfadden, fit.test.statistic, fit.test.df],
        [oracle.aic, oracle.bic, oracle.prsquared, oracle.llr, oracle.df_model],
        rtol=1e-6,
    )
    without = smf.mnlogit("y ~ age + dose", frame).fit(disp=0)
    test = overall_test(found.fitted, found.blocks[2])
    assert (test.statistic, test.df) == pytest.approx(
        (2 * (oracle.llf - without.llf), 2 * n_classes - 2)
    )


def test_r_squared_and_hosmer_lemeshow(explain, generate):
    frame = generate()
    fit, oracle = explain(frame).goodness, glm(frame).fit()
    chance = oracle.fittedvalues
    most = 1 - np.exp(2 * oracle.llnull / len(frame))
    assert fit.nagelkerke == pytest.approx(oracle.pseudo_rsquared("cs") / most)
    assert fit.tjur == pytest.approx(chance[frame.y == 1].mean() - chance[frame.y == 0].mean())
    groups = frame.assign(p=chance).groupby(pd.qcut(chance, 10), observed=True)
    seen, due, size = groups.y.sum(), groups.p.sum(), groups.size()
    statistic = ((seen - due) ** 2 / (due * (1 - due / size))).sum()
    assert (fit.hosmer_lemeshow.statistic, fit.hosmer_lemeshow.df) == pytest.approx((statistic, 8))


@pytest.mark.parametrize("n", [400, 12_000])
def test_crude_odds_ratios(explain, generate, n):
    frame = generate(n)
    frame["dose"] = np.exp(frame.dose / 3).round(4)
    found = explain(frame)
    for block in found.blocks:
        oracle = smf.logit(f"y ~ {block.name}", frame).fit(disp=0)
        crude = crude_coefficients(found.fitted, block).values()
        assert_allclose([c.value for c in crude], oracle.params[1:], rtol=1e-5, atol=1e-7)
        assert_allclose([c.error for c in crude], oracle.bse[1:], rtol=1e-5)


def test_counts_act_as_repeated_rows(explain, generate, column_of):
    frame = generate(200).assign(cases=np.arange(200) % 4)
    found, oracle = explain(frame, weights="cases"), glm(frame, freq_weights=frame.cases).fit()
    assert_allclose(column_of(found, "std_error"), flat(oracle.bse), rtol=1e-5)


def test_sampling_weights_get_robust_errors(explain, generate, column_of):
    frame = generate().assign(w=np.random.default_rng(1).uniform(10, 90, 600))
    found = explain(frame, weights="w", weight_kind="sampling")
    oracle = glm(frame, var_weights=frame.w).fit(cov_type="HC0")
    assert_allclose(column_of(found, "coefficient"), flat(oracle.params), rtol=1e-5)
    assert_allclose(column_of(found, "std_error"), flat(oracle.bse) * (600 / 599) ** 0.5, rtol=1e-5)
    assert found.goodness.aic is None
    assert found.goodness.test.name == "Wald"


def test_clusters_that_span_chunks_of_rows(explain, generate, column_of, monkeypatch):
    monkeypatch.setattr("logit_core.inference.information._CHUNK_CELLS", 1)
    frame = generate(1500).assign(ward=np.random.default_rng(1).integers(40, size=1500))
    clusters = {"groups": frame.ward, "use_correction": False}
    oracle = glm(frame).fit(cov_type="cluster", cov_kwds=clusters)
    errors = column_of(explain(frame, group="ward"), "std_error")
    assert_allclose(errors, flat(oracle.bse) * (40 / 39) ** 0.5, rtol=1e-5)


def test_copied_rows_count_once_unless_that_is_declined(explain, generate, column_of):
    frame = pd.concat([generate(200)] * 2)
    once = glm(frame[:200]).fit(cov_type="HC0").bse * (200 / 199) ** 0.5
    assert_allclose(column_of(explain(frame), "std_error"), flat(once), rtol=1e-5)
    declined = explain(frame, group="")
    assert_allclose(column_of(declined, "std_error"), flat(glm(frame).fit().bse), rtol=1e-5)


def test_clustered_intervals_are_those_of_leaving_each_group_out(explain, generate, column_of):
    frame = generate(1200).assign(ward=np.arange(1200) // 100)
    found, whole = explain(frame, group="ward"), glm(frame).fit().params
    shifts = np.array([flat(glm(frame[frame.ward != g]).fit().params - whole) for g in range(12)])
    half = stats.t.ppf(0.975, 11) * np.sqrt((shifts**2).sum(axis=0) * 11 / 12)
    assert_allclose(np.log(column_of(found, "ci_high")) - flat(whole), half, rtol=0.02)


def test_a_column_far_from_zero_loses_no_digits(explain, generate, column_of):
    frame = generate()
    found = explain(frame.assign(age=frame.age + 1e9), use=("age", "dose", "city"))
    assert_allclose(column_of(found, "std_error")[1:], flat(glm(frame).fit().bse)[1:], rtol=1e-5)


def test_effects_are_average_predictions(explain, generate):
    frame = generate()
    found = explain(frame, interactions=(("age", "city"),))
    formula = f"{FULL} + age:city"
    oracle = glm(frame, formula).fit(tol=1e-12)
    for effect in found.effects:
        profile, column = effect.profile, effect.column
        value = "Oslo" if column == "city" else profile.values[1]

        def log_odds(params, value=value, column=column):
            rows = glm(pd.concat([frame.assign(**{column: value}), frame]), formula).exog[:600]
            mean = oracle.model.predict(params, rows).mean()
            return np.log(mean / (1 - mean))

        slope = sm.tools.numdiff.approx_fprime(oracle.params.to_numpy(), log_odds, centered=True)
        half = 1.959964 * np.sqrt(slope @ oracle.cov_params() @ slope)
        expected = 1 / (1 + np.exp(-log_odds(oracle.params) - np.array([0, -half, half])))
        assert_allclose([profile.probabilities[1, 1], *profile.band[1]], expected, rtol=1e-5)


def test_profile_intervals_end_where_the_deviance_has_risen_by_3_84(explain, generate):
    frame = generate()
    table, least = explain(frame).coefficients_grid.columns, glm(frame).fit().deviance
    for end in (table["Profile from"][2], table["Profile to"][2]):
        held = glm(frame, "y ~ age + city", offset=end * frame.dose).fit(tol=1e-12)
        assert held.deviance - least == pytest.approx(3.8414588, abs=1e-6)


def test_cooks_distances(explain, generate):
    frame = generate(300)
    _, distances = cook_distances(explain(frame).fitted.inference)
    oracle = glm(frame).fit(tol=1e-12).get_influence().cooks_distance[0]
    assert_allclose(distances, oracle, rtol=1e-4)


def test_the_score_test_for_a_bend(explain, generate):
    frame = generate()
    fitted = explain(frame).fitted
    knots = explain(frame, curves=("age",)).analysis.training.model.encoder.terms[0].knots[1:-1]
    hinges = np.maximum(frame.age.to_numpy()[:, None] - knots, 0)
    statistic, *_ = glm(frame).fit(tol=1e-12).score_test(exog_extra=hinges)
    test = linearity_tests(fitted, fitted.inference)[0]["age"]
    assert (test.statistic, test.df) == pytest.approx((np.ravel(statistic)[0], 2), rel=1e-4)


@pytest.mark.parametrize("clustered", [False, True])
def test_intervals_cover_95_percent(clustered):
    rng, truth, n, hits = np.random.default_rng(7), np.array([0.8, -0.5, 0.0]), 300, []
    for _ in range(400):
        X = rng.standard_normal((n, 3))
        labels = (X @ truth - 0.5 + rng.logistic(size=n) > 0).astype(int)
        # Each row three times over is a cluster that holds no more than the row did.
        rows = np.repeat(np.arange(n), 3 if clustered else 1)
        design, data = Design(X[rows]), Dataset({}, labels[rows], 2, rows, groups=rows)
        unpenalised = fit_unpenalised(design, data, np.arange(3), Settings())
        estimates = Inference(lambda design=design: design, data, unpenalised, robust=clustered)
        found = map(estimates.coefficient, range(3))
        hits += [c.low < value < c.high for c, value in zip(found, truth, strict=True)]
    assert np.mean(hits) == pytest.approx(0.95, abs=0.015)
