"""Curves on generated tables whose truth is known: smooth where it is, sharp where it is."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from logit_lab.analysis import analyze
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import Spline
from logit_lab.findings import InputError
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.training import train
from logit_lab.modelling.tuning import tune


def table_of(truth, n=3000, seed=0, draw=lambda rng, n: rng.uniform(-2, 2, n).round(3)):
    rng = np.random.default_rng(seed)
    x, z = draw(rng, n), rng.normal(size=n).round(3)
    return pd.DataFrame({"x": x, "z": z, "y": (rng.logistic(size=n) < truth(x) + z).astype(int)})


@pytest.fixture
def trained(read):
    def run(frame, **settings):
        table = read(frame)
        plan = make_plan(table, Recipe(target="y", group="", **settings))
        return train(training_set(table, plan)[0], plan)

    return run


def along_x(model, values):
    values = np.asarray(values, float)
    return model.scores_varying(EncodedRows.typical(model.encoder.inputs), {"x": values})[:, 0]


@pytest.mark.parametrize("seed", range(4))
def test_a_smooth_truth_gives_a_curve_that_turns_only_where_it_does(trained, seed):
    x = np.linspace(-1.8, 1.8, 200)
    found = along_x(trained(table_of(lambda x: 0.7 * x**2 - 1, seed=seed)).model, x)
    assert np.count_nonzero(np.diff(np.sign(np.diff(found)))) == 1
    assert np.std(found - 0.7 * x**2) < 0.15


@pytest.mark.parametrize("seed", range(3))
def test_a_step_stays_sharp(trained, seed):
    model = trained(table_of(lambda x: 3.0 * (x > 0.4) - 1.5, seed=seed)).model
    far, before, after, beyond = along_x(model, [-1.5, 0.33, 0.47, 1.5])
    assert after - before == pytest.approx(3, abs=0.5)
    assert (after - before) / (beyond - far) > 0.8


def test_a_spike_at_one_value_is_kept(trained):
    frame = table_of(
        lambda x: 3.0 * (x == 17) - x / 30, draw=lambda rng, n: rng.integers(40, size=n)
    )
    before, at, after = along_x(trained(frame).model, [16, 17, 18])
    assert at - before == pytest.approx(3, abs=0.9)
    assert after - before == pytest.approx(0, abs=0.3)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_the_kept_terms_score_as_those_that_were_fitted(trained, penalty):
    run = trained(table_of(lambda x: np.sin(2 * x) + 2.0 * (x > 1)), penalty=penalty)
    given = run.model.probabilities(run.encoded)[np.arange(run.data.n), run.data.labels]
    assert len(run.model.encoder.terms_of(Spline)) == 1
    assert -np.log(given).mean() == pytest.approx(run.fit.log_loss)
    assert run.model.means == pytest.approx(
        run.model.encoder.design(run.encoded).to_dense().mean(0)
    )


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic-net"])
@pytest.mark.parametrize(("field", "sign"), [("rising", 1), ("falling", -1)])
def test_an_effect_keeps_to_its_direction(trained, penalty, field, sign):
    frame = table_of(lambda x: x**2 - 1 + np.sin(5 * x) / 2, n=1500)
    found = along_x(
        trained(frame, penalty=penalty, **{field: ("x",)}).model, np.linspace(-9, 9, 999)
    )
    assert (sign * np.diff(found)).min() >= -1e-12
    assert np.ptp(found) > 1


def test_a_straight_effect_of_the_other_sign_becomes_none(trained):
    frame = table_of(lambda x: x)
    assert np.ptp(along_x(trained(frame, falling=("x",)).model, [-9, 0, 9])) == 0
    free, held = (trained(frame, **settings).model for settings in ({}, {"rising": ("x",)}))
    assert held.coefficients == pytest.approx(free.coefficients)


def test_a_rising_curve_is_close_to_the_constrained_optimum(trained):
    run = trained(table_of(lambda x: x**2 - 1, n=1500), rising=("x",))
    inputs, y = run.model.encoder.inputs, run.data.labels
    free = tune(inputs, run.encoded, run.data, run.plan, lambda _: False)
    X, ridge = free.design.to_dense(), free.penalty.ridge
    (spline,) = run.model.encoder.terms_of(Spline)
    grid = EncodedRows(len(spline.knots), {}).setting({"x": np.array(spline.knots), "z": 0.0})
    rises = np.diff(free.encoder.design(grid).to_dense(), axis=0)

    def objective(theta):
        scores = X @ theta[1:] + theta[0]
        value = np.logaddexp(0, scores).sum() - y @ scores + ridge @ theta[1:] ** 2 / 2
        errors = expit(scores) - y
        return value / len(y), np.r_[errors.sum(), errors @ X + ridge * theta[1:]] / len(y)

    rising = {"type": "ineq", "fun": lambda theta: rises @ theta[1:]}
    start = np.zeros(X.shape[1] + 1)
    best = minimize(objective, start, jac=True, constraints=rising, tol=1e-12).x
    expected = expit(X @ best[1:] + best[0])
    assert run.model.probabilities(run.encoded)[:, 1] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"falling": ("x",)}, "named as both"),
        ({"goal": "explain"}, "needs a penalty"),
        ({"interactions": (("x", "z"),)}, "could turn it round"),
        ({"target": "kind"}, "two classes"),
    ],
)
def test_a_direction_that_cannot_be_kept_is_refused_with_a_fix(read, settings, reason):
    table = read(table_of(lambda x: x, n=300).assign(kind=list("abc") * 100))
    recipe = Recipe(**{"target": "y", "rising": ("x",)} | settings)
    with pytest.raises(InputError, match=reason) as refusal:
        analyze(table, recipe)
    assert analyze(table, recipe.mended(refusal.value.fix.changes)).model
