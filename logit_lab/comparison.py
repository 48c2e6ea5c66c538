"""Two models, or two recipes, tested on the same rows and folds, with paired intervals."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from logit_lab.analysis import Stage, evaluate, fitted, watcher
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.metrics import Estimate, row_losses, two_sided_p
from logit_lab.evaluation.splitters import LabelledFile, choose_splitter
from logit_lab.evaluation.validation import noise_share, validate
from logit_lab.features.sample import sample_rows
from logit_lab.features.terms import Linear, Spline
from logit_lab.findings import InputError, quoted
from logit_lab.inference.coefficients import Test
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.model import Model
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.preparation import prepare
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reading import Table


@dataclass(frozen=True)
class Difference:
    """The first model's score less the second's, with its two-sided p-value."""

    estimate: Estimate
    p: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """`n_dropped` rows could be used by only one of the two, and so were used by neither."""

    models: tuple[Model, Model]
    evaluations: tuple[Evaluation, Evaluation]
    n_dropped: int = 0

    @property
    def auc(self) -> Difference | None:
        """DeLong's paired test."""
        if any(evaluation.auc is None for evaluation in self.evaluations):
            return None
        (a, first, _), (b, second, _) = (each.auc_influence for each in self.evaluations)
        return self._difference(a - b, first - second, sensitivity=1)

    @property
    def log_loss(self) -> Difference:
        first, second = (row_losses(each.labels, each.probabilities) for each in self.evaluations)
        shares = self.evaluations[0].weights / self.evaluations[0].weights.sum()
        value = float(shares @ (first - second))
        return self._difference(value, shares * (first - second - value), sensitivity=2)

    @property
    def likelihood_ratio(self) -> Test | None:
        """On the training rows, if both are plain fits to the same ones and one holds the other."""
        first, second = (model.baseline for model in self.models)
        if not (first and second) or first.checksum != second.checksum or first.df == second.df:
            return None
        small, large = self.models if first.df < second.df else self.models[::-1]
        if first.deviance is None or second.deviance is None or not _is_nested(small, large):
            return None
        return Test(
            "likelihood-ratio", abs(first.deviance - second.deviance), abs(first.df - second.df)
        )

    def _difference(self, value: float, influence: np.ndarray, sensitivity: float) -> Difference:
        rows = self.evaluations[0].uncertainty
        if rows.instability is not None:
            # What two similar models differ by can be mostly their training noise.
            sample = sample_rows(self.evaluations[0].n, 2_000)
            held = [each.by_repeat[0, sample] for each in self.evaluations]
            pairs = zip(self.models, self.evaluations, strict=True)
            final = [model.probabilities(each.encoded.take(sample)) for model, each in pairs]
            rows = replace(rows, instability=noise_share(held[0] - held[1], final[0] - final[1]))
        variance = rows.variance(influence, sensitivity)
        return Difference(Estimate.normal(value, variance), two_sided_p(value, variance))


def compare_models(first: Model, second: Model, table: Table) -> Comparison:
    """Two trained models on the labelled rows of one table, weighted as for the first."""
    _check_outcomes(first, second)
    if (tested := evaluate(first, table)) is None:
        raise InputError(
            f"{quoted(table.name)} has no column {quoted(first.outcome.name)} that holds the "
            "models' classes, so it cannot compare them."
        )
    one, scored = tested.decision.evaluation, score(second, table)
    encoded, chances = scored.encoded.take(one.rows), scored.probabilities[one.rows]
    seen = second.fingerprint.share_seen(encoded, one.labels) if second.fingerprint else 0.0
    source = LabelledFile(table.n_rows - len(np.unique(one.rows)), seen)
    other = replace(
        one, splitter=source, encoded=encoded, probabilities=chances, by_repeat=chances[None]
    )
    return Comparison((first, second), (one, other))


def compare_recipes(
    table: Table,
    first: Recipe,
    second: Recipe,
    test: Table | None = None,
    on_step: Callable[[Stage], object] = lambda _: False,
) -> Comparison:
    """Train both on the rows that both can use, and test them on the same splits."""
    tables = [prepare(table, recipe) for recipe in (first, second)]
    if not np.array_equal(tables[0].row_numbers, tables[1].row_numbers):
        raise InputError("These two runs keep different rows, so they cannot be compared.")
    plans = [make_plan(*pair) for pair in zip(tables, (first, second), strict=True)]
    if plans[0].sampling.weights != plans[1].sampling.weights:
        raise InputError("These two runs weight the rows differently, so they cannot be compared.")
    every = [training_set(*pair)[0] for pair in zip(tables, plans, strict=True)]
    shared = np.intersect1d(every[0].rows, every[1].rows)
    sets = [data.take(np.flatnonzero(np.isin(data.rows, shared))) for data in every]
    if len(np.unique(sets[0].labels)) < sets[0].n_classes:
        raise InputError("These two runs share too few rows to be compared.")
    runs = []
    for i, (data, plan) in enumerate(zip(sets, plans, strict=True)):
        runs.append(fitted(data, plan, watcher(on_step, "Fitting both", i / 10, 0.1)(0, 1)))
    models = runs[0].model, runs[1].model
    _check_outcomes(*models)
    dropped = len(np.union1d(every[0].rows, every[1].rows)) - len(shared)
    if test is not None:
        return replace(compare_models(*models, test), n_dropped=dropped)
    # The more cautious run lends its splits: forward in time, or with the fewest groups.
    lead = min(runs, key=lambda run: (run.data.days is None, run.data.n_groups))
    splitter = choose_splitter(lead, tables[runs[1] is lead])
    splits, found = list(splitter.splits(lead)), []
    for i, run in enumerate(runs):
        watch = watcher(on_step, "Testing both on the same rows", 0.2 + 0.4 * i, 0.4)
        evaluation = validate(run, tables[i], splitter, watch, splits)
        tested = np.unique(np.concatenate([split.test for split in splits]))
        groups = None if lead.data.groups is None else lead.data.groups[tested]
        found.append(replace(evaluation, groups=groups))
    return Comparison(models, (found[0], found[1]), dropped)


def _check_outcomes(first: Model, second: Model) -> None:
    one, other = (replace(model.outcome, format=first.outcome.format) for model in (first, second))
    if one != other or first.outcome.name != second.outcome.name:
        raise InputError(
            "The two models predict different things, so they cannot be compared. Their outcome "
            "column, its classes and the class that is looked for must be the same."
        )


def _is_nested(small: Model, large: Model) -> bool:
    """Whether the larger model has every term of the smaller. A spline holds its straight line."""
    sloped = {term.column for term in large.encoder.terms_of(Spline)}
    return all(
        term in large.encoder.spans or (isinstance(term, Linear) and term.column in sloped)
        for term in small.encoder.terms
    )
