"""A Recipe as JSON. The keys are its field names, which saved files therefore fix."""

from dataclasses import asdict
from typing import Any, get_type_hints

import msgspec

from logit_lab.findings import InputError
from logit_lab.modelling import cutoff_rules as rules
from logit_lab.modelling.recipe import Recipe

_RULES: dict[str, Any] = {
    "fixed": rules.Fixed,
    "costs": rules.ErrorCosts,
    "action": rules.Action,
    "capacity": rules.Capacity,
    "recall": rules.Recall,
    "precision": rules.Precision,
    "balanced": rules.Balanced,
}


class UnknownSetting(ValueError):
    """A stored setting that this release does not have."""


def settings_of(recipe: Recipe) -> dict[str, Any]:
    """The recipe as plain values."""
    rule = next(name for name, kind in _RULES.items() if isinstance(recipe.cutoff, kind))
    cutoff = {"rule": rule, **asdict(recipe.cutoff)}
    return asdict(recipe) | {"cutoff": cutoff, "steps": msgspec.to_builtins(recipe.steps)}


def recipe_from(settings: Any, strict: bool = False) -> Recipe:
    """The recipe of stored settings. One that is absent takes its default.

    So does an unknown or unsound one, unless `strict`: then it raises ValueError.
    """
    kinds, choices = get_type_hints(Recipe), {}
    for name, stored in settings.items() if isinstance(settings, dict) else ():
        try:
            kind = _RULES[stored["rule"]] if name == "cutoff" else kinds[name]
            choices[name] = msgspec.convert(stored, kind)
        except (KeyError, TypeError, ValueError, InputError) as error:
            if strict:
                raise (ValueError if name in kinds else UnknownSetting)(name) from error
    return Recipe(**choices)
