"""Adding a preparation step to a recipe, or taking one out, so that its other choices still fit."""

from collections.abc import Sequence
from dataclasses import replace

from logit_lab.columns import label_key
from logit_lab.columns.labels import BLANK_KEYS
from logit_lab.findings import InputError
from logit_lab.modelling.carry_over import Carried, carry_over
from logit_lab.modelling.preparation import prepare
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.steps import Derived, NotYetKnown, Recode, Step
from logit_lab.reading import Table
from logit_lab.reading.names import tidy


def merge_levels(column: str, levels: Sequence[str], chosen: Sequence[str], name: str) -> Recode:
    """The step that gives the `chosen` levels one name. By default it lists their old ones."""
    if not chosen or (len(chosen) == 1 and not name.strip()):
        raise InputError("Choose categories to merge, or choose one and give it a new name.")
    name = tidy(name) or " or ".join(chosen)
    joined = {*chosen, *(level for level in levels if label_key(level) == label_key(name))}
    name = "" if label_key(name) in BLANK_KEYS else name
    return Recode(column, tuple((level, name if level in joined else level) for level in levels))


def order_levels(column: str, levels: Sequence[str], first: Sequence[str]) -> Recode:
    """The step that puts these levels first, and the others after them as they were."""
    if not first:
        raise InputError("Choose the categories in the order that you want.")
    return Recode(column, tuple((level, level) for level in dict.fromkeys((*first, *levels))))


def with_step(table: Table, recipe: Recipe, step: Step) -> Recipe:
    """The recipe with one more step. Raises InputError if that cannot be done to the table."""
    steps = (*recipe.steps, step)
    if isinstance(step, Recode):
        recipe = _relabelled(_as_category(recipe, step.column), step.column, dict(step.levels))
        last = recipe.steps[-1] if recipe.steps else None
        if isinstance(last, Recode) and last.column == step.column:
            steps = (*recipe.steps[:-1], _composed(last, step))
    elif isinstance(step, NotYetKnown):
        recipe = _relabelled(recipe, step.column, dict.fromkeys(step.levels, ""))
    elif isinstance(step, Derived):
        for name in step.sources:
            recipe = recipe.mended({"no_settings_for": name})
        recipe = replace(recipe, include=tuple(n for n in recipe.include if n not in step.sources))
        if recipe.use:
            use = (name for name in recipe.use if name not in step.sources)
            recipe = replace(recipe, use=(*use, step.name))
    recipe = replace(recipe, steps=steps)
    prepare(table, recipe)
    return recipe


def without_step(table: Table, recipe: Recipe, position: int) -> Carried:
    """The recipe less one step, and less the later steps and settings that rested on it."""
    step = recipe.steps[position]
    recipe = replace(recipe, steps=(*recipe.steps[:position], *recipe.steps[position + 1 :]))
    if isinstance(step, Recode):
        news = [new for _, new in step.levels]
        renamed = {new: old for old, new in step.levels if news.count(new) == 1}
        recipe = _relabelled(recipe, step.column, renamed)
    # Without the outcome, if that was the step's own column.
    undecided = replace(recipe, target=None, positive=None, classes=(), split_at=None)
    undecided = replace(undecided, ordered=None, at_least=None, trials=None)
    return carry_over(recipe, table) or carry_over(undecided, table) or Carried(recipe, Recipe())


def _composed(first: Recode, second: Recode) -> Recode:
    """One step with the effect of both."""
    waiting, levels = dict(first.levels), []
    for middle, new in second.levels:
        olds = [old for old, name in waiting.items() if name == middle]
        levels += [(old, new) for old in olds or [middle] * (middle not in dict(first.levels))]
        for old in olds:
            del waiting[old]
    return Recode(first.column, (*levels, *waiting.items()))


def _as_category(recipe: Recipe, column: str) -> Recipe:
    formats = (replace(f, kind="category") if f.name == column else f for f in recipe.formats)
    return replace(
        recipe,
        formats=tuple(formats),
        curves=tuple(name for name in recipe.curves if name != column),
        rising=tuple(name for name in recipe.rising if name != column),
        falling=tuple(name for name in recipe.falling if name != column),
        units=tuple(pair for pair in recipe.units if pair[0] != column),
        split_at=None if column == recipe.target else recipe.split_at,
    )


def _relabelled(recipe: Recipe, column: str, new: dict[str, str]) -> Recipe:
    """With the settings that name the column's levels under their new labels. "" is none."""

    def one(label: str | None) -> str | None:
        return label and (new.get(label, label) or None)

    def each(labels: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(one, labels))))

    levels = ((name, one(level) if name == column else level) for name, level in recipe.reference)
    recipe = replace(recipe, reference=tuple((name, level) for name, level in levels if level))
    if column != recipe.target:
        return recipe
    return replace(
        recipe,
        positive=one(recipe.positive),
        at_least=one(recipe.at_least),
        classes=each(recipe.classes),
        ordered=recipe.ordered and each(recipe.ordered),
    )
