"""Both tutorials' tables, from real runs of the presets."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from logit_core import Status
from logit_lab.tutorial.lessons import IRIS, TRUE_IRIS, TUTORIAL
from logit_lab.tutorial.published import published_grid
from logit_lab.tutorial.runs import LONGEST, affordable_epochs, run_experiment


@pytest.mark.parametrize("seed", range(4))
def test_batch_gives_the_published_figures(run, seed):
    columns = published_grid(run(TUTORIAL, seed=seed)).columns
    ours, published = columns["This run: batch"], columns["Published"]
    assert [float(x) for x in ours[:3]] == approx([0.70677, -1.68914, 12.64360], rel=0.003)
    assert [float(x) for x in ours[3:5]] == approx([2.45525, 2.45569], abs=3e-4)
    assert ours[5:] == published[5:]
    assert columns["Best fit"][:3] == ["0.83043", "-2.17359", "16.33006"]


def test_stochastic_in_file_order(run):
    trial = run(TUTORIAL, solvers=("stochastic",))
    assert trial.runs[0].epochs[-1] == 1000
    assert trial.runs[0].end == approx([0.548, -1.551, 11.44], rel=0.003)
    figures = published_grid(trial).columns["This run: stochastic"]
    assert [float(x) for x in figures[3:5]] == approx([2.707, 2.697], abs=2e-3)
    assert figures[5:7] == ["7, 1", "12, 0"]


def test_published_figures_stand_only_beside_the_tutorials_settings(run):
    assert published_grid(run(TUTORIAL, rate=0.001)) is None
    assert published_grid(run(TUTORIAL, solvers=("auto",))).columns["This run: auto"][3] == ""


def test_quick_iris_ends_where_the_five_million_steps_do(run):
    trial = run(IRIS)
    surface, end = trial.surface, trial.runs[0].end
    assert end == approx([4.36480, 9.11965, -9.09710], abs=2e-3)
    assert surface.log_loss(end) == approx(0.246221, abs=3e-5)
    assert surface.optimum == approx([39.70627, 26.11675, -45.27234], abs=1e-4)
    assert surface.log_loss(surface.optimum) == approx(0.102818, abs=1e-6)
    assert surface.accuracy(np.stack([end, surface.optimum])).tolist() == [0.94, 0.94]


def test_true_iris_is_run_in_full_only_when_asked_and_can_be_stopped(run):
    opening = run(TRUE_IRIS)
    surface = opening.surface
    assert opening.runs[0].epochs[-1] < 200_000
    assert affordable_epochs(surface, TRUE_IRIS, LONGEST) == 5_000_000

    stopped = run_experiment(surface, TRUE_IRIS, LONGEST, lambda _, at: at.epoch >= 1000).runs[0]
    assert stopped.status is Status.STOPPED
    theta = np.ones(3)
    for _ in range(stopped.epochs[-1]):
        misses = surface.points.labels - 1 / (1 + np.exp(-surface.terms @ theta))
        theta += 0.0001 * misses @ surface.terms / 100
    assert stopped.end == approx(theta, rel=1e-9)


def test_the_tutorials_find_their_data_where_the_wheel_puts_it(samples, tmp_path):
    shutil.copytree(samples.parent / "logit_lab", tmp_path / "logit_lab")
    shutil.copytree(samples.parent / "logit_core", tmp_path / "logit_core")
    shutil.copytree(samples, tmp_path / "logit_lab/app/data")
    code = "from logit_lab.tutorial.points import *; print(len(tutorial().xy), len(iris().xy))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.split() == ["80", "100"]
