"""The part that each column plays under a recipe. Quick enough to redo at every click."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial

from logit_lab.columns import ColumnFormat, Profile, profile_columns
from logit_lab.columns.parsed import SPARSE_FEATURES, as_numbers, is_wide
from logit_lab.findings import Finding, InputError, counted, listed, quoted
from logit_lab.modelling.outcome import Outcome, define_outcome, propose_target
from logit_lab.modelling.recipe import NO_GROUP, Recipe
from logit_lab.reading import Table

# Past these, a column would cost an explanatory fit most of its rows or of its precision.
MAX_EXPLAIN_LEVELS = 50
MAX_EXPLAIN_BLANK_SHARE = 0.5
# An ID with this many rows each is a site or a shop, whose own effect can be learned.
SITE_ROWS = 20


@dataclass(frozen=True)
class Role:
    """How a column is read, whether it is a predictor, and why."""

    format: ColumnFormat
    used: bool
    reason: str


@dataclass(frozen=True)
class Sampling:
    """The columns that give the rows' weights and groups, in training and in any test."""

    weights: ColumnFormat | None
    are_counts: bool
    group: ColumnFormat | None


@dataclass(frozen=True)
class Plan:
    """A recipe resolved for one table.

    `chosen` is the user's own. `recipe` has the file's spellings, and the proposals filled in.
    """

    chosen: Recipe
    recipe: Recipe
    outcome: Outcome
    roles: dict[str, Role]
    findings: list[Finding]

    @property
    def clustered(self) -> bool:
        """A group that was only proposed shapes the folds, and leaves standard errors as in R."""
        return bool(self.chosen.group)

    @property
    def sampling(self) -> Sampling:
        weights, group = (
            self.roles[name].format if name else None
            for name in (self.recipe.weights, self.recipe.group)
        )
        return Sampling(weights, self.recipe.weight_kind == "counts", group)

    @property
    def predictors(self) -> list[ColumnFormat]:
        return [role.format for role in self.roles.values() if role.used]

    @property
    def set_aside(self) -> list[str]:
        """The unused columns but for the outcome, each with its reason."""
        return [
            f"{quoted(name)} ({role.reason})"
            for name, role in self.roles.items()
            if not role.used and name != self.outcome.name
        ]


def settle(table: Table, recipe: Recipe) -> tuple[Recipe, dict[str, Profile]]:
    """The recipe with its names matched to the table, and its outcome and group proposed."""
    recipe = _match_names(table, recipe)
    profiles = profile_columns(table, recipe.formats)
    target = recipe.target or ("label" if table.sparse is not None else propose_target(profiles))
    group = recipe.group
    if group is None:
        spoken_for = {target, *recipe.use, *recipe.include}
        repeating = (n for n, p in profiles.items() if p.repeating_id and n not in spoken_for)
        group = next(repeating, NO_GROUP)
        predicts = recipe.goal == "predict" and recipe.method != "none" and not recipe.use
        if group and predicts and table.n_rows >= SITE_ROWS * profiles[group].n_distinct:
            recipe = replace(recipe, include=(*recipe.include, group))
    return replace(recipe, target=target, group=group), profiles


def make_plan(table: Table, chosen: Recipe) -> Plan:
    """Resolve a recipe. Raises InputError if it leaves no outcome or no predictor."""
    recipe, profiles = settle(table, chosen)
    assert recipe.target is not None
    outcome, findings = define_outcome(table, profiles[recipe.target].format, recipe)
    roles = dict(column_roles(table, recipe, profiles))
    for name, profile in profiles.items():
        if roles[name].used:
            findings += profile.findings
    plan = Plan(chosen, recipe, outcome, roles, findings)
    if not plan.predictors:
        aside = plan.set_aside
        raise InputError(
            f"No column is left to predict {quoted(recipe.target)} from. "
            + (f"Set aside: {listed(aside, 3)}." if aside else "The file has only that column.")
        )
    return plan


def column_roles(
    table: Table, recipe: Recipe, profiles: dict[str, Profile]
) -> Iterator[tuple[str, Role]]:
    """Each column's role under a settled recipe."""
    for name, profile in profiles.items():
        used, reason = _use_of(name, profile, recipe, table.n_rows)
        format = profile.format
        if used and format.kind == "id":
            format = _format_of_id(table, profile)
        yield name, Role(format, used, reason)
    if table.sparse is not None and is_wide(table):
        reason = counted(len(table.sparse.indices), "sparse feature")
        yield SPARSE_FEATURES.name, Role(SPARSE_FEATURES, True, reason)


def _format_of_id(table: Table, profile: Profile) -> ColumnFormat:
    """How to read a column that looks like an ID but that the user wants used."""
    numbers = as_numbers(table, profile.format)
    is_quantity = not numbers.unreadable.any() and not profile.repeating_id
    return replace(profile.format, kind="number" if is_quantity else "category")


def _use_of(name: str, profile: Profile, recipe: Recipe, n_rows: int) -> tuple[bool, str]:
    if name == recipe.target:
        return False, "the outcome"
    if name == recipe.weights:
        return False, "the rows' weights"
    if name in recipe.ignore or (recipe.use and name not in (*recipe.use, *recipe.include)):
        return False, "left out by you" if profile.used else profile.reason
    if name == recipe.group and name in recipe.include:
        return True, "a category whose rows stay together in one test fold"
    if name in recipe.use or name in recipe.include:
        return True, profile.reason if profile.used else "chosen by you"
    if name == recipe.group:
        return False, "keeps rows that belong together in one test fold"
    if profile.used and recipe.goal == "explain":
        if profile.format.kind == "text":
            return False, "free text has no odds ratio"
        if profile.n_distinct > 1 and profile.n_missing > MAX_EXPLAIN_BLANK_SHARE * n_rows:
            return False, "blank in most rows, which an explanation would have to leave out"
        if profile.format.kind == "category" and profile.n_distinct > MAX_EXPLAIN_LEVELS:
            return False, f"{profile.n_distinct:,} categories are too many to explain"
    return profile.used, profile.reason


def exact_name(table: Table, name: str) -> str:
    """A column's name as the file spells it."""
    column = table.find(name)
    if column is not None and column.name in table.columns:
        return column.name
    close = get_close_matches(name, list(table.columns)[:1000], n=1)
    hint = f"Its columns are {listed([quoted(known) for known in table.columns], 12)}."
    raise InputError(
        f"{quoted(table.name)} has no column {quoted(name)}. "
        + (f"Did you mean {quoted(close[0])}?" if close else hint)
    )


def _match_names(table: Table, recipe: Recipe) -> Recipe:
    exact = partial(exact_name, table)
    changes: dict = {}
    for field in ("target", "weights", "group", "test_latest", "time"):
        changes[field] = getattr(recipe, field) and exact(getattr(recipe, field))
    for field in ("use", "include", "ignore", "curves", "no_curves", "no_interactions"):
        changes[field] = tuple(map(exact, getattr(recipe, field)))
    return replace(
        recipe,
        formats=tuple(replace(format, name=exact(format.name)) for format in recipe.formats),
        reference=tuple((exact(name), level) for name, level in recipe.reference),
        units=tuple((exact(name), step) for name, step in recipe.units),
        interactions=tuple((exact(a), exact(b)) for a, b in recipe.interactions),
        **changes,
    )
