"""The pages' logic, through Streamlit's own test runner."""

import json

import numpy as np
import pytest

from logit_lab.features.rows import EncodedRows
from logit_lab.modelling.cutoff_rules import (
    Action,
    Balanced,
    Capacity,
    ErrorCosts,
    Precision,
    Recall,
)
from logit_lab.storage.model_file import save_model
from tests.pages.visitor import Visitor


@pytest.mark.parametrize("page", ["train", "results", "explain", "predict"])
def test_any_page_opened_first_says_what_to_do(page):
    assert "Start with some data" in Visitor(page).text


@pytest.mark.parametrize("sample", ["Customer churn", "Iris flowers", "Two-feature tutorial"])
def test_each_sample_goes_through_every_page_and_tab(sample):
    visitor = Visitor()
    visitor.click(sample)
    for tab in ("First rows", "How the file was read"):
        visitor.open("data", data_tab=tab)
        assert "It holds" in visitor.text
    visitor.train()
    assert "for always guessing" in visitor.text
    visitor.open("results", results_tab="Can it be trusted? (validation)")
    assert len(visitor.app.get("plotly_chart")) == 4
    visitor.open("results", results_tab="The model at work")
    assert "The model learned from" in visitor.text
    visitor.open("predict")
    visitor.click("Use the rows of")
    assert "classified" in visitor.text and "cannot test it" in visitor.text
    visitor.open("predict", predict_tab="One case")
    assert "What pushes it up and down" in visitor.text


@pytest.mark.parametrize(
    ("solver", "weights"), [("batch", (0.70677, -1.68914)), ("stochastic", (0.548, -1.551))]
)
def test_the_tutorial_is_reproduced_with_the_pages_controls(solver, weights):
    visitor = Visitor()
    visitor.click("Two-feature tutorial")
    settings = [
        ("selectbox", "(penalty)", "none"),
        ("selectbox", "Solver", solver),
        ("number_input", "learning rate", 0.01),
        ("number_input", "epochs", 1000),
        ("selectbox", "Gradient", "sum"),
        ("selectbox", "Starting", "random"),
        ("selectbox", "Scaling", "none"),
        *[("checkbox", "Shuffle", False)] * (solver == "stochastic"),
    ]
    for setting in settings:
        visitor.open("train", model_section=True, solver_section=True, testing_section=True)
        visitor.app.session_state["model-section"] = visitor.app.session_state["solver-section"] = (
            True
        )
        visitor.set(*setting)
    visitor.train()
    analysis = visitor.session.current
    assert analysis.model.coefficients[:, 0] == pytest.approx(weights, rel=0.005)
    assert analysis.decision.confusion.tolist() == [[7, 1], [0, 12]]
    assert "unfinished" in visitor.text
    visitor.click("Finish it with the exact solver")
    assert visitor.session.current.model.coefficients[:, 0] == pytest.approx((0.830427, -2.173587))


def test_results_of_other_settings_never_pass_as_current(visitor):
    visitor.open("data")
    visitor.set("selectbox", "outcome", "plan")
    for page in ("results", "explain", "predict"):
        visitor.open(page)
        assert "have changed" in visitor.text and "guessing" not in visitor.text
    visitor.open("results")
    visitor.click("Go back to the last model")
    assert "where “churned” is “Yes”" in visitor.text


@pytest.mark.parametrize(
    ("content", "message"), [(b"\n", "empty"), (b"\x89PNG\r\n\x1a\n" + bytes(99), "picture")]
)
def test_a_file_that_cannot_be_read_costs_no_work(visitor, content, message):
    analysis = visitor.session.current
    visitor.open("data")
    visitor.upload("Your data", "next.csv", content)
    assert message in visitor.app.error[0].value
    assert visitor.session.current is analysis


def test_a_single_class_is_explained_and_costs_no_work(visitor):
    analysis = visitor.session.current
    visitor.open("data")
    visitor.upload("Your data", "one.csv", b"x,outcome\n1.5,a\n2.5,a\n3.1,a\n")
    assert "holds only “a”" in visitor.text
    visitor.click("Go back to churn.csv")
    assert visitor.session.current is analysis


def test_a_diverging_rate_is_explained_and_mended(visitor):
    ascent = {"solver": "batch", "learning_rate": 1e4}
    visitor.session.recipe = visitor.session.recipe.mended({"ascent": ascent})
    visitor.train()
    assert "too large" in visitor.text
    assert [run.ending for run in visitor.session.runs] == ["converged", "diverged"]
    visitor.click("Choose the rate for me")
    visitor.open("train")
    assert "Your last runs" in visitor.text and len(visitor.session.runs) == 3
    visitor.open("train")
    assert "Diverged" in visitor.app.table[0].value["Ending"][1]
    curves = json.loads(visitor.app.get("plotly_chart")[0].proto.spec)["data"]
    assert [curve["name"] for curve in curves] == ["Run 1", "Run 2", "Run 3"]
    assert len(visitor.widget("selectbox", "Against").options) == 2


def test_the_slider_changes_the_decision_without_training(visitor):
    before = visitor.session.current
    visitor.set_cutoff("slider", "cut-off", 0.2)
    after = visitor.session.current
    assert after.training is before.training and after.model.cutoff == 0.2
    assert after.decision.recall[1] > before.decision.recall[1]


def test_every_way_to_set_the_cutoff_works(visitor):
    for kind in (Action, ErrorCosts, Capacity, Recall, Precision, Balanced):
        visitor.set_cutoff("selectbox", "Set the cut-off", kind)
        assert isinstance(visitor.session.current.decision.rule, kind)
        assert "The cut-off is" in visitor.text and not visitor.app.error


def test_a_share_is_typed_as_a_percentage(visitor):
    visitor.set_cutoff("selectbox", "Set the cut-off", Recall)
    assert visitor.widget("number_input", "True cases to find").value == 80
    visitor.set("number_input", "True cases to find", 65.0)
    assert visitor.session.current.decision.rule == Recall(0.65)


def test_a_saved_model_scores_a_file_whose_column_is_mapped(churn, samples):
    visitor = Visitor("predict")
    visitor.upload("model", "model.json", save_model(churn.model))
    rows = (samples / "churn.csv").read_bytes().replace(b"monthly_fee", b"price")
    visitor.upload("New rows", "new.csv", rows)
    assert "no column “monthly_fee”" in visitor.text
    visitor.set("selectbox", "Which of its columns", "price")
    assert "2,000 rows of new.csv classified" in visitor.text
    assert "The model learned from these rows" in visitor.text


def test_the_form_gives_the_models_probability(visitor):
    visitor.open("predict", predict_tab="One case")
    visitor.app.session_state["predict-tab"] = "One case"
    visitor.set("text_input", "support_calls", "6")
    model = visitor.session.current.model
    case = EncodedRows.typical(model.encoder.inputs).setting({"support_calls": np.float64(6)})
    assert visitor.app.metric[0].value == f"{model.probabilities(case)[0, 1]:.1%}"


def test_the_cutoff_and_the_settings_survive_retraining_and_rereading(visitor):
    visitor.set_cutoff("slider", "cut-off", 0.2)
    visitor.session.change(ignore=("region",))
    visitor.open("data", data_tab="How the file was read")
    visitor.app.session_state["data-tab"] = "How the file was read"
    visitor.set("selectbox", "encoding", "cp1252")
    visitor.train()
    assert visitor.session.table.layout.encoding == "cp1252"
    assert (visitor.session.current.model.cutoff, visitor.session.recipe.ignore) == (
        0.2,
        ("region",),
    )


def test_the_recipe_holds_the_reading_options_and_the_cutoff_rule(visitor):
    visitor.set_cutoff("selectbox", "Set the cut-off", Recall)
    visitor.open("data", data_tab="How the file was read")
    visitor.app.session_state["data-tab"] = "How the file was read"
    visitor.set("selectbox", "encoding", "cp1252")
    visitor.train()
    recipe = visitor.session.current.model.recipe
    assert (recipe.cutoff, recipe.reading.encoding) == (Recall(0.8), "cp1252")


def test_a_cutoff_rule_is_dropped_with_its_outcome(visitor):
    visitor.set_cutoff("slider", "cut-off", 0.2)
    visitor.open("data")
    visitor.set("selectbox", "outcome", "plan")
    visitor.train()
    assert "a class of “plan”" in visitor.text and visitor.session.recipe.cutoff.cutoff == 0.5


def test_moving_the_cutoff_keeps_the_boundarys_axes(visitor):
    visitor.set("multiselect", "Draw it over", ["age"])
    visitor.set_cutoff("slider", "cut-off", 0.2)
    visitor.open("results", results_tab="The model at work")
    assert visitor.widget("multiselect", "Draw it over").value == ["age"]


def test_a_list_can_be_cut_to_what_the_team_can_handle(visitor):
    visitor.open("predict")
    visitor.click("the sample's new rows")
    visitor.set("number_input", "Flag only", 25)
    assert "says “Yes” for 25 and “No” for 175" in visitor.text
