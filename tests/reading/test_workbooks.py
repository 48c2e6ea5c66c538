"""Workbooks as openpyxl, XlsxWriter and LibreOffice write them."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from datetime import date, datetime, timedelta
from io import BytesIO

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from logit_lab.analysis import analyze
from logit_lab.findings import InputError
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import workbooks
from logit_lab.reading.workbooks import tags, xlsx

N = 40
FORMATS = ["xlsx", "xls", "ods"]


def saved(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(stream := BytesIO())
    return stream.getvalue()


def rewritten(data, change):
    """The workbook with its sheet's XML changed."""
    with zipfile.ZipFile(BytesIO(data)) as old, zipfile.ZipFile(copy := BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "sheet1" in name else old.read(name))
    return copy.getvalue()


def office():
    rows = [["Ward report"], [], ["id", "ssn", "left", "stay", "seen", "ratio", "cost", "ward"]]
    for i in range(N):
        ratio = {3: "=1/0", 4: "=NA()", 5: '=1+"a"'}.get(i, i / 4)
        seen = date(2024, 2, 1) + timedelta(i)
        rows.append(
            [7 * i, 1234567 + i, 0.75 + i / 48, 1.25, seen, ratio, i * i + 0.5, "AB"[i % 2]]
        )
    rows += [["Whole year", *[None] * 5, f"=SUM(G4:G{N + 3})"], [], ["Checked by:", "Ames"]]

    def change(sheet):
        formats = ["00000", "000-00-0000", "h:mm", "[h]:mm", "dd/mm/yyyy"]
        for row in sheet.iter_rows(min_row=4, max_row=N + 3):
            for cell, code in zip(row, formats, strict=False):
                cell.number_format = code
        for number in (6, 7, 20):
            sheet.row_dimensions[number].hidden = True
        sheet.merge_cells("H4:H5")
        sheet["C900"] = "x"

    return saved(rows, change)


def in_pieces(monkeypatch, size):
    monkeypatch.setattr(tags, "BLOCK_BYTES", 50)
    monkeypatch.setattr(xlsx, "_blocks_in_piece", lambda archive: size // 50)


def small(far):
    rows = [["x", "y"], *([i / 2, i % 2] for i in range(60))]
    return saved(rows, lambda sheet: sheet.__setitem__(far, 1))


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    """Files that LibreOffice has calculated and saved, by name."""
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install LibreOffice (soffice)")
    folder = tmp_path_factory.mktemp("workbooks")
    files = {"office": office(), "far": small("IV65536"), "tiny": saved([["a", "b"], [1, 2]])}
    for name, data in files.items():
        (folder / f"{name}.xlsx").write_bytes(data)
    command = ["soffice", f"-env:UserInstallation={folder.as_uri()}/profile", "--headless"]
    for format in FORMATS:
        arguments = ["--convert-to", format, "--outdir", "out", *(f"{n}.xlsx" for n in files)]
        subprocess.run([*command, *arguments], cwd=folder, check=True, capture_output=True)
    return {path.name: path.read_bytes() for path in (folder / "out").iterdir()}


@pytest.mark.parametrize("format", FORMATS)
def test_what_the_sheet_shows(read, cells, notes, converted, format):
    table = read(converted[f"office.{format}"])
    found = cells(table)
    assert table.row_numbers.tolist() == list(range(4, N + 4))
    assert found["id"] == [f"{7 * i:05}" for i in range(N)]
    assert found["ssn"][0] == "001-23-4567"
    assert found["left"] == [f"{(18 + i // 2) % 24:02}:{i % 2 * 30:02}:00" for i in range(N)]
    assert set(found["stay"]) == {"30:00:00"}
    assert (found["seen"][1], table.columns["seen"].date_order) == ("2024-02-02", "dmy")
    assert found["ratio"][2:7] == ["0.5", "", "", "", "1.5"]
    assert found["ward"][:4] == ["A", "A", "A", "B"]
    said = notes(table)
    assert "3 of its 40 rows" in said["hidden-rows"] and "C900" in said["stray-cells"]
    assert "row 44" in said["total-row"] and "row 46" in said["footnotes"]
    assert cells(read(converted[f"tiny.{format}"])) == {"a": ["1"], "b": ["2"]}


@pytest.mark.parametrize("format", ["xls", "ods"])
def test_a_far_cell_that_cannot_be_removed_is_named(read, converted, format):
    with pytest.raises(InputError, match="IV65536 in the sheet “Sheet”"):
        read(converted[f"far.{format}"])


@pytest.mark.parametrize("format", FORMATS)
def test_damage_gives_a_table_or_a_refusal(read, converted, format):
    whole, rng, n_refused = converted[f"office.{format}"], np.random.default_rng(0), 0
    for _ in range(60):
        data, start = bytearray(whole), rng.integers(8, len(whole))
        data[start : start + rng.choice([4, 4, 900])] = rng.bytes(4)
        try:
            assert read(bytes(data)).n_rows
        except InputError:
            n_refused += 1
    assert n_refused


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_a_far_cell_under_a_memory_cap(tmp_path):
    (tmp_path / "far.xlsx").write_bytes(small("XFD1048576"))
    script = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))\n"
        "from logit_lab.reading import read_table\n"
        "table = read_table(open(sys.argv[1], 'rb').read(), 'far')\n"
        "print(table.n_rows, table.notes[0].message)"
    )
    command = [sys.executable, "-c", script, tmp_path / "far.xlsx"]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output(command, text=True, timeout=60, env=one_thread)
    assert output.startswith("60 Left out XFD1048576")


def test_a_second_block_of_rows_is_no_stray(read):
    rows = [["x", "y"], *([i, i % 2] for i in range(60)), *[[]] * 500, [5, 1]]
    assert read(saved(rows)).n_rows == 61


def test_a_sparse_sheet_does_not_hide_the_table_beside_it(read):
    def change(sheet):
        other = sheet.parent.create_sheet("Scribbles")
        other["A1"] = other["XFD1048576"] = "x"

    data = saved([["x", "y"], [1, 2], [3, 4]], change)
    assert read(data).n_rows == read(data, ["x"]).n_rows == 2
    with pytest.raises(InputError, match="XFD1048576"):
        read(data, sheet="Scribbles")


def test_formulas_that_were_never_calculated(read, notes):
    assert "4 formulas, first in F7" in notes(read(office()))["uncalculated-formulas"]


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: re.sub(rb' r="\w+"', b"", xml),
        lambda xml: xml.replace(b'"', b"'"),
        lambda xml: re.sub(rb"(<c |<row |<v>|</row>)", rb"\n  \1", xml),
    ],
    ids=["prefixes", "no addresses", "single quotes", "indented"],
)
@pytest.mark.parametrize("piece", [50, 2**20])
def test_other_writers_xml(read, cells, notes, change, piece, monkeypatch):
    def style(sheet):
        sheet["B3"].number_format = "0000"
        sheet.row_dimensions[3].hidden = True

    in_pieces(monkeypatch, piece)
    table = read(rewritten(saved([["a", "b"], [1, 2], [3, 4]], style), change))
    assert cells(table) == {"a": ["1", "3"], "b": ["2", "0004"]}
    assert "1 of its 2 rows" in notes(table)["hidden-rows"]


@given(st.sets(st.tuples(st.integers(0, 90), st.integers(0, 25)), min_size=1, max_size=30))
def test_the_outline_finds_the_cells_that_were_written(places):
    with xlsxwriter.Workbook(stream := BytesIO()) as book:
        sheet, padded = book.add_worksheet("S"), book.add_format({"num_format": "000"})
        sheet.write_blank(5000, 100, None, padded)
        for row, column in places:
            sheet.write(row, column, 1, padded)
    outline = xlsx.XlsxParts(stream.getvalue()).outline("S")
    assert {(i, j) for j, _, rows in outline.formatted for i in rows} == places
    assert outline.corner == tuple(np.max([*places], axis=0))


@pytest.mark.parametrize("piece", [50, 150, 700])
def test_a_sheet_loaded_in_pieces_is_the_same_table(read, cells, notes, piece, monkeypatch):
    # Rows that start and end in different columns, with gaps between them.
    ragged = [[], [None, "a", "b", "c"]]
    ragged += [[None, *(i * j if i >> j & 1 else None for j in range(3))] for i in range(80)]
    files = [office(), saved(ragged), small("F400")]
    wholes = [read(data) for data in files]
    in_pieces(monkeypatch, piece)
    for data, whole in zip(files, wholes, strict=True):
        parts = xlsx.XlsxParts(data)
        assert parts.outline("Sheet") and len(list(parts.pieces("Sheet"))) > 2
        table = read(data)
        assert (cells(table), notes(table)) == (cells(whole), notes(whole))
        assert table.row_numbers.tolist() == whole.row_numbers.tolist()


def test_batches_join_up(read, cells, monkeypatch):
    monkeypatch.setattr(workbooks, "_BATCH_CELLS", 1)
    column = [i / 8 if i % 900 else "none" for i in range(1, 2500)] + [447946003118, 1e-7]
    found = cells(read(saved([["x", "y"], *([x, "ab"[i % 2]] for i, x in enumerate(column))])))
    assert [x if x == "none" else float(x) for x in found["x"]] == column
    assert found["x"][-2] == "447946003118"


def test_a_fault_of_ours_is_not_called_damage(read, monkeypatch):
    monkeypatch.setattr(xlsx, "_scan", None)
    with pytest.raises(TypeError):
        read(small("C1"))


@pytest.mark.parametrize("name", ["error_cell.xlsx", "error_cell.xls"])
def test_error_cell(read, values, file, name):
    balance = values(read(file(name)), "balance")
    assert (len(balance), balance.count(None)) == (200, 1)


def test_generated_office_files(read, cells, notes, file):
    table = read(file("office.xlsx"), sheet="2023")
    assert (table.n_rows, cells(table)["Customer No"][0]) == (600, "000001")
    found = cells(read(file("times_past_midnight.xlsx")))
    assert (found["account"][0], found["discharged"][:2]) == ("00007", ["01:39:00", "23:43:00"])
    assert "74 of its 200 rows" in notes(read(file("filtered_rows.xlsx")))["hidden-rows"]
    assert "Z1048576" in notes(read(file("stray_cell.xlsx")))["stray-cells"]


def test_half_converted_dates_give_the_true_slope(read, notes, file):
    table = read(file("half_converted_dates.xlsx"))
    assert "2023-09-06 is read as 2023-06-09" in notes(table)["swapped-dates"]
    model = analyze(table, Recipe(target="churned", goal="explain")).model
    assert np.ravel(model.coefficients)[1] == pytest.approx(0.0300, abs=5e-5)


@pytest.mark.parametrize("order", ["%d/%m/%Y", "%m/%d/%Y"])
def test_half_converted_dates_in_either_order(read, values, order):
    days = [date(2023, 1, 1) + timedelta(5 * i) for i in range(70)]
    typed = [d.strftime(order) if d.day > 12 else date(d.year, d.day, d.month) for d in days]
    table = read(saved([["seen", "y"], *([cell, "a"] for cell in typed)]))
    assert values(table, "seen") == [(day - date(1970, 1, 1)).days for day in days]


@pytest.mark.parametrize("n_typed", [1, 9])
def test_true_dates_beside_typed_ones_are_not_swapped(read, cells, n_typed):
    firsts = [datetime(2022 + i // 12, i % 12 + 1, 1) for i in range(24)]
    typed = [f"15/{month + 3:02}/2024" for month in range(n_typed)]
    table = read(saved([["seen", "y"], *([cell, "a"] for cell in firsts + typed)]))
    assert cells(table)["seen"][:24] == [str(day.date()) for day in firsts]
