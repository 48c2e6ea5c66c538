"""What `logit-lab evaluate` and `logit-lab compare` do."""

from argparse import Namespace
from pathlib import Path

from logit_lab.analysis import evaluate_scored
from logit_lab.cli.files import check_outputs, upload_of, write_all
from logit_lab.cli.inputs import model_of, new_rows_of
from logit_lab.cli.printout import print_results, report_text
from logit_lab.comparison import compare_models
from logit_lab.evaluation.file_checks import file_findings
from logit_lab.evaluation.late_outcomes import join_outcomes
from logit_lab.evaluation.recalibration import recalibrated
from logit_lab.findings import Finding, InputError, quoted
from logit_lab.modelling.scoring import score
from logit_lab.reporting.exports.contents import Report
from logit_lab.reporting.exports.reports import REPORTS
from logit_lab.reporting.exports.validation_reports import comparison_report, evaluation_report
from logit_lab.reporting.validation import records
from logit_lab.reporting.validation.view import Validation
from logit_lab.storage.model_file import save_model


def evaluate(options: Namespace) -> None:
    """Validate a saved model on a file, and measure how far the file has drifted."""
    outputs = [(options.recalibrate, "model"), *((path, "report") for path in options.report)]
    check_outputs(outputs, [options.model, options.data, options.outcomes])
    model = model_of(options.model)
    table, name = new_rows_of(options, model), model.preparation.roots(model.outcome.name)[-1]
    findings: list[Finding] = []
    if options.outcomes:
        outcomes = upload_of(options.outcomes).read((name,)).table
        table, findings = join_outcomes(table, outcomes, name, options.id)
    elif options.id:
        raise InputError("--id names the column that joins the file of --outcomes. Give that too.")
    scored = score(model, table)
    tested = evaluate_scored(scored)
    if tested is None and (options.by or options.recalibrate):
        raise InputError(
            f"{quoted(table.name)} has no column {quoted(name)} that holds the model's classes. "
            "Add it, or give the outcomes by ID with --outcomes."
        )
    view = Validation(model, tested.decision, options.by) if tested else None
    findings += [*(tested.findings if tested else ()), *file_findings(scored)]
    report = evaluation_report(scored, view, findings)
    files = _reports(report, options)
    if options.recalibrate and tested:
        files[options.recalibrate] = save_model(recalibrated(model, tested.decision.evaluation))
    write_all(files)
    if not options.json:
        return print_results(report_text(report))
    print_results(
        {
            "target": name,
            "classes": model.outcome.classes,
            "positive": model.outcome.positive,
            "cutoff": model.cutoff if model.outcome.positive is not None else None,
            "validation": view and records.validation_record(view),
            **records.drift_record(scored),
            "findings": records.finding_records(findings),
        }
    )


def compare(options: Namespace) -> None:
    """Test two saved models on the same labelled rows."""
    paths = [options.first, options.second]
    check_outputs([(path, "report") for path in options.report], [*paths, options.data])
    first, second = map(model_of, paths)
    names = [path.name if paths[0].name != paths[1].name else str(path) for path in paths]
    comparison = compare_models(first, second, new_rows_of(options, first))
    report = comparison_report(comparison, names)
    write_all(_reports(report, options))
    print_results(
        records.comparison_record(comparison, names) if options.json else report_text(report)
    )


def _reports(report: Report, options: Namespace) -> dict[Path, bytes]:
    return {path: REPORTS[path.suffix.lower()].write(report) for path in options.report}
