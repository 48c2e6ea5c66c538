import subprocess
import sys

import numpy as np
import pytest

from logit_lab.findings import InputError
from logit_lab.reading import table_from_cells

HEADER = "city,age,paid\n"
BODY = "Rome,34,yes\nOslo,51,no\nRome,28,no\nOslo,45,yes\nRome,19,no\n"
CLEAN = {
    "city": ["Rome", "Oslo", "Rome", "Oslo", "Rome"],
    "age": ["34", "51", "28", "45", "19"],
    "paid": ["yes", "no", "no", "yes", "no"],
}


@pytest.mark.parametrize(
    ("text", "first_row", "codes"),
    [
        ("Survey, spring 2024\n\n" + HEADER + BODY, 4, ["title-rows"]),
        ("Survey,,\n,,\n" + HEADER + BODY, 4, ["title-rows"]),
        ("Exported by:,Ann,\nRows:,5,\n\n" + HEADER + BODY, 5, ["title-rows"]),
        ("Year,2024\nAuthor,Ann\n" + HEADER + BODY, 4, ["title-rows"]),
        ("# made by a, b, c\n" + HEADER + BODY, 3, ["title-rows"]),
        ("Person,Person,Result\n" + HEADER + BODY, 3, ["title-rows"]),
        ("sep=;\n" + (HEADER + BODY).replace(",", ";"), 3, ["title-rows"]),
        (HEADER + ",(years),\n" + BODY, 3, ["title-rows"]),
        (HEADER + BODY + "Total,177,\n", 2, ["total-row"]),
        (HEADER + BODY + ",177,\n", 2, ["total-row"]),
        (HEADER + BODY + "Total,177,\nAverage,35.4,\n", 2, ["total-row"]),
        (HEADER + BODY + "\nTotal,177,\n\nSource: our survey\n", 2, ["total-row", "footnotes"]),
        (HEADER + BODY + "\n(5 rows affected)\n", 2, ["footnotes"]),
        (HEADER + BODY + HEADER, 2, ["repeated-header"]),
        (HEADER + BODY.replace("\n", ",\n"), 2, []),
        (HEADER.replace("\n", ",\n") + BODY, 2, []),
        ("".join(f",{line},,\n" for line in (HEADER + BODY).split()) + ",,,,,\n", 2, []),
        ("\n" * 300 + HEADER + BODY, 302, []),
        ((HEADER + BODY).replace(",", "  \t "), 2, []),
        ((HEADER + BODY).replace("\n", "\r"), 2, []),
        ((HEADER + BODY).replace(",", "   ").replace("\n", " \n  "), 2, []),
        ("# " + (HEADER + BODY).replace(",", " "), 2, []),
        (
            "|city|age|paid|\n|---|---|---|\n"
            + "".join(f"|{r.replace(',', '|')}|\n" for r in BODY.split()),
            3,
            ["title-rows"],
        ),
    ],
)
def test_layouts_give_the_clean_table(read, cells, text, first_row, codes):
    table = read(text)
    assert {name: [c.strip() for c in column] for name, column in cells(table).items()} == CLEAN
    assert table.row_numbers[0] == first_row
    assert [note.code for note in table.notes] == codes
    assert read(text, **vars(table.layout)).digest == table.digest


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (BODY, ["column_1", "column_2", "column_3"]),
        ("Rome,?,yes\n" + BODY, ["column_1", "column_2", "column_3"]),
        ("1,2,3\n4,5,3\n2,2,1\n", ["column_1", "column_2", "column_3"]),
        ("0,1,2\n4.5,5,0\n2.5,2,1\n", ["0", "1", "2"]),
        ("land,2019,2020\nA,5,6\nB,7,8\n", ["land", "2019", "2020"]),
        ("age,female,smoker\n30,female,smoker\n40,male,no\n", ["age", "female", "smoker"]),
        ("class,400,410\n" + "a,1.5,2\nb,3,4\n" * 10, ["class", "400", "410"]),
        ("colour,size\nred,big\nblue,big\nred,small\n", ["colour", "size"]),
        ("p,x,s\ne,x,y\np,b,s\ne,b,y\n", ["column_1", "column_2", "column_3"]),
        (",x,X, x ,x_2\n1,2,3,4,5\n", ["column_1", "x", "X_3", "x_4", "x_2"]),
        ('"weight\n(kg)",y\n3,a\n4,b\n', ["weight (kg)", "y"]),
        ('"a" "b"\n"r1" 3 4\n"r2" 5 6\n"r3" 5 7\n', ["column_1", "a", "b"]),
        (
            "text,spam\n" + "this message goes on for quite a long while,spam\n" * 3,
            ["text", "spam"],
        ),
    ],
)
def test_column_names(read, text, names):
    assert list(read(text).columns) == names


@pytest.mark.parametrize(
    "last", ["Average,30,", "Average,30,yes", "Total,30,yes", "Paris,,", ",19,", "New York,,"]
)
def test_a_last_row_of_data_is_kept(read, last):
    assert read(HEADER + BODY + last).n_rows == 6


def test_rows_that_only_resemble_a_note_or_the_header_are_kept(read):
    assert (
        read("text,y\nsee you at the gate,a\nwin a prize right now,b\nNote: call me,\n").n_rows == 3
    )
    rows = "female,smoker\nfemale,smoker\nmale,smoker\nfemale,no\n"
    assert read(rows, ["female", "smoker"]).n_rows == 3


def test_each_decision_can_be_overruled(read, cells):
    assert read(HEADER + BODY + "Total,177,\n", keep_total_row=True).n_rows == 6
    assert read(HEADER + BODY, header_row=0).n_rows == 6
    assert list(read(HEADER + BODY, header_row=2).columns) == ["Rome", "34", "yes"]
    assert list(read("a:b\n1:2\n", separator=":").columns) == ["a", "b"]
    assert cells(read("a,b\nда,1\n".encode("cp1251"), encoding="cp1251"))["a"] == ["да"]
    assert read(HEADER + BODY, header_row=0).digest != read(HEADER + BODY).digest


def test_row_numbers_are_a_spreadsheets(read):
    table = read('a,b\n1,"two\nlines"\n\n2,x\n , \n3,y\n')
    assert table.row_numbers.tolist() == [2, 4, 6]
    assert table.to_frame(2)["b"].to_dict() == {2: "two\nlines", 4: "x"}


def test_a_stray_quote_swallows_no_rows(read, cells):
    texts = ["fine", '"never closed', "plain", 'a 5" disk', "more", '"open again', "last"]
    table = read("n\ttext\n" + "".join(f"{i}\t{text}\n" for i, text in enumerate(texts)))
    assert cells(table)["text"] == texts


def test_a_quote_after_a_space_still_quotes(read, cells):
    assert cells(read('a, b\n1, "x, y"\n2, "z"\n'))["b"] == ["x, y", "z"]


def test_uneven_rows_are_named(read):
    [note] = read(HEADER + BODY + "Oslo,3\n" + BODY).notes
    assert note.severity == "warning" and "row 7" in note.message
    with pytest.raises(InputError, match="4 cells in row 7"):
        read(HEADER + BODY + "Oslo, Norway,3,yes\n" + BODY)


@pytest.mark.parametrize(
    ("text", "expected", "found"),
    [
        ("dose\n1,5\n2,5\n", ["dose"], {"dose": ["1,5", "2,5"]}),
        ("dose\n1\n\n2\n\n", ["dose"], {"dose": ["1", "", "2"]}),
        ("home town\nNew York\n", ["home town"], {"home town": ["New York"]}),
        ("A;B\na;b\n", ["a", "b"], {"A": ["a"], "B": ["b"]}),
        ("2019,2021\n5,6\n", ["2019", "2021"], {"2019": ["5"], "2021": ["6"]}),
        ("a,b\nx,y\n1,2\n3,4\n", ["a", "b"], {"a": ["x", "1", "3"], "b": ["y", "2", "4"]}),
        (",3\n", ["column_1", "column_2"], {"column_1": [""], "column_2": ["3"]}),
        ("red,big\n", ["column_1", "column_2"], {"column_1": ["red"], "column_2": ["big"]}),
    ],
)
def test_expected_columns_settle_small_files(read, cells, text, expected, found):
    assert cells(read(text, expected)) == found


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(read, cells, encoding):
    text = "ville,âge\r\n" + "Genève,34\r\nBesançon,51\r\nOrléans,28\r\n" * 3
    assert cells(read(text.encode(encoding)))["ville"][:2] == ["Genève", "Besançon"]


def test_a_guessed_encoding_shows_a_word(read):
    [note] = read("ville,n\nGenève,34\nBesançon,51\nOrléans,28\n".encode("cp1252")).notes
    assert "Genève" in note.message


def test_finding_and_renaming_columns(cells):
    table = table_from_cells("form", {"Monthly Charges": ["1"], "b": ["2"], "x1_1": ["3"]})
    assert table.find(" monthly  CHARGES") is table.find("monthly_charges") is not None
    assert table.find("x11") is None
    renamed = table.renamed({"x1_1": "B"})
    assert cells(renamed) == {"Monthly Charges": ["1"], "b_2": ["2"], "B": ["3"]}
    assert renamed.digest != table.digest


def test_a_file_of_many_blocks_keeps_every_cell(read, cells):
    rng = np.random.default_rng(0)
    ids, kinds = [f"{i:012d}" for i in range(200_000)], rng.choice(list("abc"), 200_000).tolist()
    kinds[-1] = "late"
    text = "id,kind\n" + "\n".join(map(",".join, zip(ids, kinds, strict=True)))
    assert cells(read(text)) == {"id": ids, "kind": kinds}


def test_csv_needs_no_heavy_import():
    script = """
import sys
from logit_lab.columns import parse, profile_columns
from logit_lab.reading import read_table
rows = [f"K{i};{i},5 €;{i % 28 + 1}.2.2020;{'ab'[i % 2]};{i % 7 or 'x'}" for i in range(6000)]
table = read_table("\\n".join(["id;a;b;c;d", *rows, "", "Total;1;;;"]).encode(), "file")
[parse(table, profile.format) for profile in profile_columns(table).values()]
print(*{"pandas", "scipy", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
