"""What happened in a trial, in words. Every claim is measured on the run it is about."""

from dataclasses import replace

import numpy as np

from logit_core import Status
from logit_lab.findings import counted, percent
from logit_lab.tutorial.experiment import RANGES, Experiment
from logit_lab.tutorial.runs import Run, Trial, rows_per_update
from logit_lab.tutorial.surface import LossSurface

# With every row's probability this near the best fit's, the charts show no difference.
CLOSE = 0.01


def narrate(trial: Trial) -> list[tuple[str, str]]:
    """A heading and its plain text for each run, then for the best fit."""
    surface = trial.surface
    told = [(run.name, " ".join(_story(trial, run))) for run in trial.runs]
    return [*told, _about_optimum(surface)]


def max_probability_error(surface: LossSurface, run: Run) -> float:
    """How far any row's probability ends from the best fit's."""
    assert surface.optimum is not None
    return float(abs(surface.probabilities(run.end) - surface.probabilities(surface.optimum)).max())


def _about_optimum(surface: LossSurface) -> tuple[str, str]:
    if surface.optimum is None:
        return "No best fit exists", (
            "A boundary can be drawn with no row on its wrong side (separation). Larger weights "
            "along it always fit better, so the hill has no top to mark. A penalty gives it one."
        )
    text = (
        f"Its log-loss is {surface.log_loss(surface.optimum):.4f}, and it gets "
        f"{percent(float(surface.accuracy(surface.optimum)))} of the rows right."
    )
    if surface.penalised:
        text += " The penalty trades some loss for smaller weights, so a run can dip below that."
    return "The best fit", text


def _story(trial: Trial, run: Run) -> list[str]:
    surface = trial.surface
    epochs = counted(int(run.epochs[-1]), "epoch")
    first, last = surface.log_loss(run.path[[0, -1]])
    loss = f"log-loss went from {_number(first)} to {_number(last)}"
    if surface.optimum is None:
        sizes = np.linalg.norm(run.path[[0, -1], :-1], axis=1)
        story = [
            f"In {epochs} the {loss}, and the weights' size from {sizes[0]:.3g} to {sizes[1]:.3g}."
        ]
        if run.status is Status.CONVERGED:
            story.append("It stopped only because the gains became too small to measure.")
        return story
    error = max_probability_error(surface, run)
    if run.status is Status.CONVERGED and error < CLOSE:
        return [f"Reached the best fit in {epochs}: the {loss}."]
    if error < CLOSE:
        return [
            f"All but at the best fit after {epochs}: the {loss}, and no row's probability is "
            f"even {100 * CLOSE:g} percentage point from the best fit's."
        ]
    ending = "Stopped" if run.status is Status.STOPPED else "Unfinished"
    story = [
        f"{ending} after {epochs}: the {loss}, and a row's probability is up to "
        f"{100 * error:.{0 if error > 0.1 else 1}f} percentage points from the best fit's.",
        _diagnosis(trial, run),
    ]
    accuracy, best = surface.accuracy(np.stack([run.end, surface.optimum]))
    if accuracy >= best and error > 0.05:
        level = "the same as" if accuracy == best else "even above"
        story.append(f"Accuracy hides this: at {percent(accuracy)}, it is {level} the best fit's.")
    return story


def _diagnosis(trial: Trial, run: Run) -> str:
    surface, experiment = trial.surface, trial.experiment
    is_smallest = experiment.rate <= RANGES["rate"][0]
    assert surface.optimum is not None
    settings, values = run.settings, surface.objective(run.path)
    if settings.solver == "auto":
        return "It needs more epochs."
    if rows_per_update(settings.solver, settings.batch_size, surface.n) == surface.n:
        if _overshoots(surface, run):
            if is_smallest:
                return f"Its steps overshoot even at the smallest rate. {_remedy(experiment)}"
            text = "The rate is too large: its steps overshoot, and some go downhill."
            slowest = replace(settings, learning_rate=RANGES["rate"][0], epochs=100)
            if _overshoots(surface, Run.of(slowest, surface.solve(slowest, run.path[0]))):
                text += f" So would those of the smallest rate. {_remedy(experiment)}"
            return text
        early = "It overshot at first, but is now" if _falls(values) else "It is still"
        return f"{early} climbing steadily, so more epochs would take it closer."
    # Noisy steps go downhill at any rate. The question is whether they still gain on the whole.
    gaps, share = surface.objective(surface.optimum) - values, run.epochs / max(run.epochs[-1], 1)
    middle = gaps[(share <= 0.5) & (share >= min(0.25, share[share <= 0.5][-1]))]
    late = gaps[share >= 0.75] if len(gaps) > 1 else gaps
    if late.max() >= middle.min() and late.mean() >= middle.mean() / 2:
        return (
            "It is no longer gaining: each step sees only part of the rows, and their pulls keep "
            "it off the top. "
        ) + (_remedy(experiment) if is_smallest else "A smaller rate can come closer.")
    if _falls(values[share >= 0.5]):
        return "It jitters, as each step sees only part of the rows, but was still gaining."
    return "It was still gaining when it ended."


def _remedy(experiment: Experiment) -> str:
    """What is left to try when the rate can go no lower."""
    if experiment.scaling != "standard":
        return "The columns need scaling: choose Standardise, under More settings."
    if experiment.gradient == "sum":
        return "Average the gradient over the rows, under More settings."
    return "Try the Auto solver, which needs no rate."


def _overshoots(surface: LossSurface, run: Run) -> bool:
    """Takes a few more steps, as a history that skips epochs can make a bounce look level."""
    more = Run.of(run.settings, surface.solve(replace(run.settings, epochs=8), run.end))
    return _falls(surface.objective(more.path))


def _falls(values: np.ndarray) -> bool:
    return bool((np.diff(values) < -1e-9 * abs(values[1:])).any())


def _number(loss: float) -> str:
    return f"{loss:.4f}" if 0.001 <= loss < 1000 else f"{loss:.2g}"
