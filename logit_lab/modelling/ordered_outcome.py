"""Outcomes that are a scale: all its levels in order, or its two sides."""

from dataclasses import replace

import numpy as np

from logit_lab.columns import (
    ColumnFormat,
    Labels,
)
from logit_lab.findings import Finding, Fix, InputError, counted, listed, quoted
from logit_lab.modelling.fixes import EXACT_SOLVER
from logit_lab.modelling.ordering import Proposal, propose_order
from logit_lab.modelling.outcome import Outcome, find_class, other_keys
from logit_lab.modelling.recipe import Recipe


def order_offer(column: str, labels: Labels, proposal: Proposal) -> Finding:
    """The finding that offers to use the order of a likely scale."""
    order = tuple(labels.labels[i] for i in proposal.order)
    return Finding(
        "ordered-outcome",
        "info",
        f"{quoted(column)} {'looks like' if proposal.is_scale else 'may be'} a scale, from "
        f"{quoted(order[0])} up to {quoted(order[-1])}. Using that order gives each column one "
        "odds ratio, in place of one for each class (ordinal regression).",
        Fix("Use the order", {"ordered": order}),
    )


def ordered_outcome(
    format: ColumnFormat, labels: Labels, counts: np.ndarray, kept: list[int], recipe: Recipe
) -> tuple[Outcome, list[Finding]]:
    """The classes of a scale, or its two sides. Labels that are off the scale are left out."""
    name, unordered = (
        quoted(format.name),
        Fix("Drop the order", {"ordered": None, "at_least": None}),
    )
    if recipe.positive is not None:
        raise InputError(
            f"{name} cannot have both an order and one class to look for.",
            Fix("Keep the order", {"positive": None}),
        )
    if recipe.ordered:
        order = [find_class(labels, format.name, label) for label in recipe.ordered]
        order = [i for i in dict.fromkeys(order) if i in kept]
    elif proposal := propose_order(labels, kept):
        order = proposal.order
    else:
        known = listed([quoted(labels.labels[i]) for i in kept], 8)
        message = f"{name} holds {known}, in no known order. List them from lowest to highest."
        raise InputError(message, unordered)
    if len(order) < 2:
        raise InputError(f"The order of {name} needs at least two classes.", unordered)
    findings = []
    if off := [i for i in kept if i not in order]:
        message = (
            f"Left out: {counted(int(counts[off].sum()), 'row')} whose {name} is not on the scale "
            f"({listed([quoted(labels.labels[i]) for i in off])})."
        )
        findings.append(Finding("off-scale", "info", message))
    classes, keys = (tuple(texts[i] for i in order) for texts in (labels.labels, labels.keys))
    outcome = Outcome(format, classes, keys, left_out=other_keys(labels, order))
    if recipe.at_least is None:
        if len(order) > 2 and recipe.ascent.solver != "auto":
            message = "An ordered outcome is fitted by the auto solver only."
            raise InputError(message, Fix("Use the auto solver", EXACT_SOLVER))
        return replace(outcome, ordered=len(order) > 2), findings
    if (cut := find_class(labels, format.name, recipe.at_least)) not in order[1:]:
        raise InputError(
            f"No class of {name} is below {quoted(recipe.at_least)} on the scale. Choose "
            f"{listed([*map(quoted, classes[1:])], 8, 'or')}."
        )
    sides = f"below {labels.labels[cut]}", f"{labels.labels[cut]} or above"
    return replace(outcome, classes=sides, at_least=order.index(cut)), findings
