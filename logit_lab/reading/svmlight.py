"""svmlight (LIBSVM) text: on each line a label, then index:value pairs."""

import re
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_lab.findings import quoted
from logit_lab.memory import return_memory
from logit_lab.reading.arrow import (
    PLAIN_NUMBER,
    from_numpy,
    matches,
    strings,
    to_numpy,
    where,
)
from logit_lab.reading.column import Column
from logit_lab.reading.lines import count_lines, cut_at_lines
from logit_lab.reading.request import Request
from logit_lab.reading.table import FEATURE_NAME, ReadOptions, Sparse, Table
from logit_lab.threads import map_threads

# Up to this many features are also listed as columns, each with its own effect and chart.
MAX_LISTED_FEATURES = 200
_BLOCK_BYTES = 2**20
_PAIR = r"^\d{1,18}:" + PLAIN_NUMBER[1:]
_LINE_START = re.compile(r"([^\s:,;]+\s+|[\d,]+\s+)?(qid:\S+\s+)?\d+:[-+.\deE]+(\s+\d+:|\s*$)")
_LONE_LABEL = re.compile(r"[+-]?[\d.]+(\s+qid:\S+)?")


def is_svmlight(data: bytes, request: Request) -> bool:
    """Whether most of the first lines are a label and index:value pairs."""
    lines = [
        line.split("#")[0].strip() for line in data[: 2**18].decode(errors="ignore").splitlines()
    ]
    lines = [line for line in lines if line and not line.startswith("```")][:200]
    with_pairs = [bool(_LINE_START.match(line)) for line in lines]
    fits = [
        pairs or bool(_LONE_LABEL.fullmatch(s)) for s, pairs in zip(lines, with_pairs, strict=True)
    ]
    wanted = any(name == "features" or FEATURE_NAME.fullmatch(name) for name in request.expected)
    # A table's header is no such line, though a time of day under it may look like a pair.
    opens = any(fits[:1]) or any(line.count(":") > 2 for line in lines[:2])
    return opens and sum(fits) > len(fits) / 2 and (wanted or any(with_pairs))


def read_svmlight(data: bytes, request: Request) -> Table:
    """The Table of labels and sparse features in svmlight text."""
    from scipy.sparse import csr_array

    # In pieces, because the split text is several times the file's size.
    pieces = cut_at_lines(np.frombuffer(data, np.uint8), _BLOCK_BYTES)
    firsts = accumulate((count_lines(piece.tobytes()) for piece in pieces), initial=1)
    blocks = map_threads(
        lambda at: _parse_lines(at[0], at[1], request), zip(pieces, firsts, strict=False)
    )
    if not any(len(block[0]) for block in blocks):
        raise request.error("has no rows of data.")
    numbers, labels, sizes, written, values = map(np.concatenate, zip(*blocks, strict=True))
    del blocks
    return_memory()

    coded = from_numpy(written).dictionary_encode()
    indices, positions = np.unique(to_numpy(coded.dictionary).astype(np.int64), return_inverse=True)
    starts = np.r_[0, sizes.cumsum()].astype(np.int32)  # or SciPy would widen the positions too
    parts = (values, positions.astype(np.int32)[to_numpy(coded.indices)], starts)
    matrix = csr_array(parts, shape=(len(numbers), len(indices)))
    matrix.sum_duplicates()
    del written, coded
    if matrix.nnz < sizes.sum():
        line = numbers[np.argmax(np.diff(matrix.indptr) < sizes)]
        raise request.error(f"gives one feature twice in line {line}.")

    listed = indices.tolist() if len(indices) <= MAX_LISTED_FEATURES else []
    label = Column.coded("label", strings(labels.tolist()), native=True)
    columns = [label, *map(Sparse(matrix, indices).column, listed)]
    named = {column.name: column for column in columns}
    sparse = Sparse(matrix, indices)  # anew, without the copy that listing the columns made
    return Table(request.name, named, numbers, ReadOptions("svmlight"), sparse=sparse)


def _parse_lines(text: np.ndarray, first_number: int, request: Request) -> tuple[np.ndarray, ...]:
    """Each row's line number, label and count of pairs, then all the indices and values."""
    numbers, labels, features = [], [], []
    for number, line in enumerate(text.tobytes().splitlines(), first_number):
        words = line.decode().partition("#")[0].split(None, 1)
        if words and not words[0].startswith("```"):
            numbers.append(number)
            labels.append("" if ":" in words[0] else words.pop(0))
            rest = " ".join(words).rstrip()
            features.append("".join(rest.split(None, 1)[1:]) if rest.startswith("qid:") else rest)

    split = pc.utf8_split_whitespace(strings(features))
    filled = to_numpy(pc.binary_length(split.values)) > 0
    pairs, rows = where(split.values, filled), to_numpy(split.value_parent_indices())[filled]
    valid = matches(pairs, _PAIR)
    if valid.all():
        halves = pc.split_pattern(pairs, ":").values
        indices, values = (halves.take(from_numpy(np.arange(i, len(halves), 2))) for i in (0, 1))
        indices, values = to_numpy(indices.cast(pa.int64())), to_numpy(values.cast(pa.float64()))
        valid = np.isfinite(values)
    if not valid.all():
        bad = int(valid.argmin())
        raise request.error(
            f"has {quoted(pairs[bad].as_py())} in line {numbers[rows[bad]]}, where an svmlight "
            "file has a whole number, a colon and a number, such as 3:0.25."
        )
    sizes = np.bincount(rows, minlength=len(numbers))
    indices = indices.astype(np.min_scalar_type(indices.max(initial=0)))
    return np.array(numbers, int), np.array(labels, object), sizes, indices, values
