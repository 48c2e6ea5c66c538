"""The layout of the held-out scores and effects that are saved with a model. It holds no rows."""

from typing import Any, Literal

import msgspec


class Stored(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """Any part of the saved results, or of a project file."""


class Score(Stored, frozen=True):
    """A held-out score with its 95% interval. None stands for a number that is not finite."""

    key: Literal["accuracy", "auc", "log_loss"]
    name: str
    value: float | None
    low: float | None
    high: float | None
    meaning: str


class Grid(Stored, frozen=True):
    """A table as it was shown. `numeric` names the columns that are aligned right."""

    title: str
    columns: dict[str, list[str]]
    numeric: list[str]
    note: str

    def __post_init__(self) -> None:
        if len(set(map(len, self.columns.values()))) != 1:
            raise ValueError("the columns of a table must be of one length")


class Effect(Stored, frozen=True):
    """A column, how far it moves the log-odds on average, and its sentence."""

    column: str
    size: float | None
    sentence: str


class Statement(Stored, frozen=True):
    """A question, its answer in a few words, and the detail, which may lead into `points`."""

    question: str
    answer: str
    detail: str
    points: list[str]


class Summary(Stored, frozen=True):
    """The statements that lead the results, how the model was tested, and the graded AUC."""

    quality: Statement
    use: Statement
    drivers: Statement
    testing: str
    auc: float | None


class SavedResults(Stored, frozen=True):
    """What Results and Explain said of a model when it was saved."""

    version: Literal[1]
    summary: Summary
    testing: str
    warnings: list[str]
    scores: list[Score]
    performance: list[Grid]
    headline: str
    effects: list[Effect]
    odds: Grid


def results_in(model_file: bytes) -> SavedResults | None:
    """The results in a sound model file. Scoring needs none, so unreadable ones count as absent."""
    file: Any = msgspec.json.decode(model_file.removeprefix(b"\xef\xbb\xbf"))
    try:
        return msgspec.convert(file.get("results"), SavedResults)
    except msgspec.ValidationError:
        return None
