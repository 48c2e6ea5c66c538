"""One training run: everything that is learned from a set of rows, from fill values to the fit."""

from dataclasses import dataclass, replace

import numpy as np

from logit_core import Fit, Status, fit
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
from logit_lab.modelling.model import Method, Model
from logit_lab.modelling.monotone import check_directions, constrained, without_wrong_slopes
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.recipe import Recipe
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

    @property
    def clusters(self) -> np.ndarray | None:
        """The groups that standard errors allow for. A few copies only share a fold."""
        data, plan = self.data, self.plan
        matter = plan.clustered if plan.recipe.group else are_many(data.n - data.n_groups, data.n)
        return data.groups if matter else None


# A fit that is only tested need be no closer to its optimum than the scores are printed.
_TEST_TOLERANCE = 1e-8


def train(
    data: Dataset, plan: Plan, on_progress: OnProgress = lambda _: False, watched: bool = True
) -> TrainingRun:
    """Learn a model. A `watched` fit climbs from the start, for its loss curve."""
    recipe = plan.recipe
    check_directions(recipe, data.n_classes)
    inputs = {f.name: _learn_input(f, data.columns[f.name], recipe) for f in plan.predictors}
    encoded = EncodedRows.of(inputs, data.columns, data.n)
    problem = tune(inputs, encoded, data, plan, lambda _: on_progress(None))
    problem = constrained(problem, encoded, data, recipe)
    encoder, design, unpenalised = problem.encoder, problem.design, None
    method: Method
    if recipe.method == "none":
        order = np.array(encoder.reading_order, dtype=int)
        is_rough = not watched and recipe.ascent.solver == "auto"
        settings = replace(recipe.ascent, tolerance=ROUGH.tolerance) if is_rough else recipe.ascent
        unpenalised = fit_unpenalised(
            design, data, order[~encoder.references[order]], settings, on_progress
        )
        result = unpenalised.fit
        method = (
            "firth"
            if unpenalised.firth
            else "ridge"
            if unpenalised.ridge_stabilised
            else "maximum-likelihood"
        )
    else:
        method, from_start = recipe.method, watched or recipe.ascent.solver != "auto"
        rough = replace(recipe.ascent, tolerance=_TEST_TOLERANCE)
        result = fit(
            design,
            data.labels,
            data.n_classes,
            weights=data.weights,
            penalty=problem.penalty,
            settings=recipe.ascent if from_start else rough,
            warm_start=None if from_start else problem.start,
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
