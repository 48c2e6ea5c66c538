"""Rows that count events out of trials."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from logit_lab.analysis import analyze, evaluate
from logit_lab.findings import InputError
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.reporting.explanation import Explanation
from logit_lab.storage.model_file import load_model, save_model

REDEEMED = [14, 17, 18, 25, 33, 37, 37, 49, 49, 60, 68, 66]
COUPONS = pd.DataFrame({"discount": range(2, 25, 2), "sent": 80, "redeemed": REDEEMED})
COUNTED = Recipe(target="hits", trials="shots", goal="explain")


def batches(n=60, spread=0.0, most=200):
    rng = np.random.default_rng(0)
    x, shots = rng.normal(size=n).round(2), rng.integers(1, most, n)
    chance = 1 / (1 + np.exp(-0.4 * x - spread * rng.normal(size=n)))
    return pd.DataFrame({"x": x, "shots": shots, "hits": rng.binomial(shots, chance)})


def test_counts_are_never_taken_for_classes(read):
    table, recipe = read(COUPONS), Recipe(goal="explain")
    with pytest.raises(InputError, match="out of the trials in “sent”") as refusal:
        make_plan(table, recipe)
    analysis = analyze(table, recipe.mended(refusal.value.fix.changes))
    assert analysis.training.data.n == 960
    assert analysis.model.coefficients[0, 0] == pytest.approx(0.1502, abs=5e-5)


def test_small_counts_get_an_offer_and_ratings_get_none(read):
    frame = batches(200, most=7)
    (offer,) = make_plan(read(frame), Recipe(target="hits")).findings
    assert (offer.code, offer.fix.changes) == ("events-of-trials", {"trials": "shots"})
    rng = np.random.default_rng(0)
    rating = rng.integers(1, 6, 200)
    ratings = frame.assign(
        hits=rating, shots=20 + 8 * rating + rng.integers(9, size=200), year=2020
    )
    assert not make_plan(read(ratings), Recipe(target="hits")).findings


def test_the_fit_is_the_binomial_glm(read):
    frame = batches()
    frame.loc[3, "hits"], frame.loc[4, ["hits", "shots"]] = np.nan, 0
    analysis, known = analyze(read(frame), COUNTED), frame.drop([3, 4])
    counts = np.column_stack([known.hits, known.shots - known.hits])
    glm = sm.GLM(counts, sm.add_constant(known.x), sm.families.Binomial()).fit()
    records = Explanation(analysis).term_records()
    assert [r["coefficient"] for r in records] == pytest.approx(glm.params.to_numpy(), abs=1e-7)
    assert [r["std_error"] for r in records] == pytest.approx(glm.bse.to_numpy(), rel=1e-5)

    model = load_model(save_model(analysis.model), "model")
    assert (
        evaluate(model, read(frame)).decision.evaluation.totals.tolist()
        == counts.sum(0)[::-1].tolist()
    )
    assert evaluate(model, read(frame.drop(columns="shots"))) is None


def test_overdispersed_rows_are_clustered_and_tested_whole(read):
    table = read(batches(spread=0.7))
    analysis = analyze(table, COUNTED)
    (finding,) = (f for f in analysis.findings if f.code == "overdispersion")
    held = analysis.decision.evaluation
    assert len(set(zip(held.rows, held.folds[0], strict=True))) == 60
    plain = analyze(table, COUNTED.mended(finding.fix.changes))
    errors = [Explanation(a).term_records()[1]["std_error"] for a in (analysis, plain)]
    assert errors[0] > 2 * errors[1]


@pytest.mark.parametrize(
    ("hits", "message"),
    [(999, "Row 4 has more events than trials"), (-1, "in row 4"), (0.5, "whole number")],
)
def test_a_bad_count_is_named(read, hits, message):
    frame = batches().astype(float)
    frame.loc[2, "hits"] = hits
    with pytest.raises(InputError, match=message):
        make_plan(read(frame), COUNTED)


def test_too_many_trials_are_refused(read):
    with pytest.raises(InputError, match="The limit is"):
        analyze(read(batches().assign(shots=10**9)), COUNTED)
