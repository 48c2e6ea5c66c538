"""Formulas that read a typed cell as the app does, whatever the spreadsheet's regional settings.

A value that the spreadsheet already holds as a number is taken as it is. Text is read here.
"""

import re
from collections.abc import Callable

from logit_lab.columns.dates import LAST_SHORT_YEAR, SERIAL_OF_1970
from logit_lab.columns.formats import BARE, PERCENT
from logit_lab.columns.percentages import least_points
from logit_lab.columns.typed import as_typed
from logit_lab.features.encoders import NumberEncoder

# Adds a step with this title, formula and example value, and gives the step's cell.
AddStep = Callable[[str, str, object], str]
_DROPPED = " '<>=≤≥$€£¥)"


def literal(number: float) -> str:
    """A number as a formula writes it."""
    return repr(float(number)).upper().removesuffix(".0")


def as_text(cell: str) -> str:
    """A cell's text without padding; "" for an error."""
    typed = f'IF(ISLOGICAL({cell}),IF({cell},"true","false"),{cell}&"")'
    return f'IFERROR(TRIM(SUBSTITUTE({typed},"\u00a0"," ")),"")'


def example_text(input: NumberEncoder) -> str:
    """The usual value as text, if the column's cells are formatted as text; else "".

    They are so wherever the spreadsheet's own reading of what is typed could differ from ours.
    """
    format = input.format
    if input.kind == "date":
        is_text = format.date_order is not None
    else:
        is_text = format.notation == "time" or format.decimal == "," or format.unit == PERCENT
    return as_typed(input.typical, format) if is_text else ""


def number_formula(input: NumberEncoder, cell: str, text: str, add: AddStep) -> str:
    """The number in a cell whose text is in `text`, or an error."""
    own, other = (",", ".") if input.format.decimal == "," else (".", ",")
    bare = f'SUBSTITUTE(SUBSTITUTE({text},"(","-"),"−","-")'
    if input.format.unit and input.format.unit != PERCENT:
        # A unit is one of the app's own few words, so it is safe in a formula.
        unit = "".join(c for c in input.format.unit if c != '"')
        bare = f'SUBSTITUTE(SUBSTITUTE(LOWER({bare}),"{unit}s",""),"{unit}","")'
    for character in _DROPPED + "%" * (input.format.unit == BARE):
        bare = f'SUBSTITUTE({bare},"{character}","")'
    digits = add("digits", f'IF(ISNUMBER({cell}),"",{bare})', example_text(input))

    def count(mark: str) -> str:
        return f'LEN({digits})-LEN(SUBSTITUTE({digits},"{mark}",""))'

    # The other mark is the decimal one where it comes last, or cannot be grouping thousands.
    at, signed = f'FIND("{other}",{digits})', f'IF(OR(LEFT({digits})="-",LEFT({digits})="+"),1,0)'
    end = f'LEN(SUBSTITUTE({digits},"%",""))'
    groups = f'AND({end}-{at}=3,{at}-{signed}>1,{at}-{signed}<5,MID({digits},1+{signed},1)<>"0")'
    single = f'IF({count(own)}=1,{at}>FIND("{own}",{digits}),NOT({groups}))'
    swapped = f"IF({count(own)}>1,TRUE,IF({count(other)}=1,{single},FALSE))"
    value = f'IF({swapped},_xlfn.NUMBERVALUE({digits},"{other}","{own}"),'
    value += f'_xlfn.NUMBERVALUE({digits},"{own}","{other}"))'
    hours = f"ROUND(VALUE({text})*86400,3)/3600"
    typed = f'IF({digits}="",NA(),IF(ISNUMBER(FIND(":",{text})),{hours},{value}))'
    stored = cell
    if input.format.unit == PERCENT:
        least = literal(least_points(input.low, input.high))
        stored = f"IF(ABS({cell})<{least},{cell},{cell}/100)"
        is_points = f'AND(ISERROR(FIND("%",{digits})),ABS({typed})>={least})'
        typed = f"({typed})/IF({is_points},100,1)"
    if input.format.notation == "time":
        # A pasted time is a fraction of a day; a duration may run to several days.
        days = literal(1.5 * input.high / 24 if input.high > 24 else 1)
        stored = f"IF({cell}<{days},ROUND({cell}*86400,3)/3600,{cell})"
    return f"IF(ISNUMBER({cell}),{stored},{typed})"


def date_formula(input: NumberEncoder, cell: str, text: str, add: AddStep) -> str:
    """The days since 1970 in a cell whose text is in `text`, or an error."""
    spaced = f'SUBSTITUTE({text},"T"," ")&" "'
    written = f'LEFT({text},FIND(" ",{spaced})-1)'
    apart = f'SUBSTITUTE(SUBSTITUTE(SUBSTITUTE({written},".","/"),"-","/"),"/",REPT(" ",20))'
    examples = re.findall(r"\d+", example_text(input))
    a, b, c = (
        # With "e0" after it, an empty part is no number, and no part is taken for a date.
        add(
            f"part {i + 1}",
            f'IF(ISNUMBER({cell}),"",IFERROR(VALUE(TRIM(MID({apart},{20 * i + 1},20))&"e0"),""))',
            float(examples[i]) if examples else "",
        )
        for i in range(3)
    )
    order = input.format.date_order
    year_first = f"OR({a}>31,{c}<32)" if order == "ymd" else f"{a}>31"
    usual = {"dmy": "TRUE", "mdy": "FALSE"}.get(order or "", f'ISNUMBER(FIND(".",{written}))')
    day_first = f"OR({a}>12,AND({b}<13,{usual}))"
    year = f"IF({year_first},{a},{c})"
    year = f"{year}+IF({year}>99,0,IF({year}>{LAST_SHORT_YEAR},1900,2000))"
    month = f"IF(OR({year_first},{day_first}),{b},{a})"
    day = f"IF({year_first},{c},IF({day_first},{a},{b}))"
    date = f"DATE({year},{month},{day})"
    clock = f"TRIM(MID({text},LEN({written})+2,20))"
    parted = f'IF(MONTH({date})={month},{date},NA())+IF({clock}="",0,VALUE({clock}))'
    typed = f'IF(COUNT({a},{b},{c})=3,{parted},IF({text}="",NA(),VALUE({text})))'
    return f"IF(ISNUMBER({cell}),{cell},{typed})-{SERIAL_OF_1970}"
