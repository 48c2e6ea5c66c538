"""The order of an outcome's classes: the one proposed, or the one that a recipe gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from logit_lab.columns import Labels
from logit_lab.columns.order import natural_order

_MOST_POINTS = 11  # a scale from 0 to 10
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii")
_STAGE = re.compile(r"(grade|stage|level|class|tier)? ?(\w+)")
_NUMBERED = re.compile(r"(\d+)(?: ?[-=:.)(] ?| )[^\d]+")
_GRADE = re.compile(r"(?:grade )?([a-f])([+-]?)")


@dataclass(frozen=True)
class Proposal:
    """Labels from low to high, by number. Unless it `is_scale`, they may be mere codes."""

    order: list[int]
    is_scale: bool


def propose_order(labels: Labels, kept: Sequence[int]) -> Proposal | None:
    """The order that these labels suggest. It leaves out any such as "don't know"."""
    keys = {labels.keys[i]: i for i in kept}
    for ranks in (_numbered(keys), _stages(keys)):
        if len(set(ranks)) == len(keys):
            return Proposal([i for _, i in sorted(zip(ranks, kept, strict=True))], True)
    if scale := natural_order(list(keys)):
        return Proposal([keys[key] for key in scale], True)
    if labels.ordered:
        return Proposal(list(kept), True)
    if all(_NUMBER.fullmatch(key) for key in keys):
        return Proposal([keys[key] for key in sorted(keys, key=float)], False)
    grades = {i: found for key, i in keys.items() if (found := _GRADE.fullmatch(key))}
    if len(grades) == len(keys):
        order = sorted(grades, key=lambda i: (-ord(grades[i][1]), "- +".index(grades[i][2] or " ")))
        letters = {found[1] for found in grades.values()}
        # A, B and C may name anything, but a sign, or an F with no E, marks a grade.
        return Proposal(order, any(g[2] for g in grades.values()) or letters & {"e", "f"} == {"f"})
    return None


def is_worth_offering(proposal: Proposal | None) -> bool:
    """Whether the classes could be the points of a scale."""
    if proposal is None or len(proposal.order) < 3:
        return False
    return proposal.is_scale or len(proposal.order) <= _MOST_POINTS


def _numbered(keys: dict[str, int]) -> list[int]:
    """Of a rating scale as surveys label it: "1 - Poor", "2", "3 - Good"."""
    found = {key: _NUMBERED.fullmatch(key) for key in keys}
    bare = [key for key in keys if key.isdecimal()]
    if not bare or len(bare) == len(keys):
        words = [re.sub(r"^[\d\W]+", "", key) for key in keys]
        if not all(found.values()) or len(natural_order(words)) < len(keys):
            return []
        return [natural_order(words).index(word) for word in words]
    return [int(m[1] if m else key) for key, m in found.items() if m or key in bare]


def _stages(keys: dict[str, int]) -> list[int]:
    """Of "Grade 2", "Stage III" or a bare Roman numeral."""
    found = [match for key in keys if (match := _STAGE.fullmatch(key))]
    if len({match[1] for match in found}) != 1:
        return []
    if found[0][1] and all(match[2].isdecimal() for match in found):
        return [int(match[2]) for match in found]
    return [_ROMAN.index(match[2]) for match in found if match[2] in _ROMAN]
