"""The ways of writing a category's levels that the calculator looks up."""

from dataclasses import replace

from logit_lab.columns import label_key, match_labels
from logit_lab.columns.labels import SHORT_FORMS, TRUTHS
from logit_lab.columns.parsed import as_labels, as_numbers
from logit_lab.columns.quantities import number_words
from logit_lab.columns.typed import typed_table
from logit_lab.features.encoders import CategoryEncoder, ChoicesEncoder, NumberEncoder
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


def spellings_of(input: CategoryEncoder) -> list[tuple[str | float, float]]:
    """Ways to write each level, with its number from 1, as the app's own reader judges them."""
    named = [
        *input.levels[: len(input.keys)],
        *input.keys,
        *sorted(BLANKS),
        *SHORT_FORMS,
        *TRUTHS,
        *input.format.missing,
        *(text for pair in input.format.value_labels for text in pair),
    ]
    simple = [simplified(label) for label in named if label]
    texts = list(dict.fromkeys([*filter(None, named), *simple, *(f"{x}." for x in simple)]))
    labels = as_labels(table_from_cells("", {input.name: texts}), input.format)
    positions = match_labels(labels, input.keys)
    spellings: dict[str | float, float] = {}
    for text, code in zip(texts, labels.codes, strict=True):
        if level := blank_code(input) if code < 0 else positions[code] + 1:
            spellings[text] = level
            # Held as a number too, 1.5 also matches where the decimal mark is a comma.
            if text == simplified(text) and (number := as_number(text)) is not None:
                spellings[number] = level
    return list(spellings.items())


def number_spellings(input: NumberEncoder) -> list[tuple[str | float, float]]:
    """The words that stand for numbers in a column, in lower case, each with its number."""
    words = number_words(input.format) if input.kind == "number" else {}
    named = [*words, *SHORT_FORMS, *(label.lower() for _, label in input.format.value_labels)]
    numbers = {word: as_number(words.get(label_key(word), "")) for word in named}
    return [(w, n) for w, n in numbers.items() if n is not None and as_number(w) is None]


def missing_numbers(input: NumberEncoder) -> list[float]:
    """The numbers that stand for a blank."""
    if input.kind != "number":
        return []
    codes = [*input.format.missing, *(input.format.sentinels or ())]
    plain = replace(input.format, missing=(), sentinels=None)
    values = [as_numbers(typed_table({input.name: [code]}), plain).values[0] for code in codes]
    return [value for value in values if value == value]


def option_spellings(input: ChoicesEncoder) -> list[tuple[str | float, float]]:
    """Each option as it stands in a tidied list, with its length less any separators."""
    mark = input.format.separator or ""
    tidied = [x.lower().replace(f" {mark}", mark).replace(f"{mark} ", mark) for x in input.labels]
    return [(f"{mark}{option}{mark}", len(option.replace(mark, ""))) for option in tidied]


def blank_code(input: CategoryEncoder) -> int:
    """The level number that stands for a blank cell."""
    return len(input.levels) + 1
