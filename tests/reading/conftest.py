from pathlib import Path

import numpy as np
import pytest

from logit_lab.columns import Labels, Numbers, parse, profile_columns
from logit_lab.reading import ReadOptions, read_table


@pytest.fixture(scope="session")
def read():
    def read(content, expected=(), **options):
        data = content.encode() if isinstance(content, str) else content
        return read_table(data, "file", ReadOptions(**options), expected_columns=expected)

    return read


@pytest.fixture(scope="session")
def cells():
    """A table's cells as typed, by column."""
    return lambda table: {name: c.text().to_pylist() for name, c in table.columns.items()}


@pytest.fixture(scope="session")
def values():
    """A column as a model sees it: numbers or label keys, and None for a blank."""

    def values(table, format):
        parsed = parse(
            table, profile_columns(table)[format].format if type(format) is str else format
        )
        if isinstance(parsed, Numbers):
            return [None if np.isnan(value) else value for value in parsed.values.tolist()]
        if isinstance(parsed, Labels):
            return [(*parsed.keys, None)[code] for code in parsed.codes]
        return list(parsed.values)

    return values


@pytest.fixture(scope="session")
def file():
    """The bytes of a generated file in `files/`."""
    return lambda name: (Path(__file__).parent / "files" / name).read_bytes()


@pytest.fixture(scope="session")
def notes():
    """A table's notes, by code."""
    return lambda table: {note.code: note.message for note in table.notes}
