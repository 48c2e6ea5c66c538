import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit


def test_fewer_columns(run, rows):
    fit = json.loads(run("fit", "rows.csv", "--max-columns", 2, "--column-curve", "--json")[1])
    curve = fit["column_curve"]
    assert {c["name"] for c in fit["columns"] if c["used"]} == set(curve["order"][:2])
    assert curve["scores"][1]["log_loss"] == pytest.approx(fit["validation"]["log_loss"])
    assert curve["scores"][-1] == fit["full_model"]


def test_a_points_score_from_flags_to_predictions(run, rows):
    scale = ("--base-score", 700, "--base-odds", 9, "--double-odds", 30)
    outputs = ("--card", "card.html", "--model", "m.json", "--json")
    fit = json.loads(run("fit", "rows.csv", "--band-edges", "age=60,42.5", *scale, *outputs)[1])
    points = fit["points"]
    bands = [line["value"] for line in points["card"] if line["column"] == "age"]
    assert bands == ["under 42.5", "42.5 to under 60", "60 or more"]
    assert all(band in Path("card.html").read_text("utf-8") for band in bands)
    scored = pd.read_csv(io.StringIO(run("predict", "m.json", "rows.csv")[1]))
    assert scored.probability.to_numpy() == pytest.approx(
        expit(-np.log(9) - (scored.points.to_numpy() - 700) * np.log(2) / 30), abs=1e-4
    )
    status, text, _ = run(
        "fit", "rows.csv", "--like", "m.json", "--points-scale", "small", "--band-edges", "age=",
        "--card", "card.html",
    )  # fmt: skip
    assert (status, "42.5" in text, "The total runs from 0 to" in text) == (0, False, True)


def test_only_a_points_score_has_a_card(run, rows):
    status, _, error = run("fit", "rows.csv", "--shape", "straight", "--card", "card.html")
    assert (status, "Only a points score" in error, Path("card.html").exists()) == (2, True, False)
