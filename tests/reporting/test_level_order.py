"""A scale stays in order in tables and charts, whichever level is the reference."""

import numpy as np
import pandas as pd
import pytest

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.steps import Recode
from logit_lab.reading import read_table
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.figures.effects import effect_chart

SCALE, OWN = ["low", "middle", "high"], ["middle", "low", "high"]


@pytest.mark.parametrize(
    ("choices", "order"),
    [
        ({}, SCALE),
        ({"reference": (("x", "high"),)}, SCALE),
        ({"reference": (("x", "high"),), "steps": (Recode("x", tuple((x, x) for x in OWN)),)}, OWN),
    ],
)
def test_levels_keep_their_order_around_the_reference(choices, order):
    # "low" is too rare to be the reference.
    x, chances = np.repeat(SCALE, [20, 980, 1000]), dict(zip(SCALE, (0.1, 0.3, 0.6), strict=True))
    y = np.concatenate([np.arange(n) < n * p for n, p in ((20, 0.1), (980, 0.3), (1000, 0.6))])
    table = read_table(pd.DataFrame({"x": x, "y": y}).to_csv(index=False).encode(), "scale.csv")
    explanation = Explanation(analyze(table, Recipe(target="y", goal="explain", **choices)))
    assert explanation.fitted.encoder.inputs["x"].levels[0] == "high"
    assert [line.label for line in explanation.blocks[0].ratios] == order
    figure = effect_chart(explanation.effects[0]).figure
    assert list(figure.layout.yaxis.ticktext) == order
    assert list(figure.data[0].x) == pytest.approx([chances[level] for level in order])
