"""What a report says and in which order, whatever its file format."""

import platform
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from logit_lab import __version__
from logit_lab.analysis import Analysis
from logit_lab.evaluation.metrics import Estimate
from logit_lab.findings import counted, quoted
from logit_lab.modelling.card import Card
from logit_lab.modelling.model import Model
from logit_lab.reporting import description, performance
from logit_lab.reporting.card import card_grid, card_sentences, risk_grid
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.explanation.sample import row_flow_grid, sample_size_sentence
from logit_lab.reporting.grid import Grid
from logit_lab.reporting.simplicity import simplicity_sentences
from logit_lab.reporting.summary import paragraphs, summarise
from logit_lab.reporting.validation.view import Validation

if TYPE_CHECKING:
    from logit_lab.reporting.figures.style import Chart

# A document shows no more of a table than this; the workbook has all of it.
MAX_DOCUMENT_ROWS = 200
MAX_DOCUMENT_COLUMNS = 12


@dataclass(frozen=True)
class Section:
    """One part of a report. `key` names it in code; `points` are listed under the paragraphs."""

    key: str
    title: str
    paragraphs: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    points: list[str] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    equation: str = ""

    @property
    def prose(self) -> list[str]:
        """The paragraphs and warnings, for formats that have no box for a warning."""
        return [*self.paragraphs, *(f"Warning: {text}" for text in self.warnings)]


@dataclass(frozen=True)
class Report:
    """A report's text and tables, in order. `charts(for_paper)` draws each section's.

    The Excel report of a `model` holds its calculator.
    """

    title: str
    subtitle: str
    sections: list[Section]
    charts: Callable[[bool], Mapping[str, list["Chart"]]]
    scores: Sequence[tuple[str, Estimate, str, str]] = ()
    model: Model | None = None


def made_from(file: str) -> str:
    """A report's subtitle."""
    return f"From {quoted(file)}, made with Logit Lab on {date.today()}"


def testing_section(validation: Validation, lead: bool = True) -> Section:
    """The validation view, with the classification report at the cut-off."""
    decision, outcome = validation.decision, validation.model.outcome
    scores, *more = validation.grids
    grids = [
        scores,
        performance.confusion_grid(decision, outcome),
        performance.classification_report(decision, outcome),
        performance.value_grid(decision),
        *more,
    ]
    cutoff = [performance.cutoff_sentence(decision)] if outcome.positive is not None else []
    cutoff += filter(None, [performance.overlooked_sentence(decision, outcome)])
    texts = validation.sentences * lead + cutoff
    return Section("testing", "How well it predicts", texts, grids=[*filter(None, grids)])


def build_report(analysis: Analysis) -> Report:
    """The contents of an analysis's report."""
    model, decision, explanation = analysis.model, analysis.decision, Explanation(analysis)
    outcome, findings = model.outcome, analysis.findings
    verdict = Section(
        "verdict",
        "Verdict",
        [*paragraphs(summarise(analysis)), *simplicity_sentences(analysis)],
        warnings=[f.message for f in findings if f.severity == "warning"],
    )
    testing = testing_section(Validation.of(analysis))
    effects = Section(
        "effects",
        "What drives the outcome",
        [text for text in (description.shape_sentence(model), explanation.passed_checks) if text],
        points=[effect.sentence for effect in explanation.effects]
        + [pair.sentence for pair in explanation.pairs],
        grids=list(explanation.grids),
        equation=explanation.equation,
    )
    data = Section(
        "data",
        "Data used",
        [text for text in (_data_sentence(analysis), sample_size_sentence(analysis)) if text],
        points=[f.message for f in findings if f.severity != "warning"],
        grids=[row_flow_grid(analysis), _columns_grid(analysis)],
    )
    settings = _settings_grid(analysis)
    methods = Section("methods", "Methods and settings", [explanation.methods], grids=[settings])
    middle = [effects, testing] if model.recipe.goal == "explain" else [testing, effects]
    if card := Card.of(model):
        grids = [card_grid(card), risk_grid(card)]
        middle.insert(0, Section("card", "The points score", [*card_sentences(card)], grids=grids))

    def charts(for_paper: bool) -> dict[str, list["Chart"]]:
        from logit_lab.reporting.exports.charts import analysis_charts

        return analysis_charts(analysis, for_paper)

    return Report(
        f"Logistic regression of {quoted(outcome.name)}",
        made_from(analysis.table.name),
        [verdict, *middle, data, methods],
        charts,
        performance.headline_scores(decision),
        model,
    )


def _data_sentence(analysis: Analysis) -> str:
    table, outcome = analysis.table, analysis.model.outcome
    used = analysis.training.data.n_table_rows
    share = "all of them" if used == table.n_rows else f"{used:,} of them"
    sentence = (
        f"{quoted(table.name)} has {counted(table.n_rows, 'row')}, and the model learned from "
        f"{share}."
    )
    if outcome.positive is None:
        return f"{sentence} The outcome {quoted(outcome.name)} has {len(outcome.classes)} classes."
    return (
        f"{sentence} It gives the probability that {quoted(outcome.name)} is "
        f"{quoted(outcome.positive)} rather than {quoted(outcome.classes[0])}."
    )


def _columns_grid(analysis: Analysis) -> Grid:
    """With the variable labels that other tables use in place of names, if there are any."""
    grid = description.columns_grid(analysis.training.plan)
    labels = [
        column and column.label for column in map(analysis.prepared.find, grid.columns["Column"])
    ]
    return replace(grid, columns={**grid.columns, "Label": labels}) if any(labels) else grid


def _settings_grid(analysis: Analysis) -> Grid:
    model, recipe = analysis.model, analysis.recipe
    settings = {
        "Goal": recipe.goal,
        "Fitted with": description.METHOD_NAMES[model.method],
        "Training": model.status.message,
        "Tested by": description.testing_phrase(analysis.decision.evaluation),
        **{
            name.capitalize(): value for name, value in description.changed_settings(recipe).items()
        },
        "Seed": str(recipe.seed),
        "Logit Lab": __version__,
        "Python": platform.python_version(),
        **{name: version(name) for name in ("NumPy", "SciPy")},
    }
    columns = {"Setting": list(settings), "Value": list(settings.values())}
    return Grid("Settings and versions", columns, note="Settings not listed are at their defaults.")


def is_numeric(cells: Sequence[Any]) -> bool:
    """Whether a grid's column holds any number."""
    return any(not isinstance(cell, str | None) for cell in cells)


def _unbroken(text: str) -> str:
    """A narrow column breaks "0.40 (0.33 to 0.49)" before its interval, not inside it."""
    text = re.sub(r"^([\d,.]+) / (?=[\d,.]+$)", "\\1\u00a0/\u00a0", text)
    return re.sub(r"(?<=\d )\((\S+) to (\S+)\)$", "(\\1\u00a0to\u00a0\\2)", text)


@dataclass(frozen=True)
class PrintedTable:
    """A Grid as a document shows it: rows of text, and which columns are aligned right."""

    title: str
    header: list[str]
    rows: list[tuple[str, ...]]
    right: list[bool]
    note: str

    @classmethod
    def of(cls, grid: Grid) -> "PrintedTable":
        """Format a grid, cut to what a document has room for."""
        names = list(grid.columns)[:MAX_DOCUMENT_COLUMNS]
        kept = {name: grid.columns[name][:MAX_DOCUMENT_ROWS] for name in names}
        texts = Grid("", kept, grid.formats).texts().values()
        rows = list(zip(*(map(_unbroken, cells) for cells in texts), strict=True))
        sizes = [
            (len(rows), len(grid.columns[names[0]]), "rows"),
            (len(names), len(grid.columns), "columns"),
        ]
        cuts = [f"{shown:,} of {total:,} {what}" for shown, total, what in sizes if shown < total]
        more = f" These are the first {' and '.join(cuts)}; the Excel workbook has them all."
        note = (grid.note + more * bool(cuts)).strip()
        return cls(grid.title, names, rows, [is_numeric(kept[name]) for name in names], note)
