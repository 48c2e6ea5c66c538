"""The part that each column plays under a settled recipe, and why."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from logit_lab.columns import ColumnFormat, Profile
from logit_lab.columns.parsed import SPARSE_FEATURES, as_numbers, blanks, is_wide, parse_columns
from logit_lab.findings import Fix, InputError, counted, quoted
from logit_lab.modelling.dependence import Dependence
from logit_lab.modelling.preparation import Preparation, preparation_of
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import Table

# Past these, a column would cost an explanatory fit most of its rows or of its precision.
MAX_EXPLAIN_LEVELS = 50
MAX_EXPLAIN_BLANK_SHARE = 0.5


@dataclass(frozen=True)
class Role:
    """How a column is read, whether it is a predictor, and why."""

    format: ColumnFormat
    used: bool
    reason: str


def column_roles(
    table: Table, recipe: Recipe, profiles: dict[str, Profile]
) -> Iterator[tuple[str, Role]]:
    """Each column's role in the prepared table, under a settled recipe or one with no outcome."""
    superseded = _superseded(preparation_of(table), recipe.target or "")
    dependence, asked = Dependence(table, recipe, profiles), {*recipe.use, *recipe.include}
    is_grouped = recipe.group and recipe.target
    aliases = dependence.aliases() - asked if is_grouped else set()
    codes = {c.column for c in dependence.clusters() if c.identifier} if is_grouped else set()
    # Rows with no outcome are never trained on, so their cells say nothing of a column's use.
    target = profiles.get(recipe.target or "")
    labelled = (
        ~blanks(parse_columns(table, [target.format])[target.format.name])
        if target and target.n_missing and target.n_distinct
        else None
    )
    for name, profile in profiles.items():
        n_rows = table.n_rows
        if labelled is not None and profile.used and profile.n_missing and profile.n_distinct > 0:
            blank = blanks(parse_columns(table, [profile.format])[name])[labelled]
            profile, n_rows = replace(profile, n_missing=int(blank.sum())), len(blank)
            if blank.all():
                profile = replace(profile, used=False, reason="blank wherever the outcome is known")
        used, reason = _use_of(name, profile, recipe, n_rows)
        format = profile.format
        if used and name in superseded and name not in asked:
            used, reason = False, superseded[name]
        if used and name in aliases:
            used, reason = False, f"another ID for {quoted(recipe.group)}"
        if used and name == recipe.group and name in codes:
            format = replace(format, kind="category")
        if used and format.kind == "id":
            format = _format_of_id(table, profile)
        yield name, Role(format, used, reason)
    if table.sparse is not None and is_wide(table):
        reason = counted(len(table.sparse.indices), "sparse feature")
        yield SPARSE_FEATURES.name, Role(SPARSE_FEATURES, True, reason)


def _superseded(preparation: Preparation, target: str) -> dict[str, str]:
    """The sources of added columns, and added columns that would give the outcome away."""
    reasons: dict[str, str] = {}
    behind_target = set(preparation.roots(target))
    for step in preparation.derived:
        reasons |= dict.fromkeys(step.sources, f"replaced by {quoted(step.name)}")
        if behind_target <= set(preparation.roots(step.name)):
            reasons[step.name] = "made from the outcome"
    return reasons


def check_named_columns(recipe: Recipe, roles: dict[str, Role]) -> None:
    """A setting that names a column which cannot take it is refused, not ignored."""
    wanted: list[tuple[str, str, tuple[str, ...]]] = []
    wanted += [
        (name, "a curve", ("number", "date"))
        for name in (*recipe.curves, *recipe.rising, *recipe.falling)
    ]
    wanted += [(name, "a unit", ("number", "date")) for name, _ in recipe.units]
    if recipe.shape == "points":
        wanted += [(name, "band edges", ("number",)) for name, _ in recipe.band_edges]
    wanted += [(name, "an interaction", ()) for pair in recipe.interactions for name in pair]
    for name, what, kinds in wanted:
        role = roles[name]
        # Leaving a column out, as a fix may, takes its settings with it.
        if not role.used and name not in recipe.ignore:
            problem = f"is not a predictor ({role.reason})"
        elif role.used and kinds and role.format.kind not in kinds:
            problem = f"is read as {role.format.kind}, not as numbers"
        else:
            continue
        undone = {"no_settings_for": name}
        raise InputError(
            f"{quoted(name)} {problem}, so it cannot have {what}.", Fix("Drop that setting", undone)
        )
    if same := [first for first, second in recipe.interactions if first == second]:
        message = f"{quoted(same[0])} cannot interact with itself. Give it a curve instead."
        raise InputError(message, Fix("Drop that setting", {"no_settings_for": same[0]}))
    if recipe.time and roles[recipe.time].format.kind != "date":
        message = f"{quoted(recipe.time)} is not read as dates, so it has no latest period."
        raise InputError(message, Fix("Test without it", {"time": None, "test_latest": None}))


def _format_of_id(table: Table, profile: Profile) -> ColumnFormat:
    """How to read a column that looks like an ID but that the user wants used."""
    numbers = as_numbers(table, profile.format)
    is_quantity = not numbers.unreadable.any() and not profile.repeating_id
    return replace(profile.format, kind="number" if is_quantity else "category")


def _use_of(name: str, profile: Profile, recipe: Recipe, n_rows: int) -> tuple[bool, str]:
    if name == recipe.target:
        return False, "the outcome"
    if name == recipe.trials:
        return False, "the number of trials"
    if name == recipe.weights:
        return False, "the rows' weights"
    if name in recipe.ignore or (recipe.use and name not in (*recipe.use, *recipe.include)):
        return False, "left out by you" if profile.used else profile.reason
    if name == recipe.group and name in recipe.include:
        return True, "rows that share it stay together in one test fold"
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
