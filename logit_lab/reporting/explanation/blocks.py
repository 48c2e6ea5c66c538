"""The lines of the tables of terms, column by column, each with the step that it is given for."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from logit_lab.columns.formats import PERCENT
from logit_lab.columns.typed import in_words
from logit_lab.features.encoders import CategoryEncoder, ChoicesEncoder
from logit_lab.features.factors import Clip, Indicator
from logit_lab.features.sample import sampled, spread
from logit_lab.features.terms import (
    DesignColumn,
    Interaction,
    Linear,
    MissingIndicator,
    OneHot,
    SparseBlock,
    Spline,
    Surface,
    Term,
)
from logit_lab.findings import listed
from logit_lab.inference.coefficients import Coefficient
from logit_lab.inference.comparisons import tail_values
from logit_lab.inference.contrasts import (
    Contrast,
    contrast_between,
    estimate,
    is_straight,
    slope_contrast,
)
from logit_lab.inference.interpretation import Interpretation, TermGroup
from logit_lab.inference.items import Item
from logit_lab.reporting.explanation.wording import number_text
from logit_lab.reporting.level_order import level_ranks

# For a penalised model, which may have thousands. Any other is shown whole.
_MOST_LINES = 400
_MOST_LEVELS = 40
_HEAVY_TAIL = 20
_PERIODS = {365.25: "year", 30.0: "30 days", 7.0: "week", 1.0: "day"}


@dataclass(frozen=True)
class Line:
    """One design column's line in a table: its ratio is given for a rise of `step`.

    A line with a `contrast` gives that in place of its own coefficient. `at` names the values of
    other columns at which it holds.
    """

    index: int
    label: str
    step: float = 1.0
    is_reference: bool = False
    contrast: Contrast | None = None
    at: str = ""

    @property
    def text(self) -> str:
        return f"{self.label}, at {self.at}" if self.at else self.label

    def ratio(self, fitted: Interpretation, k: int) -> Coefficient | None:
        """The line's adjusted log odds ratio, for the class after the k-th."""
        found = estimate(fitted, {self.index: 1.0} if self.contrast is None else self.contrast, k)
        return found and found.per(self.step)


@dataclass(frozen=True, eq=False)
class Block(TermGroup):
    """A group of terms as the tables show it. `lines` may leave some of its `indices` out.

    `lines` are its coefficients, and `ratios` its odds ratios. `title` uses variable labels.
    """

    name: str
    lines: list[Line]
    ratios: list[Line]
    title: str


def has_overall_test(fitted: Interpretation, block: Block) -> bool:
    """True of a category or a column of several coefficients, unless an interaction contains it."""
    several = len(block.indices) > 1 or len(fitted.logits) > 1
    contained = len(block.columns) == 1 and fitted.partners(block.columns[0])
    return fitted.inference is not None and several and not contained


def value_text(fitted: Interpretation, column: str, value: float) -> str:
    """A level, a date, or a number to as many digits as tell the column's values apart."""
    input = fitted.encoder.inputs[column]
    if input.kind != "number":
        return input.show(value)
    if input.format.notation == "time":
        return in_words(value, input.format)
    step = unit_of(fitted, column)[0]
    digits = max(int(np.log10(abs(value) / step + 1)) + 3, 3)
    if input.format.unit == PERCENT:
        return f"{number_text(100 * value + 0.0, digits)}%"
    return number_text(value + 0.0, digits)


def typical_text(fitted: Interpretation, column: str) -> str:
    """A column's median or commonest level."""
    input = fitted.encoder.inputs[column]
    return input.show(input.typical_row()[0])


# Every value that is put into words asks for its column's step, which takes two sorts.
_STEPS: WeakKeyDictionary[Interpretation, dict[str, float]] = WeakKeyDictionary()


def unit_of(fitted: Interpretation, column: str) -> tuple[float, str]:
    """The user's step; else 1, unless a step of 1 is far too small or too large to read."""
    is_date = fitted.encoder.inputs[column].format.kind == "date"
    step = dict(fitted.recipe.units).get(column, 0.0)
    if not 0 < step < math.inf:
        known = _STEPS.setdefault(fitted, {})
        step = known[column] = known.get(column) or _readable_step(fitted, column, is_date)
    text = f"{step:,.10g}"
    if fitted.encoder.inputs[column].format.notation == "time":
        text += " hour" + "s" * (step != 1)
    elif fitted.encoder.inputs[column].format.unit == PERCENT:
        text = f"{100 * step:,.10g} percentage point" + "s" * (step != 0.01)
    return step, _PERIODS.get(step, f"{text} days") if is_date else text


def _readable_step(fitted: Interpretation, column: str, is_date: bool) -> float:
    values = sampled(fitted.encoded.values[column])
    # A few huge values must not set the step for all the rest.
    size, quartiles = (
        spread(fitted.encoded.values[column]),
        np.ptp(np.quantile(values, [0.25, 0.75])),
    )
    size = float(quartiles) if 0 < _HEAVY_TAIL * quartiles < size else size
    if is_date:
        return next((days for days in _PERIODS if days <= 2 * size), 1.0)
    if size >= 50:
        return 10.0 ** math.floor(math.log10(size))
    # A fraction of a step would mean nothing for whole numbers.
    if size < 0.2 and (fitted.sample.encoded.values[column] % 1).any():
        return 10.0 ** math.floor(math.log10(size) + 0.3)
    return 1.0


def table_blocks(
    fitted: Interpretation, items: dict[str, list[Item]], titles: Mapping[str, str] | None = None
) -> list[Block]:
    """In the table's order. Where there are too many, those that matter most."""
    titles = {name: name for name in fitted.encoder.inputs} | dict(titles or {})
    groups = {columns: terms for columns, terms in fitted.terms_by_columns.items() if terms}
    room = _MOST_LINES / len(fitted.logits) if fitted.inference is None else math.inf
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
            made[columns] = _item_blocks(fitted, terms[0], items[columns[0]], titles[columns[0]])
        else:
            made[columns] = [_block(fitted, columns, terms, titles)]
        room -= sum(len(block.ratios if columns[1:] else block.lines) for block in made[columns])
    return [block for columns in groups for block in made.get(columns, [])]


def _block(
    fitted: Interpretation, columns: tuple[str, ...], terms: list[Term], titles: Mapping[str, str]
) -> Block:
    indices, lines, bases = fitted.indices_of(terms), [], _base_levels(fitted, terms)
    described = (column for term in terms for column in term.describe(fitted.encoder.inputs))
    for index, column in zip(indices.tolist(), described, strict=True):
        numbers = [f.column for f in column.term.factors(0) if isinstance(f, Clip)]
        units = [unit_of(fitted, name) for name in numbers]
        per = ["per " + " × ".join(text for _, text in units)] * bool(units)
        if column.term == Linear(columns[0]) and _is_zero_or_one(fitted, columns[0]):
            per = ["1 against 0"] if units[0][0] == 1 else per
        label = ", ".join(filter(None, [_level_text(fitted, column, bases), *per]))
        step = math.prod((step for step, _ in units), start=1.0)
        lines.append(Line(index, label, step, column.is_reference))
    if len(lines) > _MOST_LEVELS and fitted.inference is None and isinstance(terms[0], OneHot):
        shares = np.r_[np.inf, fitted.model.means[indices[1:]]]
        lines = [lines[i] for i in np.sort(np.argsort(-shares)[:_MOST_LEVELS])]
    if isinstance(input := fitted.encoder.inputs[columns[0]], CategoryEncoder) and not columns[1:]:
        ranks = level_ranks(fitted.model, input)
        lines.sort(key=lambda line: ranks[line.index - indices[0]])
    if len(columns) > 1:
        # No one ratio stands for a surface, which has a picture.
        ratios = [x for x in lines if not isinstance(fitted.encoder.columns[x.index].term, Surface)]
    else:
        ratios = _ratio_lines(fitted, columns[0], lines, titles)
    title = " × ".join(titles[name] for name in columns)
    return Block(columns, terms, indices, " × ".join(columns), lines, ratios, title)


def _base_levels(fitted: Interpretation, terms: list[Term]) -> dict[str, str]:
    """For each category in these products, what its levels are compared with."""
    named: dict[str, set[int]] = {}
    for side in (side for t in terms if isinstance(t, Interaction) for side in t.factors()):
        if isinstance(side, Indicator):
            named.setdefault(side.column, set()).add(side.level)
    bases = {}
    for name, levels in named.items():
        input = fitted.encoder.inputs[name]
        assert isinstance(input, CategoryEncoder)
        rest = [x for i, x in enumerate(input.levels) if i not in levels and input.shares[i]]
        bases[name] = rest[0] if len(rest) == 1 else "the rest"
    return bases


def _level_text(fitted: Interpretation, column: DesignColumn, bases: Mapping[str, str]) -> str:
    if isinstance(column.term, MissingIndicator):
        return f"{column.level} vs {typical_text(fitted, column.column)}"
    if not isinstance(column.term, Interaction):
        return column.level or ""
    levels = (side for side in column.term.factors() if isinstance(side, Indicator))
    return " × ".join(
        f"{fitted.encoder.inputs[x.column].show(x.level)} vs {bases[x.column]}" for x in levels
    )


def _ratio_lines(
    fitted: Interpretation, column: str, lines: list[Line], titles: Mapping[str, str]
) -> list[Line]:
    """A curve gets one line, and a column that interacts is given where the others are typical."""
    partners, spans, ratios = fitted.partners(column), fitted.encoder.spans, []
    at = listed([f"{titles[name]} = {typical_text(fitted, name)}" for name in partners], 99)
    for line in lines:
        term = fitted.encoder.columns[line.index].term
        place = line.index - spans[term].start
        if isinstance(term, Spline | Linear) and not is_straight(fitted, column):
            ratios += [] if place else [replace(_curve_line(fitted, column, line.index), at=at)]
        elif partners and isinstance(term, Linear):
            ratios.append(replace(line, contrast=slope_contrast(fitted, column), at=at))
        elif partners and isinstance(term, OneHot) and place:
            ratios.append(replace(line, contrast=contrast_between(fitted, column, 0, place), at=at))
        else:
            ratios.append(line)
    return ratios


def _curve_line(fitted: Interpretation, column: str, index: int) -> Line:
    low, high = np.quantile(fitted.encoded.values[column], [0.25, 0.75], method="nearest")
    if low == high:
        low, high = tail_values(fitted, column)
    show = fitted.encoder.inputs[column].show
    label = "curve, " * bool(fitted.encoder.terms_of(Spline, column))
    label += f"{show(high)} against {show(low)}"
    return Line(index, label, contrast=contrast_between(fitted, column, low, high))


def _is_zero_or_one(fitted: Interpretation, column: str) -> bool:
    return bool(np.isin(fitted.sample.encoded.values[column], (0, 1)).all())


def _item_blocks(
    fitted: Interpretation, term: SparseBlock, items: list[Item], title: str
) -> list[Block]:
    """A block for each telling word or sparse feature, or for every option that can be ticked."""
    input, start = fitted.encoder.inputs[term.column], fitted.encoder.spans[term].start
    items = list({item.index: item for item in items}.values())
    if isinstance(input, ChoicesEncoder):
        named = [(term.column, title, Line(start + i, x)) for i, x in enumerate(input.labels)]
    elif input.kind == "text":
        named = [(term.column, title, Line(x.index, x.name, x.step)) for x in items]
    else:
        named = [(x.name, x.name, Line(x.index, f"per {x.step:,.10g}", x.step)) for x in items]
    return [
        Block((term.column,), [term], np.array([line.index]), name, [line], [line], shown)
        for name, shown, line in named
    ]
