"""The advice on a run that overshoots is advice that can be followed."""

from dataclasses import replace

import pytest

from logit_lab.tutorial.experiment import RANGES, Experiment
from logit_lab.tutorial.narration import narrate
from logit_lab.tutorial.points import tutorial
from logit_lab.tutorial.runs import run_experiment
from logit_lab.tutorial.surface import LossSurface


def story(**settings):
    points = replace(tutorial(), xy=tutorial().xy * [1, 10_000])
    experiment = Experiment(**{"scaling": "none", "gradient": "sum", "epochs": 100, **settings})
    return narrate(run_experiment(LossSurface.of(points, experiment), experiment))[0][1]


@pytest.mark.parametrize("solver", ["batch", "stochastic", "mini-batch"])
def test_at_the_smallest_rate_scaling_is_advised(solver):
    text = story(rate=RANGES["rate"][0], solvers=(solver,))
    assert "Standardise" in text
    assert "too large" not in text and "smaller rate" not in text


def test_scaling_is_advised_as_soon_as_no_rate_would_do():
    assert "Standardise" in story(rate=0.01)
    assert "overshoot" not in story(rate=0.01, scaling="standard")
    assert "too large" in (text := story(rate=100, scaling="standard")) and "smallest" not in text
