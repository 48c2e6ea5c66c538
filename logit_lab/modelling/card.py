"""A points model read as its card: whole points by column, totals, and their risks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_lab.features.bands import StepFunction
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import MissingIndicator, OneHot
from logit_lab.modelling.model import Model
from logit_lab.modelling.point_scale import PointScale


@dataclass(frozen=True, eq=False)
class Card:
    """The points of a model that has a `PointScale`: its coefficients, in another unit."""

    model: Model
    scale: PointScale

    @classmethod
    def of(cls, model: Model) -> "Card | None":
        """None for a model that is no points score."""
        return cls(model, model.points) if model.points else None

    @cached_property
    def terms(self) -> dict[str, StepFunction | OneHot]:
        """Each column's bands or levels, in the table's order."""
        found = {
            t.column: t for t in self.model.encoder.terms if isinstance(t, StepFunction | OneHot)
        }
        return {name: found[name] for name in self.model.encoder.inputs}

    @cached_property
    def points(self) -> dict[str, np.ndarray]:
        """By column, the points of each level, or of each band and then a blank. The least is 0."""
        return {name: own - own.min() for name, own in self._unshifted.items()}

    @cached_property
    def _unshifted(self) -> dict[str, np.ndarray]:
        encoder, found = self.model.encoder, {}
        whole = np.round(self.model.coefficients[:, 0] / self.scale.unit).astype(int)
        for name, term in self.terms.items():
            own = whole[encoder.spans[term]]
            if isinstance(term, StepFunction):
                marker = whole[encoder.spans.get(MissingIndicator(name), slice(0))].sum()
                own = np.r_[own, own[term.band_of(encoder.inputs[name].typical_row())] + marker]
            found[name] = own
        return found

    @property
    def lowest(self) -> int:
        return self.scale.start

    @property
    def highest(self) -> int:
        return self.scale.start + sum(int(own.max()) for own in self.points.values())

    @property
    def log_odds_at_zero(self) -> float:
        """A total's log-odds are this, plus the total times the scale's unit."""
        least = sum(int(own.min()) for own in self._unshifted.values())
        return float(self.model.intercepts[0] + self.scale.unit * (least - self.scale.start))

    def totals(self, encoded: EncodedRows) -> np.ndarray:
        """Each row's total of points."""
        above = self.model.scores(encoded)[:, 0] - self.log_odds_at_zero
        return np.round(above / self.scale.unit).astype(np.int64)

    def risks(self, totals: np.ndarray) -> np.ndarray:
        """The probability of the positive class at each total."""
        log_odds = self.log_odds_at_zero + self.scale.unit * np.asarray(totals, float)
        return self.model.family.probabilities(log_odds[:, None])[:, 1]


def is_whole(model: Model) -> bool:
    """Whether a model with a scale is a points score, as that of an edited file may not be."""
    if model.points is None:
        return True
    terms, unit = model.encoder.terms, model.points.unit
    main = [term.column for term in terms if not isinstance(term, MissingIndicator)]
    if not (
        len(model.outcome.classes) == 2
        and 1e-9 < abs(unit) < np.inf
        and all(isinstance(term, StepFunction | OneHot | MissingIndicator) for term in terms)
        and sorted(main) == sorted(model.encoder.inputs)
    ):
        return False
    points = model.coefficients / unit
    return bool(np.abs(points).max() < 1e5 and np.abs(points - points.round()).max() < 1e-6)
