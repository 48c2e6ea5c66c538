"""Every finding: a generated table that raises it, what its message names, and its fix."""

import ast
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import logit_lab
from logit_core import Settings
from logit_lab.analysis import analyze
from logit_lab.cli import main
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import read_table

N = 200
RNG = np.random.default_rng(0)
AT = np.arange(N)
AGE, NOISE = RNG.normal(50, 10, N).round(1), RNG.normal(size=N).round(2)
Y = (RNG.logistic(size=N) < (AGE - 50) / 6).astype(int)
BASE = pd.DataFrame({"age": AGE, "y": Y})


def csv(rows=slice(None), **columns):
    return BASE.assign(**columns)[rows].to_csv(index=False)


def put(values, value, at=3):
    """The values with others at some positions. Position 3 is row 5 of the file."""
    changed = np.array(values, object)
    changed[at] = value
    return changed


def workbook():
    with pd.ExcelWriter(stream := BytesIO()) as book:
        BASE[:5].to_excel(book, sheet_name="Draft", index=False)
        BASE.to_excel(book, sheet_name="Final", index=False)
    return stream.getvalue()


@dataclass
class Case:
    file: str | bytes
    names: str  # the column, row or cell that the message must name
    fixable: bool = False
    recipe: dict = field(default_factory=dict)
    test: str | None = None


HEADER, BODY = csv().split("\n", 1)
WARDS = [f"w{i % 10}" for i in AT]
PATIENTS = [f"p{i // 4}" for i in AT]
DAYS = np.datetime64("2024-01-01") + AT
PREDICT = {"goal": "predict"}
CASES = {
    # Reading
    "title-rows": Case("Survey of 2024\n\n" + csv(x=NOISE), "row 1"),
    "repeated-header": Case(csv(AT < 100) + csv(AT >= 100), "row 102"),
    "total-row": Case(csv() + f"Total,{Y.sum()}\n", "row 202"),
    "footnotes": Case(csv() + "\nSource: a generated table\n", "row 203"),
    "no-header": Case(BODY, "column_1", recipe={"target": "column_2"}),
    "repeated-names": Case(csv(x=NOISE).replace("x", "age"), "“age_2”"),
    "short-rows": Case(csv(x=put(NOISE, "cut")).replace(",cut", ""), "row 5"),
    "short-header": Case(BASE.to_csv(index_label=False), "2 names"),
    "split-again": Case("".join(f'"{line}"\n' for line in csv().split()), "“,”"),
    "sheet": Case(workbook(), "“Final”"),
    "guessed-encoding": Case(csv(x=["Zürich", "Genève"] * 100).encode("cp1252"), "rich”"),
    "unreadable-characters": Case(csv(x=put(["a", "b"] * 100, "\ufffd")), "line 5"),
    # Columns
    "ambiguous-number": Case(csv(x=[f"1,{100 + i % 50}" for i in AT]), "“x”", True),
    "ambiguous-date": Case(csv(x=[f"{i % 12 + 1}/3/2024" for i in AT]), "“x”", True),
    "ambiguous-unit": Case(csv(age=[f"{age} years" for age in AGE]), "“age”"),
    "unreadable-cells": Case(csv(age=put(AGE, "refused")), "“refused” in row 5", True),
    "missing-code-blanked": Case(csv(age=put(AGE, 999)), "“age” holds 999", True),
    "missing-code": Case(csv(age=[20 + i % 50 if i % 9 else 99 for i in AT]), "holds 99 ", True),
    "read-at-limit": Case(csv(age=put(AGE, "<18")), "“<18” in row 5"),
    "numbers-as-categories": Case(
        csv(x=[f"{i % 30}{'ab'[i % 2]}" for i in AT]), "“x”", recipe=PREDICT
    ),
    "coded-category": Case(csv(x=AT % 4 + 1), "“x”", True),
    # Rows and classes
    "blank-outcome": Case(csv(y=put(Y, "")), "row 5"),
    "stray-outcome": Case(csv(y=put(Y, "pending")), "Row 5"),
    "incomplete-rows": Case(csv(x=put(NOISE, "", AT < 50)), "“x” (50)", True),
    "class-too-rare": Case(csv(y=put(Y, 2, [3, 4])), "“2” (2 rows)", True),
    "few-cases": Case(csv(AT < 30), "“y”"),
    # The fit and its test
    "unfinished": Case(csv(), "2 epochs", True, {"ascent": Settings("batch", 0.01, 2)}),
    "no-better-than-guessing": Case(csv(y=AT % 2), "“y”"),
    "outcome-leak": Case(csv(x=np.where(Y, "closed", "open")), "“x”", True),
    "tested-on-new-groups": Case(
        csv(ward=WARDS), "“ward”", True, {**PREDICT, "group": "ward", "include": ("ward",)}
    ),
    "test-groups-in-training": Case(
        csv(patient_id=PATIENTS), "“patient_id”", test=csv(age=AGE + 0.05, patient_id=PATIENTS)
    ),
    "test-rows-in-training": Case(csv(x=NOISE), "“test.csv”", test=csv(x=NOISE)),
    "unknown-class": Case(csv(), "“2”", test=csv(y=put(Y, 2, AT < 30))),
    "one-class-tested": Case(csv(), "“y” of “test.csv”", test=csv(Y == 1)),
    "unlike-training": Case(csv(), "“age”", test=csv(age=AGE * 12)),
    # Inference
    "separation": Case(csv(x=np.where(Y & (AT < 40), "a", "b")), "“x”"),
    "redundant-terms": Case(csv(x=AGE * 2), "“x”"),
    "collinearity": Case(csv(x=AGE + NOISE), "“x”", True),
    "few-events": Case(csv(AT < 100, ward=WARDS), "10 terms"),
    "few-groups": Case(csv(ward=WARDS), "“ward”", recipe={"group": "ward"}),
    "related-rows": Case(csv(who=PATIENTS, y=Y[AT // 4]), "“who”", True),
    "copied-rows": Case(csv(x=NOISE) + csv(x=NOISE).split("\n", 1)[1], "400 rows", True),
    "drift-in-time": Case(csv(on=DAYS, y=(AT / 40 + NOISE > 2.5) ^ (AT % 7 == 0)), "“on”", True),
    "frequency-table": Case("sex,y,n\nm,no,40\nm,yes,9\nf,no,31\nf,yes,22\n", "“n”", True),
    "near-perfect": Case(csv(y=AGE + 1.5 * NOISE > 50), "“age”"),
    "not-straight": Case(csv(y=(abs(AGE - 50) + 4 * NOISE > 8) * 1), "“age”", True),
    "influential-rows": Case(csv(age=put(AGE, 150), y=put(Y, 0)), "Row 5"),
}


def findings(file, recipe, test=None):
    def table(content, name):
        return read_table(content.encode() if isinstance(content, str) else content, name)

    analysis = analyze(table(file, "rows.csv"), recipe, test and table(test, "test.csv"))
    return {finding.code: finding for finding in analysis.findings}


@pytest.mark.parametrize("goal", ["predict", "explain"])
def test_the_clean_table_raises_nothing(goal):
    assert findings(csv(), Recipe(target="y", goal=goal)) == {}


@pytest.mark.parametrize("code", CASES)
def test_a_finding_names_its_cause_and_its_fix_removes_it(code):
    case = CASES[code]
    recipe = Recipe(**{"target": "y", "goal": "explain", **case.recipe})
    finding = findings(case.file, recipe, case.test)[code]
    assert case.names in finding.message
    assert (finding.fix is not None) == case.fixable
    if finding.fix:
        assert code not in findings(case.file, recipe.mended(finding.fix.changes), case.test)


def test_rows_with_notes(tmp_path, monkeypatch, capfd):
    """Only new rows raise this one."""
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(csv())
    Path("new.csv").write_text(csv(age=put(AGE, "", [3, 4])))
    assert main(["fit", "rows.csv", "--model", "model.json"]) == 0
    assert main(["predict", "model.json", "new.csv"]) == 0
    assert "info: 2 rows had a blank" in capfd.readouterr().err


def spelled_out(code, module):
    """The strings that a code can be: literals, or a variable's, assigned or first in a table."""
    match code:
        case ast.Constant():
            return [code.value]
        case ast.IfExp():
            return [*spelled_out(code.body, module), *spelled_out(code.orelse, module)]
        case ast.Name():
            values = {
                ast.unparse(node.targets[0]): node.value
                for node in ast.walk(module)
                if isinstance(node, ast.Assign)
            }
            for loop in ast.walk(module):
                match loop:
                    case ast.comprehension(ast.Tuple([ast.Name(code.id), *_]), ast.Name(table)):
                        return [row.elts[0].value for row in values[table].elts]
            return spelled_out(values[code.id], module)
    pytest.fail(f"Write out the code {ast.unparse(code)}, so that it can be searched for.")


def codes_in_source():
    for path in Path(logit_lab.__file__).parent.rglob("*.py"):
        module = ast.parse(path.read_text("utf-8"))
        for node in ast.walk(module):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Finding":
                yield from spelled_out(node.args[0], module)


def test_every_code_in_the_source_is_raised_in_a_test():
    """Or in the tests of the package that raises it, which must then name the code."""
    elsewhere = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("*/**/*.py"))
    codes = set(codes_in_source())
    assert (
        {code for code in codes if f'"{code}"' not in elsewhere}
        <= {*CASES, "rows-with-notes"}
        <= codes
    )
