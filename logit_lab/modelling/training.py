"""One training run: everything that is learned from a set of rows, from fill values to the fit."""

from dataclasses import dataclass, replace

import numpy as np

from logit_core import Fit, Status, fit, fit_ordinal
from logit_lab.columns import ColumnFormat
from logit_lab.columns.parsed import ParsedColumn
from logit_lab.features.encoder import Encoder
from logit_lab.features.encoders import ColumnEncoder, learn_encoder
from logit_lab.features.encoders.base import MIN_LEVEL_ROWS, LevelOptions
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import Linear, Spline
from logit_lab.findings import Fix, InputError
from logit_lab.modelling.canonical import canonical
from logit_lab.modelling.dataset import Dataset
from logit_lab.modelling.duplicate_rows import are_many
from logit_lab.modelling.evidence_tuner import ROUGH
from logit_lab.modelling.imputation import impute
from logit_lab.modelling.model import Method, Model
from logit_lab.modelling.monotone import check_directions, constrained, without_wrong_slopes
from logit_lab.modelling.ordinal_choice import ordinal_penalty, uses_order
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.pooled_fit import TESTED_IMPUTATIONS, PooledFit
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.simplified import train_simplified
from logit_lab.modelling.tuning import tune
from logit_lab.modelling.unpenalised import OnProgress, UnpenalisedFit, fit_unpenalised


@dataclass(frozen=True, eq=False)
class TrainingRun:
    """A model with its training rows and its fit. `unpenalised` is None under a penalty."""

    model: Model
    plan: Plan
    data: Dataset
    encoded: EncodedRows
    fit: Fit
    unpenalised: UnpenalisedFit | None
    pooled: PooledFit | None = None  # under imputation; `data` then still has its blanks

    @property
    def clusters(self) -> np.ndarray | None:
        """The groups that standard errors allow for. A few copies only share a fold."""
        data, plan = self.data, self.plan
        matter = plan.clustered if plan.recipe.group else are_many(data.n - data.n_groups, data.n)
        return data.groups if matter else None


# A fit that is only tested need be no closer to its optimum than the scores are printed. On
# few rows it must be closer, as one row changing its class would show.
_TEST_TOLERANCE, _LONG_TEST_TOLERANCE, _LONG = 1e-8, 1e-6, 20_000


def train(
    data: Dataset, plan: Plan, on_progress: OnProgress = lambda _: False, watched: bool = True
) -> TrainingRun:
    """Learn a model. A `watched` fit climbs from the start, for its loss curve."""
    if plan.recipe.is_simplified:
        return train_simplified(data, plan, lambda own: train(data, own, on_progress, watched))
    recipe, count = plan.recipe, None if watched else TESTED_IMPUTATIONS
    imputations = impute(data, recipe, count, lambda: on_progress(None)) if recipe.imputes else None
    if imputations is None:
        return _train(data, plan, on_progress, watched)
    first = _train(imputations.completed(0), plan, on_progress, watched)
    assert first.unpenalised is not None
    encoder = first.model.encoder
    pooled = PooledFit.of(imputations, encoder, first.unpenalised, recipe.ascent, on_progress)
    result = pooled.mean.fit
    model = replace(
        first.model,
        coefficients=result.coefficients,
        intercepts=result.intercepts,
        method=_method_of(pooled.mean),
        status=result.status,
    )
    encoded = EncodedRows.of(encoder.inputs, data.columns, data.n)
    return TrainingRun(model, plan, data, encoded, result, pooled.mean, pooled)


def _method_of(found: UnpenalisedFit) -> Method:
    return "firth" if found.firth else "ridge" if found.ridge_stabilised else "maximum-likelihood"


def _train(data: Dataset, plan: Plan, on_progress: OnProgress, watched: bool) -> TrainingRun:
    recipe = plan.recipe
    check_directions(recipe, data.n_classes)
    inputs = {f.name: _learn_input(f, data.columns[f.name], recipe) for f in plan.predictors}
    encoded = EncodedRows.of(inputs, data.columns, data.n)
    problem = tune(inputs, encoded, data, plan, lambda _: on_progress(None))
    problem = constrained(problem, encoded, data, recipe)
    encoder, design, unpenalised = problem.encoder, problem.design, None
    ordinal = uses_order(problem, data, plan, lambda _: on_progress(None))
    if recipe.method == "none":
        order = np.array(encoder.reading_order, dtype=int)
        is_rough = not watched and recipe.ascent.solver == "auto"
        settings = replace(recipe.ascent, tolerance=ROUGH.tolerance) if is_rough else recipe.ascent
        unpenalised = fit_unpenalised(
            design, data, order[~encoder.references[order]], settings, on_progress, ordinal
        )
        result, method = unpenalised.fit, _method_of(unpenalised)
    else:
        method, from_start = recipe.method, watched or recipe.ascent.solver != "auto"
        tolerance = _TEST_TOLERANCE if data.n < _LONG else _LONG_TEST_TOLERANCE
        rough = replace(recipe.ascent, tolerance=tolerance)
        result = (fit_ordinal if ordinal else fit)(
            design,
            data.labels,
            data.n_classes,
            weights=data.weights,
            penalty=ordinal_penalty(problem.penalty) if ordinal else problem.penalty,
            settings=recipe.ascent if from_start else rough,
            warm_start=None if from_start or ordinal else problem.start,
            on_progress=on_progress,
        )
    if result.status is Status.DIVERGED:
        raise _diverged(result)
    weights = data.row_weights
    means = design.transpose_times(weights[:, None])[:, 0] / weights.sum()
    counts = tuple(np.bincount(data.labels, minlength=data.n_classes).tolist())
    model = Model(
        plan.outcome,
        encoder,
        result.coefficients,
        result.intercepts,
        means,
        method,
        result.status,
        counts,
        plan.chosen,
        plan.sampling,
        is_ordinal=ordinal,
    )
    model = without_wrong_slopes(canonical(model, encoded, weights), recipe)
    model = _with_idle_trends(model, encoded)
    return TrainingRun(model, plan, data, encoded, result, unpenalised)


def _learn_input(format: ColumnFormat, column: ParsedColumn, recipe: Recipe) -> ColumnEncoder:
    reference = dict(recipe.reference).get(format.name)
    # An explanation keeps every level. In predicting, a penalty can look after all but singles.
    is_penalised = recipe.goal == "predict" and recipe.method != "none"
    min_rows = 2 if is_penalised else MIN_LEVEL_ROWS * (recipe.goal == "predict")
    options = LevelOptions(reference, min_rows, is_penalised, format.name == recipe.group)
    return learn_encoder(format, column, options)


def _with_idle_trends(model: Model, encoded: EncodedRows) -> Model:
    """A date whose trend was dropped gets it back with a slope of 0, as a lasso would leave it."""
    encoder = model.encoder
    sloped = {term.column for term in encoder.terms if isinstance(term, Linear | Spline)}
    dates = (input for input in encoder.inputs.values() if input.kind == "date")
    idle = [input.main_terms(0)[0] for input in dates if input.name not in sloped]
    if not idle:
        return model
    return replace(
        model,
        encoder=Encoder(encoder.inputs, [*idle, *encoder.terms]),
        coefficients=np.pad(model.coefficients, ((len(idle), 0), (0, 0))),
        means=np.r_[[encoded.values[term.column].mean() for term in idle], model.means],
    )


def _diverged(result: Fit) -> InputError:
    rate = f"A learning rate of {result.learning_rate:g}" if result.learning_rate else "The step"
    return InputError(
        f"{rate} is too large for this data: the steps overshoot, so the loss does not settle "
        "(the ascent diverged). Use a smaller rate, or leave it to be chosen for you.",
        Fix("Choose the rate for me", {"ascent": {"learning_rate": None}}),
    )
