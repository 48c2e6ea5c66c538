"""Training in the background, so that a stray click loses nothing, and in turn, to share memory."""

from __future__ import annotations

import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import Table
from pages.ui.errors import explained
from pages.ui.runs import MOST_RUNS, Run
from pages.ui.state import work
from pages.ui.turns import Turn

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis, Step

# A visitor whose connection has been gone this long is not coming back for the result.
ABANDONED_AFTER_SECONDS = 15.0
_MOST_LIVE_POINTS = 400


@dataclass
class Job:
    table: Table
    test: Table | None
    recipe: Recipe
    turn: Turn
    session_id: str | None = None
    # None once the job was stopped.
    result: Future[Analysis | None] = field(default_factory=Future)
    step: Step | None = None
    losses: list[tuple[int, float]] = field(default_factory=list)
    _stopping: bool = False
    _last_seen: float = field(default_factory=time.monotonic)

    def stop(self) -> None:
        self._stopping = True

    def run(self) -> None:
        from logit_lab.analysis import Stopped, analyze

        try:
            with self.turn.taken(give_up=self._should_stop):
                self.result.set_result(analyze(self.table, self.recipe, self.test, self._on_step))
        except Stopped:
            self.result.set_result(None)
        except Exception as error:
            self.result.set_exception(explained(error))

    def _on_step(self, step: Step) -> bool:
        self.step = step
        if step.ascent is not None:
            kept = self.losses if len(self.losses) < _MOST_LIVE_POINTS else self.losses[::2]
            self.losses = [*kept, (step.ascent.epoch, step.ascent.log_loss)]
        return self._should_stop()

    def _should_stop(self) -> bool:
        if self.session_id is None or runtime.get_instance().is_active_session(self.session_id):
            self._last_seen = time.monotonic()
        return self._stopping or time.monotonic() - self._last_seen > ABANDONED_AFTER_SECONDS


def start_training() -> None:
    state, context = work(), get_script_run_ctx()
    if state.table is None:
        return
    if state.job is not None:
        state.job.stop()
    turn = Turn.for_cells(state.table.n_rows * len(state.table.columns))
    session_id = context.session_id if context and runtime.exists() else None
    state.job = Job(state.table, state.test, state.recipe, turn, session_id)
    threading.Thread(target=state.job.run, daemon=True).start()


def collect() -> bool:
    """Take over the result of a job that has ended. True if it gave a model."""
    state = work()
    if state.job is None or not state.job.result.done():
        return False
    result, state.job = state.job.result, None
    if isinstance(error := result.exception(), Exception):
        state.error = explained(error)
    elif analysis := result.result():
        state.analysis, state.opened_model, state.remembered = analysis, None, {}
        number = state.runs[-1].number + 1 if state.runs else 1
        state.runs = [*state.runs, Run.of(number, analysis)][-MOST_RUNS:]
        return True
    return False
