"""Tells a file's format from its content and hands it to that format's reader."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

import chardet
import numpy as np

from logit_lab.findings import InputError, quoted
from logit_lab.limits import MAX_FILE_BYTES
from logit_lab.reading.table import ReadOptions, Sparse, Table, table_from_cells


def read_table(
    data: bytes,
    name: str,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    max_bytes: int = MAX_FILE_BYTES,
    expected_columns: Sequence[str] = (),
) -> Table:
    encoding = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
    if not data.strip() or len(data) > max_bytes or not encoding:
        raise InputError(f"{quoted(name)} is empty, too large or not a table.")
    text = data.decode(encoding, "replace")
    digest = sha256(data + repr(options).encode()).hexdigest()
    if re.search(r"^\S+( qid:\d+)?( \d+:\S+)+ *(#.*)?$", text[:9999], re.M):
        return replace(_svmlight(text, name), digest=digest)
    separator = options.separator or max(",;\t|", key=text[:9999].count)
    rows = [row for row in csv.reader(io.StringIO(text), delimiter=separator) if row]
    header = not any(re.fullmatch(r"[-\d. ]+", cell) for cell in rows[0])
    width = len(rows[1]) if rows[1:] else len(rows[0])
    names = [(header and rows[0][i].strip()) or f"column_{i + 1}" for i in range(width)]
    cells = {n: [r[i] if i < len(r) else "" for r in rows[header:]] for i, n in enumerate(names)}
    table = table_from_cells(name, cells)
    layout = ReadOptions("delimited", None, encoding, separator, int(header), False)
    return replace(table, digest=digest, row_numbers=table.row_numbers + header, layout=layout)


def _svmlight(text: str, name: str) -> Table:
    from sklearn.datasets import load_svmlight_file

    matrix, labels = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    indices = np.unique(matrix.indices)
    matrix = matrix[:, indices]
    cells = {"label": [f"{label:g}" for label in labels]}
    if len(indices) <= 200:
        for index, values in zip(indices, matrix.toarray().T.tolist(), strict=True):
            cells[f"feature_{index}"] = list(map(repr, values))
    table = table_from_cells(name, cells)
    return replace(table, sparse=Sparse(matrix, indices), layout=ReadOptions("svmlight"))
