import csv
import io
import subprocess
import sys
from datetime import datetime

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logit_lab.analysis import analyze
from logit_lab.findings import InputError
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reading import read_table, table_from_cells
from logit_lab.reporting import reasons
from logit_lab.reporting.exports import rows_csv, rows_xlsx
from logit_lab.reporting.exports.predictions import (
    prediction_table,
    predictions_csv,
    predictions_xlsx,
)

FORMULAS = ["=1+1", "+A1", "-1+2", "@SUM(1)", "\t=1", " =1", "-inf", "+1-555-0100", '=A1&"x,y"']
NUMBERS = ["-5", "+1", "-1", "-0.5", "-1e-05", "-1,5", "-$1,200.50", "-20%", "-"]


def scored_of(analysis):
    return score(analysis.model, analysis.table)


def csv_rows(table):
    return list(csv.reader(io.StringIO(predictions_csv(table, False).decode(), newline="")))


def xlsx_rows(table):
    return list(openpyxl.load_workbook(io.BytesIO(predictions_xlsx(table)), read_only=True).active)


def test_rows_keep_their_order_and_cells(analyses):
    scored = scored_of(analyses["curved"])
    table = prediction_table(scored).to_pydict()
    assert list(table) == [*scored.table.columns, "predicted", "probability", "notes", "confidence"]
    assert table["=x"] == scored.table.columns["=x"].text().to_pylist()
    assert table["probability"] == scored.probabilities[:, 1].tolist()
    assert table["predicted"] == ["=2+2" if p >= 0.3 else "-1" for p in table["probability"]]


def test_each_of_many_classes_has_a_probability(analyses):
    scored = scored_of(analyses["many"])
    table = prediction_table(scored)
    got = [table[f"probability_{label}"] for label in scored.model.outcome.classes]
    np.testing.assert_array_equal(np.column_stack(got), scored.probabilities)


def test_ranking_moves_whole_rows(analyses):
    scored = scored_of(analyses["curved"])
    plain = prediction_table(scored, reasons=True).to_pylist()
    ranked = prediction_table(scored, ranked=True, reasons=True).to_pylist()
    assert [row.pop("rank") for row in ranked] == list(range(1, len(plain) + 1))
    assert [plain[row.pop("row") - 1] for row in ranked] == ranked
    assert (np.diff([row["probability"] for row in ranked]) <= 0).all()


def test_input_columns_with_our_names_are_kept(analyses):
    cells = {"text": ["prize"], "predicted": ["a"], "predicted (input)": ["b"], "rank": ["c"]}
    scored = score(analyses["text"].model, table_from_cells("again", cells))
    (row,) = prediction_table(scored, ranked=True).to_pylist()
    assert (row["predicted"], row["rank"], row["rank (input)"]) == ("spam", 1, "c")
    assert (row["predicted (input) (input)"], row["predicted (input)"]) == ("a", "b")


def test_reasons_are_the_three_largest_contributions(analyses, monkeypatch):
    monkeypatch.setattr(reasons, "_BLOCK_CELLS", 5_000)
    scored = scored_of(analyses["curved"])
    moves = list(scored.model.contributions(scored.encoded))
    for i, row in enumerate(prediction_table(scored, reasons=True).to_pylist()):
        for place, (name, move) in enumerate(sorted(moves, key=lambda m: -abs(m[1][i, 0]))[:3], 1):
            cell = "blank" if row[name] in ("", "-99") else row[name]
            way = "raises" if move[i, 0] > 0 else "lowers"
            assert row[f"reason_{place}"] == f"{name} is {cell} ({way})"


def test_a_reason_among_many_classes_speaks_of_the_predicted_one(analyses):
    scored = scored_of(analyses["many"])
    scores, rows = scored.model.scores(scored.encoded), np.arange(scored.encoded.n)
    moves = dict(scored.model.contributions(scored.encoded))
    for i, reason in zip(
        rows, prediction_table(scored, reasons=True)["reason_1"].to_pylist(), strict=True
    ):
        name = reason.split(" is ")[0]
        nudged = np.exp(scores[i] + 1e-4 * moves[name][i])
        rose = nudged[scored.predicted[i]] / nudged.sum() > scored.probabilities[i].max()
        assert reason.endswith("(raises)" if rose else "(lowers)")


def test_reasons_in_text_are_its_telling_words(analyses):
    table = table_from_cells("new", {"text": ["see the PRIZE", "lunch", "zebra"]})
    rows = prediction_table(score(analyses["text"].model, table), reasons=True).to_pydict()
    assert rows["reason_1"] == ["text has “prize” (raises)", "text has “lunch” (lowers)", ""]
    assert rows["reason_2"][1:] == ["", ""]


def test_csv_marks_formulas_as_text_and_leaves_numbers():
    rows = csv_rows(pa.table({"=name": FORMULAS + NUMBERS}))
    assert [cell for (cell,) in rows] == [f"'{cell}" for cell in ["=name", *FORMULAS]] + NUMBERS


def test_only_excel_gets_a_byte_order_mark():
    table = pa.table({"é": ["中"], "p": [0.25]})
    assert predictions_csv(table, False) == "é,p\n中,0.25\n".encode()
    assert predictions_csv(table, True) == "é,p\n中,0.25\n".encode("utf-8-sig")


@given(st.lists(st.tuples(st.text('ab,;"\n\r\t é中'), st.floats(0, 1)), min_size=1))
def test_csv_reads_back_exactly(rows):
    texts, numbers = zip(*rows, strict=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows_csv, "_BATCH_ROWS", 2)
        _, *read = csv_rows(pa.table({"text": texts, "p": numbers}))
    assert [(text, float(number)) for text, number in read] == rows


@given(st.lists(st.text("a<>&\"'=\n\r é😀", min_size=1), min_size=1))
def test_xlsx_reads_back_text_exactly(texts):
    _, *rows = xlsx_rows(pa.table({"text": texts}))
    assert [(cell.value, cell.data_type) for (cell,) in rows] == [(text, "s") for text in texts]


def test_xlsx_has_numbers_as_numbers_and_codes_as_typed():
    columns = {
        "amount": ["-5", "0.25", "", "n/a"],
        "zip": ["007", "123", "0", "45"],
        "card": ["12345678901234567890", "1", "2", "3"],
        "other": ["12e3", "+1", "a\x00b", "1e+999"],
        "=p": [0.5, 1e-20, 0.0, 1.0],
    }
    header, *rows = xlsx_rows(pa.table(columns))
    assert [(cell.value, cell.data_type) for cell in header] == [(name, "s") for name in columns]
    read = {name: [row[i].value for row in rows] for i, name in enumerate(columns)}
    changed = {"amount": [-5, 0.25, None, "n/a"], "other": ["12e3", "+1", "a\ufffdb", "1e+999"]}
    assert read == columns | changed


def test_xlsx_reads_decimal_commas_as_the_model_did():
    lines = [f"1.{200 + i};{i},5;2.{100 + i};{'ab'[i % 3 == 0]}" for i in range(30)]
    table = read_table("\n".join(["pay;rate;unused;y", *lines]).encode(), "german.csv")
    scored = scored_of(analyze(table, Recipe("y", use=("pay", "rate"))))
    assert [cell.value for cell in xlsx_rows(prediction_table(scored))[2][:3]] == [1201, 1.5, 2101]


def test_xlsx_refuses_more_rows_than_excel_holds():
    with pytest.raises(InputError, match=r"1,048,575 rows.*CSV"):
        predictions_xlsx(pa.table({"p": np.zeros(rows_xlsx.MAX_ROWS + 1)}))


def test_libreoffice_runs_no_cell_as_a_formula(libreoffice):
    table = pa.table({"cell": [*FORMULAS, "-5"], "p": [0.5] * (len(FORMULAS) + 1)})
    files = {"a.csv": predictions_csv(table, True), "b.xlsx": predictions_xlsx(table)}
    for path in libreoffice(files).values():
        _, *texts, number = openpyxl.load_workbook(path).active["A"]
        assert [cell.data_type for cell in texts] == ["s"] * len(FORMULAS)
        assert number.value == -5


def test_predictions_and_the_list_of_reports_load_no_heavy_library():
    script = """
import sys
from datetime import datetime
import logit_lab.reporting.exports.reports
from logit_lab.analysis import analyze
from logit_lab.reporting.exports.predictions import prediction_table, predictions_csv
from logit_lab.reporting.exports.predictions import predictions_xlsx
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reading import table_from_cells

table = table_from_cells("t", {"x": list("aaabbbab" * 5), "y": list("00011110" * 5)})
rows = prediction_table(score(analyze(table, Recipe("y")).model, table), True, True)
predictions_csv(rows, True), predictions_xlsx(rows)
print([name for name in ("pandas", "plotly", "docx", "jinja2") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_downloads_keep_the_input(analyses):
    columns = analyses["straight"].table.columns
    cells = {name: column.text(np.arange(2, 4)).to_pylist() for name, column in columns.items()}
    cells |= {
        "=x": ["1.50", "2"],
        "day": ["31/01/2024", "02/11/2024"],
        "clause": ["1.10", "1.1"],
        "phone": ["+44 20 7946 0958", "+1 (555) 010-0100"],
        "seen": ["2024-01-31 18:30:00", "2024-01-31T18:30:00+02:00"],
    }
    table = prediction_table(score(analyses["straight"].model, table_from_cells("new", cells)))
    sheet = {
        row[0].value: [c.value for c in row[1:]] for row in zip(*xlsx_rows(table), strict=False)
    }
    assert sheet["=x"] == [1.5, 2]
    assert sheet["day"] == [datetime(2024, 1, 31), datetime(2024, 11, 2)]
    assert sheet["seen"] == [datetime(2024, 1, 31, 18, 30), cells["seen"][1]]
    assert (sheet["clause"], sheet["phone"]) == (cells["clause"], cells["phone"])
    written = {name: rest for name, *rest in zip(*csv_rows(table), strict=True)}
    assert all(written[name] == cells[name] for name in ("day", "clause", "phone", "seen"))


def test_svmlight_rows_carry_their_line_number(read, samples):
    model = analyze(read(samples / "tutorial_train.txt"), Recipe()).model
    table = read_table(b"# new rows\n1 1:0.5 2:3\n\n0 1:1 2:9\n", "new.txt")
    assert prediction_table(score(model, table))["row"].to_pylist() == [2, 4]
