"""SPSS, Stata, SAS, Parquet and ARFF files."""

import struct
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from importlib import import_module
from io import BytesIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from logit_lab.findings import InputError
from logit_lab.reading import ReadOptions
from logit_lab.reading.isolated import isolated
from logit_lab.reading.request import Request
from logit_lab.reading.subset import rows_of

DAY = 86_400
SPSS_DAY = (date(2024, 4, 1) - date(1582, 10, 14)).days * DAY
STATA_DAY = (date(2024, 4, 1) - date(1960, 1, 1)).days


@pytest.fixture
def written(tmp_path):
    def written(kind, columns, **options):
        getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(columns), tmp_path / "file", **options)
        return (tmp_path / "file").read_bytes()

    return written


@pytest.mark.parametrize(
    ("kind", "display", "stored", "shown"),
    [
        ("sav", "MOYR8", SPSS_DAY, "2024-04-01"),
        ("sav", "QYR8", SPSS_DAY, "2024-04-01"),
        ("sav", "EDATE10", SPSS_DAY, "2024-04-01"),
        ("sav", "DATETIME20", SPSS_DAY + 3661, "2024-04-01 01:01:01"),
        ("sav", "DTIME11", 2 * DAY + 60, "48:01:00"),
        ("sav", "TIME8", DAY + 3600, "25:00:00"),
        ("sav", "DOLLAR8", 12.5, "12.5"),
        ("dta", "%tdDD/NN/CCYY", STATA_DAY, "2024-04-01"),
        ("dta", "%tm", 64 * 12 + 3, "2024-04-01"),
        ("dta", "%tq", 64 * 4 + 1, "2024-04-01"),
        ("dta", "%th", -1, "1959-07-01"),
        ("dta", "%tw", 64 * 52 + 13, "2024-04-01"),
        ("dta", "%ty", 2024, "2024"),
        ("dta", "%tc", (STATA_DAY * DAY + 90) * 1000, "2024-04-01 00:01:30"),
        ("dta", "%tcHH:MM", 5_400_000, "01:30:00"),
        ("xport", "DDMMYY10.", STATA_DAY, "2024-04-01"),
        ("xport", "DATETIME20.", STATA_DAY * DAY + 90, "2024-04-01 00:01:30"),
        ("xport", "TIME8.", DAY + 60, "24:01:00"),
    ],
)
def test_dates_and_durations(read, cells, written, kind, display, stored, shown):
    data = written(
        kind, {"t": [float(stored), np.nan], "n": [1, 2]}, variable_format={"t": display}
    )
    table = read(data)
    assert cells(table)["t"] == [shown, ""]
    day_first = display in ("EDATE10", "%tdDD/NN/CCYY", "DDMMYY10.")
    assert table.columns["t"].date_order == ("dmy" if day_first else None)


def test_what_spss_says_of_a_variable(read, cells, written):
    data = written(
        "sav",
        {"q": [10, 2, 7, 99, 97], "s": ["m", "f", "x", "m", "m"]},
        variable_value_labels={"q": {10: "Ten", 2: "Two", 99: "Refused"}, "s": {"m": "Man"}},
        missing_ranges={"q": [{"lo": 90, "hi": 99}], "s": ["x"]},
        variable_measure={"q": "ordinal"},
        column_labels={"q": "How many?"},
    )
    table = read(data)
    assert cells(table) == {"q": ["Ten", "Two", "7", "", ""], "s": ["Man", "f", "", "Man", "Man"]}
    for column in (table.columns["q"], rows_of(table.renamed({"q": "r"}), np.arange(2)).find("r")):
        assert column.value_labels == (("2", "Two"), ("10", "Ten"))
        assert column.user_missing == ("90", "97", "99")
        assert (column.measure, column.label) == ("ordinal", "How many?")


def test_statas_lettered_missing_values_are_blank(read, cells, written):
    labels = {"q": {1: "Yes", "a": "Refused"}}
    columns = {"q": [1, "a"], "n": [1, 2]}
    data = written("dta", columns, variable_value_labels=labels, missing_user_values={"q": ["a"]})
    assert cells(read(data))["q"] == ["Yes", ""]
    assert read(data).columns["q"].value_labels == (("1", "Yes"),)


def test_the_weight_is_found_past_long_strings(read, written):
    columns = {"a": [1.0], "note": ["x" * 20], "w": [2.0], "z": [3.0]}
    data = written("sav", columns, column_labels={"a": "Label"}, missing_ranges={"a": [8, 9]})
    assert read(data).weights is None
    weighted = read(data[:76] + struct.pack("<i", 5) + data[80:])
    assert (weighted.weights, weighted.renamed({"w": "n"}).weights) == ("w", "n")
    assert weighted.digest != read(data).digest


def test_a_reader_that_crashes_is_a_refusal(tmp_path, monkeypatch):
    (tmp_path / "crashing.py").write_text("import os\ndef read(data, request): os.abort()")
    monkeypatch.syspath_prepend(tmp_path)
    request = Request("file", ReadOptions(), 1, frozenset())
    with pytest.raises(InputError, match="damaged"):
        isolated(import_module("crashing").read, "an SPSS file", b"", request)


def test_a_variable_of_impossible_width_is_refused(read, written):
    data = written("sav", {"a": [1.0], "b": [2.0]})
    with pytest.raises(InputError, match="damaged"):
        read(data[:214] + b"99" + data[216:])


@pytest.mark.parametrize("size", [8, 9, 255, 256, 600])
def test_strings_of_any_width(read, cells, written, size):
    assert cells(read(written("sav", {"s": ["x" * size], "n": [1]}))) == {
        "s": ["x" * size],
        "n": ["1"],
    }


def test_generated_spss_files(read, cells, values, file):
    assert read(file("weight_by.sav")).weights == "n"
    edu = read(file("coded_order.sav")).columns["edu"]
    assert [label for _, label in edu.value_labels][:3] == ["Primary", "Secondary", "College"]
    assert set(cells(read(file("outcome_unlabelled.sav")))["voted"]) == {"Yes", "No", "3"}
    assert {"Red", "Blue", "Green"} < set(cells(read(file("one_unlabelled.sav")))["party"])
    ages = Counter(cells(read(file("labelled_refused.sav")))["age"])
    assert ages["Refused"] and not ages["98"]


@pytest.mark.parametrize("place", ["name", "cell"])
def test_parquet_text_that_is_not_utf8_is_refused(read, place):
    pq.write_table(
        pa.table({"name": ["cell"]}), stream := BytesIO(), compression=None, store_schema=False
    )
    with pytest.raises(InputError, match="damaged"):
        read(stream.getvalue().replace(place.encode(), b"\xdd" * 4))


def test_parquet(read, cells, notes):
    stored = {
        "f": ([0.1, float("nan")], pa.float32(), ["0.1", ""]),
        "i": ([2**60, None], None, [str(2**60), ""]),
        "d": ([Decimal("1.250"), None], None, ["1.250", ""]),
        "b": ([True, False], None, ["TRUE", "FALSE"]),
        "s": (["007", None], pa.large_string(), ["007", ""]),
        "day": ([date(2024, 4, 1), None], None, ["2024-04-01", ""]),
        "at": (
            [datetime(2024, 4, 1, 9, 30, tzinfo=UTC), datetime(2024, 4, 1, 22, tzinfo=UTC)],
            pa.timestamp("ns", "Europe/Paris"),
            ["2024-04-01 11:30:00", "2024-04-02"],
        ),
        "clock": ([time(9, 30), time(0)], None, ["09:30:00", "00:00:00"]),
        "took": ([timedelta(hours=30), None], None, ["30:00:00", ""]),
        "none": ([None, None], None, ["", ""]),
    }
    arrays = {name: pa.array(given, kind) for name, (given, kind, _) in stored.items()}
    grade = pa.array(pd.Categorical(["high", None], ["low", "high"], ordered=True))
    pq.write_table(pa.table(arrays | {"grade": grade, "tags": [[1], []]}), stream := BytesIO())
    table = read(stream.getvalue())
    assert cells(table) == {n: shown for n, (*_, shown) in stored.items()} | {"grade": ["high", ""]}
    assert table.columns["grade"].value_labels == (("low", "low"), ("high", "high"))
    assert "“tags”" in notes(table)["nested-columns"]
    with pytest.raises(InputError, match="cut short"):
        read(stream.getvalue()[:-20])


ARFF = r"""% A comment, with commas
@RELATION 'a b'
@attribute 'body mass' REAL % in kg
@attribute kind{'x, y',z}
@attribute said string

@data
1.286, 'x, y', 'it\'s 5%'
% between rows
?,z,"a b" % after one
{1 z, 2 ok}
{0 3, 2 '?'}
"""


def test_arff(read, cells, file):
    table = read(ARFF)
    assert cells(table) == {
        "body mass": ["1.286", "", "0", "3"],
        "kind": ["x, y", "z", "z", "x, y"],
        "said": ["it's 5%", "a b", "ok", "?"],
    }
    assert table.row_numbers.tolist() == [8, 10, 11, 12]
    assert table.columns["kind"].measure == "nominal"
    assert list(read(file("weka.arff")).columns) == ["age", "balance", "late"]
    with pytest.raises(InputError, match="2 values in line 13"):
        read(ARFF + "1,z\n")
