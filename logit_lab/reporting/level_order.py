"""The order in which a category's levels are shown, which need not begin with the reference."""

from logit_lab.columns import label_key
from logit_lab.columns.order import natural_order
from logit_lab.features.encoders import CategoryEncoder
from logit_lab.modelling.model import Model
from logit_lab.modelling.steps import Bands, Recode


def level_ranks(model: Model, input: CategoryEncoder) -> list[int]:
    """Each level's place: by the user's order, the file's codes or a scale, if it has one."""
    labels = [label for _, label in input.format.value_labels]
    for step in (bound.step for bound in model.preparation.steps):
        if isinstance(step, Recode | Bands) and step.name == input.name:
            labels = step.labels if isinstance(step, Bands) else [new for _, new in step.levels]
    known = list(map(label_key, labels)) or natural_order(input.keys)
    order = list(range(len(input.levels)))
    if input.keys and input.keys[0] in known:
        # The encoder keeps the column's order, but for moving the reference to the front.
        before = set(known[: known.index(input.keys[0])])
        order.insert(sum(key in before for key in input.keys), order.pop(0))
    return sorted(range(len(order)), key=order.__getitem__)
