"""An analysis as text for a terminal, and as JSON for a program."""

import json
import re
import sys
import textwrap
from collections.abc import Sequence
from typing import Any

from logit_core import Status
from logit_lab.analysis import Analysis
from logit_lab.evaluation.simplicity import ColumnCurve
from logit_lab.findings import listed
from logit_lab.modelling.card import Card
from logit_lab.modelling.cutoff_rules import Fixed
from logit_lab.modelling.simplified import replanned
from logit_lab.reporting import performance
from logit_lab.reporting.card import card_grid, card_sentences, risk_grid
from logit_lab.reporting.description import training_sentence
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.exports.contents import Report
from logit_lab.reporting.grid import Grid
from logit_lab.reporting.order_scores import order_grid
from logit_lab.reporting.saved import as_grid, scores_grid
from logit_lab.reporting.simplicity import (
    curve_grid,
    curve_sentence,
    simplicity_record,
    simplicity_sentences,
)
from logit_lab.reporting.summary import paragraphs, summarise
from logit_lab.reporting.validation import records
from logit_lab.reporting.validation.scores import optimism_grid, segments_grid, segments_sentence
from logit_lab.reporting.validation.view import Validation
from logit_lab.storage.project import SavedModel
from logit_lab.storage.results_schema import Summary

_MOST_ROWS = 40
# A cell must not be able to move the cursor or recolour the terminal.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def as_text(analysis: Analysis, curve: ColumnCurve | None = None) -> str:
    """The summary, findings and main tables."""
    decision, outcome = analysis.decision, analysis.model.outcome
    # The columns that a selection passed over are told by the sentence on those that it kept.
    training = analysis.training
    aside = replanned(training.plan, training.data, analysis.recipe).set_aside
    sentences = [
        *paragraphs(summarise(analysis)),
        performance.overlooked_sentence(decision, outcome),
        *(f"{finding.severity.capitalize()}: {finding.message}" for finding in analysis.findings),
        training_sentence(analysis.model),
        *simplicity_sentences(analysis),
        f"Set aside: {listed(aside, 10)}." if aside else "",
        performance.cutoff_sentence(decision) if decision.rule != Fixed() else "",
    ]
    grids = [
        performance.scores_grid(decision),
        order_grid(decision.evaluation, outcome),
        performance.classification_report(decision, outcome),
        performance.confusion_grid(decision, outcome),
        performance.value_grid(decision),
        *Explanation(analysis).ratio_grids,
    ]
    if card := Card.of(analysis.model):
        sentences += card_sentences(card)
        grids[-1:] = card_grid(card), risk_grid(card)
    if curve:
        sentences.append(curve_sentence(curve))
        grids.append(curve_grid(curve))
    view = Validation.of(analysis)
    if view.by:
        sentences.append(segments_sentence(view.segments, outcome))
        grids.append(segments_grid(view.segments))
    return _page(sentences, [*grids, optimism_grid(view.optimism) if view.optimism else None])


def saved_text(saved: SavedModel) -> str:
    """The results that were saved with a model."""
    sentences, grids = [training_sentence(saved.model)], []
    if results := saved.results:
        sentences[:0] = [
            *paragraphs(results.summary),
            *(f"Warning: {text}" for text in results.warnings),
        ]
        grids = [scores_grid(results), *map(as_grid, [*results.performance, results.odds])]
    return _page(sentences, grids)


def saved_json(saved: SavedModel) -> dict[str, Any]:
    """A saved model's outcome and results, under the keys of `as_json` where they apply."""
    model, results = saved.model, saved.results
    scores = results.scores if results else []
    return {
        "target": model.outcome.name,
        "classes": model.outcome.classes,
        "positive": model.outcome.positive,
        "method": model.method,
        **_summary_keys(results.summary if results else None),
        "cutoff": model.cutoff if model.outcome.positive is not None else None,
        "validation": {
            "description": results and results.testing,
            **{score.key: score.value for score in scores},
            "intervals": {score.key: [score.low, score.high] for score in scores},
        },
    }


def _summary_keys(summary: Summary | None) -> dict[str, Any]:
    texts = paragraphs(summary) if summary else None
    return {"verdict": texts and texts[0], "summary": texts}


def report_text(report: Report) -> str:
    """A whole report, without its charts."""
    pages = (_page([*section.prose, *section.points], section.grids) for section in report.sections)
    return "\n\n".join(pages)


def print_results(results: str | dict) -> None:
    """Write text, or else JSON, to standard output."""
    text = results if isinstance(results, str) else json.dumps(results, indent=1, allow_nan=False)
    sys.stdout.buffer.write(f"{text}\n".encode())


def print_note(text: str) -> None:
    """Say something on standard error, apart from the results."""
    print(f"info: {_CONTROL.sub(' ', text)}", file=sys.stderr)


def _page(sentences: Sequence[str], grids: Sequence[Grid | None]) -> str:
    parts = [*map(_wrapped, filter(None, sentences)), *map(_grid_text, filter(None, grids))]
    return _CONTROL.sub(" ", "\n\n".join(parts))


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100)


def _grid_text(grid: Grid) -> str:
    columns, n_rows, most = [], 0, sys.maxsize if grid.is_whole else _MOST_ROWS
    for name, cells in grid.texts().items():
        n_rows = len(cells)
        shown = [name, *(" ".join(cell.splitlines()) for cell in cells[:most])]
        align, width = str.rjust if name in grid.formats else str.ljust, max(map(len, shown))
        columns.append([align(cell, width) for cell in shown])
    lines = [grid.title, *("  " + "  ".join(row).rstrip() for row in zip(*columns, strict=True))]
    if n_rows > most:
        lines.append(f"  ... and {n_rows - _MOST_ROWS:,} more rows: see --json or --report.")
    return "\n".join(filter(None, [*lines, _wrapped(grid.note)]))


def as_json(analysis: Analysis, curve: ColumnCurve | None = None) -> dict[str, Any]:
    """The results under the documented keys."""
    model, fit = analysis.model, analysis.training.fit
    explanation = Explanation(analysis)
    return {
        "target": model.outcome.name,
        "classes": model.outcome.classes,
        "positive": model.outcome.positive,
        "rows": {"read": analysis.table.n_rows, "used": analysis.training.data.n_table_rows},
        "method": model.method,
        "converged": fit.status is Status.CONVERGED,
        "status": fit.status.value,
        "epochs": int(fit.epochs),
        **_summary_keys(summarise(analysis)),
        "cutoff": model.cutoff if model.outcome.positive is not None else None,
        "columns": [
            {"name": name, "kind": role.format.kind, "used": bool(role.used), "reason": role.reason}
            for name, role in analysis.training.plan.roles.items()
        ],
        "terms": explanation.term_records(),
        **explanation.extra_records(),
        "validation": records.validation_record(Validation.of(analysis)),
        "history": {
            "epoch": fit.history.epoch.tolist(),
            "log_loss": fit.history.log_loss.tolist(),
            "squared_error": fit.history.squared_error.tolist(),
        },
        **simplicity_record(analysis, curve),
        "findings": records.finding_records(analysis.findings),
    }
