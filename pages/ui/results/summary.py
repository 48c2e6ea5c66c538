"""The three statements at the top of Results, side by side."""

import numpy as np
import streamlit as st

from logit_lab.reporting.validation.scores import GRADES
from logit_lab.storage.results_schema import Statement, Summary
from pages.ui.show import escape_markdown, show_caption, show_text


def show_summary(summary: Summary) -> None:
    """Draw how good the model is, what it is good for, what matters most, and how it was tested."""
    with st.container(key="verdict", gap="xsmall"):
        statements = summary.quality, summary.use, summary.drivers
        for card, statement in zip(st.columns([8, 8, 9], border=True), statements, strict=True):
            with card.container(gap="xxsmall"):
                _show_statement(statement)
                if statement is summary.quality and summary.auc is not None:
                    st.html(_scale(summary.auc))
        show_caption(summary.testing)


def _show_statement(statement: Statement) -> None:
    show_caption(statement.question)
    st.header(escape_markdown(statement.answer), anchor=False)
    show_text(statement.detail)
    if statement.points:
        st.markdown("\n".join(f"1. {escape_markdown(point)}" for point in statement.points))


def _scale(auc: float) -> str:
    """The grades from guessing to perfect, with a mark at the model's place."""
    bands = (
        f"<span>{100 * least:.0f} {word}</span>" if least else "<span>50 guessing</span>"
        for least, word in sorted(GRADES.items())
    )
    place = np.clip(200 * (round(auc, 2) - 0.5), 0, 100)
    return f'<div class="scale"><b style="left: {place:.0f}%"></b>{"".join(bands)}</div>'
