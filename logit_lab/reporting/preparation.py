"""Preparation steps in words."""

from logit_lab.findings import listed, quoted
from logit_lab.modelling.preparation import condition_text
from logit_lab.modelling.steps import Bands, Filter, Interval, NotYetKnown, Recode, Step

_MOST_NAMED = 30


def step_sentence(step: Step) -> str:
    """What a step did, as a methods section would say it."""
    name = quoted(step.column)
    if isinstance(step, Filter):
        return f"Only rows where {condition_text(step)} were kept."
    if isinstance(step, NotYetKnown):
        levels = listed([quoted(level) for level in step.levels], _MOST_NAMED, "or")
        return f"Where {name} is {levels}, it was treated as not yet known."
    if isinstance(step, Bands):
        return f"{quoted(step.name)} is {name} in bands: {'; '.join(step.labels)}."
    if isinstance(step, Interval):
        return f"{quoted(step.name)} is the time from {name} to {quoted(step.end)} in {step.unit}."
    return _recode_sentence(step)


def _recode_sentence(step: Recode) -> str:
    groups: dict[str, list[str]] = {}
    for old, new in step.levels:
        groups.setdefault(new, []).append(old)
    changes = [
        f"{listed([quoted(old) for old in olds], _MOST_NAMED)} "
        + ("were merged as" if new and len(olds) > 1 else "became")
        + f" {quoted(new) if new else 'blank'}"
        for new, olds in groups.items()
        if olds != [new]
    ]
    order = listed([quoted(new) for new in groups if new], _MOST_NAMED)
    return f"In {quoted(step.column)}, {'; '.join([*changes, f'the order is {order}'])}."
