"""The elastic net through `analyze`: half lasso and half ridge, on standardised columns."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe


@pytest.mark.parametrize("seed", range(3))
def test_the_elastic_net_reaches_the_optimum(read, seed):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(300, 20)) * np.geomspace(0.1, 100, 20)).round(5)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    y = (rng.logistic(size=300) < Z[:, :3] @ [1.0, -0.8, 0.6]).astype(int)
    table = read(pd.DataFrame(X).add_prefix("x").assign(y=y))
    model = analyze(table, Recipe(target="y", penalty="elastic-net", shape="straight")).model
    beta = model.coefficients[:, 0] * X.std(axis=0)
    active = beta != 0
    assert active[:3].all()
    assert not active.all()

    # The KKT conditions hold for one strength, whichever the validation chose.
    residuals = y - expit(X @ model.coefficients[:, 0] + model.intercepts[0])
    gradient = Z.T @ residuals
    strengths = gradient[active] / (0.5 * np.sign(beta) + 0.5 * beta)[active]
    strength = np.median(strengths)
    assert strengths == pytest.approx(strength, rel=1e-4)
    assert np.abs(gradient[~active]).max() <= 0.5 * strength
    assert residuals.sum() == pytest.approx(0, abs=1e-4)

    oracle = LogisticRegression(
        C=1 / strength, l1_ratio=0.5, solver="saga", tol=1e-10, max_iter=10_000, random_state=0
    )
    assert beta == pytest.approx(oracle.fit(Z, y).coef_[0], abs=1e-5)
