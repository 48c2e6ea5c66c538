"""Checks on whether the odds ratios can be trusted. Each is quiet unless it finds something."""

from collections.abc import Iterator

import numpy as np

from logit_lab.findings import Finding, counted, quoted
from logit_lab.inference.coefficients import Inference
from logit_lab.inference.collinearity import collinearity_findings
from logit_lab.inference.estimability import estimability_findings
from logit_lab.inference.influence import extreme_findings, influence_findings
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.linearity import linearity_findings
from logit_lab.inference.pooling import PooledInference
from logit_lab.inference.proportional_odds import proportional_odds_findings

EVENTS_PER_TERM = 10
FEW_GROUPS = 15


def checks_for(fitted: Interpretation) -> dict[str, str]:
    """The checks that apply to this model, by the codes of their findings."""
    inference = fitted.inference
    if inference is None or inference.width == 1:
        return {}
    checks = {
        "separation": "separation",
        "few-events": "too few events for the terms",
        "collinearity": "overlapping columns",
    }
    if not inference.unbounded.all():
        checks["not-straight"] = "links that bend"
    if not (inference.unbounded.all() or fitted.is_ordinal or fitted.is_extreme.any()):
        checks["influential-rows"] = "influential rows"
    if fitted.proportional_odds:
        checks["not-proportional"] = "odds ratios that differ along the scale"
    return checks


def inference_findings(fitted: Interpretation, row_numbers: np.ndarray) -> Iterator[Finding]:
    """What could not be estimated and, for the explain goal, the regression diagnostics."""
    yield from estimability_findings(fitted)
    if fitted.recipe.goal == "explain":
        yield from _diagnose(fitted, row_numbers)


def _diagnose(fitted: Interpretation, row_numbers: np.ndarray) -> Iterator[Finding]:
    inference, checks = fitted.inference, checks_for(fitted)
    if inference is None or not checks:
        return
    yield from _few_events(fitted, inference)
    yield from _few_groups(fitted, inference)
    yield from collinearity_findings(fitted)
    if "not-straight" in checks:
        yield from linearity_findings(fitted, inference)
    yield from extreme_findings(fitted, row_numbers)
    if "influential-rows" in checks:
        single = inference.parts[0] if isinstance(inference, PooledInference) else inference
        yield from influence_findings(single, row_numbers)
    if check := fitted.proportional_odds:
        yield from proportional_odds_findings(check, fitted.model.outcome.name, inference.data.n)


def _few_events(fitted: Interpretation, inference: Inference) -> Iterator[Finding]:
    counts, n_terms = fitted.model.class_counts, inference.width - 1
    each = min(counts) / n_terms
    rows = f"{counted(min(counts), 'row')} of {quoted(fitted.classes[np.argmin(counts)])}"
    if fitted.is_ordinal:
        # All the cuts share their slopes, so it is the rows outside the largest class that count.
        outside = sum(counts) - max(counts)
        each = outside / n_terms
        rows = f"{counted(outside, 'row')} that are not {quoted(fitted.classes[np.argmax(counts)])}"
    if each < EVENTS_PER_TERM and n_terms > 1:
        yield Finding(
            "few-events",
            "warning" if each < EVENTS_PER_TERM / 2 else "info",
            f"The {rows} must support {n_terms} terms: {int(each * 10) / 10:g} each, where "
            f"{EVENTS_PER_TERM} is the usual advice (events per variable). Odds ratios may be too "
            "extreme. Keep only the columns that your question needs.",
        )


def _few_groups(fitted: Interpretation, inference: Inference) -> Iterator[Finding]:
    if inference.data.groups is not None and (n := inference.data.n_groups) < FEW_GROUPS:
        name = quoted(fitted.recipe.group) if fitted.recipe.group else "The table"
        yield Finding(
            "few-groups",
            "warning" if n < FEW_GROUPS / 2 else "info",
            f"{name} has only {n} groups. The intervals allow for "
            "that, so they are wide. More groups would help far more than more rows.",
        )
