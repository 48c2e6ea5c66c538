"""Validation, comparison and monitoring, through the pages."""

import io

import pandas as pd
import pytest

from logit_lab.reporting.saved import model_file
from logit_lab.storage.project_file import ProjectFile, save_project
from tests.pages.visitor import Visitor

VALIDATION = "Can it be trusted? (validation)"
OUTCOMES = "outcomes-section"


def cells(visitor):
    return " ".join(frame.value.to_csv() for frame in visitor.app.dataframe)


def finish(visitor, name):
    visitor.session.cache[name][1].result.result(60)
    visitor.app.run()


@pytest.fixture
def trained(generate):
    visitor = Visitor()
    visitor.frame = generate(1200).assign(id=[f"c{i}" for i in range(1200)])
    visitor.upload("", "old.csv", visitor.frame[:600].to_csv(index=False).encode())
    visitor.session.change(target="y", goal="explain")
    visitor.train()
    return visitor


def test_segments_and_the_bootstrap_need_no_new_model(trained):
    trained.open("results", results_tab=VALIDATION)
    training = trained.session.analysis.training
    assert "the model's ranking is" in trained.text and "calibration slope" in cells(trained)
    trained.app.session_state["results-tab"] = VALIDATION
    trained.set("multiselect", "Split the scores by", ["city"])
    trained.open("results", results_tab=VALIDATION)
    assert "No segment is served clearly worse" in trained.text
    trained.app.session_state["results-tab"] = VALIDATION
    trained.click("Run the bootstrap")
    trained.open("results", results_tab=VALIDATION)
    current = trained.session.current
    assert current.training is training and current.optimism.resamples == 200
    assert (current.recipe.by, current.recipe.bootstrap) == (("city",), 200)


def test_two_runs_are_compared(trained):
    trained.session.change(use=("age",))
    trained.train()
    trained.open("train")
    trained.click("Compare them on the same rows")
    finish(trained, "compared-runs")
    trained.open("train", overlaid_section=True)
    assert "likelihood-ratio test" in trained.text and "dose and city" in cells(trained)


def test_later_outcomes_show_a_level_that_is_off_and_one_click_mends_it(trained):
    month = trained.frame[600:]
    month = month[(month.y == month.y.max()) | (month.index % 3 == 0)]
    trained.open("predict")
    trained.upload("New rows", "month.csv", month.drop(columns="y").to_csv(index=False).encode())
    trained.app.session_state[OUTCOMES] = True
    trained.app.run()
    trained.app.session_state[OUTCOMES] = True
    trained.upload(
        "each row's ID", "later.csv", month[["id", "y"]][3:].to_csv(index=False).encode()
    )
    assert "too low" in trained.text and "3 values of “id”" in trained.text
    trained.click("recalibrate")
    assert "recalibrated on “month.csv”" in trained.text and "are too low" not in trained.text
    opened = ProjectFile(save_project(trained.session.project, model_file), "p.logitlab").open()
    assert opened.opened.model.recalibrations and opened.new_rows.outcomes.table.name == "later.csv"


def test_the_published_validation_and_comparison(corpus):
    visitor = Visitor()
    visitor.upload("", "rotterdam.csv", (corpus / "rotterdam_3y.csv").read_bytes())
    target = list(visitor.session.table.columns)[-1]
    visitor.session.change(target=target, goal="explain", use=("age", "size", "grade3"))
    visitor.train()
    small = model_file(visitor.session.analysis)
    visitor.session.change(use=())
    visitor.train()
    visitor.open("predict")
    visitor.upload("New rows", "gbsg.csv", (corpus / "gbsg_3y.csv").read_bytes())
    sections = {"details-section": True, "compare-section": True}
    for key, value in sections.items():
        visitor.app.session_state[key] = value
    visitor.app.run()
    assert "224 rows are “1”, against 187 expected" in visitor.text
    assert all(figure in cells(visitor) for figure in ("0.734", "0.206", "1.050", "0.335", "0.375"))
    for key, value in sections.items():
        visitor.app.session_state[key] = value
    visitor.upload("Another model", "small.json", small)
    assert "0.090 to 0.171" in cells(visitor) and "201.14 on 4 df" in visitor.text


def test_the_list_that_is_scored_is_the_one_that_is_shown(trained):
    month = trained.frame[600:]
    trained.open("predict")
    trained.upload("New rows", "month.csv", month.to_csv(index=False).encode())
    trained.set("number_input", "Flag only", 40)
    decision = trained.session.cache["tested"][1].decision
    chances = trained.session.cache["scored"][1].probabilities[:, 1]
    flagged = chances >= sorted(chances)[-40]
    assert (decision.predicted == flagged).all()
    shown = f"{(flagged == month.y).mean():.1%}"
    assert any(shown in metric.value for metric in trained.app.metric)


def test_a_file_with_the_samples_name_is_not_the_sample(generate):
    visitor = Visitor()
    visitor.upload("", "churn.csv", generate().to_csv(index=False).encode())
    visitor.train()
    visitor.open("predict")
    offers = [button.label for button in visitor.app.button if button.label.startswith("Use")]
    assert len(offers) == 1 and "sample" not in offers[0]


def test_a_number_of_rows_to_flag_is_stated_and_goes_with_its_class(trained):
    trained.open("predict")
    trained.click("Use the rows of")
    trained.set("number_input", "Flag only", 40)
    assert "You asked to flag at most 40." in trained.text
    trained.session.change(positive=trained.session.analysis.model.outcome.classes[0])
    trained.train()
    assert trained.session.new_rows.room is None


def test_the_datas_own_workbook_tests_with_its_other_sheet(generate):
    visitor, frame, file = Visitor(), generate(), io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"About": ["Loans", "Generated"]}).to_excel(book, sheet_name="Read me")
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        frame[:500].to_excel(book, sheet_name="2023", index=False)
        frame[500:].to_excel(book, sheet_name="2024", index=False)
    visitor.upload("", "years.xlsx", file.getvalue())
    visitor.upload("Test file", "years.xlsx", file.getvalue())
    assert "sheet “2024” (100 rows)" in visitor.text
