"""The menu of reports to download."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from logit_lab.analysis import Analysis
from logit_lab.reporting.exports.reports import REPORTS
from pages.ui.widgets import download


def report_menu(analysis: Analysis) -> None:
    """Draw a download button for each report format."""
    with st.popover("Download a report", icon=":material/download:"):
        for suffix, report in REPORTS.items():
            name = f"{PurePath(analysis.table.name).stem}-report{suffix}"
            download(report.label, name, report.mime, partial(report.build, analysis))
            st.caption(report.about)
