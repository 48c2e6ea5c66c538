"""The tables of terms: odds ratios for a journal, coefficients, and records for a program."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from logit_lab.features.factors import Clip
from logit_lab.features.terms import Interaction, SparseBlock, Spline, Surface
from logit_lab.findings import quoted
from logit_lab.inference.coefficients import INTERCEPT, PROFILE_BUDGET, Coefficient, Test
from logit_lab.inference.crude import crude_coefficients
from logit_lab.inference.interpretation import Interpretation
from logit_lab.reporting.explanation.blocks import Block, Line, has_overall_test
from logit_lab.reporting.explanation.imputed import pooled_fields
from logit_lab.reporting.explanation.methods import (
    OBSTACLES,
    crude_sentences,
    interval_sentences,
    uses_jackknife,
)
from logit_lab.reporting.explanation.ordered import thresholds
from logit_lab.reporting.explanation.wording import odds_ratio, ratio_cell
from logit_lab.reporting.grid import P_VALUE, Grid


def term_records(fitted: Interpretation) -> Iterator[dict[str, Any]]:
    """Each estimated coefficient, in its column's own units, for JSON."""
    columns = fitted.encoder.columns
    order = [i for i in fitted.encoder.reading_order if not columns[i].is_reference]
    for k, label in fitted.logits if fitted.is_ordinal else enumerate(fitted.classes[1:]):
        for i in order if fitted.is_ordinal else [INTERCEPT, *order]:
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
                    **pooled_fields(fitted, i, k),
                }


def overall_test(fitted: Interpretation, block: Block) -> Test | None:
    """The test of all of a block's coefficients, where its table gives one."""
    inference = fitted.inference
    return inference.test(block.indices) if inference and has_overall_test(fitted, block) else None


def odds_grid(fitted: Interpretation, blocks: list[Block]) -> Grid:
    """Crude and adjusted odds ratios, as a journal prints them."""

    def fit_alone(block: Block) -> dict[tuple[int, int], Coefficient]:
        curves = {line.index: line.contrast for line in block.ratios if line.contrast}
        is_curved = any(isinstance(term, Spline) for term in block.terms)
        return crude_coefficients(fitted, block, curves if is_curved else None)

    map_fits = fitted.training.data.map_fits if fitted.inference else map
    crude = {key: found for own in map_fits(fit_alone, blocks) for key, found in own.items()}
    tested = zip(blocks, map_fits(partial(overall_test, fitted), blocks), strict=True)
    tests = {block: test for block, test in tested if test}
    counts = {block: fitted.level_counts(block.name) for block in blocks if block.is_category}
    rows = []
    lines = [(block, line) for block in blocks for line in block.ratios]
    for (k, label), (block, line) in product(fitted.logits, lines):
        row: dict[str, Any] = {"Class": label, "Column": block.title, "Level": line.text}
        if block in counts:
            own = counts[block][line.index - block.indices[0]]
            if fitted.is_ordinal:
                row["Rows"] = f"{own.sum():,}"
            else:
                row["Events / rows"] = f"{own[k + 1]:,} / {own.sum():,}"
        adjusted = None if line.is_reference else line.ratio(fitted, k)
        if fitted.inference is None:
            row["Odds ratio"] = _cell(line, adjusted)
        else:
            alone = crude.get((line.index, k))
            if len(block.columns) == 1:
                row["Crude odds ratio"] = _cell(line, alone and alone.per(line.step))
                row["Crude p"] = alone and alone.p
            row["Adjusted odds ratio"] = _cell(line, adjusted)
            row["Adjusted p"] = adjusted and adjusted.p
            if block in tests and line is block.ratios[0] and k == 0:
                row["Overall p"] = tests[block].p
        rows.append(row)
    formats = {"Rows": "", "Events / rows": "", "Odds ratio": ""}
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
        and len(fitted.classes) == 2
        and fitted.training.pooled is None
        and not (inference.robust or inference.unpenalised.separation)
        and inference.profile_cost * inference.width <= PROFILE_BUDGET / 5
    )
    lines = [(block.name, line) for block in blocks for line in block.lines]
    if not fitted.is_ordinal:
        lines.insert(0, ("(intercept)", Line(INTERCEPT, "")))
    rows = []
    for (k, label), (name, line) in product(fitted.logits, lines):
        row: dict[str, Any] = {"Class": label, "Column": name, "Level": line.label}
        if line.is_reference or (found := fitted.coefficient(line.index, k)) is None:
            continue
        row |= _numbers(found.per(line.step))
        if inference and profiles:
            ends = Coefficient(0, None, *inference.profile_interval(line.index)).per(line.step)
            row |= {"Profile from": ends.low, "Profile to": ends.high}
        rows.append(row)
    for cut, found in thresholds(fitted).items():
        rows.append({"Column": "(threshold)", "Level": cut} | _numbers(found))
    numbers = _numbers(Coefficient(0))
    formats = dict.fromkeys([*numbers, "Profile from", "Profile to"], "#.5g") | {"p": P_VALUE}
    note = "A coefficient is the natural logarithm of an odds ratio."
    if fitted.is_ordinal:
        note += " The log-odds of being above a threshold are the sum of the terms less its value."
    if products := fitted.encoder.terms_of(Interaction):
        note += (
            " The own coefficient of a column in an interaction holds where the other column is at "
            f"{_origin(products)} or at its reference level."
        )
    if fitted.encoder.terms_of(Surface):
        note += " In an interaction that bends, a line is the product of a piece of each column."
    if inference and uses_jackknife(inference):
        note += (
            " Standard errors are the usual clustered ones (HC0 × G / (G − 1)). Intervals and "
            "p-values use the jackknife's, which are truer with few groups."
        )
    if profiles:
        note += " The last two columns are 95% profile-likelihood intervals."
    if fitted.model.method == "firth":
        note += (
            " The intercept is Firth's own. Predictions use one that is corrected (FLIC) so that "
            "they average to the share of events; it stands in the equation."
        )
    return _grid("Coefficients", rows, formats, note)


def _numbers(found: Coefficient) -> dict[str, float | None]:
    cells = {"Coefficient": found.value, "Standard error": found.error}
    return cells | {"95% from": found.low, "95% to": found.high, "p": found.p}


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
    return "redundant" if coefficient is None else ratio_cell(coefficient)


def odds_of(fitted: Interpretation) -> str:
    """What the odds are of, to follow "the odds of"."""
    name, (reference, first, *more) = quoted(fitted.model.outcome.name), fitted.classes
    if fitted.is_ordinal:
        return f"a higher {name} (from {quoted(reference)} up to {quoted(more[-1])})"
    return f"{name} being {'each class' if more else quoted(first)} rather than {quoted(reference)}"


def _odds_note(fitted: Interpretation, blocks: list[Block], tests: list[str]) -> str:
    terms = [term for block in blocks for term in block.terms]
    unit = "trials" if fitted.recipe.trials else "cases" if fitted.recipe.has_counts else "rows"
    notes = [f"The odds of {odds_of(fitted)}, from {fitted.training.data.n:,} {unit}."]
    if any(block.is_category and fitted.is_imputed(block.name) for block in blocks):
        notes.append("The counts leave out imputed cells.")
    if fitted.why_no_intervals:
        notes.append(
            f"There are no intervals or p-values because {OBSTACLES[fitted.why_no_intervals]}."
        )
    else:
        notes.append(
            "Crude: the column on its own. Adjusted: other columns being equal. In brackets, the "
            "95% interval."
        )
        notes += [*interval_sentences(fitted), *crude_sentences(fitted, blocks)]
    if tests:
        notes.append(f"Overall p is the {' or '.join(tests)} test of the whole column.")
    if any(isinstance(term, Spline) for term in terms):
        notes.append(
            "A curve's ratio compares its quartiles, or values further out if those are equal. A "
            "curve that turns can matter even where that ratio is near 1."
        )
    if any(isinstance(term, Interaction) for term in terms):
        kind = "ratio" if fitted.inference is None else "adjusted ratio"
        notes.append(
            f"An interaction's line is a ratio of odds ratios. Each of its columns has its {kind} "
            "at the other's median or commonest level, as stated."
        )
    if any(isinstance(term, Surface) for term in terms):
        notes.append(
            "An interaction that bends has no one ratio, and so no line. Each of its columns is "
            "given at the other's median or commonest level, as stated."
        )
    if sum(len(block.lines) for block in blocks) < fitted.encoder.width:
        notes.append(f"Only the most telling of the {fitted.encoder.width:,} terms are listed.")
    kinds = {fitted.encoder.inputs[t.column].kind for t in terms if isinstance(t, SparseBlock)}
    if "choices" in kinds:
        notes.append("An option's ratio compares rows that ticked it with those that did not.")
    if kinds - {"choices"}:
        notes.append("A word or sparse feature is given at its typical value against being absent.")
    return " ".join(notes)


def _origin(products: list[Interaction]) -> str:
    """Numbers are centred in the search's interactions, and not in those that were asked for."""
    sides = [side for product in products for side in (product.left, product.right)]
    centred = {side.bounds is not None for side in sides if isinstance(side, Clip)}
    if len(centred) > 1:
        return "0 (its centre, in an interaction that the search added)"
    return "its centre" if any(centred) else "0"
