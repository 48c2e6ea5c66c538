import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.isotonic import isotonic_regression

from logit_lab.analysis import analyze, evaluate
from logit_lab.evaluation.recalibration import recalibrated
from logit_lab.evaluation.simplicity import column_curve
from logit_lab.findings import InputError
from logit_lab.modelling.banding import best_cuts, isotonic, round_edges
from logit_lab.modelling.card import Card
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reporting.card import card_grid, card_sentences, risk_grid
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.simplicity import simplicity_sentences
from logit_lab.storage.model_file import load_model, save_model

POINTS = Recipe(target="y", shape="points")


def patients(n=3000, seed=0):
    """Generated: a step at age 65, a U in dose, a ward, a telling blank, and two idle columns."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.integers(20, 91, n), "dose": rng.normal(10, 3, n).round(2)})
    frame["ward"], frame["noise"] = rng.choice(list("abcd"), n), rng.normal(size=n).round(3)
    frame["lab"] = np.where(rng.random(n) < 0.15, np.nan, rng.normal(100, 20, n).round())
    frame["shift"] = rng.choice(["day", "night"], n)
    truth = 1.6 * (frame.age >= 65) + 0.08 * (frame.dose - 10) ** 2 + 1.2 * (frame.ward == "c")
    truth += np.where(frame.lab.isna(), 1.5, (100 - frame.lab) / 40) - 2.5
    return frame.assign(y=(rng.random(n) < expit(truth)).astype(int))


@pytest.fixture(scope="module")
def table(read):
    return read(patients())


@pytest.fixture(scope="module", params=["small", "lender"])
def scored_by_points(request, table):
    return analyze(table, replace(POINTS, points_scale=request.param))


def by_hand(card, frame):
    """Each row's total, from nothing but the printed card."""
    totals = np.zeros(len(frame), int)
    for name, value, points in zip(*card_grid(card).columns.values(), strict=True):
        if name == "Start with":
            totals += points
        elif value == "(blank)":
            totals += points * frame[name].isna()
        elif not pd.api.types.is_numeric_dtype(frame[name]):
            totals += points * frame[name].isin(value.split("; "))
        else:
            words = value.split()
            low = -np.inf if words[0] == "under" else float(words[0])
            high = np.inf if words[-1] == "more" else float(words[-1])
            totals += points * frame[name].between(low, high, inclusive="left")
    return np.asarray(totals)


def test_the_printed_points_are_the_model(scored_by_points, read):
    model, new = load_model(save_model(scored_by_points.model), "model"), patients(500, seed=1)
    card, scored = Card.of(model), score(model, read(new))
    totals, chances = by_hand(card, new), scored.probabilities[:, 1]
    assert card.totals(scored.encoded).tolist() == totals.tolist()
    assert chances.tolist() == card.risks(totals).tolist()
    printed = dict(zip(*risk_grid(card).columns.values(), strict=True))
    listed = [i for i, total in enumerate(totals) if str(total) in printed]
    assert len(listed) > 20
    assert [printed[str(totals[i])] for i in listed] == [f"{chances[i]:.1%}" for i in listed]
    called = totals[scored.predicted == 1]
    rule = f"{called.min()} or more" if card.scale.unit > 0 else f"{called.max()} or less"
    assert f"a total of {rule} is called" in list(card_sentences(card))[-1]


def test_the_card_finds_the_truth_at_little_cost(scored_by_points):
    card = Card.of(scored_by_points.model)
    risk = {name: points * card.scale.unit for name, points in card.points.items()}
    steps = np.diff(risk["age"][:-1])
    assert card.terms["age"].edges[steps.argmax()] == 65
    assert steps.max() == pytest.approx(1.6, abs=0.45)
    assert min(risk["dose"][0], risk["dose"][-2]) > risk["dose"].min() + 1
    assert (np.diff(risk["lab"][:-1]) < 0).all()
    assert risk["lab"].argmax() == len(risk["lab"]) - 1
    assert all(edge % 5 == 0 for edge in card.terms["lab"].edges)
    assert scored_by_points.cost.share_kept > 0.9
    if card.scale.base_score is None:
        assert max(points.max() for points in card.points.values()) <= 10
        assert "shift" not in card.points


def test_the_lenders_scale_keeps_its_promise(table):
    recipe = replace(POINTS, points_scale="lender", base_score=500, base_odds=19, double_odds=40)
    card = Card.of(analyze(table, recipe, table).model)
    assert card.risks(np.array([460, 500, 540])) == pytest.approx([2 / 21, 1 / 20, 1 / 39])
    assert "At 500 points the odds are 19 to 1" in " ".join(card_sentences(card))


def test_own_edges_and_directions_hold_against_the_data(table):
    edges = (("age", (-5.0, 33.0, 64.5, 500.0)), ("dose", (6.0, 10.0, 14.0)))
    recipe = replace(POINTS, band_edges=edges, rising=("dose",), falling=("noise",))
    card = Card.of(analyze(table, recipe, table).model)
    assert [(name, card.terms[name].edges) for name in ("age", "dose")] == list(edges)
    assert (np.diff(card.points["dose"][:-1]) >= 0).all()
    age = card.points["age"]
    assert age[0] == age[1] < age[3] == age[4]  # an empty band follows its neighbour


def test_recalibrating_keeps_the_points(scored_by_points, read):
    new = patients(1000, seed=2)
    model, fewer = scored_by_points.model, read(new[(new.y == 0) | (new.index % 2 == 0)])
    moved = recalibrated(model, evaluate(model, fewer).decision.evaluation)
    before, after = Card.of(model), Card.of(load_model(save_model(moved), "model"))
    assert card_grid(after) == card_grid(before)
    assert after.log_odds_at_zero - before.log_odds_at_zero == pytest.approx(-0.69, abs=0.25)


@pytest.mark.parametrize("part", ["coefficient", "unit", "edges"])
def test_an_edited_card_is_refused(scored_by_points, part):
    file = json.loads(save_model(scored_by_points.model))
    term = next(term for term in file["terms"] if term["column"] == "dose")
    if part == "coefficient":
        term["coefficients"][0][1] += 0.001
    elif part == "unit":
        file["points"]["unit"] = 0
    else:
        term["edges"].reverse()
    with pytest.raises(InputError, match="damaged"):
        load_model(json.dumps(file).encode(), "model")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": "ward"}, "has 4 classes"),
        ({"interactions": (("age", "dose"),)}, "no interactions"),
        ({"band_edges": (("ward", (1.0,)),)}, "cannot have band edges"),
        ({"band_edges": (("age", (np.nan,)),)}, "numbers as edges"),
        ({"double_odds": 0}, "from 1 to 1,000"),
        ({"max_columns": 0}, "at least 1 column"),
    ],
)
def test_what_cannot_be_a_card_is_refused(table, changes, message):
    with pytest.raises(InputError, match=message):
        analyze(table, replace(POINTS, **changes))


@pytest.mark.parametrize("scale", ["small", "lender"])
@pytest.mark.parametrize("kind", ["noise", "separable", "tiny"])
def test_awkward_tables_still_give_a_sound_card(read, kind, scale):
    frame = patients(14 if kind == "tiny" else 200, seed=3)
    if kind != "tiny":
        frame["y"] = (frame.age >= 50) * 1 if kind == "separable" else frame.index % 2
    table = read(frame)
    model = analyze(table, replace(POINTS, points_scale=scale), table).model
    chances = score(load_model(save_model(model), "model"), table).probabilities[:, 1]
    assert chances.mean() == pytest.approx(frame.y.mean(), abs=0.02)
    assert len(risk_grid(Card.of(model)).columns["Total"]) < 90
    if kind == "separable":
        assert ((chances > 0.5) == frame.y).all()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_selection_finds_whole_columns_whatever_their_shape(read, n_classes):
    frame = patients(1500)
    frame["twin"] = frame.age + np.random.default_rng(0).normal(0, 15, len(frame)).round()
    if n_classes == 3:
        frame["y"] += frame.y * (frame.index % 2)
    table = read(frame)
    model = analyze(table, Recipe(target="y", max_columns=4), table).model
    assert set(model.encoder.inputs) == {"age", "dose", "ward", "lab"}
    assert len(score(model, read(frame[["age", "dose", "ward", "lab"]])).predicted) == len(frame)


def test_selection_is_repeated_in_each_fold(read):
    """Chosen once on all rows, the best 5 of 150 columns of noise would score about 0.75."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 150)).round(3)).add_prefix("x")
    recipe = Recipe(target="y", max_columns=5, shape="straight")
    assert (
        analyze(read(frame.assign(y=np.arange(200) % 2)), recipe).decision.evaluation.auc.value
        < 0.6
    )


def test_the_curve_foretells_the_model_that_its_choice_gives(table):
    full = analyze(table, Recipe(target="y", no_interactions=tuple(table.columns)[:-1]))
    curve = column_curve(full.training, table)
    assert (curve.enough, set(curve.order[:4])) == (4, {"age", "dose", "ward", "lab"})
    small = analyze(table, replace(full.recipe, max_columns=4))
    assert small.cost.simple == curve.scores[3]
    assert small.cost.full == curve.scores[-1]
    assert small.cost.full.log_loss == full.decision.evaluation.log_loss.value
    assert "uses 4 of 6 columns" in simplicity_sentences(small)[0]


def test_picked_columns_get_no_p_values(table):
    analysis = analyze(table, Recipe(target="y", goal="explain", max_columns=2), table)
    explanation = Explanation(analysis)
    assert all(term["p_value"] is None for term in explanation.term_records())
    assert "by forward selection" in explanation.methods
    mended = analysis.recipe.mended(explanation.interval_fix.changes)
    assert Explanation(analyze(table, mended, table)).has_intervals


def test_a_lasso_says_what_it_kept(read):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 10)).round(3)).add_prefix("x")
    table = read(frame.assign(y=(2 * frame.x3 + rng.logistic(size=300) > 0) * 1))
    analysis = analyze(table, Recipe(target="y", penalty="lasso", shape="straight"), table)
    kept, dropped = simplicity_sentences(analysis)[0].split("no use of")
    for term in Explanation(analysis).term_records()[1:]:
        assert f"“{term['column']}”" in (kept if term["coefficient"] else dropped)


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=120))
def test_every_candidate_edge_parts_the_values(values):
    edges, oddness = round_edges(np.array(values))
    assert np.bincount(np.searchsorted(edges, values, "right"), minlength=len(edges) + 1).all()
    assert ((oddness >= 0) & (oddness <= 2)).all()


def test_pooling_and_cutting_agree_with_oracles():
    rng = np.random.default_rng(0)
    effects, weights = rng.normal(size=12), rng.uniform(50, 200, 12)
    assert isotonic(effects, weights) == pytest.approx(
        isotonic_regression(effects, sample_weight=weights)
    )

    def error(cuts):
        parts = zip(np.split(effects, cuts), np.split(weights, cuts), strict=True)
        return sum(w @ (x - np.average(x, weights=w)) ** 2 for x, w in parts)

    best = min(([i, j] for i in range(1, 12) for j in range(i + 1, 12)), key=error)
    assert best_cuts(effects, weights, np.full(12, 200), np.zeros(11), 3) == best
