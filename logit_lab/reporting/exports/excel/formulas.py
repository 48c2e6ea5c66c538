"""A model as spreadsheet formulas: one column of the Workings sheet for each step.

Only functions of both Excel 2016 and LibreOffice are used. Labels are compared with EXACT, since
MATCH, VLOOKUP and COUNTIF would read `a*b` as a pattern or `> 50` as a test, and no label is ever
part of a formula.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from logit_lab.features.encoders import BLANK, OTHER, CategoryEncoder, NumberEncoder
from logit_lab.features.factors import Clip, Factor, InCycle, Indicator, IsBlank
from logit_lab.features.rows import EncodedRows
from logit_lab.findings import quoted
from logit_lab.modelling.model import Model
from logit_lab.reporting.exports.excel import spellings

SERIAL_OF_1970 = 25_569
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


def _literal(number: float) -> str:
    return repr(float(number)).upper().removesuffix(".0")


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
        self.spellings: list[tuple[str | float, int]] = []
        span = f"${letter(FIRST_INPUT)}:${letter(FIRST_INPUT + len(inputs) - 1)}"
        filled = f"COUNTA(INDEX(Calculator!{span},ROW(),0))"
        self.steps = [FormulaColumn("Cells filled", filled, len(inputs))]
        self._values: dict[str, str] = {}
        self._reads: dict[str, str] = {}
        notes = []
        for i, (name, input) in enumerate(inputs.items()):
            column = letter(FIRST_INPUT + i)
            cell = f"INDEX(Calculator!${column}:${column},ROW())"
            if isinstance(input, NumberEncoder):
                problem, example = self._read_number(name, input, cell), ""
            else:
                assert isinstance(input, CategoryEncoder)
                problem = self._read_category(name, input, cell)
                example = "" if input.keys else f"; {name}: new or rare"
            label = f'"; "&Calculator!${column}${HEADER_ROW + 1}&": "&'
            notes.append(self._add(f"{name}: note", problem.replace("@", label), example))
        first_note = "".join(str(self.steps[step].example) for step in notes)[2:]
        joined = "&".join(map(self._cell, notes))
        self.notes = self._add("Notes", f"MID({joined},3,2000)", first_note)
        self._classify(self._scores())

    def _add(self, title: str, formula: str, example: Any) -> int:
        self.steps.append(FormulaColumn(title, f'IF($A{ROW}=0,"",{formula})', example))
        return len(self.steps) - 1

    def _cell(self, step: int) -> str:
        return f"{letter(step)}{ROW}"

    def _read_number(self, name: str, input: NumberEncoder, cell: str) -> str:
        """Adds the column's steps. Gives the formula of its note, with @ before each text."""
        kind = input.kind
        shift = f"-{SERIAL_OF_1970}" * (kind == "date")
        number = f'IF(ISNUMBER({cell}),{cell},IF(TRIM({cell})="",NA(),VALUE(TRIM({cell}))))'
        as_read = f'IFERROR({number}{shift},"")'
        read = self._cell(self._add(f"{name}: as read", as_read, input.typical))
        codes = [
            code for code in map(spellings.as_number, input.format.missing) if code is not None
        ]
        tests = [f"{read}<>{_literal(code)}" for code in codes if kind == "number"]
        known = f"AND(ISNUMBER({read}),{','.join(tests)})" if tests else f"ISNUMBER({read})"
        value = f"IF({known},{read},{_literal(input.typical)})"
        self._reads[name] = known
        self._values[name] = self._cell(self._add(f"{name}: as used", value, input.typical))
        low, high = map(_literal, input.plausible(self.model.active_terms[name]))
        far = f"OR({read}<{low},{read}>{high})"
        blank = f'IFERROR(OR(ISNUMBER({read}),TRIM({cell})=""),TRUE)'
        return (
            f'IF({known},IF({far},@"far outside the training range",""),'
            f'@IF({blank},"blank","not a {kind}"))'
        )

    def _read_category(self, name: str, input: CategoryEncoder, cell: str) -> str:
        start = len(self.spellings)
        self.spellings += spellings.spellings_of(input)
        known, levels = (_range("Spellings", i, start, len(self.spellings)) for i in (0, 1))
        level = example_level(input)
        typed = f'IF(ISLOGICAL({cell}),IF({cell},"true","false"),{cell}&"")'
        tidied = f'IFERROR(TRIM(SUBSTITUTE({typed},"\u00a0"," ")),"")'
        text = self._cell(self._add(f"{name}: as read", tidied, input.levels[level]))

        # As in `label_key`: case does not count, but for genotypes, and 1.0 is 1.
        doubled = f"AND(LEN({text})=2,EXACT(LOWER(LEFT({text})),LOWER(RIGHT({text}))))"
        key = f"IF({doubled},{text},LOWER({text}))"
        if any(not isinstance(spelling, str) for spelling, _ in self.spellings[start:]):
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
                    value = f"MEDIAN({value},{','.join(map(_literal, bounds))})"
                return f"({value}-({_literal(centre)}))" if centre else value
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
                if not term.is_dense:  # a category: its level picks one coefficient
                    own = equation_range(i, span.start, span.stop)
                    parts.append(f"INDEX({own},{self._values[term.column]})")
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
        start = len(self.spellings)
        self.spellings += [(label, 0) for label in classes]
        names = _range("Spellings", 0, start, len(self.spellings))
        predicted = classes[model.family.classify(example, model.cutoff)[0]]
        self.predicted = self._add("Predicted", f"INDEX({names},{position})", predicted)


def scored_classes(model: Model) -> tuple[str, ...]:
    """The classes that have a column of coefficients."""
    return model.outcome.classes[-len(model.intercepts) :]
