"""Every choice that shapes a model, with its default."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from logit_core import Settings
from logit_lab.columns import ColumnFormat
from logit_lab.modelling.cutoff_rules import CutoffRule, Fixed
from logit_lab.modelling.steps import Step
from logit_lab.reading import ReadOptions

Goal = Literal["predict", "explain"]
PenaltyKind = Literal["auto", "none", "ridge", "lasso", "elastic-net"]
Shape = Literal["auto", "straight", "curved", "points"]
PointsScale = Literal["small", "lender"]
TextFeatures = Literal["words", "meaning"]
WeightKind = Literal["counts", "sampling"]

NO_GROUP = ""


@dataclass(frozen=True)
class Recipe:
    """Every choice that the user made. None means "decide from the data"."""

    target: str | None = None
    positive: str | None = None  # of three or more classes: this one against the rest
    classes: tuple[str, ...] = ()  # keep only these
    split_at: float | None = None  # a numeric outcome becomes "above this or not"
    ordered: tuple[str, ...] | None = None  # the classes from low to high; () as proposed
    at_least: str | None = None  # an ordered outcome becomes "this level or above"
    trials: str | None = None  # the outcome counts the events among this column's trials
    goal: Goal = "predict"

    steps: tuple[Step, ...] = ()  # preparation, whose columns the other fields may name
    use: tuple[str, ...] = ()  # only these columns
    include: tuple[str, ...] = ()  # these too, though they would be set aside
    ignore: tuple[str, ...] = ()
    formats: tuple[ColumnFormat, ...] = ()
    reference: tuple[tuple[str, str], ...] = ()  # (column, level), for the outcome too
    units: tuple[tuple[str, float], ...] = ()  # (column, step that its effect is given for)

    shape: Shape = "auto"
    curves: tuple[str, ...] = ()
    interactions: tuple[tuple[str, str], ...] = ()
    rising: tuple[str, ...] = ()  # columns whose effect may only rise
    falling: tuple[str, ...] = ()
    no_curves: tuple[str, ...] = ()
    no_interactions: tuple[str, ...] = ()
    penalty: PenaltyKind = "auto"
    text: TextFeatures = "words"  # "meaning" adds a sentence embedding, where that helps
    max_columns: int | None = None

    band_edges: tuple[tuple[str, tuple[float, ...]], ...] = ()  # (column, edges) of a points score
    points_scale: PointsScale = "small"
    base_score: int = 600  # on the lenders' scale, at `base_odds` to 1 against the positive class
    base_odds: float = 50.0
    double_odds: float = 20.0  # the points that double them

    impute: int | None = None  # the number of imputations; 0 follows the share that is blank
    weights: str | None = None  # "" declines those that the file names
    weight_kind: WeightKind = "counts"
    group: str | None = None  # NO_GROUP declines any groups or copies that are found
    test_latest: str | None = None  # a date column: test on its latest period
    time: str | None = None  # a date column to test forward in; "" declines any that is found
    by: tuple[str, ...] = ()  # columns for whose values the scores are also given
    bootstrap: int = 0  # resamples by which to correct the apparent scores for optimism
    seed: int = 0
    ascent: Settings = field(default_factory=Settings)
    cutoff: CutoffRule = field(default_factory=Fixed)
    reading: ReadOptions = field(default_factory=ReadOptions)  # of the training file
    test_reading: ReadOptions = field(default_factory=ReadOptions)

    @property
    def method(self) -> Literal["none", "ridge", "lasso", "elastic-net"]:
        """The penalty, with "auto" settled by the goal."""
        if self.penalty != "auto":
            return self.penalty
        return "ridge" if self.goal == "predict" else "none"

    @property
    def has_counts(self) -> bool:
        """Whether a column gives the number of cases in each row."""
        return bool(self.trials) or (bool(self.weights) and self.weight_kind == "counts")

    @property
    def imputes(self) -> bool:
        """Whether blanks are multiply imputed, which only a fit with intervals calls for."""
        return self.impute is not None and self.goal == "explain" and self.method == "none"

    @property
    def searches_terms(self) -> bool:
        return self.goal == "predict" and self.shape not in ("straight", "points")

    @property
    def is_simplified(self) -> bool:
        """Whether columns are selected, or turned into points."""
        return self.max_columns is not None or self.shape == "points"

    def mended(self, changes: Mapping[str, Any]) -> "Recipe":
        """Apply a Fix. Lists of columns are added to, and `ascent` takes a mapping of its own."""
        changes = dict(changes)
        if column := changes.pop("no_settings_for", None):
            return replace(
                self,
                curves=tuple(name for name in self.curves if name != column),
                rising=tuple(name for name in self.rising if name != column),
                falling=tuple(name for name in self.falling if name != column),
                units=tuple(pair for pair in self.units if pair[0] != column),
                band_edges=tuple(pair for pair in self.band_edges if pair[0] != column),
                interactions=tuple(pair for pair in self.interactions if column not in pair),
            ).mended(changes)
        for name in {"ignore", "include", "curves", "interactions"} & changes.keys():
            changes[name] = tuple(dict.fromkeys((*getattr(self, name), *changes[name])))
        if "formats" in changes:
            formats = {format.name: format for format in (*self.formats, *changes["formats"])}
            changes["formats"] = tuple(formats.values())
        if "ascent" in changes:
            changes["ascent"] = replace(self.ascent, **changes["ascent"])
        return replace(self, **changes)
