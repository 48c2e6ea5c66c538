"""Layouts as people save them. Each gives the clean table, or names its fault."""

import csv
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_lab.reading import lines

N = 60
RNG = np.random.default_rng(0)
WHOLE = (RNG.permutation(N) * 7 + 20).tolist()
FRAME = pd.DataFrame(
    {
        "region": ["North", "South", "East"] * 20,
        "age": WHOLE,
        "income": RNG.uniform(1, 99, N).round(2),
    }
).assign(paid=["yes", "no"] * 30)
HEADER, BODY = FRAME.to_csv(index=False).split("\n", 1)
HEADER += "\n"


QUESTIONS = "Where do you live?,How old are you?,What do you earn?,Did you pay?\n"
SUBTOTALS = "".join(f"{row}\n" + "East Total,9,9,\n" * ("East" in row) for row in BODY.split())


@pytest.mark.parametrize(
    "text",
    [
        HEADER + QUESTIONS + BODY,
        HEADER + "Response,Open-Ended Response,,Response\n" + BODY,
        "region,Person,,\n,age,income,paid\n" + BODY,
        HEADER + "Total,9000,3000,\n" + BODY,
        HEADER + SUBTOTALS + "Grand Total,9000,3000,\n",
        HEADER + BODY + "Total (n=60),9000,3000 EUR,\n",
        HEADER + BODY + "\nNote,income is before tax,,\n",
        HEADER + BODY + "\n1 Before tax\n* Self-reported, in years\n",
        "".join(f'"{row}"\n' for row in (HEADER + BODY).split()),
        "".join(f"{row};;\n" for row in (HEADER + BODY).split()),
    ],
    ids=range(10),
)
def test_layouts_give_the_clean_table(read, cells, text):
    table = read(text)
    assert cells(table) == cells(read(HEADER + BODY)) and table.notes


def test_a_bank_statement_is_split_at_its_semicolons(read, values):
    above = '"Konto:";"DE12 3456";\n"Kontostand vom 31.01.2024:";"1.234,56 EUR";\n\n'
    rows = FRAME.to_csv(index=False, sep=";", decimal=",")
    table = read(above + rows + '\n"Alter Kontostand";"1.000,00 EUR"\n')
    assert values(table, "income") == FRAME["income"].tolist()


def test_a_survey_of_labels_alone_with_questions_and_tick_boxes(read):
    rows = FRAME[["region", "paid"]].assign(a=["Email", ""] * 30, b=["", "", "Post"] * 20)
    text = "Where?,Paid?,Contact by,\nResponse,Response,Email,Post\n"
    text += rows.to_csv(index=False, header=False)
    names = ["Where?", "Paid?", "Contact by Email", "Contact by Post"]
    assert (list(read(text).columns), read(text).n_rows) == (names, N)
    new = read("\n".join(text.split("\n")[:4]), names)
    assert (list(new.columns), new.n_rows) == (names, 2)


@pytest.mark.parametrize(
    ("text", "expected", "n_rows"),
    [
        ('x\n1\n""\n2\n""\n', ["x"], 4),
        ('x\n""\n', ["x"], 1),
        ("x\n\n1\n2\n\n\n", ["x"], 3),
        ("age,sex\n,m\n3,f\n4,f\n", ["age", "sex"], 3),
        ("a,b\n" + "red,yes\nblue,no\n" * 20, [], 40),
    ],
)
def test_no_row_of_data_is_lost(read, text, expected, n_rows):
    table = read(text, expected)
    assert (table.n_rows, table.notes) == (n_rows, ())


@settings(deadline=None)
@given(
    st.lists(st.lists(st.text('ab,"\n', max_size=4), min_size=1, max_size=3), min_size=1),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(1, 9),
)
def test_uneven_rows_are_padded_as_the_csv_module_reads_them(rows, end, block):
    csv.writer(stream := StringIO(), lineterminator=end).writerows(rows)
    text = np.frombuffer(stream.getvalue().removesuffix(end * (block % 2)).encode(), np.uint8)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "_BLOCK", block)
        assert lines.has_valid_quoting(text, ",")
        ends, sizes = lines.measure_rows(text, ",")
        even = lines.padded(text, ",", ends, 3 - sizes).tobytes().decode()
        assert b"".join(map(bytes, lines.cut_at_lines(text, block))) == bytes(text)
    assert list(csv.reader(StringIO(even, newline=""))) == [[*row, "", ""][:3] for row in rows]


@pytest.mark.parametrize("late", ['"two\nlines",1,5', "short,1", '"never closed,1,5'])
def test_one_irregular_row_late_in_a_long_file(read, late):
    rows = "some plain words that fill the row,1,5\n" * 70_000
    table = read("a,b,c\n" + rows + late + "\n" + rows)
    assert table.n_rows == 140_001
    assert table.columns["b"].spellings.to_pylist() == ["1"]
    assert [note.code for note in table.notes] == ["short-rows"] * late.startswith("short")


@pytest.mark.parametrize(("late", "value"), [("1.234,5", 1234.5), ("1.234", 1234), ("", None)])
def test_a_late_cell_among_decimal_commas(read, values, late, value):
    table = read("a;b\n" + "".join(f"{i},25;k\n" for i in range(6000)) + f"{late};k\n")
    assert values(table, "a")[-2:] == [5999.25, value]


def test_the_digest_follows_every_cell(read):
    texts = [BODY, BODY.replace("yes", "no", 1), BODY.replace("North", "Nort"), "\n" + BODY]
    texts = [HEADER + text for text in texts] + ["1 3:1 900:2\n", "1 3:1 900:3\n"]
    assert len({read(text).digest for text in texts * 2}) == len(texts)
