"""Metrics and cut-offs, against scikit-learn and published figures."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from logit_lab.analysis import analyze, evaluate
from logit_lab.columns import ColumnFormat
from logit_lab.evaluation.calibration import calibration_bins
from logit_lab.evaluation.decision import decide, overlooked_class
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.metrics import Uncertainty, auc, auc_influence, mean
from logit_lab.evaluation.splitters import LabelledFile
from logit_lab.findings import InputError
from logit_lab.modelling import cutoff_rules as cutoffs
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.outcome import Outcome
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reporting import performance, summary
from logit_lab.storage.model_file import load_model, save_model


def predictions(seed, n=200, k=2, weighted=False, groups=None):
    rng = np.random.default_rng(seed)
    labels = np.r_[np.arange(k), rng.integers(k, size=n - k)]
    # Rounding makes ties, which rank statistics must share out.
    odds = np.exp(rng.normal(size=(n, k)).round(1) + np.eye(k)[labels])
    weights = rng.uniform(0.2, 3, n) if weighted else np.ones(n)
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    return evaluation_of(labels, probabilities, weights, groups)


def evaluation_of(labels, probabilities, weights, groups):
    data = Dataset({}, labels, probabilities.shape[1], np.arange(len(labels)), weights, groups)
    folds = np.zeros((1, data.n), int)
    return Evaluation.of(LabelledFile(0), None, data, None, folds, probabilities[None])


@given(st.integers(0, 999), st.integers(10, 300), st.integers(2, 5), st.booleans())
def test_scores_equal_scikit_learns(seed, n, k, weighted):
    held = predictions(seed, n, k, weighted)
    decision, y, weight = (
        decide(held, cutoffs.Fixed()),
        held.labels,
        {"sample_weight": held.weights},
    )
    given_p = held.probabilities[:, 1] if k == 2 else held.probabilities
    assert held.auc.value == pytest.approx(
        metrics.roc_auc_score(y, given_p, multi_class="ovr", **weight)
    )
    assert held.log_loss.value == pytest.approx(metrics.log_loss(y, held.probabilities, **weight))
    assert decision.confusion == pytest.approx(
        metrics.confusion_matrix(y, decision.predicted, **weight)
    )
    expected = metrics.classification_report(
        y, decision.predicted, output_dict=True, zero_division=0, **weight
    )
    assert decision.accuracy.value == pytest.approx(expected.pop("accuracy"))
    outcome = Outcome(ColumnFormat("y", "category"), tuple(map(str, range(k))))
    report = list(performance.classification_report(decision, outcome).columns.values())[1:]
    assert np.array(report) == pytest.approx(pd.DataFrame(expected).to_numpy())


def test_accuracy_has_wilsons_interval():
    accuracy = decide(predictions(1), cutoffs.Fixed()).accuracy
    expected = proportion_confint(round(accuracy.value * 200), 200, method="wilson")
    assert (accuracy.low, accuracy.high) == pytest.approx(expected)


def test_auc_has_the_published_delong_interval(read, corpus):
    table = read(corpus / "ucla_binary.csv")
    recipe = Recipe(target="admit", goal="explain", formats=(ColumnFormat("rank", "category"),))
    auc = evaluate(analyze(table, recipe).model, table).decision.evaluation.auc
    assert (auc.low, auc.high) == pytest.approx((0.637388, 0.748294), abs=1e-6)


def test_copies_of_rows_do_not_narrow_the_intervals():
    once = predictions(2)
    rows = np.repeat(np.arange(200), 9)
    copied = evaluation_of(
        once.labels[rows],
        once.probabilities[rows],
        np.ones(1800),
        rows,
    )
    assert copied.auc.low == pytest.approx(once.auc.low, abs=1e-3)
    assert copied.log_loss.low == pytest.approx(once.log_loss.low)


def test_calibration_bins_are_deciles():
    held = predictions(3, n=1000)
    frame = pd.DataFrame({"p": held.probabilities[:, 1], "y": held.labels})
    expected = frame.groupby(pd.qcut(frame.p, 10)).mean()
    predicted, observed = calibration_bins(held, 1)
    assert predicted == pytest.approx(expected.p, abs=0.02)
    assert [share.value for share in observed] == pytest.approx(expected.y, abs=0.04)


@given(st.integers(0, 999), st.floats(0.55, 0.8))
def test_tuned_cutoffs_meet_their_targets(seed, share):
    held = predictions(seed, n=400)
    y, p = held.labels, held.probabilities[:, 1]

    def flagged(rule):
        return p >= decide(held, rule).cutoff

    assert metrics.recall_score(y, flagged(cutoffs.Recall(share))) >= share
    assert metrics.precision_score(y, flagged(cutoffs.Precision(share))) >= share
    assert 25 <= flagged(cutoffs.Capacity(10, 100)).sum() <= 40


def test_the_balanced_cutoff_has_the_best_f1_of_the_rarer_class():
    held = predictions(5, n=301)
    rare, p = held.totals.argmin(), held.probabilities[:, 1]
    scores = [metrics.f1_score(held.labels, p >= cutoff, pos_label=rare) for cutoff in np.unique(p)]
    chosen = p >= decide(held, cutoffs.Balanced()).cutoff
    assert metrics.f1_score(held.labels, chosen, pos_label=rare) == pytest.approx(max(scores))


def test_a_tuned_cutoff_is_not_scored_on_the_rows_that_chose_it():
    flattery = []
    for seed in range(30):
        held = predictions(seed, n=60)
        honest = decide(held, cutoffs.Balanced()).cross_fitted
        flattered = decide(held, cutoffs.Fixed(honest.cutoff))
        flattery.append((flattered.f1 - honest.f1)[held.totals.argmin()])
    assert np.mean(flattery) > 0.01


def test_costs_set_the_cutoff_and_the_value_on_telco(read, corpus):
    analysis = analyze(read(corpus / "telco_churn.csv"), Recipe())
    analysis = analysis.with_cutoff(cutoffs.Action(20, 0.3, 400))
    chosen, usual, everyone, nobody = performance.value_grid(analysis.decision).columns["Net value"]
    assert analysis.model.cutoff == pytest.approx(1 / 6)
    assert (chosen, usual) == pytest.approx((127_000, 92_000), rel=0.04)
    assert (everyone, nobody) == pytest.approx((1869 * 120 - 7043 * 20, 0))


def test_a_rare_class_that_is_overlooked_is_named_and_mended(read):
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    rare = np.where(rng.logistic(size=4000) < x - 3.5, "fraud", "fine")
    analysis = analyze(read(pd.DataFrame({"x": x, "y": rare})), Recipe())
    assert "“fraud” is rare" in performance.overlooked_sentence(
        analysis.decision, analysis.model.outcome
    )
    assert analysis.decision.evaluation.probabilities[:, 1].mean() == pytest.approx(
        (rare == "fraud").mean(), rel=0.02
    )
    better = analysis.with_cutoff(cutoffs.Balanced()).decision
    assert better.recall[1] > 0.25 and overlooked_class(better) is None


@pytest.mark.parametrize(
    "rule",
    [
        lambda: cutoffs.Fixed(2),
        lambda: cutoffs.ErrorCosts(0, 1),
        lambda: cutoffs.Action(1, 30, 5),
        lambda: cutoffs.Recall(float("nan")),
    ],
)
def test_impossible_amounts_are_refused(rule):
    with pytest.raises(InputError):
        rule()


def test_a_tuned_cutoff_holds_for_the_saved_model_when_rows_tie(read):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.integers(2, size=(2000, 2))).add_prefix("x")
    rows["y"] = (rng.logistic(size=2000) < rows.x0 + 2 * rows.x1 - 2).astype(int)
    analysis = analyze(read(rows), Recipe())
    tuned = analysis.with_cutoff(cutoffs.Capacity(700, 2000))
    assert (score(tuned.model, tuned.table).predicted == tuned.decision.predicted).all()
    assert tuned.decision.predicted.sum() == (rows.x0 & rows.x1).sum()
    with pytest.raises(InputError, match="all have one probability"):
        analysis.with_cutoff(cutoffs.Capacity(100, 2000))


@pytest.mark.parametrize("kind", ["counts", "sampling"])
def test_a_labelled_file_has_one_score_as_a_test_file_and_under_a_saved_model(read, generate, kind):
    frame = generate(600).assign(w=np.arange(600) % 7 + 1)
    table, test = read(frame[:400]), read(frame[400:])
    analysis = analyze(table, Recipe("y", weights="w", weight_kind=kind), test)
    tested = evaluate(load_model(save_model(analysis.model), "model.json"), test)
    expected = metrics.roc_auc_score(
        frame.y[400:] == frame.y.max(),
        tested.scored.probabilities[:, 1],
        sample_weight=frame.w[400:],
    )
    assert analysis.decision.evaluation.auc.value == pytest.approx(expected)
    assert tested.decision.evaluation.auc.value == pytest.approx(expected)


@given(st.integers(0, 10**6), st.sampled_from(["Capacity", "Recall", "Balanced", "ErrorCosts"]))
def test_a_stated_cutoff_gives_the_stated_counts(seed, kind):
    held = predictions(seed, n=3000, k=2)
    amounts = {"Capacity": [500], "Recall": [0.8], "Balanced": [], "ErrorCosts": [1, 5]}
    decision = decide(held, getattr(cutoffs, kind)(*amounts[kind]))
    sentence = performance.flags_sentence(
        decision, Outcome(ColumnFormat("y", "category"), ("a", "b"))
    )
    stated = re.match(r"At a cut-off of ([\d.]+),.* flags ([\d,]+) rows", sentence)
    flagged = (held.probabilities[:, 1] >= float(stated[1])).sum()
    assert flagged == int(stated[2].replace(",", "")) == decision.predicted.sum()
    assert kind != "Capacity" or 400 < decision.predicted.sum() <= 500


def test_a_saved_model_knows_its_training_rows(read, generate):
    frame = generate(3000)
    model = load_model(save_model(analyze(read(frame[:2000]), Recipe("y")).model), "model.json")

    def seen(rows):
        tested = evaluate(model, read(rows))
        sentence = summary.testing_sentence(tested.decision.evaluation)
        assert ("had not seen" in sentence) == (tested.decision.evaluation.share_seen == 0)
        return tested.decision.evaluation.share_seen

    assert seen(frame[:2000].iloc[::-1, ::-1]) == seen(frame[:300]) == 1
    assert seen(frame[1000:]) == pytest.approx(0.5, abs=0.12)
    assert seen(frame[2000:]) == 0


def test_forward_intervals_cover_the_next_period_of_a_wandering_level():
    rng, covered = np.random.default_rng(0), []
    periods = np.arange(1_000) // 200
    rows = Uncertainty(np.ones(1_000), instability=0.1, periods=periods)
    for _ in range(500):
        # Each period is predicted at the level of the one before.
        levels = np.cumsum(rng.normal(0, 0.35, 7))
        chances, truths = 1 / (1 + np.exp(-levels[:-1])), 1 / (1 + np.exp(-levels[1:]))
        losses = -np.log([1 - chances, chances])
        found = mean(losses[1 * (rng.random(1_000) < truths[periods]), periods], rows)
        covered.append(found.low <= losses[:, 5] @ [1 - truths[5], truths[5]] <= found.high)
    assert 0.9 <= np.mean(covered) < 0.995


def test_periods_that_differ_do_not_drag_a_high_auc_down_to_chance():
    rng, periods = np.random.default_rng(0), np.arange(2_000) // 400
    events = rng.random(2_000) < 0.2
    placements = np.array([0.97, 0.9, 0.97, 0.82, 0.94])[periods] + rng.normal(0, 0.05, 2_000)
    rows = Uncertainty(np.ones(2_000), instability=0.1, periods=periods)
    found = auc(*auc_influence([(events, placements)], rows.weights), rows)
    half = 2.776 * np.std([0.97, 0.9, 0.97, 0.82, 0.94], ddof=1) * 1.2**0.5  # Student's t, 4 df
    assert found.value - found.low == pytest.approx(half, rel=0.2) and found.high == 1


def test_one_rare_class_does_not_cast_doubt_on_a_flawless_ranking_of_many():
    labels, rows = np.r_[np.arange(3_000) % 6, [6] * 3], Uncertainty(np.ones(3_003))
    ranked = [(labels == k, np.ones(3_003)) for k in range(7)]
    lows = [proportion_confint(n, n, method="wilson")[0] for n in np.bincount(labels)]
    assert 0.8 < auc(*auc_influence(ranked, rows.weights), rows).low <= np.mean(lows)
