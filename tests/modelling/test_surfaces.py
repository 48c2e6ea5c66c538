"""Interactions that bend: found where they are, saved, shared out, told and drawn truly."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from logit_lab.analysis import analyze
from logit_lab.features.terms import Surface
from logit_lab.findings import InputError
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reading import read_table
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.figures.journal import chart_file
from logit_lab.reporting.figures.pairs import pair_chart
from logit_lab.storage.model_file import load_model, save_model


def truth(f):
    return 2 * np.sin(1.5 * f.a) * np.cos(1.5 * f.b) + np.where(f.kind == "q", 1 - f.c**2, f.c / 2)


def generated(log_odds=truth, n=4000, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(-2, 2, (n, 4)).round(2), columns=list("abcd"))
    frame["kind"] = rng.choice(list("pqr"), n)
    return frame.assign(y=(rng.logistic(size=n) < log_odds(frame)).astype(int))


def table(frame):
    return read_table(frame.to_csv(index=False).encode(), "generated.csv")


@pytest.fixture(scope="module")
def bent():
    return analyze(table(generated()), Recipe(target="y"))


def test_a_surface_and_a_curve_for_each_level_are_found(bent):
    assert {t.sources for t in bent.model.encoder.terms_of(Surface)} == {("a", "b"), ("c", "kind")}
    fresh = generated(seed=1)
    errors = score(bent.model, table(fresh)).probabilities[:, 1] - expit(truth(fresh))
    assert np.abs(errors).mean() < 0.04


def test_a_rule_with_two_thresholds_stays_sharp():
    frame = generated(lambda f: 5.0 * ((f.a > 0.5) & (f.b < -0.3)) - 2.5)
    model = analyze(table(frame), Recipe(target="y")).model
    near = frame[:4].assign(a=[0.6, 0.4, 0.6, 0.4], b=[-0.4, -0.4, -0.2, -0.2])
    inside, *outside = score(model, table(near)).probabilities[:, 1]
    assert inside > 0.8 and max(outside) < 0.15


@pytest.mark.parametrize(
    "settings", [{"no_interactions": ("a", "kind")}, {"rising": ("b",), "falling": ("c",)}]
)
def test_columns_can_be_kept_out_of_surfaces(settings):
    model = analyze(table(generated(n=1500)), Recipe(target="y", **settings)).model
    closed = {name for names in settings.values() for name in names}
    assert not any(closed & {*term.sources} for term in model.encoder.terms if term.sources[1:])


def test_scores_are_the_design_times_the_coefficients_and_contributions_add_up(bent):
    model, rows = bent.model, bent.training.encoded
    scores = model.encoder.design(rows).to_dense() @ model.coefficients + model.intercepts
    assert model.scores(rows) == pytest.approx(scores)
    moves = dict(model.contributions(rows))
    assert sum(moves.values()) + model.average_score == pytest.approx(scores)
    assert moves["b"].std() > 10 * moves["d"].std()


def test_a_surface_averages_to_nothing_over_either_column(bent):
    model, rows = bent.model, bent.training.encoded
    for term in model.encoder.terms_of(Surface):
        for name in term.sources:
            fixed = rows.setting({name: rows.values[name][0]})
            part = term.times(fixed, model.coefficients[model.encoder.spans[term]])
            assert part.mean() == pytest.approx(0, abs=1e-9)


def test_a_saved_surface_scores_the_same_and_a_damaged_one_is_refused(bent):
    saved, rows = save_model(bent.model), bent.training.encoded
    assert (load_model(saved, "m.json").scores(rows) == bent.model.scores(rows)).all()
    file = json.loads(saved)
    surface = next(term for term in file["terms"] if "left" in term)
    surface["left"][-1]["column"] = "d"
    with pytest.raises(InputError, match="damaged"):
        load_model(json.dumps(file).encode(), "m.json")


def test_each_sentence_is_true_of_the_model_and_near_the_truth(bent):
    frame, pairs = generated(), Explanation(bent).pairs
    assert {frozenset(pair.columns) for pair in pairs} == {
        frozenset("ab"),
        frozenset({"c", "kind"}),
    }
    for pair in pairs:
        first, start, end, p, q, second, here, r, s, there = re.search(
            r"As “(\w+)” goes from (\S+) to (\S+), .* from (\S+)% to (\S+)% where “(\w+)” is "
            r"“?(\S+?)”?, and from (\S+)% to (\S+)% where it is “?(\S+?)”?\.$",
            pair.sentence.replace("−", "-"),
        ).groups()
        for x, z, told in ((start, here, p), (end, here, q), (start, there, r), (end, there, s)):
            moved = frame.assign(**{first: float(x), second: z if z.isalpha() else float(z)})
            chance = score(bent.model, table(moved)).probabilities[:, 1].mean()
            assert float(told) / 100 == pytest.approx(chance, abs=0.02)
            assert float(told) / 100 == pytest.approx(expit(truth(moved)).mean(), abs=0.12)
        assert abs(float(q) - float(p) - float(s) + float(r)) > 25


def test_two_numbers_get_a_surface_and_a_category_gets_a_curve_for_each_level(bent):
    charts = {pair.columns[1] == "kind": pair_chart(pair) for pair in Explanation(bent).pairs}
    (surface,), curves = charts[False].figure.data, charts[True].figure.data
    layout = charts[False].figure.layout
    x, y = np.meshgrid(surface.x, surface.y)
    cells = pd.DataFrame({layout.xaxis.title.text: x.ravel(), layout.yaxis.title.text: y.ravel()})
    expected = np.sin(1.5 * cells.a) * np.cos(1.5 * cells.b)
    assert np.corrcoef(np.ravel(surface.z), expected)[0, 1] > 0.95
    assert [curve.name for curve in curves] == ["p", "q", "r"]
    assert abs(curves[1].x[np.argmax(curves[1].y)]) < 0.5 < curves[0].x[np.argmax(curves[0].y)]
    assert all(chart_file(chart, "svg").startswith(b"<?xml") for chart in charts.values())


def test_a_surface_is_blank_where_there_are_no_rows():
    frame = generated(n=6000).query("a < 0.5 or b < 0.5")
    pairs = Explanation(analyze(table(frame), Recipe(target="y"))).pairs
    chart = pair_chart(next(pair for pair in pairs if "a" in pair.columns))
    z = np.array(chart.figure.data[0].z, float)
    assert np.isnan(z[-1, -1]) and not np.isnan(z[0]).any() and "blank" in chart.caption


def test_the_odds_table_gives_no_ratio_for_a_surface_nor_a_slope_for_its_columns(bent):
    grid = Explanation(bent).odds_grid
    levels = dict(zip(grid.columns["Column"], grid.columns["Level"], strict=True))
    assert set(levels) == {*"abcd", "kind"}
    assert re.fullmatch(r"(curve, )?\S+ against \S+, at a = \S+", levels["b"])
