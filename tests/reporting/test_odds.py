"""The table of odds ratios, the forest plot and the methods: what each ratio is, and its method."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.figures.forest import forest_chart


def ratio_of(found, name, place=-1, k=0):
    line = next(block for block in found.blocks if block.name == name).ratios[place]
    ratio = line.ratio(found.fitted, k)
    return line, [ratio.value, ratio.low, ratio.high, ratio.p]


def from_oracle(fit, name):
    return [fit.params[name], *fit.conf_int().loc[name], fit.pvalues[name]]


def test_a_ratio_in_an_interaction_is_that_of_the_model_centred_at_the_typical_value(
    explained, generate
):
    frame = generate(601)
    found = explained(frame, interactions=(("age", "city"),))
    median, commonest = frame.age.median(), frame.city.mode()[0]
    line, ratio = ratio_of(found, "city")
    oracle = smf.logit("y ~ age * city + dose", frame.assign(age=frame.age - median)).fit(disp=0)
    assert line.text == f"Rome, at age = {median:g}"
    assert ratio == pytest.approx(from_oracle(oracle, "city[T.Rome]"), rel=1e-5)
    table, chart = found.odds_grid.columns, forest_chart(found)
    assert (
        table["Adjusted odds ratio"][table["Level"].index(line.text)] in chart.figure.data[0].text
    )
    assert line.at in chart.caption
    line, ratio = ratio_of(found, "age")
    oracle = smf.logit(f"y ~ age * C(city, Treatment('{commonest}')) + dose", frame).fit(disp=0)
    assert line.at == f"city = {commonest}"
    assert ratio == pytest.approx(from_oracle(oracle, "age"), rel=1e-5)
    # Programs and the coefficients' table keep R's own terms.
    raw = smf.logit("y ~ age * city + dose", frame).fit(disp=0).params["city[T.Rome]"]
    record = next(r for r in found.term_records() if (r["column"], r["level"]) == ("city", "Rome"))
    table = found.coefficients_grid.columns
    assert record["coefficient"] == pytest.approx(raw, rel=1e-5)
    assert table["Coefficient"][table["Level"].index("Rome")] == pytest.approx(raw, rel=1e-5)


@pytest.mark.parametrize("kind", ["firth", "clustered", "three classes"])
def test_centring_a_column_by_hand_gives_the_same_ratio(explained, generate, kind):
    frame, choices = generate(201, 3 if kind == "three classes" else 2), {"target": "y"}
    if kind == "firth":
        frame.loc[frame.city == "Rome", "y"] = 1
    if kind == "clustered":
        frame["ward"], choices["group"] = frame.index // 17, "ward"
    choices["interactions"], k = (("age", "city"),), int(kind == "three classes")
    line, ratio = ratio_of(explained(frame, **choices), "city", k=k)
    centred = explained(frame.assign(age=(frame.age - frame.age.median()).round(2)), **choices)
    own = centred.fitted.coefficient(line.index, k)
    assert ratio == pytest.approx([own.value, own.low, own.high, own.p], rel=1e-3, abs=1e-7)


def test_a_curve_has_one_line_with_its_test_and_its_ratio_between_quartiles(explained, generate):
    frame = generate(601)
    found = explained(frame, curves=("age",))
    knots, (low, high) = found.blocks[0].terms[0].knots, frame.age.quantile([0.25, 0.75])
    pieces = {f"p{i}": frame.age.clip(*knots[i : i + 2]) for i in range(3)}
    moves = [np.ptp(np.clip([low, high], *knots[i : i + 2])) for i in range(3)]
    table, data = found.odds_grid.columns, frame.assign(**pieces)
    assert table["Column"].count("age") == 1
    assert table["Level"][0] == f"curve, {high:g} against {low:g}"
    for kind, others in {"Crude": "", "Adjusted": " + dose + city"}.items():
        fit = smf.logit(f"y ~ p0 + p1 + p2{others}", data).fit(disp=0)
        weights = pd.Series(moves, list(pieces)).reindex(fit.params.index, fill_value=0)
        test = fit.t_test(weights.to_numpy())
        ratio = np.exp([*test.effect, *test.conf_int()[0]])
        assert table[f"{kind} odds ratio"][0] == "{:.2f} ({:.2f} to {:.2f})".format(*ratio)
    rise = 2 * (fit.llf - smf.logit("y ~ dose + city", data).fit(disp=0).llf)
    assert table["Overall p"][0] == pytest.approx(chi2.sf(rise, 3), rel=1e-5)
    assert found.coefficients_grid.columns["Column"].count("age") == 3
    assert "Only the" not in forest_chart(found).caption + found.odds_grid.note


def test_each_crude_ratio_is_given_its_own_method(explained, generate):
    frame = generate(200)
    frame.loc[frame.city == "Rome", "y"] = 1
    found = explained(frame)
    wald = np.exp(from_oracle(smf.logit("y ~ dose", frame).fit(disp=0), "dose")[:3])
    assert found.odds_grid.columns["Crude odds ratio"][1] == "{:.2f} ({:.2f} to {:.2f})".format(
        *wald
    )
    for text in (found.odds_grid.note, found.methods):
        assert "adjusted odds ratios come from Firth's profile" in text
        assert "that of “city”, which used Firth's penalised likelihood, with profile" in text
        assert "other crude models used maximum likelihood, with Wald intervals" in text
    assert "tested by a penalised likelihood-ratio test" in found.methods


def test_the_methods_name_the_tests_the_crude_models_and_the_units(explained, generate):
    methods = explained(generate(), units=(("age", 10.0),)).methods
    assert "Odds ratios are per 10 of “age”; per unit of “dose”." in methods
    assert "each column alone, on the same rows, by maximum likelihood" in methods
    assert "several coefficients, was tested by a likelihood-ratio test" in methods
    penalised = explained(generate(), goal="predict").methods
    assert "Crude" not in penalised and "likelihood-ratio" not in penalised


def test_the_methods_name_the_clusters(explained, generate):
    frame = generate(300)
    wards = explained(frame.assign(ward=frame.index // 15), group="ward", target="y")
    assert "clustered by “ward” (20 groups)" in wards.methods
    assert "Student's t on 19 degrees of freedom" in wards.methods
    assert "likelihood-ratio" not in wards.methods
    assert any("on 4 and 19 df" in cell for cell in wards.goodness_grid.columns["Value"])
    assert "clustered by copies of a row (300 groups)" in explained(pd.concat([frame] * 3)).methods


def test_tables_for_a_paper_use_variable_labels(read, generate):
    table, labels = read(generate()), {"age": "Age, years", "dose": "Given", "city": "Given"}
    columns = {n: replace(c, label=labels.get(n, "")) for n, c in table.columns.items()}
    recipe = Recipe(goal="explain", target="y", interactions=(("age", "city"),))
    found = Explanation(analyze(replace(table, columns=columns), recipe))
    titles = {"Age, years", "Given (dose)", "Given (city)"}
    assert set(found.by_outcome_grid.columns["Column"]) == titles
    assert set(found.odds_grid.columns["Column"]) == titles | {"Age, years × Given (city)"}
    assert "age" in found.coefficients_grid.columns["Column"]


@pytest.mark.parametrize("curves", [(), ("dose",)])
def test_the_starting_point_is_a_row_of_means(explained, generate, curves):
    frame = generate().assign(age=lambda rows: np.exp(rows.age / 10).round(2))
    pairs = (("age", "city"), ("age", "dose"))
    fitted = explained(frame, goal="predict", interactions=pairs, curves=curves).fitted
    rows, model = fitted.training.encoded, fitted.model
    # With its columns shuffled apart, the table's mean score is that of the average row.
    crossed = [model.scores(rows.setting({"age": age})).mean() for age in frame.age]
    assert model.average_score[0] == pytest.approx(np.mean(crossed), abs=0.01)


def test_an_average_passenger_starts_near_the_share_who_survived(explained, corpus):
    model = explained(corpus / "titanic_train.csv", goal="predict").fitted.model
    assert 1 / (1 + np.exp(-model.average_score[0])) == pytest.approx(0.37, abs=0.015)


def test_very_many_clusters_are_said_to_use_the_sandwich(explained, generate):
    found = explained(generate(1_500).assign(ward=np.arange(1_500) // 2), group="ward", target="y")
    assert "sandwich variance" in found.methods
    assert "jackknife" not in found.methods + found.coefficients_grid.note


def test_every_option_that_can_be_ticked_has_its_line(explained):
    rng, options = np.random.default_rng(0), np.array(["bike", "bus", "car", "train"])
    ticks = rng.random((500, 4)) < 0.5
    ticks[:, 0] |= ~ticks.any(axis=1)
    y = (1.5 * ticks[:, 2] - 1 + rng.logistic(size=500) > 0).astype(int)
    frame = pd.DataFrame({"travel": [";".join(options[row]) for row in ticks], "y": y})
    found = explained(frame, target="y")
    table = found.odds_grid.columns
    assert (set(table["Column"]), sorted(table["Level"])) == ({"travel"}, list(options))
    oracle = smf.logit(
        "y ~ bike + bus + car + train", pd.DataFrame(1 * ticks, columns=options).assign(y=y)
    )
    ratio = np.exp(oracle.fit(disp=0).params["car"])
    assert table["Adjusted odds ratio"][table["Level"].index("car")].startswith(f"{ratio:.2f}")
    assert "4 options of “travel”" in found.effects[0].sentence


def test_a_trend_that_was_left_out_is_told_as_none(explained, generate):
    frame = generate(900).assign(day=np.datetime64("2021-01-01") + np.arange(900))
    found = explained(frame, goal="predict", target="y", time="day")
    assert "The trend of “day” was left out, as it did not help" in found.methods
    assert found.effects[-1].sentence.startswith("“day” adds nothing")
    assert "“day” is held level outside its training dates" in explained(frame, target="y").methods


def test_the_methods_name_a_code_for_missing(explained, generate):
    frame = generate()
    frame.loc[:29, "age"] = 9_999_999
    assert "In “age”, 9999999 counted as missing." in explained(frame).methods


@pytest.mark.parametrize("size", [0, 0.15])
def test_an_interaction_names_its_baseline_and_its_doubt(explained, generate, size):
    frame = generate(900)
    odds = (frame.age - 50) * (0.03 + size * (frame.city == "Rome"))
    frame["y"] = 1 * (np.random.default_rng(2).logistic(size=len(frame)) < odds)
    found = explained(frame, interactions=(("age", "city"),), reference=(("city", "Oslo"),))
    whole, less = (smf.logit(f"y ~ age {x} city + dose", frame).fit(disp=0) for x in "*+")
    p, (pair,) = chi2.sf(2 * (whole.llf - less.llf), 2), found.pairs
    assert (p > 0.05) == (not size) == ("may depend" in pair.sentence)
    assert (f"no interaction (p = {p:.3f})" in pair.sentence) == (not size)
    assert ratio_of(found, "age × city")[0].text == "Rome vs Oslo, per 1"


def test_a_blanks_ratio_and_term_name_the_value_that_fills_it(explained, generate):
    frame = generate().assign(age=lambda rows: rows.age.round().mask(rows.index % 5 == 0))
    found, usual = explained(frame, goal="predict"), frame.age.quantile(interpolation="lower")
    assert ratio_of(found, "age")[0].text == f"(blank) vs {usual:g}"
    assert f"Where age is blank, it also counts as {usual:g}." in found.equation
