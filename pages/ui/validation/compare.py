"""Two runs or saved models side by side, always on the same rows."""

from collections.abc import Sequence

import streamlit as st

from logit_lab.comparison import Comparison, compare_recipes
from logit_lab.reporting.exports.reports import REPORTS
from logit_lab.reporting.exports.validation_reports import comparison_report
from logit_lab.reporting.saved import is_finished
from logit_lab.reporting.validation import comparison as phrases
from logit_lab.reporting.validation.charts import comparison_charts
from logit_lab.storage.settings import recipe_from
from pages.ui.session import get_session, memoize
from pages.ui.show import show_charts, show_grid, show_heading, show_text
from pages.ui.validation.waiting import on_request
from pages.ui.widgets import download, lazy_section


def compare_runs() -> None:
    """Draw the choice of two finished runs on this table, and their comparison on request."""
    session = get_session()
    if (inputs := session.inputs) is None:
        return
    table, _, test = inputs.arguments
    runs = {
        f"Run {run.number}": run
        for run in session.runs
        if run.table == table.digest and is_finished(run)
    }
    if len(runs) < 2:
        return
    show_heading("Which run is better?")
    numbers, names = "-".join(runs), []
    for place, label, default in zip(st.columns(2), ("This run", "Against"), (-1, -2), strict=True):
        names.append(
            place.selectbox(
                label,
                runs,
                len(runs) + default,
                lambda name: f"{name}: {runs[name].settings}",
                key=f"compare-{label}-{numbers}",
            )
        )
    if names[0] == names[1]:
        return show_text("Choose two different runs.")
    first, second = (recipe_from(runs[name].recipe) for name in names)
    comparison = on_request(
        "compared-runs",
        "Compare them on the same rows",
        (table, test, first, second),
        table,
        lambda report: compare_recipes(table, first, second, test, report),
    )
    if comparison is not None:
        show_comparison(comparison, names)


def show_comparison(comparison: Comparison, names: Sequence[str]) -> None:
    """Draw the verdict and the paired differences, with the settings and curves folded beneath."""
    with st.container(border=True):
        show_text(phrases.comparison_sentence(comparison, names))
    show_grid(phrases.differences_grid(comparison, names), titled=False)
    if ratio := phrases.likelihood_ratio_sentence(comparison):
        show_text(ratio)

    def details() -> None:
        if settings := phrases.settings_grid(comparison, names):
            show_grid(settings, titled=False)
        show_charts(memoize("overlaid", comparison_charts, comparison, names))

    lazy_section("Their settings and curves", "overlaid", details)
    page = REPORTS[".html"]
    download(
        "Download the comparison",
        "comparison.html",
        page.mime,
        lambda: page.write(comparison_report(comparison, names)),
    )
