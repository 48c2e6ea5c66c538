"""The table of scores that respect an outcome's order."""

from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.order_scores import OrderScores
from logit_lab.modelling.outcome import Outcome
from logit_lab.reporting.grid import Columns, Grid


def order_grid(evaluation: Evaluation, outcome: Outcome) -> Grid | None:
    """How near the misses are. None unless the classes are ordered."""
    if not outcome.ordered:
        return None
    found = OrderScores.of(evaluation)
    scores = {
        "Share within one step": found.within_one,
        "Steps off, on average": found.steps_off,
        "Ranked probability score": found.ranked_probability,
    }
    columns: Columns = {
        "Score": list(scores),
        "Value": [score.value for score in scores.values()],
        "95% from": [score.low for score in scores.values()],
        "95% to": [score.high for score in scores.values()],
    }
    note = (
        "These count a near miss as better than a far one. The last judges the probabilities; "
        f"lower is better, and giving every row the overall shares scores {found.baseline:.3f}."
    )
    formats = dict.fromkeys(list(columns)[1:], ".3f")
    return Grid("Scores that respect the order", columns, formats, note)


def order_record(evaluation: Evaluation, outcome: Outcome) -> dict[str, float]:
    """The same scores for JSON; none unless the classes are ordered."""
    if not outcome.ordered:
        return {}
    found = OrderScores.of(evaluation)
    return {
        "within_one": found.within_one.value,
        "mean_steps_off": found.steps_off.value,
        "ranked_probability_score": found.ranked_probability.value,
    }
