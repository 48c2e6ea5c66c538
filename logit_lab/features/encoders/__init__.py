"""One encoder for each kind of column, and the choice among them."""

from logit_lab.columns import ColumnFormat, Labels, Numbers
from logit_lab.columns.formats import Words
from logit_lab.columns.parsed import ParsedColumn
from logit_lab.features.encoders.base import ColumnEncoder, LevelOptions
from logit_lab.features.encoders.category import OTHER, CategoryEncoder
from logit_lab.features.encoders.choices import ChoicesEncoder
from logit_lab.features.encoders.items import ItemsEncoder, SparseEncoder
from logit_lab.features.encoders.number import NumberEncoder
from logit_lab.features.encoders.text import TextEncoder, learn_text
from logit_lab.features.terms import BLANK

__all__ = [
    "BLANK",
    "OTHER",
    "CategoryEncoder",
    "ChoicesEncoder",
    "ColumnEncoder",
    "ItemsEncoder",
    "NumberEncoder",
    "SparseEncoder",
    "TextEncoder",
]


def learn_encoder(
    format: ColumnFormat, column: ParsedColumn, levels: LevelOptions
) -> ColumnEncoder:
    """The encoder that suits a parsed column, fitted to its training rows."""
    if isinstance(column, Numbers):
        return NumberEncoder.learn(format, column)
    if isinstance(column, Labels):
        return CategoryEncoder.learn(format, column, levels)
    if format.kind == "choices":
        return ChoicesEncoder.learn(format, column)
    if isinstance(column, Words):
        return learn_text(format, column)
    return SparseEncoder.learn(format, column)
