"""The default model: what it adds, what it leaves alone, and whether its scores are honest."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from benchmarks.prediction import PUBLIC, losses, usual_pipeline
from logit_core import Design, Penalty, fit
from logit_core.inference.evidence import Evidence
from logit_lab.analysis import Stopped, analyze
from logit_lab.columns.words import split_words, word_matrix
from logit_lab.features.terms import Interaction, Spline, Surface
from logit_lab.findings import InputError
from logit_lab.modelling.folds import assign_folds
from logit_lab.modelling.recipe import NO_GROUP, Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reporting.explanation import Explanation


def generated(log_odds, n=2000, p=4, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, p)).round(4)).add_prefix("x")
    return frame.assign(y=(rng.logistic(size=n) < log_odds(frame)).astype(int))


def added(analysis):
    terms = analysis.model.encoder.terms
    return {
        tuple(sorted(term.sources))
        for term in terms
        if isinstance(term, Spline | Interaction | Surface)
    }


def auc(analysis):
    return analysis.decision.evaluation.auc.value


def codes(analysis):
    return {finding.code for finding in analysis.findings}


@pytest.mark.parametrize(
    ("name", "gain"),
    [
        ("telco_churn.csv", 0.015),
        ("titanic_train.csv", 0.03),
        ("adult.data", 0.08),
        ("ex2data2.txt", 0.3),
        ("breast_cancer_data.csv", -0.01),
        ("heart_scale", -0.01),
    ],
)
def test_log_loss_beats_the_usual_pipeline(corpus, name, gain):
    ours, usual = losses((corpus / name).read_bytes(), name, PUBLIC[name], 0, [usual_pipeline()])
    assert ours <= (1 - gain) * usual


def test_only_real_curves_and_interactions_are_added(read, samples):
    bent = read(generated(lambda f: f.x0**2 + f.x1 * f.x2 + f.x3 - 1))
    assert added(analyze(bent, Recipe())) == {("x0",), ("x1", "x2")}
    assert added(analyze(bent, Recipe(shape="straight"))) == set()
    assert added(analyze(bent, Recipe(no_curves=("x0",), no_interactions=("x0", "x1")))) == set()
    straight = read(generated(lambda f: f.x0 - f.x1))
    assert added(analyze(straight, Recipe())) == set()
    by_hand = Recipe(curves=("x1",), interactions=(("x2", "x3"),))
    assert added(analyze(straight, by_hand)) == {("x1",), ("x2", "x3")}
    assert added(analyze(read(samples / "tutorial_train.txt"), Recipe())) == set()


def test_curves_level_off_beyond_the_training_range(read):
    frame = generated(lambda f: f.x0**2 - 1, p=1)
    model = analyze(read(frame), Recipe()).model
    edge, far = score(model, read(pd.DataFrame({"x0": [frame.x0.max(), 1e6]}))).probabilities
    assert far == pytest.approx(edge)


@settings(max_examples=8)
@given(st.integers(-8, 8), st.sampled_from([0, 1e4]), st.sampled_from(["ridge", "lasso"]))
def test_units_do_not_change_the_model(read, power, offset, penalty):
    frame = generated(lambda f: np.abs(2 * f.x0) + f.x1 - 1, n=600)
    moved = frame.assign(x0=(frame.x0 + offset) * 10.0**power)
    first, second = (
        analyze(read(f), Recipe(penalty=penalty)).decision.evaluation for f in (frame, moved)
    )
    assert second.probabilities == pytest.approx(first.probabilities, abs=5e-3)


def test_the_lasso_drops_useless_columns(read):
    analysis = analyze(read(generated(lambda f: 2 * f.x0, n=500, p=30)), Recipe(penalty="lasso"))
    assert analysis.model.coefficients[0] > 1
    assert (analysis.model.coefficients == 0).sum() > 12


def test_left_out_losses_are_close_to_real_refits():
    frame = generated(lambda f: f.x0, n=80, p=8)
    x, y = (frame - frame.mean()).to_numpy()[:, :8], frame.y.to_numpy()
    exact = []
    for row in range(80):
        rest = LogisticRegression(tol=1e-10).fit(np.delete(x, row, 0), np.delete(y, row))
        exact.append(-rest.predict_log_proba(x[[row]])[0, y[row]])
    result = fit(Design(x), y, 2, penalty=Penalty(ridge=1.0))
    scores = x @ result.coefficients + result.intercepts
    evidence = Evidence(
        x.T.astype(np.float32), result.coefficients, np.ones(8), scores, y, np.ones(80)
    )
    assert evidence.loo_losses == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize(("n", "p"), [(1000, 10), (200, 150), (150, 400)])
def test_shuffled_labels_score_as_chance(read, n, p):
    tables = (read(generated(lambda f: 0, n, p, seed)) for seed in range(4))
    tested = [analyze(table, Recipe(target="y")).decision.evaluation for table in tables]
    assert np.mean([held.auc.value for held in tested]) == pytest.approx(0.5, abs=0.07)
    assert np.mean([held.log_loss.value for held in tested]) < 0.72


def test_a_model_no_better_than_guessing_says_so(read):
    assert codes(analyze(read(generated(lambda f: 0)), Recipe())) == {"no-better-than-guessing"}


def test_copied_rows_do_not_flatter_the_score(read):
    frame = generated(lambda f: 0, n=120, p=40)
    analysis = analyze(read(pd.concat([frame] * 5)), Recipe(target="y"))
    assert auc(analysis) < 0.62
    assert analysis.decision.evaluation.splitter.has_copies


def test_copies_with_one_column_measured_again_are_all_grouped_and_add_no_terms(read):
    frame = pd.concat([generated(lambda f: f.x0, n=400, p=10)] * 3, ignore_index=True)
    frame["x9"] = np.random.default_rng(1).normal(size=1200).round(2)
    analysis = analyze(read(frame), Recipe(target="y"))
    assert (
        analysis.training.data.groups.reshape(3, 400) == analysis.training.data.groups[:400]
    ).all()
    assert added(analysis) == set()


def test_a_repeating_id_keeps_its_rows_in_one_fold(read):
    people = generated(lambda f: 0, n=80, p=40).assign(patient_id=[f"P{i}" for i in range(80)])
    visits = pd.concat([people] * 6, ignore_index=True)
    visits["x0"] += np.random.default_rng(0).normal(size=480).round(3)
    table = read(visits)
    grouped = analyze(table, Recipe(target="y"))
    assert grouped.training.plan.recipe.group == "patient_id"
    assert auc(grouped) < 0.65 < auc(analyze(table, Recipe(target="y", group=NO_GROUP)))


@given(st.integers(0, 999), st.integers(20, 300), st.integers(2, 5))
def test_folds_share_out_each_class_and_keep_groups_whole(seed, n, k):
    rng = np.random.default_rng(seed)
    labels, groups = rng.integers(k, size=n), rng.integers(n // 2, size=n)
    counts = pd.crosstab(labels, assign_folds(labels, None, 5, rng))
    assert (counts.max(axis=1) - counts.min(axis=1)).max() <= 1
    assert pd.Series(assign_folds(labels, groups, 5, rng)).groupby(groups).nunique().max() == 1


def test_the_latest_period_is_tested_with_a_model_of_earlier_rows(read):
    frame = generated(lambda f: np.where(f.index < 800, 3, -3) * f.x0, n=1000, p=1)
    frame["day"] = pd.date_range("2022-01-01", periods=1000).strftime("%Y-%m-%d")
    analysis = analyze(read(frame), Recipe(target="y", test_latest="day"))
    assert analysis.decision.evaluation.rows.tolist() == list(range(800, 1000))
    assert auc(analysis) < 0.2
    assert analysis.training.data.n == 1000


def test_a_column_that_gives_the_outcome_away_is_named_with_its_fix(read, corpus):
    table, recipe = read(corpus / "lowbwt_labelled.csv"), Recipe(target="low")
    (leak,) = (f for f in analyze(table, recipe).findings if f.code == "outcome-leak")
    assert "“bwt”" in leak.message
    assert "outcome-leak" not in codes(analyze(table, recipe.mended(leak.fix.changes)))


def test_a_column_filled_for_one_class_only_is_a_leak(read):
    frame = generated(lambda f: f.x0, n=400)
    frame["refund"] = frame.x1.where(frame.y == 1)
    assert "outcome-leak" in codes(analyze(read(frame), Recipe(target="y")))


def test_testing_on_the_training_rows_is_called_out(read):
    table, other = (read(generated(lambda f: f.x0, n=300, seed=seed)) for seed in (0, 1))
    assert "test-rows-in-training" in codes(analyze(table, Recipe(), table))
    assert codes(analyze(table, Recipe(), other)) == set()


def test_a_class_of_one_row_is_named_and_crashes_nothing(read, corpus):
    assert "class-too-rare" in codes(analyze(read(corpus / "svmlight_example3_qid.dat"), Recipe()))


def test_free_text_predicts_spam(read, corpus):
    assert auc(analyze(read(corpus / "spam.csv"), Recipe())) >= 0.99


@pytest.mark.parametrize(
    ("filler", "good", "bad"),
    [
        ("我们今天在这家店里买了一个东西觉得它的样子和价格", "满意", "失望"),
        ("わたしはきょうこのみせでかいものをしましたがそれは", "最高", "最悪"),
    ],
)
def test_text_without_spaces_becomes_words(read, filler, good, bad):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    noise = ["".join(rng.choice(list(filler), 12)) for _ in range(400)]
    texts = [noise[i] + (bad, good)[y[i]] + noise[200 + i] for i in range(200)]
    assert auc(analyze(read(pd.DataFrame({"review": texts, "y": y})), Recipe())) > 0.99


def test_stopping_ends_the_analysis(churn):
    with pytest.raises(Stopped):
        analyze(churn.table, Recipe(), on_step=lambda step: step.done > 0.3)


def test_months_and_weekdays_of_a_date_are_found(read):
    days = pd.date_range("2018-01-01", periods=2500)
    frame = generated(lambda f: 2.0 * (days.month == 12) + (days.day_of_week == 0) - 1, n=2500, p=1)
    analysis = analyze(read(frame.assign(day=days.strftime("%d/%m/%Y"))), Recipe(target="y"))
    sentence = Explanation(analysis).effects[0].sentence
    assert "highest for December" in sentence and "highest for Monday" in sentence
    assert "[month of day is December]" in Explanation(analysis).equation


def test_columns_that_go_together_do_not_make_rows_copies(read):
    rng = np.random.default_rng(0)
    products = pd.DataFrame(rng.uniform(1, 99, (30, 3)).round(2)).add_prefix("x")
    products = products.assign(product=[f"item {i}" for i in range(30)], y=rng.normal(size=30))
    orders = products.sample(3000, replace=True, random_state=0)
    orders["y"] = (rng.logistic(size=3000) < 1.5 * orders.y).astype(int)
    assert auc(analyze(read(orders), Recipe(target="y"))) > 0.72


def sites(n_sites, seed=0):
    rng = np.random.default_rng(seed)
    site = np.arange(2000) % n_sites
    frame = generated(lambda f: 0.6 * f.x0 + np.linspace(-2, 2, n_sites)[site], p=1, seed=seed)
    return frame.assign(site_id=[f"S{i}" for i in site], w=rng.uniform(1, 9, 2000).round(2))


def test_sites_of_different_prevalence_do_not_sink_the_auc(read):
    table = read(sites(5))
    analysis = analyze(table, Recipe(target="y"))
    assert auc(analysis) == pytest.approx(0.64, abs=0.04)
    (finding,) = analysis.findings
    assert auc(analyze(table, analysis.recipe.mended(finding.fix.changes))) > 0.78


def test_a_test_file_keeps_its_weights_and_its_shared_groups_are_named(read):
    recipe = Recipe(target="y", weights="w", weight_kind="sampling")
    analysis = analyze(read(sites(200)), recipe, read(tested := sites(200, seed=1)))
    assert analysis.decision.evaluation.weights == pytest.approx(tested.w / tested.w.mean())
    assert "test-groups-in-training" in codes(analysis)


def test_a_test_file_with_other_labels_is_refused(read):
    frame = generated(lambda f: f.x0, n=200)
    with pytest.raises(InputError, match="holds “2” but never “0”"):
        analyze(read(frame), Recipe(), read(frame.assign(y=frame.y + 1)))


def test_a_number_too_large_to_work_with_is_named(read):
    frame = generated(lambda f: f.x0, n=200)
    frame.loc[3, "x1"] = 1e200
    with pytest.raises(InputError, match=r"“x1” holds 1e\+200 in row 5"):
        analyze(read(frame), Recipe())


def test_a_level_that_other_columns_repeat_is_explained_as_one(read, corpus):
    analysis = analyze(read(corpus / "telco_churn.csv"), Recipe())
    effects = {effect.column: effect for effect in Explanation(analysis).effects}
    dsl, fibre, none = effects["InternetService"].profile.probabilities[:, 1]
    assert none < dsl < fibre
    assert "No internet" not in effects["TechSupport"].sentence


@given(st.lists(st.text("ab Z9!é好吃\n\u3000.", max_size=12), min_size=1, max_size=6))
def test_the_word_matrix_holds_each_rows_words(texts):
    matrix, words = word_matrix(texts)
    assert [set(words[row > 0]) for row in matrix.toarray()] == [set(split_words(t)) for t in texts]
