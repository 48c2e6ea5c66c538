"""No click discards work: new files, other sheets, opened models and projects."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from logit_core import Progress, Status
from logit_lab.findings import Finding, Fix
from logit_lab.modelling.cutoff_rules import ErrorCosts, Recall
from logit_lab.modelling.recipe import Recipe
from logit_lab.reporting.saved import model_file, runs_grid
from logit_lab.storage.project import SavedModel
from logit_lab.storage.project_file import save_project
from pages.ui import store
from pages.ui.loading import load_data
from pages.ui.samples import sample_file
from pages.ui.session import Session
from pages.ui.training import extended
from tests.pages.visitor import Visitor


def csv(frame):
    return frame.to_csv(index=False).encode()


def drop(visitor, name, content):
    visitor.open("data")
    visitor.upload("Your data", name, content)


def set_in(visitor, page, state, *setting):
    visitor.open(page, **state)
    for key, value in state.items():
        visitor.app.session_state[key.replace("_", "-")] = value
    visitor.set(*setting)


@pytest.fixture
def next_month(samples):
    return pd.read_csv(samples / "churn.csv").iloc[:900]


def test_next_month_keeps_what_fits_and_names_the_rest(visitor, next_month):
    visitor.set_cutoff("selectbox", "Set the cut-off", Recall)
    visitor.session.change(ignore=("region", "age"), penalty="lasso")
    drop(visitor, "may.csv", csv(next_month.drop(columns="region")))
    assert "ignore (age), penalty (lasso) and the cut-off rule" in visitor.text
    assert "dropped: ignore (region)" in visitor.text
    visitor.click("Get the results")
    analysis = visitor.session.current
    assert (analysis.table.name, analysis.decision.rule) == ("may.csv", Recall(0.8))
    assert "age" not in analysis.model.encoder.inputs
    assert runs_grid(visitor.session.runs).columns["File"] == ["may.csv", "churn.csv"]


def test_a_fresh_start_is_offered_and_an_unrelated_file_gets_one(visitor, next_month, samples):
    visitor.session.change(penalty="lasso")
    drop(visitor, "may.csv", csv(next_month))
    visitor.click("Start fresh")
    assert visitor.session.recipe == Recipe()
    drop(visitor, "iris.csv", (samples / "iris.csv").read_bytes())
    assert "starts fresh" in visitor.text
    drop(visitor, "churn.csv", (samples / "churn.csv").read_bytes())
    assert visitor.session.recipe.penalty == "lasso"


def test_a_file_without_the_outcome_is_offered_for_classifying(visitor, samples):
    drop(visitor, "new.csv", (samples / "churn_new.csv").read_bytes())
    visitor.click("Classify its rows")
    assert "200 rows of new.csv classified" in visitor.text


def test_another_sheet_or_header_row_and_back_keeps_choices_and_results(generate):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        generate().to_excel(writer, sheet_name="A", index=False)
        generate(50).add_prefix("other ").to_excel(writer, sheet_name="B", index=False)
    visitor, tab = Visitor(), {"data_tab": "How the file was read"}
    drop(visitor, "book.xlsx", book.getvalue())
    visitor.session.change(target="y", ignore=("dose",))
    visitor.train()
    analysis = visitor.session.current
    for kind, label, away, back in (("selectbox", "Sheet", *"BA"), ("number_input", "Row", 4, 1)):
        set_in(visitor, "data", tab, kind, label, away)
        assert visitor.session.current is None
        set_in(visitor, "data", tab, kind, label, back)
        assert visitor.session.current is analysis


def test_a_model_dropped_on_the_first_page_shows_its_results_and_outlasts_data(churn, next_month):
    visitor = Visitor()
    drop(visitor, "model.json", model_file(churn))
    visitor.open("results")
    assert f"gets {churn.decision.accuracy.value:.1%} of rows right" in visitor.text
    assert f"{churn.decision.evaluation.auc.value:.3f}" in str(visitor.app.dataframe[0].value)
    visitor.open("explain")
    assert "matters most" in visitor.text and "percentage points" in visitor.text
    drop(visitor, "may.csv", csv(next_month))
    visitor.open("predict")
    visitor.click("Use the rows of may.csv")
    assert "900 rows of may.csv classified" in visitor.text
    visitor.open("results")
    visitor.click("Train a new model")
    visitor.open("predict")  # it has gained a tab, and the runner would go back to the first
    visitor.open("predict")
    visitor.click("Use the model of")
    assert visitor.session.opened.name == "model.json"


def test_a_project_restores_every_page(visitor):
    visitor.session.change(goal="explain", ignore=("region",))
    visitor.train()
    visitor.set_cutoff("selectbox", "Set the cut-off", Recall)
    visitor.open("predict")
    visitor.click("the sample's new rows")
    visitor.set("number_input", "Flag only", 25)
    other = Visitor()
    other.click("Iris flowers")
    drop(other, "p.logitlab", save_project(visitor.session.project, model_file))
    for page in ("results", "explain", "predict", "train"):
        visitor.open(page)
        other.open(page)
        assert other.text == visitor.text
        assert [str(t.value) for t in (*other.app.dataframe, *other.app.table)] == [
            str(t.value) for t in (*visitor.app.dataframe, *visitor.app.table)
        ]
    other.open("data")
    other.click("Go back to that work")
    assert other.session.table.name == "iris.csv"


def test_a_project_that_now_trains_differently_keeps_its_model_and_numbers(
    visitor, monkeypatch, next_month
):
    saved, verdict = save_project(visitor.session.project, model_file), visitor.app.markdown[1]
    monkeypatch.setattr(SavedModel, "adopted_by", lambda *_: None)
    other = Visitor()
    drop(other, "p.logitlab", saved)
    other.open("results")
    assert verdict.value in [text.value for text in other.app.markdown]
    assert "saved model stays in use" in other.text
    drop(other, "may.csv", csv(next_month))
    other.click("Get the results")
    assert "Tested on 900 rows" in other.text


def test_equal_runs_look_equal_whatever_the_cutoff(visitor):
    visitor.set_cutoff("selectbox", "Set the cut-off", ErrorCosts)
    visitor.set_cutoff("number_input", "Cost of a miss", 6.0)
    visitor.open("train")
    visitor.click("Train the model")
    first, second = visitor.session.runs
    assert visitor.session.current.decision.cutoff == pytest.approx(1 / 7)
    columns = runs_grid([first, second]).columns
    assert all(cells[0] == cells[1] for name, cells in columns.items() if name != "Run")
    assert list(columns) == ["Run", "Settings", "Ending"]


def test_auto_takes_no_setting_from_a_gradient_solver(visitor):
    exact, section = visitor.session.current.model, {"solver_section": True}
    set_in(visitor, "train", section, "selectbox", "Solver", "batch")
    set_in(visitor, "train", section, "number_input", "epochs", 3)
    visitor.train()
    set_in(visitor, "train", section, "selectbox", "Solver", "auto")
    visitor.train()
    assert visitor.session.current.model.status is Status.CONVERGED
    assert visitor.session.current.model.coefficients == pytest.approx(exact.coefficients)
    set_in(visitor, "train", section, "selectbox", "Solver", "batch")
    assert visitor.session.recipe.ascent.epochs == 3


def test_time_can_be_chosen_declined_or_left_to_the_data(generate):
    visitor, section = Visitor(), {"testing_section": True}
    days = pd.date_range("2020-01-01", periods=600).astype(str)
    drop(visitor, "dated.csv", csv(generate().assign(day=days)))
    visitor.session.change(target="y")
    for choice, stored in (("day", "day"), ("", ""), (0, None)):
        set_in(visitor, "train", section, "selectbox", "forward in time", choice)
        assert visitor.session.recipe.time == stored


@pytest.mark.parametrize("page", ["results", "explain"])
def test_a_note_with_a_fix_stands_open_with_its_button(visitor, page):
    note = Finding("related-rows", "info", "Rows are related.", Fix("Untie them", {"seed": 1}))
    visitor.session.analysis = replace(visitor.session.analysis, findings=(note,))
    visitor.open(page)
    assert "Rows are related." in visitor.text
    visitor.click("Untie them")
    assert visitor.session.current.recipe.seed == 1


def test_a_weighted_file_has_one_auc_as_test_file_and_on_predict(generate):
    frame, visitor = generate(1200), Visitor()
    frame["w"] = np.where((frame.age > 50) == (frame.y == 1), 9, 1)
    drop(visitor, "train.csv", csv(frame[:600]))
    visitor.session.change(target="y", weights="w")
    visitor.upload("Test file", "test.csv", csv(frame[600:]))
    visitor.train()
    tested = f"{visitor.session.current.decision.evaluation.auc.value:.3f}"
    assert f"(AUC {float(tested):.2f}" in visitor.text
    visitor.open("predict")
    visitor.upload("New rows", "test.csv", csv(frame[600:]))
    assert visitor.widget("metric", "AUC").value == tested and float(tested) > 0.85


def test_the_live_curve_is_true_and_steady_over_ten_million_epochs():
    def loss(epoch):
        return 0.3 + 0.4 * np.exp(-epoch / 40)

    curve, epochs = [], np.r_[0:5_000, 5_000:10_000_001:500]
    for epoch in epochs.tolist():
        settled, curve = curve[:-1], extended(curve, Progress(epoch, 10**7, loss(epoch)))
        assert curve[: len(settled)] == settled
    assert len(curve) < 400 and curve[-1][0] == 10**7
    assert np.interp(epochs, *zip(*curve, strict=True)) == pytest.approx(loss(epochs), abs=1e-3)


def test_a_lessons_folded_settings_do_not_reach_ones_own_file(visitor):
    visitor.app.query_params.update(data="tutorial", scaling="none", gradient="sum", rate="0.01")
    visitor.open("learn")
    visitor.set("selectbox", "Data", "upload")
    experiment = visitor.session.learn.experiment
    assert (experiment.scaling, experiment.gradient) == ("standard", "mean")
    assert "too large" not in visitor.text


def test_the_work_used_longest_ago_goes_first_when_memory_is_short(monkeypatch):
    sessions = [Session() for _ in range(4)]
    monkeypatch.setattr(store, "_kept", type(store._kept)())
    for key in (0, 1, 2, 3, 0):
        load_data(store.visit(str(key), sessions[key]), sample_file("iris.csv"))
    monkeypatch.setattr(store, "resident_bytes", lambda: 100 * sum(s.has_work for s in sessions))
    monkeypatch.setattr(store, "BUDGET_BYTES", 450 / store.USABLE_SHARE)
    store.make_room(200, spared=[sessions[1]])
    assert [session.expired for session in sessions] == [False, False, True, True]
    assert [session.has_work for session in sessions] == [True, True, False, False]
