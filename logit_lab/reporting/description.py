"""What was trained on what, as sentences and tables."""

from dataclasses import fields

from logit_lab.columns import ColumnFormat
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.splitters import (
    CrossValidation,
    ForwardInTime,
    LabelledFile,
    LatestPeriod,
)
from logit_lab.features.terms import Seasonal, Spline
from logit_lab.findings import counted, date_text, listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.steps import Step
from logit_lab.reporting.grid import Columns, Grid
from logit_lab.reporting.preparation import step_sentence

# These are stated on their own.
_UNLISTED = ("ascent", "cutoff", "reading", "test_reading")
METHOD_NAMES = {
    "maximum-likelihood": "plain maximum likelihood",
    "firth": "Firth's penalised likelihood",
    "ridge": "a ridge penalty",
    "lasso": "a lasso penalty",
    "elastic-net": "an elastic-net penalty",
}
_UNTESTED = "that had no known class or were filtered out"


def testing_phrase(evaluation: Evaluation) -> str:
    """How the rows were held out, to follow "tested by"."""
    match evaluation.splitter:
        case CrossValidation(n_folds, n_repeats, group, has_copies):
            text = f"{n_folds}-fold stratified cross-validation"
            text += f", repeated {n_repeats} times" * (n_repeats > 1)
            together = f"the rows of each {quoted(group)}" if group else "copies of a row"
            return text + f", with {together} kept together" * bool(group or has_copies)
        case LatestPeriod(column, first_day, group):
            period = f"the latest period ({quoted(column)} from {date_text(first_day)})"
            apart = f" with another {quoted(group)}" * bool(group)
            return f"{period}, with a model of the earlier rows{apart}"
        case ForwardInTime(column, first_day, periods):
            span = (
                f"{counted(len(periods), 'period')} of {quoted(column)} from {date_text(first_day)}"
            )
            return f"forward validation on {span}, each with a model of the rows before it"
        case LabelledFile(n_unlabelled):
            less = f", less {counted(n_unlabelled, 'row')} {_UNTESTED}" * bool(n_unlabelled)
            return f"the file {quoted(evaluation.table.name)}{less}"


def training_sentence(model: Model) -> str:
    """The rows, the method and the shape."""
    rows = counted(sum(model.class_counts), "trial" if model.outcome.trials else "row")
    name = "ordinal (proportional-odds) model" if model.is_ordinal else "model"
    method = METHOD_NAMES[model.method]
    return f"The {name} learned from {rows}, with {method}. {shape_sentence(model)}"


def shape_sentence(model: Model) -> str:
    """What was added to one straight term for each column."""
    if model.points:
        return "It is a points score: its bands and whole points are the model."
    curved = [quoted(term.column) for term in model.encoder.terms_of(Spline)]
    pairs = dict.fromkeys(term.sources for term in model.encoder.terms if len(term.sources) > 1)
    parts = [f"The effect of {listed(curved, 12)} is a curve, not a straight line."] * bool(curved)
    for term in model.encoder.terms_of(Seasonal):
        parts.append(f"The {term.cycle} of {quoted(term.column)} has an effect of its own.")
    if pairs:
        named = listed([f"{quoted(left)} with {quoted(right)}" for left, right in pairs], 12)
        parts.append(f"These columns change each other's effect (interactions): {named}.")
    if not parts:
        tried = ": no curve or interaction clearly improved it" * model.recipe.searches_terms
        return f"The model is straight{tried}."
    return " ".join(parts)


def columns_grid(plan: Plan) -> Grid:
    """Each column's kind and role."""
    roles = plan.roles.values()
    columns: Columns = {
        "Column": list(plan.roles),
        "Read as": [role.format.kind for role in roles],
        "Used": ["yes" if role.used else "no" for role in roles],
        "Why": [role.reason for role in roles],
    }
    return Grid("Columns", columns)


def changed_settings(recipe: Recipe) -> dict[str, str]:
    """The settings that differ from the defaults."""
    changed = {}
    for settings in (recipe, recipe.ascent):
        for field in fields(settings):
            value = getattr(settings, field.name)
            if field.name not in _UNLISTED and value not in (
                "",
                getattr(type(settings)(), field.name),
            ):
                is_open = field.name in ("impute", "ordered") and not value
                changed[field.name.replace("_", " ")] = "yes" if is_open else _setting_text(value)
    return changed


def _setting_text(value: object, separator: str = ", ") -> str:
    if isinstance(value, Step):
        return step_sentence(value).removesuffix(".")
    if isinstance(value, tuple):
        separator = ", " if all(isinstance(part, float) for part in value) else separator
        return separator.join(_setting_text(part, ": ") for part in value)
    if isinstance(value, ColumnFormat):
        missing = f" with {listed(value.missing)} missing" * bool(value.missing)
        return f"{value.name} as {value.kind}{missing}"
    return f"{value:g}" if isinstance(value, float) else str(value)
