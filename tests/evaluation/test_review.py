"""Confidence levels, labels from review, and the scores after them, on generated tables."""

from dataclasses import replace

import numpy as np
import pytest

from logit_lab.analysis import analyze
from logit_lab.evaluation.confidence import confidence_for, confidence_of
from logit_lab.findings import InputError
from logit_lab.modelling.corrections import Correction, corrected
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reporting import review
from logit_lab.reporting.exports.predictions import prediction_table
from logit_lab.reporting.saved import model_file
from logit_lab.storage.project import Project, Upload
from logit_lab.storage.project_file import ProjectFile, save_project

RECIPE = Recipe(target="y", shape="straight")


def sheet(n, n_labelled, seed=0, slope=3, flipped=0):
    """A source and its true labels. The `flipped` first rows are extreme, and wrongly labelled."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n).round(3)
    x[:flipped] = 2 + 0.01 * np.arange(flipped)
    truth = np.where(rng.logistic(size=n) < slope * x, "yes", "no")
    given = np.where(np.arange(n) < n_labelled, truth, "")
    given[:flipped] = "no"
    text = "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, given, strict=True))
    return Upload("generated.csv", text.encode()).read(), truth


@pytest.fixture(scope="module")
def reviewed():
    source, truth = sheet(500, 200, flipped=3)
    project = Project(source, recipe=RECIPE)
    before = analyze(source.table, RECIPE)
    unsure = review.least_sure(review.scored_blanks(before), 30).table.row_numbers.tolist()
    labels = [Correction("y", row, str(truth[row - 2])) for row in unsure]
    project.labels_given = (*labels, Correction("y", 2, "yes"))
    project.apply_corrections()
    project.analysis, project.trained_on = analyze(*project.inputs.arguments), project.inputs
    return before, project


def test_new_rows_are_as_right_as_was_asked():
    new, truth = sheet(20_000, 0, 99)
    reached = []
    for seed in range(12):
        analysis = analyze(sheet(300, 300, seed)[0].table, RECIPE)
        level, scored = confidence_for(analysis.decision, 0.93), score(analysis.model, new.table)
        kept = confidence_of(scored.probabilities, scored.predicted) >= level.confidence
        reached.append((scored.predicted == (truth == "yes"))[kept].mean())
        assert level.accuracy.value >= 0.93
        assert kept.mean() == pytest.approx(level.coverage, abs=0.1)
    assert np.mean(reached) == pytest.approx(0.935, abs=0.012)


def test_a_model_that_guesses_reaches_no_level():
    assert confidence_for(analyze(sheet(300, 300, slope=0)[0].table, RECIPE).decision, 0.9) is None


def test_planted_slips_head_the_doubted_labels(reviewed):
    doubted = review.most_disputed(reviewed[0], 3)
    assert sorted(doubted.table.row_numbers) == [2, 3, 4]
    assert (doubted.filed, doubted.predicted) == (["no"] * 3, ["yes"] * 3)


def test_reviewed_rows_are_trained_on_but_never_scored_by_their_new_label(reviewed):
    before, project = reviewed
    then, now = before.decision.evaluation, project.analysis.decision.evaluation
    assert project.analysis.training.data.n == 230
    assert project.analysis.training.data.labels[0] == 1
    for part in ("rows", "labels", "folds"):
        assert np.array_equal(getattr(then, part), getattr(now, part))
    assert not np.allclose(then.probabilities, now.probabilities, atol=1e-3)
    assert review.accuracy_change(before, project.analysis)[0] == before.decision.accuracy.value
    assert review.accuracy_change(replace(before, recipe=Recipe()), project.analysis) is None


def test_the_sheet_says_where_each_label_came_from(reviewed):
    project = reviewed[1]
    rows = review.labelled_sheet(project.analysis, project.labels_given, 0.9).to_pandas()
    counts = rows.label_source.value_counts()
    assert list(rows) == ["x", "y", "label_source", "confidence"]
    assert counts[["file", "corrected in review", "labelled in review"]].tolist() == [199, 1, 30]
    assert set(rows.y) == {"yes", "no"} and rows.y[0] == "yes"
    own = rows[rows.label_source.str.startswith("model")]
    assert ((own.confidence.astype(float) < 0.9) == (own.label_source != "model")).all()


def test_confidence_is_the_last_column(reviewed):
    rows = prediction_table(review.scored_blanks(reviewed[0]), least=0.8).to_pandas()
    assert list(rows)[-3:] == ["notes", "to_check", "confidence"]
    assert np.allclose(rows.confidence, np.maximum(rows.probability, 1 - rows.probability))
    assert ((rows.to_check == "yes") == (rows.confidence < 0.8)).all()


def test_a_project_keeps_labels_trained_on_and_those_not_yet(reviewed):
    project = replace(reviewed[1], corrections=dict(reviewed[1].corrections), needed_accuracy=90)
    project.labels_given += (Correction("y", 3, "yes"),)
    opened = ProjectFile(save_project(project, model_file), "p.logitlab").open()
    assert (opened.labels_given, opened.needed_accuracy) == (project.labels_given, 90)
    assert opened.opened.inputs == opened.inputs
    assert opened.opened.adopted_by(analyze(*opened.opened.inputs.arguments)) is not None
    assert b"corrections" not in opened.opened.file

    project.labels_given += (Correction("y", 9_999, "yes"),)
    with pytest.raises(InputError, match="damaged"):
        ProjectFile(save_project(project, model_file), "p.logitlab").open()


def test_labels_do_not_pass_to_another_file_and_can_be_undone(reviewed):
    before, project = reviewed
    assert replace(project, data=sheet(500, 200, seed=1)[0]).labels_given == ()
    assert corrected(project.table, ()) is before.table
