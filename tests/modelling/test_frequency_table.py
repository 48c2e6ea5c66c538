from itertools import product

import numpy as np
import pandas as pd
import pytest

from logit_lab.columns import profile_columns
from logit_lab.modelling.frequency_table import frequency_findings
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table

CELLS = pd.DataFrame(product("abc", (0, 1), ("no", "yes")), columns=["site", "treated", "cured"])


def found(frame, **settings):
    table = read_table(frame.to_csv(index=False).encode(), "cells.csv")
    predictors = [name for name in frame if name != "cured"]
    recipe = Recipe(target="cured", **settings)
    return list(frequency_findings(table, recipe, profile_columns(table), predictors))


@pytest.mark.parametrize("n_rows", [12, 10])
def test_counts_are_offered_as_weights_whatever_their_heading(n_rows):
    cells = CELLS.assign(x=[31, 4, 9, 12, 40, 2, 7, 7, 15, 22, 3, 18])[:n_rows]
    (finding,) = found(cells)
    assert f"{cells.x.sum()} in all" in finding.message
    assert finding.fix.changes == {"weights": "x", "weight_kind": "counts"}
    assert not found(cells, weights="x") and not found(cells.assign(x=cells.x + 0.5))


def test_single_cases_are_not_taken_for_counts():
    rng = np.random.default_rng(0)
    for n in [*rng.integers(11, 14, 50), 200]:
        assert not found(
            CELLS.sample(n, replace=True, random_state=rng).assign(age=rng.integers(20, 80, n))
        )
