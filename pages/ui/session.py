"""Each visitor's state. It lives in their Streamlit session alone, and ends with it."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from logit_lab.findings import InputError
from logit_lab.limits import MAX_UPLOAD_BYTES
from logit_lab.modelling.plan import settle
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import ReadOptions, Table, read_table
from pages.ui.errors import as_input_error
from pages.ui.job_queue import QueueSlot
from pages.ui.jobs import Job
from pages.ui.runs import RunSummary

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis
    from logit_lab.modelling.model import Model

# Larger files are queued, as reading takes several times their size in memory.
_QUICK_BYTES = 5_000_000
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Upload:
    """A file's name and bytes."""

    name: str
    data: bytes
    options: ReadOptions = field(default_factory=ReadOptions)

    def read(self, expected_columns: tuple[str, ...] = ()) -> Table:
        """Parse the file; a large one waits for a slot in the queue."""
        with QueueSlot(large=False).acquired() if len(self.data) > _QUICK_BYTES else nullcontext():
            return read_table(
                self.data, self.name, self.options, MAX_UPLOAD_BYTES, expected_columns
            )


@dataclass(frozen=True)
class NewRows:
    """Rows to classify; `column_map` gives their name for each model column that they lack.

    They have no `upload` when they come from the training file.
    """

    table: Table
    upload: Upload | None = None
    column_map: dict[str, str] = field(default_factory=dict)


@dataclass
class Session:
    """One visitor's data, recipe, running job and results."""

    upload: Upload | None = None
    table: Table | None = None
    test: Table | None = None
    recipe: Recipe = field(default_factory=Recipe)
    job: Job | None = None
    analysis: Analysis | None = None
    trained_on: Upload | None = None
    runs: list[RunSummary] = field(default_factory=list)
    # The amounts last given for each way of setting the cut-off.
    rules: dict[type, Any] = field(default_factory=dict)
    opened_model: tuple[str, Model] | None = None
    new_rows: NewRows | None = None
    # Why the last action failed; the next page to be drawn shows it once.
    error: InputError | None = None
    cache: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    @property
    def current(self) -> Analysis | None:
        """The analysis, unless the data or the settings have changed since."""
        analysis = self.analysis
        if analysis is None or analysis.recipe != self.recipe:
            return None
        return analysis if (analysis.table, analysis.test) == (self.table, self.test) else None

    def change(self, **changes: Any) -> None:
        """Replace fields of the recipe."""
        self.recipe = replace(self.recipe, **changes)

    def mend(self, changes: Mapping[str, Any]) -> None:
        """Apply changes as a `Fix` gives them, which adds to the recipe's lists."""
        self.recipe = self.recipe.mended(changes)

    def load(self, upload: Upload) -> None:
        """Start on a new file. If it cannot be read, the work so far stays as it is."""
        table = upload.read()
        if self.table is not None and table.digest == self.table.digest:
            return
        if self.job is not None:
            self.job.stop()
        # The last model and its file stay within reach until another model is trained.
        self.upload, self.table, self.recipe = upload, table, Recipe(reading=upload.options)
        self.test = self.job = self.new_rows = self.opened_model = None
        self.cache = {}

    def reread(self, upload: Upload) -> None:
        """The same file, read another way. The settings stay if they still fit its columns."""
        recipe, test = self.recipe, self.test
        self.load(upload)
        with suppress(InputError):
            settle(self.table, recipe)  # type: ignore[arg-type]
            self.recipe, self.test = replace(recipe, reading=self.recipe.reading), test

    def restore(self) -> None:
        """Go back to the data and settings of the last model."""
        if (analysis := self.analysis) is not None:
            self.upload, self.table = self.trained_on, analysis.table
            self.recipe, self.test = analysis.recipe, analysis.test


def get_session() -> Session:
    """This visitor's session, made on first use."""
    return st.session_state.setdefault("session", Session())


def memoize(name: str, function: Callable[..., _Result], *arguments: Any) -> _Result:
    """`function(*arguments)`, cached for this visitor under `name` until the arguments change."""
    cache = get_session().cache
    if name not in cache or cache[name][0] != arguments:
        cache.pop(name, None)
        cache[name] = arguments, function(*arguments)
    return cache[name][1]


def guarded(action: Callable[..., object]) -> Callable[..., None]:
    """A widget's callback, whose failure the page then shows."""

    def run(*arguments: Any) -> None:
        try:
            action(*arguments)
        except Exception as error:
            get_session().error = as_input_error(error)

    return run


def weak_callback(name: str, callback: Callable[..., Any]) -> Callable[..., Any]:
    """A proxy that does not keep the callback, or the data that it refers to, alive.

    Streamlit keeps callbacks long after their widgets have gone, and old files with them.
    """
    owner = weakref.ref(get_session())
    get_session().cache[f"callback-{name}"] = None, callback

    def call(*arguments: Any) -> Any:
        session = owner()
        entry = session and session.cache.get(f"callback-{name}")
        return entry[1](*arguments) if entry else None

    return call
