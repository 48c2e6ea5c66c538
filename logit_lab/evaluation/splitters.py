"""The ways to hold rows out. Each names its splits, and `validate` trains and tests on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logit_lab.columns import Numbers, parse
from logit_lab.features.sample import sample_rows
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.folds import assign_folds, forward_splits
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.training import TrainingRun
from logit_lab.reading import Table

N_FOLDS = 5
LATEST_SHARE = 0.2
# Earlier periods say less about the next one, and their models have learned from less.
FORWARD_SHARE = 0.4
_PLENTY_OF_ROWS = 400_000


class Split(NamedTuple):
    """Positions in the dataset. Within one `repeat`, no row is tested twice."""

    train: np.ndarray
    test: np.ndarray
    repeat: int = 0


@dataclass(frozen=True)
class CrossValidation:
    """Stratified folds that keep whole each value of `group`, or else any copies of a row."""

    n_folds: int
    n_repeats: int
    group: str
    has_copies: bool
    name = "cross-validation"

    @classmethod
    def of(cls, training: TrainingRun) -> "CrossValidation":
        data, recipe = training.data, training.plan.recipe
        if data.n_groups < 2:
            message = f"All rows share one {quoted(recipe.group)}, so none is left to test on."
            raise InputError(message)
        is_light = training.model.coefficients.size <= 50_000 and not training.encoded.embeddings
        repeats = _n_repeats(data, recipe) if is_light else 1
        return cls(
            min(N_FOLDS, data.n_groups), repeats, recipe.group or "", data.groups is not None
        )

    def splits(self, training: TrainingRun) -> Iterator[Split]:
        data, seed = training.data, training.plan.recipe.seed
        # More rows would not move a fold's scores: 1,000 of the rarest class for each term.
        rarest = min(training.model.class_counts) / data.n
        most = max(_PLENTY_OF_ROWS, int(1_000 * training.model.encoder.width / rarest))
        for train, test, repeat in _folds(data, seed, self.n_folds, self.n_repeats):
            train = train if len(train) <= most else train[sample_rows(len(train), most)]
            yield Split(train, test, repeat)


def _n_repeats(data: Dataset, recipe: Recipe) -> int:
    """On few rows it matters which ones fall together."""
    is_quick = recipe.ascent.solver == "auto" and len(data.columns) <= 1_000
    return 1 if data.n >= 1_500 or not is_quick else 3 if data.n >= 200 else 5


def _folds(data: Dataset, seed: int, n_folds: int, n_repeats: int) -> Iterator[Split]:
    rng = np.random.default_rng(seed)
    for repeat in range(n_repeats):
        folds = assign_folds(data.labels, data.groups, n_folds, rng)
        for fold in range(n_folds):
            yield Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold), repeat)


def foreseen_splits(data: Dataset, recipe: Recipe) -> list[Split]:
    """The splits of `choose_splitter`'s choice, or none if they depend on the final model."""
    is_plain = data.days is None and not recipe.test_latest and data.n_groups >= N_FOLDS
    repeats = _n_repeats(data, recipe)
    # Only a penalised model can turn out too large to repeat.
    if not is_plain or (repeats > 1 and recipe.method != "none"):
        return []
    splits = list(_folds(data, recipe.seed, N_FOLDS, repeats))
    return splits if all(len(split.train) <= _PLENTY_OF_ROWS for split in splits) else []


@dataclass(frozen=True, eq=False)
class LatestPeriod:
    """The latest fifth by a date `column`, less its values of `group` in the training rows."""

    column: str
    first_day: float
    group: str
    split: Split
    name = "latest-period"

    @classmethod
    def of(cls, training: TrainingRun, table: Table) -> "LatestPeriod":
        data, plan, name = training.data, training.plan, training.plan.recipe.test_latest or ""
        days = data.days if plan.recipe.time == name else _days(table, plan, name)[data.rows]
        assert days is not None
        last_seen = np.nanquantile(days, 1 - LATEST_SHARE, method="lower")
        latest = days > last_seen if (days > last_seen).any() else days == last_seen
        earlier, group = ~latest, (plan.recipe.group or "") * bool(plan.chosen.group)
        if group and data.groups is not None:
            earlier &= ~np.isin(data.groups, data.groups[latest])
        if len(np.unique(data.labels[earlier])) < 2:
            apart = f" with another {quoted(group)}" * bool(group)
            raise InputError(
                f"Too few rows{apart} come before the latest {quoted(name)} to train on."
            )
        split = Split(np.flatnonzero(earlier), np.flatnonzero(latest))
        return cls(name, days[latest].min(), group, split)

    def splits(self, training: TrainingRun) -> Iterator[Split]:
        yield self.split


def _days(table: Table, plan: Plan, name: str) -> np.ndarray:
    dates = parse(table, plan.roles[name].format)
    if plan.roles[name].format.kind != "date" or not isinstance(dates, Numbers):
        raise InputError(f"{quoted(name)} is not read as dates, so it has no latest period.")
    return dates.values


@dataclass(frozen=True, eq=False)
class ForwardInTime:
    """Each of the latest periods by a date `column`, tested with a model of the rows before it."""

    column: str
    first_day: float
    periods: list[Split]
    name = "forward"

    @classmethod
    def of(cls, training: TrainingRun) -> "ForwardInTime | None":
        """None if no period has earlier rows of two classes."""
        data, periods = training.data, []
        assert data.days is not None
        for train, test in forward_splits(data.days, N_FOLDS, FORWARD_SHARE):
            if data.groups is not None and training.plan.clustered:
                # A panel, whose units all come back, has no rows of other units to learn from.
                others = train[~np.isin(data.groups[train], data.groups[test])]
                train = others if 2 * len(others) >= len(train) else train
            if len(np.unique(data.labels[train])) > 1:
                periods.append(Split(train[np.argsort(data.days[train])[-_PLENTY_OF_ROWS:]], test))
        if not periods:
            return None
        return cls(training.plan.recipe.time or "", data.days[periods[0].test].min(), periods)

    def splits(self, training: TrainingRun) -> Iterator[Split]:
        return iter(self.periods)


@dataclass(frozen=True)
class LabelledFile:
    """Another file, of which `n_unlabelled` rows have none of the model's classes.

    `share_seen` of its rows are known to be among those that the model was trained on.
    """

    n_unlabelled: int
    share_seen: float = 0.0
    name = "test-file"


Splitter = CrossValidation | LatestPeriod | ForwardInTime


def choose_splitter(training: TrainingRun, table: Table) -> Splitter:
    """The latest period if it was asked for; else forward in time under drift; else folds."""
    if training.plan.recipe.test_latest:
        return LatestPeriod.of(training, table)
    forward = training.data.days is not None and ForwardInTime.of(training)
    return forward or CrossValidation.of(training)
