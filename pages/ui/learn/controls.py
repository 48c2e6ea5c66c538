"""The lessons to pick from, and the settings."""

from typing import Any

import streamlit as st

from logit_lab.tutorial.charts import LOSS_NAMES
from logit_lab.tutorial.experiment import RANGES, SOLVERS, Experiment
from logit_lab.tutorial.lessons import LESSONS, TRUE_IRIS, Scene, lesson_of
from logit_lab.tutorial.points import BUILT_IN, UPLOAD
from pages.ui.learn.state import LESSON_KEY, learn_state, set_experiment, update_experiment
from pages.ui.solver_labels import GRADIENTS, SCALINGS, STARTS
from pages.ui.widgets import bind, dropdown

_DATA = {name: title for name, (title, _) in BUILT_IN.items()} | {UPLOAD: "Your own file"}
_WELCOME = (
    "A model learns by nudging its weights, a little at a time, in whichever direction fits the "
    "data better (gradient ascent). "
    "Press **Play** to watch it, or pick a lesson."
)


def lesson_picker(experiment: Experiment) -> None:
    """Draw the lessons, and the text of the one that this experiment belongs to."""
    title, scene, other = lesson_of(experiment) or (None, None, None)

    def pick(new: str | None) -> None:
        # A second click on the open lesson starts it again.
        _open(LESSONS[new or title or ""][0])

    picked = bind(LESSON_KEY, title, pick)
    st.pills("Lessons", list(LESSONS), label_visibility="collapsed", **picked)
    words, action = st.columns([3, 1], vertical_alignment="center")
    words.markdown(scene.text if scene else _WELCOME)
    if other:
        action.button(other.button, on_click=_open, args=[other], width="stretch", key="learn-next")


def _open(scene: Scene) -> None:
    set_experiment(scene.experiment)
    learn_state().wants_long_run = scene.experiment == TRUE_IRIS
    learn_state().cue += not learn_state().wants_long_run


def experiment_settings(experiment: Experiment) -> None:
    """Draw a control for each field of the experiment."""

    def field(name: str) -> dict[str, Any]:
        return bind(
            f"learn-{name}", getattr(experiment, name), lambda new: update_experiment(**{name: new})
        )

    def log_slider(label: str, name: str, **options: Any) -> None:
        steps = sorted({*_round_numbers(*RANGES[name]), getattr(experiment, name)})
        st.select_slider(label, steps, format_func=_spelled, **options, **field(name))

    def choice(label: str, name: str, titles: dict[str, str], **options: Any) -> None:
        options |= {"format_func": titles.get, "required": True}
        st.segmented_control(label, list(titles), **options, **field(name))

    def set_solvers(new: list[str]) -> None:
        update_experiment(solvers=tuple(s for s in SOLVERS if s in new) or experiment.solvers)

    def set_data(new: str) -> None:
        if new == UPLOAD:
            # A lesson's folded settings, such as no scaling, suit its own points alone.
            set_experiment(Experiment(data=new, solvers=experiment.solvers))
        else:
            update_experiment(data=new, curves=new == "ring")

    data, solvers, rate, epochs = st.columns([1.1, 1.8, 1, 1])
    dropdown(data, "Data", _DATA, **bind("learn-data", experiment.data, set_data))
    solvers.pills(
        "Solvers to compare",
        SOLVERS,
        selection_mode="multi",
        format_func=str.capitalize,
        help="Batch steps once for all the rows, stochastic after each row, and mini-batch after "
        "each handful. Auto also uses the hill's curvature, and ignores the rate. The first "
        "solver shades the boundary chart.",
        **bind("learn-solvers", list(experiment.solvers), set_solvers),
    )
    with rate:
        log_slider("Step length (learning rate)", "rate")
    with epochs:
        log_slider("Passes (epochs)", "epochs")
    inputs, steps, extras = st.expander("More settings").columns(3, gap="medium")
    with inputs:
        choice("Scaling of the columns", "scaling", SCALINGS)
        choice("Starting weights", "start", STARTS)
        st.number_input("Seed of the start and the shuffle", *RANGES["seed"], **field("seed"))
    with steps:
        choice("Gradient over the rows", "gradient", GRADIENTS)
        unused = "mini-batch" not in experiment.solvers
        log_slider("Rows in a mini-batch", "batch_size", disabled=unused)
        st.toggle("Shuffle the rows in each epoch", **field("shuffle"))
        st.toggle("Curves: add squares and a product", **field("curves"))
    with extras:
        choice("Penalty", "penalty", {"none": "None", "ridge": "Ridge", "lasso": "Lasso"})
        log_slider("Strength of the penalty", "strength", disabled=experiment.penalty == "none")
        dropdown(st, "Show the loss as", LOSS_NAMES, **field("loss"))


def _round_numbers(low: float, high: float) -> list[float]:
    numbers = (float(f"{digit}e{power}") for power in range(-6, 7) for digit in (1, 2, 5))
    return [type(low)(number) for number in numbers if low <= number <= high]


def _spelled(number: float) -> str:
    return f"{number:,.12f}".rstrip("0").rstrip(".")
