"""Learn: watch gradient ascent work, on the tutorials and on your own data."""

import streamlit as st

from logit_lab.findings import InputError
from logit_lab.tutorial.animation import animation
from logit_lab.tutorial.narration import narrate
from logit_lab.tutorial.published import published_grid
from pages.ui.learn.controls import experiment_settings, lesson_picker
from pages.ui.learn.derivation import show_mathematics
from pages.ui.learn.player import show_player
from pages.ui.learn.running import trial_of
from pages.ui.learn.source import hill_of
from pages.ui.learn.state import current_experiment, learn_state
from pages.ui.session import memoize
from pages.ui.shell import run_page
from pages.ui.show import escape_markdown, preload_charts, show_grid, show_heading


def draw() -> None:
    """Draw the Learn page."""
    experiment = current_experiment()
    preload_charts()  # the player draws with it
    st.title("Watch a model learn", anchor=False)
    lesson_picker(experiment)
    # Each part has its fixed place, so that the player is never rebuilt by what comes and goes.
    stage = st.container()
    experiment_settings(experiment)
    with stage:
        try:
            with st.container():
                trial = trial_of(hill_of(experiment), experiment)
        except InputError as error:
            learn_state().drop_long_run()
            st.info(escape_markdown(error), icon=":material/info:")
            return
        shown = memoize("learn-animation", lambda *_: animation(trial), trial.runs, experiment)
        show_player(shown, learn_state().cue)
    show_heading("What happened")
    st.markdown("\n\n".join(f"**{who}.** {escape_markdown(what)}" for who, what in narrate(trial)))
    with st.container():
        if published := published_grid(trial):
            show_grid(published)
    show_mathematics(trial)
    st.caption("To share these settings, copy the page's address. It holds nothing of your file.")


if __name__ == "__main__":
    run_page("Learn", draw)
