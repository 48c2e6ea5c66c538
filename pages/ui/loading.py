"""Taking in a file: data, which keeps the settings that fit it, or a project, or a model."""

from contextlib import AbstractContextManager, suppress
from dataclasses import replace

from logit_lab.findings import InputError, quoted
from logit_lab.limits import MAX_UPLOAD_BYTES
from logit_lab.modelling.carry_over import Carried, carry_over, is_similar
from logit_lab.modelling.plan import needs_outcome, settle
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import needed_columns
from logit_lab.reading import ReadOptions, Table
from logit_lab.storage.model_schema import FORMAT as MODEL_FORMAT
from logit_lab.storage.project import SavedModel, Source, Upload
from logit_lab.storage.project_file import ProjectFile, is_project
from pages.ui import store
from pages.ui.job_queue import QueueSlot
from pages.ui.session import Session
from pages.ui.training import start_restoring

# Reading takes several times a file's size in memory.
_READING_FACTOR = 6


def read(session: Session, upload: Upload, expected: tuple[str, ...] = ()) -> Source:
    """Parse a visitor's file, within the server's limits."""
    with _turn(QueueSlot(False, owner=session), upload.name, len(upload.data)):
        return upload.read(expected, MAX_UPLOAD_BYTES)


def open_file(session: Session, upload: Upload) -> None:
    """Open a project, a model or data. If it cannot be read, the work so far stays as it is."""
    if is_project(upload.data, upload.name):
        _open_project(session, upload)
    elif holds_model(upload):
        open_model(session, upload)
    else:
        load_data(session, upload)


def holds_model(upload: Upload) -> bool:
    """Whether a file is a saved model or a project, and so not data."""
    is_json = upload.data[:200].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")
    return (is_json and MODEL_FORMAT.encode() in upload.data) or is_project(
        upload.data, upload.name
    )


def open_model(session: Session, upload: Upload) -> None:
    """Use the model of a model file or of a project, and keep the data."""
    if not is_project(upload.data, upload.name):
        saved = SavedModel.of(upload.name, upload.data)
    elif model := ProjectFile(upload.data, upload.name, 2 * MAX_UPLOAD_BYTES).model:
        saved = model
    else:
        raise InputError(f"{quoted(upload.name)} was saved before a model was trained.")
    session.opened, session.spare = saved, session.opened or session.spare


def load_data(session: Session, upload: Upload) -> None:
    """Start on a new file, with those of the settings so far that fit it."""
    old, columns, origin = _settings_so_far(session)
    source = None
    if old.reading != ReadOptions():
        with suppress(InputError):
            source = read(session, replace(upload, options=old.reading))
    if source is None or not is_similar(columns, source.table):
        source = read(session, upload)
    if session.table is not None and source.table.digest == session.table.digest:
        return
    test = session.test
    _use(session, source, old if is_similar(columns, source.table) else None, origin)
    session.layouts = {}
    if test is not None and session.test is test:
        # Its rows may be in the new data, where they would flatter the scores.
        session.test = None
        kept, dropped = session.carried or ("", "")
        note = f"The test file {quoted(test.table.name)} is no longer used."
        session.carried = kept, f"{dropped} {note}".strip()


def reread(session: Session, upload: Upload) -> None:
    """The same file, read another way. Each sheet has its own reading options."""
    assert session.table is not None
    sheet = upload.options.sheet
    if sheet not in (None, session.table.layout.sheet):
        upload = replace(upload, options=session.layouts.get(sheet, ReadOptions(sheet=sheet)))
    old, _, _ = _settings_so_far(session)
    _use(session, read(session, upload), old, "the last reading of this file")


def start_fresh(session: Session) -> None:
    """Drop the settings that were carried over, but for how the file is read."""
    session.recipe, session.carried = Recipe(reading=session.recipe.reading), None


def undo_opening(session: Session) -> None:
    """Go back to the project that was open before a project file."""
    session.reset(session.replaced)
    start_restoring(session)


def _settings_so_far(session: Session) -> tuple[Recipe, list[str], str]:
    """The recipe with its outcome named, the columns that it is for, and where it comes from."""
    if (table := session.table) is not None:
        recipe = session.recipe
        with suppress(InputError):
            if session.analysis is not None or not needs_outcome(table, recipe):
                recipe = replace(recipe, target=settle(table, recipe)[0].target)
        return recipe, list(table.columns), quoted(table.name)
    if (saved := session.opened) is not None:
        name = saved.model.outcome.name
        recipe = replace(saved.model.recipe, target=name)
        return recipe, [name, *needed_columns(saved.model)], quoted(saved.name)
    return Recipe(), [], ""


def _use(session: Session, source: Source, old: Recipe | None, origin: str) -> None:
    session.remember_choices()
    # An outcome that was only ever proposed, and never trained on, is no choice.
    had_choices = replace(session.recipe, reading=ReadOptions()) != Recipe()
    had_choices |= session.last_model is not None
    if not isinstance(session.job_for, SavedModel):
        session.stop_job()
    session.cache, session.carried, session.replaced = {}, None, None
    table, trained_on = source.table, session.trained_on
    recipe = session.choices.get(table.digest)
    if recipe is not None and (recipe != Recipe(reading=recipe.reading) or not had_choices):
        source = Source(replace(source.upload, options=recipe.reading), table)
    elif had_choices:
        recipe, session.carried = _carried(old, table, source.upload.options, origin)
    session.data, session.recipe = source, recipe or Recipe(reading=source.upload.options)
    if trained_on is not None and trained_on.data.table.digest == table.digest:
        session.data = Source(source.upload, trained_on.data.table)
        session.test = trained_on.test
        if session.current is not None:
            session.carried = None


def _carried(
    old: Recipe | None, table: Table, reading: ReadOptions, origin: str
) -> tuple[Recipe, tuple[str, str]]:
    from logit_lab.reporting.saved import carried_sentences

    carried: Carried | None = carry_over(replace(old, reading=reading), table) if old else None
    if carried is None:
        why = f"The settings of {origin} do not fit this table, so it starts fresh."
        return Recipe(reading=reading), ("", why)
    return carried.recipe, carried_sentences(carried, origin)


def _open_project(session: Session, upload: Upload) -> None:
    slot = QueueSlot(False, owner=session)
    with _turn(slot, upload.name, len(upload.data)):
        file = ProjectFile(upload.data, upload.name, 2 * MAX_UPLOAD_BYTES)
    with _turn(slot, upload.name, file.n_bytes):
        project = file.open()
    replaced = session.project if session.has_work else None
    session.reset(project)
    session.replaced = replaced
    start_restoring(session)


def _turn(slot: QueueSlot, name: str, n_bytes: int) -> AbstractContextManager:
    slot.n_bytes = _READING_FACTOR * n_bytes
    if slot.n_bytes > store.USABLE_SHARE * store.BUDGET_BYTES:
        raise InputError(
            f"{quoted(name)} is too large for this server's memory. Use a sample of its rows, or "
            "run Logit Lab on your own computer."
        )
    return slot.turn(n_bytes)
