"""What `logit-lab fit` and `logit-lab predict` do."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from logit_lab.analysis import Analysis, Stage, analyze
from logit_lab.cli.files import check_outputs, write_all
from logit_lab.cli.inputs import model_of, new_rows_of, project_of
from logit_lab.cli.printout import (
    as_json,
    as_text,
    print_note,
    print_results,
    saved_json,
    saved_text,
)
from logit_lab.evaluation.file_checks import file_findings
from logit_lab.evaluation.simplicity import column_curve
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.cutoff_rules import Fixed
from logit_lab.modelling.scoring import score
from logit_lab.reporting.exports.reports import REPORTS
from logit_lab.reporting.saved import model_file, with_run
from logit_lab.storage.project import Project, SavedModel
from logit_lab.storage.project_file import save_project


def fit(options: Namespace) -> None:
    """Train and test a model, write what was asked for, and print the results."""
    outputs = [(options.model, "model"), (options.project, "project"), (options.card, "card")]
    outputs += [(path, "report") for path in options.report]
    check_outputs(outputs, [options.data, options.test, options.like])
    project = project_of(options)
    # Only the flag downloads: never the settings of a model or project file.
    if getattr(options, "text", None) == "meaning":
        from logit_lab.cli.embedding import download

        try:
            download()
        except InputError as error:
            print_note(str(error))
    stored = project.opened
    if stored and stored.inputs == project.inputs and not options.retrain:
        analysis = None
        with suppress(InputError):
            analysis = stored.adopted_by(_analysis(project))
        if analysis is None:
            return _give_as_saved(project, stored, options)
    else:
        analysis = _analysis(project)
        project.runs = with_run(project.runs, analysis)
    project.analysis, project.trained_on, project.opened = analysis, project.inputs, None
    files = {path: REPORTS[path.suffix.lower()].build(analysis) for path in options.report}
    if options.card:
        from logit_lab.reporting.exports.card_page import card_file

        files[options.card] = card_file(analysis)
    saved = model_file(analysis) if options.model or options.project else b""
    _finish(project, saved, files, options)
    curve = column_curve(analysis.training, analysis.prepared) if options.column_curve else None
    print_results(as_json(analysis, curve) if options.json else as_text(analysis, curve))


def _analysis(project: Project) -> Analysis:
    assert project.inputs is not None
    with _progress_bar() as on_step:
        return analyze(*project.inputs.arguments, on_step)


def _give_as_saved(project: Project, stored: SavedModel, options: Namespace) -> None:
    """A project that this release would train differently keeps its own model and scores."""
    differs = f"This release of Logit Lab trains {quoted(options.data.name)} differently"
    if options.report or options.card or options.column_curve:
        raise InputError(f"{differs}, so a report needs a new model. Add --retrain.")
    _finish(project, stored.file, {}, options)
    print_note(f"{differs}. These are its saved model and results; --retrain gives new ones.")
    print_results(saved_json(stored) if options.json else saved_text(stored))


def _finish(project: Project, model: bytes, files: dict, options: Namespace) -> None:
    if options.model:
        files[options.model] = model
    if options.project:
        files[options.project] = save_project(project, lambda _: model)
    write_all(files)


def predict(options: Namespace) -> None:
    """Classify a file's rows with a saved model."""
    from logit_lab.reporting.exports.predictions import (
        prediction_table,
        predictions_csv,
        predictions_xlsx,
    )

    check_outputs([(options.output, "file of predictions")], [options.model, options.data])
    model = model_of(options.model)
    if "cutoff" in options:
        if model.outcome.positive is None:
            raise InputError("A cut-off needs two classes, and this model has more.")
        model = replace(model, cutoff=Fixed(options.cutoff).cutoff)
    scored = score(model, new_rows_of(options, model))
    rows = prediction_table(scored, options.ranked, options.reasons)
    if options.output is None:
        sys.stdout.buffer.write(predictions_csv(rows, for_excel=False))
        sys.stdout.flush()
    elif options.output.suffix.lower() == ".csv":
        write_all({options.output: predictions_csv(rows, for_excel=True)})
    else:
        write_all({options.output: predictions_xlsx(rows)})
    for finding in file_findings(scored):
        print(f"{finding.severity}: {finding.message}", file=sys.stderr)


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
