"""A few huge numbers get one warning, and mislead no other check."""

import pytest


@pytest.mark.parametrize("huge", [73482910457.3, 4.1e8])
def test_two_huge_rows(explain, generate, huge):
    frame = generate(300)
    frame.loc[:1, ["age", "dose"]], frame.loc[:1, "y"] = huge, [0, 1]
    found = explain(frame, target="y")
    (finding,) = found.analysis.diagnostics
    assert (finding.code, finding.severity) == ("extreme-rows", "warning")
    assert finding.message.startswith("Rows 2 and 3 ")
    assert found.odds_grid.columns["Level"][:2] == ["per 1", "per 1"]
    assert max(found.collinearity_grid.columns["GVIF"]) < 1.5
