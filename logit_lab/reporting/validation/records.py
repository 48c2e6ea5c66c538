"""Validation, drift and comparison under their documented JSON keys."""

import math
from collections.abc import Sequence
from typing import Any

from logit_lab.comparison import Comparison, Difference
from logit_lab.evaluation.drift import column_shifts, score_shift
from logit_lab.evaluation.scorecard import Scorecard
from logit_lab.findings import Finding
from logit_lab.modelling.outcome import Outcome
from logit_lab.modelling.scoring import Scored
from logit_lab.reporting.description import testing_phrase
from logit_lab.reporting.order_scores import order_record
from logit_lab.reporting.validation.comparison import comparison_sentence
from logit_lab.reporting.validation.scores import lead_sentence
from logit_lab.reporting.validation.view import Validation


def validation_record(view: Validation) -> dict[str, Any]:
    """The `validation` of `fit --json` and `evaluate --json`."""
    scores, outcome, optimism = view.scores, view.model.outcome, view.optimism
    decision, evaluation, confusion = scores.decision, scores.evaluation, scores.decision.confusion
    per_class = zip(
        decision.precision, decision.recall, decision.f1, evaluation.totals, strict=True
    )
    return {
        "method": evaluation.splitter.name,
        "description": testing_phrase(evaluation),
        "summary": lead_sentence(scores, outcome),
        **_scores(scores, outcome),
        **order_record(evaluation, outcome),
        "confusion": (confusion if (confusion % 1).any() else confusion.astype(int)).tolist(),
        "report": {
            label: dict(zip(("precision", "recall", "f1", "support"), row, strict=True))
            for label, row in zip(outcome.classes, per_class, strict=True)
        },
        "net_value": decision.net_values and decision.net_values[1][0],
        "segments": [
            {"column": s.column, "value": s.value, **_scores(s.scores, outcome), "worse": s.faults}
            for s in view.segments
        ],
        "bootstrap": optimism
        and {
            "resamples": optimism.resamples,
            **_bootstrapped(optimism.corrected),
            "apparent": _bootstrapped(optimism.apparent),
        },
    }


def finding_records(findings: Sequence[Finding]) -> list[dict[str, str]]:
    """Each finding's code, severity and message."""
    return [{"code": f.code, "severity": f.severity, "message": f.message} for f in findings]


def drift_record(scored: Scored) -> dict[str, Any]:
    """Each column's stability index, largest first, and the score's."""
    score = score_shift(scored)
    return {
        "drift": [{"column": shift.column, "psi": shift.psi} for shift in column_shifts(scored)],
        "score_psi": score and score.psi,
    }


def comparison_record(comparison: Comparison, names: Sequence[str]) -> dict[str, Any]:
    """The JSON of `compare`. Differences are the first model's score less the second's."""

    def difference(name: str, found: Difference | None) -> dict[str, Any]:
        return {
            name: found and found.estimate.value,
            "interval": found and [found.estimate.low, found.estimate.high],
            "p_value": found and found.p,
        }

    test = comparison.likelihood_ratio
    return {
        "verdict": comparison_sentence(comparison, names),
        "rows": comparison.evaluations[0].n,
        "models": [
            {"name": name, "auc": each.auc and each.auc.value, "log_loss": each.log_loss.value}
            for name, each in zip(names, comparison.evaluations, strict=True)
        ],
        **difference("auc_difference", comparison.auc),
        "log_loss": difference("difference", comparison.log_loss),
        "likelihood_ratio": test
        and {"statistic": test.statistic, "df": test.df, "p_value": test.p},
    }


def _bootstrapped(values: Sequence[float]) -> dict[str, float | None]:
    return dict(zip(("auc", "brier", "calibration_slope"), map(_finite, values), strict=True))


def _scores(scores: Scorecard, outcome: Outcome) -> dict[str, object]:
    evaluation, level = scores.evaluation, scores.calibrations[1]
    estimates = {
        "accuracy": scores.decision.accuracy,
        "auc": evaluation.auc,
        "log_loss": evaluation.log_loss,
        "gini": scores.gini,
        "ks": scores.ks,
        "brier": scores.brier,
        "observed_over_expected": level.ratio if scores.is_binary else None,
        "calibration_intercept": level.intercept if scores.is_binary else None,
        "calibration_slope": level.slope if scores.is_binary else None,
        **(
            scores.rates()
            if scores.is_binary
            else dict.fromkeys(("sensitivity", "specificity", "ppv", "npv"))
        ),
    }
    counts = {
        key: getattr(level, key)
        if scores.is_binary
        else {outcome.classes[k]: getattr(each, key) for k, each in scores.calibrations.items()}
        for key in ("observed", "expected")
    }
    return {
        "rows": evaluation.n,
        **{name: score and score.value for name, score in estimates.items()},
        "calibration_slope": scores.calibration_slope,
        **counts,
        "intervals": {
            name: score and [_finite(score.low), _finite(score.high)]
            for name, score in estimates.items()
        },
        "deciles": scores.deciles and [vars(decile) for decile in scores.deciles],
    }


def _finite(value: float) -> float | None:
    """JSON has no NaN and no infinity."""
    return value if math.isfinite(value) else None
