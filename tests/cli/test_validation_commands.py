"""`evaluate`, `compare`, and the flags of `fit` that validate."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from logit_lab.cli import main


@pytest.fixture
def run(capfd, tmp_path, monkeypatch, generate):
    monkeypatch.chdir(tmp_path)
    frame = generate(900).assign(id=[f"c{i}" for i in range(900)])
    frame[:500].to_csv("old.csv", index=False)
    frame[500:].to_csv("new.csv", index=False)
    frame[500:].drop(columns="y").to_csv("open.csv", index=False)
    frame[:499:-1][["id", "y"]].to_csv("late.csv", index=False)

    def command(*arguments, status=0):
        assert main(arguments) == status
        out, error = capfd.readouterr()
        return error if status else json.loads(out) if "--json" in arguments else out

    command("fit", "old.csv", "--target", "y", "--goal", "explain", "--model", "full.json")
    command.frame = frame[500:]
    return command


def test_a_saved_model_scores_as_on_a_test_file(run):
    given = ("--by", "city", "--json")
    tested = run(
        "fit", "old.csv", "--target", "y", "--goal", "explain", "--test", "new.csv", *given
    )
    found = run("evaluate", "full.json", "new.csv", *given)
    assert found["validation"] == tested["validation"]
    assert sum(segment["rows"] for segment in found["validation"]["segments"]) == 400
    assert {line["column"] for line in found["drift"]} == {"age", "dose", "city"}


def test_later_outcomes_give_the_same_scores_and_none_give_drift_alone(run):
    joined = run(
        "evaluate", "full.json", "open.csv", "--outcomes", "late.csv", "--id", "id", "--json"
    )
    assert (
        joined["validation"]["auc"]
        == run("evaluate", "full.json", "new.csv", "--json")["validation"]["auc"]
    )
    alone = run("evaluate", "full.json", "open.csv", "--json")
    assert alone["validation"] is None and alone["drift"] == joined["drift"]
    assert "--outcomes" in run("evaluate", "full.json", "open.csv", "--by", "city", status=2)


def test_recalibration_saves_a_model_that_expects_what_was_seen(run):
    run("evaluate", "full.json", "new.csv", "--recalibrate", "level.json")
    found = run("evaluate", "level.json", "new.csv", "--json")["validation"]
    assert found["expected"] == pytest.approx(found["observed"])
    assert "recalibrated on “new.csv”" in run("evaluate", "level.json", "new.csv")


def test_two_models_are_compared(run):
    run(
        "fit",
        "old.csv",
        "--target",
        "y",
        "--goal",
        "explain",
        "--use",
        "age",
        "--model",
        "age.json",
    )
    found = run("compare", "full.json", "age.json", "new.csv", "--json")
    alone = roc_auc_score(run.frame.y, run.frame.age)
    assert found["auc_difference"] == pytest.approx(
        found["models"][0]["auc"] - max(alone, 1 - alone)
    )
    assert np.mean(found["interval"]) == pytest.approx(found["auc_difference"])
    assert found["likelihood_ratio"]["df"] == 3


@pytest.mark.parametrize(
    "command", [("evaluate", "full.json"), ("compare", "full.json", "full.json")]
)
def test_both_write_every_kind_of_report(run, command):
    run(*command, "new.csv", "--report", "r.html", "--report", "r.docx", "--report", "r.xlsx")
    assert "Ranking (AUC)" in Path("r.html").read_text("utf-8")
    assert any(name.endswith(".png") for name in zipfile.ZipFile("r.docx").namelist())
    assert b"Ranking (AUC)" in zipfile.ZipFile("r.xlsx").read("xl/sharedStrings.xml")


def test_the_bootstrap_lowers_the_apparent_scores(run):
    found = run(
        "fit", "old.csv", "--target", "y", "--goal", "explain", "--bootstrap", "200", "--json"
    )
    found = found["validation"]["bootstrap"]
    assert found["auc"] < found["apparent"]["auc"] and found["calibration_slope"] < 1
