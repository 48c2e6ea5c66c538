"""What was trained on what, as sentences and tables."""

from dataclasses import fields

from logit_lab.columns import ColumnFormat
from logit_lab.features.terms import Interaction, Seasonal, Spline, columns_of
from logit_lab.findings import counted, listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.plan import Plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.reporting.grid import Columns, Grid

METHOD_NAMES = {
    "maximum-likelihood": "plain maximum likelihood",
    "firth": "Firth's penalised likelihood",
    "ridge": "a ridge penalty",
    "lasso": "a lasso penalty",
    "elastic-net": "an elastic-net penalty",
}


def training_sentence(model: Model) -> str:
    rows = counted(sum(model.class_counts), "row")
    return (
        f"The model learned from {rows}, with {METHOD_NAMES[model.method]}. {shape_sentence(model)}"
    )


def shape_sentence(model: Model) -> str:
    """What was added to one straight term for each column."""
    terms = model.encoder.terms
    curved = [quoted(term.column) for term in terms if isinstance(term, Spline)]
    pairs = dict.fromkeys(columns_of(term) for term in terms if isinstance(term, Interaction))
    parts = (
        [f"The effect of {listed(curved, 12)} is a curve, not a straight line."] if curved else []
    )
    for term in terms:
        if isinstance(term, Seasonal):
            parts.append(f"The {term.cycle} of {quoted(term.column)} has an effect of its own.")
    if pairs:
        named = listed([f"{quoted(left)} with {quoted(right)}" for left, right in pairs], 12)
        parts.append(f"These columns change each other's effect (interactions): {named}.")
    if not parts:
        tried = ": no curve or interaction clearly improved it" * model.recipe.searches_terms
        return f"The model is straight{tried}."
    return " ".join(parts)


def columns_grid(plan: Plan) -> Grid:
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
            if field.name != "ascent" and value not in ("", getattr(type(settings)(), field.name)):
                changed[field.name.replace("_", " ")] = _setting_text(value)
    return changed


def _setting_text(value: object, separator: str = ", ") -> str:
    if isinstance(value, tuple):
        return separator.join(_setting_text(part, ": ") for part in value)
    if isinstance(value, ColumnFormat):
        missing = f" with {listed(value.missing)} missing" * bool(value.missing)
        return f"{value.name} as {value.kind}{missing}"
    return f"{value:g}" if isinstance(value, float) else str(value)
