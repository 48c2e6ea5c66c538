"""When two spellings are one name, and names made unique."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_TYPOGRAPHIC = str.maketrans("‘’“”−–", "''\"\"--")


def tidy(text: str) -> str:
    """Without padding, doubled spaces or invisible marks."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def name_key(name: str) -> str:
    """The same for names that differ only in case, padding or typography."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_TYPOGRAPHIC)
    return tidy(name).casefold()


def squashed(key: str) -> str:
    """The same for `monthly charges`, `monthly_charges`, R's `monthly.charges` and one word."""
    return re.sub(r"(?<=[^\W\d_])[ _.](?=[^\W\d_])", "", key)


def unique_names(wanted: Sequence[str]) -> list[str]:
    """A repeated `x` becomes `x_2`, or the next such name that no other column has."""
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
