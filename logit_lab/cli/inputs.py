"""From the command line's files and flags to a project."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from logit_lab.cli.arguments import given, recipe_of
from logit_lab.cli.files import upload_of
from logit_lab.cli.printout import print_note
from logit_lab.columns import ColumnFormat, profile_columns
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.carry_over import Carried, carry_over
from logit_lab.modelling.model import Model
from logit_lab.modelling.plan import exact_name
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import needed_columns
from logit_lab.reading import ReadOptions, Table
from logit_lab.reporting.saved import carried_sentences
from logit_lab.storage.model_file import load_model
from logit_lab.storage.project import Project, Upload
from logit_lab.storage.project_file import ProjectFile, is_project
from logit_lab.storage.settings import recipe_from


def model_of(path: Path) -> Model:
    """The model in a model file or a project file."""
    file = upload_of(path)
    if not is_project(file.data, file.name):
        return load_model(file.data, file.name)
    if saved := ProjectFile(file.data, file.name).model:
        return saved.model
    raise InputError(f"{quoted(file.name)} was saved before a model was trained.")


def project_of(options: Namespace) -> Project:
    """The project that `fit` is given or that its data begin, with the flags' choices."""
    upload, project = upload_of(options.data), Project()
    if is_project(upload.data, upload.name):
        project = ProjectFile(upload.data, upload.name).open()
        assert project.data is not None
        upload = project.data.upload
    if options.like:
        _use_settings(project, upload, options)
    recipe = recipe_of(options, project.recipe)
    if project.data is None or project.data.upload.options != recipe.reading:
        project.data = replace(upload, options=recipe.reading).read()
    table = project.data.table
    recipe = replace(recipe, formats=_formats(table, options, recipe))
    if options.test:
        test = upload_of(options.test).read(tuple(table.columns))
        if recipe.reading.sheet in test.table.sheets:
            sheet = ReadOptions(sheet=recipe.reading.sheet)
            test = replace(test.upload, options=sheet).read(tuple(table.columns))
        project.test, recipe = test, replace(recipe, test_reading=test.upload.options)
    project.recipe = recipe
    return project


def _use_settings(project: Project, upload: Upload, options: Namespace) -> None:
    """Give the project the settings of `--like` that fit its data, and say which do not."""
    like = upload_of(options.like)
    if is_project(like.data, like.name):
        file = ProjectFile(like.data, like.name)
        old, saved = recipe_from(file.settings), file.model
        model = saved.model if saved and saved.model.recipe.target == old.target else None
    else:
        model = load_model(like.data, like.name)
        old = model.recipe
    old = replace(old, target=old.target or (model.outcome.name if model else None))
    target = getattr(options, "target", old.target)
    if target != old.target:
        old = recipe_of(Namespace(target=target), old)
    for reading in dict.fromkeys((old.reading, ReadOptions())):
        is_last, reading = reading == ReadOptions(), replace(reading, **given(ReadOptions, options))
        try:
            project.data = replace(upload, options=reading).read()
            if target:
                exact_name(project.data.table, target)
            break
        except InputError:
            if is_last:
                raise
    assert project.data is not None
    old = replace(old, reading=reading, test_reading=project.recipe.test_reading)
    # An outcome that the file refuses is reported by training, in its own words.
    carried = carry_over(old, project.data.table) or Carried(old, Recipe())
    project.recipe = carried.recipe
    for sentence in filter(None, carried_sentences(carried, quoted(like.name))):
        print_note(sentence)


def _formats(table: Table, options: Namespace, base: Recipe) -> tuple[ColumnFormat, ...]:
    formats = {format.name: format for format in base.formats}

    def format_of(name: str) -> ColumnFormat:
        name = exact_name(table, name)
        return formats.get(name) or profile_columns(table)[name].format

    def change(name: str, **changes: Any) -> None:
        format = replace(format_of(name), inferred=False, **changes)
        formats[format.name] = format

    for name in getattr(options, "categorical", ()):
        change(name, kind="category")
    for name, code in getattr(options, "missing", ()):
        change(name, missing=(*format_of(name).missing, code))
    for name in getattr(options, "keep_codes", ()):
        change(name, sentinels=())
    for name, mark in getattr(options, "decimal", ()):
        change(name, kind="number", decimal=mark)
    for name, order in getattr(options, "date_order", ()):
        change(name, kind="date", date_order=order)
    return tuple(formats.values())


def new_rows_of(options: Namespace, model: Model) -> Table:
    """The file that a saved model is applied to, read and renamed as the flags say."""
    upload = replace(upload_of(options.data), options=ReadOptions(**given(ReadOptions, options)))
    table = upload.read(needed_columns(model)).table
    if "rename" not in options:
        return table
    return table.renamed({exact_name(table, old): new for old, new in options.rename})
