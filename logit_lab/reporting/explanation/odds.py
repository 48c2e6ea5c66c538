"""The tables of terms: odds ratios for a journal, coefficients, and records for a program."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from logit_lab.features.factors import Clip
from logit_lab.features.terms import Interaction, SparseBlock, Spline
from logit_lab.findings import quoted
from logit_lab.inference.coefficients import INTERCEPT, PROFILE_BUDGET, Coefficient, Test
from logit_lab.inference.crude import crude_coefficients
from logit_lab.inference.interpretation import Interpretation
from logit_lab.reporting.explanation.blocks import Block, Line
from logit_lab.reporting.explanation.methods import OBSTACLES, interval_sentences
from logit_lab.reporting.explanation.wording import odds_ratio, ratio_cell
from logit_lab.reporting.grid import P_VALUE, Grid


def term_records(fitted: Interpretation) -> Iterator[dict[str, Any]]:
    """Each estimated coefficient, in its column's own units, for JSON."""
    columns = fitted.encoder.columns
    order = [i for i in fitted.encoder.reading_order if not columns[i].is_reference]
    for k, label in enumerate(fitted.classes[1:]):
        for i in [INTERCEPT, *order]:
            if (found := fitted.coefficient(i, k)) is not None:
                yield {
                    "class": label,
                    "column": None if i == INTERCEPT else columns[i].column,
                    "level": None if i == INTERCEPT else columns[i].level,
                    "coefficient": found.value,
                    "std_error": found.error,
                    "odds_ratio": odds_ratio(found.value),
                    "ci_low": odds_ratio(found.low),
                    "ci_high": odds_ratio(found.high),
                    "p_value": found.p,
                }


def overall_test(fitted: Interpretation, block: Block) -> Test | None:
    """For a category or a column of several coefficients, unless an interaction contains it."""
    several = len(block.indices) > 1 or len(fitted.classes) > 2
    contained = len(block.columns) == 1 and fitted.partners(block.columns[0])
    if fitted.inference is None or not several or contained:
        return None
    return fitted.inference.test(block.indices)


def odds_grid(fitted: Interpretation, blocks: list[Block]) -> Grid:
    """Crude and adjusted odds ratios, as a journal prints them."""
    crude = {key: c for block in blocks for key, c in crude_coefficients(fitted, block).items()}
    tests = {block: test for block in blocks if (test := overall_test(fitted, block))}
    counts = {block: fitted.level_counts(block.name) for block in blocks if block.is_category}
    rows = []
    for k, block, line, row in _lines(fitted, blocks):
        if block in counts:
            own = counts[block][line.index - block.indices[0]]
            row["Events / rows"] = f"{own[k + 1]:,} / {own.sum():,}"
        adjusted = fitted.coefficient(line.index, k)
        if fitted.inference is None:
            row["Odds ratio"] = _cell(line, adjusted)
        else:
            alone = crude.get((line.index, k))
            if len(block.columns) == 1:
                row["Crude odds ratio"], row["Crude p"] = _cell(line, alone), alone and alone.p
            row["Adjusted odds ratio"] = _cell(line, adjusted)
            row["Adjusted p"] = adjusted and adjusted.p
            if block in tests and line is block.lines[0] and k == 0:
                row["Overall p"] = tests[block].p
        rows.append(row)
    formats = {"Events / rows": "", "Odds ratio": ""}
    for kind in ("Crude", "Adjusted"):
        formats |= {f"{kind} odds ratio": "", f"{kind} p": P_VALUE}
    note = _odds_note(fitted, blocks, sorted({test.name for test in tests.values()}))
    return _grid("Odds ratios", rows, formats | {"Overall p": P_VALUE}, note)


def coefficients_grid(fitted: Interpretation, blocks: list[Block]) -> Grid:
    """The coefficients with their standard errors and intervals."""
    inference = fitted.inference
    # R's confint gives these, so they stand beside Wald's wherever they come quickly.
    profiles = (
        inference is not None
        and inference.n_logits == 1
        and not (inference.robust or inference.unpenalised.separation)
        and inference.profile_cost * inference.width <= PROFILE_BUDGET / 5
    )
    intercept = Block((), [], np.array([INTERCEPT]), "(intercept)", [Line(INTERCEPT, "")])
    rows = []
    for k, _, line, row in _lines(fitted, [intercept, *blocks]):
        if line.is_reference or (found := fitted.coefficient(line.index, k)) is None:
            continue
        found = found.per(line.step)
        row |= {"Coefficient": found.value, "Standard error": found.error}
        row |= {"95% from": found.low, "95% to": found.high, "p": found.p}
        if inference and profiles:
            ends = Coefficient(0, None, *inference.profile_interval(line.index)).per(line.step)
            row |= {"Profile from": ends.low, "Profile to": ends.high}
        rows.append(row)
    numbers = ["Coefficient", "Standard error", "95% from", "95% to", "p"]
    formats = dict.fromkeys([*numbers, "Profile from", "Profile to"], "#.5g") | {"p": P_VALUE}
    note = "A coefficient is the natural logarithm of an odds ratio."
    if profiles:
        note += " The last two columns are 95% profile-likelihood intervals."
    if fitted.model.method == "firth":
        note += (
            " The intercept is Firth's own. Predictions use one that is corrected (FLIC) so that "
            "they average to the share of events; it stands in the equation."
        )
    return _grid("Coefficients", rows, formats, note)


def _lines(fitted: Interpretation, blocks: list[Block]) -> Iterator[tuple[int, Block, Line, dict]]:
    many = len(fitted.classes) > 2
    for k, label in enumerate(fitted.classes[1:]):
        for block in blocks:
            for line in block.lines:
                row = {"Class": label if many else None, "Column": block.name, "Level": line.label}
                yield k, block, line, row


def _grid(title: str, rows: list[dict[str, Any]], formats: dict[str, str], note: str) -> Grid:
    """Columns with nothing in them are left out."""
    names = ["Class", "Column", "Level", *formats]
    columns = {name: [row.get(name) for row in rows] for name in names}
    filled = {
        name: cells
        for name, cells in columns.items()
        if name == "Column" or any(cell is not None for cell in cells)
    }
    return Grid(title, filled, {name: formats[name] for name in formats if name in filled}, note)


def _cell(line: Line, coefficient: Coefficient | None) -> str:
    if line.is_reference:
        return "1 (reference)"
    return "redundant" if coefficient is None else ratio_cell(coefficient.per(line.step))


def odds_of(fitted: Interpretation) -> str:
    """What the odds are of, to follow "the odds of"."""
    name, (reference, first, *more) = quoted(fitted.model.outcome.name), fitted.classes
    return f"{name} being {'each class' if more else quoted(first)} rather than {quoted(reference)}"


def _odds_note(fitted: Interpretation, blocks: list[Block], tests: list[str]) -> str:
    terms = [term for block in blocks for term in block.terms]
    notes = [f"The odds of {odds_of(fitted)}, from {fitted.training.data.n:,} rows."]
    if fitted.why_no_intervals:
        notes.append(
            f"There are no intervals or p-values because {OBSTACLES[fitted.why_no_intervals]}."
        )
    else:
        notes.append(
            "Crude: the column on its own. Adjusted: other columns being equal. In brackets, the "
            "95% interval."
        )
        notes += interval_sentences(fitted)
    if tests:
        notes.append(f"Overall p is the {' or '.join(tests)} test of the whole column.")
    if any(isinstance(term, Spline) for term in terms):
        notes.append("A curve has an odds ratio for each stretch of its values.")
    if products := [term for term in terms if isinstance(term, Interaction)]:
        where = _origin(products)
        notes.append(
            "An interaction's line is a ratio of odds ratios. Its columns' own lines hold where "
            f"the other column is at {where} or at its reference level."
        )
    if sum(len(block.lines) for block in blocks) < fitted.encoder.width:
        notes.append(f"Only the most telling of the {fitted.encoder.width:,} terms are listed.")
    if any(isinstance(term, SparseBlock) for term in terms):
        notes.append("A word or sparse feature is given at its typical value against being absent.")
    return " ".join(notes)


def _origin(products: list[Interaction]) -> str:
    """Numbers are centred in the search's interactions, and not in those that were asked for."""
    sides = [side for product in products for side in (product.left, product.right)]
    centred = {side.bounds is not None for side in sides if isinstance(side, Clip)}
    if len(centred) > 1:
        return "0 (its centre, in an interaction that the search added)"
    return "its centre" if any(centred) else "0"
