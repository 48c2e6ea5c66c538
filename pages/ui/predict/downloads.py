"""The buttons that download a table of rows."""

from collections.abc import Callable

import pyarrow as pa

from logit_lab.reading import Table
from logit_lab.reporting.exports.reports import REPORTS
from logit_lab.reporting.exports.rows_csv import predictions_csv
from logit_lab.reporting.exports.rows_xlsx import MAX_ROWS, predictions_xlsx
from pages.ui.widgets import download

_MAX_EXCEL_COLUMNS = 16_000


def download_rows(
    name: str, source: Table, build: Callable[[], pa.Table], primary: bool = True
) -> None:
    """Draw the download as CSV and, if the rows of `source` fit a sheet, for Excel."""
    kind = "primary" if primary else "secondary"
    download(
        "Download CSV",
        f"{name}.csv",
        "text/csv",
        lambda: predictions_csv(build(), True),
        type=kind,
        key=f"csv-{name}",
    )
    if source.n_rows <= MAX_ROWS and len(source.columns) <= _MAX_EXCEL_COLUMNS:
        mime = REPORTS[".xlsx"].mime
        download(
            "Download for Excel",
            f"{name}.xlsx",
            mime,
            lambda: predictions_xlsx(build()),
            key=f"xlsx-{name}",
        )
