"""Scoring new rows, and the model file that does it without the training data."""

import re

import numpy as np
import pandas as pd
import pytest

from logit_lab.analysis import analyze
from logit_lab.evaluation.file_checks import drift_findings
from logit_lab.findings import InputError
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score, unlabelled_rows
from logit_lab.reading import read_table
from logit_lab.reporting.explanation import Explanation
from logit_lab.storage.model_file import load_model, save_model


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


SPELLINGS = {"signed": "{}%".format, "points": str, "fractions": lambda x: str(x / 100)}


@pytest.mark.parametrize("rows", [1, 12, 200])
@pytest.mark.parametrize(
    ("trained", "new"),
    [("signed", "points"), ("signed", "fractions"), ("points", "signed"), ("fractions", "signed")],
)
def test_a_percentage_may_lose_or_gain_its_sign(read, generate, trained, new, rows):
    frame = generate()
    points = (5 * frame.dose.round() - 10).clip(0).astype(int)

    def spelled(how):
        return frame.assign(dose=points.map(SPELLINGS[how]))

    model = load_model(save_model(analyze(read(spelled(trained)), Recipe(target="y")).model), "m")
    expected = score(model, read(spelled(trained))).probabilities[:rows]
    assert np.ptp(score(model, read(spelled(trained))).encoded.values["dose"]) > 0.3
    assert score(model, read(spelled(new)[:rows])).probabilities == pytest.approx(expected)


def test_percentages_in_the_hundreds_are_not_taken_for_points(read, generate):
    frame = generate().assign(dose=lambda rows: (100 * rows.dose).round())
    model = analyze(read(frame.assign(dose=frame.dose.map("{}%".format))), Recipe(target="y")).model
    scored = score(model, read(frame.assign(dose=frame.dose / 100)))
    assert scored.encoded.values["dose"] == pytest.approx(frame.dose / 100)


def test_a_few_rows_in_another_unit_are_warned_of(churn, read, new):
    rows = new[new.age != ""][:6]
    assert not drift_findings(score(churn.model, read(rows)))
    (found,) = drift_findings(score(churn.model, read(rows.assign(age=rows.age.astype(int) * 12))))
    assert found.severity == "warning" and "in “age”." in found.message


@pytest.mark.parametrize(("scale", "value"), [(1, 5.125), (1_000, 5_125)])
def test_the_training_range_settles_a_doubtful_comma_among_semicolons(read, generate, scale, value):
    frame = generate().assign(dose=lambda rows: rows.dose * scale)
    model = analyze(read(frame), Recipe(target="y")).model
    scored = score(model, read_table(b"age;dose;city\n50;5,125;Rome\n41;5,125;Oslo\n", "new.csv"))
    assert scored.encoded.values["dose"].tolist() == [value, value]


@pytest.mark.parametrize("impute", [None, 0])
def test_a_column_that_is_blank_throughout_a_class_is_named(read, generate, impute):
    frame = generate().assign(dose=lambda rows: rows.dose.where(rows.y == 1))
    recipe = Recipe(target="y", goal="explain", impute=impute)
    with pytest.raises(InputError, match=r"“dose” is blank in all .* where “y” is “0”") as refusal:
        analyze(read(frame), recipe)
    assert analyze(read(frame), recipe.mended(refusal.value.fix.changes)).training.data.n == 600


def test_small_percentages_that_lose_their_sign_are_known_by_their_range(read, generate):
    frame = generate().assign(dose=lambda rows: (rows.dose / 8).round(2))
    signed = frame.assign(dose=frame.dose.map("{}%".format))
    analysis = analyze(read(signed), Recipe(target="y", goal="explain"))
    for rows in (frame, frame[:1], frame.assign(dose=frame.dose / 100)):
        found = score(analysis.model, read(rows)).encoded.values["dose"]
        assert found == pytest.approx(frame.dose[: len(rows)] / 100)
    told = next(x.sentence for x in Explanation(analysis).effects if x.column == "dose")
    assert re.search(r"“dose” is 0\.\d+%, .* rise of 0.1 percentage points", told), told
