"""The Data page's table of columns, edited as the browser reports edits."""

import json
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from logit_lab.modelling.plan import make_plan
from pages.ui.loading import load_data
from pages.ui.samples import sample_file
from pages.ui.session import Session


class Editor:
    def __init__(self):
        self.session = Session()
        load_data(self.session, sample_file("churn.csv"))
        self.app = AppTest.from_file(
            Path(__file__).parents[2] / "streamlit_app.py", default_timeout=60
        )
        self.app.session_state["session"] = self.session
        self.app.run()

    @property
    def rows(self):
        return self.app.data_editor[0].value.set_index("Column")

    @property
    def predictors(self):
        plan = make_plan(self.session.table, self.session.recipe)
        return {format.name: format.kind for format in plan.predictors}

    def edit(self, column, **cells):
        # The test runner cannot edit a table, so this sends the widget state that a browser would.
        edited = {self.rows.index.get_loc(column): cells}
        edits = {"edited_rows": edited, "added_rows": [], "deleted_rows": []}
        states = self.app._tree.get_widget_states()
        states.widgets.add(id=self.app.data_editor[0].proto.id, string_value=json.dumps(edits))
        self.app._run(states)
        assert not self.app.exception and not self.app.error


@pytest.fixture
def editor():
    return Editor()


def test_the_table_shows_what_training_will_use(editor):
    rows = editor.rows
    assert "churned" not in rows.index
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
