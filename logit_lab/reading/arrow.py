"""Moving data in and out of pyarrow without pandas.

`pa.array`, `to_numpy` and any Python scalar passed to a compute function import pandas, which
takes longer than reading most files.
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
LONG_COLUMN = 50_000


def strings(texts: Iterable[str]) -> pa.Array:
    """An Arrow array of the texts."""
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=offsets[1:])
    return from_characters(b"".join(encoded), offsets)


def characters(cells: pa.Array) -> tuple[memoryview, np.ndarray]:
    """The UTF-8 of all the cells end to end: cell i runs from `ends[i]` to `ends[i + 1]`."""
    if not len(cells):
        return memoryview(b""), np.zeros(1, np.int32)
    _, offsets, text = cells.buffers()
    ends = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return memoryview(text)[ends[0] : ends[-1]], ends - ends[0] if ends[0] else ends


def from_characters(
    text: bytes | memoryview, ends: np.ndarray, valid: np.ndarray | None = None
) -> pa.Array:
    """A string array from the buffers that `characters` gives, null where not `valid`."""
    bits = None if valid is None else from_numpy(valid).buffers()[1]
    buffers = [bits, pa.py_buffer(ends), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), len(ends) - 1, buffers)


def from_numpy(values: np.ndarray) -> pa.Array:
    """An Arrow array of NumPy's numbers or booleans."""
    if values.dtype == bool:
        bits = pa.py_buffer(np.packbits(values, bitorder="little"))
        return pa.Array.from_buffers(pa.bool_(), len(values), [None, bits])
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, data])


def to_numpy(array: pa.Array) -> np.ndarray:
    """A read-only view of numbers or booleans that hold no nulls."""
    if array.type == pa.bool_():
        return to_numpy(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array)


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Which cells hold the pattern, in RE2's syntax."""
    return to_numpy(pc.match_substring_regex(cells, pattern))


def is_among(cells: pa.Array, words: Iterable[str]) -> np.ndarray:
    """Which cells are one of these lower-case words, whatever their own case and padding."""
    return to_numpy(pc.is_in(pc.ascii_lower(pc.utf8_trim_whitespace(cells)), strings(words)))


def where(cells: pa.Array, chosen: np.ndarray) -> pa.Array:
    """The cells marked True."""
    return cells if chosen.all() else cells.filter(from_numpy(chosen))


def floats(cells: pa.Array, valid: np.ndarray) -> np.ndarray:
    """The valid cells as plainly written numbers, and NaN for the others."""
    values = np.full(len(cells), np.nan)
    values[valid] = to_numpy(where(cells, valid).cast(pa.float64()))
    return values


def joined(*parts: pa.Array | str, separator: str = "") -> pa.Array:
    """Texts joined row by row; a str stands in every row."""
    arrays = [strings([p])[0] if isinstance(p, str) else p for p in (*parts, separator)]
    return pc.binary_join_element_wise(*arrays)
