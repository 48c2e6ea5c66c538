"""The project file's layout: a zip of `project.json`, the model file and the data as uploaded.

Every field is required, and no other is allowed. Settings are the Recipe's own fields, as in a
model file, so a new one with a default needs nothing here. Renaming one needs a migration.
"""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec

from logit_lab.storage.results_schema import Stored

FORMAT = "logit-lab-project"
VERSION = 1
SUFFIX = ".logitlab"
MANIFEST = "project.json"

# Each changes the manifest of its version, in place, into one of the next.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], None]] = {}


class Correction(Stored, frozen=True):
    """A label from review, for the row that a spreadsheet gives this number."""

    column: str
    row: int
    label: str


class File(Stored, frozen=True):
    """An upload: its name, the zip's member that holds it, and the options it is read with."""

    name: str
    member: str
    reading: dict[str, Any]
    corrections: list[Correction]  # those that have been made in its table


class Inputs(Stored, frozen=True):
    """The data, any test file, and the choices."""

    data: File
    test: File | None
    settings: dict[str, Any]


class Model(Stored, frozen=True):
    """A model file in the zip, and what it was trained on, if that is in the project too."""

    name: str
    member: str
    inputs: Inputs | None


class NewRows(Stored, frozen=True):
    """Rows to classify: a file, or else the data's own, and the choices made for them."""

    file: File | None
    only_unlabelled: bool
    column_map: dict[str, str | None]
    ranked: bool | None
    reasons: bool
    room: Annotated[int, msgspec.Meta(ge=1)] | None
    outcomes: File | None
    outcome_id: str | None
    by: tuple[str, ...]


class Run(Stored, frozen=True):
    """One training run and its loss curve. `ending` is the value of a `Status`."""

    number: int
    ending: str
    settings: str
    file: str
    epochs: list[float]
    losses: list[float | None]
    table: str  # the digest of its training table
    recipe: dict[str, Any]


class Manifest(Stored, frozen=True):
    """`project.json`. `model` is the one in use, and `spare_model` one that was put aside."""

    format: str
    version: int
    made_with: str
    inputs: Inputs
    model: Model | None
    spare_model: Model | None
    runs: list[Run]
    new_rows: NewRows | None
    corrections: list[Correction]  # all for the data, trained on or not
    needed_accuracy: Annotated[int, msgspec.Meta(ge=50, le=99)] | None
