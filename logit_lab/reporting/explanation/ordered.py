"""What an ordered outcome adds to an explanation: its thresholds, and the test of proportion."""

from logit_lab.findings import quoted
from logit_lab.inference.coefficients import INTERCEPT, Coefficient
from logit_lab.inference.interpretation import Interpretation
from logit_lab.reporting.explanation.blocks import Block
from logit_lab.reporting.explanation.wording import ratio_text, result_text
from logit_lab.reporting.grid import P_VALUE, Grid


def thresholds(fitted: Interpretation) -> dict[str, Coefficient]:
    """Signed as in R's polr: logit P(class ≤ j) = threshold j − x·β. None unless ordinal."""
    found, classes = {}, fitted.classes
    for cut, intercept in enumerate(fitted.model.intercepts if fitted.is_ordinal else ()):
        own = Coefficient(float(intercept))
        if fitted.inference is not None:
            own = fitted.inference.coefficient(INTERCEPT - cut)
        low, high = (None if end is None else -end for end in (own.high, own.low))
        found[f"{classes[cut]} | {classes[cut + 1]}"] = Coefficient(
            -own.value, own.error, low, high
        )
    return found


def proportional_odds_grid(fitted: Interpretation, blocks: list[Block]) -> Grid | None:
    """Brant's test of each column, beside its odds ratios at each cut."""
    if (check := fitted.proportional_odds) is None:
        return None
    cuts, rows = [f"{quoted(label)} or above" for label in fitted.classes[1:]], []
    for block in blocks:
        test = check.by_column.get(block.name)
        for line in (line for line in block.lines if line.index in check.slopes):
            ratios = (ratio_text(slope * line.step) for slope in check.slopes[line.index])
            rows.append((block.title, line.label, *ratios, test.p if test else None))
            test = None
    names = ["Column", "Level", *cuts, "p"]
    columns = {name: [row[i] for row in rows] for i, name in enumerate(names)}
    note = (
        "The odds ratios from a yes-or-no model at each step of the scale. The ordered model takes "
        "each line's ratios to be equal, and a small p says that a column's are not. All columns "
        f"together: {result_text(check.overall)}."
    )
    formats = dict.fromkeys(cuts, "") | {"p": P_VALUE}
    return Grid("One ratio for every step? (Brant's test)", columns, formats, note)
