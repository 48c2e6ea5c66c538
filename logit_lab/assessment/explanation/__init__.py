"""What drives a model's outcome."""

from dataclasses import dataclass
from typing import Any

from logit_lab.assessment.held_out import HeldOut
from logit_lab.findings import Finding
from logit_lab.modelling.training import Trained


@dataclass(frozen=True, eq=False)
class Explanation:
    trained: Trained
    held_out: HeldOut

    @property
    def findings(self) -> list[Finding]:
        return []

    def term_records(self) -> list[dict[str, Any]]:
        return []
