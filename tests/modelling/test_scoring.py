"""Scoring new rows, and the model file that does it without the training data."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_lab.analysis import analyze
from logit_lab.evaluation.file_checks import drift_findings
from logit_lab.findings import InputError
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score, unlabelled_rows
from logit_lab.reading import read_table
from logit_lab.storage.model_file import VERSION, load_model, save_model

SAVED = Path(__file__).parent.parent / "models"


@pytest.fixture(scope="module")
def new(samples):
    return pd.read_csv(samples / "churn_new.csv", dtype=str, keep_default_na=False)


def test_columns_match_whatever_their_order_case_and_padding(churn, read, new):
    messy = new.iloc[:, ::-1].rename(columns=lambda name: f" {name.upper()} ").assign(extra="x")
    messy[" PLAN "] = messy[" PLAN "].str.lower()
    assert score(churn.model, read(messy)).probabilities == pytest.approx(
        score(churn.model, read(new)).probabilities
    )


def test_a_missing_column_is_named(churn, read, new):
    with pytest.raises(InputError, match="no column “contract”"):
        score(churn.model, read(new.drop(columns="contract")))


def test_odd_cells_are_scored_by_a_stated_rule(churn, read, new):
    rows = pd.concat([new.iloc[[0]].assign(age="40", payment="Card")] * 7, ignore_index=True)
    rows.loc[1:4, "age"] = ["", "forty", "45", "900"]
    rows.loc[5:6, "plan"] = ["Gold", "Plus"]
    scored = score(churn.model, read(rows))
    assert scored.notes[0] == ""
    assert scored.notes[1].startswith("age: blank, scored as the usual value")
    assert scored.notes[2].startswith("age: not a number")
    assert scored.notes[4].startswith("age: far outside the training range")
    assert scored.notes[5].startswith("plan: “Gold” is new, scored as the commonest category")
    assert scored.probabilities[1] == pytest.approx(scored.probabilities[2])
    assert np.isfinite(scored.probabilities).all()


def test_rows_with_no_outcome_are_left_out_and_can_be_scored(read, samples):
    frame = pd.read_csv(samples / "iris.csv")
    frame.loc[[3, 140], "species"] = ""
    analysis = analyze(read(frame), Recipe())
    rows = unlabelled_rows(analysis.model, analysis.table)
    assert analysis.training.data.n == 148
    assert score(analysis.model, analysis.table).take(rows).predicted.tolist() == [0, 2]


@pytest.mark.parametrize("width", [5, 400])
def test_narrower_and_wider_svmlight_files_work(width):
    rng = np.random.default_rng(0)
    lines = [f"{i % 2} {1 + i % 2}:1 {rng.integers(3, width)}:0.5" for i in range(600)]
    model = analyze(read_table("\n".join(lines).encode(), "train"), Recipe()).model
    narrow = score(model, read_table(b"2:1\n", "narrow")).probabilities
    extra = " ".join(f"{i}:1" for i in range(1000, 1300))
    wide = score(model, read_table(f"2:1 {extra}\n".encode(), "wide")).probabilities
    assert narrow[0, 1] > 0.9
    assert wide == pytest.approx(narrow)


@pytest.mark.parametrize(
    ("train", "test", "least"),
    [
        ("adult.data", "adult.test", 0.86),
        ("reuters_acq_train.dat", "reuters_acq_test.dat", 0.965),
        ("agaricus_zero_based.txt.train", "agaricus_zero_based.txt.test", 0.999),
    ],
)
def test_public_train_and_test_pairs_work_together(read, corpus, train, test, least):
    tested = read(corpus / test)
    decision = analyze(read(corpus / train), Recipe(), tested).decision
    assert decision.evaluation.n == tested.n_rows
    assert decision.accuracy.value >= least


def test_a_file_unlike_the_training_data_is_noticed(churn, read, new):
    assert drift_findings(score(churn.model, read(new))) == []
    assert drift_findings(score(churn.model, read(new[:25]))) == []
    changed = new.assign(monthly_fee=new.monthly_fee.astype(float) * 12, region="Abroad")
    (finding,) = drift_findings(score(churn.model, read(changed)))
    assert "“monthly_fee”" in finding.message and "“region”" in finding.message
    assert "“age”" not in finding.message


@pytest.mark.parametrize("target", ["churned", "plan"])
def test_contributions_add_up_to_the_score(churn, target):
    pairs = (("contract", "age"), ("age", "monthly_fee"))
    training = analyze(
        churn.table, Recipe(target=target, curves=("age",), interactions=pairs)
    ).training
    model, encoded = training.model, training.encoded
    total = model.average_score + sum(move for _, move in model.contributions(encoded))
    assert total == pytest.approx(model.scores(encoded), abs=1e-9)


def test_a_saved_model_scores_alike_and_holds_no_rows(churn):
    file = save_model(churn.model)
    opened = load_model(file, "model.json")
    assert opened.recipe == churn.model.recipe
    assert save_model(opened) == file
    assert b"C00001" not in file and len(file) < 20_000
    expected = churn.model.probabilities(churn.training.encoded)
    assert score(opened, churn.table).probabilities == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.json")), ids=lambda path: path.name)
def test_files_of_every_format_version_open_whole(read, path):
    """Each file lies beside rows that it scored when it was saved. Never rewrite either."""
    model, rows = (
        load_model(path.read_bytes(), path.name),
        next(p for p in SAVED.glob(f"{path.stem}.rows.*")),
    )
    expected = np.loadtxt(path.with_suffix(".probabilities"), ndmin=2)
    assert score(model, read(rows)).probabilities == pytest.approx(expected, abs=1e-12)
    stored = json.loads(path.read_bytes())
    assert (model.cutoff, model.recipe.seed) == (stored["cutoff"], stored["settings"]["seed"])


def test_the_current_format_version_has_a_saved_file():
    assert VERSION in {json.loads(path.read_bytes())["version"] for path in SAVED.glob("*.json")}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file[:-200], "damaged"),
        (lambda file: file.replace(b'"cutoff": 0.5', b'"cutoff": NaN'), "damaged"),
        (lambda file: file.replace(b'"intercepts": [', b'"intercepts": [1e999, '), "damaged"),
        (lambda file: file.replace(b'"version": 1', b'"version": 99'), "newer version"),
        (lambda file: b'{"name": "something else"}', "not a Logit Lab model"),
        (lambda file: b"\x80\x04\x95 a pickle", "not a Logit Lab model"),
        (lambda file: b"[" * 100_000, "not a Logit Lab model"),
    ],
)
def test_bad_model_files_are_refused(churn, damage, message):
    with pytest.raises(InputError, match=message):
        load_model(damage(save_model(churn.model)), "model.json")


@settings(max_examples=300)
@given(st.data())
def test_any_edit_of_a_model_file_is_refused_or_still_scores(churn, read, new, data):
    file = place = json.loads(save_model(churn.model))
    while True:
        key = data.draw(
            st.sampled_from(list(place) if isinstance(place, dict) else range(len(place)))
        )
        if (
            not place[key]
            or not isinstance(place[key], dict | list)
            or data.draw(st.integers(0, 4)) == 0
        ):
            break
        place = place[key]
    place[key] = data.draw(st.sampled_from([None, -1, 10**12, "x", [], {}, True, 0.5]))
    try:
        scored = score(load_model(json.dumps(file).encode(), "model.json"), read(new[:25]))
    except InputError:
        return
    drift_findings(scored)
    assert len(scored.notes) == 25 and np.isfinite(scored.probabilities).all()


def test_a_model_remembers_its_unit_and_matches_short_answers(read):
    kilos = np.arange(60) % 37 + 50
    rows = pd.DataFrame(
        {"mass": [f"{x} kg" for x in kilos], "smokes": ["Yes", "No", "Y", "Yes"] * 15}
    )
    model = analyze(read(rows.assign(y=(kilos + np.arange(60) % 9 > 70) * 1)), Recipe()).model
    assert model.encoder.inputs["smokes"].levels == ("No", "Yes")
    assert score(model, read(rows.assign(smokes="N"))).notes.tolist() == [""] * 60
    with pytest.raises(InputError, match="learned it in “kg”"):
        score(model, read(rows.assign(mass=[f"{x} lb" for x in kilos])))
