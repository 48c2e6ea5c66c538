"""What Logit Lab tells its users: findings that let the work go on, and errors that stop it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Severity = Literal["warning", "info"]


@dataclass(frozen=True)
class Fix:
    """A remedy that a page offers as a button. `changes` go to `Recipe.mended`."""

    label: str
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Finding:
    """One plain-text message that names the column or row it is about."""

    code: str
    severity: Severity
    message: str
    fix: Fix | None = None


class InputError(Exception):
    """Input that cannot be used. The message is plain text, written for the user."""

    def __init__(self, message: str, fix: Fix | None = None) -> None:
        super().__init__(message)
        self.fix = fix


def quoted(name: object) -> str:
    """A user's name or value as it appears inside a message."""
    return f"“{shortened(str(name), 60)}”"


def shortened(text: str, most: int) -> str:
    """A text, cut short with an ellipsis if it has over `most` characters."""
    return text if len(text) <= most else f"{text[: most - 3]}…"


def listed(items: Sequence[str], most: int = 5, joiner: str = "and") -> str:
    """Items as English: "a, b and c", or "a, b and 7 more"."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return f" {joiner} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: "1 row", "2,400 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """A share for a sentence: 81%, but 0.4% and 99.6% where whole numbers would mislead."""
    near_edge = min(share, 1 - share)
    digits = 0 if near_edge >= 0.1 or near_edge == 0 else 1 if near_edge >= 0.001 else 3
    return f"{share:.{digits}%}"


def date_text(days: float) -> str:
    """Days since 1970 as an ISO date."""
    return str(np.datetime64(int(np.floor(days)), "D"))
