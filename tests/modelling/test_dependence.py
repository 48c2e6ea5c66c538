"""Groups, copies, drift and leaks are found from the data, and only where they are."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.honesty.families import FAMILIES, independent
from benchmarks.honesty.trials import trial
from logit_lab.analysis import analyze, evaluate
from logit_lab.evaluation.file_checks import drift_findings
from logit_lab.findings import InputError
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.folds import forward_splits
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score

FILES = Path(__file__).with_name("files")
Y = Recipe("y")


def frame_of(name):
    return pd.read_csv(FILES / f"{name}.csv")


def auc(analysis):
    return analysis.decision.evaluation.auc


def finding(analysis, code):
    return next(found for found in analysis.findings if found.code == code)


def outcomes(rng, log_odds):
    return (rng.logistic(size=len(log_odds)) < log_odds).astype(int)


@pytest.mark.parametrize("spelling", ["{}", "K-{}", "p{}@example.org"])
@pytest.mark.parametrize("ignore", [(), ("号码",)])
def test_people_are_found_under_any_heading_even_when_left_out(read, spelling, ignore):
    frame = frame_of("visits_by_number").sample(frac=1, random_state=0)
    frame["号码"] = frame.pop("MRN").map(spelling.format)
    plan = make_plan(read(frame), Recipe("y", ignore=ignore))
    assert plan.recipe.group == "号码" and plan.clustered and not plan.roles["号码"].used


def test_a_second_id_is_no_predictor_but_an_income_stays_one(read):
    frame = frame_of("visits_by_number")
    incomes = np.random.default_rng(0).lognormal(10, 0.8, 100).astype(int)
    frame = frame.assign(wer="K" + frame.MRN.astype(str), gehalt=np.repeat(incomes, 6))
    roles = make_plan(read(frame), Y).roles
    assert [roles[name].used for name in ("MRN", "wer", "gehalt")] == [False, False, True]


def test_the_cautious_score_leads_and_the_other_is_the_one_that_its_fix_gives(read):
    table = read(FILES / "visits_outcome_varies.csv")
    analysis = analyze(table, Y)
    asked = finding(analysis, "tested-on-new-groups")
    known = auc(analyze(table, Y.mended(asked.fix.changes))).value
    assert auc(analysis).value == pytest.approx(0.5, abs=0.04)
    assert f"{auc(analysis).value:.2f} for a new" in asked.message
    assert float(asked.message.split(", and ")[-1][:4]) == pytest.approx(known, abs=0.015)


@pytest.mark.parametrize("name", ["stacked_exports", "visits_by_number"])
def test_near_copies_are_found_with_no_id(read, name):
    table = read(frame_of(name).drop(columns="MRN", errors="ignore"))
    data, _ = training_set(table, make_plan(table, Y))
    true_groups = {"stacked_exports": 300, "visits_by_number": 100}[name]
    assert data.n_groups == pytest.approx(true_groups, rel=0.1)


def test_a_dozen_branches_keep_their_skill(read):
    rng = np.random.default_rng(0)
    at = rng.integers(12, size=1500)
    frame = pd.DataFrame({"Filiale": [f"B{i}" for i in at], "region": at // 4 * 10})
    analysis = analyze(read(frame.assign(y=outcomes(rng, rng.normal(0, 1.5, 12)[at]))), Y)
    assert auc(analysis).value > 0.75 and not analysis.findings


def test_clean_tables_get_no_groups_and_no_drift(read):
    for seed in range(30):
        table = read(independent(np.random.default_rng(seed)).table)
        plan = make_plan(table, Y)
        assert (plan.recipe.group, plan.recipe.time) == ("", "")
        assert training_set(table, plan)[0].groups is None


def test_drift_is_tested_forward_unless_declined(read):
    table = read(FILES / "drift.csv")
    analysis = analyze(table, Y)
    assert analysis.decision.evaluation.splitter.name == "forward"
    assert auc(analysis).value == pytest.approx(0.5, abs=0.04)
    assert auc(analyze(table, Recipe("y", time=""))).value > 0.68


def test_a_slope_that_changes_is_drift_too(read):
    rng = np.random.default_rng(0)
    x, days = rng.normal(size=2000), rng.integers(600, size=2000)
    frame = pd.DataFrame({"x": x, "Tag": np.datetime64("2022-01-01") + days})
    table = read(frame.assign(y=outcomes(rng, x * np.where(days < 300, 2, 0))))
    assert auc(analyze(table, Y)).value == pytest.approx(0.5, abs=0.05)


def test_forward_splits_never_train_on_a_later_day():
    days = np.random.default_rng(0).integers(9, size=200).astype(float)
    days[:5] = np.nan
    splits = forward_splits(days, 5, 0.4)
    assert all(np.nanmax(days[train]) < days[test].min() for train, test in splits)
    assert days[splits[-1][1]].max() == 8 and not forward_splits(np.ones(9), 5, 0.4)


def test_an_idle_date_has_no_trend_and_later_rows_no_warning(read):
    frame = frame_of("idle_date")
    model = analyze(read(frame), Y).model
    scored = score(model, read(FILES / "idle_date_later.csv"))
    assert scored.probabilities[:, 1] == pytest.approx([0.27] * 3, abs=0.04)
    assert np.ptp(scored.probabilities[:, 1]) == 0 and not scored.notes.any()
    assert not drift_findings(score(model, read(frame.assign(date="2025-06-01"))))


@pytest.mark.parametrize("goal", ["predict", "explain"])
@pytest.mark.parametrize(
    ("name", "span"), [("naissance", 20_000), ("signup_date", 1_500), ("t", 1_500)]
)
def test_a_date_that_is_an_age_or_a_tenure_works_and_is_never_run_out(read, name, span, goal):
    rng = np.random.default_rng(0)
    days, start = rng.integers(span, size=2000), np.datetime64("2020-01-01") - span
    frame = pd.DataFrame({name: start + days, "x": rng.normal(size=2000)})
    frame["y"] = outcomes(rng, 4 * days / span - 2)
    analysis = analyze(read(frame[:1500]), Recipe("y", goal=goal))
    assert evaluate(analysis.model, read(frame[1500:])).decision.evaluation.auc.value > 0.72
    assert name == "t" or auc(analysis).value > 0.72
    later = pd.DataFrame({name: ["2020-01-01", "2040-01-01"], "x": 0})
    assert np.ptp(score(analysis.model, read(later)).probabilities[:, 1]) == 0


def test_a_value_past_a_curve_gets_a_note(read):
    model = analyze(read(FILES / "u_shape.csv"), Y).model
    notes = score(model, read(pd.DataFrame({"age": [90, 70]}))).notes
    assert "held level" in notes[0] and not notes[1]


@pytest.mark.parametrize(
    ("name", "leaking"), [("leak_date", {"cancel_date"}), ("leak_two_columns", {"due", "paid"})]
)
def test_leaks_are_named(read, name, leaking):
    leak = finding(analyze(read(FILES / f"{name}.csv"), Y), "outcome-leak")
    assert set(leak.fix.changes["ignore"]) == leaking


def test_a_word_that_leaks_is_named(read):
    rng = np.random.default_rng(0)
    y, words = rng.integers(2, size=400), "the bill was slow and the router for plan help".split()  # noqa: SIM905
    notes = [" ".join(rng.choice(words, 8)) + " refunded" * k for k in y]
    analysis = analyze(read(pd.DataFrame({"notes": notes, "y": y})), Y)
    assert "“refunded”" in finding(analysis, "outcome-leak").message


@pytest.mark.parametrize(
    "choices",
    [{"interactions": (("age", "y"),)}, {"curves": ("city",)}, {"interactions": (("age", "age"),)}],
)
def test_a_setting_that_cannot_be_honoured_is_refused(read, generate, choices):
    table, recipe = read(generate(100)), Recipe("y", **choices)
    with pytest.raises(InputError, match="cannot") as refusal:
        make_plan(table, recipe)
    assert recipe.mended(refusal.value.fix.changes) == Y


def test_columns_are_judged_on_the_rows_that_have_an_outcome(read):
    analysis = analyze(read(FILES / "redcap.csv"), Recipe("relapse", goal="explain"))
    assert analysis.training.data.n == 100 and not analysis.training.plan.recipe.group


@pytest.mark.parametrize("family", FAMILIES)
def test_a_few_tables_of_each_family_are_scored_honestly(family):
    """The quick part of `benchmarks.honesty`. Its bounds allow for so few tables."""
    mean = pd.DataFrame(trial(family, seed) for seed in range(6)).mean()
    assert abs(mean.excess) < 0.045 and mean.AUC >= 5 / 6 and mean["odds ratios"] > 0.8


@pytest.mark.parametrize(
    ("ids", "visits", "level"),
    [
        (np.arange(101, 201), 6, 0),
        (np.r_[1000:1050, 90_000:90_050], 6, 0),
        (np.arange(500), 6, -4.5),
        ([f"u{i}" for i in range(20)], 30, 0),
    ],
)
def test_people_are_found_with_odd_ids_rare_events_or_many_visits(read, ids, visits, level):
    rng = np.random.default_rng(0)
    log_odds = np.repeat(rng.normal(level, 2, len(ids)), visits)
    frame = pd.DataFrame({"k": np.repeat(ids, visits), "x": rng.normal(size=len(log_odds))})
    assert make_plan(read(frame.assign(y=outcomes(rng, log_odds))), Y).recipe.group == "k"


def test_towns_and_ratings_are_neither_people_nor_copies(read):
    rng = np.random.default_rng(0)
    town, mood = rng.integers(30, size=500), rng.normal(size=(500, 1))
    ratings = np.clip((mood + 0.4 * rng.normal(size=(500, 14))).round(), -2, 2)
    for frame in (
        pd.DataFrame({"k": [f"t{i}" for i in town], "y": outcomes(rng, rng.normal(size=30)[town])}),
        pd.DataFrame(ratings).add_prefix("q").assign(y=outcomes(rng, ratings.sum(axis=1))),
    ):
        plan = make_plan(table := read(frame), Y)
        assert training_set(table, plan)[0].groups is None
