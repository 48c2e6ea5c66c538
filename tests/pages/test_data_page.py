"""The Data page. Its list of columns is edited as the browser reports edits."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from streamlit.components.v2.bidi_component.main import _make_trigger_id

from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from tests.pages.visitor import Visitor


class Editor(Visitor):
    def __init__(self, frame=None):
        super().__init__()
        if frame is None:
            self.click("Customer churn")
        else:
            self.upload("Your data", "generated.csv", frame.to_csv(index=False).encode())

    @property
    def list(self):
        protos = (each.proto for each in self.app.get("bidi_component"))
        return next(proto for proto in protos if proto.component_name == "column_list")

    @property
    def rows(self):
        return pd.DataFrame(json.loads(self.list.json)["rows"]).set_index("name")

    @property
    def predictors(self):
        plan = make_plan(self.session.table, self.session.recipe)
        return {format.name: format.kind for format in plan.predictors}

    def edit(self, column, **change):
        # The test runner cannot use a component, so this sends the state that a browser would.
        edit = {"id": json.loads(self.list.json)["answered"] + 1, "name": column, **change}
        events = json.dumps([{"event": "edits", "value": {"edits": [edit]}}])
        states = self.app._tree.get_widget_states()
        states.widgets.add(id=_make_trigger_id(self.list.id, "events"), json_trigger_value=events)
        self.app._run(states)
        assert not self.app.exception and not self.app.error

    def prepare(self, column, action, **fields):
        self.edit(column, open=True)
        form = self.widget("button", action).form_id
        for kind in ("multiselect", "text_input", "selectbox"):
            for widget in (w for w in self.app.get(kind) if w.form_id == form):
                for label in (label for label in fields if label in widget.label):
                    widget.set_value(fields[label])
        self.click(action)


@pytest.fixture
def editor():
    return Editor()


@pytest.fixture
def deals():
    random, n = np.random.default_rng(1), 300
    opened = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, n), "D")
    columns = {
        "status": random.choice(["Won", "Lost", "Open"], n),
        "region": random.choice(["East", "North", "South", "West"], n),
        "size": random.integers(1, 90, n),
        "opened": opened,
        "quoted": opened + pd.to_timedelta(random.integers(0, 60, n), "D"),
    }
    return pd.DataFrame(columns)


def test_the_table_shows_what_training_will_use(editor):
    rows = editor.rows
    assert rows.index[0] == "churned" and rows.is_outcome.sum() == 1
    assert rows[rows.used].kind.to_dict() == editor.predictors
    assert (rows.used["customer_id"], rows.kind["customer_id"]) == (False, "id")


def test_unticking_leaves_out_that_column_alone_and_ticking_brings_it_back(editor):
    before = editor.predictors
    editor.edit("region", used=False)
    editor.edit("age", used=False)
    assert before.keys() - editor.predictors.keys() == {"region", "age"}
    editor.edit("region", used=True)
    assert before.keys() - editor.predictors.keys() == {"age"}
    assert editor.rows.used["region"] and not editor.rows.used["age"]


def test_a_column_is_read_as_the_kind_chosen(editor):
    editor.edit("support_calls", kind="category")
    assert editor.predictors["support_calls"] == editor.rows.kind["support_calls"] == "category"


def test_a_change_of_kind_drops_that_columns_reference_level(editor):
    editor.edit("support_calls", kind="category")
    editor.session.change(reference=(("support_calls", "2"), ("region", "North")))
    editor.app.run()
    editor.edit("support_calls", kind="number")
    assert editor.session.recipe.reference == (("region", "North"),)
    assert editor.predictors["support_calls"] == "number"


def test_a_ticked_column_is_left_out_once_it_is_called_an_id(editor):
    editor.edit("plan", used=False)
    editor.edit("plan", used=True)
    editor.edit("plan", kind="id")
    assert "plan" not in editor.predictors and not editor.rows.used["plan"]


def test_a_clear_outcome_gives_results_in_one_click(editor):
    editor.click("Get the results")
    assert editor.session.current.model.outcome.name == "churned"


def test_an_unclear_outcome_is_asked_for_with_the_likely_columns_first(deals):
    editor = Editor(deals)
    outcome = editor.widget("selectbox", "What do you want to predict")
    assert outcome.value is None and set(outcome.options[:2]) == {"status", "region"}
    assert not any("results" in button.label for button in editor.app.button)
    assert list(editor.rows.index) == list(deals) and not editor.rows.pattern.any()


def test_each_step_is_made_without_a_formula_and_reaches_the_predictions(deals):
    editor = Editor(deals)
    editor.set("selectbox", "What do you want to predict", "status")
    editor.click("as not yet known")
    editor.prepare("region", "Merge or rename", merge=["North", "East"], New="Cold")
    editor.prepare("region", "Use this order", first=["West", "South"])
    editor.prepare("size", "Keep these rows", From="10")
    editor.prepare("size", "Make the bands", Start="50, 20")
    editor.prepare("quoted", "Add the time between", Count="weeks")
    for sentence in (
        "Where “status” is “Open”, it was treated as not yet known.",
        "“East” and “North” were merged as “Cold”; the order is “West”, “South” and “Cold”.",
        f"{(deals['size'] >= 10).sum()} of 300 rows are kept",
        "in bands: under 20; 20 to under 50; 50 or more.",
    ):
        assert sentence in editor.text
    assert list(editor.predictors) == ["region", "size band", "weeks from opened to quoted"]
    editor.open("train", model_section=True, testing_section=True)
    assert not editor.app.error
    editor.train()
    for page in ("explain", "predict"):
        editor.open(page)
        assert editor.text and not editor.app.error
    n_open = ((deals["size"] >= 10) & (deals.status == "Open")).sum()
    editor.click(f"Use its {n_open} rows")
    assert f"{n_open} rows of generated.csv classified" in editor.text
    editor.open("predict", predict_tab="One case")
    assert [field.label for field in editor.app.text_input] == ["size", "opened", "quoted"]
    assert editor.app.metric


def test_a_step_that_cannot_be_done_is_refused_in_its_form(editor):
    editor.prepare("age", "Keep these rows", From="500")
    assert "No row is left where “age” is 500 or more" in editor.text
    editor.prepare("age", "Make the bands", Start="30; old")
    assert "“old” is not a number" in editor.text
    assert editor.session.recipe == Recipe()


def test_undoing_a_step_takes_what_rested_on_it(editor):
    editor.prepare("age", "Make the bands")
    editor.prepare("age band", "Use this order", first=["60 or more"])
    editor.edit("age band", used=False)
    editor.edit("region", used=False)
    editor.click("Undo")
    assert editor.session.recipe == Recipe(target="churned", ignore=("region",))
    assert editor.rows.used["age"]


def test_a_wide_table_is_listed_a_page_at_a_time_and_searched():
    numbers = np.random.default_rng(0).normal(size=(50, 90))
    editor = Editor(pd.DataFrame(numbers).add_prefix("x").assign(target=[0, 1] * 25))
    assert len(editor.rows) == 40
    editor.set("text_input", "Find a column", "X89")
    assert list(editor.rows.index) == ["x89"]


def test_a_test_file_with_no_outcome_is_refused_at_once_and_has_its_own_sheets(deals):
    deals, file = deals.rename(columns={"status": "outcome"}), io.BytesIO()
    with pd.ExcelWriter(file) as book:
        deals.drop(columns="outcome").to_excel(book, sheet_name="new", index=False)
        deals[:50].to_excel(book, sheet_name="known", index=False)
    editor = Editor(deals)
    editor.upload("Test file", "later.xlsx", file.getvalue())
    editor.set("selectbox", "Sheet", "new")
    assert "has no column “outcome”" in editor.text
    assert not any("results" in button.label for button in editor.app.button)
    editor.set("selectbox", "Sheet", "known")
    assert "(50 rows)" in editor.text and not editor.app.error
