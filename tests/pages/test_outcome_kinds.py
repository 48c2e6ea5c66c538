"""Scales, trials and blanks, as a visitor meets them."""

import numpy as np
import pandas as pd

from tests.pages.visitor import Visitor


def visit(frame, target):
    visitor = Visitor()
    visitor.upload("Your data", "generated.csv", frame.to_csv(index=False).encode())
    visitor.set("selectbox", "What do you want to predict?", target)
    return visitor


def test_a_scale_is_ordered_reordered_and_cut(generate):
    frame = generate(300, 3)
    visitor = visit(frame.assign(y=np.array(["low", "medium", "high"])[frame.y]), "y")
    visitor.set("toggle", "have an order", True)
    assert visitor.session.recipe.ordered == ("low", "medium", "high")
    visitor.set("multiselect", "lowest to highest", ["high"])
    assert "at least two classes" in visitor.text
    visitor.set("multiselect", "lowest to highest", ["high", "low", "medium"])
    visitor.train()
    assert visitor.session.analysis.model.is_ordinal
    assert visitor.session.analysis.model.outcome.classes == ("high", "low", "medium")
    visitor.open("data")
    visitor.set("selectbox", "What do you want to know?", "low")
    visitor.train()
    assert visitor.session.analysis.model.outcome.positive == "low or above"


def test_counts_are_offered_as_trials_and_can_be_split_instead():
    hits = [14, 17, 18, 25, 33, 37, 37, 49, 49, 60, 68, 66]
    visitor = visit(pd.DataFrame({"dose": np.arange(12) / 2, "sent": 80, "hits": hits}), "hits")
    visitor.click("Count it out of")
    assert "473 events in 960 trials" in visitor.text
    visitor.set("selectbox", "Out of how many?", "")
    visitor.set("number_input", "whether it is above", 35.0)
    assert "“above 35” in 7 rows" in visitor.text


def test_one_button_imputes(generate):
    frame = generate(300)
    frame.loc[:59, "dose"] = np.nan
    visitor = visit(frame, "y")
    visitor.session.change(goal="explain")
    visitor.train()
    visitor.open("explain")
    visitor.click("Fill in the blanks")
    visitor.open("explain", explain_tab="Odds ratios")
    assert visitor.session.analysis.training.data.n == 300
    assert "With and without imputation" in visitor.text
