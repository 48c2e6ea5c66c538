"""The two tutorials with their exact settings, and short lessons. Tests hold each to its words."""

from dataclasses import dataclass, replace

from logit_lab.tutorial.experiment import SOLVERS, Experiment


@dataclass(frozen=True)
class Scene:
    """One half of a lesson. `button` leads to it from the other half."""

    button: str
    text: str
    experiment: Experiment


TUTORIAL = Experiment(
    "tutorial",
    rate=0.01,
    epochs=1000,
    scaling="none",
    gradient="sum",
    shuffle=False,
    loss="squared-error",
)
IRIS = Experiment("iris", rate=0.1, epochs=5000, start="ones", scaling="max")
TRUE_IRIS = replace(IRIS, rate=0.0001, epochs=5_000_000)
_CLOUDS = Experiment("overlapping", epochs=60)
_UNEVEN = Experiment("uneven", rate=0.02, epochs=100, start="zeros", scaling="none")
_SEPARABLE = Experiment("separable", rate=2.0, epochs=5000, start="zeros")
_UNFINISHED = Experiment("iris", rate=0.1, epochs=50, start="zeros")
_RING = Experiment("ring", rate=1.0, epochs=1000)

LESSONS: dict[str, tuple[Scene, Scene]] = {
    "Two-feature tutorial": (
        Scene(
            "Back to batch alone",
            "The tutorial's exact settings: no scaling, the gradient summed over the rows, a rate "
            "of 0.01 and 1,000 epochs from a random start. Its published figures are below.",
            TUTORIAL,
        ),
        Scene(
            "Add stochastic ascent",
            "Stochastic ascent updates the weights after every row, here in the file's order, "
            "where batch ascent updates them once for all 80.",
            replace(TUTORIAL, solvers=("batch", "stochastic")),
        ),
    ),
    "Iris tutorial": (
        Scene(
            "Back to the quick version",
            "The tutorial takes 5,000,000 steps at a rate of 0.0001. To open at once, this takes "
            "5,000 steps at a rate of 0.1, which follow the same path to the same place.",
            IRIS,
        ),
        Scene(
            "Run the true 5,000,000 steps",
            "The tutorial's exact settings: each column divided by its maximum, the gradient "
            "averaged, a rate of 0.0001 and 5,000,000 steps from weights of 1.",
            TRUE_IRIS,
        ),
    ),
    "Rate too large": (
        Scene(
            "Back to a rate of 50",
            "The learning rate sets the length of a step. At 50, the steps leap over the top of "
            "the hill and land on the far side, so the loss bounces and never settles.",
            replace(_CLOUDS, rate=50.0),
        ),
        Scene(
            "Try a rate of 5",
            "With steps a tenth as long, the same start leads to the top.",
            replace(_CLOUDS, rate=5.0),
        ),
    ),
    "Rate too small": (
        Scene(
            "Back to a rate of 0.01",
            "At a rate of 0.01 every step goes uphill, but so timidly that the epochs run out far "
            "from the top. A smooth loss curve does not mean a finished one.",
            replace(_CLOUDS, rate=0.01),
        ),
        Scene(
            "Try a rate of 3",
            "With steps 300 times as long, the same 60 epochs are enough.",
            replace(_CLOUDS, rate=3.0),
        ),
    ),
    "Scaling helps": (
        Scene(
            "Back to raw units",
            "x₂ is in a unit 20 times smaller than x₁, so the hill is steep along w₂ and nearly "
            "flat along w₁: read the axes. A rate that w₂ can bear leaves w₁ crawling.",
            _UNEVEN,
        ),
        Scene(
            "Scale the columns",
            "With both columns on one scale the hill is about as steep in every direction. Now a "
            "rate of 2 is safe, and the same 100 epochs reach the top.",
            replace(_UNEVEN, scaling="standard", rate=2.0),
        ),
    ),
    "Separable data": (
        Scene(
            "Take the penalty off",
            "A line splits these classes with no mistake. Doubling the weights keeps the line and "
            "makes the model surer, which always scores better, so the climb never ends.",
            _SEPARABLE,
        ),
        Scene(
            "Add a penalty",
            "A ridge penalty charges for large weights. That gives the hill a top again, and it "
            "is why the Train page uses one for prediction.",
            replace(_SEPARABLE, penalty="ridge"),
        ),
    ),
    "Accuracy misleads": (
        Scene(
            "Back to 50 epochs",
            "Accuracy only asks which side of the line a flower is on, and that is settled early. "
            "The faint shading and the loss show how unsure the model still is.",
            _UNFINISHED,
        ),
        Scene(
            "Finish the climb",
            "Auto goes on to the top. Accuracy hardly moves, yet the weights and the "
            "probabilities change a great deal.",
            replace(_UNFINISHED, solvers=("batch", "auto")),
        ),
    ),
    "Curves": (
        Scene(
            "Back to a straight line",
            "No straight line can part a ring from its middle, however well the ascent goes.",
            _RING,
        ),
        Scene(
            "Add curves",
            "The same rule, given the columns' squares and product as three more inputs, bends "
            "the boundary round the middle.",
            replace(_RING, curves=True),
        ),
    ),
    "Solver race": (
        Scene(
            "Back to a rate of 0.2",
            "In one epoch batch takes one step, mini-batch one for every 16 rows and stochastic "
            "one for each row. Auto also uses the hill's curvature, and needs no rate.",
            replace(_CLOUDS, solvers=SOLVERS, rate=0.2),
        ),
        Scene(
            "Try a rate of 0.02",
            "A smaller rate calms the jitter of stochastic ascent, and leaves batch far behind.",
            replace(_CLOUDS, solvers=SOLVERS, rate=0.02),
        ),
    ),
}


def lesson_of(experiment: Experiment) -> tuple[str, Scene, Scene] | None:
    """The lesson's title, the scene that these settings are, and its other scene."""
    for title, scenes in LESSONS.items():
        for scene, other in (scenes, scenes[::-1]):
            if replace(experiment, loss=scene.experiment.loss) == scene.experiment:
                return title, scene, other
    return None
