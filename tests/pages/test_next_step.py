"""Each page has one main button, and it is the right one for the visitor's job."""

import pandas as pd

from logit_lab.reporting.saved import model_file
from tests.evaluation.test_review import sheet
from tests.modelling.test_frequency_table import CELLS
from tests.pages.visitor import Visitor


def main_buttons(visitor):
    assert visitor.text
    buttons = [b for b in visitor.app.button if b.proto.type == "primary"]
    return [button.label.replace("\\", "") for button in buttons]


def trained_on(content, **settings):
    visitor = Visitor()
    visitor.upload("Your data", "generated.csv", content)
    visitor.session.change(**settings)
    visitor.train()
    return visitor


def test_the_usual_way(visitor):
    steps = {"data": "See the results", "train": "See the results"}
    for page, label in (steps | dict.fromkeys(["results", "explain"], "Classify new rows")).items():
        visitor.open(page)
        assert main_buttons(visitor) == [label]


def test_a_leak_makes_its_fix_the_next_step(samples):
    rows = pd.read_csv(samples / "churn.csv")
    rows["refund"] = (rows.churned == "Yes") * 50 + rows.index % 7 + 0.5
    visitor = trained_on(rows.to_csv(index=False).encode(), target="churned")
    for page in ("results", "explain"):
        visitor.open(page)
        assert main_buttons(visitor) == ["Leave out “refund” and train again"]


def test_blank_outcomes_lead_to_their_labels():
    visitor = trained_on(sheet(300, 150)[0].upload.data)
    assert main_buttons(visitor) == ["Label the 150 blank rows"]
    visitor.click("Label the 150")
    assert "The model has labelled 150 blank rows" in visitor.text


def test_the_report_menu_offers_intervals_only_to_a_model_without_them(visitor):
    visitor.click("Get intervals and train again")
    assert visitor.session.current.interpretation.inference is not None
    assert main_buttons(visitor) == ["See what matters"] and "no intervals" not in visitor.text


def test_a_list_can_leave_out_those_who_have_already_left(visitor):
    visitor.open("predict")
    visitor.click("Use the rows of")
    visitor.set("checkbox", "Leave out the 587 rows already “Yes”", True)
    assert "1,413 rows of churn.csv classified" in visitor.text
    assert set(visitor.app.dataframe[0].value.churned) == {"No"}


def test_a_model_dropped_among_the_new_rows_is_opened(visitor):
    visitor.open("predict")
    visitor.upload("New rows", "old-model.json", model_file(visitor.session.current))
    assert "The model of old-model.json predicts" in visitor.text
    visitor.click("Go back to the model trained here")
    assert "The model of churn.csv predicts" in visitor.text


def test_a_table_of_counts_is_counted_in_one_click():
    cells = CELLS.assign(x=[31, 4, 9, 12, 40, 2, 7, 7, 15, 22, 3, 18])
    visitor = Visitor()
    visitor.upload("Your data", "cells.csv", cells.to_csv(index=False).encode())
    visitor.set("selectbox", "outcome", "cured")
    assert main_buttons(visitor) == ["Count the rows by “x”"]
    visitor.click("Count the rows")
    visitor.click("Get the results")
    assert "Tested on 170 cases of your file" in visitor.text
