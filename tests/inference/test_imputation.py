"""Multiple imputation: against mice's figures, Rubin's formulas, and known truths."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from benchmarks.imputation import SCENARIOS, simulate
from logit_lab.analysis import analyze
from logit_lab.evaluation.file_checks import drift_findings
from logit_lab.evaluation.splitters import Split
from logit_lab.evaluation.validation import predict_split
from logit_lab.findings import InputError
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.fixes import as_category
from logit_lab.modelling.imputation import impute
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.storage.model_file import load_model, save_model

IMPUTE = Recipe(target="y", goal="explain", impute=0)


@pytest.fixture(scope="module")
def holed(generate):
    def make(n=400, n_classes=2):
        frame, rng = generate(n, n_classes), np.random.default_rng(1)
        frame.loc[rng.random(n) < 0.2, "dose"] = np.nan
        frame.loc[rng.random(n) < 0.15, "city"] = np.nan
        return frame

    return make


def test_titanic_agrees_with_mice(explain, corpus):
    columns = ("Pclass", "Sex", "Age", "SibSp", "Parch", "Fare")
    found = explain(
        corpus / "titanic_train.csv",
        target="Survived",
        use=columns,
        impute=0,
        **as_category("Pclass"),
    )
    terms = {(r["column"], r["level"]): r for r in found.term_records()}
    for key, value, error, complete in [
        (("Age", None), -0.0439, 0.0086, -0.0442),
        (("Pclass", "3"), -2.377, 0.316, -2.501),
        (("Sex", "male"), -2.747, 0.204, -2.637),
    ]:
        assert terms[key]["coefficient"] == pytest.approx(value, abs=error / 4)
        assert terms[key]["std_error"] == pytest.approx(error, rel=0.1)
        assert terms[key]["complete_rows_coefficient"] == pytest.approx(complete, rel=2e-3)
    assert terms["Age", None]["missing_information"] == pytest.approx(0.26, abs=0.1)


def test_pooling_follows_rubin_and_li(explain, holed):
    found = explain(holed(), target="y", impute=8)
    pooled, m, n = found.fitted.training.pooled, 8, 400
    estimated = pooled.fits[0].estimated
    labels = pooled.imputations.data.labels
    designs = (sm.add_constant(pooled.design(i).to_dense()[:, estimated]) for i in range(m))
    fits = [sm.Logit(labels, design).fit(disp=0) for design in designs]
    mean, within = np.mean([f.params for f in fits], 0), np.mean([f.cov_params() for f in fits], 0)
    between = (1 + 1 / m) * np.cov([f.params for f in fits], rowvar=False)
    total, complete = np.diag(within + between), n - len(mean)
    share = np.diag(between) / total
    df = 1 / (share**2 / (m - 1) + (complete + 3) / (complete + 1) / complete / (1 - share))
    records = found.term_records()
    assert [r["coefficient"] for r in records] == pytest.approx(mean, rel=1e-5)
    assert [r["std_error"] for r in records] == pytest.approx(total**0.5, rel=1e-5)
    assert [r["df"] for r in records] == pytest.approx(df, rel=1e-4)
    ends = mean + stats.t.ppf(0.975, df) * total**0.5
    assert np.log([r["ci_high"] for r in records]) == pytest.approx(ends, abs=1e-4)
    assert found.fitted.model.coefficients[estimated, 0] == pytest.approx(mean[1:], rel=1e-5)

    rise = np.trace(between[3:, 3:] @ np.linalg.inv(within[3:, 3:])) / 2
    d1 = mean[3:] @ np.linalg.solve(within[3:, 3:], mean[3:]) / (1 + rise)
    test = found.fitted.inference.test(estimated[2:])
    assert (test.statistic, test.df) == (pytest.approx(d1, rel=1e-4), 2)
    assert test.residual_df < min(4 + 10 * (1 + (1 - 2 / 14) / rise) ** 2, complete)


@pytest.mark.parametrize("name", ["numbers and a category", "interaction", "groups"])
def test_pooled_estimates_are_unbiased_and_cover(name):
    """A quick share of `benchmarks.imputation`, with margins for its own noise."""
    result = simulate(SCENARIOS[name], repeats=40, imputations=5)
    assert np.abs(result.bias).max() < 0.5  # in standard errors; chance alone gives up to 0.4
    assert result.coverage.mean() >= 0.92


def test_a_tested_rows_outcome_never_reaches_its_prediction(read, holed):
    table = read(holed())
    plan = make_plan(table, IMPUTE)
    data, split = training_set(table, plan)[0], Split(np.arange(300), np.arange(300, 400), 0)
    flipped = replace(data, labels=np.r_[data.labels[:300], 1 - data.labels[300:]])
    assert data.take(split.test).missing
    assert np.array_equal(predict_split(data, plan, split), predict_split(flipped, plan, split))


def test_the_notice_offers_it_and_the_saved_model_scores_blanks(read, holed):
    table, plain = read(holed()), replace(IMPUTE, impute=None)
    notice = next(f for f in analyze(table, plain).findings if f.code == "incomplete-rows")
    analysis = analyze(table, plain.mended(notice.fix.changes))
    assert analysis.decision.evaluation.n == 400
    assert "imputed" in {finding.code for finding in analysis.findings}
    share = analysis.training.data.incomplete.mean()
    assert len(analysis.training.pooled.fits) == np.ceil(200 * share)
    scored = score(load_model(save_model(analysis.model), "model"), table)
    assert np.isfinite(scored.probabilities).all()
    assert not drift_findings(scored)
    assert sum("blank" in note for note in scored.notes) == round(share * 400)


def test_tables_count_only_what_was_observed(explain, holed):
    frame = holed()
    found = explain(frame, target="y", impute=5)
    missing, comparison = found.imputation_grids
    assert missing.columns["Blank"] == [
        *frame.isna().sum()[["dose", "city"]],
        400 - len(frame.dropna()),
    ]
    complete = explain(frame, target="y").odds_grid.columns["Adjusted odds ratio"]
    name = f"Complete rows only ({len(frame.dropna())})"
    assert comparison.columns[name] == [cell for cell in complete if "reference" not in cell]
    rome = frame.y[frame.city == "Rome"]
    assert found.odds_grid.columns["Events / rows"][-1] == f"{rome.sum()} / {len(rome)}"
    assert found.by_outcome_grid.columns["All rows (400)"][-1].startswith(
        f"{frame.city.isna().sum()} "
    )
    assert "chained equations (5 imputations" in found.methods
    assert "complete cases" not in found.methods


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"ordered": ()},
        {"curves": ("dose",), "interactions": (("dose", "city"),)},
        {"weights": "age", "weight_kind": "sampling"},
        {"group": "site"},
    ],
)
def test_it_serves_every_kind_of_fit(explain, holed, choices):
    frame = holed(500, 3).assign(site=np.arange(500) % 25 if "group" in choices else "one")
    found = explain(frame, target="y", impute=4, **choices)
    assert all(grid.texts() for grid in found.grids)
    assert all(effect.sentence for effect in found.effects)
    for record in found.term_records():
        assert record["std_error"] > 0
        assert 0 < record["missing_information"] < 1


def test_a_value_that_is_fixed_in_each_group_stays_so(read, generate):
    frame, rng = generate(300), np.random.default_rng(0)
    frame["site"] = np.arange(300) // 6
    frame["beds"] = true = rng.normal(100, 20, 50).round(1)[frame.site]
    frame.loc[(frame.site < 8) | (np.arange(300) % 6 == 0), "beds"] = np.nan
    table, recipe = read(frame), replace(IMPUTE, group="site")
    data = training_set(table, make_plan(table, recipe))[0]
    beds = impute(data, recipe, 2).completed(1).columns["beds"].values
    assert not np.ptp(beds.reshape(50, 6), axis=1).any()
    assert np.array_equal(beds[48:], true[48:])


def test_a_category_of_many_levels_follows_its_predictors(read):
    rng = np.random.default_rng(0)
    level = rng.integers(40, size=3000)
    frame = pd.DataFrame(
        rng.normal(size=(40, 8))[level] + rng.normal(0, 0.3, (3000, 8))
    ).add_prefix("x")
    frame["kind"] = np.where(np.arange(3000) < 300, None, [f"k{i:02}" for i in level])
    frame["y"] = rng.integers(2, size=3000)
    table, recipe = read(frame), replace(IMPUTE, group="")
    imputations = impute(training_set(table, make_plan(table, recipe))[0], recipe, 2)
    assert imputations.methods == {"kind": "discriminant analysis"}
    assert (imputations.fills["kind"] == level[:300]).mean() > 0.9


def test_a_separating_term_gets_no_interval(explain, holed):
    frame = holed().assign(mark=lambda f: np.where((f.y == 1) & (f.index < 40), "b", "a"))
    records = {r["column"]: r for r in explain(frame, target="y", impute=3).term_records()}
    assert records["mark"]["ci_low"] is None
    assert records["age"]["ci_low"] is not None


def test_settings_that_cannot_impute_say_so(read, holed):
    table = read(holed())
    with pytest.raises(InputError, match="from 2 to"):
        analyze(table, replace(IMPUTE, impute=1))
    findings = analyze(table, replace(IMPUTE, goal="predict")).findings
    assert "not-imputed" in {finding.code for finding in findings}
