"""How the model did, as sentences and tables."""

import numpy as np

from logit_lab.evaluation.decision import Decision, overlooked_class
from logit_lab.evaluation.metrics import Estimate
from logit_lab.findings import counted, percent, quoted
from logit_lab.modelling import cutoff_rules as rules
from logit_lab.modelling.cutoff_rules import DEFAULT_CUTOFF
from logit_lab.modelling.outcome import Outcome
from logit_lab.reporting.description import testing_phrase
from logit_lab.reporting.grid import Columns, Grid


def accuracy_sentence(decision: Decision, outcome: Outcome) -> str:
    """The accuracy, beside that of always guessing the commonest class."""
    totals, accuracy = decision.evaluation.totals, decision.accuracy.value
    common, guess = quoted(outcome.classes[totals.argmax()]), totals.max() / totals.sum()
    looks_equal = f"{accuracy:.1%}" == f"{guess:.1%}" and f"{accuracy:.3%}" != f"{guess:.3%}"
    spec = ".3%" if looks_equal else ".1%"
    return (
        f"It gets {accuracy:{spec}} of rows right (accuracy), against {guess:{spec}} for always "
        f"guessing {common}."
    )


def overlooked_sentence(decision: Decision, outcome: Outcome) -> str:
    """That the usual cut-off misses most of a rare class, if it does."""
    if (rare := overlooked_class(decision)) is None:
        return ""
    return (
        f"{quoted(outcome.classes[rare])} is rare, and the usual cut-off of 0.5 finds only "
        f"{percent(decision.recall[rare])} of those rows."
    )


def flags_sentence(decision: Decision, outcome: Outcome) -> str:
    """What the cut-off flags and finds, and under a cost rule what that is worth."""
    flagged = decision.confusion[:, 1].sum()
    sentence = (
        f"At a cut-off of {decision.rounded_cutoff}, it flags {counted(round(flagged), 'row')} as "
        f"{quoted(outcome.positive)}"
    )
    if flagged:
        sentence += (
            f": {percent(decision.precision[1])} of them rightly, which finds "
            f"{percent(decision.recall[1])} of all true cases"
        )
    return f"{sentence}. {_value_sentence(decision)}".strip()


def never_pays(decision: Decision) -> bool:
    """Whether, under a cost rule, no cut-off beats doing nothing on the tested rows."""
    table, rule = decision.evaluation.threshold_tables.get(1), decision.rule
    if table is None or not isinstance(rule, rules.CostRule):
        return False
    return bool(rule.value(table.hits, table.false_alarms).max() <= 0)


def amount(value: float) -> str:
    """A number that the user typed, in full and without binary rounding error."""
    return f"{value:,.10f}".rstrip("0").rstrip(".") if value < 1e3 else f"{value:,.15g}"


def headline_scores(decision: Decision) -> list[tuple[str, Estimate, str, str]]:
    """Each score's name, estimate, format and meaning."""
    evaluation = decision.evaluation
    shares = evaluation.totals[evaluation.totals > 0] / evaluation.totals.sum()
    ranking = (
        "How often a true case gets a higher probability than another row. Guessing gives 0.5."
    )
    error = (
        "How far the probabilities are from what happened; lower is better. Giving every row the "
        f"overall shares scores {abs(shares @ np.log(shares)):.3f}."
    )
    scores = [
        (
            "Rows right (accuracy)",
            decision.accuracy,
            ".1%",
            "The share of rows classified rightly.",
        ),
        ("Ranking (AUC)", evaluation.auc, ".3f", ranking),
        ("Probability error (log-loss)", evaluation.log_loss, ".3f", error),
    ]
    return [(name, score, spec, meaning) for name, score, spec, meaning in scores if score]


def scores_grid(decision: Decision) -> Grid:
    """The headline scores with their intervals."""
    scores = headline_scores(decision)
    columns: Columns = {
        "Score": [name for name, *_ in scores],
        "Value": [score.value for _, score, *_ in scores],
        "95% from": [score.low for _, score, *_ in scores],
        "95% to": [score.high for _, score, *_ in scores],
    }
    formats = dict.fromkeys(list(columns)[1:], ".3f")
    return Grid("Scores", columns, formats, f"Tested by {testing_phrase(decision.evaluation)}.")


def classification_report(decision: Decision, outcome: Outcome) -> Grid:
    """Precision, recall and F1 by class, as scikit-learn reports them."""
    support = decision.evaluation.totals
    present = (support > 0) | (decision.confusion.sum(axis=0) > 0)

    def with_averages(scores: np.ndarray) -> list[float]:
        return [*scores[present], scores[present].mean(), scores @ support / support.sum()]

    names = [label for label, shown in zip(outcome.classes, present, strict=True) if shown]
    columns: Columns = {
        "Class": [*names, "Macro average", "Weighted average"],
        "Precision": with_averages(decision.precision),
        "Recall": with_averages(decision.recall),
        "F1": with_averages(decision.f1),
        "Rows": [*support[present], support.sum(), support.sum()],
    }
    return Grid(
        "Classification report",
        columns,
        {"Precision": ".2f", "Recall": ".2f", "F1": ".2f", "Rows": ",.0f"},
        "Precision: of the rows given a class, the share that truly have it. Recall: of the rows "
        "that truly have it, the share found. F1 blends the two. "
        + accuracy_sentence(decision, outcome),
    )


def confusion_grid(decision: Decision, outcome: Outcome) -> Grid:
    """The confusion matrix."""
    counts = {
        f"Predicted {label}": decision.confusion[:, i].tolist()
        for i, label in enumerate(outcome.classes)
    }
    columns = {"Truly": outcome.classes, **counts}
    return Grid("Right and wrong (confusion matrix)", columns, dict.fromkeys(counts, ",.0f"))


def cutoff_sentence(decision: Decision) -> str:
    """The cut-off, and how it was set."""
    rule, evaluation = decision.rule, decision.evaluation
    # A fixed model brings its cut-off along, however that was first set.
    is_given = evaluation.instability is None and isinstance(rule, rules.Fixed)
    how = "" if is_given and rule != rules.Fixed() else f": {_rule_phrase(rule)}"
    sentence = f"The cut-off is {decision.rounded_cutoff}{how}."
    if fair := decision.cross_fitted:
        return (
            f"{sentence} It was tuned on the tested rows. On others, expect it to find about "
            f"{percent(fair.recall[1])} of true cases, with {percent(fair.precision[1])} of its "
            "flags right."
        )
    return sentence


def _rule_phrase(rule: rules.CutoffRule) -> str:
    match rule:
        case rules.Fixed(cutoff):
            return "the usual one" if cutoff == DEFAULT_CUTOFF else "set by hand"
        case rules.ErrorCosts(false_alarm, miss):
            return (
                f"cheapest when a false alarm costs {amount(false_alarm)} and a miss {amount(miss)}"
            )
        case rules.Action(cost, success_rate, worth):
            return (
                f"most valuable when acting costs {amount(cost)} and succeeds for "
                f"{percent(success_rate)} of true cases, each worth {amount(worth)}"
            )
        case rules.Capacity(cases, out_of):
            return f"set to flag {cases:,} rows in {out_of:,}"
        case rules.Recall(share):
            return f"set to find {percent(share)} of true cases"
        case rules.Precision(share):
            return f"set so that {percent(share)} of flagged rows are true cases"
    return "set to balance misses and false alarms (best F1)"


def value_grid(decision: Decision) -> Grid | None:
    """What acting at this cut-off is worth on the tested rows, beside the plain alternatives."""
    if decision.net_values is None or never_pays(decision):
        return None
    flagged, values = decision.net_values
    choices = [f"Rows from {decision.rounded_cutoff}", "Rows from 0.5", "All", "None"]
    columns = {"Act on": choices, "Rows": flagged.tolist(), "Net value": values.tolist()}
    note = f"On the {counted(decision.evaluation.n, 'tested row')}, against acting on none."
    return Grid("What acting is worth", columns, {"Rows": ",.0f", "Net value": ",.0f"}, note)


def _value_sentence(decision: Decision) -> str:
    if decision.net_values is None:
        return ""
    if never_pays(decision):
        return "At these amounts acting never pays: at any cut-off it costs at least what it earns."
    chosen, usual, *_ = decision.net_values[1]
    return f"On the tested rows that is worth {chosen:,.0f}, against {usual:,.0f} at 0.5."
