"""One simulated table through both goals, with default settings, against its truth."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.honesty.families import FAMILIES
from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reading import Table, read_table
from logit_lab.reporting.explanation import Explanation

# The findings that a clean table of independent rows should not get.
ALARMS = {
    "copied-rows",
    "drift-in-time",
    "missing-code",
    "missing-code-blanked",
    "near-perfect",
    "outcome-leak",
    "related-rows",
    "tested-on-new-groups",
}


def _table(frame: pd.DataFrame) -> Table:
    return read_table(frame.to_csv(index=False).encode(), "generated.csv")


def trial(family: str, seed: int) -> dict[str, float]:
    """The claimed AUC's excess, whether each interval covers, and whether any alarm was raised."""
    simulation = FAMILIES[family](np.random.default_rng([seed, len(family)]))
    table, y = _table(simulation.table), simulation.fresh.y.to_numpy()
    analysis = analyze(table, Recipe("y", positive="1"))
    chances = score(analysis.model, _table(simulation.fresh)).probabilities
    decision, loss = analysis.decision, -np.log(chances[np.arange(len(y)), y]).mean()
    scores = {
        "AUC": (decision.evaluation.auc, roc_auc_score(y, chances[:, 1])),
        "log-loss": (decision.evaluation.log_loss, loss),
        "accuracy": (decision.accuracy, np.mean((chances[:, 1] >= 0.5) == y)),
    }
    explained = analyze(table, Recipe("y", positive="1", goal="explain"))
    ratios = [
        term["ci_low"] <= np.exp(simulation.slopes[term["column"]]) <= term["ci_high"]
        for term in Explanation(explained).term_records()
        if term["column"] in simulation.slopes and term["ci_low"] is not None
    ]
    codes = {finding.code for finding in (*analysis.findings, *explained.findings)}
    return {
        "excess": scores["AUC"][0].value - scores["AUC"][1],
        **{name: claim.low <= truth <= claim.high for name, (claim, truth) in scores.items()},
        "odds ratios": np.mean(ratios),
        "findings": bool(codes & ALARMS),
        "loss": loss,
    }
