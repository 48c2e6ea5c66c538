"""The reports that an analysis can be saved as. Each loads its library only when it is built."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis
    from logit_lab.reporting.exports.contents import Report

_OFFICE = "application/vnd.openxmlformats-officedocument"


@dataclass(frozen=True)
class ReportFormat:
    """A report's file format. `module` names the module whose `write` makes it."""

    label: str
    about: str
    mime: str
    module: str

    def build(self, analysis: "Analysis") -> bytes:
        """The bytes of a trained model's report."""
        return self.write(import_module(f"{__package__}.contents").build_report(analysis))

    def write(self, report: "Report") -> bytes:
        """The bytes of any report."""
        return import_module(f"{__package__}.{self.module}").write(report)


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
