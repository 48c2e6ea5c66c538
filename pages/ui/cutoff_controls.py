"""The Results page's cut-off: by hand, or from what matters to the visitor."""

from dataclasses import replace
from typing import Any

import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.evaluation.cutoffs import (
    Action,
    Balanced,
    Capacity,
    CutoffRule,
    ErrorCosts,
    Fixed,
    Precision,
    Recall,
)
from logit_lab.evaluation.decision import overlooked_class
from logit_lab.findings import quoted
from logit_lab.reporting.figures.value import value_charts
from logit_lab.reporting.performance import cutoff_sentence, value_grid
from pages.ui.errors import guarded
from pages.ui.show import md, show_charts, show_grid, show_last_error
from pages.ui.state import work
from pages.ui.widgets import bound

_WAYS = {
    Fixed: "By hand",
    Action: "By what acting costs and earns",
    ErrorCosts: "By the cost of each mistake",
    Capacity: "By how many cases we can handle",
    Recall: "To find enough true cases (recall)",
    Precision: "To be right often enough (precision)",
    Balanced: "To balance misses and false alarms (F1)",
}
_AMOUNTS: dict[type, dict[str, str]] = {
    Action: {
        "cost": "Cost of acting on a row",
        "success_rate": "Success rate on true cases, %",
        "worth": "Value of a success",
    },
    ErrorCosts: {"false_alarm": "Cost of a false alarm", "miss": "Cost of a miss"},
    Capacity: {"cases": "Cases we can handle", "out_of": "Out of every"},
    Recall: {"share": "True cases to find, %"},
    Precision: {"share": "Flagged rows that must be true, %"},
}


def offer_better_cutoff(analysis: Analysis) -> None:
    if (rare := overlooked_class(analysis.decision)) is not None:
        label = f"Use a cut-off that finds more {quoted(analysis.model.outcome.classes[rare])}"
        st.button(md(label), on_click=guarded(_use), args=[Balanced()], icon=":material/tune:")


def choose_cutoff(analysis: Analysis) -> None:
    decision, positive = analysis.decision, quoted(analysis.model.outcome.positive)
    rule, ways = decision.rule, {title: way for way, title in _WAYS.items()}
    with st.container(border=True):
        left, right = st.columns([5, 4], gap="medium")
        left.slider(
            md(f"Call a row {positive} from this probability up (cut-off)"),
            0.0,
            1.0,
            step=0.01,
            **bound("cutoff", decision.cutoff, lambda cutoff: _use(Fixed(cutoff))),
        )
        right.selectbox(
            "Set the cut-off",
            ways,
            **bound("way", _WAYS[type(rule)], lambda title: _use(_first(ways[title], analysis))),
        )
        with st.container(horizontal=True):
            for field, label in _AMOUNTS.get(type(rule), {}).items():
                _amount(rule, field, label)
        show_last_error()
        if not isinstance(rule, Fixed):
            st.write(md(cutoff_sentence(decision)))
        if grid := value_grid(decision):
            show_grid(grid, titled=False)
        if grid or st.toggle("Show the decision curve"):
            show_charts(value_charts(decision))


def _amount(rule: Any, field: str, label: str) -> None:
    scale = 100 if label.endswith("%") else 1
    value = getattr(rule, field) * scale
    whole = isinstance(rule, Capacity)
    st.number_input(
        label,
        1 if whole else 1e-6,
        100.0 if scale == 100 else None,
        step=1 if whole else 1.0,
        format="%d" if whole else "%g",
        **bound(
            f"{type(rule).__name__}-{field}",
            value if whole else float(value),
            lambda new: _use(replace(rule, **{field: new if whole else new / scale})),
        ),
    )


def _first(way: type, analysis: Analysis) -> CutoffRule:
    """A way of setting the cut-off, with amounts to start from."""
    decision, n = analysis.decision, analysis.decision.evaluation.n
    starts: dict[type, tuple] = {
        Fixed: (decision.cutoff,),
        Action: (10.0, 0.5, 100.0),
        ErrorCosts: (1.0, 1.0),
        Capacity: (max(n // 10, 1), n),
        Recall: (0.8,),
        Precision: (max(int(decision.precision[1] * 20), 1) / 20,),
    }
    last = work().rules.get(way) if way is not Fixed else None
    return last or way(*starts.get(way, ()))


def _use(rule: CutoffRule) -> None:
    state = work()
    if state.analysis is not None:
        state.analysis = state.analysis.with_cutoff(rule)
        state.rules[type(rule)] = rule
