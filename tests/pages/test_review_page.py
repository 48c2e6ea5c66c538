"""Reviewing labels on the Predict page."""

from threading import Event

from logit_lab import analysis
from logit_lab.modelling.corrections import Correction
from logit_lab.reporting.saved import model_file
from logit_lab.storage.project_file import save_project
from pages.ui import loading
from tests.evaluation.test_review import sheet
from tests.pages.visitor import Visitor

TAB = "Review labels"


def test_label_train_again_and_undo():
    visitor = Visitor()
    visitor.upload("", "generated.csv", sheet(300, 150)[0].upload.data)
    visitor.train()
    visitor.open("predict", predict_tab=TAB)
    assert "Of the 150 rows with no “y”" in visitor.text
    visitor.session.labels_given = (Correction("y", 200, "yes"), Correction("y", 201, "no"))
    visitor.open("predict", predict_tab=TAB)
    assert "The model has labelled 148 blank rows" in visitor.text
    visitor.click("Train again with 2 labels")
    visitor.open("predict", predict_tab=TAB)
    assert "On the same 150 held-out rows" in visitor.text
    assert "Of the 148 rows" in visitor.text
    visitor.click("Undo “no” in row 201")
    assert visitor.session.labels_given == (Correction("y", 200, "yes"),)


def test_unsure_rows_are_marked_and_come_first(visitor):
    visitor.open("predict")
    visitor.click("Use the sample's new rows")
    visitor.set("number_input", "Mark unsure rows", 90)
    assert "Marked here for a look" in visitor.text
    rows = visitor.app.dataframe[0].value
    assert list(rows)[1:4] == ["predicted", "confidence", "to_check"]
    assert rows.confidence.is_monotonic_increasing


def test_the_tab_is_there_while_a_project_is_restored(visitor, monkeypatch):
    file, other = save_project(visitor.session.project, model_file), Visitor()
    go_on, analyze = Event(), analysis.analyze
    monkeypatch.setattr(analysis, "analyze", lambda *given: go_on.wait(60) and analyze(*given))
    loading.open_file(other.session, loading.Upload("p.logitlab", file))
    other.open("predict")
    assert other.session.job is not None and TAB in [tab.label for tab in other.app.tabs]
    go_on.set()
    other.open("predict", predict_tab=TAB)
    assert "Labels that the model doubts" in other.text
