"""A finding that names several columns has one fix, after which it is gone."""

import numpy as np
import pandas as pd
import pytest

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe

N = 1500
RNG = np.random.default_rng(0)
A, B, C, D, E = RNG.normal(size=(5, N))
NOISE = RNG.logistic(size=N)
THREE = np.digitize(A + B + NOISE, [-1, 1])
TWINS = {"a": A, "b": B, "a2": A + C / 20, "a3": A + D / 20, "b2": B + E / 20}
RARE = np.arange(N) % 50

CASES = {
    "twins": ("collinearity", TWINS | {"y": A + B > NOISE}, {}),
    "twins, three classes": ("collinearity", TWINS | {"y": THREE}, {}),
    "bends": ("not-straight", {"a": A, "b": B, "c": C, "y": NOISE < A**2 - B**2 + C}, {}),
    "codes": (
        "coded-category",
        {"a": RNG.integers(1, 5, N), "b": RNG.integers(1, 4, N), "y": A > 0},
        {},
    ),
    "separation": (
        "separation",
        {
            "a": A,
            "p": np.where((RARE == 0) & (THREE > 0), "rare", "usual"),
            "q": np.where((RARE == 1) & (THREE < 2), "rare", "usual"),
            "y": THREE,
        },
        {},
    ),
    "blanks": (
        "incomplete-rows",
        {"a": np.where(D > 0.7, np.nan, A), "b": np.where(E > 0.7, np.nan, B), "c": C}
        | {"y": C > NOISE},
        {"penalty": "ridge"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_one_fix_mends_every_column(read, case):
    code, columns, choices = CASES[case]
    table, recipe = read(pd.DataFrame(columns).round(4)), Recipe("y", goal="explain", **choices)
    (finding,) = (f for f in analyze(table, recipe).findings if f.code == code)
    (changed,) = finding.fix.changes.values()
    # Of three near-copies two must go, and of two one.
    assert len(changed) == (3 if code == "collinearity" else 2)
    assert code not in {f.code for f in analyze(table, recipe.mended(finding.fix.changes)).findings}
