import gzip
import zipfile
from datetime import date, datetime
from io import BytesIO

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file

from logit_lab.columns import ColumnFormat, profile_columns
from logit_lab.findings import InputError
from logit_lab.limits import MAX_COLUMNS
from logit_lab.reading import read_table

CSV = b"a,b\n1,x\n2,y\n"


def zipped(files):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook():
    buffer = BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yy"}) as book:
        hidden, notes, data = map(book.add_worksheet, ["Old", "Read me", "Data"])
        data.activate()
        hidden.hide()
        hidden.write_column(0, 0, range(500))
        notes.write_column(0, 0, ["remark", "See the other sheet"])
        data.write("B2", "Our study")
        data.write_row("B4", ["id", "dose", "seen", "ok", "site"])
        data.write_row("B5", ["007", 1.286, date(2024, 2, 1), True])
        data.write_row("B6", ["008", "3,5", datetime(2024, 2, 2, 12), False])
        data.write_row("B7", ["009", 2, date(2024, 2, 3), True, "south"])
        data.merge_range("F5:F6", "north", None)
    return buffer.getvalue()


def test_workbook(read, cells, values):
    table = read(workbook())
    assert (table.layout.sheet, table.sheets) == ("Data", ("Old", "Read me", "Data"))
    assert table.row_numbers.tolist() == [5, 6, 7]
    assert cells(table) == {
        "id": ["007", "008", "009"],
        "dose": ["1.286", "3,5", "2"],
        "seen": ["2024-02-01", "2024-02-02 12:00:00", "2024-02-03"],
        "ok": ["TRUE", "FALSE", "TRUE"],
        "site": ["north", "north", "south"],
    }
    assert values(table, ColumnFormat("dose", "number", ",")) == [1.286, 3.5, 2]


def test_choosing_a_sheet(read):
    assert read(workbook(), sheet="old").n_rows == 500
    assert read(workbook(), ["remark"]).layout.sheet == "Read me"
    with pytest.raises(InputError, match="Its sheets are “Old”"):
        read(workbook(), sheet="Other")


def test_opendocument(read, cells):
    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = [f"<table:table-row>{cell(a)}{cell(b)}</table:table-row>" for a, b in ["ab", (1.5, "x")]]
    files = {
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="S">{"".join(rows)}</table:table>',
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
    }
    assert cells(read(zipped(files))) == {"a": ["1.5"], "b": ["x"]}


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_spss_and_stata(read, cells, tmp_path, write):
    frame = pd.DataFrame({"sex": [1, 2, 1], "pain": [1, 3, 5], "kg": [1.5, np.nan, 2]})
    frame["seen"] = [date(2024, 2, 1)] * 3
    labels = {"sex": {1: "man", 2: "woman"}, "pain": {1: "none", 5: "worst"}}
    write(frame, tmp_path / "file", variable_value_labels=labels)
    data = (tmp_path / "file").read_bytes()
    assert cells(read(data)) == {
        "sex": ["man", "woman", "man"],
        "pain": ["none", "3", "worst"],
        "kg": ["1.5", "", "2"],
        "seen": ["2024-02-01"] * 3,
    }
    with pytest.raises(InputError, match="damaged"):
        read(data[:200])


def test_packed_files(read, cells):
    assert cells(read(gzip.compress(CSV))) == cells(read(CSV))
    assert cells(read(zipped({"d/a.csv": CSV, "__MACOSX/d/._a.csv": "x"}))) == cells(read(CSV))
    assert cells(read(zipped({"a.xlsx": workbook()}))) == cells(read(workbook()))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \n,,\n", "is empty"),
        (b"a,b\n", "no rows"),
        (b"%PDF-1.7\n", "a PDF"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "a picture"),
        (b'[{"a": 1}]', "JSON"),
        (b"<!DOCTYPE html><p>Sign in", "HTML"),
        (workbook()[:900], "damaged"),
        (gzip.compress(CSV)[:-9], "damaged"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "choose one file"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "a document"),
        ((b"1," * MAX_COLUMNS + b"1\n") * 2, "20,001 columns"),
        (b"1 1:1\n0 1:2\n1 1:nan\n", "“1:nan” in line 3"),
        (b"1 1:1\n0 1:2\n1 2:1 2:3\n", "twice in line 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a.csv": data})])
def test_size_is_counted_after_unpacking(pack):
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_table(pack(CSV * 100_000), "file", max_bytes=2**20)


def test_svmlight_as_people_write_it(read, cells, values):
    text = "\ufeff# made by hand\n+1 qid:3  7:0.5 0:1 # remark\r\n\n-1\nspam\t9000000000:2e1\n7:4\n"
    table = read(text)
    assert table.sparse.indices.tolist() == [0, 7, 9_000_000_000]
    assert table.sparse.matrix.toarray().tolist() == [[1, 0.5, 0], [0, 0, 0], [0, 0, 20], [0, 4, 0]]
    assert table.row_numbers.tolist() == [2, 4, 5, 6]
    assert cells(table)["label"] == ["+1", "-1", "spam", ""]
    assert values(table, "feature_7") == [0.5, 0, 0, 4]
    assert values(table, ColumnFormat("feature_8", "number")) == [0, 0, 0, 0]


def test_svmlight_features_are_never_ids(read):
    table = read("".join(f"{i % 2} 1:{i + 1}\n" for i in range(200)))
    assert profile_columns(table)["feature_1"].used


def test_times_of_day_are_not_svmlight(read):
    assert list(read("n at\n1 12:30\n2 13:45\n3 14:00\n").columns) == ["n", "at"]


@given(st.integers(0, 2**32), st.sampled_from([3, 600]))
def test_svmlight_round_trip(read, seed, width):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(20, width)) * (rng.random((20, width)) < 0.4)
    buffer = BytesIO()
    dump_svmlight_file(matrix, rng.integers(0, 2, 20), buffer)
    table = read(buffer.getvalue())
    np.testing.assert_allclose(table.sparse.matrix.toarray(), matrix[:, matrix.any(axis=0)])
    assert (len(table.columns) == 1) == (width == 600)
