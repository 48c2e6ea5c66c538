"""The optimum, the contours and the worked update, against independent computations."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar
from sklearn.linear_model import LogisticRegression

from logit_lab.findings import InputError
from logit_lab.tutorial.charts import contour_panel
from logit_lab.tutorial.experiment import Experiment
from logit_lab.tutorial.points import Points, overlapping
from logit_lab.tutorial.surface import LossSurface
from logit_lab.tutorial.worked import first_update

PENALTIES = ["none", "ridge", "lasso"]


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("curves", [False, True])
def test_the_peak_is_scikit_learns(penalty, curves):
    surface = LossSurface.of(
        overlapping(), Experiment(penalty=penalty, strength=2.0, curves=curves)
    )
    oracle = LogisticRegression(
        C=np.inf if penalty == "none" else 0.5,
        l1_ratio=float(penalty == "lasso"),
        solver="saga" if penalty == "lasso" else "newton-cholesky",
        tol=1e-10,
        max_iter=100_000,
    ).fit(surface.terms[:, :-1], surface.points.labels)
    assert surface.optimum == approx(np.append(oracle.coef_, oracle.intercept_), abs=1e-4)


@pytest.mark.parametrize("curves", [False, True])
def test_the_best_probabilities_do_not_depend_on_units(curves):
    points, experiment = overlapping(), Experiment(scaling="none", curves=curves)
    moved = replace(points, xy=points.xy * [5, 1e6] + [2000, 1.7e9])
    plain, odd = LossSurface.of(points, experiment), LossSurface.of(moved, experiment)
    assert odd.probabilities(odd.optimum) == approx(plain.probabilities(plain.optimum), abs=1e-5)


def test_separation_with_ties_on_the_boundary_has_no_peak():
    rng = np.random.default_rng(0)
    flag, labels = np.arange(60) < 12, rng.integers(2, size=60)
    points = Points(np.column_stack([flag, rng.normal(size=60)]), labels | flag, "")
    assert LossSurface.of(points, Experiment()).optimum is None
    assert LossSurface.of(replace(points, labels=labels), Experiment()).optimum is not None


@pytest.mark.parametrize(
    ("second", "curves", "message"),
    [
        (lambda x: 0 * x + 3, False, "same in every row"),
        (lambda x: 2 * x + 1, False, "one straight line"),
        (lambda x: x > 0, True, "Switch curves off"),
        (lambda x: 1e200 * x**2, False, "too large or small"),
    ],
)
def test_columns_that_cannot_be_drawn_are_refused(second, curves, message):
    points = overlapping()
    xy = np.column_stack([points.xy[:, 0], second(points.xy[:, 0])])
    with pytest.raises(InputError, match=message):
        LossSurface.of(replace(points, xy=xy), Experiment(curves=curves))


@pytest.mark.parametrize("size", [0, 0.1, 3, 1000])
def test_the_profile_finds_the_best_bias(size):
    surface = LossSurface.of(overlapping(), Experiment())
    for theta in surface.profile_bias(size * np.random.default_rng(1).normal(size=(8, 3))):
        oracle = minimize_scalar(lambda b, w=theta[:2]: -surface.objective(np.append(w, b)))
        assert surface.objective(theta) >= -oracle.fun - 1e-4


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("data", ["tutorial", "iris", "ring"])
def test_the_star_is_at_the_top_of_the_contours(run, data, penalty):
    trial = run(Experiment(data, penalty=penalty, curves=data == "ring", scaling="max", epochs=20))
    contours, star = contour_panel(trial).chart.figure.data
    row, column = np.unravel_index(np.argmax(contours.z), contours.z.shape)
    assert (contours.x[column], contours.y[row]) == (star.x[0], star.y[0])
    assert contours.customdata[row, column] == approx(
        trial.surface.objective(trial.surface.optimum)
    )


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("gradient", ["mean", "sum"])
def test_the_worked_update_is_the_one_that_the_solver_made(run, penalty, gradient):
    trial = run(Experiment(epochs=1, rate=0.1, penalty=penalty, strength=5.0, gradient=gradient))
    assert first_update(trial.surface, trial.runs[0]).after == approx(trial.runs[0].end)


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize(("solver", "size"), [("stochastic", 1), ("mini-batch", 8)])
def test_worked_updates_add_up_to_an_epoch_of_small_steps(run, solver, size, penalty):
    experiment = Experiment(solvers=(solver,), epochs=1, batch_size=size, penalty=penalty)
    trial = run(experiment, shuffle=False)
    surface, made = trial.surface, trial.runs[0]
    theta, points = made.path[0], surface.points
    for start in range(0, surface.n, size):
        xy, labels = np.roll(points.xy, -start, axis=0), np.roll(points.labels, -start)
        rolled = replace(surface, points=replace(points, xy=xy, labels=labels))
        theta = first_update(rolled, replace(made, path=theta[None])).after
    assert theta == approx(made.end)
