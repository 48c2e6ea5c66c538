"""Drawing messages, tables and charts, with the user's text kept as text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from logit_lab.findings import Finding, Fix, InputError
from logit_lab.reporting.grid import Grid
from pages.ui.session import get_session, guarded, weak_callback
from pages.ui.training import start_training
from pages.ui.widgets import download

if TYPE_CHECKING:
    from logit_lab.evaluation.decision import Decision
    from logit_lab.reporting.figures.style import Chart

# Streamlit rewrites these even when escaped: links, :emoji: and :colour[...] codes, and arrows.
_REWRITTEN = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)
_PICTURES = {
    "svg": ("SVG, for editing or any size", "image/svg+xml"),
    "png": ("PNG, at 300 dpi", "image/png"),
}
_MOST_TABLE_ROWS = 12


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


def show_grid(grid: Grid, titled: bool = True, height: Any = None) -> None:
    """Draw a table of results and its note."""
    if titled:
        show_heading(grid.title)
    right = {name: st.column_config.TextColumn(alignment="right") for name in grid.formats}
    n_rows = len(next(iter(grid.columns.values())))
    height = height or ("content" if n_rows <= 80 else 900)
    st.dataframe(grid.texts(), hide_index=True, column_config=right, height=height, alt=grid.title)
    if grid.note:
        show_caption(grid.note)


def show_table(grid: Grid) -> None:
    """Draw a short table whose cells wrap, so that a phone shows every column."""
    cells = {escape_markdown(k): [*map(escape_markdown, v)] for k, v in grid.texts().items()}
    if len(next(iter(cells.values()))) > _MOST_TABLE_ROWS and not grid.is_whole:
        return show_grid(grid, height=280)
    with st.container(key=f"numbers-{_slug(grid.title)}" if grid.formats else None, gap="xsmall"):
        show_heading(grid.title)
        st.table(cells, border="horizontal", hide_index=True, alt=grid.title)
        if grid.note:
            show_caption(grid.note)


def show_rows(frame: Any, n_rows: int, **options: Any) -> None:
    """The first rows of a user's table, of `n_rows` in all."""
    st.container(key="preview").dataframe(frame, alt="The first rows", **options)
    if len(frame) < n_rows:
        st.caption(f"The first {len(frame):,} of {n_rows:,} rows.")


def show_chart(
    chart: Chart, titled: bool = True, key: str | None = None, height: int | None = None
) -> None:
    """Draw a chart, with its caption and the menu that saves it for a paper."""
    key = key or chart.title
    with st.container(key=f"chart-{key}", gap="xxsmall"):
        if titled:
            show_heading(chart.title)
        config = {"displayModeBar": False}
        st.plotly_chart(
            chart.figure, height=height or "content", config=config, key=key, alt=chart.title
        )
        with st.container(horizontal=True, gap="xxsmall"):
            show_caption(chart.caption)
            with st.popover("Save", type="tertiary", icon=":material/download:"):
                st.caption("This chart, redrawn in a journal's style.")
                for format, (label, mime) in _PICTURES.items():
                    name, build = f"{_slug(chart.title)}.{format}", partial(_picture, chart, format)
                    download(label, name, mime, build, key=f"{format}-{key}")


def preload_charts() -> None:
    """An unseen chart makes Streamlit load its plotly.js, which takes over half a second."""
    with st.container(key="unseen-chart"):
        st.plotly_chart({"data": [{"type": "scatter"}], "layout": {"template": {}}})


def _picture(chart: Chart, format: Any) -> bytes:
    from logit_lab.reporting.figures.journal import chart_file

    return chart_file(chart, format)


def _slug(title: str) -> str:
    return re.sub(r"\W+", "-", title).strip("-").lower()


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
        with st.container(horizontal=True, vertical_alignment="center"):
            words = st.container()
            if finding.severity == "warning":
                words.warning(escape_markdown(finding.message), icon=":material/warning:")
            else:
                words.caption(f":material/info: {escape_markdown(finding.message)}")
            if finding.fix:
                fix_button(finding.fix, f"fix-{finding.code}-{number}", retrain, is_urgent(finding))


def is_urgent(finding: Finding) -> bool:
    """Whether its fix is the page's next step, as the results may mean nothing without it."""
    return finding.fix is not None and finding.code in ("outcome-leak", "frequency-table")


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
    action = weak_callback(f"button-{options.get('key', label)}", action)
    st.button(escape_markdown(label), on_click=guarded(action), **options)


def fix_button(fix: Fix, key: str, retrain: bool, primary: bool = False) -> None:
    """A button that applies a fix to the recipe."""

    def mend() -> None:
        get_session().mend(fix.changes)
        if retrain:
            start_training()

    label = fix.label + " and train again" * retrain
    kind = "primary" if primary else "secondary"
    button(label, mend, key=key, type=kind, icon=":material/build:", wrap=True)
