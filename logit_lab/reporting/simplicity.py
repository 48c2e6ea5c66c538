"""Fewer columns in words and tables: what was kept, what that costs, and how few will do."""

from typing import Any

from logit_lab.analysis import Analysis
from logit_lab.evaluation.simplicity import SPARE_SHARE, ColumnCurve, Cost, SizeScore
from logit_lab.findings import counted, listed, quoted
from logit_lab.modelling.card import Card
from logit_lab.reporting.card import card_lines
from logit_lab.reporting.grid import Grid
from logit_lab.reporting.preparation import step_sentence

_MOST_NAMED = 12


def simplicity_sentences(analysis: Analysis) -> list[str]:
    """The columns that a selection or a lasso kept, and the cost against the full model."""
    cost = analysis.cost
    return [*filter(None, [kept_sentence(analysis), cost_sentence(cost) if cost else ""])]


def card_notes(analysis: Analysis) -> list[str]:
    """What a card says of itself: where it comes from, whom it is for, and how well it did."""
    model, cost = analysis.model, analysis.cost
    steps = [step_sentence(bound.step) for bound in model.preparation.steps]
    rows = counted(sum(model.class_counts), "row")
    source = f"The score was learned from {rows} of {quoted(analysis.table.name)}."
    return [" ".join([source, *steps, *([cost_sentence(cost)] if cost else [])])]


def kept_sentence(analysis: Analysis) -> str:
    """Empty for a model that was given no way to leave columns out."""
    model, offered = analysis.model, analysis.training.data.columns
    kept = [name for name, terms in model.active_terms.items() if terms]
    is_lasso = model.method in ("lasso", "elastic-net") and model.points is None
    if not is_lasso and len(model.encoder.inputs) == len(offered):
        return ""
    subject = f"The {model.method.replace('-', ' ')} kept" if is_lasso else "The model uses"
    if len(offered) == 1:
        used = f"{model.coefficients.any(axis=1).sum():,} of {counted(model.encoder.width, 'term')}"
        return f"{subject} {used}."
    if len(kept) in (0, len(offered)):
        return f"{subject} {'all' if kept else 'none of the'} {len(offered):,} columns."
    named = listed([*map(quoted, kept)], _MOST_NAMED)
    sentence = f"{subject} {len(kept):,} of {len(offered):,} columns: {named}."
    if is_lasso:
        dropped = [quoted(name) for name in offered if name not in kept]
        sentence += f" It makes no use of {listed(dropped, _MOST_NAMED, 'or')}."
    return sentence


def cost_sentence(cost: Cost) -> str:
    """The simplified model's held-out scores against the full model's."""
    simple, full, kept = cost.simple, cost.full, cost.share_kept
    scores = f"an error (log-loss) of {simple.log_loss:.3f} against {full.log_loss:.3f}"
    if simple.auc is not None and full.auc is not None:
        scores = f"a ranking score (AUC) of {simple.auc:.3f} against {full.auc:.3f}, and {scores}"
    sentence = (
        f"Beside the full model of {counted(full.n_columns, 'column')}, on the same held-out rows, "
        f"it has {scores}."
    )
    if simple.log_loss <= full.log_loss:
        return f"{sentence} By the error, the simplicity costs nothing."
    if kept is None or kept <= 0:
        return sentence
    share = "over 99%" if kept > 0.99 else f"{kept:.0%}"
    return f"{sentence} So it keeps {share} of the full model's gain over guessing."


def curve_sentence(curve: ColumnCurve) -> str:
    """The fewest columns that do as well as all."""
    most = curve.scores[-1].n_columns
    if curve.enough == most:
        tried = f" (up to {curve.scores[-2].n_columns})" if len(curve.scores) > 1 else ""
        return f"No smaller number of columns that was tried{tried} does as well as {most:,}."
    named = listed([*map(quoted, curve.order[: curve.enough])], _MOST_NAMED)
    verb = "does" if curve.enough == 1 else "do"
    return f"{counted(curve.enough, 'column')} {verb} about as well as {most:,}: {named}."


def curve_note(curve: ColumnCurve) -> str:
    """How the scores were obtained, and what counts as doing as well."""
    return (
        f"Each score is from held-out rows, of {curve.n_rows:,} in all, with the columns chosen "
        "afresh in each fold. To do as well is to come within one standard error of the largest "
        f"model's log-loss, or to keep {1 - SPARE_SHARE:.0%} of its gain over guessing."
    )


def added_columns(curve: ColumnCurve) -> list[str]:
    """For each score, the columns that it has beyond the one before."""
    sizes = [score.n_columns for score in curve.scores[:-1]]
    spans = zip([0, *sizes], sizes, strict=False)
    return [*(listed(curve.order[start:stop], 3) for start, stop in spans), "the rest"]


def curve_grid(curve: ColumnCurve) -> Grid:
    """The held-out scores at each number of columns."""
    columns: dict[str, Any] = {
        "Columns": [score.n_columns for score in curve.scores],
        "Log-loss": [score.log_loss for score in curve.scores],
        "AUC": [score.auc for score in curve.scores],
        "Adds": added_columns(curve),
    }
    formats = {"Columns": ",", "Log-loss": ".4f", "AUC": ".4f"}
    return Grid("Scores by number of columns", columns, formats, curve_note(curve))


def simplicity_record(analysis: Analysis, curve: ColumnCurve | None) -> dict[str, Any]:
    """For JSON: `points`, `full_model` and `column_curve`, each where there is one."""
    record: dict[str, Any] = {}
    if card := Card.of(analysis.model):
        lines = ((name, *line) for name in card.terms for line in card_lines(card, name))
        record["points"] = {
            "start": card.scale.start,
            "log_odds_at_zero": card.log_odds_at_zero,
            "log_odds_per_point": card.scale.unit,
            "card": [dict(zip(("column", "value", "points"), x, strict=True)) for x in lines],
        }
    if analysis.cost:
        record["full_model"] = _score_record(analysis.cost.full)
    if curve:
        scores = [*map(_score_record, curve.scores)]
        record["column_curve"] = {"enough": curve.enough, "order": curve.order, "scores": scores}
    return record


def _score_record(score: SizeScore) -> dict[str, Any]:
    return {"columns": score.n_columns, "log_loss": score.log_loss, "auc": score.auc}
