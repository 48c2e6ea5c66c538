"""What a reader is told: findings, sentences, tables and the equation."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from logit_core import Settings
from logit_lab.reporting.figures.effects import explanation_charts


def finding(explanation, code):
    return next(found for found in explanation.analysis.diagnostics if found.code == code)


def everything(explanation):
    """All that is shown, as one text."""
    json.dumps(explanation.term_records(), allow_nan=False)
    parts = [explanation.headline, explanation.equation, explanation.methods]
    parts += [effect.sentence for effect in explanation.effects]
    parts += [f"{grid.texts()} {grid.note}" for grid in explanation.grids]
    parts += [chart.caption for chart in explanation_charts(explanation) if chart.figure.to_json()]
    text = " ".join(parts)
    assert not re.search(r"\b(nan|inf)\b", text)
    return text


@pytest.mark.parametrize("n_classes", [2, 3])
def test_checks_are_quiet_when_the_model_is_right(explain, generate, n_classes):
    runs = [explain(generate(1_500, n_classes, seed)) for seed in range(6)]
    assert [found for run in runs for found in run.analysis.diagnostics] == []
    assert "influential rows" in runs[0].passed_checks


@pytest.mark.parametrize("n", [800, 30_000])
def test_a_bend_is_found_and_its_fix_mends_it(explain, generate, n):
    frame = generate(n)
    frame["y"] = abs(frame.age - 50) / 4 - 2 + np.random.default_rng(1).logistic(size=n) > 0
    fix = finding(explain(frame), "not-straight").fix
    assert fix.changes == {"curves": ("age",)}
    mended = explain(frame, **fix.changes)
    assert mended.analysis.diagnostics == ()
    assert "curve" in mended.effects[0].sentence


def test_collinear_columns_are_named(explain, generate):
    frame = generate()
    frame["months"] = (12 * frame.age + np.random.default_rng(1).normal(0, 10, 600)).round(1)
    message = finding(explain(frame), "collinearity").message
    assert [name in message for name in ("“age”", "“months”", "“dose”")] == [True, True, False]


@pytest.mark.parametrize(("n", "n_classes"), [(300, 2), (5_000, 2), (5_000, 3)])
def test_a_mistyped_row_is_named_by_its_line_in_the_file(explain, generate, n, n_classes):
    frame = generate(n, n_classes)
    frame.loc[41, ["dose", "y"]] = 300.0, 1
    assert finding(explain(frame), "influential-rows").message.startswith("Row 43 ")


def test_few_events(explain, generate):
    assert "4 terms" in finding(explain(generate(36)), "few-events").message


def test_many_classes_lose_only_the_separating_terms_intervals(explain, generate):
    frame = generate(n_classes=3)
    found = explain(frame[(frame.city != "Oslo") | (frame.y != 2)])
    assert "never “2” where “city” is “Oslo”" in finding(found, "separation").message
    for term in found.term_records():
        assert abs(term["coefficient"]) < 10
        if term["column"]:
            assert (
                (term["ci_low"] is None) == (term["p_value"] is None) == (term["level"] == "Oslo")
            )
    assert "weak ridge" in everything(found)


def test_robust_errors_give_a_separating_term_no_interval(explain, generate, column_of):
    frame = generate().assign(ward=np.arange(600) // 6)
    frame.loc[frame.city == "Rome", "y"] = 1
    found = explain(frame, group="ward")
    assert [p is None for p in column_of(found, "p_value")] == [False] * 4 + [True]
    assert "have none" in everything(found)


def test_a_large_firth_fit_profiles_only_what_separates(explain, generate, monkeypatch):
    frame = generate()
    frame.loc[frame.city == "Rome", "y"] = 1
    whole = explain(frame).term_records()
    monkeypatch.setattr("logit_lab.inference.coefficients.PROFILE_BUDGET", 0)
    found = explain(frame)
    assert found.term_records()[-1] == pytest.approx(whole[-1])
    assert found.term_records()[1]["ci_low"] == pytest.approx(whole[1]["ci_low"], rel=1e-3)
    assert "for 1 separating term" in found.methods


@pytest.mark.parametrize(
    "choices",
    [
        {"goal": "predict"},
        {"penalty": "lasso"},
        {"ascent": Settings(solver="batch", epochs=3)},
        {"ascent": Settings(epochs=1)},
        {"goal": "predict", "penalty": "none"},
    ],
)
def test_no_intervals_until_one_fix_gives_them(explain, generate, column_of, choices):
    frame = generate(1_500)
    frame["y"] |= frame.age < 38
    found = explain(frame, **choices)
    assert not found.has_intervals
    for key in ("std_error", "ci_low", "ci_high", "p_value"):
        assert set(column_of(found, key)) == {None}
    assert "95% interval)" not in everything(found)
    recipe = found.analysis.training.plan.recipe.mended(found.interval_fix.changes)
    assert explain(frame, **vars(recipe)).has_intervals


def test_a_plain_ascent_that_converges_has_intervals(explain, generate, column_of):
    found = explain(generate(), ascent=Settings(solver="batch"))
    exact = column_of(explain(generate()), "std_error")
    assert column_of(found, "std_error") == pytest.approx(exact, rel=1e-4)


def test_units_change_tables_and_sentences_but_not_records(explain, generate):
    found = explain(generate(), units=(("age", 10.0),))
    ratio = f"{found.term_records()[1]['odds_ratio'] ** 10:.2f}"
    table = found.odds_grid.columns
    assert (table["Level"][0], table["Adjusted odds ratio"][0][:4]) == ("per 10", ratio)
    sentence = next(effect.sentence for effect in found.effects if effect.column == "age")
    assert f"multiplied by {ratio} for each rise of 10" in sentence


def test_a_sentence_gives_the_shares_of_a_simple_table(explain):
    outcomes = np.repeat(["yes", "no", "yes", "no"], [20, 80, 50, 50])
    found = explain(pd.DataFrame({"plan": np.repeat(["basic", "gold"], 100), "churn": outcomes}))
    assert found.effects[0].sentence == (
        "The chance that “churn” is “yes” is 20% where “plan” is “basic”, and 50% where it is "
        "“gold”: 30 percentage points higher. The odds are multiplied by 4.00 (95% interval 2.14 "
        "to 7.49)."
    )
    assert found.odds_grid.columns["Events / rows"] == ["20 / 100", "50 / 100"]
    assert found.by_outcome_grid.columns["yes (n = 70)"] == ["20 (28.6%)", "50 (71.4%)"]


@pytest.mark.parametrize("goal", ["explain", "predict"])
def test_the_printed_equation_gives_the_models_scores(explain, generate, goal):
    frame = generate(200)
    found = explain(frame, goal=goal, curves=("dose",), interactions=(("age", "city"),))
    text = " ".join(found.equation.split("\n\n")[0].splitlines()[1:])
    text = re.sub(r"\[city is (\w+)\]", r"(city == '\1')", text).replace("×", "*").replace("−", "-")
    scores = eval(text, {"clip": np.clip, **frame})
    expected = found.analysis.training.model.scores(found.analysis.training.encoded)[:, 0]
    np.testing.assert_allclose(scores, expected, atol=1e-4)


def test_the_most_telling_words(explain, corpus):
    found = explain(corpus / "spam.csv", goal="predict", target="v1", use=("v2",))
    spam = {item.name for item in found.effects[0].items if item.label == 1}
    assert "“txt”" in spam
    assert "“ok”" not in spam
    assert found.interval_fix is None
    assert len(everything(found)) < 20_000


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("reuters_acq_train.dat", {"goal": "predict"}),
        ("titanic_train.csv", {"goal": "predict", "penalty": "none", "shape": "straight"}),
        ("titanic_train.csv", {"goal": "predict", "penalty": "lasso"}),
        ("breast_cancer_data.csv", {"target": "diagnosis"}),
        ("penguins.csv", {"target": "species"}),
        ("watermelon3_gbk.csv", {}),
        ("svmlight_example3_qid.dat", {}),
        ("challenger_data.csv", {}),
    ],
)
def test_awkward_files_are_explained_in_full(explain, corpus, name, choices):
    found = explain(corpus / name, **choices)
    assert len(everything(found)) < 60_000
    for term in found.term_records():
        if term["ci_low"] is not None and term["ci_high"] is not None:
            assert term["ci_low"] <= term["odds_ratio"] <= term["ci_high"]


def test_a_level_with_and_in_its_name_is_quoted_as_it_is(explain, generate):
    frame = generate()
    frame.loc[:19, ["city", "y"]] = "Trinidad and Tobago", 0
    frame.loc[20:29, ["city", "y"]] = "Lima", 0
    message = finding(explain(frame), "separation").message
    assert "where “city” is “Trinidad and Tobago” or “Lima” (30 rows)" in message


def test_pooling_is_reported_only_when_levels_were_pooled(explain, generate):
    frame = generate().assign(city=[f"city {'abcdefghijkl'[i % 12]}" for i in range(600)])
    choices = {"goal": "predict", "shape": "straight", "target": "y"}
    assert "pooled" not in explain(frame, **choices).methods
    frame.loc[:1, "city"] = ["Lima", "Riga"]
    assert "Rare levels were pooled." in explain(frame, **choices).methods


def test_the_note_on_interactions_says_where_the_own_coefficients_hold(explain, generate):
    asked = explain(generate(), goal="predict", interactions=(("age", "dose"),))
    assert "other column is at 0 or" in asked.coefficients_grid.note
    frame = generate()
    frame["y"] = ((frame.age - 50) * (frame.dose - 5.5) + frame.index % 21 - 10 > 0).astype(int)
    assert (
        "other column is at its centre or" in explain(frame, goal="predict").coefficients_grid.note
    )
