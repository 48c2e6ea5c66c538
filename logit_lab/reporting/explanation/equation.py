"""The model's equation as text, in the columns' own units."""

import numpy as np

from logit_lab.features.encoders import CategoryEncoder
from logit_lab.features.terms import (
    Factor,
    Interaction,
    Linear,
    OneHot,
    Seasonal,
    SparseBlock,
    Spline,
)
from logit_lab.findings import counted, quoted
from logit_lab.inference.blocks import Block
from logit_lab.inference.coefficients import INTERCEPT
from logit_lab.inference.interpretation import Interpretation


def equation(fitted: Interpretation, blocks: list[Block]) -> str:
    """Every term that the tables list. A redundant term, or one that the lasso removed, is 0."""
    names = {
        line.slot: _name(fitted, block, line.slot, line.label)
        for block in blocks
        for line in block.lines
    }
    reference, *others = map(quoted, fitted.classes)
    lines = []
    for label, values in zip(others, fitted.values.T, strict=True):
        lines += [f"log-odds of {label} rather than {reference} =", f"    {values[INTERCEPT]:.7g}"]
        shown = [slot for slot in names if values[slot]]
        lines += [f"  {'+−'[int(values[i] < 0)]} {abs(values[i]):.7g} × {names[i]}" for i in shown]
        if hidden := int(np.count_nonzero(values[:INTERCEPT])) - len(shown):
            lines.append(f"  + {counted(hidden, 'more term')}, which the saved model holds")
        lines.append("")
    if len(others) == 1:
        lines.append(f"probability of {others[0]} = 1 / (1 + exp(−log-odds))")
    else:
        lines.append("probability of a class = exp(its log-odds) / (1 + sum of all exp(log-odds))")
        lines.append(f"The log-odds of {reference} are 0.")
    if any(name.startswith("[") or "× [" in name for name in names.values()):
        lines.append("[…] is 1 where it is true, and 0 elsewhere.")
    if any("clip(" in name for name in names.values()):
        lines.append("clip(x, a, b) is x, but no less than a and no more than b.")
    if any(input.format.kind == "date" for input in fitted.encoder.inputs.values()):
        lines.append("A date counts as the days since 1970-01-01.")
    if fitted.model.method == "firth":
        lines.append("The intercept is the one corrected for prediction (FLIC).")
    return "\n".join(lines)


def _name(fitted: Interpretation, block: Block, slot: int, label: str) -> str:
    term = next(term for term in block.terms if slot < fitted.encoder.spans[term].stop)
    own = slot - fitted.encoder.spans[term].start
    match term:
        case Linear():
            return term.column
        case OneHot():
            return _factor(fitted, Factor(term.column, own))
        case Spline():
            low, high = term.knots[own : own + 2]
            return _factor(fitted, Factor(term.column, centre=low, bounds=(low, high)))
        case Seasonal():
            return f"[{term.cycle} of {term.column} is {term.names[own]}]"
        case Interaction():
            return f"{_factor(fitted, term.left)} × {_factor(fitted, term.right)}"
        case SparseBlock():
            return (
                f"weight of {label} in {term.column}" if block.name == term.column else block.name
            )
    return f"[{term.column} is blank]"


def _factor(fitted: Interpretation, factor: Factor) -> str:
    name, input = factor.column, fitted.encoder.inputs[factor.column]
    if isinstance(input, CategoryEncoder):
        return f"[{name} is {input.levels[factor.level or 0]}]"
    if factor.bounds:
        name = "clip({}, {:.10g}, {:.10g})".format(name, *factor.bounds)
    sign = "−" if factor.centre > 0 else "+"
    return f"({name} {sign} {abs(factor.centre):.10g})" if factor.centre else name
