"""Project files: what they keep, how they are refused, and those of earlier releases."""

import io
import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from msgspec import structs

from logit_core.solvers.auto import planner
from logit_lab.analysis import analyze
from logit_lab.findings import InputError
from logit_lab.modelling.cutoff_rules import Recall
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reporting.saved import model_file, with_run
from logit_lab.storage import project_schema as schema
from logit_lab.storage.model_file import save_model
from logit_lab.storage.project import Project, SavedModel, Upload
from logit_lab.storage.project_file import ProjectFile, save_project

SAVED = Path(__file__).parents[1] / "projects"
FIRST = (SAVED / "version-1-churn.logitlab").read_bytes()


def opened(content, **limits):
    return ProjectFile(content, "p.logitlab", **limits).open()


def edited(change):
    result = io.BytesIO()
    with ZipFile(io.BytesIO(FIRST)) as old, ZipFile(result, "w", ZIP_DEFLATED) as new:
        manifest = json.loads(old.read(schema.MANIFEST))
        change(manifest)
        new.writestr(schema.MANIFEST, json.dumps(manifest))
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    return result.getvalue()


def trained(frame, recipe):
    project = Project(Upload("rows.csv", frame.to_csv(index=False).encode()).read(), None, recipe)
    project.analysis, project.trained_on = analyze(*project.inputs.arguments), project.inputs
    project.runs = with_run([], project.analysis)
    return project


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.logitlab")), ids=lambda path: path.name)
def test_a_saved_project_gives_the_same_predictions_and_saves_again(path):
    first = opened(path.read_bytes())
    for project in (first, opened(save_project(first, model_file))):
        scored = score(project.opened.model, project.new_rows.source.table)
        expected = np.loadtxt(path.with_suffix(".probabilities"))
        assert scored.probabilities == pytest.approx(expected, abs=1e-12)
        assert project.opened.results.scores and project.runs


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.logitlab")), ids=lambda path: path.name)
def test_a_saved_project_gets_its_charts_back_with_its_own_model(path):
    saved = opened(path.read_bytes()).opened
    restored = saved.adopted_by(analyze(*saved.inputs.arguments))
    assert restored.training.model is restored.interpretation.model is saved.model
    assert restored.decision.cutoff == saved.model.cutoff


@pytest.mark.parametrize("goal", ["predict", "explain"])
def test_a_project_survives_a_solver_that_takes_another_path(generate, monkeypatch, goal):
    project = trained(generate(3000), Recipe(target="y", goal=goal, cutoff=Recall(0.8)))
    saved = opened(save_project(project, model_file)).opened
    monkeypatch.setattr(planner, "TOWARDS_LABELS", 0.6)
    replay = analyze(*saved.inputs.arguments)
    assert replay.decision.cutoff != saved.model.cutoff
    restored = saved.adopted_by(replay)
    chances = restored.decision.evaluation.probabilities[:, 1]
    assert (restored.decision.predicted == (chances >= saved.model.cutoff)).all()
    assert (restored.model.coefficients == project.analysis.model.coefficients).all()


@pytest.mark.parametrize(("shift", "is_adopted"), [(0.01, True), (0.3, False)])
def test_a_score_that_has_moved_is_named_or_ends_the_replay(generate, shift, is_adopted):
    project = trained(generate(300), Recipe(target="y"))
    saved = opened(save_project(project, model_file)).opened
    assert saved.adopted_by(project.analysis).findings == project.analysis.findings
    auc = next(score for score in saved.results.scores if score.key == "auc")
    other = structs.replace(auc, value=auc.value - shift, high=auc.high - shift)
    saved = replace(saved, results=structs.replace(saved.results, scores=[other]))
    restored = saved.adopted_by(project.analysis)
    assert (restored is not None) == is_adopted
    if is_adopted:
        assert restored.findings[0].code == "tested-again"
        assert f"is {auc.value:.3f} where {other.value:.3f} was" in restored.findings[0].message


def test_the_first_format_opens_whole():
    project = opened(FIRST)
    assert (project.table.n_rows, project.test.table.n_rows, project.new_rows.room) == (400, 100, 5)
    recipe = project.recipe
    assert (recipe.cutoff, recipe.curves, recipe.seed) == (Recall(0.8), ("age",), 3)
    assert recipe.formats[0].missing == ("99",) and project.opened.inputs == project.inputs


@pytest.mark.parametrize(("n_classes", "goal"), [(2, "predict"), (2, "explain"), (3, "predict")])
def test_a_project_comes_back_with_the_same_numbers(generate, n_classes, goal):
    before = trained(generate(300, n_classes), Recipe(target="y", goal=goal))
    before.recipe = replace(before.recipe, ignore=("age",))
    after = opened(save_project(before, model_file))
    assert (after.data.upload, after.recipe) == (before.data.upload, before.recipe)
    assert after.runs == before.runs
    restored = after.opened.adopted_by(analyze(*after.opened.inputs.arguments))
    assert model_file(restored) == model_file(before.analysis)


@pytest.mark.parametrize("change", [{"penalty": "lasso"}, {"seed": 5}, {"ignore": ("age",)}])
def test_an_analysis_with_other_numbers_never_passes_for_the_saved_one(generate, change):
    project = trained(generate(300), Recipe(target="y"))
    saved = opened(save_project(project, model_file)).opened
    assert saved.adopted_by(analyze(project.table, replace(project.recipe, **change))) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file.update(version=schema.VERSION + 1), "newer version"),
        (lambda file: file["inputs"]["settings"].update(yet_to_come=1), "newer version"),
        (lambda file: file["inputs"]["settings"].update(goal="other"), "damaged"),
        (lambda file: file.update(version=0), "damaged"),
        (lambda file: file.update(extra=1), "damaged"),
        (lambda file: file.pop("runs"), "damaged"),
        (lambda file: file["inputs"]["data"].update(member="absent"), "damaged"),
        (lambda file: file["new_rows"].update(room=0), "damaged"),
    ],
)
def test_an_edited_or_newer_project_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        opened(edited(change))


def test_a_cut_foreign_or_oversized_project_is_refused():
    with pytest.raises(InputError, match="damaged"):
        opened(FIRST[:-200])
    with pytest.raises(InputError, match="not a Logit Lab project"):
        opened(b"a,b\n1,2\n")
    with pytest.raises(InputError, match="more than the limit"):
        opened(FIRST, max_bytes=len(FIRST))


def test_a_changed_byte_is_refused_or_harmless():
    rng, sound = np.random.default_rng(0), opened(FIRST)
    for place in [*rng.integers(len(FIRST), size=100), *range(len(FIRST) - 300, len(FIRST), 3)]:
        damaged = bytearray(FIRST)
        damaged[place] ^= int(rng.integers(1, 256))
        try:
            project = opened(bytes(damaged))
        except InputError:
            continue
        assert (project.data.upload, project.opened.file) == (sound.data.upload, sound.opened.file)


def test_a_setting_that_a_file_predates_takes_its_default():
    assert opened(edited(lambda file: file["inputs"]["settings"].pop("seed"))).recipe.seed == 0


def test_an_older_format_goes_through_its_migrations(monkeypatch):
    monkeypatch.setattr(schema, "VERSION", 2)
    monkeypatch.setitem(schema.MIGRATIONS, 1, lambda file: file["new_rows"].update(room=7))
    assert opened(FIRST).new_rows.room == 7


def test_saved_results_hold_the_scores_and_no_row(churn):
    file = model_file(churn)
    results = SavedModel.of("m.json", file).results
    assert {s.key: s.value for s in results.scores}["auc"] == churn.decision.evaluation.auc.value
    assert results.effects[0].column == next(iter(churn.interpretation.importance))
    assert b"C00" not in file
    assert SavedModel.of("m.json", save_model(churn.model, {"version": 9})).results is None
