"""Weka's ARFF: declared attributes, then rows of comma-separated values, dense or sparse."""

import re
from dataclasses import replace

import numpy as np

from logit_lab.findings import quoted
from logit_lab.reading.assemble import assemble_variables
from logit_lab.reading.column import Measure
from logit_lab.reading.request import Request
from logit_lab.reading.table import Table
from logit_lab.reading.values import column_from_values

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_OPENING = re.compile(rb"(?i)(?:\s*+%[^\r\n]*+)*+\s*+@relation\s")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_arff(data: bytes, request: Request) -> bool:
    """Whether the text opens with @relation, comments apart."""
    return _OPENING.match(data) is not None


def read_arff(data: bytes, request: Request) -> Table:
    """The Table in ARFF text. Its row numbers are the file's line numbers."""
    tokens = (_TOKEN.findall(line.decode()) for line in data.splitlines())
    lines = (
        (number, kept)
        for number, line in enumerate(tokens, 1)
        if line and (kept := line[:-1] if line[-1][0] == "%" else line)
    )
    attributes = []
    for _, (keyword, *rest) in lines:
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute" and len(rest) > 1:
            if rest[1].lower() == "relational":
                raise request.error(f"has tables inside {quoted(rest[0])}. Flatten it in Weka.")
            attributes.append(rest)
    # A sparse row leaves out zeros, and the first value of a nominal attribute.
    zeros = [kind[1] if kind[0] == "{" and kind[1:] else "0" for _, *kind in attributes]
    rows: list[list[str]] = []
    numbers = []
    for number, cells in lines:
        if cells[-3::2] == ["{", "}"] and len(cells) > 3:
            raise request.error(f"weights line {number}. Put the weights in an attribute instead.")
        if cells[0] == "{":
            given = dict(zip(cells[1:-1:2], cells[2:-1:2], strict=False))
            cells = [given.pop(str(j), zero) for j, zero in enumerate(zeros)] + list(given)
            request.check_shape(8 * len(rows), len(cells))
        if len(cells) != len(attributes):
            raise request.error(
                f"has {len(cells)} values in line {number}, but {len(attributes)} attributes."
            )
        rows.append(cells)
        numbers.append(number)
    if not rows:
        raise request.error("has no rows of data after @data.")
    request.check_shape(len(rows), len(attributes))

    columns = []
    for (name, kind, *_), values in zip(attributes, zip(*rows, strict=True), strict=True):
        texts = {cell: _unquoted(cell) for cell in set(values)}
        column = column_from_values([*map(texts.__getitem__, values)])
        native = kind.lower() in ("numeric", "real", "integer")
        measure: Measure | None = "nominal" if kind == "{" else None
        columns.append(replace(column, name=_unquoted(name), native=native, measure=measure))
    table = assemble_variables(columns, "arff", request)
    return replace(table, row_numbers=np.array(numbers)[table.row_numbers - 1])


def _unquoted(token: str) -> str:
    if token[0] not in "'\"" or token[0] != token[-1]:
        return "" if token == "?" else token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
