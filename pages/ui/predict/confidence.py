"""The choice of how right the unchecked rows must be, and the confidence that this takes."""

import math
from functools import partial

import streamlit as st

from logit_lab.evaluation.confidence import confidence_for
from logit_lab.evaluation.decision import Decision
from logit_lab.reporting.review import level_sentence
from pages.ui.session import get_session, memoize
from pages.ui.widgets import bind


def ask_for_accuracy() -> None:
    """Draw the box for the accuracy that the visitor needs."""
    session = get_session()
    st.number_input(
        "Mark unsure rows, so the rest are this % right",
        50,
        99,
        value=None,
        placeholder="Such as 95",
        width=320,
        **bind(
            "needed-accuracy", session.needed_accuracy, partial(setattr, session, "needed_accuracy")
        ),
    )


def least_confidence(decision: Decision) -> tuple[float | None, str]:
    """The confidence under which rows are marked, if an accuracy is chosen, and its sentence."""
    if (needed := get_session().needed_accuracy) is None:
        return None, ""
    level = memoize("confidence-level", confidence_for, decision, needed / 100)
    return level.confidence if level else math.inf, level_sentence(level, needed / 100)
