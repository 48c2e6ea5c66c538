"""Checks on a file of new rows: chiefly whether they look like those the model learned from."""

from dataclasses import replace

import numpy as np

from logit_lab.columns import Labels, Numbers, parse, profile_column
from logit_lab.columns.parsed import tally
from logit_lab.evaluation.drift import LARGE_SHIFT, column_shifts
from logit_lab.features.encoders import NumberEncoder
from logit_lab.features.sample import sampled
from logit_lab.findings import Finding, InputError, counted, listed, quoted
from logit_lab.modelling.entry_fields import entry_fields
from logit_lab.modelling.scoring import Scored

_FEWEST_ROWS = 20


def file_findings(scored: Scored) -> list[Finding]:
    """Drift, doubts about how the file was read, and the number of rows with notes."""
    table = scored.table
    findings = [*drift_findings(scored), *table.notes]
    for input in entry_fields(scored.model).values():
        if isinstance(input, NumberEncoder):
            # Their fixes would change the training recipe, not how this file is read.
            doubts = profile_column(scored.given, input.format).findings
            findings += [replace(doubt, fix=None) for doubt in doubts if "ambiguous" in doubt.code]
    if noted := int(np.count_nonzero(scored.notes)):
        outside = ", or would not have been kept for training" * bool(scored.outside)
        message = (
            f"{counted(noted, 'row')} had a blank, unknown or extreme cell{outside}. Each is "
            "classified all the same, and its “notes” say how."
        )
        findings.append(Finding("rows-with-notes", "info", message))
    return findings


def label_findings(scored: Scored) -> list[Finding]:
    """For a file that tests the model: outcomes that are none of its classes, or all one class."""
    outcome, table = scored.model.outcome, scored.table
    codes, name = outcome.codes(table), f"{quoted(outcome.name)} of {quoted(table.name)}"
    present = tally(codes, len(outcome.classes)) > 0
    if outcome.trials is not None:
        present = outcome.counts(table).sum(axis=0) > 0
    absent = [quoted(label) for label, has in zip(outcome.classes, present, strict=True) if not has]
    unknown = []
    if isinstance(values := parse(table, outcome.format), Labels):
        strange = np.unique(values.codes[(codes < 0) & (values.codes >= 0)])
        unknown = [
            quoted(values.labels[i]) for i in strange if values.keys[i] not in outcome.left_out
        ]
    if unknown and absent:
        raise InputError(
            f"{name} holds {listed(unknown)} but never {listed(absent)}, so it cannot test the "
            "model. Spell its classes as in the training file."
        )
    if unknown:
        message = f"Not tested: rows where {name} is {listed(unknown)}, which the model never saw."
        return [Finding("unknown-class", "warning", message)]
    if present.sum() == 1:
        message = f"{name} is never {listed(absent)}, so the scores say nothing about that class."
        return [Finding("one-class-tested", "warning", message)]
    return []


def drift_findings(scored: Scored) -> list[Finding]:
    """The columns whose population stability index is large, and more than chance.

    Too few rows for the index still show a column that is mostly far outside its training range.
    """
    inputs = scored.model.encoder.inputs
    shifts = [name for name in inputs if _is_mostly_outside(scored, name)]
    if scored.encoded.n >= _FEWEST_ROWS:
        moved = [
            shift.column or "" for shift in column_shifts(scored) if shift.exceeds(LARGE_SHIFT)
        ]
        shifts = list(dict.fromkeys([*moved, *shifts]))
    # New rows are later, as a rule.
    if not (names := listed([quoted(name) for name in shifts if inputs[name].kind != "date"], 8)):
        return []
    message = (
        f"{quoted(scored.table.name)} looks unlike the training data in {names}. Check that the "
        "units and codes are the same; if the rows really differ, trust the predictions less, or "
        "train on such rows."
    )
    return [Finding("unlike-training", "warning", message)]


def _is_mostly_outside(scored: Scored, name: str) -> bool:
    """Zeros are left out, as they are the same in any unit."""
    input, column = scored.model.encoder.inputs[name], scored.columns[name]
    if not (isinstance(input, NumberEncoder) and isinstance(column, Numbers)):
        return False
    (low, high), values = input.plausible([]), sampled(column.values)
    far = np.count_nonzero((values < low) | (values > high))
    return bool(scored.model.active_terms[name] and 2 * far > np.count_nonzero(np.abs(values) > 0))
