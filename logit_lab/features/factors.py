"""The primitives of an equation. Every column of a design is a product of these."""

import calendar
from dataclasses import dataclass
from typing import Literal

import numpy as np

from logit_lab.features.rows import EncodedRows, Inputs

Cycle = Literal["month", "weekday"]
CYCLES = {"month": list(calendar.month_name[1:]), "weekday": list(calendar.day_name)}


@dataclass(frozen=True)
class Indicator:
    """1 where a category is at `level`."""

    column: str
    level: int

    def values(self, rows: EncodedRows) -> np.ndarray:
        return rows.values[self.column] == self.level

    def name(self, inputs: Inputs) -> str:
        return f"{self.column}: {inputs[self.column].show(self.level)}"

    def formula(self, inputs: Inputs) -> str:
        return f"[{self.column} is {inputs[self.column].show(self.level)}]"


@dataclass(frozen=True)
class Clip:
    """A number, kept within `bounds` if there are any, less `centre`."""

    column: str
    centre: float = 0.0
    bounds: tuple[float, float] | None = None

    def values(self, rows: EncodedRows, out: np.ndarray | None = None) -> np.ndarray:
        values = rows.values[self.column]
        clipped = np.clip(values, *self.bounds, out=out) if self.bounds else values
        return np.subtract(clipped, self.centre, out=out)

    def name(self, inputs: Inputs) -> str:
        centred = f"({self.column} − {inputs[self.column].show(self.centre)})"
        return centred.replace("− -", "+ ") if self.centre else self.column

    def formula(self, inputs: Inputs) -> str:
        text = self.column
        if self.bounds:
            text = "clip({}, {:.10g}, {:.10g})".format(text, *self.bounds)
        sign = "−" if self.centre > 0 else "+"
        return f"({text} {sign} {abs(self.centre):.10g})" if self.centre else text


@dataclass(frozen=True)
class InBand:
    """1 where a number is at least `low` and under `high`. None leaves that end open."""

    column: str
    low: float | None
    high: float | None

    def formula(self, inputs: Inputs) -> str:
        low = "" if self.low is None else f"{self.low:.15g} ≤ "
        high = "" if self.high is None else f" < {self.high:.15g}"
        return f"[{low}{self.column}{high}]"


@dataclass(frozen=True)
class IsBlank:
    """1 where a number was blank."""

    column: str

    def formula(self, inputs: Inputs) -> str:
        return f"[{self.column} is blank]"


@dataclass(frozen=True)
class InCycle:
    """1 where a date is in the month, or on the weekday, at `position` from January or Monday."""

    column: str
    cycle: Cycle
    position: int

    def formula(self, inputs: Inputs) -> str:
        return f"[{self.cycle} of {self.column} is {CYCLES[self.cycle][self.position]}]"


@dataclass(frozen=True)
class ItemValue:
    """The weight of one word, or the value of one sparse feature."""

    column: str
    item: int

    def formula(self, inputs: Inputs) -> str:
        name, is_text = inputs[self.column].show(self.item), inputs[self.column].kind == "text"
        return f"weight of {name} in {self.column}" if is_text else name


@dataclass(frozen=True)
class Coordinate:
    """One coordinate of a text's sentence embedding."""

    column: str
    index: int

    def formula(self, inputs: Inputs) -> str:
        return f"meaning {self.index + 1} of {self.column}"


Factor = Coordinate | Indicator | Clip | InBand | IsBlank | InCycle | ItemValue
