"""When two spellings are one name, and names made unique."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_TYPOGRAPHIC = str.maketrans("‘’“”−–", "''\"\"--")


def tidy(text: str) -> str:
    """The text without padding, doubled spaces or invisible marks."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def name_key(name: str) -> str:
    """A name's normal form, without case, padding or typography. `label_key` builds on it."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_TYPOGRAPHIC)
    return tidy(name).casefold()


def compact_key(key: str) -> str:
    """A key that is one for `monthly charges`, `monthly_charges` and R's `monthly.charges`."""
    return re.sub(r"(?<=[^\W\d_])[ _.](?=[^\W\d_])", "", key)


def unique_names(wanted: Sequence[str]) -> list[str]:
    """The names made unique: a repeated `x` becomes `x_2`, or the next such name that is free."""
    taken, names = set(map(name_key, wanted)), []
    uses: Counter[str] = Counter()
    for name in wanted:
        key = name_key(name)
        uses[key] += 1
        if uses[key] > 1:
            while f"{key}_{uses[key]}" in taken:
                uses[key] += 1
            name = f"{name}_{uses[key]}"
            taken.add(name_key(name))
        names.append(name)
    return names
