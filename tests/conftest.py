import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table

# Small matrices run fastest on one thread, as they do in the app.
threadpool_limits(1)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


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
