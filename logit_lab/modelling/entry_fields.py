"""The cells that make up one case, as a file would hold them before any preparation."""

import numpy as np

from logit_lab.columns import ColumnFormat, label_key
from logit_lab.features.encoders import CategoryEncoder, ColumnEncoder, NumberEncoder
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import needed_columns
from logit_lab.modelling.steps import DAYS_IN, Bands, Interval, Recode


def entry_fields(model: Model) -> dict[str, ColumnEncoder]:
    """The model's inputs, with each prepared one replaced by its sources.

    A source's encoder only describes a field: its format, its choices and a typical value.
    """
    fields = dict(model.encoder.inputs)
    for bound in reversed(model.preparation.steps):
        step, formats = bound.step, bound.formats
        if not isinstance(step, Recode | Bands | Interval) or step.name not in fields:
            continue
        made = fields[step.name]
        if isinstance(step, Recode):
            fields[step.name] = _old_levels(step, formats[0], made)
            continue
        del fields[step.name]
        if isinstance(step, Bands):
            fields.setdefault(step.column, _number(formats[0], _in_band(step, made), *step.edges))
            continue
        days = np.round(made.typical * DAYS_IN[step.unit]) if isinstance(made, NumberEncoder) else 0
        first, last = (fields.get(name) for name in step.sources)
        end = float(np.datetime64("today").astype(int))
        if isinstance(last, NumberEncoder):
            end = last.typical
        elif isinstance(first, NumberEncoder):
            end = first.typical + days
        fields.setdefault(step.column, _number(formats[0], end - days))
        fields.setdefault(step.end, _number(formats[1], end))
    return {name: fields[name] for name in needed_columns(model)}


def _usual_label(made: ColumnEncoder) -> str:
    return made.levels[made.typical] if isinstance(made, CategoryEncoder) else ""


def _old_levels(step: Recode, format: ColumnFormat, made: ColumnEncoder) -> CategoryEncoder:
    old = tuple(old for old, _ in step.levels)
    usual = tuple(float(new == _usual_label(made)) for _, new in step.levels)
    return CategoryEncoder(format, old, tuple(map(label_key, old)), usual)


def _in_band(step: Bands, made: ColumnEncoder) -> float:
    """A number in the commonest band."""
    usual, first = _usual_label(made), step.edges[0]
    band = step.labels.index(usual) if usual in step.labels else 1
    return step.edges[band - 1] if band else first / 2 if 0 < first <= 1 else first - 1


def _number(format: ColumnFormat, typical: float, *others: float) -> NumberEncoder:
    values = typical, *others
    return NumberEncoder(format, float(typical), min(values), max(values), (), (1.0,), 0.0)
