"""The points in a plane that there are to learn from: two tutorials' and three generated shapes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from logit_lab import folders
from logit_lab.columns import ColumnFormat, Numbers, parse
from logit_lab.reading import read_table

_GENERATED_ROWS = 120


@dataclass(frozen=True, eq=False)
class Points:
    """Labelled points in a plane. `about` gives their source."""

    xy: np.ndarray  # (n, 2)
    labels: np.ndarray  # (n,), 0 or 1
    about: str
    names: tuple[str, str] = ("x₁", "x₂")
    classes: tuple[str, str] = ("Class 0", "Class 1")


def _read(file: str, *names: str) -> np.ndarray:
    table = read_table((folders.SAMPLES / file).read_bytes(), file)
    columns = [parse(table, ColumnFormat(name, "number", ".")) for name in names]
    return np.column_stack([column.values for column in columns if isinstance(column, Numbers)])


@cache
def tutorial(part: str = "train") -> Points:
    """The two-feature tutorial's "train" or "test" rows."""
    rows = _read(f"tutorial_{part}.txt", "feature_1", "feature_2", "label")
    about = f"{len(rows)} points from Peter Harrington's book Machine Learning in Action."
    return Points(rows[:, :2], rows[:, 2].astype(int), about)


@cache
def iris() -> Points:
    """Versicolor and virginica, which follow 50 of setosa in the file."""
    xy = _read("iris.csv", "petal_length", "petal_width")[50:]
    about = "100 irises, measured by Edgar Anderson and published by R. A. Fisher."
    names = "Petal length (cm)", "Petal width (cm)"
    return Points(xy, np.repeat([0, 1], 50), about, names, ("versicolor", "virginica"))


def _noise(seed: int) -> tuple[np.ndarray, np.ndarray]:
    # The legacy generator's stream is frozen, so a shared link shows the same points for good.
    noise = np.random.RandomState(seed).standard_normal((_GENERATED_ROWS, 2))
    return noise, np.arange(_GENERATED_ROWS) % 2


@cache
def _clouds(apart: float, seed: int, about: str) -> Points:
    noise, labels = _noise(seed)
    return Points(noise + apart * np.outer(labels - 0.5, [0.8, 0.6]), labels, about)


@cache
def ring() -> Points:
    """One class inside a ring of the other."""
    noise, labels = _noise(3)
    angle = np.linspace(0, 2 * np.pi, len(labels), endpoint=False)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    xy = np.where(labels[:, None], 0.8 * noise, 2.3 * circle + 0.45 * noise)
    return Points(xy, labels, "Generated points: one class inside a ring of the other.")


@cache
def uneven() -> Points:
    """The overlapping clouds, with one column in a much smaller unit."""
    clouds = overlapping()
    about = "Generated points: the overlapping clouds, with x₂ in a unit 20 times smaller."
    return Points(clouds.xy * [1, 20], clouds.labels, about)


overlapping = partial(_clouds, 2.2, 1, "Generated points: two clouds that overlap.")
separable = partial(_clouds, 6.0, 2, "Generated points: two clouds with a gap between them.")

BUILT_IN: dict[str, tuple[str, Callable[[], Points]]] = {
    "tutorial": ("Two-feature tutorial", tutorial),
    "iris": ("Iris tutorial", iris),
    "overlapping": ("Overlapping clouds", overlapping),
    "uneven": ("Clouds in uneven units", uneven),
    "separable": ("Separable clouds", separable),
    "ring": ("Ring", ring),
}
UPLOAD = "upload"
