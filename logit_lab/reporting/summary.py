"""The three statements that lead every account of a model: its quality, its use and its drivers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from logit_lab.evaluation.decision import Decision
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.scorecard import Scorecard
from logit_lab.evaluation.splitters import (
    CrossValidation,
    ForwardInTime,
    LabelledFile,
    LatestPeriod,
)
from logit_lab.findings import counted, date_text, percent, quoted
from logit_lab.modelling.cutoff_rules import DEFAULT_CUTOFF
from logit_lab.modelling.outcome import Outcome
from logit_lab.reporting import performance
from logit_lab.reporting.validation.scores import GRADES, grade
from logit_lab.storage.results_schema import Statement, Summary

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis

SCALE = "On that scale 50 is guessing, {}.".format(
    ", ".join(f"{100 * least:.0f} {word}" for least, word in sorted(GRADES.items()) if least)
)
# Of a commoner class, even a perfect model's top tenth holds little.
_SHORTLIST_SHARE = 1 / 3
_SHORTLIST_HOLDS = 0.15  # of the rare class, where a random tenth holds 0.1
_LEAST_ROWS_FOR_TENTHS = 100


def summarise(analysis: Analysis) -> Summary:
    """How good the model is, what it is good for, what matters most, and how it was tested."""
    from logit_lab.reporting.drivers import drivers

    decision, outcome = analysis.decision, analysis.model.outcome
    auc = decision.evaluation.auc
    has_leak = any(finding.code == "outcome-leak" for finding in analysis.findings)
    return Summary(
        quality=quality(decision.evaluation, outcome, has_leak),
        use=use(decision, outcome),
        drivers=drivers(analysis),
        testing=testing_sentence(decision.evaluation),
        auc=float(auc.value) if auc else None,
    )


def paragraphs(summary: Summary) -> list[str]:
    """The summary as plain text. The first paragraph is the verdict."""
    first, *others = map(_paragraph, (summary.quality, summary.use, summary.drivers))
    scale = [SCALE] * (summary.auc is not None)
    return [" ".join([first, *scale, summary.testing]), *others]


def _paragraph(statement: Statement) -> str:
    points = f" {'; '.join(statement.points)}." * bool(statement.points)
    return f"{statement.question} {statement.answer}. {statement.detail}{points}"


def quality(evaluation: Evaluation, outcome: Outcome, has_leak: bool = False) -> Statement:
    """The grade of the AUC, told as the chance of ranking a pair of rows rightly."""
    question, auc = "How good is the model?", evaluation.auc
    if auc is None:
        return Statement(question, "Not known", "The tested rows all belong to one class.", [])
    word = grade(auc)
    if has_leak and word == GRADES[max(GRADES)]:
        word = "suspiciously good"
    times = f"{100 * round(auc.value, 2):.0f}"
    times = "over 99" if times == "100" and auc.value < 1 else times
    if outcome.positive is None:
        pair = f"one row of a class of {quoted(outcome.name)} and one of another, it picks out "
        pair, name = f"{pair}the first", "mean AUC"
    else:
        other, event = map(quoted, outcome.classes)
        pair = f"one row where {quoted(outcome.name)} is {event} and one where it is {other}, it "
        pair, name = f"{pair}tells which is which", "AUC"
    digits = 3 if auc.value >= 0.995 else 2
    value, low, high = (f"{x:.{digits}f}" for x in (auc.value, auc.low, auc.high))
    detail = f"Given {pair} {times} times in 100 ({name} {value}, likely {low} to {high})."
    return Statement(question, word.capitalize(), detail, [])


def use(decision: Decision, outcome: Outcome) -> Statement:
    """What the model achieves: at a chosen cut-off, in its top tenth, or as a classifier."""
    evaluation, auc = decision.evaluation, decision.evaluation.auc
    shares = evaluation.totals / evaluation.totals.sum()
    right = performance.accuracy_sentence(decision, outcome)
    deciles = Scorecard(decision).deciles if evaluation.n >= _LEAST_ROWS_FOR_TENTHS else None
    answer = "Classifying rows" if decision.accuracy.low > shares.max() else "Ranking rows"
    if decision.cutoff != DEFAULT_CUTOFF:
        answer, detail = "Flagging rows", performance.flags_sentence(decision, outcome)
    elif auc is None or auc.low <= 0.5:
        answer, detail = "Nothing proven yet", right
    elif deciles and shares.min() <= _SHORTLIST_SHARE:
        rare = int(shares.argmin())
        tenth, label = deciles[0 if rare else -1], quoted(outcome.classes[rare])
        found = tenth.events if rare else tenth.rows - tenth.events
        if found >= _SHORTLIST_HOLDS * evaluation.totals[rare]:
            answer = "Making a shortlist"
        detail = (
            f"The tenth of rows that it rates likeliest to be {label} holds "
            f"{_share(found / evaluation.totals[rare])} of all {label} rows. In that tenth "
            f"{_share(found / tenth.rows)} are {label}, against {percent(shares[rare])} overall."
        )
    elif deciles:
        detail = (
            f"{right} In the tenth that it rates likeliest, {_share(deciles[0].rate)} are "
            f"{quoted(outcome.positive)}; in the least likely tenth, {_share(deciles[-1].rate)}."
        )
    else:
        detail = f"{right} {_hardest_class(decision, outcome)}".strip()
    if answer == "Ranking rows":
        detail = f"Go by its probabilities, not its labels. {detail}"
    return Statement("What is it good for?", answer, detail, [])


def _share(share: float) -> str:
    """Interpolated counts carry rounding error, which `percent` would print as 100.000%."""
    return percent(round(share, 9) + 0.0)


def _hardest_class(decision: Decision, outcome: Outcome) -> str:
    present = decision.evaluation.totals.nonzero()[0]
    hardest = min(present, key=decision.recall.item)
    found, label = decision.recall[hardest], quoted(outcome.classes[hardest])
    return f"The hardest class is {label}: it finds {percent(found)} of those." * bool(found < 1)


def testing_sentence(evaluation: Evaluation) -> str:
    """How the rows were kept from the model, for someone who uploaded exactly those rows."""
    # A row of counts is tested as that many cases.
    rows = counted(evaluation.n, "case" if evaluation.n > evaluation.table.n_rows else "row")
    match evaluation.splitter:
        case CrossValidation(group=group, has_copies=has_copies):
            without = "that row or its copies" if has_copies else "that row"
            without = f"any row of that {quoted(group)}" if group else without
            return (
                f"Tested on {rows} of your file: each was predicted by a copy of the model trained "
                f"without {without} (cross-validation)."
            )
        case LatestPeriod(column, first_day) | ForwardInTime(column, first_day):
            return (
                f"Tested on {rows} with {quoted(column)} from {date_text(first_day)}: each was "
                "predicted by a copy of the model trained on earlier rows only."
            )
        case LabelledFile():
            tested, seen = (
                f"Tested on {rows} of {quoted(evaluation.table.name)}",
                evaluation.share_seen,
            )
            if not seen:
                return f"{tested}, which the model had not seen."
            share = "them" if seen == 1 else f"about {seen:.0%} of them"
            return f"{tested}. The model was trained on {share}, so the scores flatter it."
