"""The one validation view, as sections that the pages, the terminal and the reports all show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from logit_lab.analysis import Analysis
from logit_lab.evaluation.bootstrap import Optimism
from logit_lab.evaluation.decision import Decision
from logit_lab.evaluation.scorecard import Scorecard
from logit_lab.evaluation.segments import Segment, segments_of
from logit_lab.modelling.model import Model
from logit_lab.reporting.grid import Grid
from logit_lab.reporting.order_scores import order_grid
from logit_lab.reporting.validation import scores as phrases


@dataclass(frozen=True, eq=False)
class Validation:
    """A model's proof on held-out rows: from folds, periods, a test file or any labelled file."""

    model: Model
    decision: Decision
    by: Sequence[str] = ()
    optimism: Optimism | None = None

    @classmethod
    def of(cls, analysis: Analysis) -> "Validation":
        return cls(analysis.model, analysis.decision, analysis.recipe.by, analysis.optimism)

    @cached_property
    def scores(self) -> Scorecard:
        return Scorecard(self.decision)

    @cached_property
    def segments(self) -> list[Segment]:
        return segments_of(self.decision, self.by)

    @property
    def sentences(self) -> list[str]:
        outcome = self.model.outcome
        found = [
            phrases.lead_sentence(self.scores, outcome),
            phrases.recalibration_sentence(self.model)
            + " So these rows cannot test its level."
            * phrases.set_the_level(self.model, self.decision.evaluation),
            phrases.segments_sentence(self.segments, outcome) if self.by else "",
        ]
        return list(filter(None, found))

    @cached_property
    def overall_grids(self) -> list[Grid]:
        """The tables of all the rows together."""
        scores, outcome = self.scores, self.model.outcome
        more = (
            order_grid(self.decision.evaluation, self.model.outcome),
            phrases.classes_grid(scores, outcome),
            phrases.deciles_grid(scores, outcome),
        )
        return [phrases.measures_grid(scores), *filter(None, more)]

    @property
    def grids(self) -> list[Grid]:
        segments = [phrases.segments_grid(self.segments)] if self.by else []
        optimism = [phrases.optimism_grid(self.optimism)] if self.optimism else []
        return [*self.overall_grids, *segments, *optimism]
