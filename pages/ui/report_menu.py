"""The menu of reports to download."""

from functools import partial
from pathlib import PurePath
from typing import Literal

import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.exports.reports import REPORTS
from pages.ui.show import fix_button
from pages.ui.widgets import download


def report_menu(analysis: Analysis, primary: bool = False) -> None:
    """Draw a download button for each report format, and the way to intervals for a paper."""
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    with st.popover("Download a report", type=kind, icon=":material/download:"):
        for suffix, report in REPORTS.items():
            name = f"{PurePath(analysis.table.name).stem}-report{suffix}"
            download(report.label, name, report.mime, partial(report.build, analysis))
            st.caption(report.about)
        if fix := Explanation(analysis).interval_fix:
            st.caption("For a paper: this model's odds ratios have no intervals or p-values.")
            fix_button(fix, "fix-report", retrain=True)
