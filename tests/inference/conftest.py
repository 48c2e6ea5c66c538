import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table
from logit_lab.reporting.explanation import Explanation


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
        return Explanation(analyze(table, Recipe(**{"goal": "explain", **choices})))

    return run


@pytest.fixture(scope="session")
def column_of():
    """One field of the term records."""
    return lambda explanation, key: [record[key] for record in explanation.term_records()]
