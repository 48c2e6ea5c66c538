"""The validation view's lead sentence and tables, for any held-out predictions."""

from logit_lab.evaluation.bootstrap import Optimism
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.metrics import Estimate
from logit_lab.evaluation.scorecard import Scorecard
from logit_lab.evaluation.segments import Segment
from logit_lab.findings import counted, listed, percent, quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.outcome import Outcome
from logit_lab.reporting.description import testing_phrase
from logit_lab.reporting.grid import Grid

# Hosmer and Lemeshow's bands, with a plain word for each.
GRADES = {0.9: "excellent", 0.8: "good", 0.7: "fair", 0.6: "weak", 0.0: "very weak"}
_RATES = {
    "sensitivity": "True cases found (sensitivity)",
    "specificity": "Other rows left alone (specificity)",
    "ppv": "Flagged rows that are true (positive predictive value)",
    "npv": "Unflagged rows that are not (negative predictive value)",
}


def grade(auc: Estimate) -> str:
    """A word for an AUC, as it is printed to two decimals."""
    if auc.low <= 0.5:
        return "not clearly better than guessing"
    return next(word for least, word in GRADES.items() if round(auc.value, 2) >= least)


def lead_sentence(scores: Scorecard, outcome: Outcome) -> str:
    """How well the model ranks, and whether its probabilities have the right level and spread."""
    evaluation, parts = scores.evaluation, []
    if auc := evaluation.auc:
        parts.append(
            f"On {counted(evaluation.n, 'row')}, the model's ranking is {grade(auc)} (AUC "
            f"{auc.value:.2f}, 95% interval {auc.low:.2f} to {auc.high:.2f})."
        )
    if evaluation.share_seen:
        parts.append("It was trained on some or all of these rows, so the scores flatter it.")
    label = next(iter(scores.miscalibrated or scores.calibrations))
    level = scores.calibrations[label]
    counts = f"{level.observed:,.0f} rows are {quoted(outcome.classes[label])}, against "
    counts += f"{level.expected:,.0f} expected"
    if scores.miscalibrated:
        way = "low" if level.observed > level.expected else "high"
        parts.append(f"Its probabilities are too {way}: {counts}.")
    elif scores.is_binary:
        parts.append(f"Its probabilities are not clearly too high or too low: {counts}.")
    else:
        parts.append("No class is clearly commoner or rarer than it expected.")
    slope = level.slope if scores.is_binary and auc and auc.low > 0.5 else None
    if slope and not slope.low <= 1 <= slope.high and abs(slope.value - 1) > 0.1:
        way = "too extreme" if slope.value < 1 else "too timid"
        parts.append(f"They are {way} (calibration slope {slope.value:.2f}, where 1 is right).")
    return " ".join(parts)


def can_recalibrate(scores: Scorecard) -> bool:
    """Whether the level is off on another file while the ranking holds."""
    evaluation, auc = scores.evaluation, scores.evaluation.auc
    is_new_file = evaluation.splitter.name == "test-file" and not evaluation.share_seen
    return bool(
        is_new_file and scores.miscalibrated and auc and auc.low > 0.5 and evaluation.totals.all()
    )


def set_the_level(model: Model, evaluation: Evaluation) -> bool:
    """Whether these look like the rows that the model was last recalibrated on."""
    last = model.recalibrations[-1] if model.recalibrations else None
    return last is not None and (last.file, last.rows) == (evaluation.table.name, evaluation.n)


def recalibration_sentence(model: Model) -> str:
    """What was done to a model's level since training, if anything."""
    files = [f"{quoted(each.file)} ({counted(each.rows, 'row')})" for each in model.recalibrations]
    return f"Its level was recalibrated on {listed(files)}." * bool(files)


def measures_grid(scores: Scorecard) -> Grid:
    """Discrimination, calibration and the cut-off's rates, each with its interval."""
    evaluation = scores.evaluation
    rows: list[tuple[str, Estimate | None, str]] = [
        ("Ranking (AUC)", evaluation.auc, "0.5 is guessing, 1 is perfect"),
        ("Gini", scores.gini, "The AUC, on a scale from 0 to 1"),
        ("Widest gap between the classes (KS)", scores.ks, "0 is none, 1 is complete"),
        ("Squared error (Brier score)", scores.brier, "Lower is better"),
        ("Probability error (log-loss)", evaluation.log_loss, "Lower is better"),
    ]
    if scores.is_binary:
        level = scores.calibrations[1]
        counts = f"{level.observed:,.0f} against {level.expected:,.1f}; 1 is right"
        rows += [
            ("Observed ÷ expected", level.ratio, counts),
            ("Level (calibration intercept)", level.intercept, "0 is right; above, too low"),
            ("Spread (calibration slope)", level.slope, "1 is right; below, too extreme"),
        ]
        at = f"At the cut-off of {scores.decision.rounded_cutoff}"
        rows += [(_RATES[name], rate, at) for name, rate in scores.rates().items()]
    rows.append(("Rows right (accuracy)", scores.decision.accuracy, ""))
    known = [(name, score, meaning) for name, score, meaning in rows if score]
    columns: dict[str, list] = {
        "Measure": [name for name, *_ in known],
        "Value": [score.value for _, score, _ in known],
        "95% interval": [_interval(score) for _, score, _ in known],
        "How to read it": [meaning for *_, meaning in known],
    }
    note = f"Tested by {testing_phrase(evaluation)}."
    return Grid("Scores", columns, {"Value": ".3f", "95% interval": ""}, note)


def classes_grid(scores: Scorecard, outcome: Outcome) -> Grid | None:
    """For three or more classes: each one's calibration and rates, against the rest."""
    if scores.is_binary:
        return None
    levels, rates = scores.calibrations.values(), list(map(scores.rates, scores.calibrations))
    columns = {
        "Class": outcome.classes,
        "Observed": [each.observed for each in levels],
        "Expected": [each.expected for each in levels],
        "Intercept": [_cell(each.intercept) for each in levels],
        "Slope": [_cell(each.slope) for each in levels],
        **{
            name.upper() if len(name) == 3 else name.title(): [_cell(each[name]) for each in rates]
            for name in _RATES
        },
    }
    formats = dict.fromkeys(list(columns)[1:], "") | {"Observed": ",.0f", "Expected": ",.1f"}
    note = "In brackets, the 95% interval. A calibration intercept of 0 and a slope of 1 are right."
    return Grid("Each class against the rest", columns, formats, note)


def deciles_grid(scores: Scorecard, outcome: Outcome) -> Grid | None:
    """The rows in tenths, from the likeliest down."""
    if not (deciles := scores.deciles):
        return None
    fields = {
        "Rows": ("rows", ",.0f"),
        "True cases": ("events", ",.0f"),
        "Predicted": ("predicted", ".1%"),
        "Rate": ("rate", ".1%"),
        "Lift": ("lift", ".2f"),
        "Captured so far": ("captured", ".0%"),
    }
    columns: dict[str, list] = {"Tenth": [str(i + 1) for i in range(len(deciles))]}
    columns |= {name: [getattr(d, field) for d in deciles] for name, (field, _) in fields.items()}
    note = (
        f"Tenth 1 is the likeliest to be {quoted(outcome.positive)}. Lift is its rate over that of "
        "all rows. Captured is the share of all true cases in it and the tenths above."
    )
    return Grid(
        "From likeliest to least likely (deciles)",
        columns,
        {n: f for n, (_, f) in fields.items()},
        note,
    )


def segments_grid(segments: list[Segment]) -> Grid:
    """The main scores of each segment."""
    cards = [segment.scores for segment in segments]
    columns: dict[str, list] = {
        "Column": [segment.column for segment in segments],
        "Value": [segment.value for segment in segments],
        "Rows": [card.evaluation.n for card in cards],
        "AUC": [_cell(card.evaluation.auc) for card in cards],
        "Brier": [card.brier.value for card in cards],
        "Accuracy": [card.decision.accuracy.value for card in cards],
    }
    if cards[0].is_binary:
        levels, rates = [card.calibrations[1] for card in cards], [card.rates() for card in cards]
        columns |= {
            "Observed": [each.observed for each in levels],
            "Expected": [each.expected for each in levels],
            "Slope": [each.slope and each.slope.value for each in levels],
            "Sensitivity": [(x := each["sensitivity"]) and x.value for each in rates],
            "Specificity": [(x := each["specificity"]) and x.value for each in rates],
        }
    formats = {"Rows": ",d", "AUC": "", "Brier": ".3f", "Observed": ",.0f", "Expected": ",.1f"}
    formats |= {"Slope": ".2f", "Accuracy": ".0%", "Sensitivity": ".0%", "Specificity": ".0%"}
    note = "Within one value of a column, that column no longer helps, so the AUC is often lower."
    return Grid(
        "Scores by segment", columns, {n: formats[n] for n in columns if n in formats}, note
    )


def segments_sentence(segments: list[Segment], outcome: Outcome) -> str:
    """The segments that are served clearly worse, or that there are none."""
    parts = []
    for segment in segments:
        where, scores = f"Where {quoted(segment.column)} is {quoted(segment.value)}", segment.scores
        if "ranking" in segment.faults and (auc := scores.evaluation.auc):
            parts.append(
                f"{where}, the model ranks clearly worse than elsewhere (AUC {auc.value:.2f})."
            )
        for fault in set(segment.faults) - {"ranking"}:
            level, total = scores.calibrations[1], scores.evaluation.totals.sum()
            parts.append(
                f"{where}, its probabilities are clearly {fault.replace('-', ' ')}: "
                f"{percent(level.observed / total)} are {quoted(outcome.positive)}, against "
                f"{percent(level.expected / total)} expected."
            )
    return " ".join(parts) or (
        "No segment is served clearly worse than the others, allowing for chance and for the "
        "number of segments."
    )


def optimism_grid(optimism: Optimism) -> Grid:
    """The apparent scores, and those corrected by the bootstrap."""
    columns = {
        "Measure": ["Ranking (AUC)", "Squared error (Brier score)", "Spread (calibration slope)"],
        "On its own rows": optimism.apparent,
        "Optimism": [a - c for a, c in zip(optimism.apparent, optimism.corrected, strict=True)],
        "Corrected": optimism.corrected,
    }
    note = (
        f"All the learning was repeated on {counted(optimism.resamples, 'bootstrap resample')}. "
        "Optimism is how much better those models did on their own rows than on the whole table."
    )
    return Grid(
        "Corrected for optimism (bootstrap)", columns, dict.fromkeys(list(columns)[1:], ".3f"), note
    )


def _interval(score: Estimate) -> str:
    return f"{score.low:.3f} to {score.high:.3f}"


def _cell(score: Estimate | None) -> str:
    return f"{score.value:.2f} ({score.low:.2f} to {score.high:.2f})" if score else ""
