import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright
from threadpoolctl import threadpool_limits

from benchmarks.browser import find_chromium
from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table

# Small matrices run fastest on one thread, as they do in the app.
threadpool_limits(1)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def browser():
    chromium = find_chromium()
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def corpus():
    """The folder of public data files, which may not be redistributed with the project."""
    folder = os.environ.get("LOGIT_LAB_CORPUS")
    if not folder:
        pytest.skip("set LOGIT_LAB_CORPUS to the folder of public test data")
    return Path(folder)


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parent.parent / "data"


@pytest.fixture(scope="session")
def read():
    """A Table from a path, or from a data frame saved as CSV."""

    def table(source):
        if isinstance(source, Path):
            return read_table(source.read_bytes(), source.name)
        return read_table(source.to_csv(index=False).encode(), "table.csv")

    return table


@pytest.fixture(scope="session")
def churn(read, samples):
    """The default analysis of the churn sample."""
    return analyze(read(samples / "churn.csv"), Recipe())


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
