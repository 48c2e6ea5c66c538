"""Which column is likeliest to be the outcome."""

import re
from collections.abc import Mapping

from logit_lab.columns import Profile
from logit_lab.columns.headings import heading_words
from logit_lab.columns.parsed import as_labels
from logit_lab.modelling.classes import NO_WORDS, YES_WORDS
from logit_lab.reading import Table

# A whole heading that names an outcome, and words that do so anywhere in one.
_OUTCOME_NAME = re.compile(r"y|class|label|result|response|event|species|diagnosis")
_OUTCOME_WORD = re.compile(
    r"\b(is|has)?(target|outcome|churn|surviv|default|fraud|spam|(re)?admit|approved|converted"
    r"|purchased|attrition|died|death)"
)
_MOST_PROPOSED_CLASSES = 20


def propose_target(profiles: Mapping[str, Profile]) -> str:
    """The likeliest outcome, however weak the evidence."""
    return _ranked(profiles)[0]


def rank_targets(table: Table, profiles: Mapping[str, Profile]) -> tuple[list[str], bool]:
    """The columns that could be the outcome, likeliest first, and whether the first is clear.

    It is clear if it alone has an outcome's name or alone has few values; or if it stands last,
    as the only yes-or-no column or in a file with no header.
    """
    names = _ranked(profiles)
    if table.sparse is not None and "label" in profiles:
        return ["label", *(name for name in names if name != "label")], True
    few = [name for name in names if 2 <= profiles[name].n_distinct <= _MOST_PROPOSED_CLASSES]
    if named := [name for name in few if _is_named_as_outcome(name)]:
        return names, named == names[:1]
    if few[:1] != names[:1]:
        # An outcome with one class is proposed all the same, so that its refusal says why.
        return names, profiles[names[0]].n_distinct == 1 and _is_named_as_outcome(names[0])

    def is_yes_or_no(name: str) -> bool:
        if profiles[name].n_distinct != 2:
            return False
        return set(as_labels(table, profiles[name].format).keys) <= {
            *YES_WORDS,
            *NO_WORDS,
            "0",
            "1",
            "-1",
        }

    if len(few) == 1 or names[0] != list(profiles)[-1]:
        return names, len(few) == 1
    alone = is_yes_or_no(names[0]) and not any(map(is_yes_or_no, few[1:]))
    return names, alone or table.layout.header_row == 0


def _is_named_as_outcome(name: str) -> bool:
    words = heading_words(name)
    return bool(_OUTCOME_NAME.fullmatch(words) or _OUTCOME_WORD.search(words))


def _ranked(profiles: Mapping[str, Profile]) -> list[str]:
    """Outcomes tend to have few values, a telling name, and the last or first place."""
    # A constant stays in the running: it may be an outcome of one class, which must be said.
    names = [name for name, p in profiles.items() if p.used or p.n_distinct == 1] or list(profiles)

    def plausibility(name: str) -> tuple[bool, float]:
        n_distinct = profiles[name].n_distinct
        if n_distinct > _MOST_PROPOSED_CLASSES or profiles[name].format.kind == "choices":
            return False, 4 * _is_named_as_outcome(name) + place(name)
        few = (n_distinct == 2) - 1.9 * (n_distinct == 1)
        return True, 4 * _is_named_as_outcome(name) + place(name) + few

    def place(name: str) -> float:
        return 2 * (name == names[-1]) + 1.5 * (name == names[0])

    return sorted(names, key=plausibility)[::-1]
