"""A quick linear probability model of a whole table, whose residuals show how rows depend.

Groups and drift are looked for before any model is planned, so they cannot use its residuals.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from logit_lab.columns import Labels, Numbers, Profile
from logit_lab.columns.parsing import parse_rows
from logit_lab.reading import Table

# Rows enough to show any dependence that would matter.
SCREEN_ROWS = 20_000
_MOST_COLUMNS = 60
_MOST_LEVELS = 12
_MOST_CLASSES = 6


@dataclass(frozen=True, eq=False)
class WorkingModel:
    """`labels` are class numbers for every row of the table, or -1."""

    table: Table
    profiles: Mapping[str, Profile]
    labels: np.ndarray
    _features: dict[bytes, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def outcomes(self, rows: np.ndarray) -> np.ndarray:
        """Centred indicators (classes, rows) of the commonest classes; one for two classes."""
        counts = np.bincount(self.labels[rows])
        common = np.argsort(-counts)[: min(max(np.count_nonzero(counts) - 1, 1), _MOST_CLASSES)]
        indicators = self.labels[rows] == common[:, None]
        return indicators - indicators.mean(axis=1, keepdims=True)

    def features(self, rows: np.ndarray, without: str) -> tuple[np.ndarray, np.ndarray]:
        """Standardised numbers and level indicators (features, rows), and each one's column."""
        if (key := rows.tobytes()) not in self._features:
            self._features[key] = self._build(rows)
        features, sources = self._features[key]
        return features[sources != without], sources[sources != without]

    def _build(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        parts, sources = [np.empty((0, len(rows)))], []
        usable = [p for p in self.profiles.values() if p.used and p.format.kind != "text"]
        for profile in usable[:_MOST_COLUMNS]:
            column = parse_rows(self.table, profile.format, rows)
            if isinstance(column, Numbers) and profile.format.kind == "number":
                parts.append(_winsorised(column.values)[None])
            elif isinstance(column, Labels) and len(column.keys) <= _MOST_LEVELS:
                parts.append(column.codes == np.arange(len(column.keys))[:, None])
            else:
                continue
            sources += [profile.format.name] * len(parts[-1])
        features = np.vstack(parts)
        features -= features.mean(axis=1, keepdims=True)
        sizes = np.sqrt(np.einsum("ij,ij->i", features, features) / len(rows))
        varies = sizes > 1e-100
        return features[varies] / sizes[varies, None], np.array(sources, str)[varies]


def residuals_of(outcomes: np.ndarray, features: np.ndarray) -> np.ndarray:
    """What least squares on centred features leaves of each outcome."""
    gram = features @ features.T + 1e-6 * features.shape[1] * np.eye(len(features))
    return outcomes - np.linalg.solve(gram, features @ outcomes.T).T @ features


def strongest(features: np.ndarray, outcomes: np.ndarray, most: int) -> np.ndarray:
    """The features that go most closely with the outcomes."""
    return features[np.argsort(-np.square(features @ outcomes.T).sum(axis=1))[:most]]


def normal_score(chi_square: float | np.ndarray, df: float) -> np.ndarray:
    """The z with the tail of a χ² statistic (Wilson and Hilferty)."""
    return (np.cbrt(chi_square / df) - 1 + 2 / 9 / df) / np.sqrt(2 / 9 / df)


def _winsorised(values: np.ndarray) -> np.ndarray:
    known = np.sort(values[:: len(values) // 1_000 + 1])
    known = known[: known.searchsorted(np.nan)]
    if not len(known):
        return np.zeros(len(values))
    low, middle, high = known[[len(known) // 100, len(known) // 2, -1 - len(known) // 100]]
    return np.where(np.isnan(values), middle, values).clip(low, high) - middle
