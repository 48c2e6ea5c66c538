"""What the reports of `evaluate` and `compare` say. Their charts are drawn only on demand."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from logit_lab.comparison import Comparison
from logit_lab.findings import Finding, quoted
from logit_lab.modelling.scoring import Scored
from logit_lab.reporting import performance
from logit_lab.reporting.exports.contents import Report, Section, made_from, testing_section
from logit_lab.reporting.validation import comparison as side_by_side
from logit_lab.reporting.validation import monitoring
from logit_lab.reporting.validation.view import Validation

if TYPE_CHECKING:
    from logit_lab.reporting.figures.style import Chart

_MOST_SHIFT_CHARTS = 4


def evaluation_report(
    scored: Scored, validation: Validation | None, findings: Sequence[Finding]
) -> Report:
    """A saved model on a file: its scores if the file gives outcomes, and its drift."""
    model, shifts = scored.model, monitoring.all_shifts(scored)
    unlabelled = (
        f"The file does not give {quoted(model.outcome.name)}, so it cannot test the model."
    )
    verdict = Section(
        "verdict",
        "Verdict",
        validation.sentences if validation else [unlabelled],
        warnings=[f.message for f in findings if f.severity == "warning"],
        points=[f.message for f in findings if f.severity != "warning"],
    )
    drift = Section(
        "drift",
        "What has changed",
        [monitoring.drift_sentence(shifts, model)],
        grids=[monitoring.drift_grid(shifts, model)],
    )

    def charts(for_paper: bool) -> dict[str, list["Chart"]]:
        from logit_lab.reporting.exports.charts import testing_charts
        from logit_lab.reporting.validation.charts import shift_chart

        return {
            "testing": testing_charts(model, validation.decision, for_paper) if validation else [],
            "drift": [shift_chart(shift, model) for shift in shifts[:_MOST_SHIFT_CHARTS]],
        }

    return Report(
        f"Validation of a model of {quoted(model.outcome.name)}",
        made_from(scored.table.name),
        [verdict, *([testing_section(validation, lead=False)] if validation else []), drift],
        charts,
        performance.headline_scores(validation.decision) if validation else [],
    )


def comparison_report(comparison: Comparison, names: Sequence[str]) -> Report:
    """Two models on the same rows."""
    sentences = [
        side_by_side.comparison_sentence(comparison, names),
        side_by_side.likelihood_ratio_sentence(comparison),
    ]
    grids = [
        side_by_side.differences_grid(comparison, names),
        side_by_side.settings_grid(comparison, names),
    ]

    def charts(for_paper: bool) -> dict[str, list["Chart"]]:
        from logit_lab.reporting.validation.charts import comparison_charts

        return {"comparison": comparison_charts(comparison, names)}

    section = Section(
        "comparison", "Which is better", [*filter(None, sentences)], grids=[*filter(None, grids)]
    )
    title = f"Two models of {quoted(comparison.models[0].outcome.name)}"
    return Report(title, made_from(comparison.evaluations[0].table.name), [section], charts)
