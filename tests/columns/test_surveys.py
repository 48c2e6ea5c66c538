"""A survey tool's own columns, in generated exports."""

import pytest

from logit_lab.columns import profile_columns
from logit_lab.reading import read_table

QUALTRICS = "StartDate,Status,IPAddress,Progress,Duration (in seconds),ResponseId,LocationLatitude"


@pytest.mark.parametrize(
    ("headings", "is_export"),
    [
        (QUALTRICS, True),
        ("Respondent ID,Collector ID,Start Date,End Date,IP Address", True),
        ("StartDate,EndDate,Status,Progress,Finished,IPAddress", False),
    ],
)
def test_only_an_exports_own_columns_are_set_aside(headings, is_export):
    names = [*headings.split(","), "age", "renew"]
    rows = (",".join([f"{i % 7}.5"] * len(names)) for i in range(40))
    table = read_table("\n".join([",".join(names), *rows]).encode(), "survey.csv")
    profiles = profile_columns(table)
    aside = [name for name, p in profiles.items() if "not an answer" in p.reason and not p.used]
    assert aside == names[:-2] * is_export
