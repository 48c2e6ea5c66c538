"""A model as spreadsheet formulas: one column of the Workings sheet for each step.

Only functions of both Excel 2016 and LibreOffice are used. Labels are compared with EXACT, since
MATCH, VLOOKUP and COUNTIF would read `a*b` as a pattern or `> 50` as a test, and no label is ever
part of a formula.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from logit_lab.columns.dates import SERIAL_OF_1970
from logit_lab.features.encoders import BLANK, OTHER, CategoryEncoder, ChoicesEncoder, NumberEncoder
from logit_lab.features.encoders.number import is_held
from logit_lab.features.factors import Clip, Factor, InBand, InCycle, Indicator, IsBlank
from logit_lab.features.rows import EncodedRows
from logit_lab.features.terms import OneHot
from logit_lab.findings import quoted
from logit_lab.modelling.card import Card
from logit_lab.modelling.model import Model
from logit_lab.reporting.exports.excel import cells, spellings
from logit_lab.reporting.exports.excel.cells import literal

# Stands for the row number in a formula.
ROW = "§"
# The Calculator sheet's header row, first input column and cut-off cell, counted from 0.
HEADER_ROW, FIRST_INPUT, CUTOFF_CELL = 6, 4, (3, 1)
# The Equation sheet has the classes in one row, then the intercepts, then a row for each term.
CLASS_ROW, FIRST_CLASS = 3, 2


@dataclass(frozen=True)
class FormulaColumn:
    """A column of Workings. `example` is its first value, for viewers that do not calculate."""

    title: str
    formula: str
    example: Any


def equation_row(slot: int) -> int:
    """The Equation sheet's row for a design column; -1 gives the intercepts' row."""
    return CLASS_ROW + 2 + slot


def equation_range(column: int, start: int, stop: int) -> str:
    """The Equation sheet's cells for a span of design columns."""
    return _range("Equation", column, equation_row(start), equation_row(stop))


def _range(sheet: str, column: int, start: int, stop: int) -> str:
    return f"{sheet}!${letter(column)}${start + 1}:${letter(column)}${stop}"


def example_level(input: CategoryEncoder) -> int:
    """The commonest level that has a name of its own."""
    return int(np.argmax(input.shares[: len(input.keys)])) if input.keys else input.stand_in(OTHER)


class Workings:
    """The formulas that take a row of the Calculator to its prediction, step by step.

    `predicted`, `probability`, `probabilities` and `notes` number the steps that are results.
    Inputs are read by INDEX and ROW, so that cutting, sorting or deleting rows breaks nothing.
    """

    def __init__(self, model: Model) -> None:
        self.model, inputs = model, model.encoder.inputs
        levels = {n: example_level(i) for n, i in inputs.items() if isinstance(i, CategoryEncoder)}
        self.example = EncodedRows.typical(inputs).setting(levels)
        self.spellings: list[tuple[str | float, float]] = []
        span = f"${letter(FIRST_INPUT - 1)}:${letter(FIRST_INPUT + len(inputs) - 1)}"
        filled = f"COUNTA(INDEX(Calculator!{span},ROW(),0))"
        n_filled = sum(not isinstance(input, ChoicesEncoder) for input in inputs.values())
        self.steps = [FormulaColumn("Cells filled", filled, n_filled + 1)]
        self._values: dict[str, str] = {}
        self._reads: dict[str, str] = {}
        notes = []
        for i, (name, input) in enumerate(inputs.items()):
            column = letter(FIRST_INPUT + i)
            cell = f"INDEX(Calculator!${column}:${column},ROW())"
            if isinstance(input, NumberEncoder):
                problem, example = self._read_number(name, input, cell), ""
            elif isinstance(input, ChoicesEncoder):
                problem, example = self._read_choices(name, input, cell) if input.keys else '""', ""
            else:
                assert isinstance(input, CategoryEncoder)
                problem = self._read_category(name, input, cell)
                example = "" if input.keys else f"; {name}: new or rare"
            label = f'"; "&Calculator!${column}${HEADER_ROW + 1}&": "&'
            notes.append(self._add(f"{name}: note", problem.replace("@", label), example))
        first_note = "".join(str(self.steps[step].example) for step in notes)[2:]
        joined = "&".join(map(self._cell, notes))
        self.notes = self._add("Notes", f"MID({joined},3,2000)", first_note)
        scores = self._scores()
        self._classify(scores)
        self.total = None
        if card := Card.of(model):
            above = f"{self._cell(scores[0])}-({literal(card.log_odds_at_zero)})"
            total = f"ROUND(({above})/({literal(card.scale.unit)}),0)"
            self.total = self._add("Total points", total, int(card.totals(self.example)[0]))

    def _add(self, title: str, formula: str, example: Any) -> int:
        self.steps.append(FormulaColumn(title, f'IF($A{ROW}=0,"",{formula})', example))
        return len(self.steps) - 1

    def _cell(self, step: int) -> str:
        return f"{letter(step)}{ROW}"

    def _lookup(self, pairs: list[tuple[str | float, float]]) -> tuple[str, str]:
        """Add rows to the Spellings sheet, and give the ranges of their two columns."""
        start = len(self.spellings)
        self.spellings += pairs
        first, second = (_range("Spellings", i, start, len(self.spellings)) for i in (0, 1))
        return first, second

    def _read_number(self, name: str, input: NumberEncoder, cell: str) -> str:
        """Adds the column's steps. Gives the formula of its note, with @ before each text."""

        def add(title: str, formula: str, example: Any) -> str:
            return self._cell(self._add(f"{name}: {title}", formula, example))

        kind = input.kind
        is_number = f"IF(ISLOGICAL({cell}),FALSE,ISNUMBER({cell}))"
        text = add(
            "as typed", f'IF({is_number},"",{cells.as_text(cell)})', cells.example_text(input)
        )
        parse = cells.date_formula if kind == "date" else cells.number_formula
        number = parse(input, cell, text, add)
        if pairs := spellings.number_spellings(input):
            words, values = self._lookup(pairs)
            hits = f"EXACT({words},LOWER({text}))"
            number = f"IF(SUMPRODUCT({hits}*1)>0,SUMPRODUCT({hits}*{values}),{number})"
        read = add("as read", f'IFERROR({number},"")', input.typical)
        tests = [f"{read}<>{literal(code)}" for code in spellings.missing_numbers(input)]
        known = f"AND(ISNUMBER({read}),{','.join(tests)})" if tests else f"ISNUMBER({read})"
        self._reads[name] = known
        value = f"IF({known},{read},{literal(input.typical)})"
        self._values[name] = add("as used", value, input.typical)

        terms = self.model.active_terms[name]
        low, high = map(literal, input.plausible(terms))
        outside = "outside" if is_held(terms) else "far outside"
        limit = f'IF(AND({text}<>"",ISNUMBER(FIND(LEFT({text}),"<>≤≥"))),@"read as the limit","")'
        if terms:
            limit = f'IF(OR({read}<{low},{read}>{high}),@"{outside} the training range",{limit})'
        blank = f'OR(ISNUMBER({read}),{text}="")'
        return f'IF({known},{limit},@IF({blank},"blank","not a {kind}"))'

    def _read_choices(self, name: str, input: ChoicesEncoder, cell: str) -> str:
        """Adds a 0/1 step for each option. In the tidied list each stands between separators."""
        mark = f'"{input.format.separator}"'
        text = f"LOWER({cells.as_text(cell)})"
        text = f'SUBSTITUTE(SUBSTITUTE({text}," "&{mark},{mark}),{mark}&" ",{mark})'
        listed = self._cell(
            self._add(f"{name}: as read", f"{mark}&{text}&{mark}", 2 * mark.strip('"'))
        )
        options, lengths = self._lookup(spellings.option_spellings(input))
        first = len(self.steps)
        for i, label in enumerate(input.labels, 1):
            self._add(
                f"{name}: {label}", f"IF(ISNUMBER(FIND(INDEX({options},{i}),{listed})),1,0)", 0
            )
        self._values[name] = f"{letter(first)}{ROW}:{self._cell(len(self.steps) - 1)}"
        written = f'LEN(SUBSTITUTE({listed},{mark},""))'
        found = f"SUMPRODUCT(ISNUMBER(FIND({options},{listed}))*{lengths})"
        return f'IF({written}>{found},@"a new or rare option","")'

    def _read_category(self, name: str, input: CategoryEncoder, cell: str) -> str:
        pairs = spellings.spellings_of(input)
        known, levels = self._lookup(pairs)
        level = example_level(input)
        text = self._cell(self._add(f"{name}: as read", cells.as_text(cell), input.levels[level]))

        # As in `label_key`: case does not count, but for genotypes, and 1.0 is 1.
        doubled = f"AND(LEN({text})=2,EXACT(LOWER(LEFT({text})),LOWER(RIGHT({text}))))"
        key = f"IF({doubled},{text},LOWER({text}))"
        if any(not isinstance(spelling, str) for spelling, _ in pairs):
            key = f'IFERROR(_xlfn.NUMBERVALUE({text},".","_")&"",{key})'
        key = self._cell(
            self._add(f"{name}: simplified", key, spellings.simplified(input.levels[level]))
        )
        exact, loose = (f"SUMPRODUCT(MAX(EXACT({known},{x})*{levels}))" for x in (text, key))
        lookup = f'IF({text}="",{spellings.blank_code(input)},IF({exact}>0,{exact},{loose}))'
        found = self._cell(self._add(f"{name}: found", lookup, (level + 1) * bool(input.keys)))
        blank, other = (input.stand_in(kind) + 1 for kind in (BLANK, OTHER))
        is_blank = f"{found}={spellings.blank_code(input)}"
        used = f"IF({found}=0,{other},IF({is_blank},{blank},{found}))"
        self._values[name] = self._cell(self._add(f"{name}: category used", used, level + 1))
        return f'IF({found}=0,@"{input.unknown_word}",IF({is_blank},@"blank",""))'

    def _factor(self, factor: Factor) -> str:
        value = self._values[factor.column]
        match factor:
            case Indicator(_, level):
                return f"IF({value}={level + 1},1,0)"
            case Clip(_, centre, bounds):
                if bounds:
                    value = f"MEDIAN({value},{','.join(map(literal, bounds))})"
                return f"({value}-({literal(centre)}))" if centre else value
            case InBand(_, low, high):
                ends = ((">=", low), ("<", high))
                tests = [f"{value}{sign}{literal(end)}" for sign, end in ends if end is not None]
                return f"IF(AND({','.join(tests)}),1,0)" if tests else "1"
            case IsBlank(column):
                return f"IF({self._reads[column]},0,1)"
            case InCycle(_, "month", position):
                return f"IF(MONTH(INT({value})+{SERIAL_OF_1970})-1={position},1,0)"
            case InCycle(_, "weekday", position):
                return f"IF(MOD(INT({value})+3,7)={position},1,0)"
        raise ValueError(f"No formula for {factor}")

    def _scores(self) -> list[int]:
        model, encoder = self.model, self.model.encoder
        dense = []
        for term in (term for term in encoder.terms if term.is_dense):
            examples = term.block(self.example)[0]
            for i, column in enumerate(term.describe(encoder.inputs)):
                formula = "*".join(map(self._factor, term.factors(i)))
                dense.append(self._add(column.name, formula, float(examples[i])))
        scores = []
        for i, (label, example) in enumerate(
            zip(scored_classes(model), model.scores(self.example)[0], strict=True), FIRST_CLASS
        ):
            parts = [f"Equation!${letter(i)}${equation_row(-1) + 1}"]
            if dense:
                terms = f"{self._cell(dense[0])}:{self._cell(dense[-1])}"
                parts.append(f"SUMPRODUCT(MMULT({terms},{equation_range(i, 0, len(dense))}))")
            for term, span in encoder.spans.items():
                own = equation_range(i, span.start, span.stop)
                if isinstance(term, OneHot):  # its level picks one coefficient
                    parts.append(f"INDEX({own},{self._values[term.column]})")
                elif not term.is_dense and term.width:
                    parts.append(f"SUMPRODUCT(MMULT({self._values[term.column]},{own}))")
            scores.append(self._add(f"Score of {label}", "+".join(parts), float(example)))
        return scores

    def _classify(self, scores: list[int]) -> None:
        model, classes = self.model, self.model.outcome.classes
        example = model.probabilities(self.example)
        # EXP fails past 709, where a probability has long been 0 or 1.
        if len(classes) == 2:
            logistic = f"1/(1+EXP(-MEDIAN({self._cell(scores[0])},-700,700)))"
            self.probability = self._add("Probability", logistic, float(example[0, 1]))
            self.probabilities = []
            cutoff = f"Calculator!${letter(CUTOFF_CELL[1])}${CUTOFF_CELL[0] + 1}"
            position = f"IF({self._cell(self.probability)}>={cutoff},2,1)"
        elif model.is_ordinal:
            above = ["1", *(f"1/(1+EXP(-MEDIAN({self._cell(s)},-700,700)))" for s in scores), "0"]
            self.probabilities = [
                self._add(f"Probability of {quoted(label)}", f"{this}-{following}", float(value))
                for label, (this, following), value in zip(
                    classes, pairwise(above), example[0], strict=True
                )
            ]
            every = f"{self._cell(self.probabilities[0])}:{self._cell(self.probabilities[-1])}"
            self.probability = self._add(
                "Highest probability", f"MAX({every})", float(example.max())
            )
            position = f"MATCH(MAX({every}),{every},0)"
        else:
            every = f"{self._cell(scores[0])}:{self._cell(scores[-1])}"
            top = f"1/SUMPRODUCT(EXP({every}-MAX({every})))"
            self.probability = self._add("Highest probability", top, float(example.max()))
            self.probabilities = [
                self._add(
                    f"Probability of {quoted(label)}",
                    f"{self._cell(self.probability)}*EXP({self._cell(score)}-MAX({every}))",
                    float(value),
                )
                for label, score, value in zip(classes, scores, example[0], strict=True)
            ]
            position = f"MATCH(MAX({every}),{every},0)"
        names, _ = self._lookup([(label, 0) for label in classes])
        predicted = classes[model.family.classify(example, model.cutoff)[0]]
        self.predicted = self._add("Predicted", f"INDEX({names},{position})", predicted)


def scored_classes(model: Model) -> tuple[str, ...]:
    """The classes that have a column of coefficients."""
    classes = model.outcome.classes[-len(model.intercepts) :]
    return tuple(f"{label} or above" for label in classes) if model.is_ordinal else classes
