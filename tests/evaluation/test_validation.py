"""The validation view, the bootstrap, comparison and monitoring, against R and known truths."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics

from logit_lab.analysis import analyze, evaluate
from logit_lab.comparison import compare_models, compare_recipes
from logit_lab.evaluation import bootstrap
from logit_lab.evaluation.calibration import calibration_curve
from logit_lab.evaluation.late_outcomes import join_outcomes
from logit_lab.evaluation.recalibration import recalibrated
from logit_lab.evaluation.scorecard import Scorecard
from logit_lab.findings import InputError
from logit_lab.modelling.cutoff_rules import Capacity, ErrorCosts
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reporting.performance import cutoff_sentence
from logit_lab.reporting.validation import charts, monitoring, records
from logit_lab.reporting.validation import comparison as side_by_side
from logit_lab.reporting.validation.comparison import comparison_sentence
from logit_lab.reporting.validation.scores import can_recalibrate
from logit_lab.reporting.validation.view import Validation
from logit_lab.storage.model_file import load_model, save_model

Z = 1.959964
PLAIN = Recipe("y", goal="explain", positive="1")


def cohort(n, seed=0, shift=0.0, slope=1.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 3)).round(3), columns=["a", "b", "noise"])
    frame["site"] = rng.choice(list("NSEW"), n)
    log_odds = slope * (1.2 * frame.a - 0.7 * frame.b) - 1 + shift
    return frame.assign(y=(rng.logistic(size=n) < log_odds).astype(int))


def saved(analysis):
    return load_model(save_model(analysis.model), "model.json")


@pytest.fixture(scope="module")
def model(read):
    return saved(analyze(read(cohort(20_000)), replace(PLAIN, use=("a", "b"))))


@pytest.fixture
def view(read, model):
    return lambda frame, *by: Validation(model, evaluate(model, read(frame)).decision, by)


def test_the_published_external_validation(read, corpus):
    train, test = (read(corpus / f"{name}_3y.csv") for name in ("rotterdam", "gbsg"))
    full = saved(analyze(train, Recipe(goal="explain")))
    scores = Scorecard(evaluate(full, test).decision)
    auc, level = scores.evaluation.auc, scores.calibrations[1]
    found = [auc.value, auc.low, auc.high, scores.brier.value, scores.ks.value, level.observed]
    assert found == pytest.approx([0.734152, 0.691505, 0.7768, 0.205993, 0.375283, 224], abs=1e-6)
    assert level.expected == pytest.approx(187.4999, abs=1e-4)
    for line, published in (
        (level.slope, (1.050387, 0.124759)),
        (level.intercept, (0.334688, 0.094002)),
    ):
        assert (line.value, (line.high - line.value) / Z) == pytest.approx(published, abs=5e-6)
    assert scores.decision.confusion.tolist() == [[301, 30], [148, 76]]
    small = saved(analyze(train, Recipe(goal="explain", use=("age", "size", "grade3"))))
    both = compare_models(full, small, test)
    gap, ratio = both.auc.estimate, both.likelihood_ratio
    assert (gap.low, gap.high) == pytest.approx((0.090225, 0.170982), abs=1e-6)
    assert both.auc.p == pytest.approx(2 * stats.norm.sf(6.33949), rel=1e-3)
    assert (ratio.statistic, ratio.df) == pytest.approx((201.141, 4), abs=1e-3)


def test_the_published_optimism(read, corpus):
    table = read(corpus / "ucla_binary.csv")
    recipe = Recipe(goal="explain", bootstrap=1000)
    recipe = recipe.mended(analyze(table, replace(recipe, bootstrap=0)).findings[0].fix.changes)
    found = analyze(table, recipe).optimism
    assert found.apparent == pytest.approx((0.6928, 0.1947, 1), abs=1e-4)
    assert found.corrected[:2] == pytest.approx((0.676, 0.2007), abs=0.002)
    assert found.corrected[2] == pytest.approx(0.91, abs=0.02)


def test_the_quick_resamples_equal_retraining(read, monkeypatch):
    table, recipe = read(cohort(300)), replace(PLAIN, bootstrap=10)
    quick = analyze(table, recipe).optimism
    monkeypatch.setattr(bootstrap, "_plain_columns", lambda _: None)
    monkeypatch.setattr("logit_lab.modelling.training.ROUGH", recipe.ascent)
    assert analyze(table, recipe).optimism.corrected == pytest.approx(quick.corrected, abs=1e-5)


def test_resamples_do_not_make_the_search_invent_curves(read, monkeypatch):
    widths, train = [], bootstrap.train

    def spy(*arguments, **settings):
        training = train(*arguments, **settings)
        widths.append(training.model.encoder.width)
        return training

    monkeypatch.setattr(bootstrap, "train", spy)
    analysis = analyze(read(cohort(600)), Recipe("y", bootstrap=20))
    assert np.mean(np.array(widths) > analysis.model.encoder.width) <= 0.15


def test_weighted_measures_equal_their_oracles(read):
    frame = cohort(900, 1).assign(w=np.arange(900) % 5 + 0.5)
    recipe = replace(PLAIN, weights="w", weight_kind="sampling")
    tested = evaluate(saved(analyze(read(frame[:400]), recipe)), read(frame[400:]))
    scores, p = Scorecard(tested.decision), tested.scored.probabilities[:, 1]
    y, w = frame.y[400:], frame.w[400:]
    assert scores.brier.value == pytest.approx(metrics.brier_score_loss(y, p, sample_weight=w))
    false, true, _ = metrics.roc_curve(y, p, sample_weight=w)
    assert scores.ks.value == pytest.approx(max(true - false))
    rates = scores.rates()
    assert rates["ppv"].value == pytest.approx(
        metrics.precision_score(y, p >= 0.5, sample_weight=w)
    )
    specificity = metrics.recall_score(1 - y, p < 0.5, sample_weight=w)
    assert rates["specificity"].value == pytest.approx(specificity)
    line = sm.GLM(y, sm.add_constant(np.log(p / (1 - p))), sm.families.Binomial(), var_weights=w)
    assert scores.calibrations[1].slope.value == pytest.approx(line.fit().params.iloc[1])


def test_deciles_are_tenths_of_the_ranked_rows(view):
    found = view(frame := cohort(1000, 2))
    ranked = frame.y.to_numpy()[np.argsort(-found.decision.evaluation.probabilities[:, 1])]
    events, deciles = ranked.reshape(10, 100).sum(axis=1), found.scores.deciles
    assert [d.events for d in deciles] == pytest.approx(events)
    assert [d.lift for d in deciles] == pytest.approx(events / events.mean())
    assert [d.captured for d in deciles] == pytest.approx(events.cumsum() / events.sum())


def test_the_smooth_curve_follows_the_truth(view):
    predicted, (low, rate, high) = calibration_curve(
        view(cohort(20_000, 3, 0.5, 0.5)).decision.evaluation, 1
    )
    truth = 1 / (1 + np.exp(-(0.5 * (np.log(predicted / (1 - predicted)) + 1) - 0.5)))
    assert rate == pytest.approx(truth, abs=0.04) and (low < rate).all() and (rate < high).all()


def test_a_level_that_is_off_is_told_and_mended(view, model, read):
    assert "not clearly too high or too low" in view(cohort(2000, 4)).sentences[0]
    off = view(month := cohort(2000, 4, shift=0.5))
    assert "too low" in off.sentences[0] and can_recalibrate(off.scores)
    mended = load_model(save_model(recalibrated(model, off.decision.evaluation)), "model.json")
    assert mended.intercepts - model.intercepts == pytest.approx(
        off.scores.calibrations[1].intercept.value
    )
    after = Validation(mended, evaluate(mended, read(month)).decision)
    assert not can_recalibrate(after.scores) and "recalibrated on “table.csv”" in after.sentences[1]
    assert after.decision.evaluation.auc.value == pytest.approx(off.decision.evaluation.auc.value)


def test_only_a_segment_that_is_worse_is_pointed_out(view):
    flagged = [
        any(s.faults for s in view(cohort(1500, seed), "site", "a", "noise").segments)
        for seed in range(20)
    ]
    assert sum(flagged) <= 2
    frame = cohort(4000, 5)
    frame["y"] = frame.y.where(frame.site != "N", cohort(4000, 5, slope=0, shift=0.2).y)
    frame["y"] = frame.y.where(frame.site != "S", cohort(4000, 5, shift=0.9).y)
    found = view(frame, "site")
    faults = {segment.value: segment.faults for segment in found.segments}
    assert faults == {"E": (), "N": ("ranking",), "S": ("too-low",), "W": ()}
    south = frame[frame.site == "S"]
    assert f"{south.y.mean():.0%} are “1”" in found.sentences[-1]


def test_many_classes_get_every_part_that_applies(read):
    frame = (
        cohort(1500)
        .assign(y=lambda f: f.y + (f.b + f.noise > 1), day="2024-01-05")
        .drop(columns="noise")
    )
    analysis = analyze(read(frame[:900]), Recipe("y", bootstrap=3))
    tested = evaluate(saved(analysis), read(frame[900:][lambda f: (f.y != 0) | (f.index % 2 == 0)]))
    found = Validation(analysis.model, tested.decision, ("site", "day"), analysis.optimism)
    record = records.validation_record(found)
    record = json.loads(json.dumps(record, allow_nan=False))
    assert record["deciles"] is None and record["observed"]["0"] < record["expected"]["0"]
    assert len(found.grids) == 4 and can_recalibrate(found.scores)
    mended = recalibrated(analysis.model, evaluation := tested.decision.evaluation)
    assert mended.probabilities(evaluation.encoded).sum(axis=0) == pytest.approx(evaluation.totals)


def test_runs_are_compared_on_the_same_rows_and_folds(read):
    frame = cohort(900).assign(noise=lambda f: f.noise.mask(f.index < 100))
    table, small = read(frame), replace(PLAIN, use=("a",), seed=9)
    both = compare_recipes(table, PLAIN, small)
    first, second = both.evaluations
    assert (
        both.n_dropped == 100
        and (first.rows == second.rows).all()
        and (first.folds == second.folds).all()
    )
    assert side_by_side.comparison_sentence(both, ["full", "small"]).startswith("“full” is better")
    rest = frame[100:]
    fits = [sm.formula.logit(f, rest).fit(disp=0) for f in ("y ~ a + b + noise + site", "y ~ a")]
    assert both.likelihood_ratio.statistic == pytest.approx(2 * (fits[0].llf - fits[1].llf))
    assert side_by_side.settings_grid(both, "AB").columns["A: A"][0] == "b, noise and site"
    assert len(charts.comparison_charts(both, "AB")) == 2


def test_equal_runs_cannot_be_told_apart_and_other_outcomes_are_refused(read):
    table = read(cohort(400))
    both = compare_recipes(table, Recipe("y"), Recipe("y"))
    assert both.auc.p == both.log_loss.p == 1 and both.likelihood_ratio is None
    assert "cannot tell which model" in side_by_side.comparison_sentence(both, "AB")
    with pytest.raises(InputError, match="different things"):
        compare_recipes(table, Recipe("y", positive="1"), Recipe("y", positive="0"))


def test_drift_is_ranked_by_the_stability_index(read, model):
    before, after = cohort(20_000), cohort(3000, 6).assign(b=lambda f: f.b + 1)
    shifts = monitoring.all_shifts(score(model, read(after)))
    assert [shift.column for shift in shifts] == [None, "b", "a"]
    edges = np.r_[-np.inf, before.b.quantile(np.arange(1, 10) / 10), np.inf]
    old, new = (np.histogram(f.b, edges)[0] / len(f) for f in (before, after))
    assert shifts[1].psi == pytest.approx((new - old) @ np.log(new / old), rel=0.01)
    assert monitoring.drift_sentence(shifts, model).endswith(
        "in “b”. The model's scores have shifted too."
    )
    assert all(
        sum(charts.shift_chart(s, model).figure.data[1].x) == pytest.approx(1) for s in shifts
    )
    assert "No column" in monitoring.drift_sentence(
        monitoring.all_shifts(score(model, read(cohort(200, 7)))), model
    )


def test_later_outcomes_are_joined_by_id(read):
    rows = read(pd.DataFrame({"x": range(6), "Customer": ["c1", "c2", "c3", "c4", "c5", "c5"]}))
    later = read(
        pd.DataFrame({"customer": ["C5", "c1", "c1", "c2", "c2", "c9"], "left": list("101001")})
    )
    joined, findings = join_outcomes(rows, later, "y")
    assert joined.columns["y"].text().to_pylist() == ["", "0", "", "", "1", "1"]
    named = [(finding.code, finding.message.split(": ")[-1].lower()) for finding in findings]
    assert named == [
        ("no-outcome-yet", "“c3” and “c4”."),
        ("unscored-ids", "“c9”."),
        ("conflicting-ids", "“c1”."),
        ("repeated-ids", "“c2”."),
        ("repeated-ids", "“c5”."),
    ]


@pytest.mark.parametrize("rule", [Capacity(50, 400), ErrorCosts(1, 3)])
def test_recalibration_keeps_a_capacitys_rows_and_a_costs_risk(read, generate, rule):
    frame = generate(1_600)
    model = analyze(read(frame[:800]), Recipe(target="y", positive="1", cutoff=rule)).model
    later = read(frame[800:][lambda rows: (rows.y == 1) | (rows.index % 3 == 0)])
    before = evaluate(model, later)
    after = evaluate(mended := recalibrated(model, before.decision.evaluation), later)
    is_ranked = isinstance(rule, Capacity)
    assert np.array_equal(before.decision.predicted, after.decision.predicted) == is_ranked
    assert (mended.cutoff == model.cutoff) != is_ranked
    assert "by hand" not in cutoff_sentence(after.decision)
    verdict = comparison_sentence(compare_models(mended, model, later), ["new", "old"])
    assert "set the level of “new”," in verdict
