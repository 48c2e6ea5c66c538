"""Whatever a link or the controls ask for gives a bounded run that can be drawn and told."""

import json
from dataclasses import fields

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from logit_lab.tutorial.animation import animation, frame_epochs
from logit_lab.tutorial.experiment import CHOICES, RANGES, SOLVERS, Experiment
from logit_lab.tutorial.lessons import IRIS
from logit_lab.tutorial.narration import narrate
from logit_lab.tutorial.points import BUILT_IN
from logit_lab.tutorial.worked import first_update

experiments = st.builds(
    Experiment,
    **{name: st.sampled_from(options) for name, options in CHOICES.items() if name != "data"},
    data=st.sampled_from(list(BUILT_IN)),
    solvers=st.sets(st.sampled_from(SOLVERS), min_size=1).map(
        lambda some: tuple(solver for solver in SOLVERS if solver in some)
    ),
    rate=st.sampled_from([*RANGES["rate"], 0.01, 1.0]),
    strength=st.sampled_from([*RANGES["strength"], 1.0]),
    epochs=st.sampled_from([1, 2, 30, 150]),
    batch_size=st.integers(*RANGES["batch_size"]),
    curves=st.booleans(),
    shuffle=st.booleans(),
)


@given(experiments)
def test_a_link_restores_the_settings(experiment):
    assert Experiment.from_query(experiment.to_query()) == experiment


def test_bad_values_in_a_link_take_their_defaults():
    for text in ("", "nan", "inf", "-1", "1e999", "9" * 5000, "5000001", "<b>", "batch;auto"):
        query = {field.name: text for field in fields(Experiment)} | {"unknown": "1"}
        assert Experiment.from_query(query) == Experiment()
    assert Experiment.from_query({"rate": "x", "epochs": "7"}) == Experiment(epochs=7)


@given(experiments)
def test_any_settings_can_be_drawn_and_told(run, experiment):
    trial = run(experiment)
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        show = json.loads(animation(trial))
        words = " ".join(text for _, text in narrate(trial))
        assert np.isfinite(first_update(trial.surface, trial.runs[0]).after).all()
    assert not {"nan", "inf"} & set(words.replace(",", " ").replace(".", " ").split())
    for drawn, made in zip(show["runs"], trial.runs, strict=True):
        assert drawn["weights"][drawn["entries"][-1]] == made.end.tolist()
        for track, chart in zip(drawn["tracks"], show["charts"][1:], strict=True):
            for values, axis in zip(np.array(track, float).T, ("xaxis", "yaxis"), strict=True):
                low, high = sorted(chart["layout"][axis]["range"])
                assert low < values.min() and values.max() < high


def test_frames_show_early_and_late_progress(run):
    frames = frame_epochs(run(IRIS))
    assert frames[:6].tolist() == [0, 1, 2, 3, 4, 5]
    assert frames[-1] == 5000 and (frames > 2500).sum() >= 20
    assert len(frames) < 200


def test_frames_skip_a_beginning_too_slow_to_see(run):
    frames = frame_epochs(run(IRIS, rate=0.0001, epochs=20_000))
    assert frames[0] == 0 and 10 < frames[1] < 200 and frames[-1] == 20_000
