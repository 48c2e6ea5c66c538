"""Findings about what the data could not estimate: redundant terms and separation."""

from collections.abc import Iterator

import numpy as np

from logit_lab.assessment.explanation.fitted import Fitted
from logit_lab.features.encoder import shown
from logit_lab.features.inputs import CategoryInput, NumberInput
from logit_lab.features.terms import columns_of
from logit_lab.findings import Finding, counted, listed, quoted
from logit_lab.modelling.fixes import leave_out
from logit_lab.modelling.plain_fit import PlainFit


def estimability_findings(fitted: Fitted) -> Iterator[Finding]:
    plain = fitted.trained.plain
    if plain is not None and plain.separation is not None:
        yield _separation(fitted, plain)
    if plain is not None and plain.redundant:
        yield _redundancy(fitted, plain)


def _redundancy(fitted: Fitted, plain: PlainFit) -> Finding:
    slots = fitted.encoder.slots
    by_sources: dict[tuple[str, ...], list[str]] = {}
    for slot, sources in plain.redundant.items():
        column, level = slots[slot].column, slots[slot].level
        names = tuple(dict.fromkeys(quoted(slots[source].column) for source in sources))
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
        f"Left out as redundant (perfect collinearity): {counted(len(plain.redundant), 'term')}. "
        f"{'; '.join(reasons[:8])}{'; and more' * (len(reasons) > 8)}. Predictions lose nothing, "
        "and the odds ratios of the columns that stay include what was left out.",
    )


def _separation(fitted: Fitted, plain: PlainFit) -> Finding:
    assert plain.separation is not None
    slots, outcome = fitted.encoder.slots, quoted(fitted.model.outcome.name)
    unbounded = plain.estimated[plain.separation.unbounded[1:].any(axis=1)]
    involved = {name for slot in unbounded for name in columns_of(slots[slot].term)}
    ranked = [name for name in fitted.importance if name in involved]
    alone = {name: how for name in ranked if (how := _how_alone(fitted, name))}
    kind = "complete" if plain.separation.is_complete else "partial"
    if alone:
        cause = "; ".join(list(alone.values())[:4])
        if more := list(alone)[4:]:
            cause += f"; likewise {listed([*map(quoted, more)])}"
    else:
        rows = counted(int(plain.separation.ruled_out.any(axis=1).sum()), "row")
        settle = "settle" if kind == "complete" or plain.firth else "rule out a class of"
        names = listed([*map(quoted, ranked)])
        cause = f"Together, the values of {names} {settle} {outcome} in {rows} without fail"
    remedy = (
        "so Firth's method was used, which keeps them finite."
        + " Their sizes remain very uncertain." * plain.separation.is_complete
        if plain.firth
        else "so a weak penalty keeps them finite. Their size says little, and they have no "
        "intervals or p-values."
    )
    message = f"{cause}. With such {kind} separation, ordinary odds ratios would be 0 or infinite, "
    message += remedy
    fix = None
    # Firth's fit is already the remedy, and leaving out a strong column would bias the others.
    if alone and len(alone) == len(involved) < len(fitted.encoder.inputs) and plain.steadied:
        fix = leave_out(next(iter(alone)))
    return Finding("separation", "warning", message, fix)


def _how_alone(fitted: Fitted, column: str) -> str | None:
    """How one column separates a class without help from the others, if it does."""
    input, values = fitted.encoder.inputs[column], fitted.trained.cases.values[column]
    labels, classes = fitted.trained.data.labels, fitted.classes
    name, outcome = quoted(column), quoted(fitted.model.outcome.name)
    if isinstance(input, CategoryInput):
        counts = fitted.level_counts(column)
        levels = sorted(np.flatnonzero(~counts.all(axis=1)), key=lambda i: -counts[i].sum())
        if not levels:
            return None
        label = int(counts[levels[0]].argmin())
        levels = [level for level in levels if not counts[level, label]]
        where = listed([quoted(input.levels[level]) for level in levels], 3, "or")
        rows = counted(int(counts[levels].sum()), "row")
        return f"{outcome} is never {quoted(classes[label])} where {name} is {where} ({rows})"
    if not isinstance(input, NumberInput) or input.low == input.high:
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
            at = shown(input, edge)
            return f"{outcome} is {verdict} {quoted(classes[label])} where {name} is {side} {at}"
    return None
