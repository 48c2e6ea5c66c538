"""What every format's reader is told, and the refusals that they share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from logit_lab.findings import InputError, quoted
from logit_lab.limits import MAX_COLUMNS
from logit_lab.reading.table import ReadOptions

_FORMATS_READ = (
    "Logit Lab reads CSV, Excel, OpenDocument, SPSS, Stata, SAS, Parquet, ARFF and svmlight."
)


@dataclass(frozen=True)
class Request:
    """A file's name, options and size limit, and the `name_key` of each `expected` column."""

    name: str
    options: ReadOptions
    max_bytes: int
    expected: frozenset[str]

    def error(self, fault: str) -> InputError:
        """An InputError that names the file, followed by its `fault`."""
        return InputError(f"{quoted(self.name)} {fault}")

    def check_size(self, n_bytes: int, when: str = "") -> None:
        """Raise InputError if the bytes exceed the limit."""
        if n_bytes > self.max_bytes:
            unit, size = ("GB", 2**30) if self.max_bytes >= 2**30 else ("MB", 2**20)
            raise self.error(
                f"is larger than the limit of {self.max_bytes / size:.3g} {unit}{when}. "
                "Use a sample of its rows, or fewer columns."
            )

    def check_shape(self, n_rows: int, n_columns: int) -> None:
        """Raise InputError if there are too many columns or cells."""
        if n_columns > MAX_COLUMNS:
            raise self.error(
                f"has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
                "An svmlight file may have any number of features."
            )
        self.check_size(n_rows * n_columns, " once its empty cells are counted")

    def not_a_table(self, what: str, advice: str = "") -> InputError:
        """An InputError that says `what` the file is, and how to get a table instead."""
        advice = advice or "If it shows a table, paste that into a spreadsheet and save it."
        return self.error(f"is {what}, not a table. {advice} {_FORMATS_READ}")

    def locked(self) -> InputError:
        """An InputError for a file that is encrypted."""
        return self.error("is protected by a password. Open it, and save a copy without one.")

    @contextmanager
    def opening(self, kind: str, *damage: type[Exception]) -> Iterator[None]:
        """A context in which a library's errors of `damage` become an InputError.

        Any other exception is a fault of ours, and is left to be reported as one.
        """
        try:
            yield
        except BaseException as error:
            # A panic in a Rust library is not an Exception, and its class cannot be imported.
            if not (isinstance(error, damage) or type(error).__name__ == "PanicException"):
                raise
            raise self.error(
                f"could not be opened as {kind}. It seems damaged or cut short. "
                "Download or save it again, or save it as CSV."
            ) from error
