"""A Recipe as JSON. The keys are its field names, which saved files therefore fix."""

from contextlib import suppress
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


def settings_of(recipe: Recipe) -> dict[str, Any]:
    """The recipe as plain values."""
    rule = next(name for name, kind in _RULES.items() if isinstance(recipe.cutoff, kind))
    return asdict(recipe) | {"cutoff": {"rule": rule, **asdict(recipe.cutoff)}}


def recipe_from(settings: Any) -> Recipe:
    """The recipe of stored settings. One that is absent, unknown or unsound takes its default."""
    choices = {}
    for name, kind in get_type_hints(Recipe).items():
        with suppress(KeyError, TypeError, ValueError, InputError):
            stored = settings[name]
            choices[name] = msgspec.convert(
                stored, _RULES[stored["rule"]] if name == "cutoff" else kind
            )
    return Recipe(**choices)
