import pytest

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.reporting.explanation import Explanation


@pytest.fixture(scope="session")
def explained(read):
    """The explanation of a file or a data frame."""
    return lambda source, **choices: Explanation(
        analyze(read(source), Recipe(**{"goal": "explain", **choices}))
    )
