"""Two numeric columns of the user's table, as points to learn from."""

from dataclasses import replace

import numpy as np

from logit_lab.columns import Numbers
from logit_lab.columns.parsed import SPARSE_FEATURES
from logit_lab.features.sample import sample_rows
from logit_lab.findings import InputError, counted, quoted
from logit_lab.modelling.dataset import training_set
from logit_lab.modelling.plan import Plan
from logit_lab.reading import Table
from logit_lab.tutorial.points import Points

MOST_ROWS = 1_000


def numeric_columns(plan: Plan) -> list[str]:
    """The columns that can be an axis, with those that the model uses first."""
    names = [
        name
        for name, role in plan.roles.items()
        if role.format.kind == "number"
        and role.format != SPARSE_FEATURES
        and name not in (plan.outcome.name, plan.recipe.weights)
    ]
    if len(names) < 2:
        raise InputError(
            "The charts need two columns of numbers besides the outcome, and your file has "
            f"{'only ' + quoted(names[0]) if names else 'none'}. Pick other data to watch."
        )
    return sorted(names, key=lambda name: not plan.roles[name].used)


def upload_points(table: Table, plan: Plan, names: tuple[str, str], positive: int) -> Points:
    """Class number `positive` against all the others."""
    if names[0] == names[1]:
        raise InputError(f"Both axes are {quoted(names[0])}. Pick two different columns.")
    roles = {name: replace(role, used=name in names) for name, role in plan.roles.items()}
    data, _ = training_set(table, replace(plan, roles=roles))
    columns = [data.columns[name] for name in names]
    xy = np.column_stack([column.values for column in columns if isinstance(column, Numbers)])
    labels = (data.labels == positive).astype(int)

    whole = np.flatnonzero(np.isfinite(xy).all(axis=1))
    classes = plan.outcome.classes
    other = classes[1 - positive] if len(classes) == 2 else f"not {classes[positive]}"
    pair = other, classes[positive]
    members = [whole[labels[whole] == label] for label in (0, 1)]
    for name, rows in zip(pair, members, strict=True):
        if not len(rows):
            raise InputError(
                f"No row of class {quoted(name)} has a number in both {quoted(names[0])} and "
                f"{quoted(names[1])}. Pick other columns."
            )
    # Sampling each class in proportion keeps a rare one from vanishing.
    shares = [max(1, round(MOST_ROWS * len(rows) / len(whole))) for rows in members]
    picks = [rows[sample_rows(len(rows), most)] for rows, most in zip(members, shares, strict=True)]
    kept = np.sort(np.concatenate(picks))

    about = f"{counted(len(whole), 'row')} of {quoted(table.name)}"
    about = f"A random {len(kept):,} of {about}" if len(kept) < len(whole) else about
    about += f", by {quoted(plan.outcome.name)}."
    if len(whole) < data.n:
        about += f" Left out for blanks: {counted(data.n - len(whole), 'row')}."
    if data.weights is not None:
        about += " Sampling weights are not used here."
    return Points(xy[kept], labels[kept], about, names, pair)
