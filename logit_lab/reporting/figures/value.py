"""What each cut-off is worth: the value curve and the decision curve."""

from collections.abc import Callable

import numpy as np

from logit_lab.evaluation.decision import Decision
from logit_lab.modelling.cutoff_rules import CostRule
from logit_lab.reporting.figures.style import ORANGE, Chart, axis, figure, guide, line
from logit_lab.reporting.performance import never_pays

_CUTOFFS = np.linspace(0.005, 0.995, 199)
_FORMAL = {
    "When the model is worth using (decision curve)": "Decision curve",
    "What each cut-off is worth (value curve)": "Value curve",
    "Cut-off": "Threshold probability",
    "Net benefit per row": "Net benefit",
    "Act on flagged rows": "Model",
    "Act on all": "Treat all",
    "Act on none": "Treat none",
    "Your cut-off": "Chosen threshold",
}


def value_charts(decision: Decision) -> list[Chart]:
    """The decision curve, after the value curve if a cost rule lets acting pay."""
    thresholds, rule = decision.evaluation.threshold_tables.get(1), decision.rule
    if thresholds is None or len(decision.evaluation.totals) > 2:
        return []
    cutoffs = np.union1d(_CUTOFFS, np.clip(decision.cutoff, 1e-6, 1 - 1e-6))
    entries = thresholds.entry(cutoffs)
    hits, false_alarms = thresholds.hits[entries], thresholds.false_alarms[entries]

    def chart(title: str, unit: str, spec: str, value: Callable, caption: str) -> Chart:
        model = value(hits, false_alarms)
        every = value(np.full_like(hits, thresholds.positives), thresholds.negatives)
        at = np.abs(cutoffs - decision.cutoff).argmin()
        traces = [
            line(cutoffs, model, "Act on flagged rows"),
            line(cutoffs, every, "Act on all", ORANGE),
            guide([0, 1], [0, 0], "Act on none"),
            line([cutoffs[at]], [model[at]], "Your cut-off", mode="markers", marker={"size": 13}),
        ]
        top = model.max() if model.max() > 0 else abs(model.min()) or 1.0
        top = max(top, every.max())
        y = axis(unit, range=[-0.25 * top, 1.1 * top], tickformat=spec)
        drawn = figure(traces, axis("Cut-off", range=[0, 1]), y, height=340)
        return Chart(title, drawn, caption, _FORMAL)

    odds, n = cutoffs / (1 - cutoffs), thresholds.flagged[-1]
    benefit = chart(
        "When the model is worth using (decision curve)",
        "Net benefit per row",
        ".2f",
        lambda hits, false_alarms: (hits - odds * false_alarms) / n,
        "Find the risk at which you would act: the highest line there is the best policy.",
    )
    if not isinstance(rule, CostRule) or never_pays(decision):
        return [benefit]
    value = chart(
        "What each cut-off is worth (value curve)",
        "Net value on the tested rows",
        ",.0f",
        rule.value,
        "The higher the curve stands above both plain policies, the more the model earns you.",
    )
    return [value, benefit]
