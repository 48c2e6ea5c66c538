"""Ordered outcomes, from the labels to the reports."""

import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.miscmodels.ordinal_model import OrderedModel

from logit_core import Settings
from logit_lab.analysis import analyze, evaluate
from logit_lab.evaluation.order_scores import OrderScores
from logit_lab.evaluation.recalibration import recalibrated
from logit_lab.findings import InputError
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reporting.drivers import drivers
from logit_lab.reporting.exports.reports import REPORTS
from logit_lab.reporting.figures.waterfall import waterfall_chart
from logit_lab.reporting.reasons import top_reasons
from logit_lab.storage.model_file import load_model, save_model

SCALE = ("Disagree", "Neutral", "Agree", "Strongly agree")


def likert(n=600, seed=0, spread=0.0):
    """Proportional odds, unless `spread` makes the Romans' answers more extreme."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.normal(50, 10, n).round(1), "noise": rng.normal(size=n)})
    frame["city"] = rng.choice(["Bern", "Oslo", "Rome"], n)
    noise = rng.logistic(size=n) * (1 + spread * (frame.city == "Rome"))
    latent = 0.08 * (frame.age - 50) - 0.7 * (frame.city == "Oslo") + noise
    return frame.assign(y=np.array(SCALE)[np.digitize(latent, [-1.2, 0, 1.2])])


def codes(analysis):
    return {finding.code: finding for finding in analysis.findings}


def test_housing_is_as_polr_gives_it(explain, corpus, column_of):
    choices = {"target": "Sat", "weights": "Freq", "reference": (("Type", "Tower"),)}
    found = explain(corpus / "housing.csv", ordered=(), **choices)
    slopes = [0.566394, 1.288819, -0.572350, -0.366186, -1.091015, 0.360284]
    errors = [0.104653, 0.127156, 0.119238, 0.155173, 0.151486, 0.095536]
    assert column_of(found, "coefficient") == pytest.approx(slopes, abs=2e-6)
    assert column_of(found, "std_error") == pytest.approx(errors, abs=2e-6)
    records = found.extra_records()
    assert records["thresholds"] == pytest.approx([-0.496135, 0.690708], abs=2e-6)
    assert records["threshold_std_errors"] == pytest.approx([0.124847, 0.125472], abs=2e-6)
    assert (found.goodness.deviance, found.goodness.aic) == pytest.approx((3479.1493, 3495.1493))
    first = score(found.analysis.model, found.analysis.table).probabilities[0]
    assert first == pytest.approx([0.378449, 0.287675, 0.333876], abs=1e-6)
    assert "not-proportional" not in codes(found.analysis)


def test_wvs_fails_brants_test_and_predicts_with_the_multinomial_model(explain, corpus):
    found = explain(corpus / "wvs.csv", target="poverty", ordered=(), group="")
    terms = {(r["column"], r["level"]): r["coefficient"] for r in found.term_records()}
    assert terms["country", "USA"] == pytest.approx(0.617778, abs=2e-5)
    assert found.goodness.deviance == pytest.approx(10402.592)
    check, finding = found.fitted.proportional_odds, codes(found.analysis)["not-proportional"]
    assert (check.overall.statistic, check.overall.df) == (pytest.approx(261.22, abs=0.05), 7)
    assert check.by_column["age"].statistic == pytest.approx(0.70, abs=0.005)
    assert finding.severity == "warning"
    assert "“country”" in finding.message
    assert "“age”" not in finding.message
    table = found.analysis.table
    assert not analyze(table, found.analysis.recipe.mended(finding.fix.changes)).model.is_ordinal
    assert not analyze(table, Recipe(target="poverty", group="")).model.is_ordinal


def test_errors_and_tests_agree_with_statsmodels(explain, column_of):
    frame = likert()
    found = explain(frame, target="y", ordered=())
    X, y = (
        pd.get_dummies(frame.drop(columns="y"), drop_first=True).astype(float),
        frame.y.map(SCALE.index),
    )

    def oracle(columns):
        return OrderedModel(y, columns, distr="logit").fit(method="newton", disp=0)

    whole = oracle(X)
    assert column_of(found, "coefficient") == pytest.approx(whole.params[:4].to_numpy(), abs=1e-5)
    assert column_of(found, "std_error") == pytest.approx(whole.bse[:4].to_numpy(), rel=1e-3)
    test = found.fitted.inference.test(found.blocks[2].indices)
    assert test.statistic == pytest.approx(2 * (whole.llf - oracle(X.iloc[:, :2]).llf), rel=1e-5)
    crude = np.exp(oracle(X[["age"]]).params.iloc[0])
    assert found.odds_grid.columns["Crude odds ratio"][0].startswith(f"{crude:.2f} (")


def test_clustered_errors_match_refitting_without_each_group(explain):
    frame = likert(480).assign(site=np.arange(480) % 12)
    found = explain(frame, target="y", ordered=(), group="site", use=("age",))
    (own,), y = found.term_records(), frame.y.map(SCALE.index)
    rest = (frame.site != site for site in range(12))
    models = (OrderedModel(y[rows], frame.age[rows] - 50, distr="logit") for rows in rest)
    moves = [
        model.fit(method="newton", disp=0).params.iloc[0] - own["coefficient"] for model in models
    ]
    half = 2.201 * (11 / 12 * np.square(moves).sum()) ** 0.5
    assert np.log(own["ci_high"]) - own["coefficient"] == pytest.approx(half, rel=0.03)


@pytest.mark.parametrize(
    "order",
    [
        SCALE,
        ("low", "medium", "high"),
        ("F", "D", "C", "B-", "B", "A", "A+"),
        ("Stage I", "Stage II", "Stage III", "Stage IV", "Stage V"),
        ("Grade 1", "Grade 2", "Grade 10"),
        ("1 - Hated it", "2", "3", "4 - Loved it"),
        ("3 - Poor", "2 - Fair", "1 - Good"),
        ("-1", "0", "2", "10"),
    ],
)
def test_the_proposed_order(read, order):
    frame = likert(140).assign(y=np.random.default_rng(0).choice(order, 140))
    table, recipe = read(frame), Recipe(target="y", goal="explain")
    (offer,) = (f for f in make_plan(table, recipe).findings if f.code == "ordered-outcome")
    assert offer.fix.changes == {"ordered": order}
    assert make_plan(table, recipe.mended({"ordered": ()})).outcome.classes == order


def test_answers_off_the_scale_are_left_out_and_unknown_orders_refused(read):
    frame = likert()
    frame.loc[:19, "y"] = "Don't know"
    analysis = analyze(read(frame), Recipe(target="y", ordered=()))
    assert analysis.training.data.n == 580
    assert "20 rows" in codes(analysis)["off-scale"].message
    with pytest.raises(InputError, match="no known order"):
        make_plan(read(frame), Recipe(target="city", ordered=()))
    with pytest.raises(InputError, match="auto solver"):
        make_plan(read(frame), Recipe(target="y", ordered=(), ascent=Settings("batch")))


def test_a_level_or_above_is_the_binary_model(explain, column_of):
    frame = likert()
    found = explain(frame, target="y", at_least="agree")
    plain = explain(frame.assign(y=frame.y.isin(SCALE[2:]) * 1), target="y")
    assert found.fitted.classes == ("below Agree", "Agree or above")
    assert column_of(found, "coefficient") == pytest.approx(column_of(plain, "coefficient"))
    model = load_model(save_model(found.analysis.model), "model")
    assert np.array_equal(model.outcome.codes(found.analysis.table), frame.y.isin(SCALE[2:]))


@pytest.mark.parametrize("spread", [0, 4])
def test_prediction_takes_the_model_that_does_better(read, spread):
    model = analyze(read(likert(1500, spread=spread)), Recipe(target="y")).model
    assert model.outcome.classes == SCALE
    assert model.is_ordinal == (not spread)


def test_sentences_reasons_and_scores_follow_the_scale(explain):
    found = explain(likert(), target="y", ordered=())
    assert [effect.column for effect in found.effects] == ["age", "city", "noise"]
    ratio = found.odds_grid.columns["Adjusted odds ratio"][0].split()[0]
    assert f"odds of a higher “y” are multiplied by {ratio} for" in found.effects[0].sentence
    assert "ordinal (proportional-odds) logistic" in found.methods
    scored = score(found.analysis.model, found.analysis.table)
    oldest = scored.take(scored.encoded.values["age"].argmax()[None])
    assert top_reasons(oldest)[0][0].as_py().endswith("(raises)")
    said = drivers(found.analysis)
    assert said.detail.endswith("a higher “y” is likelier with:")
    assert said.points[0] == "higher “age”"
    assert (
        f"This case ({100 * oldest.probabilities[0, 3]:.1f}"
        in waterfall_chart(oldest).figure.to_json()
    )
    held = found.analysis.decision.evaluation
    errors = held.probabilities.cumsum(axis=1) - np.eye(4)[held.labels].cumsum(axis=1)
    scores = OrderScores.of(held)
    assert scores.ranked_probability.value == pytest.approx(
        np.square(errors).sum(axis=1).mean() / 3
    )
    assert scores.ranked_probability.value < scores.baseline
    assert all(write(found.analysis) for write in (report.build for report in REPORTS.values()))


def test_checks_find_a_bend_and_a_level_that_separates(explain):
    frame = likert(1500)
    bent = frame.assign(age=(frame.age - 20).clip(0) ** 4 / 1e5)
    assert "“age”" in codes(explain(bent, target="y", ordered=()).analysis)["not-straight"].message
    assert "not-straight" not in codes(explain(frame, target="y", ordered=()).analysis)
    for level, separates in [(SCALE[3], True), (SCALE[1], False)]:
        marked = frame.assign(mark=np.where((frame.y == level) & (frame.index < 80), "b", "a"))
        found = explain(marked, target="y", ordered=())
        records = {record["column"]: record for record in found.term_records()}
        assert ("separation" in codes(found.analysis)) == separates
        assert (records["mark"]["ci_low"] is None) == separates
        assert records["age"]["ci_low"] > 1
        assert all(grid.texts() for grid in found.grids)


def test_the_saved_model_scores_alike_and_recalibrates(read):
    model, later = (
        analyze(read(likert()), Recipe(target="y", ordered=())).model,
        read(likert(seed=1)),
    )
    saved = save_model(model)
    expected = score(model, later).probabilities
    assert np.array_equal(score(load_model(saved, "model"), later).probabilities, expected)
    evaluation = evaluate(model, later).decision.evaluation
    totals = score(recalibrated(model, evaluation), later).probabilities.sum(axis=0)
    assert totals == pytest.approx(evaluation.totals)
    edited = json.loads(saved)
    edited["intercepts"].reverse()
    with pytest.raises(InputError, match="damaged"):
        load_model(json.dumps(edited).encode(), "model")
