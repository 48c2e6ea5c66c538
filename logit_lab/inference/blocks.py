"""The lines of the tables of terms, column by column, each with the step that it is given for."""

import math
from dataclasses import dataclass

import numpy as np

from logit_lab.features.encoder import Encoder
from logit_lab.features.terms import (
    Factor,
    Interaction,
    Linear,
    MissingIndicator,
    OneHot,
    Seasonal,
    SparseBlock,
    Term,
)
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.items import Item
from logit_lab.modelling.priors import spread

# For a penalised model, which may have thousands. Any other is shown whole.
_MOST_LINES = 400
_MOST_LEVELS = 40
_PERIODS = {365.25: "year", 30.0: "30 days", 7.0: "week", 1.0: "day"}


@dataclass(frozen=True)
class Line:
    slot: int
    label: str
    step: float = 1.0
    is_reference: bool = False


@dataclass(frozen=True, eq=False)
class Block:
    """One column, interacting pair, word or sparse feature. `slots` holds those not shown too."""

    name: str
    columns: tuple[str, ...]
    terms: list[Term]
    slots: np.ndarray
    lines: list[Line]

    @property
    def is_category(self) -> bool:
        return isinstance(self.terms[0], OneHot)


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
    room = _MOST_LINES / (len(fitted.classes) - 1) if fitted.estimates is None else math.inf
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
    slots, lines = fitted.slots_of(terms), []
    for number, slot in zip(
        slots.tolist(), Encoder(fitted.encoder.inputs, terms).columns, strict=True
    ):
        if isinstance(slot.term, OneHot | Seasonal | MissingIndicator):
            lines.append(Line(number, slot.level or "", is_reference=slot.is_reference))
            continue
        term = slot.term
        sides = [term.left, term.right] if isinstance(term, Interaction) else [Factor(columns[0])]
        units = [unit_of(fitted, side.column) for side in sides if side.level is None]
        per = ["per " + " × ".join(text for _, text in units)] * bool(units)
        if isinstance(term, Linear) and _is_zero_or_one(fitted, term.column) and units[0][0] == 1:
            per = ["1 against 0"]
        label = ", ".join(filter(None, [slot.level, *per]))
        lines.append(Line(number, label, math.prod(step for step, _ in units)))
    if len(lines) > _MOST_LEVELS and fitted.estimates is None and isinstance(terms[0], OneHot):
        shares = np.r_[np.inf, fitted.model.means[slots[1:]]]
        lines = [lines[i] for i in np.sort(np.argsort(-shares)[:_MOST_LEVELS])]
    return Block(" × ".join(columns), columns, terms, slots, lines)


def _is_zero_or_one(fitted: Interpretation, column: str) -> bool:
    return bool(np.isin(fitted.sample.encoded.values[column], (0, 1)).all())


def _item_blocks(fitted: Interpretation, term: SparseBlock, items: list[Item]) -> list[Block]:
    is_text = fitted.encoder.inputs[term.column].format.kind == "text"
    blocks = []
    for item in {item.slot: item for item in items}.values():
        name, label = (term.column, item.name) if is_text else (item.name, f"per {item.step:,.10g}")
        lines = [Line(item.slot, label, item.step)]
        blocks.append(Block(name, (term.column,), [term], np.array([item.slot]), lines))
    return blocks


def straight_slot(fitted: Interpretation, column: str) -> int | None:
    """The slot of a number whose whole effect is one slope."""
    span = fitted.encoder.spans.get(Linear(column))
    return None if span is None or fitted.partners(column) else span.start
