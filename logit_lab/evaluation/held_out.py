"""Predictions for rows that the model making them had never seen. Every score comes from these."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logit_lab.evaluation.metrics import Estimate, Uncertainty, auc, auc_influence, mean, row_losses
from logit_lab.evaluation.splitters import ForwardInTime, LabelledFile, Splitter
from logit_lab.evaluation.thresholds import ThresholdTable
from logit_lab.features.rows import EncodedRows
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.model import Model
from logit_lab.reading import Table
from logit_lab.reading.arrow import LONG_COLUMN
from logit_lab.threads import map_threads

_MANY_TIES = 20


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Out-of-sample predictions: a line for each tested row, from which every score comes.

    `rows` are positions in `table`, and `encoded` holds them as the final `model` reads them.
    `folds` and `by_repeat` have a leading axis of repeats, over which `probabilities` is the mean.
    """

    splitter: Splitter | LabelledFile
    table: Table
    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None
    encoded: EncodedRows
    folds: np.ndarray
    by_repeat: np.ndarray
    probabilities: np.ndarray
    model: Model | None = None  # given if it was trained on these rows
    instability: float | None = None  # from 0 to 1; None for a fixed model on another file

    @classmethod
    def of(
        cls,
        splitter: Splitter | LabelledFile,
        table: Table,
        data: Dataset,
        encoded: EncodedRows,
        folds: np.ndarray,
        by_repeat: np.ndarray,
        model: Model | None = None,
    ) -> "Evaluation":
        rows = data.rows, data.labels, data.row_weights, data.groups
        pooled = by_repeat[0] if len(by_repeat) == 1 else by_repeat.mean(axis=0)
        return cls(splitter, table, *rows, encoded, folds, by_repeat, pooled, model)

    def take(self, rows: np.ndarray) -> "Evaluation":
        """The lines at these positions."""
        return replace(
            self,
            rows=self.rows[rows],
            labels=self.labels[rows],
            weights=self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            encoded=self.encoded.take(rows),
            folds=self.folds[:, rows],
            by_repeat=self.by_repeat[:, rows],
            probabilities=self.probabilities[rows],
        )

    @property
    def n(self) -> int:
        return len(self.labels)

    @property
    def share_seen(self) -> float:
        """About what share of the rows the model was trained on, so that they flatter it."""
        return self.splitter.share_seen if isinstance(self.splitter, LabelledFile) else 0.0

    @cached_property
    def uncertainty(self) -> Uncertainty:
        is_forward = isinstance(self.splitter, ForwardInTime) and self.folds.any()
        return Uncertainty(
            self.weights, self.groups, self.instability, self.folds[0] if is_forward else None
        )

    @cached_property
    def totals(self) -> np.ndarray:
        """The weight of each class."""
        return np.bincount(self.labels, self.weights, self.probabilities.shape[1])

    @property
    def _ranked_classes(self) -> list[int]:
        """The positive class, or each of many; none where a side has no rows."""
        classes = range(len(self.totals)) if len(self.totals) > 2 else [1]
        return [k for k in classes if self.totals[k] and np.count_nonzero(self.totals) > 1]

    @cached_property
    def threshold_tables(self) -> dict[int, ThresholdTable]:
        """The table of each class that can be ranked."""
        return {label: self._table(label) for label in self._ranked_classes}

    def _table(self, label: int) -> ThresholdTable:
        return ThresholdTable.of(self.probabilities[:, label], self.labels == label, self.weights)

    @cached_property
    def auc_influence(self) -> tuple[float, np.ndarray, int]:
        ranked = map_threads(
            lambda label: (self.labels == label, self._placements(label)),
            self._ranked_classes,
            self.n > LONG_COLUMN / 5,
        )
        return auc_influence(ranked, self.weights)

    @cached_property
    def auc(self) -> Estimate | None:
        return auc(*self.auc_influence, self.uncertainty) if self._ranked_classes else None

    def _placements(self, label: int) -> np.ndarray:
        """Rows are ranked within their fold: each fold's model leans away from its own rows."""
        if not self.folds.any():
            return self._table(label).placements()
        sums, counts, is_positive = np.zeros(self.n), np.zeros(self.n), self.labels == label
        for folds, probabilities in zip(self.folds, self.by_repeat, strict=True):
            for rows in (
                np.flatnonzero(folds == fold) for fold in range(folds.min(), folds.max() + 1)
            ):
                thresholds = ThresholdTable.of(
                    probabilities[rows, label], is_positive[rows], self.weights[rows]
                )
                if thresholds.positives and thresholds.negatives:
                    sums[rows] += thresholds.placements()
                    counts[rows] += 1
        # Where folds hold one class each, ranking across them is all that there is.
        if counts[is_positive].mean() < 0.5 or counts[~is_positive].mean() < 0.1:
            return self._table(label).placements()
        return np.divide(sums, counts, out=np.full(self.n, np.nan), where=counts > 0)

    @cached_property
    def with_ties(self) -> "Evaluation":
        """Many rows that the final model cannot tell apart get its probability, and so tie.

        A cut-off tuned among them would follow only the noise between folds.
        """
        if self.model is None:
            return self
        final = self.model.probabilities(self.encoded)
        _, cell, sizes = np.unique(final[:, 1], return_inverse=True, return_counts=True)
        tied = (sizes[cell] >= _MANY_TIES) & (final[:, 1] % 1 > 0)
        return replace(self, probabilities=np.where(tied[:, None], final, self.probabilities))

    @cached_property
    def log_loss(self) -> Estimate:
        return mean(row_losses(self.labels, self.probabilities), self.uncertainty)
