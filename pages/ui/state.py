"""One visitor's work. It lives in their session alone, and ends with it."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from logit_lab.findings import InputError
from logit_lab.limits import MAX_UPLOAD_BYTES
from logit_lab.modelling.plan import settle
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import ReadOptions, Table, read_table
from pages.ui.turns import Turn

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis
    from logit_lab.modelling.model import Model
    from pages.ui.jobs import Job
    from pages.ui.runs import Run

# Larger files are read in their turn, as reading takes several times their size in memory.
_QUICK_BYTES = 5_000_000


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    options: ReadOptions = field(default_factory=ReadOptions)

    def read(self, expected_columns: tuple[str, ...] = ()) -> Table:
        with Turn(large=False).taken() if len(self.data) > _QUICK_BYTES else nullcontext():
            return read_table(
                self.data, self.name, self.options, MAX_UPLOAD_BYTES, expected_columns
            )


@dataclass(frozen=True)
class NewRows:
    """Rows to classify. They have no `upload` when they come from the training file."""

    table: Table
    upload: Upload | None = None
    stand_ins: dict[str, str] = field(default_factory=dict)


@dataclass
class Work:
    upload: Upload | None = None
    table: Table | None = None
    test: Table | None = None
    recipe: Recipe = field(default_factory=Recipe)
    job: Job | None = None
    analysis: Analysis | None = None
    trained_on: Upload | None = None
    runs: list[Run] = field(default_factory=list)
    # The amounts last given for each way of setting the cut-off.
    rules: dict[type, Any] = field(default_factory=dict)
    opened_model: tuple[str, Model] | None = None
    new_rows: NewRows | None = None
    # Why the last action failed; the next page to be drawn shows it once.
    error: InputError | None = None
    remembered: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    @property
    def current(self) -> Analysis | None:
        """The analysis, unless the data or the settings have changed since."""
        analysis = self.analysis
        if analysis is None or analysis.recipe != self.recipe:
            return None
        return analysis if (analysis.table, analysis.test) == (self.table, self.test) else None

    def change(self, **changes: Any) -> None:
        self.recipe = replace(self.recipe, **changes)

    def load(self, upload: Upload) -> None:
        """Start on a new file. If it cannot be read, the work so far stays as it is."""
        table = upload.read()
        if self.table is not None and table.digest == self.table.digest:
            return
        if self.job is not None:
            self.job.stop()
        # The last model and its file stay within reach until another model is trained.
        self.upload, self.table, self.recipe = upload, table, Recipe()
        self.test = self.job = self.new_rows = self.opened_model = None
        self.remembered = {}

    def reread(self, upload: Upload) -> None:
        """The same file, read another way. The settings stay if they still fit its columns."""
        recipe, test = self.recipe, self.test
        self.load(upload)
        with suppress(InputError):
            settle(self.table, recipe)  # type: ignore[arg-type]
            self.recipe, self.test = recipe, test

    def restore(self) -> None:
        """Go back to the data and settings of the last model."""
        if (analysis := self.analysis) is not None:
            self.upload, self.table = self.trained_on, analysis.table
            self.recipe, self.test = analysis.recipe, analysis.test


def work() -> Work:
    if "work" not in st.session_state:
        st.session_state.work = Work()
    return st.session_state.work


def remember(name: str, depends_on: Any, compute: Callable[[], Any]) -> Any:
    """The last result under this name, for this visitor, until `depends_on` changes."""
    remembered = work().remembered
    if name not in remembered or remembered[name][0] != depends_on:
        remembered.pop(name, None)
        remembered[name] = depends_on, compute()
    return remembered[name][1]


def held(name: str, callback: Callable[..., Any]) -> Callable[..., Any]:
    """A stand-in for a callback that refers to data.

    Streamlit keeps callbacks long after their widgets have gone, and old files with them.
    """
    owner = weakref.ref(work())
    work().remembered[f"callback-{name}"] = None, callback

    def call(*arguments: Any) -> Any:
        state = owner()
        entry = state and state.remembered.get(f"callback-{name}")
        return entry[1](*arguments) if entry else None

    return call
