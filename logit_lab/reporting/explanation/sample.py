"""The sample: how the rows that were read became those used, and whether they are enough."""

import numpy as np

from logit_lab.analysis import Analysis
from logit_lab.columns.parsed import as_numbers
from logit_lab.findings import counted, quoted
from logit_lab.inference.sample_size import max_r_squared, r_squared_from_auc, required_sample
from logit_lab.reporting.grid import Grid

# Riley and others' advice where nothing is known of a model's skill (BMJ 2020; 368: m441).
_MODEST_NAGELKERKE = 0.15


def row_flow_grid(analysis: Analysis) -> Grid:
    """The rows read, those left out for each reason in turn, and those used."""
    table, plan, data = analysis.prepared, analysis.training.plan, analysis.training.data
    name, unused = quoted(plan.outcome.name), np.bincount(data.rows, minlength=table.n_rows) == 0
    reasons = {
        f"no {name}{' or no trials' * bool(plan.recipe.trials)}": plan.outcome.unlabelled(table),
        f"a class of {name} that is not modelled": plan.outcome.codes(table) < 0,
    }
    if weights := plan.sampling.weights:
        reasons[f"{quoted(weights.name)} is 0"] = as_numbers(table, weights).values == 0
    reasons["a blank in a predictor"] = np.ones(table.n_rows, dtype=bool)
    steps = {"Read from the file": analysis.table.n_rows}
    if count := analysis.table.n_rows - table.n_rows:
        steps["Left out: not kept by your condition"] = count
    for reason, applies in reasons.items():
        if count := int((unused & applies).sum()):
            steps[f"Left out: {reason}"] = count
        unused &= ~applies
    steps["Used to fit the model"] = data.n_table_rows
    cases = counted(data.n, "trial" if plan.recipe.trials else "case")
    note = f"The rows used stand for {cases}." * plan.recipe.has_counts
    if analysis.training.pooled:
        n_imputed = len(np.unique(data.rows[data.incomplete]))
        note = f"{note} Blanks were imputed in {n_imputed:,} of the rows used.".strip()
    columns: dict[str, list] = {"Step": list(steps), "Rows": list(steps.values())}
    return Grid("Rows from read to used", columns, {"Rows": ",d"}, note)


def sample_size_sentence(analysis: Analysis) -> str:
    """Whether the sample meets Riley's criteria, with the figures that reproduce the answer."""
    training, auc = analysis.training, analysis.decision.evaluation.auc
    data, encoder, unpenalised = training.data, training.model.encoder, training.unpenalised
    parameters = len(unpenalised.estimated) if unpenalised else int((~encoder.references).sum())
    if data.n_classes > 2:
        return "The sample's size was not judged: Riley's criteria are for two classes."
    if auc is None or not parameters:
        return ""
    prevalence = _rounded(float(data.labels.mean()))
    if auc.low > 0.5:
        r_squared, source = r_squared_from_auc(auc.value, prevalence), "from the held-out AUC"
    else:
        r_squared = _MODEST_NAGELKERKE * max_r_squared(prevalence)
        source = "15% of its maximum, as the model has shown no skill to go by"
    r_squared = _rounded(r_squared)
    needs = required_sample(parameters, prevalence, r_squared)
    verdict = "large enough" if data.n >= max(needs) else "too small"
    unit = "cases" if training.plan.recipe.has_counts else "rows"
    sentences = [
        f"By Riley's criteria for a prediction model, the sample is {verdict}: it has {data.n:,} "
        f"{unit} and needs {max(needs):,}. That is the most of {needs.shrinkage:,} to keep "
        f"overfitting within 10% (shrinkage), {needs.optimism:,} to keep the optimism of R² within "
        f"0.05, and {needs.overall_risk:,} to know the overall risk to 5 percentage points, for "
        f"{counted(parameters, 'parameter')}, an event share of {prevalence:.10g} and a "
        f"Cox-Snell R² of {r_squared:.10g} ({source})."
    ]
    if unpenalised is None and data.n < max(needs):
        sentences.append("The criteria make no allowance for a penalty, which curbs overfitting.")
    if training.plan.recipe.searches_terms:
        sentences.append("Curves and interactions that were tried and dropped are not counted.")
    if data.groups is not None or data.weights is not None:
        sentences.append(
            "The criteria assume independent rows of equal weight: more may be needed."
        )
    return " ".join(sentences)


def _rounded(share: float) -> float:
    """To three figures from the nearer of 0 and 1, so that the printed share gives the answer."""
    return round(share, 2 - int(np.floor(np.log10(min(share, 1 - share)))))
