"""A points score in words and tables: the card, and the table from a total to a risk."""

import math
from collections.abc import Iterator

import numpy as np

from logit_lab.features.bands import StepFunction
from logit_lab.features.encoders import BLANK, OTHER, CategoryEncoder, NumberEncoder
from logit_lab.findings import counted, quoted
from logit_lab.modelling.card import Card
from logit_lab.reporting.grid import Grid

MOST_RISK_ROWS = 40
# The levels that score as an unknown one does are named only if they are this few.
_MOST_NAMED = 4
_TAIL = 0.001
_ANY_OTHER = "any other"


def card_lines(card: Card, name: str) -> list[tuple[str, int]]:
    """One column's lines: a band, or the levels that score alike, with the points."""
    input, term, points = (
        card.model.encoder.inputs[name],
        card.terms[name],
        card.points[name].tolist(),
    )
    if isinstance(term, StepFunction):
        assert isinstance(input, NumberEncoder)
        lines = list(zip(term.labels(card.model.encoder.inputs), points[:-1], strict=True))
        codes = (*input.format.missing, *(input.format.sentinels or ()))
        blank = "; ".join([BLANK, *codes])
        return lines + [(blank, points[-1])] * bool(input.blank_share)
    assert isinstance(input, CategoryEncoder)
    groups: dict[int, list[str]] = {}
    for level, own in zip(input.levels, points, strict=True):
        groups.setdefault(own, []).append(_ANY_OTHER if level == OTHER else level)
    usual = points[input.stand_in(OTHER)]
    if len(groups[usual]) > _MOST_NAMED:
        groups[usual] = [_ANY_OTHER, *[BLANK] * (BLANK in groups[usual])]
    return [("; ".join(groups[own]), own) for own in sorted(groups)]


def card_grid(card: Card) -> Grid:
    """The points for each value of each column."""
    rows = [("Start with", "", card.scale.start)] * (card.scale.base_score is not None)
    for name in card.terms:
        rows += [(name, *line) for line in card_lines(card, name)]
    columns = dict(zip(("Column", "Value", "Points"), zip(*rows, strict=True), strict=True))
    return Grid("Points", columns, {"Points": "d"}, blanks_note(card), is_whole=True)


def blanks_note(card: Card) -> str:
    """What a value that the card does not list scores."""
    usual = []
    for name, term in card.terms.items():
        input, points = card.model.encoder.inputs[name], card.points[name]
        if isinstance(input, CategoryEncoder):
            blank, other = (points[input.stand_in(kind)] for kind in (BLANK, OTHER))
            usual.append(f"{name} {other}" + f" (blank {blank})" * bool(blank != other))
        elif isinstance(term, StepFunction):
            usual.append(f"{name} {points[-1]}")
    return f"Points for a blank or an unlisted value: {', '.join(usual)}."


def risk_grid(card: Card) -> Grid:
    """The risk at each total. Totals whose risk is all but 0 or 1 share a line."""
    totals = np.arange(card.lowest, card.highest + 1)
    risks = card.risks(totals)
    inside = totals[(risks >= _TAIL) & (risks <= 1 - _TAIL)]
    low, high = (int(inside[0]), int(inside[-1])) if len(inside) else (card.lowest, card.highest)
    steps = (digit * 10**power for power in range(8) for digit in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step < MOST_RISK_ROWS - 2)
    if card.scale.base_score is None and high - low < 2 * MOST_RISK_ROWS:
        step = 1
    shown = sorted({low, *range(math.ceil(low / step) * step, high + 1, step), high})
    rows = [
        (f"{total}", risk_text(risk))
        for total, risk in zip(shown, card.risks(np.array(shown)), strict=True)
    ]
    if low > card.lowest:
        rows.insert(0, (f"{low - 1} or less", risk_text(risks[0])))
    if high < card.highest:
        rows.append((f"{high + 1} or more", risk_text(risks[-1])))
    columns = dict(zip(("Total", "Risk"), zip(*rows, strict=True), strict=True))
    return Grid(
        "From total to risk", columns, dict.fromkeys(columns, ""), risk_note(card), is_whole=True
    )


def risk_text(risk: float) -> str:
    """A probability to a tenth of a percent."""
    return "under 0.1%" if risk < _TAIL else "over 99.9%" if risk > 1 - _TAIL else f"{risk:.1%}"


def risk_note(card: Card) -> str:
    """What the risk is of, and the formula for any total."""
    outcome, unit = card.model.outcome, card.scale.unit
    exponent = f"{-card.log_odds_at_zero:.5f} {'−' if unit > 0 else '+'} {abs(unit):.7g} × total"
    return (
        f"The chance that {quoted(outcome.name)} is {quoted(outcome.classes[1])}. For any total it "
        f"is 1 / (1 + exp({exponent}))."
    )


def card_sentences(card: Card) -> Iterator[str]:
    """How to use the card, what its scale means, and where the cut-off falls on it."""
    model, scale = card.model, card.scale
    positive = quoted(model.outcome.classes[1])
    yield (
        f"Add up the points of {counted(len(card.terms), 'column')}. The total runs from "
        f"{card.lowest} to {card.highest}, and the {'higher' if scale.unit > 0 else 'lower'} it "
        f"is, the likelier {positive} is."
    )
    if scale.base_score is not None:
        odds = math.exp(-np.clip(card.log_odds_at_zero + scale.unit * scale.base_score, -700, 700))
        yield (
            f"At {scale.base_score} points the odds are {float(f'{odds:.4g}'):,.10g} to 1 "
            f"against {positive}, and they double with every "
            f"{-math.log(2) / scale.unit:.4g} points more."
        )
    totals = np.arange(card.lowest, card.highest + 1)
    called = totals[card.risks(totals) >= model.cutoff]
    which = "every total" if len(called) else "no total"
    if 0 < len(called) < len(totals):
        which = (
            f"a total of {called[0]} or more"
            if scale.unit > 0
            else f"a total of {called[-1]} or less"
        )
    yield f"At the cut-off of {model.cutoff:.3g}, {which} is called {positive}."


def methods_sentence(card: Card) -> str:
    """How the points were obtained, for a paper."""
    scale = (
        "scaled to small whole numbers"
        if card.scale.base_score is None
        else "rounded to whole points"
    )
    return (
        "A smooth additive model was simplified to a points score: each number was cut into bands "
        "at round values, unless its edges were given, and levels of like effect were merged. The "
        f"bands' effects were {scale}, and every prediction and score uses those points."
    )
