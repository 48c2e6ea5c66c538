"""Drawing messages, tables and charts, with the user's text kept as text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import streamlit as st

from logit_lab.findings import Finding, Fix, InputError
from logit_lab.reporting.grid import Grid
from pages.ui.session import get_session, guarded
from pages.ui.training import start_training

if TYPE_CHECKING:
    from logit_lab.evaluation.decision import Decision
    from logit_lab.reporting.figures.style import Chart

# Streamlit rewrites these even when escaped: links, :emoji: and :colour[...] codes, and arrows.
_REWRITTEN = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)


def escape_markdown(text: object) -> str:
    """Plain text, made safe wherever Streamlit reads Markdown."""
    parted = _REWRITTEN.sub("\N{WORD JOINER}", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", parted)


def show_text(text: object) -> None:
    """Draw plain text as a paragraph."""
    st.markdown(escape_markdown(text))


def show_caption(text: object) -> None:
    """Draw plain text as small print."""
    st.caption(escape_markdown(text))


def show_heading(text: object) -> None:
    """Draw plain text as a subheading."""
    st.subheader(escape_markdown(text), anchor=False)


def show_grid(grid: Grid, titled: bool = True) -> None:
    """Draw a table of results and its note."""
    if titled:
        show_heading(grid.title)
    right = {name: st.column_config.TextColumn(alignment="right") for name in grid.formats}
    n_rows = len(next(iter(grid.columns.values())))
    height: Any = "content" if n_rows <= 80 else 900
    st.dataframe(grid.texts(), hide_index=True, column_config=right, height=height, alt=grid.title)
    if grid.note:
        show_caption(grid.note)


def show_rows(frame: Any, n_rows: int, **options: Any) -> None:
    """The first rows of a user's table, of `n_rows` in all."""
    st.dataframe(frame, alt="The first rows", **options)
    if len(frame) < n_rows:
        st.caption(f"The first {len(frame):,} of {n_rows:,} rows.")


def show_chart(chart: Chart, titled: bool = True, key: str | None = None) -> None:
    """Draw a chart and its caption."""
    if titled:
        show_heading(chart.title)
    picture = {"format": st.session_state.get("picture-format", "png"), "scale": 2}
    picture["filename"] = re.sub(r"\W+", "-", chart.title).strip("-").lower()
    config = {"displaylogo": False, "toImageButtonOptions": picture}
    config["modeBarButtonsToRemove"] = ["select2d", "lasso2d", "autoScale2d"]
    st.plotly_chart(chart.figure, config=config, key=key or chart.title, alt=chart.title)
    show_caption(chart.caption)


def show_charts(charts: Sequence[Chart]) -> None:
    """Draw charts side by side, in pairs."""
    for start in range(0, len(charts), 2):
        pair = charts[start : start + 2]
        for column, chart in zip(st.columns(len(pair), gap="medium"), pair, strict=True):
            with column:
                show_chart(chart)


def show_scores(decision: Decision) -> None:
    """Draw the headline metrics with their intervals."""
    from logit_lab.reporting.performance import headline_scores

    scores = headline_scores(decision)
    for column, (name, score, spec, meaning) in zip(st.columns(3), scores, strict=False):
        with column.container(border=True, gap=None):
            st.metric(name, format(score.value, spec), help=meaning)
            st.caption(f"Likely between {score.low:{spec}} and {score.high:{spec}} (95% interval)")


def show_findings(findings: Iterable[Finding], retrain: bool = False) -> None:
    """Draw findings and their fixes. With `retrain`, a fix also trains the model again."""
    for number, finding in enumerate(findings):
        if finding.severity == "warning":
            st.warning(escape_markdown(finding.message), icon=":material/warning:")
        else:
            st.caption(f":material/info: {escape_markdown(finding.message)}")
        if finding.fix:
            fix_button(finding.fix, f"fix-{finding.code}-{number}", retrain)


def show_error(error: InputError, retrain: bool = False) -> None:
    """Draw an error and its fix."""
    st.error(escape_markdown(error), icon=":material/error:")
    if error.fix:
        fix_button(error.fix, f"fix-error-{retrain}", retrain)


def show_last_error(retrain: bool = True) -> None:
    """Why the visitor's last action failed, if it did. It is shown once."""
    session = get_session()
    if session.error is not None:
        show_error(session.error, retrain)
        session.error = None


def button(label: str, action: Callable[..., object], **options: Any) -> None:
    """A button whose label is plain text, and whose action's failure is shown as a message."""
    st.button(escape_markdown(label), on_click=guarded(action), **options)


def fix_button(fix: Fix, key: str, retrain: bool) -> None:
    """A button that applies a fix to the recipe."""

    def mend() -> None:
        get_session().mend(fix.changes)
        if retrain:
            start_training()

    button(fix.label + " and train again" * retrain, mend, key=key, icon=":material/build:")
