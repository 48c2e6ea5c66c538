import csv
import io
import json
import subprocess
import sys

import pytest

TUTORIAL = (
    "--penalty none --scaling none --gradient sum --learning-rate 0.01 --epochs 1000 "
    "--start random --json"
)


@pytest.mark.parametrize(
    ("solver", "weights", "errors", "tolerance"),
    [
        ("batch", (12.6436, 0.70677, -1.68914), (2.45525, 2.45569), 0.002),
        ("stochastic --no-shuffle", (11.44, 0.548, -1.551), (2.707, 2.697), 0.005),
    ],
)
def test_the_tutorial_is_reproduced(run, samples, solver, weights, errors, tolerance):
    files = samples / "tutorial_train.txt", "--test", samples / "tutorial_test.txt"
    result = json.loads(run("fit", *files, *f"{TUTORIAL} --solver {solver}".split())[1])
    assert [term["coefficient"] for term in result["terms"]] == pytest.approx(
        weights, rel=tolerance
    )
    history = dict(zip(result["history"]["epoch"], result["history"]["squared_error"], strict=True))
    assert (history[800], history[900]) == pytest.approx(errors, rel=tolerance)
    assert result["validation"]["confusion"] == [[7, 1], [0, 12]]
    assert not result["converged"]
    assert {term["p_value"] for term in result["terms"]} == {None}


def test_json_has_the_documented_fields(run, samples):
    result = json.loads(
        run(
            "fit",
            samples / "churn.csv",
            "--goal",
            "explain",
            "--json",
            "--reference",
            "plan=Plus",
            "--categorical",
            "support_calls",
            "--ignore",
            "region",
        )[1]
    )
    assert (result["target"], result["classes"], result["positive"]) == (
        "churned",
        ["No", "Yes"],
        "Yes",
    )
    assert (
        result["rows"]["read"]
        == 2000
        > result["rows"]["used"]
        == sum(map(sum, result["validation"]["confusion"]))
    )
    columns = {column["name"]: (column["kind"], column["used"]) for column in result["columns"]}
    assert columns["customer_id"] == ("id", False)
    assert columns["support_calls"] == ("category", True)
    assert columns["region"] == ("category", False)
    assert [term["level"] for term in result["terms"] if term["column"] == "plan"] == [
        "Basic",
        "Premium",
    ]
    assert "incomplete-rows" in {finding["code"] for finding in result["findings"]}


def test_a_saved_cutoff_classifies_every_row_in_order(run, samples, tmp_path):
    model = tmp_path / "model.json"
    assert run("fit", samples / "churn.csv", "--costs", 1, 4, "--model", model)[0] == 0
    status, output, _ = run("predict", model, samples / "churn_new.csv")
    rows = list(csv.DictReader(io.StringIO(output)))
    assert status == 0
    assert [row["customer_id"] for row in rows] == [f"C{i:05}" for i in range(2001, 2201)]
    assert list(rows[0])[-4:] == ["predicted", "probability", "notes", "confidence"]
    assert all((row["predicted"] == "Yes") == (float(row["probability"]) >= 0.2) for row in rows)


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (b"", "", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(200), "", "picture"),
        (b"x,y\n1.5,a\n2.5,a\n3.1,a\n", "", "only “a”"),
        (None, "--solver batch --learning-rate 1000 --scaling none", "too large"),
        (None, "--cutoff 0.3 --target plan", "two classes"),
        (None, "--model no/such/folder.json", "no folder"),
        (None, "--test nowhere.csv", "nowhere.csv"),
    ],
)
def test_bad_input_ends_with_one_message(run, samples, tmp_path, content, flags, message):
    file = tmp_path / "data.csv"
    file.write_bytes((samples / "churn.csv").read_bytes() if content is None else content)
    status, output, error = run("fit", file, *flags.split())
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert message in error


def test_an_input_is_never_overwritten(run, samples, tmp_path):
    model, rows = tmp_path / "model.json", tmp_path / "iris.csv"
    rows.write_bytes((samples / "iris.csv").read_bytes())
    run("fit", rows, "--model", model)
    assert run("predict", model, rows, "--output", rows)[0] == 2
    assert rows.read_bytes() == (samples / "iris.csv").read_bytes()


def test_the_default_fit_imports_no_heavy_library(samples):
    command = [sys.executable, "-X", "importtime", "-m", "logit_lab", "fit", samples / "churn.csv"]
    log = subprocess.run(command, capture_output=True, text=True, cwd=samples.parent, check=True)
    imported = {line.split()[-1] for line in log.stderr.splitlines()}
    assert imported & {"numpy", "pandas", "scipy", "sklearn", "plotly", "streamlit"} == {"numpy"}
