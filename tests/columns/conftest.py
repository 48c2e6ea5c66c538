"""Columns are tested on tables read from text, with the reader's fixtures."""

from tests.reading.conftest import read, values

__all__ = ["read", "values"]
