import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On small matrices BLAS threads only wait for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def explain():
    """The explanation of a file or a data frame."""

    def run(source, **choices):
        is_frame = isinstance(source, pd.DataFrame)
        data = source.to_csv(index=False).encode() if is_frame else source.read_bytes()
        table = read_table(data, "generated.csv" if is_frame else source.name)
        return analyze(table, Recipe(**{"goal": "explain", **choices})).explanation

    return run


@pytest.fixture(scope="session")
def generate():
    """Generated rows: two numbers, a category, and an outcome `y` that follows a logistic model."""

    def make(n=600, n_classes=2, seed=0):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame({"age": rng.normal(50, 10, n).round(2)})
        frame["dose"] = (rng.gamma(4, 1, n) + frame.age / 30).round(3)
        frame["city"] = rng.choice(["Bern", "Oslo", "Rome"], n)
        score = 0.05 * (frame.age - 50) - 0.3 * (frame.dose - 6) + 0.8 * (frame.city == "Rome")
        scores = np.outer(score, [0, 1, -0.6, 0.4][:n_classes]) + rng.gumbel(size=(n, n_classes))
        frame["y"] = scores.argmax(axis=1)
        return frame

    return make


@pytest.fixture(scope="session")
def column_of():
    """One field of the term records."""
    return lambda explanation, key: [record[key] for record in explanation.term_records()]
