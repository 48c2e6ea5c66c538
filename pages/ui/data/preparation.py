"""The Data page's list of preparation steps, each of which can be undone."""

import re
from dataclasses import replace
from functools import partial

import streamlit as st

from logit_lab.columns.headings import heading_words
from logit_lab.findings import counted, listed, quoted
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.step_edits import with_step, without_step
from logit_lab.modelling.steps import NotYetKnown, Step
from logit_lab.reporting.preparation import step_sentence
from pages.ui.data.view import View
from pages.ui.session import get_session, weak_callback
from pages.ui.show import button, escape_markdown

_UNDECIDED = re.compile(
    r"(still )?open|pending|ongoing|in (progress|process|review)|under review|undecided|unknown"
    r"|not (yet )?(known|decided)|tb[adc]|to be \w+|(a?wait|outstand)ing.*|current|enrolled|offen"
)


def add_step(view: View, step: Step) -> None:
    """Add a step to the recipe, or raise InputError. A proposed outcome stays the outcome."""
    session = get_session()
    assert session.table is not None
    recipe = replace(session.recipe, target=view.recipe.target)
    session.recipe = with_step(session.table, recipe, step)


def offer_not_yet_known(view: View) -> None:
    """Draw a button for classes such as "Open", which may only say that the outcome is to come."""
    if view.plan is None or view.plan.outcome.ordered:
        return
    classes = view.plan.outcome.classes
    levels = tuple(label for label in classes if _UNDECIDED.fullmatch(heading_words(label)))
    if levels and len(classes) - len(levels) >= 2:
        step = NotYetKnown(view.plan.outcome.name, levels)
        named = listed([quoted(level) for level in levels])
        add = weak_callback("not-yet-known", partial(add_step, view, step))
        button(f"Treat {named} as not yet known: rows to classify", add, icon=":material/build:")


def show_steps(view: View) -> None:
    """Draw the steps so far, if there are any."""
    session = get_session()
    if not session.recipe.steps or session.table is None:
        return
    with st.container(border=True, gap="xsmall"):
        kept = f"{view.table.n_rows:,} of {counted(session.table.n_rows, 'row')} are kept."
        is_filtered = view.table.n_rows < session.table.n_rows
        st.markdown(f"**Your preparation.** {kept * is_filtered}")
        for position, step in enumerate(session.recipe.steps):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(escape_markdown(step_sentence(step)), width="stretch")
                undo, key = partial(_undo, position), f"undo-step-{position}"
                button("Undo", undo, key=key, type="tertiary", icon=":material/undo:")


def _undo(position: int) -> None:
    session = get_session()
    if session.table is not None and position < len(session.recipe.steps):
        carried = without_step(session.table, session.recipe, position)
        session.recipe = carried.recipe
        if replace(carried.dropped, formats=(), ignore=(), include=()) != Recipe():
            st.toast("The steps and settings that rested on it were undone too.")
