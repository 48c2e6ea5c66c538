"""The model file's layout. Every field is required, and no other is allowed.

A struct's attributes must match those of the class that it loads into, so a renamed one fails at
once. When renaming, keep the stored name with `msgspec.field`.
How labels and words become keys (`label_key`, `split_tokens`, `character_grams`, `split_options`),
and how keys match (`match_labels`), is part of the format too.
"""

from typing import Annotated, Any, Literal

import msgspec

FORMAT = "logit-lab-model"
VERSION = 2

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Count = Annotated[int, msgspec.Meta(ge=0)]


class Stored(msgspec.Struct, forbid_unknown_fields=True):
    """Any part of a saved file."""


class Format(Stored):
    """How a column's cells are read."""

    name: str
    kind: Literal["number", "category", "date", "text", "id", "choices"]
    decimal: Literal[".", ","] | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    missing: tuple[str, ...]
    na_is_label: bool | None
    inferred: bool
    unit: str | None
    notation: Literal["time", "flag"] | None
    sentinels: tuple[Annotated[str, msgspec.Meta(pattern=r"^-?\d+(\.\d+)?(e\+\d+)?$")], ...] | None
    value_labels: tuple[tuple[str, str], ...]
    separator: Literal[";", "|", ",", " "] | None


class Outcome(Stored):
    """The predicted column and its classes."""

    format: Format
    classes: tuple[str, ...]
    keys: tuple[str, ...]
    against_rest: bool
    left_out: tuple[str, ...]
    split_at: float | None
    ordered: bool
    at_least: int | None
    trials: Format | None


class Sampling(Stored):
    """The weight and group columns."""

    weights: Format | None
    are_counts: bool
    group: Format | None


class Fingerprint(Stored):
    """A sketch of the training rows."""

    threshold: Annotated[int, msgspec.Meta(ge=0, le=2**32)]
    marks: tuple[Annotated[int, msgspec.Meta(ge=0, lt=2**16)], ...]
    repeat_share: Share
    checksum: int


class Baseline(Stored):
    """The training scores' distribution, and the deviance of an ordinary fit."""

    edges: Annotated[tuple[float, ...], msgspec.Meta(min_length=1)]
    shares: tuple[Share, ...]
    deviance: float | None
    df: Count
    checksum: int

    def __post_init__(self) -> None:
        if len(self.shares) != len(self.edges) + 1:
            raise ValueError("the bins do not fit their edges")


class Recalibration(Stored):
    """One correction to the intercepts since training."""

    file: str
    rows: Count
    shifts: tuple[float, ...]


class PointScale(Stored):
    """The log-odds of one point, and where the totals of a points score start."""

    unit: float
    start: Annotated[int, msgspec.Meta(ge=-(10**9), le=10**9)]
    base_score: int | None


class Number(Stored, tag="number"):
    """A number or date column."""

    format: Format
    typical: float
    low: float
    high: float
    edges: tuple[float, ...]
    shares: tuple[Share, ...]
    blank_share: Share


class Category(Stored, tag="category"):
    """A categorical column."""

    format: Format
    levels: tuple[str, ...]
    keys: tuple[str, ...]
    shares: tuple[Share, ...]


class Sparse(Stored, tag="sparse"):
    """The features of a wide svmlight file."""

    format: Format
    keys: tuple[int, ...]


class Embedding(Stored):
    """A sentence embedding, by the SHA-256 of its files. It says which, and never where from."""

    name: str
    checksum: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
    size: Count


class Text(Stored, tag="text"):
    """The vocabulary of a text column."""

    format: Format
    keys: tuple[str, ...]
    idf: tuple[float, ...]
    embedding: Embedding | None


class Choices(Stored, tag="choices"):
    """The options of a tick-all-that-apply column."""

    format: Format
    keys: tuple[str, ...]
    labels: tuple[str, ...]
    shares: tuple[Share, ...]


class Indicator(Stored, tag="indicator"):
    """One level, as a side of an interaction."""

    column: str
    level: Count


class Clip(Stored, tag="clip"):
    """A number, as a side of an interaction."""

    column: str
    centre: float
    bounds: tuple[float, float] | None


class Term(Stored, kw_only=True):
    """`coefficients` has a row for each score. `means` are the training means of the columns."""

    coefficients: list[list[float]]
    means: list[float]


class Linear(Term, tag="straight"):
    """One slope."""

    column: str
    bounds: tuple[float, float] | None


class Spline(Term, tag="curve"):
    """A slope between each two knots."""

    column: str
    knots: Annotated[tuple[float, ...], msgspec.Meta(min_length=2)]


class StepFunction(Term, tag="steps"):
    """An effect for each band. A value on an edge is in the band above it."""

    column: str
    edges: tuple[float, ...]

    def __post_init__(self) -> None:
        if list(self.edges) != sorted(set(self.edges)):
            raise ValueError("the edges must rise")


class Seasonal(Term, tag="season"):
    """An effect for each month or weekday."""

    column: str
    cycle: Literal["month", "weekday"]


class MissingIndicator(Term, tag="blank"):
    """The effect of a blank number."""

    column: str


class Interaction(Term, tag="product"):
    """A product of two factors."""

    left: Indicator | Clip
    right: Indicator | Clip


class Surface(Term, tag="surface"):
    """Each factor of one column times each factor of another, with the right ones varying first."""

    left: Annotated[tuple[Indicator | Clip, ...], msgspec.Meta(min_length=1)]
    right: Annotated[tuple[Indicator | Clip, ...], msgspec.Meta(min_length=1)]


class OneHot(Term, tag="levels"):
    """An effect for each level."""

    column: str
    size: Count = msgspec.field(name="width")


class SparseBlock(Term, tag="bag"):
    """A slope for each word or sparse feature."""

    column: str
    size: Count = msgspec.field(name="width")


class KeepLevels(Stored, tag="keep-levels"):
    """A filter on a category."""

    column: str
    levels: tuple[str, ...]
    exclude: bool


class KeepRange(Stored, tag="keep-range"):
    """A filter on a number, or on a date in days since 1970."""

    column: str
    low: float | None
    high: float | None
    is_date: bool


class Recode(Stored, tag="recode"):
    """Old and new labels, in order."""

    column: str
    levels: tuple[tuple[str, str], ...]


class NotYetKnown(Stored, tag="not-yet-known"):
    """Labels that become blank."""

    column: str
    levels: tuple[str, ...]


class Bands(Stored, tag="bands"):
    """A number, binned into a new column."""

    column: str
    name: str
    edges: tuple[float, ...]


class Interval(Stored, tag="interval"):
    """The time between two dates, as a new column."""

    column: str
    end: str
    name: str
    unit: Literal["hours", "days", "weeks", "months", "years"]


class BoundStep(Stored):
    """A step of the preparation, and the format of each column that it reads."""

    step: KeepLevels | KeepRange | Recode | NotYetKnown | Bands | Interval
    formats: tuple[Format, ...]

    def __post_init__(self) -> None:
        sources = [self.step.column, *([self.step.end] if isinstance(self.step, Interval) else [])]
        if [format.name for format in self.formats] != sources:
            raise ValueError("the formats are not those of the step's columns")


class Meaning(Term, tag="meaning"):
    """A slope for each coordinate of a sentence embedding."""

    column: str
    size: Count = msgspec.field(name="width")


class ModelFile(Stored):
    """Scoring needs none of the `settings` and `results`, so they are read apart, and leniently."""

    format: str
    version: int
    made_with: str
    outcome: Outcome
    class_counts: tuple[Count, ...]
    method: Literal["maximum-likelihood", "firth", "ridge", "lasso", "elastic-net"]
    status: Literal["converged", "out_of_epochs", "diverged", "stopped"]
    cutoff: Share
    sampling: Sampling
    intercepts: list[float]
    columns: list[Number | Category | Sparse | Text | Choices]
    terms: list[
        Linear
        | Spline
        | StepFunction
        | Seasonal
        | MissingIndicator
        | Interaction
        | Surface
        | OneHot
        | SparseBlock
        | Meaning
    ]
    fingerprint: Fingerprint | None
    baseline: Baseline | None
    recalibrations: list[Recalibration]
    points: PointScale | None
    is_ordinal: bool
    preparation: list[BoundStep]
    settings: Any = None
    results: Any = None
