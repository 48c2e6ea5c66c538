"""What a simpler model costs: held-out scores against the full model, and by number of columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.metrics import row_losses
from logit_lab.evaluation.splitters import LabelledFile, choose_splitter
from logit_lab.evaluation.validation import Watch, validate, validate_on_file
from logit_lab.features.sample import sample_rows
from logit_lab.findings import InputError
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.modelling.selection import select_columns
from logit_lab.modelling.simplified import (
    MOST_CARD_COLUMNS,
    card_columns,
    fewest_columns,
    in_full,
    replanned,
)
from logit_lab.modelling.training import TrainingRun, train
from logit_lab.reading import Table

# A model does as well if it gives up no more than this share of the gain over guessing.
SPARE_SHARE = 0.02
_SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50)
_SIZES_PAST_ENOUGH = 2
_MOST_ROWS = 30_000


@dataclass(frozen=True)
class SizeScore:
    """The held-out scores of a model of at most `n_columns`."""

    n_columns: int
    log_loss: float
    auc: float | None

    @classmethod
    def of(cls, n_columns: int, evaluation: Evaluation) -> "SizeScore":
        auc = evaluation.auc
        return cls(n_columns, evaluation.log_loss.value, auc.value if auc else None)


@dataclass(frozen=True)
class Cost:
    """A simplified model and the full one on the same rows, with the log-loss of guessing."""

    simple: SizeScore
    full: SizeScore
    guessing: float

    @property
    def share_kept(self) -> float | None:
        """Of the full model's gain in log-loss over guessing. None if it gains next to nothing."""
        gain = self.guessing - self.full.log_loss
        return (
            (self.guessing - self.simple.log_loss) / gain if gain > 0.01 * self.guessing else None
        )


@dataclass(frozen=True)
class ColumnCurve:
    """Held-out scores by number of columns, on `n_rows`. The last has as many as can be used.

    `order` is that in which all these rows choose the columns; each fold chooses its own.
    """

    scores: tuple[SizeScore, ...]
    enough: int
    order: tuple[str, ...]
    n_rows: int


def cost_of_simplicity(
    training: TrainingRun, evaluation: Evaluation, table: Table, test: Table | None, watch: Watch
) -> Cost | None:
    """None if the model is the full one, or if a test file lacks the full model's columns."""
    data, model = training.data, training.model
    if model.points is None and len(model.encoder.inputs) == len(data.columns):
        return None
    plan = replanned(training.plan, data, in_full(training.plan.recipe))
    full: Evaluation | None
    if test is not None:
        whole = train(data, plan, watch(0, 1), watched=False).model
        try:
            full = validate_on_file(score(replace(whole, preparation=plan.preparation), test))
        except InputError:
            return None
    else:
        assert not isinstance(evaluation.splitter, LabelledFile)
        full = validate(replace(training, plan=plan), table, evaluation.splitter, watch)
    if full is None:
        return None
    return Cost(
        SizeScore.of(len(model.encoder.inputs), evaluation),
        SizeScore.of(len(data.columns), full),
        _guessing(evaluation),
    )


def column_curve(
    training: TrainingRun, table: Table, on_size: Callable[[int], object] = lambda _: None
) -> ColumnCurve:
    """Train and test at each size, on the same splits, until a little past the first that will do.

    A test file plays no part: choosing on it would flatter its scores.
    """
    if training.data.n > _MOST_ROWS:
        rows = sample_rows(training.data.n, _MOST_ROWS)
        data, encoded = training.data.take(rows), training.encoded.take(rows)
        training = replace(training, data=data, encoded=encoded)
    data, plan, recipe = training.data, training.plan, training.plan.recipe
    names = card_columns(data, plan) if recipe.shape == "points" else list(data.columns)
    most = min(len(names), MOST_CARD_COLUMNS) if recipe.shape == "points" else len(names)
    splitter = choose_splitter(training, table)
    splits = list(splitter.splits(training))

    def tested(size: int) -> Evaluation:
        def on_progress(_: object) -> bool:
            on_size(size)
            return False

        on_size(size)
        own: Recipe = replace(recipe, max_columns=size)
        run = replace(training, plan=replanned(plan, data, own))
        return validate(run, table, splitter, lambda *_: on_progress, splits)

    full, scores = tested(most), []
    enough: list[int] = []
    for size in (size for size in _SIZES if fewest_columns(data, recipe) <= size < most):
        evaluation = tested(size)
        scores.append(SizeScore.of(size, evaluation))
        if enough or does_as_well(evaluation, full):
            enough.append(size)
        if len(enough) > _SIZES_PAST_ENOUGH:
            break
    formats, longest = (
        [plan.roles[name].format for name in names],
        len(scores) and scores[-1].n_columns,
    )
    order = select_columns(data, formats, recipe, longest)
    return ColumnCurve(
        (*scores, SizeScore.of(most, full)), [*enough, most][0], tuple(order), data.n
    )


def does_as_well(simple: Evaluation, full: Evaluation) -> bool:
    """Whether the log-loss is within a standard error of their difference, or SPARE_SHARE."""
    first, second = (row_losses(each.labels, each.probabilities) for each in (simple, full))
    shares = full.weights / full.weights.sum()
    gap = float(shares @ (first - second))
    error = np.sqrt(
        replace(full.uncertainty, instability=None).variance(shares * (first - second - gap))
    )
    return gap <= max(error, SPARE_SHARE * (_guessing(full) - full.log_loss.value))


def _guessing(evaluation: Evaluation) -> float:
    """The log-loss of giving every row the classes' shares."""
    shares = evaluation.totals[evaluation.totals > 0] / evaluation.totals.sum()
    return float(-shares @ np.log(shares))
