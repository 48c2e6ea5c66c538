"""The reports that an analysis can be saved as. Each loads its library only when it is built."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis

_OFFICE = "application/vnd.openxmlformats-officedocument"


@dataclass(frozen=True)
class ReportFormat:
    """A report's file format. `module` names the module whose `build` writes it."""

    label: str
    about: str
    mime: str
    module: str

    def build(self, analysis: "Analysis") -> bytes:
        """The report's bytes."""
        return import_module(f"logit_lab.reporting.exports.{self.module}").build(analysis)


REPORTS = {
    ".html": ReportFormat(
        "Report (HTML)",
        "Everything with its charts, in one file that opens offline and prints well.",
        "text/html",
        "web_page",
    ),
    ".docx": ReportFormat(
        "Tables for a paper (Word)",
        "Journal-style tables, figures and a methods paragraph, ready to edit.",
        f"{_OFFICE}.wordprocessingml.document",
        "word",
    ),
    ".xlsx": ReportFormat(
        "Calculator and tables (Excel)",
        "The tables, and a sheet that scores new rows without this app.",
        f"{_OFFICE}.spreadsheetml.sheet",
        "excel.workbook",
    ),
}
