"""An analysis as text for a terminal, and as JSON for a program."""

import re
import textwrap
from typing import Any

from logit_core import Status
from logit_lab.analysis import Analysis
from logit_lab.assessment import summary
from logit_lab.assessment.cutoffs import Fixed
from logit_lab.assessment.description import training_sentence
from logit_lab.findings import listed
from logit_lab.grid import Grid

_MOST_ROWS = 40
# A cell must not be able to move the cursor or recolour the terminal.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def as_text(analysis: Analysis) -> str:
    decision, outcome = analysis.decision, analysis.model.outcome
    aside = analysis.trained.plan.set_aside
    sentences = [
        summary.verdict(decision, outcome),
        *(f"{finding.severity.capitalize()}: {finding.message}" for finding in analysis.findings),
        training_sentence(analysis.model),
        f"Set aside: {listed(aside, 10)}." if aside else "",
        summary.cutoff_sentence(decision) if decision.rule != Fixed() else "",
    ]
    grids = [
        summary.scores_grid(decision),
        summary.classification_report(decision, outcome),
        summary.confusion_grid(decision, outcome),
        summary.value_grid(decision),
        analysis.explanation.odds_grid,
    ]
    parts = [*map(_wrapped, filter(None, sentences)), *map(_grid_text, filter(None, grids))]
    return _CONTROL.sub(" ", "\n\n".join(parts))


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100)


def _grid_text(grid: Grid) -> str:
    columns, n_rows = [], 0
    for name, cells in grid.texts().items():
        n_rows = len(cells)
        shown = [name, *(" ".join(cell.splitlines()) for cell in cells[:_MOST_ROWS])]
        align, width = str.rjust if name in grid.formats else str.ljust, max(map(len, shown))
        columns.append([align(cell, width) for cell in shown])
    lines = [grid.title, *("  " + "  ".join(row).rstrip() for row in zip(*columns, strict=True))]
    if n_rows > _MOST_ROWS:
        lines.append(f"  ... and {n_rows - _MOST_ROWS:,} more rows: see --json or --report.")
    return "\n".join(filter(None, [*lines, _wrapped(grid.note)]))


def as_json(analysis: Analysis) -> dict[str, Any]:
    model, decision, fit = analysis.model, analysis.decision, analysis.trained.fit
    held_out, confusion = decision.held_out, decision.confusion
    scores = {"accuracy": decision.accuracy, "auc": held_out.auc, "log_loss": held_out.log_loss}
    per_class = zip(decision.precision, decision.recall, decision.f1, held_out.totals, strict=True)
    value = summary.value_grid(decision)
    return {
        "target": model.outcome.name,
        "classes": model.outcome.classes,
        "positive": model.outcome.positive,
        "rows": {"read": analysis.table.n_rows, "used": analysis.trained.data.n_table_rows},
        "method": model.method,
        "converged": fit.status is Status.CONVERGED,
        "status": fit.status.value,
        "epochs": int(fit.epochs),
        "verdict": summary.verdict(decision, model.outcome),
        "cutoff": model.cutoff if model.outcome.positive is not None else None,
        "columns": [
            {"name": name, "kind": role.format.kind, "used": bool(role.used), "reason": role.reason}
            for name, role in analysis.trained.plan.roles.items()
        ],
        "terms": analysis.explanation.term_records(),
        "validation": {
            "method": held_out.method,
            "description": held_out.description,
            "rows": held_out.n,
            **{name: score and score.value for name, score in scores.items()},
            "intervals": {
                name: score and [score.low, score.high] for name, score in scores.items()
            },
            "confusion": (confusion if (confusion % 1).any() else confusion.astype(int)).tolist(),
            "report": {
                label: dict(zip(("precision", "recall", "f1", "support"), row, strict=True))
                for label, row in zip(model.outcome.classes, per_class, strict=True)
            },
            "net_value": value and value.columns["Net value"][0],
        },
        "history": {
            "epoch": fit.history.epoch.tolist(),
            "log_loss": fit.history.log_loss.tolist(),
            "squared_error": fit.history.squared_error.tolist(),
        },
        "findings": [
            {"code": finding.code, "severity": finding.severity, "message": finding.message}
            for finding in analysis.findings
        ],
    }
