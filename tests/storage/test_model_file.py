"""The model file: every released version opens whole, and damage is refused."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_lab.analysis import analyze
from logit_lab.cli.printout import as_json
from logit_lab.evaluation.file_checks import drift_findings
from logit_lab.findings import InputError
from logit_lab.modelling.cutoff_rules import Recall
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reading import ReadOptions
from logit_lab.storage.model_file import VERSION, load_model, save_model

SAVED = Path(__file__).parent.parent / "models"


@pytest.fixture(scope="module")
def new(samples):
    return pd.read_csv(samples / "churn_new.csv", dtype=str, keep_default_na=False)


def test_a_saved_model_scores_alike_and_holds_no_rows(churn):
    file = save_model(churn.model)
    opened = load_model(file, "model.json")
    assert opened.recipe == churn.model.recipe
    assert save_model(opened) == file
    assert b"C00001" not in file and len(file) < 20_000
    expected = churn.model.probabilities(churn.training.encoded)
    assert score(opened, churn.table).probabilities == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.json")), ids=lambda path: path.name)
def test_files_of_every_format_version_open_whole(read, path):
    """Each file lies beside rows that it scored when it was saved. Never rewrite either."""
    model, rows = (
        load_model(path.read_bytes(), path.name),
        next(p for p in SAVED.glob(f"{path.stem}.rows.*")),
    )
    expected = np.loadtxt(path.with_suffix(".probabilities"), ndmin=2)
    assert score(model, read(rows)).probabilities == pytest.approx(expected, abs=1e-12)
    stored = json.loads(path.read_bytes())
    again = json.loads(save_model(model))
    assert holds(again["settings"], stored.pop("settings"))
    # Migrations rename these and nothing else, so every other stored value must come back.
    assert holds(again, stored, renamed={"version", "made_with", "type", "rarity", "left", "right"})


def holds(new, old, renamed=frozenset()):
    if isinstance(old, dict):
        return all(key in renamed or holds(new[key], part, renamed) for key, part in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(
            holds(a, b, renamed) for a, b in zip(new, old, strict=True)
        )
    return new == old


def test_the_current_format_version_has_a_saved_file():
    assert VERSION in {json.loads(path.read_bytes())["version"] for path in SAVED.glob("*.json")}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file[:-200], "damaged"),
        (lambda file: file.replace(b'"cutoff": 0.5', b'"cutoff": NaN'), "damaged"),
        (lambda file: file.replace(b'"intercepts": [', b'"intercepts": [1e999, '), "damaged"),
        (lambda file: file.replace(b'"version": 2', b'"version": 99'), "newer version"),
        (lambda file: file.replace(b'"typical"', b'"extra": 1, "typical"'), "damaged"),
        (lambda file: file.replace(b'"inferred": true,', b""), "damaged"),
        (lambda file: b'{"name": "something else"}', "not a Logit Lab model"),
        (lambda file: b"\x80\x04\x95 a pickle", "not a Logit Lab model"),
        (lambda file: b"[" * 100_000, "not a Logit Lab model"),
    ],
)
def test_bad_model_files_are_refused(churn, damage, message):
    with pytest.raises(InputError, match=message):
        load_model(damage(save_model(churn.model)), "model.json")


@settings(max_examples=300)
@given(st.data())
def test_any_edit_of_a_model_file_is_refused_or_still_scores(churn, read, new, data):
    file = place = json.loads(save_model(churn.model))
    while True:
        key = data.draw(
            st.sampled_from(list(place) if isinstance(place, dict) else range(len(place)))
        )
        if (
            not place[key]
            or not isinstance(place[key], dict | list)
            or data.draw(st.integers(0, 4)) == 0
        ):
            break
        place = place[key]
    place[key] = data.draw(st.sampled_from([None, -1, 10**12, "x", [], {}, True, 0.5]))
    try:
        scored = score(load_model(json.dumps(file).encode(), "model.json"), read(new[:25]))
    except InputError:
        return
    drift_findings(scored)
    assert len(scored.notes) == 25 and np.isfinite(scored.probabilities).all()


@pytest.mark.parametrize(
    "settings", [None, 7, {"goal": "dream", "seed": 4, "cutoff": {}, "new": 1}]
)
def test_unsound_settings_do_not_stop_a_model_from_opening(churn, settings):
    file = json.loads(save_model(churn.model)) | {"settings": settings}
    opened = load_model(json.dumps(file).encode(), "model.json")
    assert opened.recipe == Recipe(seed=4 if isinstance(settings, dict) else 0)
    assert (opened.coefficients == churn.model.coefficients).all()


def test_a_saved_recipe_replays_exactly(read, generate):
    table = read(generate(300).assign(patient_id=np.arange(300) // 3))
    recipe = Recipe("y", goal="explain", reading=ReadOptions(separator=","))
    first = analyze(table, recipe).with_cutoff(Recall(0.9))
    saved = load_model(save_model(first.model), "model.json").recipe
    assert saved == replace(recipe, cutoff=Recall(0.9))
    assert as_json(analyze(table, saved)) == as_json(first)
