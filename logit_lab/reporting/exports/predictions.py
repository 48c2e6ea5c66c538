"""Scored rows as one table, and that table as a CSV or Excel file."""

from collections.abc import Container

import numpy as np
import pyarrow as pa

from logit_lab.columns.parsing import quantities
from logit_lab.evaluation.confidence import confidence_of
from logit_lab.modelling.card import Card
from logit_lab.modelling.doubtful_cells import format_for
from logit_lab.modelling.entry_fields import entry_fields
from logit_lab.modelling.scoring import Scored
from logit_lab.modelling.training import TrainingRun
from logit_lab.reading import Table
from logit_lab.reading.arrow import from_numpy, strings
from logit_lab.reporting.exports.rows_csv import predictions_csv
from logit_lab.reporting.exports.rows_xlsx import DATE_ORDER, DECIMAL_MARK, KIND, predictions_xlsx
from logit_lab.reporting.reasons import top_reasons
from logit_lab.reporting.similar_rows import similar_rows

__all__ = ["prediction_table", "predictions_csv", "predictions_xlsx"]


def prediction_table(
    scored: Scored,
    ranked: bool = False,
    reasons: bool = False,
    least: float | None = None,
    training: TrainingRun | None = None,
) -> pa.Table:
    """One row for each input row: its cells as typed, then what the model says of it.

    With `ranked`, the likeliest come first, or with three or more classes the surest. Given
    `least`, a column marks the rows whose confidence is lower. Given the model's `training`,
    reasons by meaning come with the most similar labelled rows.
    """
    classes, probabilities = scored.model.outcome.classes, scored.probabilities
    results = {"predicted": strings(classes).take(from_numpy(scored.predicted))}
    if len(classes) == 2:
        results["probability"] = from_numpy(probabilities[:, 1])
    else:
        for label, column in zip(classes, probabilities.T, strict=True):
            results[f"probability_{label}"] = from_numpy(column)
    if card := Card.of(scored.model):
        results["points"] = from_numpy(card.totals(scored.encoded))
    if reasons:
        results |= {f"reason_{i}": texts for i, texts in enumerate(top_reasons(scored), 1)}
    if reasons and training:
        similar = enumerate(similar_rows(scored, training), 1)
        results |= {f"similar_{i}": strings(texts) for i, texts in similar}
    results["notes"] = strings(scored.notes.tolist())
    confidence = confidence_of(probabilities, scored.predicted)
    if least is not None:
        results["to_check"] = strings(["no", "yes"]).take(from_numpy(1 * (confidence < least)))
    results["confidence"] = from_numpy(confidence)

    numbered = scored.given.sparse is not None  # an svmlight line has no ID to be known by
    ours = {*results, *(("rank", "row") if ranked else ("row",) * numbered)}
    table = typed_cells(scored, scored.given, ours)
    for name, column in results.items():
        table = table.append_column(name, column)
    if not ranked:
        return (
            table.add_column(0, "row", from_numpy(scored.given.row_numbers)) if numbered else table
        )
    order = scored.ranking
    table = table.take(from_numpy(order))
    table = table.add_column(0, "row", from_numpy(scored.given.row_numbers[order]))
    return table.add_column(0, "rank", from_numpy(np.arange(len(order)) + 1))


def typed_cells(scored: Scored, table: Table, taken: Container[str]) -> pa.Table:
    """The cells of a table with the scored one's columns, under headings that are not `taken`."""
    typed, fields, about = [], [], _metadata(scored)
    for name, cells in table.columns.items():
        title = name
        while title in taken or (title != name and title in table.columns):
            title += " (input)"
        typed.append(cells.text())
        fields.append(pa.field(title, pa.string(), metadata=about[name]))
    return pa.Table.from_arrays(typed, schema=pa.schema(fields))


def _metadata(scored: Scored) -> dict[str, dict[bytes, str]]:
    """For each of the table's columns, what the Excel file needs to know of how it was read."""
    about = {name: {DECIMAL_MARK: mark} for name, mark in _decimal_marks(scored).items()}
    for name, input in entry_fields(scored.model).items():
        if (column := scored.given.find(name)) is not None and column.name in about:
            about[column.name][KIND] = input.kind
            if input.kind == "date":
                about[column.name][DATE_ORDER] = (
                    quantities(scored.given, column, input.format).way or "dmy"
                )
    return about


def _decimal_marks(scored: Scored) -> dict[str, str]:
    """Each column's mark as the model read it. The columns that it did not read follow those."""
    table, read = scored.given, {}
    for name, input in entry_fields(scored.model).items():
        if input.kind == "number" and (column := table.find(name)) is not None:
            read[column.name] = quantities(table, column, format_for(table, input)).way
    commas = "," in read.values() if any(read.values()) else table.layout.separator == ";"
    return {
        name: "." if column.native else read.get(name) or ("," if commas else ".")
        for name, column in table.columns.items()
    }
