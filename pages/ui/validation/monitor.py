"""Under the predictions: how the model did on the file, and how the file has drifted."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from logit_lab.analysis import FileEvaluation, evaluate_scored
from logit_lab.comparison import compare_models
from logit_lab.evaluation.late_outcomes import join_outcomes, shared_columns
from logit_lab.evaluation.recalibration import recalibrated
from logit_lab.findings import Finding, InputError, quoted
from logit_lab.modelling.model import Model
from logit_lab.modelling.scoring import Scored, score
from logit_lab.reporting.exports.reports import REPORTS, ReportFormat
from logit_lab.reporting.exports.validation_reports import evaluation_report
from logit_lab.reporting.performance import classification_report
from logit_lab.reporting.validation import monitoring
from logit_lab.reporting.validation.charts import shift_chart
from logit_lab.reporting.validation.scores import can_recalibrate
from logit_lab.reporting.validation.view import Validation
from logit_lab.storage.model_file import save_model
from logit_lab.storage.project import NewRows, SavedModel, Source, Upload
from pages.ui import show
from pages.ui.loading import open_model, read
from pages.ui.session import get_session, memoize
from pages.ui.validation.compare import show_comparison
from pages.ui.validation.view import show_details
from pages.ui.widgets import bind, download, file_drop, lazy_section

_MOST_SHIFT_CHARTS = 4
_FORMAT_LABELS = {".html": "As a web page (HTML)", ".docx": "For Word", ".xlsx": "For Excel"}


def show_proof(scored: Scored, rows: NewRows, top: DeltaGenerator, cutoff: float) -> None:
    """If the outcomes are known, draw the verdict in `top`, and here the scores behind it.

    They are those of the list as it is shown, whose `cutoff` need not be the model's.
    """
    tested, findings = None, list[Finding]()
    try:
        scored, findings = memoize("joined", _with_outcomes, scored, rows.outcomes, rows.outcome_id)
        tested = memoize("tested", _evaluate_at, scored, cutoff)
    except InputError as doubt:
        show.show_caption(doubt)
    is_own = tested is not None and tested.decision.evaluation.share_seen > 0.9
    if is_own:
        top.caption("The model learned from these rows, so they cannot test it.")
    elif tested is not None:
        _show_verdict(scored.model, tested, rows, [*findings, *tested.findings], top)
    if not is_own:
        lazy_section(
            "What has changed since training? (drift)", "drift", partial(_show_drift, scored)
        )
    if tested is None or rows.outcomes is not None:
        title = "Check the predictions once the outcomes are known"
        lazy_section(title, "outcomes", partial(_ask_outcomes, scored, rows))
    if tested is not None:
        lazy_section("Compare with another model", "compare", partial(_compare, scored))


def _evaluate_at(scored: Scored, cutoff: float) -> FileEvaluation | None:
    return evaluate_scored(replace(scored, model=replace(scored.model, cutoff=cutoff)))


def _with_outcomes(
    scored: Scored, outcomes: Source | None, id: str | None
) -> tuple[Scored, list[Finding]]:
    if outcomes is None:
        return scored, []
    model = scored.model
    name = model.preparation.roots(model.outcome.name)[-1]
    table, findings = join_outcomes(scored.given, outcomes.table, name, id)
    return score(model, table), findings


def _show_verdict(
    own: Model, tested: FileEvaluation, rows: NewRows, findings: list[Finding], top: DeltaGenerator
) -> None:
    model, decision = tested.scored.model, tested.decision
    by = tuple(name for name in rows.by if tested.scored.table.find(name) is not None)
    view = memoize("file-validation", Validation, model, decision, by)
    with top:
        show.show_text(" ".join(view.sentences[: 1 + bool(model.recalibrations)]))
    show.show_heading("How the model did on this file")
    show.show_findings(findings)
    show.show_scores(decision)
    with st.container(horizontal=True):
        _offer_report(tested, view, findings)
        _offer_recalibration(own, tested, view)

    def details() -> None:
        show.show_table(classification_report(decision, model.outcome))
        show_details(view, lambda names: setattr(rows, "by", tuple(names)))

    lazy_section("Classification report, curves, deciles and segments", "details", details)


def _offer_recalibration(model: Model, tested: FileEvaluation, view: Validation) -> None:
    if can_recalibrate(view.scores):
        mend = partial(_recalibrate, model, tested)
        show.button(
            "Set the model's level on these rows (recalibrate)", mend, icon=":material/tune:"
        )
    elif view.model.recalibrations and (opened := get_session().opened):
        download(
            "Save the recalibrated model", opened.name, "application/json", lambda: opened.file
        )


def _offer_report(tested: FileEvaluation, view: Validation, findings: list[Finding]) -> None:
    with st.popover("Download this check", icon=":material/download:"):
        for suffix, format in REPORTS.items():
            name = f"{PurePath(tested.scored.table.name).stem}-validation{suffix}"

            def build(format: ReportFormat = format) -> bytes:
                return format.write(evaluation_report(tested.scored, view, findings))

            download(_FORMAT_LABELS[suffix], name, format.mime, build)


def _recalibrate(model: Model, tested: FileEvaluation) -> None:
    session, model = get_session(), recalibrated(model, tested.decision.evaluation)
    name, rows = f"{PurePath(tested.scored.table.name).stem}-recalibrated.json", session.new_rows
    open_model(session, Upload(name, save_model(model)))
    session.new_rows = rows


def _show_drift(scored: Scored) -> None:
    shifts, model = memoize("shifts", monitoring.all_shifts, scored), scored.model
    show.show_text(monitoring.drift_sentence(shifts, model))
    show.show_grid(monitoring.drift_grid(shifts, model), titled=False)
    names = [shift.column or monitoring.SCORE for shift in shifts]
    chosen = st.multiselect("Before and after", names, names[:2], max_selections=_MOST_SHIFT_CHARTS)
    show.show_charts([shift_chart(shifts[names.index(name)], model) for name in chosen])


def _ask_outcomes(scored: Scored, rows: NewRows) -> None:
    outcome = scored.model.outcome.name

    def load(upload: Upload) -> None:
        rows.outcomes, rows.outcome_id = read(get_session(), upload, (outcome,)), None

    label = show.escape_markdown(f"A file with each row's ID and its {quoted(outcome)}")
    file_drop("outcomes", label, load)
    if rows.outcomes and (ids := shared_columns(scored.given, rows.outcomes.table, outcome)):
        choice = bind("outcome-id", rows.outcome_id or ids[0], partial(setattr, rows, "outcome_id"))
        st.selectbox("Match the rows by", ids, **choice)


def _compare(scored: Scored) -> None:
    session = get_session()

    def load(upload: Upload) -> None:
        session.spare = SavedModel.of(upload.name, upload.data)

    file_drop("other-model", "Another model that you saved (.json)", load)
    name = session.opened.name if session.opened else "The model just trained"
    if session.spare is not None:
        other, other_name = session.spare.model, session.spare.name
    elif session.opened is not None and session.analysis is not None:
        other, other_name = session.analysis.model, "The model just trained"
    else:
        return
    try:
        comparison = memoize("compared", compare_models, scored.model, other, scored.given)
    except InputError as error:
        return show.show_error(error)
    show_comparison(comparison, [name, other_name + " (the other)" * (name == other_name)])
