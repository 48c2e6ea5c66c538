"""What each column holds, and its cells as numbers, labels or texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from logit_lab.findings import Finding
from logit_lab.reading import Table

Kind = Literal["number", "category", "date", "text", "id"]


@dataclass(frozen=True)
class ColumnFormat:
    name: str
    kind: Kind
    decimal: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Profile:
    format: ColumnFormat
    used: bool
    reason: str
    n_missing: int
    n_distinct: int
    repeating_id: bool = False
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray
    unreadable: np.ndarray


@dataclass(frozen=True)
class Labels:
    codes: np.ndarray
    labels: tuple[str, ...]
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Texts:
    values: Sequence[str]


_BLANK = {"", "na", "?", "nan"}


def _number(text: str) -> float:
    return (
        float(text) if re.fullmatch(r"\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*", text) else np.nan
    )


def label_key(label: str) -> str:
    number = _number(label)
    return label.strip().casefold().rstrip(".") if np.isnan(number) else f"{number:.15g}"


def parse(table: Table, format: ColumnFormat) -> Numbers | Labels | Texts:
    column = table.find(format.name)
    assert column is not None
    if format.kind == "text":
        return Texts(column.text().to_pylist())
    cells = column.spellings.to_pylist()
    keys = [label_key(cell) for cell in cells]
    if format.kind in ("number", "date"):
        values = np.array([_number(cell) for cell in cells])
        unreadable = np.isnan(values) & np.array([key not in _BLANK for key in keys])
        return Numbers(values[column.codes], unreadable[column.codes])
    spelled = dict(zip(keys, cells, strict=True))
    order = sorted(set(keys) - _BLANK, key=lambda k: (np.nan_to_num(_number(k), nan=1e300), k))
    position = {key: i for i, key in enumerate(order)}
    codes = np.array([position.get(key, -1) for key in keys])[column.codes]
    return Labels(codes, tuple(spelled[key].strip() for key in order), tuple(order))


def profile_columns(table: Table, overrides: tuple[ColumnFormat, ...] = ()) -> dict[str, Profile]:
    asked = {format.name: format for format in overrides}
    return {name: _profile(table, name, asked.get(name)) for name in table.columns}


def _profile(table: Table, name: str, asked: ColumnFormat | None) -> Profile:
    format = ColumnFormat(name, "number", ".")
    numbers, labels = parse(table, format), parse(table, replace(format, kind="category"))
    assert isinstance(numbers, Numbers) and isinstance(labels, Labels)
    n_distinct, reason = len(labels.keys), "numbers"
    if asked:
        format, reason = asked, asked.kind
    elif numbers.unreadable.mean() > 0.05:
        format, reason = ColumnFormat(name, "category"), f"{n_distinct} categories"
        if n_distinct > max(20, table.n_rows / 2):
            words = np.mean([len(label.split()) for label in labels.labels])
            format = ColumnFormat(name, "text" if words > 6 else "id")
            reason = "free text" if words > 6 else "different in most rows, like an ID"
    elif n_distinct == table.n_rows and name.lower().endswith("id"):
        format, reason = ColumnFormat(name, "id"), "different in every row, like an ID"
    used = format.kind != "id" and n_distinct > 1
    reason = reason if n_distinct > 1 else "the same in every row"
    return Profile(format, used, reason, int((labels.codes < 0).sum()), n_distinct)
