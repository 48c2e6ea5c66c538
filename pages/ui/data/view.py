"""The session's table and recipe, resolved as far as they can be, for the Data page."""

from dataclasses import dataclass

from logit_lab.columns import Profile
from logit_lab.findings import InputError
from logit_lab.modelling.plan import Plan, make_plan, needs_outcome, profiled, settle
from logit_lab.modelling.preparation import prepare
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.roles import Role, column_roles
from logit_lab.reading import Table


@dataclass(frozen=True, eq=False)
class View:
    """The prepared table under a settled recipe, whose target is None while it must be asked for.

    There is no `plan` then, nor while an `error` refuses the recipe.
    """

    table: Table
    recipe: Recipe
    profiles: dict[str, Profile]
    roles: dict[str, Role]
    plan: Plan | None = None
    error: InputError | None = None

    @classmethod
    def of(cls, given: Table, chosen: Recipe) -> "View":
        """Raises InputError if a step cannot be done."""
        table, error = prepare(given, chosen), None
        if needs_outcome(table, chosen):
            recipe, profiles = chosen, profiled(table, chosen)
        else:
            recipe, profiles = settle(table, chosen)
            try:
                plan = make_plan(table, recipe)
                return cls(table, recipe, profiles, plan.roles, plan)
            except InputError as refusal:
                error = refusal
        return cls(
            table, recipe, profiles, dict(column_roles(table, recipe, profiles)), None, error
        )
