"""The lines of the tables of terms, column by column, each with the step that it is given for."""

import math
from dataclasses import dataclass

import numpy as np

from logit_lab.features.factors import Clip
from logit_lab.features.sample import spread
from logit_lab.features.terms import (
    Linear,
    OneHot,
    SparseBlock,
    Term,
)
from logit_lab.inference.interpretation import Interpretation, TermGroup
from logit_lab.inference.items import Item

# For a penalised model, which may have thousands. Any other is shown whole.
_MOST_LINES = 400
_MOST_LEVELS = 40
_PERIODS = {365.25: "year", 30.0: "30 days", 7.0: "week", 1.0: "day"}


@dataclass(frozen=True)
class Line:
    """One design column's line in a table: its ratio is given for a rise of `step`."""

    index: int
    label: str
    step: float = 1.0
    is_reference: bool = False


@dataclass(frozen=True, eq=False)
class Block(TermGroup):
    """A group of terms as the tables show it. `lines` may leave some of its `indices` out."""

    name: str
    lines: list[Line]


def unit_of(fitted: Interpretation, column: str) -> tuple[float, str]:
    """The user's step; else 1, unless a step of 1 is far too small or too large to read."""
    is_date = fitted.encoder.inputs[column].format.kind == "date"
    step = dict(fitted.recipe.units).get(column, 0.0)
    if not 0 < step < math.inf:
        step = _readable_step(fitted, column, is_date)
    text = f"{step:,.10g}"
    return step, _PERIODS.get(step, f"{text} days") if is_date else text


def _readable_step(fitted: Interpretation, column: str, is_date: bool) -> float:
    size = spread(fitted.training.encoded.values[column])
    if is_date:
        return next((days for days in _PERIODS if days <= 2 * size), 1.0)
    if size >= 50:
        return 10.0 ** math.floor(math.log10(size))
    # A fraction of a step would mean nothing for whole numbers.
    if size < 0.2 and (fitted.sample.encoded.values[column] % 1).any():
        return 10.0 ** math.floor(math.log10(size) + 0.3)
    return 1.0


def table_blocks(fitted: Interpretation, items: dict[str, list[Item]]) -> list[Block]:
    """In the table's order. Where there are too many, those that matter most."""
    groups = {columns: terms for columns, terms in fitted.terms_by_columns.items() if terms}
    room = _MOST_LINES / (len(fitted.classes) - 1) if fitted.inference is None else math.inf
    if fitted.encoder.width > room:
        ranked = sorted(groups, key=lambda names: -min(fitted.importance[name] for name in names))
    else:
        ranked = list(groups)
    made = {}
    for columns in ranked:
        if room <= 0:
            break
        terms = groups[columns]
        if isinstance(terms[0], SparseBlock):
            made[columns] = _item_blocks(fitted, terms[0], items[columns[0]])
        else:
            made[columns] = [_block(fitted, columns, terms)]
        room -= sum(len(block.lines) for block in made[columns])
    return [block for columns in groups for block in made.get(columns, [])]


def _block(fitted: Interpretation, columns: tuple[str, ...], terms: list[Term]) -> Block:
    indices, lines = fitted.indices_of(terms), []
    described = (column for term in terms for column in term.describe(fitted.encoder.inputs))
    for index, column in zip(indices.tolist(), described, strict=True):
        numbers = [f.column for f in column.term.factors(0) if isinstance(f, Clip)]
        units = [unit_of(fitted, name) for name in numbers]
        per = ["per " + " × ".join(text for _, text in units)] * bool(units)
        if column.term == Linear(columns[0]) and _is_zero_or_one(fitted, columns[0]):
            per = ["1 against 0"] if units[0][0] == 1 else per
        label = ", ".join(filter(None, [column.level, *per]))
        step = math.prod((step for step, _ in units), start=1.0)
        lines.append(Line(index, label, step, column.is_reference))
    if len(lines) > _MOST_LEVELS and fitted.inference is None and isinstance(terms[0], OneHot):
        shares = np.r_[np.inf, fitted.model.means[indices[1:]]]
        lines = [lines[i] for i in np.sort(np.argsort(-shares)[:_MOST_LEVELS])]
    return Block(columns, terms, indices, " × ".join(columns), lines)


def _is_zero_or_one(fitted: Interpretation, column: str) -> bool:
    return bool(np.isin(fitted.sample.encoded.values[column], (0, 1)).all())


def _item_blocks(fitted: Interpretation, term: SparseBlock, items: list[Item]) -> list[Block]:
    is_text = fitted.encoder.inputs[term.column].format.kind == "text"
    blocks = []
    for item in {item.index: item for item in items}.values():
        name, label = (term.column, item.name) if is_text else (item.name, f"per {item.step:,.10g}")
        lines = [Line(item.index, label, item.step)]
        blocks.append(Block((term.column,), [term], np.array([item.index]), name, lines))
    return blocks


def linear_index(fitted: Interpretation, column: str) -> int | None:
    """The index of a number whose whole effect is one slope."""
    span = fitted.encoder.spans.get(Linear(column))
    return None if span is None or fitted.partners(column) else span.start
