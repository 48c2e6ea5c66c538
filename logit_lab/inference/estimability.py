"""Findings about what the data could not estimate: redundant terms and separation."""

from collections.abc import Iterator

import numpy as np

from logit_lab.features.encoders import CategoryEncoder, NumberEncoder
from logit_lab.findings import Finding, counted, listed, quoted
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.fixes import leave_out
from logit_lab.modelling.unpenalised import UnpenalisedFit


def estimability_findings(fitted: Interpretation) -> Iterator[Finding]:
    """Separation and aliased terms, in an unpenalised fit."""
    unpenalised = fitted.training.unpenalised
    if unpenalised is not None and unpenalised.separation is not None:
        yield _separation(fitted, unpenalised)
    if unpenalised is not None and unpenalised.redundant:
        yield _redundancy(fitted, unpenalised)


def _redundancy(fitted: Interpretation, unpenalised: UnpenalisedFit) -> Finding:
    columns = fitted.encoder.columns
    by_sources: dict[tuple[str, ...], list[str]] = {}
    for index, sources in unpenalised.redundant.items():
        column, level = columns[index].column, columns[index].level
        names = tuple(dict.fromkeys(quoted(columns[source].column) for source in sources))
        by_sources.setdefault(names, []).append(quoted(column) + f" ({level})" * bool(level))
    reasons = [
        f"{listed(terms, 10)} can be worked out from {listed(sources, 4)}"
        if sources
        else f"{listed(terms, 10)} {'are' if terms[1:] else 'is'} the same in every row used"
        for sources, terms in by_sources.items()
    ]
    return Finding(
        "redundant-terms",
        "info",
        "Left out as redundant (perfect collinearity): "
        f"{counted(len(unpenalised.redundant), 'term')}. "
        f"{'; '.join(reasons[:8])}{'; and more' * (len(reasons) > 8)}. Predictions lose nothing, "
        "and the odds ratios of the columns that stay include what was left out.",
    )


def _separation(fitted: Interpretation, unpenalised: UnpenalisedFit) -> Finding:
    assert unpenalised.separation is not None
    columns, outcome = fitted.encoder.columns, quoted(fitted.model.outcome.name)
    unbounded = unpenalised.estimated[unpenalised.separation.unbounded[1:].any(axis=1)]
    involved = {name for index in unbounded for name in columns[index].term.sources}
    ranked = [name for name in fitted.importance if name in involved]
    alone = {name: how for name in ranked if (how := _how_alone(fitted, name))}
    kind = "complete" if unpenalised.separation.is_complete else "partial"
    if alone:
        cause = "; ".join(list(alone.values())[:4])
        if more := list(alone)[4:]:
            cause += f"; likewise {listed([*map(quoted, more)])}"
    else:
        rows = counted(int(unpenalised.separation.ruled_out.any(axis=1).sum()), "row")
        settle = "settle" if kind == "complete" or unpenalised.firth else "rule out a class of"
        names = listed([*map(quoted, ranked)])
        cause = f"Together, the values of {names} {settle} {outcome} in {rows} without fail"
    remedy = (
        "so Firth's method was used, which keeps them finite."
        + " Their sizes remain very uncertain." * unpenalised.separation.is_complete
        if unpenalised.firth
        else "so a weak penalty keeps them finite. Their size says little, and they have no "
        "intervals or p-values."
    )
    message = f"{cause}. With such {kind} separation, ordinary odds ratios would be 0 or infinite, "
    message += remedy
    fix = None
    # Firth's fit is already the remedy, and leaving out a strong column would bias the others.
    if (
        alone
        and len(alone) == len(involved) < len(fitted.encoder.inputs)
        and unpenalised.ridge_stabilised
    ):
        fix = leave_out(*alone)
    return Finding("separation", "warning", message, fix)


def _how_alone(fitted: Interpretation, column: str) -> str | None:
    """How one column separates a class without help from the others, if it does."""
    input, values = fitted.encoder.inputs[column], fitted.encoded.values[column]
    labels, classes = fitted.training.data.labels, fitted.classes
    name, outcome = quoted(column), quoted(fitted.model.outcome.name)
    if isinstance(input, CategoryEncoder):
        counts = fitted.level_counts(column)
        lacking = ~counts.all(axis=1)
        if fitted.is_ordinal:  # only a level whose rows are all at one end runs off
            lacking = counts[:, [0, -1]].max(axis=1) == counts.sum(axis=1)
        levels = sorted(np.flatnonzero(lacking), key=lambda i: -counts[i].sum())
        if not levels:
            return None
        label, verdict = int(counts[levels[0]].argmin()), "never"
        if fitted.is_ordinal:
            label, verdict = int(counts[levels[0]].argmax()), "always"
        levels = [x for x in levels if bool(counts[x, label]) == fitted.is_ordinal]
        where = listed([quoted(input.levels[level]) for level in levels], 3, "or")
        rows = counted(int(counts[levels].sum()), "row")
        return f"{outcome} is {verdict} {quoted(classes[label])} where {name} is {where} ({rows})"
    if not isinstance(input, NumberEncoder) or input.low == input.high:
        return None
    for label in reversed(range(len(classes))):
        own, others = values[labels == label], values[labels != label]
        if own.min() >= others.max() or own.max() <= others.min():
            higher = own.min() >= others.max()
            edge = others.max() if higher else others.min()
            # Under a tie at the edge, the side that holds rows is the one to describe.
            if (own > edge if higher else own < edge).any():
                side, verdict = "above" if higher else "below", "always"
            else:
                side, verdict = "below" if higher else "above", "never"
            at = input.show(edge)
            return f"{outcome} is {verdict} {quoted(classes[label])} where {name} is {side} {at}"
    return None
