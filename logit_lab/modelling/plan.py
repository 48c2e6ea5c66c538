"""A recipe resolved for one table. Quick enough to redo at every click."""

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial

from logit_lab.columns import ColumnFormat, Profile, profile_columns
from logit_lab.columns.parsed import as_numbers
from logit_lab.findings import Finding, InputError, listed, quoted
from logit_lab.modelling.classes import define_outcome
from logit_lab.modelling.clusters import Cluster
from logit_lab.modelling.dependence import Dependence
from logit_lab.modelling.frequency_table import frequency_findings
from logit_lab.modelling.outcome import Outcome
from logit_lab.modelling.preparation import Preparation, preparation_of, prepare
from logit_lab.modelling.recipe import NO_GROUP, Recipe, WeightKind
from logit_lab.modelling.roles import Role, check_named_columns, column_roles
from logit_lab.modelling.target import propose_target, rank_targets
from logit_lab.reading import Table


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
    # False for a group that only its heading suggests: it shapes the folds, but not the errors.
    clustered: bool = True
    identifiers: tuple[str, ...] = ()  # columns that name a unit, and measure nothing
    clocks: tuple[str, ...] = ()  # dates whose trend must prove itself on later rows
    preparation: Preparation = field(default_factory=Preparation)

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


def profiled(prepared: Table, recipe: Recipe) -> dict[str, Profile]:
    """The profiles of a prepared table's columns, under the recipe's formats."""
    return profile_columns(prepared, (*preparation_of(prepared).formats, *recipe.formats))


def needs_outcome(table: Table, recipe: Recipe) -> bool:
    """Whether no outcome is chosen, and the evidence for any is too weak to propose it."""
    if recipe.target is not None:
        return False
    # A step's own column may look like an outcome, but says nothing of what the user is after.
    return bool(recipe.steps) or not rank_targets(table, profiled(table, recipe))[1]


def settle(table: Table, recipe: Recipe) -> tuple[Recipe, dict[str, Profile]]:
    """The recipe with its names matched to the table, and its outcome, group and time proposed."""
    table = prepare(table, recipe)
    recipe = _match_names(table, recipe)
    profiles = profiled(table, recipe)
    target = recipe.target or ("label" if table.sparse is not None else propose_target(profiles))
    recipe = replace(recipe, target=target)
    if recipe.weights is None and table.weights not in (None, target):
        recipe = replace(recipe, weights=table.weights, weight_kind=_weight_kind(table, profiles))
    if recipe.group is None:
        recipe = _with_group(recipe, Dependence(table, recipe, profiles).clusters())
    if recipe.time is None:
        drifting = (c.column for c in Dependence(table, recipe, profiles).clocks() if c.drift > 0)
        recipe = replace(recipe, time=recipe.test_latest or next(drifting, ""))
    return recipe, profiles


def _weight_kind(table: Table, profiles: dict[str, Profile]) -> WeightKind:
    """Of the weights that the file itself names. SPSS takes whole ones as counts."""
    weights = as_numbers(table, profiles[table.weights or ""].format).values
    return "sampling" if (weights % 1 > 0).any() else "counts"


def _with_group(recipe: Recipe, clusters: list[Cluster]) -> Recipe:
    if not clusters:
        return replace(recipe, group=NO_GROUP)
    best, name = clusters[0], clusters[0].column
    # A site's own effect can be learned, and a quantity that tells people apart is still one.
    stays = not best.identifier or (
        best.is_site and recipe.goal == "predict" and recipe.method != "none"
    )
    if not stays or recipe.use:
        return replace(recipe, group=name)
    return replace(recipe, group=name, include=(*recipe.include, name))


def make_plan(table: Table, chosen: Recipe) -> Plan:
    """Resolve a recipe. Raises InputError if it leaves no outcome or no predictor."""
    table = prepare(table, chosen)
    (recipe, profiles), preparation = settle(table, chosen), preparation_of(table)
    assert recipe.target is not None
    outcome, findings = define_outcome(table, profiles[recipe.target].format, recipe)
    roles = dict(column_roles(table, recipe, profiles))
    sources = {name for bound in preparation.steps for name in bound.step.sources}
    for name, profile in profiles.items():
        if roles[name].used or name in sources:
            findings += profile.findings
    check_named_columns(recipe, roles)
    findings += frequency_findings(table, recipe, profiles, [n for n, r in roles.items() if r.used])
    dependence = Dependence(table, recipe, profiles)
    clusters = dependence.clusters() if recipe.group else []
    is_unproven = any(c.column == recipe.group and not c.dependent for c in clusters)
    clocks = [] if chosen.time == "" else [c.column for c in dependence.clocks()]
    plan = Plan(
        chosen,
        recipe,
        outcome,
        roles,
        findings,
        clustered=bool(chosen.group) or not is_unproven,
        identifiers=tuple(c.column for c in clusters if c.identifier),
        clocks=tuple(dict.fromkeys(filter(None, [recipe.time, *clocks]))),
        preparation=preparation,
    )
    if not plan.predictors:
        aside = plan.set_aside
        raise InputError(
            f"No column is left to predict {quoted(recipe.target)} from. "
            + (f"Set aside: {listed(aside, 3)}." if aside else "The file has only that column.")
        )
    return plan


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
    for setting in ("target", "weights", "group", "test_latest", "time", "trials"):
        changes[setting] = getattr(recipe, setting) and exact(getattr(recipe, setting))
    shapes = ("curves", "no_curves", "rising", "falling", "no_interactions")
    for setting in ("use", "include", "ignore", "by", *shapes):
        changes[setting] = tuple(map(exact, getattr(recipe, setting)))
    return replace(
        recipe,
        formats=tuple(replace(format, name=exact(format.name)) for format in recipe.formats),
        reference=tuple((exact(name), level) for name, level in recipe.reference),
        units=tuple((exact(name), step) for name, step in recipe.units),
        band_edges=tuple((exact(name), edges) for name, edges in recipe.band_edges),
        interactions=tuple((exact(a), exact(b)) for a, b in recipe.interactions),
        **changes,
    )
