"""What the outcome's classes are, their order, and which of them counts as a "yes"."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logit_lab.columns import (
    ColumnFormat,
    Labels,
    Numbers,
    find_label,
    match_labels,
    parse,
    profile_column,
    profile_columns,
)
from logit_lab.columns.parsed import as_labels, as_numbers, blanks, tally
from logit_lab.columns.parsing import column_of
from logit_lab.findings import Finding, Fix, InputError, counted, listed, quoted
from logit_lab.limits import MAX_CLASSES
from logit_lab.modelling.fixes import EXACT_SOLVER
from logit_lab.modelling.ordering import Proposal, is_worth_offering, propose_order
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.trials import propose_trials, read_counts
from logit_lab.reading import Table

_MOST_CODES = 30
YES_WORDS = {"yes", "y", "true", "t", "positive", "pos", "ja", "oui", "si", "sí", "sim", "да", "是"}
NO_WORDS = {"no", "n", "false", "negative", "neg", "none", "nein", "non", "não", "нет", "否"}


@dataclass(frozen=True)
class Outcome:
    """Of two classes the second is the positive one; of more, the first is the reference.

    `keys` match labels to classes. With `against_rest`, any label but the positive one is class 0.
    `ordered` classes run from low to high. With `at_least`, the keys are the levels of a scale, and
    those from that position on are class 1. With `trials`, the column counts each row's events.
    """

    format: ColumnFormat
    classes: tuple[str, ...]
    keys: tuple[str, ...] = ()
    against_rest: bool = False
    left_out: tuple[str, ...] = ()
    split_at: float | None = None
    ordered: bool = False
    at_least: int | None = None
    trials: ColumnFormat | None = None

    @property
    def name(self) -> str:
        return self.format.name

    @property
    def positive(self) -> str | None:
        return self.classes[1] if len(self.classes) == 2 else None

    def codes(self, table: Table) -> np.ndarray:
        """Each row's class number, or -1 where it is blank or none of the classes.

        A row of trials holds both classes. It gets the one in which it is richer than the table.
        """
        if self.trials is not None:
            counts = self.counts(table)
            shares = counts / np.maximum(counts.sum(axis=0), 1)
            return np.where(counts.any(axis=1), shares[:, 1] > shares[:, 0], -1)
        values = parse(table, self.format)
        if isinstance(values, Numbers):
            return np.where(np.isnan(values.values), -1, values.values > self.split_at)
        assert isinstance(values, Labels)
        otherwise = 0 if self.against_rest else -1
        places = np.arange(len(self.keys))
        own = places if self.at_least is None else places >= self.at_least
        classes = np.r_[own, np.full(len(self.left_out), -1), otherwise]
        return np.r_[classes[match_labels(values, (*self.keys, *self.left_out))], -1][values.codes]

    def counts(self, table: Table) -> np.ndarray:
        """Each row's trials without and with the event (n, 2); none if the table lacks them."""
        if self.trials is None or table.find(self.trials.name) is None:
            return np.zeros((table.n_rows, 2), np.int64)
        return read_counts(table, self.format, self.trials)

    def is_sound(self) -> bool:
        """Whether the fields fit together, as those of an edited file may not."""
        n_classes, n_keys = len(self.classes), len(self.keys)
        if self.split_at is not None or self.trials is not None:
            return n_classes == 2 and not n_keys
        if self.at_least is not None:
            return n_classes == 2 and 0 < self.at_least < n_keys
        return n_keys == n_classes

    def unlabelled(self, table: Table) -> np.ndarray:
        """Which rows have a blank outcome, or no trials."""
        if self.trials is not None:
            return self.counts(table).sum(axis=1) == 0
        values = parse(table, self.format)
        assert isinstance(values, Numbers | Labels)
        return blanks(values)


def outcome_labels(table: Table, format: ColumnFormat) -> tuple[Labels, np.ndarray]:
    """The column read as labels, and the number of rows of each."""
    labels = as_labels(table, format)
    counts = partial(tally, labels.codes, len(labels.keys))
    return labels, column_of(table, format.name).memoize(("tally", format), counts)


def define_outcome(
    table: Table, format: ColumnFormat, recipe: Recipe
) -> tuple[Outcome, list[Finding]]:
    """The classes that a recipe makes of the outcome column, in the model's order."""
    if recipe.trials:
        return _counted_outcome(table, format, recipe), []
    findings = _trials_offer(table, format, recipe)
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
        kept = sorted({_find_class(labels, format.name, label) for label in recipe.classes})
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
        outcome, notes = _ordered_outcome(format, labels, counts, kept, recipe)
        return outcome, findings + notes
    left_out = _other_keys(labels, kept)
    if recipe.positive is not None:
        positive = _find_class(labels, format.name, recipe.positive)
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
        first = _find_class(labels, format.name, reference)
    else:
        first = _negative_class(labels, counts, kept) if len(kept) == 2 else kept[0]
    order, is_scale = sorted(kept, key=lambda i: i != first), False
    if (proposal := propose_order(labels, kept)) and is_worth_offering(proposal):
        is_scale = proposal.is_scale and len(proposal.order) == len(kept)
        if recipe.goal == "explain" and not findings:
            findings.append(_order_offer(format.name, labels, proposal))
        # A reference class of the user's choosing asks for a ratio for each class.
        is_scale &= format.name not in dict(recipe.reference)
        order = proposal.order if is_scale else order
    classes_kept = tuple(labels.labels[i] for i in order)
    keys_kept = tuple(labels.keys[i] for i in order)
    return Outcome(format, classes_kept, keys_kept, left_out=left_out, ordered=is_scale), findings


def _other_keys(labels: Labels, kept: list[int]) -> tuple[str, ...]:
    return tuple(key for i, key in enumerate(labels.keys) if i not in kept)


def _order_offer(column: str, labels: Labels, proposal: Proposal) -> Finding:
    order = tuple(labels.labels[i] for i in proposal.order)
    return Finding(
        "ordered-outcome",
        "info",
        f"{quoted(column)} {'looks like' if proposal.is_scale else 'may be'} a scale, from "
        f"{quoted(order[0])} up to {quoted(order[-1])}. Using that order gives each column one "
        "odds ratio, in place of one for each class (ordinal regression).",
        Fix("Use the order", {"ordered": order}),
    )


def _ordered_outcome(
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
        order = [_find_class(labels, format.name, label) for label in recipe.ordered]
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
    outcome = Outcome(format, classes, keys, left_out=_other_keys(labels, order))
    if recipe.at_least is None:
        if len(order) > 2 and recipe.ascent.solver != "auto":
            message = "An ordered outcome is fitted by the auto solver only."
            raise InputError(message, Fix("Use the auto solver", EXACT_SOLVER))
        return replace(outcome, ordered=len(order) > 2), findings
    if (cut := _find_class(labels, format.name, recipe.at_least)) not in order[1:]:
        raise InputError(
            f"No class of {name} is below {quoted(recipe.at_least)} on the scale. Choose "
            f"{listed([*map(quoted, classes[1:])], 8, 'or')}."
        )
    sides = f"below {labels.labels[cut]}", f"{labels.labels[cut]} or above"
    return replace(outcome, classes=sides, at_least=order.index(cut)), findings


def _counted_outcome(table: Table, format: ColumnFormat, recipe: Recipe) -> Outcome:
    if recipe.trials == format.name:
        message = f"{quoted(format.name)} cannot count both the events and the trials."
        raise InputError(message, Fix("Drop the trials", {"trials": None}))
    of_classes = dict.fromkeys(("positive", "split_at", "ordered", "at_least"), None)
    if recipe.classes or any(getattr(recipe, name) is not None for name in of_classes):
        raise InputError(
            f"{quoted(format.name)} counts events, so it has no classes to choose, order or split.",
            Fix("Drop those settings", {**of_classes, "classes": ()}),
        )
    trials = profile_columns(table, recipe.formats)[recipe.trials or ""].format
    # A count of 99 or 999 is a count.
    events, trials = (replace(f, kind="number", sentinels=()) for f in (format, trials))
    outcome = Outcome(events, ("no", "yes"), trials=trials)
    if not (totals := outcome.counts(table).sum(axis=0)).all():
        raise InputError(
            f"{quoted(format.name)} counts an event in {'every' if totals[1] else 'no'} trial. "
            "A model needs trials with and without one."
        )
    return outcome


def _trials_offer(table: Table, format: ColumnFormat, recipe: Recipe) -> list[Finding]:
    """For an outcome that seems to count events. Counts too varied to be classes are refused."""
    choices = recipe.split_at, recipe.positive, recipe.ordered, recipe.at_least, recipe.trials
    if recipe.classes or any(choice is not None for choice in choices):
        return []
    profiles = profile_columns(table, recipe.formats)
    if (trials := propose_trials(table, format.name, profiles)) is None:
        return []
    message = (
        f"{quoted(format.name)} seems to count events out of the trials in {quoted(trials)}. If "
        "so, its values are not classes, and the model should give the chance of an event."
    )
    fix = Fix(f"Count it out of {quoted(trials)}", {"trials": trials})
    n_values = profiles[format.name].n_distinct
    if n_values > _MOST_CODES or table.n_rows < (10 if n_values > 10 else 2) * n_values:
        raise InputError(f"{message} If not, split it at a value.", fix)
    return [Finding("events-of-trials", "warning", message, fix)]


def _find_class(labels: Labels, column: str, label: str) -> int:
    if (found := find_label(labels, label)) is None:
        raise InputError(
            f"The outcome {quoted(column)} has no class {quoted(label)}. "
            f"It holds {listed([quoted(known) for known in labels.labels], 8)}."
        )
    return found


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
    if n_values <= 10 or recipe.positive is not None or (is_scale and n_values <= _MOST_CODES):
        return
    rows_each = table.n_rows / n_values
    if format.kind == "number":
        numbers = as_numbers(table, format)
        values = numbers.values[~np.isnan(numbers.values)]
        class_codes = table.sparse is not None or (n_values <= _MOST_CODES and rows_each >= 10)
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
