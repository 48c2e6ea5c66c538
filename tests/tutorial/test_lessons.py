"""Each lesson shows what its words say, and the narration is true of the run."""

import numpy as np
import pytest
from pytest import approx

from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.lessons import LESSONS, lesson_of
from logit_lab.tutorial.narration import narrate

DONE = ("Reached the best fit", "All but at the best fit")


@pytest.fixture
def scenes(run):
    return lambda title: [run(scene.experiment) for scene in LESSONS[title]]


def said(trial, who="Batch"):
    return dict(narrate(trial))[who]


def test_a_link_finds_its_lesson_again():
    for title, pair in LESSONS.items():
        for scene in pair:
            linked = Experiment.from_query(scene.experiment.to_query())
            assert lesson_of(linked)[:2] == (title, scene)
    assert lesson_of(Experiment()) is None


@pytest.mark.parametrize(
    ("title", "diagnosis"),
    [
        ("Rate too large", "The rate is too large"),
        ("Rate too small", "still climbing steadily"),
        ("Scaling helps", "still climbing steadily"),
    ],
)
def test_the_fault_is_named_and_the_remedy_works(scenes, title, diagnosis):
    faulty, mended = scenes(title)
    assert said(faulty).startswith("Unfinished") and diagnosis in said(faulty)
    assert said(mended).startswith(DONE)


def test_without_scaling_no_rate_would_do(run):
    raw = LESSONS["Scaling helps"][0].experiment
    for rate in (0.005, 0.02, 0.05, 0.1, 0.5, 2.0):
        assert said(run(raw, rate=rate)).startswith("Unfinished")


def test_separable_data_has_no_best_fit_until_penalised(scenes):
    free, penalised = scenes("Separable data")
    assert free.surface.accuracy(free.runs[0].end) == 1
    assert (np.diff(np.linalg.norm(free.runs[0].path[:, :2], axis=1)) > 0).all()
    assert "No best fit exists" in dict(narrate(free))
    assert said(penalised).startswith(DONE)


def test_auto_does_not_claim_a_best_fit_that_does_not_exist(run):
    assert "best fit" not in said(run(Experiment("separable", ("auto",))), "Auto")


def test_accuracy_hides_an_unfinished_fit(scenes):
    unfinished, finished = scenes("Accuracy misleads")
    assert "Accuracy hides this: at 94.0%, it is the same" in said(unfinished)
    assert said(finished, "Auto").startswith(DONE)


def test_only_curves_part_the_ring(scenes):
    straight, curved = (trial.surface.accuracy(trial.runs[0].end) for trial in scenes("Curves"))
    assert straight < 0.6 and curved > 0.9


def test_the_race_starts_level_and_a_smaller_rate_calms_it(scenes):
    fast, slow = scenes("Solver race")
    assert [run.path[0] for run in fast.runs] == [approx(fast.runs[0].path[0])] * 4
    assert "no longer gaining" in said(fast, "Stochastic")
    assert said(slow, "Stochastic").startswith(DONE)
    assert said(slow).startswith("Unfinished")


@pytest.mark.parametrize("epochs", [1000, 1001, 20_000])
def test_a_steady_bounce_is_seen_whichever_epochs_are_kept(run, epochs):
    assert "The rate is too large" in said(run(Experiment(rate=50.0, epochs=epochs)))
