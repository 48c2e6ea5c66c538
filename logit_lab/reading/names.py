"""When two spellings are one name, and names made unique."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def tidy(text: str) -> str:
    """Without padding, doubled spaces or invisible marks."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def name_key(name: str) -> str:
    """The same for names that differ only in case, padding or the width of their letters."""
    return tidy(unicodedata.normalize("NFKC", name)).casefold()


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
