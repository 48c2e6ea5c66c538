"""The ways of writing a category's levels that the calculator looks up."""

from logit_lab.columns import label_key
from logit_lab.columns.labels import SHORT_FORMS
from logit_lab.columns.parsed import as_labels
from logit_lab.features.encoders import CategoryEncoder
from logit_lab.reading import table_from_cells
from logit_lab.reading.header import BLANKS


def as_number(text: str) -> float | None:
    """The value of a label that a spreadsheet can hold as a number."""
    key = label_key(text)
    digits = key.removeprefix("-").replace(".", "", 1)
    return float(key) if digits.isascii() and digits.isdigit() and len(digits) <= 15 else None


def simplified(label: str) -> str:
    """A label as the calculator's formulas normalise it."""
    if (number := as_number(label)) is not None:
        return f"{number:.15g}"
    return label if len(label) == 2 and len(set(label.lower())) == 1 else label.lower()


def spellings_of(input: CategoryEncoder) -> list[tuple[str | float, int]]:
    """Ways to write each level, with its number from 1, as the app's own reader judges them."""
    named = [
        *input.levels[: len(input.keys)],
        *input.keys,
        *sorted(BLANKS),
        *SHORT_FORMS,
        *input.format.missing,
    ]
    simple = [simplified(label) for label in named if label]
    texts = list(dict.fromkeys([*filter(None, named), *simple, *(f"{x}." for x in simple)]))
    labels = as_labels(table_from_cells("", {input.name: texts}), input.format)
    position = {key: i for i, key in enumerate(input.keys, 1)}
    spellings: dict[str | float, int] = {}
    for text, code in zip(texts, labels.codes, strict=True):
        if level := blank_code(input) if code < 0 else position.get(labels.keys[code]):
            spellings[text] = level
            # Held as a number too, 1.5 also matches where the decimal mark is a comma.
            if (number := as_number(text)) is not None:
                spellings[number] = level
    return list(spellings.items())


def blank_code(input: CategoryEncoder) -> int:
    """The level number that stands for a blank cell."""
    return len(input.levels) + 1
