"""A project as one versioned file. Opening one builds plain values only: nothing in it is run."""

import io
import zlib
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache
from typing import TYPE_CHECKING
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import msgspec

from logit_lab import __version__
from logit_lab.findings import InputError, quoted
from logit_lab.limits import MAX_FILE_BYTES
from logit_lab.modelling.corrections import Correction
from logit_lab.reading import ReadOptions
from logit_lab.storage import project_schema as schema
from logit_lab.storage.project import Inputs, NewRows, Project, SavedModel, Source, Upload
from logit_lab.storage.settings import UnknownSetting, recipe_from, settings_of

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis

_NEWER = "was saved by a newer version of Logit Lab. Update Logit Lab to open it."
_DAMAGED = "is damaged: it was cut short or edited. Save the project again, or use an older copy."
_MAX_MANIFEST_BYTES = 20 * 2**20
# Where a zip's first member has its name.
_FIRST_NAME = 30


def is_project(data: bytes, name: str = "") -> bool:
    """Whether a file is meant as a project, by its name or by its first bytes."""
    begins = data.startswith(b"PK") and data.startswith(schema.MANIFEST.encode(), _FIRST_NAME)
    return begins or name.lower().endswith(schema.SUFFIX)


def save_project(project: Project, model_file: Callable[["Analysis"], bytes]) -> bytes:
    """The bytes of a project file. `model_file` saves the analysis's model with its results."""
    members: dict[bytes, str] = {}

    def member(content: bytes, kind: str) -> str:
        return members.setdefault(content, f"{kind}-{len(members) + 1}")

    def file(source: Source) -> schema.File:
        upload = source.upload
        name, labels = member(upload.data, "data"), _stored(source.corrections)
        return schema.File(upload.name, name, asdict(upload.options), labels)

    def inputs(given: Inputs) -> schema.Inputs:
        test = file(given.test) if given.test else None
        return schema.Inputs(file(given.data), test, settings_of(given.recipe))

    def model(name: str, content: bytes, given: Inputs | None) -> schema.Model:
        return schema.Model(name, member(content, "model"), inputs(given) if given else None)

    assert project.inputs is not None
    models, rows = [], project.new_rows
    if (analysis := project.analysis) and project.trained_on:
        trained_on = replace(project.trained_on, recipe=analysis.recipe)
        models.append(model(analysis.table.name, model_file(analysis), trained_on))
    if opened := project.opened:
        models.insert(0, model(opened.name, opened.file, opened.inputs))
    if (spare := project.spare) and len(models) < 2:
        models.append(model(spare.name, spare.file, spare.inputs))
    manifest = schema.Manifest(
        format=schema.FORMAT,
        version=schema.VERSION,
        made_with=__version__,
        inputs=inputs(project.inputs),
        model=models[0] if models else None,
        spare_model=models[1] if len(models) > 1 else None,
        runs=project.runs,
        corrections=_stored(project.labels_given),
        needed_accuracy=project.needed_accuracy,
        new_rows=schema.NewRows(
            file(rows.source) if rows.source else None,
            *(rows.only_unlabelled, rows.column_map, rows.ranked, rows.reasons, rows.room),
            *(file(rows.outcomes) if rows.outcomes else None, rows.outcome_id, rows.by),
        )
        if rows
        else None,
    )
    saved = io.BytesIO()
    with ZipFile(saved, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(schema.MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        for content, name in members.items():
            archive.writestr(name, content)
    return saved.getvalue()


class ProjectFile:
    """A project file of any version so far, checked whole. Raises InputError for anything else."""

    def __init__(self, data: bytes, name: str, max_bytes: int = MAX_FILE_BYTES) -> None:
        problem = _DAMAGED if is_project(data) else "is not a Logit Lab project."
        self._name, self._max_bytes = name, max_bytes
        try:
            with ZipFile(io.BytesIO(data)) as archive:
                self._manifest = self._read_manifest(archive)
                self._members = self._read_members(archive)
            return
        except UnknownSetting:
            problem = _NEWER
        except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, LookupError, TypeError):
            pass
        raise self._refusal(problem)

    @property
    def n_bytes(self) -> int:
        """The size of its files, unpacked."""
        return sum(map(len, self._members.values()))

    @property
    def model(self) -> SavedModel | None:
        """The model in use, without reading any data."""
        stored = self._manifest.model
        return self._model(stored, None) if stored else None

    @property
    def settings(self) -> dict:
        """The choices as they were last made."""
        return self._manifest.inputs.settings

    def open(self) -> Project:
        """The project, with its model as `opened`: an analysis comes of training again."""
        manifest = self._manifest

        @cache
        def read(name: str, member: str, options: ReadOptions, expected: tuple) -> Source:
            return Upload(name, self._members[member], options).read(expected, self._max_bytes)

        @cache
        def relabel(filed: Source, corrections: tuple[schema.Correction, ...]) -> Source:
            try:
                return filed.with_corrections(
                    tuple(Correction(each.column, each.row, each.label) for each in corrections)
                )
            except LookupError:
                raise self._refusal(_DAMAGED) from None

        def source(file: schema.File, expected: tuple[str, ...] = ()) -> Source:
            filed = read(file.name, file.member, _options(file), expected)
            return relabel(filed, tuple(file.corrections))

        def inputs(stored: schema.Inputs) -> Inputs:
            data = source(stored.data)
            test = source(stored.test, tuple(data.table.columns)) if stored.test else None
            return Inputs(data, test, recipe_from(stored.settings))

        model, spare = (
            self._model(stored, inputs(stored.inputs) if stored.inputs else None)
            if stored
            else None
            for stored in (manifest.model, manifest.spare_model)
        )
        now = inputs(manifest.inputs)
        project = Project(now.data, now.test, now.recipe, opened=model, spare=spare)
        project.runs, project.needed_accuracy = list(manifest.runs), manifest.needed_accuracy
        project.labels_given = relabel(now.data, tuple(manifest.corrections)).corrections
        if rows := manifest.new_rows:
            needed = tuple(model.model.encoder.inputs) if model else ()
            project.new_rows = NewRows(
                source(rows.file, needed) if rows.file else None,
                *(rows.only_unlabelled, rows.column_map, rows.ranked, rows.reasons, rows.room),
                *(source(rows.outcomes) if rows.outcomes else None, rows.outcome_id, rows.by),
            )
        return project

    def _model(self, stored: schema.Model, inputs: Inputs | None) -> SavedModel:
        saved = SavedModel.of(self._name, self._members[stored.member], inputs)
        return replace(saved, name=stored.name)

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"{quoted(self._name)} {problem}")

    def _read_manifest(self, archive: ZipFile) -> schema.Manifest:
        if archive.getinfo(schema.MANIFEST).file_size > _MAX_MANIFEST_BYTES:
            raise ValueError("no manifest is so long")
        plain = msgspec.json.decode(_unpacked(archive, schema.MANIFEST))
        if plain["format"] != schema.FORMAT:
            raise ValueError("another format")
        if plain["version"] > schema.VERSION:
            raise self._refusal(_NEWER)
        for version in range(plain["version"], schema.VERSION):
            schema.MIGRATIONS[version](plain)
        return msgspec.convert(plain, schema.Manifest)

    def _read_members(self, archive: ZipFile) -> dict[str, bytes]:
        manifest = self._manifest
        models = [model for model in (manifest.model, manifest.spare_model) if model]
        inputs = [manifest.inputs, *(model.inputs for model in models if model.inputs)]
        files = [file for each in inputs for file in (each.data, each.test) if file]
        if rows := manifest.new_rows:
            files += filter(None, [rows.file, rows.outcomes])
        for each in inputs:
            recipe_from(each.settings, strict=True)
        for file in files:
            _options(file)
        names = {file.member for file in files} | {model.member for model in models}
        if sum(archive.getinfo(name).file_size for name in names) > self._max_bytes:
            limit = f"{self._max_bytes / 2**20:,.0f} MB"
            raise self._refusal(f"holds more than the limit of {limit}, once it is unpacked.")
        return {name: _unpacked(archive, name) for name in names}


def _stored(corrections: tuple[Correction, ...]) -> list[schema.Correction]:
    return [schema.Correction(each.column, each.row, each.label) for each in corrections]


def _options(file: schema.File) -> ReadOptions:
    return msgspec.convert(file.reading, ReadOptions)


def _unpacked(archive: ZipFile, name: str) -> bytes:
    """A member, of no more than its stated size. Other methods of packing cannot be held to it."""
    info = archive.getinfo(name)
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("packed by another method")
    with archive.open(info) as member:
        return member.read(info.file_size + 1)
