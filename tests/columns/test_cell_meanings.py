"""Whole analyses of generated files whose cells are easy to misread, against statsmodels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm

from logit_lab.analysis import analyze
from logit_lab.columns import ColumnFormat
from logit_lab.columns.typed import typed_table
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reading import read_table
from logit_lab.reporting.reasons import top_reasons
from logit_lab.storage.model_file import load_model, save_model

FILES = Path(__file__).parent / "files"


def table(name):
    return read_table((FILES / name).read_bytes(), name)


def fit(name, **choices):
    """The analysis, and its model as it comes back from a file."""
    analysis = analyze(table(name), Recipe(**choices))
    return analysis, load_model(save_model(analysis.model), "model.json")


def slopes(name, **choices):
    _, model = fit(name, goal="explain", **choices)
    names = [column.name for column in model.encoder.columns]
    return dict(zip(names, model.coefficients[:, 0], strict=True))


def chances(model, rows):
    return score(model, table(rows) if isinstance(rows, str) else rows).probabilities[:, 1]


def oracle(x, y):
    return sm.Logit(y, sm.add_constant(x.astype(float))).fit(disp=0).params.drop("const")


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("code_9999999.csv", [9999999]),
        ("codes_998_999.csv", [998, 999]),
        ("two_huge_rows.csv", [999999999]),
    ],
)
def test_codes_for_missing_are_blank_and_named(name, codes):
    frame = pd.read_csv(FILES / name).replace(codes, np.nan).dropna()
    expected = oracle(frame.drop(columns="y"), frame.y)
    assert slopes(name) == pytest.approx(expected.to_dict(), rel=1e-6)
    said = [f for f in fit(name)[0].findings if f.code == "missing-code-blanked"]
    assert all(str(code) in said[0].message for code in codes)


def test_a_blanked_code_can_be_kept():
    analysis, _ = fit("code_9999999.csv", goal="explain")
    [finding] = [f for f in analysis.findings if f.code == "missing-code-blanked"]
    kept = analyze(analysis.table, Recipe(goal="explain").mended(finding.fix.changes))
    assert kept.model.encoder.inputs["income"].high == 9999999
    assert not any("missing-code" in f.code for f in kept.findings)


def test_a_refusal_is_no_age():
    assert slopes("labelled_refused.sav")["age"] == pytest.approx(0.123, abs=5e-4)
    _, model = fit("labelled_refused.sav")
    assert len({*chances(model, typed_table({"age": ["", "98", "Refused"]}))}) == 1


def test_levels_follow_their_codes():
    _, model = fit("coded_order.sav", goal="explain")
    inputs = model.encoder.inputs
    assert model.outcome.classes == ("Still ill", "Recovered")
    assert inputs["edu"].levels == ("Primary", "Secondary", "College", "Postgraduate")
    assert (inputs["smoke"].levels, inputs["sat"].kind) == (("Never", "Current"), "number")


@pytest.mark.parametrize("name", ["coded_order_new_ends.sav", "coded_order_new_stray.sav"])
@pytest.mark.parametrize("trained_on_codes", [False, True])
def test_rows_score_alike_as_labels_and_as_codes(name, trained_on_codes):
    def as_codes(file):
        frame = pyreadstat.read_sav(FILES / file)[0].astype(int)
        return read_table(frame.to_csv(index=False).encode(), "codes.csv")

    training = as_codes("coded_order.sav") if trained_on_codes else table("coded_order.sav")
    recipe = Recipe(target="status", formats=(ColumnFormat("edu", "category"),))
    model = load_model(save_model(analyze(training, recipe).model), "model.json")
    labelled = score(model, table(name))
    assert labelled.probabilities[:, 1] == pytest.approx(chances(model, as_codes(name)), abs=1e-12)
    assert np.count_nonzero(labelled.notes) == ("stray" in name)
    both = (model.outcome.codes(t) for t in (table("coded_order.sav"), as_codes("coded_order.sav")))
    np.testing.assert_array_equal(*both)


def test_one_stray_code_leaves_the_other_labels():
    _, model = fit("one_unlabelled.sav", goal="explain")
    assert model.encoder.inputs["party"].levels == ("Red", "Blue", "Green", "Yellow", "Other", "6")
    assert model.outcome.classes == ("No", "Yes")
    assert {"Yes", "No"} <= {*fit("outcome_unlabelled.sav", target="voted")[1].outcome.classes}


@pytest.mark.parametrize(
    ("name", "column", "separator"),
    [("multiselect_codes.csv", "Q5", ","), ("multiselect_words.csv", "Channels", ";")],
)
def test_each_ticked_option_is_a_term(name, column, separator):
    frame = pd.read_csv(FILES / name, dtype={column: str})
    ticks = frame[column].str.get_dummies(separator).add_prefix(f"{column}: ")
    expected = oracle(ticks.assign(age=frame.age), frame.renewed == "yes")
    assert slopes(name) == pytest.approx(expected.to_dict(), rel=1e-6)


def test_ticked_options_in_new_rows():
    _, model = fit("multiselect_words.csv")
    lists = ["Phone;Email", "email ; PHONE;", "Email;Pigeon;Phone", ""]
    scored = score(model, typed_table({"age": ["50"] * 4, "Channels": lists}))
    assert len({*scored.probabilities[:3, 1]}) == 1 and scored.probabilities[3, 1] < 0.5
    assert [bool(note) for note in scored.notes] == [False, False, True, False]
    assert "“Pigeon”" in scored.notes[2]
    assert top_reasons(scored)[0][0].as_py() == "Channels has “Phone” (raises)"


def test_leading_zeros_tell_codes_apart():
    _, model = fit("icd_zeros.csv")
    frame = pd.read_csv(FILES / "icd_zeros.csv", dtype=str)
    assert {*model.encoder.inputs["icd9_code"].levels} == {*frame.icd9_code}
    together = chances(model, "icd_zeros.csv")
    for row in frame.drop_duplicates("icd9_code").index:
        alone = typed_table({name: [frame[name][row]] for name in frame})
        assert chances(model, alone) == pytest.approx(together[row], abs=1e-12)


@pytest.mark.parametrize("trained", [("True", "False"), ("1", "0"), ("Yes", "No")])
def test_true_yes_and_1_match_across_files(trained):
    frame = pd.read_csv(FILES / "bool_train.csv")

    def spelled(words):
        cells = frame.assign(member=np.where(frame.member, *words))
        return read_table(cells.to_csv(index=False).encode(), "members.csv")

    model = load_model(save_model(analyze(spelled(trained), Recipe()).model), "model.json")
    for words in [("TRUE", "FALSE"), ("1", "0"), ("yes", "NO"), ("Y", "0")]:
        assert chances(model, spelled(words)) == pytest.approx(chances(model, spelled(trained)))
    assert (score(model, table("bool_new_all.csv")).predicted == 0).sum() == 84


def test_a_cell_beyond_a_limit_counts_as_the_limit():
    analysis, model = fit("below_limit.csv")
    assert (
        "“<3” in row 24" in next(f for f in analysis.findings if f.code == "read-at-limit").message
    )
    scored = score(model, table("below_limit_new.csv"))
    below, three, above, two_hundred = scored.probabilities[:, 1]
    assert (below, above) == (three, two_hundred) and above > 0.99
    assert "the limit" in scored.notes[0] and "the limit" not in scored.notes[1]


def test_a_plus_after_the_currency():
    assert slopes("bank_dollar_plus.csv")["balance"] == pytest.approx(-0.006745, abs=5e-7)


@pytest.mark.parametrize(
    ("name", "one", "cells"),
    [
        (
            "german_numbers.csv",
            "german_numbers_one.csv",
            {"Einkommen": "4.500", "Rate": "3,50", "Datum": "02.11.2024"},
        ),
        ("day_first.xlsx", "day_first_one.xlsx", {"Income": "3000", "Signed up": "02/11/2024"}),
    ],
)
def test_the_form_reads_as_the_training_file(name, one, cells):
    _, model = fit(name)
    typed = score(model, typed_table({column: [cell] for column, cell in cells.items()}))
    for column, values in score(model, table(one)).columns.items():
        assert typed.columns[column].values == values.values
