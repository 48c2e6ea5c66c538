"""Each visitor's state: their project, and what the pages keep beside it."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from logit_lab.findings import InputError
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import ReadOptions
from logit_lab.storage.project import Inputs, Project, SavedModel
from pages.ui.errors import as_input_error
from pages.ui.jobs import Job

if TYPE_CHECKING:
    from logit_lab.modelling.model import Model

_Result = TypeVar("_Result")


@dataclass(eq=False)
class Session(Project):
    """One visitor's project, with its running job."""

    job: Job | None = None
    # What the job trains on, or the saved model whose analysis it works out again.
    job_for: Inputs | SavedModel | None = None
    # The project that was open before a project file took its place.
    replaced: Project | None = None
    # The choices last made for each table, by its digest, and for each sheet of this file.
    choices: dict[str, Recipe] = field(default_factory=dict)
    layouts: dict[str | None, ReadOptions] = field(default_factory=dict)
    # What was kept and what was dropped when the data last changed.
    carried: tuple[str, str] | None = None
    # The values last given for each way of setting the cut-off, and for the gradient solvers.
    last_used: dict[type, Any] = field(default_factory=dict)
    widgets: dict[Any, Any] = field(default_factory=dict)
    # The held-out accuracy before and after the last labels from review.
    review_gain: tuple[float, float] | None = None
    learn: Any = None
    # The last scores by number of columns, with the table and recipe that they are for.
    column_curve: tuple[Any, Any] | None = None
    # Why the last action failed; the next page to be drawn shows it once.
    error: InputError | None = None
    expired: bool = False
    # Set once the page on the screen reflects every click so far.
    drawn: threading.Event = field(default_factory=threading.Event)
    cache: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    @property
    def has_work(self) -> bool:
        """Whether there is anything to lose."""
        return self.data is not None or self.opened is not None

    @property
    def is_busy(self) -> bool:
        """Whether a job is waiting or running."""
        return self.job is not None and not self.job.result.done()

    @property
    def last_model(self) -> Model | None:
        """The opened model, or else the last one trained."""
        holder = self.opened or self.analysis
        return holder.model if holder else None

    @property
    def project(self) -> Project:
        """The project alone, as it is now."""
        return Project(**{each.name: getattr(self, each.name) for each in fields(Project)})

    def change(self, **changes: Any) -> None:
        """Replace fields of the recipe."""
        self.recipe = replace(self.recipe, **changes)

    def mend(self, changes: Mapping[str, Any]) -> None:
        """Apply changes as a `Fix` gives them, which adds to the recipe's lists."""
        self.recipe = self.recipe.mended(changes)

    def restore(self) -> None:
        """Go back to the data and settings of the last model."""
        if self.analysis is not None and self.trained_on is not None:
            self.remember_choices()
            self.data, self.test = self.trained_on.data, self.trained_on.test
            self.recipe, self.carried = self.analysis.recipe, None

    def remember_choices(self) -> None:
        """Keep the choices for this table, in case the visitor comes back to it."""
        if self.table is not None:
            self.choices[self.table.digest] = self.recipe
            self.layouts[self.table.layout.sheet] = self.recipe.reading

    def stop_job(self) -> None:
        """Stop and forget the running job."""
        if self.job is not None:
            self.job.stop()
        self.job = self.job_for = None

    def reset(self, project: Project | None = None) -> None:
        """Drop everything, and hold this project or none.

        It is done in place, as Streamlit keeps the session alive through old callbacks.
        """
        self.stop_job()
        if self.learn is not None:
            self.learn.drop_long_run()
        vars(self).update(vars(Session()) | vars(project or Project()))

    def expire(self) -> None:
        """Drop the work, so that the visitor is told of it."""
        if self.has_work:
            self.reset()
            self.expired = True
        elif self.learn is not None:
            self.learn.drop_long_run()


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
        get_session().drawn.clear()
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
