"""The last few runs on this file, kept small so that they can be compared."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from logit_lab.reporting.grid import Grid

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis

MAX_RUNS = 5


@dataclass(frozen=True)
class RunSummary:
    """One training run: its row in the table of runs, and its (epochs, losses)."""

    number: int
    row: dict[str, Any]
    curve: tuple[Any, Any]

    @classmethod
    def of(cls, number: int, analysis: Analysis) -> RunSummary:
        """Summarise an analysis, keeping none of its data."""
        from logit_lab.reporting.description import changed_settings

        evaluation, fit = analysis.decision.evaluation, analysis.training.fit
        changed = changed_settings(analysis.recipe)
        if analysis.test is not None:
            changed["test file"] = analysis.test.name
        row = {
            "Run": number,
            "Accuracy": analysis.decision.accuracy.value,
            "AUC": evaluation.auc and evaluation.auc.value,
            "Log-loss": evaluation.log_loss.value,
            "Ending": fit.status.value,
            "Settings": "; ".join(f"{k} {v}" for k, v in changed.items()) or "the defaults",
        }
        return cls(number, row, (fit.history.epoch, fit.history.log_loss))


def runs_grid(runs: list[RunSummary]) -> Grid:
    """The table of runs, newest first."""
    columns = {name: [run.row[name] for run in reversed(runs)] for name in runs[0].row}
    formats = {"Accuracy": ".1%", "AUC": ".3f", "Log-loss": ".3f"}
    return Grid("Your last runs", columns, formats, "Scores are from held-out rows; newest first.")
