"""What `logit-lab fit` and `logit-lab predict` do."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from logit_lab.analysis import Stage, analyze
from logit_lab.cli.arguments import given, recipe_of
from logit_lab.cli.printout import as_json, as_text
from logit_lab.columns import ColumnFormat, profile_columns
from logit_lab.evaluation.file_checks import file_findings
from logit_lab.findings import InputError, quoted
from logit_lab.limits import MAX_FILE_BYTES
from logit_lab.modelling.cutoff_rules import Fixed
from logit_lab.modelling.plan import exact_name
from logit_lab.modelling.scoring import needed_columns, score
from logit_lab.reading import ReadOptions, Table, read_table
from logit_lab.reporting.exports.reports import REPORTS
from logit_lab.storage.model_file import load_model, save_model


def fit(options: Namespace) -> None:
    """Train and test a model, write what was asked for, and print the results."""
    _check_outputs([options.model, *options.report], [options.data, options.test])
    recipe = recipe_of(options)
    table = _read(options.data, recipe.reading)
    recipe = replace(recipe, formats=_formats(table, options))
    test = options.test and _read(options.test, recipe.test_reading, tuple(table.columns))
    if test and recipe.reading.sheet in test.sheets:
        recipe = replace(recipe, test_reading=ReadOptions(sheet=recipe.reading.sheet))
        test = _read(options.test, recipe.test_reading, tuple(table.columns))
    with _progress_bar() as on_step, threadpool_limits(1):
        analysis = analyze(table, recipe, test, on_step)
    if options.model:
        options.model.write_bytes(save_model(analysis.model))
    for path in options.report:
        path.write_bytes(REPORTS[path.suffix.lower()].build(analysis))
    text = (
        json.dumps(as_json(analysis), indent=1, allow_nan=False)
        if options.json
        else as_text(analysis)
    )
    sys.stdout.buffer.write(f"{text}\n".encode())


def predict(options: Namespace) -> None:
    """Classify a file's rows with a saved model."""
    from logit_lab.reporting.exports.predictions import (
        prediction_table,
        predictions_csv,
        predictions_xlsx,
    )

    _check_outputs([options.output], [options.model, options.data])
    model = load_model(_bytes_of(options.model), options.model.name)
    if "cutoff" in options:
        if model.outcome.positive is None:
            raise InputError("A cut-off needs two classes, and this model has more.")
        model = replace(model, cutoff=Fixed(options.cutoff).cutoff)
    table = _read(options.data, ReadOptions(**given(ReadOptions, options)), needed_columns(model))
    if "rename" in options:
        table = table.renamed({exact_name(table, old): new for old, new in options.rename})
    scored = score(model, table)
    rows = prediction_table(scored, options.ranked, options.reasons)
    if options.output is None:
        sys.stdout.buffer.write(predictions_csv(rows, for_excel=False))
        sys.stdout.flush()
    elif options.output.suffix.lower() == ".csv":
        options.output.write_bytes(predictions_csv(rows, for_excel=True))
    else:
        options.output.write_bytes(predictions_xlsx(rows))
    for finding in file_findings(scored):
        print(f"{finding.severity}: {finding.message}", file=sys.stderr)


def _check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    for path in filter(None, outputs):
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {quoted(path.parent)} to write in.")
        if path.exists() and any(map(path.samefile, filter(None, inputs))):
            raise InputError(
                f"Writing {quoted(path)} would overwrite an input. Choose another name."
            )


def _bytes_of(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES / 2**30:g} GB"
        raise InputError(f"{quoted(path.name)} is larger than the limit of {limit}.")
    return path.read_bytes()


def _read(path: Path, options: ReadOptions, expected: tuple[str, ...] = ()) -> Table:
    return read_table(_bytes_of(path), path.name, options, expected_columns=expected)


def _formats(table: Table, options: Namespace) -> tuple[ColumnFormat, ...]:
    formats: dict[str, ColumnFormat] = {}

    def format_of(name: str) -> ColumnFormat:
        name = exact_name(table, name)
        return formats.get(name) or profile_columns(table)[name].format

    def change(name: str, **changes: Any) -> None:
        format = replace(format_of(name), inferred=False, **changes)
        formats[format.name] = format

    for name in getattr(options, "categorical", ()):
        change(name, kind="category")
    for name, code in getattr(options, "missing", ()):
        change(name, missing=(*format_of(name).missing, code))
    for name, mark in getattr(options, "decimal", ()):
        change(name, kind="number", decimal=mark)
    for name, order in getattr(options, "date_order", ()):
        change(name, kind="date", date_order=order)
    return tuple(formats.values())


@contextmanager
def _progress_bar() -> Iterator[Callable[[Stage], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=1.0, leave=False, bar_format="{desc} {bar} {percentage:3.0f}%") as bar:

        def show(step: Stage) -> None:
            bar.set_description_str(step.stage, refresh=False)
            bar.update(min(step.done, 1.0) - bar.n)

        yield show
