"""Charts of what drives a model's outcome."""

from logit_lab.assessment.explanation import Explanation
from logit_lab.figures.style import Chart, axis, figure, label_axis


def explanation_charts(explanation: Explanation) -> list[Chart]:
    records = [record for record in explanation.term_records() if record["column"]][:30]
    trace = {"type": "scatter", "mode": "markers", "x": [r["odds_ratio"] for r in records]}
    names = label_axis("", [f"{r['column']} {r['level'] or ''}" for r in records])
    forest = figure([trace], axis("Odds ratio", type="log"), names)
    return [Chart("Odds ratios (forest plot)", forest, "Right of 1, the odds are higher.")]
