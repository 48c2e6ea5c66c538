"""A project: the data as uploaded, the choices, the model and the runs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from logit_lab.limits import MAX_FILE_BYTES
from logit_lab.modelling.corrections import Correction, as_filed, corrected
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import ReadOptions, Table, read_table
from logit_lab.storage.project_schema import Run
from logit_lab.storage.results_schema import SavedResults, results_in

if TYPE_CHECKING:
    from logit_lab.analysis import Analysis
    from logit_lab.evaluation.decision import Decision
    from logit_lab.evaluation.metrics import Estimate
    from logit_lab.modelling.model import Model


@dataclass(frozen=True)
class Upload:
    """A file's name and bytes, and the options to read it with."""

    name: str
    data: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)

    def read(self, expected: tuple[str, ...] = (), max_bytes: int = MAX_FILE_BYTES) -> Source:
        """Parse the file. `expected` columns settle the layout of one with few rows."""
        return Source(self, read_table(self.data, self.name, self.options, max_bytes, expected))


@dataclass(frozen=True)
class Source:
    """An upload and its table, in which any `corrections` have been made."""

    upload: Upload
    table: Table
    corrections: tuple[Correction, ...] = ()

    def with_corrections(self, corrections: tuple[Correction, ...]) -> Source:
        """The same upload with these corrections in place of its own."""
        if set(corrections) == set(self.corrections):
            return self
        return Source(self.upload, corrected(self.table, corrections), corrections)


@dataclass(frozen=True)
class Inputs:
    """All that an analysis follows from."""

    data: Source
    test: Source | None = None
    recipe: Recipe = field(default_factory=Recipe)

    @property
    def arguments(self) -> tuple[Table, Recipe, Table | None]:
        """The arguments of `analyze`."""
        return self.data.table, self.recipe, self.test.table if self.test else None


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A model file, kept as it came. One from a project has the `inputs` it was trained on."""

    name: str
    file: bytes = field(repr=False)
    model: Model
    results: SavedResults | None
    inputs: Inputs | None = None

    @classmethod
    def of(cls, name: str, file: bytes, inputs: Inputs | None = None) -> SavedModel:
        """Open a model file, or raise InputError."""
        from logit_lab.storage.model_file import load_model

        return cls(name, file, load_model(file, name), results_in(file), inputs)

    def adopted_by(self, replay: Analysis) -> Analysis | None:
        """The analysis of `inputs` with this very model, or None if it trains otherwise now."""
        from logit_lab.storage.replay import adopt

        return adopt(self.model, self.results, replay)


def held_out_scores(decision: Decision) -> dict[Any, Estimate]:
    """The scores that are saved with a model, by their stored keys."""
    evaluation = decision.evaluation
    scores = {"accuracy": decision.accuracy, "auc": evaluation.auc, "log_loss": evaluation.log_loss}
    return {key: score for key, score in scores.items() if score}


@dataclass
class NewRows:
    """Rows to classify, and how to list them. With no `source` they are the data's own.

    `column_map` gives their name for each model column that they lack.
    """

    source: Source | None = None
    only_unlabelled: bool = False
    column_map: dict[str, str | None] = field(default_factory=dict)
    ranked: bool | None = None  # None: if the model has a cut-off of its own
    reasons: bool = False
    room: int | None = None  # flag at most this many
    outcomes: Source | None = None  # a later file of ID and outcome
    outcome_id: str | None = None
    by: tuple[str, ...] = ()  # the columns that split their scores


@dataclass
class Project:
    """What a session, a project file and the command line all hold.

    `analysis` is the last one, of `trained_on`. An `opened` model is used in its place, and a
    `spare` one is a model that was opened and then put aside.
    """

    data: Source | None = None
    test: Source | None = None
    recipe: Recipe = field(default_factory=Recipe)
    analysis: Analysis | None = None
    trained_on: Inputs | None = None
    opened: SavedModel | None = None
    spare: SavedModel | None = None
    runs: list[Run] = field(default_factory=list)
    new_rows: NewRows | None = None
    # Labels from review, trained on or not, by the digest of the table whose rows they are about.
    corrections: dict[str, tuple[Correction, ...]] = field(default_factory=dict)
    needed_accuracy: int | None = None  # in percent, of the rows that are not marked for a look

    @property
    def labels_given(self) -> tuple[Correction, ...]:
        """The corrections for the present data, oldest first."""
        return self.corrections.get(as_filed(self.data.table).digest, ()) if self.data else ()

    @labels_given.setter
    def labels_given(self, corrections: tuple[Correction, ...]) -> None:
        assert self.data is not None
        self.corrections[as_filed(self.data.table).digest] = corrections

    def apply_corrections(self) -> None:
        """Put the labels given so far into the data, for the next training."""
        if self.data is not None:
            self.data = self.data.with_corrections(self.labels_given)

    @property
    def table(self) -> Table | None:
        """The data's table."""
        return self.data.table if self.data else None

    @property
    def inputs(self) -> Inputs | None:
        """The data and the choices as they are now."""
        return Inputs(self.data, self.test, self.recipe) if self.data else None

    @property
    def current(self) -> Analysis | None:
        """The analysis, unless the data or the settings have changed since."""
        analysis, inputs = self.analysis, self.inputs
        if analysis is None or inputs is None:
            return None
        is_current = inputs.arguments == (analysis.table, analysis.recipe, analysis.test)
        return analysis if is_current else None
