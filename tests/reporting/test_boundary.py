"""The boundary is the model's own."""

import numpy as np
import pandas as pd
import pytest

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reporting.figures.boundary import boundary_chart


def test_the_shading_is_what_the_model_gives_such_rows(churn, read):
    pairs = (("age", "contract"), ("age", "monthly_fee"))
    analysis = analyze(churn.table, Recipe(curves=("monthly_fee",), interactions=pairs))
    model, held = analysis.model, {"contract": 2, "support_calls": 5.0}
    chart = boundary_chart(model, analysis.decision, ["age", "monthly_fee"], held)
    shade = chart.figure.data[0]
    usual = {name: input.typical for name, input in model.encoder.inputs.items()} | held
    row = {
        n: i.levels[usual[n]] if hasattr(i, "levels") else usual[n]
        for n, i in model.encoder.inputs.items()
    }
    diagonal = pd.DataFrame(row | {"age": shade.x, "monthly_fee": shade.y})
    assert np.diag(shade.z) == pytest.approx(
        score(model, read(diagonal)).probabilities[:, 1], abs=1e-6
    )
    assert "holds “contract” at Two years, “support_calls” at 5" in chart.caption


@pytest.mark.parametrize("target", ["churned", "plan"])
@pytest.mark.parametrize(
    "axes", [[], ["age"], ["region"], ["region", "contract"], ["age", "region"]]
)
def test_every_view_marks_exactly_the_mistakes(read, samples, target, axes):
    analysis = analyze(
        read(pd.read_csv(samples / "churn.csv")[:300]), Recipe(target=target, shape="straight")
    )
    traces = boundary_chart(analysis.model, analysis.decision, axes, {}).figure.data
    crosses = sum(len(trace.x) for trace in traces if "wrong" in (trace.name or ""))
    assert crosses == 300 - np.trace(analysis.decision.confusion)
