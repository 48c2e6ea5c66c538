"""Which classes a recipe makes of the outcome column, and which counts as a "yes"."""

import re
from dataclasses import replace

import numpy as np

from logit_lab.columns import (
    ColumnFormat,
    Labels,
    profile_column,
)
from logit_lab.columns.parsed import as_numbers, tally
from logit_lab.findings import Finding, Fix, InputError, counted, quoted
from logit_lab.limits import MAX_CLASSES
from logit_lab.modelling.counted_outcome import counted_outcome, trials_offer
from logit_lab.modelling.ordered_outcome import order_offer, ordered_outcome
from logit_lab.modelling.ordering import is_worth_offering, propose_order
from logit_lab.modelling.outcome import MOST_CODES, Outcome, find_class, other_keys, outcome_labels
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import Table

YES_WORDS = {"yes", "y", "true", "t", "positive", "pos", "ja", "oui", "si", "sí", "sim", "да", "是"}
NO_WORDS = {"no", "n", "false", "negative", "neg", "none", "nein", "non", "não", "нет", "否"}


def define_outcome(
    table: Table, format: ColumnFormat, recipe: Recipe
) -> tuple[Outcome, list[Finding]]:
    """The classes that a recipe makes of the outcome column, in the model's order."""
    if recipe.trials:
        return counted_outcome(table, format, recipe), []
    findings = trials_offer(table, format, recipe)
    if format.sentinels and format.kind == "number" and not recipe.classes:
        found = profile_column(table, format).findings
        findings += [finding for finding in found if finding.code == "missing-code-blanked"]
        format = replace(format, missing=(*format.missing, *format.sentinels))
    if recipe.split_at is not None:
        at = f"{recipe.split_at:.10g}"
        classes = (f"{at} or less", f"above {at}")
        outcome = Outcome(replace(format, kind="number"), classes, split_at=recipe.split_at)
        for label, count in zip(classes, tally(outcome.codes(table), 2), strict=True):
            if not count:
                raise InputError(
                    f"No row has {quoted(format.name)} {label}. Split at another value."
                )
        return outcome, findings

    labels, counts = outcome_labels(table, format)
    if recipe.classes:
        kept = sorted({find_class(labels, format.name, label) for label in recipe.classes})
    else:
        _refuse_measurement(table, format, labels, recipe)
        strays = _strays(labels, counts)
        kept = [i for i in range(len(counts)) if i not in strays]
        findings += [_stray_finding(table, format.name, labels, i) for i in strays]
    if len(kept) < 2 and len(counts) > 1:
        raise InputError("Keep one more class: a model needs at least two to tell apart.")
    if len(kept) < 2:
        holds = f"only {quoted(labels.labels[kept[0]])}" if kept else "no values"
        raise InputError(
            f"The outcome {quoted(format.name)} holds {holds}. A model needs rows of at least two "
            "classes: choose another outcome column, or add such rows."
        )

    format = replace(format, kind="category")
    if recipe.ordered is not None or recipe.at_least is not None:
        outcome, notes = ordered_outcome(format, labels, counts, kept, recipe)
        return outcome, findings + notes
    left_out = other_keys(labels, kept)
    if recipe.positive is not None:
        positive = find_class(labels, format.name, recipe.positive)
        if positive not in kept:
            raise InputError(
                f"The positive class {quoted(recipe.positive)} is not one of those kept."
            )
        rest = [i for i in kept if i != positive]
        if len(rest) > 1:
            label = labels.labels[positive]
            keys = (labels.keys[rest[0]], labels.keys[positive])
            return Outcome(format, (f"not {label}", label), keys, True, left_out), findings
        first = rest[0]
    elif reference := dict(recipe.reference).get(format.name):
        first = find_class(labels, format.name, reference)
    else:
        first = _negative_class(labels, counts, kept) if len(kept) == 2 else kept[0]
    order, is_scale = sorted(kept, key=lambda i: i != first), False
    if (proposal := propose_order(labels, kept)) and is_worth_offering(proposal):
        is_scale = proposal.is_scale and len(proposal.order) == len(kept)
        if recipe.goal == "explain" and not findings:
            findings.append(order_offer(format.name, labels, proposal))
        # A reference class of the user's choosing asks for a ratio for each class.
        is_scale &= format.name not in dict(recipe.reference)
        order = proposal.order if is_scale else order
    classes_kept = tuple(labels.labels[i] for i in order)
    keys_kept = tuple(labels.keys[i] for i in order)
    return Outcome(format, classes_kept, keys_kept, left_out=left_out, ordered=is_scale), findings


def _is_number(label: str) -> bool:
    return re.fullmatch(r"[+-]?\d+([.,]\d+)?", label.strip()) is not None


def _negative_class(labels: Labels, counts: np.ndarray, pair: list[int]) -> int:
    """By its word, else the smaller code or number, else the commoner class."""
    for this, other in (pair, pair[::-1]):
        word, opposite = (labels.labels[i].strip().lower() for i in (this, other))
        negated = re.fullmatch(rf"(not?|non)[ _-]?{re.escape(opposite)}", word)
        if word in NO_WORDS or opposite in YES_WORDS or negated:
            return this
    if labels.file_codes or len({re.sub(r"[-+.,\d]", "", labels.keys[i]) for i in pair}) == 1:
        return pair[0]
    return max(pair, key=lambda i: counts[i])


def _strays(labels: Labels, counts: np.ndarray) -> list[int]:
    """Words that stand once each in an outcome coded with numbers."""
    words = [i for i, code in enumerate(labels.file_codes or labels.labels) if not _is_number(code)]
    few = counts[words].sum() <= 0.1 * counts.sum() and (counts[words] == 1).all()
    return words if few and len(counts) - len(words) >= 2 else []


def _stray_finding(table: Table, column: str, labels: Labels, stray: int) -> Finding:
    row = table.row_numbers[np.argmax(labels.codes == stray)]
    return Finding(
        "stray-outcome",
        "info",
        f"Row {row} was left out: its {quoted(column)} is {quoted(labels.labels[stray])}, "
        "where the other rows hold numbers.",
    )


def _refuse_measurement(table: Table, format: ColumnFormat, labels: Labels, recipe: Recipe) -> None:
    n_values = len(labels.keys)
    is_scale = recipe.ordered is not None or recipe.at_least is not None
    if n_values <= 10 or recipe.positive is not None or (is_scale and n_values <= MOST_CODES):
        return
    rows_each = table.n_rows / n_values
    if format.kind == "number":
        numbers = as_numbers(table, format)
        values = numbers.values[~np.isnan(numbers.values)]
        class_codes = table.sparse is not None or (n_values <= MOST_CODES and rows_each >= 10)
        if not class_codes or (values % 1).any():
            middle = float(np.median(values[values < values.max()] if np.ptp(values) else values))
            raise InputError(
                f"The outcome {quoted(format.name)} is a quantity with {n_values:,} different "
                "values, but logistic regression predicts a class, such as yes or no. Choose "
                f"another outcome, or split this one at a value such as {middle:.10g}.",
                Fix(f"Predict whether it is above {middle:.10g}", {"split_at": middle}),
            )
    if n_values > MAX_CLASSES or rows_each < 2:
        raise InputError(
            f"The outcome {quoted(format.name)} has {n_values:,} different values in "
            f"{counted(table.n_rows, 'row')}. A model can learn at most {MAX_CLASSES} classes, "
            "each with several rows: choose another outcome, or keep only some classes."
        )
