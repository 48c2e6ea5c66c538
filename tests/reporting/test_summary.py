"""The three leading statements, against their own numbers and against tables of known truth."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from logit_lab.analysis import analyze
from logit_lab.findings import InputError
from logit_lab.modelling.cutoff_rules import Action, Capacity, ErrorCosts
from logit_lab.modelling.recipe import Recipe
from logit_lab.reporting import performance
from logit_lab.reporting.figures.boundary import default_axes, drawable_columns
from logit_lab.reporting.figures.value import value_charts
from logit_lab.reporting.summary import paragraphs, summarise


@pytest.fixture
def fit(read):
    """The analysis of generated rows whose log-odds are `truth(rows)`."""

    def analysed(truth, n=3000, edit=lambda rows: rows, **choices):
        rng = np.random.default_rng(0)
        rows = pd.DataFrame(rng.normal(size=(n, 4)).round(3), columns=[*"abcd"])
        rows["city"] = rng.choice(["Bern", "Oslo", "Rome"], n, p=[0.4, 0.3, 0.3])
        rows["y"] = np.where(rng.logistic(size=n) < truth(rows), "yes", "no")
        return analyze(read(edit(rows)), Recipe("y", positive="yes", **choices))

    return analysed


def percentages(text):
    return [float(number) / 100 for number in re.findall(r"([\d.]+)%", text)]


@pytest.mark.parametrize(
    ("slope", "word"), [(0.55, "Weak"), (1.05, "Fair"), (2, "Good"), (4, "Excellent")]
)
def test_the_grade_is_that_of_the_pairs_ranked_rightly(fit, slope, word):
    analysis = fit(lambda rows: slope * rows.a)
    held, said = analysis.decision.evaluation, summarise(analysis).quality
    times = int(re.search(r"(\d+) times in 100", said.detail)[1])
    assert said.answer == word
    assert times == pytest.approx(100 * roc_auc_score(held.labels, held.probabilities[:, 1]), abs=1)


@pytest.mark.parametrize(("level", "rare"), [(-2.5, "yes"), (2.5, "no")])
def test_the_shortlist_is_of_the_rarer_class(fit, level, rare):
    analysis = fit(lambda rows: 1.5 * rows.a + level)
    held, label = analysis.decision.evaluation, analysis.model.outcome.classes.index(rare)
    is_rare = held.labels == label
    top = is_rare[np.argsort(-held.probabilities[:, label])[:300]]
    said = summarise(analysis).use
    assert said.answer == "Making a shortlist" and f"likeliest to be “{rare}”" in said.detail
    expected = [top.sum() / is_rare.sum(), top.mean(), is_rare.mean()]
    assert percentages(said.detail) == pytest.approx(expected, abs=0.0051)


def test_even_classes_are_told_by_accuracy_and_both_ends(fit):
    analysis = fit(lambda rows: 1.5 * rows.a)
    held = analysis.decision.evaluation
    ranked = held.labels[np.argsort(-held.probabilities[:, 1])]
    right = np.mean(held.probabilities.argmax(axis=1) == held.labels)
    guess = max(ranked.mean(), 1 - ranked.mean())
    expected = [right, guess, ranked[:300].mean(), ranked[-300:].mean()]
    assert percentages(summarise(analysis).use.detail) == pytest.approx(expected, abs=0.0051)


def test_noise_is_good_for_nothing_and_has_no_drivers(fit):
    summary = summarise(fit(lambda rows: 0 * rows.a, n=400))
    answers = [part.answer for part in (summary.quality, summary.use, summary.drivers)]
    assert answers == [
        "Not clearly better than guessing",
        "Nothing proven yet",
        "Nothing stands out",
    ]
    assert summary.drivers.points == []


@pytest.mark.parametrize("goal", ["predict", "explain"])
def test_drivers_come_in_their_true_order_and_direction(fit, goal):
    analysis = fit(lambda rows: -2 * rows.c + 1.3 * rows.a + 1.5 * (rows.city == "Rome"), goal=goal)
    points = summarise(analysis).drivers.points
    assert points[:2] == ["lower “c”", "higher “a”"]
    assert re.fullmatch("“city” being “Rome” rather than “(Bern|Oslo)”", points[2])


@pytest.mark.parametrize(("sign", "words"), [(-1, "near"), (1, "far from")])
def test_a_hump_and_a_dip_are_not_told_as_trends(fit, sign, words):
    (point,) = summarise(fit(lambda rows: sign * ((rows.b - 0.3) ** 2 - 1))).drivers.points
    assert float(re.match(f"“b” {words} (-?[\\d.]+)", point)[1]) == pytest.approx(0.3, abs=0.5)


@pytest.mark.parametrize(("sign", "words"), [(1, "blank"), (-1, "filled in")])
def test_a_number_that_matters_by_being_blank_says_so(fit, sign, words):
    def hide(rows):
        return rows.assign(b=rows.b.mask(rows.a > 0)).drop(columns="a")

    analysis = fit(lambda rows: sign * (3 * (rows.a > 0) - 1.5), edit=hide)
    assert summarise(analysis).drivers.points[0] == f"“b” being {words}"


def test_many_classes_name_where_each_end_points(read, samples):
    analysis = analyze(read(samples / "iris.csv"), Recipe())
    summary = summarise(analysis)
    assert re.search(
        "higher “petal.*virginica”, and lower to “.*setosa”", summary.drivers.points[0]
    )
    assert percentages(summary.use.detail) == pytest.approx(
        [analysis.decision.accuracy.value, 1 / 3, analysis.decision.recall.min()], abs=0.0051
    )


def test_a_leak_is_not_called_excellent(fit):
    analysis = fit(
        lambda rows: rows.a, edit=lambda rows: rows.assign(d=rows.d + 9 * (rows.y > "o"))
    )
    assert paragraphs(summarise(analysis))[0].startswith("How good is the model? Suspiciously good")


def test_acting_that_never_pays_is_said_and_not_drawn(churn):
    losing, paying = (churn.with_cutoff(Action(cost, 0.3, 100)) for cost in (40, 10))
    assert "never pays" in summarise(losing).use.detail
    assert "never pays" not in summarise(paying).use.detail
    assert [len(value_charts(each.decision)) for each in (losing, paying)] == [1, 2]
    assert performance.value_grid(losing.decision) is None


def test_amounts_are_printed_as_they_were_typed(churn):
    decision = churn.with_cutoff(ErrorCosts(0.55 * 100, 1_500_000)).decision
    assert "a false alarm costs 55 and a miss 1,500,000." in performance.cutoff_sentence(decision)


def test_room_for_more_than_every_row_is_refused(churn):
    with pytest.raises(InputError, match="500 cases in 100 is more than all"):
        churn.with_cutoff(Capacity(500, 100))


def test_the_boundary_opens_on_the_columns_that_carry_the_model(fit):
    def coarsen(rows):
        return rows.assign(b=np.sign(rows.b), d=rows.d.round().clip(-1, 1))

    def truth(rows):
        return 1.5 * coarsen(rows).b + 1.8 * coarsen(rows).d + 0.6 * rows.a + 0.6 * rows.c

    analysis = fit(truth, edit=coarsen)
    drawable = drawable_columns(analysis.model, analysis.interpretation.importance)
    assert default_axes(analysis.model, analysis.training.encoded, drawable) == ["b", "d"]


def outcome_of(odds, seed=1):
    return 1 * (np.random.default_rng(seed).logistic(size=len(odds)) < odds)


def test_columns_whose_effects_cancel_do_not_lead(read):
    x = np.random.default_rng(0).normal(size=(4, 3_000))
    frame = pd.DataFrame({"loyalty": x[0], "minutes": x[1], "charge": x[1] + x[2] / 1e4})
    frame["y"] = outcome_of(1.5 * x[0] + 0.7 * x[1])
    analysis = analyze(read(frame.round(6)), Recipe(target="y", goal="explain"))
    assert np.abs(analysis.model.coefficients[1:]).min() > 20
    sizes = list(analysis.interpretation.importance.values())
    assert sizes == pytest.approx(np.sqrt(2 / np.pi) * np.array([1.5, 0.7, 0]), abs=0.1)
    assert summarise(analysis).drivers.points[0] == "higher “loyalty”"
    assert not any("lower" in point for point in summarise(analysis).drivers.points)


def test_a_rare_reference_level_does_not_carry_the_headline(read):
    speed, odds = np.repeat(list("abcd"), [25, 600, 300, 250]), {"a": 0, "b": -2, "c": -1.5, "d": 0}
    frame = pd.DataFrame({"speed": speed, "y": outcome_of(pd.Series(speed).map(odds))})
    (point,) = summarise(analyze(read(frame), Recipe(target="y", goal="explain"))).drivers.points
    assert point == "“speed” being “d” rather than “b”"


@pytest.mark.parametrize(("slope", "use"), [(0.15, "Ranking rows"), (1.5, "Making a shortlist")])
def test_a_shortlist_is_advised_only_if_it_gathers_the_rare_class(read, slope, use):
    x = np.random.default_rng(0).normal(size=8_000).round(3)
    frame = pd.DataFrame({"x": x, "y": outcome_of(slope * x - 1.5)})
    assert summarise(analyze(read(frame), Recipe(target="y"))).use.answer == use
