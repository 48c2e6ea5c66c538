"""The model's equation as text, in the columns' own units."""

import numpy as np

from logit_lab.columns.formats import PERCENT
from logit_lab.features.terms import MissingIndicator
from logit_lab.findings import counted, quoted
from logit_lab.inference.coefficients import INTERCEPT
from logit_lab.inference.interpretation import Interpretation
from logit_lab.reporting.explanation.blocks import Block


def equation(fitted: Interpretation, blocks: list[Block]) -> str:
    """Every term that the tables list. A redundant term, or one that the lasso removed, is 0."""
    names = {
        line.index: " × ".join(
            f.formula(fitted.encoder.inputs) for f in fitted.encoder.factors(line.index)
        )
        for block in blocks
        for line in block.lines
    }
    reference, *others = map(quoted, fitted.classes)
    lines = []
    for k, _ in fitted.logits:
        values = fitted.values[:, k]
        if fitted.is_ordinal:
            lines += ["score =", "    0"]
        else:
            lines.append(f"log-odds of {others[k]} rather than {reference} =")
            lines.append(f"    {values[INTERCEPT]:.7g}")
        shown = [index for index in names if values[index]]
        lines += [f"  {'+−'[int(values[i] < 0)]} {abs(values[i]):.7g} × {names[i]}" for i in shown]
        if hidden := int(np.count_nonzero(values[:INTERCEPT])) - len(shown):
            lines.append(f"  + {counted(hidden, 'more term')}, which the saved model holds")
        lines.append("")
    if fitted.is_ordinal:
        for label, value in zip(others, fitted.values[INTERCEPT], strict=True):
            shift = f"{'+−'[int(value < 0)]} {abs(value):.7g}"
            lines.append(f"log-odds of {label} or above = score {shift}")
        lines.append("probability of a class or above = 1 / (1 + exp(−its log-odds))")
        lines.append("A class's own probability is that, less the same for the next class.")
    elif len(others) == 1:
        lines.append(f"probability of {others[0]} = 1 / (1 + exp(−log-odds))")
    else:
        lines.append("probability of a class = exp(its log-odds) / (1 + sum of all exp(log-odds))")
        lines.append(f"The log-odds of {reference} are 0.")
    if any(name.startswith("[") or "× [" in name for name in names.values()):
        lines.append("[…] is 1 where it is true, and 0 elsewhere.")
    if any("clip(" in name for name in names.values()):
        lines.append("clip(x, a, b) is x, but no less than a and no more than b.")
    inputs = fitted.encoder.inputs
    for term in fitted.encoder.terms_of(MissingIndicator):
        if fitted.encoder.spans[term].start in names:
            usual = inputs[term.column].typical_row()[0]
            lines.append(f"Where {term.column} is blank, it also counts as {usual:.10g}.")
    if any(input.format.unit == PERCENT for input in inputs.values()):
        lines.append("A percentage counts as a fraction: 15% is 0.15.")
    if any(input.kind == "date" for input in inputs.values()):
        lines.append("A date counts as the days since 1970-01-01.")
    if fitted.model.method == "firth":
        lines.append("The intercept is the one corrected for prediction (FLIC).")
    return "\n".join(lines)
