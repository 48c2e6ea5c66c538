"""The Results page's cut-off: by hand, or from what matters to the visitor."""

from dataclasses import replace
from typing import Any

import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.evaluation.decision import Decision, overlooked_class
from logit_lab.findings import quoted
from logit_lab.modelling import cutoff_rules as rules
from logit_lab.reporting.figures.value import value_charts
from logit_lab.reporting.performance import (
    cutoff_sentence,
    flags_sentence,
    overlooked_sentence,
    value_grid,
)
from pages.ui.session import get_session
from pages.ui.show import (
    button,
    escape_markdown,
    show_caption,
    show_charts,
    show_grid,
    show_heading,
    show_last_error,
    show_text,
)
from pages.ui.widgets import bind, dropdown

_RULE_TITLES = {
    rules.Fixed: "By hand",
    rules.Action: "By what acting costs and earns",
    rules.ErrorCosts: "By the cost of each mistake",
    rules.Capacity: "By how many cases we can handle",
    rules.Recall: "To find enough true cases (recall)",
    rules.Precision: "To be right often enough (precision)",
    rules.Balanced: "To balance misses and false alarms (F1)",
}
# Each rule's fields, with their labels.
_AMOUNTS: dict[type, dict[str, str]] = {
    rules.Action: {
        "cost": "Cost of acting on a row",
        "success_rate": "Success rate on true cases, %",
        "worth": "Value of a success",
    },
    rules.ErrorCosts: {"false_alarm": "Cost of a false alarm", "miss": "Cost of a miss"},
    rules.Capacity: {"cases": "Cases we can handle", "out_of": "Out of every"},
    rules.Recall: {"share": "True cases to find, %"},
    rules.Precision: {"share": "Flagged rows that must be true, %"},
}
_PERCENT_FIELDS = ("success_rate", "share")


def offer_better_cutoff(analysis: Analysis) -> None:
    """Offer the best-F1 cut-off if the usual one overlooks a rare class."""
    if (rare := overlooked_class(analysis.decision)) is not None:
        show_caption(overlooked_sentence(analysis.decision, analysis.model.outcome))
        label = f"Use a cut-off that finds more {quoted(analysis.model.outcome.classes[rare])}"
        button(label, _use, args=[rules.Balanced()], icon=":material/tune:")


def choose_cutoff(analysis: Analysis) -> None:
    """Draw the cut-off rule's controls."""
    decision, positive = analysis.decision, quoted(analysis.model.outcome.positive)
    rule = decision.rule
    show_heading("Choose which rows to flag (cut-off)")
    kind = bind("rule", type(rule), lambda new: _use(_initial_rule(new, analysis)))
    dropdown(st, "Set the cut-off", _RULE_TITLES, **kind)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for field, label in _AMOUNTS.get(type(rule), {}).items():
            _amount(rule, field, label)
    label = f"Call a row {escape_markdown(positive)} from this probability up (cut-off)"
    by_hand = bind("cutoff", decision.cutoff, lambda cutoff: _use(rules.Fixed(cutoff)))
    st.slider(label, 0.0, 1.0, step=0.01, **by_hand)
    show_last_error()
    show_text(flags_sentence(decision, analysis.model.outcome))
    if not isinstance(rule, rules.Fixed):
        show_caption(cutoff_sentence(decision))


def show_worth(decision: Decision) -> None:
    """Draw what the cut-off is worth under a cost rule; else the decision curve, on request."""
    if grid := value_grid(decision):
        show_grid(grid)
    if grid or st.toggle("When is acting on it worthwhile? (decision curve)"):
        show_charts(value_charts(decision))


def _amount(rule: Any, field: str, label: str) -> None:
    scale = 100 if field in _PERCENT_FIELDS else 1
    key, value = f"{type(rule).__name__}-{field}", getattr(rule, field) * scale
    if isinstance(rule, rules.Capacity):
        count = bind(key, value, lambda new: _use(replace(rule, **{field: new})))
        st.number_input(label, 1, step=1, format="%d", **count)
    else:
        amount = bind(
            key, round(float(value), 10), lambda new: _use(replace(rule, **{field: new / scale}))
        )
        highest = 100.0 if scale == 100 else None
        st.number_input(label, 1e-6, highest, step=1.0, format="%g", **amount)


def _initial_rule(kind: type, analysis: Analysis) -> rules.CutoffRule:
    """The last rule of this kind that was used, or one with amounts to start from."""
    decision, n = analysis.decision, analysis.decision.evaluation.n
    starts: dict[type, tuple] = {
        rules.Fixed: (decision.cutoff,),
        rules.Action: (10.0, 0.5, 100.0),
        rules.ErrorCosts: (1.0, 1.0),
        rules.Capacity: (max(n // 10, 1), n),
        rules.Recall: (0.8,),
        rules.Precision: (max(int(decision.precision[1] * 20), 1) / 20,),
    }
    last = get_session().last_used.get(kind) if kind is not rules.Fixed else None
    return last or kind(*starts.get(kind, ()))


def _use(rule: rules.CutoffRule) -> None:
    session = get_session()
    if session.analysis is not None:
        session.analysis = session.analysis.with_cutoff(rule)
        session.change(cutoff=rule)
        session.last_used[type(rule)] = rule
