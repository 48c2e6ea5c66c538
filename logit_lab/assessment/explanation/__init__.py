"""What drives a model's outcome."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from logit_lab.assessment.description import METHOD_NAMES
from logit_lab.assessment.held_out import HeldOut
from logit_lab.assessment.importance import importance
from logit_lab.findings import Finding, quoted
from logit_lab.grid import Grid
from logit_lab.modelling.training import Trained


@dataclass(frozen=True)
class Effect:
    column: str
    sentence: str


@dataclass(frozen=True, eq=False)
class Explanation:
    trained: Trained
    held_out: HeldOut
    has_intervals = False

    @property
    def findings(self) -> list[Finding]:
        return []

    def term_records(self) -> list[dict[str, Any]]:
        model = self.trained.model
        slots, records = model.encoder.slots, []
        table = np.vstack([model.coefficients, model.intercepts])
        table = table if table.shape[1] == 1 else table[:, 1:] - table[:, :1]
        order = [i for i in model.encoder.reading_order if not slots[i].is_reference]
        for label, values in zip(model.outcome.classes[1:], table.T, strict=True):
            for i in [-1, *order]:
                column, level = (None, None) if i < 0 else (slots[i].column, slots[i].level)
                record = {"class": label, "column": column, "level": level}
                odds = float(np.exp(values[i])) if values[i] < 700 else None
                record |= {"coefficient": float(values[i]), "std_error": None, "odds_ratio": odds}
                records.append(record | dict.fromkeys(["ci_low", "ci_high", "p_value"]))
        return records

    @cached_property
    def effects(self) -> list[Effect]:
        return [
            Effect(name, f"{quoted(name)} moves the log-odds by {size:.2f} on average.")
            for name, size in importance(self.trained.model, self.trained.cases).items()
        ]

    @cached_property
    def odds_grid(self) -> Grid:
        records = self.term_records()[:200]
        keys = {"Column": "column", "Level": "level", "Odds ratio": "odds_ratio"}
        columns = {name: [record[key] for record in records] for name, key in keys.items()}
        return Grid("Odds ratios", columns, {"Odds ratio": ".3g"})

    @property
    def grids(self) -> list[Grid]:
        return [self.odds_grid]

    @property
    def equation(self) -> str:
        terms = (f"{r['coefficient']:+.4g} {r['column'] or ''}" for r in self.term_records()[:50])
        return f"log-odds = {' '.join(terms)}"

    @property
    def methods(self) -> str:
        return f"A logistic regression was fitted with {METHOD_NAMES[self.trained.model.method]}."
