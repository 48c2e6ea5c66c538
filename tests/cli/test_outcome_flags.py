import json

import numpy as np
import pytest


def fit(run, *flags):
    status, out, _ = run("fit", "rows.csv", "--json", *flags)
    assert status == 0
    return json.loads(out)


def test_ordered_and_at_least(run, rows):
    rows["y"] = np.array(["cold", "mild", "hot"])[np.digitize(rows.age / 10 + 2 * rows.y, [5, 6.5])]
    rows.to_csv("rows.csv", index=False)
    order = ("--target", "y", "--ordered", "cold", "mild", "hot")
    result = fit(run, *order, "--goal", "explain")
    assert [term["column"] for term in result["terms"]] == ["age", "dose", "city", "city"]
    assert result["terms"][0]["coefficient"] > 0
    assert result["thresholds"][0] < result["thresholds"][1]
    assert 0.5 < result["validation"]["within_one"] <= 1
    assert fit(run, *order, "--at-least", "mild")["positive"] == "mild or above"


@pytest.mark.parametrize(("flags", "count"), [((), 20), (("7",), 7)])
def test_impute(run, rows, flags, count):
    rows.loc[:19, "dose"] = np.nan
    rows.to_csv("rows.csv", index=False)
    result = fit(run, "--impute", *flags)
    assert result["rows"]["used"] == 300
    assert result["imputation"]["imputations"] == count
    assert result["imputation"]["complete_rows"] == 280


def test_trials(run, rows):
    rows.assign(asked=3).to_csv("rows.csv", index=False)
    result = fit(run, "--target", "y", "--trials", "asked")
    assert result["validation"]["report"]["yes"]["support"] == rows.y.sum()
    assert result["validation"]["rows"] == 900
