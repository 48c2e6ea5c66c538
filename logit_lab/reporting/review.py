"""The rows to review, what review has gained, and the user's sheet with its labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from logit_lab.analysis import Analysis
from logit_lab.columns import profile_columns
from logit_lab.columns.parsed import as_labels
from logit_lab.evaluation.confidence import ConfidenceLevel, confidence_of, disputed_lines
from logit_lab.findings import counted, percent
from logit_lab.modelling.corrections import Correction, as_filed, corrected
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import Scored, needed_columns, score, unlabelled_rows
from logit_lab.reading import Table
from logit_lab.reading.arrow import strings
from logit_lab.reading.subset import rows_of
from logit_lab.reporting.exports.predictions import typed_cells

BATCH_ROWS = 20
_MOST_COLUMNS = 12


@dataclass(frozen=True, eq=False)
class ReviewRows:
    """Some of `n_rows` to look at, with the model's class and confidence and any `filed` label."""

    table: Table
    predicted: list[str]
    confidence: np.ndarray
    n_rows: int
    filed: list[str] | None = None


def telling_columns(model: Model, table: Table) -> tuple[list[str], list[str]]:
    """The table's free-text columns that the model reads, and the first of the others."""
    names = [c.name for name in needed_columns(model) if (c := table.find(name)) is not None]
    inputs = model.encoder.inputs
    texts = {table.find(name) for name, input in inputs.items() if input.kind == "text"}
    names = [name for name in names if name in table.columns]
    rest = [name for name in names if table.columns[name] not in texts]
    return [name for name in names if table.columns[name] in texts], rest[:_MOST_COLUMNS]


def scored_blanks(analysis: Analysis) -> Scored | None:
    """The training table's rows that have no label, scored; None if there are none."""
    rows = unlabelled_rows(analysis.model, analysis.table)
    return score(analysis.model, rows_of(analysis.table, rows)) if len(rows) else None


def least_sure(scored: Scored, n: int) -> ReviewRows:
    """The rows whose likeliest class is least likely."""
    chances, classes = scored.probabilities, scored.model.outcome.classes
    rows = np.argsort(chances.max(axis=1), kind="stable")[:n]
    predicted = [classes[label] for label in chances[rows].argmax(axis=1)]
    return ReviewRows(rows_of(scored.given, rows), predicted, chances[rows].max(1), len(chances))


def most_disputed(analysis: Analysis, n: int) -> ReviewRows:
    """The held-out rows whose label the model most confidently contradicts."""
    evaluation, classes = analysis.decision.evaluation, analysis.model.outcome.classes
    lines = disputed_lines(analysis.decision)
    chances, filed = evaluation.probabilities[lines[:n]], evaluation.labels[lines[:n]]
    given = as_filed(analysis.test or analysis.table)
    numbers = evaluation.table.row_numbers[evaluation.rows[lines[:n]]]
    table = rows_of(given, np.searchsorted(given.row_numbers, numbers))
    predicted = [classes[label] for label in chances.argmax(axis=1)]
    return ReviewRows(table, predicted, chances.max(1), len(lines), [classes[k] for k in filed])


def label_choices(analysis: Analysis) -> list[str]:
    """The labels of the outcome's column, as the file spells them."""
    filed = as_filed(analysis.table)
    format = profile_columns(filed, analysis.recipe.formats)[analysis.model.outcome.name].format
    return list(as_labels(filed, format).labels)


def level_sentence(level: ConfidenceLevel | None, accuracy: float) -> str:
    """What a confidence level achieved on held-out rows."""
    if level is None:
        return (
            f"At no confidence are enough held-out rows {accuracy:.0%} right, so every row is "
            "marked for a look."
        )
    found = level.accuracy
    right = f"{percent(found.value)} right (likely {percent(found.low)} to {percent(found.high)})"
    return (
        f"At a confidence of {percent(level.confidence)} or more, {percent(level.coverage)} of "
        f"the held-out rows are {right}."
    )


def accuracy_change(before: Analysis | None, now: Analysis) -> tuple[float, float] | None:
    """The accuracies of two analyses, if they differ only by labels from review."""
    if before is None or before.table is now.table or before.recipe != now.recipe:
        return None
    then, again = (each.decision.evaluation.rows for each in (before, now))
    is_alike = as_filed(before.table) is as_filed(now.table) and before.test is now.test
    change = before.decision.accuracy.value, now.decision.accuracy.value
    return change if is_alike and np.array_equal(then, again) else None


def gain_sentence(change: tuple[float, float] | None, n_tested: int, n_labels: int) -> str:
    """How many labels were learned from, and any `change` of accuracy from the last."""
    used = f"The model has learned from {counted(n_labels, 'label')} of yours."
    if change is None:
        return used
    return (
        f"{used} On the same {counted(n_tested, 'held-out row')}, accuracy was {change[0]:.1%} "
        f"before your last changes, and {change[1]:.1%} after them."
    )


def labelled_sheet(
    analysis: Analysis, corrections: Sequence[Correction], least: float | None = None
) -> pa.Table:
    """The user's sheet with every blank label filled in, and a column for where each came from.

    A label of the model's is marked where its confidence is under `least`.
    """
    model, name = analysis.model, analysis.model.outcome.name
    filed, table = as_filed(analysis.table), corrected(analysis.table, corrections)
    labels = np.array(table.columns[name].text().to_pylist(), object)
    sources = np.full(table.n_rows, "file", object)
    sources[np.isin(table.row_numbers, [c.row for c in corrections if c.column == name])] = (
        "corrected in review"
    )
    sources[unlabelled_rows(model, filed)] = "labelled in review"
    blank, sure = unlabelled_rows(model, table), np.full(table.n_rows, np.nan)
    scored = score(model, rows_of(table, blank if len(blank) else np.arange(1)))
    if len(blank):
        labels[blank] = np.array(model.outcome.classes, object)[scored.predicted]
        sure[blank] = confidence_of(scored.probabilities, scored.predicted)
        sources[blank] = np.where(sure[blank] < (least or 0), "model, to check", "model")
    shown = strings(["" if np.isnan(x) else f"{x:.4f}" for x in sure])
    added = {"label_source": strings(sources.tolist()), "confidence": shown}
    sheet = typed_cells(scored, table, added)
    at = list(table.columns).index(name)
    sheet = sheet.set_column(at, sheet.field(at), strings(labels.tolist()))
    for title, column in added.items():
        sheet = sheet.append_column(title, column)
    return sheet
